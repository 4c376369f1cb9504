//! The names of WGSL's own types and enumerants. A user's declaration hides any of them.

use crate::ir::{Access, AddressSpace, Dimension, Scalar, TextureClass, TextureType, Type};

pub enum Predeclared {
    Type(Type),
    Generator(Generator),
}

/// What makes a type from a template list.
#[derive(Clone, Copy, PartialEq)]
pub enum Generator {
    Vector { size: u32 },
    Matrix { columns: u32, rows: u32 },
    Array,
    Atomic,
    Buffer,
    Pointer,
    SampledTexture(Dimension),
    MultisampledTexture,
    StorageTexture(Dimension),
}

const SCALARS: [Scalar; 8] =
    [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F16, Scalar::I64, Scalar::U64, Scalar::F64];

const DIMENSIONS: [(&str, Dimension); 6] = [
    ("1d", Dimension::D1),
    ("2d", Dimension::D2),
    ("2d_array", Dimension::D2Array),
    ("3d", Dimension::D3),
    ("cube", Dimension::Cube),
    ("cube_array", Dimension::CubeArray),
];

pub const SPACES: [AddressSpace; 6] = [
    AddressSpace::Function,
    AddressSpace::Private,
    AddressSpace::Workgroup,
    AddressSpace::Uniform,
    AddressSpace::Storage,
    AddressSpace::Immediate,
];

pub const ACCESS_MODES: [Access; 4] = [Access::Read, Access::Write, Access::ReadWrite, Access::Atomic];

/// Native wgpu's `r64uint` is the last.
#[rustfmt::skip]
pub const TEXEL_FORMATS: [&str; 41] = [
    "r8unorm", "r8snorm", "r8uint", "r8sint",
    "rg8unorm", "rg8snorm", "rg8uint", "rg8sint",
    "rgba8unorm", "rgba8snorm", "rgba8uint", "rgba8sint", "bgra8unorm",
    "r16unorm", "r16snorm", "r16uint", "r16sint", "r16float",
    "rg16unorm", "rg16snorm", "rg16uint", "rg16sint", "rg16float",
    "rgba16unorm", "rgba16snorm", "rgba16uint", "rgba16sint", "rgba16float",
    "r32uint", "r32sint", "r32float",
    "rg32uint", "rg32sint", "rg32float",
    "rgba32uint", "rgba32sint", "rgba32float",
    "rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat",
    "r64uint",
];

/// The type of a format's channels, as a shader reads them.
pub fn channel_type(format: &str) -> Scalar {
    match format {
        "r64uint" => Scalar::U64,
        _ if format.ends_with("uint") => Scalar::U32,
        _ if format.ends_with("sint") => Scalar::I32,
        _ => Scalar::F32,
    }
}

pub fn named(name: &str) -> Option<Predeclared> {
    if let Some(&scalar) = SCALARS.iter().find(|scalar| scalar.name() == name) {
        return Some(Predeclared::Type(Type::Scalar(scalar)));
    }
    if let Some(kind) = name.strip_prefix("texture_") {
        return texture(kind);
    }
    Some(match name {
        "array" => Predeclared::Generator(Generator::Array),
        "atomic" => Predeclared::Generator(Generator::Atomic),
        "buffer" => Predeclared::Generator(Generator::Buffer),
        "ptr" => Predeclared::Generator(Generator::Pointer),
        "sampler" => Predeclared::Type(Type::Sampler { comparison: false }),
        "sampler_comparison" => Predeclared::Type(Type::Sampler { comparison: true }),
        _ => return vector_or_matrix(name),
    })
}

fn vector_or_matrix(name: &str) -> Option<Predeclared> {
    let count = |digit: &u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
    let scalar = |suffix: &u8| match suffix {
        b'i' => Some(Scalar::I32),
        b'u' => Some(Scalar::U32),
        b'f' => Some(Scalar::F32),
        b'h' => Some(Scalar::F16),
        _ => None,
    };
    Some(match name.as_bytes() {
        [b'v', b'e', b'c', size] => Predeclared::Generator(Generator::Vector { size: count(size)? }),
        [b'v', b'e', b'c', size, suffix] => {
            Predeclared::Type(Type::Vector { scalar: scalar(suffix)?, size: count(size)? })
        }
        [b'm', b'a', b't', columns, b'x', rows] => {
            Predeclared::Generator(Generator::Matrix { columns: count(columns)?, rows: count(rows)? })
        }
        [b'm', b'a', b't', columns, b'x', rows, suffix @ (b'f' | b'h')] => Predeclared::Type(Type::Matrix {
            scalar: scalar(suffix)?,
            columns: count(columns)?,
            rows: count(rows)?,
        }),
        _ => return None,
    })
}

/// `kind` is what follows `texture_`.
fn texture(kind: &str) -> Option<Predeclared> {
    let dimension =
        |name: &str| DIMENSIONS.iter().find(|(own, _)| *own == name).map(|(_, dimension)| *dimension);
    let whole = |dimension, class| Predeclared::Type(Type::Texture(TextureType { dimension, class }));
    match kind {
        "external" => return Some(whole(Dimension::D2, TextureClass::External)),
        "depth_multisampled_2d" => return Some(whole(Dimension::D2, TextureClass::DepthMultisampled)),
        "multisampled_2d" => return Some(Predeclared::Generator(Generator::MultisampledTexture)),
        "depth_1d" | "depth_3d" | "storage_cube" | "storage_cube_array" => return None,
        _ => {}
    }
    Some(if let Some(name) = kind.strip_prefix("depth_") {
        whole(dimension(name)?, TextureClass::Depth)
    } else if let Some(name) = kind.strip_prefix("storage_") {
        Predeclared::Generator(Generator::StorageTexture(dimension(name)?))
    } else {
        Predeclared::Generator(Generator::SampledTexture(dimension(kind)?))
    })
}

/// For suggestions.
pub fn type_names() -> Vec<String> {
    let others = ["array", "atomic", "buffer", "ptr", "sampler", "sampler_comparison", "texture_external"];
    let mut names: Vec<String> =
        SCALARS.map(Scalar::name).into_iter().chain(others).map(Into::into).collect();
    for suffix in ["", "f", "u", "i", "h"] {
        for size in 2..=4 {
            names.push(format!("vec{size}{suffix}"));
            names.extend((2..=4).map(|rows| format!("mat{size}x{rows}{suffix}")));
        }
    }
    for class in ["", "storage_", "depth_", "multisampled_", "depth_multisampled_"] {
        names.extend(DIMENSIONS.map(|(dimension, _)| format!("texture_{class}{dimension}")));
    }
    names.retain(|name| named(name).is_some());
    names
}

/// WGSL's word for one of GLSL's, HLSL's or C's.
pub fn counterpart(foreign: &str) -> Option<String> {
    let word = match foreign {
        "float" => "f32",
        "half" => "f16",
        "int" => "i32",
        "uint" => "u32",
        "lerp" => "mix",
        "frac" => "fract",
        "rsqrt" | "inversesqrt" => "inverseSqrt",
        "barrier" => "workgroupBarrier",
        "bitCount" | "countbits" | "popcount" => "countOneBits",
        "imageStore" => "textureStore",
        "imageLoad" | "texelFetch" => "textureLoad",
        _ => return vector_counterpart(foreign),
    };
    Some(word.into())
}

fn vector_counterpart(foreign: &str) -> Option<String> {
    let stem = foreign.strip_suffix(['2', '3', '4'])?;
    let size = &foreign[stem.len()..];
    match stem {
        "float" => Some(format!("vec{size}f")),
        "half" => Some(format!("vec{size}h")),
        "int" | "ivec" => Some(format!("vec{size}i")),
        "uint" | "uvec" => Some(format!("vec{size}u")),
        "mat" => Some(format!("mat{size}x{size}f")),
        _ => None,
    }
}
