//! Shows on a terminal that long work is going on.

use std::cell::{Cell, RefCell};
use std::pin::Pin;

use warpscope_base::file_bytes::FileBytes;
use warpscope_protocol::Progress;
use warpscope_service::Platform;
use warpscope_system::{milliseconds, streams};

use crate::disk::read_within;

/// Quicker work shows nothing.
const QUIET_MS: f64 = 500.0;
const REDRAW_MS: f64 = 100.0;

/// A line that says how far some work is, and how long it has taken. Dropping it takes it away.
pub struct StatusLine {
    start: f64,
    next_drawing: Cell<f64>,
}

impl StatusLine {
    pub fn start() -> Self {
        let start = milliseconds();
        Self { start, next_drawing: Cell::new(start + QUIET_MS) }
    }

    pub fn show(&self, text: &str) {
        let now = milliseconds();
        if now >= self.next_drawing.get() {
            self.next_drawing.set(now + REDRAW_MS);
            streams::show_status(&format!("[{:.0} s] {text}", (now - self.start) / 1e3));
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        streams::clear_status();
    }
}

/// The engine's platform at a terminal: a clock, and a status line for the question in progress.
#[derive(Default)]
pub(crate) struct Terminal {
    line: RefCell<Option<StatusLine>>,
    text: RefCell<String>,
    place: RefCell<String>,
}

impl Terminal {
    pub fn showing_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        self.text.replace("working".into());
        self.place.take();
        self.line.replace(Some(StatusLine::start()));
        let result = work();
        self.line.take();
        result
    }

    fn draw(&self) {
        if let Some(line) = &*self.line.borrow() {
            line.show(&format!("{}{}", self.text.borrow(), self.place.borrow()));
        }
    }
}

impl Platform for Terminal {
    fn now(&self) -> f64 {
        milliseconds()
    }

    fn read_file(&self, folder: &str, path: &str) -> Option<FileBytes> {
        read_within(folder, path)
    }

    fn yield_now(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        self.draw();
        Box::pin(std::future::ready(()))
    }

    fn progress(&self, Progress { text, fraction }: Progress) {
        let percent = fraction.map_or(String::new(), |fraction| format!(", {:.0}%", fraction * 100.0));
        self.text.replace(text + &percent);
        self.place.take();
        self.draw();
    }

    fn run_is_at(&self, place: String) {
        self.place.replace(format!(": {place}"));
    }
}
