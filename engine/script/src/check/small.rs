//! `byte`, `short`, `half` and their kin, and `char`. Their arithmetic is that of `int` or `float`.

use super::Checker;
use crate::ir::{BinaryOp, Expr, Math, Scalar, Small, Type};
use crate::lower::fold;

/// The least and the greatest value.
pub fn range(small: Small) -> (f64, f64) {
    match small {
        Small::Byte => (0.0, u8::MAX.into()),
        Small::Sbyte => (i8::MIN.into(), i8::MAX.into()),
        Small::Ushort => (0.0, u16::MAX.into()),
        Small::Short => (i16::MIN.into(), i16::MAX.into()),
        Small::Half => (-65504.0, 65504.0),
    }
}

/// Any number as a small one: an integer wraps, and a `half` is the nearest.
pub fn to_small(value: Expr, small: Small) -> Expr {
    let span = value.span;
    let value = value.convert(&Type::Scalar(small.carrier()));
    let unused_bits = Expr::uint(32 - small.bits(), span);
    let reduced = match small {
        Small::Half => value.math(Math::RoundToHalf, []),
        Small::Byte | Small::Ushort => value.with(BinaryOp::And, range(small).1),
        Small::Sbyte | Small::Short => {
            value.binary(BinaryOp::ShiftLeft, unused_bits.clone()).binary(BinaryOp::ShiftRight, unused_bits)
        }
    };
    reduced.convert(&Type::Small(small)).at(span)
}

/// The cost of an implicit conversion to a small type, if there is one.
pub fn conversion_to_small(value: &Expr, to: Small, lenient: u32) -> Option<u32> {
    let (least, most) = range(to);
    match value.ty {
        // As in HLSL, any number goes to a `half`.
        Type::Scalar(scalar) if to == Small::Half => (scalar != Scalar::Bool).then_some(lenient),
        Type::Small(from) if from != Small::Half => {
            let (own_least, own_most) = range(from);
            (least <= own_least && own_most <= most).then_some(1)
        }
        Type::INT => (least..=most).contains(&fold::real(value.as_literal()?)?).then_some(1),
        _ => None,
    }
}

impl Checker<'_> {
    /// The value in the type that its arithmetic is done in.
    pub(super) fn as_number(&self, value: Expr) -> Expr {
        let ty = if self.is_char(&value.ty) { Type::INT } else { value.ty.carrier() };
        value.convert(&ty)
    }

    /// Whether arithmetic leaves a type, so that `+=` has to cast its result back.
    pub(super) fn is_promoted(&self, ty: &Type) -> bool {
        self.is_char(ty) || matches!(ty, Type::Small(_))
    }

    /// A cast between numbers, enums and characters.
    pub(super) fn cast_number(&self, value: Expr, to: &Type) -> Expr {
        match *to {
            _ if value.ty == *to => value,
            Type::Small(small) => to_small(self.as_number(value), small),
            _ if self.is_char(to) => {
                self.as_number(to_small(self.as_number(value), Small::Ushort)).convert(to)
            }
            _ => self.as_number(value).convert(to),
        }
    }
}
