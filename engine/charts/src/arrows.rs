//! A row of threads, the cells that they read above them, those that they write below, and an arrow for each access.

use warpscope_base::machine::ThreadStatus;
use warpscope_base::observer::AccessKind;

use crate::color::{Rgb, ink_on};
use crate::geometry::{Point, Rect};
use crate::heatmap::Accessed;
use crate::legend::{self, Swatch};
use crate::painter::Painter;
use crate::surface::Pen;
use crate::text::{fit, text_width};

/// The room on the left for the names of the three rows.
const ROW_NAME_WIDTH: f64 = 52.0;
const WIDEST_BOX: f64 = 110.0;
const THREAD_HEIGHT: f64 = 18.0;
/// Half of it is for the value, and half for the name.
const CELL_HEIGHT: f64 = 30.0;
const HEAD_LENGTH: f64 = 6.0;
/// How far an arrow's head spreads to each side, for its length.
const HEAD_SPREAD: f64 = 0.45;

#[derive(Default)]
pub struct Diagram<'a> {
    pub heading: Option<String>,
    /// What to say if there are no threads.
    pub placeholder: &'a str,
    pub threads: Vec<ThreadBox<'a>>,
    /// Each row keeps this order.
    pub cells: Vec<CellBox<'a>>,
    pub arrows: Vec<Arrow>,
}

pub struct ThreadBox<'a> {
    pub name: &'a str,
    pub is_active: bool,
    pub is_selected: bool,
}

pub struct CellBox<'a> {
    /// Neighbours in one array share a name where each has no room for its own.
    pub array: &'a str,
    pub name: &'a str,
    pub value: &'a str,
    /// It decides the cell's row and colour.
    pub kind: AccessKind,
}

/// Joins two boxes, by their indices.
pub struct Arrow {
    pub thread: usize,
    pub cell: usize,
    pub kind: AccessKind,
}

/// A box, by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picked {
    Thread(usize),
    Cell(usize),
}

/// Where each box is, for drawing and for the pointer.
struct Layout {
    threads: Vec<Rect>,
    cells: Vec<Rect>,
}

/// Spreads boxes along a row, from its middle.
fn spread(row: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let each = (row.width() / count as f64).min(WIDEST_BOX);
    let start = row.left + (row.width() - each * count as f64) / 2.0;
    (0..count).map(move |index| {
        Rect::new(start + each * index as f64, row.top, (each - 1.0).max(1.0), row.height())
    })
}

impl Diagram<'_> {
    /// The indices of the cells in the row of those written, or of those read.
    fn row(&self, is_written: bool) -> Vec<usize> {
        (0..self.cells.len()).filter(|&index| self.cells[index].kind.writes() == is_written).collect()
    }

    fn layout(&self, bounds: Rect) -> Layout {
        let top = bounds.top + 24.0;
        let bottom = bounds.bottom - 24.0;
        let row_at = |top: f64, height: f64| {
            Rect::new(bounds.left + ROW_NAME_WIDTH, top, bounds.width() - ROW_NAME_WIDTH - 10.0, height)
        };

        let mut cells = vec![Rect::default(); self.cells.len()];
        for (is_written, top) in [(false, top), (true, bottom - CELL_HEIGHT)] {
            let row = self.row(is_written);
            for (&index, rect) in row.iter().zip(spread(row_at(top, CELL_HEIGHT), row.len())) {
                cells[index] = rect;
            }
        }
        let thread_row = row_at(top.midpoint(bottom) - THREAD_HEIGHT / 2.0, THREAD_HEIGHT);
        Layout { threads: spread(thread_row, self.threads.len()).collect(), cells }
    }

    /// What lies at a point, when the diagram fills `bounds`.
    pub fn pick(&self, bounds: Rect, point: Point) -> Option<Picked> {
        let layout = self.layout(bounds);
        let index_among = |rects: &[Rect]| rects.iter().position(|rect| rect.contains(point));
        index_among(&layout.cells)
            .map(Picked::Cell)
            .or_else(|| index_among(&layout.threads).map(Picked::Thread))
    }

    /// Fills the painter's area.
    pub fn draw(&self, painter: &mut Painter) {
        let Painter { area, theme, .. } = *painter;
        if let Some(heading) = &self.heading {
            painter.mono(&fit(heading, area.width() - 16.0), (area.left + 8.0, area.top + 11.0), theme.text);
        }
        if self.threads.is_empty() {
            painter.mono_centered(self.placeholder, area.center(), theme.dim);
            return;
        }

        let layout = self.layout(area);
        self.draw_threads(painter, &layout);
        self.draw_arrows(painter, &layout);
        self.draw_cells(painter, &layout, false);
        self.draw_cells(painter, &layout, true);
        if self.cells.is_empty() {
            let note = "This step touches no memory that threads share.";
            painter.mono_centered(note, (area.center_x(), area.top + 40.0), theme.dim);
        }
        self.draw_legend(painter);
    }

    fn draw_threads(&self, painter: &mut Painter, layout: &Layout) {
        let Painter { area, theme, .. } = *painter;
        painter.mono("thread", (area.left + 6.0, layout.threads[0].center_y()), theme.dim);
        for (thread, &rect) in self.threads.iter().zip(&layout.threads) {
            let (status, sign) =
                if thread.is_active { (ThreadStatus::Running, "") } else { (ThreadStatus::MaskedOff, "x") };
            let color = theme.status(status);
            let label = if text_width(thread.name) <= rect.width() + 1.0 { thread.name } else { sign };
            painter.block(rect, color);
            painter.mono_centered(label, rect.center(), ink_on(color));
            if thread.is_selected {
                painter.border(rect, 2.0, area, theme.text);
            }
        }
    }

    /// The selected thread's come last and dark, so that they stand out of a crowd.
    fn draw_arrows(&self, painter: &mut Painter, layout: &Layout) {
        let theme = painter.theme;
        for is_selected in [false, true] {
            for arrow in
                self.arrows.iter().filter(|arrow| self.threads[arrow.thread].is_selected == is_selected)
            {
                let thread = layout.threads[arrow.thread];
                let cell = layout.cells[arrow.cell];
                let (from, to) = if arrow.kind.writes() { (thread, cell) } else { (cell, thread) };
                let color = if is_selected { theme.text } else { theme.access(arrow.kind.into()) };
                draw_arrow(painter, (from.center_x(), from.bottom), (to.center_x(), to.top - 1.0), color);
            }
        }
    }

    fn draw_cells(&self, painter: &mut Painter, layout: &Layout, is_written: bool) {
        let row: Vec<(&CellBox, Rect)> =
            self.row(is_written).into_iter().map(|index| (&self.cells[index], layout.cells[index])).collect();
        for neighbours in row.chunk_by(|(cell, _), (next, _)| cell.array == next.array) {
            draw_cells_of_array(painter, neighbours, is_written);
        }
        if let Some((_, rect)) = row.first() {
            let (row_name, offset) = if is_written { ("writes", -7.0) } else { ("reads", 7.0) };
            painter.mono(row_name, (painter.area.left + 6.0, rect.center_y() + offset), painter.theme.dim);
        }
    }

    fn draw_legend(&self, painter: &mut Painter) {
        let theme = painter.theme;
        let mut swatches = Vec::new();
        for accessed in Accessed::ALL {
            if self.arrows.iter().any(|arrow| Accessed::from(arrow.kind) == accessed) {
                swatches.push(Swatch { color: theme.access(accessed), label: accessed.name().into() });
            }
        }
        if self.threads.iter().any(|thread| !thread.is_active) {
            swatches
                .push(Swatch { color: theme.status(ThreadStatus::MaskedOff), label: "masked off x".into() });
        }
        legend::draw_swatches(painter, &swatches, legend::room_in(painter.area));
    }
}

fn draw_arrow(painter: &mut Painter, from: Point, to: Point, color: Rgb) {
    let pen = Pen::solid(color, 1.0);
    painter.surface.stroke(&[from, to], pen);

    let (from_x, from_y) = from;
    let (tip_x, tip_y) = to;
    let length = (tip_x - from_x).hypot(tip_y - from_y).max(1.0);
    let back_x = (from_x - tip_x) / length * HEAD_LENGTH;
    let back_y = (from_y - tip_y) / length * HEAD_LENGTH;
    for spread in [-HEAD_SPREAD, HEAD_SPREAD] {
        let barb = (tip_x + back_x - back_y * spread, tip_y + back_y + back_x * spread);
        painter.surface.stroke(&[barb, to], pen);
    }
}

/// A value lies in the half of its box that faces the threads, and the name in the other.
fn draw_cells_of_array(painter: &mut Painter, cells: &[(&CellBox, Rect)], is_written: bool) {
    let theme = painter.theme;
    let (first, first_rect) = cells[0];
    let (last, last_rect) = cells[cells.len() - 1];
    let middle = first_rect.center_y();
    let name_y = if is_written { middle + 8.0 } else { middle - 8.0 };
    let each_name_fits = cells.iter().all(|(cell, rect)| text_width(cell.name) <= rect.width());

    for &(cell, rect) in cells {
        let color = theme.access(cell.kind.into());
        let half = if is_written { Rect { bottom: middle, ..rect } } else { Rect { top: middle, ..rect } };
        painter.block(half, color);
        if each_name_fits || text_width(cell.value) <= rect.width() {
            painter.mono_centered(&fit(cell.value, rect.width()), half.center(), ink_on(color));
        }
        if each_name_fits {
            painter.mono_centered(cell.name, (rect.center_x(), name_y), theme.text);
        }
    }

    if !each_name_fits {
        let names =
            if cells.len() > 1 { format!("{} .. {}", first.name, last.name) } else { first.name.into() };
        let all = Rect { right: last_rect.right, ..first_rect };
        painter.mono_centered(&fit(&names, all.width()), (all.center_x(), name_y), theme.text);
    }
}
