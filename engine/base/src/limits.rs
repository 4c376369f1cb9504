//! Warpscope's own limits, and WebGPU's.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Kind};
use crate::source::Span;
use crate::words;

/// Bytes of one source file.
pub const SOURCE_BYTES: usize = 4 << 20;
/// Source files in one project.
pub const PROJECT_FILES: usize = 4096;
/// Bytes of a file that holds a whole project or a capture. A project's data takes a third more there, as base64.
pub const CAPTURE_FILE_BYTES: u64 = 384 << 20;
/// Bytes of all the buffers of one run. A 32-bit wasm memory has to hold them, and their checkpoints.
pub const MEMORY_BYTES: u64 = 2 << 30;
/// Bytes of group-shared memory that the simulator gives a script's kernel.
pub const SIMULATED_SHARED_BYTES: u64 = 48 << 10;
/// Steps of one run, unless the user gives another figure. A step is one statement run by one thread.
pub const DEFAULT_MAX_STEPS: u64 = 10_000_000_000;
/// Turns of one run, unless the user gives a limit on steps. It ends a lone endless thread in seconds.
pub const DEFAULT_MAX_TURNS: u64 = 500_000_000;

/// Refuses the buffer that brings a run's buffers to `total` bytes, if that is too many.
pub fn within_memory(name: &str, total: u64, span: Option<Span>) -> Result<(), Finding> {
    if total <= MEMORY_BYTES {
        return Ok(());
    }
    let [total, limit] = [total, MEMORY_BYTES].map(words::bytes);
    let message =
        format!("with `{name}` the buffers take {total} of memory; the limit for one run is {limit}");
    Err(Finding::new(Kind::Limit, span, message)
        .with_help("use fewer or smaller buffers; this limit is fixed"))
}

/// What a device allows. The names are WebGPU's, and so are the defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct DeviceLimits {
    pub max_bind_groups: u64,
    pub max_buffer_size: u64,
    pub max_compute_invocations_per_workgroup: u64,
    pub max_compute_workgroup_size_x: u64,
    pub max_compute_workgroup_size_y: u64,
    pub max_compute_workgroup_size_z: u64,
    pub max_compute_workgroup_storage_size: u64,
    pub max_compute_workgroups_per_dimension: u64,
    pub max_sampled_textures_per_shader_stage: u64,
    pub max_storage_buffer_binding_size: u64,
    pub max_storage_buffers_per_shader_stage: u64,
    pub max_storage_textures_per_shader_stage: u64,
    pub max_texture_array_layers: u64,
    #[serde(rename = "maxTextureDimension1D")]
    pub max_texture_dimension_1d: u64,
    #[serde(rename = "maxTextureDimension2D")]
    pub max_texture_dimension_2d: u64,
    #[serde(rename = "maxTextureDimension3D")]
    pub max_texture_dimension_3d: u64,
    pub max_uniform_buffer_binding_size: u64,
    pub max_uniform_buffers_per_shader_stage: u64,
}

impl Default for DeviceLimits {
    fn default() -> Self {
        Self {
            max_bind_groups: 4,
            max_buffer_size: 256 << 20,
            max_compute_invocations_per_workgroup: 256,
            max_compute_workgroup_size_x: 256,
            max_compute_workgroup_size_y: 256,
            max_compute_workgroup_size_z: 64,
            max_compute_workgroup_storage_size: 16 << 10,
            max_compute_workgroups_per_dimension: 65_535,
            max_sampled_textures_per_shader_stage: 16,
            max_storage_buffer_binding_size: 128 << 20,
            max_storage_buffers_per_shader_stage: 8,
            max_storage_textures_per_shader_stage: 4,
            max_texture_array_layers: 256,
            max_texture_dimension_1d: 8192,
            max_texture_dimension_2d: 8192,
            max_texture_dimension_3d: 2048,
            max_uniform_buffer_binding_size: 64 << 10,
            max_uniform_buffers_per_shader_stage: 12,
        }
    }
}

/// What a program is compiled for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub limits: DeviceLimits,
    pub subgroups: bool,
    /// Its subgroups are full, and made of neighbouring threads. Otherwise a script's waves have one lane.
    pub regular_subgroups: bool,
    pub f16: bool,
}

impl Target {
    /// The simulator has every feature, the workgroups of a common desktop GPU, and otherwise WebGPU's default limits.
    pub fn simulator() -> Self {
        let limits = DeviceLimits {
            max_compute_invocations_per_workgroup: 1024,
            max_compute_workgroup_size_x: 1024,
            max_compute_workgroup_size_y: 1024,
            max_compute_workgroup_storage_size: SIMULATED_SHARED_BYTES,
            ..DeviceLimits::default()
        };
        Self { limits, subgroups: true, regular_subgroups: true, f16: true }
    }
}
