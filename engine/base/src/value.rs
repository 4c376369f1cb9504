//! A variable's value as a debugger shows it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::{HANDLE_MEMBER, Scalar, Type};
use crate::memory::BufferId;

/// Elements of an array that a [`Value`] holds. Longer arrays are read as memory.
pub const SHOWN_ELEMENTS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Scalar(Scalar, u64),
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
        /// For one of a script's arrays or objects: where all of it can be read.
        home: Option<BufferId>,
    },
}

impl Value {
    /// The value of a type at a byte offset.
    pub fn read(ty: &Type, words: &[u32], offset: u32) -> Self {
        if let Some(scalar) = ty.as_scalar() {
            let bits = scalar.load(words, offset);
            if let Type::Enum(enumeration) = ty
                && let Some(name) = enumeration.name_of(bits as i32)
            {
                return Self::Number { text: name.into(), number: f64::from(bits as i32) };
            }
            return Self::Scalar(scalar, bits);
        }
        let part = |(index, (at, part))| (ty.part_name(index), Self::read(&part, words, offset + at));
        Self::Composite {
            parts: (0..SHOWN_ELEMENTS).zip(ty.parts()).map(part).collect(),
            total: ty.part_count(),
            home: None,
        }
    }

    /// Puts what each [handle](Type::handle) in it leads to in its place.
    pub fn follow_handles(&mut self, referent: &dyn Fn(u32) -> Option<Self>) {
        let Self::Composite { parts, .. } = self else { return };
        match &mut parts[..] {
            [(name, Self::Scalar(_, handle))] if name.strip_prefix('.') == Some(HANDLE_MEMBER) => {
                if let Some(value) = referent(*handle as u32) {
                    *self = value;
                }
            }
            parts => parts.iter_mut().for_each(|(_, part)| part.follow_handles(referent)),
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
            Self::Composite { parts, total, .. } => write_composite(out, parts, *total),
        }
    }
}

/// `[1, 2]` for a list, `(1, 2)` for a vector, and `{mass: 1, charge: 2}` for a struct.
fn write_composite(out: &mut fmt::Formatter, parts: &[(String, Value)], total: u32) -> fmt::Result {
    const SHOWN_PARTS: u32 = 8;
    let is_list = parts.first().is_none_or(|(name, _)| name.starts_with('['));
    let is_vector = parts.len() <= 4
        && parts.iter().zip([".x", ".y", ".z", ".w"]).all(|((name, _), component)| name == component);
    let (open, close) = if is_list {
        ('[', ']')
    } else if is_vector {
        ('(', ')')
    } else {
        ('{', '}')
    };

    let show = |(name, value): &(String, Value)| {
        if is_list || is_vector {
            value.to_string()
        } else {
            format!("{}: {value}", name.trim_start_matches('.'))
        }
    };
    let shown = parts.iter().take(SHOWN_PARTS as usize).map(show).collect::<Vec<_>>().join(", ");
    let more = if total > SHOWN_PARTS { ", …" } else { "" };
    write!(out, "{open}{shown}{more}{close}")
}
