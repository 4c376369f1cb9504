//! OpenACC's `#pragma acc` lines.

use warpscope_base::source::Span;
use warpscope_base::words;

use super::ast::{Directive, Expr, Name, StmtKind};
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

enum Pragma<'s> {
    Loop(Directive<'s>),
    /// `seq`
    Sequential,
    /// `parallel` or `kernels`, without `loop`.
    Region(Directive<'s>),
    Atomic,
    NoEffect,
}

/// Gives a region's clauses to its outermost loops. One with no directive of its own moves only if that is safe.
fn apply_to_region<'s>(region: &mut StmtKind<'s>, clauses: &Directive<'s>) {
    match region {
        StmtKind::Block(statements) => {
            for statement in statements {
                apply_to_region(&mut statement.kind, clauses);
            }
        }
        StmtKind::For(inner) if inner.is_sequential => apply_to_region(&mut inner.body.kind, clauses),
        StmtKind::For(inner) => match &mut inner.directive {
            Some(own) => {
                let is_new = |(_, variable): &&(Name, Expr)| {
                    let name = variable.last_name().map(|name| name.text);
                    own.reductions.iter().all(|(_, known)| known.last_name().map(|name| name.text) != name)
                };
                let added: Vec<_> = clauses.reductions.iter().filter(is_new).cloned().collect();
                own.reductions.extend(added);
                own.private.extend(clauses.private.iter().cloned());
                own.stream = own.stream.take().or(clauses.stream.clone());
            }
            None => inner.directive = Some(clauses.clone()),
        },
        _ => {}
    }
}

impl<'s> Parser<'s> {
    /// A pragma, with the statement that it stands before.
    pub(super) fn directive(&mut self) -> StmtKind<'s> {
        let span = self.span();
        self.bump();
        let after_hash = span.start as usize + 1..span.end as usize;
        let pragma = self.within(after_hash, |parser| {
            // Past `pragma acc`.
            parser.at = 2;
            let pragma = parser.pragma(span);
            while !parser.ended() {
                parser.bump();
            }
            pragma
        });
        let mut statement = if self.is("}") { StmtKind::Block(Vec::new()) } else { self.statement().kind };
        match (pragma, &mut statement) {
            (Pragma::NoEffect, _) => {}
            (Pragma::Loop(directive), StmtKind::For(inner)) => inner.directive = Some(directive),
            (Pragma::Loop(_), _) => {
                self.error_at(span, "`#pragma acc parallel loop` must stand just before a `for` loop")
            }
            (Pragma::Sequential, StmtKind::For(inner)) => inner.is_sequential = true,
            (Pragma::Sequential, _) => {}
            (Pragma::Region(directive), region) => apply_to_region(region, &directive),
            (Pragma::Atomic, StmtKind::Expr(change)) => return StmtKind::Atomic(change.clone()),
            (Pragma::Atomic, _) => {
                self.error_at(span, "`#pragma acc atomic` must stand just before an assignment")
            }
        }
        statement
    }

    fn pragma(&mut self, span: Span) -> Pragma<'s> {
        let word = self.bump_name();
        let is_loop =
            word.text == "loop" || (matches!(word.text, "parallel" | "kernels") && self.eat("loop"));
        match word.text {
            "loop" | "parallel" | "kernels" => match self.clauses() {
                None => Pragma::Sequential,
                Some(directive) if is_loop => Pragma::Loop(Directive { span, ..directive }),
                Some(directive) => Pragma::Region(Directive { span, is_tentative: true, ..directive }),
            },
            "atomic" => Pragma::Atomic,
            "data" | "enter" | "exit" | "update" | "wait" | "routine" | "cache" | "serial" | "host_data"
            | "declare" => Pragma::NoEffect,
            _ => {
                self.error_at(word.span, "expected `#pragma acc parallel loop`");
                Pragma::NoEffect
            }
        }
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
