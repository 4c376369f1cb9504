//! Findings, and the limits on how deep and how long the check may go.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;

use super::Checker;
use crate::ir::Expr;
use crate::syntax;

/// Expressions in a whole program, counted once for each instance that they are compiled for.
pub const WORK_LIMIT: u64 = 4_000_000;
/// The work of going through one field of a struct, which may hold many more.
pub const FIELD_WORK: u64 = 100;

/// The parser's limit, with room for the declarations that an expression at that depth refers to.
const DEPTH_LIMIT: u32 = syntax::NESTING_LIMIT + 64;
const QUOTE_LENGTH: usize = 40;

/// What a recursion goes into. The number is its cost, roughly in proportion to the stack that it takes.
#[derive(Clone, Copy)]
pub enum Descent {
    /// A statement or an expression.
    Code = 1,
    /// A type, a constant or a field that is declared elsewhere.
    Declaration = 4,
    /// A library instance, or a default argument.
    Initialiser = 8,
    /// A struct within a struct, to compare or print it.
    Field = 16,
}

impl Checker<'_> {
    /// Whether no more findings are kept.
    pub(super) fn is_full(&self) -> bool {
        self.findings.len() >= crate::FINDING_LIMIT
    }

    pub(super) fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub(super) fn is_out_of_work(&self) -> bool {
        self.work > WORK_LIMIT
    }

    pub(super) fn report(&mut self, mut finding: Finding) {
        if self.body.is_trial {
            return;
        }
        // An error in the library's generic code comes from the type that the project gave it, so it is shown there.
        let is_generic =
            !self.body.type_arguments.is_empty() || !self.class(self.body.class).arguments.is_empty();
        let is_in_library = finding.span.is_some_and(|span| !self.is_own(span));
        if is_generic
            && is_in_library
            && let Some(origin) = self.body.origin
        {
            finding.message =
                format!("`{}` cannot take this type: {}", self.body.function.path, finding.message);
            finding.other = finding.span.replace(origin);
        }

        if !self.is_full() && self.reported.insert((finding.span, finding.message.clone())) {
            self.findings.push(finding);
        }
    }

    /// Gives a stand-in for the expression that was wrong.
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> Expr {
        self.report(Finding::new(Kind::CompileError, span, message));
        Expr::unknown(span)
    }

    /// An empty `help` is left out.
    pub(super) fn error_with(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Expr {
        let mut finding = Finding::new(Kind::CompileError, span, message);
        let help = help.into();
        if !help.is_empty() {
            finding.help = Some(help);
        }
        self.report(finding);
        Expr::unknown(span)
    }

    /// The program may be sound, and is beyond one of Warpscope's own limits.
    pub(super) fn limit(&mut self, span: Span, message: String) -> Expr {
        self.report(Finding::new(Kind::Limit, span, message));
        Expr::unknown(span)
    }

    /// Warnings leave half of the room to errors.
    pub(super) fn warn(&mut self, span: Span, message: impl Into<String>, help: &str) {
        if self.is_own(span) && self.findings.len() < crate::FINDING_LIMIT / 2 {
            self.report(Finding::new(Kind::CompileWarning, span, message).with_help(help));
        }
    }

    /// Whether a span is in the project, rather than in the library.
    pub(super) fn is_own(&self, span: Span) -> bool {
        (span.file.0 as usize) < self.own_files
    }

    /// Whether a span is in the parts of .NET that are written in the script language.
    pub(super) fn is_system(&self, span: Span) -> bool {
        !self.is_own(span) && crate::link::is_system_file(&self.sources.file(span.file).name)
    }

    /// Source text to quote in a message.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = self.sources.text(span);
        let shown: String = text.lines().next().unwrap_or("").chars().take(QUOTE_LENGTH).collect();
        if shown.len() < text.len() { format!("`{shown}…`") } else { format!("`{shown}`") }
    }

    /// Guards recursion that the parser has not bounded: a constant that needs another, and so on.
    /// `None`, with a finding, if it is too deep.
    pub(super) fn deeper<T>(
        &mut self,
        span: Span,
        descent: Descent,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.depth > DEPTH_LIMIT {
            self.report(syntax::too_deep(span));
            return None;
        }
        self.depth += descent as u32;
        let result = check(self);
        self.depth -= descent as u32;
        Some(result)
    }
}
