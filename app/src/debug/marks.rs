//! What the debugger shows in the editor: the current line, where each warp stands, and values.

use leptos::prelude::*;
use warpscope_base::machine::ThreadStatus;
use warpscope_base::source::Span;
use warpscope_charts::heatmap::status_name;

use warpscope_protocol::debug::inspect::WarpMark;
use warpscope_protocol::debug::{Hover, Inspection};

use super::session::{here, is_edited};
use crate::editor::{self, Decoration};
use crate::run::{self, Subject, state};

const INLINE_CHARACTERS: usize = 90;
/// Of consecutive warps, in a list of them.
const MOST_RUNS: usize = 4;

pub fn status_class(status: ThreadStatus) -> &'static str {
    match status {
        ThreadStatus::NotStarted => "not-started",
        ThreadStatus::Running => "running",
        ThreadStatus::Ready => "ready",
        ThreadStatus::MaskedOff => "masked",
        ThreadStatus::AtBarrier => "barrier",
        ThreadStatus::Done => "done",
    }
}

/// "warps 0-3, 7".
fn list(noun: &str, numbers: &[u64]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let runs: Vec<String> = runs.collect();
    let plural = if numbers.len() > 1 { "s" } else { "" };
    let more = if runs.len() > MOST_RUNS { ", …" } else { "" };
    format!("{noun}{plural} {}{more}", runs[..runs.len().min(MOST_RUNS)].join(", "))
}

fn decorations(here: &Inspection) -> Vec<Decoration> {
    let mut marks = Vec::new();
    if let Some(span) = here.point.fault.as_ref().and_then(|fault| fault.span) {
        marks.push(Decoration::span(span).class("debug-fault"));
    }

    let chosen_call = state().call.get();
    if here.status != ThreadStatus::Done
        && let Some(call) = here.calls.get(chosen_call)
    {
        let is_running = here.status == ThreadStatus::Running && chosen_call == 0;
        let class = if is_running { "debug-line" } else { "debug-line idle" };
        marks.push(Decoration::line(call.line.file, call.line.number).class(class));
        marks.push(Decoration::span(call.span).class("debug-statement"));
    }

    for (line, text) in &here.inline {
        let text: String = text.chars().take(INLINE_CHARACTERS).collect();
        marks.push(Decoration::line(line.file, line.number).after(&text, "inline-note debug-inline"));
    }

    let noun = if here.has_warps() { "warp" } else { "thread" };
    marks.extend(here.warps.iter().map(|mark| warp_decoration(noun, mark)));
    marks
}

fn warp_decoration(noun: &str, WarpMark { line, status, warps }: &WarpMark) -> Decoration {
    let who = list(noun, warps);
    let class = status_class(*status);
    let waits = if *status == ThreadStatus::AtBarrier { " at the barrier" } else { "" };
    Decoration::line(line.file, line.number)
        .strip(&format!("debug-warp {class}"), &format!("{who}: {}", status_name(*status)))
        .after(&format!("{who}{waits}"), &format!("debug-warps {class}"))
}

async fn describe(at: Span) -> Option<String> {
    if untrack(is_edited) {
        return None;
    }
    run::read(Subject::Session, Hover { frame: state().call.get_untracked(), at }).await?.ok()?
}

pub fn install() {
    editor::decorate(|| if is_edited() { Vec::new() } else { here(decorations) });
    editor::on_hover(describe);
}
