//! The copies of arrays between the CPU and the device, with the line that caused each.

use leptos::prelude::*;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Sources;
use warpscope_base::words;
use warpscope_protocol::run::{RunReport, Transfer};

use crate::state::{app, placed};
use crate::widgets::{self, icon, icons};
use crate::{editor, run};

pub fn view() -> AnyView {
    let body = || match run::state().screen.get() {
        None => widgets::empty("After a run, each copy of an array to or from the device is listed here."),
        Some(screen) if screen.report.transfers.is_empty() => {
            widgets::empty("No array had to be copied to or from the device.")
        }
        Some(screen) => table(&screen.report, &app().sources_of(&screen.project)),
    };
    body.into_any()
}

fn table(report: &RunReport, sources: &Sources) -> AnyView {
    let in_loops: Vec<_> =
        report.findings.iter().filter(|finding| finding.kind == Kind::ReadbackInLoop).collect();
    let rows = report.transfers.iter().map(|transfer| {
        let is_in_loop =
            !transfer.is_upload && in_loops.iter().any(|finding| finding.span == Some(transfer.cause));
        row(transfer.clone(), is_in_loop, sources)
    });
    let (uploads, downloads): (Vec<_>, Vec<_>) =
        report.transfers.iter().partition(|transfer| transfer.is_upload);
    view! {
        {in_loops.iter().map(|finding| warning(finding, sources)).collect_view()}
        <div class="scroll">
            <table class="data transfers" aria-label="Transfers">
                <thead>
                    <tr>
                        <th>"Way"</th>
                        <th>"Array"</th>
                        <th class="number">"Times"</th>
                        <th class="number">"In all"</th>
                        <th>"Caused by"</th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        <div class="toolbar cell-bar dim">{total(&uploads, "upload")} " and " {total(&downloads, "download")}</div>
    }
    .into_any()
}

fn total(transfers: &[&Transfer], noun: &str) -> String {
    let count = transfers.iter().map(|transfer| transfer.count).sum();
    let bytes = transfers.iter().map(|transfer| transfer.bytes).sum();
    format!("{} ({})", words::count(count, noun), words::bytes(bytes))
}

fn row(transfer: Transfer, is_in_loop: bool, sources: &Sources) -> AnyView {
    let Transfer { is_upload, name, cause, count, bytes } = transfer;
    let line = sources.line(cause);
    let place = format!("{}:{line}", sources.file(cause.file).name);
    let code = sources.text(sources.line_span(cause.file, line)).trim().to_owned();
    view! {
        <tr>
            <td class=if is_upload { "upload" } else { "download" }>
                {icon(if is_upload { icons::UPLOAD } else { icons::DOWNLOAD })}
                {if is_upload { " Upload" } else { " Download" }}
            </td>
            <td><code>{name}</code></td>
            <td class="number" class:warning=is_in_loop>
                {is_in_loop.then(|| icon(icons::WARNING))} " " {widgets::grouped(count)}
            </td>
            <td class="number">{words::bytes(bytes)}</td>
            <td class="cause">
                <button class="link" on:click=move |_| editor::select(cause)>{place}</button>
                <code class="dim">{code}</code>
            </td>
        </tr>
    }
    .into_any()
}

fn warning(finding: &Finding, sources: &Sources) -> AnyView {
    let mut text = placed(&finding.message, finding.span, sources);
    if let Some(help) = &finding.help {
        text = format!("{text}; {help}");
    }
    view! { <p class="notice warning">{icon(icons::WARNING)} <span>{widgets::prose(&text)}</span></p> }
        .into_any()
}
