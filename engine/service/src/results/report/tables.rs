//! The report's tables: the start of each array that has a control, or of each of a shader's buffers.

use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::words::{self, count, grouped};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{ControlKind, Editor, Elements, Shows};
use warpscope_protocol::run::{OutputInfo, ReadOutput};

use super::Writer;
use super::html::Html;
use super::paper::{self, Texts};
use crate::{Answer, Service};

const MOST_TABLES: usize = 64;
/// Of an array that is marked `[Table]`, and of any other.
const TABLE_ROWS: u32 = 1000;
const SUMMARY_ROWS: u32 = 20;
const MOST_COLUMNS: usize = 32;
/// Of an array of plain numbers that is not marked `[Table]`.
const NUMBERS_A_ROW: u32 = 5;

struct Table<'a> {
    label: &'a str,
    output: &'a OutputInfo,
    /// `None` for all of an element's numbers, as they are.
    columns: Option<Vec<Column>>,
    is_marked: bool,
}

struct Column {
    heading: String,
    /// In bytes, within an element.
    offset: u32,
    editor: Editor,
}

impl<'a> Writer<'a> {
    pub(super) async fn tables(&mut self, service: &mut Service) -> Result<Html, Failure> {
        let tables = self.all_tables();
        if tables.len() > MOST_TABLES {
            self.leave_out(format!(
                "All but the first {MOST_TABLES} of {} tables.",
                grouped(tables.len() as u64)
            ));
        }
        let mut html = Html::default();
        for table in tables.into_iter().take(MOST_TABLES) {
            let label = table.label;
            let written = self.table(service, table).await;
            html.push(self.unless_refused(label, written)?.unwrap_or_default());
        }
        Ok(html)
    }

    fn all_tables(&self) -> Vec<Table<'a>> {
        let outputs = self.screen.report.outputs.iter();
        let arrays = outputs
            .filter(|output| output.texture.is_none() && matches!(output.ty, Some(Type::Array { .. })));
        if self.program.script().is_none() {
            return arrays
                .map(|output| Table { label: &output.name, output, columns: None, is_marked: false })
                .collect();
        }

        let controls = self.shown_controls(&self.panel.controls);
        let table = |output: &'a OutputInfo| {
            let control = controls.iter().find(|control| control.path == output.name)?;
            let ControlKind::Field(field) = &control.kind else { return None };
            let Editor::Array { shows, columns } = &field.editor else { return None };
            let columns = columns.iter().map(|part| Column {
                heading: part.label.clone(),
                offset: part.index * 4,
                editor: part.editor.clone(),
            });
            let is_marked = *shows == Shows::Table;
            Some(Table { label: &control.label, output, columns: Some(columns.collect()), is_marked })
        };
        arrays.filter_map(table).collect()
    }

    async fn table(&mut self, service: &mut Service, table: Table<'_>) -> Result<Html, Failure> {
        let Table { label, output, columns, is_marked } = table;
        let Some(Elements { ty: element, .. }) = Elements::of(output) else { return Ok(Html::default()) };
        let lengths = lengths_of(output);
        let length: u32 = lengths.iter().product();
        let mut columns = columns.unwrap_or_else(|| plain_columns(&element));
        if columns.len() > MOST_COLUMNS {
            self.leave_out(format!("{label}: all but its first {MOST_COLUMNS} columns."));
            columns.truncate(MOST_COLUMNS);
        } else if element.leaves(columns.len() + 1).len() > columns.len() {
            self.leave_out(format!("{label}: the columns that the panel hides."));
        }

        // Plain numbers stand several to a row: all of a narrow matrix's, or else so many.
        let per_row = match lengths[..] {
            _ if element.part_count() > 0 => 1,
            [_, .., width] if width as usize <= MOST_COLUMNS => width.max(1),
            [_] if !is_marked => length.clamp(1, NUMBERS_A_ROW),
            _ => 1,
        };
        let shown = length.min(per_row * if is_marked { TABLE_ROWS } else { SUMMARY_ROWS });
        let mut remark = count(length.into(), "element");
        if shown < length {
            remark = format!("the first {} of {remark}", grouped(shown.into()));
            self.leave_out(format!("{label}: all but {remark}."));
        }
        if let Some(file) = &output.file {
            remark += &format!(", at first read from {}", file.name);
        }

        let words = 0..shown.saturating_mul(element.stride()).div_ceil(4);
        let words = ReadOutput { name: output.name.clone(), words }.answer(service).await?.0;
        let firsts = (0..shown).step_by(per_row as usize);
        let texts_of = |place: u32, column: &Column| {
            let ty = element.part_at(column.offset, 1).ty;
            let text = |index: u32| {
                self.text_of(
                    &column.editor,
                    &json::decode_at(&ty, &words, index * element.stride() + column.offset),
                )
            };
            let name = match &*column.heading {
                _ if per_row > 1 => &format!("+{place}"),
                "" => "value",
                given => given,
            };
            let unit = self.unit_of(&column.editor);
            Texts {
                heading: if unit.is_empty() { name.into() } else { format!("{name} ({unit})") },
                cells: (place..shown).step_by(per_row as usize).map(text).collect(),
            }
        };
        let places = (0..per_row).flat_map(|place| columns.iter().map(move |column| (place, column)));
        let texts: Vec<Texts> = places.map(|(place, column)| texts_of(place, column)).collect();
        let indices = Texts {
            heading: "index".into(),
            cells: firsts.map(|first| index_text(first, &lengths)).collect(),
        };
        Ok(paper::tables(label, &remark, &indices, &texts))
    }
}

/// One more than are shown, if it has them.
fn plain_columns(element: &Type) -> Vec<Column> {
    let leaves = element.leaves(MOST_COLUMNS + 1).into_iter();
    leaves
        .map(|leaf| Column {
            heading: leaf.path.trim_start_matches('.').into(),
            offset: leaf.offset,
            editor: Editor::of(&Type::Scalar(leaf.scalar)),
        })
        .collect()
}

/// Of an array and of those nested in it, outermost first.
fn lengths_of(output: &OutputInfo) -> Vec<u32> {
    let mut lengths = Vec::new();
    let mut ty = output.ty.as_ref();
    while let Some(array @ Type::Array { element, .. }) = ty {
        lengths.push(array.part_count());
        ty = Some(element);
    }
    lengths
}

/// "2, 0", for an element by its place in the whole.
fn index_text(mut place: u32, lengths: &[u32]) -> String {
    let mut indices = vec![0; lengths.len()];
    for (index, length) in indices.iter_mut().zip(lengths).rev() {
        *index = place % length;
        place /= length;
    }
    words::joined(&indices, ", ")
}
