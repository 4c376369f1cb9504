//! The declarations of one WGSL module. Declaring the same text twice gives the same name, so kernels that
//! share a module share their types and helpers.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::layout;
use warpscope_base::shader::SourceMap;
use warpscope_script::ir::{Program, Scalar, StructId, Type};

use super::text::{self, OWN_NAME};
use super::{Origin, Parameter, names};

#[derive(Clone, Copy)]
pub enum Section {
    Constants,
    Types,
    Variables,
    Functions,
}

/// How a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// In a struct or in memory, where a `bool` is a `u32`.
    Stored,
    /// Every scalar is an atomic integer, at the offset that it would have anyway.
    Atomic,
}

pub struct Module<'a> {
    program: &'a Program,
    globals: BTreeSet<String>,
    /// Every name that any function has given a local. No later global takes one, so none is ever hidden.
    locals: BTreeSet<String>,
    declared: BTreeMap<String, String>,
    sections: [Vec<String>; 4],
    shown: Vec<(String, Option<layout::Type>)>,
    shown_index: BTreeMap<String, usize>,
    bindings: BTreeMap<String, u32>,
    /// The uniform's members: where each comes from, and its name here.
    parameters: Vec<(Parameter, String)>,
    parameter_index: BTreeMap<(Origin, u32, Type, String), usize>,
    parameter_names: BTreeSet<String>,
    pub uses_subgroups: bool,
}

/// The uniform always has this binding.
pub const PARAMETERS_BINDING: u32 = 0;

pub struct Finished {
    pub text: String,
    pub map: SourceMap,
    /// Each with its word in the uniform.
    pub parameters: Vec<(Parameter, u32)>,
    pub parameter_words: u32,
}

impl<'a> Module<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            globals: BTreeSet::new(),
            locals: BTreeSet::new(),
            declared: BTreeMap::new(),
            sections: Default::default(),
            shown: Vec::new(),
            shown_index: BTreeMap::new(),
            bindings: BTreeMap::new(),
            parameters: Vec::new(),
            parameter_index: BTreeMap::new(),
            parameter_names: BTreeSet::new(),
            uses_subgroups: false,
        }
    }

    /// The module-wide name of whatever `key` stands for, and whether it is new.
    fn claim(&mut self, key: String, wanted: &str) -> (String, bool) {
        if let Some(name) = self.declared.get(&key) {
            return (name.clone(), false);
        }
        let is_taken = |name: &str| self.globals.contains(name) || self.locals.contains(name);
        let name = names::first_free(names::declaration(wanted), is_taken);
        self.globals.insert(name.clone());
        self.declared.insert(key, name.clone());
        (name, true)
    }

    /// A name of our own that means one thing in every function.
    pub fn reserve(&mut self, wanted: &str) -> String {
        self.claim(wanted.into(), wanted).0
    }

    pub fn declare(&mut self, section: Section, wanted: &str, text: &str) -> String {
        let (name, is_new) = self.claim(format!("{wanted} {text}"), wanted);
        if is_new {
            self.sections[section as usize].push(text.replace(OWN_NAME, &name));
        }
        name
    }

    /// A storage variable and its binding. `identity` tells apart two that look alike.
    pub fn storage(
        &mut self,
        identity: &str,
        wanted: &str,
        mark: &str,
        ty: &str,
        writable: bool,
    ) -> (String, u32) {
        let access = if writable { "read_write" } else { "read" };
        let renamed = !writable && self.globals.contains(&names::declaration(wanted));
        let key = format!("{identity} {wanted} {access} {ty}");
        let (name, is_new) = self.claim(key, &if renamed { format!("{wanted}_in") } else { wanted.into() });
        if is_new {
            let binding = self.bindings.len() as u32 + 1;
            self.bindings.insert(name.clone(), binding);
            self.sections[Section::Variables as usize]
                .push(format!("@group(0) @binding({binding}) var<storage, {access}> {mark}{name}: {ty};"));
        }
        let binding = self.bindings[&name];
        (name, binding)
    }

    pub fn local_name(&mut self, wanted: &str, scope: &mut names::Scope) -> String {
        let name = scope.declare(wanted, |name| self.globals.contains(name));
        self.locals.insert(name.clone());
        name
    }

    /// The mark that shows the declaration after it to the debugger, under the user's name.
    pub fn show(&mut self, name: &str, ty: Option<layout::Type>) -> String {
        let index = *self.shown_index.entry(format!("{name} {ty:?}")).or_insert(self.shown.len());
        if index == self.shown.len() {
            self.shown.push((name.into(), ty));
        }
        text::name_mark(index)
    }

    /// The text that reads a scalar or a vector from the uniform.
    pub fn parameter(&mut self, parameter: Parameter) -> String {
        let key = (parameter.origin, parameter.word, parameter.ty.clone(), parameter.name.clone());
        let index = *self.parameter_index.entry(key).or_insert(self.parameters.len());
        if index == self.parameters.len() {
            let name =
                names::first_free(names::member(&parameter.name), |it| self.parameter_names.contains(it));
            self.parameter_names.insert(name.clone());
            self.parameters.push((parameter, name));
        }
        format!("{}.{}", self.reserve("params"), self.parameters[index].1)
    }

    pub fn member_name(&self, id: StructId, index: u32) -> String {
        let fields = &self.program[id].fields[..=index as usize];
        names::members(fields.iter().map(|it| it.name.as_str())).pop().unwrap_or_default()
    }

    pub fn type_text(&mut self, ty: &Type, form: Form) -> String {
        let scalar_text = |scalar| match (scalar, form) {
            (Scalar::Int, Form::Atomic) => "atomic<i32>",
            (_, Form::Atomic) => "atomic<u32>",
            (Scalar::Bool, Form::Plain) => "bool",
            (Scalar::Int, _) => "i32",
            (Scalar::Float, _) => "f32",
            _ => "u32",
        };
        match *ty {
            Type::Scalar(scalar) => scalar_text(scalar).into(),
            Type::Vector(scalar, size) if form == Form::Atomic => {
                format!("array<{}, {size}>", scalar_text(scalar))
            }
            Type::Vector(Scalar::Bool, size) if form == Form::Plain => format!("vec{size}<bool>"),
            Type::Vector(scalar, size) => format!("vec{size}{}", &scalar_text(scalar)[..1]),
            Type::Matrix(rows, columns) if form == Form::Atomic => {
                format!("array<{}, {rows}>", self.element_text(&Type::Vector(Scalar::Float, columns), form))
            }
            Type::Matrix(rows, columns) => format!("mat{rows}x{columns}f"),
            Type::Struct(id) => {
                let it = &self.program[id];
                let (name, form) = match form {
                    Form::Atomic => (format!("{}_atomic", it.name), form),
                    _ => (it.name.clone(), Form::Stored),
                };
                let key = format!("struct {} {form:?}", id.0);
                if let Some(name) = self.declared.get(&key) {
                    return name.clone();
                }
                let members: Vec<_> = it.fields.iter().map(|it| (it.name.as_str(), &it.ty, form)).collect();
                let name = self.structure(&name, &members);
                self.declared.insert(key, name.clone());
                name
            }
            _ => scalar_text(Scalar::Int).into(),
        }
    }

    /// As [`Self::type_text`], with the padding that an array's stride needs.
    pub fn element_text(&mut self, ty: &Type, form: Form) -> String {
        match *ty {
            Type::Vector(scalar, 3) if form == Form::Atomic => self.type_text(&Type::Vector(scalar, 4), form),
            _ => self.type_text(ty, form),
        }
    }

    /// What keeps the atomic form of a type at the offset of its plain form.
    pub fn alignment(&self, ty: &Type, form: Form) -> String {
        match self.program.layout(ty).map(|it| it.align()) {
            Some(align) if form == Form::Atomic && align > 4 => format!("@align({align}) "),
            _ => String::new(),
        }
    }

    pub fn structure(&mut self, wanted: &str, members: &[(&str, &Type, Form)]) -> String {
        let mut text = format!("struct {OWN_NAME} {{\n");
        for (name, (_, ty, form)) in names::members(members.iter().map(|it| it.0)).iter().zip(members) {
            text += &format!("{}{name}: {},\n", self.alignment(ty, *form), self.type_text(ty, *form));
        }
        self.declare(Section::Types, wanted, &(text + "}"))
    }

    pub fn finish(mut self) -> Finished {
        let parameters = std::mem::take(&mut self.parameters);
        let layouts =
            parameters.iter().filter_map(|(it, _)| Some((it.name.clone(), self.program.layout(&it.ty)?)));
        let layout = layout::Type::structure("Params", layouts);
        if !parameters.is_empty() {
            let members: Vec<_> =
                parameters.iter().map(|(it, name)| (name.as_str(), &it.ty, Form::Stored)).collect();
            let (ty, name) = (self.structure("Params", &members), self.reserve("params"));
            let mark = self.show("params", Some(layout.clone()));
            let variable =
                format!("@group(0) @binding({PARAMETERS_BINDING}) var<uniform> {mark}{name}: {ty};");
            self.sections[Section::Variables as usize].insert(0, variable);
        }
        // Wave operations work on whichever lanes are active, as in HLSL.
        let directives =
            if self.uses_subgroups { "enable subgroups;\ndiagnostic(off, subgroup_uniformity);" } else { "" };
        let [constants, types, variables, functions] = &self.sections;
        let parts = [
            directives.into(),
            constants.join("\n"),
            types.join("\n\n"),
            variables.join("\n"),
            functions.join("\n\n"),
        ];
        let parts: Vec<String> = parts.into_iter().filter(|it| !it.is_empty()).collect();
        let (text, map) = text::finish(&parts.join("\n\n"), &self.shown);
        let parameters =
            parameters.into_iter().zip(layout.parts()).map(|((it, _), (at, _))| (it, at / 4)).collect();
        Finished { text, map, parameters, parameter_words: layout.size().next_multiple_of(16) / 4 }
    }
}
