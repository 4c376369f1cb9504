//! Structs that are used through a copy, where C# does so, and where a reader of C# would not expect it.

use warpscope_base::source::Span;

use super::Checker;
use crate::ir::{Expr, ExprKind, LocalId, Type};
use crate::syntax::ast::{Member, Modifiers, TypeWord};

impl Checker<'_> {
    pub(super) fn note_if_copied(&mut self, field: &Member) {
        if field.modifiers.read_only || field.modifiers.is_property {
            self.copied_fields.insert(field.name.span, field.modifiers);
        }
    }

    /// The receiver of a struct's method. What cannot be changed is marked, so that a method that would gets a copy.
    pub(super) fn as_receiver(&self, value: Expr) -> Expr {
        if !value.ty.is_array() && self.is_read_as_copy(&value) { value.copy_if_changed() } else { value }
    }

    fn is_read_as_copy(&self, place: &Expr) -> bool {
        let is_copied = |declared: Span| {
            let Some(Modifiers { is_property, .. }) = self.copied_fields.get(&declared) else { return false };
            *is_property || !self.body.in_constructor
        };
        match &place.kind {
            ExprKind::Local(local) => self.body.read_only.contains_key(local),
            ExprKind::Global(id) => is_copied(self.program[*id].span),
            ExprKind::Field(base, index) if let Type::Struct(id) = base.ty => {
                is_copied(self.program[id].fields[*index as usize].span) || self.is_read_as_copy(base)
            }
            _ => false,
        }
    }

    /// Whether C# would make it a class, and here it is a struct.
    pub(super) fn is_record_by_value(&self, ty: &Type) -> bool {
        let declaration = self.class_of_type(ty).and_then(|class| self.class(class).declaration?.type_decl());
        !ty.is_array() && declaration.is_some_and(|decl| decl.record && decl.word == TypeWord::Class)
    }

    /// The script takes it that a value may be null. If it is a record, which is a struct so far, this says so, and the
    /// check will start again with it as a class.
    pub(super) fn expect_null_in(&mut self, ty: &Type) -> bool {
        let Type::Struct(id) = *ty else { return false };
        let name = self.program[id].span;
        let must_change = self.is_record_by_value(ty) && self.is_own(name);
        if must_change {
            self.choices.objects.insert(name);
        }
        must_change
    }

    /// Notes a variable that gets a record which something else holds too.
    pub(super) fn note_record_copy(&mut self, local: LocalId, value: Option<&Expr>) {
        let is_element = |value: &Expr| matches!(&value.kind, ExprKind::Call(id, _) if self.facts[id.0 as usize].is_accessor);
        let is_shared = value.is_none_or(|value| value.root().is_some() || is_element(value));
        if is_shared && self.is_record_by_value(&self.body.function[local].ty) {
            self.body.record_copies.insert(local);
        }
    }

    /// `place` is assigned.
    pub(super) fn warn_of_changed_copy(&mut self, place: &Expr) {
        let Some(local) = place.root().and_then(|root| root.local()) else { return };
        if matches!(place.kind, ExprKind::Local(_)) || !self.body.record_copies.contains(&local) {
            return;
        }
        let variable = &self.body.function[local];
        let message = format!(
            "this changes only the copy in `{}`: a `record` is a struct here, and in C# the original would change too",
            variable.name
        );
        let help = "store the copy back, or declare a `class`; `record struct` says that a copy is meant";
        self.warn(place.span, message, help);
    }
}
