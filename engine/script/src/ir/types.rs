//! Types and constant values.

use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout;
use warpscope_base::source::Span;

use super::{Attributes, EnumId, Program, StructId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Ulong => "ulong",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// Whether it has 64 bits.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Ulong | Self::Double)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint | Self::Long | Self::Ulong)
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// `None` for those of 64 bits, which the GPU lacks.
    pub fn layout(self) -> Option<layout::Scalar> {
        match self {
            Self::Bool => Some(layout::Scalar::Bool),
            Self::Int => Some(layout::Scalar::I32),
            Self::Uint => Some(layout::Scalar::U32),
            Self::Float => Some(layout::Scalar::F32),
            Self::Long | Self::Ulong | Self::Double => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    #[default]
    Void,
    Scalar(Scalar),
    /// 2 to 4 of `bool`, `int`, `uint` or `float`.
    Vector(Scalar, u8),
    /// Rows and columns of `float`. As in HLSL `m[i]` is a row, so a row is stored as one of WGSL's columns.
    Matrix(u8, u8),
    /// An `int` with names.
    Enum(EnumId),
    /// A value. On the CPU its fields may be strings and arrays, and it may hold arrays of itself.
    Struct(StructId),
    /// A reference, or null. The rank is 1 to 3; the last index runs fastest.
    Array(Rc<Type>, u8),
    /// A reference, or null, to rows of `float4`. Its two indices and lengths are x then y; x runs fastest.
    Image,
    /// Null is the empty string.
    String,
    /// Stands for what could not be checked. No [`Program`] holds it.
    Unknown,
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const INT: Self = Self::Scalar(Scalar::Int);
    pub const UINT: Self = Self::Scalar(Scalar::Uint);
    pub const LONG: Self = Self::Scalar(Scalar::Long);
    pub const FLOAT: Self = Self::Scalar(Scalar::Float);
    pub const DOUBLE: Self = Self::Scalar(Scalar::Double);
    pub const UINT3: Self = Self::Vector(Scalar::Uint, 3);
    pub const FLOAT2: Self = Self::Vector(Scalar::Float, 2);
    pub const FLOAT3: Self = Self::Vector(Scalar::Float, 3);
    pub const FLOAT4: Self = Self::Vector(Scalar::Float, 4);

    /// A scalar for a size of 1, or else a vector.
    pub fn numbers(scalar: Scalar, size: u8) -> Self {
        if size == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, size) }
    }

    pub fn array(element: Self) -> Self {
        Self::Array(Rc::new(element), 1)
    }

    /// The component and size of a scalar or a vector.
    pub fn shape(&self) -> Option<(Scalar, u8)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, size) => Some((scalar, size)),
            _ => None,
        }
    }

    /// The element and rank of an array or an image.
    pub fn element(&self) -> Option<(Self, u8)> {
        match self {
            Self::Array(element, rank) => Some((Self::clone(element), *rank)),
            Self::Image => Some((Self::FLOAT4, 2)),
            _ => None,
        }
    }

    /// The element of an array or an image; any other type is its own.
    pub fn element_or_self(&self) -> Self {
        self.element().map_or_else(|| self.clone(), |(element, _)| element)
    }

    /// Whether it is a `bool` or a vector of them.
    pub fn holds_bools(&self) -> bool {
        matches!(self.shape(), Some((Scalar::Bool, _)))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Image)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Not unique.
    pub name: String,
    /// Never empty.
    pub fields: Vec<Field>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub public: bool,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<(String, i32)>,
}

impl Enum {
    /// The first member that has this value.
    pub fn name_of(&self, value: i32) -> Option<&str> {
        self.variants.iter().find(|(_, variant)| *variant == value).map(|(name, _)| name.as_str())
    }
}

/// A constant scalar or string. An enum's value is an `Int`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Long(i64),
    Ulong(u64),
    /// May be infinite or NaN.
    Float(f32),
    Double(f64),
    String(Rc<str>),
}

impl Program {
    /// How a value lies in GPU memory; `None` if it cannot. For an array, ask about its element.
    pub fn layout(&self, ty: &Type) -> Option<layout::Type> {
        Some(match *ty {
            Type::Scalar(scalar) => layout::Type::Scalar(scalar.layout()?),
            Type::Vector(scalar, size) => {
                layout::Type::Vector { scalar: scalar.layout()?, size: size.into() }
            }
            Type::Matrix(rows, columns) => layout::Type::Matrix {
                scalar: layout::Scalar::F32,
                columns: rows.into(),
                rows: columns.into(),
            },
            Type::Enum(id) => {
                let Enum { name, variants } = self[id].clone();
                layout::Type::Enum(Arc::new(layout::EnumType { name, variants }))
            }
            Type::Struct(id) => {
                let mut members = Vec::new();
                for field in &self[id].fields {
                    members.push((field.name.clone(), self.layout(&field.ty)?));
                }
                layout::Type::structure(&self[id].name, members)
            }
            Type::Void | Type::Array(..) | Type::Image | Type::String | Type::Unknown => return None,
        })
    }

    /// As [`Self::layout`], for a type that a kernel reads or writes.
    #[track_caller]
    pub fn gpu_layout(&self, ty: &Type) -> layout::Type {
        self.layout(ty).or_broken_with("what GPU code holds has a layout", || layout::Type::U32)
    }

    /// As a script spells it.
    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, size) => format!("{}{size}", scalar.name()),
            Type::Matrix(rows, columns) => format!("float{rows}x{columns}"),
            Type::Enum(id) => self[*id].name.clone(),
            Type::Struct(id) => self[*id].name.clone(),
            Type::Array(element, rank) => {
                format!("{}[{}]", self.type_name(element), ",".repeat(*rank as usize - 1))
            }
            Type::Image => "Image".into(),
            Type::String => "string".into(),
            Type::Unknown => "?".into(),
        }
    }
}
