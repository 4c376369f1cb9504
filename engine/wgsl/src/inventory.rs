//! The statements and branches of a user's shader, for coverage. It lists the steps that lowering makes.

use warpscope_base::inventory::{Choice, Inventory, Way};
use warpscope_base::shader::Shader;
use warpscope_wgsl_typed::ir::{Block, Case, Loop, Phase, Statement, StatementKind, Test};

use crate::checked::checked;
use crate::places::{MapIndex, Places};

pub fn add_to_inventory(inventory: &mut Inventory, shader: &Shader) {
    let checked = checked(shader);
    let index = MapIndex::new(shader, &checked.module);
    let walk = Walk { places: Places { shader, index: &index } };
    for body in checked.module.functions.iter().flat_map(|function| &function.body) {
        inventory.add_function(|inventory| walk.block(inventory, body));
    }
}

struct Walk<'a> {
    places: Places<'a>,
}

impl Walk<'_> {
    fn block(&self, inventory: &mut Inventory, block: &Block) {
        for statement in &block.statements {
            self.statement(inventory, statement);
        }
    }

    fn statement(&self, inventory: &mut Inventory, statement: &Statement) {
        match (&statement.kind, self.places.step(statement.range)) {
            (StatementKind::Block(block), _) => self.block(inventory, block),
            (StatementKind::If { clauses, otherwise }, _) => {
                self.clauses(inventory, clauses, otherwise.as_ref())
            }
            (StatementKind::Switch { selector, cases }, _) => self.switch(inventory, selector, cases),
            (StatementKind::Loop(looped), _) => self.repetition(inventory, looped),
            (StatementKind::Break | StatementKind::Continue | StatementKind::Return(None), Some(span)) => {
                inventory.add_jump(span);
            }
            (_, Some(span)) => inventory.add_statement(span),
            (_, None) => {}
        }
    }

    fn test(&self, inventory: &mut Inventory, test: &Test) {
        if let Some(span) = self.places.step(test.header) {
            inventory.add_statement(span);
        }
    }

    /// No input can send a constant test the other way.
    fn decision(&self, inventory: &mut Inventory, test: &Test, ways: Vec<Way>) {
        if test.expression.phase != Phase::Const
            && let Some(span) = self.places.step(test.header)
        {
            inventory.add_decision(span, ways);
        }
    }

    fn clauses(&self, inventory: &mut Inventory, clauses: &[(Test, Block)], otherwise: Option<&Block>) {
        let mut bodies = Vec::new();
        for (test, body) in clauses {
            self.test(inventory, test);
            bodies.push(inventory.add_way(Choice::True, |inventory| self.block(inventory, body)));
        }
        if let Some(otherwise) = otherwise {
            self.block(inventory, otherwise);
        }
        // All that follows a clause's body in the chain is its `else`.
        let end = inventory.statements.len();
        for ((test, _), body) in clauses.iter().zip(bodies) {
            let rest = Way { choice: Choice::False, statements: body.statements.end..end };
            self.decision(inventory, test, vec![body, rest]);
        }
    }

    fn switch(&self, inventory: &mut Inventory, selector: &Test, cases: &[Case]) {
        self.test(inventory, selector);
        let way =
            |case: &Case| inventory.add_way(Choice::Case, |inventory| self.block(inventory, &case.body));
        let ways = cases.iter().map(way).collect();
        self.decision(inventory, selector, ways);
    }

    fn repetition(&self, inventory: &mut Inventory, looped: &Loop) {
        if let Some(start) = &looped.start {
            self.statement(inventory, start);
        }
        if let Some(test) = &looped.test {
            self.test(inventory, test);
        }
        let round = inventory.add_way(Choice::True, |inventory| {
            self.block(inventory, &looped.body);
            if let Some(update) = &looped.update {
                self.statement(inventory, update);
            }
            self.block(inventory, &looped.continuing);
        });
        if let Some(test) = &looped.break_if {
            self.test(inventory, test);
            let again = Way { choice: Choice::False, statements: round.statements.clone() };
            self.decision(inventory, test, vec![Way::past(Choice::True), again]);
        }
        if let Some(test) = &looped.test {
            self.decision(inventory, test, vec![round, Way::past(Choice::False)]);
        }
    }
}
