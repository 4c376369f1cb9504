//! Numbers and messages as people read them.

use leptos::prelude::*;

/// About four digits, for an axis or a legend: "0.25", "1500", "2.5M", "1.2e-7".
pub fn short_number(number: f64) -> String {
    let four_digits = |number: f64| {
        let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 7.0) as i32;
        ((number * 10f64.powi(decimals)).round() / 10f64.powi(decimals)).to_string()
    };
    match number.abs() {
        0.0 => "0".into(),
        1e-4..1e5 => four_digits(number),
        1e5..1e6 => four_digits(number / 1e3) + "k",
        1e6..1e9 => four_digits(number / 1e6) + "M",
        1e9..1e12 => four_digits(number / 1e9) + "G",
        _ => format!("{number:.1e}"),
    }
}

/// A message, with what stands in backticks set as code. It all stays text.
pub fn prose(message: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| {
        let is_in_backticks = index % 2 == 1;
        if is_in_backticks {
            view! { <code>{part.to_owned()}</code> }.into_any()
        } else {
            part.to_owned().into_any()
        }
    };
    message.split('`').enumerate().map(part).collect_view().into_any()
}

/// What a pane says while it has nothing to show, which should be how to get something.
pub fn empty(message: &str) -> AnyView {
    view! { <p class="empty"><span>{prose(message)}</span></p> }.into_any()
}
