//! Draws a heatmap's cells, and the axes around them.

use std::ops::Range;

use warpscope_base::machine::ThreadStatus;

use super::mark::status_sign;
use super::palette::Palette;
use super::{Axis, Heatmap, Kind, Mark, key};
use crate::color::{Rgb, ink_on, opaque};
use crate::geometry::{Margins, Rect};
use crate::legend;
use crate::numbers::short_value;
use crate::painter::Painter;
use crate::text::{CHARACTER_HEIGHT, CHARACTER_WIDTH, fit, text_width};
use crate::ticks;

/// The room that a heatmap needs around its painter's area.
pub const MARGINS: Margins = Margins { left: 68.0, top: 18.0, right: 12.0, bottom: 40.0 };

/// Dividing lines that would be closer, in pixels, are left out.
const LEAST_RULE_GAP: f64 = 6.0;
const MOST_RULES: usize = 1024;

/// The pixels of some units.
fn pixels_of(painter: &Painter, x: Range<u64>, y: Range<u64>) -> Rect {
    Rect {
        left: painter.x(x.start as f64),
        top: painter.y(y.start as f64),
        right: painter.x(x.end as f64),
        bottom: painter.y(y.end as f64),
    }
}

/// The units at which dividing lines stand, if they are far enough apart at `scale` pixels a unit.
fn rule_units(axis: &Axis, period: u64, scale: f64) -> Vec<u64> {
    if period == 0 || period as f64 * scale < LEAST_RULE_GAP {
        return Vec::new();
    }
    let units = axis.units();
    (units.start.div_ceil(period)..=units.end / period).map(|index| index * period).take(MOST_RULES).collect()
}

impl Heatmap {
    /// The painter's view need not be the heatmap's own window: the page draws the heatmap that it has while the next
    /// is on its way. With `fades_future`, what lies after the cursor is pale.
    pub fn draw(&self, painter: &mut Painter, fades_future: bool) {
        let Painter { area, theme, .. } = *painter;
        let bounds = area.grown_by(MARGINS);
        if let Some(problem) = &self.problem {
            let text = fit(&problem.replace('`', "'"), bounds.width());
            painter.mono_centered(&text, bounds.center(), theme.dim);
            return;
        }

        let strong_columns = match self.cursor_x {
            Some(now) if fades_future => {
                (0..self.x.count).take_while(|&column| self.x.unit(column) <= now).count()
            }
            _ => self.x.count as usize,
        };
        let palette = Palette::new(self, theme);
        let mut colors = self.colors(&palette);
        for row in colors.chunks_mut(self.x.count.max(1) as usize) {
            for color in &mut row[strong_columns..] {
                *color = theme.faded(*color);
            }
        }

        let pixels: Vec<_> = colors.iter().copied().map(opaque).collect();
        let all_cells = self.all_cells(painter);
        painter.clipped(|painter| painter.surface.image(&pixels, self.x.count, all_cells));
        self.draw_rules(painter);
        self.draw_labels(painter, &colors, strong_columns);
        painter.border(area, 1.0, area, theme.border);
        self.draw_bands(painter);
        self.draw_x_axis(painter);
        self.draw_y_axis(painter);
        self.draw_cursor(painter);
        key::draw(painter, self, &palette, legend::room_in(bounds));
    }

    /// Row by row.
    fn colors(&self, palette: &Palette) -> Vec<Rgb> {
        let mut colors = Vec::with_capacity((self.x.count * self.y.count) as usize);
        let mut last_mark = Mark::Empty;
        let mut color = palette.color(last_mark);
        for mark in self.marks() {
            // Neighbours are mostly alike.
            if mark != last_mark {
                color = palette.color(mark);
                last_mark = mark;
            }
            colors.push(color);
        }
        colors
    }

    /// The pixels that the cells cover. The last column and row are as large as the others, even past the data's end.
    fn all_cells(&self, painter: &Painter) -> Rect {
        pixels_of(painter, self.x.start..self.x.unit(self.x.count), self.y.start..self.y.unit(self.y.count))
    }

    /// In pixels.
    fn cell_size(&self, painter: &Painter) -> (f64, f64) {
        let (across, down) = painter.scale();
        (across * self.x.stride as f64, down * self.y.stride as f64)
    }

    /// Lines between cells that are large enough, and stronger ones between warps or workgroups.
    fn draw_rules(&self, painter: &mut Painter) {
        let Painter { area, theme, .. } = *painter;
        let (fine, strong) = if self.kind == Kind::Threads {
            (theme.border, theme.dim)
        } else {
            (theme.background, theme.border)
        };
        let (width, height) = self.cell_size(painter);
        let divides_cells = width >= LEAST_RULE_GAP && height >= LEAST_RULE_GAP;
        let periods =
            |axis: &Axis| [(if divides_cells { axis.stride } else { 0 }, fine), (axis.period, strong)];

        let shown = pixels_of(painter, self.x.units(), self.y.units()).within(area);
        let (across, down) = painter.scale();
        for (period, color) in periods(&self.x) {
            for unit in rule_units(&self.x, period, across) {
                let left = painter.x(unit as f64).round();
                painter.block(Rect { left, right: left + 1.0, ..shown }.within(area), color);
            }
        }
        for (period, color) in periods(&self.y) {
            for unit in rule_units(&self.y, period, down) {
                let top = painter.y(unit as f64).round();
                painter.block(Rect { top, bottom: top + 1.0, ..shown }.within(area), color);
            }
        }
    }

    /// What each cell says in words, so that colour is never the only sign. Faded columns stay blank.
    fn draw_labels(&self, painter: &mut Painter, colors: &[Rgb], strong_columns: usize) {
        let (width, height) = self.cell_size(painter);
        let has_room = width >= CHARACTER_WIDTH + 2.0 && height >= CHARACTER_HEIGHT - 1.0;
        if !has_room {
            return;
        }
        let Rect { left, top, .. } = self.all_cells(painter);
        for row in 0..self.y.count {
            for column in 0..strong_columns as u32 {
                let center =
                    (left + (f64::from(column) + 0.5) * width, top + (f64::from(row) + 0.5) * height);
                if painter.area.contains(center)
                    && let Some(label) = self.label(self.mark(column, row), width - 2.0)
                {
                    painter.mono_centered(
                        &label,
                        center,
                        ink_on(colors[self.cell_index(column, row) as usize]),
                    );
                }
            }
        }
    }

    fn label(&self, mark: Mark, width: f64) -> Option<String> {
        let fits = |text: &String| text_width(text) <= width;
        let label = match mark {
            Mark::Empty | Mark::Color(_) => return None,
            Mark::Running(line) if self.colors_by_line => line.number.to_string(),
            Mark::Running(_) => status_sign(ThreadStatus::Running).into(),
            Mark::Status(status) => status_sign(status).into(),
            Mark::Access(accessed) => accessed.sign().into(),
            Mark::Scalar(..) | Mark::Spelt(_) => match self.value_text(mark) {
                Some(exact) if fits(&exact) => exact,
                _ => short_value(self.number(mark)?),
            },
        };
        Some(label).filter(fits)
    }

    fn draw_bands(&self, painter: &mut Painter) {
        let Painter { area, theme, .. } = *painter;
        let strip = Rect { top: area.top - 16.0, bottom: area.top - 2.0, ..area };
        let y = strip.center_y();
        let mut gap_start = strip.left;
        for band in &self.bands {
            let left = painter.x(band.units.start as f64);
            let right = painter.x(band.units.end as f64) - 1.0;
            let rect = Rect { left, right, ..strip }.within(strip);
            if rect.left.min(strip.right) - gap_start > 40.0 {
                painter.mono("CPU", (gap_start + 4.0, y), theme.dim);
            }
            painter.block(rect, theme.panel);
            painter.mono(&fit(&band.name, rect.width() - 8.0), (rect.left + 4.0, y), theme.text);
            gap_start = rect.right;
        }
    }

    fn draw_x_axis(&self, painter: &mut Painter) {
        let Painter { area, view, theme, .. } = *painter;
        let (across, _) = painter.scale();
        let label_y = area.bottom + 11.0;

        let widest_label = text_width(&(view.right as u64).to_string());
        let end = (view.right.ceil() as u64).min(self.x.total);
        for tick in ticks::by_gap(view.left as u64, end, (widest_label + 18.0) / across) {
            // A tick stands under the middle of its unit.
            let x = painter.x(tick as f64) + across / 2.0;
            let label = tick.to_string();
            if x >= area.left && x + text_width(&label) / 2.0 <= area.right + MARGINS.right {
                painter.block(Rect::new(x.floor(), area.bottom, 1.0, 3.0), theme.dim);
                painter.mono_centered(&label, (x, label_y), theme.dim);
            }
        }
        if self.kind == Kind::Timeline {
            painter.mono(&self.x.label, (area.left - MARGINS.left + 8.0, label_y), theme.text);
        }
    }

    fn draw_y_axis(&self, painter: &mut Painter) {
        let Painter { area, theme, .. } = *painter;
        draw_row_name(painter, &self.y.label, area.top - 9.0, theme.text);

        // A power of two, so that the named rows are the first of their warps.
        let (_, height) = self.cell_size(painter);
        let rows_per_name =
            ((CHARACTER_HEIGHT / height).ceil() as usize).clamp(1, 1 << 20).next_power_of_two();
        for (row, name) in (0..).zip(&self.row_names).step_by(rows_per_name) {
            let y = painter.y(self.y.unit(row) as f64) + height.max(CHARACTER_HEIGHT - 3.0) / 2.0;
            if (area.top..area.bottom - 2.0).contains(&y) {
                draw_row_name(painter, name, y, theme.dim);
            }
        }
    }

    fn draw_cursor(&self, painter: &mut Painter) {
        let Painter { area, theme, .. } = *painter;
        let Some(x) = self.cursor_x else { return };
        if self.kind == Kind::Timeline {
            let mut column = Rect { left: painter.x(x as f64), right: painter.x((x + 1) as f64), ..area };
            if column.width() < 8.0 {
                // Its two sides meet, and make one line.
                column.right = column.left + 2.0;
            }
            painter.border(column, 1.0, area, theme.text);
        }
        if let Some(y) = self.cursor_y {
            // The rules to the right and below belong to the next cells.
            let around = Margins { left: 1.0, top: 1.0, right: 2.0, bottom: 2.0 };
            painter.border(pixels_of(painter, x..x + 1, y..y + 1).grown_by(around), 2.0, area, theme.text);
        }
    }
}

/// In the left margin, against the cells.
fn draw_row_name(painter: &mut Painter, name: &str, y: f64, color: Rgb) {
    const GAP: f64 = 5.0;
    let room = MARGINS.left - GAP;
    // A thread's id in two or three dimensions gives up its brackets before its digits.
    let is_tight_id = name.starts_with('(') && text_width(name) > room;
    let name = if is_tight_id { fit(&name.replace(['(', ')', ' '], ""), room) } else { fit(name, room) };
    painter.mono(&name, (painter.area.left - GAP - text_width(&name), y), color);
}
