//! An array as curves. A `float2` is a point. Any other element gives a curve for each of its numbers, over its index.

use leptos::prelude::*;
use warpscope_base::layout::{Leaf, Type};
use warpscope_protocol::panel::Figure;
use warpscope_protocol::run::ReadOutput;

use super::frame::frame;
use crate::fields::elements;
use crate::forms::units;
use crate::widgets::{Chart, LineChart, Series};
use crate::{arrays, run};

const MAX_CURVES: usize = 8;
/// Of one curve.
const MAX_POINTS: u32 = 1 << 20;

/// `x_title` is empty where the script gives none.
pub fn view(figure: Figure, x_title: String) -> AnyView {
    let label = figure.label.clone();
    let path = StoredValue::new(figure.path.clone());
    let element = Memo::new(move |_| elements(&path.read_value()).map(|elements| elements.ty));
    let words = run::watch(run::Subject::Run, move || {
        run::state().screens.track();
        let words_per_element = element.get()?.stride() / 4;
        Some(ReadOutput { name: path.get_value(), words: 0..MAX_POINTS.saturating_mul(words_per_element) })
    });
    let chart = Signal::derive(move || match (element.get(), words.get()) {
        (Some(element), Some(Ok(words))) => chart(&figure, &x_title, &element, &words.0),
        _ => Chart::default(),
    });

    let tools = view! { <span class="spacer"></span> {arrays::save_menu(path.get_value(), None)} };
    let body = view! { <LineChart label=format!("Plot of {label}") chart /> };
    frame("curves", label, tools.into_any(), body.into_any())
}

fn chart(figure: &Figure, x_title: &str, element: &Type, words: &[u32]) -> Chart {
    let mut y_leaves = element.leaves(MAX_CURVES);
    let is_point = matches!(element, Type::Vector { size: 2, .. });
    let x_leaf = if is_point { Some(y_leaves.remove(0)) } else { None };

    // Every conversion of units is a straight line, so two values give it for all the points.
    let [zero, one] = [0.0, 1.0].map(|number| units::shown_value(number, &figure.unit));
    let curve = |y_leaf: &Leaf| {
        let point = |(index, element_words): (u32, &[u32])| {
            let read = |leaf: &Leaf| leaf.scalar.number(leaf.scalar.load(element_words, leaf.offset));
            let x = x_leaf.as_ref().map_or(index.into(), read);
            (x, zero + read(y_leaf) * (one - zero))
        };
        let name = if y_leaves.len() == 1 { &figure.label } else { y_leaf.path.trim_start_matches('.') };
        let points = (0..).zip(words.chunks(element.stride() as usize / 4)).map(point).collect();
        Series { name: name.into(), points }
    };

    let x_title = match x_title {
        "" if is_point => "x",
        "" => "index",
        given => given,
    };
    Chart {
        series: y_leaves.iter().map(curve).collect(),
        x_title: x_title.into(),
        y_title: units::with_unit(&figure.label, &figure.unit),
        ..Chart::default()
    }
}
