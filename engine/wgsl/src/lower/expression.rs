//! Expressions: what each is, and the ones that only rearrange registers.

use naga::{Expression, Handle, Literal, RelationalFunction};
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function;

use crate::lower::memory::Pointer;
use crate::lower::{Lowered, Lowerer, Result, Value, scalar};

impl Lowerer<'_> {
    pub(super) fn evaluate(&mut self, handle: Handle<Expression>) -> Result {
        if self.frame.lowered[handle.index()].is_none() {
            self.check_limits()?;
            let lowered = self.expression(handle)?;
            if let Lowered::Value(value) = &lowered {
                self.code.size += value.regs.len() / 16;
            }
            self.frame.lowered[handle.index()] = Some(lowered);
        }
        Ok(())
    }

    pub(super) fn define(&mut self, handle: Handle<Expression>, value: Value) {
        self.frame.lowered[handle.index()] = Some(Lowered::Value(value));
    }

    pub(super) fn lowered(&mut self, handle: Handle<Expression>) -> Result<Lowered> {
        self.evaluate(handle)?;
        self.frame.lowered[handle.index()].clone().ok_or_else(|| self.unexpected())
    }

    pub(super) fn value(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let Lowered::Value(value) = self.lowered(handle)? else { return Err(self.unexpected()) };
        Ok(value)
    }

    pub(super) fn pointer(&mut self, handle: Handle<Expression>) -> Result<Pointer> {
        let Lowered::Pointer(pointer) = self.lowered(handle)? else { return Err(self.unexpected()) };
        Ok(pointer)
    }

    /// One of the module's own expressions.
    pub(super) fn constant(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let Some(module_frame) = self.module_frame.take() else { return self.value(handle) };
        let frame = std::mem::replace(&mut self.frame, module_frame);
        let value = self.value(handle);
        self.module_frame = Some(std::mem::replace(&mut self.frame, frame));
        value
    }

    fn expression(&mut self, handle: Handle<Expression>) -> Result<Lowered> {
        let (expression, span) = (&self.frame.expressions[handle], self.frame.expressions.get_span(handle));
        Ok(Lowered::Value(match *expression {
            Expression::FunctionArgument(index) => return Ok(self.frame.arguments[index as usize].clone()),
            Expression::GlobalVariable(variable) => {
                return self.globals.get(&variable).cloned().ok_or_else(|| self.unexpected());
            }
            Expression::LocalVariable(variable) => {
                return self.local_variable(variable, None).map(Lowered::Pointer);
            }
            Expression::Access { base, index } => {
                let index = self.value(index)?;
                return self.part(base, &index, span);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.literal(Scalar::U32, index.into());
                return self.part(base, &index, span);
            }
            Expression::Literal(literal) => match literal {
                Literal::Bool(value) => self.literal(Scalar::Bool, value.into()),
                Literal::I32(value) => self.literal(Scalar::I32, value.into()),
                Literal::U32(value) => self.literal(Scalar::U32, value.into()),
                Literal::F16(value) => self.literal(Scalar::F16, value.into()),
                Literal::F32(value) => Value::vector(Scalar::F32, vec![self.code.float(value)]),
                _ => return Err(self.unreadable("a number of this type")),
            },
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init)?,
            Expression::Override(declared) => self.override_of(declared)?,
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Compose { ty, ref components } => {
                let (ty, mut regs) = (self.ty(ty)?, Vec::new());
                self.check_size(&ty)?;
                for &component in components {
                    regs.extend(self.value(component)?.regs);
                }
                Value { ty, regs }
            }
            Expression::Splat { size, value } => {
                let value = self.value(value)?;
                Value::vector(value.scalar(), value.regs.repeat(size as usize))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                Value::vector(
                    vector.scalar(),
                    pattern[..size as usize].iter().map(|&it| vector.component(it as usize)).collect(),
                )
            }
            Expression::Load { pointer } => {
                let pointer = self.pointer(pointer)?;
                self.load(&pointer, span)?
            }
            Expression::ArrayLength(pointer) => {
                let resource = self.pointer(pointer)?.resource().ok_or_else(|| self.unexpected())?;
                Value::vector(Scalar::U32, vec![self.lengths[resource as usize]])
            }
            Expression::Unary { op, expr } => {
                let operand = self.value(expr)?;
                self.unary(op, &operand)
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(op, &left, &right, span)
            }
            Expression::Select { condition, accept, reject } => {
                let operands = [self.value(condition)?, self.value(accept)?, self.value(reject)?];
                Value {
                    regs: self.each(Function::Select, &operands.each_ref()).regs,
                    ty: operands[1].ty.clone(),
                }
            }
            Expression::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let function = if fun == RelationalFunction::All { Function::And } else { Function::Or };
                let votes = self.value(argument)?.regs;
                Value::vector(Scalar::Bool, vec![self.code.fold(function, &votes)])
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = arguments.map(|it| self.value(it)).collect::<Result<Vec<_>>>()?;
                self.builtin(fun, &arguments, span)?
            }
            Expression::As { expr, target } => {
                let value = self.value(expr)?;
                self.convert(&value, scalar(target))
            }
            Expression::Bitcast { expr, ty } => {
                let (value, zero) = (self.value(expr)?, self.zero(ty)?);
                self.bitcast(&value, zero.scalar())
            }
            Expression::ImageLoad { .. } | Expression::ImageSample { .. } | Expression::ImageQuery { .. } => {
                self.texture(expression, span)?
            }
            _ => return Err(self.unreadable("this kind of expression")),
        }))
    }
}
