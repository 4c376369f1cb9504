//! Unary and binary operators.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use super::classes::ClassId;
use super::small::to_small;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Expr, ExprKind, Math, Scalar, Small, Type, UnaryOp, Value};
use crate::lower::fold;
use crate::syntax::ast::{self, Name};

/// The type in which numbers are combined: C#'s, but that a scalar does not widen a vector and `0.5` beside a float is a float.
/// `None` if they cannot be.
pub fn promote(values: &[&Expr]) -> Option<Type> {
    let shapes: Vec<(Scalar, u8)> = values.iter().map(|value| value.ty.shape()).collect::<Option<_>>()?;
    let size = shapes.iter().map(|(_, size)| *size).max()?;
    if shapes.iter().any(|&(_, own_size)| own_size != 1 && own_size != size) {
        return None;
    }
    let has = |wanted: Scalar| shapes.iter().any(|(scalar, _)| *scalar == wanted);
    let all_literals_of = |wanted: Scalar, test: &dyn Fn(&Value) -> bool| {
        values.iter().zip(&shapes).all(|(value, (scalar, _))| *scalar != wanted || is_made_of(value, test))
    };

    let scalar = if has(Scalar::Bool) {
        if shapes.iter().any(|(scalar, _)| *scalar != Scalar::Bool) {
            return None;
        }
        Scalar::Bool
    } else if has(Scalar::Double) {
        let has_vector = shapes.contains(&(Scalar::Double, size));
        let doubles_give_way = if size > 1 {
            !has_vector
        } else {
            has(Scalar::Float) && all_literals_of(Scalar::Double, &|_| true)
        };
        if doubles_give_way { Scalar::Float } else { Scalar::Double }
    } else if has(Scalar::Float) {
        Scalar::Float
    } else if size > 1 {
        // The vectors decide: `id + 1` stays unsigned.
        [Scalar::Long, Scalar::Ulong, Scalar::Int]
            .into_iter()
            .find(|scalar| shapes.contains(&(*scalar, size)))
            .unwrap_or(Scalar::Uint)
    } else if has(Scalar::Ulong) {
        Scalar::Ulong
    } else if has(Scalar::Long) {
        Scalar::Long
    } else if has(Scalar::Uint) {
        // Only a `long` holds every `int` and every `uint`.
        let ints_fit = all_literals_of(Scalar::Int, &|literal| fold::fits(literal, Scalar::Uint));
        if ints_fit { Scalar::Uint } else { Scalar::Long }
    } else {
        Scalar::Int
    };
    Some(Type::numbers(scalar, size))
}

/// Whether a value is a literal that passes a test, or a choice among such.
fn is_made_of(value: &Expr, test: &dyn Fn(&Value) -> bool) -> bool {
    match &value.kind {
        ExprKind::Literal(literal) => test(literal),
        ExprKind::Conditional(_, yes, no) => is_made_of(yes, test) && is_made_of(no, test),
        _ => false,
    }
}

/// `None` if the value cannot be negated.
fn negate(value: Expr, span: Span) -> Option<Expr> {
    Some(match value.ty {
        Type::Matrix(..) => value.math(Math::Mul, [Expr::number(-1.0, &Type::FLOAT, span)]),
        // The digits of `-2147483648` are too large for an `int` on their own.
        Type::UINT if value.as_literal() == Some(&Value::Uint(1 << 31)) => Expr::int(i32::MIN, span),
        Type::UINT => value.convert(&Type::LONG).unary(UnaryOp::Negate),
        Type::Vector(Scalar::Uint, size) => {
            value.convert(&Type::Vector(Scalar::Int, size)).unary(UnaryOp::Negate)
        }
        _ => match value.ty.shape()? {
            (Scalar::Int | Scalar::Long | Scalar::Float | Scalar::Double, _) => value.unary(UnaryOp::Negate),
            _ => return None,
        },
    })
}

/// What the author of an operation that does not exist is likely to want.
fn operator_help(op: BinaryOp, types: &[Type; 2]) -> &'static str {
    let is_real = |ty: &Type| ty.shape().is_some_and(|(scalar, _)| scalar.is_real());
    match (op, types) {
        (
            Multiply,
            [Type::Matrix(..), Type::Vector(..) | Type::Matrix(..)] | [Type::Vector(..), Type::Matrix(..)],
        ) => "use `mul(a, b)`",
        (Xor, _) if types.iter().any(is_real) => "for a power, use `pow(x, y)`",
        (And | Or | Xor, [Type::Scalar(_), Type::BOOL]) => {
            "`==` binds tighter than `&`: write `(a & b) == c`"
        }
        (_, [Type::Struct(_), _] | [_, Type::Struct(_)]) => "declare the operator in the struct",
        (_, [Type::Enum(_), _] | [_, Type::Enum(_)]) => {
            "cast the enum with `(int)`, or name one of its values"
        }
        (_, [Type::BOOL, _] | [_, Type::BOOL]) if !op.compares() => "write `... ? 1 : 0` for a number",
        (_, [Type::Array(..), _] | [_, Type::Array(..)]) => "index the array to get an element",
        _ => "",
    }
}

impl<'a> Checker<'a> {
    /// The overloads of an operator that the operands' own types declare, if they do.
    pub(super) fn user_operator(&self, sign: &'a str, operands: &[&Expr], span: Span) -> Option<Methods<'a>> {
        let mut classes: Vec<ClassId> =
            operands.iter().filter_map(|operand| self.class_of_type(&operand.ty)).collect();
        classes.dedup();
        let mut candidates: Vec<_> =
            classes.into_iter().flat_map(|class| self.find_members(class, sign)).collect();
        candidates.retain(|candidate| candidate.member.parameters().len() == operands.len());
        if candidates.is_empty() {
            return None;
        }
        Some(Methods::new(Name::generated(sign, span), Receiver::None, candidates))
    }

    /// As [`promote`], but for a method of the GPU that works in 64 bits, where C#'s rule for literals holds.
    pub(super) fn promoted(&mut self, values: &[&Expr]) -> Option<Type> {
        let ty = promote(values)?;
        if ty != Type::FLOAT || values.iter().all(|value| value.ty != Type::DOUBLE) {
            return Some(ty);
        }
        self.body.facts.has_narrowed_literal = true;
        Some(if self.body.has_exact_literals { Type::DOUBLE } else { ty })
    }

    pub(super) fn unary(&mut self, sign: &'a str, operand: &'a ast::Expr<'a>, span: Span) -> Expr {
        let value = self.expression(operand, None);
        if self.nullable_value(&value.ty).is_some() {
            return self
                .lifted(vec![value], |checker, mut present| checker.unary_of(sign, present.remove(0), span));
        }
        self.unary_of(sign, value, span)
    }

    fn unary_of(&mut self, sign: &'a str, value: Expr, span: Span) -> Expr {
        if let Some(methods) = self.user_operator(sign, &[&value], span) {
            return self.call_methods(methods, vec![Arg::of(value)], span);
        }
        let value = self.as_number(value);
        let ty = value.ty.clone();
        self.built_in_unary(sign, value, span).unwrap_or_else(|| {
            let help = if sign == "!" && ty.shape().is_some() { "compare it: `... == 0`" } else { "" };
            self.error_with(span, format!("`{sign}` does not apply to `{}`", self.type_name(&ty)), help)
        })
    }

    fn built_in_unary(&mut self, sign: &str, value: Expr, span: Span) -> Option<Expr> {
        let ty = value.ty.clone();
        let scalar = ty.shape().map(|(scalar, _)| scalar);
        Some(match (sign, scalar) {
            _ if value.is_unknown() => value,
            // `!(a == b)` on vectors is one `bool`, as `a == b` would be.
            ("!", Some(Scalar::Bool)) if self.conversion(&value, &Type::BOOL).is_some() => {
                self.convert(value, &Type::BOOL).unary(UnaryOp::Not)
            }
            ("!", Some(Scalar::Bool)) => value.unary(UnaryOp::Not),
            ("~", Some(scalar)) if scalar.is_integer() => value.unary(UnaryOp::Complement),
            ("~", _) if matches!(ty, Type::Enum(_)) => {
                value.convert(&Type::INT).unary(UnaryOp::Complement).convert(&ty)
            }
            ("-", _) => negate(value, span)?,
            ("+", Some(scalar)) if scalar != Scalar::Bool => value,
            _ => return None,
        })
    }

    pub(super) fn binary_expression(
        &mut self,
        op: BinaryOp,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
        span: Span,
    ) -> Expr {
        let [left, right] = self.pair([left, right], None);
        self.binary(op, left, right, span)
    }

    /// `left >>> right`
    pub(super) fn shift_unsigned(
        &mut self,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
        span: Span,
    ) -> Expr {
        let [left, right] = self.pair([left, right], None);
        let left = self.as_number(left);
        let ty = left.ty.clone();
        let unsigned = match ty.shape() {
            Some((Scalar::Int, size)) => Type::numbers(Scalar::Uint, size),
            Some((Scalar::Long, size)) => Type::numbers(Scalar::Ulong, size),
            _ => ty.clone(),
        };
        self.binary(ShiftRight, left.convert(&unsigned), right, span).convert(&ty)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        if left.is_unknown() || right.is_unknown() {
            return Expr::unknown(span);
        }
        if op == Add && (left.ty == Type::String || right.ty == Type::String) {
            return self.concatenate([left, right], span);
        }
        if [&left, &right].iter().any(|side| self.nullable_value(&side.ty).is_some()) {
            return self.lifted_binary(op, left, right, span);
        }
        // `object == null` must not run the object's own `==`, which is likely to make that very test.
        let is_with_null =
            [&left, &right].iter().any(|side| side.ty.is_array() && matches!(side.kind, ExprKind::Zero));
        if !is_with_null && let Some(methods) = self.user_operator(op.symbol(), &[&left, &right], span) {
            return self.call_methods(methods, vec![Arg::of(left), Arg::of(right)], span);
        }
        if op == Add
            && let Some(both) = self.combined_delegates(&left, &right, span)
        {
            return both;
        }
        if op == Subtract && self.invoke_method(&left.ty).is_some() {
            return self.error_with(
                span,
                "a method cannot be taken out of a delegate",
                "keep the methods in a `List`, and remove it from that",
            );
        }
        if matches!(op, AndAlso | OrElse) {
            let [left, right] = [left, right].map(|side| self.convert(side, &Type::BOOL));
            return left.binary(op, right).at(span);
        }

        let types = [left.ty.clone(), right.ty.clone()];
        // Beside a `uint`, what cannot be negative is one too.
        let is_with_uint = types.contains(&Type::UINT) && !op.shifts();
        let [left, right] = [left, right].map(|side| {
            let is_unsigned =
                self.is_char(&side.ty) || matches!(side.ty, Type::Small(small) if !small.is_signed());
            let number = self.as_number(side);
            if is_with_uint && is_unsigned { number.convert(&Type::UINT) } else { number }
        });
        let result = match (&left.ty, &right.ty) {
            (Type::Scalar(_) | Type::Vector(..), Type::Scalar(_) | Type::Vector(..)) if op.shifts() => {
                self.shift(op, left, right)
            }
            (Type::Scalar(_) | Type::Vector(..), Type::Scalar(_) | Type::Vector(..)) => {
                self.on_numbers(op, left, right)
            }
            (Type::Enum(_), _) | (_, Type::Enum(_)) => self.on_enums(op, left, right),
            (Type::Matrix(..), _) | (_, Type::Matrix(..)) => self.on_matrices(op, left, right, span),
            _ if matches!(op, Equal | NotEqual) => self.equality(op, left, right, span),
            _ => None,
        };
        match result {
            Some(result)
                if result.ty == Type::FLOAT && types.iter().all(|ty| *ty == Type::Small(Small::Half)) =>
            {
                to_small(result, Small::Half).at(span)
            }
            Some(result) => result.at(span),
            None => self.refuse_operands(op, &types, span),
        }
    }

    fn refuse_operands(&mut self, op: BinaryOp, types: &[Type; 2], span: Span) -> Expr {
        let [left, right] = types.each_ref().map(|ty| self.type_name(ty));
        let message = format!("`{}` does not apply to `{left}` and `{right}`", op.symbol());
        self.error_with(span, message, operator_help(op, types))
    }

    /// The count does not change the type of the value, as the other side of a sum would.
    fn shift(&mut self, op: BinaryOp, value: Expr, count: Expr) -> Option<Expr> {
        let (scalar, value_size) = value.ty.shape()?;
        let (count_scalar, count_size) = count.ty.shape()?;
        let can_be_repeated = value_size == 1 && !scalar.is_wide();
        let sizes_agree = count_size == 1 || count_size == value_size || can_be_repeated;
        if !(scalar.is_integer() && count_scalar.is_integer() && sizes_agree) {
            return None;
        }
        let size = value_size.max(count_size);
        let count = if count_size == 1 { self.whole_number(count) } else { count };
        let count = count.widen(&Type::numbers(Scalar::Uint, size));
        Some(value.widen(&Type::numbers(scalar, size)).binary(op, count))
    }

    fn on_numbers(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
        let (mut scalar, size) = self.promoted(&[&left, &right])?.shape()?;
        let applies = match op {
            And | Or | Xor => !scalar.is_real(),
            Equal | NotEqual => true,
            _ => scalar != Scalar::Bool,
        };
        if !applies {
            return None;
        }
        if matches!(op, Divide | Remainder) && scalar.is_integer() && right.as_whole() == Some(0) {
            return Some(self.error(right.span, "this divides a whole number by zero"));
        }
        // `id + -1` has to be signed.
        let is_negative_literal = |side: &Expr| side.as_whole().is_some_and(|constant| constant < 0);
        if size > 1 && scalar == Scalar::Uint && (is_negative_literal(&left) || is_negative_literal(&right)) {
            scalar = Scalar::Int;
        }

        let ty = Type::numbers(scalar, size);
        let [left, right] = [left, right].map(|side| self.convert(side, &ty));
        Some(if left.is_unknown() || right.is_unknown() {
            Expr::unknown(left.span)
        } else if op == Remainder && scalar == Scalar::Float && size > 1 {
            left.math(Math::Fmod, [right])
        } else {
            left.binary(op, right)
        })
    }

    /// C#'s rules: an enum and a number add up to the enum, and two enums differ by a number.
    fn on_enums(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
        let ty = if matches!(left.ty, Type::Enum(_)) { left.ty.clone() } else { right.ty.clone() };
        let alike = self.conversion(&left, &ty).is_some() && self.conversion(&right, &ty).is_some();
        let is_offset = |side: &Expr| matches!(side.ty, Type::INT | Type::UINT);
        let result = match op {
            _ if op.compares() && alike => return Some(left.convert(&ty).binary(op, right.convert(&ty))),
            Add | Subtract if is_offset(&right) || (op == Add && is_offset(&left)) => ty,
            And | Or | Xor if alike => ty,
            Subtract if alike => Type::INT,
            _ => return None,
        };
        Some(left.convert(&Type::INT).binary(op, right.convert(&Type::INT)).convert(&result))
    }

    /// As in HLSL, every operator works cell by cell.
    fn on_matrices(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let ty = if matches!(left.ty, Type::Matrix(..)) { left.ty.clone() } else { right.ty.clone() };
        let Type::Matrix(rows, columns) = ty else { return None };
        if [&left, &right].iter().any(|side| side.ty != ty && !matches!(side.ty, Type::Scalar(_))) {
            return None;
        }
        let [left, right] =
            [left, right].map(|side| if side.ty == ty { side } else { self.convert(side, &Type::FLOAT) });
        match op {
            Add | Subtract if left.ty == right.ty => return Some(left.binary(op, right)),
            Equal | NotEqual => return self.equality(op, left, right, span),
            Multiply if left.ty != right.ty => return Some(left.math(Math::Mul, [right]).typed(ty)),
            Multiply => self.warn(
                span,
                "`*` multiplies two matrices cell by cell, as in HLSL",
                "for the matrix product, write `mul(a, b)`",
            ),
            Add | Subtract | Divide => {}
            _ => return None,
        }

        // The typed tree lacks the rest, so they are done row by row.
        let mut before = Vec::new();
        let sides = self.body.settle(vec![left, right], &mut before);
        let row_of = |side: &Expr, row: u8| {
            if side.ty == ty {
                side.clone().item(row.into())
            } else {
                side.clone().widen(&Type::Vector(Scalar::Float, columns))
            }
        };
        let rows = (0..rows).map(|row| row_of(&sides[0], row).binary(op, row_of(&sides[1], row))).collect();
        Some(Expr::new(ExprKind::Construct(rows), ty, span).after(before))
    }

    /// `==` or `!=` on what is no number. As in C#, a plain struct has neither.
    fn equality(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let ty = if self.conversion(&right, &left.ty).is_some() { left.ty.clone() } else { right.ty.clone() };
        self.conversion(&left, &ty)?;
        let [left, right] = [left, right].map(|side| self.convert(side, &ty));
        let is_with_null = [&left, &right].iter().any(|side| matches!(side.kind, ExprKind::Zero));
        let equal = match (&ty, self.class_of_type(&ty)) {
            (Type::Array(..), _) if self.is_record_object(&ty) && !is_with_null => {
                self.are_equal(left, right)
            }
            (Type::String | Type::Array(..) | Type::Image, _) => return Some(left.binary(op, right)),
            (Type::Struct(_), Some(class)) if self.class(class).is_record() => self.are_equal(left, right),
            (Type::Struct(_) | Type::Matrix(..), None) => {
                let mut before = Vec::new();
                let sides = self.body.settle(vec![left, right], &mut before);
                self.pairwise(&sides[0], &sides[1], Self::equal_by_operator).after(before)
            }
            _ => return None,
        };
        Some(if op == Equal { equal } else { equal.unary(UnaryOp::Not) }.at(span))
    }

    fn equal_by_operator(&mut self, left: Expr, right: Expr) -> Expr {
        let span = left.span;
        let is_plain_struct =
            matches!(left.ty, Type::Struct(_)) && self.user_operator("==", &[&left, &right], span).is_none();
        if is_plain_struct && self.class_of_type(&left.ty).is_some() {
            return self.are_equal(left, right);
        }
        let equal = self.binary(Equal, left, right, span);
        self.convert(equal, &Type::BOOL)
    }
}
