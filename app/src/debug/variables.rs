//! What the followed thread sees, as a tree: watches, variables, fields, and what has been printed.

use std::collections::BTreeSet;

use leptos::prelude::*;
use warpscope_base::machine::Variable;
use warpscope_base::value::Value;
use warpscope_protocol::debug::Evaluated;

use super::inputs::prompt;
use super::session;
use crate::run::state;
use crate::state::app;
use crate::widgets::{icon_button, icons, prose};

/// The paths of the values that are unfolded, which stay so from step to step.
type Unfolded = RwSignal<BTreeSet<String>>;

fn tree(name: &str, path: String, value: &Value, unfolded: Unfolded) -> AnyView {
    let line = view! { <span class="name">{name.to_owned()}</span> " = " {value.to_string()} };
    let Value::Composite { parts, total, .. } = value else {
        return view! { <div class="leaf">{line}</div> }.into_any();
    };
    let is_open = unfolded.read().contains(&path);
    let children = is_open.then(|| {
        let left_out = (*total as usize).saturating_sub(parts.len());
        let more = (left_out > 0).then(|| format!("… and {left_out} more"));
        let parts = parts.iter().map(|(name, part)| tree(name, format!("{path}{name}"), part, unfolded));
        view! { <div class="parts">{parts.collect_view()} {more}</div> }
    });
    let toggle = move |_| {
        if is_open {
            unfolded.write().remove(&path);
        } else {
            unfolded.write().insert(path.clone());
        }
    };
    view! {
        <div>
            <button class="link" aria-expanded=is_open.to_string() on:click=toggle>{if is_open { "▾" } else { "▸" }}<span>{line}</span></button>
            {children}
        </div>
    }
    .into_any()
}

fn section(title: String, items: Vec<AnyView>) -> Option<AnyView> {
    (!items.is_empty()).then(|| view! { <h3>{title}</h3> {items} }.into_any())
}

fn watch(text: String, result: &Result<Evaluated, String>, unfolded: Unfolded) -> AnyView {
    let value = match result {
        Ok(evaluated) => tree(&text, text.clone(), &evaluated.value, unfolded),
        Err(problem) => view! {
            <div class="leaf"><span class="name">{text.clone()}</span> ": " <span class="dim">{prose(problem)}</span></div>
        }
        .into_any(),
    };
    let cell = result.as_ref().ok().and_then(|evaluated| evaluated.cell);
    let history = cell.map(
        |cell| view! { <button class="link" on:click=move |_| session::show_cell(cell)>"History"</button> },
    );
    let remove =
        icon_button(icons::CLOSE, format!("Remove the watch {text}"), move || session::remove_watch(&text));
    view! { <div class="watch">{value} {history} {remove}</div> }.into_any()
}

pub fn view() -> AnyView {
    let unfolded = Unfolded::default();
    let content = move || {
        let here = state().here.get()?;
        let watches = app().watches.get_untracked().into_iter().zip(&here.watches);
        let watches = watches.map(|(text, result)| watch(text, result, unfolded));
        let variable = |Variable { name, value }: &Variable| tree(name, name.clone(), value, unfolded);
        let printed = |line: &String| view! { <div class="leaf">{line.clone()}</div> }.into_any();
        let function = here.calls.get(state().call.get_untracked()).map_or("", |call| &call.function);
        let sections = [
            section("Watches".into(), watches.collect()),
            section(format!("In {function}"), here.locals.iter().map(variable).collect()),
            section("Fields and globals".into(), here.globals.iter().map(variable).collect()),
            section("Printed so far".into(), here.log.iter().map(printed).collect()),
        ];
        Some(sections.into_iter().collect_view())
    };
    view! {
        <div class="toolbar debug-tools">
            <span class="spacer dim">{|| session::here(|here| format!("What {} sees", here.who))}</span>
            {prompt("Add a watch expression", "Watch, such as tile[t + 1]", session::add_watch)}
        </div>
        <div class="scroll debug-tree" tabindex="0">{content}</div>
    }
    .into_any()
}
