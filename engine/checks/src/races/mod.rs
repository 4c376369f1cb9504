//! Finds data races from the accesses that a machine announces.
//!
//! Two accesses are ordered only by a barrier for their address space, in their own group, or by being in
//! different launches. The order they happened to run in never counts, so a lucky schedule hides nothing.
//! Atomics that are unordered do not race, but are kept as suspects for a result that depends on order.
//!
//! `detector` hears the events and keeps the time. `history` holds the memory model, over the marks of `shadow`, and
//! `own_cells` spares it the commonest accesses. What they find are `conflict`s, which `advice` puts into words.

mod advice;
mod conflict;
mod detector;
mod history;
mod own_cells;
mod shadow;

pub use self::advice::{Race, RaceKey, Tried};
pub use self::conflict::{Class, Conflict, Party};
pub use self::detector::{Races, SHADOW_BYTES};
