//! Expressions that give values.

use std::fmt;

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{BinaryOperator, Constant, Expression, ExpressionKind, Number, Scalar, Type};

use super::constants::{MOST_ELEMENTS, all_numbers};
use super::places::component_name;
use super::statements::Meaning;
use super::writer::Writer;

/// Compilers recurse over an expression, and naga has no limit on a chain, so a deeper one is cut by a `let`.
const MOST_DEPTH: usize = 10;

/// Text that needs no brackets around it, and whose evaluation has no effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub text: String,
    /// Of its operations and loads. With none, it gives the same at any later time.
    pub depth: usize,
    pub known: Known,
}

/// What a compiler can tell of a value without running anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Wholly,
    /// naga looks into `vec2(x, 0)` for a zero divisor, and through a `let` too.
    Partly,
    Not,
}

impl Value {
    pub fn literal(text: String) -> Self {
        Self { text, depth: 0, known: Known::Wholly }
    }

    pub fn unsigned(number: u32) -> Self {
        Self::literal(format!("{number}u"))
    }

    pub fn unchanging(text: String) -> Self {
        Self { text, depth: 0, known: Known::Not }
    }

    pub fn list(values: &[Self]) -> String {
        values.iter().map(|value| value.text.as_str()).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Writer<'_> {
    /// Gives a value a name, behind which the compiler does not look.
    pub fn named(&mut self, like: &str, value: &Value) -> Value {
        let name = self.fresh_name(like);
        let keyword = if value.known == Known::Not { "let" } else { "var" };
        self.line(format!("{keyword} {name} = {value};"));
        Value::unchanging(name)
    }

    /// Makes a call here, and names its result.
    pub fn result_of(&mut self, call: &str) -> Value {
        self.named("result", &Value::unchanging(call.into()))
    }

    /// Evaluates it here.
    pub fn pinned(&mut self, value: Value) -> Value {
        if value.depth == 0 { value } else { self.named("value", &value) }
    }

    /// Keeps the compiler from judging it.
    pub fn hidden(&mut self, value: Value) -> Value {
        if value.known == Known::Not { value } else { self.named("hidden", &value) }
    }

    /// Keeps the compiler from folding an operation on these.
    pub fn hide_one(&mut self, operands: &mut [Value]) {
        if operands.iter().all(|operand| operand.known == Known::Wholly)
            && let Some(first) = operands.first_mut()
        {
            *first = self.hidden(first.clone());
        }
    }

    pub fn operation(&mut self, text: String, operands: &[Value]) -> Value {
        self.bounded(text, operands, Known::Not)
    }

    fn bounded(&mut self, text: String, operands: &[Value], known: Known) -> Value {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let value = Value { text, depth, known };
        if depth > MOST_DEPTH { self.pinned(value) } else { value }
    }

    pub fn arithmetic(&mut self, left: Value, symbol: &str, right: Value) -> Value {
        let mut operands = [left, right];
        self.hide_one(&mut operands);
        let [left, right] = &operands;
        self.operation(format!("({left} {symbol} {right})"), &operands)
    }

    pub fn value(&mut self, expression: &Expression) -> Value {
        let ty = &expression.ty;
        match &expression.kind {
            ExpressionKind::Constant(constant) => self.constant(constant, ty),
            ExpressionKind::Local(id) => match &self.body.locals[id.0] {
                Some(Meaning::Value(value)) => value.clone(),
                _ => no_value(),
            },
            ExpressionKind::Load(reference) => {
                let place = self.place(reference);
                self.load(&place, ty)
            }
            ExpressionKind::Index { base, index } => self.element_of_value(base, index),
            ExpressionKind::Member { base, index } => {
                self.around("", base, &self.part_suffix(&base.ty, *index))
            }
            ExpressionKind::Swizzle { base, components } => {
                let vector = self.value(base);
                self.swizzled(vector, &base.ty, components)
            }
            ExpressionKind::Unary(operator, operand) => match self.emulated_scalar(ty) {
                Some(scalar) => self.emulated_unary(scalar, *operator, operand),
                None => self.around(&format!("({}", operator.symbol()), operand, ")"),
            },
            ExpressionKind::Binary(
                operator @ (BinaryOperator::AndThen | BinaryOperator::OrElse),
                left,
                right,
            ) => self.short_circuit(*operator, left, right),
            ExpressionKind::Binary(operator, left, right) => {
                let value = self.value(left);
                self.binary(*operator, (value, &left.ty), right, ty)
            }
            ExpressionKind::Compose(parts) => self.construct(ty, parts),
            ExpressionKind::Splat(part) => self.construct(ty, std::slice::from_ref(part)),
            ExpressionKind::Convert(operand) => self.convert(ty, operand),
            ExpressionKind::Call(call) => self.call_for_value(call, ty),
            ExpressionKind::Variable(_) | ExpressionKind::AddressOf(_) | ExpressionKind::Dereference(_) => {
                no_value()
            }
        }
    }

    /// An operation on one value.
    fn around(&mut self, before: &str, operand: &Expression, after: &str) -> Value {
        let operand = self.value(operand);
        let operand = self.hidden(operand);
        self.operation(format!("{before}{operand}{after}"), &[operand])
    }

    pub fn swizzled(&mut self, vector: Value, ty: &Type, components: &[u8]) -> Value {
        if let Some(scalar) = self.emulated_scalar(ty) {
            return self.emulated_swizzle(scalar, vector, ty, components);
        }
        let vector = self.hidden(vector);
        let names: String = components.iter().copied().map(component_name).collect();
        self.operation(format!("{vector}.{names}"), &[vector])
    }

    fn element_of_value(&mut self, base: &Expression, index: &Expression) -> Value {
        if let (Some(Constant::Composite(elements)), Type::Array { element, .. }) =
            (base.constant(), &base.ty)
            && elements.len() > MOST_ELEMENTS
        {
            let function = self.element_function(elements, element);
            let index = self.index(index, &base.ty);
            return self.operation(format!("{function}({index})"), &[index]);
        }
        let mut operands = [self.value(base), self.index(index, &base.ty)];
        self.hide_one(&mut operands);
        let unpadding = self.unpadding(&base.ty);
        let [base, index] = &operands;
        self.operation(format!("{base}[{index}]{unpadding}"), &operands)
    }

    fn construct(&mut self, ty: &Type, parts: &[Expression]) -> Value {
        if self.emulated_scalar(ty).is_some() {
            return self.emulated_vector(ty, parts);
        }
        let parts: Vec<Value> = parts.iter().map(|part| self.value(part)).collect();
        let mut parts: Vec<Value> = parts.into_iter().map(|part| self.padded(ty, part)).collect();
        if matches!(ty, Type::Array { .. }) && parts.len() > MOST_ELEMENTS {
            return self.filled(ty, &parts);
        }
        self.hide_one(&mut parts);
        let shows_constants =
            matches!(ty, Type::Vector { .. }) && parts.iter().any(|part| part.known != Known::Not);
        let text = format!("{}({})", self.type_name(ty), Value::list(&parts));
        self.bounded(text, &parts, if shows_constants { Known::Partly } else { Known::Not })
    }

    /// For Vulkan, naga widens an integer by the sign of its new type, so the sign changes in a step of its own.
    fn convert(&mut self, ty: &Type, operand: &Expression) -> Value {
        if self.emulated_scalar(ty).or(self.emulated_scalar(&operand.ty)).is_some() {
            return self.emulated_conversion(ty, operand);
        }
        let scalar = match (operand.ty.scalar(), ty.scalar()) {
            (Some(Scalar::U32), Some(Scalar::I64)) => Scalar::U64,
            (Some(Scalar::I32), Some(Scalar::U64)) => Scalar::I64,
            _ => return self.construct(ty, std::slice::from_ref(operand)),
        };
        let widened = match *ty {
            Type::Vector { size, .. } => Type::Vector { scalar, size },
            _ => Type::Scalar(scalar),
        };
        let before = format!("{}({}(", self.type_name(ty), self.type_name(&widened));
        self.around(&before, operand, "))")
    }

    fn filled(&mut self, array: &Type, elements: &[Value]) -> Value {
        let zero = self.zero(array);
        let filled = self.named("elements", &zero);
        for (index, element) in elements.iter().enumerate() {
            self.line(format!("{filled}[{index}u] = {element};"));
        }
        filled
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        (left, left_type): (Value, &Type),
        right: &Expression,
        result: &Type,
    ) -> Value {
        // A matrix has been left to the device where it was declared or made.
        if let Some(scalar) = self.emulated_scalar(left_type) {
            return self.emulated_binary(scalar, operator, (left, left_type), right, result);
        }
        let right = match operator {
            BinaryOperator::Divide | BinaryOperator::Remainder => self.divisor(right),
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => self.shift_count(right, result),
            _ => self.value(right),
        };
        self.arithmetic(left, operator.symbol(), right)
    }

    fn divisor(&mut self, divisor: &Expression) -> Value {
        let value = self.value(divisor);
        let is_never_zero =
            divisor.constant().is_some_and(|constant| all_numbers(constant, |number| number.to_f64() != 0.0));
        if is_never_zero { value } else { self.hidden(value) }
    }

    /// WGSL takes it modulo the width, where naga leaves a larger one to the driver.
    fn shift_count(&mut self, count: &Expression, shifted: &Type) -> Value {
        let bits = 8 * shifted.scalar().map_or(4, Scalar::size);
        let value = self.value(count);
        let fits = |number: Number| number.integer().is_some_and(|count| count < bits.into());
        if count.constant().is_some_and(|constant| all_numbers(constant, fits)) {
            return value;
        }
        let mask = match count.ty {
            Type::Vector { .. } => Value::literal(format!("{}({}u)", count.ty, bits - 1)),
            _ => Value::unsigned(bits - 1),
        };
        self.arithmetic(value, "&", mask)
    }

    fn short_circuit(&mut self, operator: BinaryOperator, left: &Expression, right: &Expression) -> Value {
        let left = self.value(left);
        let (right, lines) = self.aside(|writer| writer.value(right));
        if lines.is_empty() {
            let left = self.hidden(left);
            return self.arithmetic(left, operator.symbol(), right);
        }

        let result = self.fresh_name("holds");
        self.line(format!("var {result} = {left};"));
        self.open(&format!("if {}{result}", if operator == BinaryOperator::OrElse { "!" } else { "" }));
        self.body.lines.extend(lines);
        self.line(format!("{result} = {right};"));
        self.close();
        Value::unchanging(result)
    }
}

fn no_value() -> Value {
    None.or_broken_with("a reference is loaded before it is used as a value", || Value::unsigned(0))
}
