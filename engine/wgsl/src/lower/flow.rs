//! Control flow: branches, loops, and the operators that skip their right side.

use std::rc::Rc;

use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::{Label, Op, Reg};
use warpscope_wgsl_typed::ir::{BinaryOperator, Block, Case, Expression, Loop, Test};

use crate::lower::value::Value;
use crate::lower::{Lowerer, Result};

impl<'a> Lowerer<'a> {
    /// Takes the header's step, and gives its value.
    fn test(&mut self, test: &'a Test) -> Result<Reg> {
        self.begin_statement(test.header);
        Ok(self.value(&test.expression)?.regs[0])
    }

    fn branch(&mut self, condition: Reg, jumps_if: bool, target: Label) {
        self.branch_on(Comparison::NotEqual, [condition, Reg::ZERO], jumps_if, target);
    }

    fn branch_on(&mut self, comparison: Comparison, from: [Reg; 2], jumps_if: bool, target: Label) {
        let statement = self.frame.scope.statement;
        self.code.push(Op::Branch { comparison, from, jumps_if, target, statement, only_saves_work: false });
    }

    #[inline(never)]
    pub(super) fn if_statement(
        &mut self,
        clauses: &'a [(Test, Block)],
        otherwise: Option<&'a Block>,
    ) -> Result {
        // Lanes that wait for the other arms are shown at the header of their own.
        let mut ends: Vec<(Label, Option<u32>)> = Vec::new();
        for (test, body) in clauses {
            let condition = self.test(test)?;
            let header = self.frame.scope.statement;
            let next_arm = self.code.label();
            let end = self.code.label();
            self.branch(condition, false, next_arm);
            self.block(body)?;
            self.code.push(Op::Jump(end));
            self.resume(next_arm, header);
            ends.push((end, header));
        }
        if let Some(otherwise) = otherwise {
            self.block(otherwise)?;
        }
        for (end, header) in ends.into_iter().rev() {
            self.resume(end, header);
        }
        Ok(())
    }

    /// Lanes meet here, and go on as from `header`.
    fn resume(&mut self, label: Label, header: Option<u32>) {
        self.join(label, header);
        self.frame.scope.statement = header;
    }

    /// `&&` or `||`.
    pub(super) fn short_circuit(
        &mut self,
        operator: BinaryOperator,
        left: Reg,
        right: &'a Expression,
    ) -> Result<Value> {
        let is_or = operator == BinaryOperator::OrElse;
        let combine = if is_or { Function::Or } else { Function::And };
        let result = self.code.copy(&[left]);
        let end = self.code.label();
        let start = self.code.ir.ops.len();
        self.branch(left, is_or, end);
        let right = self.value(right)?;

        // Plain arithmetic is cheaper to do in every lane than to branch round.
        let ops = &mut self.code.ir.ops;
        if ops[start + 1..].iter().all(|op| matches!(op, Op::Map { .. } | Op::Audit(_))) {
            ops.remove(start);
            for op in &mut ops[start..] {
                if let Op::Audit(audit) = op {
                    Rc::make_mut(audit).guards.push((left, !is_or));
                }
            }
            return Ok(Value::single(Scalar::Bool, self.code.apply(combine, &[left, right.regs[0]])));
        }
        let has_effect = ops[start + 1..].iter().any(Op::has_effect);
        if let Op::Branch { only_saves_work, .. } = &mut ops[start] {
            *only_saves_work = !has_effect;
        }
        // The left side is known here, but the checks must see that the result rests on it.
        let both = self.code.apply(combine, &[left, right.regs[0]]);
        self.code.assign_all(&result, &[both]);
        self.join(end, self.frame.scope.statement);
        Ok(Value::vector(Scalar::Bool, result))
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, selector: &'a Test, cases: &'a [Case]) -> Result {
        let selector = self.test(selector)?;
        let header = self.frame.scope.statement;
        let end = self.code.label();
        let labels: Vec<Label> = cases.iter().map(|_| self.code.label()).collect();

        let mut default = end;
        for (case, &target) in cases.iter().zip(&labels) {
            for &value in &case.values {
                let from = if self.code.pair(selector).is_some() {
                    // A branch compares words.
                    let label = self.code.wide_constant(value as u64);
                    [self.code.compare(Comparison::NotEqual, selector, label), Reg::ZERO]
                } else {
                    [selector, self.code.constant(value as u32)]
                };
                self.branch_on(Comparison::Equal, from, true, target);
            }
            if case.is_default {
                default = target;
            }
        }
        self.code.push(Op::Jump(default));

        let outer_break = std::mem::replace(&mut self.frame.break_to, end);
        for (case, label) in cases.iter().zip(labels) {
            self.join(label, header);
            self.block(&case.body)?;
            self.code.push(Op::Jump(end));
        }
        self.frame.break_to = outer_break;
        self.resume(end, header);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn loop_statement(&mut self, looped: &'a Loop) -> Result {
        let names = self.frame.scope.depth();
        if let Some(start) = &looped.start {
            self.statement(start)?;
        }
        // Lanes that have left the loop are shown at the initializer of a `for`, or else at the keyword.
        let place = self.places.span(looped.start.as_ref().map_or(looped.keyword, |start| start.range));
        let header = match place {
            Some(span) => Some(self.place(span)),
            None => self.frame.scope.statement,
        };
        let end = self.code.label();
        let next = self.code.label();
        let outer_break = std::mem::replace(&mut self.frame.break_to, end);
        let outer_continue = std::mem::replace(&mut self.frame.continue_to, next);

        let first_op = self.code.ir.ops.len();
        self.code.push(Op::Loop(Default::default()));
        self.round(looped, header)?;
        // Even an empty loop has to use up steps, or nothing could stop it.
        // One that only retries an atomic is part of a statement of the source.
        let counts = |op: &Op| matches!(op, Op::Step { .. } | Op::Atomic(_));
        if let Some(span) = place
            && !self.code.ir.ops[first_op..].iter().any(counts)
        {
            self.step(span);
        }
        self.code.push(Op::Repeat);

        self.frame.break_to = outer_break;
        self.frame.continue_to = outer_continue;
        self.resume(end, header);
        self.close_scopes(names);
        Ok(())
    }

    /// One round of a loop, whose labels are the frame's.
    fn round(&mut self, looped: &'a Loop, header: Option<u32>) -> Result {
        if let Some(test) = &looped.test {
            let goes_on = self.test(test)?;
            self.branch(goes_on, false, self.frame.break_to);
        }
        let names = self.frame.scope.depth();
        self.statements(&looped.body)?;
        // The body's names reach into `continuing`, if there is one.
        if looped.continuing.statements.is_empty() && looped.break_if.is_none() {
            self.close_scopes(names);
        }

        self.join(self.frame.continue_to, header);
        if let Some(update) = &looped.update {
            self.statement(update)?;
        }
        self.statements(&looped.continuing)?;
        if let Some(test) = &looped.break_if {
            let ends = self.test(test)?;
            self.branch(ends, true, self.frame.break_to);
        }
        self.close_scopes(names);
        Ok(())
    }
}
