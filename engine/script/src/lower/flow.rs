//! Where control can go.

use crate::ir::{Expr, ExprKind, Stmt, StmtKind, Value};

fn is_endless(condition: Option<&Expr>) -> bool {
    condition.is_none_or(|condition| matches!(condition.kind, ExprKind::Literal(Value::Bool(true))))
}

/// Whether control can reach the end of a block.
pub fn falls_through(block: &[Stmt]) -> bool {
    let has = |block: &[Stmt], jump| find_jump(block, jump).is_some();
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => false,
        StmtKind::Block(inner) => falls_through(inner),
        StmtKind::If { then, otherwise, .. } => falls_through(then) || falls_through(otherwise),
        StmtKind::Loop { condition, test_first, body, .. } => {
            let reaches_test = *test_first || falls_through(body) || has(body, Jump::Continue);
            has(body, Jump::Break) || (reaches_test && !is_endless(condition.as_ref()))
        }
        StmtKind::Switch { cases, .. } => {
            let has_default = cases.iter().any(|case| case.default);
            !has_default || cases.iter().any(|case| falls_through(&case.body) || has(&case.body, Jump::Break))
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
            cases.iter().find_map(|case| find_jump(&case.body, jump))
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
                continue_to_return(then);
                continue_to_return(otherwise);
            }
            StmtKind::Switch { cases, .. } => {
                for case in cases {
                    continue_to_return(&mut case.body);
                }
            }
            _ => {}
        }
    }
}
