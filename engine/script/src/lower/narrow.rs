//! Takes to 32 bits what has 64 only by C#'s defaults.
//!
//! `0.5`, `Math.Sqrt(x)` and the sum of an `int` and a `uint` have 64 bits in C#, though nobody asked for them. Such
//! an expression is *weak*. It is narrowed where 32 bits are wanted, and everywhere in a method that the GPU runs,
//! unless that method works in 64 bits.

use warpscope_base::source::Span;

use super::{Facts, any_expression, each_expression, fold, rewrite, rewrite_statements};
use crate::ir::*;

pub fn is_wide(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(scalar) if scalar.is_wide())
}

pub fn is_weak(expr: &Expr, is_weak_local: &dyn Fn(LocalId) -> bool) -> bool {
    // A `ulong` is always asked for.
    if !matches!(expr.ty, Type::LONG | Type::DOUBLE) {
        return false;
    }
    let can_narrow = |part: &Expr| !part.ty.is_wide() || is_weak(part, is_weak_local);
    match &expr.kind {
        ExprKind::Literal(value @ Value::Long(_)) => fits_32_bits(value),
        ExprKind::Literal(_) => true,
        ExprKind::Local(local) => is_weak_local(*local),
        ExprKind::Convert(inner) | ExprKind::Unary(_, inner) | ExprKind::Block(_, inner) => can_narrow(inner),
        ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
            can_narrow(left) && can_narrow(right)
        }
        ExprKind::Intrinsic(Intrinsic::Math(Math::Bitcast), _) => false,
        ExprKind::Intrinsic(Intrinsic::Math(_), arguments) => arguments.iter().all(can_narrow),
        _ => false,
    }
}

pub fn fits_32_bits(integer: &Value) -> bool {
    fold::fits(integer, Scalar::Int) || fold::fits(integer, Scalar::Uint)
}

pub fn narrow_type(ty: &Type) -> Type {
    match ty {
        &Type::DOUBLE => Type::FLOAT,
        _ if is_wide(ty) => Type::INT,
        _ => ty.clone(),
    }
}

/// A `double` becomes a `float`. A `long` becomes an `int`, or a `uint` where it cannot be negative.
pub fn narrow(expr: Expr) -> Expr {
    if !is_wide(&expr.ty) {
        return expr;
    }
    let to = narrow_type(&expr.ty);
    let span = expr.span;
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
            let arguments = arguments.into_iter().map(|argument| narrow(argument).convert(&to)).collect();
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
    // In 64 bits a difference may be negative, even that of two `uint`s.
    let is_unsigned_difference = op == BinaryOp::Subtract && left.ty == Type::UINT;
    if op.shifts() || (left.ty == right.ty && !is_unsigned_difference) {
        return left.binary(op, right);
    }
    let ty = match op {
        BinaryOp::Subtract => Type::INT,
        _ if never_negative(&left) && never_negative(&right) => Type::UINT,
        _ if op.compares() => return mixed_comparison(op, left, right),
        BinaryOp::Divide | BinaryOp::Remainder if left.ty == Type::UINT => Type::UINT,
        // The unsigned side clears the sign.
        BinaryOp::And => Type::UINT,
        _ => Type::INT,
    };
    left.convert(&ty).binary(op, right.convert(&ty))
}

/// Compares an `int` with a `uint` in 32 bits, so that a negative number does not pass for a large one.
fn mixed_comparison(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    match op {
        // In `i < bound`, a negative bound does as zero does.
        Less | GreaterEqual if left.ty == Type::UINT => {
            left.binary(op, right.not_negative().convert(&Type::UINT))
        }
        Greater | LessEqual if right.ty == Type::UINT => {
            left.not_negative().convert(&Type::UINT).binary(op, right)
        }
        _ => saturated_int(left).binary(op, saturated_int(right)),
    }
}

fn saturated_int(value: Expr) -> Expr {
    let is_small_literal = value.as_literal().is_some_and(|literal| fold::fits(literal, Scalar::Int));
    if value.ty != Type::UINT || is_small_literal {
        return value.convert(&Type::INT);
    }
    let most = Expr::number(i32::MAX.into(), &Type::UINT, value.span);
    value.math(Math::Min, [most]).convert(&Type::INT)
}

/// Whether a block has 64-bit values that are not its own: in memory, in calls, or in a variable that passes the test.
pub fn has_wide_data(block: &[Stmt], is_wide_variable: &dyn Fn(LocalId) -> bool) -> bool {
    any_expression(block, |expr| match &expr.kind {
        _ if matches!(expr.ty, Type::Scalar(Scalar::Ulong)) || (expr.ty.is_wide() && !is_wide(&expr.ty)) => {
            true
        }
        ExprKind::Local(local) => is_wide(&expr.ty) && is_wide_variable(*local),
        ExprKind::Global(_) | ExprKind::Index(..) | ExprKind::Field(..) => is_wide(&expr.ty),
        ExprKind::Call(_, parts) | ExprKind::Construct(parts) => {
            is_wide(&expr.ty) || parts.iter().any(|part| is_wide(&part.ty))
        }
        ExprKind::Literal(value @ Value::Long(_)) => !fits_32_bits(value),
        _ => false,
    })
}

/// Such a function follows C#'s own rules on the GPU too.
pub fn works_in_64_bits(function: &Function, facts: &Facts) -> bool {
    let parameters = &function.locals[..function.parameters.len()];
    facts.names_wide
        || function.result.is_wide()
        || parameters.iter().any(|parameter| parameter.ty.is_wide())
        || has_wide_data(&function.body, &|_| false)
}

/// The first arithmetic that C# would do in `double`.
pub fn first_double_arithmetic(function: &Function) -> Option<Span> {
    let mut first = None;
    each_expression(&function.body, |expr| {
        if expr.ty == Type::DOUBLE && matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Intrinsic(..)) {
            first.get_or_insert(expr.span);
        }
    });
    first
}

/// Narrows all of a function in which every 64-bit value is weak.
pub fn narrow_function(function: &mut Function) {
    let Function { locals, body, .. } = function;
    for local in locals.iter_mut() {
        local.ty = narrow_type(&local.ty);
    }
    rewrite(body, &mut widen_read);
    rewrite_statements(body, &mut |stmt| narrow_statement(stmt, locals));
    rewrite(body, &mut narrow_operands);
}

/// Puts a conversion round the read of a narrowed variable, so that the tree is sound until [`narrow`] drops it.
fn widen_read(expr: &mut Expr) {
    if matches!(expr.kind, ExprKind::Local(_)) && is_wide(&expr.ty) {
        let wide = expr.ty.clone();
        *expr = expr.take().typed(narrow_type(&wide)).convert(&wide);
    }
}

/// Narrows a wide value that a statement stores or drops.
fn narrow_statement(stmt: &mut Stmt, locals: &[Local]) {
    match &mut stmt.kind {
        StmtKind::Let(local, value) if is_wide(&value.ty) => {
            *value = narrow(value.take()).convert(&locals[local.0 as usize].ty);
        }
        StmtKind::Assign { target, op, value } if is_wide(&target.ty) => {
            *target = narrow(target.take());
            if !op.is_some_and(BinaryOp::shifts) {
                *value = narrow(value.take()).convert(&target.ty);
            }
        }
        StmtKind::Eval(value) => *value = narrow(value.take()),
        _ => {}
    }
}

/// Narrows the wide operands of an expression that is not wide itself. One that is waits for the expression around it.
fn narrow_operands(expr: &mut Expr) {
    if is_wide(&expr.ty) {
        return;
    }
    let span = expr.span;
    match &mut expr.kind {
        ExprKind::Convert(inner) if is_wide(&inner.ty) => {
            *expr = narrow(inner.take()).convert(&expr.ty).at(span)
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
}
