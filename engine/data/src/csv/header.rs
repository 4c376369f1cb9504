//! Tells a table's header from its rows, its units and the titles above it, and gives each column its title.

use warpscope_base::words::count;

use super::Vocabulary;
use super::rows::{Row, is_missing};
use crate::number::excerpt;
use crate::{Error, units};

/// The rows of data among a file's first.
pub struct Body<'a> {
    /// There is at least one.
    pub rows: Vec<Row<'a>>,
    /// That of most rows.
    pub width: usize,
    /// Whether each column holds a value in some row.
    is_numeric: Vec<bool>,
    /// The first row that is as rich in numbers as the table's. Lines such as `Samples,100` may stand above it.
    pub first_full_line: u64,
    /// After this line a row that starts with `#` may be data, since the first column holds labels.
    labels_after: Option<u64>,
}

fn is_text(row: &Row, vocabulary: &Vocabulary) -> bool {
    // pandas numbers the columns that have no names.
    let is_numbered =
        row.cell(0).is_empty() && (0..).zip(&row.cells[1..]).all(|(index, cell)| *cell == format!("{index}"));
    is_numbered || !row.cells.iter().any(|cell| vocabulary.is_data(cell))
}

/// A row that starts with `#` is one, unless it is data whose label happens to start so, as `#ff0000` does.
fn is_comment(row: &Row, labels_after: Option<u64>, vocabulary: &Vocabulary) -> bool {
    if !row.looks_like_comment() {
        return false;
    }
    let label = &row.cells[0];
    let others = &row.cells[1..];
    let could_be_label = label.starts_with('#') && !label.starts_with("# ") && !others.is_empty();
    let is_among_labels = labels_after.is_some_and(|line| row.line > line);
    if !could_be_label || !is_among_labels {
        return true;
    }
    let has_data = others.iter().any(|cell| vocabulary.is_data(cell)) || others.iter().all(String::is_empty);
    !has_data
}

impl<'a> Body<'a> {
    /// `None` where no row has a number.
    pub fn of(sample: &[Row<'a>], vocabulary: &Vocabulary) -> Option<Self> {
        let plain = || sample.iter().filter(|row| !row.looks_like_comment());
        let has_labels = !plain().any(|row| vocabulary.is_value(row.cell(0)) && !row.has_quoted_name());
        let first_text = plain().find(|row| is_text(row, vocabulary));
        let labels_after = if has_labels { Some(first_text.map_or(0, |row| row.line)) } else { None };
        let is_data = |row: &&Row| !is_comment(row, labels_after, vocabulary) && !is_text(row, vocabulary);
        let rows: Vec<Row> = sample.iter().filter(is_data).cloned().collect();

        let values = |row: &Row| row.cells.iter().filter(|cell| vocabulary.is_value(cell)).count();
        let last = rows.iter().rfind(|row| values(row) > 0)?;
        let mut widths: Vec<usize> = rows.iter().map(Row::width).collect();
        widths.sort_unstable();
        let median_width = widths[widths.len() / 2];
        let widest = widths[widths.len() - 1];
        let first_full = rows.iter().find(|row| row.width() >= median_width && values(row) >= values(last));
        let first_full = first_full.unwrap_or(last);
        let first_full_line = first_full.line;
        let width = median_width.min(first_full.width());

        let has_value = |column: usize| {
            rows.iter().any(|row| row.line >= first_full_line && vocabulary.is_value(row.cell(column)))
        };
        let is_numeric = (0..widest).map(has_value).collect();
        Some(Self { rows, width, is_numeric, first_full_line, labels_after })
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.is_numeric.get(column) == Some(&true)
    }

    pub fn is_comment(&self, row: &Row, vocabulary: &Vocabulary) -> bool {
        is_comment(row, self.labels_after, vocabulary)
    }

    /// The first column is quoted, or is text, or counts the rows.
    fn has_row_names(&self) -> bool {
        let counts_from =
            |first: usize| (first..).zip(&self.rows).all(|(at, row)| row.cell(0) == at.to_string());
        let is_counted = self.rows.len() > 1 && (counts_from(0) || counts_from(1));
        self.rows.iter().all(Row::has_quoted_name) || !self.is_numeric(0) || is_counted
    }
}

/// A column of numbers has a unit in it, and nothing else in it could be data.
pub fn is_units(row: &Row, body: &Body, vocabulary: &Vocabulary) -> bool {
    let is_unit = |cell: &str| {
        let bare = cell.trim_matches(['(', ')', '[', ']']);
        let is_bracketed = bare.len() + 2 == cell.len() && !vocabulary.is_value(bare);
        // `N/A` is no newton per ampere.
        is_bracketed
            || bare == "%"
            || (units::is_unit(bare) && !vocabulary.is_value(cell) && !is_missing(cell))
    };
    let has_unit = (0..row.cells.len()).any(|column| body.is_numeric(column) && is_unit(row.cell(column)));
    has_unit && row.cells.iter().all(|cell| cell == "-" || is_unit(cell) || !vocabulary.is_data(cell))
}

pub struct Header<'a> {
    pub row: Row<'a>,
    /// One for each column. That of row numbers or names is empty.
    pub titles: Vec<String>,
}

impl<'a> Header<'a> {
    pub fn width(&self) -> usize {
        self.titles.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1)
    }

    /// Among the rows above the first full one. The likelier kinds of header are tried first.
    pub fn find(
        above: &[&Row<'a>],
        body: &Body,
        delimiter: u8,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Self>, Error> {
        let texts: Vec<&Row> = above
            .iter()
            .copied()
            .filter(|row| !row.looks_like_comment() && is_text(row, vocabulary))
            .collect();
        let is_no_units = |row: &Row| !is_units(row, body, vocabulary);

        // A row that names the element's members. Between spaces, any word of a title may happen to be such a name.
        let names_members = |row: &Row| {
            vocabulary.elements.is_named_by(&row.cells)
                && (delimiter != b' ' || row.width() + 1 >= body.width)
        };
        if let Some(named) = texts.iter().rfind(|row| names_members(row) && is_no_units(row)) {
            return Self::aligned(named, body, delimiter, vocabulary);
        }

        // The last row of text that is as wide as the table.
        let full: Vec<&Row> = texts.iter().copied().filter(|row| row.width() >= body.width).collect();
        if let Some(last) = full.iter().rfind(|row| is_no_units(row)).or(full.first()) {
            if let Some(upper) = full.iter().find(|upper| upper.last_line + 1 == last.line) {
                refuse_if_it_could_be_data(last, upper, body, vocabulary)?;
            }
            return Self::aligned(last, body, delimiter, vocabulary);
        }

        // R gives the column of row names no title, so its header is one cell short.
        if let Some(last) = texts.last() {
            let could_be_titles = last.cells.len() > 1 || body.rows.iter().all(Row::has_quoted_name);
            if last.cells.len() + 1 == body.width && could_be_titles {
                return Self::aligned(last, body, delimiter, vocabulary);
            }
        }

        Ok(above.iter().rev().find_map(|row| Self::in_comment(row, body, vocabulary)))
    }

    /// `numpy.savetxt` writes its header as a comment, whatever parts the numbers.
    fn in_comment(row: &Row<'a>, body: &Body, vocabulary: &Vocabulary) -> Option<Self> {
        let text = row.text.trim_start().strip_prefix('#')?;
        let by_marks: Vec<String> =
            text.split([',', ';', '\t', '|']).map(|title| title.trim().into()).collect();
        let by_spaces = with_units_joined(text.split_whitespace());
        let fits =
            |titles: &Vec<String>| titles.len() == body.width && vocabulary.elements.is_named_by(titles);
        Some(Self { row: row.clone(), titles: [by_marks, by_spaces].into_iter().find(fits)? })
    }

    /// `None` for a sentence above a table whose cells are parted by spaces.
    fn aligned(
        row: &Row<'a>,
        body: &Body,
        delimiter: u8,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Self>, Error> {
        let mut titles = row.cells.clone();
        if delimiter == b' ' {
            titles = with_units_joined(row.cells.iter().map(String::as_str));
        }
        if titles.len() + 1 == body.width && body.has_row_names() {
            titles.insert(0, String::new());
        }

        let has_spare_words = delimiter == b' ' && titles.len() > body.width;
        if has_spare_words && !vocabulary.elements.is_named_by(&titles) {
            return Ok(None);
        }
        if has_spare_words || titles.len() < body.width {
            let titles = count(titles.len() as u64, "title");
            let cells = count(body.width as u64, "cell");
            let problem =
                format!("the header has {titles}, and the rows have {cells}: give each column one title");
            return Err(Error::at(row.line, problem));
        }
        Ok(Some(Self { row: row.clone(), titles }))
    }
}

/// `x (mm)` is one title.
fn with_units_joined<'t>(words: impl Iterator<Item = &'t str>) -> Vec<String> {
    let mut titles: Vec<String> = Vec::new();
    for word in words {
        match titles.last_mut() {
            Some(title) if word.starts_with(['(', '[']) => *title += &format!(" {word}"),
            _ => titles.push(word.into()),
        }
    }
    titles
}

/// Of two rows of text as wide as the table, the second may be its first row, with words for numbers. Only a
/// sentence over a table of nothing but numbers is taken for a title.
fn refuse_if_it_could_be_data(
    lower: &Row,
    upper: &Row,
    body: &Body,
    vocabulary: &Vocabulary,
) -> Result<(), Error> {
    let has_number =
        lower.cells.iter().flat_map(|cell| cell.split(' ')).any(|word| vocabulary.is_value(word));
    let has_labels = (0..body.width).any(|column| !body.is_numeric(column));
    if upper.cell(0).contains(' ') && !has_number && !has_labels {
        return Ok(());
    }
    let column = (0..body.width).find(|&column| body.is_numeric(column)).unwrap_or(0);
    let cure = "keep one row of titles, or start the other with `# `";
    let cell = excerpt(lower.cell(column));
    Err(Error::at(lower.line, format!("`{cell}` could be a title or a mistyped number: {cure}")))
}
