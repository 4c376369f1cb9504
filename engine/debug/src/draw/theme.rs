//! What each colour means. They are the page's tokens, which a picture made without a page cannot look up.

use std::collections::BTreeMap;

use warpscope_base::machine::ThreadStatus;

use crate::chart::{ATOMIC, READ, WRITE};
use crate::debugger::Line;

pub type Rgb = [u8; 3];

const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

/// From dark to light, so that it reads without colour vision too.
const RAMP: [u32; 6] = [0x281a5c, 0x384e96, 0x24849c, 0x34b480, 0xa4d648, 0xfcea5c];
/// Few enough that a GIF's palette holds them all.
const RAMP_STEPS: f64 = 79.0;
/// Neighbours differ most, and none is the barrier's amber or a grey.
const LINES: [u32; 9] =
    [0x3b82f6, 0xe0559b, 0x14a88a, 0x8b5cf6, 0xe5533d, 0x0ea5d4, 0x6aa819, 0xb04fc4, 0x3f51b5];

pub struct Theme {
    pub background: Rgb,
    pub text: Rgb,
    pub dim: Rgb,
    pub border: Rgb,
    pub panel: Rgb,
    /// Behind the line that runs.
    pub current: Rgb,
    statuses: [Rgb; 6],
    /// Read, write, both, atomic.
    uses: [Rgb; 4],
}

impl Theme {
    pub const NOT_FINITE: Rgb = rgb(0xff38a8);

    pub fn new(is_dark: bool) -> Self {
        let pick = |light, dark| rgb(if is_dark { dark } else { light });
        Self {
            background: pick(0xffffff, 0x191c24),
            text: pick(0x1b1f2a, 0xe2e5ee),
            dim: pick(0x596174, 0x9ba3b7),
            border: pick(0xdcdfe6, 0x2d3240),
            panel: pick(0xe7e9ef, 0x2b303d),
            current: pick(0xffe98a, 0x54481a),
            statuses: [
                pick(0xeceef3, 0x222632),
                pick(0x22a055, 0x3fc676),
                pick(0xa5d6b7, 0x2b6444),
                pick(0xc3c8d4, 0x4a5163),
                pick(0xe29a12, 0xedab33),
                pick(0x5d6679, 0x98a1b6),
            ],
            uses: [
                pick(0x1f86d6, 0x4fa9f0),
                pick(0xe0621b, 0xf5853f),
                pick(0xc23b7e, 0xe873b4),
                pick(0x9a4fd6, 0xbb83ee),
            ],
        }
    }

    pub fn status(&self, status: ThreadStatus) -> Rgb {
        self.statuses[status as usize]
    }

    /// In a timeline most threads wait most of the time, and must not drown the few that run.
    pub fn idle(&self, status: ThreadStatus) -> Rgb {
        let paleness = [1.0, 0.0, 0.65, 0.0, 0.6, 0.88][status as usize];
        mix(self.status(status), self.background, paleness)
    }

    pub fn uses(&self, uses: u8) -> Rgb {
        self.uses[match uses {
            READ => 0,
            WRITE => 1,
            ATOMIC.. => 3,
            _ => 2,
        }]
    }

    /// A line keeps its colour from chart to chart, unless another of these has taken that and one is free.
    pub fn lines(lines: impl Iterator<Item = Line>) -> BTreeMap<Line, Rgb> {
        let mut taken = [false; LINES.len()];
        let color = |line: Line| {
            let own = line.number as usize % LINES.len();
            let index = (own..LINES.len()).chain(0..own).find(|&index| !taken[index]).unwrap_or(own);
            taken[index] = true;
            (line, rgb(LINES[index]))
        };
        lines.map(color).collect()
    }

    /// `share` is from 0 to 1.
    pub fn ramp(share: f64) -> Rgb {
        let at = (share.clamp(0.0, 1.0) * RAMP_STEPS).round() / RAMP_STEPS * (RAMP.len() - 1) as f64;
        let stop = (at as usize).min(RAMP.len() - 2);
        mix(rgb(RAMP[stop]), rgb(RAMP[stop + 1]), at - stop as f64)
    }

    /// For what has not happened yet.
    pub fn faded(&self, color: Rgb) -> Rgb {
        mix(color, self.background, 0.8)
    }

    /// Black or white, whichever reads on a colour.
    pub fn ink_on([red, green, blue]: Rgb) -> Rgb {
        let is_light = 2 * u32::from(red) + 5 * u32::from(green) + u32::from(blue) > 8 * 140;
        rgb(if is_light { 0x1c2128 } else { 0xffffff })
    }
}

fn mix(from: Rgb, to: Rgb, share: f64) -> Rgb {
    std::array::from_fn(|it| (f64::from(from[it]) + (f64::from(to[it]) - f64::from(from[it])) * share) as u8)
}
