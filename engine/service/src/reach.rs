//! What a method touches, through all that it calls and launches.

use std::collections::BTreeSet;

use warpscope_script::ir::{self, ExprKind, FunctionId, GlobalId, Intrinsic, Node, StmtKind};

#[derive(Default)]
pub(crate) struct Reach {
    /// The method itself among them.
    pub functions: BTreeSet<FunctionId>,
    pub used: BTreeSet<GlobalId>,
    /// The fields that are given a whole new value.
    pub assigned: BTreeSet<GlobalId>,
    /// Those, and the fields of which a part is assigned.
    pub written: BTreeSet<GlobalId>,
    pub mouse: Vec<ir::Mouse>,
}

impl Reach {
    /// Empty without a `root`, as for a script that has no `Update`.
    pub fn of(program: &ir::Program, root: Option<FunctionId>) -> Self {
        let mut reach = Self::default();
        let mut waiting = Vec::from_iter(root);
        while let Some(function) = waiting.pop() {
            let is_new = reach.functions.insert(function);
            if is_new {
                ir::walk(&program[function].body, &mut |node| match node {
                    Node::Stmt(statement) => reach.note_assignment(statement),
                    Node::Expr(expression) => {
                        reach.note_use(expression);
                        waiting.extend(callee(expression));
                    }
                });
            }
        }
        reach
    }

    /// Whether any method uses such a built-in.
    pub fn uses_anywhere(program: &ir::Program, is_wanted: impl Fn(&Intrinsic) -> bool) -> bool {
        let mut is_used = false;
        for function in &program.functions {
            ir::walk(&function.body, &mut |node| {
                if let Node::Expr(ir::Expr { kind: ExprKind::Intrinsic(intrinsic, _), .. }) = node {
                    is_used |= is_wanted(intrinsic);
                }
            });
        }
        is_used
    }

    fn note_assignment(&mut self, statement: &ir::Stmt) {
        let StmtKind::Assign { target, op, .. } = &statement.kind else { return };
        self.written.extend(field_of(target));
        // `+=` and its like keep something of the old value.
        if let ExprKind::Global(global) = target.kind
            && op.is_none()
        {
            self.assigned.insert(global);
        }
    }

    fn note_use(&mut self, expression: &ir::Expr) {
        match expression.kind {
            ExprKind::Global(global) => {
                self.used.insert(global);
            }
            ExprKind::Intrinsic(Intrinsic::Mouse(part), _) => self.mouse.push(part),
            _ => {}
        }
    }
}

/// The function that an expression calls or launches.
fn callee(expression: &ir::Expr) -> Option<FunctionId> {
    match expression.kind {
        ExprKind::Call(function, _)
        | ExprKind::Intrinsic(Intrinsic::Dispatch(function) | Intrinsic::Render(function), _) => {
            Some(function)
        }
        _ => None,
    }
}

/// The field that a place is a part of.
fn field_of(place: &ir::Expr) -> Option<GlobalId> {
    match &place.kind {
        ExprKind::Global(global) => Some(*global),
        ExprKind::Field(whole, _) | ExprKind::Swizzle(whole, _) | ExprKind::Index(whole, _) => {
            field_of(whole)
        }
        _ => None,
    }
}
