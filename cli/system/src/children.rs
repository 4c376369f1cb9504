//! Further processes of this same command, which it talks to through their standard input and output.
//! None outlives its parent.

pub use crate::platform::children::Children;

/// No two children of one [`Children`] have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChildId(pub(crate) u32);

pub enum Event {
    /// The next bytes of its standard output.
    Wrote(Vec<u8>),
    /// With how, such as "exit status: 101".
    Ended(String),
}
