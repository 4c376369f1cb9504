//! The signatures of the built-in functions that take scalars, vectors and matrices.

use super::arithmetic::is_unsigned;
use crate::ir::{Builtin, Scalar, Type};

/// All the overloads of a function. They differ in one type, `T`, whose shape is that of the first argument.
pub(super) struct Signature {
    /// `None` if there is only one overload.
    pub generic: Option<(Shape, Scalars)>,
    pub parameters: &'static [(&'static str, Slot)],
    pub result: Slot,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    ScalarOrVector,
    Vector,
    Vector3,
    Matrix,
    SquareMatrix,
}

#[derive(Clone, Copy)]
pub(super) enum Scalars {
    Any,
    Bool,
    Numbers,
    Signed,
    Floats,
    F32,
    Integers,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    T,
    /// What `T` is made of.
    Component,
    TOrComponent,
    /// A `bool`, or one for each component of `T`.
    Condition,
    /// A signed integer for each component of `T`.
    Exponent,
    Transposed,
    FrexpResult,
    ModfResult,
    /// `i32` or `u32`, with so many components.
    Index(u32),
    Exactly(Scalar, u32),
}

impl Shape {
    pub fn fits(self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::SquareMatrix, Type::Matrix { columns, rows, .. }) => columns == rows,
            (Self::ScalarOrVector, Type::Scalar(_) | Type::Vector { .. })
            | (Self::Vector, Type::Vector { .. })
            | (Self::Vector3, Type::Vector { size: 3, .. })
            | (Self::Matrix, Type::Matrix { .. }) => true,
            _ => false,
        }
    }

    pub fn described(self) -> &'static str {
        match self {
            Self::ScalarOrVector => "a scalar or a vector",
            Self::Vector => "a vector",
            Self::Vector3 => "a `vec3`",
            Self::Matrix => "a matrix",
            Self::SquareMatrix => "a square matrix",
        }
    }
}

impl Scalars {
    pub fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => scalar == Scalar::Bool,
            Self::Numbers => scalar != Scalar::Bool,
            Self::Signed => scalar != Scalar::Bool && !is_unsigned(scalar),
            Self::Floats => scalar.is_float(),
            Self::F32 => scalar == Scalar::F32,
            Self::Integers => scalar.is_integer() && !scalar.is_abstract(),
        }
    }

    /// For a message: what they are called, and one to convert to.
    pub fn described(self) -> (&'static str, Scalar) {
        match self {
            Self::Any | Self::Numbers => ("numbers", Scalar::U32),
            Self::Bool => ("`bool`s", Scalar::Bool),
            Self::Signed => ("signed numbers", Scalar::I32),
            Self::Floats => ("floats", Scalar::F32),
            Self::F32 => ("`f32`s", Scalar::F32),
            Self::Integers => ("integers", Scalar::U32),
        }
    }
}

const BOOL: Slot = Slot::Exactly(Scalar::Bool, 1);
const U32: Slot = Slot::Exactly(Scalar::U32, 1);

/// `None` for a function of textures or of memory, and for `bitcast`.
#[rustfmt::skip]
pub(super) fn of(builtin: Builtin) -> Option<Signature> {
    use Builtin::*;
    use Scalars::{Floats, Integers, Numbers, Signed};
    use Shape::{Matrix, ScalarOrVector, SquareMatrix, Vector, Vector3};
    use Slot::{Component, Exactly, T};

    let generic = |shape, scalars, parameters, result| Signature { generic: Some((shape, scalars)), parameters, result };
    let each = |scalars, parameters| generic(ScalarOrVector, scalars, parameters, T);
    let fixed = |parameters, result| Signature { generic: None, parameters, result };
    const ONE: &[(&str, Slot)] = &[("value", T)];
    const TWO: &[(&str, Slot)] = &[("a", T), ("b", T)];

    Some(match builtin {
        Acos | Acosh | Asin | Asinh | Atan | Atanh | Ceil | Cos | Cosh | Degrees | Exp | Exp2 | Floor | Fract
        | InverseSqrt | Log | Log2 | Radians | Round | Saturate | Sin | Sinh | Sqrt | Tan | Tanh | Trunc => {
            each(Floats, ONE)
        }
        Abs => each(Numbers, ONE),
        Sign => each(Signed, ONE),
        Min | Max => each(Numbers, TWO),
        Clamp => each(Numbers, &[("value", T), ("low", T), ("high", T)]),
        Atan2 => each(Floats, &[("y", T), ("x", T)]),
        Pow => each(Floats, &[("base", T), ("exponent", T)]),
        Step => each(Floats, &[("edge", T), ("value", T)]),
        Smoothstep => each(Floats, &[("low", T), ("high", T), ("value", T)]),
        Fma => each(Floats, &[("a", T), ("b", T), ("addend", T)]),
        Mix => each(Floats, &[("a", T), ("b", T), ("share", Slot::TOrComponent)]),
        Ldexp => each(Floats, &[("value", T), ("exponent", Slot::Exponent)]),
        Frexp => generic(ScalarOrVector, Floats, ONE, Slot::FrexpResult),
        Modf => generic(ScalarOrVector, Floats, ONE, Slot::ModfResult),
        QuantizeToF16 | Dpdx | DpdxCoarse | DpdxFine | Dpdy | DpdyCoarse | DpdyFine | Fwidth | FwidthCoarse
        | FwidthFine => each(Scalars::F32, ONE),

        All | Any => generic(ScalarOrVector, Scalars::Bool, ONE, BOOL),
        Select => each(Scalars::Any, &[("if_false", T), ("if_true", T), ("condition", Slot::Condition)]),

        Length => generic(ScalarOrVector, Floats, ONE, Component),
        Distance => generic(ScalarOrVector, Floats, TWO, Component),
        Dot => generic(Vector, Numbers, TWO, Component),
        Cross => generic(Vector3, Floats, TWO, T),
        Normalize => generic(Vector, Floats, ONE, T),
        Reflect => generic(Vector, Floats, &[("incident", T), ("normal", T)], T),
        Refract => generic(Vector, Floats, &[("incident", T), ("normal", T), ("ratio", Component)], T),
        FaceForward => generic(Vector, Floats, &[("normal", T), ("incident", T), ("reference", T)], T),
        Determinant => generic(SquareMatrix, Floats, ONE, Component),
        Transpose => generic(Matrix, Floats, ONE, Slot::Transposed),

        CountLeadingZeros | CountOneBits | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit
        | ReverseBits => each(Integers, ONE),
        ExtractBits => each(Integers, &[("value", T), ("offset", U32), ("count", U32)]),
        InsertBits => each(Integers, &[("value", T), ("bits", T), ("offset", U32), ("count", U32)]),

        Dot4I8Packed => fixed(&[("a", U32), ("b", U32)], Exactly(Scalar::I32, 1)),
        Dot4U8Packed => fixed(&[("a", U32), ("b", U32)], U32),
        Pack2x16float | Pack2x16snorm | Pack2x16unorm => fixed(&[("value", Exactly(Scalar::F32, 2))], U32),
        Pack4x8snorm | Pack4x8unorm => fixed(&[("value", Exactly(Scalar::F32, 4))], U32),
        Pack4xI8 | Pack4xI8Clamp => fixed(&[("value", Exactly(Scalar::I32, 4))], U32),
        Pack4xU8 | Pack4xU8Clamp => fixed(&[("value", Exactly(Scalar::U32, 4))], U32),
        Unpack2x16float | Unpack2x16snorm | Unpack2x16unorm => fixed(&[("value", U32)], Exactly(Scalar::F32, 2)),
        Unpack4x8snorm | Unpack4x8unorm => fixed(&[("value", U32)], Exactly(Scalar::F32, 4)),
        Unpack4xI8 => fixed(&[("value", U32)], Exactly(Scalar::I32, 4)),
        Unpack4xU8 => fixed(&[("value", U32)], Exactly(Scalar::U32, 4)),

        SubgroupAdd | SubgroupExclusiveAdd | SubgroupInclusiveAdd | SubgroupMul | SubgroupExclusiveMul
        | SubgroupInclusiveMul | SubgroupMin | SubgroupMax | SubgroupBroadcastFirst | QuadSwapDiagonal
        | QuadSwapX | QuadSwapY => each(Numbers, ONE),
        SubgroupAnd | SubgroupOr | SubgroupXor => each(Integers, ONE),
        SubgroupBroadcast | SubgroupShuffle | QuadBroadcast => each(Numbers, &[("value", T), ("id", Slot::Index(1))]),
        SubgroupShuffleDown | SubgroupShuffleUp => each(Numbers, &[("value", T), ("delta", U32)]),
        SubgroupShuffleXor => each(Numbers, &[("value", T), ("mask", U32)]),
        SubgroupAll | SubgroupAny => fixed(&[("condition", BOOL)], BOOL),
        SubgroupBallot => fixed(&[("condition", BOOL)], Exactly(Scalar::U32, 4)),
        SubgroupElect => fixed(&[], BOOL),

        _ => return None,
    })
}
