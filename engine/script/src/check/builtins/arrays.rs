//! The functions of .NET's `Array`, and an array's own methods.

use warpscope_base::source::Span;

use super::{Call, exactly};
use crate::check::Checker;
use crate::check::calls::Arg;
use crate::ir::{BinaryOp, Expr, ExprKind, Intrinsic, Math, Type};
use crate::lower::{assign, fold, when};

/// The type of the array that is the first argument, and of its elements.
fn array_types<'a>(checker: &mut Checker<'a>, call: &Call<'a>) -> Option<(Type, Type)> {
    let ty = call.arguments.first()?.ty()?.clone();
    let (element, _) = checker.element(&ty)?;
    Some((ty, element))
}

fn given_as<'a, const N: usize>(
    checker: &mut Checker<'a>,
    arguments: Vec<Arg<'a>>,
    types: [&Type; N],
) -> Option<[Expr; N]> {
    let arguments: [Arg; N] = exactly(arguments)?;
    exactly(arguments.into_iter().zip(types).map(|(argument, ty)| checker.given_as(argument, ty)).collect())
}

/// `[from, start, to, start, count]`
fn copying(operands: [Expr; 5], span: Span) -> Expr {
    Expr::intrinsic(Intrinsic::ArrayCopy, operands.into(), Type::Void, span)
}

pub fn copy<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    let (ty, _) = array_types(checker, &call)?;
    let Call { arguments, span, .. } = call;
    let operands = if arguments.len() == 3 {
        let [from, to, count] = given_as(checker, arguments, [&ty, &ty, &Type::INT])?;
        [from, Expr::int(0, span), to, Expr::int(0, span), count]
    } else {
        given_as(checker, arguments, [&ty, &Type::INT, &ty, &Type::INT, &Type::INT])?
    };
    Some(copying(operands, span))
}

pub fn fill<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    let (ty, element) = array_types(checker, &call)?;
    let Call { arguments, span, .. } = call;
    let mut before = Vec::new();
    let operands = if arguments.len() == 2 {
        let [array, value] = given_as(checker, arguments, [&ty, &element])?;
        let array = checker.body.hold("array", array, &mut before);
        [array.clone(), value, Expr::int(0, span), array.length(None)]
    } else {
        given_as(checker, arguments, [&ty, &element, &Type::INT, &Type::INT])?
    };
    Some(Expr::intrinsic(Intrinsic::ArrayFill, operands.into(), Type::Void, span).after(before))
}

pub fn clear<'a>(checker: &mut Checker<'a>, mut call: Call<'a>) -> Option<Expr> {
    let (_, element) = array_types(checker, &call)?;
    call.arguments.insert(1, Arg::of(Expr::zero(element, call.span)));
    fill(checker, call)
}

pub fn sort<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    let (ty, element) = array_types(checker, &call)?;
    let operands = given_as(checker, call.arguments, [&ty])?;
    if !matches!(element, Type::Scalar(_) | Type::String) {
        return Some(checker.call_system("_Sorting", "SortAll", vec![element], operands.into(), call.span));
    }
    Some(Expr::intrinsic(Intrinsic::ArraySort, operands.into(), Type::Void, call.span))
}

pub fn resize<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    let (ty, _) = array_types(checker, &call)?;
    let span = call.span;
    let [array, length] = exactly(call.arguments)?;
    let mut block = Vec::new();
    let array = checker.reference(array, &ty);
    let array = checker.body.pin(array, &mut block);
    let length = checker.given_as(length, &Type::INT);
    if !matches!(ty, Type::Array(_, 1)) {
        return None;
    }

    let new = Expr::new(ExprKind::NewArray(vec![length]), ty.clone(), span);
    let new = checker.body.hold("resized", new, &mut block);
    let count = new.clone().length(None).math(Math::Min, [array.clone().length(None)]);
    let copy = copying([array.clone(), Expr::int(0, span), new.clone(), Expr::int(0, span), count], span);
    let differs_from_null = array.clone().binary(BinaryOp::NotEqual, Expr::zero(ty, span));
    block.push(when(differs_from_null, vec![copy.evaluate()], span));
    block.push(assign(array, new, span));
    Some(Expr::new(ExprKind::Zero, Type::Void, span).after(block))
}

pub fn get_length<'a>(checker: &mut Checker<'a>, array: Expr, call: Call<'a>) -> Option<Expr> {
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(call.span)) };
    let [dimension] = exactly(values)?;
    let dimension = fold::whole(dimension.as_literal()?)?;
    let (_, rank) = array.ty.element()?;
    if !(0..rank.into()).contains(&dimension) {
        return None;
    }
    Some(array.length(if rank == 1 { None } else { Some(dimension as u8) }))
}

pub fn clone<'a>(checker: &mut Checker<'a>, array: Expr, call: Call<'a>) -> Option<Expr> {
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(call.span)) };
    let [] = exactly(values)?;
    let mut before = Vec::new();
    let array = checker.body.hold("array", array, &mut before);
    let copy = checker.copy_of(array.clone(), Expr::int(0, call.span), array.length(None), &mut before);
    Some(copy.after(before))
}

pub fn copy_to<'a>(checker: &mut Checker<'a>, array: Expr, call: Call<'a>) -> Option<Expr> {
    let span = call.span;
    let Some(values) = checker.known_values(call.arguments) else { return Some(Expr::unknown(span)) };
    let [other, index] = exactly(values)?;
    let mut before = Vec::new();
    let index = checker.convert(index, &Type::INT);
    let array = checker.body.hold("array", array, &mut before);
    let other = checker.convert(other, &array.ty);
    Some(copying([array.clone(), Expr::int(0, span), other, index, array.length(None)], span).after(before))
}
