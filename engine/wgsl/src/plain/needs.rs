//! The features that a shader asks of a device, by the names that WebGPU and wgpu give them.

use warpscope_base::source::Span;

pub const F16: &str = "shader-f16";
pub const SUBGROUPS: &str = "subgroups";
pub const SUBGROUP_SIZE_CONTROL: &str = "subgroup-size-control";
pub const SUBGROUP_BARRIER: &str = "wgpu-subgroup-barrier";
pub const F64: &str = "wgpu-shader-f64";
pub const INT64: &str = "wgpu-shader-int64";
pub const FLOAT_ATOMICS: &str = "wgpu-shader-float32-atomic";
pub const INT64_ATOMIC_MIN_MAX: &str = "wgpu-shader-int64-atomic-min-max";
pub const INT64_ATOMICS: &str = "wgpu-shader-int64-atomic-all-ops";
pub const TEXTURE_ATOMICS: &str = "wgpu-texture-atomic";
pub const INT64_TEXTURE_ATOMICS: &str = "wgpu-texture-int64-atomic";

/// Those that a device can do without.
pub const EMULATED: [&str; 4] = [F64, INT64, INT64_ATOMIC_MIN_MAX, INT64_ATOMICS];

/// Each extension of compute shaders that `enable` can name, with its feature.
pub const EXTENSIONS: [(&str, &str); 7] = [
    ("f16", F16),
    ("subgroups", SUBGROUPS),
    ("subgroup_size_control", SUBGROUP_SIZE_CONTROL),
    ("chromium_experimental_subgroup_matrix", "chromium-experimental-subgroup-matrix"),
    ("wgpu_cooperative_matrix", "wgpu-cooperative-matrix"),
    ("wgpu_f64", F64),
    ("wgpu_int16", "wgpu-shader-i16"),
];

/// A feature, with its first use.
#[derive(Clone, Debug)]
pub struct Need {
    pub feature: &'static str,
    /// As it is spelt in WGSL.
    pub user: String,
    pub span: Option<Span>,
}
