//! Values that are known before a shader runs. Their types are kept beside them.

use std::rc::Rc;

use super::{Scalar, Type};

/// A scalar of any type, held exactly. A float has been rounded to its type.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn zero(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(false),
            _ if scalar.is_float() => Self::Float(0.0),
            _ => Self::Integer(0),
        }
    }

    pub fn integer(self) -> Option<i128> {
        if let Self::Integer(integer) = self { Some(integer) } else { None }
    }

    /// The nearest.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(Number),
    /// Components, columns, elements or members.
    Composite(Rc<[Constant]>),
    /// The zero value of an array or a struct, which may be too large to spell out.
    Zero,
}

impl Constant {
    pub fn zero(ty: &Type) -> Self {
        match *ty {
            Type::Scalar(scalar) => Self::Number(Number::zero(scalar)),
            Type::Vector { scalar, size } => Self::repeated(Self::Number(Number::zero(scalar)), size),
            Type::Matrix { scalar, columns, rows } => {
                Self::repeated(Self::zero(&Type::Vector { scalar, size: rows }), columns)
            }
            _ => Self::Zero,
        }
    }

    pub fn repeated(part: Self, count: u32) -> Self {
        Self::Composite(vec![part; count as usize].into())
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// `part_type` is the type of that part.
    pub fn part(&self, index: u32, part_type: &Type) -> Option<Self> {
        match self {
            Self::Number(_) => None,
            Self::Composite(parts) => parts.get(index as usize).cloned(),
            Self::Zero => Some(Self::zero(part_type)),
        }
    }
}
