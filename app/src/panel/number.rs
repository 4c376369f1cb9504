//! A number's box and slider, in its format and in the chosen system of units.

use leptos::html::Input;
use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::format::{self, Number};
use warpscope_data::units;
use warpscope_protocol::panel::NumberStyle;
use web_sys::KeyboardEvent;

use super::editors::{self, Bound};
use super::model::model;

/// The places of a logarithmic slider.
const LOG_STEPS: f64 = 200.0;

pub fn shown_unit(unit: &str) -> String {
    units::shown_in(unit, model().units.get())
}

/// A value in `unit`, in the unit that is shown for it.
pub fn shown_value(number: f64, unit: &str) -> f64 {
    units::convert(number, unit, &shown_unit(unit)).unwrap_or(number)
}

fn significant(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// As the box shows it, without the unit.
pub fn spell(style: &NumberStyle, number: f64) -> String {
    let shown = shown_value(number, &style.unit);
    let number = match style {
        _ if shown != number => Number::Double(significant(shown, 6)),
        NumberStyle { is_whole: true, .. } if style.limits[0] == f64::from(i32::MIN) => {
            Number::Int(number as i32)
        }
        NumberStyle { is_whole: true, .. } => Number::Long(number as i64),
        NumberStyle { is_single: true, .. } => Number::Single(number as f32),
        _ => Number::Double(number),
    };
    format::number(number, &style.format).or_else(|_| format::number(number, "")).unwrap_or_default()
}

fn to_json(style: &NumberStyle, number: f64) -> Json {
    match style {
        NumberStyle { is_whole: true, .. } => (number as i64).into(),
        NumberStyle { is_single: true, .. } => (number as f32).to_string().parse().unwrap_or(number).into(),
        _ => number.into(),
    }
}

/// The value of what was typed, or why it is refused.
pub fn parse(style: &NumberStyle, typed: &str) -> Result<Json, String> {
    // Whatever the format puts around the digits may be typed too.
    let sample = spell(style, 1_111_111.0);
    let around = |text: Option<&str>| text.unwrap_or("").trim().to_owned();
    let mut pieces = sample.split(|it: char| it.is_ascii_digit());
    let (before, after) = (around(pieces.next()), around(pieces.next_back()));
    let (shown, mut text) = (shown_unit(&style.unit), typed.trim().to_owned());
    if style.format.starts_with(['X', 'x']) {
        text = format!("0x{}", text.trim_start_matches("0x"));
    } else if style.format.starts_with(['B', 'b']) && style.format[1..].bytes().all(|it| it.is_ascii_digit())
    {
        text = format!("0b{}", text.trim_start_matches("0b"));
    } else if !style.format.contains(",,") {
        text = text.trim_start_matches(&before).trim_end_matches(&after).to_owned()
            + if after == "%" { "%" } else { "" };
    }
    let number = units::parse_quantity(&text, &shown, &style.unit, sample.contains(','))?;
    // A limit in another unit is shown rounded, and what is shown must be accepted.
    let is_near = |limit: &f64| shown != style.unit && (number - limit).abs() <= limit.abs() * 1e-5;
    let number = style.limits.into_iter().find(is_near).unwrap_or(number);
    let number = if style.is_whole && shown != style.unit { number.round() } else { number };
    let with_unit = |number| format!("{} {shown}", spell(style, number)).trim_end().to_owned();
    style.check(number, &with_unit).map_err(|problem| format!("`{}` {problem}", typed.trim()))?;
    Ok(to_json(style, number))
}

/// A slider's own scale: even steps, whatever the values do.
struct Track<'a>(&'a NumberStyle);

impl Track<'_> {
    fn place(&self, number: f64) -> f64 {
        let [low, high] = self.0.limits;
        match self.0 {
            NumberStyle { pow2: true, .. } => number.max(if self.0.is_whole { 1.0 } else { 1e-9 }).log2(),
            NumberStyle { log: true, .. } => (number / low).ln() / (high / low).ln() * LOG_STEPS,
            _ => number,
        }
    }

    fn ends(&self) -> [f64; 2] {
        let [low, high] = self.0.limits.map(|limit| self.place(limit));
        if self.0.pow2 { [low.ceil(), high.floor()] } else { [low, high] }
    }

    fn step(&self) -> f64 {
        let [low, high] = self.0.limits;
        match self.0 {
            NumberStyle { pow2: true, .. } | NumberStyle { log: true, .. } => 1.0,
            NumberStyle { step: Some(step), .. } => *step,
            NumberStyle { is_whole: false, .. } if high - low < 1e30 => {
                significant(10f64.powf(((high - low) / 80.0).log10().floor()), 1)
            }
            _ => 1.0,
        }
    }

    fn number(&self, place: f64) -> f64 {
        let [low, high] = self.0.limits;
        let number = match self.0 {
            NumberStyle { pow2: true, .. } => return place.clamp(self.ends()[0], self.ends()[1]).exp2(),
            NumberStyle { log: true, .. } => significant(low * (high / low).powf(place / LOG_STEPS), 3),
            _ => significant(place, 12),
        };
        if self.0.is_whole { number.round() } else { number }.max(low).min(high)
    }

    /// The next value up or down.
    fn beside(&self, number: f64, direction: f64) -> f64 {
        let mut values = (1..=LOG_STEPS as u32)
            .map(|steps| self.number(self.place(number) + direction * self.step() * f64::from(steps)));
        values.find(|it| *it != number).unwrap_or(number)
    }
}

pub fn view(style: NumberStyle, name: String, bound: Bound, problem: RwSignal<Option<String>>) -> AnyView {
    let (has_slider, has_unit) = (style.has_slider && !bound.read_only, !style.unit.is_empty());
    let style = StoredValue::new(style);
    let number = move || bound.value.with(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()));
    let text = move || number().map_or(String::new(), |number| spell(&style.read_value(), number));
    let unit = move || shown_unit(&style.read_value().unit);
    let unit_view = has_unit.then(|| view! { <span class="unit dim">{unit}</span> });
    if bound.read_only {
        return editors::reading(name, move || format!("{} {}", text(), unit()).trim_end().into());
    }
    let set = move |number: f64| {
        problem.set(None);
        bound.set.run(to_json(&style.read_value(), number));
    };
    let step = move |direction: f64| {
        set(Track(&style.read_value()).beside(untrack(number).unwrap_or(0.0), direction))
    };
    let (input, is_typing) = (NodeRef::<Input>::new(), RwSignal::new(false));
    // A running program may change the value, but not under the user's fingers.
    Effect::new(move || {
        let text = text();
        input.get().filter(|_| !is_typing.get()).inspect(|input| input.set_value(&text));
    });
    let commit = move |event| {
        let value = untrack(|| parse(&style.read_value(), &event_target_value(&event)));
        is_typing.set(false);
        problem.set(value.map(|value| bound.set.run(value)).err());
    };
    let on_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowUp" => step(1.0),
            "ArrowDown" => step(-1.0),
            "Escape" => problem.set(None),
            _ => return,
        }
        event.prevent_default();
        is_typing.set(false);
    };
    let slider = has_slider.then(|| {
        let ([low, high], pitch) = style.with_value(|it| (Track(it).ends(), Track(it).step()));
        // On a logarithmic scale several places round to one whole number, so a key goes by values.
        let on_key = move |event: KeyboardEvent| {
            let direction = match event.key().as_str() {
                "ArrowRight" | "ArrowUp" => 1.0,
                "ArrowLeft" | "ArrowDown" => -1.0,
                _ => return,
            };
            event.prevent_default();
            step(direction);
        };
        view! {
            <input
                type="range"
                aria-label=name.clone()
                aria-valuetext=move || format!("{} {}", text(), unit())
                min=low
                max=high
                step=pitch
                prop:value=move || Track(&style.read_value()).place(number().unwrap_or(0.0))
                on:input=move |event| set(Track(&style.read_value()).number(event_target_value(&event).parse().unwrap_or(low)))
                on:keydown=on_key
            />
        }
    });
    view! {
        {slider}
        <input
            type="text"
            class="number"
            node_ref=input
            aria-label=name
            aria-invalid=move || problem.read().is_some().then_some("true")
            autocomplete="off"
            spellcheck="false"
            on:input=move |_| is_typing.set(true)
            on:change=commit
            on:blur=move |_| _ = is_typing.try_set(false)
            on:keydown=on_key
        />
        {unit_view}
    }
    .into_any()
}
