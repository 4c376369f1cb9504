//! Notices that what was read from disk has changed. It polls, which works alike on every system and in wasm.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use warpscope_system::files::{self, Info};
use warpscope_system::{milliseconds, sleep};

const POLL_MS: f64 = 100.0;
/// An editor that saves by renaming leaves no file for a moment, so a change must stand for this long.
const SETTLING: Duration = Duration::from_millis(50);
/// A file that is written without pause is taken as it is after so many waits.
const MOST_SETTLINGS: usize = 20;
/// The rest after a look is this many times as long as the look, so that a large tree keeps no core busy.
const REST: f64 = 10.0;

/// Files and folders, each as it was when it was first asked for. That one was missing counts too.
#[derive(Default, PartialEq)]
pub struct Seen(BTreeMap<PathBuf, Option<Info>>);

impl Seen {
    pub(crate) fn note(&mut self, path: &Path) {
        self.0.entry(path.into()).or_insert_with(|| files::info(path).ok());
    }

    fn as_now(&self) -> Self {
        Self(self.0.keys().map(|path| (path.clone(), files::info(path).ok())).collect())
    }

    /// After a change, it returns only once that is complete.
    pub fn has_changed(&self) -> bool {
        let mut now = self.as_now();
        if now == *self {
            return false;
        }
        for _ in 0..MOST_SETTLINGS {
            sleep(SETTLING);
            let earlier = std::mem::replace(&mut now, self.as_now());
            if now == earlier {
                break;
            }
        }
        true
    }

    pub fn wait_for_change(&self) {
        loop {
            let start = milliseconds();
            if self.has_changed() {
                return;
            }
            let rest_ms = POLL_MS.max((milliseconds() - start) * REST);
            sleep(Duration::from_secs_f64(rest_ms / 1e3));
        }
    }
}
