//! The scalar types, and a value's way between memory, its bits, a number and text.
//!
//! The bits of any scalar travel in a `u64`, with zeros above its own width.

use serde::{Deserialize, Serialize};

/// Stored data holds these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F32,
    F16,
    I64,
    U64,
    F64,
    /// These four are elements of scripts' arrays. WGSL has none of them.
    U8,
    I8,
    U16,
    I16,
}

impl Scalar {
    /// Those of WGSL.
    pub const ALL: [Self; 8] =
        [Self::Bool, Self::I32, Self::U32, Self::F32, Self::F16, Self::I64, Self::U64, Self::F64];

    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::F16 | Self::U16 | Self::I16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// It takes two words, the low one first.
    #[inline]
    pub fn is_wide(self) -> bool {
        self.size() == 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F64 => "f64",
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
        }
    }

    /// The bits at a byte offset; zero past the end.
    #[inline]
    pub fn load(self, words: &[u32], offset: u32) -> u64 {
        let word = |index: usize| u64::from(words.get(offset as usize / 4 + index).copied().unwrap_or(0));
        match self.size() {
            1 => (word(0) >> ((offset & 3) * 8)) & 0xff,
            2 => (word(0) >> ((offset & 2) * 8)) & 0xffff,
            4 => word(0),
            _ => word(0) | word(1) << 32,
        }
    }

    /// Does nothing past the end.
    #[inline]
    pub fn store(self, words: &mut [u32], offset: u32, bits: u64) {
        match (self.size(), words.get_mut(offset as usize / 4..)) {
            (1, Some([word, ..])) => {
                let shift = (offset & 3) * 8;
                *word = *word & !(0xff << shift) | (bits as u32) << shift;
            }
            (2, Some([word, ..])) => {
                let shift = (offset & 2) * 8;
                *word = *word & !(0xffff << shift) | (bits as u32) << shift;
            }
            (4, Some([word, ..])) => *word = bits as u32,
            (8, Some([low, high, ..])) => {
                *low = bits as u32;
                *high = (bits >> 32) as u32;
            }
            _ => {}
        }
    }

    /// The number that the bits stand for. An integer beyond 2^53 is rounded: see [`Self::integer`].
    #[inline]
    pub fn number(self, bits: u64) -> f64 {
        match self {
            Self::Bool => f64::from(bits != 0),
            Self::I32 => f64::from(bits as i32),
            Self::U32 | Self::U16 | Self::U8 => f64::from(bits as u32),
            Self::I16 => f64::from(bits as i16),
            Self::I8 => f64::from(bits as i8),
            Self::F32 => f64::from(f32::from_bits(bits as u32)),
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::I64 => bits as i64 as f64,
            Self::U64 => bits as f64,
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value; integers truncate and saturate.
    #[inline]
    pub fn bits(self, number: f64) -> u64 {
        match self {
            Self::Bool => (number != 0.0).into(),
            Self::I32 => (number as i32 as u32).into(),
            Self::U32 => (number as u32).into(),
            Self::U16 => (number as u16).into(),
            Self::I16 => (number as i16 as u16).into(),
            Self::U8 => (number as u8).into(),
            Self::I8 => (number as i8 as u8).into(),
            Self::F32 => (number as f32).to_bits().into(),
            Self::F16 => crate::scalar::double::to_half(number).to_bits().into(),
            Self::I64 => number as i64 as u64,
            Self::U64 => number as u64,
            Self::F64 => number.to_bits(),
        }
    }

    /// The exact value of an integer or a `bool`. `None` for a float.
    pub fn integer(self, bits: u64) -> Option<i128> {
        match self {
            Self::Bool => Some((bits != 0).into()),
            Self::I32 => Some((bits as i32).into()),
            Self::I64 => Some((bits as i64).into()),
            Self::I16 => Some((bits as i16).into()),
            Self::I8 => Some((bits as i8).into()),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some(bits.into()),
            Self::F16 | Self::F32 | Self::F64 => None,
        }
    }

    /// For an integer type: the bits of an integer, wrapped to its width.
    pub fn wrap(self, integer: i128) -> u64 {
        integer as u64 & (u64::MAX >> (64 - 8 * self.size()))
    }

    /// The shortest text that reads back as the same value.
    pub fn text(self, bits: u64) -> String {
        match (self, self.integer(bits)) {
            (Self::Bool, _) => (bits != 0).to_string(),
            (_, Some(integer)) => integer.to_string(),
            (Self::F64, _) => format!("{:?}", self.number(bits)).replace("inf", "Infinity"),
            _ => format!("{:?}", self.number(bits) as f32).replace("inf", "Infinity"),
        }
    }
}
