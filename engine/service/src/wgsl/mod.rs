//! WGSL as users bring it: a module with its printing, played from a launch file or exported as a page.

mod export;
mod instrument;
mod log;
mod module;
mod player;
mod printf;

pub(crate) use export::export_page;
pub(crate) use module::Module;
pub(crate) use player::Player;
