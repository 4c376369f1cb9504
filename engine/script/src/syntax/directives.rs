//! OpenACC's `#pragma acc` lines.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words;

use super::ast::{Directive, StmtKind};
use super::parser::Parser;

/// Arrays move by themselves and the compiler shapes the launch, so these clauses are read and have no effect.
const HINTS: &[&str] = &[
    "copy",
    "copyin",
    "copyout",
    "create",
    "present",
    "present_or_copy",
    "pcopy",
    "pcopyin",
    "pcopyout",
    "default",
    "gang",
    "worker",
    "vector",
    "num_gangs",
    "num_workers",
    "vector_length",
    "independent",
    "auto",
    "tile",
    "wait",
];
const CLAUSES: &[&str] = &["reduction", "collapse", "private", "firstprivate", "async", "seq"];

impl<'s> Parser<'s> {
    pub(super) fn directive(&mut self) -> StmtKind<'s> {
        let span = self.span();
        self.bump();
        let directive = self.within(span.start as usize + 1..span.end as usize, |parser| {
            parser.at = 2;
            let directive = parser.clauses();
            while !parser.ended() {
                parser.bump();
            }
            directive
        });
        if self.is("}") && directive.is_none() {
            return StmtKind::Block(Vec::new());
        }
        let mut statement = if self.is("}") { StmtKind::Error } else { self.statement().kind };
        match (&mut statement, directive) {
            (_, None) => {}
            (StmtKind::For(inner), Some(directive)) => {
                inner.directive = Some(Directive { span, ..directive })
            }
            _ => self.error_at(span, "`#pragma acc parallel loop` must stand just before a `for` loop"),
        }
        statement
    }

    /// `None` for a line that moves no loop.
    fn clauses(&mut self) -> Option<Directive<'s>> {
        let word = self.bump_name();
        match word.text {
            "parallel" | "kernels" if self.eat("loop") => {}
            "parallel" | "kernels"
                if word.text == "kernels" || self.ended() || HINTS.contains(&self.peek(0)) =>
            {
                let message = format!("`#pragma acc {}` without `loop` has no effect", word.text);
                let help = "put `#pragma acc parallel loop` before each loop that should move to the GPU";
                self.findings.push(Finding::new(Kind::CompileWarning, word.span, message).with_help(help));
                return None;
            }
            "loop" => {}
            "data" | "enter" | "exit" | "update" | "wait" | "routine" | "cache" => return None,
            "atomic" => {
                self.unsupported(
                    word.span,
                    "`#pragma acc atomic` is",
                    "use `Interlocked.Add(ref place, value)`",
                );
                return None;
            }
            _ => {
                self.error_at(word.span, "expected `#pragma acc parallel loop`");
                return None;
            }
        }
        let mut directive = Directive::default();
        while !self.ended() {
            let clause = self.bump_name();
            match clause.text {
                "," => {}
                "seq" => return None,
                "reduction" => {
                    self.expect("(");
                    let op = self.bump_name();
                    self.expect(":");
                    directive
                        .reductions
                        .extend(self.list(")", Self::expression).into_iter().map(|it| (op, it)));
                }
                "private" | "firstprivate" => {
                    self.expect("(");
                    directive.private.extend(self.list(")", Self::expression));
                }
                "async" if !self.is("(") => {}
                "collapse" | "async" => {
                    self.expect("(");
                    let slot =
                        if clause.text == "async" { &mut directive.stream } else { &mut directive.collapse };
                    *slot = Some(self.expression());
                    self.expect(")");
                }
                hint if HINTS.contains(&hint) && self.is("(") => self.skip_group(),
                hint if HINTS.contains(&hint) => {}
                other => {
                    let help = words::suggest(other, CLAUSES.iter().chain(HINTS).copied());
                    self.unsupported(clause.span, &format!("the clause `{other}` is"), &help);
                    return None;
                }
            }
        }
        Some(directive)
    }
}
