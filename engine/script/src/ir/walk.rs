//! Visiting the parts of statements and expressions, in the order in which they are written.

use super::{Expr, ExprKind, Piece, Stmt, StmtKind};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

pub enum NodeMut<'a> {
    Stmt(&'a mut Stmt),
    Expr(&'a mut Expr),
}

macro_rules! children {
    ($node:ident, $iter:ident $(, $mutable:tt)?) => {
        impl<'a> $node<'a> {
            /// Calls `visit` for each statement and expression directly inside this one.
            pub fn children(self, visit: &mut dyn FnMut($node<'a>)) {
                let (expr, stmt) = ($node::Expr, $node::Stmt);
                match self {
                    Self::Stmt(it) => match &$($mutable)? it.kind {
                        StmtKind::Let(_, value) | StmtKind::Eval(value) | StmtKind::Return(Some(value)) => {
                            visit(expr(value));
                        }
                        StmtKind::Assign { target, value, .. } => [target, value].into_iter().map(expr).for_each(visit),
                        StmtKind::Block(block) => block.$iter().map(stmt).for_each(visit),
                        StmtKind::If { condition, then, otherwise } => {
                            visit(expr(condition));
                            then.$iter().chain(otherwise).map(stmt).for_each(visit);
                        }
                        StmtKind::Loop { condition, body, step, .. } => {
                            condition.$iter().map(expr).chain(body.$iter().chain(step).map(stmt)).for_each(visit);
                        }
                        StmtKind::Switch { value, cases } => {
                            visit(expr(value));
                            cases.$iter().flat_map(|case| case.body.$iter()).map(stmt).for_each(visit);
                        }
                        StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => {}
                    },
                    Self::Expr(it) => match &$($mutable)? it.kind {
                        ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Zero => {}
                        ExprKind::Local(_) | ExprKind::Global(_) => {}
                        ExprKind::Field(one, _) | ExprKind::Swizzle(one, _) | ExprKind::Length(one, _) => visit(expr(one)),
                        ExprKind::Unary(_, one) | ExprKind::Convert(one) => visit(expr(one)),
                        ExprKind::Index(base, indices) => {
                            visit(expr(base));
                            indices.$iter().map(expr).for_each(visit);
                        }
                        ExprKind::Binary(_, left, right) => [left, right].into_iter().for_each(|it| visit(expr(it))),
                        ExprKind::Conditional(a, b, c) => [a, b, c].into_iter().for_each(|it| visit(expr(it))),
                        ExprKind::Construct(list) | ExprKind::NewArray(list) => list.$iter().map(expr).for_each(visit),
                        ExprKind::Call(_, list) | ExprKind::Intrinsic(_, list) => list.$iter().map(expr).for_each(visit),
                        ExprKind::Format(pieces) => {
                            for piece in pieces {
                                if let Piece::Value { value, .. } = piece {
                                    visit(expr(value));
                                }
                            }
                        }
                        ExprKind::Block(block, value) => {
                            block.$iter().map(stmt).for_each(&mut *visit);
                            visit(expr(value));
                        }
                    },
                }
            }
        }
    };
}

children!(Node, iter);
children!(NodeMut, iter_mut, mut);

impl<'a> Node<'a> {
    /// Calls `visit` for this node, and then for everything inside it.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }
}

/// Calls `visit` for every statement and expression of a block, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    block.iter().for_each(|stmt| Node::Stmt(stmt).walk(visit));
}
