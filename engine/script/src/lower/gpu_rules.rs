//! Finds what one function does that the GPU cannot. The rules are those at the top of [`crate::ir`].

use warpscope_base::source::Span;

use super::{Facts, Root};
use crate::ir::*;

pub const STRINGS: &str = "on the GPU, give text straight to `Print` or `Assert`: `Print($\"x = {x}\")`";

/// Something that the GPU cannot use.
#[derive(Clone, Debug)]
pub struct Unsupported {
    pub what: String,
    pub help: &'static str,
}

pub fn unsupported(what: impl Into<String>, help: &'static str) -> Unsupported {
    Unsupported { what: what.into(), help }
}

/// The first of each kind, with its place. One says enough, and most of the others follow from it.
pub fn check(program: &Program, function: &Function, facts: &Facts) -> Vec<(Span, Unsupported)> {
    let mut search = Search { program, found: Vec::new() };
    for (span, refused) in &facts.refused {
        search.add(*span, refused.clone());
    }
    let parameters =
        function.locals[..function.parameters.len()].iter().map(|parameter| (&parameter.ty, parameter.span));
    for (_, span) in
        parameters.chain([(&function.result, function.span)]).filter(|(ty, _)| **ty == Type::String)
    {
        search.add(span, unsupported("strings", STRINGS));
    }
    for stmt in &function.body {
        search.statement(stmt);
    }
    search.atomics(function);
    search.found
}

struct Search<'p> {
    program: &'p Program,
    found: Vec<(Span, Unsupported)>,
}

impl Search<'_> {
    /// Those of one kind have one help.
    fn add(&mut self, span: Span, new: Unsupported) {
        if self.found.iter().all(|(_, known)| known.help != new.help) {
            self.found.push((span, new));
        }
    }

    /// WGSL has atomics only in memory that threads share.
    fn atomics(&mut self, function: &Function) {
        walk(&function.body, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments) = &expr.kind
                && let Some(Root::Local(local)) = arguments[0].root()
                && function.parameters.get(local.0 as usize) != Some(&Passing::Reference)
            {
                let help = "assign to it, or make it a field";
                self.add(expr.span, unsupported("`Interlocked` on a thread's own variable", help));
            }
        });
    }

    fn inside(&mut self, node: Node) {
        node.children(&mut |child| match child {
            Node::Stmt(stmt) => self.statement(stmt),
            Node::Expr(expr) => self.expression(expr),
        });
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Try { .. } => self.add(stmt.span, unsupported("`try`", "test first, and use `Assert`")),
            _ => self.inside(Node::Stmt(stmt)),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        if let ExprKind::Intrinsic(
            Intrinsic::Print | Intrinsic::Assert | Intrinsic::OutOfBounds | Intrinsic::Draw(Shape::Text),
            arguments,
        ) = &expr.kind
        {
            // The one place where the GPU can have text.
            for argument in arguments {
                match argument.kind {
                    ExprKind::Format(_) => self.inside(Node::Expr(argument)),
                    ExprKind::Literal(_) => {}
                    _ => self.expression(argument),
                }
            }
        } else if let Some(problem) = self.in_operation(expr) {
            self.add(expr.span, problem);
        } else {
            self.inside(Node::Expr(expr));
        }
    }

    /// What is wrong with an expression itself, whatever its operands are.
    fn in_operation(&self, expr: &Expr) -> Option<Unsupported> {
        match &expr.kind {
            ExprKind::Intrinsic(Intrinsic::Dispatch(_), _) => Some(unsupported(
                "`Dispatch` or a parallel loop",
                "only the CPU launches kernels: call the method directly",
            )),
            ExprKind::Intrinsic(Intrinsic::Render(_), _) => {
                Some(unsupported("`Render`", "call it from `Start` or `Update`"))
            }
            ExprKind::Intrinsic(Intrinsic::ArrayCopy | Intrinsic::ArrayFill | Intrinsic::ArraySort, _) => {
                Some(unsupported("the methods of `Array` on several dimensions", "write a loop"))
            }
            ExprKind::Intrinsic(Intrinsic::StringUnits, _) => Some(unsupported("strings", STRINGS)),
            ExprKind::Intrinsic(Intrinsic::Host(_), _) if expr.ty != Type::String => {
                Some(unsupported("this part of .NET", "do it on the CPU"))
            }
            ExprKind::Global(id) if expr.ty == Type::String => {
                Some(unsupported(format!("strings, which `{}` holds", self.program[*id].path), STRINGS))
            }
            // A variable is reported where its value comes from; and a struct may have a string that no kernel reads.
            ExprKind::Local(_) | ExprKind::Zero => None,
            _ if expr.ty == Type::String => Some(unsupported("strings", STRINGS)),
            _ => None,
        }
    }
}
