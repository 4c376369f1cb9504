//! The shapes of `Render`, under an orbit camera with axes.

use std::cell::Cell;

use leptos::html::Div;
use leptos::prelude::*;
use warpscope_base::words::count;
use warpscope_charts::scene::{Camera, Label};
use warpscope_protocol::panel::{SceneView, ShownScene, Subject, Survey};
use warpscope_protocol::run::Device;
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

use super::camera::{orbit, pan, zoom};
use super::frame::frame;
use super::{animation, keys, pointer, screen};
use crate::run;
use crate::widgets::{self, css, grouped, icon_button, icons};

/// An arrow key counts as a drag of so many pixels, in a view of the second size.
const KEY_DRAG: f32 = 20.0;
const KEY_VIEW_SIDE: f32 = 400.0;
/// Denser screens gain little, and cost much to fill.
const MAX_PIXEL_RATIO: f64 = 2.0;
/// With no GPU, a larger picture is painted coarser and stretched.
const MAX_PAINTED_PIXELS: f32 = 1.5e6;

thread_local!(static ON_SCREEN: Cell<Option<Scene>> = const { Cell::new(None) });

/// As the user sees the scene, or would on opening its tab.
pub fn scene_view() -> SceneView {
    match ON_SCREEN.get().filter(|scene| !scene.camera.is_disposed()) {
        Some(scene) => untrack(|| scene.how_seen()),
        None => SceneView { has_axes: true, ..SceneView::default() },
    }
}

pub fn view() -> AnyView {
    let scene = Scene::new();
    ON_SCREEN.set(Some(scene));
    scene.follow_run();

    let area = NodeRef::<Div>::new();
    area.on_load(move |area| {
        let measured = area.clone();
        widgets::on_resize(&area, move || {
            scene.size.try_set([measured.client_width() as f32, measured.client_height() as f32]);
        });
    });

    let tools = view! {
        <span class="readout dim">{move || scene.caption()}</span>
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
            {screen::view(move || scene.subject(), move |shown| scene.shown.set(shown))}
            {move || scene.shown.read().labels.iter().map(label_view).collect_view()}
        </div>
    };
    frame("image", "Scene".into(), tools.into_any(), body.into_any())
}

fn label_view(label: &Label) -> impl IntoView + use<> {
    let [left, top] = label.at.map(|share| share * 100.0);
    let style = format!("left:{left}%;top:{top}%;color:{}", css(label.color));
    view! { <span class=if label.is_of_axis { "axis" } else { "text" } style=style>{label.text.clone()}</span> }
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
    /// The user has moved the camera, so a new run leaves it where it is, unless the script has its own.
    is_steered: RwSignal<bool>,
    shown: RwSignal<ShownScene>,
    /// In CSS pixels.
    size: RwSignal<[f32; 2]>,
    shows_axes: RwSignal<bool>,
    counts: RwSignal<ShapeCounts>,
    last_pointer: StoredValue<[i32; 2]>,
}

impl Scene {
    fn new() -> Self {
        Self {
            camera: RwSignal::default(),
            needs_framing: RwSignal::new(true),
            is_steered: RwSignal::new(false),
            shown: RwSignal::default(),
            size: RwSignal::default(),
            shows_axes: RwSignal::new(true),
            counts: RwSignal::default(),
            last_pointer: StoredValue::new([0; 2]),
        }
    }

    /// Counts the shapes of each frame, and frames those of each new run.
    fn follow_run(self) {
        let begin = move || {
            if self.has_script_camera() || !self.is_steered.get_untracked() {
                self.fit();
            }
        };
        Effect::watch(|| run::state().runs.get(), move |_, _, _| begin(), false);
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
                if !self.is_steered.get_untracked() {
                    self.camera.set(Camera::framing(ball));
                }
                self.needs_framing.set(false);
            }
        });
    }

    fn how_seen(self) -> SceneView {
        SceneView {
            camera: Some(self.camera.get()),
            is_steered: self.is_steered.get(),
            has_axes: self.shows_axes.get(),
        }
    }

    /// `None` until the view has a size.
    fn subject(self) -> Option<Subject> {
        let [width, height] = self.size.get();
        let mut pixel_ratio = window().device_pixel_ratio().min(MAX_PIXEL_RATIO) as f32;
        if run::state().screen.get_untracked()?.report.device == Device::Simulator {
            pixel_ratio = pixel_ratio.min((MAX_PAINTED_PIXELS / (width * height)).sqrt());
        }
        let size = [width, height].map(|side| (side * pixel_ratio).round() as u32);
        let view = self.how_seen();
        (size[0] > 0 && size[1] > 0).then_some(Subject::Scene { view, size, pixel_ratio })
    }

    fn caption(self) -> String {
        let shapes = self.counts.get().in_words();
        match self.shown.read().labels_left_out {
            0 => shapes,
            left_out => format!("{shapes}; {} left out", count(left_out.into(), "label")),
        }
    }

    fn has_script_camera(self) -> bool {
        self.shown.read_untracked().has_script_camera
    }

    /// A script that has a camera and reads the mouse is taken to steer the one with the other.
    fn is_mouse_for_script(self) -> bool {
        self.has_script_camera() && animation::current().reads_mouse
    }

    /// It takes over from the script's camera, where that stands.
    fn steer(self, change: impl FnOnce(&mut Camera)) {
        if !self.is_steered.get_untracked() && self.has_script_camera() {
            self.camera.set(self.shown.read_untracked().camera);
        }
        self.is_steered.set(true);
        self.camera.update(change);
    }

    fn fit(self) {
        self.is_steered.set(false);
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
        if !is_drag || self.is_mouse_for_script() {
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
        if !self.is_mouse_for_script() {
            self.steer(|camera| zoom(camera, pointer::notches(event)));
        }
    }

    fn on_key(self, event: &KeyboardEvent) {
        if keys::for_script(event).is_some() {
            return;
        }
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
