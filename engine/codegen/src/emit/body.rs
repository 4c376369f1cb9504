//! The function being written: its lines and names, and the `let`s that keep C#'s order of evaluation.
//!
//! A [`Value`] is only text, which WGSL evaluates where it finally stands. Lines may be written between its making and
//! its use, and change what it reads; [`Emitter::protect`] then goes back and saves it.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::Kind;
use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{
    self, Expr, ExprKind, FunctionId, Intrinsic, LocalId, Node, Passing, Scalar, StmtKind, Type,
};

use super::Emitter;
use super::entry::Builtin;
use super::place::Place;
use crate::Memory;
use crate::names::Scope;
use crate::text;
use crate::value::{Value, Volatility};

/// Tint counts two levels for a nested `if` and one for an `else if`, and stops at 127.
const DEEPEST_NESTING: u32 = 120;

/// What a local of the script stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    Place(Place),
    Array(Memory),
}

/// What a caller must know of a method.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// They are handed down as arguments: to Tint, a `var<private>` is never uniform.
    pub builtins: BTreeSet<Builtin>,
    pub has_effects: bool,
    pub draws: u64,
}

/// The `let` that holds the result of something with an effect.
pub struct Effect {
    line: String,
    name: String,
    value: Value,
}

#[derive(Default)]
pub struct Body {
    pub function: FunctionId,
    pub lines: Vec<String>,
    pub scope: Scope,
    pub locals: BTreeMap<LocalId, Binding>,
    /// Locals that need a `var`.
    pub changed: BTreeSet<LocalId>,
    /// Locals that were declared ahead of their `Let`.
    pub hoisted: BTreeSet<LocalId>,
    pub last_effect: Option<Effect>,
    /// The statements being written belong to an expression, so a debugger does not stop at them.
    pub inside_expression: bool,
    pub nesting: u32,
    /// How many enclose the code being written.
    pub loops: u32,
    pub variable_bytes: u64,
    pub summary: Summary,
}

impl Body {
    pub fn new(program: &ir::Program, function: FunctionId) -> Self {
        let mut changed = BTreeSet::new();
        ir::walk(&program[function].body, &mut |node| match node {
            Node::Stmt(ir::Stmt { kind: StmtKind::Assign { target, .. }, .. }) => {
                changed.extend(target.root_local())
            }
            Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments), .. }) => {
                changed.extend(arguments[0].root_local());
            }
            Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => {
                for (argument, passing) in arguments.iter().zip(&program[*callee].parameters) {
                    if *passing == Passing::Reference {
                        changed.extend(argument.root_local());
                    }
                }
            }
            _ => {}
        });
        Self { function, changed, ..Self::default() }
    }
}

pub fn function_text(head: &str, span: Span, lines: &[String]) -> String {
    let lines: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    format!("{} {{\n{lines}}}", text::marked(Role::Expression, span, head))
}

impl Emitter<'_, '_> {
    pub(super) fn line(&mut self, line: String) {
        self.body.lines.push(line);
    }

    /// A name for a new local, which is taken until its scope ends.
    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        self.module.local_name(wanted, &mut self.body.scope)
    }

    /// The lines that `write` makes, kept aside.
    pub(super) fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let outer = std::mem::take(&mut self.body.lines);
        let result = write(self);
        (std::mem::replace(&mut self.body.lines, outer), result)
    }

    /// Counts what `write` makes as so many levels further in, by Tint's reckoning.
    pub(super) fn deeper<T>(&mut self, levels: u32, span: Span, write: impl FnOnce(&mut Self) -> T) -> T {
        self.body.nesting += levels;
        if self.body.nesting > DEEPEST_NESTING {
            let message =
                "this is nested too deeply for a GPU's compiler, which takes 60 blocks or 120 `else if`s";
            let help = "move a part into a method, or use a `switch` statement";
            self.refuse_as(Kind::Limit, span, message.into(), help);
        }
        let result = write(self);
        self.body.nesting -= levels;
        result
    }

    /// The lines that `write` makes in a scope of their own.
    pub(super) fn nested<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> T) -> (Vec<String>, T) {
        let names = self.body.scope.depth();
        let result = self.deeper(2, span, |this| this.aside(write));
        self.body.scope.truncate(names);
        result
    }

    /// Says whether a debugger stops at the statement being written.
    pub(super) fn statement_role(&self) -> Role {
        let is_passed_over = self.body.inside_expression || self.program[self.body.function].is_system;
        if is_passed_over { Role::Expression } else { Role::Statement }
    }

    /// Marks the lines that `write` makes as one statement of the source.
    pub(super) fn one_statement(&mut self, span: Span, write: impl FnOnce(&mut Self)) {
        let role = self.statement_role();
        let (mut lines, ()) = self.aside(write);
        if let Some(last) = lines.last_mut()
            && span != ir::Stmt::HIDDEN
        {
            last.push(text::CLOSE);
            lines[0].insert_str(0, &text::open(role, span));
        }
        self.body.lines.extend(lines);
    }

    /// Counts a `var` of so many values of a type towards the function's limit.
    pub(super) fn count_variable(&mut self, ty: &Type, count: u64) {
        let layout = self.program.gpu_layout(ty);
        let each = if count == 1 { layout.size() } else { layout.stride() };
        self.body.variable_bytes += count * u64::from(each);
        let most = self.usage.variable_bytes.entry(self.body.function).or_default();
        *most = self.body.variable_bytes.max(*most);
    }

    /// Saves a value in a `let` that stands before line `at`.
    pub(super) fn save(&mut self, value: &mut Value, at: usize) {
        let name = self.fresh("value");
        self.body.lines.insert(at, format!("let {name} = {};", value.text));
        *value = Value::name(name, value.volatility.min(Volatility::Stable));
    }

    /// Keeps values that were complete at line `at` from what the lines since then do.
    pub(super) fn protect(&mut self, values: Vec<&mut Value>, at: usize) {
        if self.body.lines.len() <= at {
            return;
        }
        // Each `let` goes in ahead of the one before, so the last value comes first.
        for value in values.into_iter().rev() {
            if value.volatility == Volatility::Volatile {
                self.save(value, at);
            }
        }
    }

    /// Makes values fit to be written more than once.
    pub(super) fn pin_all(&mut self, values: Vec<&mut Value>) {
        for value in values {
            let is_computed = value.depth > 0 && !value.is_constant();
            if is_computed || value.volatility == Volatility::Volatile {
                self.save(value, self.body.lines.len());
            }
        }
    }

    /// The result of something that has an effect, which takes place here.
    pub(super) fn effect(&mut self, value: Value) -> Value {
        let name = self.fresh("result");
        let line = format!("let {name} = {};", value.text);
        let value = value.at_least(Volatility::Volatile);
        self.body.last_effect = Some(Effect { line: line.clone(), name: name.clone(), value });
        self.body.summary.has_effects = true;
        self.line(line);
        Value::name(name, Volatility::Stable)
    }

    /// Takes back the `let` that [`Self::effect`] just wrote, for a statement that uses nothing but its result.
    pub(super) fn inline(&mut self, value: Value) -> Value {
        match self.body.last_effect.take() {
            Some(effect) if effect.name == value.text && self.body.lines.last() == Some(&effect.line) => {
                self.body.lines.pop();
                effect.value
            }
            _ => value,
        }
    }

    /// Hides a constant from the WGSL compiler, which refuses some results that the script defines. It takes a
    /// `var`, since naga sees through `let`.
    pub(super) fn opaque(&mut self, value: Value) -> Value {
        if !value.is_constant() {
            return value;
        }
        let name = self.fresh("constant");
        // Its type is not known here, and is at most a vector.
        self.count_variable(&Type::Vector(Scalar::Uint, 4), 1);
        self.line(format!("var {name} = {};", value.text));
        Value::name(name, Volatility::Stable)
    }

    /// For an index or a shift count: WGSL refuses a constant one that is out of range.
    pub(super) fn opaque_unless_below(&mut self, value: Value, limit: u32) -> Value {
        if value.is_known_below(limit) { value } else { self.opaque(value) }
    }

    /// Makes sure that an operation on these is left to run time.
    pub(super) fn unfoldable(&mut self, values: &mut [Value]) {
        if !values.is_empty() && values.iter().all(Value::is_constant) {
            values[0] = self.opaque(values[0].clone());
        }
    }
}
