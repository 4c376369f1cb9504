//! Finds how a CSV file is laid out from its first rows: what parts its cells, and where its table starts.

use crate::Error;
use crate::number;

/// Rows that are looked at.
const SAMPLE_ROWS: usize = 200;
/// A delimiter that no text holds, for a file of one column.
const NO_DELIMITER: u8 = 0;

/// A row that is not blank, with its cells trimmed.
#[derive(Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Without the empty cells at its end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.cells[0].starts_with('#') && !is_missing(&self.cells[0])
    }
}

/// How spreadsheets and statistics programs write that a value is missing.
fn is_missing(cell: &str) -> bool {
    let names = ["na", "n/a", "#n/a", "null", "none", "-", "?"];
    names.iter().any(|name| cell.eq_ignore_ascii_case(name))
        || cell.starts_with('#') && cell.ends_with(['!', '?'])
}

pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let (mut line, mut counted) = (1, 0);
    // Text in memory, read with rows of any length, has no errors.
    builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(move |record| {
        // The reader's own line numbers leave out the blank lines before a record.
        let bytes = text.as_bytes();
        let after_last = record.position().map_or(0, |it| it.byte() as usize);
        let start = after_last + bytes[after_last..].iter().take_while(|it| b"\r\n".contains(it)).count();
        let ends_line =
            |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        line += (counted..start).filter(ends_line).count() as u64;
        counted = start;
        let cells = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        // An apostrophe is how a spreadsheet is told that a cell is text.
        let cells = cells.map(|cell| cell.trim().trim_matches('"').trim_start_matches('\'').to_owned());
        Some(Row { line, cells: cells.collect() }).filter(|row| row.width() > 0)
    })
}

pub struct Dialect {
    pub delimiter: u8,
    pub header: Option<Row>,
    /// Every row above the table: titles, the header, a row of units.
    pub preamble: Vec<Row>,
    /// The table's first rows.
    pub sample: Vec<Row>,
}

impl Dialect {
    pub fn of(text: &str, is_value: &dyn Fn(&str) -> bool) -> Result<Self, Error> {
        let has_value = |row: &Row| !row.is_comment() && row.cells.iter().any(|cell| is_value(cell));
        let score = |delimiter: &u8| {
            let is_parted = |row: &Row| row.cells.len() > 1 && has_value(row);
            let parted = rows(text, *delimiter).take(SAMPLE_ROWS).filter(is_parted);
            // Spaces also part the words of a title.
            parted.filter(|row| *delimiter != b' ' || row.cells.iter().all(|cell| is_value(cell))).count()
        };
        // Of equals the last wins: a comma or a space may be within a number.
        let best = b" ,|;\t".iter().copied().max_by_key(score).filter(|best| score(best) > 0);
        let parted = Self::with(text, best.unwrap_or(NO_DELIMITER), is_value)?;
        if !matches!(best, Some(b',' | b' ')) {
            return Ok(parted);
        }
        let Ok(whole) = Self::with(text, NO_DELIMITER, is_value) else { return Ok(parted) };
        if !whole.sample.iter().all(|row| is_value(&row.cells[0])) {
            return Ok(parted);
        }
        // Each line is one number, and also several.
        let first = &whole.sample[0];
        let width = parted.sample[0].cells.len();
        let is_even = parted.sample.iter().all(|row| row.cells.len() == width);
        let is_named = parted.header.as_ref().is_some_and(|header| header.width() > 1);
        match best {
            _ if is_named && is_even => Ok(parted),
            Some(b',') if whole.header.is_none() || is_named => Ok(parted),
            _ if !is_even => Ok(whole),
            _ => Err(Error::at(
                first.line,
                format!(
                    "`{}` could be one number or {width}: give each column a title, or end each cell with a semicolon",
                    number::excerpt(&first.cells[0])
                ),
            )),
        }
    }

    fn with(text: &str, delimiter: u8, is_value: &dyn Fn(&str) -> bool) -> Result<Self, Error> {
        let mut sample: Vec<Row> = rows(text, delimiter).take(SAMPLE_ROWS).collect();
        // A mistyped or missing number must be reported, not skipped as a title.
        let is_data = |cell: &String| {
            let is_numeric = cell.starts_with(|it: char| it.is_numeric() || "+-.".contains(it));
            is_value(cell)
                || is_missing(cell)
                || is_numeric && cell.chars().filter(|it| it.is_alphabetic()).count() < 3
        };
        let is_numbered_header = |row: &Row| {
            row.cells[0].is_empty()
                && (0..).zip(&row.cells[1..]).all(|(index, cell)| *cell == format!("{index}"))
        };
        let is_text =
            |row: &Row| row.is_comment() || !row.cells.iter().any(is_data) || is_numbered_header(row);
        let Some(last) =
            sample.iter().rposition(|row| !is_text(row) && row.cells.iter().any(|it| is_value(it)))
        else {
            return Err(Error::new("no row of numbers was found"));
        };
        let mut widths: Vec<usize> = sample.iter().filter(|row| !is_text(row)).map(Row::width).collect();
        widths.sort_unstable();
        let width = widths[widths.len() / 2];
        // Lines such as `Samples,100` may stand above the header; a row as rich in numbers as the table's may not.
        let values = |row: &Row| row.cells.iter().filter(|cell| is_value(cell)).count();
        let is_table =
            |row: &Row| !is_text(row) && row.width() >= width && values(row) >= values(&sample[last]);
        let body = sample.iter().position(is_table).unwrap_or(last);
        let header = sample[..body].iter().rposition(|row| is_text(row) && row.width() >= width);
        let start =
            header.unwrap_or(0) + sample[header.unwrap_or(0)..].iter().take_while(|row| is_text(row)).count();
        // In a lone column, nothing else tells `about 3` from a second title.
        if let Some(row) = header.filter(|at| width == 1 && *at > 0).map(|at| &sample[at])
            && !row.is_comment()
            && row.cells[0].split(' ').any(is_value)
        {
            let cell = number::excerpt(&row.cells[0]);
            return Err(Error::at(
                row.line,
                format!("`{cell}` could be a title or a mistyped number: keep one title"),
            ));
        }
        let header = header.map(|at| sample[at].clone());
        let preamble = sample.drain(..start).collect();
        sample.retain(|row| !is_text(row));
        Ok(Self { delimiter, header, preamble, sample })
    }
}
