//! Whether the iterations of a loop can be seen to be independent, for `#pragma acc kernels`.
//!
//! They are if the loop changes only its own variables and its reductions, and each array that it writes is always
//! reached with the loop's variable as one and the same index. Arrays with different names are taken to be different.

use warpscope_base::source::Span;

use super::flow::{self, Jump};
use super::{Root, each_expression, passing};
use crate::ir::*;

/// A place in the loop, and words that follow its text.
type Obstacle = (Span, &'static str);

/// `block` is the loop with its start. Variables from `first_local` on are the loop's, and `own` are its reductions.
pub fn obstacle(block: &[Stmt], first_local: LocalId, own: &[Root]) -> Option<Obstacle> {
    let StmtKind::Loop { body, step, .. } = &block.last()?.kind else { return None };
    let StmtKind::Assign { target: counter, .. } = &step.first()?.kind else { return None };
    if let Some(jump) = flow::find_jump(body, Jump::Break).or(flow::find_jump(body, Jump::Return)) {
        return Some((jump.span, "leaves it early"));
    }
    let mut obstacles = Vec::new();
    each_expression(body, |expr| match expr.kind {
        ExprKind::Call(..) => obstacles.push((expr.span, "is a call, which may change anything")),
        ExprKind::Intrinsic(Intrinsic::Math(_) | Intrinsic::Atomic(_), _) => {}
        ExprKind::Intrinsic(..) => obstacles.push((expr.span, "must happen in order")),
        _ => {}
    });
    let mut atomics = Vec::new();
    each_expression(body, |expr| {
        if let ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments) = &expr.kind {
            atomics.push(arguments[0].span);
        }
    });
    passing::each_changed_place(body, &|_, _| false, &mut |place| match place.root() {
        _ if atomics.contains(&place.span) => {}
        Some(Root::Local(local)) if local >= first_local && place.root() != counter.root() => {}
        Some(Root::Element) if is_own_element(place, counter, body, first_local) => {}
        Some(Root::Element) => obstacles.push((place.span, "may be reached by other iterations too")),
        Some(root) if own.contains(&root) => {}
        _ => obstacles.push((place.span, "is changed by every iteration, and is no reduction")),
    });
    obstacles.first().copied()
}

/// The array and the indices of the element that a place lies in.
fn element_of(place: &Expr) -> Option<(&Expr, &[Expr])> {
    match &place.kind {
        ExprKind::Index(array, indices) if array.ty.is_array() => Some((array, indices)),
        ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => element_of(base),
        _ => None,
    }
}

fn is_own_element(place: &Expr, counter: &Expr, body: &[Stmt], first_local: LocalId) -> bool {
    let Some((array, indices)) = element_of(place) else { return false };
    // Only the variables around the loop have names that can be compared.
    let name = match array.kind {
        ExprKind::Global(id) => Root::Global(id),
        ExprKind::Local(local) if local < first_local => Root::Local(local),
        _ => return false,
    };
    let is_counter =
        |index: &Expr| matches!(index.kind, ExprKind::Local(_)) && index.root() == counter.root();
    let Some(position) = indices.iter().position(is_counter) else { return false };
    let mut is_own = true;
    each_expression(body, |expr| {
        if let ExprKind::Index(other, indices) = &expr.kind
            && other.ty == array.ty
            && other.root() == Some(name)
        {
            is_own &= is_counter(&indices[position]);
        }
    });
    is_own
}
