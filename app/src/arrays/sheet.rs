//! An array of the live run as a table that sorts and edits. Only the rows near the view are fetched.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_base::json;
use warpscope_base::layout::{Scalar, Type};
use warpscope_protocol::panel::{Editor, Part, RowWindow, Rows, Sort};
use warpscope_protocol::run::OutputInfo;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};

use crate::engine::{self, Watched};
use crate::fields::{Elements, actions, model, output, settings};
use crate::forms::{Bound, Line, editors, number_text, units};
use crate::run;
use crate::state::app;
use crate::widgets::{Table, TableCell};

/// Rows are fetched in blocks of this many, with one more block on each side of the view.
const BLOCK: usize = 256;
/// An edited array of up to so many words is kept in the launch. A longer one lasts until the next run.
const MAX_KEPT_WORDS: u32 = 4096;

/// The table's column that the rows are sorted by, and whether downwards.
type Sorting = Option<(usize, bool)>;

#[derive(Clone, Copy)]
pub struct Sheet {
    pub path: StoredValue<String>,
    /// The scalars of an element. The table has the index before them.
    pub columns: StoredValue<Vec<Part>>,
    pub elements: Memo<Option<Elements>>,
    pub read_only: bool,
}

/// The array's element in a row of the table.
struct Element {
    /// In the array. It is the row's number unless the table is sorted.
    index: u32,
    words: Vec<u32>,
}

impl Sheet {
    pub fn length(self) -> u32 {
        self.elements.read().as_ref().map_or(0, |elements| elements.count)
    }

    pub fn view(self, label: String) -> AnyView {
        let window = RwSignal::new(0..0);
        let selected = RwSignal::new(None::<(usize, usize)>);
        let sorted = RwSignal::new(Sorting::None);
        let fetched = self.fetch(window, sorted);

        let editor = move || {
            let (row, table_column) = selected.get()?;
            let column = self.column(table_column)?;
            if self.read_only || column.read_only {
                return None;
            }
            let editor = untrack(|| Some(self.cell_editor(self.element(fetched, row)?, column)))?;
            Some(vec![editor])
        };
        let editor_holder = NodeRef::<Div>::new();
        // The editor is there only after the click has selected its cell.
        let focus_editor = move |_| request_animation_frame(move || focus_input(editor_holder));
        let sort_by =
            move |table_column| sorted.update(|sorting| *sorting = next_sorting(*sorting, table_column));
        view! {
            <div class="sheet" style:height=move || format!("{}px", self.length().clamp(2, 8) * 22 + 26)>
                <Table
                    label
                    columns=Signal::derive(move || self.headings())
                    rows=Signal::derive(move || self.length() as usize)
                    row=move |row| self.cells(self.element(fetched, row))
                    window
                    selected
                    sorted
                    on_heading=Callback::new(sort_by)
                    on_click=Callback::new(focus_editor)
                />
            </div>
            <div node_ref=editor_holder>{editor}</div>
        }
        .into_any()
    }

    /// `None` for the table's first column, which is the index.
    fn column(self, table_column: usize) -> Option<Part> {
        self.columns.read_value().get(table_column.checked_sub(1)?).cloned()
    }

    /// In bytes.
    fn stride(self) -> u32 {
        self.elements.read().as_ref().map_or(4, |elements| elements.ty.stride())
    }

    fn cell_type(self, column: &Part) -> Type {
        self.elements
            .read()
            .as_ref()
            .map_or(Type::U32, |elements| elements.ty.part_at(column.index * 4, 1).ty)
    }

    /// In bytes, within the element's words.
    fn cell_offset(self, element: &Element, column: &Part) -> u32 {
        element.index * self.stride() % 4 + column.index * 4
    }

    fn heading(self, column: &Part) -> String {
        let label = if column.label.is_empty() { "value" } else { &column.label };
        match &column.editor {
            Editor::Number(style) => units::with_unit(label, &style.unit),
            _ => label.into(),
        }
    }

    fn headings(self) -> Vec<String> {
        let mut headings = vec!["#".to_owned()];
        headings.extend(self.columns.read_value().iter().map(|column| self.heading(column)));
        headings
    }

    /// Keeps the rows around `window` at hand, as the run has them.
    fn fetch(self, window: RwSignal<Range<usize>>, sorted: RwSignal<Sorting>) -> Watched<RowWindow> {
        let blocks = Memo::new(move |_| {
            let Range { start, end } = window.get();
            (start / BLOCK).saturating_sub(1)..end / BLOCK + 2
        });
        run::watch(run::Subject::Run, move || {
            let sort = sorted.get().and_then(|(table_column, descending)| {
                let column = self.column(table_column)?;
                let scalar = self.cell_type(&column).as_scalar().unwrap_or(Scalar::U32);
                Some(Sort { word: column.index, scalar, descending })
            });
            let Range { start, end } = blocks.get();
            let question = Rows {
                path: self.path.get_value(),
                stride: self.stride(),
                rows: (start * BLOCK) as u32..(end * BLOCK) as u32,
                sort,
                version: run::state().screens.get(),
            };
            self.elements.read().is_some().then_some(question)
        })
    }

    /// `None` until it has been fetched.
    fn element(self, fetched: Watched<RowWindow>, row: usize) -> Option<Element> {
        let fetched = fetched.get()?.ok()?;
        let at = row.checked_sub(fetched.first as usize)?;
        let stride = self.stride().div_ceil(4) as usize;
        let index = *fetched.indices.get(at)?;
        let words = fetched.words.0.get(at * stride..(at + 1) * stride)?.to_vec();
        Some(Element { index, words })
    }

    fn value(self, element: &Element, column: &Part) -> Json {
        json::decode_at(&self.cell_type(column), &element.words, self.cell_offset(element, column))
    }

    fn cells(self, element: Option<Element>) -> Vec<TableCell> {
        let columns = self.columns.read_value();
        let Some(element) = element else { return vec![TableCell::default(); columns.len() + 1] };
        let text = |column: &Part| match (&column.editor, self.value(&element, column)) {
            (_, Json::String(name)) => name,
            (Editor::Number(style), number) => number_text::spell(style, number.as_f64().unwrap_or(f64::NAN)),
            (_, other) => other.to_string(),
        };
        std::iter::once(element.index.to_string())
            .chain(columns.iter().map(text))
            .map(TableCell::from)
            .collect()
    }

    /// It keeps a value of its own: an edit may move the row of a sorted table, and it stays with its element.
    fn cell_editor(self, element: Element, column: Part) -> AnyView {
        let index = element.index;
        let line = Line::new(format!("Row {index} {}", self.heading(&column)));
        let current = RwSignal::new(self.value(&element, &column));
        let editor = column.editor.clone();
        let set = move |value: Json| {
            untrack(|| self.write(&element, &column, &value));
            current.set(value);
        };
        editors::line(&editor, line, Bound::new(move || current.get(), set))
    }

    /// Changes a cell in the run, and in the launch too if the array is a short input.
    fn write(self, element: &Element, column: &Part, value: &Json) {
        let ty = self.cell_type(column);
        let offset = self.cell_offset(element, column);
        let mut words = element.words.clone();
        if json::encode_at(&ty, value, &mut words, offset).is_err() {
            return;
        }
        let edit = CellEdit {
            path: self.path.get_value(),
            offset: element.index * self.stride() + column.index * 4,
            words: words.into_iter().skip(offset as usize / 4).take(ty.size().div_ceil(4) as usize).collect(),
            value: value.clone(),
            ty,
        };

        let field = model().panel.read().field(&edit.path).cloned();
        let is_short = |output: &OutputInfo| output.words <= MAX_KEPT_WORDS && output.texture.is_none();
        if let Some(field) = field
            && field.is_input
            && let Some(ty) = output(&edit.path).filter(is_short).and_then(|output| output.ty)
        {
            spawn_local(edit.keep_in_launch(ty, field.restarts, app().opened.get_untracked()));
        } else {
            edit.actions().for_each(actions::send);
        }
    }
}

struct CellEdit {
    path: String,
    /// In bytes, within the array.
    offset: u32,
    ty: Type,
    value: Json,
    /// Those that hold the cell afterwards.
    words: Vec<u32>,
}

impl CellEdit {
    /// A `double` or a `long` takes two.
    fn actions(&self) -> impl Iterator<Item = Action> {
        let words = (self.offset / 4..).zip(&self.words);
        words.map(|(word, &bits)| Action::SetWord { path: self.path.clone(), word, bits })
    }

    /// What the program has made of the array is no setting, so the cell goes into what the array starts from.
    async fn keep_in_launch(self, ty: Type, restarts: bool, opened: u32) {
        let path = &self.path;
        let preview = engine::ask(settings::preview(Some(path.clone()))).await.ok();
        if opened != app().opened.get_untracked() {
            return;
        }

        // The launch's own list comes first, since it has any edit made while the preview was on its way.
        let listed =
            model().settings.read_untracked().get(path).filter(|setting| setting.is_array()).cloned();
        let start = listed.or_else(|| preview?.values.remove(path));
        let Some(mut words) = start.and_then(|start| json::encode(&ty, &start).ok()) else {
            return self.actions().for_each(actions::send);
        };
        if json::encode_at(&self.ty, &self.value, &mut words, self.offset).is_err() {
            return;
        }
        for action in self.actions() {
            actions::apply(action, restarts, || settings::store(path, Some(json::decode(&ty, &words))));
        }
    }
}

/// Clicks on a heading sort upwards, then downwards, then not at all. A click on the index ends any sorting.
fn next_sorting(sorting: Sorting, clicked: usize) -> Sorting {
    match sorting {
        _ if clicked == 0 => None,
        Some((column, false)) if column == clicked => Some((clicked, true)),
        Some((column, true)) if column == clicked => None,
        _ => Some((clicked, false)),
    }
}

fn focus_input(holder: NodeRef<Div>) {
    let Some(holder) = holder.try_get_untracked().flatten() else { return };
    let Ok(Some(input)) = holder.query_selector("input:not([type=range]), select") else { return };
    _ = input.unchecked_ref::<HtmlElement>().focus();
    if let Some(text_box) = input.dyn_ref::<HtmlInputElement>() {
        text_box.select();
    }
}
