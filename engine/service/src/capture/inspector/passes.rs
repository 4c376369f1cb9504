//! Turns a pass of an Inspector capture into uploads, dispatches and results.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::command::{Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::mapped::MappedText;
use warpscope_base::memory::BufferId;
use warpscope_base::reflection::{Reflection, SlotKind};
use warpscope_base::source::FileId;
use warpscope_base::words::list;
use warpscope_launch::capture::{CapturedDispatch, CapturedModule};
use warpscope_launch::wgsl::{Area, Patch};
use warpscope_wgsl::UserModule;

use super::Importer;
use super::container::{Call, Object};
use super::descriptors::{self, number, number_or};
use crate::capture::range_map::RangeMap;

/// What each shader module asks for, by its id. It is empty for one that does not compile.
#[derive(Default)]
pub(super) struct Modules(BTreeMap<String, Rc<Reflection>>);

impl Modules {
    fn get(&mut self, id: &str, text: &str) -> Rc<Reflection> {
        let reflect = || UserModule::new(&MappedText::of_file(FileId::MAIN, text), BTreeMap::new());
        let known = self.0.entry(id.into());
        known.or_insert_with(|| reflect().map(|module| module.reflection).unwrap_or_default().into()).clone()
    }
}

/// An entry of a bind group that has been set.
#[derive(Clone)]
struct Bound<'a> {
    resource: Resource,
    /// From its first byte on, at the end of the pass. It may have been cut short.
    snapshot: &'a [u8],
}

struct Launched<'a> {
    pipeline: &'a Object,
    module: &'a Object,
    text: &'a str,
    entry: String,
    groups: Groups,
    debug_groups: Vec<String>,
    bindings: BTreeMap<(u32, u32), Resource>,
    uses: Vec<Use<'a>>,
}

/// What a dispatch does with a part of a buffer, or with a texture.
struct Use<'a> {
    buffer: BufferId,
    /// `None` for a texture.
    bytes: Option<Range<u32>>,
    snapshot: &'a [u8],
    is_read: bool,
    is_written: bool,
}

#[derive(Default)]
struct PassState<'a> {
    pipeline: Option<&'a Object>,
    /// By group, and then by binding.
    groups: BTreeMap<u32, BTreeMap<u32, Bound<'a>>>,
    debug_groups: Vec<String>,
}

impl<'a> Importer<'a> {
    pub(super) fn pass(&mut self, begin: &Call, calls: &[&'a Call]) -> Result<(), Finding> {
        if begin.method == "beginRenderPass" {
            self.render_pass(calls);
            return Ok(());
        }
        let mut state = PassState::default();
        let mut launches = Vec::new();
        for call in calls {
            match call.method.as_str() {
                "setPipeline" => {
                    state.pipeline =
                        self.container.object(&call.args[0], "ComputePipeline").map(|(_, object)| object);
                }
                "setBindGroup" => {
                    let entries = self.bind_group(call);
                    state.groups.extend(number(&call.args[0]).map(|group| (group, entries)));
                }
                "pushDebugGroup" => state.debug_groups.push(call.args[0].as_str().unwrap_or_default().into()),
                "popDebugGroup" => _ = state.debug_groups.pop(),
                "dispatchWorkgroups" | "dispatchWorkgroupsIndirect" => match self.launch(call, &state) {
                    Some(launched) => launches.push(launched),
                    None => self.left_out += 1,
                },
                _ => {}
            }
        }
        self.add_pass(begin.args[0]["label"].as_str().unwrap_or_default(), &launches)
    }

    /// Its work is not imported, so a buffer that it has changed is no longer known.
    fn render_pass(&mut self, calls: &[&'a Call]) {
        for call in calls.iter().filter(|call| call.method == "setBindGroup") {
            for bound in self.bind_group(call).into_values() {
                if let Resource::Part { buffer, offset, bytes } = bound.resource
                    && !self.resources.holds(buffer, offset, bound.snapshot)
                {
                    self.resources.forget(buffer, offset..offset + bytes);
                }
            }
        }
    }

    /// By binding. An entry that cannot be read is left out, and a dispatch that needs it is then skipped.
    fn bind_group(&mut self, call: &Call) -> BTreeMap<u32, Bound<'a>> {
        let container = self.container;
        let Some((_, group)) = container.object(&call.args[1], "BindGroup") else { return BTreeMap::new() };
        let layout = container.object(&group.descriptor["layout"], "BindGroupLayout");
        let layout_entries = layout.and_then(|(_, layout)| layout.descriptor["entries"].as_array());
        let is_dynamic = |entry: &&Json| entry["buffer"]["hasDynamicOffset"] == true;
        let dynamic: Vec<u32> = layout_entries
            .into_iter()
            .flatten()
            .filter(is_dynamic)
            .filter_map(|entry| number(&entry["binding"]))
            .collect();
        // WebGPU hands dynamic offsets out in the order of their bindings.
        let sorted: BTreeSet<u32> = dynamic.iter().copied().collect();
        let offsets: BTreeMap<u32, &Json> =
            sorted.into_iter().zip(call.args[2].as_array().into_iter().flatten()).collect();

        let mut bound = BTreeMap::new();
        for (index, entry) in group.descriptor["entries"].as_array().into_iter().flatten().enumerate() {
            let Some(binding) = number(&entry["binding"]) else { continue };
            let moved_by = offsets.get(&binding).and_then(|offset| number(offset));
            let Some(resource) = self.resource(&entry["resource"], moved_by.unwrap_or(0)) else { continue };
            // The Inspector reads such an entry at its dynamic offset alone, and takes those in the layout's order.
            let is_misplaced = moved_by.is_some()
                && (number_or(&entry["resource"]["offset"], 0) != Some(0) || !dynamic.is_sorted());
            let snapshot = match resource {
                Resource::Part { bytes, .. } if !is_misplaced => self.snapshot(call, index, 0..bytes),
                _ => &[],
            };
            bound.insert(binding, Bound { resource, snapshot });
        }
        bound
    }

    /// The whole words that a call's snapshot has of a range.
    fn snapshot(&self, call: &Call, entry: usize, bytes: Range<u32>) -> &'a [u8] {
        let found = call.buffer_data.iter().find(|snapshot| snapshot.entry_index == entry);
        let all = found.and_then(|snapshot| self.container.bytes(snapshot)).unwrap_or_default();
        let rest = all.get(bytes.start as usize..).unwrap_or_default();
        &rest[..rest.len().min(bytes.len()) / 4 * 4]
    }

    fn resource(&mut self, given: &Json, dynamic_offset: u32) -> Option<Resource> {
        if let Some((_, sampler)) = self.container.object(given, "Sampler") {
            return descriptors::sampler(&sampler.descriptor).map(Resource::Sampler);
        }
        let view = self.container.object(given, "TextureView").map(|(_, view)| view);
        if let Some((buffer, texture)) = self.resources.texture(view.map_or(given, |view| &view.texture)) {
            let view = descriptors::view(view.map_or(&Json::Null, |view| &view.descriptor), &texture)?;
            return Some(Resource::Texture { buffer, view });
        }

        let offset = number_or(&given["offset"], 0)?;
        let reference = given.get("buffer").unwrap_or(given);
        let (_, unmoved) = self.resources.part(reference, offset, &given["size"])?;
        let (buffer, bytes) =
            self.resources.part(reference, offset.checked_add(dynamic_offset)?, &unmoved.len().into())?;
        Some(Resource::Part { buffer, offset: bytes.start, bytes: bytes.len() as u32 })
    }

    fn launch(&mut self, call: &Call, state: &PassState<'a>) -> Option<Launched<'a>> {
        let pipeline = state.pipeline?;
        let stage = &pipeline.descriptor["compute"];
        let (id, module) = self.container.object(&stage["module"], "ShaderModule")?;
        let text = module.descriptor["code"].as_str()?;
        let reflection = self.modules.get(id, text);
        let only_entry = reflection.entries.first().map_or("main", |entry| &entry.name);
        let entry_name = stage["entryPoint"].as_str().unwrap_or(only_entry);

        let mut uses = Vec::new();
        let groups = if call.method == "dispatchWorkgroups" {
            Groups::Direct(descriptors::extent(&call.args)?)
        } else {
            let (buffer, bytes) = self.resources.part(&call.args[0], number(&call.args[1])?, &12.into())?;
            let offset = bytes.start;
            let snapshot = self.snapshot(call, 0, bytes.clone());
            uses.push(Use { buffer, bytes: Some(bytes), snapshot, is_read: true, is_written: false });
            Groups::Indirect { buffer, offset }
        };

        // A module that does not compile cannot say what it uses, so it gets all that is set.
        let entry = reflection.entries.iter().find(|entry| entry.name == entry_name);
        let mut bindings = BTreeMap::new();
        for (&group, entries) in &state.groups {
            for (&binding, bound) in entries {
                let index = reflection.resources.iter().enumerate().position(|(index, variable)| {
                    (variable.slot.group, variable.slot.binding) == (group, binding)
                        && entry.is_some_and(|entry| entry.uses.contains(&index))
                });
                let (kind, is_written) = match index.zip(entry) {
                    Some((index, entry)) => {
                        (Some(reflection.resources[index].slot.kind), entry.writes.contains(&index))
                    }
                    None if entry.is_some() => continue,
                    None => (None, false),
                };
                uses.extend(use_of(bound, kind, is_written));
                bindings.insert((group, binding), bound.resource.clone());
            }
        }
        let debug_groups = state.debug_groups.clone();
        Some(Launched {
            pipeline,
            module,
            text,
            entry: entry_name.into(),
            groups,
            debug_groups,
            bindings,
            uses,
        })
    }

    fn add_pass(&mut self, pass_label: &str, launches: &[Launched<'a>]) -> Result<(), Finding> {
        let uses = || launches.iter().flat_map(|launched| &launched.uses);
        let mut written: BTreeMap<BufferId, RangeMap<()>> = BTreeMap::new();
        for used in uses() {
            self.resources.create(used.buffer, used.is_read)?;
            if used.is_written {
                written
                    .entry(used.buffer)
                    .or_default()
                    .set(used.bytes.clone().unwrap_or(0..u32::MAX), Some(()));
            }
        }

        // What each input lacks. Thousands of dispatches may share a large snapshot, which is gone through once.
        let mut given = HashMap::new();
        for launched in launches {
            let mut lacking = BTreeSet::new();
            for used in &launched.uses {
                let lack = match given.entry((
                    used.buffer,
                    used.bytes.clone(),
                    used.snapshot.as_ptr(),
                    used.is_read,
                )) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.give_input(used, written.get(&used.buffer))?),
                };
                lacking.extend(lack.clone());
            }
            self.add_dispatch(pass_label, launched, &Vec::from_iter(lacking))?;
        }

        // Each once, though several dispatches may have bound it.
        let mut results = BTreeMap::new();
        for used in uses().filter(|used| used.is_written) {
            let Some(bytes) = &used.bytes else { continue };
            self.resources.forget(used.buffer, bytes.clone());
            results.insert((used.buffer, bytes.start, used.snapshot.len()), used.snapshot);
        }
        for ((buffer, offset, _), snapshot) in
            results.into_iter().filter(|(_, snapshot)| !snapshot.is_empty())
        {
            self.resources.builder.add_result(&Patch {
                buffer,
                area: Area::Bytes { offset },
                bytes: snapshot.into(),
            })?;
            self.resources.learn(buffer, offset, snapshot);
        }
        Ok(())
    }

    /// Uploads what the snapshot tells of a dispatch's input, and says what it does not. `written` is what the pass
    /// writes of that buffer.
    fn give_input(
        &mut self,
        used: &Use<'a>,
        written: Option<&RangeMap<()>>,
    ) -> Result<Option<String>, Finding> {
        let name = self.resources.builder.name(used.buffer)?.to_owned();
        let Some(bytes) = &used.bytes else {
            return Ok(if used.is_read {
                Some(format!("the texture `{name}` as it was then"))
            } else {
                None
            });
        };
        let of_snapshot =
            |part: &Range<u32>| &used.snapshot[(part.start - bytes.start) as usize..][..part.len()];
        let snapped = bytes.start..bytes.start + used.snapshot.len() as u32;
        let pieces = written.map_or(vec![(snapped.clone(), None)], |written| written.pieces(snapped.clone()));

        let mut is_incomplete = !self.resources.unknown(used.buffer, snapped.end..bytes.end).is_empty();
        self.has_short_snapshot |= is_incomplete;
        for (part, is_written) in pieces {
            // The pass's result is the nearest thing to an unknown start, and right for what is only written.
            let parts =
                if is_written.is_some() { self.resources.unknown(used.buffer, part) } else { vec![part] };
            for part in parts {
                is_incomplete |= is_written.is_some();
                self.resources.upload(used.buffer, part.start, of_snapshot(&part))?;
            }
        }
        Ok(if is_incomplete { Some(format!("what `{name}` held before the pass")) } else { None })
    }

    fn add_dispatch(
        &mut self,
        pass_label: &str,
        launched: &Launched,
        lacking: &[String],
    ) -> Result<(), Finding> {
        let constants =
            launched.pipeline.descriptor["compute"]["constants"].as_object().into_iter().flatten();
        let value = |json: &Json| json.as_f64().or(json.as_bool().map(f64::from));
        let overrides = constants.filter_map(|(key, json)| Some((key.clone(), value(json)?))).collect();
        let own_label = launched.pipeline.label();
        self.resources.builder.dispatch(&CapturedDispatch {
            label: if own_label.is_empty() { pass_label } else { own_label },
            debug_groups: &launched.debug_groups,
            module: CapturedModule {
                label: launched.module.label(),
                text: launched.text,
                original_hash: None,
            },
            entry: &launched.entry,
            overrides: &overrides,
            groups: launched.groups,
            bindings: launched.bindings.clone(),
            lacks: if lacking.is_empty() { None } else { Some(list(lacking)) },
        })
    }
}

/// `None` for a sampler. `kind` is its variable's, where that is known.
fn use_of<'a>(bound: &Bound<'a>, kind: Option<SlotKind>, is_written: bool) -> Option<Use<'a>> {
    let bytes = match bound.resource {
        Resource::Part { offset, bytes, .. } => Some(offset..offset + bytes),
        _ => None,
    };
    let is_read = !matches!(kind, Some(SlotKind::StorageTexture { readable: false, .. }));
    Some(Use { buffer: bound.resource.buffer()?, bytes, snapshot: bound.snapshot, is_read, is_written })
}
