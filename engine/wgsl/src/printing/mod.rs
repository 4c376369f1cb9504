//! `debugPrintf` and `assert` in a user's WGSL: the calls are rewritten to fill a log buffer, which is read back.

mod entry_points;
mod instrument;
mod lists;
mod log;
mod printf;

pub(crate) use self::entry_points::wrapper_name;
pub(crate) use self::instrument::Instrumented;
pub use self::log::{Log, SITE_WORDS, Site};
