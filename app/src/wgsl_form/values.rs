//! Overrides and uniforms, each with the editor of its type.

use leptos::prelude::*;
use warpscope_base::invariant::OrBroken;
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::reflection::{Override, ResourceVariable, SlotKind};
use warpscope_launch::{ResourceEntry, Section};
use warpscope_protocol::panel::Editor;
use warpscope_protocol::run::FORM_BYTES;

use super::form::Form;
use crate::forms::{Bound, editors};

pub fn override_line(form: Form, constant: &Override) -> AnyView {
    // A launch may name an override by its `@id`.
    let id = constant.id.map(|id| id.to_string()).filter(|id| form.is_given(Section::Overrides, id));
    let (line, entry) = form.line(Section::Overrides, id.as_ref().unwrap_or(&constant.name));

    let scalar = constant.scalar;
    let default = constant.default.map(|number| json::scalar_json(scalar, scalar.bits(number)));
    let value = Memo::new(move |_| {
        let given = entry.value.get();
        if given.is_null() { default.clone().unwrap_or_default() } else { given }
    });
    editors::line(&Editor::of(&Type::Scalar(scalar)), line, Bound { value, ..entry })
}

/// A small uniform, or a small read-only storage buffer that is no array.
pub fn is_edited_as_value(variable: &ResourceVariable) -> bool {
    let Some(ty) = &variable.ty else { return false };
    let has_editor = !Editor::of(ty).any(&|editor| *editor == Editor::Other);
    let is_parameter = variable.slot.kind == SlotKind::Uniform
        || (!matches!(ty, Type::Array { .. }) && !variable.slot.kind.is_writable());
    has_editor && ty.size() <= FORM_BYTES && is_parameter
}

pub fn uniform_line(form: Form, variable: &ResourceVariable) -> AnyView {
    let (line, entry) = form.line(Section::Buffers, &variable.name);
    let ty =
        variable.ty.clone().or_broken_with("a variable that is edited as a value has a type", || Type::U32);
    let editor = Editor::of(&ty);
    let name = StoredValue::new(variable.name.clone());

    let given = move || {
        ResourceEntry(
            form.given.read().entry(Section::Buffers, &name.read_value()).cloned().unwrap_or_default(),
        )
    };
    // The engine's values lag an edit, so what the launch's own text gives is laid over them.
    let value = Memo::new(move |_| given().value_over(&ty, form.values.read().get(&*name.read_value())));
    let set = move |edited| {
        let ResourceEntry(json) = untrack(|| given().edited(&value.read(), edited));
        entry.set.run(json);
    };
    editors::line(&editor, line, Bound::new(move || value.get(), set))
}
