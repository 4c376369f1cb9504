//! Check and Compare, the list of every finding, and the profile.

mod compare;
mod findings;
mod pictures;
mod profile;

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::finding::{Finding, Severity};
use warpscope_base::source::{Project, Sources};
use warpscope_base::words::count;
use warpscope_protocol::check::{Check, CheckReport, Model};
use warpscope_protocol::run::{Ending, RunReport};

pub use self::findings::show_findings;
use crate::engine;
use crate::shell::{self, Command, Slot};
use crate::state::{DebugTarget, Tone, app};
use crate::widgets::{icon, icons};

/// A result, with the text that its places point into.
pub struct Dated<T> {
    value: T,
    project: Arc<Project>,
    sources: Arc<Sources>,
}

impl<T> Dated<T> {
    /// Dates whatever comes of the project as it is now.
    fn now() -> impl FnOnce(T) -> Arc<Self> {
        let (project, sources) = (app().project.get_untracked(), app().sources.get_untracked());
        move |value| {
            // The library's files may have arrived since.
            let is_unchanged = project.files == app().project.read_untracked().files;
            let sources = if is_unchanged { app().sources.get_untracked() } else { sources };
            Arc::new(Self { value, project, sources })
        }
    }

    fn is_stale(&self) -> bool {
        self.project.files != app().project.read().files
    }
}

struct Checked {
    report: CheckReport,
    /// What was given to the other views as the last run.
    run: Arc<RunReport>,
}

struct State {
    checked: RwSignal<Option<Arc<Dated<Checked>>>>,
    model: RwSignal<Model>,
}

static STATE: LazyLock<State> =
    LazyLock::new(|| State { checked: RwSignal::default(), model: RwSignal::default() });

pub fn install() {
    LazyLock::force(&STATE);
    findings::install();
    profile::install();
    compare::install();
    Effect::new(|| {
        app().opened.track();
        STATE.checked.set(None);
    });
    Command::new("Check", check_as_asked).keys("Ctrl+Shift+Enter").add();
    shell::add(Slot::BarMiddle, 20, || {
        view! {
            <button class="quiet" title="Find races and faults on the simulator (Ctrl+Shift+Enter)" on:click=|_| check_as_asked()>
                {icon(icons::SHIELD)} "Check"
            </button>
        }
    });
}

fn check_as_asked() {
    shell::show_tab(findings::TITLE);
    spawn_local(async { _ = check().await });
}

async fn check() -> Option<Arc<Dated<Checked>>> {
    let app = app();
    crate::running::stop();
    app.runs.update(|count| *count += 1);
    let (number, date) = (app.runs.get_untracked(), Dated::now());
    app.say(Tone::Plain, "Checking…");
    let question = Check {
        project: app.project_to_run(),
        max_steps: app.max_steps.get_untracked(),
        model: STATE.model.get_untracked(),
        is_quick: false,
    };
    let reply = engine::job("Checking", question).await;
    if number != app.runs.get_untracked() {
        return None;
    }
    let report = reply.map_err(|failure| crate::running::show_outcome(Err(failure))).ok()?;
    let worst = report.run.findings.iter().map(|it| it.kind.severity()).min();
    let tone = match worst {
        Some(Severity::Error) => Tone::Error,
        Some(Severity::Warning) => Tone::Warning,
        _ => Tone::Good,
    };
    let tally = tally(&report.run.findings);
    match report.run.ending {
        Ending::Finished => app.say(tone, format!("Checked on the simulator: {tally}")),
        Ending::Fault => {
            app.say(tone, format!("Checked on the simulator, as far as the program got: {tally}"))
        }
        Ending::Stopped => {
            app.say(Tone::Warning, format!("Stopped before the check was done: {tally} so far"))
        }
    }
    let run = Arc::new(report.run.clone());
    let checked = date(Checked { report, run: run.clone() });
    STATE.checked.set(Some(checked.clone()));
    app.refusal.set(Vec::new());
    app.report.set(Some(run));
    Some(checked)
}

/// "2 errors, 1 note".
fn tally(findings: &[Finding]) -> String {
    let with = |severity| findings.iter().filter(|it| it.kind.severity() == severity).count() as u64;
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "note")];
    let mut parts: Vec<_> = counts
        .iter()
        .filter(|it| with(it.0) > 0)
        .map(|&(severity, noun)| count(with(severity), noun))
        .collect();
    if with(Severity::Error) + with(Severity::Warning) == 0 {
        parts.insert(0, "no errors or warnings".into());
    }
    parts.join(", ")
}

/// Opens the debugger at a finding of a plain run. That run took other turns than the debugger does, so Check
/// has to meet the finding again first.
fn debug_after_check(finding: Finding) {
    spawn_local(async move {
        let Some(checked) = check().await else { return };
        let again =
            checked.value.run.findings.iter().find(|it| (it.kind, it.span) == (finding.kind, finding.span));
        app().finding.set(again.cloned());
        app().debug(again.and_then(|it| it.moment).map_or(DebugTarget::Start, DebugTarget::At));
    });
}
