//! A model of what each line costs a GPU: how full its warps are, and how they meet memory.
//!
//! It counts events of the simulator under stated rules. It measures nothing, and knows no caches.

mod branches;
mod memory;
mod notes;
mod profiler;

pub use self::profiler::Profiler;
