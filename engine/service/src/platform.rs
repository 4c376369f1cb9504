//! What the engine borrows from its host: a clock, a chance for the host to run, the user's Stop, and files.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;

use warpscope_base::file_bytes::FileBytes;
use warpscope_protocol::{Failure, Progress};

/// What the engine needs from whoever hosts it.
pub trait Platform {
    /// Milliseconds since any fixed moment.
    fn now(&self) -> f64;

    /// Lets the host read its messages.
    fn yield_now(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        Box::pin(std::future::ready(()))
    }

    /// Whether the user has stopped the question in progress.
    fn is_cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _: Progress) {}

    /// Where the run in progress is, such as "dispatch 3 (`blur`), 40,000 steps". It comes before a yield.
    fn run_is_at(&self, _place: String) {}

    /// A file that a script asks for, in its project's `folder`. `path` is relative, and has no `..`.
    fn read_file(&self, _folder: &str, _path: &str) -> Option<FileBytes> {
        None
    }
}

/// How long the engine works before it lets its host read messages.
const SLICE_MS: f64 = 10.0;

/// The [`Platform`] as the engine uses it: it yields only once a time slice is over.
#[derive(Clone)]
pub(crate) struct PlatformHandle {
    platform: Rc<dyn Platform>,
    last_yield: Rc<Cell<f64>>,
}

impl PlatformHandle {
    pub fn new(platform: Rc<dyn Platform>) -> Self {
        Self { last_yield: Rc::new(Cell::new(platform.now())), platform }
    }

    /// Milliseconds since any fixed moment.
    pub fn now(&self) -> f64 {
        self.platform.now()
    }

    pub fn is_cancelled(&self) -> bool {
        self.platform.is_cancelled()
    }

    pub fn progress(&self, progress: Progress) {
        self.platform.progress(progress);
    }

    pub fn read_file(&self, folder: &str, path: &str) -> Option<FileBytes> {
        self.platform.read_file(folder, path)
    }

    /// Call before [`Self::yield_now`]. The place is worked out only if that will yield.
    pub fn run_is_at(&self, place: impl FnOnce() -> String) {
        if self.is_yield_due() {
            self.platform.run_is_at(place());
        }
    }

    fn is_yield_due(&self) -> bool {
        self.now() - self.last_yield.get() >= SLICE_MS
    }

    /// Call between slices of long work: it yields when one is due, and fails once the user has stopped.
    pub async fn yield_now(&self) -> Result<(), Failure> {
        if self.is_yield_due() {
            self.platform.yield_now().await;
            self.last_yield.set(self.now());
        }
        if self.is_cancelled() { Err(Failure::Cancelled) } else { Ok(()) }
    }
}
