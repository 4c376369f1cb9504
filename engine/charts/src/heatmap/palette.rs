//! The colour of each mark.

use std::collections::BTreeMap;

use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::ThreadStatus;
use warpscope_base::source::Line;

use super::{Heatmap, Kind, Mark};
use crate::color::{NOT_FINITE, Rgb, rgb, stepped_gradient};
use crate::theme::Theme;

/// Neighbours differ most, and none is the barrier's amber or a grey.
const LINE_COLORS: [u32; 9] =
    [0x3b82f6, 0xe0559b, 0x14a88a, 0x8b5cf6, 0xe5533d, 0x0ea5d4, 0x6aa819, 0xb04fc4, 0x3f51b5];

pub(super) struct Palette<'a> {
    heatmap: &'a Heatmap,
    theme: Theme,
    pub lines: BTreeMap<Line, Rgb>,
}

impl<'a> Palette<'a> {
    pub fn new(heatmap: &'a Heatmap, theme: Theme) -> Self {
        Self { heatmap, theme, lines: line_colors(heatmap.lines.keys().copied()) }
    }

    pub fn color(&self, mark: Mark) -> Rgb {
        let Self { heatmap, theme, .. } = self;
        match mark {
            Mark::Empty => theme.background,
            Mark::Running(line) if heatmap.colors_by_line => {
                let color = self.lines.get(&line).copied();
                color.or_broken_with("a heatmap lists every line that it shows", || theme.text)
            }
            Mark::Running(_) => theme.status(ThreadStatus::Running),
            Mark::Status(status) if heatmap.kind == Kind::Timeline => theme.status_in_timeline(status),
            Mark::Status(status) => theme.status(status),
            Mark::Access(accessed) => theme.access(accessed),
            Mark::Color(color) => color,
            Mark::Scalar(..) | Mark::Spelt(_) => match (heatmap.number(mark), heatmap.range) {
                (Some(number), Some(range)) if number.is_finite() => stepped_gradient(range.share(number)),
                _ => NOT_FINITE,
            },
        }
    }
}

/// A line keeps its colour from chart to chart, unless another of these has taken that and one is free.
fn line_colors(lines: impl Iterator<Item = Line>) -> BTreeMap<Line, Rgb> {
    let mut is_taken = [false; LINE_COLORS.len()];
    let mut colors = BTreeMap::new();
    for line in lines {
        let own = line.number as usize % LINE_COLORS.len();
        let mut candidates = (own..LINE_COLORS.len()).chain(0..own);
        let index = candidates.find(|&index| !is_taken[index]).unwrap_or(own);
        is_taken[index] = true;
        colors.insert(line, rgb(LINE_COLORS[index]));
    }
    colors
}
