//! A picture of charts one under another, each with a title bar.

use crate::geometry::{Margins, Rect, Viewport};
use crate::painter::Painter;
use crate::raster::Raster;
use crate::text::{fit, text_width};
use crate::theme::Theme;

const TITLE_HEIGHT: f64 = 22.0;

pub struct Sheet {
    raster: Raster,
    theme: Theme,
    panel_size: [u32; 2],
}

impl Sheet {
    /// The size of a whole sheet.
    pub fn size([width, height]: [u32; 2], panels: u32) -> [u32; 2] {
        [width, height * panels]
    }

    pub fn new(panel_size: [u32; 2], panels: u32, theme: Theme) -> Self {
        Self { raster: Raster::new(Self::size(panel_size, panels), theme.background), theme, panel_size }
    }

    /// With its title bar.
    fn bounds(&self, panel: u32) -> Rect {
        let [width, height] = self.panel_size;
        Rect::new(0.0, (height * panel).into(), width.into(), height.into())
    }

    /// For a chart that shows `view` inside `margins`.
    pub fn painter(&mut self, panel: u32, view: Viewport, margins: Margins) -> Painter<'_> {
        let body = self.bounds(panel).shrunk_by(Margins { top: TITLE_HEIGHT, ..Margins::default() });
        Painter { surface: &mut self.raster, theme: self.theme, view, area: body.shrunk_by(margins) }
    }

    /// For a drawing that counts in pixels, and fills the panel.
    pub fn plain_painter(&mut self, panel: u32) -> Painter<'_> {
        let painter = self.painter(panel, Viewport::default(), Margins::default());
        Painter { view: painter.area, ..painter }
    }

    /// `note` stands at the right end, and the title gives way to it.
    pub fn draw_title(&mut self, panel: u32, title: &str, note: &str) {
        let Self { theme, .. } = *self;
        let bounds = self.bounds(panel);
        let bar = Rect { bottom: bounds.top + TITLE_HEIGHT - 2.0, ..bounds };
        let note_left = bar.right - 8.0 - text_width(note);

        let mut painter = self.plain_painter(panel);
        painter.block(bar, theme.panel);
        painter.mono(&fit(title, note_left - 16.0), (8.0, bar.center_y()), theme.text);
        painter.mono(note, (note_left, bar.center_y()), theme.text);
    }

    pub fn into_raster(self) -> Raster {
        self.raster
    }
}
