//! Calls, of built-ins and of functions, all of which are inlined; and returns.

use warpscope_base::finding::Finding;
use warpscope_simt::code::kernel;
use warpscope_simt::code::op::Op;
use warpscope_wgsl_typed::ir::{
    self, Block, Builtin, Call, Callee, Expression, Family, Function, Statement, StatementKind,
};

use crate::checked::finding;
use crate::lower::value::Value;
use crate::lower::{Frame, Lowered, Lowerer, Result};
use crate::places::each_statement;

/// A call of a built-in, with its arguments evaluated.
pub struct BuiltinCall<'a> {
    pub builtin: Builtin,
    pub call: &'a Call,
    pub arguments: Vec<Lowered>,
    /// `None` for one that returns nothing.
    pub result: Option<&'a ir::Type>,
}

impl BuiltinCall<'_> {
    pub fn argument(&self, index: usize) -> Result<&Lowered> {
        self.arguments.get(index).ok_or_else(|| Finding::internal("a built-in is given all its arguments"))
    }

    pub fn value(&self, index: usize) -> Result<&Value> {
        self.argument(index)?.as_value()
    }

    pub fn result_type(&self) -> Result<&ir::Type> {
        self.result.ok_or_else(|| Finding::internal("this built-in is called for its result"))
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: &'a Call, result: Option<&'a ir::Type>) -> Result<Option<Lowered>> {
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            arguments.push(self.lowered(argument)?);
        }
        match call.callee {
            Callee::Function(id) => Ok(self.inline(self.module.function(id), arguments)?.map(Lowered::Value)),
            Callee::Builtin(builtin) => self.builtin(&BuiltinCall { builtin, call, arguments, result }),
        }
    }

    #[inline(never)]
    fn builtin(&mut self, call: &BuiltinCall) -> Result<Option<Lowered>> {
        if call.builtin.needs_derivatives() {
            let what = format!("`{}`, which only a fragment shader may call", call.builtin.name());
            return Err(self.unsimulated(call.call.range, &what));
        }
        let value = match call.builtin.family() {
            Family::Numeric => Some(self.numeric_builtin(call)?),
            Family::Buffer => return self.buffer_builtin(call).map(Some),
            Family::Atomic => self.atomic_builtin(call)?,
            Family::Barrier => self.barrier_builtin(call)?,
            Family::Texture | Family::TextureAtomic => self.texture_builtin(call)?,
            Family::Subgroup => Some(self.subgroup_builtin(call)?),
            Family::Derivative => {
                return Err(self.unsimulated(call.call.range, &format!("`{}`", call.builtin.name())));
            }
        };
        Ok(value.map(Lowered::Value))
    }

    pub(super) fn inline(
        &mut self,
        function: &'a Function,
        arguments: Vec<Lowered>,
    ) -> Result<Option<Value>> {
        let body = function.body.as_ref().map_err(|lacking| finding(self.places.shader, lacking))?;
        let outer = self.enter(function, body, arguments)?;
        self.block(body)?;
        self.close_scopes(0);
        self.join(self.frame.return_to, outer.scope.statement);

        let frame = std::mem::replace(&mut self.frame, *outer);
        Ok(frame.result.or(frame.result_variable))
    }

    /// Makes a call's frame the current one, and gives the caller's. That is boxed, since calls recurse.
    #[inline(never)]
    fn enter(
        &mut self,
        function: &'a Function,
        body: &Block,
        arguments: Vec<Lowered>,
    ) -> Result<Box<Frame<'a>>> {
        let mut frame = Frame {
            declared: &function.locals,
            locals: vec![None; function.locals.len()],
            return_to: self.code.label(),
            scope: self.frame.scope.inherited(),
            ..Frame::default()
        };
        self.code.size += function.locals.len();

        // A function that the user has no name for, such as a generated helper, gets no frame in the debugger.
        if let Some((shown_name, _)) = self.places.name(&function.name) {
            let caller = self.frame.scope.statement;
            let calls = &mut self.code.ir.calls;
            let depth = if caller.is_some() { calls[frame.scope.call as usize].depth + 1 } else { 0 };
            frame.scope.call = calls.len() as u32;
            frame.scope.locals = None;
            calls.push(kernel::Call { function: shown_name.into(), caller, depth });
        }

        // A register must be declared before any branch that its value outlives.
        if let Some(result) = &function.result
            && !returns_only_at_end(body)
        {
            let zero = self.zero(result)?;
            frame.result_variable = Some(Value { regs: self.code.copy(&zero.regs), ..zero });
        }

        let outer = std::mem::replace(&mut self.frame, frame);
        for (parameter, mut argument) in function.parameters.iter().zip(arguments) {
            let declared = &function.locals[parameter.local.0].ty;
            if let (Lowered::Pointer(pointer), Some(view)) = (&mut argument, declared.view()) {
                pointer.bound_buffer_by(&view.ty);
            }
            self.define(parameter.local, argument);
        }
        Ok(Box::new(outer))
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a Expression>) -> Result {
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
    let is_return = |statement: &Statement| matches!(statement.kind, StatementKind::Return(_));
    let mut returns = 0;
    each_statement(body, &mut |statement| returns += usize::from(is_return(statement)));
    returns == 1 && body.statements.last().is_some_and(is_return)
}
