//! A stand-alone page that runs a WGSL launch with plain JavaScript.

use std::collections::BTreeMap;

use base64::Engine;
use serde_json::{Value as Json, json};
use warpscope_base::command::{Binding, Command, Dispatch, Groups, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::limits::DeviceLimits;
use warpscope_base::reflection::{Reflection, SlotKind};
use warpscope_base::source::Span;
use warpscope_base::texel::{Purpose, Support};
use warpscope_base::texture::{Filter, Sampler, TextureInfo};
use warpscope_launch::wgsl::{Input, Planned, Work};
use warpscope_wgsl::printing::{Log, SITE_WORDS, Site};
use warpscope_wgsl::{DeviceCode, Platform, UserModule, device_code};

use super::frames::Frames;
use crate::launch::{PlannedDispatch, WgslLaunch};

const TEMPLATE: &str = include_str!("export.html");
/// Scalars of one element that the page's table shows.
const COLUMNS: usize = 64;

pub(crate) fn export_page(file_name: &str, launch: &WgslLaunch) -> Result<String, Finding> {
    if launch.capture.is_some() {
        return Err(cannot_export(None, "a capture"));
    }
    let uses =
        |is_used: fn(&Reflection) -> bool| launch.modules.iter().any(|module| is_used(&module.reflection));
    let features =
        [(uses(|module| module.uses_f16), "shader-f16"), (uses(|module| module.uses_subgroups), "subgroups")];

    // Modules that differ only in their overrides share a text.
    let mut texts = Vec::new();
    let mut numbers = BTreeMap::new();
    let mut logs = Vec::new();
    let mut steps = Vec::new();
    for step in &launch.steps {
        let place = Some(step.caption.span);
        let mut json = match &step.work {
            Work::Transfer(command) => transfer(command, place)?,
            Work::Upload(_) | Work::Skipped(_) => {
                return Err(cannot_export(place, "an upload between dispatches"));
            }
            Work::Dispatch(planned) => {
                if let Some(what) = planned.dispatch.bindings.iter().find_map(unexportable) {
                    return Err(cannot_export(place, what));
                }
                let plain = plain_code(planned);
                let text = plain.as_ref().map_or(&planned.module.shader.text, |plain| &plain.text);
                let number = *numbers.entry(text.clone()).or_insert_with(|| {
                    texts.push(template_literal(text));
                    logs.push(planned.module.log.as_ref().map(log));
                    texts.len() - 1
                });
                dispatch(planned, plain.as_ref(), number, launch)
            }
        };
        json["repeat"] = step.repeat.into();
        json["once"] = step.is_once.into();
        json["then"] = step.then.as_ref().map(|command| transfer(command, place)).transpose()?.into();
        steps.push(json);
    }
    let settings = json!({
        "title": file_name,
        "features": features.iter().filter(|(used, _)| *used).map(|(_, name)| *name).collect::<Vec<_>>(),
        "limits": json!(DeviceLimits::default()).as_object().map(|all| all.keys().cloned().collect::<Vec<_>>()),
        "repeat": launch.rounds,
        "frames": frames(launch),
        "repetitions": repetitions(launch),
        "steps": steps,
        "logs": logs,
        "buffers": launch.buffers.iter().map(|planned| buffer(planned, launch)).collect::<Json>(),
    });

    let script = format!("const shaders = [{}];\n\nconst launch = {settings:#};", texts.join(", "));
    // Inside a script element, only `</` and `<!` mean anything to HTML.
    let script = script.replace("</", "\\x3c/").replace("<!", "\\x3c!");
    Ok(TEMPLATE.replacen("/* program */", &script, 1))
}

fn cannot_export(place: Option<Span>, what: &str) -> Finding {
    Finding::new(Kind::LaunchError, place, format!("an exported page cannot run {what}"))
        .with_help("share it as a link or a project file")
}

fn unexportable(binding: &Binding) -> Option<&'static str> {
    match &binding.resource {
        Resource::Constants(_) => Some("a dispatch's own `immediates`"),
        Resource::Texture { view, .. } if view.format.is_some() => Some("a view with a `format`"),
        _ => None,
    }
}

/// For each of the launch's frames, what it writes first: a buffer, a byte of it, and words.
fn frames(launch: &WgslLaunch) -> Vec<Json> {
    let mut frames = Frames::new(launch);
    let mut all = Vec::new();
    let mut commands = Vec::new();
    while frames.begin_next(launch, &mut commands) {
        let mut writes = Vec::new();
        for command in commands.drain(..) {
            if let Command::Write { buffer, runs, .. } = command {
                writes.extend(runs.iter().map(|(start, words)| json!([buffer.0, start * 4, &words[..]])));
            }
        }
        all.push(writes.into());
    }
    all
}

/// The buffer and the byte of each number that is told a step's repetition.
fn repetitions(launch: &WgslLaunch) -> Json {
    let feeds = launch.play.feeds.iter().filter(|feed| feed.input == Input::Repetition);
    feeds.map(|feed| json!([feed.place.buffer.0, feed.place.offset])).collect()
}

fn template_literal(text: &str) -> String {
    format!("`\n{}`", text.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${"))
}

fn transfer(command: &Command, place: Option<Span>) -> Result<Json, Finding> {
    Ok(match *command {
        Command::Copy { from, from_offset, to, to_offset, length, .. } => json!({
            "copy": { "from": from.0, "fromOffset": from_offset * 4, "to": to.0, "toOffset": to_offset * 4, "size": length * 4 },
        }),
        Command::Clear { buffer, offset, length, .. } => {
            json!({ "clear": { "buffer": buffer.0, "offset": offset * 4, "size": length * 4 } })
        }
        _ => return Err(cannot_export(place, "a copy with an `extent`")),
    })
}

/// WebGPU knows an override that has an `@id` by that alone.
fn constants(module: &UserModule) -> Json {
    let key = |name: &String| {
        let declared = module.reflection.overrides.iter().find(|declared| declared.name == *name);
        declared.and_then(|declared| declared.id).map_or(name.clone(), |id| id.to_string())
    };
    module.shader.overrides.iter().map(|(name, value)| (key(name), *value)).collect()
}

/// The page is there to be read, so it has the user's own text unless that could not run: browsers refuse it, or the
/// launch binds a stand-in, such as a uniform for an immediate.
fn plain_code(planned: &PlannedDispatch) -> Option<DeviceCode> {
    let module = &planned.module;
    let is_refused = module.warnings.iter().any(|warning| warning.kind == Kind::BrowserRefuses);
    if !is_refused && !module.has_stand_ins() {
        return None;
    }
    device_code(&module.shader, &planned.dispatch.entry, Platform::Browser).ok()
}

/// `shader` is the number of its text.
fn dispatch(
    planned: &PlannedDispatch,
    plain: Option<&DeviceCode>,
    shader: usize,
    launch: &WgslLaunch,
) -> Json {
    let dispatch = &planned.dispatch;
    let (entry, constants) = match plain {
        Some(plain) => (&plain.entry, plain.constants.iter().cloned().collect()),
        None => (&dispatch.entry, constants(&planned.module)),
    };
    let as_declared = |bound: &Binding| {
        let slot =
            plain.and_then(|plain| plain.slot(bound.slot.group, bound.slot.binding)).unwrap_or(bound.slot);
        binding(&Binding { slot, resource: bound.resource.clone() }, dispatch, launch)
    };
    let bindings: Json = dispatch.bindings.iter().map(as_declared).collect();
    let mut json = json!({ "shader": shader, "entry": entry, "constants": constants, "bindings": bindings });
    match dispatch.groups {
        Groups::Direct(groups) => json["workgroups"] = json!(groups),
        Groups::Indirect { buffer, offset } => {
            json["indirect"] = json!({ "buffer": buffer.0, "offset": offset })
        }
    }
    json
}

fn log(log: &Log) -> Json {
    let site = |Site { format, condition, .. }: &Site| {
        let values: Json = format
            .values
            .iter()
            .map(|value| json!([value.before, value.specifier.scalar().name()]))
            .collect();
        json!({ "values": values, "end": format.end, "condition": condition })
    };
    let sites: Json = log.sites.iter().map(site).collect();
    json!({ "bytes": log.words() * 4, "header": log.header_words(), "siteWords": SITE_WORDS, "sites": sites })
}

fn buffer(planned: &Planned, launch: &WgslLaunch) -> Json {
    let info = &planned.info;
    let encode = |words: &[u32]| {
        base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice::<_, u8>(words))
    };
    let runs: Json =
        planned.contents.runs(info).iter().map(|(start, words)| json!([start * 4, encode(words)])).collect();
    let sized = info.ty.sized(info.bytes);
    let (element, stride) = match &sized {
        Type::Array { element, stride, .. } => (&**element, *stride),
        whole => (whole, info.bytes),
    };
    let columns: Json = element
        .leaves(COLUMNS)
        .iter()
        .map(|leaf| json!([leaf.path, leaf.offset, leaf.scalar.name()]))
        .collect();
    json!({
        "name": info.name, "bytes": info.bytes, "written": planned.is_writable, "stride": stride, "columns": columns,
        "texture": info.texture.map(texture), "isLight": launch.module.holds_light(&info.name), "base64": runs,
    })
}

fn texture(info: TextureInfo) -> Json {
    let level = |level| json!({ "offset": info.level_offset(level), "size": info.level_size(level) });
    let levels: Json = (0..info.levels).map(level).collect();
    json!({
        "dimension": info.dimension, "format": info.format.name(), "texelBytes": info.format.bytes(), "levels": levels,
    })
}

/// Where something is bound, how, and what.
fn binding(binding: &Binding, dispatch: &Dispatch, launch: &WgslLaunch) -> Json {
    let slot = binding.slot;
    let mut json = json!({ "group": slot.group, "binding": slot.binding, "layout": layout(binding, launch) });
    match &binding.resource {
        Resource::Buffer(buffer) => json["buffer"] = buffer.0.into(),
        Resource::Part { buffer, offset, bytes } => {
            json["buffer"] = buffer.0.into();
            json["part"] = json!({ "offset": offset, "size": bytes });
        }
        Resource::Texture { buffer, view } => {
            json["buffer"] = buffer.0.into();
            json["view"] = json!({ "baseMipLevel": view.level, "baseArrayLayer": view.layer });
            if let Some(layers) = view.layers {
                json["view"]["arrayLayerCount"] = layers.into();
            }
            // WebGPU lets no other view see the level that a dispatch stores to.
            if dispatch.written_buffers().any(|written| written == *buffer) {
                json["view"]["mipLevelCount"] = 1.into();
            }
            if let Some(levels) = view.levels {
                json["view"]["mipLevelCount"] = levels.into();
            }
        }
        Resource::Sampler(bound) => json["sampler"] = bound.to_json(),
        Resource::Constants(_) => {}
    }
    json
}

/// The binding's entry of a WebGPU bind group layout.
fn layout(binding: &Binding, launch: &WgslLaunch) -> Json {
    match binding.slot.kind {
        SlotKind::Uniform => json!({ "buffer": { "type": "uniform" } }),
        SlotKind::Storage { writable } => {
            json!({ "buffer": { "type": if writable { "storage" } else { "read-only-storage" } } })
        }
        SlotKind::Texture { dimension, scalar, depth } => {
            let bound =
                binding.resource.buffer().and_then(|id| launch.buffers.get(id.0 as usize)?.info.texture);
            let filtering =
                bound.map_or(Support::Always, |texture| texture.format.support(Purpose::Filtered));
            let sample_type = match scalar {
                _ if depth => "depth",
                Scalar::U32 => "uint",
                Scalar::I32 => "sint",
                _ if filtering != Support::Always => "unfilterable-float",
                _ => "float",
            };
            json!({ "texture": { "sampleType": sample_type, "viewDimension": dimension } })
        }
        SlotKind::StorageTexture { dimension, format, readable, writable, .. } => {
            let access = match (readable, writable) {
                (false, _) => "write-only",
                (true, true) => "read-write",
                (true, false) => "read-only",
            };
            json!({ "storageTexture": { "access": access, "format": format.name(), "viewDimension": dimension } })
        }
        SlotKind::Sampler { comparison: true } => json!({ "sampler": { "type": "comparison" } }),
        SlotKind::Sampler { comparison: false } => {
            let is_filtering = matches!(&binding.resource, Resource::Sampler(sampler) if filters(sampler));
            json!({ "sampler": { "type": if is_filtering { "filtering" } else { "non-filtering" } } })
        }
    }
}

fn filters(sampler: &Sampler) -> bool {
    [sampler.mag_filter, sampler.min_filter, sampler.mipmap_filter].contains(&Filter::Linear)
}
