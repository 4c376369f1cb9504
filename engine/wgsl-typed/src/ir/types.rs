//! WGSL's types, and those that native wgpu adds.

use std::fmt;
use std::rc::Rc;

use warpscope_base::layout::vector_alignment;
pub use warpscope_base::texture::Dimension;

use super::{Input, Name, OverrideId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    AbstractInt,
    AbstractFloat,
    I32,
    U32,
    F32,
    F16,
    I64,
    U64,
    F64,
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::AbstractInt => "AbstractInt",
            Self::AbstractFloat => "AbstractFloat",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F64 => "f64",
        }
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::AbstractInt | Self::AbstractFloat | Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32 | Self::F16 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32 | Self::I64 | Self::U64)
    }

    /// What it becomes where nothing asks for another type.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            concrete => concrete,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        size: u32,
    },
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    Atomic(Scalar),
    Array {
        element: Rc<Type>,
        length: Length,
    },
    Struct(Rc<StructType>),
    /// Bytes, to be seen through `bufferView`.
    Buffer(Length),
    Pointer(Rc<View>),
    Reference(Rc<View>),
    Texture(TextureType),
    Sampler {
        comparison: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u32),
    /// `count` is 0 where the overrides' values give no length.
    Overridden {
        count: u32,
        source: LengthSource,
    },
    Runtime,
}

/// Two arrays that overrides size are of one type only if both name the same override and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LengthSource {
    Override(OverrideId),
    /// By the byte at which it starts.
    Expression(u32),
}

impl Length {
    pub fn count(self) -> Option<u32> {
        match self {
            Self::Fixed(count) | Self::Overridden { count, .. } => Some(count),
            Self::Runtime => None,
        }
    }
}

/// A built-in's result, such as `__frexp_result_f32`, is one too. Its name starts with two underscores.
#[derive(Debug)]
pub struct StructType {
    pub name: Name,
    pub members: Vec<Member>,
    /// With one element in a runtime-sized last member.
    pub size: u32,
    pub align: u32,
    /// What the functions of these names in [`Type`] say, kept so that no use of a large struct walks it.
    depth: u32,
    longest_array: u32,
    is_constructible: bool,
}

impl StructType {
    pub fn new(name: Name, members: Vec<Member>, size: u32, align: u32) -> Self {
        let types = || members.iter().map(|member| &member.ty);
        let depth = 1 + types().map(Type::depth).max().unwrap_or(0);
        let longest_array = types().map(Type::longest_array).max().unwrap_or(0);
        let is_constructible = types().all(Type::is_constructible);
        Self { name, members, size, align, depth, longest_array, is_constructible }
    }
}

/// A module declares a name once, so equal names are equal types.
impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Debug)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub offset: u32,
    /// Its type's, or what `@align` says.
    pub align: u32,
    pub input: Option<Input>,
}

/// What a pointer or a reference sees.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub space: AddressSpace,
    pub ty: Type,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Function,
    Private,
    Workgroup,
    Uniform,
    Storage,
    Immediate,
    /// Of textures and samplers.
    Handle,
}

impl AddressSpace {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Private => "private",
            Self::Workgroup => "workgroup",
            Self::Uniform => "uniform",
            Self::Storage => "storage",
            Self::Immediate => "immediate",
            Self::Handle => "handle",
        }
    }

    pub fn default_access(self) -> Access {
        match self {
            Self::Function | Self::Private | Self::Workgroup => Access::ReadWrite,
            Self::Uniform | Self::Storage | Self::Immediate | Self::Handle => Access::Read,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    /// Native wgpu's, for a storage texture that takes `textureAtomicAdd` and its kin.
    Atomic,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::ReadWrite => "read_write",
            Self::Atomic => "atomic",
        }
    }

    pub fn can_read(self) -> bool {
        self != Self::Write
    }

    pub fn can_write(self) -> bool {
        self != Self::Read
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureType {
    pub dimension: Dimension,
    pub class: TextureClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureClass {
    Sampled(Scalar),
    Multisampled(Scalar),
    Depth,
    DepthMultisampled,
    /// `scalar` is that of the format's channels, as a shader reads them.
    Storage {
        format: &'static str,
        scalar: Scalar,
        access: Access,
    },
    External,
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const U32: Self = Self::Scalar(Scalar::U32);

    /// With one component, it is a scalar.
    pub fn vector(scalar: Scalar, size: u32) -> Self {
        if size == 1 { Self::Scalar(scalar) } else { Self::Vector { scalar, size } }
    }

    /// What a scalar, a vector or a matrix is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector { scalar, .. } | Self::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// Of a pointer or a reference.
    pub fn view(&self) -> Option<&View> {
        match self {
            Self::Pointer(view) | Self::Reference(view) => Some(view),
            _ => None,
        }
    }

    /// The type of a component, a column, an element or a member. Only a member's depends on the index.
    pub fn part(&self, index: u32) -> Option<Self> {
        match self {
            Self::Vector { scalar, .. } => Some(Self::Scalar(*scalar)),
            Self::Matrix { scalar, rows, .. } => Some(Self::Vector { scalar: *scalar, size: *rows }),
            Self::Array { element, .. } => Some(Self::clone(element)),
            Self::Struct(structure) => structure.members.get(index as usize).map(|member| member.ty.clone()),
            _ => None,
        }
    }

    /// `None` for a runtime-sized array, and for what has no parts.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Self::Vector { size: count, .. } | Self::Matrix { columns: count, .. } => Some(*count),
            Self::Array { length, .. } => length.count(),
            Self::Struct(structure) => Some(structure.members.len() as u32),
            _ => None,
        }
    }

    /// How many composites lie within each other in it.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Vector { .. } => 1,
            Self::Matrix { .. } => 2,
            Self::Array { element, .. } => 1 + element.depth(),
            Self::Struct(structure) => structure.depth,
            _ => 0,
        }
    }

    /// Whether it, or a part of it at any depth, passes a test.
    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array { element, .. } => element.holds(test),
                Self::Struct(structure) => structure.members.iter().any(|member| member.ty.holds(test)),
                _ => false,
            }
    }

    /// Whether a value of it can be made, loaded, stored, passed and returned.
    pub fn is_constructible(&self) -> bool {
        match self {
            Self::Array { element, length: Length::Fixed(_) } => element.is_constructible(),
            Self::Struct(structure) => structure.is_constructible,
            _ => self.scalar().is_some(),
        }
    }

    /// The greatest constant length of an array in it, or 0.
    pub fn longest_array(&self) -> u32 {
        match self {
            Self::Array { element, length: Length::Fixed(count) } => element.longest_array().max(*count),
            Self::Array { element, .. } => element.longest_array(),
            Self::Struct(structure) => structure.longest_array,
            _ => 0,
        }
    }

    pub fn align(&self) -> u32 {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => scalar.size(),
            Self::Vector { scalar, size } | Self::Matrix { scalar, rows: size, .. } => {
                scalar.size() * vector_alignment(*size)
            }
            Self::Array { element, .. } => element.align(),
            Self::Struct(structure) => structure.align,
            Self::Buffer(_)
            | Self::Pointer(_)
            | Self::Reference(_)
            | Self::Texture(_)
            | Self::Sampler { .. } => 4,
        }
    }

    /// In bytes, with one element in a runtime-sized array. Saturates.
    pub fn size(&self) -> u32 {
        match self {
            Self::Vector { scalar, size } => scalar.size() * size,
            Self::Matrix { columns, .. } => self.align() * columns,
            Self::Array { element, length } => element.stride().saturating_mul(length.count().unwrap_or(1)),
            Self::Struct(structure) => structure.size,
            Self::Buffer(length) => length.count().unwrap_or(4),
            _ => self.align(),
        }
    }

    /// The distance between two of these in an array.
    pub fn stride(&self) -> u32 {
        self.size().checked_next_multiple_of(self.align()).unwrap_or(u32::MAX)
    }
}

/// WGSL's spelling. A reference is spelt as what it refers to, which is how users think of it.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => out.write_str(scalar.name()),
            Self::Vector { scalar, size } => write!(out, "vec{size}<{}>", scalar.name()),
            Self::Matrix { scalar, columns, rows } => write!(out, "mat{columns}x{rows}<{}>", scalar.name()),
            Self::Atomic(scalar) => write!(out, "atomic<{}>", scalar.name()),
            Self::Array { element, length } => match length.count() {
                Some(count) => write!(out, "array<{element}, {count}>"),
                None => write!(out, "array<{element}>"),
            },
            Self::Struct(structure) => out.write_str(&structure.name.text),
            Self::Buffer(length) => match length.count() {
                Some(bytes) => write!(out, "buffer<{bytes}>"),
                None => out.write_str("buffer"),
            },
            Self::Pointer(view) if view.space == AddressSpace::Storage => {
                write!(out, "ptr<storage, {}, {}>", view.ty, view.access.name())
            }
            Self::Pointer(view) => write!(out, "ptr<{}, {}>", view.space.name(), view.ty),
            Self::Reference(view) => view.ty.fmt(out),
            Self::Texture(texture) => texture.fmt(out),
            Self::Sampler { comparison: false } => out.write_str("sampler"),
            Self::Sampler { comparison: true } => out.write_str("sampler_comparison"),
        }
    }
}

impl fmt::Display for TextureType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let dimension = match self.dimension {
            Dimension::D1 => "1d",
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube_array",
        };
        match self.class {
            TextureClass::Sampled(scalar) => write!(out, "texture_{dimension}<{}>", scalar.name()),
            TextureClass::Multisampled(scalar) => write!(out, "texture_multisampled_2d<{}>", scalar.name()),
            TextureClass::Depth => write!(out, "texture_depth_{dimension}"),
            TextureClass::DepthMultisampled => out.write_str("texture_depth_multisampled_2d"),
            TextureClass::Storage { format, access, .. } => {
                write!(out, "texture_storage_{dimension}<{format}, {}>", access.name())
            }
            TextureClass::External => out.write_str("texture_external"),
        }
    }
}
