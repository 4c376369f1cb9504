//! A canvas that fills its parent, stays sharp, zooms, pans, and has a tooltip.

use leptos::html;
use leptos::prelude::*;
use warpscope_charts::{Margins, Painter, Point, Rect, Surface, Theme, Viewport};
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::canvas::Canvas;
use super::icons::{self, icon_button};
use super::theme;

/// A press that moves further, in pixels, is a drag and no click.
const DRAG_DISTANCE: f64 = 4.0;
/// For a wheel that counts in lines.
const PIXELS_A_LINE: f64 = 30.0;
const ZOOM_A_PIXEL: f64 = 0.003;
/// The share of the view that an arrow key pans by.
const KEY_PAN: f64 = 0.2;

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
    draw: impl Fn(&mut Painter) + 'static,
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
    tooltip: Option<Callback<Point, Option<String>>>,
    #[prop(optional, into)] on_click: Option<Callback<Point>>,
    /// For saving the picture.
    #[prop(optional)]
    canvas: NodeRef<html::Canvas>,
) -> AnyView {
    let viewer = Viewer {
        extent,
        margins,
        zoom,
        view: view.unwrap_or_default(),
        size: size.unwrap_or_default(),
        canvas,
    };
    viewer.build(label, Box::new(draw), tooltip, on_click)
}

/// All of a [`Plot`] that is not generic, so that the page has its code only once.
#[derive(Clone, Copy)]
struct Viewer {
    extent: Signal<Viewport>,
    margins: Margins,
    zoom: Zoom,
    view: RwSignal<Option<Viewport>>,
    size: RwSignal<(f64, f64)>,
    canvas: NodeRef<html::Canvas>,
}

/// A change to what one axis shows. `about` and `shift` are shares of the length in view.
#[derive(Clone, Copy)]
struct Motion {
    scale: f64,
    /// The place that stays put.
    about: f64,
    shift: f64,
}

impl Motion {
    const NONE: Self = Self::pan(0.0);

    const fn pan(shift: f64) -> Self {
        Self { scale: 1.0, about: 0.0, shift }
    }

    fn zoom(scale: f64, about: f64) -> Self {
        Self { scale, about, shift: 0.0 }
    }

    /// Moves the two ends in view, and keeps them within those of all the data. Either pair may run backwards.
    fn apply(self, (from, to): (f64, f64), all: (f64, f64)) -> (f64, f64) {
        // These are shares of all the data.
        let (first, last) = all;
        let whole = last - first;
        let start = (from - first) / whole;
        let length = (to - from) / whole;

        let new_length = (length * self.scale).clamp(1e-9, 1.0);
        let new_start = start + (length - new_length) * self.about + self.shift * new_length;
        let new_start = new_start.clamp(0.0, 1.0 - new_length);
        if !new_start.is_finite() {
            return all;
        }
        (first + new_start * whole, first + (new_start + new_length) * whole)
    }
}

/// The pointer while its button is down.
#[derive(Clone, Copy)]
struct Press {
    /// Where it last moved the view from, as shares of the data's area.
    from: Point,
    is_drag: bool,
}

#[derive(Clone)]
struct Tip {
    /// In the window.
    x: i32,
    y: i32,
    text: String,
}

impl Viewer {
    fn shown(self) -> Viewport {
        self.view.get().unwrap_or_else(|| self.extent.get())
    }

    /// Where the pointer is, as shares of the data's area.
    fn shares(self, event: &MouseEvent) -> Point {
        let (width, height) = self.size.get_untracked();
        let x = f64::from(event.offset_x()) - self.margins.left;
        let y = f64::from(event.offset_y()) - self.margins.top;
        (x / width, y / height)
    }

    /// The same in the data's units, if it is over the data.
    fn point(self, event: &MouseEvent) -> Option<Point> {
        let (x, y) = self.shares(event);
        if !Rect::sized(1.0, 1.0).contains((x, y)) {
            return None;
        }
        let view = untrack(|| self.shown());
        Some((view.left + x * view.width(), view.top + y * view.height()))
    }

    fn move_view(self, across: Motion, down: Motion) {
        if self.zoom == Zoom::None {
            return;
        }
        let all = self.extent.get_untracked();
        let mut view = untrack(|| self.shown());
        (view.left, view.right) = across.apply((view.left, view.right), (all.left, all.right));
        if self.zoom != Zoom::X {
            (view.top, view.bottom) = down.apply((view.top, view.bottom), (all.top, all.bottom));
        }
        self.view.set(if view == all { None } else { Some(view) });
    }

    fn on_wheel(self, event: &WheelEvent) {
        if self.zoom == Zoom::None {
            return;
        }
        event.prevent_default();
        let pixels_a_unit =
            if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { PIXELS_A_LINE };
        // With Shift, browsers report the wheel as sideways.
        let scale = ((event.delta_y() + event.delta_x()) * pixels_a_unit * ZOOM_A_PIXEL).exp();

        let (x, y) = self.shares(event);
        match self.zoom {
            Zoom::Each if event.shift_key() => self.move_view(Motion::NONE, Motion::zoom(scale, y)),
            Zoom::Each => self.move_view(Motion::zoom(scale, x), Motion::NONE),
            _ => self.move_view(Motion::zoom(scale, x), Motion::zoom(scale, y)),
        }
    }

    fn on_key(self, event: &KeyboardEvent) {
        let about_centre = |scale| (Motion::zoom(scale, 0.5), Motion::zoom(scale, 0.5));
        let (across, down) = match event.key().as_str() {
            "+" | "=" => about_centre(0.5),
            "-" => about_centre(2.0),
            "0" => about_centre(f64::MAX),
            "ArrowLeft" => (Motion::pan(-KEY_PAN), Motion::NONE),
            "ArrowRight" => (Motion::pan(KEY_PAN), Motion::NONE),
            "ArrowUp" => (Motion::NONE, Motion::pan(-KEY_PAN)),
            "ArrowDown" => (Motion::NONE, Motion::pan(KEY_PAN)),
            _ => return,
        };
        event.prevent_default();
        self.move_view(across, down);
    }

    /// Pans with a pressed pointer, once that has moved far enough.
    fn drag(self, press: Press, event: &PointerEvent) -> Press {
        let (from_x, from_y) = press.from;
        let (x, y) = self.shares(event);
        let (width, height) = self.size.get_untracked();
        let distance = ((x - from_x) * width).hypot((y - from_y) * height);
        let is_drag = press.is_drag || distance > DRAG_DISTANCE;
        if !is_drag {
            return press;
        }
        self.move_view(Motion::pan(from_x - x), Motion::pan(from_y - y));
        Press { from: (x, y), is_drag }
    }

    fn follow_size(self) {
        let Margins { left, right, top, bottom } = self.margins;
        self.canvas.on_load(move |canvas| {
            let measured = canvas.clone();
            super::browser::on_resize(&canvas, move || {
                let width = f64::from(measured.client_width()) - left - right;
                let height = f64::from(measured.client_height()) - top - bottom;
                self.size.try_set((width.max(0.0), height.max(0.0)));
            });
        });
    }

    /// It does nothing until the canvas is in the page and has room.
    fn paint(self, draw: &dyn Fn(&mut Painter)) {
        let theme = Theme::new(theme::is_dark());
        let Some(element) = self.canvas.get() else { return };
        let (width, height) = self.size.get();
        if width < 1.0 || height < 1.0 {
            return;
        }

        let area = Rect::new(self.margins.left, self.margins.top, width, height);
        let whole = area.grown_by(self.margins);
        let Some(mut canvas) = Canvas::new(&element, whole.width(), whole.height()) else { return };
        canvas.fill(whole, theme.background);
        draw(&mut Painter { surface: &mut canvas, theme, view: self.shown(), area });
    }

    fn build(
        self,
        label: Signal<String>,
        draw: Box<dyn Fn(&mut Painter)>,
        tooltip: Option<Callback<Point, Option<String>>>,
        on_click: Option<Callback<Point>>,
    ) -> AnyView {
        self.follow_size();
        Effect::new(move || self.paint(&*draw));

        let press = StoredValue::new(None::<Press>);
        let tip = RwSignal::new(None::<Tip>);
        let on_down = move |event: PointerEvent| {
            // A drag goes on outside the canvas.
            if let Some(canvas) = self.canvas.get_untracked() {
                _ = canvas.set_pointer_capture(event.pointer_id());
            }
            press.set_value(Some(Press { from: self.shares(&event), is_drag: false }));
        };
        let on_move = move |event: PointerEvent| {
            if let Some(held) = press.get_value() {
                press.set_value(Some(self.drag(held, &event)));
            }
            let text = self.point(&event).and_then(|point| tooltip?.run(point));
            tip.set(text.map(|text| Tip { x: event.client_x(), y: event.client_y(), text }));
        };
        let on_up = move |event: PointerEvent| {
            let was_click = press.get_value().is_some_and(|held| !held.is_drag);
            press.set_value(None);
            if was_click
                && let Some(on_click) = on_click
                && let Some(point) = self.point(&event)
            {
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
                    on:pointerdown=on_down
                    on:pointermove=on_move
                    on:pointerup=on_up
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
fn tip_view(Tip { x, y, text }: Tip) -> AnyView {
    let (width, height) =
        document().body().map_or((0, 0), |body| (body.client_width(), body.client_height()));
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
