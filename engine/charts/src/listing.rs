//! Source code, with marks in its gutter for the warps that stand on each line.

use warpscope_base::machine::ThreadStatus;

use crate::geometry::Rect;
use crate::painter::Painter;
use crate::text::fit;

const LINE_HEIGHT: f64 = 14.0;
/// As many as the gutter has room for.
const MOST_WARPS: u32 = 8;

pub struct ListedLine<'a> {
    pub text: &'a str,
    /// It is about to run.
    pub is_current: bool,
    pub warps: Vec<ThreadStatus>,
}

/// Fills the painter's area with the lines around number `focus`, of a file of `line_count`.
pub fn draw<'a>(painter: &mut Painter, line_count: u32, focus: u32, line: impl Fn(u32) -> ListedLine<'a>) {
    let Painter { area, theme, .. } = *painter;
    let rows = (area.height() / LINE_HEIGHT) as u32;
    for (row, number) in (0..rows).zip(first_in_view(line_count, focus, rows)..=line_count) {
        let ListedLine { text, is_current, warps } = line(number);
        let strip = Rect::new(area.left, area.top + f64::from(row) * LINE_HEIGHT, area.width(), LINE_HEIGHT);
        let y = strip.center_y();
        if is_current {
            painter.block(strip, theme.current);
        }
        for (index, status) in (0..MOST_WARPS).zip(warps) {
            let mark = Rect::new(strip.left + 4.0 + f64::from(index) * 6.0, y - 5.0, 5.0, 10.0);
            painter.block(mark, theme.status(status));
        }
        painter.mono(&format!("{number:>4}"), (strip.left + 52.0, y), theme.dim);
        let code = fit(&text.replace('\t', "    "), strip.width() - 96.0);
        painter.mono(&code, (strip.left + 90.0, y), theme.text);
    }
}

/// It scrolls by half pages, so that the text mostly stands still in an animation.
fn first_in_view(line_count: u32, focus: u32, rows: u32) -> u32 {
    let half_page = (rows / 2).max(1);
    let lines_above = (focus / half_page * half_page).saturating_sub(half_page / 2);
    let most_lines_above = line_count.saturating_sub(rows);
    (lines_above.min(most_lines_above) + 1).min(focus)
}
