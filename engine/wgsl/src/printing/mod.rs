//! `debugPrintf` and `assert` in a user's WGSL: the calls are rewritten to fill a log buffer, which is read back.

mod calls;
mod instrument;
mod log;
mod printf;

pub(crate) use self::calls::Calls;
pub use self::log::{Log, SITE_WORDS, Site};
