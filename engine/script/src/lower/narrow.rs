//! Takes to 32 bits what has 64 only by C#'s defaults.
//!
//! `0.5`, `Math.Sqrt(x)` and the sum of an `int` and a `uint` have 64 bits in C#, though nobody asked for them. Such
//! an expression is *weak*. It is narrowed where 32 bits are wanted, and everywhere in a method that the GPU runs.

use super::{fold, rewrite, rewrite_statements};
use crate::ir::*;

pub fn is_wide(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Long | Scalar::Ulong | Scalar::Double))
}

pub fn is_weak(expr: &Expr, weak_local: &dyn Fn(LocalId) -> bool) -> bool {
    let part = |part: &Expr| !is_wide(&part.ty) || is_weak(part, weak_local);
    matches!(expr.ty, Type::Scalar(Scalar::Long | Scalar::Double))
        && match &expr.kind {
            ExprKind::Literal(value @ Value::Long(_)) => {
                fold::fits(value, Scalar::Int) || fold::fits(value, Scalar::Uint)
            }
            ExprKind::Literal(_) => true,
            ExprKind::Local(local) => weak_local(*local),
            ExprKind::Convert(one) | ExprKind::Unary(_, one) | ExprKind::Block(_, one) => part(one),
            ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
                part(left) && part(right)
            }
            ExprKind::Intrinsic(Intrinsic::Math(_), arguments) => arguments.iter().all(part),
            _ => false,
        }
}

fn narrow_type(ty: &Type) -> Type {
    if *ty == Type::DOUBLE { Type::FLOAT } else { Type::INT }
}

/// A `double` becomes a `float`. A `long` becomes an `int`, or a `uint` where it cannot be negative.
pub fn narrow(expr: Expr) -> Expr {
    if !is_wide(&expr.ty) {
        return expr;
    }
    let (to, span) = (narrow_type(&expr.ty), expr.span);
    let narrowed = match expr.kind {
        ExprKind::Literal(ref value) if to == Type::INT && !fold::fits(value, Scalar::Int) => {
            expr.convert(&Type::UINT)
        }
        ExprKind::Convert(inner) => match narrow(*inner) {
            inner if inner.ty == Type::UINT && to == Type::INT => inner,
            inner => inner.convert(&to),
        },
        ExprKind::Unary(op, inner) => narrow(*inner).convert(&to).unary(op),
        ExprKind::Block(block, value) => narrow(*value).after(block),
        ExprKind::Binary(op, left, right) => binary(op, narrow(*left), narrow(*right)),
        ExprKind::Conditional(condition, yes, no) => {
            condition.choose(narrow(*yes).convert(&to), narrow(*no).convert(&to))
        }
        ExprKind::Intrinsic(Intrinsic::Math(function), arguments) => {
            let arguments = arguments.into_iter().map(|it| narrow(it).convert(&to)).collect();
            Expr::intrinsic(Intrinsic::Math(function), arguments, to, span)
        }
        _ => expr.convert(&to),
    };
    narrowed.at(span)
}

fn never_negative(expr: &Expr) -> bool {
    expr.ty == Type::UINT || matches!(expr.kind, ExprKind::Length(..) | ExprKind::Literal(Value::Int(0..)))
}

/// An operation on two narrowed sides, of which one may be an `int` and the other a `uint`.
fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    if left.ty == right.ty && !(op == Subtract && left.ty == Type::UINT) || op.shifts() {
        return left.binary(op, right);
    }
    let unsigned = match op {
        Subtract => false,
        _ if never_negative(&left) && never_negative(&right) => true,
        Divide | Remainder => left.ty == Type::UINT,
        And => true,
        // A negative bound compares with a `uint` as zero does.
        Less | GreaterEqual if left.ty == Type::UINT => {
            return left.binary(op, right.not_negative().convert(&Type::UINT));
        }
        Greater | LessEqual if right.ty == Type::UINT => {
            return left.not_negative().convert(&Type::UINT).binary(op, right);
        }
        _ if op.compares() => {
            let capped = |side: Expr| match side.ty {
                Type::UINT if side.as_literal().is_none_or(|it| !fold::fits(it, Scalar::Int)) => {
                    let most = Expr::number(i32::MAX.into(), &Type::UINT, side.span);
                    side.math(Math::Min, [most]).convert(&Type::INT)
                }
                _ => side.convert(&Type::INT),
            };
            return capped(left).binary(op, capped(right));
        }
        _ => false,
    };
    let ty = if unsigned { Type::UINT } else { Type::INT };
    left.convert(&ty).binary(op, right.convert(&ty))
}

/// Narrows all of a function in which every 64-bit value is weak.
pub fn narrow_function(function: &mut Function) {
    let Function { locals, body, .. } = function;
    for local in locals.iter_mut().filter(|it| is_wide(&it.ty)) {
        local.ty = narrow_type(&local.ty);
    }
    rewrite(body, &mut |expr| {
        if matches!(expr.kind, ExprKind::Local(_)) && is_wide(&expr.ty) {
            let wide = expr.ty.clone();
            *expr = expr.take().typed(narrow_type(&wide)).convert(&wide);
        }
    });
    rewrite_statements(body, &mut |stmt| match &mut stmt.kind {
        StmtKind::Let(local, value) if is_wide(&value.ty) => {
            *value = narrow(value.take()).convert(&locals[local.0 as usize].ty)
        }
        StmtKind::Assign { target, op, value } if is_wide(&target.ty) => {
            *target = narrow(target.take());
            if !op.is_some_and(BinaryOp::shifts) {
                *value = narrow(value.take()).convert(&target.ty);
            }
        }
        StmtKind::Eval(value) => *value = narrow(value.take()),
        _ => {}
    });
    rewrite(body, &mut |expr| {
        let (ty, span) = (expr.ty.clone(), expr.span);
        match &mut expr.kind {
            _ if is_wide(&ty) => {}
            ExprKind::Convert(inner) if is_wide(&inner.ty) => {
                *expr = narrow(inner.take()).convert(&ty).at(span)
            }
            ExprKind::Binary(op, left, right) if is_wide(&left.ty) => {
                *expr = binary(*op, narrow(left.take()), narrow(right.take())).at(span);
            }
            _ => NodeMut::Expr(expr).children(&mut |child| {
                if let NodeMut::Expr(child) = child {
                    *child = narrow(child.take());
                }
            }),
        }
    });
}
