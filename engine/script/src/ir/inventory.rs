//! The statements and branches of a program, for coverage. It lists the steps that both back ends make.

use std::collections::BTreeSet;

use warpscope_base::inventory::{Choice, Inventory, Way};
use warpscope_base::source::Span;

use super::{Case, Expr, ExprKind, FunctionId, Program, Stmt, StmtKind};

impl Program {
    pub fn add_to_inventory(&self, inventory: &mut Inventory) {
        // An attribute is not a statement to its author.
        let of_attributes: BTreeSet<FunctionId> = self.attribute_functions().collect();
        let is_counted = |id: &FunctionId| !of_attributes.contains(id) && !self[*id].is_system;
        for function in self.function_ids().filter(is_counted).map(|id| &self[id]) {
            let walk = Walk { is_on_gpu: function.gpu };
            inventory.add_function(|inventory| walk.block(inventory, &function.body));
        }
    }
}

struct Walk {
    is_on_gpu: bool,
}

impl Walk {
    fn block(&self, inventory: &mut Inventory, block: &[Stmt]) {
        for statement in block {
            self.statement(inventory, statement);
        }
    }

    fn statement(&self, inventory: &mut Inventory, statement: &Stmt) {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Try { .. } => self.inner_blocks(inventory, statement),
            _ if statement.is_hidden() => self.inner_blocks(inventory, statement),
            // In a kernel, another name for an array is no code at all.
            StmtKind::Let(_, value) if self.is_on_gpu && value.ty.is_array() => {}
            StmtKind::Let(..) | StmtKind::Assign { .. } | StmtKind::Eval(_) | StmtKind::Return(Some(_)) => {
                inventory.add_statement(span);
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => inventory.add_jump(span),
            StmtKind::Block(block) => self.block(inventory, block),
            StmtKind::If { condition, then, otherwise } => {
                inventory.add_statement(span);
                let then = inventory.add_way(Choice::True, |inventory| self.block(inventory, then));
                let otherwise =
                    inventory.add_way(Choice::False, |inventory| self.block(inventory, otherwise));
                decision(inventory, span, condition, vec![then, otherwise]);
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                self.repetition(inventory, condition.as_ref(), *test_first, [body, step]);
            }
            StmtKind::Switch { value, cases } => self.switch(inventory, span, value, cases),
        }
    }

    fn inner_blocks(&self, inventory: &mut Inventory, statement: &Stmt) {
        for block in statement.kind.blocks() {
            self.block(inventory, block);
        }
    }

    fn repetition(
        &self,
        inventory: &mut Inventory,
        condition: Option<&Expr>,
        test_first: bool,
        round: [&[Stmt]; 2],
    ) {
        let add_round =
            |inventory: &mut Inventory| round.iter().for_each(|block| self.block(inventory, block));
        let Some(condition) = condition else { return add_round(inventory) };
        if test_first {
            inventory.add_statement(condition.span);
        }
        let round = inventory.add_way(Choice::True, add_round);
        if !test_first {
            inventory.add_statement(condition.span);
        }
        decision(inventory, condition.span, condition, vec![round, Way::past(Choice::False)]);
    }

    fn switch(&self, inventory: &mut Inventory, span: Span, value: &Expr, cases: &[Case]) {
        inventory.add_statement(span);
        let mut ways = Vec::new();
        for case in cases {
            ways.push(
                inventory.add_way(Choice::Case, |inventory| self.block(inventory, case.without_last_break())),
            );
        }
        if !cases.iter().any(|case| case.default) {
            ways.push(Way::past(Choice::Other));
        }
        decision(inventory, span, value, ways);
    }
}

/// No input can send a constant test the other way.
fn decision(inventory: &mut Inventory, test: Span, value: &Expr, ways: Vec<Way>) {
    if !matches!(value.kind, ExprKind::Literal(_) | ExprKind::Constant(_)) {
        inventory.add_decision(test, ways);
    }
}
