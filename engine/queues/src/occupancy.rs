//! How many of a kernel's blocks a multiprocessor holds at once, and what keeps it from holding more.

use serde::Serialize;

use crate::workload::Device;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Occupancy {
    pub blocks_per_sm: u32,
    /// The share of a multiprocessor's warps that they are, from 0 to 1.
    pub share: f64,
    pub limit: OccupancyLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OccupancyLimit {
    Threads,
    BlockSlots,
    SharedMemory,
}

impl Occupancy {
    /// "25% with 4 workgroups, limited by workgroup memory".
    pub fn describe(self) -> String {
        let reason = match self.limit {
            OccupancyLimit::Threads if self.share >= 1.0 => "full",
            OccupancyLimit::Threads => "limited by threads: no further whole workgroup fits",
            OccupancyLimit::BlockSlots => "limited by the count of workgroups: make each larger",
            OccupancyLimit::SharedMemory => "limited by workgroup memory",
        };
        let blocks = warpscope_base::words::count(self.blocks_per_sm.into(), "workgroup");
        format!("{:.0}% with {blocks}, {reason}", self.share * 100.0)
    }
}

impl Device {
    /// For blocks of so many threads and bytes of shared memory. Registers are not modelled.
    pub fn occupancy(&self, threads: u32, shared_bytes: u32) -> Occupancy {
        let block = self.room_for(threads.max(1), shared_bytes);
        let mut blocks_per_sm = self.threads_per_sm / block.threads;
        let mut limit = OccupancyLimit::Threads;
        if self.blocks_per_sm < blocks_per_sm {
            blocks_per_sm = self.blocks_per_sm;
            limit = OccupancyLimit::BlockSlots;
        }
        if let Some(by_memory) = self.shared_per_sm.checked_div(block.shared_bytes)
            && by_memory < blocks_per_sm
        {
            blocks_per_sm = by_memory;
            limit = OccupancyLimit::SharedMemory;
        }
        let share = f64::from(blocks_per_sm * block.threads) / f64::from(self.threads_per_sm);
        Occupancy { blocks_per_sm, share, limit }
    }
}

#[cfg(test)]
mod tests {
    use crate::workload::PRESETS;

    #[test]
    fn the_scarcest_resource_is_named() {
        let [fermi, k20, h100] = PRESETS.map(|preset| preset.device);
        assert_eq!(k20.occupancy(256, 0).describe(), "100% with 8 workgroups, full");
        assert_eq!(
            k20.occupancy(256, 16 << 10).describe(),
            "38% with 3 workgroups, limited by workgroup memory"
        );
        assert_eq!(
            h100.occupancy(32, 0).describe(),
            "50% with 32 workgroups, limited by the count of workgroups: make each larger"
        );
        assert_eq!(
            fermi.occupancy(1024, 0).describe(),
            "67% with 1 workgroup, limited by threads: no further whole workgroup fits"
        );
        // Threads are handed out by the warp, and an H100 keeps 1 KiB for each block.
        assert_eq!(k20.occupancy(129, 0).blocks_per_sm, 12);
        assert_eq!(h100.occupancy(64, 16 << 10).blocks_per_sm, 13);
    }
}
