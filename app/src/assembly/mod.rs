//! The launch of an assembly program, as a form. It edits the launch file, and shows defaults as placeholders.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_base::source::FileId;
use warpscope_launch::Launch;

use crate::run::{self, Controller};
use crate::shell::{Dock, Tab};
use crate::state::{Tone, app};
use crate::widgets::prose;

/// An entry of the launch.
#[derive(Clone, Copy)]
struct Setting {
    key: &'static str,
    label: &'static str,
    description: &'static str,
}

const SIZES: [Setting; 6] = [
    Setting {
        key: "threads",
        label: "Threads",
        description: "How many threads run, in all blocks together. R7 is each one's id.",
    },
    Setting {
        key: "blocks",
        label: "Blocks",
        description: "Divides the threads into equal blocks. R5 is then the block, and R6 the thread in it.",
    },
    Setting { key: "registers", label: "Registers", description: "Registers of each thread." },
    Setting { key: "memory", label: "Memory cells", description: "Cells of global memory." },
    Setting {
        key: "shared",
        label: "Shared cells",
        description: "Cells of shared memory that each block has.",
    },
    Setting { key: "max_cycles", label: "Cycle limit", description: "A run stops after so many cycles." },
];
const ARGS: Setting = Setting {
    key: "args",
    label: "Arguments (R0, R1, …)",
    description: "Numbers that every thread starts with in R0, R1 and so on.",
};
const DATA: Setting = Setting {
    key: "data",
    label: "Initial memory",
    description: "The first cells of global memory. The rest start at 0.",
};

/// Cells that the buttons fill.
const FILLED_CELLS: u64 = 4096;

pub fn install() {
    Tab::new(Dock::Side, 5, "Machine", view).when(|| app().language_can(|can| can.has_cycles)).add();
}

/// What the last good launch came to.
fn effective(key: &str) -> Option<Json> {
    app().analysis.read().defaults.as_ref()?.machine(key).cloned()
}

/// `None` goes back to the default.
fn set(key: &str, value: Option<Json>) {
    let edited = app().edit_launch(|launch| {
        // A launch that gives `threads` has no default grid, and the blocks on show must not vanish.
        if key == "threads" && launch.machine("blocks").is_none() {
            launch.set_machine("blocks", effective("blocks"));
        }
        launch.set_machine(key, value);
    });
    match edited {
        Ok(()) => run::intend(Controller::run),
        Err(problem) => app().say(Tone::Error, problem),
    }
}

/// What is no number goes into the launch as text, for the engine to refuse with its reason.
fn number(word: &str) -> Json {
    word.replace('−', "-").parse::<i64>().map_or_else(|_| word.into(), Json::from)
}

fn typed_size(text: &str) -> Option<Json> {
    let word = text.trim();
    if word.is_empty() { None } else { Some(number(word)) }
}

fn typed_list(text: &str) -> Option<Json> {
    let is_separator = |character: char| character.is_whitespace() || ",;[]".contains(character);
    let numbers: Vec<Json> = text.split(is_separator).filter(|word| !word.is_empty()).map(number).collect();
    if numbers.is_empty() { None } else { Some(numbers.into()) }
}

fn text_of(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(list) => list.iter().map(text_of).collect::<Vec<_>>().join(", "),
        _ => value.to_string(),
    }
}

fn fill_data(is_shuffled: bool) {
    let cells = effective("memory").and_then(|cells| cells.as_u64()).unwrap_or(0).min(FILLED_CELLS);
    let mut data: Vec<u64> = (1..=cells).collect();
    if is_shuffled {
        data.sort_by_cached_key(|_| js_sys::Math::random().to_bits());
    }
    set("data", Some(data.into()));
}

fn view() -> AnyView {
    // `None` while its text has a mistake, which only the editor can mend.
    let launch = Memo::new(|_| Launch::of(&app().project.read()).ok());
    view! {
        <fieldset class="machine padded" aria-label="Launch" disabled=move || launch.read().is_none()>
            {SIZES.map(|setting| size_box(launch, setting))}
            {problem}
            {list_box(launch, ARGS, 1)}
            {list_box(launch, DATA, 2)}
            <div class="whole row">
                <span class="dim">"Fill memory with"</span>
                <button on:click=|_| fill_data(false)>"1, 2, 3, …"</button>
                <button on:click=|_| fill_data(true)>"Shuffled numbers"</button>
            </div>
        </fieldset>
    }
    .into_any()
}

/// Empty where the launch leaves the entry out.
fn given_text(launch: Memo<Option<Launch>>, key: &'static str) -> Memo<String> {
    Memo::new(move |_| {
        launch.read().as_ref().and_then(|launch| launch.machine(key)).map_or(String::new(), text_of)
    })
}

fn size_box(launch: Memo<Option<Launch>>, Setting { key, label, description }: Setting) -> impl IntoView {
    let placeholder = move || match effective(key) {
        Some(default) => text_of(&default),
        None if key == "blocks" => "none".into(),
        None => String::new(),
    };
    view! {
        <label title=description>
            {label}
            <input
                inputmode="numeric"
                placeholder=placeholder
                prop:value=given_text(launch, key)
                on:change:target=move |event| set(key, typed_size(&event.target().value()))
            />
        </label>
    }
}

fn list_box(
    launch: Memo<Option<Launch>>,
    Setting { key, label, description }: Setting,
    rows: u32,
) -> impl IntoView {
    view! {
        <label class="whole" title=description>
            {label}
            <textarea
                rows=rows
                spellcheck="false"
                placeholder="numbers, such as 3, -1, 4"
                prop:value=given_text(launch, key)
                on:change:target=move |event| set(key, typed_list(&event.target().value()))
            ></textarea>
        </label>
    }
}

/// The first that the engine finds in the launch.
fn problem() -> Option<AnyView> {
    let analysis = app().analysis.read();
    let is_in_launch = |finding: &&Finding| finding.span.is_some_and(|span| span.file == FileId::LAUNCH);
    let finding = analysis.findings.iter().find(is_in_launch)?;
    Some(view! { <p class="whole error" role="alert">{prose(&finding.message)}</p> }.into_any())
}
