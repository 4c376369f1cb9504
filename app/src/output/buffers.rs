//! The run's buffers and fields. A table reads only the rows in view.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::driver::Section;
use warpscope_base::source::Language;
use warpscope_base::words::count;
use warpscope_protocol::run::{OutputInfo, ReadOutput};

use super::heatmap;
use super::shape::{Rows, Shape};
use crate::state::{MemoryCell, app};
use crate::widgets::{self, Table, TableCell};
use crate::{engine, run};

/// Stands for the fields among the buffers' names, none of which has a space.
const FIELDS: &str = "All fields";
/// Rows that are read beyond those in view, each way.
const SPARE_ROWS: usize = 64;

/// What the user picked. It outlives the view, and a new run.
#[derive(Clone, Copy)]
pub struct Choices {
    name: RwSignal<String>,
    is_heatmap: RwSignal<bool>,
}

impl Choices {
    pub fn new() -> Self {
        let name = RwSignal::<String>::default();
        Effect::new(move || _ = app().cell.get().map(|cell| name.set(cell.buffer)));
        Self { name, is_heatmap: RwSignal::default() }
    }
}

fn is_field(output: &OutputInfo) -> bool {
    output.section == Section::Field || output.ty.is_none()
}

pub fn view(choices: Choices) -> AnyView {
    let outputs = move || run::state().report().map(|report| report.outputs.clone()).unwrap_or_default();
    let names = Memo::new(move |_| {
        let (fields, mut buffers): (Vec<_>, Vec<_>) = outputs().into_iter().partition(is_field);
        buffers.sort_by_key(|it| it.section == Section::Input);
        buffers.into_iter().map(|it| it.name).chain(fields.first().map(|_| FIELDS.into())).collect::<Vec<_>>()
    });
    let shown = Memo::new(move |_| {
        let names = names.read();
        names.iter().find(|&it| *it == *choices.name.read()).or(names.first()).cloned()
    });
    let shape = Memo::new(move |_| {
        outputs().iter().find(|it| Some(&it.name) == shown.read().as_ref()).and_then(Shape::of).map(Arc::new)
    });
    let chip = move |name: String| {
        let name = StoredValue::new(name);
        view! {
            <button
                class="quiet"
                aria-pressed=move || (shown.get() == Some(name.get_value())).to_string()
                on:click=move |_| choices.name.set(name.get_value())
            >
                {name.get_value()}
            </button>
        }
    };
    let has_run = Memo::new(move |_| run::state().report().is_some());
    let body = move || match (shape.get(), shown.read().is_some(), has_run.get()) {
        (Some(shape), ..) => untrack(|| buffer(shape, choices.is_heatmap)),
        (None, true, _) => untrack(fields),
        (None, false, true) => widgets::empty("This program has no buffers."),
        (None, false, false) => widgets::empty("Press Run, or Ctrl+Enter, to see the buffers."),
    };
    view! {
        {assumptions()}
        <div class="toolbar chips" role="group" aria-label="Buffers" hidden=move || names.read().is_empty()>
            {move || names.get().into_iter().map(chip).collect_view()}
        </div>
        {body}
    }
    .into_any()
}

fn assumptions() -> AnyView {
    let is_script = || app().language.get() == Some(Language::Script);
    // A script's files are read as it runs.
    let sentences = Memo::new(move |_| match is_script() {
        true => run::state().report().map_or(Vec::new(), |report| report.assumptions.clone()),
        false => app().analysis.read().assumptions.clone(),
    });
    let summary = move || match sentences.read().len() as u64 {
        notes if is_script() => format!("{} on its data files", count(notes, "note")),
        defaults => format!("The launch leaves something out: {} taken", count(defaults, "default")),
    };
    let item = |sentence: &String| view! { <li>{widgets::prose(sentence)}</li> };
    view! {
        <details class="assumptions" hidden=move || sentences.read().is_empty()>
            <summary>{summary}</summary>
            <ul>{move || sentences.read().iter().map(item).collect_view()}</ul>
        </details>
    }
    .into_any()
}

fn fields() -> AnyView {
    let row = |field: &OutputInfo| {
        let text = field.value.as_ref().map(|it| it.to_string()).unwrap_or_default();
        let text = match text.char_indices().nth(400) {
            _ if crate::fields::settings::is_secret(&field.name) => "hidden".into(),
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        };
        view! { <tr><th scope="row">{field.name.clone()}</th><td>{text}</td></tr> }
    };
    let rows = move || {
        run::state()
            .report()
            .map(|report| report.outputs.iter().filter(|output| is_field(output)).map(row).collect_view())
    };
    view! {
        <div class="scroll" tabindex="0">
            <table class="data fields" aria-label="Fields"><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}

fn buffer(shape: Arc<Shape>, is_heatmap: RwSignal<bool>) -> AnyView {
    let app = app();
    let is_script = app.language.get_untracked() == Some(Language::Script);
    let (description, name) = (shape.describe(is_script), shape.name.clone());
    let shape = StoredValue::new(shape);
    // The selected scalar. It follows the page's selected cell, and tells apart the channels of one texel.
    let selected = RwSignal::new(None::<u32>);
    Effect::new(move || {
        let shape = shape.get_value();
        let offset = app.cell.get().filter(|it| it.buffer == shape.name).map(|it| it.offset);
        if offset != selected.get_untracked().map(|index| shape.offset(index)) {
            selected.set(offset.map(|offset| shape.index_at(offset)));
        }
    });
    let select = Callback::new(move |index: u32| {
        let shape = shape.get_value();
        if let Some(index) = shape.count.checked_sub(1).map(|last| index.min(last)) {
            selected.set(Some(index));
            app.cell.set(Some(MemoryCell { buffer: shape.name.clone(), offset: shape.offset(index) }));
        }
    });
    let go_to = move |event| {
        if let Ok(element) = event_target_value(&event).parse::<u32>() {
            select.run(element.saturating_mul(shape.read_value().per_element()));
        }
    };
    let mode = move |label: &'static str, value: bool| {
        view! {
            <label>
                <input type="radio" name="buffer-view" checked=is_heatmap.get_untracked() == value on:change=move |_| is_heatmap.set(value) />
                {label}
            </label>
        }
    };
    let footer = move || {
        match selected.get() {
        Some(index) => view! {
            <code class="spacer">{shape.read_value().path(index)}</code>
            <button on:click=move |_| _ = app.cell.get_untracked().map(|cell| run::intend(|controller| controller.find_writer(cell.buffer, cell.offset, None)))>
                "Who wrote this?"
            </button>
        }
        .into_any(),
        None => view! { <span class="dim">"Pick a cell to find the thread that wrote it."</span> }.into_any(),
    }
    };
    view! {
        <div class="toolbar">
            <code class="dim spacer type" title=description.clone()>{description.clone()}</code>
            <input class="go-to" type="number" min="0" placeholder="Index" aria-label="Go to index" on:input=go_to />
            <div class="segmented" role="radiogroup" aria-label="View">{mode("Table", false)} {mode("Heatmap", true)}</div>
            {crate::arrays::save_menu(name, None)}
        </div>
        {move || match is_heatmap.get() {
            true => untrack(|| heatmap::view(shape.get_value(), selected, select)),
            false => untrack(|| table(shape.get_value(), selected, select)),
        }}
        <div class="toolbar cell-bar">{footer}</div>
    }
    .into_any()
}

fn table(shape: Arc<Shape>, selected: RwSignal<Option<u32>>, select: Callback<u32>) -> AnyView {
    let across = shape.across();
    let window = RwSignal::new(0..0);
    let wanted = Memo::new(move |_| {
        let std::ops::Range { start, end } = window.get();
        (start / SPARE_ROWS).saturating_sub(1) * SPARE_ROWS..(end / SPARE_ROWS + 2) * SPARE_ROWS
    });
    // The first word that was read, and the words.
    let read = RwSignal::new((0, Vec::new()));
    let question = {
        let shape = shape.clone();
        move || {
            run::state().screens.track();
            let [start, end] =
                [wanted.get().start, wanted.get().end].map(|row| (row as u32).saturating_mul(across));
            ReadOutput { name: shape.name.clone(), words: shape.words(start..end) }
        }
    };
    engine::follow(question, move |question: ReadOutput| async move {
        let first = question.words.start;
        if let Some(reply) = run::read(run::Subject::Run, question).await {
            read.try_set((first, reply.unwrap_or_default().0));
        }
    });
    let place = move |index: u32| ((index / across) as usize, (index % across) as usize + 1);
    let cursor = RwSignal::new(selected.get_untracked().map(place));
    Effect::watch(move || selected.get().map(place), move |&place, _, _| cursor.set(place), false);
    Effect::watch(
        move || cursor.get(),
        move |&cursor, _, _| {
            if let Some((row, column)) = cursor.filter(|_| cursor != selected.get_untracked().map(place)) {
                select.run(row as u32 * across + column.saturating_sub(1) as u32);
            }
        },
        false,
    );
    let first = if shape.rows == Rows::Scalars { "name" } else { "index" };
    let columns: Vec<String> = std::iter::once(first.into()).chain(shape.columns.clone()).collect();
    let (label, rows) = (format!("Contents of {}", shape.name), shape.count.div_ceil(across) as usize);
    let row = move |row: usize| {
        let (first, words) = &*read.read();
        let cell = |column| match shape.value(row as u32 * across + column, *first, words) {
            Some(value) => {
                let class = match value.number() {
                    Some(0.0) => "dim",
                    Some(number) if !number.is_finite() => "error",
                    _ => "",
                };
                TableCell { text: value.to_string(), class }
            }
            None => TableCell::default(),
        };
        std::iter::once(shape.row_title(row as u32).into()).chain((0..across).map(cell)).collect()
    };
    view! { <Table label columns rows row window selected=cursor /> }.into_any()
}
