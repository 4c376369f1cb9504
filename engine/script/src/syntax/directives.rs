//! OpenACC's `#pragma acc` lines.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words;

use super::ast::{Directive, Expr, StmtKind};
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
    /// A pragma, with the statement that it stands before.
    pub(super) fn directive(&mut self) -> StmtKind<'s> {
        let span = self.span();
        self.bump();
        let after_hash = span.start as usize + 1..span.end as usize;
        let directive = self.within(after_hash, |parser| {
            // Past `pragma acc`.
            parser.at = 2;
            let directive = if parser.starts_parallel_loop() { parser.clauses() } else { None };
            while !parser.ended() {
                parser.bump();
            }
            directive
        });

        let Some(directive) = directive else {
            return if self.is("}") { StmtKind::Block(Vec::new()) } else { self.statement().kind };
        };
        let mut statement = if self.is("}") { StmtKind::Error } else { self.statement().kind };
        match &mut statement {
            StmtKind::For(inner) => inner.directive = Some(Directive { span, ..directive }),
            _ => self.error_at(span, "`#pragma acc parallel loop` must stand just before a `for` loop"),
        }
        statement
    }

    /// Reads the words before the clauses. False for a line that moves no loop.
    fn starts_parallel_loop(&mut self) -> bool {
        let word = self.bump_name();
        let is_region = match word.text {
            "loop" => return true,
            "parallel" | "kernels" if self.eat("loop") => return true,
            "kernels" => true,
            "parallel" => self.ended() || HINTS.contains(&self.peek(0)),
            _ => false,
        };
        match word.text {
            _ if is_region => {
                let message = format!("`#pragma acc {}` without `loop` has no effect", word.text);
                let help = "put `#pragma acc parallel loop` before each loop that should move to the GPU";
                self.findings.push(Finding::new(Kind::CompileWarning, word.span, message).with_help(help));
            }
            "data" | "enter" | "exit" | "update" | "wait" | "routine" | "cache" => {}
            "atomic" => {
                self.unsupported(
                    word.span,
                    "`#pragma acc atomic` is",
                    "use `Interlocked.Add(ref place, value)`",
                );
            }
            _ => self.error_at(word.span, "expected `#pragma acc parallel loop`"),
        }
        false
    }

    /// `None` if they keep the loop on the CPU, or cannot be read.
    fn clauses(&mut self) -> Option<Directive<'s>> {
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
                    for variable in self.list(")", Self::expression) {
                        directive.reductions.push((op, variable));
                    }
                }
                "private" | "firstprivate" => {
                    self.expect("(");
                    directive.private.extend(self.list(")", Self::expression));
                }
                "collapse" => directive.collapse = Some(self.clause_argument()),
                "async" if self.is("(") => directive.stream = Some(self.clause_argument()),
                "async" => {}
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

    fn clause_argument(&mut self) -> Expr<'s> {
        self.expect("(");
        let argument = self.expression();
        self.expect(")");
        argument
    }
}
