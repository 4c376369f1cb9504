//! The way of a finding to its test: from a device's sanitizer into its submit's notices, and then to a panic.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use warpscope_base::finding::Finding;
use warpscope_sanitizer::{CapturedProject, Reported, Sanitizer};
use warpscope_webgpu::{EarlyRead, Notice, NoticeKind, Runner, Step, Submit, Watcher};

use crate::{caller, locked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Panic,
    Print,
}

/// What one device has found. A clone is another handle on the same.
#[derive(Clone)]
pub struct Findings {
    sanitizer: Sanitizer,
    /// Those that the sanitizer has forgotten.
    earlier: Arc<Mutex<Vec<Reported>>>,
}

impl Findings {
    pub fn new(sanitizer: Sanitizer) -> Self {
        Self { sanitizer, earlier: Arc::default() }
    }

    pub fn all(&self) -> Vec<Reported> {
        let earlier = locked(&self.earlier);
        earlier.iter().cloned().chain(self.sanitizer.findings()).collect()
    }

    /// What happens again is then news again.
    fn start_over(&self) {
        let mut earlier = locked(&self.earlier);
        earlier.extend(self.sanitizer.findings());
        self.sanitizer.clear();
    }
}

/// Wraps the sanitizer's watcher of one device.
pub struct Reporter {
    checks: Box<dyn Watcher>,
    findings: Findings,
    on_error: OnError,
    capture_folder: Option<PathBuf>,
}

impl Reporter {
    pub fn new(findings: Findings, on_error: OnError, capture_folder: Option<PathBuf>) -> Self {
        Self { checks: findings.sanitizer.watcher()(), findings, on_error, capture_folder }
    }
}

impl Watcher for Reporter {
    fn submitted(&mut self, submit: &Submit) {
        self.checks.submitted(submit);
    }

    fn run(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding> {
        self.checks.run(step, runner)
    }

    fn finished(&mut self) {
        self.checks.finished();
    }

    fn read_too_early(&mut self, read: &EarlyRead) {
        self.checks.read_too_early(read);
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        let news = self.findings.sanitizer.take_new();
        // Tests often share a device, and each that has the fault must fail, not only the first.
        if news.has_failure && self.on_error == OnError::Panic {
            self.findings.start_over();
        }

        let mut notices = Vec::new();
        if !news.text.is_empty() {
            let kind = if news.has_failure { NoticeKind::Fault } else { NoticeKind::Note };
            notices.push(Notice { kind, text: news.text });
        }
        if let Some(folder) = &self.capture_folder {
            notices.extend(news.projects.iter().map(|project| save(project, folder)));
        }
        notices
    }
}

fn save(project: &CapturedProject, folder: &Path) -> Notice {
    let path = folder.join(&project.file_name);
    let text = match std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, &project.json)) {
        Ok(()) => format!("note: captured as {}", path.display()),
        Err(error) => format!("note: the capture {} could not be written: {error}", path.display()),
    };
    Notice { kind: NoticeKind::Note, text }
}

/// Runs on the thread that submitted the work, so that its own test gets the output and the panic.
pub fn tell(notices: &[Notice], on_error: OnError) {
    let texts: Vec<&str> = notices.iter().map(|notice| notice.text.trim_end()).collect();
    let place = caller::place().map(|place| format!(", at {place}")).unwrap_or_default();
    let report = format!("On Warpscope's simulator{place}:\n\n{}\n", texts.join("\n\n"));

    let has_fault = notices.iter().any(|notice| notice.kind == NoticeKind::Fault);
    // A second panic would abort all the tests.
    if has_fault && on_error == OnError::Panic && !std::thread::panicking() {
        panic!("{report}");
    }
    eprintln!("{report}");
}
