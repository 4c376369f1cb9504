//! Operators and conversions.
//!
//! An `f16` operation is done in `f32` and then rounded. For the operators and `sqrt` that is the correctly
//! rounded result, since `f32` has more than twice the digits.

use naga::{BinaryOperator, UnaryOperator};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::shader::Origin;
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::op::{ArithmeticCheck, Op, Reg, Rule};

use crate::lower::{Lowerer, Value};

pub const SIGN_BIT: u32 = 1 << 31;

pub fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F32 | Scalar::F16)
}

/// The one of three for unsigned, signed and floating-point operands.
pub fn by_kind<T>(scalar: Scalar, unsigned: T, signed: T, float: T) -> T {
    match scalar {
        Scalar::Bool | Scalar::U32 => unsigned,
        Scalar::I32 => signed,
        Scalar::F32 | Scalar::F16 => float,
    }
}

impl Lowerer<'_> {
    /// Applies a function to each component. The result has the type of the first of the widest operands.
    pub(super) fn each(&mut self, function: Function, operands: &[&Value]) -> Value {
        let widest = operands.iter().rev().max_by_key(|it| it.regs.len()).unwrap_or(&operands[0]);
        let component = |index| {
            let regs: Vec<Reg> = operands.iter().map(|it| it.component(index)).collect();
            self.code.apply(function, &regs)
        };
        Value { ty: widest.ty.clone(), regs: (0..widest.regs.len()).map(component).collect() }
    }

    pub(super) fn each_with(&mut self, function: Function, value: &Value, bits: u32) -> Value {
        let constant = Value::vector(value.scalar(), vec![self.code.constant(bits)]);
        self.each(function, &[value, &constant])
    }

    pub(super) fn test(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Value {
        Value::vector(Scalar::Bool, self.each(Function::Compare(comparison), &[left, right]).regs)
    }

    pub(super) fn dot(&mut self, scalar: Scalar, pairs: impl IntoIterator<Item = (Reg, Reg)>) -> Reg {
        let (multiply, add) = if is_float(scalar) {
            (Function::MultiplyF, Function::AddF)
        } else {
            (Function::Multiply, Function::Add)
        };
        let add_product = |sum: Option<Reg>, (a, b)| {
            let product = self.code.apply(multiply, &[a, b]);
            Some(sum.map_or(product, |sum| self.code.apply(add, &[sum, product])))
        };
        pairs.into_iter().fold(None, add_product).unwrap_or(Reg::ZERO)
    }

    pub(super) fn rounded(&mut self, value: Value) -> Value {
        if value.scalar() == Scalar::F16 { self.each(Function::RoundToHalf, &[&value]) } else { value }
    }

    /// Has an observer told when the evidence shows that the rule was broken.
    pub(super) fn watch(
        &mut self,
        span: naga::Span,
        operation: &'static str,
        rule: Rule,
        operands: &[&Value],
        evidence: &Value,
    ) {
        // A generated helper does the arithmetic of the statement that calls it.
        let caller =
            self.frame.scope.statement.filter(|_| matches!(self.shader.origin, Origin::Generated(_)));
        let caller = caller.map(|index| self.code.ir.statements[index as usize].span);
        let Some(span) = self.span(span).or(caller) else { return };
        let is_ruled_out = |reg: Reg| match rule {
            Rule::NoNan => self.code.known(reg).is_some_and(|bits| !f32::from_bits(bits).is_nan()),
            _ => reg == Reg::ZERO,
        };
        if !evidence.regs.iter().copied().all(is_ruled_out) {
            let operands =
                operands.iter().filter(|it| is_float(it.scalar())).flat_map(|it| it.regs.clone()).collect();
            self.code.push(Op::Check(Box::new(ArithmeticCheck {
                span,
                operation,
                rule,
                operands,
                evidence: evidence.regs.clone(),
            })));
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOperator, operand: &Value) -> Value {
        match op {
            UnaryOperator::LogicalNot => self.each_with(Function::Compare(Comparison::Equal), operand, 0),
            UnaryOperator::BitwiseNot => self.each_with(Function::Xor, operand, u32::MAX),
            UnaryOperator::Negate if is_float(operand.scalar()) => {
                self.each_with(Function::Xor, operand, SIGN_BIT)
            }
            UnaryOperator::Negate => {
                let zero = self.literal(operand.scalar(), 0.0);
                self.each(Function::Subtract, &[&zero, operand])
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOperator,
        left: &Value,
        right: &Value,
        span: naga::Span,
    ) -> Value {
        use {BinaryOperator as B, Comparison as C, Function as F};
        let scalar = left.scalar();
        let (less, at_most) = (
            by_kind(scalar, C::LessU, C::LessI, C::LessF),
            by_kind(scalar, C::LessEqualU, C::LessEqualI, C::LessEqualF),
        );
        let (function, symbol) = match op {
            B::Equal => return self.test(by_kind(scalar, C::Equal, C::Equal, C::EqualF), left, right),
            B::NotEqual => {
                return self.test(by_kind(scalar, C::NotEqual, C::NotEqual, C::NotEqualF), left, right);
            }
            B::Less => return self.test(less, left, right),
            B::LessEqual => return self.test(at_most, left, right),
            B::Greater => return self.test(less, right, left),
            B::GreaterEqual => return self.test(at_most, right, left),
            B::Add => (by_kind(scalar, F::Add, F::Add, F::AddF), "+"),
            B::Subtract => (by_kind(scalar, F::Subtract, F::Subtract, F::SubtractF), "-"),
            B::Multiply => (by_kind(scalar, F::Multiply, F::Multiply, F::MultiplyF), "*"),
            B::Divide => (by_kind(scalar, F::DivideU, F::DivideI, F::DivideF), "/"),
            B::Modulo => (by_kind(scalar, F::RemainderU, F::RemainderI, F::RemainderF), "%"),
            B::And | B::LogicalAnd => (F::And, "&"),
            B::InclusiveOr | B::LogicalOr => (F::Or, "|"),
            B::ExclusiveOr => (F::Xor, "^"),
            B::ShiftLeft => (F::ShiftLeft, "<<"),
            B::ShiftRight => (by_kind(scalar, F::ShiftRightU, F::ShiftRightI, F::ShiftRightU), ">>"),
        };
        let product = (op == B::Multiply).then(|| self.matrix_product(left, right)).flatten();
        let result = product.unwrap_or_else(|| self.each(function, &[left, right]));
        if matches!(op, B::Divide | B::Modulo) {
            let is_zero =
                self.each_with(F::Compare(by_kind(scalar, C::Equal, C::Equal, C::EqualF)), right, 0);
            self.watch(span, symbol, Rule::NoZeroDivisor { is_float: is_float(scalar) }, &[], &is_zero);
        }
        if is_float(scalar) {
            self.watch(span, symbol, Rule::NoNan, &[left, right], &result);
        }
        self.rounded(result)
    }

    /// `None` unless one is a matrix and the other a matrix or a vector.
    fn matrix_product(&mut self, left: &Value, right: &Value) -> Option<Value> {
        let scalar = left.scalar();
        let (rows, inner, columns) = match (&left.ty, &right.ty) {
            (&Type::Matrix { rows, columns: inner, .. }, &Type::Matrix { columns, .. }) => {
                (rows, inner, columns)
            }
            (&Type::Matrix { rows, columns: inner, .. }, Type::Vector { .. }) => (rows, inner, 1),
            (Type::Vector { .. }, &Type::Matrix { rows: inner, columns, .. }) => (1, inner, columns),
            _ => return None,
        };
        let entry = |index: u32| {
            let (column, row) = (index / rows, index % rows);
            let pair =
                |at: u32| (left.regs[(at * rows + row) as usize], right.regs[(column * inner + at) as usize]);
            self.dot(scalar, (0..inner).map(pair))
        };
        let regs = (0..rows * columns).map(entry).collect();
        Some(if rows > 1 && columns > 1 {
            Value { ty: Type::Matrix { scalar, columns, rows }, regs }
        } else {
            Value::vector(scalar, regs)
        })
    }

    pub(super) fn convert(&mut self, value: &Value, to: Scalar) -> Value {
        use Function as F;
        let from = value.scalar();
        let converted = match (is_float(from), to) {
            (true, Scalar::Bool) => self.each_with(F::Compare(Comparison::NotEqualF), value, 0),
            (false, Scalar::Bool) => self.each_with(F::Compare(Comparison::NotEqual), value, 0),
            (true, Scalar::I32) => self.each(F::SignedOfF, &[value]),
            (true, Scalar::U32) => self.each(F::UnsignedOfF, &[value]),
            (false, Scalar::F32 | Scalar::F16) => {
                self.each(if from == Scalar::U32 { F::FloatOfU } else { F::FloatOfI }, &[value])
            }
            _ => value.clone(),
        };
        self.rounded(match value.ty {
            Type::Matrix { columns, rows, .. } => {
                Value { ty: Type::Matrix { scalar: to, columns, rows }, ..converted }
            }
            _ => Value::vector(to, converted.regs),
        })
    }

    pub(super) fn bitcast(&mut self, value: &Value, to: Scalar) -> Value {
        let regs = match (value.scalar() == Scalar::F16, to == Scalar::F16) {
            (true, false) => {
                let halves = self.each(Function::HalfBitsOfF, &[value]).regs;
                halves.chunks(2).map(|pair| self.pack(pair)).collect()
            }
            (false, true) => {
                let halves = value.regs.iter().flat_map(|&word| self.unpack(word, 2, false)).collect();
                self.each(Function::FloatOfHalfBits, &[&Value::vector(to, halves)]).regs
            }
            _ => value.regs.clone(),
        };
        Value::vector(to, regs)
    }

    /// One word of the low bits of each, the first lowest.
    pub(super) fn pack(&mut self, fields: &[Reg]) -> Reg {
        let width = 32 / fields.len() as u32;
        let place = |(index, &field): (u32, &Reg)| {
            let low = self.code.with(Function::And, field, u32::MAX >> (32 - width));
            self.code.with(Function::ShiftLeft, low, index * width)
        };
        let placed: Vec<Reg> = (0..).zip(fields).map(place).collect();
        self.code.fold(Function::Or, &placed)
    }

    pub(super) fn unpack(&mut self, word: Reg, count: u32, is_signed: bool) -> Vec<Reg> {
        let (width, down) =
            (32 / count, if is_signed { Function::ShiftRightI } else { Function::ShiftRightU });
        let field = |index: u32| {
            let top = self.code.with(Function::ShiftLeft, word, 32 - width * (index + 1));
            self.code.with(down, top, 32 - width)
        };
        (0..count).map(field).collect()
    }
}
