//! The copies of arrays between the CPU and the device, with the line that caused each.

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words;
use warpscope_protocol::run::{RunReport, Transfer};

use crate::editor;
use crate::state::app;
use crate::widgets::{self, icon, icons};

fn row(Transfer { is_upload, name, cause, count, bytes }: Transfer, is_in_loop: bool) -> AnyView {
    let sources = app().sources.get_untracked();
    let line = sources.line(cause);
    let place = format!("{}:{line}", sources.file(cause.file).name);
    let code = sources.text(sources.line_span(cause.file, line)).trim().to_owned();
    let (arrow, way, class) = if is_upload {
        (icons::UPLOAD, " Upload", "upload")
    } else {
        (icons::DOWNLOAD, " Download", "download")
    };
    view! {
        <tr>
            <td class=class>{icon(arrow)} {way}</td>
            <td><code>{name}</code></td>
            <td class="number" class:warning=is_in_loop>{is_in_loop.then(|| icon(icons::WARNING))} " " {widgets::grouped(count)}</td>
            <td class="number">{words::bytes(bytes)}</td>
            <td class="cause">
                <button class="link" on:click=move |_| editor::select(cause)>{place}</button>
                <code class="dim">{code}</code>
            </td>
        </tr>
    }
    .into_any()
}

fn warning(finding: &Finding) -> AnyView {
    let text =
        [Some(app().describe(finding)), finding.help.clone()].into_iter().flatten().collect::<Vec<_>>();
    view! { <p class="notice warning">{icon(icons::WARNING)} <span>{widgets::prose(&text.join("; "))}</span></p> }.into_any()
}

fn table(report: &RunReport) -> AnyView {
    let in_loops: Vec<_> = report.findings.iter().filter(|it| it.kind == Kind::ReadbackInLoop).collect();
    let rows = report.transfers.iter().map(|transfer| {
        row(
            transfer.clone(),
            !transfer.is_upload && in_loops.iter().any(|it| it.span == Some(transfer.cause)),
        )
    });
    let total = |is_upload: bool, noun| {
        let these = report.transfers.iter().filter(|it| it.is_upload == is_upload);
        let (count, bytes) = these.fold((0, 0), |sum, it| (sum.0 + it.count, sum.1 + it.bytes));
        format!("{} ({})", words::count(count, noun), words::bytes(bytes))
    };
    view! {
        {in_loops.iter().map(|it| warning(it)).collect_view()}
        <div class="scroll">
            <table class="data transfers" aria-label="Transfers">
                <thead>
                    <tr><th>"Way"</th><th>"Array"</th><th class="number">"Times"</th><th class="number">"In all"</th><th>"Caused by"</th></tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        <div class="toolbar cell-bar dim">{total(true, "upload")} " and " {total(false, "download")}</div>
    }
    .into_any()
}

pub fn view() -> AnyView {
    let body = || match app().report.get() {
        None => widgets::empty("After a run, each copy of an array to or from the device is listed here."),
        Some(report) if report.transfers.is_empty() => {
            widgets::empty("No array had to be copied to or from the device.")
        }
        Some(report) => table(&report),
    };
    body.into_any()
}
