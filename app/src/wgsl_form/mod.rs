//! A WGSL launch as a form: defines, overrides, uniforms, buffers and dispatches. Each control edits the launch file.

mod defines;
mod dispatches;
mod form;
mod playing;
mod resources;
mod values;

use leptos::prelude::*;
use warpscope_base::reflection::Reflection;

use self::form::Form;
use self::playing::Playing;
use crate::state::app;
use crate::{pictures, widgets};

pub fn view() -> AnyView {
    // While the shader or its launch is being typed, the form stays as it last was.
    let reflection = Memo::new(|last: Option<&Option<Reflection>>| {
        app().analysis.read().reflection.clone().or(last.cloned().flatten())
    });
    let form = Form::new();
    let playing = Playing::follow(form);
    let sections = move || match (reflection.get(), playing.get()) {
        (Some(reflection), playing) => vec![untrack(|| sections(form, &playing, &reflection))],
        (None, _) => vec![widgets::empty("The controls appear when the shader compiles.")],
    };

    let assumed = Memo::new(|_| app().analysis.read().assumptions.clone());
    let assumptions = move || {
        let item = |sentence: &String| view! { <li>{widgets::prose(sentence)}</li> };
        let items = assumed.get().iter().map(item).collect_view();
        (!items.is_empty()).then(|| section("Assumed", view! { <ul class="dim">{items}</ul> }.into_any()))
    };
    let has_picture = Memo::new(|_| pictures::has_any());
    let transport =
        move || (!has_picture.get()).then(|| view! { <div class="row">{pictures::transport()}</div> });
    view! { <div class="panel">{transport} {defines_section(form)} {sections} {assumptions}</div> }.into_any()
}

/// It is there also while the shader does not compile, since a missing define may be why.
fn defines_section(form: Form) -> impl IntoView {
    let controls = defines::controls(form);
    let has_any = Memo::new(move |_| !controls.read().is_empty());
    let lines = move || {
        let line = move |control| defines::line(form, control);
        view! { <For each=move || controls.get() key=Clone::clone children=line /> }.into_any()
    };
    move || has_any.get().then(|| section("Defines", lines()))
}

fn sections(form: Form, playing: &Playing, reflection: &Reflection) -> AnyView {
    let (uniforms, others): (Vec<_>, Vec<_>) =
        reflection.resources.iter().partition(|variable| values::is_edited_as_value(variable));
    let buffers = resources::lines(form, reflection, &others);
    let overrides =
        reflection.overrides.iter().map(|constant| values::override_line(form, constant)).collect();
    let uniforms =
        uniforms.into_iter().filter_map(|variable| values::uniform_line(form, playing, variable)).collect();

    let unless_empty =
        |title, lines: Vec<AnyView>| (!lines.is_empty()).then(|| section(title, lines.into_any()));
    view! {
        {unless_empty("Overrides", overrides)}
        {unless_empty("Uniforms", uniforms)}
        {unless_empty("Buffers", buffers)}
        {section("Dispatches", dispatches::view(form, reflection))}
    }
    .into_any()
}

fn section(title: &'static str, inner: AnyView) -> AnyView {
    view! { <details open><summary>{title}</summary> {inner}</details> }.into_any()
}
