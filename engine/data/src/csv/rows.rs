//! Cuts text into rows of cells, each with its place in the file.

use std::borrow::Cow;

use crate::Error;
use crate::number::excerpt;

/// A line that is not blank, or several where a quoted cell runs on.
#[derive(Clone)]
pub struct Row<'a> {
    pub line: u64,
    pub last_line: u64,
    /// As it stands in the file.
    pub text: &'a str,
    /// Trimmed. There is at least one.
    pub cells: Vec<String>,
}

impl Row<'_> {
    /// Without the empty cells at its end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// It starts with `#`, or is the line by which Excel is told the delimiter.
    pub fn looks_like_comment(&self) -> bool {
        self.text.starts_with("sep=") || (self.cells[0].starts_with('#') && !is_missing(&self.cells[0]))
    }

    /// Its first cell is in quotes and some other is not, as R writes a row's name.
    pub fn has_quoted_name(&self) -> bool {
        self.text.starts_with('"') && self.text.matches('"').count() < 2 * self.cells.len()
    }
}

/// How spreadsheets and statistics programs write that a value is missing.
pub fn is_missing(cell: &str) -> bool {
    let names = ["na", "n/a", "#n/a", "null", "none", "-", "?"];
    let is_excel_error = cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(' ');
    is_excel_error || names.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

/// Python, NumPy and JSON print a row as a list: `[[1, 2],`. Every line stays where it is.
pub fn without_list_brackets(text: &str) -> Cow<'_, str> {
    if !text.contains('[') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        let (content, ending) = line.split_at(line.trim_end_matches(['\n', '\r']).len());
        let list = content.trim().trim_end_matches(',');
        let items = list.trim_start_matches(['[', ' ']).trim_end_matches([']', ' ']);
        let is_list = list.starts_with('[') && list.ends_with(']') && !items.contains(['[', ']']);
        let is_lone_bracket = list == "[" || list == "]";
        plain += if is_list || is_lone_bracket { items } else { content };
        plain += ending;
    }
    plain.into()
}

fn line_breaks(text: &str) -> u64 {
    (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u64
}

pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row<'_>, Error>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    // The reader's own line numbers leave out blank lines, so lines are counted here, up to the byte `counted`.
    let mut line = 1;
    let mut counted = 0;
    let all = std::iter::from_fn(move || {
        let after_last = reader.position().byte() as usize;
        // Text in memory, read with rows of any length, has no errors.
        let Ok(true) = reader.read_record(&mut record) else { return None };
        let stretch = &text[after_last..reader.position().byte() as usize];
        let from_start = stretch.trim_start_matches(['\r', '\n']);
        let start = after_last + stretch.len() - from_start.len();
        line += line_breaks(&text[counted..start]);
        counted = start;
        Some(row(&record, from_start.trim_end_matches(['\r', '\n']), line, delimiter))
    });
    all.filter(|row| !row.as_ref().is_ok_and(|row| row.text.trim().is_empty()))
}

fn row<'a>(record: &csv::StringRecord, text: &'a str, line: u64, delimiter: u8) -> Result<Row<'a>, Error> {
    // The reader lets an open quote take in all that follows it.
    let is_unclosed = |cell: &&str| {
        cell.contains(['\n', '\r']) && !text.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
    };
    if let Some(cell) = record.iter().find(is_unclosed) {
        let start = excerpt(cell.split(['\n', '\r']).next().unwrap_or(cell));
        return Err(Error::at(
            line,
            format!("the quote before `{start}` is left open: close it, or remove it"),
        ));
    }

    let parted = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
    // An apostrophe is how a spreadsheet is told that a cell is text.
    let mut cells: Vec<String> =
        parted.map(|cell| cell.trim().trim_matches('"').trim_start_matches('\'').to_owned()).collect();
    if cells.is_empty() {
        cells.push(String::new());
    }
    Ok(Row { line, last_line: line + line_breaks(text), text, cells })
}
