//! How one warp's access falls on the banks of workgroup memory, and on the sectors of a buffer.

use std::collections::BTreeMap;

use leptos::prelude::*;
use warpscope_base::finding::Moment;
use warpscope_base::words::count;
use warpscope_protocol::check::{LineProfile, Model, Request};

use super::actions;
use crate::run;
use crate::widgets::{icon, icons, prose};

pub fn view(line: &LineProfile, model: Model, can_debug: bool) -> AnyView {
    let shared = line.worst_shared.as_ref().map(|request| {
        let cost = format!("{} {}", request.cost, if request.cost == 1 { "pass" } else { "passes" });
        let legend = "A column is a bank and a row is a pass. A cell holds the lane that it serves.";
        figure(request, caption(line, request, &cost), legend, banks(request, model), can_debug)
    });
    let global = line.worst_global.as_ref().map(|request| {
        let cost = count(request.cost.into(), "sector");
        let legend = "A box is a sector, fetched whole. Only its filled words are used.";
        figure(request, caption(line, request, &cost), legend, sectors(request, model), can_debug)
    });
    view! { {shared} {global} }.into_any()
}

fn caption(line: &LineProfile, request: &Request, cost: &str) -> String {
    let verdict = if request.cost == request.least_cost {
        "the least possible".into()
    } else {
        format!("where {} would do", request.least_cost)
    };
    format!("Line {}, `{}`: the worst warp needs {cost}, {verdict}.", line.line, request.variable)
}

fn figure(
    request: &Request,
    caption: String,
    legend: &'static str,
    picture: AnyView,
    can_debug: bool,
) -> AnyView {
    let inspect = if can_debug { request.moment.map(inspect_button) } else { None };
    view! {
        <figure>
            <figcaption><span>{prose(&caption)}</span> {inspect}</figcaption>
            <p class="key">{legend}</p>
            <div role="img" aria-label=caption.replace('`', "")>{picture}</div>
        </figure>
    }
    .into_any()
}

fn inspect_button(moment: Moment) -> AnyView {
    let open = move |_| {
        if let Some(checked) = run::state().checked.get_untracked() {
            actions::debug_at(&checked.value.recording, None, moment);
        }
    };
    view! { <button class="quiet" on:click=open>{icon(icons::BUG)} "Inspect"</button> }.into_any()
}

/// The lanes that touch each word, among some lanes of an access of `size` bytes.
fn words(addresses: &[(u32, u32)], size: u32) -> BTreeMap<u32, Vec<u32>> {
    let mut words = BTreeMap::<_, Vec<_>>::new();
    for &(lane, address) in addresses {
        for part in 0..size.div_ceil(4) {
            words.entry(address / 4 + part).or_default().push(lane);
        }
    }
    words
}

fn describe(word: u32, lanes: &[u32]) -> String {
    let lanes: Vec<_> = lanes.iter().map(u32::to_string).collect();
    format!("word {word}: {} {}", if lanes.len() == 1 { "lane" } else { "lanes" }, lanes.join(", "))
}

fn banks(request: &Request, model: Model) -> AnyView {
    let phase_lanes = model.lanes_per_phase(request.size);
    let mut cells = Vec::new();
    let mut earlier_passes = 0;
    for phase in request.addresses.chunk_by(|(one, _), (next, _)| one / phase_lanes == next / phase_lanes) {
        let words = words(phase, request.size);
        let least_passes = (words.len() as u32).div_ceil(model.banks);
        let mut depths = vec![0; model.banks as usize];
        for (word, lanes) in words {
            let bank = word % model.banks;
            depths[bank as usize] += 1;
            let pass = depths[bank as usize];
            let is_extra = pass > least_passes;
            let place = format!("grid-area: {} / {}", earlier_passes + pass + 1, bank + 1);
            cells.push(view! {
                <span class="served" class:extra=is_extra style=place title=describe(word, &lanes)>
                    {lanes[0]} {(lanes.len() > 1).then_some("+")}
                </span>
            });
        }
        earlier_passes += depths.into_iter().fold(0, u32::max);
    }
    let heads = (0..model.banks).map(|bank| view! { <span class="bank">{bank}</span> }).collect_view();
    view! { <div class="banks" style=format!("--banks: {}", model.banks)>{heads} {cells}</div> }.into_any()
}

fn sectors(request: &Request, model: Model) -> AnyView {
    let words = words(&request.addresses, request.size);
    let length = model.sector_bytes / 4;
    let mut starts: Vec<_> = words.keys().map(|word| word - word % length).collect();
    starts.dedup();
    let sector = |start: u32| {
        let cell = |word| {
            let title = words.get(&word).map(|lanes| describe(word, lanes));
            let is_used = title.is_some();
            view! { <i class:served=is_used title=title></i> }
        };
        view! { <span class="sector">{(start..start + length).map(cell).collect_view()}</span> }
    };
    view! { <div class="sectors">{starts.into_iter().map(sector).collect_view()}</div> }.into_any()
}
