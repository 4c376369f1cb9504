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

    /// For one that a GPU emulates. The figures are those of docs/gpu.md.
    pub fn cost_on_gpu(self) -> Option<&'static str> {
        match self {
            Self::Double => Some(
                "a GPU emulates `double` with integers: `+` or `*` takes about 200 instructions, and a function such as `sin` 1,400",
            ),
            Self::Long | Self::Ulong => Some(
                "a GPU emulates 64-bit integers: `+` takes about 4 instructions, `*` 16, and a division far more",
            ),
            _ => None,
        }
    }

    pub fn layout(self) -> layout::Scalar {
        match self {
            Self::Bool => layout::Scalar::Bool,
            Self::Int => layout::Scalar::I32,
            Self::Uint => layout::Scalar::U32,
            Self::Float => layout::Scalar::F32,
            Self::Long => layout::Scalar::I64,
            Self::Ulong => layout::Scalar::U64,
            Self::Double => layout::Scalar::F64,
        }
    }
}

/// A number of fewer than 32 bits. Only an array packs it: anywhere else it takes a word, as its [`Small::carrier`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Small {
    Byte,
    Sbyte,
    Ushort,
    Short,
    Half,
}

impl Small {
    pub fn name(self) -> &'static str {
        match self {
            Self::Byte => "byte",
            Self::Sbyte => "sbyte",
            Self::Ushort => "ushort",
            Self::Short => "short",
            Self::Half => "half",
        }
    }

    /// The type that holds its value, and that its arithmetic is done in.
    pub fn carrier(self) -> Scalar {
        if self == Self::Half { Scalar::Float } else { Scalar::Int }
    }

    pub fn bits(self) -> u32 {
        self.packed().size() * 8
    }

    pub fn is_signed(self) -> bool {
        !matches!(self, Self::Byte | Self::Ushort)
    }

    /// As an element of an array.
    pub fn packed(self) -> layout::Scalar {
        match self {
            Self::Byte => layout::Scalar::U8,
            Self::Sbyte => layout::Scalar::I8,
            Self::Ushort => layout::Scalar::U16,
            Self::Short => layout::Scalar::I16,
            Self::Half => layout::Scalar::F16,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    #[default]
    Void,
    Scalar(Scalar),
    Small(Small),
    /// With 2 to 4 components.
    Vector(Scalar, u8),
    /// Rows and columns of `float`. As in HLSL `m[i]` is a row, so a row is stored as one of WGSL's columns.
    Matrix(u8, u8),
    /// An `int` with names.
    Enum(EnumId),
    /// A value. Its fields may be strings and references, and it may hold arrays of itself.
    Struct(StructId),
    /// So many elements, as a value: the field of an `[InlineArray]`.
    Inline(Rc<Type>, u32),
    /// A reference, or null. The rank is 1 to 3; the last index runs fastest.
    ///
    /// An object is an array of one struct, whose kind says so. It may be of any class that derives from that struct's.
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

    pub fn object(class: StructId) -> Self {
        Self::array(Self::Struct(class))
    }

    /// The type itself, unless it is small.
    pub fn carrier(&self) -> Self {
        if let Self::Small(small) = self { Self::Scalar(small.carrier()) } else { self.clone() }
    }

    /// Whether it is a number of 64 bits, or a vector of them.
    pub fn is_wide(&self) -> bool {
        self.shape().is_some_and(|(scalar, _)| scalar.is_wide())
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

    /// Whether it is a reference: an object passes too.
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
    pub kind: StructKind,
    /// Of an object: itself, its bases and its interfaces. The fields of a base are the first of its own.
    pub supertypes: Vec<StructId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StructKind {
    #[default]
    Declared,
    Tuple,
    /// `HasValue`, then `Value`.
    Nullable,
    /// `Span<T>`: an array, a start and a length.
    Slice,
    Object,
    /// The object of a `List<T>`: its array, then its count.
    List,
    /// An object that only holds one value: a struct behind an interface, or a variable that a lambda shares.
    Box,
}

impl StructKind {
    pub fn is_object(self) -> bool {
        matches!(self, Self::Object | Self::List | Self::Box)
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub public: bool,
    pub attributes: Attributes,
    pub span: Span,
}

impl Field {
    pub fn new(name: &str, ty: Type, span: Span) -> Self {
        Self { name: name.into(), ty, public: true, attributes: Attributes::default(), span }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<(String, i32)>,
    /// `[Flags]`: a value prints as the members that it is made of.
    pub is_flags: bool,
}

impl Enum {
    /// A `char` is an enum without members, which holds a UTF-16 unit.
    pub fn is_char(&self) -> bool {
        self.name == "char"
    }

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
    /// The class that a reference to an object is declared with. `None` for any other type.
    pub fn class_of(&self, ty: &Type) -> Option<StructId> {
        match ty {
            Type::Array(element, 1) if let Type::Struct(id) = **element => {
                self[id].kind.is_object().then_some(id)
            }
            _ => None,
        }
    }

    pub fn is_subtype(&self, class: StructId, of: StructId) -> bool {
        self.root_class == Some(of) || self[class].supertypes.contains(&of)
    }

    /// The kind of a struct, or of an object's struct.
    pub fn kind_of(&self, ty: &Type) -> Option<StructKind> {
        let id = if let Type::Struct(id) = ty { *id } else { self.class_of(ty)? };
        Some(self[id].kind)
    }

    /// The `T` of a `List<T>`.
    pub fn list_item(&self, ty: &Type) -> Option<Type> {
        let list = &self[self.class_of(ty)?];
        if list.kind == StructKind::List { Some(list.fields.first()?.ty.element_or_self()) } else { None }
    }

    /// How a script names a part of a value: `layer.W`. What holds a list's items, or a box's value, has no name.
    pub fn name_within<'p>(&'p self, whole: &str, mut ty: &'p Type, path: &[u32]) -> String {
        let mut name = whole.to_owned();
        for &index in path {
            let Type::Struct(id) = *ty else { break };
            let field = &self[id].fields[index as usize];
            let is_contents =
                index == 0 && matches!(self[id].kind, StructKind::List | StructKind::Box | StructKind::Slice);
            if name == "this" {
                name = field.name.clone();
            } else if !is_contents {
                name = format!("{name}.{}", field.name);
            }
            ty = &field.ty;
        }
        name
    }

    /// Whether a value is a reference, or has one among its fields.
    pub fn holds_references(&self, ty: &Type) -> bool {
        match ty {
            Type::Struct(id) => self[*id].fields.iter().any(|field| self.holds_references(&field.ty)),
            _ => ty.is_array(),
        }
    }

    /// How a value lies in GPU memory; `None` if it holds a string or a reference.
    pub fn layout(&self, ty: &Type) -> Option<layout::Type> {
        self.layout_with(ty, None)
    }

    /// How an array holds its elements; `None` if they hold strings or references.
    pub fn element_layout(&self, element: &Type) -> Option<layout::Type> {
        if let Type::Small(small) = element {
            Some(layout::Type::Scalar(small.packed()))
        } else {
            self.layout(element)
        }
    }

    /// As [`Self::layout`], for a type that a kernel reads or writes. There a string or a reference is its handle.
    #[track_caller]
    pub fn gpu_layout(&self, ty: &Type) -> layout::Type {
        self.layout_with(ty, Some(&layout::Type::U32))
            .or_broken_with("what GPU code holds has a layout", || layout::Type::U32)
    }

    /// As [`Self::element_layout`], for an array that a kernel reads or writes.
    #[track_caller]
    pub fn gpu_element_layout(&self, element: &Type) -> layout::Type {
        if let Type::Small(small) = element {
            layout::Type::Scalar(small.packed())
        } else {
            self.gpu_layout(element)
        }
    }

    /// As [`Self::gpu_layout`], with handles that a debugger can tell from numbers.
    pub fn shown_layout(&self, ty: &Type) -> Option<layout::Type> {
        self.layout_with(ty, Some(&layout::Type::handle()))
    }

    fn layout_with(&self, ty: &Type, handle: Option<&layout::Type>) -> Option<layout::Type> {
        Some(match ty {
            Type::Scalar(scalar) => layout::Type::Scalar(scalar.layout()),
            Type::Small(small) => layout::Type::Scalar(small.carrier().layout()),
            Type::Vector(scalar, size) => {
                layout::Type::Vector { scalar: scalar.layout(), size: (*size).into() }
            }
            Type::Matrix(rows, columns) => layout::Type::Matrix {
                scalar: layout::Scalar::F32,
                columns: (*rows).into(),
                rows: (*columns).into(),
            },
            Type::Enum(id) => {
                let Enum { name, variants, .. } = self[*id].clone();
                layout::Type::Enum(Arc::new(layout::EnumType { name, variants }))
            }
            Type::Struct(id) => {
                let mut members = Vec::new();
                for field in &self[*id].fields {
                    members.push((field.name.clone(), self.layout_with(&field.ty, handle)?));
                }
                layout::Type::structure(&self[*id].name, members)
            }
            Type::Inline(element, length) => {
                layout::Type::array(self.layout_with(element, handle)?, Some(*length))
            }
            Type::Array(..) | Type::Image | Type::String => handle?.clone(),
            Type::Void | Type::Unknown => return None,
        })
    }

    /// As a script spells it.
    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Small(small) => small.name().into(),
            Type::Vector(scalar, size) => format!("{}{size}", scalar.name()),
            Type::Matrix(rows, columns) => format!("float{rows}x{columns}"),
            Type::Enum(id) => self[*id].name.clone(),
            Type::Struct(id) => self[*id].name.clone(),
            Type::Inline(element, length) => format!("{}[{length}]", self.type_name(element)),
            Type::Array(element, _) if self.class_of(ty).is_some() => self.type_name(element),
            Type::Array(element, rank) => {
                format!("{}[{}]", self.type_name(element), ",".repeat(*rank as usize - 1))
            }
            Type::Image => "Image".into(),
            Type::String => "string".into(),
            Type::Unknown => "?".into(),
        }
    }
}
