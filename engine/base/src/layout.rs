//! Types as they lie in memory, by WGSL's rules. A `bool` takes four bytes.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F32,
    F16,
}

impl Scalar {
    pub fn size(self) -> u32 {
        if self == Self::F16 { 2 } else { 4 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::F32 => "f32",
            Self::F16 => "f16",
        }
    }

    /// The bits at a byte offset; zero past the end.
    pub fn load(self, words: &[u32], offset: u32) -> u32 {
        let word = words.get(offset as usize / 4).copied().unwrap_or(0);
        if self == Self::F16 { (word >> ((offset & 2) * 8)) & 0xffff } else { word }
    }

    /// Does nothing past the end.
    pub fn store(self, words: &mut [u32], offset: u32, bits: u32) {
        if let Some(word) = words.get_mut(offset as usize / 4) {
            let shift = (offset & 2) * 8;
            *word = if self == Self::F16 { *word & !(0xffff << shift) | bits << shift } else { bits };
        }
    }

    /// The number that the bits stand for. Exact for every scalar.
    pub fn number(self, bits: u32) -> f64 {
        match self {
            Self::Bool => f64::from(bits != 0),
            Self::I32 => f64::from(bits as i32),
            Self::U32 => f64::from(bits),
            Self::F32 => f64::from(f32::from_bits(bits)),
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
        }
    }

    /// The bits of the nearest value; integers truncate and saturate.
    pub fn bits(self, number: f64) -> u32 {
        match self {
            Self::Bool => u32::from(number != 0.0),
            Self::I32 => number as i32 as u32,
            Self::U32 => number as u32,
            Self::F32 => (number as f32).to_bits(),
            Self::F16 => half::f16::from_f64(number).to_bits().into(),
        }
    }

    /// The shortest text that reads back as the same value.
    pub fn text(self, bits: u32) -> String {
        match self {
            Self::Bool => (bits != 0).to_string(),
            Self::I32 | Self::U32 => self.number(bits).to_string(),
            Self::F32 | Self::F16 => format!("{:?}", self.number(bits) as f32).replace("inf", "Infinity"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Scalar(Scalar),
    Atomic(Scalar),
    Vector {
        scalar: Scalar,
        size: u32,
    },
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    /// `count` is `None` for a runtime-sized array.
    Array {
        element: Arc<Type>,
        count: Option<u32>,
        stride: u32,
    },
    Struct(Arc<StructType>),
    /// An `i32` with names.
    Enum(Arc<EnumType>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StructType {
    pub name: String,
    pub members: Vec<Member>,
    /// With one element in a runtime-sized last member.
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EnumType {
    pub name: String,
    pub variants: Vec<(String, i32)>,
}

/// One scalar inside a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// As in source, after the variable's name: `[3].position.x`.
    pub path: String,
    pub offset: u32,
    pub scalar: Scalar,
}

pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Type {
    pub const U32: Self = Self::Scalar(Scalar::U32);
    pub const I32: Self = Self::Scalar(Scalar::I32);
    pub const F32: Self = Self::Scalar(Scalar::F32);

    pub fn array(element: Self, count: Option<u32>) -> Self {
        Self::Array { stride: element.stride(), element: Arc::new(element), count }
    }

    /// A struct whose members have their natural alignment.
    pub fn structure(name: &str, members: impl IntoIterator<Item = (String, Self)>) -> Self {
        let (mut end, mut align) = (0, 1);
        let place = |(name, ty): (String, Self)| {
            let offset = round_up(end, ty.align());
            (end, align) = (offset.saturating_add(ty.size()), ty.align().max(align));
            Member { name, ty, offset }
        };
        let members = members.into_iter().map(place).collect();
        Self::Struct(Arc::new(StructType { name: name.into(), members, size: round_up(end, align), align }))
    }

    pub fn align(&self) -> u32 {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => scalar.size(),
            Self::Vector { scalar, size } | Self::Matrix { scalar, rows: size, .. } => {
                scalar.size() * size.next_power_of_two()
            }
            Self::Array { element, .. } => element.align(),
            Self::Struct(it) => it.align,
            Self::Enum(_) => 4,
        }
    }

    /// In bytes, with one element in a runtime-sized array. Saturates.
    pub fn size(&self) -> u32 {
        match self {
            Self::Vector { scalar, size } => scalar.size() * size,
            Self::Matrix { columns, .. } => self.align() * columns,
            Self::Array { count, stride, .. } => stride.saturating_mul(count.unwrap_or(1)),
            Self::Struct(it) => it.size,
            Self::Scalar(_) | Self::Atomic(_) | Self::Enum(_) => self.align(),
        }
    }

    /// The distance between two of these in an array.
    pub fn stride(&self) -> u32 {
        round_up(self.size(), self.align())
    }

    /// The scalar that a type without parts is.
    pub fn as_scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => Some(*scalar),
            Self::Enum(_) => Some(Scalar::I32),
            _ => None,
        }
    }

    /// The runtime-sized array that ends this type: its offset, element and stride.
    pub fn runtime_array(&self) -> Option<(u32, &Self, u32)> {
        match self {
            Self::Array { element, count: None, stride } => Some((0, element, *stride)),
            Self::Struct(it) => {
                let last = it.members.last()?;
                last.ty
                    .runtime_array()
                    .map(|(offset, element, stride)| (last.offset + offset, element, stride))
            }
            _ => None,
        }
    }

    /// This type with its runtime-sized array as long as a buffer of `bytes` makes it.
    pub fn sized(&self, bytes: u32) -> Self {
        match self {
            Self::Array { element, count: None, stride } => {
                Self::Array { element: element.clone(), count: Some(bytes / stride.max(&1)), stride: *stride }
            }
            Self::Struct(it) if self.runtime_array().is_some() => {
                let mut it = StructType { size: bytes, ..StructType::clone(it) };
                if let Some(last) = it.members.last_mut() {
                    last.ty = last.ty.sized(bytes.saturating_sub(last.offset));
                }
                Self::Struct(Arc::new(it))
            }
            _ => self.clone(),
        }
    }

    /// How many components, columns, elements or members it has.
    pub fn part_count(&self) -> u32 {
        match self {
            Self::Vector { size: count, .. } | Self::Matrix { columns: count, .. } => *count,
            Self::Array { count, .. } => count.unwrap_or(0),
            Self::Struct(it) => it.members.len() as u32,
            Self::Scalar(_) | Self::Atomic(_) | Self::Enum(_) => 0,
        }
    }

    /// The offset and type of a part. A runtime-sized array has a part for every index.
    pub fn part(&self, index: u32) -> Option<(u32, Self)> {
        if index >= self.part_count() && !matches!(self, Self::Array { count: None, .. }) {
            return None;
        }
        Some(match self {
            Self::Vector { scalar, .. } => (index * scalar.size(), Self::Scalar(*scalar)),
            Self::Matrix { scalar, rows, .. } => {
                (index * self.align(), Self::Vector { scalar: *scalar, size: *rows })
            }
            Self::Array { element, stride, .. } => (index.checked_mul(*stride)?, Self::clone(element)),
            Self::Struct(it) => (it.members[index as usize].offset, it.members[index as usize].ty.clone()),
            Self::Scalar(_) | Self::Atomic(_) | Self::Enum(_) => return None,
        })
    }

    pub fn parts(&self) -> impl Iterator<Item = (u32, Self)> {
        (0..self.part_count()).filter_map(|index| self.part(index))
    }

    /// How source code reaches a part: `.x`, `[2]` or `.mass`.
    pub fn part_name(&self, index: u32) -> String {
        match self {
            Self::Vector { .. } => format!(".{}", COMPONENTS[index as usize % 4]),
            Self::Struct(it) => {
                it.members.get(index as usize).map_or(String::new(), |it| format!(".{}", it.name))
            }
            _ => format!("[{index}]"),
        }
    }

    /// The innermost part that holds all of `size` bytes at `offset`: its path, offset and type.
    pub fn locate(&self, offset: u32, size: u32) -> (String, u32, Self) {
        let (mut path, mut start, mut ty) = (String::new(), 0, self.clone());
        loop {
            let inside = offset - start;
            let index = match &ty {
                Self::Vector { scalar, .. } => inside / scalar.size(),
                Self::Matrix { .. } => inside / ty.align(),
                Self::Array { stride, .. } => inside / stride.max(&1),
                Self::Struct(it) => it.members.iter().rposition(|it| it.offset <= inside).unwrap_or(0) as u32,
                _ => 0,
            };
            let holds = |(at, part): &(u32, Self)| {
                part.runtime_array().is_some()
                    || inside.saturating_add(size) <= at.saturating_add(part.size())
            };
            let Some((at, part)) = ty.part(index).filter(holds) else { return (path, start, ty) };
            path += &ty.part_name(index);
            (start, ty) = (start + at, part);
        }
    }

    /// The first `limit` scalars, in memory order: the columns of a table of this type.
    pub fn leaves(&self, limit: usize) -> Vec<Leaf> {
        fn walk(ty: &Type, path: String, offset: u32, limit: usize, leaves: &mut Vec<Leaf>) {
            if let Some(scalar) = ty.as_scalar() {
                return leaves.push(Leaf { path, offset, scalar });
            }
            for (index, (at, part)) in ty.parts().enumerate() {
                if leaves.len() >= limit {
                    return;
                }
                walk(&part, path.clone() + &ty.part_name(index as u32), offset + at, limit, leaves);
            }
        }
        let mut leaves = Vec::new();
        walk(self, String::new(), 0, limit, &mut leaves);
        leaves
    }
}

/// WGSL's spelling.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => out.write_str(scalar.name()),
            Self::Atomic(scalar) => write!(out, "atomic<{}>", scalar.name()),
            Self::Vector { scalar, size } => write!(out, "vec{size}<{}>", scalar.name()),
            Self::Matrix { scalar, columns, rows } => write!(out, "mat{columns}x{rows}<{}>", scalar.name()),
            Self::Array { element, count: Some(count), .. } => write!(out, "array<{element}, {count}>"),
            Self::Array { element, .. } => write!(out, "array<{element}>"),
            Self::Struct(it) => out.write_str(&it.name),
            Self::Enum(it) => out.write_str(&it.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scalar_fills_the_padding_after_a_vec3() {
        let vec3 = Type::Vector { scalar: Scalar::F32, size: 3 };
        let members = [("id", Type::U32), ("at", vec3), ("mass", Type::F32)];
        let body = Type::structure("Body", members.map(|(name, ty)| (name.to_owned(), ty)));
        assert_eq!(body.parts().map(|(offset, _)| offset).collect::<Vec<_>>(), [0, 16, 28]);
        let bodies = Type::array(body, None);
        assert_eq!(bodies.locate(64 + 20, 4).0, "[2].at.y");
        assert_eq!(bodies.locate(64 + 16, 12).0, "[2].at");
        assert_eq!(bodies.locate(64 + 8, 4).0, "[2]");
        assert_eq!(bodies.sized(100).part_count(), 3);
    }
}
