//! Breakpoints and watchpoints.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use warpscope_base::machine::{HOST, LaunchInfo, Machine};
use warpscope_base::observer::{Lanes, Statement};
use warpscope_base::source::{Line, Sources, Span};
use warpscope_base::symbols::Symbols;

use crate::cell::{self, Cell};
use crate::expression::{Expression, Scope, is_true};
use crate::threads::parse_global_id;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakpoint {
    pub line: Line,
    /// An expression. Blank for always.
    pub condition: String,
    /// A [`ThreadFilter`]. Blank for all.
    pub threads: String,
}

impl Breakpoint {
    pub fn at(line: Line) -> Self {
        Self { line, condition: String::new(), threads: String::new() }
    }

    /// What is wrong with its text.
    pub fn problem(&self) -> Option<String> {
        self.parse().err()
    }

    fn parse(&self) -> Result<(ThreadFilter, Option<Expression>), String> {
        let threads = ThreadFilter::parse(&self.threads)?;
        let condition = match self.condition.trim() {
            "" => None,
            text => Some(Expression::parse(text)?),
        };
        Ok((threads, condition))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watchpoint {
    pub cell: Cell,
    pub name: String,
    /// It stops at every store, and with this at every load too.
    pub on_read: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stops {
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Watchpoint>,
}

/// Threads as a user lists them: `5, 32-63, (4, 2)`. A lone number counts threads group by group; brackets hold a
/// global id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThreadFilter {
    ranges: Vec<RangeInclusive<u64>>,
    ids: Vec<[u32; 3]>,
}

impl ThreadFilter {
    pub fn parse(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{}` is not a list of threads such as `5, 32-63, (4, 2)`", text.trim());
        let mut filter = Self::default();
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|character: char| character == ',' || character.is_whitespace());
            if rest.is_empty() {
                return Ok(filter);
            }
            if let Some(inside) = rest.strip_prefix('(') {
                let (id, after) = inside.split_once(')').ok_or_else(wrong)?;
                filter.ids.push(parse_global_id(id).ok_or_else(wrong)?);
                rest = after;
            } else {
                let (range, after) = rest.split_once(',').unwrap_or((rest, ""));
                filter.ranges.push(parse_range(range).ok_or_else(wrong)?);
                rest = after;
            }
        }
    }

    /// The CPU is no thread of a launch, so no list leaves it out.
    fn admits(&self, launch: Option<&LaunchInfo>, thread: u64) -> bool {
        let is_blank = self.ranges.is_empty() && self.ids.is_empty();
        if is_blank || thread == HOST {
            return true;
        }
        let has_id = |launch: &LaunchInfo| self.ids.iter().any(|&id| id == launch.global_id(thread));
        self.ranges.iter().any(|range| range.contains(&thread)) || launch.is_some_and(has_id)
    }
}

/// `5`, or `32-63`.
fn parse_range(text: &str) -> Option<RangeInclusive<u64>> {
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = low.trim().parse().ok()?..=high.trim().parse().ok()?;
    if range.is_empty() { None } else { Some(range) }
}

/// The first line from this one on that may hold a statement, since users click near one as often as on it.
pub fn code_line(sources: &Sources, line: Line) -> Line {
    let numbers = line.number..=sources.lines(line.file).line_count();
    let mut candidates = numbers.map(|number| Line { number, ..line });
    candidates.find(|candidate| may_hold_statement(candidate.text(sources))).unwrap_or(line)
}

/// By its looks alone, in any of the languages, since the page asks while the program does not compile.
fn may_hold_statement(text: &str) -> bool {
    const HEADER_STARTS: [&str; 6] = ["[", "@", "fn ", "void ", "public ", "static "];
    let code = before(text, "//").trim();

    // `;` starts a comment in assembly, and nothing of use elsewhere.
    let is_comment = code.starts_with(';');
    let is_label = before(code, ";").trim_end().ends_with(':');
    // A function on one line is its own body.
    let is_header = HEADER_STARTS.iter().any(|start| code.starts_with(start)) && !code.ends_with([';', '}']);
    let only_shapes_a_block = matches!(code.trim_matches(['{', '}', ' ']), "" | "else" | "do");
    !(is_comment || is_label || is_header || only_shapes_a_block)
}

/// The text before a marker, or all of it.
pub(crate) fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}

/// Where a line is after an edit. Those below the change move with it, and one between two changes follows its text.
pub fn moved_line(old: &str, new: &str, number: u32) -> u32 {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    let is_unchanged = |(old, new): &(&&str, &&str)| old == new;
    let same_start = old.iter().zip(&new).take_while(is_unchanged).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(is_unchanged).count();

    let index = number.saturating_sub(1) as usize;
    let is_below_change = index >= old.len() - same_end;
    if is_below_change {
        return (index + new.len()).saturating_sub(old.len()) as u32 + 1;
    }

    if index >= same_start {
        // Of several lines with its text, such as `}`, it stays the first, the second and so on.
        let has_its_text = |line: &str| line.trim() == old[index].trim();
        let twins_before = old[same_start..index].iter().filter(|line| has_its_text(line)).count();
        let mut twins = (same_start..new.len() - same_end).filter(|&index| has_its_text(new[index]));
        if let Some(twin) = twins.nth(twins_before) {
            return twin as u32 + 1;
        }
    }
    number.min(new.len().max(1) as u32)
}

/// A breakpoint ready to be tested.
pub(crate) struct ArmedBreakpoint {
    /// The one that holds its statement.
    pub line: Line,
    span: Span,
    threads: ThreadFilter,
    condition: Option<Expression>,
}

/// A thread that a breakpoint stops.
pub(crate) struct StoppedThread {
    pub thread: u64,
    /// Why the condition could not be evaluated.
    pub problem: Option<String>,
}

impl ArmedBreakpoint {
    pub fn new(breakpoint: &Breakpoint, sources: &Sources) -> Result<Self, String> {
        let blame =
            |problem| format!("the breakpoint on line {} is wrong: {problem}", breakpoint.line.number);
        let (threads, condition) = breakpoint.parse().map_err(blame)?;
        let line = code_line(sources, breakpoint.line);
        Ok(Self { line, span: sources.line_span(line.file, line.number), threads, condition })
    }

    #[inline]
    pub fn is_at(&self, statement: &Statement) -> bool {
        starts_in(statement.span, self.span)
    }

    /// The first thread that stops here, trying `preferred` first. A condition that cannot be evaluated stops it too,
    /// since a breakpoint that silently never fires misleads.
    pub fn test(
        &self,
        machine: &dyn Machine,
        symbols: &dyn Symbols,
        lanes: Lanes,
        preferred: u64,
    ) -> Option<StoppedThread> {
        let launch = machine.launch();
        let is_candidate =
            |&thread: &u64| lanes.contains(thread) && self.threads.admits(launch.as_deref(), thread);
        let mut threads = [preferred].into_iter().chain(lanes.threads()).filter(is_candidate).peekable();
        // Listing the regions is slow, and a list of threads leaves most turns with nobody to test.
        let first = *threads.peek()?;
        let Some(condition) = &self.condition else {
            return Some(StoppedThread { thread: first, problem: None });
        };

        let regions = cell::regions(machine);
        for thread in threads {
            let evaluated = Scope::new(machine, symbols, &regions, thread, 0).evaluate(condition);
            match evaluated.and_then(|evaluated| is_true(&evaluated.value)) {
                Ok(false) => {}
                Ok(true) => return Some(StoppedThread { thread, problem: None }),
                Err(problem) => return Some(StoppedThread { thread, problem: Some(problem) }),
            }
        }
        None
    }
}

#[inline]
pub(crate) fn starts_in(statement: Span, line: Span) -> bool {
    statement.file == line.file && (line.start..line.end).contains(&statement.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_breakpoint_stays_on_its_text_through_edits() {
        let old = "a\nb\nc";
        assert_eq!(moved_line(old, "new\na\nb\nc", 2), 3);
        assert_eq!(moved_line(old, "a\nb\nnew\nc", 2), 2);
        assert_eq!(moved_line(old, "a\nb changed\nc", 2), 2);
        assert_eq!(moved_line(old, "b\nc", 3), 2);
        assert_eq!(moved_line(old, "", 3), 1);
        assert_eq!(moved_line(old, "new\na\n  b\nc\nnew", 2), 3);
        assert_eq!(moved_line("a\nb\nb\nc", "new\na\nb\nb\nc changed", 3), 4);
    }
}
