//! The parts of .NET that need the compiler: the log, strings, the constants of types, extension methods.

use warpscope_base::source::Span;

use super::maths::{self, Dialect, Formula, MathCall};
use super::table::Meaning;
use super::{Call, exactly, find, of, vectors};
use crate::check::Checker;
use crate::check::calls::{Arg, Methods, Receiver};
use crate::check::classes::{ClassId, Owned};
use crate::check::members::units;
use crate::check::names::{Operand, did_you_mean};
use crate::check::text::joined;
use crate::ir::{BinaryOp, Expr, ExprKind, Intrinsic, Scalar, Type, Value};
use crate::syntax::ast::{Member, Mode, Name};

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

/// For a function that is written in the script language, as an extension method of the same name.
pub fn in_system_library<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    checker.call_extension(call.name, call.arguments, call.span)
}

pub fn to_string<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(call.span)) };
    let format = match &values[..] {
        [] => ("", call.span),
        [Expr { kind: ExprKind::Literal(Value::String(text)), span, .. }] => (&**text, *span),
        _ => return None,
    };
    let mut pieces = Vec::new();
    checker.add_pieces(value, format, 0, &mut pieces);
    Some(joined(pieces, call.span))
}

pub fn equals<'a>(checker: &mut Checker<'a>, value: Expr, call: Call<'a>) -> Option<Expr> {
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(call.span)) };
    let [other] = exactly(values)?;
    let other = checker.convert(other, &value.ty);
    Some(checker.equal_parts(value, other, call.span))
}

/// `int.MaxValue`, `string.Empty`, `float3.zero`, `Vector3.UnitY`, `float4x4.identity`
fn constant_of_type(ty: &Type, name: Name) -> Option<Expr> {
    let span = name.span;
    let meaning = find(Checker::static_owner(ty), name.text).map(|entry| entry.meaning);
    match (ty, meaning) {
        (Type::Unknown, _) => Some(Expr::unknown(span)),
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
        match ty {
            Type::String => "string",
            Type::Scalar(scalar) if scalar.is_real() => "a real number",
            Type::Scalar(scalar) if scalar.is_integer() => "a whole number",
            _ => "a type",
        }
    }

    pub(in crate::check) fn member_of_type(&mut self, ty: Type, name: Name<'a>) -> Operand<'a> {
        let owner = Self::static_owner(&ty);
        self.mention_builtin(name, owner);
        if let Some(value) = constant_of_type(&ty, name) {
            return Operand::Value(value);
        }
        if find(owner, name.text).is_some() {
            return Operand::Builtin(owner, name);
        }
        // `float.Sqrt(x)`, `Vector3.Dot(a, b)`
        let maths = if ty == Type::DOUBLE { "Math" } else { "math" };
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
            ("CompareTo", Type::Scalar(_) | Type::Enum(_), 2) => self.compare_to(values, span),
            // What the system's own string methods are built on.
            ("Utf16Units", Type::String, 1) if !self.is_own(span) => Some(units(values.pop()?)),
            ("Utf16Text", Type::Array(..), 1) if !self.is_own(span) => {
                Some(Expr::intrinsic(Intrinsic::StringFromUnits, values, Type::String, span))
            }
            _ => None,
        }
    }

    fn has_flag(&mut self, values: Vec<Expr>, span: Span) -> Option<Expr> {
        let mut before = Vec::new();
        let [value, flag] = exactly(self.body.settle(values, &mut before))?;
        let common = self.binary(BinaryOp::And, value, flag.clone(), span);
        Some(self.binary(BinaryOp::Equal, common, flag, span).after(before))
    }

    fn compare_to(&mut self, values: Vec<Expr>, span: Span) -> Option<Expr> {
        let mut before = Vec::new();
        let [a, b] = exactly(self.body.settle(values, &mut before))?;
        let above = self.binary(BinaryOp::Greater, a.clone(), b.clone(), span).convert(&Type::INT);
        let below = self.binary(BinaryOp::Less, a, b, span).convert(&Type::INT);
        Some(above.binary(BinaryOp::Subtract, below).after(before))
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
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let candidates = self.extensions(name.text);
        if arguments.iter().any(Arg::is_lambda) {
            return None;
        }
        // The user's own method is called even if it does not fit, so that the error is about that method.
        let is_own = candidates.iter().any(|candidate| self.is_own(candidate.member.span));
        let methods = Methods::new(name, Receiver::None, candidates);
        if !is_own && self.choose(&methods, &arguments, false, span).is_none() {
            return None;
        }
        Some(self.call_methods(methods, arguments, span))
    }
}
