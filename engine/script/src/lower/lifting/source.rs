//! A parallel loop as the checker describes it, in the terms of the host.

use std::collections::BTreeSet;

use warpscope_base::source::Span;

use crate::ir::BinaryOp::{Add, Multiply, Xor};
use crate::ir::{BinaryOp, Block, Expr, LocalId, Math, Type};

/// The values of a loop's variable. Each part is a literal or a variable of the host; `count` is a `uint`.
pub struct Range {
    pub from: Expr,
    pub step: Expr,
    pub count: Expr,
}

/// One loop of a nest.
pub struct Level {
    pub variable: LocalId,
    pub range: Range,
}

#[derive(Clone, Copy)]
pub enum Join {
    Op(BinaryOp),
    Math(Math),
}

pub struct Reduction {
    /// A local or a global.
    pub target: Expr,
    pub join: Join,
}

pub struct Loop {
    /// The outermost first. Never empty.
    pub levels: Vec<Level>,
    pub body: Block,
    /// The host's locals from here on belong to the loop.
    pub first_local: LocalId,
    pub reductions: Vec<Reduction>,
    /// Captured variables that `Interlocked` changes.
    pub shared: BTreeSet<LocalId>,
    /// Captured variables of 64 bits that nobody asked for.
    pub weak: BTreeSet<LocalId>,
    pub stream: Expr,
    pub name: String,
    pub head: Span,
    pub extent: Span,
}

impl Join {
    pub fn apply(self, left: Expr, right: Expr) -> Expr {
        match self {
            Self::Op(op) => left.binary(op, right),
            Self::Math(function) => left.math(function, [right]),
        }
    }

    /// What a thread starts from. `None` where joining a value twice does no harm: the variable's own value serves then.
    pub fn identity(self, ty: &Type, span: Span) -> Option<Expr> {
        match self {
            Self::Op(Add | Xor) => Some(Expr::zero(ty.clone(), span)),
            Self::Op(Multiply) => Some(Expr::number(1.0, ty, span)),
            _ => None,
        }
    }
}
