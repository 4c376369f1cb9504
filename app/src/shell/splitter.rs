//! A handle on the edge of a pane that resizes it, by pointer or arrow keys.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, PointerEvent};

use crate::widgets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Left,
    Right,
    Top,
    Bottom,
}

/// Sets `--size` on the element that holds it, as a share of that element's parent.
pub fn splitter(name: &'static str, label: &'static str, edge: Edge) -> AnyView {
    let handle = NodeRef::<Div>::new();
    let key = move || format!("pane-{name}");
    let percent = RwSignal::new(widgets::remembered(&key()).and_then(|it| it.parse::<f64>().ok()));
    let pane = move || handle.get_untracked()?.parent_element()?.dyn_into::<HtmlElement>().ok();
    Effect::new(move || {
        handle.track();
        let size = percent.get().map_or(String::new(), |it| format!("{it}%"));
        pane().inspect(|pane| _ = pane.style().set_property("--size", &size));
    });
    let move_to = move |x: f64, y: f64| {
        let Some((pane, parent)) = pane().and_then(|it| Some((it.clone(), it.parent_element()?))) else {
            return;
        };
        let (pane, parent) = (pane.get_bounding_client_rect(), parent.get_bounding_client_rect());
        let share = match edge {
            Edge::Left => (pane.right() - x) / parent.width(),
            Edge::Right => (x - pane.left()) / parent.width(),
            Edge::Top => (pane.bottom() - y) / parent.height(),
            Edge::Bottom => (y - pane.top()) / parent.height(),
        };
        let size = (share * 100.0).clamp(4.0, 90.0);
        percent.set(Some(size));
        widgets::remember(&key(), &size.to_string());
    };
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        handle.get_untracked().inspect(|it| _ = it.set_pointer_capture(event.pointer_id()));
    };
    let drag = move |event: PointerEvent| {
        if handle.get_untracked().is_some_and(|it| it.has_pointer_capture(event.pointer_id())) {
            move_to(event.client_x().into(), event.client_y().into());
        }
    };
    let nudge = move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -24.0,
            "ArrowRight" | "ArrowDown" => 24.0,
            _ => return,
        };
        if let Some(at) = handle.get_untracked().map(|it| it.get_bounding_client_rect()) {
            move_to(at.x() + at.width() / 2.0 + step, at.y() + at.height() / 2.0 + step);
        }
    };
    let reset = move |_| {
        percent.set(None);
        widgets::remember(&key(), "");
    };
    view! {
        <div
            node_ref=handle
            class=format!("splitter {edge:?}").to_lowercase()
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if matches!(edge, Edge::Left | Edge::Right) { "vertical" } else { "horizontal" }
            aria-valuenow=move || percent.get().unwrap_or(40.0).round()
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
            on:dblclick=reset
        ></div>
    }
    .into_any()
}
