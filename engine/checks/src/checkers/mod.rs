//! The checks that need only listen to a run: a file each, with a [`Checker`](crate::checker::Checker) in it.
//!
//! Races and the profile are not among them, since Check runs the program again on their behalf.

mod unwritten;

crate::checker::register! {
    unwritten_reads: unwritten::UnwrittenReads,
}
