//! The room on the device, and how blocks are dealt out over it.

use crate::workload::Device;

/// What one block takes beside its slot.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub threads: u32,
    pub shared_bytes: u32,
}

impl Block {
    pub fn is_at_least(self, other: Self) -> bool {
        self.threads >= other.threads && self.shared_bytes >= other.shared_bytes
    }
}

#[derive(Clone, Copy)]
struct Room {
    slots: u32,
    threads: u32,
    shared_bytes: u32,
    /// Blocks given to it in the deal in progress.
    dealt: u32,
}

impl Room {
    /// How many of `wanted` blocks fit.
    fn fits(&self, block: Block, wanted: u32) -> u32 {
        if self.slots == 0 || self.threads < block.threads || self.shared_bytes < block.shared_bytes {
            return 0;
        }
        if wanted == 1 {
            return 1;
        }
        let by_shared = self.shared_bytes.checked_div(block.shared_bytes).unwrap_or(u32::MAX);
        wanted.min(self.slots).min(self.threads / block.threads).min(by_shared)
    }
}

pub struct Multiprocessors {
    rooms: Vec<Room>,
    slots_each: u32,
    /// Where the next deal starts.
    cursor: usize,
    /// The multiprocessors that took all they were offered in the last round of a deal.
    open: Vec<u32>,
    /// How many hold a block.
    pub busy: u32,
    pub threads_in_use: u64,
    /// Looks at a multiprocessor so far: the measure of the model's own work.
    pub visits: u64,
}

impl Multiprocessors {
    pub fn new(device: &Device) -> Self {
        let Device { blocks_per_sm: slots, threads_per_sm: threads, shared_per_sm: shared_bytes, .. } =
            *device;
        let rooms = vec![Room { slots, threads, shared_bytes, dealt: 0 }; device.sms as usize];
        Self { rooms, slots_each: slots, cursor: 0, open: Vec::new(), busy: 0, threads_in_use: 0, visits: 0 }
    }

    /// Deals up to `blocks` blocks round the multiprocessors, as evenly as they fit. Returns how many each took.
    pub fn place(&mut self, block: Block, blocks: u32) -> Vec<(u32, u32)> {
        let count = self.rooms.len();
        let (mut left, mut taken) = (blocks, Vec::new());
        let mut open = std::mem::take(&mut self.open);
        open.clear();
        let share = (blocks / count as u32).max(1);
        for sm in (self.cursor..count).chain(0..self.cursor) {
            let given = self.give(sm, block, share, &mut left);
            if given > 0 {
                taken.push((sm as u32, 0));
            }
            if given == share {
                open.push(sm as u32);
            }
            if left == 0 {
                break;
            }
        }
        while left > 0 && !open.is_empty() {
            let share = (left / open.len() as u32).max(1);
            open.retain(|&sm| left > 0 && self.give(sm as usize, block, share, &mut left) == share);
        }
        self.open = open;
        for (sm, blocks) in &mut taken {
            *blocks = std::mem::take(&mut self.rooms[*sm as usize].dealt);
        }
        self.threads_in_use += u64::from(blocks - left) * u64::from(block.threads);
        taken
    }

    #[inline]
    fn give(&mut self, sm: usize, block: Block, share: u32, left: &mut u32) -> u32 {
        self.visits += 1;
        let room = &mut self.rooms[sm];
        let blocks = room.fits(block, share.min(*left));
        if blocks > 0 {
            self.busy += u32::from(room.slots == self.slots_each);
            room.slots -= blocks;
            room.threads -= blocks * block.threads;
            room.shared_bytes -= blocks * block.shared_bytes;
            room.dealt += blocks;
            *left -= blocks;
            self.cursor = sm + 1;
        }
        blocks
    }

    pub fn free(&mut self, block: Block, taken: &[(u32, u32)]) {
        for &(sm, blocks) in taken {
            let room = &mut self.rooms[sm as usize];
            room.slots += blocks;
            room.threads += blocks * block.threads;
            room.shared_bytes += blocks * block.shared_bytes;
            self.busy -= u32::from(room.slots == self.slots_each);
            self.threads_in_use -= u64::from(blocks * block.threads);
        }
    }
}
