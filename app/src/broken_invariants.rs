//! Tells the user of an invariant that broke in the page's own thread. The service reports those of a worker.

use gloo::timers::callback::Interval;
use warpscope_base::invariant;
use warpscope_base::words::capitalized;

use crate::notices::{self, Notice};
use crate::state::Tone;

const POLL_MS: u32 = 500;

/// It polls, since such code runs from any effect, handler or future, and those have no common end.
pub fn install() {
    Interval::new(POLL_MS, report).forget();
}

fn report() {
    let Some(finding) = invariant::take_broken() else { return };
    let sentences: Vec<String> =
        std::iter::once(&finding.message).chain(&finding.help).map(|text| capitalized(text)).collect();
    notices::notify(Notice::new("internal-error", Tone::Error, sentences.join(". ") + "."));
}
