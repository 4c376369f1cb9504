//! Calls that WebGPU accepts without a word, and that then do nothing.

use warpscope_base::command::{Dispatch, Groups};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::DeviceLimits;
use warpscope_base::memory::Memory;
use warpscope_base::words::grouped;
use warpscope_webgpu::{EarlyRead, Pipeline};

pub fn unsubmitted_copy(read: &EarlyRead) -> Finding {
    let buffer = labelled("buffer", &read.label);
    let message = format!("{buffer} is mapped for reading, but the copy into it has not been submitted");
    Finding::new(Kind::UnsubmittedCopy, None, message).with_help(
        "it holds only zeros: submit the copy before you map the buffer, or mend the validation error that kept \
         it from running",
    )
}

/// Call it before the dispatch runs.
pub fn skipped_dispatch(dispatch: &Dispatch, pipeline: &Pipeline, memory: &Memory) -> Option<Finding> {
    let Groups::Indirect { buffer, .. } = dispatch.groups else { return None };
    if !dispatch.groups.are_skipped(memory) {
        return None;
    }
    let [x, y, z] = dispatch.groups.counts(memory)?;
    let buffer = labelled("buffer", &memory.buffers.get(&buffer)?.info.name);
    let limit = grouped(DeviceLimits::default().max_compute_workgroups_per_dimension);
    let entry = pipeline.reflection.entries.iter().find(|entry| entry.name == pipeline.entry)?;
    let message = format!(
        "an indirect dispatch of `{}` is skipped: {buffer} asks for {x} x {y} x {z} workgroups, and the limit for a \
         dimension is {limit}",
        entry.name
    );
    Some(Finding::new(Kind::SkippedDispatch, entry.span, message).with_help(
        "count workgroups and not threads, spread them over two dimensions, or let each workgroup loop over more items",
    ))
}

pub fn labelled(noun: &str, label: &str) -> String {
    if label.is_empty() { format!("a {noun}") } else { format!("the {noun} {label:?}") }
}
