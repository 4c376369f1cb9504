//! Scenes: the shapes that a script draws, the camera that looks at them, and their picture where there is no GPU.
//!
//! The picture follows the GPU's, in `warpscope_gpu::render`, rule for rule. It differs in that it sorts its shapes.

mod axes;
mod camera;
mod canvas;
mod paint;
mod shape;
mod vector;
mod volume;

pub use axes::Axes;
pub use camera::{Camera, Lens};
pub use paint::{Overdrawn, paint};
use serde::{Deserialize, Serialize};
pub use shape::{Layer, Shape, ShapeKind, bounding_ball};

use crate::color::{Rgb, Rgba, rgb};
use crate::surface::{Align, Font, Surface, TextStyle};

pub const BACKGROUND: Rgb = rgb(0x0b0e15);

/// Text in front of a scene's picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// Of its centre, as shares of the picture's width and height.
    pub at: [f32; 2],
    pub text: String,
    pub color: Rgba,
    pub is_of_axis: bool,
}

impl Label {
    /// `None` for a point that is out of view.
    pub fn new(lens: &Lens, point: [f32; 3], text: String, color: Rgba) -> Option<Self> {
        let pixel = lens.pixel_of(point)?;
        let at = [0, 1].map(|axis| pixel[axis] / lens.size[axis] as f32);
        let is_in_view = at.iter().all(|share| (0.0..=1.0).contains(share));
        is_in_view.then_some(Self { at, text, color, is_of_axis: false })
    }

    /// With a dark outline, so that it reads on any shape.
    pub fn draw(&self, surface: &mut dyn Surface, size: [u32; 2]) {
        let [x, y] = [0, 1].map(|axis| f64::from(self.at[axis]) * f64::from(size[axis]));
        let [red, green, blue, _] = self.color;
        let style = |color| TextStyle { color, font: Font::Sans, align: Align::Center, is_vertical: false };
        let lines: Vec<&str> = self.text.lines().collect();
        for (index, line) in lines.iter().enumerate() {
            let y = y + (index as f64 - (lines.len() - 1) as f64 / 2.0) * crate::text::CHARACTER_HEIGHT;
            for (right, down) in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)] {
                surface.text(line, (x + right, y + down), style(BACKGROUND));
            }
            surface.text(line, (x, y), style([red, green, blue]));
        }
    }
}
