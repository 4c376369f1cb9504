//! The open exercise: its text, and grading the answer in the editor.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::count;
use warpscope_protocol::lessons::{Exercise, Flaw, Grade, Grading, Text};

use super::{OPEN, course, progress};
use crate::shell::{self, Command, Dock, Notice, Tab};
use crate::state::{DebugTarget, MemoryCell, Tone, app};
use crate::widgets::{grouped, icon, icons, prose};
use crate::{editor, engine};

static GRADING: LazyLock<RwSignal<Option<Grading>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&GRADING);
    Effect::new(|| {
        app().opened.track();
        GRADING.set(None);
    });
    Tab::new(Dock::Left, 0, "Exercise", || || OPEN.get().map(|open| view(&open.1)))
        .when(|| OPEN.read().is_some())
        .add();
    Command::new("Grade the exercise", grade).enabled(|| OPEN.read().is_some()).add();
}

fn grade() {
    let app = app();
    let Some(open) = OPEN.get_untracked() else { return };
    crate::running::stop();
    GRADING.set(None);
    app.say(Tone::Plain, "Grading…");
    let (answer, opened) = (app.project.read_untracked().files.clone(), app.opened.get_untracked());
    spawn_local(async move {
        let reply = engine::job("Grading", Grade { exercise: open.0.clone(), answer: answer.clone() }).await;
        let Ok(grading) = reply.map_err(|failure| app.say_failure(&failure)) else { return };
        if grading.flaw.is_none() {
            progress::pass(&open.1);
        }
        if opened != app.opened.get_untracked() {
            return;
        }
        match &grading.flaw {
            None => {
                app.say(Tone::Good, format!("Passed {}", open.1.title));
                crate::check::show_findings(Vec::new());
            }
            Some(flaw) => {
                app.say(Tone::Error, format!("Not passed: {}", flaw.message.replace('`', "")));
                if answer == app.project.read_untracked().files {
                    show(flaw, open.1.launch(grading.passed.len()));
                }
            }
        }
        GRADING.set(Some(grading));
    });
}

/// Makes the input that failed the project's launch, and opens the debugger where it went wrong.
fn show(flaw: &Flaw, launch: String) {
    app().edit(|project| project.launch.text = launch);
    crate::check::show_findings(flaw.findings.clone());
    app().finding.set(flaw.findings.iter().find(|it| it.moment == flaw.moment).cloned());
    flaw.span.inspect(|span| editor::reveal(*span));
    let cell = flaw.cell.clone().map(|(buffer, offset)| MemoryCell { buffer, offset });
    if let Some(target) = flaw.moment.map(DebugTarget::At).or(cell.map(DebugTarget::LastWrite)) {
        app().debug(target);
    }
}

fn view(exercise: &Exercise) -> AnyView {
    let is_hint =
        |text: &Text| matches!(text, Text::Heading(title) if title.to_lowercase().starts_with("hint"));
    let sections = exercise.text.chunk_by(|_, next| !matches!(next, Text::Heading(_))).map(|section| match section {
        [heading @ Text::Heading(title), rest @ ..] if is_hint(heading) => {
            view! { <details><summary>{title.clone()}</summary> {rest.iter().map(paragraph).collect_view()}</details> }.into_any()
        }
        _ => section.iter().map(paragraph).collect_view().into_any(),
    });
    let (number, next) = course::place(exercise).unzip();
    let title = number.map_or(exercise.title.clone(), |number| format!("{number}. {}", exercise.title));
    let model = exercise.model.as_ref().filter(|_| progress::has_passed(exercise)).map(|model| {
        view! { <details><summary>"A model answer"</summary> <pre tabindex="0">{model.text.clone()}</pre></details> }
    });
    let (inputs, next, starter) = (exercise.settings.inputs.len(), next.flatten(), exercise.starter.clone());
    view! {
        <article class="exercise scroll" tabindex="0"><h2>{title}</h2> {sections.collect_view()} {model}</article>
        <div class="grading">
            <div class="row">
                <button class="primary" on:click=|_| grade()>"Grade"</button>
                <span class="spacer"></span>
                <button class="quiet" on:click=move |_| start_over(starter.clone())>{icon(icons::RESET)} "Start over"</button>
            </div>
            <div aria-live="polite">{move || GRADING.get().map(|grading| verdict(&grading, inputs, next.clone()))}</div>
        </div>
    }
    .into_any()
}

fn paragraph(text: &Text) -> AnyView {
    match text {
        Text::Heading(text) => view! { <h3>{prose(text)}</h3> }.into_any(),
        Text::Paragraph(text) => view! { <p>{prose(text)}</p> }.into_any(),
        Text::Item(text) => view! { <p class="item">{prose(text)}</p> }.into_any(),
        Text::Code(text) => view! { <pre tabindex="0">{text.clone()}</pre> }.into_any(),
    }
}

fn start_over(starter: String) {
    let opened = app().opened.get_untracked();
    let replace = move |text: String| {
        let mut old = String::new();
        if opened == app().opened.get_untracked() {
            app().edit(|project| old = std::mem::replace(&mut project.files[0].text, text));
        }
        old
    };
    let old = replace(starter);
    GRADING.set(None);
    shell::notify(
        Notice::new("exercise", Tone::Plain, "The exercise is back at its start.")
            .action("Undo", move || _ = replace(old.clone())),
    );
}

fn verdict(grading: &Grading, inputs: usize, next: Option<String>) -> AnyView {
    let Some(flaw) = &grading.flaw else {
        let (used, budget) =
            grading.passed.iter().fold((0, 0), |sums, it| (sums.0 + it.accesses, sums.1 + it.budget));
        let text = format!(
            "Right on {}, with no findings and {} buffer accesses of the {} allowed.",
            count(inputs as u64, "input"),
            grouped(used),
            grouped(budget)
        );
        let next = next.map(|next| view! { <button on:click=move |_| super::open(&next)>"Next lesson" {icon(icons::CHEVRON_RIGHT)}</button> });
        return view! { <div class="verdict passed"><b>{icon(icons::CHECK)} " Passed"</b> <p>{text}</p> {next}</div> }.into_any();
    };
    view! {
        <div class="verdict failed">
            <b>{icon(icons::ERROR)} {format!(" Failed on input {} of {inputs}", grading.passed.len() + 1)}</b>
            <p>{prose(&flaw.message)}</p>
            {flaw.help.as_ref().map(|help| view! { <p class="dim">{prose(help)}</p> })}
        </div>
    }
    .into_any()
}
