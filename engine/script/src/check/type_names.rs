//! The names of types: those that are built in, those that the language lacks, and how a message spells a type.

use super::Checker;
use crate::ir::{Scalar, Small, StructKind, Type};

/// How much of a type a message spells out: type arguments within type arguments, and how many in one list.
const SHOWN_DEPTH: u32 = 3;
const SHOWN_ARGUMENTS: usize = 8;

fn scalar_named(name: &str) -> Option<Scalar> {
    Some(match name {
        "bool" | "Boolean" => Scalar::Bool,
        "int" | "Int32" => Scalar::Int,
        "uint" | "UInt32" => Scalar::Uint,
        "float" | "Single" => Scalar::Float,
        "long" | "Int64" => Scalar::Long,
        "ulong" | "UInt64" => Scalar::Ulong,
        "double" | "Double" => Scalar::Double,
        _ => return None,
    })
}

fn small_named(name: &str) -> Option<Small> {
    Some(match name {
        "byte" | "Byte" => Small::Byte,
        "sbyte" | "SByte" => Small::Sbyte,
        "ushort" | "UInt16" => Small::Ushort,
        "short" | "Int16" => Small::Short,
        "half" | "Half" => Small::Half,
        _ => return None,
    })
}

/// All but `char`, which each program makes for itself.
pub fn built_in_type(name: &str) -> Option<Type> {
    if let Some(scalar) = scalar_named(name) {
        return Some(Type::Scalar(scalar));
    }
    Some(match *name.as_bytes() {
        _ if let Some(small) = small_named(name) => Type::Small(small),
        _ if name == "void" => Type::Void,
        _ if name == "string" || name == "String" => Type::String,
        _ if name == "Image" => Type::Image,
        [b'f', b'l', b'o', b'a', b't', rows @ b'2'..=b'4', b'x', columns @ b'2'..=b'4'] => {
            Type::Matrix(rows - b'0', columns - b'0')
        }
        [b'V', b'e', b'c', b't', b'o', b'r', size @ b'2'..=b'4'] => Type::Vector(Scalar::Float, size - b'0'),
        [b'a'..=b'z', .., size @ b'2'..=b'4'] => {
            Type::Vector(scalar_named(&name[..name.len() - 1])?, size - b'0')
        }
        _ => return None,
    })
}

pub fn is_built_in_type(name: &str) -> bool {
    matches!(name, "char" | "Char") || built_in_type(name).is_some()
}

/// Those that the editor offers, and that "did you mean" knows.
pub const TYPE_NAMES: [&str; 39] = [
    "bool", "int", "uint", "float", "long", "ulong", "double", "string", "char", "void", "Image", "float2",
    "float3", "float4", "int2", "int3", "int4", "uint2", "uint3", "uint4", "bool2", "bool3", "bool4",
    "float2x2", "float3x3", "float4x4", "Span", "byte", "sbyte", "short", "ushort", "half", "double2",
    "double3", "double4", "long2", "long3", "long4", "object",
];

/// What to use for a type of .NET, Unity, HLSL or CUDA that the language lacks.
pub fn instead_of_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "unsigned" | "u32" | "size_t" => "use `uint`",
        "nint" | "i32" => "use `int`",
        "f32" => "use `float`",
        "decimal" => "use `double`",
        "half2" | "half3" | "half4" | "vec2" | "vec3" | "vec4" | "vec2f" | "vec3f" | "vec4f" | "Color" => {
            "use `float2`, `float3` or `float4`"
        }
        "Matrix4x4" | "mat2" | "mat3" | "mat4" => "use `float4x4` and its kin, with `mul`",
        "dynamic" => "name the value's own type, or write a generic method",
        "RWStructuredBuffer" | "StructuredBuffer" | "ComputeBuffer" | "NativeArray" | "Buffer"
        | "RWBuffer" | "Memory" => "use an array: it moves between the CPU and the GPU by itself",
        "Texture2D" | "RWTexture2D" | "RenderTexture" => "use `Image`",
        "ArrayList" => "use a `List<T>`",
        "Task" | "Thread" => "use a kernel, or `Parallel.For`",
        "DateTime" => "`Stopwatch` measures time, and `Time` gives the seconds of the animation",
        _ => return None,
    })
}

impl Checker<'_> {
    /// As the user would write it.
    pub(super) fn type_name(&self, ty: &Type) -> String {
        self.type_name_within(ty, SHOWN_DEPTH)
    }

    fn type_name_within(&self, ty: &Type, depth: u32) -> String {
        if let Some(class) = self.class_of_type(ty) {
            let class = self.class(class);
            let name = match self.program.kind_of(ty) {
                Some(StructKind::Slice) => "Span",
                _ => class.name.text,
            };
            if class.arguments.is_empty() {
                return name.into();
            }
            format!("{name}<{}>", self.type_list(&class.argument_types(), depth))
        } else if let Some(parts) = self.tuple_parts(ty) {
            format!("({})", self.type_list(&parts, depth))
        } else if let Some(value) = self.nullable_value(ty) {
            format!("{}?", self.type_name_within(&value, depth))
        } else if let Type::Array(element, rank) = ty
            && !self.is_object(ty)
        {
            format!("{}[{}]", self.type_name_within(element, depth), ",".repeat(*rank as usize - 1))
        } else {
            self.program.type_name(ty)
        }
    }

    fn type_list(&self, types: &[Type], depth: u32) -> String {
        if depth == 0 {
            return "…".into();
        }
        let names: Vec<_> =
            types.iter().take(SHOWN_ARGUMENTS).map(|ty| self.type_name_within(ty, depth - 1)).collect();
        names.join(", ")
    }
}
