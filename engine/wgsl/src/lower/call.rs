//! Calls, all of which are inlined, and returns.

use naga::{Block, Expression, Function, Handle, Statement};
use warpscope_base::finding::Finding;
use warpscope_simt::code::kernel::Call;
use warpscope_simt::code::op::Op;

use crate::lower::value::Value;
use crate::lower::{Frame, Lowered, Lowerer, Result};
use crate::validate::walk;

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Result {
        let arguments = arguments.iter().map(|&argument| self.lowered(argument)).collect::<Result<_>>()?;
        let function = &self.module.functions[function];
        let value = self.inline(function, function.name.as_deref().unwrap_or(""), arguments)?;
        if let (Some(value), Some(result)) = (value, result) {
            self.define(result, value);
        }
        Ok(())
    }

    pub(super) fn inline(
        &mut self,
        function: &'a Function,
        name: &str,
        arguments: Vec<Lowered>,
    ) -> Result<Option<Value>> {
        let caller = self.frame.scope.statement;
        let is_entry_point = self.frame.function.is_none();
        let frame = self.frame_for(function, name)?;
        let mut outer = Some(std::mem::replace(&mut self.frame, frame));
        // An entry point's caller is the module, whose constants must stay within reach.
        if is_entry_point {
            self.module_frame = outer.take();
        }

        self.show_parameters(function, name, &arguments);
        self.frame.arguments = arguments;
        self.block(&function.body)?;
        self.close_scopes(0);
        self.join(self.frame.return_to, caller);

        if is_entry_point {
            outer = self.module_frame.take();
        }
        let outer = outer.ok_or_else(|| Finding::internal("a call has a frame to return to"))?;
        let frame = std::mem::replace(&mut self.frame, outer);
        Ok(frame.result.or(frame.result_variable))
    }

    fn frame_for(&mut self, function: &'a Function, name: &str) -> Result<Frame<'a>> {
        let mut frame = Frame::new(&function.expressions);
        frame.function = Some(function);
        frame.scope = self.frame.scope.inherited();
        frame.return_to = self.code.label();
        self.code.size += function.expressions.len();

        // A function that the user has no name for, such as a generated helper, gets no frame in the debugger.
        if let Some(item) = self.outline.items.get(name)
            && let Some((shown_name, _)) = self.places.name(item.name.clone())
        {
            let caller = self.frame.scope.statement;
            let calls = &mut self.code.ir.calls;
            let depth = if caller.is_some() { calls[frame.scope.call as usize].depth + 1 } else { 0 };
            frame.scope.call = calls.len() as u32;
            frame.scope.locals = None;
            calls.push(Call { function: shown_name.into(), caller, depth });
        }

        for (handle, variable) in function.local_variables.iter() {
            if variable.name.is_some() {
                let range = function.local_variables.get_span(handle).to_range().unwrap_or_default();
                frame.declarations.insert(self.text.original(range).start, handle);
            }
        }

        // A register must be declared before any branch that its value outlives.
        if let Some(result) = &function.result
            && !returns_only_at_end(&function.body)
        {
            let zero = self.zero(result.ty)?;
            frame.result_variable = Some(Value { regs: self.code.copy(&zero.regs), ..zero });
        }
        Ok(frame)
    }

    fn show_parameters(&mut self, function: &Function, name: &str, arguments: &[Lowered]) {
        // A function that an edit of the text added is not in the outline.
        let Some(item) = self.outline.items.get(name) else { return };
        for ((argument, parameter), &start) in arguments.iter().zip(&function.arguments).zip(&item.parameters)
        {
            let length = parameter.name.as_ref().map_or(0, String::len);
            self.show(start..start + length, argument, usize::MAX);
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<Handle<Expression>>) -> Result {
        let value = value.map(|value| self.value(value)).transpose()?;
        match (value, &self.frame.result_variable) {
            (Some(value), Some(result)) => self.code.assign_all(&result.regs, &value.regs),
            (value, _) => self.frame.result = value,
        }
        self.code.push(Op::Jump(self.frame.return_to));
        Ok(())
    }
}

fn returns_only_at_end(body: &Block) -> bool {
    let is_return = |statement: &Statement| matches!(statement, Statement::Return { .. });
    let mut returns = 0;
    walk(body, &mut |statement, _| returns += usize::from(is_return(statement)));
    returns == 1 && body.last().is_some_and(is_return)
}
