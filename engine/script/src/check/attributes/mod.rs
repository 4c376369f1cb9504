//! Checks the attributes of a member against `table`, and gathers what they say of its control.

mod readers;
pub mod table;

use std::ops::RangeInclusive;

use table::{Effect, Place, Row};
use warpscope_base::words;

use super::Checker;
use super::body::Body;
use super::classes::Form;
use super::names::Operand;
use crate::ir::{Attributes, FunctionId, Scalar, StmtKind, Type, Value};
use crate::lower::{fold, statement};
use crate::syntax::ast::{self, Argument, Attribute, Member, MethodKind, Name};

fn holds_numbers(ty: &Type) -> bool {
    match ty.element_or_self().carrier() {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => scalar != Scalar::Bool,
        Type::Matrix(..) => true,
        _ => false,
    }
}

fn holds_colors(ty: &Type) -> bool {
    matches!(ty.element_or_self(), Type::Vector(Scalar::Float, 3 | 4))
}

impl<'a> Checker<'a> {
    /// `ty` is a field's type; a method or a library instance has none.
    pub(super) fn attributes(&mut self, member: &'a Member<'a>, ty: Option<&Type>) -> Attributes {
        // The elements of a `readonly` array can still be changed.
        let read_only = member.modifiers.read_only && ty.is_some_and(|ty| !ty.is_array());
        let mut control = Attributes { read_only, ..Attributes::default() };
        for attribute in &member.attributes {
            self.offer_attributes(attribute);
            let name = attribute.name;
            let Some(row) = self.attribute_row(name) else { continue };
            if let Some(place) = self.missed_place(row.place, member, ty) {
                self.error(name.span, format!("`{}` belongs on {place}", name.text));
                continue;
            }
            match row.effect {
                Effect::Flag(flag) => {
                    *flag(&mut control) = true;
                    self.attribute_arguments(attribute, 0..=0);
                }
                Effect::Text(text) => *text(&mut control) = self.text_argument(attribute),
                Effect::Read(read) => read(self, attribute, member, &mut control),
                Effect::None => {}
            }
        }
        self.refuse_contradictions(member, &control);
        control
    }

    /// `None` for one that is ignored, or unknown and so reported.
    fn attribute_row(&mut self, name: Name) -> Option<&'static Row> {
        if name.text.is_empty() || table::IGNORED.contains(&name.text) {
            return None;
        }
        let row = table::find_with_aliases(name.text);
        if row.is_none() {
            let help = match name.text {
                "numthreads" => "write `[Kernel(8, 8)]`".into(),
                other => words::suggest(other, table::ROWS.iter().map(Row::name)),
            };
            self.error_with(name.span, format!("there is no attribute `{}`", name.text), help);
        }
        row
    }

    /// What to call the place where an attribute belongs, if `member` is not in it.
    fn missed_place(&self, place: Place, member: &Member, ty: Option<&Type>) -> Option<&'static str> {
        if ty == Some(&Type::Unknown) {
            return None;
        }
        let is_field = ty.is_some();
        let class = self.class(self.body.class);
        let is_in_value = class.has_values() && !class.prefers_instances;
        let as_array = ty.and_then(|ty| self.list_item(ty)).map(Type::array);
        let ty = as_array.as_ref().or(ty);
        match place {
            Place::Method if !member.is_method(MethodKind::Ordinary) => Some("a method"),
            Place::Kernel if member.attribute("Kernel").is_none() => Some("a kernel"),
            Place::Global if !is_field || matches!(class.form, Form::Struct(_)) => Some("a field of a class"),
            Place::InstanceMember | Place::InstanceField if is_in_value => {
                Some("a member of the script or a library")
            }
            Place::InstanceField if !is_field => Some("a field"),
            Place::Numbers if !ty.is_some_and(holds_numbers) => Some("a field that holds numbers"),
            Place::String if ty != Some(&Type::String) => Some("a `string` field"),
            Place::Color if !ty.is_some_and(holds_colors) => Some("a `float3` or `float4` field"),
            Place::Array if ty.and_then(|ty| self.element(ty)).is_none() => Some("an array"),
            _ => None,
        }
    }

    /// The rules that concern several attributes of one member.
    fn refuse_contradictions(&mut self, member: &Member, control: &Attributes) {
        let reaches_zero = control.range.is_some_and(|(low, _)| low <= 0.0);
        if control.log
            && reaches_zero
            && let Some(log) = member.attribute("Log")
        {
            self.error_with(
                log.span,
                "a logarithmic slider cannot reach zero",
                "start its `Range` above zero",
            );
        }
    }

    /// `None`, with an error, if there are too few or too many.
    pub(super) fn attribute_arguments(
        &mut self,
        attribute: &'a Attribute<'a>,
        count: RangeInclusive<usize>,
    ) -> Option<&'a [Argument<'a>]> {
        if count.contains(&attribute.arguments.len()) {
            return Some(&attribute.arguments);
        }
        let name = attribute.name.text;
        let usage = table::find_with_aliases(name).map_or("", |row| row.signature);
        self.error_with(
            attribute.span,
            format!("`{name}` has the wrong arguments"),
            format!("write `[{usage}]`"),
        );
        None
    }

    fn only_argument(&mut self, attribute: &'a Attribute<'a>) -> Option<&'a ast::Expr<'a>> {
        Some(&self.attribute_arguments(attribute, 1..=1)?[0].value)
    }

    fn text_argument(&mut self, attribute: &'a Attribute<'a>) -> Option<String> {
        let argument = self.only_argument(attribute)?;
        let value = self.expression_as(argument, &Type::String);
        if let Some(Value::String(text)) = value.as_literal() {
            return Some(text.to_string());
        }
        if !value.is_unknown() {
            self.error(value.span, format!("`{}` needs constant text", attribute.name.text));
        }
        None
    }

    fn number_argument(&mut self, argument: &'a ast::Expr<'a>) -> Option<f64> {
        let value = self.expression(argument, None);
        let number = match value.as_literal() {
            // `0.1f` means 0.1, not the double nearest to that float.
            Some(Value::Float(single)) => single.to_string().parse().ok(),
            other => other.and_then(fold::real),
        };
        if number.is_some_and(f64::is_finite) {
            return number;
        }
        if !value.is_unknown() {
            self.error(value.span, "this must be a constant, finite number");
        }
        None
    }

    /// A function that gives the value of an attribute's argument, which the panel calls whenever it needs that.
    fn argument_function(&mut self, argument: &'a ast::Expr<'a>, name: String, ty: Type) -> FunctionId {
        let id = self.add_function(name, argument.span);
        self.define(id, Body::new(self.body.class, self.body.instance), |checker| {
            let value = checker.expression_as(argument, &ty);
            checker.body.function.result = ty;
            vec![statement(StmtKind::Return(Some(value)), argument.span)]
        });
        id
    }

    /// A function that calls the method which `Method` or `nameof(Method)` names.
    fn change_handler(&mut self, argument: &'a ast::Expr<'a>) -> Option<FunctionId> {
        let method = match &*argument.kind {
            ast::ExprKind::Call(callee, names) if callee.is_named("nameof") && names.len() == 1 => {
                &names[0].value
            }
            _ => argument,
        };
        let Operand::Methods(methods) = self.operand(method) else {
            let message = "`OnChange` needs a method's name, without quotes or brackets";
            self.error_with(method.span, message, "write `[OnChange(Method)]`");
            return None;
        };
        let id = self.add_function(format!("On{}", methods.name.text), method.span);
        self.define(id, Body::new(self.body.class, self.body.instance), |checker| {
            vec![checker.call_methods(methods, Vec::new(), method.span).evaluate()]
        });
        Some(id)
    }
}
