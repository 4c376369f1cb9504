//! How one warp's access falls on the banks of workgroup memory, and on the sectors of a buffer.

use std::collections::BTreeMap;

use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_protocol::check::{LineProfile, Model, Request};

use super::actions;
use crate::run;
use crate::widgets::{icon, icons, prose};

pub fn view(line: &LineProfile, model: Model, can_debug: bool) -> AnyView {
    let figure = |request: &Request, cost: String, key: &'static str, picture: AnyView| {
        let verdict = match request.cost == request.least_cost {
            true => "the least possible".into(),
            false => format!("where {} would do", request.least_cost),
        };
        let caption =
            format!("Line {}, `{}`: the worst warp needs {cost}, {verdict}.", line.line, request.variable);
        let debug = request.moment.filter(|_| can_debug).map(|moment| {
            let open = move |_| {
                _ = run::state()
                    .checked
                    .get_untracked()
                    .map(|checked| actions::debug_at(&checked.value.recording, moment))
            };
            view! { <button class="quiet" on:click=open>{icon(icons::BUG)} "Inspect"</button> }
        });
        view! {
            <figure>
                <figcaption><span>{prose(&caption)}</span> {debug}</figcaption>
                <p class="key">{key}</p>
                <div role="img" aria-label=caption.replace('`', "")>{picture}</div>
            </figure>
        }
    };
    let shared = line.worst_shared.as_ref().map(|request| {
        let cost = format!("{} {}", request.cost, if request.cost == 1 { "pass" } else { "passes" });
        figure(
            request,
            cost,
            "A column is a bank and a row is a pass. A cell holds the lane that it serves.",
            banks(request, model),
        )
    });
    let global = line.worst_global.as_ref().map(|request| {
        let cost = count(request.cost.into(), "sector");
        figure(
            request,
            cost,
            "A box is a sector, fetched whole. Only its filled words are used.",
            sectors(request, model),
        )
    });
    view! { {shared} {global} }.into_any()
}

/// The lanes that touch each word.
fn words(request: &Request) -> BTreeMap<u32, Vec<u32>> {
    let mut words = BTreeMap::<_, Vec<_>>::new();
    for &(lane, address) in &request.addresses {
        (0..request.size.div_ceil(4))
            .for_each(|part| words.entry(address / 4 + part).or_default().push(lane));
    }
    words
}

fn describe(word: u32, lanes: &[u32]) -> String {
    let lanes: Vec<_> = lanes.iter().map(u32::to_string).collect();
    format!("word {word}: {} {}", if lanes.len() == 1 { "lane" } else { "lanes" }, lanes.join(", "))
}

fn banks(request: &Request, model: Model) -> AnyView {
    let mut depths = vec![0; model.banks as usize];
    let cell = |(word, lanes): (u32, Vec<u32>)| {
        let bank = word % model.banks;
        depths[bank as usize] += 1;
        let pass = depths[bank as usize];
        let is_extra = pass > request.least_cost;
        view! {
            <span class="served" class:extra=is_extra style=format!("grid-area: {} / {}", pass + 1, bank + 1) title=describe(word, &lanes)>
                {lanes[0]} {(lanes.len() > 1).then_some("+")}
            </span>
        }
    };
    let cells = words(request).into_iter().map(cell).collect_view();
    let heads = (0..model.banks).map(|bank| view! { <span class="bank">{bank}</span> }).collect_view();
    view! { <div class="banks" style=format!("--banks: {}", model.banks)>{heads} {cells}</div> }.into_any()
}

fn sectors(request: &Request, model: Model) -> AnyView {
    let (words, length) = (words(request), model.sector_bytes / 4);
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
