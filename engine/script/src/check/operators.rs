//! Unary and binary operators.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Expr, ExprKind, Math, Scalar, Type, UnaryOp, Value};
use crate::lower::fold;
use crate::syntax::ast::{self, Name};

/// The type in which numbers are combined: C#'s, but that a vector keeps 32 bits and `0.5` beside a float is a float.
pub fn promote(values: &[&Expr]) -> Option<Type> {
    use Scalar::*;
    let shapes: Vec<(Scalar, u8)> = values.iter().map(|it| it.ty.shape()).collect::<Option<_>>()?;
    let size = shapes.iter().map(|it| it.1).max()?;
    let has = |scalar| shapes.iter().any(|it| it.0 == scalar);
    let all_of = |scalar, test: &dyn Fn(&Value) -> bool| {
        values.iter().zip(&shapes).all(|(it, shape)| shape.0 != scalar || is_made_of(it, test))
    };
    let scalar = match () {
        _ if shapes.iter().any(|it| it.1 != 1 && it.1 != size) => return None,
        _ if has(Bool) => shapes.iter().all(|it| it.0 == Bool).then_some(Bool)?,
        _ if has(Double) && size == 1 && !(has(Float) && all_of(Double, &|_| true)) => Double,
        _ if has(Double) || has(Float) => Float,
        _ if size > 1 => {
            if shapes.contains(&(Int, size)) {
                Int
            } else {
                Uint
            }
        }
        _ if has(Ulong) => Ulong,
        _ if has(Long) => Long,
        _ if has(Uint) && all_of(Int, &|it| fold::fits(it, Uint)) => Uint,
        _ if has(Uint) => Long,
        _ => Int,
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

impl<'a> Checker<'a> {
    fn user_operator(&mut self, sign: &'static str, operands: &[&Expr], span: Span) -> Option<Methods<'a>> {
        let mut classes: Vec<_> = operands.iter().filter_map(|it| self.class_of_type(&it.ty)).collect();
        classes.dedup();
        let mut candidates: Vec<_> =
            classes.into_iter().flat_map(|it| self.find_members(it, sign, false)).collect();
        candidates.retain(|it| it.member.method().is_some_and(|it| it.parameters.len() == operands.len()));
        let name = Name { text: sign, span: Span { end: span.start, ..span } };
        (!candidates.is_empty()).then_some(Methods {
            name,
            receiver: Receiver::None,
            candidates,
            arguments: &[],
            bare: false,
        })
    }

    fn without_char(&self, value: Expr) -> Expr {
        if self.is_char(&value.ty) { value.convert(&Type::INT) } else { value }
    }

    pub(super) fn unary(&mut self, sign: &'a str, operand: &'a ast::Expr<'a>, span: Span) -> Expr {
        let value = self.expression(operand, None);
        let sign = ["+", "-", "!", "~"].into_iter().find(|it| *it == sign).unwrap_or("^");
        if let Some(methods) = self.user_operator(sign, &[&value], span) {
            return self.call_methods(methods, vec![Arg::of(value)], span);
        }
        let value = self.without_char(value);
        let scalar = value.ty.shape().map(|(scalar, _)| scalar);
        match (sign, &value.ty, scalar) {
            (_, Type::Unknown, _) => value,
            ("!", Type::Vector(Scalar::Bool, _), _) if self.conversion(&value, &Type::BOOL).is_some() => {
                self.convert(value, &Type::BOOL).unary(UnaryOp::Not)
            }
            ("!", _, Some(Scalar::Bool)) => value.unary(UnaryOp::Not),
            ("~", _, Some(scalar)) if scalar.is_integer() => value.unary(UnaryOp::Complement),
            ("~", Type::Enum(_), _) => {
                value.clone().convert(&Type::INT).unary(UnaryOp::Complement).convert(&value.ty)
            }
            ("-", Type::Matrix(..), _) => value.math(Math::Mul, [Expr::number(-1.0, &Type::FLOAT, span)]),
            ("-", &Type::UINT, _) if value.as_literal() == Some(&Value::Uint(1 << 31)) => {
                Expr::int(i32::MIN, span)
            }
            ("-", &Type::UINT, _) => value.convert(&Type::LONG).unary(UnaryOp::Negate),
            ("-", &Type::Vector(Scalar::Uint, size), _) => {
                value.convert(&Type::Vector(Scalar::Int, size)).unary(UnaryOp::Negate)
            }
            ("-", _, Some(Scalar::Int | Scalar::Long | Scalar::Float | Scalar::Double)) => {
                value.unary(UnaryOp::Negate)
            }
            ("+", _, Some(scalar)) if scalar != Scalar::Bool => value,
            _ => {
                let help = if sign == "!" && scalar.is_some() { "compare it: `... == 0`" } else { "" };
                self.error_with(
                    span,
                    format!("`{sign}` does not apply to `{}`", self.type_name(&value.ty)),
                    help,
                )
            }
        }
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

    pub(super) fn shift_unsigned(
        &mut self,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
        span: Span,
    ) -> Expr {
        let [left, right] = self.pair([left, right], None);
        let ty = left.ty.clone();
        let unsigned = match ty.shape() {
            Some((Scalar::Int, size)) => Type::numbers(Scalar::Uint, size),
            Some((Scalar::Long, _)) => Type::Scalar(Scalar::Ulong),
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
        let is_null = |it: &Expr| it.ty.is_array() && matches!(it.kind, ExprKind::Zero);
        if let Some(methods) =
            self.user_operator(op.symbol(), &[&left, &right], span).filter(|_| !is_null(&right))
        {
            return self.call_methods(methods, vec![Arg::of(left), Arg::of(right)], span);
        }
        if matches!(op, AndAlso | OrElse) {
            let [left, right] = [left, right].map(|it| self.convert(it, &Type::BOOL));
            return left.binary(op, right).at(span);
        }
        let types = [left.ty.clone(), right.ty.clone()];
        let (left, right) = (self.without_char(left), self.without_char(right));
        let result = match (&left.ty, &right.ty) {
            (Type::Scalar(_) | Type::Vector(..), Type::Scalar(_) | Type::Vector(..)) => {
                self.arithmetic(op, left, right)
            }
            (Type::Enum(_), _) | (_, Type::Enum(_)) => self.on_enums(op, left, right),
            (Type::Matrix(..), _) | (_, Type::Matrix(..)) => self.on_matrices(op, left, right, span),
            _ if matches!(op, Equal | NotEqual) => self.equality(op, left, right, span),
            _ => None,
        };
        result.map_or_else(|| self.refuse_operands(op, &types, span), |it| it.at(span))
    }

    fn refuse_operands(&mut self, op: BinaryOp, types: &[Type; 2], span: Span) -> Expr {
        let help = match (op, types) {
            (
                Multiply,
                [Type::Matrix(..), Type::Vector(..) | Type::Matrix(..)]
                | [Type::Vector(..), Type::Matrix(..)],
            ) => "use `mul(a, b)`",
            (Xor, _) if types.iter().any(|it| it.shape().is_some_and(|(it, _)| it.is_real())) => {
                "for a power, use `pow(x, y)`"
            }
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
        };
        let [left, right] = [&types[0], &types[1]].map(|it| self.type_name(it));
        self.error_with(span, format!("`{}` does not apply to `{left}` and `{right}`", op.symbol()), help)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
        if op.shifts() {
            let ((scalar, size), (count, counts)) = (left.ty.shape()?, right.ty.shape()?);
            let fits = scalar.is_integer()
                && count.is_integer()
                && (counts == 1 || size == counts || (size == 1 && scalar.layout().is_some()));
            let size = fits.then_some(size.max(counts))?;
            let right = if counts == 1 { self.whole_number(right) } else { right };
            return Some(
                left.widen(&Type::numbers(scalar, size))
                    .binary(op, right.widen(&Type::numbers(Scalar::Uint, size))),
            );
        }
        let mut ty = promote(&[&left, &right])?;
        let (scalar, size) = ty.shape()?;
        match op {
            And | Or | Xor if scalar.is_real() => return None,
            And | Or | Xor | Equal | NotEqual => {}
            _ if scalar == Scalar::Bool => return None,
            _ => {}
        }
        if matches!(op, Divide | Remainder)
            && right.as_literal().and_then(fold::whole) == Some(0)
            && scalar.is_integer()
        {
            return Some(self.error(right.span, "this divides a whole number by zero"));
        }
        if [&left, &right].iter().any(|it| {
            size > 1
                && scalar == Scalar::Uint
                && it.as_literal().and_then(fold::whole) < Some(0)
                && it.as_literal().is_some()
        }) {
            ty = Type::Vector(Scalar::Int, size);
        }
        let [left, right] = [left, right].map(|it| self.convert(it, &ty));
        Some(if left.is_unknown() || right.is_unknown() {
            Expr::unknown(left.span)
        } else {
            left.binary(op, right)
        })
    }

    fn on_enums(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
        let ty = if matches!(left.ty, Type::Enum(_)) { left.ty.clone() } else { right.ty.clone() };
        let alike = [&left, &right].into_iter().all(|it| self.conversion(it, &ty).is_some());
        let is_offset = |it: &Expr| matches!(it.ty, Type::INT | Type::UINT);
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
        [&left, &right].iter().all(|it| it.ty == ty || matches!(it.ty, Type::Scalar(_))).then_some(())?;
        let [left, right] =
            [left, right].map(|it| if it.ty == ty { it } else { self.convert(it, &Type::FLOAT) });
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
        let mut before = Vec::new();
        let sides = self.body.settle(vec![left, right], &mut before);
        let row = |side: &Expr, row: u8| {
            if side.ty == ty {
                side.clone().item(row.into())
            } else {
                side.clone().widen(&Type::Vector(Scalar::Float, columns))
            }
        };
        let rows = (0..rows).map(|at| row(&sides[0], at).binary(op, row(&sides[1], at))).collect();
        Some(Expr::new(ExprKind::Construct(rows), ty, span).after(before))
    }

    fn equality(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
        let is_record = self
            .class_of_type(&left.ty)
            .and_then(|it| self.class(it).declaration?.type_decl())
            .is_some_and(|it| it.record);
        self.conversion(&right, &left.ty)?;
        let right = self.convert(right, &left.ty);
        match left.ty {
            Type::String | Type::Array(..) | Type::Image => Some(left.binary(op, right)),
            Type::Struct(_) if !is_record && self.tuple_parts(&left.ty).is_none() => None,
            Type::Struct(_) | Type::Matrix(..) => {
                let equal = self.equal_parts(left, right, span);
                Some(if op == Equal { equal } else { equal.unary(UnaryOp::Not) })
            }
            _ => None,
        }
    }

    /// Whether two values of one type are equal in every part.
    pub(super) fn equal_parts(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        let (ty, mut before) = (left.ty.clone(), Vec::new());
        if !matches!(ty, Type::Struct(_) | Type::Matrix(..)) {
            let equal = self.binary(Equal, left, right, span);
            return self.convert(equal, &Type::BOOL);
        }
        let sides = self.body.settle(vec![left, right], &mut before);
        let fields = self.struct_fields(&ty);
        let part = |side: &Expr, at: usize| {
            fields
                .get(at)
                .map_or_else(|| side.clone().item(at as i32), |it| side.clone().field(at, it.1.clone()))
        };
        let equal = self.body.hold("equal", Expr::literal(Value::Bool(true), span), &mut before);
        for at in 0..if let Type::Matrix(rows, _) = ty { rows.into() } else { fields.len() } {
            self.work += 100;
            let compare = |it: &mut Self| it.equal_parts(part(&sides[0], at), part(&sides[1], at), span);
            let Some(next) =
                (self.work < super::WORK_LIMIT).then(|| self.deeper(span, 16, compare)).flatten()
            else {
                break;
            };
            before.push(crate::lower::assign(equal.clone(), equal.clone().binary(AndAlso, next), span));
        }
        equal.after(before)
    }
}
