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
        StmtKind::Try { body, handler, .. } => falls_through(body) || falls_through(handler),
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
        StmtKind::Try { body, handler, .. } => find_jump(body, jump).or_else(|| find_jump(handler, jump)),
        StmtKind::Loop { body, .. } if jump == Jump::Return => find_jump(body, jump),
        StmtKind::Switch { cases, .. } if jump != Jump::Break => {
            cases.iter().find_map(|case| find_jump(&case.body, jump))
        }
        _ => None,
    })
}

/// Replaces each jump that leaves the block.
pub fn replace_exits(block: &mut [Stmt], replace: &mut dyn FnMut(Stmt) -> Stmt) {
    replace_jumps(block, &[Jump::Break, Jump::Continue, Jump::Return], replace);
}

fn replace_jumps(block: &mut [Stmt], leaving: &[Jump], replace: &mut dyn FnMut(Stmt) -> Stmt) {
    for stmt in block {
        let (own, absorbed): (Option<Jump>, &[Jump]) = match stmt.kind {
            StmtKind::Break => (Some(Jump::Break), &[]),
            StmtKind::Continue => (Some(Jump::Continue), &[]),
            StmtKind::Return(_) => (Some(Jump::Return), &[]),
            StmtKind::Loop { .. } => (None, &[Jump::Break, Jump::Continue]),
            StmtKind::Switch { .. } => (None, &[Jump::Break]),
            _ => (None, &[]),
        };
        let leaving: Vec<Jump> = leaving.iter().copied().filter(|jump| !absorbed.contains(jump)).collect();
        if own.is_some_and(|jump| leaving.contains(&jump)) {
            *stmt = replace(stmt.clone());
            continue;
        }
        for inner in stmt.kind.blocks_mut() {
            replace_jumps(inner, &leaving, replace);
        }
    }
}

/// Makes each `continue` that leaves the block a `return`.
pub fn continue_to_return(block: &mut [Stmt]) {
    replace_jumps(block, &[Jump::Continue], &mut |jump| Stmt { kind: StmtKind::Return(None), ..jump });
}
