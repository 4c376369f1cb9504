//! Statements and calls.

use naga::{Block, Expression, Handle, LocalVariable, Statement, SwitchCase, SwitchValue};
use warpscope_base::finding::{Finding, Kind};
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::kernel::Call;
use warpscope_simt::code::op::{Op, Reg};

use crate::lower::{Frame, Lowered, Lowerer, Probe, Result, Value};
use crate::validate::walk;

/// Of blocks and calls together, counted from the entry point.
const MOST_DEPTH: usize = 400;
/// Of a kernel with its calls inlined, in about twice its instructions.
const MOST_SIZE: usize = 3_000_000;

impl<'a> Lowerer<'a> {
    pub(super) fn inline(
        &mut self,
        function: &'a naga::Function,
        name: &str,
        arguments: Vec<Lowered>,
    ) -> Result<Option<Value>> {
        let (item, caller) = (self.outline.items.get(name), self.frame.scope.statement);
        let mut frame = Frame::new(&function.expressions);
        (frame.function, frame.scope, frame.return_to) =
            (Some(function), self.frame.scope.inherited(), self.code.label());
        self.code.size += function.expressions.len();
        if let Some((name, _)) = item.and_then(|item| self.places.name(item.name.clone())) {
            let calls = &mut self.code.ir.calls;
            let depth = caller.map_or(0, |_| calls[frame.scope.call as usize].depth + 1);
            calls.push(Call { function: name.into(), caller, depth });
            (frame.scope.call, frame.scope.locals) = (calls.len() as u32 - 1, None);
        }
        for (handle, _) in function.local_variables.iter().filter(|(_, it)| it.name.is_some()) {
            let range = function.local_variables.get_span(handle).to_range().unwrap_or_default();
            frame.declarations.insert(self.text.original(range).start, handle);
        }
        let mut returns = 0;
        walk(&function.body, &mut |statement, _| {
            returns += usize::from(matches!(statement, Statement::Return { .. }))
        });
        let returns_at_end = returns == 1 && matches!(function.body.last(), Some(Statement::Return { .. }));
        if let Some(result) = function.result.as_ref().filter(|_| !returns_at_end) {
            let zero = self.zero(result.ty)?;
            frame.result_variable = Some(Value { regs: self.code.copy(&zero.regs), ..zero });
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        let outer = if outer.function.is_none() { self.module_frame.replace(outer) } else { Some(outer) };
        let starts = item.into_iter().flat_map(|item| &item.parameters);
        for ((argument, declared), &start) in arguments.iter().zip(&function.arguments).zip(starts) {
            self.show(start..start + declared.name.as_ref().map_or(0, String::len), argument, usize::MAX);
        }
        self.frame.arguments = arguments;
        self.block(&function.body)?;
        self.close_scopes(0);
        self.join(self.frame.return_to, caller);
        let outer = outer.or_else(|| self.module_frame.take()).ok_or_else(|| self.unexpected())?;
        let frame = std::mem::replace(&mut self.frame, outer);
        Ok(frame.result.or(frame.result_variable))
    }

    fn block(&mut self, block: &'a Block) -> Result {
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
                Statement::Block(block) => {
                    match span.to_range().and_then(|it| self.probes.get(self.text.edit_at(it.start)?)) {
                        Some(&probe) => self.probe(probe, block)?,
                        None => self.block(block)?,
                    }
                }
                Statement::If { condition, accept, reject } => self.branch(*condition, accept, reject)?,
                Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
                Statement::Loop { body, continuing, break_if } => self.repeat(body, continuing, *break_if)?,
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
        Err(Finding::new(Kind::Limit, self.span(naga::Span::UNDEFINED), message).with_help(help))
    }

    /// Apart from [`Self::statements`], to keep the stack frames of the recursion small.
    #[inline(never)]
    fn simple(&mut self, statement: &'a Statement, span: naga::Span) -> Result {
        match *statement {
            Statement::Emit(ref range) => range.clone().try_for_each(|handle| self.evaluate(handle))?,
            Statement::Break => self.code.push(Op::Jump(self.frame.break_to)),
            Statement::Continue => self.code.push(Op::Jump(self.frame.continue_to)),
            Statement::Return { value } => {
                match (value.map(|value| self.value(value)).transpose()?, &self.frame.result_variable) {
                    (Some(value), Some(result)) => {
                        result.regs.iter().zip(value.regs).for_each(|(&to, from)| self.code.assign(to, from));
                    }
                    (value, _) => self.frame.result = value,
                }
                self.code.push(Op::Jump(self.frame.return_to));
            }
            Statement::Store { pointer, value } => {
                let (target, value) = (self.pointer(pointer)?, self.value(value)?);
                self.store(&target, &value, self.frame.expressions.get_span(pointer), span)?;
            }
            Statement::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value, result, span)?
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.store_texel(image, coordinate, array_index, value, span)?;
            }
            _ => self.collective(statement, span)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn probe(&mut self, probe: Probe, block: &'a Block) -> Result {
        match probe {
            Probe::Before(index) => self.begin_statement(index)?,
            Probe::After(index) => {
                let copied = block
                    .iter()
                    .find_map(|it| if let Statement::Store { value, .. } = it { Some(*value) } else { None });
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

    fn call(
        &mut self,
        function: Handle<naga::Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Result {
        let arguments = arguments.iter().map(|&argument| self.lowered(argument)).collect::<Result<_>>()?;
        let function = &self.module.functions[function];
        if let (Some(value), Some(result)) =
            (self.inline(function, function.name.as_deref().unwrap_or(""), arguments)?, result)
        {
            self.define(result, value);
        }
        Ok(())
    }

    fn branch(&mut self, condition: Handle<Expression>, accept: &'a Block, reject: &'a Block) -> Result {
        let condition = self.value(condition)?.regs[0];
        if let (
            Some(&Statement::Store { pointer, value: right }),
            [Statement::Store { value: otherwise, .. }],
        ) = (accept.last(), &reject[..])
            && let Some(variable) = self.short_circuit_variable(pointer)
        {
            return self.short_circuit(condition, accept, variable, right, *otherwise);
        }
        // The test of a `for` or a `while`.
        if let ([], [Statement::Break]) = (&accept[..], &reject[..]) {
            self.code.branch(condition, false, self.frame.break_to);
            return Ok(());
        }
        let (header, source) = (self.frame.scope.statement, self.frame.scope.source);
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.code.branch(condition, false, otherwise);
        self.block(accept)?;
        self.code.push(Op::Jump(end));
        self.join(otherwise, header);
        self.frame.scope.statement = header;
        if let Some(next) = source.and_then(|index| self.outline.statements[index].test) {
            self.begin_statement(next)?;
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
        let (target, otherwise, end) =
            (self.local_variable(variable, None)?, self.value(otherwise)?, self.code.label());
        let nowhere = naga::Span::UNDEFINED;
        self.store(&target, &otherwise, nowhere, nowhere)?;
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
        self.store(&target, &right, nowhere, nowhere)?;
        self.join(end, self.frame.scope.statement);
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase]) -> Result {
        let (selector, header, end) =
            (self.value(selector)?.regs[0], self.frame.scope.statement, self.code.label());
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
        let outer = std::mem::replace(&mut self.frame.break_to, end);
        for (case, label) in cases.iter().zip(labels) {
            self.join(label, header);
            self.block(&case.body)?;
            if !case.fall_through {
                self.code.push(Op::Jump(end));
            }
        }
        (self.frame.break_to, self.frame.scope.statement) = (outer, header);
        self.join(end, header);
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result {
        let source = self.frame.scope.source.map(|index| &self.outline.statements[index]);
        let (test, update) = source.map_or((None, None), |it| (it.test, it.update));
        let keyword = self.span(naga::Span::UNDEFINED);
        let header = keyword.map(|span| self.place(span)).or(self.frame.scope.statement);
        let (end, next, names) = (self.code.label(), self.code.label(), self.frame.scope.depth());
        let outer = (
            std::mem::replace(&mut self.frame.break_to, end),
            std::mem::replace(&mut self.frame.continue_to, next),
        );
        let start = self.code.ir.ops.len();
        self.code.push(Op::Loop(Default::default()));
        test.map_or(Ok(()), |test| self.begin_statement(test))?;
        self.statements(body.span_iter())?;
        self.join(next, header);
        update.map_or(Ok(()), |update| self.begin_statement(update))?;
        self.statements(continuing.span_iter())?;
        if let Some(condition) = break_if {
            let condition = self.value(condition)?.regs[0];
            self.code.branch(condition, true, end);
        }
        self.close_scopes(names);
        // Even an empty loop has to use up steps, or nothing could stop it.
        // One that only retries an atomic is part of a statement of the source.
        let counts = |op: &Op| matches!(op, Op::Step { .. } | Op::Atomic(_));
        if let Some(span) = keyword.filter(|_| !self.code.ir.ops[start..].iter().any(counts)) {
            self.step(span);
        }
        self.code.push(Op::Repeat);
        self.join(end, header);
        ((self.frame.break_to, self.frame.continue_to), self.frame.scope.statement) = (outer, header);
        Ok(())
    }
}
