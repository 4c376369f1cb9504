//! The handle through which an application's tests learn what has been found.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::words::count;
use warpscope_checks::policy::Policy;
use warpscope_webgpu::MakeWatcher;

use crate::capture::CapturedProject;
use crate::log::{Log, MOST_OF_A_KIND};
use crate::reported::Reported;
use crate::watcher::DeviceWatcher;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub policy: Policy,
    /// Each shader and size is profiled once, and notes are news too. So is a note that the policy denies.
    pub notes: bool,
    /// A submit with a new error or warning becomes a project.
    pub capture: bool,
}

impl Settings {
    pub(crate) fn shows(&self, kind: Kind) -> bool {
        kind.severity() != Severity::Note || self.notes || self.policy.fails(kind)
    }

    pub(crate) fn wants_profile(&self) -> bool {
        Kind::ALL.iter().any(|&kind| is_of_the_profile(kind) && self.shows(kind))
    }
}

pub(crate) fn is_of_the_profile(kind: Kind) -> bool {
    kind.severity() == Severity::Note && !matches!(kind, Kind::DiscardedRead | Kind::NotRun)
}

/// What has come since it was last taken.
#[derive(Debug, Default)]
pub struct News {
    /// For standard error. Empty, or whole lines. A fault that lost a device is left to the simulator's notice.
    pub text: String,
    /// One of its findings fails the check.
    pub has_failure: bool,
    pub projects: Vec<CapturedProject>,
}

/// A clone is another handle on the same one.
#[derive(Clone)]
pub struct Sanitizer(Arc<Shared>);

struct Shared {
    settings: Settings,
    log: Mutex<Log>,
    /// An error is the reason why a submit has no project.
    captured: Mutex<Vec<Result<CapturedProject, Finding>>>,
}

impl Sanitizer {
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared { settings, log: Mutex::default(), captured: Mutex::default() }))
    }

    /// For the simulator's options.
    pub fn watcher(&self) -> MakeWatcher {
        let sanitizer = self.clone();
        Arc::new(move || Box::new(DeviceWatcher::new(sanitizer.clone())))
    }

    pub fn take_new(&self) -> News {
        let settings = self.settings();
        let mut news = News::default();
        let mut log = self.log();
        for reported in log.entries[log.told..].iter().filter(|reported| settings.shows(reported.kind())) {
            if !reported.is_fatal {
                news.text += &reported.text();
            }
            news.has_failure |= settings.policy.fails(reported.kind());
        }
        log.told = log.entries.len();

        for captured in locked(&self.0.captured).drain(..) {
            match captured {
                Ok(project) => news.projects.push(project),
                Err(reason) => {
                    news.text += &format!("note: this work was not captured: {}\n", reason.message)
                }
            }
        }
        news
    }

    /// All since the last [`Self::clear`], the gravest first.
    pub fn findings(&self) -> Vec<Reported> {
        let mut findings = self.log().entries.clone();
        findings.sort_by_key(|reported| reported.kind().severity());
        findings
    }

    pub fn to_json(&self) -> Json {
        json!({ "findings": self.findings().iter().map(Reported::to_json).collect::<Vec<_>>() })
    }

    /// Whether a finding since the last [`Self::clear`] is an error, or is denied.
    pub fn has_failed(&self) -> bool {
        self.log().entries.iter().any(|reported| self.settings().policy.fails(reported.kind()))
    }

    /// One line, with no ending.
    pub fn summary(&self) -> String {
        let log = self.log();
        let counted = |severity, noun| {
            let findings = log.entries.iter().filter(|reported| reported.kind().severity() == severity);
            count(findings.count() as u64, noun)
        };
        let mut summary = format!(
            "warpscope: checked {}: {}, {}, {}",
            count(log.dispatches, "dispatch"),
            counted(Severity::Error, "error"),
            counted(Severity::Warning, "warning"),
            counted(Severity::Note, "note"),
        );
        if log.left_out > 0 {
            summary += &format!("; it left out {} past the first {MOST_OF_A_KIND} of a kind", log.left_out);
        }
        summary
    }

    /// Forgets the findings so far. One that happens again is new.
    pub fn clear(&self) {
        self.log().clear();
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        locked(&self.0.log)
    }

    pub(crate) fn add_captured(&self, captured: Vec<Result<CapturedProject, Finding>>) {
        locked(&self.0.captured).extend(captured);
    }
}

/// A test that panics while it looks at the findings leaves them whole.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
