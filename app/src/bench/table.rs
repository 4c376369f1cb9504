//! The results, a row each.

use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_protocol::bench::{Results, Timing};

use crate::widgets::{icon, icons, prose, short_number};

/// Three digits, whatever the size: a batch resolves less than the timer does.
pub fn time(milliseconds: f64) -> String {
    let (number, unit) = match milliseconds {
        ..1.0 => (milliseconds * 1e3, "µs"),
        ..1e3 => (milliseconds, "ms"),
        _ => (milliseconds / 1e3, "s"),
    };
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 2.0) as usize;
    format!("{number:.decimals$} {unit}")
}

const TIME_COLUMNS: [&str; 4] = ["Kernel time", "Spread", "Compile", "Transfer"];
/// Shown only where operations have been counted.
const RATE_COLUMNS: [&str; 3] = ["GFLOP/s", "GB/s", "Of roof"];

/// A stale result is verified for a program that is no longer the one on the screen.
pub fn view(results: &Results, is_stale: bool) -> AnyView {
    let has_rates = results.0.iter().any(|timing| timing.operations > 0.0);
    let mut titles = TIME_COLUMNS.to_vec();
    if has_rates {
        titles.extend(RATE_COLUMNS);
    }
    let rows = results.0.iter().map(|timing| row(results, timing, has_rates, is_stale)).collect_view();
    view! {
        <table class="data" aria-label="Results">
            <thead>
                <tr>
                    <th>"Name"</th>
                    <th>"Size"</th>
                    {titles.into_iter().map(|title| view! { <th class="number">{title}</th> }).collect_view()}
                    <th>"Output"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
        <p class="dim padded">
            "Kernel time is the median of one repetition, and the spread is half the distance between the quartiles. "
            "A result counts only when its output is verified. Point at a row for its method and formula."
        </p>
    }
    .into_any()
}

fn row(results: &Results, timing: &Timing, has_rates: bool, is_stale: bool) -> AnyView {
    let spread_percent = 50.0 * (timing.high_ms - timing.low_ms) / timing.median_ms.max(1e-9);
    let mut figures = vec![
        Some(time(timing.median_ms)),
        Some(format!("±{spread_percent:.1}%")),
        timing.compile_ms.map(time),
        timing.transfer_ms.map(time),
    ];
    if has_rates {
        figures.push(timing.gflops().map(short_number));
        figures.push(timing.gigabytes_per_second().map(short_number));
        figures.push(results.share_of_roof(timing).map(|share| format!("{:.0}%", share * 100.0)));
    }
    let (class, sign, verdict) = if is_stale {
        ("dim", icons::INFO, "Of an earlier version".into())
    } else if !timing.verified {
        ("error", icons::ERROR, format!("Not verified: {}", timing.verification))
    } else if results.is_suspect(timing) {
        ("warning", icons::WARNING, "Suspect: above the measured roof".into())
    } else {
        ("good", icons::CHECK, format!("Verified: {}", timing.verification))
    };
    view! {
        <tr title=method(timing) class:unverified=!timing.verified>
            <th scope="row">{timing.name.clone()} " " <span class="dim">{timing.version.clone()}</span></th>
            <td>{timing.size.clone()}</td>
            {figures.into_iter().map(|figure| view! { <td class="number">{figure}</td> }).collect_view()}
            <td class=class>{icon(sign)} " " {prose(&verdict)}</td>
        </tr>
    }
    .into_any()
}

fn method(timing: &Timing) -> String {
    let Timing { adapter, samples, batch, timer, formula, .. } = timing;
    let launches = count(timing.launches, "launch");
    let quartiles = format!("{} and {}", time(timing.low_ms), time(timing.high_ms));
    format!(
        "{adapter}\nMedian of {samples} samples of {batch} repetitions of {launches}, by {timer}; quartiles {quartiles}\n{formula}"
    )
}
