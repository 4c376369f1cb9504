//! Finds how a CSV file is laid out from its first rows: what parts its cells, and where its table starts.

use super::Vocabulary;
use super::header::{Body, Header, is_units};
use super::omissions::Reason;
use super::rows::{Row, rows};
use crate::Error;
use crate::number::excerpt;

/// Rows that are looked at.
const SAMPLE_ROWS: usize = 200;
/// A delimiter that no text holds, for a file of one column.
const NO_DELIMITER: u8 = 0;

pub struct Layout<'a> {
    pub delimiter: u8,
    pub width: usize,
    pub header: Option<Header<'a>>,
    pub body: Body<'a>,
    /// Where the table begins, under its header if it has one.
    first_line: u64,
    /// The rows of units under the header.
    units: Vec<Row<'a>>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, vocabulary: &Vocabulary) -> Result<Self, Error> {
        let delimiter = likeliest_delimiter(text, vocabulary);
        let parted = Self::with(text, delimiter, vocabulary);
        // A comma or a space may be within a number.
        if !matches!(delimiter, b',' | b' ') {
            return parted;
        }
        let Ok(whole) = Self::with(text, NO_DELIMITER, vocabulary) else { return parted };
        if !whole.body.rows.iter().all(|row| vocabulary.is_value(row.cell(0))) {
            return parted;
        }
        Self::choose(parted?, whole)
    }

    /// For a file whose every line is one number as a whole, and several where it is parted: `1,5` or `1 000`.
    fn choose(parted: Self, whole: Self) -> Result<Self, Error> {
        let width = parted.body.rows[0].cells.len();
        let is_even = parted.body.rows.iter().all(|row| row.cells.len() == width);
        let is_named = parted.header.as_ref().is_some_and(|header| header.row.width() > 1);
        let is_plain_list = parted.delimiter == b',' && (whole.header.is_none() || is_named);
        if (is_named && is_even) || is_plain_list {
            return Ok(parted);
        }
        if !is_even {
            return Ok(whole);
        }
        let first = &whole.body.rows[0];
        let cure = "give each column a title, or end each cell with a semicolon";
        Err(Error::at(
            first.line,
            format!("`{}` could be one number or {width}: {cure}", excerpt(first.cell(0))),
        ))
    }

    fn with(text: &'a str, delimiter: u8, vocabulary: &Vocabulary) -> Result<Self, Error> {
        let mut sample = rows(text, delimiter).take(SAMPLE_ROWS).collect::<Result<Vec<_>, _>>()?;
        sample.retain(|row| row.width() > 0);

        let body = Body::of(&sample, vocabulary).ok_or_else(|| Error::new("no row of numbers was found"))?;
        let above: Vec<&Row> = sample.iter().take_while(|row| row.line < body.first_full_line).collect();
        let header = Header::find(&above, &body, delimiter, vocabulary)?;
        let first_line = match &header {
            Some(header) if !header.row.looks_like_comment() => header.row.last_line + 1,
            _ => body.rows[0].line,
        };
        let under_header = above.iter().filter(|row| header.is_some() && row.line >= first_line);
        let units =
            under_header.filter(|row| is_units(row, &body, vocabulary)).map(|&row| row.clone()).collect();
        let width = header.as_ref().map_or(0, Header::width).max(body.width);
        Ok(Self { delimiter, width, header, body, first_line, units })
    }

    pub fn is_header(&self, row: &Row) -> bool {
        self.header.as_ref().is_some_and(|header| header.row.line == row.line)
    }

    /// `None` for the header and for data.
    pub fn reason_to_leave_out(&self, row: &Row, vocabulary: &Vocabulary) -> Option<Reason> {
        if self.is_header(row) {
            None
        } else if row.width() == 0 {
            // A writer puts quotes around nothing to say that a cell is there.
            let has_empty_cell = row.text.contains('"') && row.line >= self.first_line;
            if has_empty_cell { None } else { Some(Reason::Empty) }
        } else if self.body.is_comment(row, vocabulary) {
            Some(Reason::Comment)
        } else if row.line < self.first_line {
            Some(Reason::AboveTable)
        } else if self.units.iter().any(|units| units.cells == row.cells) {
            Some(Reason::Units)
        } else if self.header.as_ref().is_some_and(|header| header.row.cells == row.cells) {
            Some(Reason::RepeatedHeader)
        } else {
            None
        }
    }
}

/// The one that parts the most rows of numbers.
fn likeliest_delimiter(text: &str, vocabulary: &Vocabulary) -> u8 {
    let score = |delimiter: u8| {
        let is_parted = |row: &Row| {
            // Spaces also part the words of a title.
            let has_values = match delimiter {
                b' ' => row
                    .cells
                    .iter()
                    .skip(usize::from(row.has_quoted_name()))
                    .all(|cell| vocabulary.is_value(cell)),
                _ => row.cells.iter().any(|cell| vocabulary.is_value(cell)),
            };
            row.cells.len() > 1 && has_values && !row.text.starts_with("# ")
        };
        // A quote that is left open stands at the start of a cell, so it speaks for the delimiter before it.
        rows(text, delimiter).take(SAMPLE_ROWS).filter(|row| row.as_ref().map_or(true, is_parted)).count()
    };
    // Of equals the last wins, since the first two are also found within numbers.
    let best =
        b" ,|;\t".iter().map(|&delimiter| (score(delimiter), delimiter)).max_by_key(|(score, _)| *score);
    match best {
        Some((1.., delimiter)) => delimiter,
        _ => NO_DELIMITER,
    }
}
