//! Overrides and uniforms, each with the editor of its type.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::invariant::OrBroken;
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::reflection::{Override, ResourceVariable, SlotKind};
use warpscope_launch::{ResourceEntry, Section};
use warpscope_protocol::panel::Editor;
use warpscope_protocol::run::FORM_BYTES;

use super::form::Form;
use super::playing::{Playing, live_change};
use crate::fields::actions;
use crate::forms::{Bound, editors};
use crate::state::app;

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

/// `None` for one that the frames fill in.
pub fn uniform_line(form: Form, playing: &Playing, variable: &ResourceVariable) -> Option<AnyView> {
    let ty =
        variable.ty.clone().or_broken_with("a variable that is edited as a value has a type", || Type::U32);
    let editor = playing.fitted(&variable.name, Editor::of(&ty))?;
    let (line, entry) = form.line(Section::Buffers, &variable.name);
    let name = StoredValue::new(variable.name.clone());

    let given = move || {
        ResourceEntry(
            form.given.read().entry(Section::Buffers, &name.read_value()).cloned().unwrap_or_default(),
        )
    };
    // The engine's values lag an edit, so what the launch's own text gives is laid over them.
    let value = Memo::new(move |_| given().value_over(&ty, form.values.read().get(&*name.read_value())));
    let set = move |edited: Json| {
        let name = name.get_value();
        let shown = value.get_untracked();
        if edited == shown && form.given.read_untracked().entry(Section::Buffers, &name).is_some() {
            return;
        }
        let action = live_change(&name, &shown, &edited);
        let ResourceEntry(json) = untrack(|| given().edited(&shown, edited));
        let Some(action) = action else { return entry.set.run(json) };
        actions::apply(action, false, || {
            app().edit_launch(|launch| launch.put(Section::Buffers, &name, Some(json)))
        });
    };
    Some(editors::line(&editor, line, Bound::new(move || value.get(), set)))
}
