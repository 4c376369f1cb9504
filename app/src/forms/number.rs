//! A number's box and slider.

use leptos::html::Input;
use leptos::prelude::*;
use warpscope_protocol::panel::NumberStyle;
use web_sys::KeyboardEvent;

use super::bound::{Bound, Problem};
use super::line::reading;
use super::slider_scale::SliderScale;
use super::{number_text, units};

pub fn view(style: NumberStyle, name: String, bound: Bound, problem: Problem) -> AnyView {
    let has_slider = style.has_slider;
    let has_unit = !style.unit.is_empty();
    let editor = NumberEditor { style: StoredValue::new(style), bound, problem };
    if bound.read_only {
        return reading(name, move || editor.text_and_unit().trim_end().into());
    }

    let slider = has_slider.then(|| editor.slider(name.clone()));
    let unit = has_unit.then(|| view! { <span class="unit dim">{move || editor.unit()}</span> });
    view! { {slider} {editor.text_box(name)} {unit} }.into_any()
}

#[derive(Clone, Copy)]
struct NumberEditor {
    style: StoredValue<NumberStyle>,
    bound: Bound,
    problem: Problem,
}

impl NumberEditor {
    /// JSON holds NaN and the infinities as strings.
    fn number(self) -> Option<f64> {
        self.bound.value.with(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()))
    }

    fn large_integer(self) -> Option<i128> {
        number_text::large_integer(&self.style.read_value(), &self.bound.value.read())
    }

    fn text(self) -> String {
        if let Some(integer) = self.large_integer()
            && self.style.read_value().format.is_empty()
        {
            return integer.to_string();
        }
        self.number().map_or(String::new(), |number| number_text::spell(&self.style.read_value(), number))
    }

    fn unit(self) -> String {
        units::shown_unit(&self.style.read_value().unit)
    }

    fn text_and_unit(self) -> String {
        format!("{} {}", self.text(), self.unit())
    }

    fn with_scale<T>(self, read: impl FnOnce(SliderScale) -> T) -> T {
        read(SliderScale(&self.style.read_value()))
    }

    fn set(self, number: f64) {
        self.problem.set(None);
        self.bound.set.run(number_text::to_json(&self.style.read_value(), number));
    }

    /// Goes to the next number up (1) or down (-1).
    fn nudge(self, direction: f64) {
        if let Some(integer) = untrack(|| self.large_integer()) {
            let next =
                number_text::large_integer_to_json(&self.style.read_value(), integer + direction as i128);
            return self.bound.set_or_refuse(next, self.problem);
        }
        let number = untrack(|| self.number()).unwrap_or(0.0);
        self.set(self.with_scale(|scale| scale.next_number(number, direction)));
    }

    fn text_box(self, name: String) -> impl IntoView {
        let input = NodeRef::<Input>::new();
        let is_typing = RwSignal::new(false);
        // A running program may change the value, but not under the user's fingers.
        Effect::new(move || {
            let text = self.text();
            if let Some(input) = input.get()
                && !is_typing.get()
            {
                input.set_value(&text);
            }
        });

        let commit = move |event| {
            let typed = untrack(|| number_text::parse(&self.style.read_value(), &event_target_value(&event)));
            is_typing.set(false);
            self.bound.set_or_refuse(typed, self.problem);
        };
        let on_key = move |event: KeyboardEvent| {
            match event.key().as_str() {
                "ArrowUp" => self.nudge(1.0),
                "ArrowDown" => self.nudge(-1.0),
                "Escape" => self.problem.set(None),
                _ => return,
            }
            event.prevent_default();
            is_typing.set(false);
        };
        view! {
            <input
                type="text"
                class="number"
                node_ref=input
                aria-label=name
                aria-invalid=move || self.problem.read().is_some().then_some("true")
                autocomplete="off"
                spellcheck="false"
                on:input=move |_| is_typing.set(true)
                on:change=commit
                on:blur=move |_| _ = is_typing.try_set(false)
                on:keydown=on_key
            />
        }
    }

    fn slider(self, name: String) -> impl IntoView {
        let [first, last] = self.with_scale(|scale| scale.ends());
        let position = move || self.with_scale(|scale| scale.position(self.number().unwrap_or(0.0)));
        let drag = move |event| {
            let position = event_target_value(&event).parse().unwrap_or(first);
            self.set(self.with_scale(|scale| scale.number(position)));
        };
        // The browser's own keys go by positions, and would stick where several round to one number.
        let on_key = move |event: KeyboardEvent| {
            let direction = match event.key().as_str() {
                "ArrowRight" | "ArrowUp" => 1.0,
                "ArrowLeft" | "ArrowDown" => -1.0,
                _ => return,
            };
            event.prevent_default();
            self.nudge(direction);
        };
        view! {
            <input
                type="range"
                aria-label=name
                aria-valuetext=move || self.text_and_unit()
                min=first
                max=last
                step=self.with_scale(|scale| scale.step())
                prop:value=position
                on:input=drag
                on:keydown=on_key
            />
        }
    }
}
