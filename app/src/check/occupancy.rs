//! How full each kernel would keep a multiprocessor of the queue model's devices.

use leptos::prelude::*;
use warpscope_protocol::check::Footprint;
use warpscope_protocol::queues::{PRESETS, Preset};

use crate::widgets::prose;

const MOST_ROWS: usize = 200;

pub fn view(footprints: &[Footprint]) -> AnyView {
    let heading = |preset: Preset| view! { <th scope="col">{preset.title}</th> };
    view! {
        <table class="data occupancy" aria-label="Occupancy">
            <caption>"Occupancy of a multiprocessor, leaving registers aside"</caption>
            <thead><tr><th scope="col">"Kernel"</th> {PRESETS.map(heading)}</tr></thead>
            <tbody>{footprints.iter().take(MOST_ROWS).map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn row(footprint: &Footprint) -> AnyView {
    let cell = |preset: Preset| {
        let occupancy = preset.device.occupancy(footprint.threads, footprint.shared_bytes);
        view! { <td>{occupancy.describe()}</td> }
    };
    view! { <tr><th scope="row">{prose(&footprint.describe())}</th> {PRESETS.map(cell)}</tr> }.into_any()
}
