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

/// Writes `children` once for shared and once for mutable nodes.
macro_rules! children {
    ($node:ident $(, $mutable:tt)?) => {
        impl<'a> $node<'a> {
            /// Calls `visit` for each statement and expression directly inside this one.
            pub fn children(self, visit: &mut dyn FnMut($node<'a>)) {
                match self {
                    Self::Stmt(statement) => Self::statement_children(statement, visit),
                    Self::Expr(expr) => Self::expression_children(expr, visit),
                }
            }

            fn each_statement(block: &'a $($mutable)? [Stmt], visit: &mut dyn FnMut($node<'a>)) {
                for statement in block {
                    visit(Self::Stmt(statement));
                }
            }

            fn each_expression(list: &'a $($mutable)? [Expr], visit: &mut dyn FnMut($node<'a>)) {
                for expr in list {
                    visit(Self::Expr(expr));
                }
            }

            fn statement_children(statement: &'a $($mutable)? Stmt, visit: &mut dyn FnMut($node<'a>)) {
                match &$($mutable)? statement.kind {
                    StmtKind::Let(_, value) | StmtKind::Eval(value) | StmtKind::Return(Some(value)) => {
                        visit(Self::Expr(value));
                    }
                    StmtKind::Assign { target, value, .. } => {
                        visit(Self::Expr(target));
                        visit(Self::Expr(value));
                    }
                    StmtKind::Block(block) => Self::each_statement(block, visit),
                    StmtKind::If { condition, then, otherwise } => {
                        visit(Self::Expr(condition));
                        Self::each_statement(then, visit);
                        Self::each_statement(otherwise, visit);
                    }
                    StmtKind::Loop { condition, body, step, .. } => {
                        if let Some(condition) = condition {
                            visit(Self::Expr(condition));
                        }
                        Self::each_statement(body, visit);
                        Self::each_statement(step, visit);
                    }
                    StmtKind::Switch { value, cases } => {
                        visit(Self::Expr(value));
                        for case in cases {
                            Self::each_statement(&$($mutable)? case.body, visit);
                        }
                    }
                    StmtKind::Try { body, handler, .. } => {
                        Self::each_statement(body, visit);
                        Self::each_statement(handler, visit);
                    }
                    StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => {}
                }
            }

            fn expression_children(expr: &'a $($mutable)? Expr, visit: &mut dyn FnMut($node<'a>)) {
                match &$($mutable)? expr.kind {
                    ExprKind::Literal(_)
                    | ExprKind::Constant(_)
                    | ExprKind::Zero
                    | ExprKind::Local(_)
                    | ExprKind::Global(_) => {}
                    ExprKind::Field(operand, _)
                    | ExprKind::Swizzle(operand, _)
                    | ExprKind::Length(operand, _)
                    | ExprKind::Unary(_, operand)
                    | ExprKind::Convert(operand) => visit(Self::Expr(operand)),
                    ExprKind::Index(base, indices) => {
                        visit(Self::Expr(base));
                        Self::each_expression(indices, visit);
                    }
                    ExprKind::Binary(_, left, right) => {
                        visit(Self::Expr(left));
                        visit(Self::Expr(right));
                    }
                    ExprKind::Conditional(condition, then, otherwise) => {
                        visit(Self::Expr(condition));
                        visit(Self::Expr(then));
                        visit(Self::Expr(otherwise));
                    }
                    ExprKind::Construct(list)
                    | ExprKind::NewArray(list)
                    | ExprKind::Call(_, list)
                    | ExprKind::Intrinsic(_, list) => Self::each_expression(list, visit),
                    ExprKind::Format(pieces) => {
                        for piece in pieces {
                            if let Piece::Value { value, .. } = piece {
                                visit(Self::Expr(value));
                            }
                        }
                    }
                    ExprKind::Block(block, value) => {
                        Self::each_statement(block, visit);
                        visit(Self::Expr(value));
                    }
                }
            }
        }
    };
}

children!(Node);
children!(NodeMut, mut);

impl<'a> Node<'a> {
    /// Calls `visit` for this node, and then for everything inside it.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }
}

/// Calls `visit` for every statement and expression of a block, outer ones first.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    for statement in block {
        Node::Stmt(statement).walk(visit);
    }
}
