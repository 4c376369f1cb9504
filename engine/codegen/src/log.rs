//! The bounded log behind `Print` and `Assert` in kernels.
//!
//! A kernel logs no text. A record is the number of its site, the thread's id and the message's scalars, and whoever
//! reads the log puts them together with the site's text. Failures have a list of their own, so that no flood of
//! prints hides one.

use std::collections::BTreeMap;

use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;
use warpscope_script::ir::{self, Expr, ExprKind, Intrinsic, Node, Piece, Program, Shape, Type};

/// For failures and then prints: the words used; then, for each, the records offered.
pub const HEADER_WORDS: usize = 4;
pub const FAILURE_WORDS: usize = 4 << 10;
pub const PRINT_WORDS: usize = 60 << 10;
pub const LOG_WORDS: usize = HEADER_WORDS + FAILURE_WORDS + PRINT_WORDS;

/// A `Print`, an `Assert` or a `Draw.Text` in GPU code.
pub struct Site {
    pub span: Span,
    pub pieces: Vec<Piece>,
    pub is_out_of_bounds: bool,
}

#[derive(Default)]
pub struct Sites {
    list: Vec<Site>,
    /// By the address of the message in the program. Code that the compiler makes may have two with one span.
    numbers: BTreeMap<*const Expr, u32>,
}

impl Sites {
    pub(crate) fn new(program: &Program) -> Self {
        let mut sites = Self::default();
        for id in program.function_ids().filter(|id| program[*id].gpu) {
            ir::walk(&program[id].body, &mut |node| {
                let Node::Expr(call) = node else { return };
                let ExprKind::Intrinsic(intrinsic, arguments) = &call.kind else { return };
                let Some(message) = arguments.last() else { return };
                let span = match intrinsic {
                    Intrinsic::Print | Intrinsic::Assert | Intrinsic::Throw | Intrinsic::OutOfBounds => {
                        call.span
                    }
                    Intrinsic::Draw(Shape::Text) => message.span,
                    _ => return,
                };
                sites.numbers.insert(message, sites.list.len() as u32);
                sites.list.push(Site {
                    span,
                    pieces: pieces(program, message),
                    is_out_of_bounds: *intrinsic == Intrinsic::OutOfBounds,
                });
            });
        }
        sites
    }

    pub(crate) fn number(&self, message: &Expr) -> u32 {
        self.numbers
            .get(&std::ptr::from_ref(message))
            .copied()
            .or_broken("every message in GPU code has a site")
    }

    pub fn get(&self, number: u32) -> Option<&Site> {
        self.list.get(number as usize)
    }
}

/// The values of [`pieces`], in their order.
pub(crate) fn values_in(message: &Expr) -> Vec<&Expr> {
    let ExprKind::Format(list) = &message.kind else { return Vec::new() };
    let values = list.iter().filter_map(Piece::value);
    values.flat_map(|value| if value.ty == Type::String { values_in(value) } else { vec![value] }).collect()
}

/// A message as text, and values that are no strings.
fn pieces(program: &Program, message: &Expr) -> Vec<Piece> {
    let text = |value: &ir::Value| match value {
        ir::Value::String(text) => vec![Piece::Text(text.to_string())],
        _ => Vec::new(),
    };
    let flattened = |piece: &Piece| match piece {
        Piece::Value { value, width, .. } if value.ty == Type::String => match &pieces(program, value)[..] {
            [Piece::Text(text)] => vec![Piece::Text(Piece::padded(text.clone(), *width))],
            inner => inner.to_vec(),
        },
        _ => vec![piece.clone()],
    };
    match &message.kind {
        ExprKind::Literal(value) => text(value),
        ExprKind::Constant(id) => text(&program[*id].value),
        ExprKind::Format(list) => list.iter().flat_map(flattened).collect(),
        _ => Vec::new(),
    }
}
