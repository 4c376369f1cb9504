//! TinyGPU's cycle: whose turn it is, and who waits at which barrier.
//!
//! A cycle costs time only for the threads that run in it, however many wait or have ended.

use std::collections::BTreeMap;

use warpscope_base::invariant::OrBroken;
use warpscope_base::observer::{Barrier, Observer};

use crate::assembly::Assembly;
use crate::config::Config;
use crate::thread::{Flags, Status};

/// A thread's state beside its registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Control {
    /// At a barrier, the barrier's own.
    pub pc: i32,
    pub flags: Flags,
    pub status: Status,
}

#[derive(Clone, Debug)]
pub struct Scheduler {
    pub threads: Vec<Control>,
    /// Cycles done.
    pub cycles: u64,
    /// This cycle's threads, in id order, and how many of them have had their part.
    running: Vec<u32>,
    served: usize,
    /// The next cycle's.
    upcoming: Vec<u32>,
    at_sync: Vec<u32>,
    at_block_sync: BTreeMap<u32, Vec<u32>>,
    /// Blocks whose live threads are all at a `SYNCB`.
    complete_blocks: Vec<u32>,
    live: u32,
    live_in_block: Vec<u32>,
    block_size: u32,
}

impl Scheduler {
    pub fn new(config: &Config) -> Self {
        Self {
            threads: vec![Control::default(); config.threads as usize],
            cycles: 0,
            running: (0..config.threads).collect(),
            served: 0,
            upcoming: Vec::new(),
            at_sync: Vec::new(),
            at_block_sync: BTreeMap::new(),
            complete_blocks: Vec::new(),
            live: config.threads,
            live_in_block: vec![config.block_size(); config.blocks() as usize],
            block_size: config.block_size(),
        }
    }

    /// The thread that has the turn. `None` when the cycle is over.
    #[inline]
    pub fn current(&self) -> Option<u32> {
        self.running.get(self.served).copied()
    }

    pub fn has_live_threads(&self) -> bool {
        self.live > 0
    }

    pub fn bytes(&self) -> usize {
        self.threads.len() * (size_of::<Control>() + 8) + self.live_in_block.len() * 4
    }

    /// Gives threads their parts of the cycle, until it is over or `part` stops one with `None`. `part` advances
    /// the position, which is returned.
    #[inline(always)]
    pub fn serve(
        &mut self,
        mut position: u64,
        observer: &mut dyn Observer,
        mut part: impl FnMut(u32, &mut Control, &mut u64, &mut dyn Observer) -> Option<Status>,
    ) -> u64 {
        // Taken out, so that the loop keeps them in registers.
        let running = std::mem::take(&mut self.running);
        let mut threads = std::mem::take(&mut self.threads);
        let mut waiting_turn = running[self.served..].iter();
        while let Some(&thread) = waiting_turn.as_slice().first() {
            let control = &mut threads[thread as usize];
            let Some(status) = part(thread, control, &mut position, observer) else { break };
            control.status = status;
            match status {
                Status::Ready => self.upcoming.push(thread),
                Status::AtSync => self.at_sync.push(thread),
                Status::AtBlockSync | Status::Ended => {
                    self.stop_holding_block(thread, status, position, observer)
                }
            }
            waiting_turn.next();
        }
        self.served = running.len() - waiting_turn.len();
        self.running = running;
        self.threads = threads;
        position
    }

    /// The thread has ended or reached a `SYNCB`, so its block waits for it no longer.
    fn stop_holding_block(
        &mut self,
        thread: u32,
        status: Status,
        position: u64,
        observer: &mut dyn Observer,
    ) {
        let block = thread / self.block_size;
        let live = &mut self.live_in_block[block as usize];
        if status == Status::Ended {
            self.live -= 1;
            *live -= 1;
        } else {
            self.at_block_sync.entry(block).or_default().push(thread);
        }
        if *live == 0 {
            observer.group_ended(position, block.into());
        } else if self.at_block_sync.get(&block).is_some_and(|waiting| waiting.len() == *live as usize) {
            self.complete_blocks.push(block);
        }
    }

    /// Releases the barriers that are complete, and starts the next cycle.
    pub fn end_cycle(&mut self, program: &Assembly, position: u64, observer: &mut dyn Observer) {
        let mut release = |waiting: &mut Vec<u32>, group: Option<u64>| {
            let Some(&first) = waiting.first() else { return };
            observer.barrier(&Barrier {
                position,
                span: program
                    .span(self.threads[first as usize].pc)
                    .or_broken("a waiting thread is at a barrier"),
                group,
                orders_shared: true,
                orders_storage: true,
                orders_textures: false,
            });
            for &thread in waiting.iter() {
                let control = &mut self.threads[thread as usize];
                control.pc += 1;
                control.status = Status::Ready;
            }
            self.upcoming.append(waiting);
        };
        if self.at_sync.len() == self.live as usize {
            release(&mut self.at_sync, None);
        }
        for block in self.complete_blocks.drain(..) {
            let mut waiting =
                self.at_block_sync.remove(&block).or_broken("a complete block has waiting threads");
            release(&mut waiting, Some(block.into()));
        }

        self.upcoming.sort_unstable();
        std::mem::swap(&mut self.running, &mut self.upcoming);
        self.upcoming.clear();
        self.served = 0;
        self.cycles += 1;
    }
}
