//! Types as they lie in memory, by WGSL's rules. A `bool` takes four bytes.

mod scalar;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::scalar::Scalar;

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

impl EnumType {
    /// That of the first variant with this value.
    pub fn name_of(&self, value: i32) -> Option<&str> {
        let (name, _) = self.variants.iter().find(|(_, own)| *own == value)?;
        Some(name)
    }
}

/// A part of a type, at any depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// As in source, after the variable's name: `[3].position`.
    pub path: String,
    pub offset: u32,
    pub ty: Type,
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
/// No program can spell it: see [`Type::handle`].
pub const HANDLE_MEMBER: &str = "(reference)";

fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

/// In components: a vector of three is aligned as one of four.
pub fn vector_alignment(size: u32) -> u32 {
    size.next_power_of_two()
}

/// Places a struct's members one after another, each at its alignment. It works in any unit, and saturates.
pub struct StructPlacer {
    end: u32,
    align: u32,
}

impl Default for StructPlacer {
    fn default() -> Self {
        Self { end: 0, align: 1 }
    }
}

impl StructPlacer {
    /// Adds a member, and gives its offset.
    pub fn place(&mut self, size: u32, align: u32) -> u32 {
        let offset = round_up(self.end, align);
        self.end = offset.saturating_add(size);
        self.align = self.align.max(align);
        offset
    }

    pub fn align(&self) -> u32 {
        self.align
    }

    pub fn size(&self) -> u32 {
        round_up(self.end, self.align)
    }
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
        let mut placer = StructPlacer::default();
        let mut placed = Vec::new();
        for (name, ty) in members {
            let offset = placer.place(ty.size(), ty.align());
            placed.push(Member { name, ty, offset });
        }
        let (size, align) = (placer.size(), placer.align());
        Self::Struct(Arc::new(StructType { name: name.into(), members: placed, size, align }))
    }

    /// A word that stands for one of a script's arrays or objects.
    pub fn handle() -> Self {
        Self::structure("reference", [(HANDLE_MEMBER.to_owned(), Self::U32)])
    }

    pub fn is_handle(&self) -> bool {
        matches!(self, Self::Struct(layout) if layout.members.first().is_some_and(|first| first.name == HANDLE_MEMBER))
    }

    pub fn align(&self) -> u32 {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => scalar.size(),
            Self::Vector { scalar, size } | Self::Matrix { scalar, rows: size, .. } => {
                scalar.size() * vector_alignment(*size)
            }
            Self::Array { element, .. } => element.align(),
            Self::Struct(structure) => structure.align,
            Self::Enum(_) => 4,
        }
    }

    /// In bytes, with one element in a runtime-sized array. Saturates.
    pub fn size(&self) -> u32 {
        match self {
            Self::Vector { scalar, size } => scalar.size() * size,
            Self::Matrix { columns, .. } => self.align() * columns,
            Self::Array { count, stride, .. } => stride.saturating_mul(count.unwrap_or(1)),
            Self::Struct(structure) => structure.size,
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
            Self::Struct(structure) => {
                let last = structure.members.last()?;
                let (offset, element, stride) = last.ty.runtime_array()?;
                Some((last.offset + offset, element, stride))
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
            Self::Struct(structure) if self.runtime_array().is_some() => {
                let mut sized = StructType { size: bytes, ..StructType::clone(structure) };
                if let Some(last) = sized.members.last_mut() {
                    last.ty = last.ty.sized(bytes.saturating_sub(last.offset));
                }
                Self::Struct(Arc::new(sized))
            }
            _ => self.clone(),
        }
    }

    /// How many components, columns, elements or members it has.
    pub fn part_count(&self) -> u32 {
        match self {
            Self::Vector { size: count, .. } | Self::Matrix { columns: count, .. } => *count,
            Self::Array { count, .. } => count.unwrap_or(0),
            Self::Struct(structure) => structure.members.len() as u32,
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
            Self::Struct(structure) => {
                let member = &structure.members[index as usize];
                (member.offset, member.ty.clone())
            }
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
            Self::Struct(structure) => structure
                .members
                .get(index as usize)
                .map_or(String::new(), |member| format!(".{}", member.name)),
            _ => format!("[{index}]"),
        }
    }

    /// The index of the part that a byte lies in or, for a byte of padding, follows.
    fn index_at(&self, offset: u32) -> Option<u32> {
        match self {
            Self::Vector { scalar, .. } => Some(offset / scalar.size()),
            Self::Matrix { .. } => Some(offset / self.align()),
            Self::Array { stride, .. } => Some(offset / stride.max(&1)),
            Self::Struct(structure) => {
                structure.members.iter().rposition(|member| member.offset <= offset).map(|index| index as u32)
            }
            Self::Scalar(_) | Self::Atomic(_) | Self::Enum(_) => None,
        }
    }

    /// The innermost part that holds all of `size` bytes at `offset`. That may be the whole.
    pub fn part_at(&self, offset: u32, size: u32) -> Part {
        let mut found = Part { path: String::new(), offset: 0, ty: self.clone() };
        while let Some(index) = found.ty.index_at(offset - found.offset)
            && let Some((start, ty)) = found.ty.part(index)
        {
            let end = (offset - found.offset).saturating_add(size);
            let holds_all = ty.runtime_array().is_some() || end <= start.saturating_add(ty.size());
            if !holds_all {
                break;
            }
            found.path += &found.ty.part_name(index);
            found.offset += start;
            found.ty = ty;
        }
        found
    }

    /// The first `limit` scalars, in memory order: the columns of a table of this type.
    pub fn leaves(&self, limit: usize) -> Vec<Leaf> {
        fn walk(ty: &Type, path: String, offset: u32, limit: usize, leaves: &mut Vec<Leaf>) {
            if let Some(scalar) = ty.as_scalar() {
                leaves.push(Leaf { path, offset, scalar });
                return;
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
            Self::Struct(structure) => out.write_str(&structure.name),
            Self::Enum(enumeration) => out.write_str(&enumeration.name),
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
        assert_eq!(bodies.part_at(64 + 20, 4).path, "[2].at.y");
        assert_eq!(bodies.part_at(64 + 16, 12).path, "[2].at");
        assert_eq!(bodies.part_at(64 + 8, 4).path, "[2]");
        assert_eq!(bodies.sized(100).part_count(), 3);
    }
}
