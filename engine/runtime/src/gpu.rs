//! Opens the real GPU, and gives it each entry point as plain WGSL once it is seen to have all that that needs.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::SlotKind;
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::texel::Support;
use warpscope_gpu::{Gpu, ShaderCode, Unavailable};
use warpscope_wgsl::{DeviceCode, DeviceResource, Platform};

const PLATFORM: Platform = if cfg!(target_family = "wasm") { Platform::Browser } else { Platform::Native };

pub async fn open_gpu() -> Result<Gpu, Unavailable> {
    Gpu::open(translate).await
}

fn translate(gpu: &Gpu, shader: &Rc<Shader>, entry: &str) -> Result<ShaderCode, Finding> {
    let code = warpscope_wgsl::code_for_device(shader, entry, PLATFORM, &|feature| gpu.has_feature(feature));
    let mut code = code.map_err(|findings| {
        let first_error = findings.into_iter().find(Finding::is_error);
        first_error.unwrap_or_else(|| Finding::internal("a shader that does not compile has an error"))
    })?;
    has_features(gpu, &code)?;
    for resource in &code.resources {
        has_storage_format(gpu, resource)?;
    }
    has_bindings(gpu, &code.resources)?;

    let shader = shader.clone();
    Ok(ShaderCode {
        text: std::mem::take(&mut code.text),
        entry: code.entry.clone(),
        constants: code.constants.clone(),
        slots: code.resources.iter().map(|resource| resource.slot).collect(),
        source_span: Box::new(move |bytes| shader.source_span(code.origin(bytes)?)),
    })
}

fn lacking(span: Option<Span>, message: String) -> Finding {
    Finding::new(Kind::LaunchError, span, message).with_help("run on the simulator, or on a GPU that has it")
}

fn has_features(gpu: &Gpu, code: &DeviceCode) -> Result<(), Finding> {
    if let Some(need) = code.needs.iter().find(|need| !gpu.has_feature(need.feature)) {
        let message =
            format!("this GPU does not offer the feature `{}`, which `{}` needs", need.feature, need.user);
        return Err(lacking(need.span, message));
    }
    if let Some((size, need)) = &code.subgroup_size
        && !gpu.has_subgroup_size(*size)
    {
        let message = format!(
            "this GPU cannot be asked for subgroups of {size}: `{}` needs the feature `{}`, with that size",
            need.user, need.feature
        );
        return Err(lacking(need.span, message));
    }
    Ok(())
}

fn has_storage_format(gpu: &Gpu, resource: &DeviceResource) -> Result<(), Finding> {
    let Some((format, purpose, access)) = warpscope_wgsl::storage_use(resource.slot.kind) else {
        return Ok(());
    };
    if gpu.supports(format, purpose) {
        return Ok(());
    }
    let mut message = format!(
        "this GPU has no `{}` storage texture with `{access}` access for `{}`",
        format.name(),
        resource.name
    );
    if let Support::With(feature) = format.support(purpose) {
        message += &format!(": that needs the feature `{}`", feature.name());
    }
    Err(lacking(resource.span, message))
}

/// The limits that a launch does not look at.
fn has_bindings(gpu: &Gpu, resources: &[DeviceResource]) -> Result<(), Finding> {
    let limits = gpu.device.limits();
    let most = limits.max_bindings_per_bind_group;
    if let Some(DeviceResource { name, span, slot }) = resources.iter().find(|used| used.slot.binding >= most)
    {
        let binding = slot.binding;
        let message =
            format!("`{name}` has binding {binding}, and this GPU's `maxBindingsPerBindGroup` is {most}");
        return Err(lacking(*span, message).with_help("give it a lower number"));
    }

    let most = limits.max_samplers_per_shader_stage;
    let mut samplers = resources.iter().filter(|used| matches!(used.slot.kind, SlotKind::Sampler { .. }));
    if let Some(DeviceResource { name, span, .. }) = samplers.nth(most as usize) {
        let message =
            format!("`{name}` is one sampler more than this GPU's `maxSamplersPerShaderStage` of {most}");
        return Err(lacking(*span, message).with_help("use one sampler for several textures"));
    }
    Ok(())
}
