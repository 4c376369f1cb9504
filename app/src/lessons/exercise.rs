//! The open exercise: its text, and grading the answer in the editor.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::words::count;
use warpscope_protocol::lessons::{Exercise, Flaw, Grade, Grading};

use super::current::{Lesson, OPEN};
use super::{course, opening, progress};
use crate::notices::{self, Notice};
use crate::run::{self, Bookmark, Claim, Stamped};
use crate::shell::{Command, Dock, Tab};
use crate::state::{Status, Tone, app};
use crate::widgets::{grouped, icon, icons, markdown, prose};
use crate::{editor, projects};

static GRADING: LazyLock<RwSignal<Option<Stamped<Grading>>>> = LazyLock::new(RwSignal::default);

pub fn install() {
    LazyLock::force(&GRADING);
    Effect::new(|| {
        app().opened.track();
        GRADING.set(None);
    });
    Tab::new(Dock::Left, 0, "Exercise", || || OPEN.get().map(|open| view(&open.exercise)))
        .when(|| OPEN.read().is_some())
        .add();
    Command::new("Grade the exercise", grade).enabled(|| OPEN.read().is_some()).add();
}

fn grade() {
    let Some(open) = OPEN.get_untracked() else { return };
    let claim = Claim::Program(run::intend(|controller| {
        controller.hold();
        controller.now().start
    }));
    GRADING.set(None);
    app().say(Tone::Plain, "Grading…");
    let question =
        Grade { exercise: open.text.clone(), answer: app().project.read_untracked().files.clone() };
    spawn_local(async move {
        let grading = match run::errand("Grading", question).await {
            Ok(grading) => grading,
            Err(failure) => return app().say_failure(&failure),
        };
        let status = match &grading.flaw {
            None => Status::new(Tone::Good, format!("Passed {}", open.exercise.title)),
            Some(flaw) => Status::new(Tone::Error, format!("Not passed: {}", flaw.message.replace('`', ""))),
        };
        app().show_status(status.as_verdict(claim, "graded"));
        match &grading.flaw {
            None => progress::pass(&open.exercise),
            // The answer has been edited meanwhile, so the flaw's places are no longer its.
            Some(_) if untrack(|| run::state().change_since(claim)).is_some() => {}
            Some(flaw) => show(flaw, open.exercise.launch(grading.passed.len())),
        }
        GRADING.set(Some(Stamped { value: grading, claim }));
    });
}

/// Makes the input that failed the project's launch, and opens the debugger where it went wrong.
fn show(flaw: &Flaw, launch: String) {
    app().edit(|project| project.launch.text = launch);
    let worst = flaw.findings.iter().find(|finding| finding.moment == flaw.moment);
    let schedule = worst.and_then(|finding| finding.schedule);
    app().finding.set(worst.cloned());
    if let Some(span) = flaw.span {
        editor::reveal(span);
    }
    run::intend(|controller| {
        controller.take_findings(flaw.findings.clone());
        let graded = controller.start();
        match (flaw.moment, flaw.cell.clone()) {
            (Some(moment), _) => controller.debug_at(Bookmark::simulated(graded, schedule, moment)),
            (None, Some((output, offset))) => controller.find_writer(output, offset, Some(graded)),
            (None, None) => {}
        }
    });
}

/// The exercise's text. A section whose heading starts with "Hint" is folded.
fn sections(text: &str) -> Vec<AnyView> {
    let mut sections = Vec::new();
    let mut blocks = markdown::blocks(text).into_iter().peekable();
    while let Some(block) = blocks.next() {
        match block.heading {
            Some(title) if title.to_lowercase().starts_with("hint") => {
                let mut hint = Vec::new();
                while let Some(paragraph) = blocks.next_if(|block| block.heading.is_none()) {
                    hint.push(paragraph.view);
                }
                sections.push(view! { <details><summary>{title}</summary> {hint}</details> }.into_any());
            }
            _ => sections.push(block.view),
        }
    }
    sections
}

/// Shown once the exercise has been passed.
fn model_answer(exercise: &Exercise) -> Option<AnyView> {
    let text = exercise.model.as_ref()?.text.clone();
    if !progress::has_passed(exercise) {
        return None;
    }
    Some(
        view! { <details><summary>"A model answer"</summary> <pre tabindex="0">{text}</pre></details> }
            .into_any(),
    )
}

fn view(exercise: &Exercise) -> AnyView {
    let place = course::place(exercise);
    let title = match &place {
        Some(place) => format!("{}. {}", place.number, exercise.title),
        None => exercise.title.clone(),
    };
    let next = place.and_then(|place| place.next);
    let inputs = exercise.settings.inputs.len();
    view! {
        <article class="exercise scroll" tabindex="0"><h2>{title}</h2> {sections(&exercise.text)} {model_answer(exercise)}</article>
        <div class="grading">
            <div class="row">
                <button class="primary" on:click=|_| grade()>"Grade"</button>
                <span class="spacer"></span>
                <button class="quiet" on:click=|_| start_over()>{icon(icons::RESET)} "Start over"</button>
            </div>
            <div aria-live="polite">{move || GRADING.get().map(|grading| verdict(&grading, inputs, next.clone()))}</div>
        </div>
    }
    .into_any()
}

fn start_over() {
    let Some(lesson) = OPEN.get_untracked() else { return };
    let starter = lesson.exercise.starter.clone();
    replace_answer(lesson, starter, "The exercise is back at its start.");
}

/// In the open project, with an Undo that brings the last answer back whatever is open by then.
fn replace_answer(lesson: Arc<Lesson>, text: String, message: &'static str) {
    let mut old = String::new();
    app().edit(|project| old = std::mem::replace(&mut project.files[0].text, text));
    GRADING.set(None);
    let opened = app().opened.get_untracked();
    let id = projects::saved_id();
    let undo = move || {
        let lesson = lesson.clone();
        let old = old.clone();
        let id = id.clone();
        spawn_local(async move {
            if opened != app().opened.get_untracked() {
                reopen(&lesson, id).await;
            }
            progress::keep_draft(&lesson.exercise, &old);
            // What has been typed since the start gets an Undo of its own.
            if app().project.read_untracked().files[0].text == lesson.exercise.starter {
                app().edit(|project| project.files[0].text = old);
            } else {
                replace_answer(lesson, old, "Your other answer is back.");
            }
        });
    };
    notices::notify(Notice::new("start-over", Tone::Plain, message).action("Undo", undo));
}

async fn reopen(lesson: &Lesson, id: Option<String>) {
    let is_open = match id {
        Some(id) => projects::open_saved(id).await.is_ok(),
        None => false,
    };
    if !is_open {
        opening::open(lesson);
    }
}

fn verdict(
    Stamped { value: grading, claim }: &Stamped<Grading>,
    inputs: usize,
    next: Option<Arc<Lesson>>,
) -> AnyView {
    if let Some(change) = run::state().change_since(*claim) {
        // What was wrong still helps while it is being put right.
        let flaw =
            grading.flaw.as_ref().map(|flaw| view! { <p class="dim">"It was: " {prose(&flaw.message)}</p> });
        return view! { <div class="verdict"><p>{format!("{}.", change.since_it_was("graded"))}</p> {flaw}</div> }.into_any();
    }
    let Some(flaw) = &grading.flaw else {
        let used = grading.passed.iter().map(|score| score.accesses).sum();
        let budget = grading.passed.iter().map(|score| score.budget).sum();
        let text = format!(
            "Right on {}, with no findings and {} buffer accesses of the {} allowed.",
            count(inputs as u64, "input"),
            grouped(used),
            grouped(budget)
        );
        let next = next.map(|next| view! { <button on:click=move |_| opening::open(&next)>"Next lesson" {icon(icons::CHEVRON_RIGHT)}</button> });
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
