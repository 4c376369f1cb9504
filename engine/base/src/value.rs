//! A variable's value as a debugger shows it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::{Scalar, Type};

/// Elements of an array that a [`Value`] holds. Longer arrays are read as memory.
pub const SHOWN_ELEMENTS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Scalar(Scalar, u32),
    /// An enum's name, or a `double` or `long`: a number with its own spelling.
    Number {
        text: String,
        number: f64,
    },
    /// A string, a pointer, or anything else without parts.
    Text(String),
    /// Parts are named as source code reaches them: `.x`, `[2]`, `.mass`. `total` may exceed `parts.len()`.
    Composite {
        parts: Vec<(String, Value)>,
        total: u32,
    },
}

impl Value {
    /// The value of a type at a byte offset.
    pub fn read(ty: &Type, words: &[u32], offset: u32) -> Self {
        if let Some(scalar) = ty.as_scalar() {
            let bits = scalar.load(words, offset);
            if let Type::Enum(it) = ty
                && let Some((name, value)) = it.variants.iter().find(|(_, value)| *value == bits as i32)
            {
                return Self::Number { text: name.clone(), number: f64::from(*value) };
            }
            return Self::Scalar(scalar, bits);
        }
        let part = |(index, (at, part))| (ty.part_name(index), Self::read(&part, words, offset + at));
        Self::Composite {
            parts: (0..SHOWN_ELEMENTS).zip(ty.parts()).map(part).collect(),
            total: ty.part_count(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Scalar(scalar, bits) => Some(scalar.number(*bits)),
            Self::Number { number, .. } => Some(*number),
            Self::Text(_) | Self::Composite { .. } => None,
        }
    }
}

/// One line, with the first eight parts of each composite.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar, bits) => out.write_str(&scalar.text(*bits)),
            Self::Number { text, .. } | Self::Text(text) => out.write_str(text),
            Self::Composite { parts, total } => {
                let is_list = parts.first().is_none_or(|(name, _)| name.starts_with('['));
                let is_vector =
                    parts.iter().zip([".x", ".y", ".z", ".w", ""]).all(|((name, _), it)| name == it);
                let show = |(name, value): &(String, Self)| match is_list || is_vector {
                    true => value.to_string(),
                    false => format!("{}: {value}", name.trim_start_matches('.')),
                };
                let shown = parts.iter().take(8).map(show).collect::<Vec<_>>().join(", ");
                let more = if *total > 8 { ", …" } else { "" };
                let (open, close) = if is_list {
                    ('[', ']')
                } else if is_vector {
                    ('(', ')')
                } else {
                    ('{', '}')
                };
                write!(out, "{open}{shown}{more}{close}")
            }
        }
    }
}
