//! Reads the numbers of a CSV file as spreadsheets and people write them.

use warpscope_base::words::count;

use crate::Error;
use crate::csv_dialect::{Dialect, Row, rows};
use crate::elements::{Elements, Numbers};
use crate::number::{self, Mark, Reading, excerpt};

pub fn read(bytes: &[u8], elements: &Elements) -> Result<Numbers, Error> {
    if bytes.contains(&0) {
        return Err(Error::new(
            "the file is not UTF-8 text (it may be UTF-16 or a workbook): save it as CSV UTF-8",
        ));
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let variants: Vec<_> = elements.leaves.iter().map(|leaf| elements.variants(leaf)).collect();
    let is_value = |cell: &str| variants.iter().take(64).any(|it| value(cell, it).is_some());
    let mut dialect = Dialect::of(text, &is_value)?;
    let names_members =
        |row: &&Row| elements.choose_columns(&row.cells, Vec::new()).is_ok_and(|it| !it.is_empty());
    dialect.header = dialect.preamble.iter().find(names_members).cloned().or(dialect.header);
    let mut table = Table::new(&dialect, elements, &is_value)?;
    let first_line = dialect.sample[0].line;
    for row in rows(text, dialect.delimiter).skip_while(|row| row.line < first_line) {
        if !row.is_comment() && dialect.preamble.iter().all(|above| above.cells != row.cells) {
            table.push(&row, &variants)?;
        }
    }
    table.finish(dialect.delimiter)
}

fn value(cell: &str, variants: &[(String, i32)]) -> Option<Reading> {
    let flag =
        || (0..).zip(["false", "true"]).find(|(_, name)| cell.eq_ignore_ascii_case(name)).map(|it| it.0);
    let named =
        variants.iter().find(|(name, _)| cell.eq_ignore_ascii_case(name)).map(|it| it.1).or_else(flag);
    named.map(|number| Reading::Sure(number.into(), None)).or_else(|| number::read(cell))
}

/// A cell, for a message.
struct Witness {
    line: u64,
    text: String,
}

struct Table {
    titles: Vec<String>,
    columns: Vec<usize>,
    width: usize,
    numbers: Numbers,
    /// The first cell that shows the file's decimal mark.
    mark: Option<(Mark, Witness)>,
    /// The cells that were read before it, and depend on it.
    undecided: Vec<(usize, Reading)>,
    first_undecided: Option<Witness>,
}

impl Table {
    fn new(dialect: &Dialect, elements: &Elements, is_value: &dyn Fn(&str) -> bool) -> Result<Self, Error> {
        let titles = dialect.header.as_ref().map_or(Vec::new(), |header| header.cells.clone());
        let first = &dialect.sample[0];
        let width = dialect.header.as_ref().map_or(0, Row::width).max(first.width());
        let is_numeric = |&column: &usize| {
            dialect.sample.iter().any(|row| row.cells.get(column).is_some_and(|cell| is_value(cell)))
        };
        // pandas and R write row numbers under an empty title.
        let has_row_numbers = width > 1 && titles.first().is_some_and(String::is_empty);
        let numeric = (usize::from(has_row_numbers)..width).filter(is_numeric).collect();
        let header_line = dialect.header.as_ref().unwrap_or(first).line;
        let columns =
            elements.choose_columns(&titles, numeric).map_err(|problem| Error::at(header_line, problem))?;
        let numbers = Numbers::default();
        let mut table = Self {
            titles,
            columns,
            width,
            numbers,
            mark: None,
            undecided: Vec::new(),
            first_undecided: None,
        };
        if table.columns.len() < width {
            let unused = (0..width).filter(|column| !table.columns.contains(column));
            let names: Vec<String> = unused.take(10).map(|column| table.name(column)).collect();
            table.numbers.notes.push(format!("left out: {}", names.join(", ")));
        }
        Ok(table)
    }

    fn name(&self, column: usize) -> String {
        match self.titles.get(column).filter(|title| !title.is_empty()) {
            Some(title) => format!("column {} (`{}`)", column + 1, excerpt(title)),
            None => format!("column {}", column + 1),
        }
    }

    fn push(&mut self, row: &Row, variants: &[Vec<(String, i32)>]) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::at(row.line, problem));
        if row.width() > self.width {
            let cells = count(row.width() as u64, "cell");
            return refuse(format!(
                "this row has {cells}, and the table has {}",
                count(self.width as u64, "column")
            ));
        }
        let label = row.cells[0].trim_end_matches(':');
        if ["total", "totals", "sum", "grand total"].iter().any(|it| label.eq_ignore_ascii_case(it)) {
            return refuse(format!("`{label}` looks like a row of totals, not data: remove it"));
        }
        for &column in &self.columns {
            let cell = row.cells.get(column).map_or("", String::as_str);
            let index = self.numbers.values.len();
            let Some(reading) = value(cell, &variants[index % variants.len()]) else {
                return refuse(match cell {
                    "" => format!("{} is empty: write a number or NaN there", self.name(column)),
                    _ => format!("`{}` in {} is not a number", excerpt(cell), self.name(column)),
                });
            };
            let witness = || Witness { line: row.line, text: excerpt(cell) };
            match (reading, &self.mark) {
                (Reading::Sure(_, Some(mark)), None) => self.mark = Some((mark, witness())),
                (Reading::Sure(_, Some(mark)), Some((known, other))) if mark != *known => {
                    let Witness { line, text } = other;
                    return refuse(format!(
                        "`{cell}` and `{text}` on line {line} use different decimal marks"
                    ));
                }
                (Reading::Either { .. }, None) => {
                    self.undecided.push((index, reading));
                    self.first_undecided.get_or_insert_with(witness);
                }
                _ => {}
            }
            self.numbers.values.push(reading.with(self.mark.as_ref().map_or(Mark::Point, |it| it.0)));
        }
        self.numbers.lines.push(row.line);
        Ok(())
    }

    fn finish(mut self, delimiter: u8) -> Result<Numbers, Error> {
        // Where semicolons part the cells, a point may well part thousands.
        let is_plain = |(_, it): &(usize, Reading)| matches!(it, Reading::Either { mark: Mark::Point, .. });
        let is_clear = delimiter != b';' && self.undecided.iter().all(is_plain);
        match (self.mark, self.first_undecided, self.undecided.first()) {
            (Some((mark, _)), ..) => {
                self.undecided
                    .iter()
                    .for_each(|(index, reading)| self.numbers.values[*index] = reading.with(mark));
            }
            (None, Some(Witness { line, text }), Some((_, Reading::Either { value, grouped, .. })))
                if !is_clear =>
            {
                let cure = "write it without a thousands separator, or with a fourth decimal";
                return Err(Error::at(line, format!("`{text}` could mean {grouped} or {value}: {cure}")));
            }
            _ => {}
        }
        self.numbers.shape = vec![self.numbers.lines.len(), self.columns.len()];
        Ok(self.numbers)
    }
}
