//! What the model is given, and what makes that impossible.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub const MAX_QUEUES: u32 = 32;
pub const MAX_LAUNCHES: usize = 2_000_000;
/// What CUDA uses unless `CUDA_DEVICE_MAX_CONNECTIONS` says otherwise.
pub const DEFAULT_QUEUES: u32 = 8;
const WARP_THREADS: u32 = 32;
const MAX_BLOCK_THREADS: u32 = 1024;
const MAX_MULTIPROCESSORS: u32 = 4096;
const MAX_DURATION_MS: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub sms: u32,
    pub blocks_per_sm: u32,
    pub threads_per_sm: u32,
    /// Bytes.
    pub shared_per_sm: u32,
    /// Bytes of it that the system takes for each block.
    pub shared_reserved: u32,
    /// Kernels that may have blocks on the device at once.
    pub max_kernels: u32,
    /// One serves both directions; two serve one each.
    pub copy_engines: u32,
    /// Each copy engine has a queue of its own, and the work queues hold kernels alone.
    pub copy_queues: bool,
    pub copy_gb_per_s: f64,
}

/// What one block takes beside its slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub threads: u32,
    pub shared_bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    pub queues: u32,
    pub device: Device,
}

pub const PRESETS: [Preset; 3] = [
    Preset {
        name: "fermi",
        title: "Fermi (Tesla M2090)",
        queues: 1,
        device: Device {
            sms: 16,
            blocks_per_sm: 8,
            threads_per_sm: 1536,
            max_kernels: 16,
            copy_queues: true,
            ..Device::K20
        },
    },
    Preset { name: "k20", title: "Kepler (Tesla K20)", queues: DEFAULT_QUEUES, device: Device::K20 },
    Preset {
        name: "h100",
        title: "Hopper (H100 SXM)",
        queues: DEFAULT_QUEUES,
        device: Device {
            sms: 132,
            blocks_per_sm: 32,
            shared_per_sm: 228 << 10,
            shared_reserved: 1 << 10,
            max_kernels: 128,
            copy_gb_per_s: 50.0,
            ..Device::K20
        },
    },
];

impl Device {
    pub const K20: Self = Self {
        sms: 13,
        blocks_per_sm: 16,
        threads_per_sm: 2048,
        shared_per_sm: 48 << 10,
        shared_reserved: 0,
        max_kernels: 32,
        copy_engines: 2,
        copy_queues: false,
        copy_gb_per_s: 6.0,
    };

    /// What a block takes of a multiprocessor, which hands its threads out by the warp.
    pub fn room_for(&self, threads: u32, shared_bytes: u32) -> Block {
        Block {
            threads: threads.checked_next_multiple_of(WARP_THREADS).unwrap_or(u32::MAX),
            shared_bytes: shared_bytes.saturating_add(self.shared_reserved),
        }
    }

    pub fn engine_of(&self, direction: Direction) -> u32 {
        direction as u32 % self.copy_engines
    }

    pub fn copy_ms(&self, bytes: u64) -> f64 {
        bytes as f64 / (self.copy_gb_per_s * 1e6)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Upload,
    Download,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Download => "download",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    /// `threads` and `shared_bytes` are a block's.
    Kernel {
        blocks: u32,
        threads: u32,
        shared_bytes: u32,
        block_ms: f64,
    },
    Copy {
        direction: Direction,
        bytes: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub name: String,
    pub stream: u32,
    pub work: Work,
    /// What the host spends before it issues this.
    pub host_ms: f64,
    /// The host issues nothing more until this has ended.
    pub host_waits: bool,
    /// Earlier launches that it needs, beside the one before it in its stream.
    pub after: Vec<u32>,
}

impl Launch {
    pub fn new(name: impl Into<String>, stream: u32, work: Work) -> Self {
        Self { name: name.into(), stream, work, host_ms: 0.0, host_waits: false, after: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    pub device: Device,
    pub queues: u32,
    /// In the order in which the host issues them.
    pub launches: Vec<Launch>,
}

/// Why a workload cannot be modelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    /// The keys and indices that lead to the part at fault in its file.
    pub keys: Vec<String>,
    pub message: String,
    /// The workload is possible, but beyond one of the model's own limits.
    pub is_limit: bool,
}

impl Refusal {
    pub(crate) fn at(keys: &[&str], message: String) -> Self {
        Self { keys: keys.iter().map(|&key| key.into()).collect(), message, is_limit: false }
    }

    pub(crate) fn limit(message: String) -> Self {
        Self { keys: Vec::new(), message, is_limit: true }
    }
}

/// What is wrong with a launch.
struct Flaw {
    /// The member at fault.
    key: &'static str,
    /// The rest of a sentence about the launch.
    problem: String,
}

fn check_duration(key: &'static str, ms: f64) -> Result<(), Flaw> {
    if (0.0..=MAX_DURATION_MS).contains(&ms) {
        return Ok(());
    }
    let problem = format!("takes {ms} ms by its `{key}`, and a time must be from 0 to {MAX_DURATION_MS} ms");
    Err(Flaw { key, problem })
}

impl Workload {
    pub fn check(&self) -> Result<(), Refusal> {
        if !(1..=MAX_QUEUES).contains(&self.queues) {
            let message = format!("`queues` must be from 1 to {MAX_QUEUES}, not {}", self.queues);
            return Err(Refusal::at(&["queues"], message));
        }
        if self.launches.len() > MAX_LAUNCHES {
            return Err(Refusal::limit(format!(
                "the model takes at most {MAX_LAUNCHES} launches; model a part of the run"
            )));
        }
        self.check_device()?;
        for (index, launch) in self.launches.iter().enumerate() {
            if let Err(Flaw { key, problem }) = self.check_launch(index, launch) {
                let message = format!("launch {index} (`{}`) {problem}", launch.name);
                return Err(Refusal::at(&["launches", &index.to_string(), key], message));
            }
        }
        Ok(())
    }

    fn check_device(&self) -> Result<(), Refusal> {
        let device = &self.device;
        let counts = [
            ("sms", device.sms, MAX_MULTIPROCESSORS),
            ("blocks_per_sm", device.blocks_per_sm, 1 << 16),
            ("threads_per_sm", device.threads_per_sm, 1 << 24),
            ("max_kernels", device.max_kernels, u32::MAX),
            ("copy_engines", device.copy_engines, 2),
        ];
        for (key, count, most) in counts {
            if !(1..=most).contains(&count) {
                let message = format!("`{key}` must be from 1 to {most}, not {count}");
                return Err(Refusal::at(&["device", key], message));
            }
        }
        if device.copy_gb_per_s.is_nan() || device.copy_gb_per_s <= 0.0 {
            return Err(Refusal::at(&["device", "copy_gb_per_s"], "`copy_gb_per_s` must be above 0".into()));
        }
        Ok(())
    }

    fn check_launch(&self, index: usize, launch: &Launch) -> Result<(), Flaw> {
        if let Some(later) = launch.after.iter().find(|&&other| other as usize >= index) {
            let problem =
                format!("waits for launch {later}, but can only wait for earlier ones, counted from 0");
            return Err(Flaw { key: "after", problem });
        }
        match launch.work {
            Work::Kernel { blocks: 0, .. } => {
                return Err(Flaw { key: "blocks", problem: "has no blocks".into() });
            }
            Work::Kernel { threads, shared_bytes, block_ms, .. } => {
                self.check_block(threads, shared_bytes)?;
                check_duration("block_ms", block_ms)?;
            }
            Work::Copy { bytes, .. } => check_duration("bytes", self.device.copy_ms(bytes))?,
        }
        check_duration("host_ms", launch.host_ms)
    }

    /// A block that fits on no multiprocessor would wait for ever.
    fn check_block(&self, threads: u32, shared_bytes: u32) -> Result<(), Flaw> {
        let Device { threads_per_sm, shared_per_sm, .. } = self.device;
        let needed = self.device.room_for(threads, shared_bytes);
        if threads == 0 {
            return Err(Flaw { key: "threads", problem: "has no threads".into() });
        }
        if needed.threads > threads_per_sm {
            let room = format!("a multiprocessor holds only {threads_per_sm} (`threads_per_sm`)");
            return Err(Flaw {
                key: "threads",
                problem: format!("has blocks of {threads} threads, and {room}"),
            });
        }
        if threads > MAX_BLOCK_THREADS {
            let problem =
                format!("has blocks of {threads} threads, and a block has at most {MAX_BLOCK_THREADS}");
            return Err(Flaw { key: "threads", problem });
        }
        if needed.shared_bytes > shared_per_sm {
            let room = format!("a multiprocessor has only {shared_per_sm} (`shared_per_sm`)");
            let problem = format!("needs {} bytes of shared memory a block, and {room}", needed.shared_bytes);
            return Err(Flaw { key: "shared_bytes", problem });
        }
        Ok(())
    }

    /// The streams in use, in rising order.
    pub fn streams(&self) -> Vec<u32> {
        self.launches.iter().map(|launch| launch.stream).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The copy engines' own queues are numbered after the work queues.
    pub fn queue_of(&self, launch: &Launch) -> u32 {
        match launch.work {
            Work::Copy { direction, .. } if self.device.copy_queues => {
                self.queues + self.device.engine_of(direction)
            }
            _ => launch.stream % self.queues,
        }
    }
}
