//! Expressions: what each is, and the ones that only rearrange registers.

use warpscope_base::finding::Finding;
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::op::Reg;
use warpscope_wgsl_typed::ir::{self, BinaryOperator, Constant, Expression, ExpressionKind};

use crate::lower::pointer::Pointer;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

impl Lowered {
    pub(super) fn as_value(&self) -> Result<&Value> {
        let Self::Value(value) = self else { return Err(Finding::internal("this operand is a value")) };
        Ok(value)
    }

    pub(super) fn as_pointer(&self) -> Result<&Pointer> {
        let Self::Pointer(pointer) = self else { return Err(Finding::internal("this operand is a pointer")) };
        Ok(pointer)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn value(&mut self, expression: &'a Expression) -> Result<Value> {
        let Lowered::Value(value) = self.lowered(expression)? else {
            return Err(Finding::internal("this expression is a value"));
        };
        Ok(value)
    }

    pub(super) fn pointer(&mut self, expression: &'a Expression) -> Result<Pointer> {
        let Lowered::Pointer(pointer) = self.lowered(expression)? else {
            return Err(Finding::internal("this expression is a pointer or a reference"));
        };
        Ok(pointer)
    }

    pub(super) fn lowered(&mut self, expression: &'a Expression) -> Result<Lowered> {
        self.depth += 1;
        self.check_limits()?;
        let lowered = self.expression(expression)?;
        self.depth -= 1;
        if let Lowered::Value(value) = &lowered {
            // A value takes time and memory even if it takes no instruction.
            self.code.size += 1 + value.regs.len() / 16;
        }
        Ok(lowered)
    }

    fn expression(&mut self, expression: &'a Expression) -> Result<Lowered> {
        match &expression.kind {
            ExpressionKind::Local(local) => self.frame.locals[local.0]
                .clone()
                .ok_or_else(|| Finding::internal("a local is declared first")),
            ExpressionKind::Variable(id) => {
                self.globals.get(id).cloned().ok_or_else(|| Finding::internal("a named variable is reached"))
            }
            ExpressionKind::AddressOf(inner) | ExpressionKind::Dereference(inner) => self.lowered(inner),
            ExpressionKind::Index { base, index } => {
                let base = self.lowered(base)?;
                let index = self.value(index)?;
                self.part(base, &index, expression.range)
            }
            ExpressionKind::Member { base, index } => {
                let base = self.lowered(base)?;
                let index = self.code.literal(Scalar::U32, (*index).into());
                self.part(base, &index, expression.range)
            }
            ExpressionKind::Call(call) => self
                .call(call, Some(&expression.ty))?
                .ok_or_else(|| Finding::internal("a call in an expression has a result")),
            ExpressionKind::Binary(..) => self.operator_chain(expression).map(Lowered::Value),
            _ => self.computed(expression).map(Lowered::Value),
        }
    }

    /// It is apart from [`Self::expression`] to keep the recursion's stack frames small.
    #[inline(never)]
    fn computed(&mut self, expression: &'a Expression) -> Result<Value> {
        match &expression.kind {
            ExpressionKind::Constant(constant) => {
                let ty = self.own_type(&expression.ty)?;
                let mut regs = Vec::new();
                self.spell_out(constant, &ty, &mut regs);
                Ok(Value { ty, regs })
            }
            ExpressionKind::Load(reference) => {
                let pointer = self.pointer(reference)?;
                self.load(&pointer, expression.range)
            }
            ExpressionKind::Swizzle { base, components } => {
                let vector = self.value(base)?;
                let regs = components.iter().map(|&component| vector.component(component.into()));
                Ok(Value::vector(vector.scalar(), regs.collect()))
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                Ok(self.code.unary(*operator, &operand))
            }
            ExpressionKind::Compose(parts) => {
                let ty = self.own_type(&expression.ty)?;
                let mut regs = Vec::new();
                for part in parts {
                    regs.extend(self.value(part)?.regs);
                }
                Ok(Value { ty, regs })
            }
            ExpressionKind::Splat(scalar) => {
                let ty = self.ty(&expression.ty)?;
                Ok(Value { regs: self.value(scalar)?.regs.repeat(ty.part_count() as usize), ty })
            }
            ExpressionKind::Convert(operand) => {
                let operand = self.value(operand)?;
                let converted = self.code.convert(&operand, scalar_of(&expression.ty)?);
                self.audit_conversion(expression.range, &operand, &converted);
                Ok(converted)
            }
            _ => Err(Finding::internal("this kind of expression is lowered elsewhere")),
        }
    }

    /// A long sum leans to the left, so that side is followed in a loop.
    #[inline(never)]
    fn operator_chain(&mut self, whole: &'a Expression) -> Result<Value> {
        let mut links = Vec::new();
        let mut first = whole;
        while let ExpressionKind::Binary(operator, left, right) = &first.kind {
            links.push((*operator, right, first.range));
            first = left;
        }

        let mut value = self.value(first)?;
        for (operator, right, range) in links.into_iter().rev() {
            value = if let BinaryOperator::AndThen | BinaryOperator::OrElse = operator {
                self.short_circuit(operator, value.regs[0], right)?
            } else {
                let right = self.value(right)?;
                self.binary(operator, &value, &right, range)
            };
        }
        Ok(value)
    }

    /// The type of a value that a thread holds.
    fn own_type(&mut self, ty: &ir::Type) -> Result<Type> {
        let ty = self.ty(ty)?;
        self.check_size(&ty)?;
        Ok(ty)
    }

    pub(super) fn zero(&mut self, ty: &ir::Type) -> Result<Value> {
        let ty = self.own_type(ty)?;
        Ok(Value { regs: self.code.zeros(&ty), ty })
    }

    /// Adds the registers of a constant.
    fn spell_out(&mut self, constant: &Constant, ty: &Type, regs: &mut Vec<Reg>) {
        match (constant, ty.as_scalar()) {
            (&Constant::Number(number), Some(scalar)) => {
                regs.extend(self.code.of_bits(scalar, crate::layout::bits(scalar, number)).regs);
            }
            (Constant::Composite(parts), _) => {
                for (part, (_, part_type)) in parts.iter().zip(ty.parts()) {
                    self.spell_out(part, &part_type, regs);
                }
            }
            _ => regs.extend(self.code.zeros(ty)),
        }
    }
}

/// What a scalar, a vector or a matrix is made of.
pub fn scalar_of(ty: &ir::Type) -> Result<Scalar> {
    ty.scalar().map(crate::layout::scalar).ok_or_else(|| Finding::internal("this type is made of one scalar"))
}
