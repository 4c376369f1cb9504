//! The simulation. Time is whole picoseconds, so that events which coincide on paper coincide here.
//!
//! A queue issues in order. Its head starts once what it needs has ended and there is room, and leaves the queue
//! when its last block is placed. Among the heads of several queues, the one issued first chooses first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use crate::multiprocessors::{Block, Multiprocessors};
use crate::outcome::{Outcome, Placement, Timing, Waits};
use crate::workload::{Direction, Refusal, Work, Workload};

type Time = u64;

const TICKS_PER_MS: f64 = 1e9;
const MAX_VISITS: u64 = 500_000_000;

fn ticks(ms: f64) -> Time {
    (ms * TICKS_PER_MS).round() as Time
}

fn ms(time: Time) -> f64 {
    time as f64 / TICKS_PER_MS
}

pub fn simulate(workload: &Workload) -> Result<Outcome, Refusal> {
    simulate_with(workload, |_| {})
}

/// `on_placement` hears of blocks in the order in which they start.
pub fn simulate_with(workload: &Workload, on_placement: impl FnMut(Placement)) -> Result<Outcome, Refusal> {
    workload.check()?;
    Model::new(workload, on_placement).run()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// Blocks placed together, as so many on each multiprocessor; or, with none, a copy.
    Ended {
        launch: u32,
        taken: Vec<(u32, u32)>,
    },
    Issued {
        launch: u32,
    },
}

#[derive(Clone, Default)]
struct Progress {
    /// The launches that it still needs, and one more until it is issued.
    missing: u32,
    dependents: Vec<u32>,
    unplaced_blocks: u32,
    /// Its `Ended` events to come.
    in_flight: u32,
    issued: Time,
    ready: Time,
    /// Its queue's stalled time when it became ready.
    stalled_when_ready: Time,
    has_started: bool,
}

#[derive(Clone, Default)]
struct Queue {
    launches: VecDeque<u32>,
    /// Since when its head has been waiting for a launch that it needs.
    stalled_since: Option<Time>,
    stalled_before: Time,
    last_to_stall: Option<u32>,
}

impl Queue {
    fn stalled(&self, now: Time) -> Time {
        self.stalled_before + self.stalled_since.map_or(0, |since| now - since)
    }
}

struct Model<'a, F> {
    workload: &'a Workload,
    on_placement: F,
    now: Time,
    events: BinaryHeap<Reverse<(Time, Event)>>,
    progress: Vec<Progress>,
    timings: Vec<Timing>,
    queues: Vec<Queue>,
    /// The heads that need nothing but room, oldest first.
    ready_heads: Vec<u32>,
    multiprocessors: Multiprocessors,
    /// Blocks that have found no room since some was last freed.
    too_large: Vec<Block>,
    kernels: u32,
    busy_engines: [bool; 2],
}

impl<'a, F: FnMut(Placement)> Model<'a, F> {
    fn new(workload: &'a Workload, on_placement: F) -> Self {
        let mut progress = vec![Progress::default(); workload.launches.len()];
        let mut last_in_stream = BTreeMap::new();
        for (index, launch) in (0..).zip(&workload.launches) {
            for &needed in last_in_stream.insert(launch.stream, index).iter().chain(&launch.after) {
                progress[needed as usize].dependents.push(index);
                progress[index as usize].missing += 1;
            }
            progress[index as usize].missing += 1;
            if let Work::Kernel { blocks, .. } = launch.work {
                progress[index as usize].unplaced_blocks = blocks;
            }
        }
        Self {
            workload,
            on_placement,
            now: 0,
            events: BinaryHeap::new(),
            timings: vec![Timing::default(); progress.len()],
            progress,
            queues: vec![Queue::default(); workload.queues as usize],
            ready_heads: Vec::new(),
            multiprocessors: Multiprocessors::new(&workload.device),
            too_large: Vec::new(),
            kernels: 0,
            busy_engines: [false; 2],
        }
    }

    fn run(mut self) -> Result<Outcome, Refusal> {
        let (mut busy_time, mut thread_time) = (0.0, 0.0);
        self.prepare_on_host(0);
        while let Some(Reverse((time, event))) = self.events.pop() {
            self.check_limits(time)?;
            let passed = (time - self.now) as f64;
            busy_time += passed * f64::from(self.multiprocessors.busy);
            thread_time += passed * self.multiprocessors.threads_in_use as f64;
            self.now = time;
            match event {
                Event::Issued { launch } => self.issue(launch),
                Event::Ended { launch, taken } => self.end(launch, &taken),
            }
            if self.events.peek().is_none_or(|Reverse((next, _))| *next > time) {
                self.start_what_fits();
            }
        }
        let device = &self.workload.device;
        let sm_time = self.now.max(1) as f64 * f64::from(device.sms);
        Ok(Outcome {
            makespan_ms: ms(self.now),
            utilization: (busy_time / sm_time).min(1.0),
            occupancy: (thread_time / sm_time / f64::from(device.threads_per_sm)).min(1.0),
            launches: self.timings,
        })
    }

    fn check_limits(&self, time: Time) -> Result<(), Refusal> {
        if time == Time::MAX {
            Err(Refusal::limit("the model's clock stops at 213 days; scale the times down".into()))
        } else if self.multiprocessors.visits > MAX_VISITS {
            let message = format!(
                "placing these blocks takes over {MAX_VISITS} steps; use fewer blocks that each take longer"
            );
            Err(Refusal::limit(message))
        } else {
            Ok(())
        }
    }

    fn schedule(&mut self, after_ms: f64, event: Event) {
        self.events.push(Reverse((self.now.saturating_add(ticks(after_ms)), event)));
    }

    fn queue_of(&self, launch: u32) -> usize {
        self.workload.queue_of(&self.workload.launches[launch as usize]) as usize
    }

    fn prepare_on_host(&mut self, launch: u32) {
        if let Some(next) = self.workload.launches.get(launch as usize) {
            self.schedule(next.host_ms, Event::Issued { launch });
        }
    }

    fn issue(&mut self, launch: u32) {
        self.progress[launch as usize].issued = self.now;
        let queue = self.queue_of(launch);
        let queue = &mut self.queues[queue];
        if queue.launches.is_empty() {
            queue.stalled_since = Some(self.now);
        }
        queue.launches.push_back(launch);
        self.supply(launch);
        if !self.workload.launches[launch as usize].host_waits {
            self.prepare_on_host(launch + 1);
        }
    }

    /// One of the things that a launch was missing has happened.
    fn supply(&mut self, launch: u32) {
        let queue = self.queue_of(launch);
        let (queue, progress) = (&mut self.queues[queue], &mut self.progress[launch as usize]);
        progress.missing -= 1;
        if progress.missing > 0 {
            return;
        }
        (progress.ready, progress.stalled_when_ready) = (self.now, queue.stalled(self.now));
        if queue.launches.front() == Some(&launch) {
            queue.stalled_before = queue.stalled(self.now);
            if queue.stalled_since.take() != Some(self.now) {
                queue.last_to_stall = Some(launch);
            }
            self.add_ready_head(launch);
        }
    }

    fn add_ready_head(&mut self, launch: u32) {
        self.ready_heads.insert(self.ready_heads.partition_point(|&other| other < launch), launch);
    }

    fn end(&mut self, launch: u32, taken: &[(u32, u32)]) {
        let progress = &mut self.progress[launch as usize];
        progress.in_flight -= 1;
        let is_over = progress.in_flight == 0 && progress.unplaced_blocks == 0;
        match self.workload.launches[launch as usize].work {
            Work::Kernel { threads, shared_bytes, .. } => {
                self.multiprocessors.free(Block { threads, shared_bytes }, taken);
                self.too_large.clear();
                self.kernels -= u32::from(is_over);
            }
            Work::Copy { direction, .. } => *self.engine(direction) = false,
        }
        if !is_over {
            return;
        }
        self.timings[launch as usize].end_ms = ms(self.now);
        for dependent in std::mem::take(&mut self.progress[launch as usize].dependents) {
            self.timings[dependent as usize].needed = Some(launch);
            self.supply(dependent);
        }
        if self.workload.launches[launch as usize].host_waits {
            self.prepare_on_host(launch + 1);
        }
    }

    fn engine(&mut self, direction: Direction) -> &mut bool {
        &mut self.busy_engines[direction as usize % self.workload.device.copy_engines as usize]
    }

    fn start_what_fits(&mut self) {
        let mut index = 0;
        while let Some(&launch) = self.ready_heads.get(index) {
            if !self.place(launch) {
                index += 1;
                continue;
            }
            self.ready_heads.remove(index);
            let queue = self.queue_of(launch);
            self.queues[queue].launches.pop_front();
            match self.queues[queue].launches.front() {
                // It is younger, so it lands at `index` or later, and this loop comes to it.
                Some(&next) if self.progress[next as usize].missing == 0 => self.add_ready_head(next),
                Some(_) => self.queues[queue].stalled_since = Some(self.now),
                None => {}
            }
        }
    }

    /// Starts as much of a launch as fits, and says whether that was the rest of it.
    fn place(&mut self, launch: u32) -> bool {
        let Progress { unplaced_blocks, has_started, .. } = self.progress[launch as usize];
        let (duration_ms, taken) = match self.workload.launches[launch as usize].work {
            Work::Copy { direction, .. } if *self.engine(direction) => return false,
            Work::Copy { direction, bytes } => {
                *self.engine(direction) = true;
                (self.workload.device.copy_ms(bytes), Vec::new())
            }
            Work::Kernel { .. } if !has_started && self.kernels == self.workload.device.max_kernels => {
                return false;
            }
            Work::Kernel { threads, shared_bytes, block_ms, .. } => {
                let taken = self.place_blocks(Block { threads, shared_bytes }, unplaced_blocks);
                if taken.is_empty() {
                    return false;
                }
                self.kernels += u32::from(!has_started);
                (block_ms, taken)
            }
        };
        if !has_started {
            self.note_start(launch);
        }
        let (start_ms, end_ms) = (ms(self.now), ms(self.now.saturating_add(ticks(duration_ms))));
        let progress = &mut self.progress[launch as usize];
        for &(sm, blocks) in &taken {
            progress.unplaced_blocks -= blocks;
            (self.on_placement)(Placement { launch, sm, blocks, start_ms, end_ms });
        }
        progress.in_flight += 1;
        let is_placed = progress.unplaced_blocks == 0;
        self.schedule(duration_ms, Event::Ended { launch, taken });
        is_placed
    }

    fn place_blocks(&mut self, block: Block, blocks: u32) -> Vec<(u32, u32)> {
        if self.too_large.iter().any(|&other| block.is_at_least(other)) {
            return Vec::new();
        }
        let taken = self.multiprocessors.place(block, blocks);
        if taken.iter().map(|(_, blocks)| blocks).sum::<u32>() < blocks {
            self.too_large.push(block);
        }
        taken
    }

    fn note_start(&mut self, launch: u32) {
        let queue = &self.queues[self.queue_of(launch)];
        let progress = &mut self.progress[launch as usize];
        progress.has_started = true;
        let behind_others = queue.stalled(self.now) - progress.stalled_when_ready;
        let timing = &mut self.timings[launch as usize];
        *timing = Timing {
            issued_ms: ms(progress.issued),
            start_ms: ms(self.now),
            end_ms: ms(self.now),
            waits: Waits {
                true_dependence_ms: ms(progress.ready - progress.issued),
                false_dependence_ms: ms(behind_others),
                full_device_ms: ms(self.now - progress.ready - behind_others),
            },
            needed: timing.needed.filter(|_| progress.ready > progress.issued),
            behind: queue.last_to_stall.filter(|_| behind_others > 0),
        };
    }
}
