//! Expressions, in C#'s order. Whatever has an effect or is lazy becomes statements ahead of the one that uses
//! it, and the operands to its left are saved first.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::COMPONENTS;
use warpscope_base::shader::Role;
use warpscope_script::ir::{self, BinaryOp, Expr, ExprKind, Node, Scalar, StmtKind, Type, UnaryOp};

use super::Emitter;
use crate::module::{Form, Section};
use crate::text::OWN_NAME;
use crate::value::{Value, Volatility};

/// Deeper expressions are cut into `let`s, well inside what naga and Tint parse.
const DEEPEST_EXPRESSION: u32 = 24;

impl Emitter<'_, '_> {
    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        let mut values = Vec::new();
        for expr in exprs {
            let value = self.value(expr);
            values.push((value, self.body.lines.len()));
        }
        // From the last, since a `let` moves the lines after it.
        for (value, complete_at) in values.iter_mut().rev() {
            self.protect(vec![value], *complete_at);
        }
        values.into_iter().map(|(value, _)| value).collect()
    }

    /// For a value that the very next line uses, and nothing else with it.
    pub(super) fn last_value(&mut self, expr: &Expr) -> Value {
        let value = self.value(expr);
        self.inline(value)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let mut value = match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, &expr.ty),
            ExprKind::Constant(id) => {
                let constant = &self.program[*id];
                let value = self.literal(&constant.value, &constant.ty);
                self.named_constant(&constant.name, &constant.ty, value)
            }
            ExprKind::Zero => self.zero(&expr.ty),
            ExprKind::Swizzle(base, components) if components.len() > 1 => {
                let letters: String =
                    components.iter().map(|&index| COMPONENTS[usize::from(index)]).collect();
                self.value(base).dot(&letters)
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Index(..) => {
                let place = self.place(expr);
                self.load(&place, expr.span)
            }
            ExprKind::Length(array, dimension) => self.array_length(array, *dimension),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op @ (BinaryOp::AndAlso | BinaryOp::OrElse), left, right) => {
                self.lazy(*op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let values = self.values(without_splat(*op, left, right)).try_into().ok();
                let [a, b] =
                    values.or_broken_with("two operands give two values", || [0, 0].map(Value::uint));
                self.binary(*op, a, b, &left.ty).marked(Role::Expression, expr.span)
            }
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            ExprKind::Convert(operand) => self.convert(operand, &expr.ty),
            ExprKind::Construct(parts) if !expr.ty.is_array() => self.construct(parts, &expr.ty),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, expr.span),
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(*intrinsic, arguments, expr),
            ExprKind::Block(statements, value) => {
                let outer = std::mem::replace(&mut self.body.inside_expression, true);
                for statement in statements {
                    self.statement(statement);
                }
                self.body.inside_expression = outer;
                self.value(value)
            }
            ExprKind::Construct(_) | ExprKind::NewArray(_) | ExprKind::Format(_) => {
                let message = format!("GPU code cannot make a `{}`", self.program.type_name(&expr.ty));
                self.refuse(expr.span, message, "make it in CPU code");
                Value::placeholder()
            }
        };
        if value.depth > DEEPEST_EXPRESSION {
            self.save(&mut value, self.body.lines.len());
        }
        value
    }

    fn array_length(&mut self, array: &Expr, dimension: Option<u8>) -> Value {
        if let Some((_, length)) = self.local_array(array) {
            return Value::constant(length.to_string(), length.into());
        }
        // One dimension is the whole array, and shares its member of the uniform.
        let is_flat = array.ty.element().is_some_and(|(_, rank)| rank == 1);
        let array = self.array(array);
        self.length(array, if is_flat { None } else { dimension })
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Value {
        let value = self.value(operand);
        match op {
            // The negative of the least `int` wraps, which WGSL refuses of a constant.
            UnaryOp::Negate if matches!(operand.ty.shape(), Some((Scalar::Int | Scalar::Long, _))) => {
                self.opaque(value).unary("-")
            }
            UnaryOp::Negate => value.unary("-"),
            UnaryOp::Not => value.unary("!"),
            UnaryOp::Complement => value.unary("~"),
        }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Scalar(Scalar::Bool) => Value::constant("false", 0.0),
            Type::Scalar(Scalar::Uint) => Value::uint(0),
            Type::Scalar(Scalar::Float) => Value::constant("0.0", 0.0),
            Type::Scalar(Scalar::Int) | Type::Enum(_) => self.literal(&ir::Value::Int(0), ty),
            _ => Value::constant(self.module.type_text(ty, Form::Plain) + "()", 0.0),
        }
    }

    pub(super) fn literal(&mut self, literal: &ir::Value, ty: &Type) -> Value {
        match *literal {
            ir::Value::Bool(flag) => Value::constant(flag.to_string(), flag.into()),
            ir::Value::Int(number) => self.int_literal(number, ty),
            // A large one is more likely a mask or a hash than a count.
            ir::Value::Uint(number) if number > 0xff_ffff => {
                Value::constant(format!("{number:#x}u"), number.into())
            }
            ir::Value::Uint(number) => Value::uint(number),
            ir::Value::Float(number) => self.float_literal(number),
            ir::Value::Long(i64::MIN) => {
                Value::constant(format!("({}li - 1li)", i64::MIN + 1), i64::MIN as f64)
            }
            ir::Value::Long(number) => Value::constant(format!("{number}li"), number as f64),
            ir::Value::Ulong(number) => Value::constant(format!("{number}lu"), number as f64),
            ir::Value::Double(number) if number.is_finite() => {
                Value::constant(format!("{number:?}lf"), number)
            }
            ir::Value::Double(number) => {
                self.real_from_bits(&Type::DOUBLE, format!("{:#x}lu", number.to_bits()))
            }
            // The checker keeps strings out of GPU code, but for messages, which are not written as values.
            ir::Value::String(_) => Value::placeholder(),
        }
    }

    fn int_literal(&mut self, number: i32, ty: &Type) -> Value {
        // `-2147483648` is the negative of a number that no `i32` holds.
        let text = if number == i32::MIN { format!("i32({number})") } else { number.to_string() };
        let value = Value::constant(text, number.into());
        if let Type::Enum(id) = *ty
            && let Some(name) = self.program[id].name_of(number)
        {
            return self.named_constant(&format!("{}_{name}", self.program[id].name), ty, value);
        }
        value
    }

    fn float_literal(&mut self, number: f32) -> Value {
        if !number.is_finite() {
            return self.real_from_bits(&Type::FLOAT, format!("{:#x}u", number.to_bits()));
        }
        // WGSL reads a literal as 64 bits first, and refuses one above the largest `f32`.
        let short = format!("{number:?}");
        let is_exact = number.abs() < 1e38 && short.parse().is_ok_and(|read: f64| read as f32 == number);
        let text = if is_exact { short } else { format!("{:?}", f64::from(number)) };
        Value::constant(text, number.into())
    }

    fn named_constant(&mut self, name: &str, ty: &Type, value: Value) -> Value {
        // Infinity and NaN are calls, which no `const` can hold.
        let Some(known) = value.known else { return value };
        let text = format!("const {OWN_NAME}: {} = {};", self.module.type_text(ty, Form::Plain), value.text);
        Value::constant(self.module.declare(Section::Constants, name, &text), known)
    }

    /// The right operand of an operator, hidden if WGSL would refuse it as a constant.
    pub(super) fn right_operand(&mut self, op: BinaryOp, right: Value) -> Value {
        match op {
            BinaryOp::Divide | BinaryOp::Remainder if right.known.is_none_or(|divisor| divisor == 0.0) => {
                self.opaque(right)
            }
            _ if op.shifts() => self.opaque_unless_below(right, 32),
            _ => right,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: &Type) -> Value {
        let mut operands = [left, self.right_operand(op, right)];
        self.unfoldable(&mut operands);
        if is_exact_remainder(op, ty) {
            return self.exact_remainder(&operands);
        }
        let [mut left, right] = operands;
        // A bare literal has no type of its own for the shift to work in.
        if op.shifts() && left.is_constant() && *ty == Type::INT {
            left = Value::call("i32", &[left]);
        }
        // WGSL has no `^` on `bool`s.
        let op = if op == BinaryOp::Xor && ty.holds_bools() { BinaryOp::NotEqual } else { op };
        Value::binary(op, &left, &right)
    }

    /// Declares here the user's variables that a lazy operand introduces, since they outlive it.
    pub(super) fn hoist(&mut self, expr: &Expr) {
        let mut locals = Vec::new();
        Node::Expr(expr).walk(&mut |node| {
            if let Node::Stmt(ir::Stmt { kind: StmtKind::Let(id, _), .. }) = node {
                locals.push(*id);
            }
        });
        for id in locals {
            let local = &self.program[self.body.function][id];
            if !local.generated && !local.ty.is_array() && self.body.hoisted.insert(id) {
                let zero = self.zero(&local.ty);
                self.declare(id, zero, true);
            }
        }
    }

    /// `&&` or `||`. WGSL's own serves unless the right side needs lines, which then go inside an `if`.
    fn lazy(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        self.hoist(right);
        let left = self.value(left);
        let name = self.fresh("holds");
        let (lines, right) = self.nested(right.span, |this| this.value(right));
        if lines.is_empty() {
            // The name is not needed after all.
            self.body.scope.truncate(self.body.scope.depth() - 1);
            return Value::binary(op, &left, &right);
        }
        self.count_variable(&Type::BOOL, 1);
        self.line(format!("var {name} = {};", left.text));
        self.line(format!("if {}{name} {{", if op == BinaryOp::OrElse { "!" } else { "" }));
        self.body.lines.extend(lines);
        self.line(format!("{name} = {};\n}}", right.text));
        Value::name(name, Volatility::Stable)
    }

    /// An `if`, since WGSL's `select` would evaluate both sides.
    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        self.hoist(then);
        self.hoist(otherwise);
        let condition = self.value(condition);
        let name = self.fresh("chosen");
        let zero = self.zero(&then.ty);
        self.count_variable(&if then.ty == Type::Void { Type::UINT } else { then.ty.clone() }, 1);
        self.line(format!("var {name} = {};", zero.text));
        for (head, side) in [(format!("if {} {{", condition.text), then), ("} else {".into(), otherwise)] {
            let (lines, value) = self.nested(side.span, |this| this.last_value(side));
            self.line(head);
            self.body.lines.extend(lines);
            self.line(format!("{name} = {};", value.text));
        }
        self.line("}".into());
        Value::name(name, Volatility::Stable)
    }

    fn convert(&mut self, operand: &Expr, to: &Type) -> Value {
        let value = self.value(operand);
        let from_text = self.module.type_text(&operand.ty, Form::Plain);
        let to_text = self.module.type_text(to, Form::Plain);
        if from_text == to_text {
            return value;
        }
        // A small whole number is the same in every number type. Another constant might be refused as out of range.
        let is_whole = value.known.is_some_and(|number| number.fract() == 0.0);
        if is_whole && value.is_known_below(1_000_000) && !to.holds_bools() {
            return Value { known: value.known, ..Value::call(&to_text, &[value]) };
        }
        let value = self.opaque(value);
        match (operand.ty.shape(), to.shape()) {
            (Some((from, _)), Some((Scalar::Long | Scalar::Ulong, _))) if from.is_real() => {
                self.wide_integer_from(value, &operand.ty, to)
            }
            _ => Value::call(&to_text, &[value]),
        }
    }

    fn construct(&mut self, parts: &[Expr], ty: &Type) -> Value {
        let mut values = self.values(parts);
        if matches!(ty, Type::Struct(_) | Type::Inline(..)) {
            values =
                values.into_iter().zip(parts).map(|(value, part)| self.stored(value, &part.ty)).collect();
        }
        let known = match &values[..] {
            [repeated] if ty.shape().is_some() => repeated.known,
            _ => None,
        };
        Value { known, ..Value::call(&self.module.type_text(ty, Form::Plain), &values) }
    }
}

/// Whether WGSL's operator would not give C#'s result. That for `double` does.
pub fn is_exact_remainder(op: BinaryOp, ty: &Type) -> bool {
    op == BinaryOp::Remainder && *ty == Type::FLOAT
}

/// The scalar that a vector repeats, if it is written so.
pub fn splatted(expr: &Expr) -> Option<&Expr> {
    match (&expr.kind, &expr.ty) {
        (ExprKind::Construct(parts), Type::Vector(..))
            if matches!(parts[..], [Expr { ty: Type::Scalar(_), .. }]) =>
        {
            parts.first()
        }
        _ => None,
    }
}

/// WGSL's arithmetic takes a vector and a scalar as they are.
fn without_splat<'e>(op: BinaryOp, left: &'e Expr, right: &'e Expr) -> [&'e Expr; 2] {
    match (splatted(left), splatted(right)) {
        _ if !op.is_arithmetic() => [left, right],
        (_, Some(scalar)) => [left, scalar],
        (Some(scalar), None) => [scalar, right],
        (None, None) => [left, right],
    }
}
