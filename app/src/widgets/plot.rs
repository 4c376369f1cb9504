//! A canvas that fills its parent, stays sharp, zooms, pans, and has a tooltip.

use std::rc::Rc;

use leptos::html::Canvas;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::icons::{self, icon_button};
use super::painter::{Margins, Painter, Viewport};
use super::theme;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zoom {
    #[default]
    None,
    X,
    Both,
    /// The wheel zooms x, and with Shift y.
    Each,
}

/// Draws again whenever a signal that `draw` read changes. The wheel or `+` and `-` zoom, dragging or the
/// arrow keys pan, and a double click or `0` shows everything.
#[component]
pub fn Plot(
    /// What it shows, for a screen reader.
    #[prop(into)]
    label: Signal<String>,
    /// All the data.
    #[prop(into)]
    extent: Signal<Viewport>,
    draw: impl Fn(&Painter) + 'static,
    #[prop(optional)] margins: Margins,
    #[prop(optional)] zoom: Zoom,
    /// The part in view; `None` for all.
    #[prop(optional)]
    view: Option<RwSignal<Option<Viewport>>>,
    /// Receives the size of the data's area, in CSS pixels.
    #[prop(optional)]
    size: Option<RwSignal<(f64, f64)>>,
    /// Text for a point of data. It may have several lines.
    #[prop(optional, into)]
    tooltip: Option<Callback<(f64, f64), Option<String>>>,
    #[prop(optional, into)] on_click: Option<Callback<(f64, f64)>>,
    /// For saving the picture.
    #[prop(optional)]
    canvas: NodeRef<Canvas>,
) -> AnyView {
    let (view, size) = (view.unwrap_or_default(), size.unwrap_or_default());
    Surface { extent, margins, zoom, view, size, canvas }.build(label, Rc::new(draw), tooltip, on_click)
}

#[derive(Clone, Copy)]
struct Surface {
    extent: Signal<Viewport>,
    margins: Margins,
    zoom: Zoom,
    view: RwSignal<Option<Viewport>>,
    size: RwSignal<(f64, f64)>,
    canvas: NodeRef<Canvas>,
}

/// Scales `from..to` about a share of its length and shifts it by another, within `all`.
fn adjust((from, to): (f64, f64), all: (f64, f64), scale: f64, about: f64, shift: f64) -> (f64, f64) {
    let whole = all.1 - all.0;
    let (start, length) = ((from - all.0) / whole, (to - from) / whole);
    let scaled = (length * scale).clamp(1e-9, 1.0);
    let start = (start + (length - scaled) * about + shift * scaled).clamp(0.0, 1.0 - scaled);
    if start.is_finite() { (all.0 + start * whole, all.0 + (start + scaled) * whole) } else { all }
}

impl Surface {
    fn shown(self) -> Viewport {
        self.view.get().unwrap_or_else(|| self.extent.get())
    }

    /// Where the pointer is, as shares of the data's area.
    fn shares(self, event: &MouseEvent) -> (f64, f64) {
        let (width, height) = self.size.get_untracked();
        let x = f64::from(event.offset_x()) - self.margins.left;
        (x / width, (f64::from(event.offset_y()) - self.margins.top) / height)
    }

    fn point(self, event: &MouseEvent) -> Option<(f64, f64)> {
        let ((x, y), view) = (self.shares(event), untrack(|| self.shown()));
        let is_inside = (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y);
        is_inside.then(|| (view.left + x * view.width(), view.top + y * view.height()))
    }

    fn adjust(self, scale: (f64, f64), about: (f64, f64), shift: (f64, f64)) {
        let (all, mut view) = untrack(|| (self.extent.get(), self.shown()));
        if self.zoom == Zoom::None {
            return;
        }
        (view.left, view.right) =
            adjust((view.left, view.right), (all.left, all.right), scale.0, about.0, shift.0);
        if self.zoom != Zoom::X {
            (view.top, view.bottom) =
                adjust((view.top, view.bottom), (all.top, all.bottom), scale.1, about.1, shift.1);
        }
        self.view.set((view != all).then_some(view));
    }

    fn scales(self, scale: f64, with_shift: bool) -> (f64, f64) {
        match self.zoom {
            Zoom::Each if with_shift => (1.0, scale),
            Zoom::Each => (scale, 1.0),
            _ => (scale, scale),
        }
    }

    fn on_wheel(self, event: &WheelEvent) {
        if self.zoom != Zoom::None {
            event.prevent_default();
            let lines = if event.delta_mode() == 0 { 1.0 } else { 30.0 };
            let scale = ((event.delta_y() + event.delta_x()) * lines * 0.003).exp();
            self.adjust(self.scales(scale, event.shift_key()), self.shares(event), (0.0, 0.0));
        }
    }

    fn on_key(self, event: &KeyboardEvent) {
        let (scale, shift) = match event.key().as_str() {
            "+" | "=" => (0.5, (0.0, 0.0)),
            "-" => (2.0, (0.0, 0.0)),
            "0" => (f64::MAX, (0.0, 0.0)),
            "ArrowLeft" => (1.0, (-0.2, 0.0)),
            "ArrowRight" => (1.0, (0.2, 0.0)),
            "ArrowUp" => (1.0, (0.0, -0.2)),
            "ArrowDown" => (1.0, (0.0, 0.2)),
            _ => return,
        };
        event.prevent_default();
        self.adjust((scale, scale), (0.5, 0.5), shift);
    }

    fn follow_size(self) {
        self.canvas.on_load(move |canvas| {
            let (Margins { left, right, top, bottom }, measured) = (self.margins, canvas.clone());
            super::browser::on_resize(&canvas, move || {
                let (width, height) =
                    (f64::from(measured.client_width()), f64::from(measured.client_height()));
                self.size.try_set(((width - left - right).max(0.0), (height - top - bottom).max(0.0)));
            });
        });
    }

    fn painter(self) -> Option<Painter> {
        theme::track();
        let (canvas, (width, height), margins) = (self.canvas.get()?, self.size.get(), self.margins);
        if width < 1.0 || height < 1.0 {
            return None;
        }
        let (ratio, Margins { left, top, .. }) = (window().device_pixel_ratio(), margins);
        let (full_width, full_height) = (left + width + margins.right, top + height + margins.bottom);
        canvas.set_width((full_width * ratio).round() as u32);
        canvas.set_height((full_height * ratio).round() as u32);
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.scale(ratio, ratio).ok()?;
        let area = Viewport { left, right: left + width, top, bottom: top + height };
        let painter = Painter::new(context, self.shown(), area);
        painter.context.set_fill_style_str(&painter.color("--surface"));
        painter.context.fill_rect(0.0, 0.0, full_width, full_height);
        Some(painter)
    }

    fn build(
        self,
        label: Signal<String>,
        draw: Rc<dyn Fn(&Painter)>,
        tooltip: Option<Callback<(f64, f64), Option<String>>>,
        on_click: Option<Callback<(f64, f64)>>,
    ) -> AnyView {
        self.follow_size();
        Effect::new(move || _ = self.painter().map(|painter| draw(&painter)));
        // The pointer's last place while its button is down, and whether it has moved enough to be a drag.
        let grip = StoredValue::new(None::<((f64, f64), bool)>);
        let tip = RwSignal::new(None::<(i32, i32, String)>);
        let press = move |event: PointerEvent| {
            self.canvas.get_untracked().inspect(|it| _ = it.set_pointer_capture(event.pointer_id()));
            grip.set_value(Some((self.shares(&event), false)));
        };
        let pointer_moved = move |event: PointerEvent| {
            let ((x, y), (width, height)) = (self.shares(&event), self.size.get_untracked());
            if let Some(((from_x, from_y), is_drag)) = grip.get_value()
                && (is_drag || ((x - from_x) * width).hypot((y - from_y) * height) > 4.0)
            {
                grip.set_value(Some(((x, y), true)));
                self.adjust((1.0, 1.0), (0.0, 0.0), (from_x - x, from_y - y));
            }
            let text = self.point(&event).zip(tooltip).and_then(|(point, tooltip)| tooltip.run(point));
            tip.set(text.map(|text| (event.client_x(), event.client_y(), text)));
        };
        let release = move |event: PointerEvent| {
            let was_click = matches!(grip.get_value(), Some((_, false)));
            grip.set_value(None);
            if let (true, Some(point), Some(on_click)) = (was_click, self.point(&event), on_click) {
                on_click.run(point);
            }
        };
        let reset = move || self.view.set(None);
        let is_zoomed = Memo::new(move |_| self.view.read().is_some());
        view! {
            <div class="plot" class:zooms=self.zoom != Zoom::None>
                <canvas
                    node_ref=self.canvas
                    role="img"
                    aria-label=label
                    tabindex=(self.zoom != Zoom::None).then_some("0")
                    on:wheel=move |event| self.on_wheel(&event)
                    on:keydown=move |event| self.on_key(&event)
                    on:pointerdown=press
                    on:pointermove=pointer_moved
                    on:pointerup=release
                    on:pointerleave=move |_| tip.set(None)
                    on:dblclick=move |_| reset()
                ></canvas>
                {move || is_zoomed.get().then(|| icon_button(icons::RESET, "Show all", reset))}
                {move || tip.get().map(tip_view)}
            </div>
        }
        .into_any()
    }
}

/// Beside the pointer, on the side that has more room.
fn tip_view((x, y, text): (i32, i32, String)) -> AnyView {
    let (width, height) = document().body().map_or((0, 0), |it| (it.client_width(), it.client_height()));
    let offset = |at: i32, size: i32| if at * 3 > size * 2 { "calc(-100% - 12px)" } else { "12px" };
    view! {
        <div
            class="tooltip"
            style:left=format!("{x}px")
            style:top=format!("{y}px")
            style:translate=format!("{} {}", offset(x, width), offset(y, height))
        >
            {text}
        </div>
    }
    .into_any()
}
