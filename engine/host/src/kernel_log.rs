//! The bounded log behind `Print` and `Assert` in kernels.
//!
//! A record is the number of its site, the thread's id and the message's scalars. Failures have a list of their
//! own, so that no flood of prints hides one. Records are read in the order of their threads, which makes the
//! log the same on every device unless it overflowed.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;
use warpscope_base::words::count;
use warpscope_script::ir::{self, Expr, ExprKind, FunctionId, Intrinsic, Node, Piece, Program};

use crate::format;

/// For failures and then prints: the words used; then, for each, the records offered.
pub const HEADER_WORDS: usize = 4;
pub const FAILURE_WORDS: usize = 4 << 10;
pub const PRINT_WORDS: usize = 60 << 10;
pub const LOG_WORDS: usize = HEADER_WORDS + FAILURE_WORDS + PRINT_WORDS;

/// Every `Print` and `Assert` of a program's GPU code.
#[derive(Default)]
pub struct Sites {
    list: Vec<(Span, Vec<Piece>)>,
    numbers: BTreeMap<(FunctionId, Span), u32>,
}

/// A message as text, and values that are no strings.
pub fn pieces(program: &Program, message: &Expr) -> Vec<Piece> {
    let text = |value: &ir::Value| match value {
        ir::Value::String(text) => vec![Piece::Text(text.to_string())],
        _ => Vec::new(),
    };
    let flattened = |piece: &Piece| match piece {
        Piece::Value { value, width, .. } if value.ty == ir::Type::String => {
            match &pieces(program, value)[..] {
                [Piece::Text(text)] => vec![Piece::Text(format::padded(text.clone(), *width))],
                inner => inner.to_vec(),
            }
        }
        _ => vec![piece.clone()],
    };
    match &message.kind {
        ExprKind::Literal(value) => text(value),
        ExprKind::Constant(id) => text(&program[*id].value),
        ExprKind::Format(list) => list.iter().flat_map(flattened).collect(),
        _ => Vec::new(),
    }
}

pub fn assertion(span: Span, place: &str, message: &str) -> Finding {
    let separator = if message.is_empty() { "" } else { ": " };
    Finding::new(Kind::Assertion, span, format!("an assertion failed{place}{separator}{message}"))
}

impl Sites {
    pub fn new(program: &Program) -> Self {
        let mut sites = Self::default();
        for id in program.function_ids().filter(|id| program[*id].gpu) {
            ir::walk(&program[id].body, &mut |node| {
                if let Node::Expr(Expr {
                    kind: ExprKind::Intrinsic(Intrinsic::Print | Intrinsic::Assert, list),
                    span,
                    ..
                }) = node
                    && let Some(message) = list.last()
                {
                    sites.numbers.insert((id, *span), sites.list.len() as u32);
                    sites.list.push((*span, pieces(program, message)));
                }
            });
        }
        sites
    }

    pub fn number(&self, function: FunctionId, span: Span) -> u32 {
        self.numbers.get(&(function, span)).copied().unwrap_or(0)
    }

    /// The lines printed, and the failure of the lowest thread.
    pub fn read(&self, program: &Program, log: &[u32]) -> (Vec<String>, Option<Finding>) {
        let Some(([failures_used, prints_used, failed, printed], lists)) = log.split_first_chunk() else {
            return (Vec::new(), None);
        };
        let (failures, prints) = lists.split_at(FAILURE_WORDS.min(lists.len()));
        let mut lines: Vec<String> =
            self.records(program, prints, *prints_used).into_iter().map(|it| it.2).collect();
        if let lost @ 1.. = u64::from(*printed).saturating_sub(lines.len() as u64) {
            lines.push(format!("… and {} that did not fit in the kernel's log", count(lost, "more line")));
        }
        let failure =
            self.records(program, failures, *failures_used).into_iter().next().map(|(id, span, message)| {
                let thread = match id {
                    [0, 0, x] => x.to_string(),
                    [0, y, x] => format!("({x}, {y})"),
                    [z, y, x] => format!("({x}, {y}, {z})"),
                };
                let mut finding = assertion(span, &format!(" in thread {thread}"), &message);
                finding.count = (*failed).into();
                finding
            });
        (lines, failure)
    }

    /// The whole records of a list, each with its thread's id from z to x.
    fn records(&self, program: &Program, list: &[u32], used: u32) -> Vec<([u32; 3], Span, String)> {
        let mut words = list.iter().copied().take(used as usize);
        let mut record = || {
            let (span, pieces) = self.list.get(words.next()? as usize)?;
            let (x, y, z) = (words.next()?, words.next()?, words.next()?);
            let mut text = String::new();
            for piece in pieces {
                match piece {
                    Piece::Text(part) => text += part,
                    Piece::Value { value, format, width } => {
                        let layout = program.layout(&value.ty)?;
                        let mut laid_out = vec![0; layout.size() as usize / 4];
                        for leaf in layout.leaves(usize::MAX) {
                            laid_out[leaf.offset as usize / 4] = words.next()?;
                        }
                        text +=
                            &format::padded(format::numbers(program, &value.ty, &laid_out, format), *width);
                    }
                }
            }
            Some(([z, y, x], *span, text))
        };
        let mut records: Vec<_> = std::iter::from_fn(&mut record).collect();
        records.sort_by_key(|it| it.0);
        records
    }
}
