//! What the adapter says of itself.

use warpscope_base::texel::{Purpose, Support};
use wgpu_hal::{self as hal, TextureFormatCapabilities as Can};
use wgpu_types::{self as wgt, Features, Limits, TextureFormatFeatureFlags as Flags, TextureUsages};

use super::texture::simulated_format;
use crate::simulator::{Options, Rules};

pub fn info(options: &Options) -> wgt::AdapterInfo {
    wgt::AdapterInfo {
        name: "Warpscope simulator".into(),
        driver: "warpscope".into(),
        driver_info: env!("CARGO_PKG_VERSION").into(),
        subgroup_min_size: options.schedule.subgroup_size,
        subgroup_max_size: options.schedule.subgroup_size,
        ..wgt::AdapterInfo::new(wgt::DeviceType::Cpu, wgt::Backend::Noop)
    }
}

/// Those that only rendering needs are offered too, since it is only validated.
pub fn features(rules: Rules) -> Features {
    let webgpu = Features::all_webgpu_mask().difference(Features::TEXTURE_COMPONENT_SWIZZLE)
        | Features::EXTERNAL_TEXTURE
        | Features::SUBGROUP;
    match rules {
        Rules::Browser => webgpu,
        Rules::Native => webgpu | NATIVE_COMPUTE | NATIVE_RENDERING,
    }
}

const NATIVE_COMPUTE: Features = Features::SUBGROUP_BARRIER
    .union(Features::COMPUTE_PIPELINE_SUBGROUP_SIZE)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::TEXTURE_ATOMIC)
    .union(Features::TEXTURE_INT64_ATOMIC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::CLEAR_TEXTURE)
    .union(Features::MAPPABLE_PRIMARY_BUFFERS)
    .union(Features::PIPELINE_CACHE)
    .union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
    .union(Features::TIMESTAMP_QUERY_INSIDE_PASSES);

const NATIVE_RENDERING: Features = Features::POLYGON_MODE_LINE
    .union(Features::POLYGON_MODE_POINT)
    .union(Features::CONSERVATIVE_RASTERIZATION)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::MULTI_DRAW_INDIRECT_COUNT)
    .union(Features::SHADER_EARLY_DEPTH_TEST)
    .union(Features::SUBGROUP_VERTEX);

/// At least those of a desktop's GPU.
fn limits(rules: Rules) -> Limits {
    // Browsers offer no finer one, so their applications take the adapter's for the device's.
    let offset_alignment = if rules == Rules::Browser { 256 } else { 32 };
    Limits {
        max_buffer_size: 1 << 30,
        max_storage_buffer_binding_size: 1 << 30,
        max_texture_dimension_1d: 16_384,
        max_texture_dimension_2d: 16_384,
        max_texture_array_layers: 2048,
        max_bind_groups: 8,
        max_dynamic_uniform_buffers_per_pipeline_layout: 16,
        max_dynamic_storage_buffers_per_pipeline_layout: 16,
        max_sampled_textures_per_shader_stage: 64,
        max_samplers_per_shader_stage: 32,
        max_storage_buffers_per_shader_stage: 64,
        max_storage_buffers_in_vertex_stage: 64,
        max_storage_buffers_in_fragment_stage: 64,
        max_storage_textures_per_shader_stage: 32,
        max_storage_textures_in_vertex_stage: 32,
        max_storage_textures_in_fragment_stage: 32,
        max_uniform_buffers_per_shader_stage: 32,
        max_buffers_and_acceleration_structures_per_shader_stage: 96,
        max_color_attachment_bytes_per_sample: 128,
        min_uniform_buffer_offset_alignment: offset_alignment,
        min_storage_buffer_offset_alignment: offset_alignment,
        max_compute_workgroup_storage_size: 64 << 10,
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_compute_workgroup_size_y: 1024,
        max_immediate_size: 256,
        ..Limits::defaults()
    }
}

pub fn capabilities(rules: Rules) -> hal::Capabilities {
    let byte = wgt::BufferSize::MIN;
    hal::Capabilities {
        limits: limits(rules),
        alignments: hal::Alignments {
            buffer_copy_offset: byte,
            buffer_copy_pitch: byte,
            uniform_bounds_check_alignment: byte,
            raw_tlas_instance_size: 0,
            ray_tracing_scratch_buffer_alignment: 0,
            ray_tracing_pipeline_group_data_size: 0,
            ray_tracing_pipeline_group_data_alignment: 0,
            ray_tracing_pipeline_data_offset_alignment: 0,
        },
        downlevel: wgt::DownlevelCapabilities::default(),
        cooperative_matrix_properties: Vec::new(),
        ray_tracing_invocation_reorder_mode: wgt::RayTracingInvocationReorderMode::None,
    }
}

/// What WebGPU promises with every feature, and what its tiers of formats add.
pub fn of_format(format: wgt::TextureFormat) -> Can {
    let features = features(Rules::Native);
    if !features.contains(format.required_features()) {
        return Can::empty();
    }
    let promised = format.guaranteed_format_features(features);
    let mut can = Can::SAMPLED | Can::COPY_SRC | Can::COPY_DST;
    if promised.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT) {
        can |= if format.has_color_aspect() { Can::COLOR_ATTACHMENT } else { Can::DEPTH_STENCIL_ATTACHMENT };
    }
    for (flag, ability) in [
        (Flags::FILTERABLE, Can::SAMPLED_LINEAR),
        (Flags::BLENDABLE, Can::COLOR_ATTACHMENT_BLEND),
        (Flags::MULTISAMPLE_X4, Can::MULTISAMPLE_X4),
        (Flags::MULTISAMPLE_RESOLVE, Can::MULTISAMPLE_RESOLVE),
        (Flags::STORAGE_ATOMIC, Can::STORAGE_ATOMIC),
    ] {
        can.set(ability, promised.flags.contains(flag));
    }
    // Native devices read and write any format that they can store to.
    if simulated_format(format).is_some_and(|ours| ours.support(Purpose::StorageWrite) != Support::Never) {
        can |= Can::STORAGE_READ_ONLY | Can::STORAGE_WRITE_ONLY | Can::STORAGE_READ_WRITE;
    }
    can
}
