//! Colours for numbers and series. Every other colour is a token of `static/css/tokens.css`.

use leptos::prelude::*;

use super::text::short_number;

/// Maps numbers to colours that get steadily lighter, so that it reads without colour vision too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    pub low: f64,
    pub high: f64,
}

const STOPS: [[u8; 3]; 6] =
    [[40, 26, 92], [56, 78, 150], [36, 132, 156], [52, 180, 128], [164, 214, 72], [252, 234, 92]];

impl Ramp {
    /// For NaN and the infinities.
    pub const NOT_FINITE: [u8; 4] = [255, 56, 168, 255];

    /// From the least to the greatest finite number.
    pub fn over(numbers: impl IntoIterator<Item = f64>) -> Self {
        let finite = numbers.into_iter().filter(|it| it.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        if low > high { Self { low: 0.0, high: 0.0 } } else { Self { low, high } }
    }

    pub fn rgba(self, number: f64) -> [u8; 4] {
        if !number.is_finite() {
            return Self::NOT_FINITE;
        }
        let share = if self.high > self.low { (number - self.low) / (self.high - self.low) } else { 0.0 };
        let at = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
        let stop = (at as usize).min(STOPS.len() - 2);
        let mix = |channel: usize| {
            let (from, to) = (f64::from(STOPS[stop][channel]), f64::from(STOPS[stop + 1][channel]));
            (from + (to - from) * (at - stop as f64)) as u8
        };
        [mix(0), mix(1), mix(2), 255]
    }
}

pub fn css([red, green, blue, alpha]: [u8; 4]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}")
}

/// The token for one of many things that differ only in kind: streams, lines, curves.
pub fn series_color(index: usize) -> String {
    format!("--series-{}", index % 8)
}

/// An entry of a legend. The colour is a token or any CSS colour.
pub fn swatch(color: &str, label: impl Into<String>) -> AnyView {
    let color = if color.starts_with("--") { format!("var({color})") } else { color.into() };
    view! { <span class="swatch"><i style:background=color></i> {label.into()}</span> }.into_any()
}

pub fn ramp_legend(ramp: Ramp) -> AnyView {
    let stops = STOPS.map(|[red, green, blue]| css([red, green, blue, 255])).join(",");
    view! {
        <span class="swatch ramp">
            {short_number(ramp.low)} <i style:background=format!("linear-gradient(90deg,{stops})")></i>
            {short_number(ramp.high)}
        </span>
    }
    .into_any()
}
