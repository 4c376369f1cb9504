//! Lane bytecode, and the passes that make it quick.
//!
//! A compiler writes flat code with every call inlined, over any number of 32-bit registers. Its rules:
//! - A `bool` is 0 or 1. An `f16` is held as the `f32` of the same value. A scalar of 64 bits is a
//!   [`wide::Pair`], which memory and cells take as two words.
//! - Jumps go forward, to a [`op::Op::Join`]. Only [`op::Op::Repeat`] goes back.
//! - A register's first write in the text declares it and may change inactive lanes, so it must come before
//!   any branch or loop that the value has to outlive. Only a `Map` or a `WriteCells` may write it again.

mod allocate;
pub mod audit;
pub mod function;
pub mod kernel;
mod liveness;
mod loops;
pub mod op;
mod optimize;
pub mod wide;
