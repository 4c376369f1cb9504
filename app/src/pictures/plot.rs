//! A script's `[Plot]`: an array as curves.

use leptos::prelude::*;
use warpscope_base::layout::Type;
use warpscope_protocol::panel::Figure;
use warpscope_protocol::run::ReadOutput;

use super::frame::frame;
use crate::fields::elements;
use crate::forms::units;
use crate::widgets::{Chart, LineChart};
use crate::{arrays, run};

/// `x_title` is empty where the script gives none.
pub fn view(figure: Figure, x_title: String) -> AnyView {
    let label = figure.label.clone();
    let path = StoredValue::new(figure.path.clone());
    let element = Memo::new(move |_| elements(&path.read_value()).map(|elements| elements.ty));
    let words = run::watch(run::Subject::Run, move || {
        run::state().screens.track();
        let words_per_element = element.get()?.stride() / 4;
        Some(ReadOutput {
            name: path.get_value(),
            words: 0..Chart::MOST_POINTS.saturating_mul(words_per_element),
        })
    });
    let chart = Signal::derive(move || match (element.get(), words.get()) {
        (Some(element), Some(Ok(words))) => chart(&figure, &x_title, &element, &words.0),
        _ => Chart::default(),
    });

    let tools = view! { <span class="spacer"></span> {arrays::save_menu(path.get_value(), None)} };
    let body = view! { <LineChart label=format!("Plot of {label}") chart /> };
    frame("curves", label, tools.into_any(), body.into_any())
}

/// In the units that the user has chosen.
fn chart(figure: &Figure, x_title: &str, element: &Type, words: &[u32]) -> Chart {
    let mut chart = Chart::of_array(&figure.label, x_title, element, words);
    // Every conversion of units is a straight line, so two values give it for all the points.
    let [zero, one] = [0.0, 1.0].map(|number| units::shown_value(number, &figure.unit));
    for (_, y) in chart.series.iter_mut().flat_map(|series| &mut series.points) {
        *y = zero + *y * (one - zero);
    }
    Chart { y_title: units::with_unit(&figure.label, &figure.unit), ..chart }
}
