//! The line under a chart that says what its colours mean.

use crate::color::Rgb;
use crate::geometry::Rect;
use crate::painter::Painter;
use crate::text::text_width;

const SWATCH_SIDE: f64 = 10.0;
/// From a swatch's left edge to its label's.
const LABEL_OFFSET: f64 = 14.0;
const ENTRY_GAP: f64 = 8.0;

pub struct Swatch {
    pub color: Rgb,
    pub label: String,
}

/// The room for the legend of a chart that fills `bounds`.
pub fn room_in(bounds: Rect) -> Rect {
    Rect { left: bounds.left + 8.0, top: bounds.bottom - 20.0, ..bounds }
}

/// Draws as many as fit, and a count of the rest. Returns the `x` at which they end.
pub fn draw_swatches(painter: &mut Painter, swatches: &[Swatch], room: Rect) -> f64 {
    let theme = painter.theme;
    let y = room.center_y();
    let mut x = room.left;
    for (index, Swatch { color, label }) in swatches.iter().enumerate() {
        if x + LABEL_OFFSET + text_width(label) > room.right {
            painter.mono(&format!("+{}", swatches.len() - index), (x, y), theme.dim);
            return room.right;
        }
        let square = Rect::new(x, y - SWATCH_SIDE / 2.0, SWATCH_SIDE, SWATCH_SIDE);
        painter.block(square, *color);
        painter.border(square, 1.0, square, theme.border);
        painter.mono(label, (x + LABEL_OFFSET, y), theme.dim);
        x += LABEL_OFFSET + text_width(label) + ENTRY_GAP;
    }
    x
}
