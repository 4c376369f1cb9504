//! Gathers a command buffer's work, and keeps the state of its pass.

use std::sync::Arc;

use warpscope_base::invariant;
use wgpu_hal as hal;

use super::{BindGroup, Buffer, QuerySet, Texture, View, aliasing};
use crate::simulator::{Rules, Simulator};
use crate::watcher::{Origin, OriginKind};
use crate::work::{Action, ComputePipeline, Dispatch, Groups, Place, Work};

#[derive(Debug)]
pub struct Recorder {
    simulator: Simulator,
    purpose: Purpose,
    works: Vec<Work>,
    /// From a marker, for the next command.
    marked: Option<Origin>,
    /// The next upload is the contents of a buffer that was mapped at creation.
    is_unmapping: bool,
    /// They outlast a command buffer, since wgpu makes several of each of the application's.
    pub debug_groups: Arc<[String]>,
    pub pass: Pass,
}

/// What wgpu records a command buffer for. Its label is the only sign of that.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Purpose {
    Application,
    /// The queue's writes, among which are fillings with zeros.
    Uploads,
    /// Fills what was never written with zeros, which the simulator's memory holds anyway.
    ZeroFilling,
}

const UPLOADS: &str = "(wgpu internal) PendingWrites";
const ZERO_FILLING: &str = "(wgpu internal) Transit";
/// The label of the render pass by which wgpu clears a texture that can be an attachment.
const CLEARING_PASS: &str = "(wgpu internal) clear_texture clear pass";

#[derive(Debug, Default)]
pub struct Pass {
    label: Arc<str>,
    pub pipeline: Option<Arc<ComputePipeline>>,
    /// With their dynamic offsets.
    pub bind_groups: [Option<(BindGroup, Vec<u32>)>; hal::MAX_BIND_GROUPS],
    immediates: Vec<u32>,
    timestamp_at_end: Option<Action>,
}

impl Pass {
    pub fn set_immediates(&mut self, offset: u32, words: &[u32]) {
        let range = offset as usize / 4..offset as usize / 4 + words.len();
        self.immediates.resize(self.immediates.len().max(range.end), 0);
        self.immediates[range].copy_from_slice(words);
    }
}

impl Recorder {
    pub fn new(simulator: Simulator) -> Self {
        Self {
            simulator,
            purpose: Purpose::Application,
            works: Vec::new(),
            marked: None,
            is_unmapping: false,
            debug_groups: Arc::default(),
            pass: Pass::default(),
        }
    }

    pub fn begin(&mut self, label: hal::Label) {
        self.is_unmapping = false;
        self.purpose = match label {
            Some(UPLOADS) => Purpose::Uploads,
            Some(ZERO_FILLING) => Purpose::ZeroFilling,
            _ => Purpose::Application,
        };
    }

    pub fn finish(&mut self) -> Arc<[Work]> {
        std::mem::take(&mut self.works).into()
    }

    /// For another of the application's encoders.
    pub fn reset(&mut self) {
        *self = Self::new(self.simulator.clone());
    }

    pub fn mark(&mut self, marker: &str) {
        if let Some(origin) = Simulator::origin_in_marker(marker) {
            self.marked = Some(origin);
        }
    }

    /// A barrier from no use at all, among the uploads, is the only sign of an unmapping. wgpu moves that of a
    /// buffer's first `write_buffer` to another command buffer.
    pub fn barrier(&mut self, barrier: &hal::BufferBarrier<Buffer>) {
        self.is_unmapping = self.purpose == Purpose::Uploads && barrier.usage.from.is_empty();
    }

    /// The actions of one of the application's calls.
    pub fn record(&mut self, actions: impl IntoIterator<Item = Action>) {
        let origin = match self.purpose {
            Purpose::ZeroFilling => return,
            Purpose::Uploads if std::mem::take(&mut self.is_unmapping) => {
                self.simulator.origin(OriginKind::InitialWrite)
            }
            Purpose::Uploads => self.simulator.origin(OriginKind::QueueWrite),
            Purpose::Application => {
                self.marked.take().unwrap_or_else(|| self.simulator.origin(OriginKind::Encoded))
            }
        };
        for action in actions {
            if let Action::Copy { to: storage, .. }
            | Action::CopyTexels { to: Place::Buffer { storage, .. }, .. }
            | Action::Resolve { to: storage, .. } = &action
            {
                storage.expect_copy(origin.place.clone());
            }
            let is_upload = matches!(action, Action::Write { .. } | Action::WriteTexels { .. });
            if is_upload || self.purpose == Purpose::Application {
                self.works.push(Work { action, origin: origin.clone() });
            }
        }
    }

    pub fn begin_pass(&mut self, label: hal::Label, timestamps: Option<&hal::PassTimestampWrites<QuerySet>>) {
        self.pass = Pass { label: label.unwrap_or("").into(), ..Pass::default() };
        let Some(timestamps) = timestamps else { return };
        let timestamp = |index| Action::Timestamp { queries: timestamps.query_set.0.clone(), index };
        self.record(timestamps.beginning_of_pass_write_index.map(timestamp));
        self.pass.timestamp_at_end = timestamps.end_of_pass_write_index.map(timestamp);
    }

    pub fn end_pass(&mut self) {
        let pass = std::mem::take(&mut self.pass);
        self.record(pass.timestamp_at_end);
    }

    pub fn render_pass(&mut self, descriptor: &hal::RenderPassDescriptor<QuerySet, View>) {
        self.begin_pass(descriptor.label, descriptor.timestamp_writes.as_ref());
        if descriptor.label != Some(CLEARING_PASS) {
            return self.record([Action::SkippedRenderPass]);
        }
        let colours = descriptor.color_attachments.iter().flatten().map(|colour| colour.target.view);
        let depth = descriptor.depth_stencil_attachment.as_ref().map(|depth| depth.target.view);
        self.record(colours.chain(depth).flat_map(View::clears));
    }

    pub fn dispatch(&mut self, groups: Groups) {
        let Some(pipeline) = self.pass.pipeline.clone() else {
            return invariant::broken("wgpu dispatches only with a pipeline");
        };
        if self.simulator.options().rules == Rules::Browser {
            self.refuse_aliases(&pipeline);
        }
        let mut bindings = Vec::new();
        for (index, set) in (0..).zip(&self.pass.bind_groups) {
            if let Some((group, dynamic_offsets)) = set {
                bindings.extend(group.bindings(index, dynamic_offsets));
            }
        }
        let dispatch = Dispatch {
            pipeline,
            bindings,
            immediates: self.pass.immediates.clone(),
            groups,
            pass_label: self.pass.label.clone(),
            debug_groups: self.debug_groups.clone(),
        };
        self.record([Action::Dispatch(Box::new(dispatch))]);
    }

    fn refuse_aliases(&self, pipeline: &ComputePipeline) {
        let mut writable = Vec::new();
        for &index in &pipeline.bind_groups {
            if let Some((group, dynamic_offsets)) = &self.pass.bind_groups[index as usize] {
                writable.extend(group.writable_bindings(index, dynamic_offsets));
            }
        }
        if let Some(reason) = aliasing::refusal(&writable) {
            self.simulator.refuse(reason);
        }
    }
}

pub fn buffer_to_buffer(from: &Buffer, to: &Buffer, region: hal::BufferCopy) -> Option<Action> {
    let to = to.storage()?;
    let [from_offset, to_offset, bytes] =
        [region.src_offset, region.dst_offset, region.size.get()].map(|bytes| bytes as u32);
    Some(match from {
        Buffer::Staging(from) => Action::Write { from: from.clone(), from_offset, to, to_offset, bytes },
        Buffer::Simulated(from) => {
            Action::Copy { from: from.storage.clone(), from_offset, to, to_offset, bytes }
        }
    })
}

pub fn buffer_to_texture(from: &Buffer, texture: &Texture, region: &hal::BufferTextureCopy) -> Action {
    let rows = texture.rows(region);
    let to = texture.place(&region.texture_base);
    let size = texture.size(region.size);
    match from {
        Buffer::Staging(from) => {
            let texel_bytes = texture.texel_bytes(&region.texture_base);
            Action::WriteTexels { from: from.clone(), rows, to, size, texel_bytes }
        }
        Buffer::Simulated(from) => {
            Action::CopyTexels { from: Place::Buffer { storage: from.storage.clone(), rows }, to, size }
        }
    }
}

pub fn texture_to_buffer(texture: &Texture, to: &Buffer, region: &hal::BufferTextureCopy) -> Option<Action> {
    let to = Place::Buffer { storage: to.storage()?, rows: texture.rows(region) };
    Some(Action::CopyTexels {
        from: texture.place(&region.texture_base),
        to,
        size: texture.size(region.size),
    })
}

pub fn texture_to_texture(from: &Texture, to: &Texture, region: &hal::TextureCopy) -> Action {
    let size = from.size(region.size);
    Action::CopyTexels { from: from.place(&region.src_base), to: to.place(&region.dst_base), size }
}
