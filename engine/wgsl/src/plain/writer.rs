//! The text as it grows: its lines, its names and the features that it needs.

use std::collections::{HashMap, VecDeque};

use warpscope_base::reflection::Slot;
use warpscope_base::shader::Shader;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};
use warpscope_wgsl_typed::ir::{Builtin, Constant, FunctionId, Module, VariableId};

use super::emulation::Emulation;
use super::expressions::Value;
use super::functions::Instance;
use super::needs::{self, Need};
use super::statements::Meaning;
use super::views::Accessor;
use super::{DeviceCode, DeviceResource, Platform};
use crate::checked::{Checked, Pipeline};

pub const ENTRY_NAME: &str = "main";

/// naga takes 127 nested braces.
const MOST_NESTING: usize = 124;
const LONGEST_STEM: usize = 24;

pub struct Line {
    text: String,
    /// In the shader's text.
    origin: TextRange,
}

pub struct Writer<'a> {
    pub shader: &'a Shader,
    pub module: &'a Module,
    pub platform: Platform,
    /// `None` where 64-bit numbers are left to the device.
    pub emulation: Option<Emulation>,
    /// What is being written, in the shader's text.
    pub origin: TextRange,
    pub body: Body,

    /// All but the user's functions, each after what it uses.
    declarations: Vec<Line>,
    functions: Vec<(FunctionId, Vec<Line>)>,
    /// The instances that are called and not yet written, with their names.
    pub unwritten: VecDeque<(String, Instance)>,
    pub declared: Declared,
    names_made: usize,

    /// By [`VariableId`].
    pub slots: &'a [Option<Slot>],
    pub resources: Vec<DeviceResource>,
    needs: Vec<Need>,
    /// The first reason why no GPU can be given this entry point.
    pub refusal: Option<Diagnostic>,
}

/// The names of what has been declared, since each thing is declared at its first use.
#[derive(Default)]
pub struct Declared {
    /// By the shader's name.
    pub structs: HashMap<String, String>,
    pub variables: HashMap<VariableId, String>,
    /// By the address of their parts, which the module keeps alive, and by their type.
    pub constants: HashMap<(*const Constant, String), Value>,
    pub element_functions: HashMap<(*const Constant, String), String>,
    pub instances: HashMap<Instance, String>,
    pub accessors: HashMap<Accessor, String>,
    /// By the type's name.
    pub wide_bit_functions: HashMap<(Builtin, String), String>,
    pub float_of_bits: Option<String>,
}

/// The function that is being written.
#[derive(Default)]
pub struct Body {
    pub lines: Vec<Line>,
    pub depth: usize,
    /// By `LocalId`, once declared.
    pub locals: Vec<Option<Meaning>>,
    /// The statement calls something that may change memory, so each load is kept in a `let` where it happens.
    pub pins_loads: bool,
}

impl Line {
    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl<'a> Writer<'a> {
    pub fn new(shader: &'a Shader, checked: &'a Checked, platform: Platform, emulates: bool) -> Self {
        Self {
            shader,
            module: &checked.module,
            platform,
            emulation: emulates.then(Emulation::default),
            origin: TextRange::default(),
            body: Body::default(),
            declarations: Vec::new(),
            functions: Vec::new(),
            unwritten: VecDeque::new(),
            declared: Declared::default(),
            names_made: 0,
            slots: checked.slots(),
            resources: Vec::new(),
            needs: Vec::new(),
            refusal: None,
        }
    }

    pub fn fresh_name(&mut self, like: &str) -> String {
        self.names_made += 1;
        numbered_name(like, self.names_made)
    }

    /// Adds to the module's scope.
    pub fn declare(&mut self, text: String) {
        self.declarations.push(Line { text, origin: self.origin });
    }

    /// Adds to the function.
    pub fn line(&mut self, text: impl AsRef<str>) {
        let text = " ".repeat(self.body.depth) + text.as_ref();
        self.body.lines.push(Line { text, origin: self.origin });
    }

    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{"));
        self.indent();
    }

    pub fn indent(&mut self) {
        self.body.depth += 1;
        if self.body.depth > MOST_NESTING {
            let message =
                format!("this is nested more than {MOST_NESTING} deep, which no GPU's compiler takes");
            self.refuse(message, "move the inner part into a function");
        }
    }

    pub fn refuse(&mut self, message: String, help: &str) {
        self.refusal.get_or_insert(Diagnostic::new(Verdict::Limit, self.origin, message).with_help(help));
    }

    pub fn close(&mut self) {
        self.body.depth -= 1;
        self.line("}");
    }

    /// Runs `write` one level deeper, and hands back the lines that it made.
    pub fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (T, Vec<Line>) {
        let start = self.body.lines.len();
        self.indent();
        let result = write(self);
        self.body.depth -= 1;
        (result, self.body.lines.split_off(start))
    }

    pub fn end_function(&mut self, function: FunctionId) {
        self.functions.push((function, std::mem::take(&mut self.body).lines));
    }

    pub fn need(&mut self, feature: &'static str, user: &str) {
        if !self.needs_feature(feature) {
            self.needs.push(self.need_here(feature, user));
        }
    }

    pub fn need_here(&self, feature: &'static str, user: &str) -> Need {
        Need { feature, user: user.into(), span: self.shader.source_span(self.origin.bytes()) }
    }

    fn needs_feature(&self, feature: &str) -> bool {
        self.needs.iter().any(|need| need.feature == feature)
    }

    pub fn finish(mut self, pipeline: &Pipeline) -> Result<DeviceCode, Diagnostic> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        self.origin = self.module.function(pipeline.entry).name.range;
        let subgroup_size = pipeline.stage.subgroup_size.map(|size| {
            (size, self.need_here(needs::SUBGROUP_SIZE_CONTROL, &format!("@subgroup_size({size})")))
        });

        let mut text = self.directives(subgroup_size.is_some());
        let mut lines = vec![(0, self.origin)];
        // Callees first, since naga follows a use of what it has not yet seen by recursion.
        self.functions.sort_by_key(|(function, _)| *function);
        let function_lines = self.functions.into_iter().flat_map(|(_, lines)| lines);
        for line in self.declarations.into_iter().chain(function_lines) {
            lines.push((text.len(), line.origin));
            text += &line.text;
            text.push('\n');
        }
        Ok(DeviceCode {
            text,
            entry: ENTRY_NAME.into(),
            constants: Vec::new(),
            resources: self.resources,
            needs: self.needs,
            subgroup_size,
            lines: Some(lines),
        })
    }

    fn directives(&self, has_subgroup_size: bool) -> String {
        let mut text = String::new();
        if self.needs_feature(needs::F16) {
            text += "enable f16;\n";
        }
        if self.needs_feature(needs::F64) {
            text += "enable wgpu_f64;\n";
        }
        // naga has subgroups without the directive, and refuses it.
        if self.platform == Platform::Browser && self.needs_feature(needs::SUBGROUPS) {
            text += "enable subgroups;\n";
            if has_subgroup_size {
                text += "enable subgroup_size_control;\n";
            }
            text += "diagnostic(off, subgroup_uniformity);\n";
        }
        text
    }
}

/// No keyword, reserved word or built-in ends in an underscore and a number.
pub fn numbered_name(like: &str, number: usize) -> String {
    let kept = like.chars().filter(|character| character.is_ascii_alphanumeric() || *character == '_');
    let stem: String =
        kept.skip_while(|character| !character.is_ascii_alphabetic()).take(LONGEST_STEM).collect();
    format!("{}_{number}", if stem.is_empty() { "name" } else { &stem })
}
