//! The colours of charts, as CSS for the legends beside them.

use leptos::prelude::*;
use warpscope_charts::color::{GRADIENT, opaque};
use warpscope_charts::{Ramp, Rgba, Theme, short_number};

pub fn css([red, green, blue, alpha]: Rgba) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}")
}

/// The token of [`Theme::series`].
pub fn series_color(index: usize) -> String {
    format!("--series-{}", index % Theme::SERIES)
}

/// An entry of a legend. The colour is a token or any CSS colour.
pub fn swatch(color: &str, label: impl Into<String>) -> AnyView {
    let color = if color.starts_with("--") { format!("var({color})") } else { color.into() };
    view! { <span class="swatch"><i style:background=color></i> {label.into()}</span> }.into_any()
}

pub fn ramp_legend(ramp: Ramp) -> AnyView {
    let stops = GRADIENT.map(|stop| css(opaque(stop))).join(",");
    view! {
        <span class="swatch ramp">
            {short_number(ramp.low)} <i style:background=format!("linear-gradient(90deg,{stops})")></i>
            {short_number(ramp.high)}
        </span>
    }
    .into_any()
}
