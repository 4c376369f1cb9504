//! Statements and control flow.

use naga::{Block, Expression, Handle, LocalVariable, Statement, SwitchCase, SwitchValue};
use warpscope_base::finding::{Finding, Kind};
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::{Op, Reg};

use crate::lower::{Lowerer, Probe, Result};

/// Of blocks and calls together, counted from the entry point.
const MOST_DEPTH: usize = 400;
/// Of a kernel with its calls inlined, in about twice its instructions.
const MOST_SIZE: usize = 3_000_000;

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &'a Block) -> Result {
        let names = self.frame.scope.depth();
        self.statements(block.span_iter())?;
        self.close_scopes(names);
        Ok(())
    }

    fn statements(&mut self, statements: impl Iterator<Item = (&'a Statement, &'a naga::Span)>) -> Result {
        self.depth += 1;
        for (statement, &span) in statements {
            self.check_limits()?;
            match statement {
                Statement::Block(block) => match self.probe_at(span) {
                    Some(probe) => self.probe(probe, block)?,
                    None => self.block(block)?,
                },
                Statement::If { condition, accept, reject } => {
                    self.if_statement(*condition, accept, reject)?
                }
                Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
                Statement::Loop { body, continuing, break_if } => {
                    self.loop_statement(body, continuing, *break_if)?
                }
                Statement::Call { function, arguments, result } => {
                    self.call(*function, arguments, *result)?
                }
                _ => self.simple(statement, span)?,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    pub(super) fn check_limits(&self) -> Result {
        let (message, help) = if self.depth > MOST_DEPTH {
            (
                format!("blocks and calls are nested more than {MOST_DEPTH} deep"),
                "flatten the innermost calls",
            )
        } else if self.code.size > MOST_SIZE {
            (
                "with its calls inlined, this kernel has over a million instructions".into(),
                "call large functions from fewer places, for example from a loop",
            )
        } else {
            return Ok(());
        };
        Err(Finding::new(Kind::Limit, self.source_statement_span(), message).with_help(help))
    }

    /// A statement with none inside. It is apart from [`Self::statements`] to keep the recursion's stack frames small.
    #[inline(never)]
    fn simple(&mut self, statement: &'a Statement, span: naga::Span) -> Result {
        match *statement {
            Statement::Emit(ref range) => range.clone().try_for_each(|handle| self.evaluate(handle))?,
            Statement::Break => self.code.push(Op::Jump(self.frame.break_to)),
            Statement::Continue => self.code.push(Op::Jump(self.frame.continue_to)),
            Statement::Return { value } => self.return_statement(value)?,
            Statement::Store { pointer, value } => {
                let target = self.pointer(pointer)?;
                let value = self.value(value)?;
                self.store(&target, &value, self.frame.expressions.get_span(pointer), span);
            }
            Statement::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value, result, span)?
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.store_texel(image, coordinate, array_index, value, span)?;
            }
            Statement::ControlBarrier(orders) => self.barrier(orders, span),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let value = self.uniform_load(pointer, span)?;
                self.define(result, value);
            }
            Statement::SubgroupBallot { predicate, result } => {
                let value = self.ballot(predicate)?;
                self.define(result, value);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let value = self.reduce_or_scan(op, collective_op, argument)?;
                self.define(result, value);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let value = self.shuffle(mode, argument)?;
                self.define(result, value);
            }
            Statement::Block(_)
            | Statement::If { .. }
            | Statement::Switch { .. }
            | Statement::Loop { .. }
            | Statement::Call { .. } => return Err(Finding::internal("a simple statement holds no other")),
            // Other stages, and extensions that browsers lack.
            Statement::Kill
            | Statement::MemoryBarrier(_)
            | Statement::ImageAtomic { .. }
            | Statement::RayQuery { .. }
            | Statement::RayPipelineFunction(_)
            | Statement::HitObject { .. }
            | Statement::SubgroupBallotFindBit { .. }
            | Statement::CooperativeStore { .. }
            | Statement::DebugPrintf { .. } => return Err(self.unreadable("this kind of statement")),
        }
        Ok(())
    }

    /// The probe that a block is, if it is not the user's.
    fn probe_at(&self, block: naga::Span) -> Option<Probe> {
        let edit = self.text.edit_at(block.to_range()?.start)?;
        self.probes.get(edit).copied()
    }

    #[inline(never)]
    fn probe(&mut self, probe: Probe, block: &'a Block) -> Result {
        match probe {
            Probe::Before(index) => self.begin_statement(index)?,
            Probe::After(index) => {
                let copied = block.iter().find_map(|statement| match statement {
                    Statement::Store { value, .. } => Some(*value),
                    _ => None,
                });
                if let (Some(value), Some(declared)) = (copied, &self.outline.statements[index].declares) {
                    let lowered = self.lowered(value)?;
                    self.show(declared.name.clone(), &lowered, declared.scope_end);
                }
            }
        }
        // naga puts a function's implied `return` into its last block.
        self.statements(
            block.span_iter().filter(|(statement, _)| matches!(statement, Statement::Return { .. })),
        )
    }

    fn if_statement(
        &mut self,
        condition: Handle<Expression>,
        accept: &'a Block,
        reject: &'a Block,
    ) -> Result {
        let condition = self.value(condition)?.regs[0];
        if let Some(&Statement::Store { pointer, value: right }) = accept.last()
            && let [Statement::Store { value: otherwise, .. }] = &reject[..]
            && let Some(variable) = self.short_circuit_variable(pointer)
        {
            return self.short_circuit(condition, accept, variable, right, *otherwise);
        }
        // The test of a `for` or a `while`.
        if let ([], [Statement::Break]) = (&accept[..], &reject[..]) {
            self.code.branch(condition, false, self.frame.break_to);
            return Ok(());
        }

        // Lanes that wait for the other arm are shown at the header.
        let header = self.frame.scope.statement;
        let else_if = self.frame.scope.source.and_then(|index| self.outline.statements[index].test);
        let otherwise = self.code.label();
        let end = self.code.label();
        self.code.branch(condition, false, otherwise);
        self.block(accept)?;
        self.code.push(Op::Jump(end));

        self.join(otherwise, header);
        self.frame.scope.statement = header;
        // No probe can stand between `else` and `if`.
        if let Some(else_if) = else_if {
            self.begin_statement(else_if)?;
        }
        self.block(reject)?;
        self.join(end, header);
        self.frame.scope.statement = header;
        Ok(())
    }

    /// naga turns `&&` and `||` into an `if` that stores to a variable with no name.
    fn short_circuit_variable(&self, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        let Expression::LocalVariable(variable) = self.frame.expressions[pointer] else { return None };
        self.frame.function?.local_variables[variable].name.is_none().then_some(variable)
    }

    fn short_circuit(
        &mut self,
        condition: Reg,
        accept: &'a Block,
        variable: Handle<LocalVariable>,
        right: Handle<Expression>,
        otherwise: Handle<Expression>,
    ) -> Result {
        let target = self.local_variable(variable, None)?;
        let otherwise = self.value(otherwise)?;
        let end = self.code.label();
        let nowhere = naga::Span::UNDEFINED;
        self.store(&target, &otherwise, nowhere, nowhere);

        let start = self.code.ir.ops.len();
        self.code.branch(condition, false, end);
        self.statements(accept.span_iter().take(accept.len() - 1))?;
        let mut right = self.value(right)?;

        // Plain arithmetic is cheaper to do in every lane than to branch round.
        let ops = &mut self.code.ir.ops;
        if ops[start + 1..].iter().all(|op| matches!(op, Op::Map { .. })) {
            ops.remove(start);
            right.regs[0] = self.code.apply(Function::Select, &[condition, right.regs[0], otherwise.regs[0]]);
            let result = self.new_variable("", &right);
            self.frame.variables.insert(variable, result);
            return Ok(());
        }
        self.store(&target, &right, nowhere, nowhere);
        self.join(end, self.frame.scope.statement);
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase]) -> Result {
        let selector = self.value(selector)?.regs[0];
        let header = self.frame.scope.statement;
        let end = self.code.label();
        let labels: Vec<_> = cases.iter().map(|_| self.code.label()).collect();

        let mut default = end;
        for (case, &target) in cases.iter().zip(&labels) {
            let bits = match case.value {
                SwitchValue::I32(value) => value as u32,
                SwitchValue::U32(value) => value,
                SwitchValue::Default => {
                    default = target;
                    continue;
                }
            };
            let from = [selector, self.code.constant(bits)];
            self.code.push(Op::Branch { comparison: Comparison::Equal, from, jumps_if: true, target });
        }
        self.code.push(Op::Jump(default));

        let outer_break = std::mem::replace(&mut self.frame.break_to, end);
        for (case, label) in cases.iter().zip(labels) {
            self.join(label, header);
            self.block(&case.body)?;
            if !case.fall_through {
                self.code.push(Op::Jump(end));
            }
        }

        self.frame.break_to = outer_break;
        self.frame.scope.statement = header;
        self.join(end, header);
        Ok(())
    }

    fn loop_statement(
        &mut self,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result {
        let source = self.frame.scope.source.map(|index| &self.outline.statements[index]);
        let keyword = self.source_statement_span();
        // Lanes that have left the loop are shown at its start.
        let header = match keyword {
            Some(span) => Some(self.place(span)),
            None => self.frame.scope.statement,
        };
        let end = self.code.label();
        let next = self.code.label();
        let names = self.frame.scope.depth();
        let outer_break = std::mem::replace(&mut self.frame.break_to, end);
        let outer_continue = std::mem::replace(&mut self.frame.continue_to, next);

        // No probe can stand in a header, so its test and its update are begun here.
        let start = self.code.ir.ops.len();
        self.code.push(Op::Loop(Default::default()));
        if let Some(test) = source.and_then(|statement| statement.test) {
            self.begin_statement(test)?;
        }
        self.statements(body.span_iter())?;

        self.join(next, header);
        if let Some(update) = source.and_then(|statement| statement.update) {
            self.begin_statement(update)?;
        }
        self.statements(continuing.span_iter())?;
        if let Some(condition) = break_if {
            let condition = self.value(condition)?.regs[0];
            self.code.branch(condition, true, end);
        }
        // The body's names reach into `continuing`, so they end only here.
        self.close_scopes(names);

        // Even an empty loop has to use up steps, or nothing could stop it.
        // One that only retries an atomic is part of a statement of the source.
        let counts = |op: &Op| matches!(op, Op::Step { .. } | Op::Atomic(_));
        if let Some(span) = keyword
            && !self.code.ir.ops[start..].iter().any(counts)
        {
            self.step(span);
        }
        self.code.push(Op::Repeat);
        self.join(end, header);

        self.frame.break_to = outer_break;
        self.frame.continue_to = outer_continue;
        self.frame.scope.statement = header;
        Ok(())
    }
}
