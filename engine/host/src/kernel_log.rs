//! Reads the log that kernels write: see [`warpscope_codegen::log`].
//!
//! Records are read in the order of their threads, which makes the log the same on every device unless it overflowed.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;
use warpscope_base::words::count;
use warpscope_codegen::log::FAILURE_WORDS;
use warpscope_script::ir::Piece;

use crate::{Compiled, format};

#[derive(Default)]
pub struct KernelLog {
    pub lines: Vec<String>,
    /// That of the lowest thread.
    pub failure: Option<Finding>,
}

struct Record {
    thread: [u32; 3],
    span: Span,
    text: String,
    is_out_of_bounds: bool,
}

/// `place` is empty, or starts with a space.
pub fn assertion(span: Span, place: &str, message: &str) -> Finding {
    let separator = if message.is_empty() { "" } else { ": " };
    Finding::new(Kind::Assertion, span, format!("an assertion failed{place}{separator}{message}"))
}

pub fn read(compiled: &Compiled, words: &[u32]) -> KernelLog {
    let Some((&[failures_used, prints_used, failed, printed], lists)) = words.split_first_chunk() else {
        return KernelLog::default();
    };
    let (failures, prints) = lists.split_at(FAILURE_WORDS.min(lists.len()));

    let mut lines: Vec<String> =
        records(compiled, prints, prints_used).into_iter().map(|record| record.text).collect();
    let lost = u64::from(printed).saturating_sub(lines.len() as u64);
    if lost > 0 {
        lines.push(format!("… and {} that did not fit in the kernel's log", count(lost, "more line")));
    }

    let failure = records(compiled, failures, failures_used).first().map(|record| {
        let thread = match record.thread {
            [x, 0, 0] => x.to_string(),
            [x, y, 0] => format!("({x}, {y})"),
            [x, y, z] => format!("({x}, {y}, {z})"),
        };
        let mut finding = if record.is_out_of_bounds {
            Finding::new(Kind::OutOfBounds, record.span, format!("in thread {thread}, {}", record.text))
        } else {
            assertion(record.span, &format!(" in thread {thread}"), &record.text)
        };
        finding.count = failed.into();
        finding
    });
    KernelLog { lines, failure }
}

/// The whole records of a list. The sort is stable, so one thread's stay in its own order.
fn records(compiled: &Compiled, list: &[u32], used: u32) -> Vec<Record> {
    let mut words = list.iter().copied().take(used as usize);
    let mut records = Vec::new();
    while let Some(record) = next_record(compiled, &mut words) {
        records.push(record);
    }
    records.sort_by_key(|&Record { thread: [x, y, z], .. }| [z, y, x]);
    records
}

/// `None` at the end of the list, which may cut a record short.
fn next_record(compiled: &Compiled, words: &mut impl Iterator<Item = u32>) -> Option<Record> {
    let program = &compiled.program;
    let site = compiled.kernels.sites().get(words.next()?)?;
    let thread = [words.next()?, words.next()?, words.next()?];
    let mut text = String::new();
    for piece in &site.pieces {
        match piece {
            Piece::Text(part) => text += part,
            Piece::Value { value, format, width } => {
                // The log holds scalars with no padding between them.
                let layout = program.gpu_layout(&value.ty);
                let mut laid_out = vec![0; layout.size() as usize / 4];
                for leaf in layout.leaves(usize::MAX) {
                    for word in
                        &mut laid_out[leaf.offset as usize / 4..][..if value.ty.is_wide() { 2 } else { 1 }]
                    {
                        *word = words.next()?;
                    }
                }
                text += &Piece::padded(format::numbers(program, &value.ty, &laid_out, format), *width);
            }
        }
    }
    Some(Record { thread, span: site.span, text, is_out_of_bounds: site.is_out_of_bounds })
}

impl Compiled {
    /// The text of a `Draw.Text`, from its site and its values: a record of the log without a thread.
    pub fn label(&self, site: u32, values: &[u32]) -> Option<String> {
        let mut words = [site, 0, 0, 0].into_iter().chain(values.iter().copied());
        Some(next_record(self, &mut words)?.text)
    }
}
