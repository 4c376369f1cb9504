//! A buffer as a table, which reads only the rows near the view.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::value::Value;
use warpscope_protocol::run::ReadOutput;

use super::shape::{Rows, Shape};
use crate::widgets::{Table, TableCell};
use crate::{engine, run};

/// Rows are read in blocks of this many, with one more block on each side of the view.
const BLOCK: usize = 64;

/// The part of the buffer that was read last.
#[derive(Default)]
struct Fetched {
    first_word: u32,
    words: Vec<u32>,
}

pub fn view(shape: Arc<Shape>, selected: RwSignal<Option<u32>>, select: Callback<u32>) -> AnyView {
    let across = shape.across();
    let window = RwSignal::new(0..0);
    let fetched = fetch(shape.clone(), window);
    let cursor = cursor(across, selected, select);

    let label = format!("Contents of {}", shape.name);
    let first_heading = if shape.rows == Rows::Scalars { "name" } else { "index" };
    let columns: Vec<String> = std::iter::once(first_heading.into()).chain(shape.columns.clone()).collect();
    let rows = shape.count.div_ceil(across) as usize;
    let row = move |row: usize| {
        let Fetched { first_word, words } = &*fetched.read();
        let mut cells = vec![TableCell::from(shape.row_title(row as u32))];
        for column in 0..across {
            let value = shape.value(row as u32 * across + column, *first_word, words);
            cells.push(value.map_or(TableCell::default(), cell));
        }
        cells
    };
    view! { <Table label columns rows row window selected=cursor /> }.into_any()
}

fn cell(value: Value) -> TableCell {
    let class = match value.number() {
        Some(0.0) => "dim",
        Some(number) if !number.is_finite() => "error",
        _ => "",
    };
    TableCell { text: value.to_string(), class }
}

/// Keeps the words of the rows around `window` at hand, as the run has them.
fn fetch(shape: Arc<Shape>, window: RwSignal<Range<usize>>) -> RwSignal<Fetched> {
    let wanted_rows = Memo::new(move |_| {
        let Range { start, end } = window.get();
        (start / BLOCK).saturating_sub(1) * BLOCK..(end / BLOCK + 2) * BLOCK
    });
    let question = move || {
        run::state().screens.track();
        let Range { start, end } = wanted_rows.get();
        let first_scalar = |row: usize| (row as u32).saturating_mul(shape.across());
        ReadOutput { name: shape.name.clone(), words: shape.words(first_scalar(start)..first_scalar(end)) }
    };

    let fetched = RwSignal::default();
    engine::follow(question, move |question: ReadOutput| async move {
        let first_word = question.words.start;
        if let Some(reply) = run::read(run::Subject::Run, question).await {
            fetched.try_set(Fetched { first_word, words: reply.unwrap_or_default().0 });
        }
    });
    fetched
}

/// The table's row and column, kept in step both ways with the selected scalar. Column 0 holds the rows' titles.
fn cursor(
    across: u32,
    selected: RwSignal<Option<u32>>,
    select: Callback<u32>,
) -> RwSignal<Option<(usize, usize)>> {
    let cell_of = move |index: u32| ((index / across) as usize, (index % across) as usize + 1);
    let cursor = RwSignal::new(selected.get_untracked().map(cell_of));
    Effect::watch(move || selected.get().map(cell_of), move |&cell, _, _| cursor.set(cell), false);
    Effect::watch(
        move || cursor.get(),
        move |&cell, _, _| {
            if let Some((row, column)) = cell
                && cell != selected.get_untracked().map(cell_of)
            {
                select.run(row as u32 * across + column.saturating_sub(1) as u32);
            }
        },
        false,
    );
    cursor
}
