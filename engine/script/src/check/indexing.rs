//! `a[i]`, `a[^1]` and `a[from..to]`.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Methods, Receiver};
use super::members::units;
use super::names::Operand;
use super::report::Descent;
use crate::ir::{BinaryOp, Expr, Math, Scalar, Type};
use crate::lower::narrow::narrow;
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, Name};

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
        let (class, receiver) = match operand.unwrap_or(Operand::unknown(span)) {
            Operand::Instance { id, as_base: Some(class) } => (class, Receiver::Base(id)),
            Operand::Instance { id, as_base: None } => (self.instance_class(id), Receiver::Instance(id)),
            other => {
                let value = self.value(other, base.span);
                match self.class_of_type(&value.ty) {
                    Some(class) => (class, Receiver::Value(value)),
                    None => return Operand::Value(self.element_at(value, indices, span)),
                }
            }
        };

        let accessors = self.find_members(class, "this");
        if accessors.is_empty() {
            return Operand::Value(self.error(span, format!("{} has no indexer", self.quote(base.span))));
        }
        Operand::Property(
            Methods::new(Name { text: "this", span }, receiver, accessors),
            self.arguments(indices),
        )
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
            let mut value = self.expression(&argument.value, None);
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
            Type::String => (1, Vec::new()),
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
                array.clone().length(None).binary(BinaryOp::Subtract, self.expression_as(back, &Type::INT))
            }
            _ => self.expression_as(written, &Type::INT),
        }
    }

    /// `a[^1]`. It must stay a place, so the array cannot be put in a variable.
    fn element_from_end(&mut self, base: Expr, index: &'a ast::Expr<'a>, span: Span) -> Expr {
        let is_text = base.ty == Type::String;
        let array = if is_text { units(base) } else { base };
        if array.has_effects() {
            return self.error_with(
                span,
                "`^` needs an array that has a name",
                "put the array in a variable first",
            );
        }
        let index = self.position(&array, index);
        let element = array.index(vec![index]);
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
        let from = from.map_or(Expr::int(0, span), |from| self.position(&array, from));
        let from = self.body.hold("from", from, &mut before);
        let to = to.map_or(array.clone().length(None), |to| self.position(&array, to));

        let count = to.binary(BinaryOp::Subtract, from.clone());
        let copy = self.copy_of(array, from, count, &mut before);
        let slice = if is_text { Expr::text_from_units(copy, span) } else { copy };
        slice.after(before)
    }
}
