//! Maths on whole vectors and matrices. As in HLSL, a scalar serves as a vector of one.

use super::exactly;
use super::maths::{Dialect, Domain, MathCall, component_type, size};
use crate::check::Checker;
use crate::check::operators::promote;
use crate::ir::BinaryOp::{Add, Divide, Multiply, Subtract};
use crate::ir::{Expr, ExprKind, Math, Scalar, Type, UnaryOp};
use crate::lower::narrow::narrow;

fn dot_product(left: Expr, right: Expr) -> Expr {
    let ty = component_type(&left);
    if size(&left) == 1 { left.binary(Multiply, right) } else { left.math(Math::Dot, [right]).typed(ty) }
}

fn length_of(value: Expr) -> Expr {
    if size(&value) == 1 {
        value.math(Math::Abs, [])
    } else {
        let ty = component_type(&value);
        value.math(Math::Length, []).typed(ty)
    }
}

impl Checker<'_> {
    pub(in crate::check) fn length_squared(&mut self, value: Expr) -> Expr {
        let span = value.span;
        self.reusing([value], |[vector]| dot_product(vector.clone(), vector)).unwrap_or(Expr::unknown(span))
    }

    /// A value that has 64 bits only because a literal does, in 32.
    pub(super) fn narrowed_if_weak(&self, value: Expr) -> Expr {
        if self.body.is_weak(&value) { narrow(value) } else { value }
    }

    /// The one argument of a function that takes it in its own type.
    pub(super) fn sole_operand(&self, call: MathCall) -> Option<Expr> {
        let [value] = exactly(call.values)?;
        Some(self.narrowed_if_weak(value))
    }
}

pub fn dot(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b] = checker.operands(Domain::Number, call)?;
    Some(dot_product(a, b))
}

pub fn cross(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b] = checker.operands(Domain::Geometry, call)?;
    if size(&a) != 3 {
        return None;
    }
    Some(a.math(Math::Cross, [b]))
}

pub fn length(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [vector] = checker.operands(Domain::Real, call)?;
    Some(length_of(vector))
}

pub fn lengthsq(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [vector] = checker.operands(Domain::Number, call)?;
    Some(checker.length_squared(vector))
}

pub fn distance(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b] = checker.operands(Domain::Real, call)?;
    Some(length_of(a.binary(Subtract, b)))
}

pub fn distancesq(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b] = checker.operands(Domain::Number, call)?;
    Some(checker.length_squared(a.binary(Subtract, b)))
}

pub fn refract(checker: &mut Checker, mut call: MathCall) -> Option<Expr> {
    if call.values.len() != 3 {
        return None;
    }
    let ratio = checker.convert(call.values.pop()?, &Type::FLOAT);
    let [incoming, normal] =
        checker.operands(Domain::Geometry, call).filter(|[incoming, _]| !incoming.ty.is_wide())?;
    Some(incoming.math(Math::Refract, [normal, ratio]))
}

pub fn csum(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    reduce_components(checker, call, |a, b| a.binary(Add, b))
}

pub fn cmin(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    reduce_components(checker, call, |a, b| a.math(Math::Min, [b]))
}

pub fn cmax(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    reduce_components(checker, call, |a, b| a.math(Math::Max, [b]))
}

fn reduce_components(checker: &mut Checker, call: MathCall, join: fn(Expr, Expr) -> Expr) -> Option<Expr> {
    let operands = checker.operands(Domain::Number, call)?;
    checker.reusing(operands, |[vector]| {
        let component = |index| vector.clone().swizzle(&[index]);
        (1..size(&vector)).map(component).fold(component(0), join)
    })
}

pub fn all(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    reduce_bools(checker.sole_operand(call)?, Math::All)
}

pub fn any(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    reduce_bools(checker.sole_operand(call)?, Math::Any)
}

fn reduce_bools(value: Expr, function: Math) -> Option<Expr> {
    let (_, size) = value.ty.shape()?;
    let bools = value.convert(&Type::numbers(Scalar::Bool, size));
    Some(if size == 1 { bools } else { bools.math(function, []).typed(Type::BOOL) })
}

/// WGSL's `select(no, yes, condition)` or HLSL's `select(condition, yes, no)`. All three are evaluated, in order.
pub fn select(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [first, yes, last] = exactly(call.values)?;
    let is_hlsl_order = first.ty.holds_bools() && !last.ty.holds_bools();
    let (condition, sides) = if is_hlsl_order { (first, [yes, last]) } else { (last, [first, yes]) };
    if !condition.ty.holds_bools() {
        return None;
    }

    let (scalar, sides_size) = promote(&sides.each_ref())?.shape()?;
    let size = sides_size.max(size(&condition));
    let scalar = if size > sides_size && scalar == Scalar::Double { Scalar::Float } else { scalar };
    let sides = sides.map(|side| checker.convert(side, &Type::numbers(scalar, size)));
    let condition = checker.convert(condition, &Type::numbers(Scalar::Bool, size));

    let choose = |condition: Expr, yes: Expr, no: Expr| {
        if size == 1 { condition.choose(yes, no) } else { no.math(Math::Select, [yes, condition]) }
    };
    if is_hlsl_order {
        let [yes, no] = sides;
        return checker.reusing([condition, yes, no], |[condition, yes, no]| choose(condition, yes, no));
    }
    let [no, yes] = sides;
    if size == 1 {
        checker.reusing([no, yes, condition], |[no, yes, condition]| choose(condition, yes, no))
    } else {
        // `Math::Select` evaluates them in this order by itself.
        Some(choose(condition, yes, no))
    }
}

pub fn mul(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let [a, b] = exactly(call.values)?;
    let ty = match (&a.ty, &b.ty) {
        (&Type::Matrix(rows, inner), &Type::Matrix(other, columns)) if inner == other => {
            Type::Matrix(rows, columns)
        }
        (&Type::Matrix(rows, inner), &Type::Vector(_, size)) if inner == size => {
            Type::Vector(Scalar::Float, rows)
        }
        (&Type::Vector(_, size), &Type::Matrix(inner, columns)) if inner == size => {
            Type::Vector(Scalar::Float, columns)
        }
        (Type::Vector(..), Type::Vector(..)) => {
            return dot(checker, MathCall { dialect: Dialect::Hlsl, values: vec![a, b], span: call.span });
        }
        (Type::Scalar(_), _) | (_, Type::Scalar(_)) => {
            let span = a.span;
            return Some(checker.binary(Multiply, a, b, span));
        }
        _ => return None,
    };
    let [a, b] = [a, b].map(|factor| match factor.ty {
        Type::Vector(_, size) => checker.convert(factor, &Type::Vector(Scalar::Float, size)),
        _ => factor,
    });
    Some(a.math(Math::Mul, [b]).typed(ty))
}

pub fn transpose(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let matrix = checker.sole_operand(call)?;
    let Type::Matrix(rows, columns) = matrix.ty else { return None };
    Some(matrix.math(Math::Transpose, []).typed(Type::Matrix(columns, rows)))
}

pub fn determinant(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let matrix = checker.sole_operand(call)?;
    if !matches!(matrix.ty, Type::Matrix(rows, columns) if rows == columns) {
        return None;
    }
    Some(matrix.math(Math::Determinant, []).typed(Type::FLOAT))
}

/// The adjugate over the determinant.
pub fn inverse(checker: &mut Checker, call: MathCall) -> Option<Expr> {
    let matrix = checker.sole_operand(call)?;
    let Type::Matrix(size, columns) = matrix.ty else { return None };
    if size != columns {
        return None;
    }
    let span = matrix.span;
    let mut before = Vec::new();
    let matrix = checker.body.reusable(matrix, &mut before);
    let determinant = checker.body.hold(
        "determinant",
        matrix.clone().math(Math::Determinant, []).typed(Type::FLOAT),
        &mut before,
    );
    let all_but = |left_out: u8| (0..size).filter(move |index| *index != left_out);
    let cofactor = |row: u8, column: u8| {
        let kept_columns: Vec<u8> = all_but(column).collect();
        let mut rows: Vec<Expr> =
            all_but(row).map(|kept| matrix.clone().item(kept.into()).swizzle(&kept_columns)).collect();
        let minor = match size {
            2 => rows.remove(0),
            _ => Expr::new(ExprKind::Construct(rows), Type::Matrix(size - 1, size - 1), span)
                .math(Math::Determinant, [])
                .typed(Type::FLOAT),
        };
        if (row + column).is_multiple_of(2) { minor } else { minor.unary(UnaryOp::Negate) }
    };
    let row_type = Type::Vector(Scalar::Float, size);
    let row = |row: u8| {
        let cofactors = Expr::new(
            ExprKind::Construct((0..size).map(|column| cofactor(column, row)).collect()),
            row_type.clone(),
            span,
        );
        cofactors.binary(Divide, determinant.clone().widen(&row_type))
    };
    Some(Expr::new(ExprKind::Construct((0..size).map(row).collect()), matrix.ty.clone(), span).after(before))
}
