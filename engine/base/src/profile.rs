//! What each line of a kernel would cost a GPU, in the profiler's model. Plain data, for the page to draw.

use serde::{Deserialize, Serialize};

use crate::finding::Moment;
use crate::source::FileId;
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    /// Threads that run an instruction together.
    pub lanes: u32,
    /// Workgroup memory serves one four-byte word from each bank in a pass.
    pub banks: u32,
    /// A buffer is fetched in aligned pieces of this size.
    pub sector_bytes: u32,
}

impl Default for Model {
    fn default() -> Self {
        Self { lanes: 32, banks: 32, sector_bytes: 32 }
    }
}

impl Model {
    /// Workgroup memory serves a wide access in phases, each for as many lanes as the banks have words for: half a
    /// warp of 32 for 8 bytes, and a quarter for 16. Only the lanes of one phase can conflict.
    pub fn lanes_per_phase(self, access_bytes: u32) -> u32 {
        match access_bytes.div_ceil(4) {
            0 | 1 => self.lanes,
            words => (self.banks / words.next_power_of_two()).max(1),
        }
    }

    /// What is wrong with it, if anything.
    pub fn fault(self) -> Option<String> {
        let parts = [
            ("lanes", self.lanes, 1, 128),
            ("banks", self.banks, 1, 128),
            ("sector bytes", self.sector_bytes, 4, 1024),
        ];
        for (name, value, least, most) in parts {
            if !value.is_power_of_two() || value < least || value > most {
                return Some(format!(
                    "the model's {name} must be a power of two from {least} to {most}, not {value}"
                ));
            }
        }
        None
    }
}

/// Requests to one kind of memory. A request is one access by one warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    /// Scalars and vectors read, summed over threads.
    pub reads: u64,
    /// Those written or updated.
    pub writes: u64,
    pub requests: u64,
    /// Passes through the banks, or sectors fetched.
    pub cost: u64,
    /// The cost of the same bytes in the best arrangement.
    pub least_cost: u64,
}

impl Traffic {
    pub fn add(&mut self, other: Self) {
        self.reads += other.reads;
        self.writes += other.writes;
        self.requests += other.requests;
        self.cost += other.cost;
        self.least_cost += other.least_cost;
    }

    pub fn excess(self) -> u64 {
        self.cost - self.least_cost
    }
}

/// The dearest request of a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub variable: String,
    /// Each active lane, with the byte that it starts at.
    pub addresses: Vec<(u32, u32)>,
    pub size: u32,
    pub cost: u32,
    pub least_cost: u32,
    pub moment: Option<Moment>,
}

impl Request {
    /// What requests are ranked by: the cost that is wasted, and then the lanes that are active.
    pub fn badness(&self) -> (u32, usize) {
        (self.cost - self.least_cost, self.addresses.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineProfile {
    pub file: FileId,
    pub line: u32,
    /// Statements run, summed over threads.
    pub executions: u64,
    /// Statements run, summed over warps.
    pub turns: u64,
    /// Workgroup memory.
    pub shared: Traffic,
    /// Buffers and textures.
    pub global: Traffic,
    pub worst_shared: Option<Request>,
    pub worst_global: Option<Request>,
}

impl LineProfile {
    /// The share of its warps' lanes that were active, from 0 to 1.
    pub fn lane_use(&self, model: Model) -> f64 {
        self.executions as f64 / (self.turns.max(1) * u64::from(model.lanes)) as f64
    }
}

/// What a workgroup of a kernel takes of a multiprocessor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Footprint {
    pub kernel: String,
    pub threads: u32,
    pub shared_bytes: u32,
}

impl Footprint {
    /// "`blur` (64 threads, 4 KiB of workgroup memory)".
    pub fn describe(&self) -> String {
        let threads = words::count(self.threads.into(), "thread");
        match self.shared_bytes {
            0 => format!("`{}` ({threads})", self.kernel),
            bytes => {
                format!("`{}` ({threads}, {} of workgroup memory)", self.kernel, words::bytes(bytes.into()))
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub model: Model,
    /// The lines of kernels that ran, in the order of the source.
    pub lines: Vec<LineProfile>,
    /// Each that was launched, once.
    pub footprints: Vec<Footprint>,
}

impl Profile {
    pub fn total(&self, memory: impl Fn(&LineProfile) -> Traffic) -> Traffic {
        let mut total = Traffic::default();
        for line in &self.lines {
            total.add(memory(line));
        }
        total
    }
}
