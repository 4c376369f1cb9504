//! Calls: of the user's functions, of built-ins and of value constructors.

use warpscope_base::words;
use warpscope_wgsl_syntax::Diagnostic;
use warpscope_wgsl_syntax::ast::{self, Templated};

use super::buffers::sees_less_of_buffer;
use super::expressions::at_runtime;
use super::names::{Meaning, Wanted};
use super::predeclared::{self, Generator, Predeclared};
use super::{Checker, Result, types};
use crate::ir::{Builtin, Call, Callee, Expression, ExpressionKind, Family, FunctionId, StatementKind};
use crate::operations::{Called, Constructor};

impl<'a> Checker<'a> {
    pub(super) fn call_for_value(&mut self, text: &ast::Call<'a>) -> Result<Expression> {
        match self.call(text)? {
            Called::Value { value, .. } => Ok(value),
            Called::Nothing(_) => {
                Err(Diagnostic::error(text.range, format!("`{}` returns no value", text.callee.name.text)))
            }
        }
    }

    pub(super) fn call_statement(&mut self, text: &ast::Call<'a>) -> Result<StatementKind> {
        match self.call(text)? {
            Called::Nothing(call) => Ok(StatementKind::Call(call)),
            Called::Value { value, must_use } => {
                if must_use {
                    let message = format!("the result of `{}` must be used", text.callee.name.text);
                    self.report(Diagnostic::refused(text.range, message).with_help("put `_ = ` before it"));
                }
                Ok(StatementKind::Evaluate(self.operations.concretize(value)?))
            }
        }
    }

    fn call(&mut self, text: &ast::Call<'a>) -> Result<Called> {
        let name = text.callee.name;
        let constructor = match self.names.find(name.text) {
            Some((Meaning::Type(_), _)) => Constructor::Typed(self.type_named(&text.callee)?),
            _ => match self.resolve(name)? {
                Some(Meaning::Function(id)) => return self.function_call(id, text),
                Some(other) => return Err(self.misused(name, &other, Wanted::Callee)),
                None => match Builtin::named(name.text) {
                    Some(builtin) => return self.builtin_call(builtin, text),
                    None => self.predeclared_constructor(&text.callee)?,
                },
            },
        };
        let arguments = self.arguments(text)?;
        Ok(Called::Value {
            value: self.operations.construct(constructor, arguments, text.range)?,
            must_use: true,
        })
    }

    fn arguments(&mut self, text: &ast::Call<'a>) -> Result<Vec<Expression>> {
        text.arguments.iter().map(|argument| self.value(argument)).collect()
    }

    fn predeclared_constructor(&mut self, callee: &Templated<'a>) -> Result<Constructor> {
        let Some(predeclared) = predeclared::named(callee.name.text) else {
            return Err(self.unknown(callee.name, Wanted::Callee));
        };
        Ok(match (predeclared, callee.template.is_empty()) {
            (Predeclared::Generator(Generator::Vector { size }), true) => Constructor::Vector { size },
            (Predeclared::Generator(Generator::Matrix { columns, rows }), true) => {
                Constructor::Matrix { columns, rows }
            }
            (Predeclared::Generator(Generator::Array), true) => Constructor::Array,
            _ => Constructor::Typed(self.type_named(callee)?),
        })
    }

    fn function_call(&mut self, id: FunctionId, text: &ast::Call<'a>) -> Result<Called> {
        types::check_no_template(&text.callee)?;
        let name = text.callee.name.text;
        let function = self.module.function(id);
        let mistake =
            |message: String| Diagnostic::error(text.range, message).with_other(function.name.range);
        if function.stage.is_some() {
            return Err(mistake(format!("`{name}` is an entry point, which cannot be called"))
                .with_help("move its body to a function that both call"));
        }
        if function.parameters.len() != text.arguments.len() {
            let wanted = words::count(function.parameters.len() as u64, "argument");
            return Err(mistake(format!("`{name}` takes {wanted}, but is given {}", text.arguments.len())));
        }

        let mut arguments = Vec::new();
        for (index, argument) in text.arguments.iter().enumerate() {
            let parameter = self.module.function(id).locals[index].clone();
            let value = self.value(argument)?;
            arguments.push(if sees_less_of_buffer(&value.ty, &parameter.ty) {
                value
            } else {
                self.operations.convert_for(value, &parameter.ty, || {
                    format!("the `{}` of `{name}`", parameter.name.text)
                })?
            });
        }
        if let Some(refusal) = self.aliased_argument(id, &arguments) {
            self.report(refusal);
        }
        self.note_effects_of_call(id, &arguments);
        self.check_viewed_buffers(id, &arguments);
        self.body.summary.stages.inherit(&self.summaries[id.0].stages);

        let call =
            Call { callee: Callee::Function(id), arguments, range: text.range, is_uniformity_enforced: true };
        let function = self.module.function(id);
        Ok(match &function.result {
            Some(ty) => Called::Value {
                value: at_runtime(ExpressionKind::Call(Box::new(call)), ty.clone(), text.range),
                must_use: function.must_use,
            },
            None => Called::Nothing(call),
        })
    }

    fn builtin_call(&mut self, builtin: Builtin, text: &ast::Call<'a>) -> Result<Called> {
        let template = match &text.callee.template[..] {
            [] => None,
            [ty] => Some(self.type_argument(ty)?),
            [_, spare, ..] => {
                return Err(Diagnostic::error(
                    spare.range,
                    "no built-in takes a second argument in angle brackets",
                ));
            }
        };
        let arguments = self.arguments(text)?;
        self.note_builtin(builtin, &arguments, text.callee.name)?;

        let mut called = self.operations.call(builtin, template, arguments, text.range)?;
        if let Some(call) = call_of(&mut called, builtin) {
            call.is_uniformity_enforced = self.filters.enforce_uniformity_of(builtin);
        }
        if let Called::Value { value, .. } = &called {
            self.note_view(value);
        }
        Ok(called)
    }

    /// Notes what a built-in needs of the module and the stage, and what it touches.
    fn note_builtin(&mut self, builtin: Builtin, arguments: &[Expression], name: ast::Name) -> Result {
        if builtin.family() == Family::Subgroup {
            self.needs_extension("subgroups", name.text, name.range)?;
            self.body.calls_subgroups = true;
        }
        if builtin.family() == Family::TextureAtomic || builtin == Builtin::SubgroupBarrier {
            self.native_only(name.text, name.range);
        }
        self.body.summary.stages.note_builtin(builtin, name.range);

        let Some(first) = arguments.first() else { return Ok(()) };
        if builtin.writes_first_argument() {
            self.note_write(first);
        } else if matches!(builtin, Builtin::AtomicLoad | Builtin::WorkgroupUniformLoad) {
            self.note_read(first);
        }
        Ok(())
    }
}

/// `None` if it was folded away.
fn call_of(called: &mut Called, builtin: Builtin) -> Option<&mut Call> {
    let call = match called {
        Called::Nothing(call) => call,
        Called::Value { value: Expression { kind: ExpressionKind::Call(call), .. }, .. } => &mut **call,
        Called::Value { .. } => return None,
    };
    (call.callee == Callee::Builtin(builtin)).then_some(call)
}
