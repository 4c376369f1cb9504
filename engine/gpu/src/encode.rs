//! Turns a batch of commands into one submit, or several if it is long, with one pass for each run of dispatches.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch, Groups, SubmitLoad};
use warpscope_base::invariant;
use warpscope_base::memory::BufferId;
use warpscope_base::texel_copy::TexelCopy;
use wgpu::BufferUsages as Usage;

use crate::bindings::{bind_groups, constants, slot_words, upload_constants};
use crate::context::{Context, Object};
use crate::pipeline::Pipeline;
use crate::{texel_copy, texture};

/// WebGPU's limit for one set.
const MAX_QUERIES: u32 = 4096;

pub(crate) struct Batch<'a> {
    context: &'a mut Context,
    encoder: wgpu::CommandEncoder,
    pass: Option<wgpu::ComputePass<'static>>,
    /// What the batch has used so far. A queue's write would land before those uses.
    used: BTreeSet<BufferId>,
    load: SubmitLoad,
    /// The word at which the next dispatch's constants lie.
    next_slot: usize,
    queries: Option<wgpu::QuerySet>,
    queries_used: u32,
}

impl<'a> Batch<'a> {
    /// `pipelines` has one for each dispatch, in order.
    pub fn run(context: &'a mut Context, commands: &[Command], pipelines: &[Rc<Pipeline>]) {
        upload_constants(context, commands);
        let mut batch = Self::new(context, commands.len());
        let mut pipelines = pipelines.iter();
        // Earlier commands may use them, so they are destroyed only after the submit.
        let mut freed = Vec::new();

        for command in commands {
            match command {
                Command::Create { buffer, info } => {
                    batch.used.remove(buffer);
                    batch.context.create(*buffer, info);
                }
                Command::Write { buffer, runs, .. } => batch.write(*buffer, runs),
                Command::Copy { from, from_offset, to, to_offset, length, .. } => {
                    batch.copy(*from, *from_offset, *to, *to_offset, *length);
                }
                Command::Clear { buffer, offset, length, .. } => batch.clear(*buffer, *offset, *length),
                Command::CopyTexels(copy) => batch.copy_texels(copy),
                Command::Dispatch(dispatch) => match pipelines.next() {
                    Some(pipeline) => batch.dispatch(dispatch, pipeline),
                    None => invariant::broken("every dispatch of a batch has been compiled"),
                },
                Command::Free(buffer) => {
                    freed.extend(batch.context.objects.remove(buffer));
                    batch.context.bind_groups.clear();
                }
            }
        }

        batch.submit();
        freed.iter().for_each(Object::destroy);
    }

    fn new(context: &'a mut Context, command_count: usize) -> Self {
        let device = &context.gpu.device;
        let queries = (context.is_timed && context.gpu.has_timestamps()).then(|| {
            let count = (command_count as u32 * 2).clamp(2, MAX_QUERIES);
            device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            })
        });
        let encoder = device.create_command_encoder(&Default::default());
        Self {
            context,
            encoder,
            pass: None,
            used: BTreeSet::new(),
            load: SubmitLoad::default(),
            next_slot: 0,
            queries,
            queries_used: 0,
        }
    }

    /// The encoder takes nothing else while a pass is open, and a pass ends when it is dropped.
    fn end_pass(&mut self) {
        self.pass = None;
    }

    fn submit(&mut self) {
        self.end_pass();
        if self.queries_used > 0
            && let Some(queries) = &self.queries
        {
            let bytes = u64::from(self.queries_used) * 8;
            let resolved =
                self.context.gpu.new_buffer("timestamps", bytes, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
            self.encoder.resolve_query_set(queries, 0..self.queries_used, &resolved, 0);
            self.context.timestamps.push(resolved);
            self.queries_used = 0;
        }

        let fresh = self.context.gpu.device.create_command_encoder(&Default::default());
        self.context.gpu.queue.submit([std::mem::replace(&mut self.encoder, fresh).finish()]);
        self.used.clear();
        self.load = SubmitLoad::default();
    }

    /// Offsets and the length are in words.
    fn copy(&mut self, from: BufferId, from_offset: u32, to: BufferId, to_offset: u32, length: u32) {
        self.end_pass();
        self.used.extend([from, to]);
        match (self.context.objects.get(&from), self.context.objects.get(&to)) {
            (Some(Object::Buffer(from)), Some(Object::Buffer(to))) => {
                self.encoder.copy_buffer_to_buffer(
                    from,
                    bytes(from_offset),
                    to,
                    bytes(to_offset),
                    bytes(length),
                );
            }
            (Some(Object::Texture(from, info)), Some(Object::Texture(to, _))) => {
                texture::copy(&mut self.encoder, from, to, info);
            }
            _ => {}
        }
    }

    fn copy_texels(&mut self, copy: &TexelCopy) {
        let target = copy.to.buffer();
        match copy.source() {
            Some(source) => {
                self.end_pass();
                self.used.extend([source.buffer(), target]);
            }
            None if self.used.contains(&target) => self.submit(),
            None => {}
        }
        texel_copy::encode(self.context, &mut self.encoder, copy);
    }

    /// The offset and the length are in words.
    fn clear(&mut self, id: BufferId, offset: u32, length: u32) {
        self.end_pass();
        match self.context.objects.get(&id) {
            Some(Object::Buffer(buffer)) => {
                self.encoder.clear_buffer(buffer, bytes(offset), Some(bytes(length)));
                self.used.insert(id);
            }
            // WebGPU has no command that clears a texture.
            Some(Object::Texture(..)) => self.write(id, &[(0, vec![0; length as usize].into())]),
            None => {}
        }
    }

    fn write(&mut self, id: BufferId, runs: &[(u32, Rc<[u32]>)]) {
        let is_used = self.used.contains(&id);
        match self.context.objects.get(&id) {
            Some(Object::Buffer(buffer)) if is_used => self.write_in_order(&buffer.clone(), runs),
            Some(Object::Buffer(buffer)) => {
                for (start, words) in runs {
                    self.context.gpu.queue.write_buffer(buffer, bytes(*start), bytemuck::cast_slice(words));
                }
            }
            Some(Object::Texture(object, info)) => {
                let (object, info) = (object.clone(), *info);
                if is_used {
                    self.submit();
                }
                texture::write(&self.context.gpu.queue, &object, &info, &joined(runs));
            }
            None => {}
        }
    }

    /// Through a staging buffer and copies, which land after the commands before them.
    fn write_in_order(&mut self, buffer: &wgpu::Buffer, runs: &[(u32, Rc<[u32]>)]) {
        self.end_pass();
        let gpu = &self.context.gpu;
        let all_words = joined(runs);
        let staging = gpu.new_buffer("upload", all_words.len() as u64 * 4, Usage::COPY_SRC | Usage::COPY_DST);
        gpu.queue.write_buffer(&staging, 0, bytemuck::cast_slice(&all_words));

        let mut from = 0;
        for (start, words) in runs {
            let length = words.len() as u64 * 4;
            self.encoder.copy_buffer_to_buffer(&staging, from, buffer, bytes(*start), length);
            from += length;
        }
    }

    fn dispatch(&mut self, dispatch: &Dispatch, pipeline: &Pipeline) {
        let is_out_of_queries = self.pass.is_none() && self.queries_used == MAX_QUERIES;
        if self.load.is_full() || is_out_of_queries {
            self.submit();
        }
        self.load.add(dispatch);
        self.used.extend(dispatch.buffers());

        let groups = bind_groups(self.context, dispatch, pipeline);
        let pass = self.pass.get_or_insert_with(|| {
            let timestamp_writes = self.queries.as_ref().map(|query_set| {
                self.queries_used += 2;
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(self.queries_used - 2),
                    end_of_pass_write_index: Some(self.queries_used - 1),
                }
            });
            self.encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
                .forget_lifetime()
        });

        pass.set_pipeline(&pipeline.pipeline);
        let constants = constants(dispatch);
        let offset = [self.next_slot as u32 * 4];
        for (index, group) in (0..).zip(groups.iter()) {
            let is_dynamic = constants.is_some_and(|(binding, _)| binding.slot.group == index);
            pass.set_bind_group(index, group, if is_dynamic { &offset } else { &[] });
        }
        self.next_slot += constants.map_or(0, |(_, words)| slot_words(words));

        match dispatch.groups {
            Groups::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Groups::Indirect { buffer, offset } => {
                if let Some(buffer) = self.context.buffer(buffer) {
                    pass.dispatch_workgroups_indirect(buffer, offset.into());
                }
            }
        }
    }
}

fn bytes(words: u32) -> u64 {
    u64::from(words) * 4
}

fn joined(runs: &[(u32, Rc<[u32]>)]) -> Vec<u32> {
    runs.iter().flat_map(|(_start, words)| words.iter().copied()).collect()
}
