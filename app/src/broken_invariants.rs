//! Tells the user of an invariant that broke in the page's own thread. The service reports those of a worker.

use gloo::timers::callback::Timeout;
use warpscope_base::invariant;
use warpscope_base::words::capitalized;

use crate::notices::{self, Notice};
use crate::state::Tone;

pub fn install() {
    invariant::on_broken(|| {
        Timeout::new(0, report).forget();
    });
}

fn report() {
    let Some(finding) = invariant::take_broken() else { return };
    let sentences: Vec<String> =
        std::iter::once(&finding.message).chain(&finding.help).map(|text| capitalized(text)).collect();
    notices::notify(Notice::new("internal-error", Tone::Error, sentences.join(". ") + "."));
}
