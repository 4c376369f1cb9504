//! Methods. One is written for each shape of its array and `ref` arguments: a caller's variable comes as a
//! pointer to the whole of it, and a place in memory as its indices. Nothing is ever copied in and out.

use std::collections::BTreeMap;

use warpscope_base::finding::Kind;
use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{Expr, FunctionId, LocalId, Passing, Type};

use super::Emitter;
use super::body::{Binding, Body, Summary, function_text};
use super::place::{Place, Root, Step};
use super::statement::always_returns;
use crate::Memory;
use crate::module::{Form, Section};
use crate::text::OWN_NAME;
use crate::value::{Value, Volatility};

const DEEPEST_CALLS: u32 = 64;
const MOST_METHODS: usize = 10_000;

/// A method as it is written for one shape of call.
#[derive(Clone, Debug)]
pub struct Specialization {
    name: String,
    summary: Summary,
}

enum Argument {
    Value(Value),
    Array(Memory),
    Reference(Place),
}

/// The parameters of the WGSL function being written.
#[derive(Default)]
struct Parameters {
    declarations: Vec<String>,
    /// The name of each pointer, by the number that the caller gave its variable.
    pointers: BTreeMap<String, String>,
}

impl Emitter<'_, '_> {
    pub(super) fn call(&mut self, function: FunctionId, arguments: &[Expr], span: Span) -> Value {
        let mut arguments = self.arguments(function, arguments);
        let mut values = self.take_run_time_parts(&mut arguments);
        let Some(Specialization { name, summary }) = self.specialization(function, arguments, span) else {
            return Value::placeholder();
        };
        values.extend(summary.builtins.iter().map(|builtin| self.builtin(*builtin)));
        self.count_draws(summary.draws);

        let call = Value::call(&name, &values).at_least(Volatility::Volatile).marked(Role::Expression, span);
        if self.program[function].result == Type::Void {
            self.body.summary.has_effects |= summary.has_effects;
            self.line(format!("{};", call.text));
            return Value::placeholder();
        }
        if summary.has_effects { self.effect(call) } else { call }
    }

    fn arguments(&mut self, function: FunctionId, arguments: &[Expr]) -> Vec<Argument> {
        let mut list = Vec::new();
        for (expr, passing) in arguments.iter().zip(&self.program[function].parameters) {
            let argument = match passing {
                _ if expr.ty.is_array() => match self.local_array(expr) {
                    Some((place, _)) => Argument::Reference(place),
                    None => Argument::Array(self.array(expr)),
                },
                Passing::Value => Argument::Value(self.value(expr)),
                Passing::Reference => Argument::Reference(self.referenced(expr)),
            };
            list.push((argument, self.body.lines.len()));
        }
        // From the last, since a `let` moves the lines after it.
        for (argument, complete_at) in list.iter_mut().rev() {
            match argument {
                Argument::Value(value) => self.protect(vec![value], *complete_at),
                Argument::Reference(place) => self.protect(place.values(), *complete_at),
                Argument::Array(_) => {}
            }
        }
        list.into_iter().map(|(argument, _)| argument).collect()
    }

    /// The place of a `ref` argument. What is only a value gets a variable.
    fn referenced(&mut self, expr: &Expr) -> Place {
        let place = self.place(expr);
        if !matches!(place.root, Root::Value(_)) {
            return place;
        }
        let value = self.load(&place, expr.span);
        let name = self.fresh("copy");
        self.count_variable(&expr.ty, 1);
        self.line(format!("var {name} = {};", value.text));
        Place::variable(name, &expr.ty)
    }

    /// The arguments of the WGSL call. A reference is left with a number for its variable's name and zeros for its
    /// indices, so that calls which differ only in those have one shape.
    fn take_run_time_parts(&mut self, arguments: &mut [Argument]) -> Vec<Value> {
        let mut values = Vec::new();
        let mut variables = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Value(value) => values.push(value.clone()),
                Argument::Array(_) => {}
                Argument::Reference(place) => {
                    if let Root::Variable { name, is_pointer, .. } = &mut place.root {
                        // One variable is passed once, as WGSL forbids two pointers to it.
                        let passed = variables.iter().position(|variable| variable == name);
                        let number = passed.unwrap_or(variables.len());
                        if passed.is_none() {
                            let pointer = if *is_pointer { name.clone() } else { format!("&{name}") };
                            values.push(Value::name(pointer, Volatility::Volatile));
                            variables.push(name.clone());
                        }
                        *name = number.to_string();
                        *is_pointer = true;
                    }
                    for index in place.values() {
                        let given = std::mem::replace(index, Value::uint(0));
                        values.push(Value::call("i32", &[self.opaque_unless_below(given, 1 << 31)]));
                    }
                }
            }
        }
        values
    }

    pub(super) fn count_draws(&mut self, draws: u64) {
        self.body.summary.draws = self.body.summary.draws.saturating_add(draws);
        self.usage.draws_in_loop |= draws > 0 && self.body.loops > 0;
    }

    /// `None` once the kernel has been refused.
    fn specialization(
        &mut self,
        id: FunctionId,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Option<Specialization> {
        let shape = shape(id, &arguments);
        if let Some(written) = self.specializations.get(&shape) {
            return Some(written.clone());
        }
        if self.call_depth == DEEPEST_CALLS || self.specializations.len() == MOST_METHODS {
            let message =
                format!("a kernel may reach {MOST_METHODS} methods, through {DEEPEST_CALLS} calls at most");
            self.refuse_as(Kind::Limit, span, message, "split the work between kernels");
        }
        if self.refusal.is_some() {
            return None;
        }

        let caller = std::mem::replace(&mut self.body, Body::new(self.program, id));
        self.call_depth += 1;
        let parameters = self.parameters(arguments);
        self.statements(&self.program[id].body);
        let result = self.end_method();
        self.call_depth -= 1;
        let callee = std::mem::replace(&mut self.body, caller);

        let written = self.declare_method(callee, parameters, &result);
        self.specializations.insert(shape, written.clone());
        Some(written)
    }

    /// Gives the end of the method's head: its result, if it has one.
    fn end_method(&mut self) -> String {
        let function = &self.program[self.body.function];
        if function.result == Type::Void {
            return String::new();
        }
        let result = format!(" -> {}", self.module.type_text(&function.result, Form::Plain));
        // The checker knows that the end is never reached, and WGSL may not.
        if !always_returns(&function.body) {
            let zero = self.zero(&function.result);
            self.line(format!("return {};", zero.text));
        }
        result
    }

    fn declare_method(&mut self, body: Body, mut parameters: Vec<String>, result: &str) -> Specialization {
        let function = &self.program[body.function];
        for builtin in &body.summary.builtins {
            parameters.push(format!("{}: {}", self.module.reserve(builtin.name()), builtin.ty()));
        }
        let mark = self.module.show(&function.path, None);
        let head = format!("fn {mark}{OWN_NAME}({}){result}", parameters.join(", "));
        let text = function_text(&head, function.span, &body.lines);
        Specialization {
            name: self.module.declare(Section::Functions, &function.path, &text),
            summary: body.summary,
        }
    }

    /// Binds the parameters of the function being written, and gives their declarations.
    fn parameters(&mut self, arguments: Vec<Argument>) -> Vec<String> {
        let mut parameters = Parameters::default();
        for (id, argument) in (0..).map(LocalId).zip(arguments) {
            match argument {
                Argument::Array(array) => self.bind_local(id, Binding::Array(array)),
                Argument::Value(_) => parameters.declarations.push(self.value_parameter(id)),
                Argument::Reference(place) => self.reference_parameter(id, place, &mut parameters),
            }
        }
        parameters.declarations
    }

    fn value_parameter(&mut self, id: LocalId) -> String {
        let local = &self.program[self.body.function][id];
        // WGSL's parameters cannot change, so this one is copied to a variable.
        if self.body.changed.contains(&id) {
            let name = self.fresh(&format!("{}_in", local.name));
            let declaration = format!("{name}: {}", self.module.type_text(&local.ty, Form::Plain));
            self.declare(id, Value::name(name, Volatility::Stable), true);
            return declaration;
        }
        let name = self.fresh(&local.name);
        let mark = self.show_local(id);
        let declaration = format!("{mark}{name}: {}", self.module.type_text(&local.ty, Form::Plain));
        self.bind_local(id, Binding::Place(Place::value(Value::name(name, Volatility::Stable), &local.ty)));
        declaration
    }

    /// Puts parameters in place of what [`Self::take_run_time_parts`] took out, in the same order.
    fn reference_parameter(&mut self, id: LocalId, mut place: Place, parameters: &mut Parameters) {
        let local = &self.program[self.body.function][id];
        let is_whole = place.steps.is_empty();
        if let Root::Variable { name, ty, length, .. } = &mut place.root {
            if !parameters.pointers.contains_key(name) {
                let wanted = if is_whole { local.name.clone() } else { format!("{}_owner", local.name) };
                let mark = if is_whole { self.show_local(id) } else { self.module.show(&wanted, None) };
                let pointer = self.fresh(&wanted);
                let mut ty = self.module.type_text(ty, Form::Plain);
                if let Some(length) = length {
                    ty = format!("array<{ty}, {length}>");
                }
                parameters.declarations.push(format!("{mark}{pointer}: ptr<function, {ty}>"));
                parameters.pointers.insert(name.clone(), pointer);
            }
            *name = parameters.pointers[name].clone();
        }
        for step in &mut place.steps {
            if let Step::Index(index) = step {
                let wanted = format!("{}_index", local.name);
                *index = Value::name(self.fresh(&wanted), Volatility::Stable);
                let mark = self.module.show(&wanted, None);
                parameters.declarations.push(format!("{mark}{}: i32", index.text));
            }
        }
        self.bind_local(id, Binding::Place(place));
    }
}

/// A key that is the same for two calls just if one WGSL function serves both.
fn shape(function: FunctionId, arguments: &[Argument]) -> String {
    let mut shape = function.0.to_string();
    for argument in arguments {
        match argument {
            Argument::Value(_) => {}
            Argument::Array(array) => shape += &format!(" {array:?}"),
            Argument::Reference(place) => shape += &format!(" {place:?}"),
        }
    }
    shape
}
