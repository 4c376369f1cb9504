//! `a[i]`, `a[^1]` and `a[from..to]`.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use super::members::units;
use super::names::{Operand, Use};
use super::report::Descent;
use crate::ir::{BinaryOp, Block, Expr, Math, Scalar, Type};
use crate::lower::narrow::narrow;
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, MethodKind, Name};

/// The size of a vector index that is repeated for each component, rather than held in a variable.
const REPEATED_INDEX_SIZE: usize = 3;

/// A constant index of a vector becomes a swizzle.
fn component_or_row(base: Expr, index: Expr) -> Expr {
    match index.as_whole() {
        Some(component) if matches!(base.ty, Type::Vector(..)) => base.swizzle(&[component as u8]),
        _ => base.index(vec![index]),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn index(
        &mut self,
        base: &'a ast::Expr<'a>,
        indices: &'a [Argument<'a>],
        span: Span,
    ) -> Operand<'a> {
        let operand = self.deeper(base.span, Descent::Code, |checker| checker.operand(base));
        self.index_of(operand.unwrap_or(Operand::unknown(span)), base.span, indices, span)
    }

    /// `base` is where the operand is written.
    pub(super) fn index_of(
        &mut self,
        operand: Operand<'a>,
        base: Span,
        indices: &'a [Argument<'a>],
        span: Span,
    ) -> Operand<'a> {
        let (class, receiver) = match operand {
            Operand::Instance { id, as_base: Some(class) } => (class, Receiver::Base(id)),
            Operand::Instance { id, as_base: None } => (self.instance_class(id), Receiver::Instance(id)),
            Operand::BaseOf(this, class) => (class, Receiver::BaseOf(this)),
            other => {
                let value = self.value(other, base);
                let value = self.inline_elements(&value).unwrap_or(value);
                match (self.class_of_type(&value.ty), indices) {
                    (None, _) => return Operand::Value(self.element_at(value, indices, span)),
                    (Some(_), [Argument { value: index, .. }]) if self.needs_length(&value, index) => {
                        return self.index_by_length(value, index, span);
                    }
                    (Some(class), _) => (class, Receiver::Value(value)),
                }
            }
        };
        let accessors = self.find_members(class, "this");
        if accessors.is_empty() {
            return Operand::Value(self.error(span, format!("{} has no indexer", self.quote(base))));
        }
        Operand::Property(
            Methods::new(Name { text: "this", span }, receiver, accessors),
            self.arguments(indices),
        )
    }

    /// Whether a collection's own indexer will not do.
    fn needs_length(&self, collection: &Expr, index: &ast::Expr) -> bool {
        matches!(*index.kind, Syntax::Range(..) | Syntax::Unary("^", _))
            || self.slice_element(&collection.ty).is_some()
    }

    /// An element of a span; or `items[^1]` or `items[from..to]`, on a collection that has a length.
    fn index_by_length(&mut self, collection: Expr, index: &'a ast::Expr<'a>, span: Span) -> Operand<'a> {
        let is_range = matches!(*index.kind, Syntax::Range(..));
        if !is_range && self.slice_element(&collection.ty).is_some() {
            return Operand::Value(
                self.element_of_slice(collection, |checker, slice| checker.position(slice, index)),
            );
        }
        let mut before = Vec::new();
        let collection = self.body.reusable(collection, &mut before);
        if let Syntax::Range(from, to) = &*index.kind {
            let (from, count) = self.start_and_count(&collection, from.as_ref(), to.as_ref(), &mut before);
            return Operand::Value(
                self.call_member(collection, "Slice", vec![from, count], span).after(before),
            );
        }
        let position = self.position(&collection, index);
        let accessors = self.members_of_value(&collection.ty, "this");
        if accessors.is_empty() {
            return Operand::Value(
                self.error(span, format!("{} has no indexer", self.quote(collection.span))),
            );
        }
        let receiver = Receiver::Value(collection.after(before));
        Operand::Property(
            Methods::new(Name { text: "this", span }, receiver, accessors),
            vec![Arg::of(position)],
        )
    }

    /// Of an array, a span or a collection.
    pub(super) fn length_of(&mut self, items: Expr) -> Expr {
        if self.class_of_type(&items.ty).is_none() {
            return items.length(None);
        }
        let name = if self.members_of_value(&items.ty, "Length").is_empty() { "Count" } else { "Length" };
        let length = self.read_member(items.clone(), Name::generated(name, items.span));
        self.convert(length, &Type::INT)
    }

    /// `items[index]`, of an array, a span or a collection.
    pub(super) fn item_at(&mut self, items: Expr, index: Expr) -> Expr {
        let span = items.span;
        if self.class_of_type(&items.ty).is_none() {
            return items.index(vec![index]);
        }
        if self.slice_element(&items.ty).is_some() {
            return self.element_of_slice(items, |_, _| index);
        }
        match self.member_of_value(items, Name::generated("this", span), &[], Use::Any) {
            Operand::Property(methods, _) => {
                self.call_accessor(methods, MethodKind::Getter, vec![Arg::of(index)], span)
            }
            other => self.value(other, span),
        }
    }

    /// Of `items[from..to]`. `items` can be used many times, and so can the start.
    fn start_and_count(
        &mut self,
        items: &Expr,
        from: Option<&'a ast::Expr<'a>>,
        to: Option<&'a ast::Expr<'a>>,
        before: &mut Block,
    ) -> (Expr, Expr) {
        let from = from.map_or(Expr::int(0, items.span), |from| self.position(items, from));
        let from = self.body.hold("from", from, before);
        let to = match to {
            Some(to) => self.position(items, to),
            None => self.length_of(items.clone()),
        };
        (from.clone(), to.binary(BinaryOp::Subtract, from))
    }

    /// An index or a length: an `int` or a `uint`.
    pub(super) fn whole_number(&mut self, value: Expr) -> Expr {
        match value.ty {
            Type::INT | Type::UINT | Type::Unknown => value,
            Type::LONG if self.body.is_weak(&value) => narrow(value),
            // Past 32 bits it must stay out of bounds, not wrap round into them.
            Type::Scalar(Scalar::Long | Scalar::Ulong) => {
                let bounds =
                    [-1.0, i32::MAX.into()].map(|bound| Expr::number(bound, &Type::LONG, value.span));
                value.convert(&Type::LONG).math(Math::Clamp, bounds).convert(&Type::INT)
            }
            _ => self.convert(value, &Type::INT),
        }
    }

    /// Indexes a value whose type is built in.
    fn element_at(&mut self, base: Expr, written: &'a [Argument<'a>], span: Span) -> Expr {
        if let ([only], Type::Array(_, 1) | Type::String) = (written, &base.ty) {
            match &*only.value.kind {
                Syntax::Range(from, to) => return self.slice(base, from.as_ref(), to.as_ref(), span),
                Syntax::Unary("^", _) => return self.element_from_end(base, &only.value, span),
                _ => {}
            }
        }

        let indices = self.indices(&base.ty, written);
        if base.is_unknown()
            || indices.iter().any(Expr::is_unknown)
            || !self.check_indices(&base, &indices, span)
        {
            return Expr::unknown(span);
        }
        match base.ty {
            Type::String => units(base).index(indices).convert(&self.char_type()),
            Type::Matrix(..) | Type::Vector(..) => indices.into_iter().fold(base, component_or_row),
            _ => base.index(indices),
        }
    }

    /// As in HLSL, `image[id]` with a vector gives an index for each dimension.
    fn indices(&mut self, indexed: &Type, written: &'a [Argument<'a>]) -> Vec<Expr> {
        let rank = indexed.element().map(|(_, rank)| rank);
        let mut before = Vec::new();
        let mut values = Vec::new();
        for argument in written {
            let wanted = (*indexed == Type::Unknown).then_some(indexed);
            let mut value = self.expression(&argument.value, wanted);
            match value.ty {
                Type::Vector(_, size) if rank == Some(size) => {
                    if value.has_effects() || value.size() > REPEATED_INDEX_SIZE {
                        value = self.body.hold("at", value, &mut before);
                    }
                    values.extend((0..size).map(|component| value.clone().swizzle(&[component])));
                }
                _ => values.push(value),
            }
        }

        let mut indices: Vec<Expr> = values.into_iter().map(|value| self.whole_number(value)).collect();
        // The statements go inside the first index, so that the whole stays a place.
        if let Some(first) = indices.first_mut() {
            *first = first.take().after(before);
        }
        indices
    }

    /// Reports the wrong number of indices, or a constant one that lies outside a vector or a matrix.
    fn check_indices(&mut self, base: &Expr, indices: &[Expr], span: Span) -> bool {
        let (wanted, lengths) = match base.ty {
            Type::Vector(_, size) => (1, vec![size]),
            Type::Matrix(rows, columns) => (indices.len().clamp(1, 2), vec![rows, columns]),
            Type::String | Type::Inline(..) => (1, Vec::new()),
            Type::Array(_, rank) => (rank.into(), Vec::new()),
            Type::Image => (2, Vec::new()),
            _ => {
                let found = self.type_name(&base.ty);
                self.error(span, format!("{} is `{found}`, which cannot be indexed", self.quote(base.span)));
                return false;
            }
        };
        if indices.len() != wanted {
            let count = if wanted == 1 { "one index".into() } else { format!("{wanted} indices") };
            self.error(span, format!("`{}` takes {count}", self.type_name(&base.ty)));
            return false;
        }
        for (index, length) in indices.iter().zip(lengths) {
            if index.as_whole().is_some_and(|constant| !(0..length.into()).contains(&constant)) {
                self.error(index.span, format!("this index must be from 0 to {}", length - 1));
                return false;
            }
        }
        true
    }

    /// `n`, or `^n`, which counts from the end. That names `array` once more.
    fn position(&mut self, array: &Expr, written: &'a ast::Expr<'a>) -> Expr {
        match &*written.kind {
            Syntax::Unary("^", back) => {
                self.length_of(array.clone()).binary(BinaryOp::Subtract, self.expression_as(back, &Type::INT))
            }
            _ => self.expression_as(written, &Type::INT),
        }
    }

    /// `a[^1]`. It must stay a place, so any statements go inside the array.
    fn element_from_end(&mut self, base: Expr, index: &'a ast::Expr<'a>, span: Span) -> Expr {
        let is_text = base.ty == Type::String;
        let array = if is_text { units(base) } else { base };
        let mut before = Vec::new();
        let array = self.body.hold_if_effects("array", array, &mut before);
        let index = self.position(&array, index);
        let array = array.after(before);
        let element = array.index(vec![index]).at(span);
        if is_text { element.convert(&self.char_type()) } else { element }
    }

    /// `a[from..to]`, which is a copy.
    fn slice(
        &mut self,
        base: Expr,
        from: Option<&'a ast::Expr<'a>>,
        to: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> Expr {
        let is_text = base.ty == Type::String;
        let mut before = Vec::new();
        let array = self.body.hold("array", if is_text { units(base) } else { base }, &mut before);
        let (from, count) = self.start_and_count(&array, from, to, &mut before);
        let copy = self.copy_of(array, from, count, &mut before);
        let slice = if is_text { Expr::text_from_units(copy, span) } else { copy };
        slice.after(before)
    }
}
