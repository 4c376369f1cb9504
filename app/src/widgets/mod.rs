//! Elements and helpers that several features use. None knows a feature.

mod browser;
mod canvas;
mod chart;
mod color;
mod dialog;
pub mod icons;
pub mod markdown;
mod picker;
mod plot;
mod table;
mod text;
pub mod theme;
mod whole_number;

pub use browser::{
    copy_text, debounced, is_remembered_for_visit, move_focus, on_resize, remember, remember_for_visit,
    remembered,
};
pub use chart::LineChart;
pub use color::{css, ramp_legend, series_color, swatch};
pub use dialog::Dialog;
pub use icons::{icon, icon_button, remove_button};
pub use picker::{MOST_BUTTONS, picker};
pub use plot::{Plot, Zoom};
pub use table::{Table, TableCell};
pub use text::{empty, prose};
pub use warpscope_base::words::grouped;
pub use warpscope_charts::curves::{Chart, Series};
pub use warpscope_charts::{Axis, Margins, Painter, Ramp, Viewport, short_number};
pub use whole_number::whole_number;
