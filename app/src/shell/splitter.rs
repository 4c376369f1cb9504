//! A handle on the edge of a pane that resizes it, by pointer or arrow keys.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, PointerEvent};

use crate::widgets;

/// How far an arrow key moves the handle.
const KEY_PIXELS: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Left,
    Right,
    Top,
    Bottom,
}

/// Sets `--size` on the element that holds it, as a share of that element's parent. The browser remembers it by `name`.
pub fn splitter(name: &'static str, label: &'static str, edge: Edge) -> AnyView {
    let remembered = widgets::remembered(&storage_key(name)).and_then(|text| text.parse().ok());
    let splitter = Splitter { name, edge, handle: NodeRef::new(), percent: RwSignal::new(remembered) };
    Effect::new(move || splitter.size_pane());
    view! {
        <div
            node_ref=splitter.handle
            class=format!("splitter {edge:?}").to_lowercase()
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if matches!(edge, Edge::Left | Edge::Right) { "vertical" } else { "horizontal" }
            aria-valuenow=move || splitter.percent.get().unwrap_or(40.0).round()
            on:pointerdown=move |event| splitter.grab(&event)
            on:pointermove=move |event| splitter.drag(&event)
            on:keydown=move |event| splitter.nudge(&event)
            on:dblclick=move |_| splitter.reset()
        ></div>
    }
    .into_any()
}

fn storage_key(name: &str) -> String {
    format!("pane-{name}")
}

#[derive(Clone, Copy)]
struct Splitter {
    name: &'static str,
    edge: Edge,
    handle: NodeRef<Div>,
    /// `None` leaves the size to the style sheet.
    percent: RwSignal<Option<f64>>,
}

impl Splitter {
    fn pane(self) -> Option<HtmlElement> {
        self.handle.get_untracked()?.parent_element()?.dyn_into().ok()
    }

    fn size_pane(self) {
        self.handle.track();
        let size = self.percent.get().map_or(String::new(), |percent| format!("{percent}%"));
        if let Some(pane) = self.pane() {
            _ = pane.style().set_property("--size", &size);
        }
    }

    fn move_to(self, x: f64, y: f64) {
        let Some(pane) = self.pane() else { return };
        let Some(parent) = pane.parent_element() else { return };
        let pane = pane.get_bounding_client_rect();
        let parent = parent.get_bounding_client_rect();
        let share = match self.edge {
            Edge::Left => (pane.right() - x) / parent.width(),
            Edge::Right => (x - pane.left()) / parent.width(),
            Edge::Top => (pane.bottom() - y) / parent.height(),
            Edge::Bottom => (y - pane.top()) / parent.height(),
        };

        let percent = (share * 100.0).clamp(4.0, 90.0);
        self.percent.set(Some(percent));
        widgets::remember(&storage_key(self.name), &percent.to_string());
    }

    fn grab(self, event: &PointerEvent) {
        event.prevent_default();
        if let Some(handle) = self.handle.get_untracked() {
            _ = handle.set_pointer_capture(event.pointer_id());
        }
    }

    fn drag(self, event: &PointerEvent) {
        let is_held =
            self.handle.get_untracked().is_some_and(|handle| handle.has_pointer_capture(event.pointer_id()));
        if is_held {
            self.move_to(event.client_x().into(), event.client_y().into());
        }
    }

    fn nudge(self, event: &KeyboardEvent) {
        let pixels = match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => -KEY_PIXELS,
            "ArrowRight" | "ArrowDown" => KEY_PIXELS,
            _ => return,
        };
        if let Some(handle) = self.handle.get_untracked() {
            // Both coordinates move, and the edge decides which one counts.
            let area = handle.get_bounding_client_rect();
            self.move_to(area.x() + area.width() / 2.0 + pixels, area.y() + area.height() / 2.0 + pixels);
        }
    }

    fn reset(self) {
        self.percent.set(None);
        widgets::remember(&storage_key(self.name), "");
    }
}
