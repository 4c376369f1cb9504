//! Blocks, and the statements that hold no other.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::op::Op;
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{Assignment, Block, Expression, LocalId, Statement, StatementKind};

use crate::lower::pointer::Pointer;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &'a Block) -> Result {
        let names = self.frame.scope.depth();
        self.statements(block)?;
        self.close_scopes(names);
        Ok(())
    }

    /// Leaves the names that they declare in scope.
    pub(super) fn statements(&mut self, block: &'a Block) -> Result {
        self.depth += 1;
        for statement in &block.statements {
            self.statement(statement)?;
        }
        self.depth -= 1;
        Ok(())
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) -> Result {
        // A statement that costs nothing else still takes time, at each call that is inlined.
        self.code.size += 1;
        self.check_limits()?;
        match &statement.kind {
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { clauses, otherwise } => self.if_statement(clauses, otherwise.as_ref()),
            StatementKind::Switch { selector, cases } => self.switch(selector, cases),
            StatementKind::Loop(looped) => self.loop_statement(looped),
            _ => self.simple(statement),
        }
    }

    fn simple(&mut self, statement: &'a Statement) -> Result {
        self.begin_statement(statement.range);
        match &statement.kind {
            StatementKind::Declare { local, value } => self.declare(*local, value.as_ref())?,
            StatementKind::Assign(assignment) => self.assign(assignment, statement.range)?,
            StatementKind::Evaluate(expression) => {
                self.lowered(expression)?;
            }
            StatementKind::Call(call) => {
                self.call(call, None)?;
            }
            StatementKind::Break => self.code.push(Op::Jump(self.frame.break_to)),
            StatementKind::Continue => self.code.push(Op::Jump(self.frame.continue_to)),
            StatementKind::Return(value) => self.return_statement(value.as_ref())?,
            StatementKind::Discard => {
                return Err(self.unsimulated(statement.range, "`discard`, which is for fragment shaders"));
            }
            StatementKind::Block(_)
            | StatementKind::If { .. }
            | StatementKind::Switch { .. }
            | StatementKind::Loop(_) => return Err(Finding::internal("a simple statement holds no other")),
        }
        Ok(())
    }

    #[inline(never)]
    fn declare(&mut self, local: LocalId, value: Option<&'a Expression>) -> Result {
        let declared = &self.frame.declared[local.0];
        let mut lowered = match value {
            Some(value) => self.lowered(value)?,
            None => Lowered::Value(self.zero(&declared.ty)?),
        };
        if declared.is_variable {
            lowered = Lowered::Pointer(self.new_variable(&declared.name, lowered.as_value()?));
        }
        self.define(local, lowered);
        Ok(())
    }

    /// Brings a parameter, a `let` or a `var` into scope.
    pub(super) fn define(&mut self, local: LocalId, lowered: Lowered) {
        self.show(&self.frame.declared[local.0].name, &lowered);
        self.frame.locals[local.0] = Some(lowered);
    }

    #[inline(never)]
    fn assign(&mut self, assignment: &'a Assignment, statement: TextRange) -> Result {
        let place = assignment.target.range;
        let target = self.pointer(&assignment.target)?;
        // A swizzle leaves the other components alone, so it neither reads nor writes them.
        let targets = match &assignment.components {
            Some(components) => self.components_of(&target, components)?,
            None => vec![target],
        };

        let value = match assignment.operator {
            Some(operator) => {
                let old = self.load_all(&targets, place)?;
                let operand = self.value(&assignment.value)?;
                self.binary(operator, &old, &operand, statement)
            }
            None => self.value(&assignment.value)?,
        };
        // In `v.xy = v.yx` the value is a copy, so one store cannot spoil the next.
        let share = value.regs.len() / targets.len();
        for (target, regs) in targets.iter().zip(value.regs.chunks(share)) {
            self.store(target, regs, place, statement);
        }
        Ok(())
    }

    fn components_of(&mut self, vector: &Pointer, components: &[u8]) -> Result<Vec<Pointer>> {
        let point_at = |&component: &u8| {
            let index = self.code.literal(Scalar::U32, component.into());
            self.descend(vector.clone(), &index)
        };
        components.iter().map(point_at).collect()
    }

    /// What one pointer points at, or the vector of what several do.
    fn load_all(&mut self, pointers: &[Pointer], range: TextRange) -> Result<Value> {
        let mut values = pointers.iter().map(|pointer| self.load(pointer, range));
        let first = values.next().unwrap_or_else(|| Err(Finding::internal("an assignment has a target")))?;
        values.try_fold(first, |all, next| Ok(Value::vector(all.scalar(), [all.regs, next?.regs].concat())))
    }
}
