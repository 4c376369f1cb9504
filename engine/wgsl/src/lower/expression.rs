//! Expressions: what each is, and the ones that only rearrange registers.

use naga::{Expression, Handle, Literal, RelationalFunction};
use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function;

use crate::lower::pointer::Pointer;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result, scalar};

impl Lowerer<'_> {
    pub(super) fn evaluate(&mut self, handle: Handle<Expression>) -> Result {
        if self.frame.lowered[handle.index()].is_none() {
            self.check_limits()?;
            let lowered = self.expression(handle)?;
            if let Lowered::Value(value) = &lowered {
                // A large value takes time and memory even if it takes no instruction.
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
        self.frame.lowered[handle.index()]
            .clone()
            .ok_or_else(|| Finding::internal("an evaluated expression has a result"))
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
        // If none is set aside, the module's frame is the current one.
        let Some(module_frame) = self.module_frame.take() else { return self.value(handle) };
        let frame = std::mem::replace(&mut self.frame, module_frame);
        let value = self.value(handle);
        self.module_frame = Some(std::mem::replace(&mut self.frame, frame));
        value
    }

    fn expression(&mut self, handle: Handle<Expression>) -> Result<Lowered> {
        let expression = &self.frame.expressions[handle];
        let span = self.frame.expressions.get_span(handle);
        let value = match *expression {
            // These may be pointers or resources.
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
                let index = self.code.literal(Scalar::U32, index.into());
                return self.part(base, &index, span);
            }

            Expression::Literal(literal) => self.literal(literal)?,
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init)?,
            Expression::Override(declared) => self.override_of(declared)?,
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Compose { ty, ref components } => self.compose(ty, components)?,
            Expression::Splat { size, value } => {
                let value = self.value(value)?;
                Value::vector(value.scalar(), value.regs.repeat(size as usize))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                let regs = pattern[..size as usize].iter().map(|&component| vector.component(component as usize));
                Value::vector(vector.scalar(), regs.collect())
            }
            Expression::Load { pointer } => {
                let pointer = self.pointer(pointer)?;
                self.load(&pointer, span)?
            }
            Expression::ArrayLength(pointer) => {
                let resource = self.pointer(pointer)?.resource().ok_or_else(|| self.unexpected())?;
                Value::single(Scalar::U32, self.lengths[resource as usize])
            }
            Expression::Unary { op, expr } => {
                let operand = self.value(expr)?;
                self.code.unary(op, &operand)
            }
            Expression::Binary { op, left, right } => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.binary(op, &left, &right, span)
            }
            Expression::Select { condition, accept, reject } => {
                let condition = self.value(condition)?;
                let accept = self.value(accept)?;
                let reject = self.value(reject)?;
                let regs = self.code.each(Function::Select, &[&condition, &accept, &reject]).regs;
                Value { ty: accept.ty, regs }
            }
            Expression::Relational { fun, argument } => self.relational(fun, argument)?,
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = handles.map(|argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
                self.builtin(fun, &arguments.iter().collect::<Vec<_>>(), span)?
            }
            Expression::As { expr, target } => {
                let value = self.value(expr)?;
                self.code.convert(&value, scalar(target))
            }
            Expression::Bitcast { expr, ty } => {
                let value = self.value(expr)?;
                let to = self.zero(ty)?.scalar();
                self.code.bitcast(&value, to)
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                self.load_texel(image, coordinate, array_index, level, span)?
            }
            Expression::ImageQuery { image, query } => self.query_texture(image, query, span)?,
            Expression::ImageSample { .. } => self.sample_texture(expression, span)?,

            // A statement defines each of these before it is used, unless that statement could not be lowered.
            Expression::CallResult(_)
            | Expression::AtomicResult { .. }
            | Expression::WorkGroupUniformLoadResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. }
            // Other stages, and extensions that browsers lack.
            | Expression::Derivative { .. }
            | Expression::RayQueryVertexPositions { .. }
            | Expression::RayQueryProceedResult
            | Expression::RayQueryGetIntersection { .. }
            | Expression::HitObjectQuery { .. }
            | Expression::CooperativeLoad { .. }
            | Expression::CooperativeMultiplyAdd { .. } => return Err(self.unreadable("this kind of expression")),
        };
        Ok(Lowered::Value(value))
    }

    fn literal(&mut self, literal: Literal) -> Result<Value> {
        Ok(match literal {
            Literal::Bool(value) => self.code.literal(Scalar::Bool, value.into()),
            Literal::I32(value) => self.code.literal(Scalar::I32, value.into()),
            Literal::U32(value) => self.code.literal(Scalar::U32, value.into()),
            Literal::F16(value) => self.code.literal(Scalar::F16, value.into()),
            Literal::F32(value) => Value::single(Scalar::F32, self.code.float(value)),
            Literal::I16(_)
            | Literal::U16(_)
            | Literal::I64(_)
            | Literal::U64(_)
            | Literal::F64(_)
            | Literal::AbstractInt(_)
            | Literal::AbstractFloat(_) => return Err(self.unreadable("a number of this type")),
        })
    }

    fn compose(&mut self, ty: Handle<naga::Type>, components: &[Handle<Expression>]) -> Result<Value> {
        let ty = self.ty(ty)?;
        self.check_size(&ty)?;
        let mut regs = Vec::new();
        for &component in components {
            regs.extend(self.value(component)?.regs);
        }
        Ok(Value { ty, regs })
    }

    fn relational(&mut self, function: RelationalFunction, argument: Handle<Expression>) -> Result<Value> {
        let combine = match function {
            RelationalFunction::All => Function::And,
            RelationalFunction::Any => Function::Or,
            // WGSL has neither.
            RelationalFunction::IsNan | RelationalFunction::IsInf => {
                return Err(self.unreadable("this kind of expression"));
            }
        };
        let components = self.value(argument)?.regs;
        Ok(Value::single(Scalar::Bool, self.code.fold(combine, &components)))
    }
}
