//! Maths on each component: the type that a call works in, and the functions that are formulas of other operations.

use warpscope_base::source::Span;

use super::{Call, exactly};
use crate::check::Checker;

use crate::ir::BinaryOp::{Add, Divide, Equal, Less, Multiply, NotEqual, Or, Remainder, Subtract};
use crate::ir::{Expr, ExprKind, Math, Node, Scalar, Type, UnaryOp};
use crate::lower::{assign, fold};
use crate::syntax::ast::Name;

/// The most arguments of one `min` or `max`.
const MOST_COMPARED: usize = 16;

/// The class that a function was called through, which decides its precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// No class, or Unity's `math`: `float`, unless an argument is a `double`.
    Hlsl,
    /// .NET's `Math`: `double`.
    Math,
    /// .NET's `MathF`: `float`.
    MathF,
    /// Unity's `Mathf`: `float`.
    Unity,
}

impl Dialect {
    pub fn of_class(class: &str) -> Option<Self> {
        Some(match class {
            "math" => Self::Hlsl,
            "Math" => Self::Math,
            "MathF" => Self::MathF,
            "Mathf" => Self::Unity,
            _ => return None,
        })
    }

    /// A name such as `LerpUnclamped` asks for the function without Unity's clamping.
    pub fn for_function(self, name: &str) -> Self {
        if self == Self::Unity && name.ends_with("Unclamped") { Self::MathF } else { self }
    }

    pub fn of(owner: &str) -> Self {
        Self::of_class(owner).unwrap_or(Self::Hlsl)
    }
}

/// What a function's arguments are converted to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Number,
    Real,
    /// Vectors of reals.
    Geometry,
    /// `int` or `uint`.
    Bits,
}

impl Domain {
    /// The component that a call works in, for arguments whose common type has this component and size.
    fn component(self, given: Scalar, size: u8, dialect: Dialect) -> Option<Scalar> {
        let allows_double = matches!(dialect, Dialect::Hlsl | Dialect::Math);
        Some(match (self, given) {
            (_, Scalar::Bool) | (Self::Bits, Scalar::Float | Scalar::Double) => return None,
            (Self::Bits, Scalar::Long | Scalar::Ulong) => Scalar::Uint,
            (Self::Number, Scalar::Double) if !allows_double => Scalar::Float,
            (Self::Number | Self::Bits, _) => given,
            (Self::Geometry, _) if size == 1 => return None,
            (Self::Real, _)
                if allows_double && (given == Scalar::Double || (dialect == Dialect::Math && size == 1)) =>
            {
                Scalar::Double
            }
            (Self::Geometry, Scalar::Double) => Scalar::Double,
            (Self::Real | Self::Geometry, _) => Scalar::Float,
        })
    }
}

pub struct MathCall {
    pub dialect: Dialect,
    pub values: Vec<Expr>,
    pub span: Span,
}

pub type Formula = fn(&mut Checker, MathCall) -> Option<Expr>;

/// How many components a scalar or a vector has.
pub fn size(value: &Expr) -> u8 {
    value.ty.shape().map_or(1, |(_, size)| size)
}

pub fn component_type(value: &Expr) -> Type {
    value.ty.shape().map_or(Type::Unknown, |(scalar, _)| Type::Scalar(scalar))
}

/// A maths call's result as the script gets it.
pub fn finished(result: Expr, written: Name, span: Span) -> Expr {
    let mut has_error = false;
    Node::Expr(&result).children(&mut |child| {
        has_error |= matches!(child, Node::Expr(operand) if operand.is_unknown());
    });
    if has_error {
        Expr::unknown(span)
    } else if written.text.ends_with("ToInt") {
        // Unity's `FloorToInt` and its kin.
        result.convert(&Type::INT)
    } else {
        result
    }
}

impl Checker<'_> {
    /// The arguments, converted to the one type that a function of this domain works in.
    fn alike(&mut self, domain: Domain, call: MathCall) -> Option<Vec<Expr>> {
        let values: Vec<Expr> = call.values.into_iter().map(|value| self.as_number(value)).collect();
        let (given, size) = self.promoted(&values.iter().collect::<Vec<_>>())?.shape()?;
        let ty = Type::numbers(domain.component(given, size, call.dialect)?, size);
        Some(values.into_iter().map(|value| self.convert(value, &ty)).collect())
    }

    /// As [`Self::alike`], for just so many.
    pub(super) fn operands<const N: usize>(&mut self, domain: Domain, call: MathCall) -> Option<[Expr; N]> {
        if call.values.len() != N {
            return None;
        }
        exactly(self.alike(domain, call)?)
    }

    /// Makes a result that uses its values more than once, or out of order. Each is still evaluated once, in order.
    pub(super) fn reusing<const N: usize>(
        &mut self,
        values: [Expr; N],
        make: impl FnOnce([Expr; N]) -> Expr,
    ) -> Option<Expr> {
        let mut before = Vec::new();
        let settled = exactly(self.body.settle(values.into(), &mut before))?;
        Some(make(settled).after(before))
    }

    pub(super) fn primitive(
        &mut self,
        function: Math,
        count: usize,
        domain: Domain,
        call: MathCall,
    ) -> Option<Expr> {
        if call.values.len() != count {
            return None;
        }
        let mut values = self.alike(domain, call)?;
        Some(values.remove(0).math(function, values))
    }
}

pub fn abs(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x] = checker.operands(Domain::Number, call)?;
    Some(if is_unsigned(&x) { x } else { x.math(Math::Abs, []) })
}

pub fn sign(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x] = checker.operands(Domain::Number, call)?;
    let ty = Type::numbers(Scalar::Int, size(&x));
    let sign = if is_unsigned(&x) { x.with(NotEqual, 0.0) } else { x.math(Math::Sign, []) };
    Some(sign.convert(&ty))
}

fn is_unsigned(value: &Expr) -> bool {
    matches!(value.ty.shape(), Some((Scalar::Uint | Scalar::Ulong, _)))
}

pub fn min(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    extreme(checker, Math::Min, call)
}

pub fn max(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    extreme(checker, Math::Max, call)
}

fn extreme(checker: &mut Checker, function: Math, call: MathCall) -> Option<Expr> {
    if !(2..=MOST_COMPARED).contains(&call.values.len()) {
        return None;
    }
    let follows_dotnet = matches!(call.dialect, Dialect::Math | Dialect::MathF);
    let values = checker.alike(Domain::Number, call)?;
    let function = match (function, &values[0].ty) {
        (Math::Min, &Type::FLOAT | &Type::DOUBLE) if follows_dotnet => Math::StrictMin,
        (Math::Max, &Type::FLOAT | &Type::DOUBLE) if follows_dotnet => Math::StrictMax,
        _ => function,
    };
    values.into_iter().reduce(|so_far, next| so_far.math(function, [next]))
}

pub fn fma(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let follows_dotnet = matches!(call.dialect, Dialect::Math | Dialect::MathF);
    checker.primitive(if follows_dotnet { Math::FusedMultiplyAdd } else { Math::Fma }, 3, Domain::Real, call)
}

pub fn mad(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b, c] = checker.operands(Domain::Number, call)?;
    Some(a.binary(Multiply, b).binary(Add, c))
}

pub fn fmod(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x, y] = checker.operands(Domain::Real, call)?;
    Some(if component_type(&x) == Type::FLOAT { x.math(Math::Fmod, [y]) } else { x.binary(Remainder, y) })
}

pub fn rcp(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let span = call.span;
    let [x] = checker.operands(Domain::Real, call)?;
    Some(Expr::number(1.0, &x.ty, span).binary(Divide, x))
}

pub fn log(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    if call.values.len() == 1 {
        return checker.primitive(Math::Log, 1, Domain::Real, call);
    }
    let [x, base] = checker.operands(Domain::Real, call)?;
    Some(x.math(Math::Log, []).binary(Divide, base.math(Math::Log, [])))
}

/// A power of a third, which no float holds exactly; one step of Newton's method then mends its last digits.
pub fn cbrt(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x] = checker.operands(Domain::Real, call)?;
    let mut block = Vec::new();
    let x = checker.body.reusable(x, &mut block);
    let magnitude = x.clone().math(Math::Abs, []);
    let third = Expr::number(1.0 / 3.0, &x.ty, x.span);
    let rough = checker.body.hold("root", magnitude.clone().math(Math::Pow, [third]), &mut block);
    // Zero and infinity are right already, and would give NaN.
    let is_exact = rough.clone().with(Equal, 0.0).binary(Or, classified(rough.clone(), Math::IsInfinite));
    let one = Expr::number(1.0, &x.ty, x.span);
    let [magnitude, root] =
        [magnitude, rough.clone()].map(|value| chosen(is_exact.clone(), one.clone(), value));
    let error = magnitude.binary(Divide, root.clone().binary(Multiply, root.clone())).binary(Subtract, root);
    Some(rough.binary(Add, error.with(Divide, 3.0)).binary(Multiply, x.math(Math::Sign, [])).after(block))
}

/// For each component. A scalar's choice is lazy.
fn chosen(condition: Expr, yes: Expr, no: Expr) -> Expr {
    if size(&yes) == 1 { condition.choose(yes, no) } else { no.math(Math::Select, [yes, condition]) }
}

pub fn radians(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [degrees] = checker.operands(Domain::Real, call)?;
    Some(degrees.with(Multiply, 1f64.to_radians()))
}

pub fn degrees(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [radians] = checker.operands(Domain::Real, call)?;
    Some(radians.with(Multiply, 1f64.to_degrees()))
}

pub fn round(checker: &mut Checker, mut call: MathCall) -> Option<Expr> {
    if call.values.len() != 2 {
        return checker.primitive(Math::Round, 1, Domain::Real, call);
    }
    let span = call.span;
    let digits = checker.convert(call.values.pop()?, &Type::INT);
    let [x] = checker.operands(Domain::Real, call)?;
    let scale = match digits.as_literal().and_then(fold::whole) {
        Some(digits) => Expr::number(10f64.powi(digits as i32), &x.ty, span),
        None => Expr::number(10.0, &x.ty, span).math(Math::Pow, [digits.widen(&x.ty)]),
    };
    checker.reusing([x, scale], |[x, scale]| {
        // As in .NET, a number so large that it has no fraction is left alone: scaling it might overflow.
        let whole_from = if component_type(&x) == Type::DOUBLE { 1e16 } else { 1e8 };
        let has_fraction = x.clone().math(Math::Abs, []).with(Less, whole_from);
        chosen(
            has_fraction,
            x.clone().binary(Multiply, scale.clone()).math(Math::Round, []).binary(Divide, scale),
            x,
        )
    })
}

pub fn lerp(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    // Unity keeps the fraction from 0 to 1.
    let is_clamped = call.dialect == Dialect::Unity;
    let [a, b, t] = checker.operands(Domain::Real, call)?;
    let t = if is_clamped { t.math(Math::Saturate, []) } else { t };
    Some(a.math(Math::Mix, [b, t]))
}

pub fn unlerp(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let operands = checker.operands(Domain::Real, call)?;
    checker.reusing(operands, |[a, b, x]| x.binary(Subtract, a.clone()).binary(Divide, b.binary(Subtract, a)))
}

/// A function that gives a `bool` for each component.
fn classified(value: Expr, function: Math) -> Expr {
    let ty = Type::numbers(Scalar::Bool, size(&value));
    value.math(function, []).typed(ty)
}

pub fn isnan(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x] = checker.operands(Domain::Real, call)?;
    Some(classified(x, Math::IsNan))
}

pub fn isinf(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [x] = checker.operands(Domain::Real, call)?;
    Some(classified(x, Math::IsInfinite))
}

pub fn isfinite(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let operands = checker.operands(Domain::Real, call)?;
    checker.reusing(operands, |[x]| {
        classified(x.clone(), Math::IsNan).binary(Or, classified(x, Math::IsInfinite)).unary(UnaryOp::Not)
    })
}

pub fn sincos<'a>(checker: &mut Checker<'a>, Call { arguments, span, .. }: Call<'a>) -> Option<Expr> {
    let [angle, sine, cosine] = exactly(arguments)?;
    let values = vec![checker.given(angle, None)];
    let [angle] = checker.operands(Domain::Real, MathCall { dialect: Dialect::MathF, values, span })?;

    let mut block = Vec::new();
    let angle = checker.body.hold("angle", angle, &mut block);
    for (argument, function) in [(sine, Math::Sin), (cosine, Math::Cos)] {
        let place = checker.reference(argument, &angle.ty);
        block.push(assign(place, angle.clone().math(function, []), span));
    }
    Some(Expr::new(ExprKind::Zero, Type::Void, span).after(block))
}
