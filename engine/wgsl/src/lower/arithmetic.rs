//! Operators, and the checks that follow arithmetic.

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::shader::Origin;
use warpscope_base::source::Span;
use warpscope_simt::code::function::{Comparison as C, Function as F};
use warpscope_simt::code::op::{ArithmeticCheck, Op, Reg, Rule};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{BinaryOperator, UnaryOperator};

use crate::lower::Lowerer;
use crate::lower::audit::Done;
use crate::lower::builder::Builder;
use crate::lower::value::{Value, by_kind};

enum Operator {
    Compare(C),
    /// With the operands exchanged: `a > b` is `b < a`.
    CompareReversed(C),
    Apply(F),
}

fn equality(scalar: Scalar) -> C {
    by_kind(scalar, C::Equal, C::Equal, C::EqualF)
}

fn operator(op: BinaryOperator, scalar: Scalar) -> Operator {
    use BinaryOperator as B;
    use Operator::{Apply, Compare, CompareReversed};

    let less = by_kind(scalar, C::LessU, C::LessI, C::LessF);
    let at_most = by_kind(scalar, C::LessEqualU, C::LessEqualI, C::LessEqualF);
    match op {
        B::Equal => Compare(equality(scalar)),
        B::NotEqual => Compare(by_kind(scalar, C::NotEqual, C::NotEqual, C::NotEqualF)),
        B::Less => Compare(less),
        B::LessEqual => Compare(at_most),
        B::Greater => CompareReversed(less),
        B::GreaterEqual => CompareReversed(at_most),
        B::Add => Apply(by_kind(scalar, F::Add, F::Add, F::AddF)),
        B::Subtract => Apply(by_kind(scalar, F::Subtract, F::Subtract, F::SubtractF)),
        B::Multiply => Apply(by_kind(scalar, F::Multiply, F::Multiply, F::MultiplyF)),
        B::Divide => Apply(by_kind(scalar, F::DivideU, F::DivideI, F::DivideF)),
        B::Remainder => Apply(by_kind(scalar, F::RemainderU, F::RemainderI, F::RemainderF)),
        B::And | B::AndThen => Apply(F::And),
        B::Or | B::OrElse => Apply(F::Or),
        B::Xor => Apply(F::Xor),
        B::ShiftLeft => Apply(F::ShiftLeft),
        B::ShiftRight => Apply(by_kind(scalar, F::ShiftRightU, F::ShiftRightI, F::ShiftRightU)),
    }
}

impl Builder {
    pub fn unary(&mut self, op: UnaryOperator, operand: &Value) -> Value {
        match op {
            UnaryOperator::Not => self.compare_with_zero(C::Equal, operand),
            UnaryOperator::Complement => {
                let ones = self.of_bits(operand.scalar(), operand.scalar().wrap(-1));
                self.each(F::Xor, &[operand, &ones])
            }
            UnaryOperator::Negate => self.negate(operand),
        }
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

        let mut regs = Vec::new();
        for column in 0..columns {
            for row in 0..rows {
                let pair = |at: u32| {
                    (left.regs[(at * rows + row) as usize], right.regs[(column * inner + at) as usize])
                };
                regs.push(self.sum_of_products(scalar, (0..inner).map(pair)));
            }
        }
        Some(if rows > 1 && columns > 1 {
            Value { ty: Type::Matrix { scalar, columns, rows }, regs }
        } else {
            Value::vector(scalar, regs)
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOperator,
        left: &Value,
        right: &Value,
        range: TextRange,
    ) -> Value {
        let start = self.code.ir.ops.len();
        let result = self.checked_binary(op, left, right, range);
        let done = Done { range, name: op.symbol(), operands: &[left, right], result: Some(&result) };
        self.audit_operator(op, done, start);
        result
    }

    fn checked_binary(&mut self, op: BinaryOperator, left: &Value, right: &Value, range: TextRange) -> Value {
        let scalar = left.scalar();
        let symbol = op.symbol();
        let function = match operator(op, scalar) {
            Operator::Compare(comparison) => return self.code.compare_each(comparison, left, right),
            Operator::CompareReversed(comparison) => return self.code.compare_each(comparison, right, left),
            Operator::Apply(function) => function,
        };
        let product =
            if op == BinaryOperator::Multiply { self.code.matrix_product(left, right) } else { None };
        let is_componentwise = product.is_none();
        let mut result = product.unwrap_or_else(|| self.code.each(function, &[left, right]));

        if matches!(op, BinaryOperator::Divide | BinaryOperator::Remainder) {
            let is_zero = self.code.compare_with_zero(equality(scalar), right);
            let rule = Rule::NoZeroDivisor { is_float: scalar.is_float() };
            result = self.checked(range, symbol, rule, &[], &is_zero, &result);
        }
        if scalar.is_float() {
            let rule = Rule::NoNan { is_componentwise };
            result = self.checked(range, symbol, rule, &[left, right], &result, &result);
        }
        self.code.rounded(result)
    }

    /// A generated helper does the arithmetic of the statement that calls it. Other hidden code has no place.
    pub(super) fn arithmetic_span(&self, range: TextRange) -> Option<Span> {
        match self.places.span(range) {
            None if matches!(self.places.shader.origin, Origin::Generated(_)) => self.statement_span(),
            span => span,
        }
    }

    /// Has an observer told when the evidence shows that the rule was broken. Gives the result to go on with.
    pub(super) fn checked(
        &mut self,
        range: TextRange,
        operation: &'static str,
        rule: Rule,
        operands: &[&Value],
        evidence: &Value,
        result: &Value,
    ) -> Value {
        let mut result = result.clone();
        let Some(span) = self.arithmetic_span(range) else { return result };

        // A NaN is still one as an `f32`, and nothing else becomes one.
        let evidence = match evidence.scalar() {
            Scalar::F64 => self.code.convert(evidence, Scalar::F32).regs,
            _ => evidence.regs.clone(),
        };
        let is_known_to_hold = |&reg: &Reg| match rule {
            Rule::NoNan { .. } => self.code.known(reg).is_some_and(|bits| !f32::from_bits(bits).is_nan()),
            Rule::NoZeroDivisor { .. } | Rule::Domain(_) => reg == Reg::ZERO,
        };
        if evidence.iter().all(is_known_to_hold) {
            return result;
        }
        // What is made of a constant is worked out at once, so a faulty one could not be followed to its use.
        if evidence.iter().any(|reg| self.code.known(*reg).is_some() && !is_known_to_hold(reg)) {
            result.regs = self.code.copy(&result.regs);
        }

        let floats = operands.iter().filter(|operand| operand.scalar().is_float());
        let is_wide = floats.clone().any(|operand| operand.scalar().is_wide());
        let components = |operand: &Value| match rule {
            Rule::NoNan { is_componentwise: true } => {
                (0..evidence.len()).map(|index| operand.component(index)).collect()
            }
            _ => operand.regs.clone(),
        };
        let operands = floats.flat_map(|operand| self.code.words(&components(operand))).collect();
        let results = self.code.words(&result.regs);
        let check = ArithmeticCheck { span, operation, rule, operands, is_wide, evidence, results };
        self.code.push(Op::Check(Box::new(check)));
        result
    }
}
