//! Operators, constructors and conversions.

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{BinaryOperator, Case, Expression, Scalar, Type, UnaryOperator};

use super::literal;
use crate::plain::expressions::Value;
use crate::plain::writer::Writer;

impl Writer<'_> {
    pub fn emulated_unary(&mut self, scalar: Scalar, operator: UnaryOperator, operand: &Expression) -> Value {
        let operation = if operator == UnaryOperator::Negate { "negate" } else { "complement" };
        let operands = vec![(self.value(operand), &operand.ty)];
        self.componentwise(&operand.ty, operands, |writer, scalars| {
            writer.emulated(scalar, operation, scalars)
        })
    }

    pub fn emulated_binary(
        &mut self,
        scalar: Scalar,
        operator: BinaryOperator,
        left: (Value, &Type),
        right: &Expression,
        result: &Type,
    ) -> Value {
        use BinaryOperator::*;
        let operation = match operator {
            Add => "add",
            Subtract => "subtract",
            Multiply => "multiply",
            Divide => "divide",
            Remainder => "remainder",
            And | AndThen => "and",
            Or | OrElse => "or",
            Xor => "xor",
            ShiftLeft => "shift_left",
            ShiftRight => "shift_right",
            Equal | NotEqual => "equal",
            Less | Greater => "less",
            LessEqual | GreaterEqual => "less_equal",
        };
        let mut operands = vec![left, (self.value(right), &right.ty)];
        if matches!(operator, Greater | GreaterEqual) {
            operands.reverse();
        }
        self.componentwise(result, operands, |writer, scalars| {
            let value = writer.emulated(scalar, operation, scalars);
            if operator == NotEqual { writer.operation(format!("(!{value})"), &[value]) } else { value }
        })
    }

    /// From scalars and smaller vectors, or from one scalar for every component.
    pub fn emulated_vector(&mut self, ty: &Type, parts: &[Expression]) -> Value {
        let mut components = Vec::new();
        for part in parts {
            let value = self.value(part);
            components.extend(self.components(value, &part.ty));
        }
        let count = ty.part_count().unwrap_or(1) as usize;
        self.assembled(ty, components.into_iter().cycle().take(count).collect())
    }

    pub fn emulated_swizzle(&mut self, scalar: Scalar, vector: Value, ty: &Type, picked: &[u8]) -> Value {
        let components = self.components(vector, ty);
        let picked: Vec<Value> = picked.iter().map(|&index| components[usize::from(index)].clone()).collect();
        self.assembled(&Type::vector(scalar, picked.len() as u32), picked)
    }

    pub fn emulated_conversion(&mut self, ty: &Type, operand: &Expression) -> Value {
        let [from, to] =
            [&operand.ty, ty].map(|ty| ty.scalar().or_broken_with("numbers are converted", || Scalar::U64));
        let operands = vec![(self.value(operand), &operand.ty)];
        self.componentwise(ty, operands, |writer, scalars| writer.converted(scalars[0].clone(), from, to))
    }

    /// The library has the conversions that cannot be made of two others without loss.
    fn converted(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        use Scalar::{Bool, F16, F32, F64, I32, I64, U32, U64};
        let between = match (from, to) {
            (I64 | U64, I64 | U64) | (F64, F64) => return value,
            (Bool, U32) | (F16, F32) | (F32, F16) => {
                let value = self.hidden(value);
                let text = format!("{}({value})", self.type_name(&Type::Scalar(to)));
                return self.operation(text, &[value]);
            }
            (F64, F16) => {
                let single = self.emulated(F64, "to_sticky_f32", &[value]);
                return self.converted(single, F32, F16);
            }
            (Bool, _) => U32,
            (F16, _) => F32,
            (_, F16) => F64,
            (U32, I64 | F64) => U64,
            (I32, U64 | F64) => I64,
            _ => return self.emulated(from, &format!("to_{}", to.name()), &[value]),
        };
        let halfway = self.converted(value, from, between);
        self.converted(halfway, between, to)
    }

    /// For a `switch`, which takes only 32 bits. It is past the last if no case has the value.
    pub fn position_of_case(&mut self, selector: Value, cases: &[Case]) -> Value {
        let selector = self.pinned(selector);
        let found = self.named("case", &Value::unsigned(cases.len() as u32));
        for (position, case) in cases.iter().enumerate() {
            for &label in &case.values {
                let matches = self.emulated(Scalar::U64, "equal", &[selector.clone(), literal(label as u64)]);
                self.line(format!("{found} = select({found}, {position}u, {matches});"));
            }
        }
        found
    }

    pub fn emulated_index(&mut self, index: Value) -> Value {
        self.emulated(Scalar::U64, "to_index", &[index])
    }
}
