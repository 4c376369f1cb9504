//! A number of any of C#'s types.

use crate::decimal::Decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i32),
    Long(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
}

impl Number {
    pub(crate) fn float(self) -> Option<f64> {
        match self {
            Self::Single(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            _ => None,
        }
    }

    /// The digits that a float is sure to hold.
    pub(crate) fn sure_digits(self) -> usize {
        match self {
            Self::Single(_) => 7,
            Self::Double(_) => 15,
            _ => 20,
        }
    }

    /// A whole number's bits, in two's complement of its own width.
    pub(crate) fn bits(self) -> Option<u64> {
        match self {
            Self::Int(value) => Some(u64::from(value as u32)),
            Self::Long(value) => Some(value as u64),
            Self::Unsigned(value) => Some(value),
            Self::Single(_) | Self::Double(_) => None,
        }
    }

    /// The fewest digits that read back as the same value.
    pub(crate) fn shortest(self) -> Decimal {
        Decimal::parse(&match self {
            Self::Int(value) => format!("{value:e}"),
            Self::Long(value) => format!("{value:e}"),
            Self::Unsigned(value) => format!("{value:e}"),
            Self::Single(value) => format!("{value:e}"),
            Self::Double(value) => format!("{value:e}"),
        })
    }

    pub(crate) fn exact(self) -> Decimal {
        // No double has more than 767 significant digits.
        self.float().map_or_else(|| self.shortest(), |float| Decimal::parse(&format!("{float:.767e}")))
    }
}
