//! Buffers and textures, by their size and what fills them, and samplers.

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::layout::Type;
use warpscope_base::reflection::{Reflection, ResourceVariable, SlotKind};
use warpscope_launch::{DispatchEntry, ResourceEntry, Section};

use super::form::{Form, choice_editor, count_editor, extent_editor};
use crate::arrays::FileTarget;
use crate::forms::{Bound, Line, Problem, described, editors};

/// A line for each of `variables` that an entry point uses, and for each resource that only a `bind` names.
pub fn lines(form: Form, reflection: &Reflection, variables: &[&ResourceVariable]) -> Vec<AnyView> {
    let is_used = |variable: &ResourceVariable| {
        let mut uses = reflection.entries.iter().flat_map(|entry| &entry.uses);
        uses.any(|&index| reflection.resources[index] == *variable)
    };
    let used = variables.iter().filter(|variable| is_used(variable));
    let mut lines: Vec<AnyView> = used.map(|variable| line(form, variable)).collect();
    if lines.is_empty() {
        return lines;
    }

    let declared = reflection.resources.clone();
    let undeclared = Memo::new(move |_| named_only_by_binds(&form.dispatches(), &declared));
    let more_lines =
        move || undeclared.get().iter().map(|variable| untrack(|| line(form, variable))).collect_view();
    lines.push(more_lines.into_any());
    lines
}

/// Each is a copy of the first variable that it is bound to, under its own name.
fn named_only_by_binds(dispatches: &[DispatchEntry], declared: &[ResourceVariable]) -> Vec<ResourceVariable> {
    let mut found: Vec<ResourceVariable> = Vec::new();
    for (variable_name, resource_name) in dispatches.iter().flat_map(DispatchEntry::binds) {
        let is_known = declared.iter().chain(&found).any(|known| known.name == resource_name);
        if !is_known && let Some(variable) = declared.iter().find(|variable| variable.name == *variable_name)
        {
            found.push(ResourceVariable { name: resource_name.into(), ..variable.clone() });
        }
    }
    found
}

fn line(form: Form, variable: &ResourceVariable) -> AnyView {
    let (line, entry) = form.line(Section::Buffers, &variable.name);
    let resource = Resource {
        name: StoredValue::new(variable.name.clone()),
        ty: StoredValue::new(variable.ty.clone()),
        entry,
        problem: line.problem,
    };
    match variable.slot.kind {
        SlotKind::Sampler { .. } => resource.sampler_line(line),
        _ => resource.data_line(line),
    }
}

#[derive(Clone, Copy)]
struct Resource {
    name: StoredValue<String>,
    /// `None` for a texture or a sampler.
    ty: StoredValue<Option<Type>>,
    /// Its entry in the launch.
    entry: Bound,
    problem: Problem,
}

impl Resource {
    fn get(self) -> ResourceEntry {
        ResourceEntry(self.entry.value.get())
    }

    fn change(self, change: impl FnOnce(ResourceEntry) -> ResourceEntry) {
        let ResourceEntry(json) = change(untrack(|| self.get()));
        self.entry.set.run(json);
    }

    /// For a screen reader.
    fn name_of(self, setting: &str) -> String {
        format!("{} {setting}", *self.name.read_value())
    }

    fn sampler_line(self, line: Line) -> AnyView {
        let filter = self.sampler_setting("filter", &["nearest", "linear"]);
        let address = self.sampler_setting("address", &["clamp-to-edge", "repeat", "mirror-repeat"]);
        line.around(view! { {filter} {address} }.into_any())
    }

    /// The first choice is the default.
    fn sampler_setting(self, key: &'static str, choices: &[&str]) -> AnyView {
        let default = Json::from(choices[0]);
        let value = move || self.get().sampler(key).unwrap_or(&default).clone();
        let set = move |value| self.change(|sampler| sampler.with_sampler(key, value));
        editors::inline(&choice_editor(choices), self.name_of(key), Bound::new(value, set), self.problem)
    }

    fn is_texture(self) -> bool {
        self.ty.read_value().is_none()
    }

    /// Whether the launch decides its size, and not its type.
    fn has_free_size(self) -> bool {
        self.ty.read_value().as_ref().is_none_or(|ty| ty.runtime_array().is_some())
    }

    fn size(self) -> Json {
        match &*self.ty.read_value() {
            Some(ty) => self.get().length(ty).into(),
            None => self.get().texture_size(),
        }
    }

    /// The name of its fill, or of the user's own data.
    fn fill(self) -> Json {
        let entry = self.get();
        Json::from(entry.own_data().unwrap_or(entry.fill()))
    }

    /// A null size, which data of the user's own may have, becomes a usual one.
    fn refill(self, size: Json, fill: Json) {
        let size_or = |usual: Json| if size.is_null() { usual } else { size };
        self.change(|entry| {
            if self.is_texture() {
                entry.filled_texture(size_or(json!([64, 64])), fill)
            } else {
                entry.filled_buffer(self.has_free_size().then(|| size_or(json!(256))), fill)
            }
        });
    }

    fn data_line(self, line: Line) -> AnyView {
        let size = Memo::new(move |_| self.size());
        let fill = Memo::new(move |_| self.fill());
        let own_data = Memo::new(move |_| self.get().own_data().map(String::from));
        let contents = move || vec![self.size_and_fill(size, fill, own_data.get())];

        let target =
            FileTarget { name: self.name, section: Section::Buffers, restarts: true, problem: self.problem };
        let load_button = target.button(&self.name.read_value());
        let description = match &*self.ty.read_value() {
            Some(ty) => format!("{ty}: elements, and what fills them"),
            None => "texture: width, height and depth".into(),
        };
        let line = line.around(view! { {contents} {load_button} }.into_any());
        target.accepting_drops(described(Some(description), line))
    }

    /// Data of the user's own has its size, and is replaced only by choosing a fill.
    fn size_and_fill(self, size: Memo<Json>, fill: Memo<Json>, own_data: Option<String>) -> impl IntoView {
        let size_bound = Bound {
            value: size,
            set: Callback::new(move |size| self.refill(size, fill.get_untracked())),
            read_only: own_data.is_some(),
        };
        let size_editor = self.has_free_size().then(|| {
            let editor = if self.is_texture() { extent_editor(1) } else { count_editor(1) };
            editors::inline(&editor, self.name_of("size"), size_bound, self.problem)
        });

        let fill_bound = Bound {
            value: fill,
            set: Callback::new(move |fill| self.refill(size.get_untracked(), fill)),
            read_only: false,
        };
        let fills: Vec<&str> = own_data.as_deref().into_iter().chain(ResourceEntry::FILLS).collect();
        let fill_editor =
            editors::inline(&choice_editor(&fills), self.name_of("fill"), fill_bound, self.problem);
        view! { {size_editor} {fill_editor} }
    }
}
