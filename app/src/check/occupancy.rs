//! How full each kernel would keep a multiprocessor of the queue model's devices.

use leptos::prelude::*;
use warpscope_protocol::check::Footprint;
use warpscope_protocol::queues::{PRESETS, Preset};

use super::profile;
use crate::shell::{Dock, Tab};
use crate::widgets::prose;

const MOST_ROWS: usize = 200;

pub fn install() {
    Tab::new(Dock::Bottom, 6, "Occupancy", view).when(|| !profile::footprints().is_empty()).add();
}

fn view() -> AnyView {
    let heading = |preset: Preset| view! { <th scope="col">{preset.title}</th> };
    let rows = || profile::footprints().iter().take(MOST_ROWS).map(row).collect_view();
    view! {
        <div class="profile-pane">
            <div class="toolbar">
                <span>{profile::caveat} " How full each kernel keeps a multiprocessor, leaving registers aside:"</span>
            </div>
            <div class="occupancy" tabindex="0">
                <table class="data" aria-label="Occupancy">
                    <thead><tr><th scope="col">"Kernel"</th> {PRESETS.map(heading)}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </div>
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
