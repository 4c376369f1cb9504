//! What a machine announces of a number that did not fit, or that real GPUs disagree about.

use std::ops::RangeInclusive;

use crate::finding::Kind;
use crate::layout::Scalar;
use crate::texel::Format;

#[derive(Clone, Debug, PartialEq)]
pub enum NumberFault {
    /// Finite operands made an infinity of the type `result`.
    Infinite {
        operation: Operation,
        result: Scalar,
    },
    /// The one operand is outside what `holder` can hold.
    OutOfRange {
        operation: Operation,
        holder: Holder,
        range: RangeInclusive<f64>,
    },
    /// Integers of the type `scalar` gave `result`, which is not what they come to.
    Wrapped {
        operation: &'static str,
        operands: Vec<i128>,
        result: i128,
        scalar: Scalar,
    },
    Unportable {
        operation: Operation,
        pitfall: Pitfall,
    },
}

impl NumberFault {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Infinite { .. } | Self::OutOfRange { .. } => Kind::Overflow,
            Self::Wrapped { .. } => Kind::IntegerOverflow,
            Self::Unportable { .. } => Kind::Unportable,
        }
    }
}

/// An operator or a built-in, with what one thread gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub name: &'static str,
    /// The type of the operands.
    pub scalar: Scalar,
    pub operands: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The result of a conversion.
    Scalar(Scalar),
    /// One field of a packed word.
    Field,
    Texel(Format),
}

/// A row of the table of what real GPUs get wrong or optimise away. `warpscope_checks::numbers` has the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pitfall {
    LargeTanh,
    SelfComparison,
    ComparedNan,
    ConvertedNan,
    InfinityTest,
    WeakExchange,
    Compensation,
    LargeAngle,
    AngleOfOrigin,
    CrossedClamp,
    LongHalfVector,
    Subnormal,
    WholePower,
    WholeQuotient,
    LongShift,
}
