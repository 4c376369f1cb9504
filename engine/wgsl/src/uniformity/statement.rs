//! How each statement changes the flow of control and the variables.

use warpscope_wgsl_typed::ir::{
    Assignment, Block, Case, Expression, LocalId, Loop, Statement, StatementKind, Test, Type,
};

use super::function::Walker;
use super::graph::{Label, Node, UNIFORM};
use super::variables::Join;

/// The ways in which control can leave a statement: what the specification calls its behaviours.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Exits {
    pub next: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    const NEXT: Self = Self { next: true, breaks: false, continues: false, returns: false };

    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn block(&mut self, block: &Block) -> Exits {
        let mut exits = Exits::NEXT;
        for statement in &block.statements {
            // What follows is unreachable, and needs nothing.
            if !exits.next {
                break;
            }
            exits.next = false;
            exits = exits.or(self.statement(statement));
        }
        exits
    }

    fn statement(&mut self, statement: &Statement) -> Exits {
        match &statement.kind {
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If { clauses, otherwise } => {
                return self.if_statement(clauses, otherwise.as_ref());
            }
            StatementKind::Switch { selector, cases } => return self.switch_statement(selector, cases),
            StatementKind::Loop(repeated) => return self.loop_statement(repeated),
            StatementKind::Break => return self.break_out(),
            StatementKind::Continue => return self.next_round(),
            StatementKind::Return(value) => return self.return_statement(value.as_ref()),
            StatementKind::Declare { local, value } => self.declare(*local, value.as_ref()),
            StatementKind::Assign(assignment) => self.assign(assignment),
            StatementKind::Evaluate(value) => _ = self.evaluate(value),
            StatementKind::Call(call) => _ = self.call(call),
            StatementKind::Discard => {}
        }
        Exits::NEXT
    }

    fn declare(&mut self, local: LocalId, value: Option<&Expression>) {
        let node = value.map_or(UNIFORM, |value| self.evaluate(value));
        if self.function.locals[local.0].is_variable {
            return self.variables.declare(local, node);
        }
        self.values[local.0] = node;
        if let Some(pointer) = value.filter(|value| matches!(value.ty, Type::Pointer(_))) {
            self.roots[local.0] = self.root(pointer);
        }
    }

    fn assign(&mut self, assignment: &Assignment) {
        let indices = self.evaluate(&assignment.target);
        let root = self.root(&assignment.target);
        let keeps_some = assignment.operator.is_some() || assignment.components.is_some();
        let old = if keeps_some { self.contents(root) } else { UNIFORM };
        let value = self.evaluate(&assignment.value);
        let value = self.graph.all([value, old, indices]);
        self.store(root, value);
    }

    fn break_out(&mut self) -> Exits {
        if let Some(target) = self.break_targets.last_mut() {
            self.variables.arrive(&mut self.graph, target);
        }
        Exits { breaks: true, ..Exits::default() }
    }

    fn next_round(&mut self) -> Exits {
        if let Some(target) = self.continue_targets.last_mut() {
            self.variables.arrive(&mut self.graph, target);
        }
        Exits { continues: true, ..Exits::default() }
    }

    fn return_statement(&mut self, value: Option<&Expression>) -> Exits {
        if let Some(value) = value {
            let value = self.evaluate(value);
            self.graph.link(self.result, value);
            self.graph.link(self.result, self.flow);
        }
        self.leave();
        Exits { returns: true, ..Exits::default() }
    }

    /// Evaluates a condition, and goes on under it.
    pub(super) fn branch_on(&mut self, condition: &Expression) -> Node {
        let value = self.evaluate(condition);
        self.flow = self.graph.add(Label::Branch(condition.range), vec![value, self.flow]);
        value
    }

    fn if_statement(&mut self, clauses: &[(Test, Block)], otherwise: Option<&Block>) -> Exits {
        let before = self.flow;
        let mut after = self.variables.join();
        let mut exits = Exits::default();
        let mut ends = Vec::new();
        let empty = Block::default();
        let tested = clauses.iter().map(|(test, body)| (Some(test), body));
        for (test, body) in tested.chain([(None, otherwise.unwrap_or(&empty))]) {
            if let Some(test) = test {
                self.branch_on(&test.expression);
            }
            let inside = self.flow;
            let start = self.variables.mark();
            let own = self.block(body);
            if own.next {
                self.variables.arrive(&mut self.graph, &mut after);
            }
            if own != Exits::NEXT {
                ends.push(self.flow);
            }
            exits = exits.or(own);
            self.variables.restore(start);
            self.flow = inside;
        }

        self.variables.go_on_from(after);
        // Threads reconverge, but for those that can have left another way.
        self.flow = if ends.is_empty() { before } else { self.graph.all(ends) };
        exits
    }

    fn switch_statement(&mut self, selector: &Test, cases: &[Case]) -> Exits {
        let before = self.flow;
        self.branch_on(&selector.expression);
        let inside = self.flow;
        self.break_targets.push(self.variables.join());
        let mut exits = Exits::default();
        let mut ends = Vec::new();
        for case in cases {
            let start = self.variables.mark();
            self.flow = inside;
            let own = self.block(&case.body);
            if own.next {
                self.break_out();
            }
            exits = exits.or(own);
            ends.push(self.flow);
            self.variables.restore(start);
        }

        if let Some(after) = self.break_targets.pop() {
            self.variables.go_on_from(after);
        }
        let exits = Exits { next: exits.next || exits.breaks, breaks: false, ..exits };
        self.flow = if exits == Exits::NEXT { before } else { self.graph.all(ends) };
        exits
    }

    fn loop_statement(&mut self, repeated: &Loop) -> Exits {
        if let Some(start) = &repeated.start {
            self.statement(start);
        }
        let before = self.flow;
        // The flow's own phi.
        let top = self.graph.add(Label::Plain, vec![before]);
        self.flow = top;
        self.variables.enter_loop();
        self.break_targets.push(self.variables.join());
        self.continue_targets.push(self.variables.join());

        self.break_on(repeated.test.as_ref());
        let body = self.block(&repeated.body);
        if body.next {
            self.next_round();
        }
        if let Some(bottom) = self.continue_targets.pop().filter(Join::is_reached) {
            self.variables.go_on_from(bottom);
            if let Some(update) = &repeated.update {
                self.statement(update);
            }
            self.block(&repeated.continuing);
            self.break_on(repeated.break_if.as_ref());
            self.graph.link(top, self.flow);
            self.variables.repeat_loop(&mut self.graph);
        }

        let mut exits = Exits { returns: body.returns, ..Exits::default() };
        if let Some(exit) = self.break_targets.pop() {
            exits.next = exit.is_reached();
            self.variables.leave_loop(exit);
        }
        // Threads reconverge after a loop, unless some may have returned from it.
        if !exits.returns {
            self.flow = before;
        }
        exits
    }

    /// Some threads may leave the loop by a test, and the others go on.
    fn break_on(&mut self, test: Option<&Test>) {
        if let Some(test) = test {
            self.branch_on(&test.expression);
            self.break_out();
        }
    }
}
