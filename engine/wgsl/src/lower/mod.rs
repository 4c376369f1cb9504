//! Lowers one entry point of a naga module to lane bytecode, with every call inlined.
//!
//! The module is read from a text with probes in it: an empty block before each statement, and a block that
//! copies the value after each `let`. They show exactly where statements start and what names stand for.

mod arithmetic;
mod builder;
mod builtins;
mod call;
mod collective;
mod entry;
mod expression;
mod flow;
mod memory;
mod pointer;
mod scope;
mod texture;
mod types;
mod value;

use std::collections::BTreeMap;

use naga::{Arena, Expression, Handle, Module};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::value::Value as ShownValue;
use warpscope_simt::code::kernel::KernelIr;
use warpscope_simt::code::op::{Label, Reg};

use self::builder::Builder;
use self::pointer::Pointer;
use self::scope::Scope;
pub use self::types::scalar;
use self::value::Value;
use crate::parse::{Parsed, read};
use crate::places::Places;
use crate::text::edit::{Edit, Edited};
use crate::text::outline::Outline;
use crate::validate::compute_entries;

type Result<T = ()> = std::result::Result<T, Finding>;

/// What an expression stands for.
#[derive(Clone, Debug)]
enum Lowered {
    Value(Value),
    Pointer(Pointer),
    /// A texture or a sampler, by its index among the kernel's resources.
    Resource(u32),
}

/// Each holds an index into the outline's statements.
#[derive(Clone, Copy)]
enum Probe {
    Before(usize),
    After(usize),
}

/// What an override with no value and no default is.
#[derive(Clone, Copy, PartialEq)]
pub enum Missing {
    IsOne,
    IsError,
}

/// One inlined call, or the module's own constant expressions.
struct Frame<'a> {
    expressions: &'a Arena<Expression>,
    function: Option<&'a naga::Function>,
    /// By expression, once it has been evaluated.
    lowered: Vec<Option<Lowered>>,
    variables: BTreeMap<Handle<naga::LocalVariable>, Pointer>,
    /// Variables by the byte at which their declaration starts.
    declarations: BTreeMap<usize, Handle<naga::LocalVariable>>,
    arguments: Vec<Lowered>,
    /// Where `return` puts its value, if the function has several.
    result_variable: Option<Value>,
    /// The value of its one `return` otherwise.
    result: Option<Value>,
    return_to: Label,
    break_to: Label,
    continue_to: Label,
    scope: Scope,
}

impl<'a> Frame<'a> {
    fn new(expressions: &'a Arena<Expression>) -> Self {
        Self {
            expressions,
            function: None,
            lowered: vec![None; expressions.len()],
            variables: BTreeMap::new(),
            declarations: BTreeMap::new(),
            arguments: Vec::new(),
            result_variable: None,
            result: None,
            return_to: 0,
            break_to: 0,
            continue_to: 0,
            scope: Scope::default(),
        }
    }
}

pub struct Lowerer<'a> {
    shader: &'a Shader,
    module: &'a Module,
    text: &'a Edited,
    outline: &'a Outline,
    places: Places<'a>,
    /// By the index of their edit.
    probes: Vec<Probe>,
    /// For each statement of the outline, its place if it takes a step.
    steps: Vec<Option<Span>>,
    code: Builder,
    frame: Frame<'a>,
    /// The module's frame, while a function's is the current one.
    module_frame: Option<Frame<'a>>,
    types: Vec<Option<Type>>,
    /// An override without a value is an error only for a kernel that uses it.
    overrides: Vec<Result<Value>>,
    globals: BTreeMap<Handle<naga::GlobalVariable>, Lowered>,
    /// The length of each resource's runtime-sized array.
    lengths: Vec<Reg>,
    subgroup_lane: Reg,
    /// Of blocks and calls.
    depth: usize,
}

pub fn lower(shader: &Shader, parsed: &Parsed, entry: &str) -> Result<KernelIr> {
    // The probes' edits come first, so that an edit's index is its probe's.
    let (probes, mut edits) = probes(shader, &parsed.outline);
    edits.extend_from_slice(&parsed.edits);
    let (text, module) = read(shader, &edits)?;
    let entry = find_entry(&module, entry)?;

    let mut lowerer = Lowerer::new(shader, &module, &text, &parsed.outline, Missing::IsError);
    lowerer.probes = probes;
    lowerer.steps = lowerer.places.steps(&parsed.outline);
    lowerer.entry(entry)?;
    Ok(lowerer.code.ir)
}

/// Each probe, and the edit that puts it into the text.
fn probes(shader: &Shader, outline: &Outline) -> (Vec<Probe>, Vec<Edit>) {
    let mut probes = Vec::new();
    let mut edits = Vec::new();
    for (index, statement) in outline.statements.iter().enumerate() {
        if let Some(at) = statement.before {
            probes.push(Probe::Before(index));
            edits.push(Edit::insert(at, "{}"));
        }
        if let Some(at) = statement.after
            && let Some(declared) = &statement.declares
            && !declared.is_variable
        {
            let name = &shader.text[declared.name.clone()];
            probes.push(Probe::After(index));
            edits.push(Edit::insert(at, format!("{{var {name}={name};}}")));
        }
    }
    (probes, edits)
}

fn find_entry<'a>(module: &'a Module, name: &str) -> Result<&'a naga::EntryPoint> {
    compute_entries(module).find(|entry| entry.name == name).ok_or_else(|| {
        let help = warpscope_base::words::suggest(name, compute_entries(module).map(|entry| &*entry.name));
        Finding::new(Kind::LaunchError, None, format!("there is no compute entry point `{name}`"))
            .with_help(help)
    })
}

impl<'a> Lowerer<'a> {
    pub fn new(
        shader: &'a Shader,
        module: &'a Module,
        text: &'a Edited,
        outline: &'a Outline,
        missing: Missing,
    ) -> Self {
        let mut lowerer = Self {
            shader,
            module,
            text,
            outline,
            places: Places::new(shader),
            probes: Vec::new(),
            steps: Vec::new(),
            code: Builder::new(),
            frame: Frame::new(&module.global_expressions),
            module_frame: None,
            types: vec![None; module.types.len()],
            overrides: Vec::new(),
            globals: BTreeMap::new(),
            lengths: Vec::new(),
            subgroup_lane: Reg::ZERO,
            depth: 0,
        };
        for (_, declared) in module.overrides.iter() {
            let value = lowerer.override_value(declared, missing);
            lowerer.overrides.push(value);
        }
        lowerer
    }

    /// The value of a function's expression, if it is known before the function runs.
    pub fn known_value(
        &mut self,
        function: &'a naga::Function,
        expression: Handle<Expression>,
    ) -> Option<ShownValue> {
        let kinds = naga::proc::ExpressionKindTracker::from_arena(&function.expressions);
        if !kinds.is_const_or_override(expression) {
            return None;
        }
        self.module_frame = Some(std::mem::replace(&mut self.frame, Frame::new(&function.expressions)));
        let value = self.value(expression).ok()?;
        let scalars: Vec<u32> = value.regs.iter().map(|&reg| self.code.known(reg)).collect::<Option<_>>()?;
        Some(warpscope_simt::value_of(&value.ty, scalars))
    }

    fn unreadable(&self, what: &str) -> Finding {
        crate::message::unreadable(self.source_statement_span(), what)
    }

    /// For what naga's validation should have ruled out. It misses some things, so a shader can still cause this.
    fn unexpected(&self) -> Finding {
        self.unreadable("an operation on values of these types")
    }

    fn item_span(&self, name: &str) -> Option<Span> {
        self.places.span(self.outline.items.get(name)?.name.clone())
    }
}
