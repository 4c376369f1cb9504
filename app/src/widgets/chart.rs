//! Curves with axes and a legend.

use leptos::prelude::*;
use warpscope_charts::Margins;
use warpscope_charts::curves::{Chart, Series};

use super::color::{series_color, swatch};
use super::plot::{Plot, Zoom};

/// Fills its parent.
#[component]
pub fn LineChart(#[prop(into)] label: Signal<String>, #[prop(into)] chart: Signal<Chart>) -> AnyView {
    let chart = Memo::new(move |_| chart.get());
    let legend = move || {
        let entry = |(index, series): (usize, &Series)| swatch(&series_color(index), series.name.clone());
        chart.read().series.iter().enumerate().map(entry).collect_view()
    };
    view! {
        <div class="chart">
            <div class="legend">{legend}</div>
            <Plot
                label
                extent=Memo::new(move |_| chart.read().extent())
                margins=Margins::AXES
                zoom=Zoom::X
                draw=move |painter| chart.read().draw(painter)
                tooltip=Callback::new(move |(x, _)| chart.read_untracked().describe(x))
            />
        </div>
    }
    .into_any()
}
