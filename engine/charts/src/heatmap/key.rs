//! The legend of a heatmap. It names only what there is to see.

use std::collections::BTreeMap;

use warpscope_base::machine::ThreadStatus;
use warpscope_base::source::Line;

use super::mark::{STATUSES, status_sign};
use super::palette::Palette;
use super::{Accessed, Heatmap, Kind, MARGINS, Mark, status_name};
use crate::color::{NOT_FINITE, Ramp, Rgb, ink_on, opaque, stepped_gradient};
use crate::geometry::Rect;
use crate::legend::{Swatch, draw_swatches};
use crate::numbers::short_value;
use crate::painter::Painter;
use crate::text::text_width;

/// The width from which a key has room for a whole sentence beside its colours.
const ROOMY_KEY: f64 = 900.0;
/// So few spelt values, such as an enum's members, get a swatch each in place of a gradient.
const MOST_NAMED_VALUES: usize = 8;

pub(super) fn draw(painter: &mut Painter, heatmap: &Heatmap, palette: &Palette, mut room: Rect) {
    if heatmap.is_sampled {
        let note = if room.width() > ROOMY_KEY { "sampled: zoom in for every step" } else { "sampled" };
        room.right -= text_width(note) + MARGINS.right;
        painter.mono(note, (room.right, room.center_y()), painter.theme.dim);
    }

    let names_each_value = heatmap.spellings.len() <= MOST_NAMED_VALUES
        && heatmap.marks().all(|mark| matches!(mark, Mark::Spelt(_) | Mark::Empty));
    if !names_each_value && let Some(range) = heatmap.range {
        room.left = draw_gradient(painter, range, room);
    }

    // A heatmap holds marks of one family, so its first tells which.
    let first_mark = heatmap.marks().find(|mark| *mark != Mark::Empty);
    let is_not_finite = |mark| heatmap.number(mark).is_some_and(|number| !number.is_finite());
    let swatches = match first_mark {
        Some(Mark::Running(_) | Mark::Status(_)) => status_swatches(heatmap, palette),
        Some(Mark::Access(_)) => access_swatches(heatmap, palette),
        _ if heatmap.marks().any(is_not_finite) => {
            vec![Swatch { color: NOT_FINITE, label: "NaN or infinite".into() }]
        }
        Some(Mark::Spelt(_)) if names_each_value => value_swatches(heatmap, palette),
        _ => Vec::new(),
    };
    room.left = draw_swatches(painter, &swatches, room);
    if heatmap.colors_by_line && !palette.lines.is_empty() {
        draw_line_numbers(painter, &palette.lines, room);
    }
}

/// Returns the `x` at which it ends.
fn draw_gradient(painter: &mut Painter, range: Ramp, room: Rect) -> f64 {
    const SHADES: u32 = 48;
    let dim = painter.theme.dim;
    let y = room.center_y();
    let low = short_value(range.low);
    let high = short_value(range.high);

    let bar = Rect::new(room.left + text_width(&low) + 6.0, y - 5.0, 96.0, 10.0);
    let shade = |index: u32| opaque(stepped_gradient(f64::from(index) / f64::from(SHADES - 1)));
    painter.mono(&low, (room.left, y), dim);
    painter.surface.image(&Vec::from_iter((0..SHADES).map(shade)), SHADES, bar);
    painter.mono(&high, (bar.right + 6.0, y), dim);
    bar.right + text_width(&high) + 20.0
}

fn status_swatches(heatmap: &Heatmap, palette: &Palette) -> Vec<Swatch> {
    let mut is_shown = [false; STATUSES.len()];
    for mark in heatmap.marks() {
        match mark {
            Mark::Running(_) if !heatmap.colors_by_line => is_shown[ThreadStatus::Running as usize] = true,
            // A timeline leaves those blank.
            Mark::Status(ThreadStatus::NotStarted) if heatmap.kind == Kind::Timeline => {}
            Mark::Status(status) => is_shown[status as usize] = true,
            _ => {}
        }
    }

    let swatch = |status: ThreadStatus| {
        let name = if status == ThreadStatus::AtBarrier { "barrier" } else { status_name(status) };
        let label = format!("{name} {}", status_sign(status)).trim_end().to_owned();
        Swatch { color: palette.color(Mark::Status(status)), label }
    };
    STATUSES.into_iter().filter(|&status| is_shown[status as usize]).map(swatch).collect()
}

fn access_swatches(heatmap: &Heatmap, palette: &Palette) -> Vec<Swatch> {
    let mut is_shown = [false; Accessed::ALL.len()];
    for mark in heatmap.marks() {
        if let Mark::Access(accessed) = mark {
            is_shown[accessed as usize] = true;
        }
    }

    let swatch = |accessed: Accessed| Swatch {
        color: palette.color(Mark::Access(accessed)),
        label: accessed.name().into(),
    };
    Accessed::ALL.into_iter().filter(|&accessed| is_shown[accessed as usize]).map(swatch).collect()
}

fn value_swatches(heatmap: &Heatmap, palette: &Palette) -> Vec<Swatch> {
    let spellings = (0..).zip(&heatmap.spellings);
    spellings
        .map(|(index, spelling)| Swatch {
            color: palette.color(Mark::Spelt(index)),
            label: spelling.text.clone(),
        })
        .collect()
}

/// Each line's number on its colour, which takes a third of the room of a swatch with a label.
fn draw_line_numbers(painter: &mut Painter, lines: &BTreeMap<Line, Rgb>, room: Rect) {
    let dim = painter.theme.dim;
    let y = room.center_y();
    painter.mono("line", (room.left, y), dim);

    let mut x = room.left + text_width("line") + 5.0;
    for (index, (line, &color)) in lines.iter().enumerate() {
        let number = line.number.to_string();
        let chip = Rect::new(x, y - 7.0, text_width(&number) + 6.0, 14.0);
        // Unless it is the last, a chip must leave room to count those that do not fit.
        let rest = format!("+{}", lines.len() - index);
        let kept_free = if index + 1 < lines.len() { text_width(&rest) + 2.0 } else { 0.0 };
        if chip.right + kept_free > room.right {
            painter.mono(&rest, (x, y), dim);
            return;
        }
        painter.block(chip, color);
        painter.mono_centered(&number, chip.center(), ink_on(color));
        x = chip.right + 2.0;
    }
}
