//! Comments that silence an intended finding: `// warpscope: allow(data-race, nan)`.
//!
//! One covers its own line or, where it stands alone, the next line of code.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Language, Sources, Span};
use warpscope_base::words::suggest;

const MARKER: &str = "warpscope:";

#[derive(Clone, Debug, Default)]
pub struct Allowed {
    /// Each kind with the lines that allow it, as a file and its first and last byte.
    lines: BTreeSet<(Kind, FileId, u32, u32)>,
    /// Comments that were meant to silence something, and do not.
    pub mistakes: Vec<Finding>,
}

/// What stops a program cannot be allowed.
fn can_allow(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::CompileError
            | Kind::LaunchError
            | Kind::Limit
            | Kind::Deadlock
            | Kind::Assertion
            | Kind::InternalError
    )
}

impl Allowed {
    pub fn new(sources: &Sources, language: Language) -> Self {
        let openers: &[&str] = if language == Language::Tgpu { &[";"] } else { &["//", "/*"] };
        let mut allowed = Self::default();
        for (file, _) in sources.files().filter(|(_, file)| file.text.contains(MARKER)) {
            let mut waiting = Vec::new();
            for line in 1..=sources.lines(file).line_count() {
                let span = sources.line_span(file, line);
                let text = sources.text(span);
                let start = openers.iter().filter_map(|opener| text.find(opener)).min().unwrap_or(text.len());
                let (code, comment) = text.split_at(start);
                if let Some((_, request)) = comment.split_once(MARKER) {
                    waiting.extend(allowed.read(request, Span { start: span.start + start as u32, ..span }));
                }
                if !code.trim().is_empty()
                    || comment.split_once("*/").is_some_and(|it| !it.1.trim().is_empty())
                {
                    allowed.lines.extend(waiting.drain(..).map(|kind| (kind, file, span.start, span.end)));
                }
            }
        }
        allowed
    }

    fn read(&mut self, request: &str, span: Span) -> Vec<Kind> {
        let Some(rest) = request.trim_start().strip_prefix("allow") else { return Vec::new() };
        let mut complain = |message: String, help: String| {
            self.mistakes.push(Finding::new(Kind::CompileWarning, span, message).with_help(help));
        };
        let Some((names, _)) = rest.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'))
        else {
            complain("this comment silences nothing".into(), "write `warpscope: allow(data-race)`".into());
            return Vec::new();
        };
        let known = || Kind::ALL.iter().copied().filter(|&kind| can_allow(kind));
        let kind_named = |name: &str| {
            let found = known().find(|kind| kind.name().eq_ignore_ascii_case(&name.replace('_', "-")));
            if found.is_none() {
                let message = format!("`{name}` is not a kind of finding that can be allowed");
                complain(message, suggest(name, known().map(Kind::name)));
            }
            found
        };
        names.split(',').map(str::trim).filter(|name| !name.is_empty()).filter_map(kind_named).collect()
    }

    pub fn covers(&self, kind: Kind, span: Span) -> bool {
        let mut before = self.lines.range((kind, span.file, 0, 0)..=(kind, span.file, span.start, u32::MAX));
        before.next_back().is_some_and(|&(.., end)| span.start <= end)
    }

    /// Whether a comment at either of its places allows it.
    pub fn silences(&self, finding: &Finding) -> bool {
        [finding.span, finding.other].into_iter().flatten().any(|span| self.covers(finding.kind, span))
    }
}

/// The same text, at the same offsets, with no comment silencing anything.
pub fn disarm(text: &str) -> String {
    text.replace(MARKER, &MARKER.replace(':', " "))
}
