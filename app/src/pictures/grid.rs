//! What images and heatmaps share: a pixel for each cell, which can be pointed at and debugged.

use leptos::prelude::*;
use warpscope_protocol::panel::Subject;
use warpscope_protocol::run::ReadOutput;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::{animation, keys, pointer, screen};
use crate::run;
use crate::state::app;
use crate::widgets::Margins;

/// How far the pointer may move, in CSS pixels, and still click.
const CLICK_SLACK: i32 = 4;
/// The words of the largest cell, a texel of four 32-bit channels.
const CELL_WORDS: u32 = 4;
/// Up to this many cells a side, each is drawn as a sharp square.
const COARSE_SIDE: u32 = 256;
/// A thinner grid is stretched, or it could not be seen.
const MAX_ASPECT_RATIO: f64 = 12.0;

/// A cell as it was read from the run.
pub struct CellData {
    /// They start with the one that holds the cell's first byte.
    pub words: Vec<u32>,
    /// That byte, within the first word.
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub path: StoredValue<String>,
    pub size: Memo<[u32; 2]>,
    /// The byte at which a cell starts.
    pub offset: Callback<[u32; 2], Option<u32>>,
    /// A cell's value, in words.
    pub describe: Callback<CellData, String>,
    pub cursor: RwSignal<Option<[u32; 2]>>,
}

impl Grid {
    /// The cell under the cursor and its value, or else the size.
    pub fn readout(self) -> AnyView {
        let offset = Memo::new(move |_| self.offset.run(self.cursor.get()?));
        let words = run::watch(run::Subject::Run, move || {
            run::state().screens.track();
            let first = offset.get()? / 4;
            Some(ReadOutput { name: self.path.get_value(), words: first..first + CELL_WORDS })
        });
        let text = move || match (self.cursor.get(), offset.get(), words.get()) {
            (Some([x, y]), Some(offset), Some(Ok(words))) => {
                let cell = CellData { words: words.0.clone(), offset: offset % 4 };
                format!("[{x}, {y}] = {}", self.describe.run(cell))
            }
            _ => self.size.with(|[width, height]| format!("{width} × {height}")),
        };
        view! { <span class="readout dim">{text}</span> }.into_any()
    }

    pub fn view(self, label: &str, subject: impl Fn() -> Option<Subject> + 'static) -> AnyView {
        // Where the main button went down.
        let pressed_at = StoredValue::new(None);
        let press = move |event: PointerEvent| {
            pointer::capture(&event);
            pressed_at.set_value((event.button() == 0).then(|| [event.client_x(), event.client_y()]));
            // With Alt the click is the debugger's, and the program must not see it.
            if !event.alt_key() {
                self.follow_pointer(&event);
            }
        };
        let release = move |event: PointerEvent| {
            let is_click = pressed_at.get_value().is_some_and(|start| is_near(start, &event));
            let debugs = is_click && (event.alt_key() || !untrack(are_clicks_for_program));
            self.follow_pointer(&event);
            if debugs {
                self.debug_cell();
            }
        };
        let enter = move |event: PointerEvent| {
            self.follow_pointer(&event);
            show_hint();
        };
        let leave = move || {
            self.cursor.try_set(None);
            app().hint.set(None);
        };
        view! {
            <div
                class="screen"
                class:coarse=move || self.size.get().iter().all(|&side| side <= COARSE_SIDE)
                role="img"
                tabindex="0"
                aria-label=format!("Picture of {label}")
                on:pointerenter=enter
                on:pointermove=move |event| self.follow_pointer(&event)
                on:pointerdown=press
                on:pointerup=release
                on:pointerleave=move |_| leave()
                on:focus=move |_| show_hint()
                on:blur=move |_| {
                    keys::release_all();
                    leave();
                }
                on:wheel=on_wheel
                on:contextmenu=on_context_menu
                on:keydown=move |event| self.on_key(&event)
                on:keyup=|event| keys::release(&event)
            >
                {screen::view(subject, drop)}
                {move || self.cursor_mark()}
            </div>
        }
        .into_any()
    }

    /// Holds a view in the grid's own proportions, within margins.
    pub fn fitted(self, margins: Margins, inner: AnyView) -> AnyView {
        let Margins { left, right, top, bottom } = margins;
        let style = move || {
            let [width, height] = self.size.get().map(f64::from);
            let ratio = (width / height).clamp(1.0 / MAX_ASPECT_RATIO, MAX_ASPECT_RATIO);
            format!("--ratio:{ratio};--left:{left}px;--right:{right}px;--top:{top}px;--bottom:{bottom}px")
        };
        view! { <div class="stage"><div class="fitted" style=style>{inner}</div></div> }.into_any()
    }

    fn cursor_mark(self) -> Option<impl IntoView> {
        let cursor = self.cursor.get()?;
        let size = self.size.get();
        let [left, top] = [0, 1].map(|axis| (f64::from(cursor[axis]) + 0.5) / f64::from(size[axis]) * 100.0);
        Some(view! { <i class="cursor" style=format!("left:{left}%;top:{top}%")></i> })
    }

    fn follow_pointer(self, event: &PointerEvent) {
        pointer::report(event, self.size.get_untracked());
        self.cursor.set(self.cell_under(event));
    }

    fn cell_under(self, event: &PointerEvent) -> Option<[u32; 2]> {
        let fractions = pointer::fractions(event);
        let size = self.size.get_untracked();
        let is_inside = fractions.iter().all(|fraction| (0.0..1.0).contains(fraction));
        is_inside.then(|| [0, 1].map(|axis| (fractions[axis] * f64::from(size[axis])) as u32))
    }

    fn on_key(self, event: &KeyboardEvent) {
        if keys::press(event) || keys::for_script(event).is_some() {
            return;
        }
        let (axis, direction) = match event.key().as_str() {
            "ArrowLeft" => (0, -1),
            "ArrowRight" => (0, 1),
            "ArrowUp" => (1, -1),
            "ArrowDown" => (1, 1),
            "Enter" => return self.debug_cell(),
            _ => return,
        };
        event.prevent_default();

        let size = self.size.get_untracked();
        let distance = if event.shift_key() { 10 } else { 1 };
        let mut cell = self.cursor.get_untracked().unwrap_or(size.map(|side| side / 2));
        cell[axis] = cell[axis].saturating_add_signed(direction * distance).min(size[axis] - 1);
        self.cursor.set(Some(cell));
    }

    /// Opens the debugger on the thread that wrote the cell under the cursor.
    fn debug_cell(self) {
        if let Some(cell) = self.cursor.get_untracked()
            && let Some(offset) = untrack(|| self.offset.run(cell))
        {
            run::intend(|controller| controller.find_writer(self.path.get_value(), offset, None));
        }
    }
}

fn is_near([x, y]: [i32; 2], event: &PointerEvent) -> bool {
    (event.client_x() - x).abs() <= CLICK_SLACK && (event.client_y() - y).abs() <= CLICK_SLACK
}

fn are_clicks_for_program() -> bool {
    animation::current().takes_clicks && run::state().is_playing.get()
}

fn show_hint() {
    let click = if untrack(are_clicks_for_program) { "Alt and a click" } else { "A click" };
    app()
        .hint
        .set(Some(format!("{click}, or the arrow keys and Enter, debugs the thread that wrote a pixel")));
}

/// The wheel scrolls the page, unless the program reads it.
fn on_wheel(event: WheelEvent) {
    if animation::current().takes_wheel {
        event.prevent_default();
        pointer::report_wheel(&event);
    }
}

/// An animation may use the right button.
fn on_context_menu(event: MouseEvent) {
    if animation::current().reads_mouse {
        event.prevent_default();
    }
}
