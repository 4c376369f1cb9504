//! Elements of arrays that lie one after another in one memory. An index that strayed would reach a neighbour, and no
//! device would notice, so the code tests it.

use crate::ir::BinaryOp::{Add, And, Equal, Less, Multiply};
use crate::ir::*;
use crate::lower::{hidden, when};

/// The position of an element of the array that begins at `start`. The operands can be used many times.
pub fn flat_index(start: Expr, indices: &[Expr], lengths: &[Expr], array: &Type, name: &str) -> Expr {
    let span = start.span;
    let indices: Vec<Expr> = indices.iter().map(|index| index.clone().convert(&Type::INT)).collect();
    let mut axes: Vec<(Expr, Expr)> = indices.iter().cloned().zip(lengths.iter().cloned()).collect();
    if *array == Type::Image {
        axes.reverse();
    }
    let is_within = |(index, length): &(Expr, Expr)| {
        index.clone().convert(&Type::UINT).binary(Less, length.clone().convert(&Type::UINT))
    };
    let is_inside = axes
        .iter()
        .map(is_within)
        .reduce(|one, other| one.binary(And, other))
        .unwrap_or(Expr::bool(true, span));
    let (first, _) = axes.remove(0);
    let offset = axes
        .into_iter()
        .fold(first, |offset, (index, length)| offset.binary(Multiply, length).binary(Add, index));

    let message = Expr::new(ExprKind::Format(message(&indices, lengths, name)), Type::String, span);
    let test = fail_if(is_inside.clone().unary(UnaryOp::Not), message);
    start.binary(Add, Expr::int(0, span).math(Math::Select, [offset, is_inside])).after(vec![test])
}

pub fn null_test(reference: Expr, name: &str) -> Stmt {
    let message = Expr::text(&format!("`{name}` is null"), reference.span);
    fail_if(reference.with(Equal, 0.0), message)
}

fn fail_if(condition: Expr, message: Expr) -> Stmt {
    let span = message.span;
    let failure = Expr::intrinsic(Intrinsic::OutOfBounds, vec![message], Type::Void, span);
    when(condition, vec![hidden(StmtKind::Eval(failure))], Stmt::HIDDEN)
}

fn message(indices: &[Expr], lengths: &[Expr], name: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut list = |lead: String, values: &[Expr], separator: &str| {
        for (position, value) in values.iter().enumerate() {
            pieces.push(Piece::Text(if position == 0 { lead.clone() } else { separator.into() }));
            pieces.push(Piece::Value { value: value.clone(), format: String::new(), width: 0 });
        }
    };
    list("index ".into(), indices, ", ");
    list(format!(" is outside `{name}`, whose length is "), lengths, " by ");
    pieces
}
