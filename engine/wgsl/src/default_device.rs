//! What a device with WebGPU's default features and limits refuses in a module that the language allows.
//!
//! A launch tells of the limits that it can raise. A feature that the module names with `enable` is no surprise.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable, SlotKind};
use warpscope_base::texel::{Format, Purpose, Support};

const MAX_BINDINGS_PER_BIND_GROUP: u32 = 1000;
const MAX_SAMPLERS_PER_SHADER_STAGE: usize = 16;
const MAX_IMMEDIATE_SIZE: u32 = 64;

/// Of what its compute entry points use.
pub fn default_device_refusals(module: &Reflection) -> Vec<Finding> {
    let mut is_used = vec![false; module.resources.len()];
    for &index in module.entries.iter().flat_map(|entry| &entry.uses) {
        is_used[index] = true;
    }

    let mut findings = Vec::new();
    for (variable, _) in module.resources.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
        findings.extend(storage_format(variable));
        findings.extend(binding_number(variable));
        findings.extend(immediate_size(variable));
    }
    findings.extend(module.entries.iter().filter_map(|entry| sampler_count(module, entry)));
    findings
}

/// A storage texture's format, what it is used for, and WGSL's name for that access.
pub fn storage_use(kind: SlotKind) -> Option<(Format, Purpose, &'static str)> {
    let SlotKind::StorageTexture { format, readable, writable, atomic, .. } = kind else { return None };
    let (purpose, access) = match (readable, writable) {
        _ if atomic => (Purpose::Atomics, "atomic"),
        (true, true) => (Purpose::StorageReadWrite, "read_write"),
        (true, false) => (Purpose::StorageRead, "read"),
        (false, _) => (Purpose::StorageWrite, "write"),
    };
    Some((format, purpose, access))
}

fn refusal(variable: &ResourceVariable, reason: String) -> Finding {
    Finding::new(Kind::BrowserRefuses, variable.span, format!("browsers refuse this: {reason}"))
        .with_variable(&variable.name)
}

fn storage_format(variable: &ResourceVariable) -> Option<Finding> {
    let (format, purpose, access) = storage_use(variable.slot.kind)?;
    let what = format!("`{}` as a storage texture with `{access}` access", format.name());
    match format.support(purpose) {
        Support::Always => None,
        // The checker has said that no browser knows the format or the access.
        Support::With(feature) if feature.is_native() => None,
        Support::With(feature) => {
            let feature = feature.name();
            let help = format!("ask for it in `requiredFeatures`, or use {}", portable_formats(purpose));
            Some(refusal(variable, format!("{what} needs the device feature `{feature}`")).with_help(help))
        }
        Support::Never => {
            let help = format!("use {}", portable_formats(purpose));
            Some(refusal(variable, format!("WebGPU has no {what}")).with_help(help))
        }
    }
}

fn portable_formats(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::StorageReadWrite | Purpose::Atomics => "`r32float`, `r32uint` or `r32sint`",
        _ => "a format that every device has, such as `rgba8unorm`, `rgba16float` or `r32float`",
    }
}

fn over_limit(variable: &ResourceVariable, what: String, limit: &str, default: u64, needed: u64) -> Finding {
    refusal(variable, format!("{what}, and `{limit}` is {default} by default"))
        .with_help(format!("where the adapter has more, ask for `{limit}: {needed}` in `requiredLimits`"))
}

fn binding_number(variable: &ResourceVariable) -> Option<Finding> {
    let binding = variable.slot.binding;
    (binding >= MAX_BINDINGS_PER_BIND_GROUP).then(|| {
        let what = format!("`{}` has binding {binding}, counted from 0", variable.name);
        let needed = u64::from(binding) + 1;
        over_limit(variable, what, "maxBindingsPerBindGroup", MAX_BINDINGS_PER_BIND_GROUP.into(), needed)
    })
}

fn immediate_size(variable: &ResourceVariable) -> Option<Finding> {
    if !variable.is_immediate {
        return None;
    }
    let size = variable.ty.as_ref()?.size();
    (size > MAX_IMMEDIATE_SIZE).then(|| {
        let what = format!("the immediate `{}` takes {size} bytes", variable.name);
        let needed = u64::from(size).next_multiple_of(4);
        over_limit(variable, what, "maxImmediateSize", MAX_IMMEDIATE_SIZE.into(), needed)
    })
}

/// At the first sampler that is too many.
fn sampler_count(module: &Reflection, entry: &Entry) -> Option<Finding> {
    let used = entry.uses.iter().map(|&index| &module.resources[index]);
    let samplers: Vec<_> = used.filter(|used| matches!(used.slot.kind, SlotKind::Sampler { .. })).collect();
    let excess = samplers.get(MAX_SAMPLERS_PER_SHADER_STAGE)?;
    let what = format!("`{}` uses {} samplers", entry.name, samplers.len());
    let default = MAX_SAMPLERS_PER_SHADER_STAGE as u64;
    Some(
        over_limit(excess, what, "maxSamplersPerShaderStage", default, samplers.len() as u64)
            .with_other(entry.span),
    )
}
