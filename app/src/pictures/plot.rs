//! A script's `[Plot]`: an array as curves.

use leptos::prelude::*;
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
    let element = Memo::new(move |_| elements(&path.read_value()));
    let words = run::watch(run::Subject::Run, move || {
        run::state().screens.track();
        let stride = element.get()?.ty.stride();
        Some(ReadOutput {
            name: path.get_value(),
            words: 0..Chart::MOST_POINTS.saturating_mul(stride).div_ceil(4),
        })
    });
    let chart = Signal::derive(move || match (element.get(), words.get()) {
        (Some(element), Some(Ok(words))) => figure.chart(&x_title, &element, &words.0, units::system()),
        _ => Chart::default(),
    });

    let tools = view! { <span class="spacer"></span> {arrays::save_menu(path.get_value(), None)} };
    let body = view! { <LineChart label=format!("Plot of {label}") chart /> };
    frame("curves", label, tools.into_any(), body.into_any())
}
