//! Cuts a capture down to one dispatch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::{Command, Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::machine::Order;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::source::Project;
use warpscope_launch::capture::{CaptureBuilder, CapturedDispatch, CapturedModule};
use warpscope_launch::wgsl::{Area, Patch, Work};
use warpscope_protocol::Failure;
use warpscope_protocol::capture::CutCapture;

use super::range_map::RangeMap;
use super::replay::Replay;
use crate::launch::{PlannedDispatch, WgslLaunch, bound_buffers};
use crate::{Answer, Service};

/// A buffer's start moves by a multiple of this, so that its bindings stay aligned.
const ALIGNMENT: u32 = 256;
const INDIRECT_BYTES: u32 = 12;

impl Answer for CutCapture {
    async fn answer(self, service: &mut Service) -> Result<Project, Failure> {
        let program = service.compiler.program(self.recording.project(), &Target::simulator())?;
        let launch = program.wgsl_launch()?;
        let capture =
            launch.capture.as_ref().ok_or_else(|| Failure::because("only a capture can be cut down"))?;
        let (index, step) = launch.listed_dispatch(self.dispatch)?;
        let planned = match &step.work {
            Work::Dispatch(planned) => planned,
            Work::Skipped(skipped) => return Err(skipped.refusal.clone().into()),
            Work::Transfer(_) | Work::Upload(_) => {
                return Err(Finding::internal("only dispatches are listed").into());
            }
        };
        let mut replay = Replay::start(&service.platform, &program, Order::Fastest, self.max_steps).await?;
        replay.run_before(index, &mut ()).await?;

        let mut builder = CaptureBuilder::default();
        builder.adapter = capture.adapter.clone();
        builder.subgroup_size = Some(launch.subgroup_size);
        builder.limits = launch.limits.clone();
        builder.notes = capture.notes.clone();
        if launch.steps[..index].iter().any(|step| step.dispatch().is_some() && step.results.is_empty()) {
            builder
                .notes
                .push("Where the GPU's own were not recorded, its inputs are the simulator's.".into());
        }
        let used = UsedBytes::of(launch, planned);
        used.write_inputs(&mut builder, &replay)?;

        let file = program.sources.file(planned.file);
        let original_hash = capture.edited.get(&planned.file).copied();
        builder.dispatch(&CapturedDispatch {
            label: step.label(),
            debug_groups: &step.caption.debug_groups,
            module: CapturedModule { label: &file.name, text: &file.text, original_hash },
            groups: used.moved_groups(planned.dispatch.groups),
            bindings: used.moved_bindings(planned),
            lacks: step.caption.lacks.clone(),
            ..CapturedDispatch::of(&planned.dispatch)
        })?;
        // Those of a repeated step, or after its `then`, are not this one dispatch's.
        if step.repeat == 1 && step.then.is_none() {
            for patch in step.results.iter().flat_map(|patch| used.parts_of(patch)) {
                builder.add_result(&patch)?;
            }
        }
        Ok(builder.finish().ok_or_else(|| Finding::internal("a capture of a dispatch has a file"))?)
    }
}

/// What one dispatch sees of each buffer. The cut has each from the first of those bytes to the last.
struct UsedBytes<'a> {
    launch: &'a WgslLaunch,
    by_buffer: BTreeMap<BufferId, RangeMap<()>>,
}

impl<'a> UsedBytes<'a> {
    fn of(launch: &'a WgslLaunch, planned: &PlannedDispatch) -> Self {
        let mut by_buffer: BTreeMap<BufferId, RangeMap<()>> = BTreeMap::new();
        for bound in bound_buffers(launch, planned) {
            by_buffer.entry(bound.buffer).or_default().set(bound.bytes, Some(()));
        }
        if let Groups::Indirect { buffer, offset } = planned.dispatch.groups {
            by_buffer.entry(buffer).or_default().set(offset..offset + INDIRECT_BYTES, Some(()));
        }
        Self { launch, by_buffer }
    }

    fn within(&self, buffer: BufferId, bytes: Range<u32>) -> Vec<Range<u32>> {
        let used = self.by_buffer.get(&buffer).into_iter();
        used.flat_map(|used| used.within(bytes.clone())).map(|(part, ())| part).collect()
    }

    /// The bytes of a plain buffer that the cut has.
    fn kept(&self, buffer: BufferId) -> Range<u32> {
        let parts = self.within(buffer, 0..u32::MAX);
        let start = parts.first().map_or(0, |first| first.start - first.start % ALIGNMENT);
        start..parts.last().map_or(0, |last| last.end)
    }

    fn write_inputs(&self, builder: &mut CaptureBuilder, replay: &Replay) -> Result<(), Finding> {
        for &buffer in self.by_buffer.keys() {
            let info = &self.launch.buffers[buffer.0 as usize].info;
            let mut inputs = Vec::new();
            if let Some(texture) = info.texture {
                builder.push(&Command::Create { buffer, info: info.clone() })?;
                for level in 0..texture.levels {
                    let bytes = texture.level_offset(level) as u32..texture.level_offset(level + 1) as u32;
                    if !self.within(buffer, bytes.clone()).is_empty() {
                        inputs.push((
                            Area::Texels { level, origin: [0; 3], size: texture.level_size(level) },
                            bytes,
                        ));
                    }
                }
            } else {
                let kept = self.kept(buffer);
                let info = Rc::new(BufferInfo { bytes: kept.len() as u32, ..BufferInfo::clone(info) });
                builder.push(&Command::Create { buffer, info })?;
                for bytes in self.within(buffer, kept.clone()) {
                    inputs.push((Area::Bytes { offset: bytes.start - kept.start }, bytes));
                }
            }

            for (area, bytes) in inputs {
                let contents = &replay.bytes(buffer)?[bytes.start as usize..bytes.end as usize];
                if contents.iter().any(|&byte| byte != 0) {
                    builder.write(&Patch { buffer, area, bytes: contents.into() })?;
                }
            }
        }
        Ok(())
    }

    fn moved_groups(&self, groups: Groups) -> Groups {
        let Groups::Indirect { buffer, offset } = groups else { return groups };
        Groups::Indirect { buffer, offset: offset - self.kept(buffer).start }
    }

    fn moved_bindings(&self, planned: &PlannedDispatch) -> BTreeMap<(u32, u32), Resource> {
        let moved = |resource: &Resource| match *resource {
            Resource::Part { buffer, offset, bytes } => {
                Resource::Part { buffer, offset: offset - self.kept(buffer).start, bytes }
            }
            _ => resource.clone(),
        };
        let variables = planned.variables();
        variables
            .map(|(variable, resource)| ((variable.slot.group, variable.slot.binding), moved(resource)))
            .collect()
    }

    /// What the dispatch sees of a result, at its place in the cut.
    fn parts_of(&self, patch: &Patch) -> Vec<Patch> {
        let buffer = patch.buffer;
        let Area::Bytes { offset } = patch.area else {
            let is_seen =
                self.launch.ranges_of(patch).into_iter().any(|row| !self.within(buffer, row).is_empty());
            return if is_seen { vec![patch.clone()] } else { Vec::new() };
        };
        let part = |bytes: Range<u32>| Patch {
            buffer,
            area: Area::Bytes { offset: bytes.start - self.kept(buffer).start },
            bytes: patch.bytes[(bytes.start - offset) as usize..(bytes.end - offset) as usize].into(),
        };
        self.within(buffer, offset..offset + patch.bytes.len() as u32).into_iter().map(part).collect()
    }
}
