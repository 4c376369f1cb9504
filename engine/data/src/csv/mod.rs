//! Reads the numbers of a CSV file as spreadsheets, programs and people write them.
//!
//! Every row is read, or named in a note, or refused. So is every column.

mod header;
mod layout;
mod omissions;
mod rows;
mod table;

use self::layout::Layout;
use self::omissions::{Omissions, Reason};
use self::table::Table;
use crate::Error;
use crate::elements::{Elements, Numbers};
use crate::number::{self, Reading};

/// Columns of an element whose enums are tried, to tell a value from text.
const SAMPLED_LEAVES: usize = 64;

pub fn read(bytes: &[u8], elements: &Elements) -> Result<Numbers, Error> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Error::new(
            "the file is not text (it may be a workbook, or UTF-16 with no byte-order mark): save it as CSV UTF-8",
        ));
    }
    let text = rows::without_list_brackets(&text);
    let vocabulary = Vocabulary::of(elements);
    let layout = Layout::of(&text, &vocabulary)?;
    let mut table = Table::new(&layout, &vocabulary)?;

    let mut omissions = Omissions::default();
    let mut last_line = 0;
    for row in rows::rows(&text, layout.delimiter) {
        let row = row?;
        // A spreadsheet saves an empty cell of a lone column as a blank line.
        if layout.width == 1 && !table.is_empty() {
            for line in last_line + 1..row.line {
                omissions.add(Reason::Empty, line, "");
            }
        }
        last_line = row.last_line;

        match layout.reason_to_leave_out(&row, &vocabulary) {
            Some(reason) => omissions.add(reason, row.line, row.text),
            None if layout.is_header(&row) => {}
            None => table.push(&row)?,
        }
        if row.last_line > row.line {
            omissions.add(Reason::InsideQuotes, row.line + 1, "");
        }
    }

    let mut numbers = table.finish()?;
    numbers.notes.extend(omissions.notes());
    Ok(numbers)
}

/// What the cells of a file can mean to the elements that it fills.
pub struct Vocabulary<'a> {
    elements: &'a Elements,
    /// For each scalar of an element, the names of the enum that it is.
    variants: Vec<Vec<(String, i32)>>,
}

impl<'a> Vocabulary<'a> {
    fn of(elements: &'a Elements) -> Self {
        Self { elements, variants: elements.leaves.iter().map(|leaf| elements.variants(leaf)).collect() }
    }

    /// A cell as the value of the scalar with this index among all the file's.
    fn value(&self, cell: &str, index: usize) -> Option<Reading> {
        let variants = self.variants[index % self.variants.len()].iter();
        let mut names =
            variants.map(|(name, value)| (name.as_str(), *value)).chain([("false", 0), ("true", 1)]);
        match names.find(|(name, _)| cell.eq_ignore_ascii_case(name)) {
            Some((_, value)) => Some(Reading::Sure(value.into(), None)),
            None => number::read(cell),
        }
    }

    fn is_value(&self, cell: &str) -> bool {
        (0..self.variants.len().min(SAMPLED_LEAVES)).any(|leaf| self.value(cell, leaf).is_some())
    }

    /// A value, or what stands for one: a mistyped, bounded or missing number is refused, not skipped as a title.
    fn is_data(&self, cell: &str) -> bool {
        let unbounded = cell.trim_start_matches(['<', '>', '=', '≤', '≥', '~', '≈', '[', '(', ' ']);
        let starts_as_number =
            unbounded.starts_with(|first: char| first.is_numeric() || "+-.".contains(first));
        let letters = cell.chars().filter(|character| character.is_alphabetic()).count();
        self.is_value(cell) || rows::is_missing(cell) || (starts_as_number && letters < 3)
    }
}
