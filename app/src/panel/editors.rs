//! An editor for each kind of value. They know a value as typed JSON, and not where it is kept.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_protocol::panel::{Editor, Part};

use super::controls::described;
use super::number;
use crate::widgets::{self, icon, icon_button, icons};

/// A value, and the way to change it.
#[derive(Clone, Copy)]
pub struct Bound {
    pub value: Memo<Json>,
    pub set: Callback<Json>,
    pub read_only: bool,
}

impl Bound {
    pub fn new(
        value: impl Fn() -> Json + Send + Sync + 'static,
        set: impl Fn(Json) + Send + Sync + 'static,
    ) -> Self {
        Self { value: Memo::new(move |_| value()), set: Callback::new(set), read_only: false }
    }

    pub fn part(self, part: &Part) -> Self {
        let (read, write) = (part.clone(), part.clone());
        let bound = Self::new(
            move || read.of(&self.value.read()).clone(),
            move |value| self.set.run(write.replaced(self.value.get_untracked(), value)),
        );
        Self { read_only: self.read_only || part.read_only, ..bound }
    }
}

/// One line of a panel: a name, an editor, perhaps a button, and below them why a value was refused.
pub struct Line {
    shown: String,
    /// For a screen reader: with the names of what it is a part of.
    pub name: String,
    pub problem: RwSignal<Option<String>>,
    button: Option<AnyView>,
}

impl Line {
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { shown: name.clone(), name, problem: RwSignal::default(), button: None }
    }

    pub fn within(self, whole: &str) -> Self {
        Self { name: format!("{whole} {}", self.name), ..self }
    }

    pub fn with_button(self, button: AnyView) -> Self {
        Self { button: Some(button), ..self }
    }

    /// Offers to go back to a default, while the value is another.
    pub fn with_default(self, bound: Bound, default: Json) -> Self {
        let default = StoredValue::new(default);
        let is_changed = move || !bound.read_only && *bound.value.read() != *default.read_value();
        self.with_reset(is_changed, move || bound.set.run(default.get_value()))
    }

    pub fn with_reset(
        self,
        is_changed: impl Fn() -> bool + Send + Sync + 'static,
        reset: impl Fn() + 'static,
    ) -> Self {
        let (name, problem) = (format!("Reset {}", self.name), self.problem);
        let press = move |_| {
            problem.set(None);
            reset();
        };
        let button = view! {
            <button class="quiet icon-only reset" aria-label=name title="Back to the default" disabled=move || !is_changed() on:click=press>
                {icon(icons::RESET)}
            </button>
        };
        self.with_button(button.into_any())
    }

    pub fn around(self, editor: AnyView) -> AnyView {
        let problem = move || {
            self.problem.get().map(|text| view! { <p class="error" role="alert">{widgets::prose(&text)}</p> })
        };
        view! {
            <div class="line">
                <span class="name">{self.shown}</span>
                <div class="editor">{editor}</div>
                {self.button}
                {problem}
            </div>
        }
        .into_any()
    }
}

pub fn line(editor: &Editor, line: Line, bound: Bound) -> AnyView {
    let name = line.name.clone();
    match editor {
        Editor::Parts(parts) => {
            let part = |part: &Part| {
                let inner = self::line(&part.editor, Line::new(&part.label).within(&name), bound.part(part));
                described(part.tooltip.clone(), inner)
            };
            let parts = parts.iter().map(part).collect_view();
            view! { {line.around(().into_any())} <div class="parts" role="group" aria-label=name>{parts}</div> }.into_any()
        }
        Editor::List { item, blank } => list(item, blank.clone(), line, bound),
        _ => {
            let inline = inline(editor, name, bound, line.problem);
            line.around(inline)
        }
    }
}

/// An editor that fits one line.
pub fn inline(editor: &Editor, name: String, bound: Bound, problem: RwSignal<Option<String>>) -> AnyView {
    let Bound { value, set, read_only } = bound;
    match editor {
        Editor::Number(style) => number::view(style.clone(), name, bound, problem),
        Editor::Flag => {
            let change = move |event| set.run(event_target_checked(&event).into());
            view! { <input type="checkbox" aria-label=name disabled=read_only prop:checked=move || value.get() == true on:change=change /> }
                .into_any()
        }
        Editor::Choice(choices) => {
            let option = |(name, number): &(String, i32)| {
                let (text, chosen, number) = (name.clone(), name.clone(), *number);
                view! { <option prop:selected=move || value.get() == chosen || value.get() == number>{text}</option> }
            };
            let change = move |event| set.run(event_target_value(&event).into());
            view! { <select aria-label=name disabled=read_only on:change=change>{choices.iter().map(option).collect_view()}</select> }
                .into_any()
        }
        Editor::Password(inner) => password(inner, name, bound, problem),
        Editor::Color => color(name, bound, problem),
        Editor::Row(parts) => {
            let part = |part: &Part| {
                inline(&part.editor, format!("{name} {}", part.label), bound.part(part), problem)
            };
            view! { <div class="components">{parts.iter().map(|it| view! { <div>{part(it)}</div> }).collect_view()}</div> }.into_any()
        }
        Editor::Text if !read_only => {
            let text = move || value.read().as_str().unwrap_or("").to_owned();
            let change = move |event| set.run(event_target_value(&event).into());
            view! { <input type="text" aria-label=name spellcheck="false" prop:value=text on:change=change /> }.into_any()
        }
        _ => reading(name, move || value.with(|it| it.as_str().map_or_else(|| it.to_string(), String::from))),
    }
}

/// A value that is only shown. It can still be reached by keyboard, and copied.
pub fn reading(name: String, text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    view! { <input type="text" class="reading" readonly aria-label=name prop:value=text /> }.into_any()
}

fn password(inner: &Editor, name: String, bound: Bound, problem: RwSignal<Option<String>>) -> AnyView {
    let style = if let Editor::Number(style) = inner { Some(style.clone()) } else { None };
    let change = move |event| {
        let typed = event_target_value(&event);
        // The usual message would quote what was typed.
        let refused = |_| "this is not a number that the field can hold".to_owned();
        let value = style
            .as_ref()
            .map_or(Ok(typed.as_str().into()), |style| number::parse(style, &typed).map_err(refused));
        problem.set(value.map(|value| bound.set.run(value)).err());
    };
    let text = move || bound.value.with(|it| it.as_str().map_or_else(|| it.to_string(), String::from));
    view! { <input type="password" autocomplete="off" aria-label=name readonly=bound.read_only prop:value=text on:change=change /> }
        .into_any()
}

fn color(name: String, bound: Bound, problem: RwSignal<Option<String>>) -> AnyView {
    let byte =
        move |channel: usize| (bound.value.read()[channel].as_f64().unwrap_or(0.0) * 255.0).round() as u8;
    let hex = move || format!("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2));
    let pick = move |event| {
        let bits = u32::from_str_radix(event_target_value(&event).trim_start_matches('#'), 16).unwrap_or(0);
        let channels = bits
            .to_be_bytes()
            .into_iter()
            .skip(1)
            .map(|byte| Json::from((f64::from(byte) / 255.0 * 1e4).round() / 1e4));
        bound.set.run(channels.chain(bound.value.get_untracked().get(3).cloned()).collect());
    };
    let alpha = bound.value.read_untracked().get(3).map(|_| {
        let style = warpscope_protocol::panel::NumberStyle {
            limits: [0.0, 1.0],
            has_slider: true,
            is_single: true,
            ..Default::default()
        };
        number::view(style, format!("{name} opacity"), bound.part(&Part::new(3, "", Editor::Other)), problem)
    });
    view! {
        <input type="color" aria-label=name disabled=bound.read_only prop:value=hex on:input=pick />
        <code class="dim">{hex}</code>
        {alpha}
    }
    .into_any()
}

fn list(item: &Editor, blank: Json, line: Line, bound: Bound) -> AnyView {
    let (name, item) = (line.name.clone(), item.clone());
    let length = Memo::new(move |_| bound.value.read().as_array().map_or(0, Vec::len) as u32);
    let edit = move |change: &dyn Fn(&mut Vec<Json>)| {
        let mut items = bound.value.read_untracked().as_array().cloned().unwrap_or_default();
        change(&mut items);
        bound.set.run(items.into());
    };
    let add = (!bound.read_only).then(|| {
        icon_button(icons::PLUS, format!("Add to {name}"), move || edit(&|items| items.push(blank.clone())))
    });
    let heading = view! { <span class="dim">{move || warpscope_base::words::count(length.get().into(), "item")}</span> {add} };
    let whole = name.clone();
    let row = move |index: u32| {
        let part = Part::new(index, format!("[{index}]"), item.clone());
        let mut line = Line::new(&part.label).within(&whole);
        if !bound.read_only {
            let remove =
                move || edit(&|items| drop(items.drain(index as usize..items.len().min(index as usize + 1))));
            let button = icon_button(icons::CLOSE, format!("Remove {}", line.name), remove);
            line = line.with_button(button);
        }
        self::line(&part.editor, line, bound.part(&part))
    };
    view! {
        {line.around(heading.into_any())}
        <div class="parts" role="group" aria-label=name>
            <For each=move || 0..length.get() key=|index| *index children=row />
        </div>
    }
    .into_any()
}
