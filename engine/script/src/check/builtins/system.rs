//! The parts of .NET that need the compiler: the log, strings, arrays, the limits of numbers, extension methods.

use warpscope_base::source::Span;

use crate::check::Checker;
use crate::check::calls::{Arg, Methods, Receiver};
use crate::check::classes::{ClassId, Owned};
use crate::check::members::units;
use crate::check::names::{Operand, did_you_mean};
use crate::check::text::joined;
use crate::ir::{BinaryOp, Expr, ExprKind, Intrinsic, Math, Scalar, Type, Value};
use crate::lower::{assign, fold, when};
use crate::syntax::ast::{Mode, Name};

fn limit(scalar: Scalar, name: &str, span: Span) -> Option<Expr> {
    let (ty, is_single) = (Type::Scalar(scalar), scalar == Scalar::Float);
    let most = if is_single { f32::MAX.into() } else { f64::MAX };
    // An integer type takes the nearest value that it has.
    let number = match name {
        "MaxValue" => most,
        "MinValue" => -most,
        _ if !scalar.is_real() => return None,
        "Epsilon" => {
            if is_single {
                f32::from_bits(1).into()
            } else {
                f64::from_bits(1)
            }
        }
        "PositiveInfinity" => f64::INFINITY,
        "NegativeInfinity" => f64::NEG_INFINITY,
        "NaN" => f64::NAN,
        "Pi" => std::f64::consts::PI,
        _ => return None,
    };
    (scalar != Scalar::Bool).then(|| Expr::number(number, &ty, span))
}

/// `float3.zero`, `Vector3.UnitY`, `float4x4.identity`
fn named_value(ty: &Type, name: &str, span: Span) -> Option<Expr> {
    let axis = |scalar, size: u8, at: u8, sign: f64| {
        let parts =
            (0..size).map(|it| Expr::number(if it == at { sign } else { 0.0 }, &Type::Scalar(scalar), span));
        (at < size).then(|| Expr::new(ExprKind::Construct(parts.collect()), Type::Vector(scalar, size), span))
    };
    match (ty, name.to_lowercase().as_str()) {
        (Type::Vector(..) | Type::Matrix(..), "zero") => Some(Expr::zero(ty.clone(), span)),
        (Type::Vector(..), "one") => Some(Expr::number(1.0, ty, span)),
        (&Type::Vector(scalar, size), name) => {
            let at =
                ["right", "up", "forward", "", "unitx", "unity", "unitz", "unitw", "left", "down", "back"]
                    .iter()
                    .position(|it| *it == name)?;
            axis(scalar, size, at as u8 % 4, if at < 8 { 1.0 } else { -1.0 })
        }
        (&Type::Matrix(rows, columns), "identity") => {
            let rows = (0..rows).map(|row| axis(Scalar::Float, columns, row, 1.0)).collect::<Option<_>>()?;
            Some(Expr::new(ExprKind::Construct(rows), ty.clone(), span))
        }
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// The heading under which the table of built-ins lists a type's static members.
    pub(in crate::check) fn static_owner(ty: &Type) -> &'static str {
        match ty {
            Type::String => "string",
            Type::Scalar(scalar) if scalar.is_real() => "a real number",
            Type::Scalar(scalar) if scalar.is_integer() => "a whole number",
            _ => "a type",
        }
    }

    pub(in crate::check) fn member_of_type(&mut self, ty: Type, name: Name<'a>) -> Operand<'a> {
        let (owner, span) = (Self::static_owner(&ty), name.span);
        self.mention_builtin(name, owner);
        let value = match ty {
            Type::Unknown => Some(Expr::unknown(span)),
            Type::String if name.text == "Empty" => Some(Expr::text("", span)),
            Type::Scalar(scalar) => limit(scalar, name.text, span),
            _ => named_value(&ty, name.text, span),
        };
        let maths = if ty == Type::DOUBLE { "Math" } else { "math" };
        match value {
            Some(value) => Operand::Value(value),
            None if super::find(owner, name.text).is_some() => Operand::Builtin(owner, name),
            None if ty.shape().is_some() && super::find(maths, name.text).is_some() => {
                self.builtin(maths, name)
            }
            None => {
                let help = did_you_mean(name.text, super::of(owner).map(|it| it.name));
                Operand::Value(self.error_with(
                    span,
                    format!("`{}` has no member `{}`", self.type_name(&ty), name.text),
                    help,
                ))
            }
        }
    }

    pub(super) fn system_function(&mut self, name: &str, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
        Some(match (name, values.len()) {
            ("Print" | "WriteLine", _) => {
                Expr::intrinsic(Intrinsic::Print, vec![self.message(values, span)], Type::Void, span)
            }
            ("Assert", 1..) => {
                let condition = self.convert(values.remove(0), &Type::BOOL);
                let message = if values.is_empty() {
                    Expr::text(self.sources.text(condition.span), span)
                } else {
                    self.message(values, span)
                };
                Expr::intrinsic(Intrinsic::Assert, vec![condition, message], Type::Void, span)
            }
            ("Stream", 1) => self.convert(values.pop()?, &Type::INT).convert(&self.marker_type("Stream")),
            ("Format", 1..) if values[0].as_literal().is_some() => self.message(values, span),
            ("Concat", _) => self.concatenate(values, span),
            ("IsNullOrEmpty", 1) => {
                self.convert(values.pop()?, &Type::String).binary(BinaryOp::Equal, Expr::text("", span))
            }
            _ => return None,
        })
    }

    pub(super) fn value_method(
        &mut self,
        value: Expr,
        name: &str,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let (mut values, mut before): (Vec<Expr>, _) =
            (arguments.into_iter().map(|it| self.given(it, None)).collect(), Vec::new());
        Some(match (name, values.as_slice()) {
            _ if values.iter().any(Expr::is_unknown) => Expr::unknown(span),
            ("ToString", [] | [Expr { kind: ExprKind::Literal(Value::String(_)), .. }]) => {
                let mut pieces = Vec::new();
                let format = if let Some(Value::String(text)) = values.first().and_then(Expr::as_literal) {
                    &**text
                } else {
                    ""
                };
                self.add_pieces(value, (format, values.first().map_or(span, |it| it.span)), 0, &mut pieces);
                joined(pieces, span)
            }
            ("Equals", [_]) => {
                let other = self.convert(values.pop()?, &value.ty);
                self.equal_parts(value, other, span)
            }
            ("GetLength", [dimension]) => {
                let rank = value.ty.element()?.1;
                let dimension = dimension
                    .as_literal()
                    .and_then(fold::whole)
                    .filter(|it| (0..rank.into()).contains(it))?;
                value.length((rank > 1).then_some(dimension as u8))
            }
            ("Clone", []) => {
                let array = self.body.hold("array", value, &mut before);
                self.copy_of(array.clone(), Expr::int(0, span), array.length(None), &mut before).after(before)
            }
            ("CopyTo", [_, _]) => {
                let (index, array) =
                    (self.convert(values.pop()?, &Type::INT), self.body.hold("array", value, &mut before));
                let arguments = vec![
                    array.clone(),
                    Expr::int(0, span),
                    self.convert(values.pop()?, &array.ty),
                    index,
                    array.length(None),
                ];
                Expr::intrinsic(Intrinsic::ArrayCopy, arguments, Type::Void, span).after(before)
            }
            _ => return None,
        })
    }

    /// Methods of .NET and Unity that are another spelling of something built in. The first argument is the receiver.
    pub(super) fn lenient_method(
        &mut self,
        name: Name<'a>,
        arguments: &[Arg<'a>],
        span: Span,
    ) -> Option<Expr> {
        let mut values: Vec<Expr> = arguments
            .iter()
            .map(|it| it.ty().is_some().then(|| self.given(it.clone(), None)))
            .collect::<Option<_>>()?;
        let mut before = Vec::new();
        Some(match (name.text, &values[0].ty, values.len()) {
            ("Length" | "LengthSquared", Type::Vector(..), 1) => {
                self.maths("", super::maths::plain_name(&name.text.to_lowercase()), values, span)?
            }
            ("Count", Type::Array(..), 1) => values.pop()?.length(None),
            ("HasFlag", Type::Enum(_), 2) => {
                let [value, flag] = self.body.settle(values, &mut before).try_into().ok()?;
                let common = self.binary(BinaryOp::And, value, flag.clone(), span);
                self.binary(BinaryOp::Equal, common, flag, span).after(before)
            }
            ("CompareTo", Type::Scalar(_) | Type::Enum(_), 2) => {
                let [a, b]: [Expr; 2] = self.body.settle(values, &mut before).try_into().ok()?;
                let [above, below] = [BinaryOp::Greater, BinaryOp::Less]
                    .map(|op| self.binary(op, a.clone(), b.clone(), span).convert(&Type::INT));
                above.binary(BinaryOp::Subtract, below).after(before)
            }
            // What the system's own string methods are built on.
            ("Utf16Units", Type::String, 1) if !self.is_own(span) => units(values.pop()?),
            ("Utf16Text", Type::Array(..), 1) if !self.is_own(span) => {
                Expr::intrinsic(Intrinsic::StringFromUnits, values, Type::String, span)
            }
            _ => return None,
        })
    }

    /// The extension methods of this name, the project's first.
    pub(in crate::check) fn extensions(&mut self, name: &str) -> Vec<Owned<'a>> {
        let mut found = Vec::new();
        for root in [ClassId::PROJECT, ClassId::LIBRARY] {
            let is_static = |it: &&&crate::syntax::ast::Member| {
                it.modifiers.is_static && it.type_decl().is_some_and(|it| it.type_parameters.is_empty())
            };
            for member in self.class(root).members.iter().filter(is_static).copied().collect::<Vec<_>>() {
                let Some(class) = self.class_of(Owned { class: root, member }, Vec::new()) else { continue };
                found.extend(self.class(class).named(name).iter().map(|member| Owned { class, member }));
            }
        }
        found.retain(|it| {
            it.member.method().and_then(|it| it.parameters.first()).is_some_and(|it| it.mode == Mode::This)
        });
        found
    }

    /// `None` if no extension method of this name takes these arguments. The first is the receiver.
    pub(in crate::check) fn call_extension(
        &mut self,
        name: Name<'a>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let methods = Methods {
            name,
            receiver: Receiver::None,
            candidates: self.extensions(name.text),
            arguments: &[],
            bare: false,
        };
        let has_lambda = arguments.iter().any(Arg::is_lambda);
        let is_own = methods.candidates.iter().any(|it| self.is_own(it.member.span));
        (!has_lambda && (is_own || self.choose(&methods, &arguments, false, span).is_some()))
            .then(|| self.call_methods(methods, arguments, span))
    }

    pub(super) fn array_function(
        &mut self,
        name: Name<'a>,
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let ty = arguments.first()?.ty()?.clone();
        let (element, _) = self.element(&ty)?;
        let (zero, mut before) = (Expr::int(0, span), Vec::new());
        if matches!((name.text, arguments.len()), ("Reverse" | "IndexOf", _) | ("Sort", 2..)) {
            return self.call_extension(name, arguments, span);
        }
        if name.text == "Resize" {
            let (length, array) = (arguments.pop().filter(|_| arguments.len() == 1)?, arguments.pop()?);
            let array = self.reference(array, &ty);
            let (array, length) = (self.body.pin(array, &mut before), self.given_as(length, &Type::INT));
            let made = self.body.hold(
                "resized",
                Expr::new(ExprKind::NewArray(vec![length]), ty.clone(), span),
                &mut before,
            );
            let count = made.clone().length(None).math(Math::Min, [array.clone().length(None)]);
            let copy = Expr::intrinsic(
                Intrinsic::ArrayCopy,
                vec![array.clone(), zero.clone(), made.clone(), zero, count],
                Type::Void,
                span,
            );
            before.push(when(
                array.clone().binary(BinaryOp::NotEqual, Expr::zero(ty.clone(), span)),
                vec![copy.evaluate()],
                span,
            ));
            before.push(assign(array, made, span));
            return matches!(ty, Type::Array(_, 1))
                .then(|| Expr::new(ExprKind::Zero, Type::Void, span).after(before));
        }
        if name.text == "Clear" {
            arguments.insert(1, Arg::of(Expr::zero(element.clone(), span)));
        }
        const INT: Type = Type::INT;
        let (intrinsic, types) = match (name.text, arguments.len()) {
            ("Copy", 3) => (Intrinsic::ArrayCopy, vec![ty.clone(), ty, INT]),
            ("Copy", 5) => (Intrinsic::ArrayCopy, vec![ty.clone(), INT, ty, INT, INT]),
            ("Fill" | "Clear", 2 | 4) => (Intrinsic::ArrayFill, vec![ty, element, INT, INT]),
            ("Sort", 1) if matches!(element, Type::Scalar(_) | Type::String) => {
                (Intrinsic::ArraySort, vec![ty])
            }
            _ => return None,
        };
        let mut values: Vec<Expr> =
            arguments.into_iter().zip(&types).map(|(arg, ty)| self.given_as(arg, ty)).collect();
        match values.len() {
            3 => [1, 3].into_iter().for_each(|at| values.insert(at, zero.clone())),
            2 => {
                values[0] = self.body.hold("array", values[0].take(), &mut before);
                values.extend([zero, values[0].clone().length(None)]);
            }
            _ => {}
        }
        Some(Expr::intrinsic(intrinsic, values, Type::Void, span).after(before))
    }
}
