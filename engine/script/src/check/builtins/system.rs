//! The parts of .NET that need the compiler: the log, strings, the constants of types, extension methods.

use warpscope_base::source::Span;

use super::maths::{self, Dialect, Formula, MathCall};
use super::table::Meaning;
use super::{Call, exactly, find, of, vectors};
use crate::check::Checker;
use crate::check::calls::{Arg, Methods, Receiver};
use crate::check::classes::{ClassId, Owned};
use crate::check::names::{Operand, did_you_mean};
use crate::check::small;
use crate::check::text::joined;
use crate::ir::{BinaryOp, Expr, ExprKind, HostCall, Intrinsic, Scalar, Small, Type, Value};
use crate::syntax::ast::{Member, Mode, Name, TypeRef};

pub fn print(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    Some(Expr::intrinsic(Intrinsic::Print, vec![checker.message(values, span)], Type::Void, span))
}

pub fn assert(checker: &mut Checker, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
    if values.is_empty() {
        return None;
    }
    let condition = checker.convert(values.remove(0), &Type::BOOL);
    let message = if values.is_empty() {
        Expr::text(checker.sources.text(condition.span), span)
    } else {
        checker.message(values, span)
    };
    Some(Expr::intrinsic(Intrinsic::Assert, vec![condition, message], Type::Void, span))
}

pub fn format(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    // The pattern is taken apart here, and not while the script runs.
    let values = checker.without_culture(values);
    values.first()?.as_literal()?;
    Some(checker.message(values, span))
}

pub fn concat(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    Some(checker.concatenate(values, span))
}

pub fn is_null_or_empty(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let [text] = exactly(values)?;
    Some(checker.convert(text, &Type::String).binary(BinaryOp::Equal, Expr::text("", span)))
}

pub fn to_string<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(call.span)) };
    let values = checker.without_culture(values);
    let format = match &values[..] {
        [] => ("", call.span),
        [Expr { kind: ExprKind::Literal(Value::String(text)), span, .. }] => (&**text, *span),
        [format @ Expr { ty: Type::String, .. }] if let Type::Scalar(scalar) = value.ty.carrier() => {
            let arguments = vec![checker.as_number(value), format.clone()];
            return Some(Expr::intrinsic(
                Intrinsic::Host(HostCall::FormatNumber(scalar)),
                arguments,
                Type::String,
                call.span,
            ));
        }
        _ => return None,
    };
    let mut pieces = Vec::new();
    checker.add_pieces(value, format, 0, &mut pieces);
    Some(joined(pieces, call.span))
}

/// The one argument of a method, in the type of its receiver.
fn other_operand<'a>(checker: &mut Checker<'a>, value: &Expr, arguments: Vec<Arg<'a>>) -> Option<Expr> {
    let [other] = exactly(arguments)?;
    Some(checker.given_as(other, &value.ty))
}

pub fn equals<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let other = other_operand(checker, &value, call.arguments)?;
    Some(checker.are_equal(value, other))
}

pub fn compare_to<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let other = other_operand(checker, &value, call.arguments)?;
    let message = format!("values of `{}` have no order", checker.type_name(&value.ty));
    if let Some(order) = checker.compared(value, other) {
        return Some(order);
    }
    // A collection has such code whether or not it is given a comparer, and fails only if it gets there.
    if checker.is_system(call.span) {
        let failure = checker.raise("InvalidOperationException", Expr::text(&message, call.span), call.span);
        return Some(Expr::int(0, call.span).after(vec![failure]));
    }
    Some(checker.error_with(call.span, message, "give it a `CompareTo`, or compare its parts"))
}

/// A type is only its name here: the tuple `(Name, FullName)`.
pub fn get_type<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let [] = exactly(call.arguments)?;
    let mut before = Vec::new();
    let name = checker.class_name(value);
    let name = checker.body.reusable(name, &mut before);
    let ty =
        checker.tuple_type(vec![(Some("Name"), Type::String), (Some("FullName"), Type::String)], call.span);
    Some(Expr::new(ExprKind::Construct(vec![name.clone(), name]), ty, call.span).after(before))
}

pub fn hash_code<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let [] = exactly(call.arguments)?;
    Some(checker.hash_of(value))
}

pub fn write(checker: &mut Checker, values: Vec<Expr>, span: Span) -> Option<Expr> {
    Some(Expr::intrinsic(
        Intrinsic::Host(HostCall::Write),
        vec![checker.message(values, span)],
        Type::Void,
        span,
    ))
}

pub fn reference_equals(_: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [left, right] = exactly(values)?;
    (left.ty.is_array() && right.ty.is_array())
        .then(|| left.clone().binary(BinaryOp::Equal, right.recast(&left.ty)))
}

/// `int.MaxValue`, `string.Empty`, `float3.zero`, `Vector3.UnitY`, `float4x4.identity`
fn constant_of_type(ty: &Type, name: Name) -> Option<Expr> {
    let span = name.span;
    let meaning = find(Checker::static_owner(ty), name.text).map(|entry| entry.meaning);
    match (ty, meaning) {
        (Type::Unknown, _) => Some(Expr::unknown(span)),
        (&Type::Small(small), Some(Meaning::Limit(number, _))) => {
            let (least, most) = small::range(small);
            let number =
                if small == Small::Half && name.text == "Epsilon" { 0.5_f32.powi(24) } else { number };
            let limit = if number.is_finite() { f64::from(number).clamp(least, most) } else { number.into() };
            Some(Expr::number(limit, &ty.carrier(), span).convert(ty))
        }
        (_, Some(Meaning::EmptyString)) => Some(Expr::text("", span)),
        (&Type::FLOAT, Some(Meaning::Limit(number, _))) => Some(Expr::number(number.into(), ty, span)),
        (_, Some(Meaning::Limit(_, number))) => Some(Expr::number(number, ty, span)),
        (&Type::FLOAT | &Type::DOUBLE, _) if name.text == "Pi" => {
            Some(Expr::number(std::f64::consts::PI, ty, span))
        }
        (&Type::Vector(scalar, size), _) => named_vector(scalar, size, name),
        (&Type::Matrix(rows, columns), _) => named_matrix(rows, columns, name),
        _ => None,
    }
}

/// Unity's and .NET's names, in any case of letters.
fn named_vector(scalar: Scalar, size: u8, name: Name) -> Option<Expr> {
    let ty = Type::Vector(scalar, size);
    let (axis, sign) = match name.text.to_lowercase().as_str() {
        "zero" => return Some(Expr::zero(ty, name.span)),
        "one" => return Some(Expr::number(1.0, &ty, name.span)),
        "right" | "unitx" => (0, 1.0),
        "up" | "unity" => (1, 1.0),
        "forward" | "unitz" => (2, 1.0),
        "unitw" => (3, 1.0),
        "left" => (0, -1.0),
        "down" => (1, -1.0),
        "back" => (2, -1.0),
        _ => return None,
    };
    unit_vector(scalar, size, axis, sign, name.span)
}

fn named_matrix(rows: u8, columns: u8, name: Name) -> Option<Expr> {
    let ty = Type::Matrix(rows, columns);
    match name.text.to_lowercase().as_str() {
        "zero" => Some(Expr::zero(ty, name.span)),
        "identity" => {
            let rows = (0..rows).map(|row| unit_vector(Scalar::Float, columns, row, 1.0, name.span));
            Some(Expr::new(ExprKind::Construct(rows.collect::<Option<_>>()?), ty, name.span))
        }
        _ => None,
    }
}

fn unit_vector(scalar: Scalar, size: u8, axis: u8, sign: f64, span: Span) -> Option<Expr> {
    if axis >= size {
        return None;
    }
    let component = |index| Expr::number(if index == axis { sign } else { 0.0 }, &Type::Scalar(scalar), span);
    Some(Expr::new(ExprKind::Construct((0..size).map(component).collect()), Type::Vector(scalar, size), span))
}

/// A static class that is not generic.
fn may_hold_extensions(member: &Member) -> bool {
    member.modifiers.is_static && member.type_decl().is_some_and(|class| class.type_parameters.is_empty())
}

fn is_extension(member: &Member) -> bool {
    let first = member.method().and_then(|method| method.parameters.first());
    first.is_some_and(|parameter| parameter.mode == Mode::This)
}

impl<'a> Checker<'a> {
    /// The owner under which the table of built-ins lists a type's static members.
    pub(in crate::check) fn static_owner(ty: &Type) -> &'static str {
        match ty.carrier() {
            Type::String => "string",
            Type::Scalar(scalar) if scalar.is_real() => "a real number",
            Type::Scalar(scalar) if scalar.is_integer() => "a whole number",
            _ => "a type",
        }
    }

    pub(in crate::check) fn member_of_type(
        &mut self,
        ty: Type,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
    ) -> Operand<'a> {
        let owner = Self::static_owner(&ty);
        self.mention_builtin(name, owner);
        if let Some(value) = constant_of_type(&ty, name) {
            return Operand::Value(value);
        }
        if find(owner, name.text).is_some() {
            return Operand::Builtin(owner, name);
        }
        if let Some(added) = self.added_member(&self.type_name(&ty), name, arguments) {
            return added;
        }
        // `float.Sqrt(x)`, `Vector3.Dot(a, b)`
        let maths = match ty {
            Type::DOUBLE => "Math",
            Type::FLOAT if matches!(name.text, "Min" | "Max") => "MathF",
            _ => "math",
        };
        if ty.shape().is_some() && find(maths, name.text).is_some() {
            return self.builtin(maths, name);
        }
        let message = format!("`{}` has no member `{}`", self.type_name(&ty), name.text);
        let help = did_you_mean(name.text, of(owner).map(|entry| entry.name));
        Operand::Value(self.error_with(name.span, message, help))
    }

    /// Methods of .NET and Unity that are accepted, but neither offered nor documented. An extension method of the
    /// same name comes first, so they are not in the table. The first argument is the receiver.
    pub(super) fn unlisted_method(
        &mut self,
        name: Name<'a>,
        arguments: &[Arg<'a>],
        span: Span,
    ) -> Option<Expr> {
        let mut values = Vec::new();
        for argument in arguments {
            argument.ty()?;
            values.push(self.given(argument.clone(), None));
        }
        let measure = |checker: &mut Self, formula: Formula, values| {
            let result = formula(checker, MathCall { dialect: Dialect::Hlsl, values, span })?;
            Some(maths::finished(result, name, span))
        };
        match (name.text, &values[0].ty, values.len()) {
            ("Length", Type::Vector(..), 1) => measure(self, vectors::length, values),
            ("LengthSquared", Type::Vector(..), 1) => measure(self, vectors::lengthsq, values),
            ("Count", Type::Array(..), 1) => Some(values.pop()?.length(None)),
            ("HasFlag", Type::Enum(_), 2) => self.has_flag(values, span),
            _ => None,
        }
    }

    fn has_flag(&mut self, values: Vec<Expr>, span: Span) -> Option<Expr> {
        let mut before = Vec::new();
        let [value, flag] = exactly(self.body.settle(values, &mut before))?;
        let common = self.binary(BinaryOp::And, value, flag.clone(), span);
        Some(self.binary(BinaryOp::Equal, common, flag, span).after(before))
    }

    /// There is one culture, so an argument that names it says nothing.
    fn without_culture(&self, mut values: Vec<Expr>) -> Vec<Expr> {
        values.retain(|value| {
            self.class_of_type(&value.ty).is_none_or(|class| self.class(class).name.text != "CultureInfo")
        });
        values
    }

    /// The extension methods of this name, the project's first.
    pub(in crate::check) fn extensions(&mut self, name: &str) -> Vec<Owned<'a>> {
        let mut found = Vec::new();
        for root in [ClassId::PROJECT, ClassId::LIBRARY] {
            let members = self.class(root).members.iter().copied();
            let holders: Vec<_> = members.filter(|member| may_hold_extensions(member)).collect();
            for holder in holders {
                let Some(class) = self.class_of(Owned { class: root, member: holder }, Vec::new()) else {
                    continue;
                };
                let methods = self.class(class).named(name).iter().filter(|member| is_extension(member));
                found.extend(methods.map(|member| Owned { class, member }));
            }
        }
        found
    }

    /// `None` if no extension method of this name takes these arguments. The first is the receiver.
    pub(in crate::check) fn call_extension(
        &mut self,
        name: Name<'a>,
        types: &'a [TypeRef<'a>],
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let candidates = self.extensions(name.text);
        // The user's own method is called even if it does not fit, so that the error is about that method.
        let is_own = candidates.iter().any(|candidate| self.is_own(candidate.member.span));
        let methods = Methods { arguments: types, ..Methods::new(name, Receiver::None, candidates) };
        if is_own {
            Some(self.call_methods(methods, arguments, span))
        } else {
            self.call_if_fits(methods, &arguments, span)
        }
    }
}
