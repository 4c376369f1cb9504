//! What is done with a WGSL launch: it is tried out, played as a driver, debugged, or exported as a page.

mod export;
mod frames;
mod guesses;
mod player;
mod symbols;
mod trial;
mod whereabouts;

pub(crate) use export::export_page;
pub(crate) use guesses::note_guesses;
pub(crate) use player::{Player, create_buffer, step_commands};
pub(crate) use symbols::LaunchSymbols;
pub(crate) use trial::try_out;
pub(crate) use whereabouts::LaunchStarts;
