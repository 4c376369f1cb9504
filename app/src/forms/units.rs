//! The system of units in which the user has chosen to see numbers. All that reads it is tracked.

use std::sync::LazyLock;

use leptos::prelude::*;
use warpscope_data::units::{self, System};

use super::line::Line;

static CHOSEN: LazyLock<ArcRwSignal<System>> = LazyLock::new(ArcRwSignal::default);

pub fn system() -> System {
    CHOSEN.get()
}

/// The unit that is shown for one that the program names.
pub fn shown_unit(unit: &str) -> String {
    units::shown_in(unit, CHOSEN.get())
}

/// A value in `unit`, in the unit that is shown for it. One in a unit that is not known stays as it is.
pub fn shown_value(number: f64, unit: &str) -> f64 {
    units::shown_value(number, unit, CHOSEN.get())
}

/// "speed (m/s)".
pub fn with_unit(label: &str, unit: &str) -> String {
    units::with_unit(label, unit, CHOSEN.get())
}

/// Whether the choice makes any difference to this unit.
pub fn depends_on_system(unit: &str) -> bool {
    [System::Si, System::Us].into_iter().any(|system| units::shown_in(unit, system) != unit)
}

pub fn switch() -> AnyView {
    let choice = |(system, label): (System, &'static str)| {
        let is_chosen = move || CHOSEN.get() == system;
        let choose = move |_| CHOSEN.set(system);
        view! { <label><input type="radio" name="units" prop:checked=is_chosen on:change=choose /> {label}</label> }
    };
    let choices = [(System::AsWritten, "As written"), (System::Si, "SI"), (System::Us, "US")].map(choice);
    let switch = view! { <div class="segmented" role="radiogroup" aria-label="Units">{choices}</div> };
    Line::new("Units").around(switch.into_any())
}
