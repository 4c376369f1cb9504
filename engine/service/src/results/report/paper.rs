//! Lays a table of numbers out for a sheet of paper, on which no number may be broken or cut off.

use super::html::{Html, caption};

/// Across A4 or Letter, in digits of a wide font.
const SHEET_WIDTH: usize = 90;
/// What a cell's padding takes.
const CELL_MARGIN: usize = 2;
/// A longer table may go on over a page's end.
const UNBROKEN_ROWS: usize = 20;

/// One column. It may end before the others do.
pub struct Texts {
    pub heading: String,
    pub cells: Vec<String>,
}

impl Texts {
    /// A heading may break between its words, and its bold letters are no wider than digits.
    fn width(&self) -> usize {
        let texts = self.heading.split(' ').chain(self.cells.iter().map(String::as_str));
        texts.map(|text| text.chars().count()).max().unwrap_or(0) + CELL_MARGIN
    }
}

/// The columns that do not fit go on in further tables, each with the indices again.
pub fn tables(title: &str, remark: &str, indices: &Texts, mut columns: &[Texts]) -> Html {
    let mut html = Html::default();
    while !columns.is_empty() {
        let mut width = indices.width();
        let fitting = columns.iter().take_while(|column| {
            width += column.width();
            width <= SHEET_WIDTH
        });
        let (these, rest) = columns.split_at(fitting.count().max(1));
        html.push(table(
            caption(title, if html.is_empty() { remark } else { "further columns" }),
            indices,
            these,
        ));
        columns = rest;
    }
    html
}

fn table(caption: Html, indices: &Texts, columns: &[Texts]) -> Html {
    let heading = |column: &Texts| Html::text(&column.heading).within("th scope=\"col\"");
    let head = heading(indices).then(columns.iter().map(heading).collect()).within("tr").within("thead");
    let row = |(row, index): (usize, &String)| {
        let cell = |column: &Texts| Html::text(column.cells.get(row).map_or("", String::as_str)).within("td");
        Html::text(index).within("th scope=\"row\"").then(columns.iter().map(cell).collect()).within("tr")
    };
    let body = indices.cells.iter().enumerate().map(row).collect::<Html>().within("tbody");

    let is_short = indices.cells.len() <= UNBROKEN_ROWS;
    let tag = if is_short { "table class=\"numbers short\"" } else { "table class=\"numbers\"" };
    caption.within("caption").then(head).then(body).within(tag)
}
