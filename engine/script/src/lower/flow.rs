//! Where control can go.

use crate::ir::{Expr, ExprKind, Stmt, StmtKind, Value};

fn always(condition: Option<&Expr>) -> bool {
    condition.is_none_or(|it| matches!(it.kind, ExprKind::Literal(Value::Bool(true))))
}

/// Whether control can reach the end of a block.
pub fn falls_through(block: &[Stmt]) -> bool {
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => false,
        StmtKind::Block(inner) => falls_through(inner),
        StmtKind::If { then, otherwise, .. } => falls_through(then) || falls_through(otherwise),
        StmtKind::Loop { condition, test_first, body, .. } => {
            let tests = *test_first || falls_through(body) || find_jump(body, Jump::Continue).is_some();
            find_jump(body, Jump::Break).is_some() || (tests && !always(condition.as_ref()))
        }
        StmtKind::Switch { cases, .. } => {
            !cases.iter().any(|case| case.default)
                || cases
                    .iter()
                    .any(|case| falls_through(&case.body) || find_jump(&case.body, Jump::Break).is_some())
        }
        _ => true,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// The first jump of a kind that leaves the block.
pub fn find_jump(block: &[Stmt], jump: Jump) -> Option<&Stmt> {
    block.iter().find_map(|stmt| match &stmt.kind {
        StmtKind::Break if jump == Jump::Break => Some(stmt),
        StmtKind::Continue if jump == Jump::Continue => Some(stmt),
        StmtKind::Return(_) if jump == Jump::Return => Some(stmt),
        StmtKind::Block(inner) => find_jump(inner, jump),
        StmtKind::If { then, otherwise, .. } => find_jump(then, jump).or_else(|| find_jump(otherwise, jump)),
        StmtKind::Loop { body, .. } if jump == Jump::Return => find_jump(body, jump),
        StmtKind::Switch { cases, .. } if jump != Jump::Break => {
            cases.iter().find_map(|it| find_jump(&it.body, jump))
        }
        _ => None,
    })
}

/// Makes each `continue` that leaves the block a `return`.
pub fn continue_to_return(block: &mut [Stmt]) {
    for stmt in block {
        match &mut stmt.kind {
            StmtKind::Continue => stmt.kind = StmtKind::Return(None),
            StmtKind::Block(inner) => continue_to_return(inner),
            StmtKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| continue_to_return(it))
            }
            StmtKind::Switch { cases, .. } => {
                cases.iter_mut().for_each(|it| continue_to_return(&mut it.body))
            }
            _ => {}
        }
    }
}
