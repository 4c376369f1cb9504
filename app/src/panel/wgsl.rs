//! A WGSL launch as a form: overrides, uniforms, buffers and dispatches. Each control edits the launch file.

use leptos::prelude::*;
use serde_json::{Map, Value as Json, json};
use warpscope_base::json::{self, scalar_bits};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::reflection::{Override, Reflection, ResourceVariable, SlotKind};
use warpscope_base::source::Project;
use warpscope_protocol::panel::{Editor, NumberStyle, Part};

use super::controls::described;
use super::editors::{self, Bound, Line};
use super::{actions, files, launch};
use crate::state::{Tone, app};
use crate::widgets::{self, icon, icon_button, icons};

/// Dispatches that get a line. The rest are edited in the launch file.
const MAX_DISPATCHES: usize = 64;
const UP: &str = "M8 13V3M4 7l4-4 4 4";

#[derive(Clone, Copy)]
struct Form {
    /// What the launch file says.
    given: Memo<Json>,
    /// The same with every default, as it last was when the launch was right.
    full: Memo<Json>,
}

pub fn view() -> AnyView {
    // While the shader or its launch is being typed, the form stays as it last was.
    let reflection = Memo::new(|last: Option<&Option<Reflection>>| {
        app().analysis.read().reflection.clone().or(last.cloned().flatten())
    });
    let form = Form {
        given: Memo::new(|_| launch::parse(&app().project.read()).map_or(Json::Null, Json::from)),
        full: Memo::new(|last: Option<&Json>| {
            app().analysis.read().full_launch.clone().or(last.cloned()).unwrap_or_default()
        }),
    };
    let sections = move || match reflection.get() {
        Some(reflection) => vec![untrack(|| form.sections(&reflection))],
        None => vec![widgets::empty("The controls appear when the shader compiles.")],
    };
    let assumed = Memo::new(|_| app().analysis.read().assumptions.clone());
    let assumptions = move || {
        let lines = assumed.get().iter().map(|it| view! { <li>{widgets::prose(it)}</li> }).collect_view();
        (!lines.is_empty()).then(|| section("Assumed", view! { <ul class="dim">{lines}</ul> }.into_any()))
    };
    view! { <div class="panel">{sections} {assumptions}</div> }.into_any()
}

fn section(title: &'static str, inner: AnyView) -> AnyView {
    view! { <details open><summary>{title}</summary> {inner}</details> }.into_any()
}

fn edit(change: impl FnOnce(&mut Project) -> Result<(), String>) {
    let mut project = Project::clone(&app().project.read_untracked());
    match change(&mut project) {
        Ok(()) => {
            app().project.set(project.into());
            files::drop_unused();
            actions::restart();
        }
        Err(problem) => app().say(Tone::Error, problem),
    }
}

fn whole(least: u32) -> Editor {
    Editor::Number(NumberStyle { limits: [least.into(), u32::MAX.into()], ..NumberStyle::of(Scalar::U32) })
}

/// A list of up to three sides as exactly three.
fn sides(json: &Json) -> Json {
    let side = |axis: usize| json.get(axis).or(Some(json).filter(|it| it.is_number() && axis == 0)).cloned();
    (0..3).map(|axis| side(axis).unwrap_or(1.into())).collect()
}

fn sides_editor(least: u32) -> Editor {
    Editor::Row((0..).zip(["x", "y", "z"]).map(|(axis, name)| Part::new(axis, name, whole(least))).collect())
}

/// The words that an entry gives in its own text.
fn listed_words(entry: &Json, ty: &Type) -> Option<Vec<u32>> {
    let raw = |scalar: Scalar| {
        entry[scalar.name()].as_array()?.iter().map(|it| scalar_bits(scalar, it).ok()).collect()
    };
    let typed = || json::encode(ty, entry.get("value")?).ok();
    [Scalar::U32, Scalar::I32, Scalar::F32].into_iter().find_map(raw).or_else(typed)
}

impl Form {
    fn entry(self, section: &str, key: &str) -> Json {
        let (given, full) = (self.given.read(), self.full.read());
        given[section].get(key).unwrap_or(&full[section][key]).clone()
    }

    /// A line for an entry, with a button that takes the entry out of the launch.
    fn line(self, section: &'static str, key: &str) -> (Line, Bound) {
        let name = StoredValue::new(key.to_owned());
        let put = move |value| edit(|project| launch::put(project, section, &name.read_value(), value));
        let is_given = move || self.given.read()[section].get(&*name.read_value()).is_some();
        let bound =
            Bound::new(move || self.entry(section, &name.read_value()), move |value| put(Some(value)));
        (Line::new(key).with_reset(is_given, move || put(None)), bound)
    }

    fn sections(self, reflection: &Reflection) -> AnyView {
        let is_value = |it: &&ResourceVariable| {
            let is_small = |ty: &Type| !Editor::of(ty).any(&|it| *it == Editor::Other) && ty.size() <= 1024;
            it.ty.as_ref().is_some_and(|ty| {
                is_small(ty)
                    && (it.slot.kind == SlotKind::Uniform
                        || !matches!(ty, Type::Array { .. }) && !it.slot.kind.is_writable())
            })
        };
        let (values, others): (Vec<_>, Vec<_>) = reflection.resources.iter().partition(is_value);
        let listed =
            |title, lines: Vec<AnyView>| (!lines.is_empty()).then(|| section(title, lines.into_any()));
        let variables = reflection.resources.clone();
        // Names that only a `bind` gives, each with a variable that it is bound to.
        let extra = Memo::new(move |_| {
            let dispatches = self.dispatches();
            let binds = dispatches.iter().filter_map(|it| it["bind"].as_object()).flatten();
            let mut extra: Vec<ResourceVariable> = Vec::new();
            for (variable, name) in binds
                .filter_map(|(variable, name)| Some((variable, name.as_str().or(name["buffer"].as_str())?)))
            {
                if variables.iter().chain(&extra).all(|it| it.name != name) {
                    let variable = variables.iter().find(|it| it.name == *variable).cloned();
                    extra.extend(variable.map(|it| ResourceVariable { name: name.into(), ..it }));
                }
            }
            extra
        });
        let is_used = |it: &&ResourceVariable| {
            reflection.entries.iter().flat_map(|it| &it.uses).any(|&at| reflection.resources[at] == **it)
        };
        let mut buffers: Vec<_> = others.into_iter().filter(is_used).map(|it| self.resource(it)).collect();
        buffers.extend((!buffers.is_empty()).then(|| {
            (move || extra.get().iter().map(|it| untrack(|| self.resource(it))).collect_view()).into_any()
        }));
        view! {
            {listed("Overrides", reflection.overrides.iter().map(|it| self.constant(it)).collect())}
            {listed("Uniforms", values.into_iter().map(|it| self.uniform(it)).collect())}
            {listed("Buffers", buffers)}
            {section("Dispatches", self.dispatch_list(reflection))}
        }
        .into_any()
    }

    fn constant(self, constant: &Override) -> AnyView {
        let id = constant
            .id
            .map(|id| id.to_string())
            .filter(|id| self.given.read()["overrides"].get(id).is_some());
        let (line, entry) = self.line("overrides", id.as_ref().unwrap_or(&constant.name));
        let default = constant.default.map(|it| json::scalar_json(constant.scalar, constant.scalar.bits(it)));
        let value = Memo::new(move |_| {
            Some(entry.value.get()).filter(|it| !it.is_null()).or(default.clone()).unwrap_or_default()
        });
        editors::line(&Editor::of(&Type::Scalar(constant.scalar)), line, Bound { value, ..entry })
    }

    fn uniform(self, variable: &ResourceVariable) -> AnyView {
        let (line, entry) = self.line("buffers", &variable.name);
        let ty = variable.ty.clone().unwrap_or(Type::U32);
        let editor = Editor::of(&ty);
        let value = move || json::decode(&ty, &listed_words(&entry.value.read(), &ty).unwrap_or_default());
        editors::line(&editor, line, Bound::new(value, move |value| entry.set.run(json!({ "value": value }))))
    }

    fn resource(self, variable: &ResourceVariable) -> AnyView {
        let (line, entry) = self.line("buffers", &variable.name);
        let (name, problem) = (variable.name.clone(), line.problem);
        if let SlotKind::Sampler { .. } = variable.slot.kind {
            let setting = |key: &'static str, names: &[&str]| {
                let first = Json::from(names[0]);
                let value = move || entry.value.read()["sampler"].get(key).unwrap_or(&first).clone();
                let set = move |value| {
                    let mut sampler =
                        entry.value.read_untracked()["sampler"].as_object().cloned().unwrap_or_default();
                    sampler.insert(key.into(), value);
                    entry.set.run(json!({ "sampler": sampler }));
                };
                editors::inline(&choice(names), format!("{name} {key}"), Bound::new(value, set), problem)
            };
            let address = setting("address", &["clamp-to-edge", "repeat", "mirror-repeat"]);
            return line.around(view! { {setting("filter", &["nearest", "linear"])} {address} }.into_any());
        }
        let ty = StoredValue::new(variable.ty.clone());
        let size = move || {
            let (entry, ty) = (entry.value.read(), ty.read_value());
            let Some(ty) = ty.as_ref() else { return entry["texture"].get("size").map_or(Json::Null, sides) };
            let listed = listed_words(&entry, ty).map(|words| words.len() as u64 * 4);
            let length = |(bytes, (start, _, stride)): (u64, (u32, &Type, u32))| {
                bytes.saturating_sub(start.into()) / u64::from(stride)
            };
            entry["length"]
                .as_u64()
                .or(listed.or(entry["bytes"].as_u64()).zip(ty.runtime_array()).map(length))
                .into()
        };
        let fill = move || match &*entry.value.read() {
            it if it.get("file").is_some() => it["file"].clone(),
            it if ["value", "u32", "i32", "f32"].iter().any(|key| it.get(key).is_some()) => {
                "as listed".into()
            }
            it => it.get("fill").cloned().unwrap_or("zero".into()),
        };
        let has_size = variable.ty.as_ref().is_none_or(|ty| ty.runtime_array().is_some());
        let rewrite = move |size: Json, fill: Json| {
            let old = entry.value.get_untracked();
            let mut new = Map::new();
            if ty.read_value().is_none() {
                let mut texture = old["texture"].as_object().cloned().unwrap_or_default();
                texture.insert("size".into(), if size.is_null() { json!([64, 64]) } else { size });
                new.insert("texture".into(), texture.into());
            } else if has_size {
                new.insert("length".into(), if size.is_null() { 256.into() } else { size });
            }
            new.insert("fill".into(), fill);
            new.extend(old.get("seed").map(|seed| ("seed".into(), seed.clone())));
            entry.set.run(new.into());
        };
        let (size, fill) = (Memo::new(move |_| size()), Memo::new(move |_| fill()));
        // Data of the user's own has its size, and is replaced only by choosing a fill.
        let own_data =
            Memo::new(move |_| fill.read().as_str().filter(|it| !FILLS.contains(it)).map(String::from));
        let target = files::Target {
            name: StoredValue::new(name.clone()),
            section: "buffers",
            restarts: true,
            problem,
        };
        let load = target.button(&name);
        let contents = move || {
            let own_data = own_data.get();
            let size_editor = if ty.read_value().is_none() { sides_editor(1) } else { whole(1) };
            let sized = Bound {
                value: size,
                set: Callback::new(move |size| rewrite(size, fill.get_untracked())),
                read_only: own_data.is_some(),
            };
            let filled = Bound {
                value: fill,
                set: Callback::new(move |fill| rewrite(size.get_untracked(), fill)),
                read_only: false,
            };
            let fills: Vec<&str> = own_data.as_deref().into_iter().chain(FILLS).collect();
            let size =
                has_size.then(|| editors::inline(&size_editor, format!("{name} size"), sized, problem));
            vec![view! { {size} {editors::inline(&choice(&fills), format!("{name} fill"), filled, problem)} }]
        };
        let hint = variable.ty.as_ref().map_or("texture: width, height and depth".into(), |ty| {
            format!("{ty}: elements, and what fills them")
        });
        target.accepting(described(Some(hint), line.around(view! { {contents} {load} }.into_any())))
    }

    fn dispatches(self) -> Vec<Json> {
        let full = self.full.read()["dispatches"].as_array().cloned().unwrap_or_default();
        self.given.read()["dispatches"].as_array().cloned().unwrap_or(full)
    }

    fn change_dispatches(self, change: impl FnOnce(&mut Vec<Json>)) {
        let mut dispatches = untrack(|| self.dispatches());
        change(&mut dispatches);
        edit(|project| {
            launch::change(project, |launch| drop(launch.insert("dispatches".into(), dispatches.into())))
        });
    }

    fn dispatch_list(self, reflection: &Reflection) -> AnyView {
        let names: Vec<&str> = reflection.entries.iter().map(|it| it.name.as_str()).collect();
        let (entries, first) = (choice(&names), json!({ "entry": names.first() }));
        let count = Memo::new(move |_| self.dispatches().len());
        let row = move |index: usize| {
            let line = Line::new(format!("{}", index + 1)).within("Dispatch");
            let (name, problem) = (line.name.clone(), line.problem);
            let setting = |key: &'static str, editor: &Editor, shape: fn(&Json) -> Json| {
                let value = move || {
                    let given = self.dispatches().get(index).and_then(|it| it.get(key).cloned());
                    shape(given.as_ref().unwrap_or(&self.full.read()["dispatches"][index][key]))
                };
                let set = move |value| {
                    self.change_dispatches(|all| {
                        if let Some(Json::Object(dispatch)) = all.get_mut(index) {
                            dispatch.retain(|other, _| key != "workgroups" || other != "indirect");
                            dispatch.insert(key.into(), value);
                        }
                    });
                };
                editors::inline(editor, format!("{name} {key}"), Bound::new(value, set), problem)
            };
            let tools = view! {
                {setting("entry", &entries, Json::clone)}
                {setting("workgroups", &sides_editor(0), sides)}
                <span class="dim">"×"</span>
                {setting("repeat", &whole(0), |it| it.as_u64().unwrap_or(1).into())}
                {icon_button(UP, format!("Move {name} up"), move || self.change_dispatches(|all| all.swap(index, index.saturating_sub(1))))}
            };
            let remove = icon_button(icons::CLOSE, format!("Remove {name}"), move || {
                self.change_dispatches(|all| drop(all.remove(index)))
            });
            described(
                Some("The entry point, its workgroups in x, y and z, and how often it runs".into()),
                line.with_button(remove).around(tools.into_any()),
            )
        };
        let add = move |_| self.change_dispatches(|all| all.push(all.last().unwrap_or(&first).clone()));
        let more = move || {
            (count.get() > MAX_DISPATCHES)
                .then(|| format!("{} more are in the launch file", count.get() - MAX_DISPATCHES))
        };
        view! {
            <div class="dispatches"><For each=move || 0..count.get().min(MAX_DISPATCHES) key=|index| *index children=row /></div>
            <div class="buttons"><button class="quiet" on:click=add>{icon(icons::PLUS)} "Add a dispatch"</button> {more}</div>
        }
        .into_any()
    }
}

const FILLS: [&str; 3] = ["zero", "index", "random"];

fn choice(names: &[&str]) -> Editor {
    Editor::Choice(names.iter().map(|name| (name.to_string(), -1)).collect())
}
