//! Which lines and branches of the user's files ran. Plain data, for the page and the command to show.

use serde::{Deserialize, Serialize};

use crate::inventory::Choice;
use crate::line_list::{self, Stretch};
use crate::source::FileId;
use crate::words;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeCoverage {
    /// Those on which a statement starts, in the order of the source.
    pub lines: Vec<LineCoverage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCoverage {
    pub file: FileId,
    pub line: u32,
    /// Of its busiest statement, summed over threads.
    pub executions: u64,
    /// Those of its statements that never ran.
    pub missed_statements: u32,
    /// For each test on it, the ways that a thread can go from there.
    pub decisions: Vec<Vec<Branch>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub choice: Choice,
    /// Summed over threads.
    pub taken: u64,
}

/// How many of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub ran: usize,
    pub total: usize,
}

impl Share {
    /// Of the things whose counts these are.
    pub fn of(counts: impl Iterator<Item = u64>) -> Self {
        let mut share = Self::default();
        for count in counts {
            share.total += 1;
            share.ran += usize::from(count > 0);
        }
        share
    }
}

/// "17 of 20 lines and 5 of 8 branches".
pub fn shares_in_words(lines: Share, branches: Share) -> String {
    let in_words =
        |share: Share, noun| format!("{} of {}", share.ran, words::count(share.total as u64, noun));
    let lines = in_words(lines, "line");
    if branches.total == 0 { lines } else { format!("{lines} and {}", in_words(branches, "branch")) }
}

impl LineCoverage {
    pub fn branches(&self) -> impl Iterator<Item = &Branch> {
        self.decisions.iter().flatten()
    }

    /// What of it never ran, such as "never true".
    pub fn gap(&self) -> Option<String> {
        if self.executions == 0 {
            return Some("never ran".into());
        }
        let missed = |choice| {
            self.branches().filter(|branch| branch.choice == choice && branch.taken == 0).count() as u64
        };
        let mut gaps = Vec::new();
        if missed(Choice::True) > 0 {
            gaps.push("never true".to_owned());
        }
        if missed(Choice::False) > 0 {
            gaps.push("never false".to_owned());
        }
        let cases = missed(Choice::Case) + missed(Choice::Other);
        if cases > 0 {
            gaps.push(format!("{} never taken", words::count(cases, "case")));
        }
        if gaps.is_empty() && self.missed_statements > 0 {
            gaps.push(format!("{} never ran", words::count(self.missed_statements.into(), "statement")));
        }
        if gaps.is_empty() { None } else { Some(gaps.join(", ")) }
    }
}

impl CodeCoverage {
    pub fn line_share(&self) -> Share {
        Share::of(self.lines.iter().map(|line| line.executions))
    }

    pub fn branch_share(&self) -> Share {
        Share::of(self.lines.iter().flat_map(LineCoverage::branches).map(|branch| branch.taken))
    }

    pub fn shares_in_words(&self) -> String {
        shares_in_words(self.line_share(), self.branch_share())
    }

    pub fn has_gaps(&self) -> bool {
        self.lines.iter().any(|line| line.gap().is_some())
    }

    /// "lines 9-11 and 14, and part of line 20".
    pub fn gaps_in_words<'a>(&self, name: impl Fn(FileId) -> &'a str) -> Option<String> {
        let never = self.lines_in_words(|line| line.executions == 0, &name);
        let partly = self.lines_in_words(|line| line.executions > 0 && line.missed_statements > 0, &name);
        match (never, partly) {
            (Some(never), Some(partly)) => Some(format!("{never}, and part of {partly}")),
            (None, Some(partly)) => Some(format!("part of {partly}")),
            (never, None) => never,
        }
    }

    fn lines_in_words<'a>(
        &self,
        is_wanted: impl Fn(&LineCoverage) -> bool,
        name: impl Fn(FileId) -> &'a str,
    ) -> Option<String> {
        let runs =
            self.lines.chunk_by(|one, next| one.file == next.file && is_wanted(one) == is_wanted(next));
        let stretch = |run: &[LineCoverage]| Stretch {
            file: run[0].file,
            first: run[0].line,
            last: run[run.len() - 1].line,
        };
        let stretches: Vec<Stretch> = runs.filter(|run| is_wanted(&run[0])).map(stretch).collect();
        match stretches.len() {
            0 => None,
            1..=line_list::MOST_NAMED => Some(line_list::in_words(&stretches, name)),
            _ => Some(words::count(self.lines.iter().filter(|line| is_wanted(line)).count() as u64, "line")),
        }
    }
}
