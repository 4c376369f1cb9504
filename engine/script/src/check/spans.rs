//! `Span<T>`. Where a project takes no slices a span is a whole array, and is just that. Otherwise it is a struct of the
//! system library, which holds an array, a start and a length.

use warpscope_base::source::Span;

use super::Checker;
use crate::ir::{Expr, StructKind, Type};

pub const SLICE: &str = "_Span";

impl Checker<'_> {
    pub(super) fn span_type(&mut self, element: Type, span: Span) -> Type {
        let has_slices = self.trees[..self.own_files].iter().any(|tree| tree.has_slices);
        if has_slices && self.is_own(span) {
            self.system_type(SLICE, vec![element], span)
        } else {
            self.array_of(element, 1, span)
        }
    }

    /// The `T` of a span that is a struct.
    pub(super) fn slice_element(&self, ty: &Type) -> Option<Type> {
        if self.program.kind_of(ty) != Some(StructKind::Slice) {
            return None;
        }
        self.class(self.class_of_type(ty)?).argument_types().pop()
    }

    /// `slice[index]`, as a place in its array. `index` is given the slice, which it can use many times.
    pub(super) fn element_of_slice(
        &mut self,
        slice: Expr,
        index: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        let span = slice.span;
        let mut before = Vec::new();
        let slice = self.body.reusable(slice, &mut before);
        let index = index(self, &slice);
        let position = self.call_member(slice.clone(), "Position", vec![index], span);
        match self.field_of(slice, "array") {
            // The statements go inside the array, so that the whole stays a place.
            Some(array) => array.after(before).index(vec![position]),
            None => Expr::unknown(span),
        }
    }
}
