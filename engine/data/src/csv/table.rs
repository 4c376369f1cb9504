//! Gathers the numbers of a table's rows, and settles its decimal mark.

use warpscope_base::words::count;

use super::Vocabulary;
use super::layout::Layout;
use super::rows::Row;
use crate::Error;
use crate::elements::Numbers;
use crate::names::Names;
use crate::number::{MAX_EXACT, Mark, Reading, excerpt, read_large_integer};

const TOTALS: [&str; 4] = ["total", "totals", "sum", "grand total"];

/// A cell, for a message.
struct Witness {
    line: u64,
    text: String,
}

pub struct Table<'a> {
    layout: &'a Layout<'a>,
    vocabulary: &'a Vocabulary<'a>,
    titles: &'a [String],
    /// Those that are read, in the order of an element's scalars.
    columns: Vec<usize>,
    numbers: Numbers,
    /// The first cell that shows the file's decimal mark.
    mark: Option<(Mark, Witness)>,
    /// The cells that were read before it, and depend on it.
    undecided: Vec<(usize, Reading)>,
    first_undecided: Option<Witness>,
}

fn numeric_columns(layout: &Layout, titles: &[String], vocabulary: &Vocabulary) -> Vec<usize> {
    // pandas and R write row numbers under an empty title.
    let has_row_numbers = layout.width > 1 && titles.first().is_some_and(String::is_empty);
    // A number beside a bracket is refused at its line: the column is no text to leave out.
    let first_row = &layout.body.rows[0];
    let is_bracketed = |column: usize| {
        let bare = first_row.cell(column).trim_matches(['[', ']', '(', ')', '{', '}']);
        vocabulary.is_value(bare) && first_row.line >= layout.body.first_full_line
    };
    let is_numeric = |&column: &usize| layout.body.is_numeric(column) || is_bracketed(column);
    (usize::from(has_row_numbers)..layout.width).filter(is_numeric).collect()
}

impl<'a> Table<'a> {
    pub fn new(layout: &'a Layout, vocabulary: &'a Vocabulary) -> Result<Self, Error> {
        let titles = layout.header.as_ref().map_or(&[][..], |header| &header.titles);
        let line = layout.header.as_ref().map_or(layout.body.rows[0].line, |header| header.row.line);
        let numeric = numeric_columns(layout, titles, vocabulary);
        let columns = vocabulary
            .elements
            .choose_columns(titles, numeric)
            .map_err(|problem| Error::at(line, problem))?;
        if columns.is_empty() {
            return Err(Error::at(line, "the only numbers are those of the rows, under an empty title"));
        }
        Ok(Self {
            layout,
            vocabulary,
            titles,
            columns,
            numbers: Numbers::default(),
            mark: None,
            undecided: Vec::new(),
            first_undecided: None,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.lines.is_empty()
    }

    fn name(&self, column: usize) -> String {
        match self.titles.get(column).filter(|title| !title.is_empty()) {
            Some(title) => format!("column {} (`{}`)", column + 1, excerpt(title)),
            None => format!("column {}", column + 1),
        }
    }

    pub fn push(&mut self, row: &Row) -> Result<(), Error> {
        self.check_shape(row).map_err(|problem| Error::at(row.line, problem))?;
        for at in 0..self.columns.len() {
            self.push_cell(row, self.columns[at]).map_err(|problem| Error::at(row.line, problem))?;
        }
        self.numbers.lines.push(row.line);
        Ok(())
    }

    fn check_shape(&self, row: &Row) -> Result<(), String> {
        // Between spaces an empty cell leaves no trace, so those after it would move a column to the left.
        let is_short = self.layout.delimiter == b' ' && row.width() < self.layout.width;
        if row.width() > self.layout.width || is_short {
            let cells = count(row.width() as u64, "cell");
            let columns = count(self.layout.width as u64, "column");
            return Err(format!("this row has {cells}, and the table has {columns}"));
        }
        let label = row.cell(0).trim_end_matches(':');
        if TOTALS.iter().any(|total| label.eq_ignore_ascii_case(total)) {
            return Err(format!("`{label}` looks like a row of totals, not data: remove it"));
        }
        Ok(())
    }

    fn push_cell(&mut self, row: &Row, column: usize) -> Result<(), String> {
        let cell = row.cell(column);
        let index = self.numbers.values.len();
        let Some(reading) = self.vocabulary.value(cell, index) else {
            return Err(match cell {
                "" => format!("{} is empty: write a number or NaN there", self.name(column)),
                _ => format!("`{}` in {} is not a number", excerpt(cell), self.name(column)),
            });
        };

        let witness = || Witness { line: row.line, text: excerpt(cell) };
        match (reading, &self.mark) {
            (Reading::Sure(_, Some(mark)), None) => self.mark = Some((mark, witness())),
            (Reading::Sure(_, Some(mark)), Some((known, Witness { line, text }))) if mark != *known => {
                return Err(format!("`{cell}` and `{text}` on line {line} use different decimal marks"));
            }
            (Reading::Either { .. }, None) => {
                self.undecided.push((index, reading));
                self.first_undecided.get_or_insert_with(witness);
            }
            _ => {}
        }
        let value = reading.with(self.mark.as_ref().map_or(Mark::Point, |(mark, _)| *mark));
        if value.abs() >= MAX_EXACT
            && let Some(integer) = read_large_integer(cell)
        {
            self.numbers.push_integer(integer);
        } else {
            self.numbers.values.push(value);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Numbers, Error> {
        self.settle_mark()?;
        if let Some(header) = &self.layout.header
            && !self.vocabulary.elements.is_named_by(self.titles)
        {
            let text = excerpt(header.row.text);
            self.numbers.notes.push(format!("took line {} (`{text}`) as the header", header.row.line));
        }
        if self.columns.len() < self.layout.width {
            let mut is_read = vec![false; self.layout.width];
            for &column in &self.columns {
                is_read[column] = true;
            }
            let unread = (0..self.layout.width).filter(|&column| !is_read[column]);
            let names: Names = unread.map(|column| self.name(column)).collect();
            self.numbers.notes.push(format!("left out: {}", names.list()));
        }
        self.numbers.shape = vec![self.numbers.lines.len(), self.columns.len()];
        Ok(self.numbers)
    }

    fn settle_mark(&mut self) -> Result<(), Error> {
        if let Some((mark, _)) = self.mark {
            for (index, reading) in &self.undecided {
                self.numbers.values[*index] = reading.with(mark);
            }
            return Ok(());
        }

        let has_point =
            |(_, reading): &(usize, Reading)| matches!(reading, Reading::Either { mark: Mark::Point, .. });
        // Where semicolons part the cells, a point may well part thousands.
        let is_clear = self.layout.delimiter != b';' && self.undecided.iter().all(has_point);
        if !is_clear
            && let Some(Witness { line, text }) = &self.first_undecided
            && let Some((_, Reading::Either { value, grouped, .. })) = self.undecided.first()
        {
            let cure = "write it without a thousands separator, or with a fourth decimal";
            return Err(Error::at(*line, format!("`{text}` could mean {grouped} or {value}: {cure}")));
        }
        Ok(())
    }
}
