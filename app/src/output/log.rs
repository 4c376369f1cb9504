//! What the program printed, and what its run took.

use leptos::prelude::*;
use warpscope_protocol::run::Stats;

use crate::local_files;
use crate::run;
use crate::widgets::{self, grouped, icon_button, icons};

/// Laying out more than this would hold up the page. The download has every line.
const SHOWN_LINES: usize = 1000;

fn summary(stats: &Stats) -> String {
    let counts = [
        ("Dispatches", stats.dispatches),
        ("Submits", stats.submits),
        ("Steps", stats.steps),
        ("Cycles", stats.cycles.unwrap_or(0)),
    ];
    let counts = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{name}: {}", grouped(*count)));
    counts.collect::<Vec<_>>().join("  ·  ")
}

pub fn view() -> AnyView {
    let text = Memo::new(|_| run::state().report().map(|report| last_lines(&report.log)));
    let body = move || match text.get() {
        None => widgets::empty("What a run prints appears here."),
        Some(text) if text.is_empty() => widgets::empty("The program printed nothing."),
        Some(text) => view! { <div class="log" tabindex="0"><pre>{text}</pre></div> }.into_any(),
    };
    view! {
        {body}
        <div class="toolbar cell-bar" hidden=move || text.read().is_none()>
            <span class="dim spacer">{|| run::state().report().map(|report| summary(&report.stats))}</span>
            {icon_button(icons::DOWNLOAD, "Download the log", download)}
        </div>
    }
    .into_any()
}

fn last_lines(log: &[String]) -> String {
    let hidden = log.len().saturating_sub(SHOWN_LINES);
    let shown = log[hidden..].join("\n");
    if hidden == 0 {
        return shown;
    }
    format!("… {} earlier lines are in the download\n{shown}", grouped(hidden as u64))
}

fn download() {
    if let Some(report) = untrack(|| run::state().report()) {
        local_files::download("log.txt", (report.log.join("\n") + "\n").as_bytes());
    }
}
