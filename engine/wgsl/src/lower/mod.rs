//! Lowers one entry point of a naga module to lane bytecode, with every call inlined.
//!
//! The module is read from a text with probes in it: an empty block before each statement, and a block that
//! copies the value after each `let`. They show exactly where statements start and what names stand for.

mod arithmetic;
mod builder;
mod builtins;
mod collective;
mod entry;
mod expression;
mod flow;
mod memory;
mod scope;
mod texture;
mod types;

use std::collections::BTreeMap;

use naga::{Arena, Expression, Handle, Module};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::value::Value as Shown;
use warpscope_simt::code::kernel::KernelIr;
use warpscope_simt::code::op::{Label, Reg};

use self::builder::Builder;
use self::memory::Pointer;
use self::scope::Scope;
pub use self::types::scalar;
use crate::parse::{Parsed, read};
use crate::places::Places;
use crate::text::edit::{Edit, Edited};
use crate::text::outline::Outline;

type Result<T = ()> = std::result::Result<T, Finding>;

/// A register for each scalar, in memory order.
#[derive(Clone, Debug)]
struct Value {
    ty: Type,
    regs: Vec<Reg>,
}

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
    lowered: Vec<Option<Lowered>>,
    variables: BTreeMap<Handle<naga::LocalVariable>, Pointer>,
    /// Variables by the byte at which their declaration starts.
    declarations: BTreeMap<usize, Handle<naga::LocalVariable>>,
    arguments: Vec<Lowered>,
    /// Where `return` puts its value, if the function has several.
    result_variable: Option<Value>,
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
    steps: Vec<Option<Span>>,
    code: Builder,
    frame: Frame<'a>,
    /// The module's frame, while a function's is the current one.
    module_frame: Option<Frame<'a>>,
    types: Vec<Option<Type>>,
    overrides: Vec<Result<Value>>,
    globals: BTreeMap<Handle<naga::GlobalVariable>, Lowered>,
    /// The length of each resource's runtime-sized array.
    lengths: Vec<Reg>,
    subgroup_lane: Reg,
    /// Of blocks and calls.
    depth: usize,
}

pub fn lower(shader: &Shader, parsed: &Parsed, entry: &str) -> Result<KernelIr> {
    let (mut edits, mut probes) = (Vec::new(), Vec::new());
    for (index, statement) in parsed.outline.statements.iter().enumerate() {
        if let Some(at) = statement.before {
            edits.push(Edit::insert(at, "{}"));
            probes.push(Probe::Before(index));
        }
        if let (Some(at), Some(declared)) =
            (statement.after, statement.declares.as_ref().filter(|it| !it.is_variable))
        {
            edits.push(Edit::insert(at, format!("{{var {0}={0};}}", &shader.text[declared.name.clone()])));
            probes.push(Probe::After(index));
        }
    }
    edits.extend_from_slice(&parsed.edits);
    let (text, module) = read(shader, &edits)?;
    let computes = || module.entry_points.iter().filter(|it| it.stage == naga::ShaderStage::Compute);
    let Some(entry) = computes().find(|it| it.name == entry) else {
        let help = warpscope_base::words::suggest(entry, computes().map(|it| &*it.name));
        return Err(Finding::new(
            Kind::LaunchError,
            None,
            format!("there is no compute entry point `{entry}`"),
        )
        .with_help(help));
    };
    let mut lowerer = Lowerer::new(shader, &module, &text, &parsed.outline, Missing::IsError);
    (lowerer.probes, lowerer.steps) = (probes, lowerer.places.steps(&parsed.outline));
    lowerer.entry(entry)?;
    Ok(lowerer.code.ir)
}

impl<'a> Lowerer<'a> {
    pub fn new(
        shader: &'a Shader,
        module: &'a Module,
        text: &'a Edited,
        outline: &'a Outline,
        missing: Missing,
    ) -> Self {
        let mut it = Self {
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
            let value = it.override_value(declared, missing);
            it.overrides.push(value);
        }
        it
    }

    /// The value of a function's expression, if it is known before the function runs.
    pub fn known_value(
        &mut self,
        function: &'a naga::Function,
        expression: Handle<Expression>,
    ) -> Option<Shown> {
        if !naga::proc::ExpressionKindTracker::from_arena(&function.expressions)
            .is_const_or_override(expression)
        {
            return None;
        }
        self.module_frame = Some(std::mem::replace(&mut self.frame, Frame::new(&function.expressions)));
        let value = self.value(expression).ok()?;
        let scalars: Vec<u32> = value.regs.iter().map(|&reg| self.code.known(reg)).collect::<Option<_>>()?;
        Some(warpscope_simt::value_of(&value.ty, scalars))
    }

    fn unreadable(&self, what: &str) -> Finding {
        crate::message::unreadable(self.span(naga::Span::UNDEFINED), what)
    }

    /// For what validation should have ruled out.
    fn unexpected(&self) -> Finding {
        self.unreadable("an operation on values of these types")
    }

    fn item_span(&self, name: &str) -> Option<Span> {
        self.places.span(self.outline.items.get(name)?.name.clone())
    }
}
