//! The shapes of `Render`, under an orbit camera with axes.

use leptos::html::Div;
use leptos::prelude::*;
use warpscope_protocol::panel::{Camera, Subject, Survey};
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

use super::camera::{AXIS_COLORS, Axes, along, orbit, pan, zoom};
use super::frame::frame;
use super::{pointer, screen};
use crate::run;
use crate::widgets::{self, grouped, icon_button, icons};

/// An arrow key counts as a drag of so many pixels, in a view of the second size.
const KEY_DRAG: f32 = 20.0;
const KEY_VIEW_SIDE: f32 = 400.0;
/// Denser screens gain little, and cost much to fill.
const MAX_PIXEL_RATIO: f64 = 2.0;

pub fn view() -> AnyView {
    let scene = Scene::new();
    scene.follow_run();

    let area = NodeRef::<Div>::new();
    area.on_load(move |area| {
        let measured = area.clone();
        widgets::on_resize(&area, move || {
            scene.size.try_set([measured.client_width() as f32, measured.client_height() as f32]);
        });
    });

    let tools = view! {
        <span class="readout dim">{move || scene.counts.get().in_words()}</span>
        <button
            class="quiet"
            aria-pressed=move || scene.shows_axes.get().to_string()
            on:click=move |_| scene.shows_axes.update(|shows| *shows = !*shows)
        >
            "Axes"
        </button>
        {icon_button(icons::RESET, "Fit the view", move || scene.fit())}
    };
    let follow_pointer = move |event: PointerEvent| scene.follow_pointer(&event);
    let press = move |event: PointerEvent| {
        pointer::capture(&event);
        scene.follow_pointer(&event);
    };
    let body = view! {
        <div
            class="screen scene"
            node_ref=area
            role="img"
            tabindex="0"
            aria-label="Scene"
            on:pointerdown=press
            on:pointerenter=follow_pointer
            on:pointermove=follow_pointer
            on:pointerup=follow_pointer
            on:wheel=move |event| scene.on_wheel(&event)
            on:dblclick=move |_| scene.fit()
            on:contextmenu=|event| event.prevent_default()
            on:keydown=move |event| scene.on_key(&event)
        >
            {screen::view(move || scene.subject())}
            {move || [0, 1, 2].map(|axis| scene.axis_label(axis))}
        </div>
    };
    frame("image", "Scene".into(), tools.into_any(), body.into_any())
}

#[derive(Clone, Copy, Default)]
struct ShapeCounts {
    drawn: u64,
    dropped: u64,
}

impl ShapeCounts {
    fn in_words(self) -> String {
        match self.dropped {
            0 => format!("{} shapes", grouped(self.drawn)),
            dropped => format!("{} shapes; no room for {} more", grouped(self.drawn), grouped(dropped)),
        }
    }
}

#[derive(Clone, Copy)]
struct Scene {
    camera: RwSignal<Camera>,
    /// The camera is to frame the shapes, as soon as there are any.
    needs_framing: RwSignal<bool>,
    /// The user has moved the camera, so a new run leaves it where it is.
    is_steered: StoredValue<bool>,
    /// In CSS pixels.
    size: RwSignal<[f32; 2]>,
    shows_axes: RwSignal<bool>,
    counts: RwSignal<ShapeCounts>,
    last_pointer: StoredValue<[i32; 2]>,
}

impl Scene {
    fn new() -> Self {
        Self {
            camera: RwSignal::new(Camera::framing(([0.0; 3], 1.0))),
            needs_framing: RwSignal::new(true),
            is_steered: StoredValue::new(false),
            size: RwSignal::default(),
            shows_axes: RwSignal::new(true),
            counts: RwSignal::default(),
            last_pointer: StoredValue::new([0; 2]),
        }
    }

    /// Counts the shapes of each frame, and frames those of each new run.
    fn follow_run(self) {
        Effect::watch(
            || run::state().runs.get(),
            move |_, _, _| self.needs_framing.set(!self.is_steered.get_value()),
            false,
        );
        let survey = move || {
            run::state().screens.track();
            Some(Survey(self.needs_framing.get()))
        };
        run::watch_with(run::Subject::Run, survey, move |reply| {
            let Some(Ok(survey)) = reply else { return };
            self.counts.set(ShapeCounts { drawn: survey.drawn, dropped: survey.dropped });
            if self.needs_framing.get_untracked()
                && let Some(ball) = survey.ball
            {
                self.camera.set(Camera::framing(ball));
                self.needs_framing.set(false);
            }
        });
    }

    /// `None` until the view has a size.
    fn subject(self) -> Option<Subject> {
        let camera = self.camera.get();
        let pixel_ratio = window().device_pixel_ratio().min(MAX_PIXEL_RATIO) as f32;
        let size = self.size.get().map(|side| (side * pixel_ratio).round() as u32);
        let guides = if self.shows_axes.get() { Axes::fitting(&camera).shapes() } else { Vec::new() };
        (size[0] > 0 && size[1] > 0).then_some(Subject::Scene { camera, size, pixel_ratio, guides })
    }

    /// An axis's name and length, just past its arrow. `None` where that is behind the camera.
    fn axis_label(self, axis: usize) -> Option<impl IntoView> {
        if !self.shows_axes.get() {
            return None;
        }
        let camera = self.camera.get();
        let length = Axes::fitting(&camera).length;
        let ([x, y], _) = camera.projection(self.size.get())(along(axis, length * 1.1))?;

        let [red, green, blue, _] = AXIS_COLORS[axis];
        let style = format!("left:{x}px;top:{y}px;color:rgb({red},{green},{blue})");
        let text = format!("{} {}", ["x", "y", "z"][axis], widgets::short_number(length.into()));
        Some(view! { <span class="axis" style=style>{text}</span> })
    }

    fn steer(self, change: impl FnOnce(&mut Camera)) {
        self.is_steered.set_value(true);
        self.camera.update(change);
    }

    fn fit(self) {
        self.is_steered.set_value(false);
        self.needs_framing.set(true);
    }

    /// A drag with the left button orbits. With Shift, or any other button, it pans.
    fn follow_pointer(self, event: &PointerEvent) {
        let [width, height] = self.size.get_untracked();
        pointer::report(event, [width as u32, height as u32]);

        let here = [event.client_x(), event.client_y()];
        let moved = [0, 1].map(|axis| (here[axis] - self.last_pointer.get_value()[axis]) as f32);
        self.last_pointer.set_value(here);

        let is_drag = event.type_() == "pointermove" && event.buttons() != 0;
        if !is_drag {
            return;
        }
        if event.buttons() == pointer::LEFT_BUTTON && !event.shift_key() {
            self.steer(|camera| orbit(camera, moved));
        } else {
            self.steer(|camera| pan(camera, moved, width.min(height)));
        }
    }

    fn on_wheel(self, event: &WheelEvent) {
        event.prevent_default();
        pointer::report_wheel(event);
        self.steer(|camera| zoom(camera, pointer::notches(event)));
    }

    fn on_key(self, event: &KeyboardEvent) {
        let drag = |moved: [f32; 2]| {
            if event.shift_key() {
                self.steer(|camera| pan(camera, moved, KEY_VIEW_SIDE));
            } else {
                self.steer(|camera| orbit(camera, moved));
            }
        };
        match event.key().as_str() {
            "ArrowLeft" => drag([-KEY_DRAG, 0.0]),
            "ArrowRight" => drag([KEY_DRAG, 0.0]),
            "ArrowUp" => drag([0.0, -KEY_DRAG]),
            "ArrowDown" => drag([0.0, KEY_DRAG]),
            "+" | "=" => self.steer(|camera| zoom(camera, 1.0)),
            "-" => self.steer(|camera| zoom(camera, -1.0)),
            "0" => self.fit(),
            _ => return,
        }
        event.prevent_default();
    }
}
