//! All the statements that a program could run, and the branches between them: what coverage is measured against.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// Those that a machine announces, in the order in which they would run.
    pub statements: Vec<Statement>,
    /// The `statements` of each function.
    pub functions: Vec<Range<usize>>,
    pub decisions: Vec<Decision>,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub span: Span,
    /// A `break`, a `continue` or a `return` with no value: it does nothing that could be wrong.
    pub only_jumps: bool,
}

/// A statement after which threads may go different ways.
#[derive(Clone, Debug)]
pub struct Decision {
    pub test: Span,
    /// At least two, of which at most one has no statements.
    pub ways: Vec<Way>,
}

#[derive(Clone, Debug)]
pub struct Way {
    pub choice: Choice,
    /// A thread has taken this way if it runs one of these next. Without any, if it takes no other way.
    pub statements: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    True,
    False,
    /// Of a `switch`.
    Case,
    /// No case of a `switch` that does anything.
    Other,
}

impl Way {
    /// One that goes on after the decision, such as a missing `else`.
    pub fn past(choice: Choice) -> Self {
        Self { choice, statements: 0..0 }
    }
}

impl Inventory {
    pub fn add_statement(&mut self, span: Span) {
        self.statements.push(Statement { span, only_jumps: false });
    }

    pub fn add_jump(&mut self, span: Span) {
        self.statements.push(Statement { span, only_jumps: true });
    }

    pub fn add_function(&mut self, add_body: impl FnOnce(&mut Self)) {
        let start = self.statements.len();
        add_body(self);
        self.functions.push(start..self.statements.len());
    }

    /// The way through the statements that `add_body` adds.
    pub fn add_way(&mut self, choice: Choice, add_body: impl FnOnce(&mut Self)) -> Way {
        let start = self.statements.len();
        add_body(self);
        Way { choice, statements: start..self.statements.len() }
    }

    /// Ways without statements cannot be told apart, and count as one.
    pub fn add_decision(&mut self, test: Span, mut ways: Vec<Way>) {
        let mut has_empty_way = false;
        ways.retain_mut(|way| {
            if !way.statements.is_empty() {
                return true;
            }
            if way.choice == Choice::Case {
                way.choice = Choice::Other;
            }
            !std::mem::replace(&mut has_empty_way, true)
        });
        // A macro or a `foreach` gives one place to several statements, whose counts would be mixed.
        let shares_place = |way: &Way| self.leads_to(way, test);
        if ways.len() >= 2 && !ways.iter().any(shares_place) {
            self.decisions.push(Decision { test, ways });
        }
    }

    pub fn leads_to(&self, way: &Way, span: Span) -> bool {
        self.statements[way.statements.clone()].iter().any(|statement| statement.span == span)
    }
}
