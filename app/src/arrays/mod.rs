//! Arrays and their data: a table to edit one in, files to fill one from, and files to save one as.

mod field;
mod loading;
mod saving;
mod sheet;

pub use field::view;
pub use loading::{FileTarget, install};
pub use saving::save_menu;
