//! A WGSL program with its launch.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::Resource;
use warpscope_base::finding::Finding;
use warpscope_base::link::LinkOptions;
use warpscope_base::memory::BufferId;
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::source::{FileId, Sources};
use warpscope_launch::wgsl::{Planned, Usage};
use warpscope_wgsl::UserModule;
use warpscope_wgsl::flow::{EntryFlow, Flow};

pub(crate) type WgslLaunch = warpscope_launch::wgsl::WgslLaunch<LaunchedModule>;
pub(crate) type PlannedDispatch = warpscope_launch::wgsl::PlannedDispatch<LaunchedModule>;
pub(crate) type Step = warpscope_launch::wgsl::Step<LaunchedModule>;

/// Joins the launch reader, which the page links and so must know no compiler, to the compiler.
pub(crate) struct LaunchedModule {
    module: UserModule,
    /// Only a guess needs it.
    flow: OnceCell<Option<Flow>>,
}

impl std::ops::Deref for LaunchedModule {
    type Target = UserModule;

    fn deref(&self) -> &UserModule {
        &self.module
    }
}

impl LaunchedModule {
    /// Whether a texture holds linear light, as a toy's screen does.
    pub fn holds_light(&self, name: &str) -> bool {
        self.toy.is_some() && name == "screen"
    }

    pub fn flow_of(&self, entry: &str) -> Option<EntryFlow<'_>> {
        self.flow.get_or_init(|| Flow::new(self.silent.clone())).as_ref()?.entry(entry)
    }
}

/// A buffer or a texture, as one of a dispatch's variables sees it.
#[derive(Clone)]
pub(crate) struct BoundBuffer<'a> {
    pub variable: &'a ResourceVariable,
    pub buffer: BufferId,
    pub planned: &'a Planned,
    /// For a texture, those of the levels that it sees.
    pub bytes: Range<u32>,
    /// The entry point has code that writes it.
    pub is_written: bool,
}

pub(crate) fn bound_buffers<'a>(
    launch: &'a WgslLaunch,
    dispatch: &'a PlannedDispatch,
) -> impl Iterator<Item = BoundBuffer<'a>> {
    let writes = dispatch.entry().map_or(&[][..], |entry| &entry.writes);
    dispatch.variables().filter_map(move |(variable, resource)| {
        let buffer = resource.buffer()?;
        let planned = launch.buffers.get(buffer.0 as usize)?;
        let bytes = match (resource, planned.info.texture) {
            (&Resource::Part { offset, bytes, .. }, _) => offset..offset + bytes,
            (Resource::Texture { view, .. }, Some(texture)) => {
                let is_storage = matches!(variable.slot.kind, SlotKind::StorageTexture { .. });
                let end = if is_storage { view.level + 1 } else { view.level_range(&texture).end };
                texture.level_offset(view.level) as u32..texture.level_offset(end) as u32
            }
            _ => 0..planned.info.bytes,
        };
        let is_written =
            writes.iter().any(|&index| dispatch.module.reflection.resources[index].slot == variable.slot);
        Some(BoundBuffer { variable, buffer, planned, bytes, is_written })
    })
}

/// What `find` says of a launch's modules. Modules may share a file, so each thing is said once.
pub(crate) fn findings_of_modules(
    launch: &WgslLaunch,
    find: impl Fn(&UserModule) -> Vec<Finding>,
) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    let all = launch.modules.iter().flat_map(|module| find(module));
    all.filter(|finding| seen.insert((finding.kind, finding.span, finding.message.clone()))).collect()
}

impl warpscope_launch::wgsl::Module for LaunchedModule {
    fn find(sources: &Sources, name: &str) -> Option<FileId> {
        warpscope_wgsl_link::find_file(sources, FileId::MAIN, name)
    }

    fn compile(
        sources: &Sources,
        root: FileId,
        options: &LinkOptions,
        overrides: BTreeMap<String, f64>,
    ) -> Result<Self, Vec<Finding>> {
        let module = UserModule::link(sources, root, options, overrides)?;
        Ok(Self { module, flow: OnceCell::new() })
    }

    fn shader(&self) -> &Rc<Shader> {
        &self.module.shader
    }

    fn reflection(&self) -> &Reflection {
        &self.module.reflection
    }

    fn log_slot(&self) -> Option<Slot> {
        self.log.as_ref().map(|log| log.slot)
    }

    fn complete(&self, launch: &mut serde_json::Value) -> Vec<String> {
        self.toy.as_ref().map_or(Vec::new(), |passes| passes.complete(launch, &self.module.reflection))
    }

    fn usage(&self, entry: &Entry) -> Usage {
        let Some(flow) = self.flow_of(&entry.name) else {
            warpscope_base::invariant::broken("a module that has compiled has each of its entry points");
            return Usage::default();
        };
        Usage {
            axes: flow.axes(),
            stores_plainly: flow.stores_plainly(),
            overrides: flow.overrides(),
            has_pipeline: flow.has_pipeline(),
            sampled: flow.sampled(),
            measured: flow.measured(),
        }
    }
}
