//! Making arrays: `new T[n]`, `stackalloc`, lists of items, and copies.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::Arg;
use crate::ir::{Block, Expr, ExprKind, Intrinsic, Type};
use crate::lower::assign;
use crate::syntax::ast::{self, ExprKind as Syntax};

/// Elements of an array that a thread holds for itself.
const STACK_ARRAY_LIMIT: i64 = 4096;

/// An item of a list of lists.
struct Cell<'a> {
    /// Its place in each list around it, the outermost first.
    indices: Vec<i32>,
    value: &'a ast::Expr<'a>,
}

fn cells_of<'a>(row: &'a [ast::Expr<'a>], row_indices: &[i32]) -> impl Iterator<Item = Cell<'a>> {
    (0..).zip(row).map(move |(index, value)| Cell { indices: [row_indices, &[index]].concat(), value })
}

impl<'a> Checker<'a> {
    pub(super) fn array_length(&mut self, value: Expr) -> Expr {
        let length = self.whole_number(value);
        if length.as_whole().is_some_and(|constant| constant < 0) {
            return self.error(length.span, "a length cannot be negative");
        }
        length
    }

    pub(super) fn array_creation(&mut self, new: &'a ast::NewArray<'a>, span: Span) -> Expr {
        let ty = new.ty.as_ref().map(|ty| self.value_type(ty));
        self.body.facts.makes_arrays |= !new.on_stack;
        let lengths: Vec<Expr> =
            new.lengths.iter().map(|length| self.written_length(length, new.on_stack)).collect();

        let Some(Syntax::List(items)) = new.items.as_ref().map(|items| &*items.kind) else {
            return ty.map_or(Expr::unknown(span), |ty| Expr::new(ExprKind::NewArray(lengths), ty, span));
        };
        if let Some(length) = lengths.first()
            && length.as_whole() != Some(items.len() as i128)
        {
            let message = format!("this length is not {}, the number of items", items.len());
            return self.error_with(length.span, message, "leave the brackets empty");
        }
        self.list(items, ty.as_ref(), span)
    }

    fn written_length(&mut self, length: &'a ast::Expr<'a>, on_stack: bool) -> Expr {
        if on_stack {
            let constant = self.whole_constant(length, 1, STACK_ARRAY_LIMIT, "the length of a `stackalloc`");
            return Expr::int(constant.unwrap_or(1) as i32, length.span);
        }
        let value = self.expression(length, None);
        self.array_length(value)
    }

    /// `{ a, b }` or `[a, b]`: an array, or else the collection, vector or matrix that is wanted.
    pub(super) fn list(&mut self, items: &'a [ast::Expr<'a>], wanted: Option<&Type>, span: Span) -> Expr {
        let Some(ty) = wanted else { return self.list_of_common_type(items, span) };
        let has_spread = items.iter().any(|item| matches!(*item.kind, Syntax::Spread(_)));
        match ty {
            _ if let Some(item) = self.sequence_item(ty).or(self.slice_element(ty)) => {
                let array = self.list(items, Some(&Type::array(item)), span);
                self.convert(array, ty)
            }
            Type::Array(element, 1) if has_spread && !self.is_object(ty) => {
                let list = self.system_type("List", vec![Type::clone(element)], span);
                let list = self.list(items, Some(&list), span);
                self.call_member(list, "ToArray", Vec::new(), span)
            }
            Type::Array(..) if let Some(collection) = self.class_of_type(ty) => {
                let empty = self.construct_from(collection, None, Vec::new(), span);
                self.initialise(empty, items)
            }
            Type::Array(element, 1) => {
                let values = items.iter().map(|item| self.expression_as(item, element)).collect();
                Expr::new(ExprKind::Construct(values), ty.clone(), span)
            }
            Type::Array(element, rank) => self.table(items, element, *rank, span),
            Type::Vector(..) | Type::Matrix(..) => {
                let arguments = items.iter().map(|item| Arg::of(self.expression(item, None))).collect();
                self.make_value(ty, arguments, span)
            }
            Type::Unknown => Expr::unknown(span),
            _ => self
                .error(span, format!("a list makes an array, but `{}` is needed here", self.type_name(ty))),
        }
    }

    fn list_of_common_type(&mut self, items: &'a [ast::Expr<'a>], span: Span) -> Expr {
        let values: Vec<Expr> = items.iter().map(|item| self.expression(item, None)).collect();
        let element = match self.common_type(&values, None, span) {
            _ if items.is_empty() => self.error(span, "an empty list needs a type").ty,
            Type::Void => self.error(span, "these items give no values").ty,
            element => element,
        };
        let values = values.into_iter().map(|value| self.convert(value, &element)).collect();
        Expr::new(ExprKind::Construct(values), self.array_of(element, 1, span), span)
    }

    /// `{ { 1, 2 }, { 3, 4 } }`: a new array, and an assignment for each cell.
    fn table(&mut self, rows: &'a [ast::Expr<'a>], element: &Type, rank: u8, span: Span) -> Expr {
        let mut lengths = vec![rows.len()];
        let mut cells: Vec<Cell> = cells_of(rows, &[]).collect();
        for _ in 1..rank {
            let Some((length, inner)) = self.open_rows(cells) else { return Expr::unknown(span) };
            lengths.push(length);
            cells = inner;
        }

        let ty = self.array_of(element.clone(), rank, span);
        let lengths = lengths.into_iter().map(|length| Expr::int(length as i32, span)).collect();
        let mut block = Vec::new();
        let table = self.body.hold("table", Expr::new(ExprKind::NewArray(lengths), ty, span), &mut block);
        for Cell { indices, value } in cells {
            let indices = indices.into_iter().map(|index| Expr::int(index, value.span)).collect();
            block.push(assign(table.clone().index(indices), self.expression_as(value, element), span));
        }
        table.after(block)
    }

    /// Goes one dimension in: the length that all the rows have, and their items. `None` after an error.
    fn open_rows(&mut self, rows: Vec<Cell<'a>>) -> Option<(usize, Vec<Cell<'a>>)> {
        let mut first_length = None;
        let mut cells = Vec::new();
        for Cell { indices, value: row } in rows {
            let Syntax::List(items) = &*row.kind else {
                self.error(row.span, "expected a row in `{ }`");
                return None;
            };
            let wanted = *first_length.get_or_insert(items.len());
            if items.len() != wanted {
                self.error(
                    row.span,
                    format!("this row has {} items, and the first has {wanted}", items.len()),
                );
                return None;
            }
            cells.extend(cells_of(items, &indices));
        }
        Some((first_length.unwrap_or(0), cells))
    }

    /// A new array with `count` elements of another, from `start` on. With several dimensions it has the other's shape.
    pub(super) fn copy_of(&mut self, array: Expr, start: Expr, count: Expr, before: &mut Block) -> Expr {
        let span = array.span;
        let count = self.body.hold("count", count, before);
        let lengths = match array.ty.element() {
            Some((_, rank @ 2..)) => {
                (0..rank).map(|dimension| array.clone().length(Some(dimension))).collect()
            }
            _ => vec![count.clone()],
        };
        let copy =
            self.body.hold("copy", Expr::new(ExprKind::NewArray(lengths), array.ty.clone(), span), before);
        let arguments = vec![array, start, copy.clone(), Expr::int(0, span), count];
        before.push(Expr::intrinsic(Intrinsic::ArrayCopy, arguments, Type::Void, span).evaluate());
        copy
    }
}
