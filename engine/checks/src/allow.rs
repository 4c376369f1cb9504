//! Comments that silence an intended finding: `// warpscope: allow(data-race, nan)`.
//!
//! One covers its own line or, where it stands alone, the next line of code.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_base::words::suggest;

const MARKER: &str = "warpscope:";

#[derive(Clone, Debug, Default)]
pub struct Allowed {
    /// Each kind with the lines that allow it.
    lines: BTreeSet<(Kind, Span)>,
    /// Those that are allowed on every line.
    everywhere: BTreeSet<Kind>,
    /// Comments that were meant to silence something, and do not.
    pub mistakes: Vec<Finding>,
}

/// What stops a program cannot be allowed.
pub fn can_allow(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::CompileError
            | Kind::LaunchError
            | Kind::Limit
            | Kind::Unsimulated
            | Kind::Deadlock
            | Kind::Assertion
            | Kind::InternalError
    )
}

/// In any letter case, and with `_` for `-`.
pub fn kind_named(name: &str) -> Option<Kind> {
    let name = name.replace('_', "-");
    Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(&name))
}

impl Allowed {
    pub fn new(sources: &Sources, language: LanguageId) -> Self {
        let mut allowed = Self::default();
        for (file, _) in sources.files().filter(|(_, file)| file.text.contains(MARKER)) {
            allowed.read_file(sources, file, language);
        }
        allowed
    }

    /// With this kind allowed in these spans too.
    pub fn and_in(mut self, kind: Kind, spans: impl IntoIterator<Item = Span>) -> Self {
        self.lines.extend(spans.into_iter().map(|span| (kind, span)));
        self
    }

    /// With these kinds allowed on every line too.
    pub fn and_everywhere(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.everywhere.extend(kinds.into_iter().filter(|&kind| can_allow(kind)));
        self
    }

    fn read_file(&mut self, sources: &Sources, file: FileId, language: LanguageId) {
        // What comments have allowed since the last line of code.
        let mut waiting = Vec::new();
        for number in 1..=sources.lines(file).line_count() {
            let line = sources.line_span(file, number);
            let (code, comment) = split_at_comment(sources.text(line), language);
            if let Some((_, request)) = comment.split_once(MARKER) {
                waiting.extend(
                    self.read_request(request, Span { start: line.start + code.len() as u32, ..line }),
                );
            }

            let has_code_after = comment.split_once("*/").is_some_and(|(_, rest)| !rest.trim().is_empty());
            if !code.trim().is_empty() || has_code_after {
                self.lines.extend(waiting.drain(..).map(|kind| (kind, line)));
            }
        }
    }

    /// The kinds that the text after a marker allows.
    fn read_request(&mut self, request: &str, comment: Span) -> Vec<Kind> {
        let Some(rest) = request.trim_start().strip_prefix("allow") else { return Vec::new() };
        let mut complain = |message: String, help: String| {
            self.mistakes.push(Finding::new(Kind::CompileWarning, comment, message).with_help(help));
        };
        let Some((names, _)) = rest.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'))
        else {
            complain("this comment silences nothing".into(), "write `warpscope: allow(data-race)`".into());
            return Vec::new();
        };

        let known = || Kind::ALL.iter().copied().filter(|&kind| can_allow(kind));
        let mut kinds = Vec::new();
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match kind_named(name) {
                Some(kind) if can_allow(kind) => kinds.push(kind),
                _ => {
                    let message = format!("`{name}` is not a kind of finding that can be allowed");
                    complain(message, suggest(name, known().map(Kind::name)));
                }
            }
        }
        kinds
    }

    /// Whether any line allows this kind.
    pub fn mentions(&self, kind: Kind) -> bool {
        self.everywhere.contains(&kind) || self.lines.iter().any(|(allowed, _)| *allowed == kind)
    }

    /// Whether the line on which a span starts allows this kind.
    pub fn covers(&self, kind: Kind, span: Span) -> bool {
        if self.everywhere.contains(&kind) {
            return true;
        }
        let file_start = Span { file: span.file, start: 0, end: 0 };
        let mut lines_before = self.lines.range((kind, file_start)..=(kind, Span { end: u32::MAX, ..span }));
        lines_before.next_back().is_some_and(|(_, line)| span.start <= line.end)
    }

    /// Whether a comment at either of its places allows it. One where a value ends up is about that line's own faults.
    pub fn silences(&self, finding: &Finding) -> bool {
        if self.everywhere.contains(&finding.kind) {
            return true;
        }
        let other = if finding.kind.follows_a_value() { None } else { finding.other };
        [finding.span, other].into_iter().flatten().any(|span| {
            self.covers(finding.kind, span)
                || (finding.kind == Kind::DiscardedRead && self.covers(Kind::OutOfBounds, span))
        })
    }
}

/// A line's code, and the rest from where its first comment opens.
pub fn split_at_comment(line: &str, language: LanguageId) -> (&str, &str) {
    let mut start = line.find(language.comment_opener()).unwrap_or(line.len());
    if language.facts().has_block_comments
        && let Some(block) = line.find("/*")
    {
        start = start.min(block);
    }
    line.split_at(start)
}

/// The same text, at the same offsets, with no comment silencing anything.
pub fn disarm(text: &str) -> String {
    text.replace(MARKER, &MARKER.replace(':', " "))
}
