//! A workload from a few numbers: MPI-like ranks that share one device, each with a stream of its own.

use serde::{Deserialize, Serialize};

use crate::workload::{Launch, Work};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranks {
    pub ranks: u8,
    /// For each rank. Each needs the one before it.
    pub kernels: u8,
    pub blocks: u32,
    pub threads: u32,
    pub block_ms: f64,
}

impl Default for Ranks {
    fn default() -> Self {
        Self { ranks: 32, kernels: 3, blocks: 2, threads: 256, block_ms: 1.0 }
    }
}

impl Ranks {
    /// Rank after rank: the order in which one queue does worst.
    pub fn launches(&self) -> Vec<Launch> {
        let work = Work::Kernel {
            blocks: self.blocks,
            threads: self.threads,
            shared_bytes: 0,
            block_ms: self.block_ms,
        };
        let of_rank = |rank: u8| {
            (1..=self.kernels).map(move |step| Launch::new(format!("Step {step}"), rank.into(), work))
        };
        (0..self.ranks).flat_map(of_rank).collect()
    }
}
