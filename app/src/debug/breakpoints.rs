//! Setting breakpoints in the gutter, their conditions, and the list of them and of watchpoints.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use warpscope_base::source::{FileId, Project, Sources};
use warpscope_protocol::debug::stops::{code_line, moved_line};
use warpscope_protocol::debug::{Breakpoint, Line, Watchpoint};

use crate::editor::{self, Decoration};
use crate::run::{self, state};
use crate::shell::{self, Command, Slot};
use crate::state::app;
use crate::widgets::{Dialog, empty, icon_button, icons, prose};

/// The dialog for a breakpoint's condition and threads.
#[derive(Default)]
struct Editing {
    is_open: RwSignal<bool>,
    line: RwSignal<Option<Line>>,
}

static EDITING: LazyLock<Editing> = LazyLock::new(Editing::default);

fn find(line: Line) -> Option<Breakpoint> {
    app().breakpoints.read_untracked().iter().find(|breakpoint| breakpoint.line == line).cloned()
}

fn replace(line: Line, breakpoint: Option<Breakpoint>) {
    let breakpoints = &mut *app().breakpoints.write();
    breakpoints.retain(|breakpoint| breakpoint.line != line);
    breakpoints.extend(breakpoint);
    breakpoints.sort_by_key(|breakpoint| breakpoint.line);
}

/// Does something to the breakpoint that a line stands for: its own if it has one, else one on the next statement.
fn act_on(file: FileId, number: u32, act: fn(Line)) {
    if file == FileId::LAUNCH {
        return;
    }
    let clicked = Line { file, number };
    let line =
        if find(clicked).is_some() { clicked } else { code_line(&app().sources.read_untracked(), clicked) };
    act(line);
}

fn act_at_cursor(act: fn(Line)) {
    if let Some((file, number)) = app().line.get_untracked() {
        act_on(file, number, act);
    }
}

fn toggle(line: Line) {
    let new = if find(line).is_some() { None } else { Some(Breakpoint::at(line)) };
    replace(line, new);
}

fn edit(line: Line) {
    EDITING.line.set(Some(line));
    EDITING.is_open.set(true);
}

fn follow_edits() {
    Effect::new(|before: Option<(u32, Arc<Project>)>| {
        let opened = app().opened.get_untracked();
        let project = app().project.get();
        // Opening another project is no edit.
        if let Some((opened_before, old)) = before
            && opened_before == opened
        {
            move_breakpoints(&old, &project);
        }
        (opened, project)
    });
}

fn move_breakpoints(old: &Project, new: &Project) {
    let follow =
        |breakpoint: Breakpoint| Some(Breakpoint { line: moved(breakpoint.line, old, new)?, ..breakpoint });
    let mut breakpoints: Vec<_> = app().breakpoints.get_untracked().into_iter().filter_map(follow).collect();
    breakpoints.dedup_by_key(|breakpoint| breakpoint.line);
    if breakpoints != *app().breakpoints.read_untracked() {
        app().breakpoints.set(breakpoints);
    }
}

/// Where a line is after an edit. `None` once its file has been removed.
fn moved(line: Line, old: &Project, new: &Project) -> Option<Line> {
    let index = usize::from(line.file.0);
    let Some(file) = old.files.get(index) else {
        // The library's files are numbered after the project's own.
        return Some(Line { file: FileId((index - old.files.len() + new.files.len()) as u16), ..line });
    };
    let index = match new.files.iter().position(|now| now.name == file.name) {
        Some(index) => index,
        // No file has been removed, so it has been renamed.
        None if old.files.len() == new.files.len() => index,
        None => return None,
    };
    Some(Line {
        file: FileId(index as u16),
        number: moved_line(&file.text, &new.files[index].text, line.number),
    })
}

/// " when i > 3 in threads 0-7", or nothing.
fn rules(breakpoint: &Breakpoint) -> String {
    let rules = [("when", &breakpoint.condition), ("in threads", &breakpoint.threads)];
    rules.iter().filter(|(_, text)| !text.is_empty()).map(|(word, text)| format!(" {word} {text}")).collect()
}

fn glyph(breakpoint: &Breakpoint) -> Decoration {
    let class =
        if rules(breakpoint).is_empty() { "debug-breakpoint" } else { "debug-breakpoint conditional" };
    let Line { file, number } = breakpoint.line;
    Decoration::line(file, number).glyph(class, "Breakpoint. Right-click for a condition or threads.")
}

pub fn install() {
    LazyLock::force(&EDITING);
    follow_edits();
    editor::on_gutter_click(|file, click| {
        act_on(file, click.line, if click.is_secondary { edit } else { toggle })
    });
    Command::new("Toggle a breakpoint", || act_at_cursor(toggle)).keys("F9").add();
    Command::new("Edit a breakpoint's condition…", || act_at_cursor(edit)).keys("Shift+F9").add();
    editor::decorate(|| app().breakpoints.read().iter().map(glyph).collect());
    shell::add(Slot::Overlay, 10, || {
        view! { <Dialog title="Breakpoint" open=EDITING.is_open>{EDITING.line.get_untracked().map(form)}</Dialog> }
    });
}

fn form(line: Line) -> AnyView {
    let Breakpoint { condition, threads, .. } = find(line).unwrap_or_else(|| Breakpoint::at(line));
    let condition = RwSignal::new(condition);
    let threads = RwSignal::new(threads);
    let typed = move || Breakpoint {
        line,
        condition: condition.read().trim().into(),
        threads: threads.read().trim().into(),
    };
    let close = move |breakpoint| {
        replace(line, breakpoint);
        EDITING.is_open.set(false);
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        close(Some(untrack(typed)));
    };
    view! {
        <form class="stack labels-above" on:submit=submit>
            <code>{format!("{}: {}", line.number, line.text(&app().sources.read_untracked()).trim())}</code>
            <label>"Condition" <input autofocus placeholder="always, or such as: stride < 8 && tile[t] > 100" bind:value=condition /></label>
            <label>"Threads" <input placeholder="all, or such as: 5, 32-63, (4, 2)" bind:value=threads /></label>
            <span class="error">{move || typed().problem().map(|problem| prose(&problem))}</span>
            <div class="row">
                <button type="button" on:click=move |_| close(None)>"Remove"</button>
                <span class="spacer"></span>
                <button class="primary" disabled=move || typed().problem().is_some()>"Set breakpoint"</button>
            </div>
        </form>
    }
    .into_any()
}

fn breakpoint_item(breakpoint: &Breakpoint, sources: &Sources) -> AnyView {
    let line = breakpoint.line;
    let span = sources.line_span(line.file, line.number);
    view! {
        <li class="row">
            <button class="link" on:click=move |_| editor::reveal(span)>
                {format!("{}, line {}", sources.file(line.file).name, line.number)}
            </button>
            <code>{rules(breakpoint)}</code>
            <code class="dim spacer">{sources.text(span).trim().to_owned()}</code>
            <button class="quiet" on:click=move |_| edit(line)>"Condition…"</button>
            {icon_button(icons::TRASH, format!("Remove the breakpoint on line {}", line.number), move || replace(line, None))}
        </li>
    }
    .into_any()
}

fn change_watchpoints(change: impl FnOnce(&mut Vec<Watchpoint>)) {
    run::intend(|controller| controller.change_watchpoints(change));
}

fn watchpoint_item(index: usize, watchpoint: &Watchpoint) -> AnyView {
    let toggle_reads = move |_| change_watchpoints(|all| all[index].on_read = !all[index].on_read);
    let remove = move || {
        change_watchpoints(|all| {
            all.remove(index);
        });
    };
    view! {
        <li class="row">
            <span class="spacer">"Writes to " <code>{watchpoint.name.clone()}</code></span>
            <label class="row"><input type="checkbox" checked=watchpoint.on_read on:change=toggle_reads /> "and reads"</label>
            {icon_button(icons::TRASH, format!("Remove the watchpoint on {}", watchpoint.name), remove)}
        </li>
    }
    .into_any()
}

fn list() -> AnyView {
    let breakpoints = app().breakpoints.get();
    let watchpoints = state().watchpoints.get();
    let sources = app().sources.get();
    if breakpoints.is_empty() && watchpoints.is_empty() {
        return empty(
            "Click left of a line number for a breakpoint, and right-click for a condition. A memory cell's history offers a watchpoint.",
        );
    }
    let breakpoints = breakpoints.iter().map(|breakpoint| breakpoint_item(breakpoint, &sources));
    let watchpoints =
        watchpoints.iter().enumerate().map(|(index, watchpoint)| watchpoint_item(index, watchpoint));
    view! { <ul class="debug-list scroll">{breakpoints.collect_view()} {watchpoints.collect_view()}</ul> }
        .into_any()
}

pub fn view() -> AnyView {
    list.into_any()
}
