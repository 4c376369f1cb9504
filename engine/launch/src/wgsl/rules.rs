//! What WebGPU asks of a launch. The simulator holds a launch to the same rules as a GPU would.

use warpscope_base::command::{Dispatch, Groups, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::limits::{DeviceLimits, Target};
use warpscope_base::memory::BufferId;
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable, SlotKind};
use warpscope_base::source::Span;
use warpscope_base::texture::{Dimension, TextureInfo};

use super::dispatches::{Bound, Request};
use super::{Node, Planned};

/// The defaults, raised by the launch's `limits`.
pub(super) fn limits(root: &Node) -> Result<DeviceLimits, Finding> {
    /// What no device offers, and what the simulator's own sizes rest on.
    const CEILINGS: [(&str, u64); 5] = [
        ("maxComputeInvocationsPerWorkgroup", 4096),
        ("maxComputeWorkgroupStorageSize", 1 << 20),
        ("maxTextureDimension2D", 1 << 16),
        ("maxTextureDimension3D", 1 << 16),
        ("maxTextureArrayLayers", 1 << 16),
    ];
    let mut all = serde_json::json!(DeviceLimits::default());
    for node in root.members_of("limits")? {
        let known = all.as_object().into_iter().flat_map(|object| object.keys().map(String::as_str));
        let default = all[node.key()].as_u64().ok_or_else(|| node.unknown("limit", node.key(), known))?;
        let ceiling =
            CEILINGS.iter().find(|(name, _)| *name == node.key()).map_or(1 << 40, |(_, most)| *most);
        all[node.key()] = node.whole_u64(0..=ceiling)?.max(default).into();
    }
    serde_json::from_value(all).map_err(|error| root.error(error.to_string()))
}

pub(super) fn features(module: &Reflection, target: &Target) -> Result<(), Finding> {
    let lacking = if module.uses_f16 && !target.f16 {
        "f16"
    } else if module.uses_subgroups && !target.subgroups {
        "subgroups"
    } else {
        return Ok(());
    };
    Err(Finding::new(Kind::LaunchError, Span::default(), format!("this GPU does not offer `{lacking}`"))
        .with_help("run on the simulator, which does"))
}

/// One of WebGPU's limits, by the name that a launch raises it with.
#[derive(Clone, Copy)]
struct Limit {
    name: &'static str,
    most: u64,
}

impl Limit {
    fn new(name: &'static str, most: u64) -> Self {
        Self { name, most }
    }

    /// `what` starts the sentence that refuses it.
    fn check(self, found: u64, span: Span, what: impl FnOnce() -> String) -> Result<(), Finding> {
        let Self { name, most } = self;
        if found <= most {
            return Ok(());
        }
        Err(Finding::new(Kind::LaunchError, span, format!("{}, over WebGPU's `{name}` of {most}", what()))
        .with_help(format!(
            "where the device allows more, raise it in the launch: `\"limits\": {{ \"{name}\": {found} }}`"
        )))
    }
}

pub(super) fn entry(entry: &Entry, limits: &DeviceLimits) -> Result<(), Finding> {
    let Entry { name, span, group_size, shared_bytes, .. } = entry;
    let threads = group_size.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()));
    let most_threads = limits.max_compute_invocations_per_workgroup;
    Limit::new("maxComputeInvocationsPerWorkgroup", most_threads)
        .check(threads, *span, || format!("a workgroup of `{name}` has {threads} threads"))?;

    // A launch that raises the number of threads means their row to grow too.
    let is_raised = most_threads > DeviceLimits::default().max_compute_invocations_per_workgroup;
    let raised = if is_raised { most_threads } else { 0 };
    let side_limits = [
        Limit::new("maxComputeWorkgroupSizeX", limits.max_compute_workgroup_size_x.max(raised)),
        Limit::new("maxComputeWorkgroupSizeY", limits.max_compute_workgroup_size_y.max(raised)),
        Limit::new("maxComputeWorkgroupSizeZ", limits.max_compute_workgroup_size_z),
    ];
    for (&side, limit) in group_size.iter().zip(side_limits) {
        limit.check(side.into(), *span, || format!("a workgroup of `{name}` has a side of {side}"))?;
    }

    Limit::new("maxComputeWorkgroupStorageSize", limits.max_compute_workgroup_storage_size).check(
        (*shared_bytes).into(),
        *span,
        || format!("`{name}` uses {shared_bytes} bytes of workgroup memory"),
    )
}

/// Refuses a buffer that a variable cannot be bound to, and remarks on one that is legal but looks wrong.
pub(super) fn buffer_size(
    name: &str,
    variable: &ResourceVariable,
    bytes: u64,
    limits: &DeviceLimits,
) -> Result<Option<String>, Finding> {
    let Some(ty) = &variable.ty else { return Ok(None) };
    let buffer = if name == variable.name {
        format!("`{name}`")
    } else {
        format!("`{name}`, bound to `{}`,", variable.name)
    };
    let has = format!("the buffer {buffer} has {bytes} bytes");
    let refuse = |message| {
        Finding::new(Kind::LaunchError, None, message).with_other(variable.span).with_variable(name)
    };

    let needed = ty.runtime_array().map_or(ty.size(), |(start, _, stride)| start.saturating_add(stride));
    if bytes < needed.into() {
        let least = if ty.runtime_array().is_some() { "at least " } else { "" };
        let member = member_at_fault(variable, ty, bytes as u32);
        let help =
            "give it as typed JSON under `value`, which adds the padding; the Layout view shows each offset";
        return Err(refuse(format!("{has}, but `{ty}` needs {least}{needed}{member}")).with_help(help));
    }
    if !bytes.is_multiple_of(4) {
        return Err(refuse(format!(
            "{has}, and WebGPU needs a multiple of 4, such as {}",
            bytes.next_multiple_of(4)
        )));
    }
    let limit = match variable.slot.kind {
        SlotKind::Uniform => {
            Limit::new("maxUniformBufferBindingSize", limits.max_uniform_buffer_binding_size)
        }
        _ => Limit::new("maxStorageBufferBindingSize", limits.max_storage_buffer_binding_size),
    };
    limit.check(bytes, variable.span, || has.clone())?;

    let (spare, layout) = match ty.runtime_array() {
        Some((start, _, stride)) => {
            ((bytes - u64::from(start)) % u64::from(stride), format!("has a stride of {stride}"))
        }
        None => (bytes - u64::from(needed), format!("takes {needed}")),
    };
    if spare < 4 {
        return Ok(None);
    }
    Ok(Some(format!(
        "The buffer {buffer} has {bytes} bytes, and `{ty}` {layout}: the last {spare} are not used."
    )))
}

/// The first part of a variable that does not fit in so many bytes, as the end of a sentence.
fn member_at_fault(variable: &ResourceVariable, ty: &Type, bytes: u32) -> String {
    let mut path = variable.name.clone();
    let mut start = 0;
    let mut ty = ty.sized(ty.size());
    while matches!(ty, Type::Struct(_) | Type::Array { .. }) {
        // An array may be long, so the elements that fit are skipped.
        let first =
            if let Type::Array { stride, .. } = ty { bytes.saturating_sub(start) / stride } else { 0 };
        let mut parts = (first..ty.part_count()).filter_map(|index| Some((index, ty.part(index)?)));
        let Some((index, (at, part))) = parts.find(|(_, (at, part))| start + at + part.size() > bytes) else {
            return format!(": `{path}` ends in padding up to byte {}", start + ty.size());
        };
        path += &ty.part_name(index);
        start += at;
        ty = part;
    }
    if path == variable.name {
        return String::new();
    }
    format!(
        ": `{path}` (`{ty}`, aligned to {}) lies at bytes {start} to {}",
        ty.align(),
        start + ty.size() - 1
    )
}

pub(super) fn texture(
    name: &str,
    info: &TextureInfo,
    variables: &[&ResourceVariable],
    limits: &DeviceLimits,
) -> Result<(), String> {
    let [width, height, depth] = info.size;
    let flat = limits.max_texture_dimension_2d;
    let layers = limits.max_texture_array_layers;
    let most = match info.dimension {
        Dimension::D1 => [limits.max_texture_dimension_1d, 1, 1],
        Dimension::D2 => [flat, flat, 1],
        Dimension::D2Array | Dimension::CubeArray => [flat, flat, layers],
        Dimension::Cube => [flat, flat, 6],
        Dimension::D3 => [limits.max_texture_dimension_3d; 3],
    };
    let is = format!("the texture `{name}` is {width} × {height} × {depth}");
    if info.size.iter().zip(most).any(|(&side, most)| u64::from(side) > most) {
        return Err(format!(
            "{is}, and WebGPU allows its kind at most {} × {} × {}",
            most[0], most[1], most[2]
        ));
    }
    if matches!(info.dimension, Dimension::Cube | Dimension::CubeArray) && (width != height || depth % 6 != 0)
    {
        return Err(format!("{is}, but a cube has six square layers"));
    }

    for variable in variables {
        let (dimension, format) = super::textures::natural(variable.slot.kind);
        let fits = match variable.slot.kind {
            SlotKind::Texture { depth: false, .. } => format.scalar() == info.format.scalar(),
            _ => format == info.format,
        };
        if !fits {
            let (has, needs) = (info.format.name(), format.name());
            return Err(format!(
                "the texture `{name}` is `{has}`, but `{}` needs a format like `{needs}`",
                variable.name
            ));
        }
        if axes(dimension) != axes(info.dimension) {
            return Err(format!("the texture `{name}` is bound to variables of different dimensions"));
        }
    }
    Ok(())
}

/// Arrays and cubes are views of a texture of two.
fn axes(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D1 => 1,
        Dimension::D2 | Dimension::D2Array | Dimension::Cube | Dimension::CubeArray => 2,
        Dimension::D3 => 3,
    }
}

pub(super) fn dispatch(
    request: &Request,
    dispatch: &Dispatch,
    buffers: &[Planned],
    limits: &DeviceLimits,
) -> Result<(), Finding> {
    entry(request.entry, limits)?;
    binding_counts(request, limits)?;
    match dispatch.groups {
        Groups::Direct(groups) => workgroup_counts(request, groups, limits)?,
        Groups::Indirect { buffer, offset } => {
            indirect_buffer(dispatch, buffers, buffer, offset)
                .map_err(|message| Finding::new(Kind::LaunchError, request.span, message))?;
        }
    }
    bindings(request, dispatch, buffers)
        .map_err(|message| Finding::new(Kind::LaunchError, request.span, message))
}

fn binding_counts(request: &Request, limits: &DeviceLimits) -> Result<(), Finding> {
    let Entry { name, span, .. } = request.entry;
    let slots = || request.bound.iter().map(|bound| bound.variable.slot);
    let check = |noun: &str, found: u64, limit: Limit| {
        limit.check(found, *span, || format!("`{name}` uses {found} {noun}"))
    };
    let count =
        |is_counted: fn(SlotKind) -> bool| slots().filter(|slot| is_counted(slot.kind)).count() as u64;

    let groups = slots().map(|slot| u64::from(slot.group) + 1).fold(0, u64::max);
    check("bind groups", groups, Limit::new("maxBindGroups", limits.max_bind_groups))?;
    check(
        "storage buffers",
        count(|kind| matches!(kind, SlotKind::Storage { .. })),
        Limit::new("maxStorageBuffersPerShaderStage", limits.max_storage_buffers_per_shader_stage),
    )?;
    check(
        "uniform buffers",
        count(|kind| kind == SlotKind::Uniform),
        Limit::new("maxUniformBuffersPerShaderStage", limits.max_uniform_buffers_per_shader_stage),
    )?;
    check(
        "textures",
        count(|kind| matches!(kind, SlotKind::Texture { .. })),
        Limit::new("maxSampledTexturesPerShaderStage", limits.max_sampled_textures_per_shader_stage),
    )?;
    check(
        "storage textures",
        count(|kind| matches!(kind, SlotKind::StorageTexture { .. })),
        Limit::new("maxStorageTexturesPerShaderStage", limits.max_storage_textures_per_shader_stage),
    )
}

fn workgroup_counts(request: &Request, [x, y, z]: [u32; 3], limits: &DeviceLimits) -> Result<(), Finding> {
    let most = x.max(y).max(z);
    let what = || format!("the dispatch of `{}` has {most} workgroups in one dimension", request.entry.name);
    let help = "`workgroups` counts groups, not threads; to have more, spread them over a second dimension";
    let limit = Limit::new("maxComputeWorkgroupsPerDimension", limits.max_compute_workgroups_per_dimension);
    limit.check(most.into(), request.span, what).map_err(|finding| finding.with_help(help))
}

fn indirect_buffer(
    dispatch: &Dispatch,
    buffers: &[Planned],
    buffer: BufferId,
    offset: u32,
) -> Result<(), String> {
    let info = &buffers[buffer.0 as usize].info;
    if !offset.is_multiple_of(4) || u64::from(offset) + 12 > info.bytes.into() || info.texture.is_some() {
        let has = format!("`{}` has {} bytes", info.name, info.bytes);
        return Err(format!(
            "an indirect dispatch reads 12 bytes at offset {offset}, a multiple of 4, and {has}"
        ));
    }
    if dispatch.written_buffers().any(|written| written == buffer) {
        return Err(format!("`{}` gives the size of a dispatch that can also write it", info.name));
    }
    Ok(())
}

/// Each mip level exists, and nothing that is written is bound twice.
fn bindings(request: &Request, dispatch: &Dispatch, buffers: &[Planned]) -> Result<(), String> {
    let is_writable = |bound: &Bound| bound.variable.slot.kind.is_writable();
    for (index, (bound, binding)) in request.bound.iter().zip(&dispatch.bindings).enumerate() {
        let levels = match binding.resource {
            Resource::Texture { buffer, .. } => {
                buffers[buffer.0 as usize].info.texture.map_or(1, |texture| texture.levels)
            }
            _ => 1,
        };
        if bound.level >= levels {
            return Err(format!("`{}` has no level {}: it has {levels}", bound.name, bound.level));
        }

        let conflicts = |earlier: &&Bound| {
            earlier.name == bound.name
                && earlier.level == bound.level
                && (is_writable(earlier) || is_writable(bound))
        };
        if let Some(twin) = request.bound[..index].iter().find(conflicts) {
            let (first, second) = (&twin.variable.name, &bound.variable.name);
            return Err(format!(
                "`{}` is bound to both `{first}` and `{second}`, and WebGPU forbids that for what is written",
                bound.name
            ));
        }
    }
    Ok(())
}
