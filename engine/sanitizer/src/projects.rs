//! Makes a project of steps that have run, with the buffers as they were before them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Map, Value as Json, json};
use warpscope_base::command::{Command, Groups, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{Buffer, BufferId, BufferInfo, Memory, SavedWords, Words};
use warpscope_base::source::Project;
use warpscope_base::words;
use warpscope_launch::capture::{CaptureBuilder, CapturedDispatch};
use warpscope_webgpu::{Runner, Step};

use crate::reported::variable_at;

/// Of a project's buffers. Check and a project's file each hold several copies of them.
const MOST_BYTES: u64 = 128 << 20;

/// The buffers that some steps can write, as they were before. Only pages that changed since the last saving are copied.
#[derive(Default)]
pub struct Before {
    saved: BTreeMap<BufferId, SavedWords>,
}

impl Before {
    /// Call it before the command runs.
    pub fn keep(&mut self, command: &Command, memory: &mut Memory) {
        for id in command.written_buffers() {
            if let Some(buffer) = memory.buffers.get_mut(&id) {
                self.saved.entry(id).or_insert_with(|| buffer.words.save());
            }
        }
    }

    pub fn restore(&self, memory: &mut Memory) {
        for (id, saved) in &self.saved {
            if let Some(buffer) = memory.buffers.get_mut(id) {
                buffer.words.restore(saved);
            }
        }
    }

    /// The write that gives a new buffer some of its words, if any is not zero. A texture is written whole.
    fn contents(&self, id: BufferId, buffer: &Buffer, used: Range<usize>) -> Option<Command> {
        let mut restored = Words::default();
        let words: &[u32] = match self.saved.get(&id) {
            Some(saved) => {
                restored.restore(saved);
                &restored
            }
            None => &buffer.words,
        };
        let start = used.clone().find(|&index| words[index] != 0)?;
        let end = used.rev().find(|&index| words[index] != 0)? + 1;
        let range = if buffer.info.texture.is_some() { 0..words.len() } else { start..end };
        Some(Command::Write {
            buffer: id,
            runs: vec![(range.start as u32, words[range].into())],
            cause: None,
        })
    }
}

/// `notes` say what it cannot show. At least one step is a dispatch.
pub fn project(
    steps: &[Step],
    before: &Before,
    runner: &Runner,
    notes: Vec<String>,
) -> Result<Project, Finding> {
    let mut builder = CaptureBuilder::default();
    builder.subgroup_size = Some(runner.schedule().subgroup_size);
    builder.limits = limits(runner);
    builder.notes = notes;

    let mut buffers = Vec::new();
    for (id, bytes) in used_bytes(steps) {
        let buffer = runner.memory().buffers.get(&id);
        buffers.push((id, buffer.ok_or_else(|| Finding::internal("a step's buffer outlasts it"))?, bytes));
    }
    within_limit(buffers.iter().map(|(_, buffer, _)| u64::from(buffer.info.bytes)).sum())?;
    let variables = first_variables(steps);
    for (id, buffer, bytes) in buffers {
        let mut info = BufferInfo::clone(&buffer.info);
        if let Some(&variable) = variables.get(&id)
            && info.name.is_empty()
        {
            info.name = variable.into();
        }
        builder.push(&Command::Create { buffer: id, info: info.into() })?;
        let used = bytes.start as usize / 4..bytes.end.min(buffer.info.bytes).div_ceil(4) as usize;
        if let Some(write) = before.contents(id, buffer, used) {
            builder.push(&write)?;
        }
    }

    for step in steps {
        add_step(&mut builder, step)?;
    }
    builder.finish().ok_or_else(|| Finding::internal("a project is made of steps with a dispatch"))
}

/// The first variable that each buffer is bound to, which names one that has no label.
fn first_variables(steps: &[Step]) -> BTreeMap<BufferId, &str> {
    let mut variables = BTreeMap::new();
    for step in steps {
        let (Command::Dispatch(dispatch), Some(call)) = (&step.command, &step.call) else { continue };
        for binding in &dispatch.bindings {
            if let Some(buffer) = binding.resource.buffer()
                && let Some(variable) = variable_at(&call.pipeline, binding)
            {
                variables.entry(buffer).or_insert(variable);
            }
        }
    }
    variables
}

fn add_step(builder: &mut CaptureBuilder, step: &Step) -> Result<(), Finding> {
    match (&step.command, &step.call) {
        (Command::Create { .. }, _) => Ok(()),
        (Command::Dispatch(dispatch), Some(call)) => {
            let mut captured = CapturedDispatch::of(dispatch);
            let labels = [call.pipeline.label.as_str(), &call.pass_label, &call.pipeline.module_label];
            captured.label = labels.into_iter().find(|label| !label.is_empty()).unwrap_or("");
            captured.module.label = &call.pipeline.module_label;
            captured.debug_groups = &call.debug_groups;
            builder.dispatch(&captured)
        }
        (command, _) => builder.push(command),
    }
}

fn within_limit(bytes: u64) -> Result<(), Finding> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let [bytes, limit] = [bytes, MOST_BYTES].map(words::bytes);
    Err(Finding::new(
        Kind::Limit,
        None,
        format!("its buffers take {bytes}, and the limit for that is {limit}"),
    ))
}

fn limits(runner: &Runner) -> Map<String, Json> {
    let asked = runner.limits();
    let mut limits = json!(warpscope_gpu::device_limits(asked));
    limits["minStorageBufferOffsetAlignment"] = asked.min_storage_buffer_offset_alignment.into();
    limits["minUniformBufferOffsetAlignment"] = asked.min_uniform_buffer_offset_alignment.into();
    limits.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// For each buffer, a range that holds all that the steps can read of it.
fn used_bytes(steps: &[Step]) -> BTreeMap<BufferId, Range<u32>> {
    const WHOLE: Range<u32> = 0..u32::MAX;
    let mut used: BTreeMap<BufferId, Range<u32>> = BTreeMap::new();
    let mut add = |buffer, bytes: Range<u32>| {
        let known = used.entry(buffer).or_insert(bytes.clone());
        *known = known.start.min(bytes.start)..known.end.max(bytes.end);
    };
    for step in steps {
        let Command::Dispatch(dispatch) = &step.command else {
            buffers_of(&step.command).into_iter().for_each(|buffer| add(buffer, WHOLE));
            continue;
        };
        for binding in &dispatch.bindings {
            match binding.resource {
                Resource::Part { buffer, offset, bytes } => add(buffer, offset..offset.saturating_add(bytes)),
                Resource::Buffer(buffer) | Resource::Texture { buffer, .. } => add(buffer, WHOLE),
                Resource::Constants(_) | Resource::Sampler(_) => {}
            }
        }
        if let Groups::Indirect { buffer, .. } = dispatch.groups {
            add(buffer, WHOLE);
        }
    }
    used
}

/// All that a command reads or writes.
pub fn buffers_of(command: &Command) -> Vec<BufferId> {
    match command {
        Command::Dispatch(dispatch) => dispatch.buffers().collect(),
        Command::Copy { from, to, .. } => vec![*from, *to],
        Command::CopyTexels(copy) => {
            copy.source().into_iter().chain([copy.to]).map(|side| side.buffer()).collect()
        }
        Command::Create { .. } | Command::Write { .. } | Command::Clear { .. } | Command::Free(_) => {
            command.written_buffers()
        }
    }
}
