//! The selected dispatch: its size, its buffers and its findings, and the buttons that act on it.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::finding::Finding;
use warpscope_base::words;
use warpscope_protocol::capture::{BindingRow, DispatchRow, DispatchWork};

use super::model::Model;
use super::{actions, list};
use crate::editor;
use crate::widgets::{icon, icons, prose};

pub fn view(model: Model) -> AnyView {
    let selected = Memo::new(move |_| {
        let index = model.selected.get()?;
        Some((index, model.row(index)?))
    });
    let shown = move || match selected.get() {
        Some((index, row)) => details(model, index, row),
        None => {
            view! { <p class="dispatch dim">"Pick a dispatch to debug it, or to cut it out."</p> }.into_any()
        }
    };
    shown.into_any()
}

fn details(model: Model, index: u32, row: DispatchRow) -> AnyView {
    let DispatchRow { label, debug_groups, step, work, .. } = row;
    let is_skipped = work.is_err();
    let title = format!("{}. {label}", index + 1);
    let findings = move || {
        let found = model.findings.read().get(&index).cloned().unwrap_or_default();
        found.into_iter().map(finding).collect_view()
    };
    let work = match work {
        Ok(work) => work_view(work),
        Err(reason) => finding(Arc::new(reason)),
    };
    view! {
        <section class="dispatch" aria-label="Selected dispatch">
            <div class="row">
                <h2 class="spacer" title=title.clone()>{title.clone()}</h2>
                <button
                    aria-label="Debug this dispatch"
                    title="Open the debugger at its first statement"
                    disabled=is_skipped
                    on:click=move |_| actions::debug(index)
                >
                    {icon(icons::BUG)} "Debug"
                </button>
                <button
                    title="Make a project of this dispatch alone, with its inputs, to share"
                    disabled=is_skipped
                    on:click=move |_| actions::cut(index, label.clone())
                >
                    "Cut out"
                </button>
            </div>
            <div class="scroll" tabindex="0">
                <p class="dim" hidden=debug_groups.is_empty()>{debug_groups.join(" › ")}</p>
                {findings}
                {work}
                <button class="link" on:click=move |_| editor::select(step)>"Show it in launch.json"</button>
            </div>
        </section>
    }
    .into_any()
}

fn work_view(DispatchWork { workgroups, workgroup_size, bindings, .. }: DispatchWork) -> AnyView {
    let groups = workgroups.map_or("Indirect workgroups".into(), |sides| extent(sides, "workgroup"));
    view! {
        <p class="dim">{format!("{groups} of {}", extent(workgroup_size, "thread"))}</p>
        <table aria-label="Bindings"><tbody>{bindings.into_iter().map(binding).collect_view()}</tbody></table>
    }
    .into_any()
}

/// "16 × 16 threads", without the ones at its end.
fn extent(sides: [u32; 3], noun: &str) -> String {
    let length = sides.iter().rposition(|&side| side != 1).map_or(1, |last| last + 1);
    if length == 1 {
        return words::count(sides[0].into(), noun);
    }
    format!("{} {noun}s", sides.map(|side| side.to_string())[..length].join(" × "))
}

fn binding(BindingRow { variable, buffer, label, offset, bytes, is_written }: BindingRow) -> AnyView {
    let mut part = words::bytes(bytes.into());
    if offset > 0 {
        part += &format!(" at {}", words::grouped(offset.into()));
    }
    let name = buffer.clone();
    let hint = "Show it as the last dispatch leaves it. Debug shows it as this one finds it";
    let hint = label.map_or(hint.into(), |label| format!("{label}. {hint}"));
    view! {
        <tr>
            <th scope="row">{variable}</th>
            <td class="dim" title=if is_written { "It may write" } else { "It only reads" }>{if is_written { "→" } else { "←" }}</td>
            <td>
                <button class="link" title=hint on:click=move |_| actions::show_buffer(buffer.clone(), offset)>{name}</button>
            </td>
            <td class="dim size">{part}</td>
        </tr>
    }
    .into_any()
}

fn finding(finding: Arc<Finding>) -> AnyView {
    let class = list::severity_class(finding.kind.severity());
    let kind = finding.kind.name();
    let message = prose(&finding.message);
    view! {
        <p>
            <button class="link" title="Show its line" on:click=move |_| actions::show_finding(&finding)>
                <b class=class>{kind}</b>
            </button>
            " " {message}
        </p>
    }
    .into_any()
}
