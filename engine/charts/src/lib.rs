//! Draws charts and scenes, for the page and for exports.
//!
//! A chart is plain data that draws itself with a [`Painter`], which maps the data's units to the pixels of a
//! [`Surface`]. The page's canvas is one surface, and a [`Raster`] and an SVG are the others, so an export shows
//! what the page shows.
//! Knows threads, accesses and source lines as `base` does; knows no debugger, no machine and no DOM.

pub mod arrows;
pub mod color;
pub mod curves;
pub mod encode;
mod geometry;
pub mod heatmap;
mod legend;
pub mod listing;
mod numbers;
mod painter;
mod raster;
pub mod scene;
pub mod sheet;
mod surface;
pub mod svg;
mod text;
mod theme;
mod ticks;

pub use color::{Ramp, Rgb, Rgba};
pub use geometry::{Margins, Point, Rect, Viewport};
pub use numbers::short_number;
pub use painter::{Axis, Painter};
pub use raster::Raster;
pub use surface::{Align, Font, Pen, Surface, TextStyle};
pub use theme::Theme;
