//! What each colour means.
//!
//! They repeat the page's `static/css/tokens.css`, which a picture made without a page cannot look up. A test holds the
//! two together.

use warpscope_base::machine::ThreadStatus;

use crate::color::{Rgb, mix, rgb};
use crate::heatmap::Accessed;

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub background: Rgb,
    /// A background that is just told apart from the plain one.
    pub stripe: Rgb,
    /// Behind a title.
    pub panel: Rgb,
    pub text: Rgb,
    pub dim: Rgb,
    pub border: Rgb,
    pub strong_border: Rgb,
    pub error: Rgb,
    /// Behind the line that runs.
    pub current: Rgb,
    is_dark: bool,
}

impl Theme {
    /// How many series have a colour of their own.
    pub const SERIES: usize = 8;

    pub fn new(is_dark: bool) -> Self {
        let pick = |light, dark| rgb(if is_dark { dark } else { light });
        Self {
            background: pick(0xffffff, 0x191c24),
            stripe: pick(0xf3f4f7, 0x111319),
            panel: pick(0xe7e9ef, 0x2b303d),
            text: pick(0x1b1f2a, 0xe2e5ee),
            dim: pick(0x596174, 0x9ba3b7),
            border: pick(0xdcdfe6, 0x2d3240),
            strong_border: pick(0xb4bac7, 0x4a5266),
            error: pick(0xc2272d, 0xff8a8a),
            current: pick(0xffe98a, 0x54481a),
            is_dark,
        }
    }

    fn pick(&self, light: u32, dark: u32) -> Rgb {
        rgb(if self.is_dark { dark } else { light })
    }

    pub fn status(&self, status: ThreadStatus) -> Rgb {
        match status {
            ThreadStatus::NotStarted => self.pick(0xeceef3, 0x222632),
            ThreadStatus::Running => self.pick(0x22a055, 0x3fc676),
            ThreadStatus::Ready => self.pick(0xa5d6b7, 0x2b6444),
            ThreadStatus::MaskedOff => self.pick(0xc3c8d4, 0x4a5163),
            ThreadStatus::AtBarrier => self.pick(0xe29a12, 0xedab33),
            ThreadStatus::Done => self.pick(0x5d6679, 0x98a1b6),
        }
    }

    /// In a timeline most threads wait most of the time, and must not drown the few that run.
    pub(crate) fn status_in_timeline(&self, status: ThreadStatus) -> Rgb {
        let paleness = match status {
            ThreadStatus::Running | ThreadStatus::MaskedOff => 0.0,
            ThreadStatus::AtBarrier => 0.6,
            ThreadStatus::Ready => 0.65,
            ThreadStatus::Done => 0.88,
            ThreadStatus::NotStarted => 1.0,
        };
        mix(self.status(status), self.background, paleness)
    }

    pub fn access(&self, accessed: Accessed) -> Rgb {
        match accessed {
            Accessed::Read => self.pick(0x1f86d6, 0x4fa9f0),
            Accessed::Write => self.pick(0xe0621b, 0xf5853f),
            Accessed::ReadAndWrite => self.pick(0xc23b7e, 0xe873b4),
            Accessed::Atomic => self.pick(0x9a4fd6, 0xbb83ee),
        }
    }

    /// For one of many things that differ only in kind: streams, versions, curves.
    pub fn series(&self, index: usize) -> Rgb {
        const LIGHT: [u32; Theme::SERIES] =
            [0x3f6fd8, 0xd9772b, 0x1f9a8a, 0xb8509e, 0x8a8f1f, 0x7a5fd0, 0x2fa3c9, 0xa06a4a];
        const DARK: [u32; Theme::SERIES] =
            [0x6f97f2, 0xee9a55, 0x45c2b0, 0xdc7cc4, 0xbcc24a, 0xa48ef0, 0x5fc8ea, 0xc99674];
        self.pick(LIGHT[index % Self::SERIES], DARK[index % Self::SERIES])
    }

    /// For what has not happened yet.
    pub(crate) fn faded(&self, color: Rgb) -> Rgb {
        mix(color, self.background, 0.8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_are_the_tokens_of_the_page() {
        let tokens = include_str!("../../../static/css/tokens.css");
        let (light, dark) = tokens.split_once(r#"[data-theme="dark"]"#).unwrap();
        for (css, theme) in [(light, Theme::new(false)), (dark, Theme::new(true))] {
            let check = |token: &str, [red, green, blue]: Rgb| {
                let declaration = format!("--{token}: #{red:02x}{green:02x}{blue:02x};");
                assert!(css.contains(&declaration), "tokens.css lacks `{declaration}`");
            };
            check("surface", theme.background);
            check("chrome", theme.stripe);
            check("hover", theme.panel);
            check("text", theme.text);
            check("text-dim", theme.dim);
            check("border", theme.border);
            check("border-strong", theme.strong_border);
            check("error", theme.error);
            check("current", theme.current);
            check("not-started", theme.status(ThreadStatus::NotStarted));
            check("running", theme.status(ThreadStatus::Running));
            check("ready", theme.status(ThreadStatus::Ready));
            check("masked", theme.status(ThreadStatus::MaskedOff));
            check("barrier", theme.status(ThreadStatus::AtBarrier));
            check("done", theme.status(ThreadStatus::Done));
            check("read", theme.access(Accessed::Read));
            check("write", theme.access(Accessed::Write));
            check("atomic", theme.access(Accessed::Atomic));
            for index in 0..Theme::SERIES {
                check(&format!("series-{index}"), theme.series(index));
            }
        }
    }
}
