//! A table of any number of rows, of which only those in view exist.

use std::ops::Range;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Element, HtmlDivElement, KeyboardEvent};

use super::browser::on_resize;

/// As in `static/css/widgets.css`.
const ROW_PIXELS: f64 = 22.0;
/// Browsers cap the height of an element, so past this one pixel of scrolling is worth more.
const MAX_PIXELS: f64 = 8e6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableCell {
    pub text: String,
    /// Such as `dim`, `changed`, `error` or `text` (aligned left).
    pub class: &'static str,
}

impl<T: Into<String>> From<T> for TableCell {
    fn from(text: T) -> Self {
        Self { text: text.into(), class: "" }
    }
}

/// Fills its parent. The first column heads its row, and stays in view.
#[component]
pub fn Table(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] columns: Signal<Vec<String>>,
    #[prop(into)] rows: Signal<usize>,
    /// The cells of a row. It is asked again when a signal that it read changes.
    row: impl Fn(usize) -> Vec<TableCell> + Send + Sync + 'static,
    /// Receives the rows in view, so that their data can be fetched.
    #[prop(optional)]
    window: Option<RwSignal<Range<usize>>>,
    /// Row and column. Clicks and the arrow keys set it, and setting it scrolls there.
    #[prop(optional)]
    selected: Option<RwSignal<Option<(usize, usize)>>>,
    /// A click, or Enter.
    #[prop(optional, into)]
    on_click: Option<Callback<(usize, usize)>>,
    /// Makes the headings buttons.
    #[prop(optional, into)]
    on_heading: Option<Callback<usize>>,
    /// The column that the rows are sorted by, and whether downwards.
    #[prop(optional, into)]
    sorted: Signal<Option<(usize, bool)>>,
) -> AnyView {
    let window = window.unwrap_or_default();
    let selected = selected.unwrap_or_default();
    let rows = Memo::new(move |_| rows.get());
    Grid { columns, rows, window, selected, on_click, on_heading, sorted, scroller: NodeRef::new() }
        .build(label, Arc::new(row))
}

#[derive(Clone, Copy)]
struct Grid {
    columns: Signal<Vec<String>>,
    rows: Memo<usize>,
    window: RwSignal<Range<usize>>,
    selected: RwSignal<Option<(usize, usize)>>,
    on_click: Option<Callback<(usize, usize)>>,
    on_heading: Option<Callback<usize>>,
    sorted: Signal<Option<(usize, bool)>>,
    scroller: NodeRef<Div>,
}

type RowFn = Arc<dyn Fn(usize) -> Vec<TableCell> + Send + Sync>;

/// The scrolling element as it is now.
struct Scroller {
    element: HtmlDivElement,
    /// The whole rows that fit under the heading.
    visible_rows: usize,
    /// Of scrolling. It is less than a row's height in a table that is too tall for the browser.
    pixels_per_row: f64,
}

impl Grid {
    fn measure(self) -> Option<Scroller> {
        let element = self.scroller.try_get_untracked()??;
        let rows = self.rows.get_untracked();
        let view_height = f64::from(element.client_height());
        let visible_rows = ((view_height / ROW_PIXELS) as usize).saturating_sub(1).max(1);
        let hidden_rows = rows.saturating_sub(visible_rows).max(1);
        let travel = (height(rows) - view_height).max(1.0);
        Some(Scroller { element, visible_rows, pixels_per_row: travel / hidden_rows as f64 })
    }

    fn update_window(self) {
        let Some(Scroller { element, visible_rows, pixels_per_row }) = self.measure() else { return };
        let rows = self.rows.get_untracked();
        let scrolled_rows = (f64::from(element.scroll_top()) / pixels_per_row).round() as usize;
        let first = scrolled_rows.min(rows.saturating_sub(visible_rows));
        // One more, which shows in part.
        let window = first..rows.min(first + visible_rows + 1);
        if window != self.window.get_untracked() {
            self.window.set(window);
        }
    }

    /// By as little as brings the row into view.
    fn scroll_to(self, row: usize) {
        let Some(Scroller { element, visible_rows, pixels_per_row }) = self.measure() else { return };
        let first = self.window.get_untracked().start;
        let wanted = first.clamp((row + 1).saturating_sub(visible_rows), row);
        if wanted != first {
            element.set_scroll_top((wanted as f64 * pixels_per_row).round() as i32);
        }
    }

    fn on_key(self, event: &KeyboardEvent) {
        let is_on_heading = event_target::<Element>(event).tag_name() == "BUTTON";
        if is_on_heading {
            return;
        }
        let (row, column) = self.selected.get_untracked().unwrap_or((self.window.get_untracked().start, 0));
        let page = self.window.get_untracked().len().saturating_sub(1);
        let (row, column) = match event.key().as_str() {
            "ArrowUp" => (row.saturating_sub(1), column),
            "ArrowDown" => (row + 1, column),
            "ArrowLeft" => (row, column.saturating_sub(1)),
            "ArrowRight" => (row, column + 1),
            "PageUp" => (row.saturating_sub(page), column),
            "PageDown" => (row + page, column),
            "Home" => (0, column),
            "End" => (usize::MAX, column),
            "Enter" => return self.click(row, column),
            _ => return,
        };
        event.prevent_default();
        self.selected.set(self.nearest_cell(row, column));
    }

    /// `None` in an empty table.
    fn nearest_cell(self, row: usize, column: usize) -> Option<(usize, usize)> {
        let last_row = self.rows.get_untracked().checked_sub(1)?;
        let last_column = self.columns.read_untracked().len().checked_sub(1)?;
        Some((row.min(last_row), column.min(last_column)))
    }

    fn click(self, row: usize, column: usize) {
        self.selected.set(Some((row, column)));
        if let Some(on_click) = self.on_click {
            on_click.run((row, column));
        }
    }

    fn heading(self, column: usize, title: String) -> AnyView {
        let order = move || {
            let (_, is_descending) =
                self.sorted.get().filter(|&(sorted_column, _)| sorted_column == column)?;
            Some(if is_descending { "descending" } else { "ascending" })
        };
        let title = match self.on_heading {
            Some(sort) => view! { <button on:click=move |_| sort.run(column)>{title}</button> }.into_any(),
            None => title.into_any(),
        };
        view! { <th aria-sort=order>{title}</th> }.into_any()
    }

    fn row_view(self, index: usize, cells: Vec<TableCell>) -> AnyView {
        let selected = self.selected.get().filter(|&(row, _)| row == index).map(|(_, column)| column);
        let cell = |(column, TableCell { text, class })| {
            view! {
                <td
                    class=class
                    aria-selected=(selected == Some(column)).then_some("true")
                    on:click=move |_| self.click(index, column)
                >
                    {text}
                </td>
            }
        };
        view! {
            <tr aria-rowindex=index + 2 class:selected=selected.is_some()>
                {cells.into_iter().enumerate().map(cell).collect_view()}
            </tr>
        }
        .into_any()
    }

    fn build(self, label: Signal<String>, row: RowFn) -> AnyView {
        self.scroller.on_load(move |scroller| on_resize(&scroller, move || self.update_window()));
        Effect::watch(move || self.rows.get(), move |_, _, _| self.update_window(), false);
        Effect::new(move || {
            self.scroller.track();
            if let Some((row, _)) = self.selected.get() {
                self.scroll_to(row);
            }
        });
        let heading = move || {
            self.columns
                .get()
                .into_iter()
                .enumerate()
                .map(|(column, title)| self.heading(column, title))
                .collect_view()
        };
        let body = move || {
            let window = self.window.get();
            let rows = self.rows.get();
            (window.start..window.end.min(rows)).map(|index| self.row_view(index, row(index))).collect_view()
        };
        view! {
            <div
                class="virtual-table"
                node_ref=self.scroller
                on:scroll=move |_| self.update_window()
                on:keydown=move |event| self.on_key(&event)
            >
                <div class="window">
                    <table role="grid" tabindex="0" aria-label=label aria-rowcount=move || self.rows.get() + 1>
                        <thead><tr aria-rowindex="1">{heading}</tr></thead>
                        <tbody>{body}</tbody>
                    </table>
                </div>
                <div style:height=move || format!("calc({}px - 100%)", height(self.rows.get()))></div>
            </div>
        }
        .into_any()
    }
}

/// Of the whole table, with its heading.
fn height(rows: usize) -> f64 {
    ((rows + 1) as f64 * ROW_PIXELS).min(MAX_PIXELS)
}
