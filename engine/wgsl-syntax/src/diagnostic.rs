//! Places in a shader's text, and what the front end has to say about them.

use std::ops::Range;

/// Bytes of the text that was parsed. A shader's map turns them into a place in the user's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextRange {
    pub start: u32,
    pub end: u32,
}

impl TextRange {
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest range that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl From<Range<usize>> for TextRange {
    fn from(bytes: Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The program has no meaning.
    Error,
    /// It is nested, chained or sized beyond a limit of Warpscope's.
    Limit,
    /// Browsers refuse it. Its meaning is plain, or native wgpu gives it one, so it still runs here.
    Refused,
    /// It uses an extension that the simulator lacks. A GPU that has the extension can run it.
    Unsimulated,
    /// Browsers run it, and warn.
    Warning,
}

/// Boxed, so that the results of recursive functions stay small. Its fields are those of [`Details`].
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

/// `message` and `help` are worded as a finding's: in lower case, with no full stop, and with code in backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub verdict: Verdict,
    pub range: TextRange,
    pub message: String,
    pub help: Option<String>,
    /// A second place, such as an earlier declaration.
    pub other: Option<TextRange>,
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Diagnostic {
    pub fn new(verdict: Verdict, range: TextRange, message: impl Into<String>) -> Self {
        Self(Box::new(Details { verdict, range, message: message.into(), help: None, other: None }))
    }

    pub fn error(range: TextRange, message: impl Into<String>) -> Self {
        Self::new(Verdict::Error, range, message)
    }

    /// The message states the broken rule alone. Whoever shows it adds that browsers refuse the program.
    pub fn refused(range: TextRange, message: impl Into<String>) -> Self {
        Self::new(Verdict::Refused, range, message)
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn with_other(mut self, other: TextRange) -> Self {
        self.0.other = Some(other);
        self
    }

    pub fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.0.verdict = verdict;
        self
    }

    /// Whether no device can run the program.
    pub fn is_fatal(&self) -> bool {
        matches!(self.verdict, Verdict::Error | Verdict::Limit)
    }
}
