//! Maths, in HLSL's spelling and in .NET's.

use warpscope_base::source::Span;

use crate::check::Checker;
use crate::check::calls::Arg;
use crate::check::operators::promote;
use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprKind, Math, Scalar, Type, UnaryOp};
use crate::lower::assign;

/// What completion offers after `Math.`.
pub const DOTTED_NAMES: &[&str] = &[
    "Abs",
    "Acos",
    "Acosh",
    "Asin",
    "Asinh",
    "Atan",
    "Atan2",
    "Atanh",
    "Cbrt",
    "Ceiling",
    "Clamp",
    "CopySign",
    "Cos",
    "Cosh",
    "E",
    "Exp",
    "Floor",
    "FusedMultiplyAdd",
    "Lerp",
    "Log",
    "Log10",
    "Log2",
    "Max",
    "Min",
    "PI",
    "Pow",
    "Round",
    "Sign",
    "Sin",
    "Sinh",
    "Sqrt",
    "Tan",
    "Tanh",
    "Tau",
    "Truncate",
];

/// HLSL's name for a lower-case name of .NET, Unity, GLSL or C.
pub fn plain_name(name: &str) -> &str {
    match name {
        "ceiling" | "ceiltoint" => "ceil",
        "floortoint" => "floor",
        "roundtoint" => "round",
        "truncate" => "trunc",
        "fusedmultiplyadd" => "fma",
        "fract" => "frac",
        "mix" | "lerpunclamped" => "lerp",
        "inverselerp" => "unlerp",
        "inversesqrt" | "reciprocalsqrtestimate" => "rsqrt",
        "clamp01" => "saturate",
        "isinfinity" => "isinf",
        "lengthsquared" => "lengthsq",
        "distancesquared" => "distancesq",
        "fabs" | "fmin" | "fmax" => &name[1..],
        _ => name,
    }
}

pub fn constant(owner: &str, name: &str, span: Span) -> Expr {
    use std::f64::consts::{E, PI, TAU};
    let ty = if owner == "Math" { Type::DOUBLE } else { Type::FLOAT };
    Expr::number(
        if name == "PI" {
            PI
        } else if name == "E" {
            E
        } else {
            TAU
        },
        &ty,
        span,
    )
}

/// What a function's arguments are converted to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Number,
    Real,
    /// Vectors of `float`.
    Geometry,
    Bits,
}

/// The functions that are one operation of the tree, with the number of their arguments.
fn direct(name: &str) -> Option<(Math, usize, Domain)> {
    use Domain::*;
    use Math::*;
    #[rustfmt::skip]
    const ONE_REAL: [(&str, Math); 24] = [
        ("sqrt", Sqrt), ("rsqrt", InverseSqrt), ("exp", Exp), ("exp2", Exp2), ("log", Log), ("log2", Log2), ("log10", Log10),
        ("sin", Sin), ("cos", Cos), ("tan", Tan), ("asin", Asin), ("acos", Acos), ("atan", Atan), ("sinh", Sinh),
        ("cosh", Cosh), ("tanh", Tanh), ("asinh", Asinh), ("acosh", Acosh), ("atanh", Atanh), ("floor", Floor),
        ("ceil", Ceil), ("round", Round), ("trunc", Trunc), ("frac", Fract),
    ];
    Some(match name {
        "saturate" => (Saturate, 1, Real),
        "pow" => (Pow, 2, Real),
        "atan2" => (Atan2, 2, Real),
        "step" => (Step, 2, Real),
        "lerp" => (Mix, 3, Real),
        "smoothstep" => (Smoothstep, 3, Real),
        "fma" => (Fma, 3, Real),
        "clamp" => (Clamp, 3, Number),
        "normalize" => (Normalize, 1, Geometry),
        "reflect" => (Reflect, 2, Geometry),
        "countbits" => (CountOneBits, 1, Bits),
        "reversebits" => (ReverseBits, 1, Bits),
        "firstbithigh" => (FirstLeadingBit, 1, Bits),
        "firstbitlow" => (FirstTrailingBit, 1, Bits),
        "lzcnt" => (CountLeadingZeros, 1, Bits),
        "tzcnt" => (CountTrailingZeros, 1, Bits),
        _ => (ONE_REAL.iter().find(|it| it.0 == name)?.1, 1, Real),
    })
}

fn size(value: &Expr) -> u8 {
    value.ty.shape().map_or(1, |(_, size)| size)
}

fn scalar(value: &Expr) -> Type {
    value.ty.shape().map_or(Type::Unknown, |(scalar, _)| Type::Scalar(scalar))
}

fn test(value: Expr, function: Math) -> Expr {
    let ty = Type::numbers(Scalar::Bool, size(&value));
    value.math(function, []).typed(ty)
}

fn dot(left: Expr, right: Expr) -> Expr {
    let ty = scalar(&left);
    if size(&left) == 1 { left.binary(Multiply, right) } else { left.math(Math::Dot, [right]).typed(ty) }
}

fn length(value: Expr) -> Expr {
    if size(&value) == 1 {
        value.math(Math::Abs, [])
    } else {
        value.math(Math::Length, []).typed(Type::FLOAT)
    }
}

impl<'a> Checker<'a> {
    /// The values, converted to the one type that a function of this domain works in.
    fn alike(&mut self, owner: &str, domain: Domain, values: Vec<Expr>) -> Option<Vec<Expr>> {
        let values: Vec<Expr> = values
            .into_iter()
            .map(|it| if self.is_char(&it.ty) { it.convert(&Type::INT) } else { it })
            .collect();
        let (scalar, size) = promote(&values.iter().collect::<Vec<_>>())?.shape()?;
        let is_single = matches!(owner, "MathF" | "Mathf") || size > 1;
        let scalar = match (domain, scalar) {
            (_, Scalar::Bool) | (Domain::Bits, Scalar::Float | Scalar::Double) => return None,
            (Domain::Geometry, _) if size == 1 => return None,
            (Domain::Bits, Scalar::Long | Scalar::Ulong) => Scalar::Uint,
            (Domain::Number, Scalar::Double) if is_single => Scalar::Float,
            (Domain::Number | Domain::Bits, _) => scalar,
            (_, Scalar::Double) if !is_single => scalar,
            _ if owner == "Math" && !is_single => Scalar::Double,
            _ => Scalar::Float,
        };
        let values: Vec<Expr> =
            values.into_iter().map(|it| self.convert(it, &Type::numbers(scalar, size))).collect();
        Some(values)
    }

    fn exactly<const N: usize>(
        &mut self,
        owner: &str,
        domain: Domain,
        values: Vec<Expr>,
    ) -> Option<[Expr; N]> {
        (values.len() == N).then(|| self.alike(owner, domain, values))??.try_into().ok()
    }

    /// Makes a result from values that it uses more than once.
    fn reusing<const N: usize>(
        &mut self,
        values: [Expr; N],
        make: impl FnOnce([Expr; N]) -> Expr,
    ) -> Option<Expr> {
        let mut before = Vec::new();
        Some(make(self.body.settle(values.into(), &mut before).try_into().ok()?).after(before))
    }

    pub(in crate::check) fn length_squared(&mut self, value: Expr) -> Expr {
        let span = value.span;
        self.reusing([value], |[it]| dot(it.clone(), it)).unwrap_or(Expr::unknown(span))
    }

    pub(super) fn maths(&mut self, owner: &str, name: &str, values: Vec<Expr>, span: Span) -> Option<Expr> {
        let result = match direct(name).filter(|(_, count, _)| *count == values.len()) {
            Some((function, _, domain)) => {
                let mut values = self.alike(owner, domain, values)?;
                // Unity keeps the fraction from 0 to 1.
                if let (true, [.., t]) = (owner == "Mathf" && function == Math::Mix, &mut values[..]) {
                    *t = t.take().math(Math::Saturate, []);
                }
                values.remove(0).math(function, values)
            }
            None => self.derived(owner, name, values, span)?,
        };
        let mut is_known = true;
        crate::ir::Node::Expr(&result)
            .children(&mut |it| is_known &= !matches!(it, crate::ir::Node::Expr(it) if it.is_unknown()));
        Some(if is_known { result } else { Expr::unknown(span) })
    }

    fn derived(&mut self, owner: &str, name: &str, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
        use Domain::*;
        Some(match (name, values.len()) {
            ("min" | "max", 2..=16) => {
                let function = if name == "min" { Math::Min } else { Math::Max };
                self.alike(owner, Number, values)?.into_iter().reduce(|a, b| a.math(function, [b]))?
            }
            ("abs" | "sign", 1) => {
                let [x] = self.exactly(owner, Number, values)?;
                let (is_signed, whole) = (
                    !matches!(scalar(&x), Type::Scalar(Scalar::Uint | Scalar::Ulong)),
                    Type::numbers(Scalar::Int, size(&x)),
                );
                match (name, is_signed) {
                    ("abs", true) => x.math(Math::Abs, []),
                    ("abs", false) => x,
                    (_, true) => x.math(Math::Sign, []).convert(&whole),
                    _ => x.with(NotEqual, 0.0).convert(&whole),
                }
            }
            ("mad", _) => {
                self.exactly(owner, Number, values).map(|[a, b, c]| a.binary(Multiply, b).binary(Add, c))?
            }
            ("dot", _) => self.exactly(owner, Number, values).map(|[a, b]| dot(a, b))?,
            ("fmod", _) => self.exactly(owner, Real, values).map(|[a, b]| a.binary(Remainder, b))?,
            ("log", _) => self
                .exactly(owner, Real, values)
                .map(|[x, base]| x.math(Math::Log, []).binary(Divide, base.math(Math::Log, [])))?,
            ("rcp", _) => self
                .exactly(owner, Real, values)
                .map(|[x]| Expr::number(1.0, &x.ty, span).binary(Divide, x))?,
            ("radians", _) => {
                self.exactly(owner, Real, values).map(|[x]| x.with(Multiply, 1f64.to_radians()))?
            }
            ("degrees", _) => {
                self.exactly(owner, Real, values).map(|[x]| x.with(Multiply, 1f64.to_degrees()))?
            }
            ("isnan", _) => self.exactly(owner, Real, values).map(|[x]| test(x, Math::IsNan))?,
            ("isinf", _) => self.exactly(owner, Real, values).map(|[x]| test(x, Math::IsInfinite))?,
            ("length", _) => self.exactly(owner, Real, values).map(|[x]| length(x))?,
            ("distance", _) => {
                self.exactly(owner, Real, values).map(|[a, b]| length(a.binary(Subtract, b)))?
            }
            ("lengthsq", _) => self.exactly(owner, Number, values).map(|[x]| self.length_squared(x))?,
            ("distancesq", _) => self
                .exactly(owner, Number, values)
                .map(|[a, b]| self.length_squared(a.binary(Subtract, b)))?,
            ("cross", _) => self
                .exactly(owner, Geometry, values)
                .filter(|[a, _]| size(a) == 3)
                .map(|[a, b]| a.math(Math::Cross, [b]))?,
            ("refract", 3) => {
                let ratio = self.convert(values.pop()?, &Type::FLOAT);
                self.exactly(owner, Geometry, values)
                    .map(|[incoming, normal]| incoming.math(Math::Refract, [normal, ratio]))?
            }
            ("round", 2) => {
                let digits = self.convert(values.pop()?, &Type::INT);
                let [x] = self.exactly(owner, Real, values)?;
                let scale = match digits.as_literal().and_then(crate::lower::fold::whole) {
                    Some(digits) => Expr::number(10f64.powi(digits as i32), &x.ty, span),
                    None => Expr::number(10.0, &x.ty, span).math(Math::Pow, [digits.widen(&x.ty)]),
                };
                self.reusing([x, scale], |[x, scale]| {
                    x.binary(Multiply, scale.clone()).math(Math::Round, []).binary(Divide, scale)
                })?
            }
            ("isfinite" | "cbrt" | "unlerp" | "copysign" | "csum" | "cmin" | "cmax", _) => {
                self.repeating(owner, name, values)?
            }
            _ => self.by_shape(name, values)?,
        })
    }

    fn repeating(&mut self, owner: &str, name: &str, values: Vec<Expr>) -> Option<Expr> {
        match name {
            "isfinite" => self.exactly(owner, Domain::Real, values).and_then(|it| {
                self.reusing(it, |[x]| {
                    test(x.clone(), Math::IsNan).binary(Or, test(x, Math::IsInfinite)).unary(UnaryOp::Not)
                })
            }),
            "cbrt" => self.exactly(owner, Domain::Real, values).and_then(|it| {
                let third = |x: &Expr| Expr::number(1.0 / 3.0, &x.ty, x.span);
                self.reusing(it, |[x]| {
                    x.clone()
                        .math(Math::Abs, [])
                        .math(Math::Pow, [third(&x)])
                        .binary(Multiply, x.math(Math::Sign, []))
                })
            }),
            "unlerp" => self.exactly(owner, Domain::Real, values).and_then(|it| {
                self.reusing(it, |[a, b, x]| {
                    x.binary(Subtract, a.clone()).binary(Divide, b.binary(Subtract, a))
                })
            }),
            "copysign" => self.exactly(owner, Domain::Real, values).map(|[x, y]| {
                let step = Expr::zero(y.ty.clone(), y.span).math(Math::Step, [y]);
                x.math(Math::Abs, []).binary(Multiply, step.with(Multiply, 2.0).with(Subtract, 1.0))
            }),
            _ => self.exactly(owner, Domain::Number, values).and_then(|it| {
                let join = |a: Expr, b| {
                    if name == "csum" {
                        a.binary(Add, b)
                    } else {
                        a.math(if name == "cmin" { Math::Min } else { Math::Max }, [b])
                    }
                };
                self.reusing(it, |[v]| {
                    (1..size(&v)).map(|at| v.clone().swizzle(&[at])).fold(v.clone().swizzle(&[0]), join)
                })
            }),
        }
    }

    /// Functions whose arguments keep their own types.
    fn by_shape(&mut self, name: &str, mut values: Vec<Expr>) -> Option<Expr> {
        let is_bool = |it: &Expr| scalar(it) == Type::BOOL;
        if name == "select" && values.len() == 3 {
            let first = is_bool(&values[0]) && !is_bool(&values[2]);
            let condition = values.remove(if first { 0 } else { 2 });
            let (scalar, own) =
                promote(&values.iter().collect::<Vec<_>>())?.shape().filter(|_| is_bool(&condition))?;
            let size = own.max(size(&condition));
            let ty = Type::numbers(
                if size > 1 && scalar == Scalar::Double { Scalar::Float } else { scalar },
                size,
            );
            let [a, b] = <[Expr; 2]>::try_from(values).ok()?.map(|it| self.convert(it, &ty));
            let condition = self.convert(condition, &Type::numbers(Scalar::Bool, size));
            return match (size, first) {
                (1, true) => {
                    self.reusing([condition, a, b], |[condition, yes, no]| condition.choose(yes, no))
                }
                (1, false) => {
                    self.reusing([a, b, condition], |[no, yes, condition]| condition.choose(yes, no))
                }
                (_, true) => self.reusing([condition, a, b], |[condition, yes, no]| {
                    no.math(Math::Select, [yes, condition])
                }),
                (_, false) => Some(a.math(Math::Select, [b, condition])),
            };
        }
        if name == "mul" {
            return <[Expr; 2]>::try_from(values).ok().and_then(|[a, b]| self.product(a, b));
        }
        let [value] = <[Expr; 1]>::try_from(values).ok()?;
        let value = if self.body.is_weak(&value) { crate::lower::narrow::narrow(value) } else { value };
        Some(match (name, value.ty.clone()) {
            ("transpose", Type::Matrix(rows, columns)) => {
                value.math(Math::Transpose, []).typed(Type::Matrix(columns, rows))
            }
            ("determinant", Type::Matrix(rows, columns)) if rows == columns => {
                value.math(Math::Determinant, []).typed(Type::FLOAT)
            }
            ("all" | "any", Type::Scalar(_)) => value.convert(&Type::BOOL),
            ("all" | "any", Type::Vector(_, size)) => value
                .convert(&Type::Vector(Scalar::Bool, size))
                .math(if name == "all" { Math::All } else { Math::Any }, [])
                .typed(Type::BOOL),
            ("asuint" | "asint" | "asfloat", _)
                if matches!(scalar(&value), Type::INT | Type::UINT | Type::FLOAT) =>
            {
                let to = [Scalar::Uint, Scalar::Int, Scalar::Float]
                    .into_iter()
                    .find(|it| it.name() == &name[2..])?;
                let to = Type::numbers(to, size(&value));
                if value.ty == to { value } else { value.math(Math::Bitcast, []).typed(to) }
            }
            _ => return None,
        })
    }

    fn product(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        let ty = match (&a.ty, &b.ty) {
            (&Type::Matrix(rows, inner), &Type::Matrix(other, columns)) if inner == other => {
                Type::Matrix(rows, columns)
            }
            (&Type::Matrix(rows, inner), &Type::Vector(_, size)) if inner == size => {
                Type::Vector(Scalar::Float, rows)
            }
            (&Type::Vector(_, size), &Type::Matrix(inner, columns)) if inner == size => {
                Type::Vector(Scalar::Float, columns)
            }
            (Type::Vector(..), Type::Vector(..)) => {
                return self.exactly("", Domain::Number, vec![a, b]).map(|[a, b]| dot(a, b));
            }
            (Type::Scalar(_), _) | (_, Type::Scalar(_)) => {
                return Some(self.binary(Multiply, a.clone(), b, a.span));
            }
            _ => return None,
        };
        let [a, b] = [a, b].map(|it| match it.ty {
            Type::Vector(_, size) => self.convert(it, &Type::Vector(Scalar::Float, size)),
            _ => it,
        });
        Some(a.math(Math::Mul, [b]).typed(ty))
    }

    pub(super) fn sincos(&mut self, arguments: Vec<Arg<'a>>, span: Span) -> Option<Expr> {
        let ([angle, sine, cosine], mut block) = (<[Arg; 3]>::try_from(arguments).ok()?, Vec::new());
        let angle = self.given(angle, None);
        let [angle] = self.exactly("MathF", Domain::Real, vec![angle])?;
        let angle = self.body.hold("angle", angle, &mut block);
        for (place, function) in [(sine, Math::Sin), (cosine, Math::Cos)] {
            block.push(assign(self.reference(place, &angle.ty), angle.clone().math(function, []), span));
        }
        Some(Expr::new(ExprKind::Zero, Type::Void, span).after(block))
    }

    pub(super) fn bit_function(&mut self, name: &str, values: Vec<Expr>) -> Option<Expr> {
        let from = if name.starts_with("Single") { Type::FLOAT } else { Type::UINT };
        let mut values: Vec<Expr> = values
            .into_iter()
            .map(|it| if it.ty == Type::INT { it.convert(&from) } else { self.convert(it, &from) })
            .collect();
        if name.starts_with("Rotate") {
            let (ahead, back) =
                if name == "RotateLeft" { (ShiftLeft, ShiftRight) } else { (ShiftRight, ShiftLeft) };
            return self.reusing(values.try_into().ok()?, |[x, count]| {
                let rest = Expr::number(32.0, &Type::UINT, x.span).binary(Subtract, count.clone());
                x.clone().binary(ahead, count).binary(Or, x.binary(back, rest))
            });
        }
        let x = values.pop().filter(|_| values.is_empty())?;
        Some(match name {
            "SingleToInt32Bits" => x.math(Math::Bitcast, []).typed(Type::INT),
            "SingleToUInt32Bits" => x.math(Math::Bitcast, []).typed(Type::UINT),
            "PopCount" => x.math(Math::CountOneBits, []).convert(&Type::INT),
            "LeadingZeroCount" => x.math(Math::CountLeadingZeros, []).convert(&Type::INT),
            "TrailingZeroCount" => x.math(Math::CountTrailingZeros, []).convert(&Type::INT),
            "Log2" => x.with(Or, 1.0).math(Math::FirstLeadingBit, []).convert(&Type::INT),
            "IsPow2" => x.math(Math::CountOneBits, []).with(Equal, 1.0),
            _ => x.math(Math::Bitcast, []).typed(Type::FLOAT),
        })
    }
}
