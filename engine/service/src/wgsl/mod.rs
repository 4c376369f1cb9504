//! The two ways to carry out a WGSL launch: as a driver, or as an exported page.

mod export;
mod player;

pub(crate) use export::export_page;
pub(crate) use player::Player;
