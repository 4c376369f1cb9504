//! The room on the device, and how blocks are dealt out over it.

use crate::workload::{Block, Device};

impl Block {
    fn widened_to(self, room: Room) -> Self {
        Self {
            threads: self.threads.max(room.threads),
            shared_bytes: self.shared_bytes.max(room.shared_bytes),
        }
    }
}

/// The blocks of one deal that one multiprocessor took.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub sm: u32,
    pub blocks: u32,
}

/// A kernel's blocks, while they are being dealt out.
struct Deal {
    block: Block,
    left: u32,
    /// Their counts are filled in at the end, from [`Room::dealt`].
    shares: Vec<Share>,
}

/// What is free on one multiprocessor.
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
        // The common case, without its two divisions.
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
    next_sm: usize,
    /// The multiprocessors that took all they were offered in the last round of a deal. Kept to reuse its memory.
    open: Vec<u32>,
    /// Those that blocks have left at this moment, and the most threads and shared memory free on any of them.
    freed: Vec<u32>,
    largest_freed: Block,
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
        Self {
            rooms,
            slots_each: slots,
            next_sm: 0,
            open: Vec::new(),
            freed: Vec::new(),
            largest_freed: Block::default(),
            busy: 0,
            threads_in_use: 0,
            visits: 0,
        }
    }

    /// Whether a block that fitted nowhere before this moment might fit now.
    #[inline]
    pub fn may_have_freed_room_for(&self, block: Block) -> bool {
        block.threads <= self.largest_freed.threads && block.shared_bytes <= self.largest_freed.shared_bytes
    }

    pub fn end_moment(&mut self) {
        self.freed.clear();
        self.largest_freed = Block::default();
    }

    fn measure_freed(&mut self) {
        let rooms = self.freed.iter().map(|&sm| self.rooms[sm as usize]).filter(|room| room.slots > 0);
        self.largest_freed = rooms.fold(Block::default(), Block::widened_to);
    }

    /// Deals up to `blocks` blocks round the multiprocessors, as evenly as they fit. Returns how many each took.
    /// A block that fitted nowhere before this moment is offered only to those just freed.
    pub fn place(&mut self, block: Block, blocks: u32, fitted_nowhere: bool) -> Vec<Share> {
        let mut open = std::mem::take(&mut self.open);
        open.clear();
        if fitted_nowhere {
            self.freed.sort_unstable();
            self.freed.dedup();
            open.extend(&self.freed);
        } else {
            open.extend(self.next_sm as u32..self.rooms.len() as u32);
            open.extend(0..self.next_sm as u32);
        }

        let mut deal = Deal { block, left: blocks, shares: Vec::new() };
        while deal.left > 0 && !open.is_empty() {
            let offered = (deal.left / open.len() as u32).max(1);
            open.retain(|&sm| deal.left > 0 && self.offer(&mut deal, sm, offered) == offered);
        }
        self.open = open;

        let placed = blocks - deal.left;
        if placed > 0 {
            self.measure_freed();
        }
        for share in &mut deal.shares {
            share.blocks = std::mem::take(&mut self.rooms[share.sm as usize].dealt);
        }
        self.threads_in_use += u64::from(placed) * u64::from(block.threads);
        deal.shares
    }

    /// Returns how many of the blocks the multiprocessor took.
    #[inline]
    fn offer(&mut self, deal: &mut Deal, sm: u32, offered: u32) -> u32 {
        self.visits += 1;
        let room = &mut self.rooms[sm as usize];
        let blocks = room.fits(deal.block, offered.min(deal.left));
        if blocks == 0 {
            return 0;
        }

        if room.dealt == 0 {
            deal.shares.push(Share { sm, blocks: 0 });
        }
        self.busy += u32::from(room.slots == self.slots_each);
        room.slots -= blocks;
        room.threads -= blocks * deal.block.threads;
        room.shared_bytes -= blocks * deal.block.shared_bytes;
        room.dealt += blocks;
        deal.left -= blocks;
        self.next_sm = sm as usize + 1;
        blocks
    }

    pub fn free(&mut self, block: Block, shares: &[Share]) {
        for &Share { sm, blocks } in shares {
            let room = &mut self.rooms[sm as usize];
            room.slots += blocks;
            room.threads += blocks * block.threads;
            room.shared_bytes += blocks * block.shared_bytes;
            self.busy -= u32::from(room.slots == self.slots_each);
            self.largest_freed = self.largest_freed.widened_to(*room);
            self.freed.push(sm);
            self.threads_in_use -= u64::from(blocks * block.threads);
        }
    }
}
