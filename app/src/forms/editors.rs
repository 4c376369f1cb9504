//! A view for each kind of [`Editor`].

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::words;
use warpscope_protocol::panel::{Editor, NumberStyle, Part};

use super::bound::{Bound, Problem};
use super::line::{Line, described, reading};
use super::{number, number_text};
use crate::widgets::{icon_button, icons};

/// The index of a colour's opacity, after red, green and blue.
const ALPHA: usize = 3;

/// An editor with its line. A struct or a list has more lines below that.
pub fn line(editor: &Editor, line: Line, bound: Bound) -> AnyView {
    match editor {
        Editor::Parts(parts) => members(parts, line, bound),
        Editor::List { item, blank } => list(item, blank.clone(), line, bound),
        Editor::Optional { value, blank } => optional(value, blank.clone(), line, bound),
        _ => {
            let inline = inline(editor, line.name.clone(), bound, line.problem);
            line.around(inline)
        }
    }
}

/// An editor that fits one line.
pub fn inline(editor: &Editor, name: String, bound: Bound, problem: Problem) -> AnyView {
    match editor {
        Editor::Number(style) => number::view(style.clone(), name, bound, problem),
        Editor::Flag => checkbox(name, bound),
        Editor::Choice(choices) => drop_down(choices, name, bound),
        Editor::Password(inner) => password(inner, name, bound, problem),
        Editor::Color => color(name, bound, problem),
        Editor::Row(parts) => components(parts, &name, bound, problem),
        Editor::Text if !bound.read_only => text_box(name, bound),
        Editor::Text
        | Editor::Optional { .. }
        | Editor::Parts(_)
        | Editor::List { .. }
        | Editor::Array { .. }
        | Editor::Other => reading(name, move || bound.text()),
    }
}

fn checkbox(name: String, Bound { value, set, read_only }: Bound) -> AnyView {
    let is_checked = move || value.get() == true;
    let change = move |event| set.run(event_target_checked(&event).into());
    view! { <input type="checkbox" aria-label=name disabled=read_only prop:checked=is_checked on:change=change /> }
        .into_any()
}

/// The value may be a choice's name or its number.
fn drop_down(choices: &[(String, i32)], name: String, Bound { value, set, read_only }: Bound) -> AnyView {
    let option = |(choice, number): (String, i32)| {
        let text = choice.clone();
        let is_selected = move || value.get() == choice || value.get() == number;
        view! { <option prop:selected=is_selected>{text}</option> }
    };
    let options = choices.iter().cloned().map(option).collect_view();
    let change = move |event| set.run(event_target_value(&event).into());
    view! { <select aria-label=name disabled=read_only on:change=change>{options}</select> }.into_any()
}

fn text_box(name: String, Bound { value, set, .. }: Bound) -> AnyView {
    let text = move || value.read().as_str().unwrap_or("").to_owned();
    let change = move |event| set.run(event_target_value(&event).into());
    view! { <input type="text" aria-label=name spellcheck="false" prop:value=text on:change=change /> }
        .into_any()
}

fn password(inner: &Editor, name: String, bound: Bound, problem: Problem) -> AnyView {
    let inner = inner.clone();
    let change = move |event| {
        let typed = event_target_value(&event);
        let value = match &inner {
            // The usual message would quote what was typed.
            Editor::Number(style) => number_text::parse(style, &typed)
                .map_err(|_| "this is not a number that the field can hold".to_owned()),
            _ => Ok(typed.into()),
        };
        bound.set_or_refuse(value, problem);
    };
    view! {
        <input
            type="password"
            autocomplete="off"
            aria-label=name
            readonly=bound.read_only
            prop:value=move || bound.text()
            on:change=change
        />
    }
    .into_any()
}

fn color(name: String, bound: Bound, problem: Problem) -> AnyView {
    let byte =
        move |channel: usize| (bound.value.read()[channel].as_f64().unwrap_or(0.0) * 255.0).round() as u8;
    let hex = move || format!("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2));
    let pick = move |event| {
        let bits = u32::from_str_radix(event_target_value(&event).trim_start_matches('#'), 16).unwrap_or(0);
        let [_, rgb @ ..] = bits.to_be_bytes();
        // Four decimals tell the 256 levels apart, and keep the launch readable.
        let rgb = rgb.map(|byte| Json::from((f64::from(byte) / 255.0 * 1e4).round() / 1e4));
        let alpha = bound.value.get_untracked().get(ALPHA).cloned();
        bound.set.run(rgb.into_iter().chain(alpha).collect());
    };

    let has_alpha = bound.value.read_untracked().get(ALPHA).is_some();
    let opacity = has_alpha.then(|| {
        let style =
            NumberStyle { limits: [0.0, 1.0], has_slider: true, is_single: true, ..Default::default() };
        let alpha = bound.part(&Part::new(ALPHA as u32, "", Editor::Other));
        number::view(style, format!("{name} opacity"), alpha, problem)
    });
    view! {
        <input type="color" aria-label=name disabled=bound.read_only prop:value=hex on:input=pick />
        <code class="dim">{hex}</code>
        {opacity}
    }
    .into_any()
}

/// A vector's components, side by side.
fn components(parts: &[Part], name: &str, bound: Bound, problem: Problem) -> AnyView {
    let component = |part: &Part| {
        let editor = inline(&part.editor, format!("{name} {}", part.label), bound.part(part), problem);
        view! { <div>{editor}</div> }
    };
    view! { <div class="components">{parts.iter().map(component).collect_view()}</div> }.into_any()
}

/// A struct's members or a matrix's rows, a line each.
fn members(parts: &[Part], heading: Line, bound: Bound) -> AnyView {
    let name = heading.name.clone();
    let member = |part: &Part| {
        let editor = line(&part.editor, Line::new(&part.label).within(&name), bound.part(part));
        described(part.tooltip.clone(), editor)
    };
    let members = parts.iter().map(member).collect_view();
    let remark = move || bound.value.read().is_null().then(|| view! { <span class="dim">"null"</span> });
    view! {
        {heading.around(remark.into_any())}
        <div class="parts" role="group" aria-label=name>{members}</div>
    }
    .into_any()
}

/// A box to tick, and the value's own line while there is one.
fn optional(editor: &Editor, blank: Json, heading: Line, bound: Bound) -> AnyView {
    let name = heading.name.clone();
    let has_value = Bound {
        read_only: bound.read_only,
        ..Bound::new(
            move || (!bound.value.read().is_null()).into(),
            move |ticked| bound.set.run(if ticked == true { blank.clone() } else { Json::Null }),
        )
    };
    let tick = checkbox(format!("{name} has a value"), has_value);
    let editor = editor.clone();
    let value = move || {
        let inner = || line(&editor, Line::new("value").within(&name), bound);
        (has_value.value.get() == true).then(|| view! { <div class="parts">{untrack(inner)}</div> })
    };
    view! { {heading.around(tick)} {value} }.into_any()
}

fn list(item: &Editor, blank: Json, heading: Line, bound: Bound) -> AnyView {
    let name = heading.name.clone();
    let length = Memo::new(move |_| bound.value.read().as_array().map_or(0, Vec::len) as u32);
    let add = move || edit_items(bound, |items| items.push(blank.clone()));
    let add_button = (!bound.read_only).then(|| icon_button(icons::PLUS, format!("Add to {name}"), add));
    let tools =
        view! { <span class="dim">{move || words::count(length.get().into(), "item")}</span> {add_button} };

    let row = {
        let item = item.clone();
        let name = name.clone();
        move |index: u32| list_item(&item, index, &name, bound)
    };
    view! {
        {heading.around(tools.into_any())}
        <div class="parts" role="group" aria-label=name>
            <For each=move || 0..length.get() key=|index| *index children=row />
        </div>
    }
    .into_any()
}

fn list_item(editor: &Editor, index: u32, list_name: &str, list: Bound) -> AnyView {
    let part = Part::new(index, format!("[{index}]"), editor.clone());
    let mut item_line = Line::new(&part.label).within(list_name);
    if !list.read_only {
        let remove = move || {
            edit_items(list, |items| {
                // A second click may come before the row has gone.
                if (index as usize) < items.len() {
                    items.remove(index as usize);
                }
            });
        };
        let button = icon_button(icons::CLOSE, format!("Remove {}", item_line.name), remove);
        item_line = item_line.with_button(button);
    }
    line(editor, item_line, list.part(&part))
}

fn edit_items(list: Bound, change: impl FnOnce(&mut Vec<Json>)) {
    let mut items = list.value.read_untracked().as_array().cloned().unwrap_or_default();
    change(&mut items);
    list.set.run(items.into());
}
