//! The simulation. Time is whole picoseconds, so that events which coincide on paper coincide here.
//!
//! A queue issues in order. Its head starts once what it needs has ended and there is room, and leaves the queue
//! when its last block is placed. Among the heads of several queues, the one issued first chooses first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use crate::multiprocessors::{Multiprocessors, Share};
use crate::outcome::{Outcome, Placement, Timing, Waits};
use crate::workload::{Block, Direction, Refusal, Work, Workload};

type Time = u64;

const TICKS_PER_MS: f64 = 1e9;
/// The bound on the model's own work, in looks at a multiprocessor.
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
    /// Blocks that were placed together; or, with no shares, a copy.
    Ended {
        launch: u32,
        shares: Vec<Share>,
    },
    Issued {
        launch: u32,
    },
}

/// How far a launch has come.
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

/// A queue is stalled while its head waits for a launch that it needs. That is the false dependence of those behind.
#[derive(Clone, Default)]
struct Queue {
    launches: VecDeque<u32>,
    stalled_since: Option<Time>,
    /// The sum of the stalls that are over.
    stalled_before: Time,
    last_to_stall: Option<u32>,
}

impl Queue {
    /// All its time stalled so far.
    fn stalled(&self, now: Time) -> Time {
        self.stalled_before + self.stalled_since.map_or(0, |since| now - since)
    }
}

#[derive(Clone, Copy)]
struct Head {
    launch: u32,
    obstacle: Obstacle,
}

/// What stopped a head last, so that most moments can pass it over at a glance.
#[derive(Clone, Copy)]
enum Obstacle {
    Unknown,
    KernelCap,
    NoRoomFor(Block),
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
    ready_heads: Vec<Head>,
    multiprocessors: Multiprocessors,
    /// Kernels that have started and not ended.
    running_kernels: u32,
    /// By copy engine.
    busy_engines: [bool; 2],
}

impl<'a, F: FnMut(Placement)> Model<'a, F> {
    fn new(workload: &'a Workload, on_placement: F) -> Self {
        let mut progress = vec![Progress::default(); workload.launches.len()];
        let mut last_in_stream = BTreeMap::new();
        for (index, launch) in (0..).zip(&workload.launches) {
            let previous_in_stream = last_in_stream.insert(launch.stream, index);
            for &needed in previous_in_stream.iter().chain(&launch.after) {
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
            queues: vec![Queue::default(); (workload.queues + workload.device.copy_engines) as usize],
            ready_heads: Vec::new(),
            multiprocessors: Multiprocessors::new(&workload.device),
            running_kernels: 0,
            busy_engines: [false; 2],
        }
    }

    fn run(mut self) -> Result<Outcome, Refusal> {
        // Integrals over time, of the busy multiprocessors and of the threads in use.
        let mut busy_time = 0.0;
        let mut thread_time = 0.0;
        self.prepare_on_host(0);
        while let Some(Reverse((time, event))) = self.events.pop() {
            self.check_limits(time)?;
            let passed = (time - self.now) as f64;
            busy_time += passed * f64::from(self.multiprocessors.busy);
            thread_time += passed * self.multiprocessors.threads_in_use as f64;
            self.now = time;

            match event {
                Event::Issued { launch } => self.issue(launch),
                Event::Ended { launch, shares } => self.end(launch, &shares),
            }
            // Nothing starts until all that happens at this moment has happened.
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

    fn queue_of(&self, launch: u32) -> usize {
        self.workload.queue_of(&self.workload.launches[launch as usize]) as usize
    }

    /// The host begins its work towards issuing `launch`, if there is such a one.
    fn prepare_on_host(&mut self, launch: u32) {
        if let Some(next) = self.workload.launches.get(launch as usize) {
            let issued = self.now.saturating_add(ticks(next.host_ms));
            self.events.push(Reverse((issued, Event::Issued { launch })));
        }
    }

    fn issue(&mut self, launch: u32) {
        self.progress[launch as usize].issued = self.now;
        let queue = self.queue_of(launch);
        let queue = &mut self.queues[queue];
        if queue.launches.is_empty() {
            // It is the head. If it needs nothing, `supply` ends this stall at once.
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
        let queue = &mut self.queues[queue];
        let progress = &mut self.progress[launch as usize];
        progress.missing -= 1;
        if progress.missing > 0 {
            return;
        }

        progress.ready = self.now;
        progress.stalled_when_ready = queue.stalled(self.now);
        if queue.launches.front() == Some(&launch) {
            queue.stalled_before = queue.stalled(self.now);
            let was_stalled_for_a_while = queue.stalled_since != Some(self.now);
            queue.stalled_since = None;
            if was_stalled_for_a_while {
                queue.last_to_stall = Some(launch);
            }
            self.add_ready_head(launch);
        }
    }

    fn add_ready_head(&mut self, launch: u32) {
        let index = self.ready_heads.partition_point(|other| other.launch < launch);
        self.ready_heads.insert(index, Head { launch, obstacle: Obstacle::Unknown });
    }

    fn end(&mut self, launch: u32, shares: &[Share]) {
        let progress = &mut self.progress[launch as usize];
        progress.in_flight -= 1;
        let is_over = progress.in_flight == 0 && progress.unplaced_blocks == 0;
        match self.workload.launches[launch as usize].work {
            Work::Kernel { threads, shared_bytes, .. } => {
                self.multiprocessors.free(self.workload.device.room_for(threads, shared_bytes), shares);
                self.running_kernels -= u32::from(is_over);
            }
            Work::Copy { direction, .. } => *self.is_engine_busy(direction) = false,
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

    fn is_engine_busy(&mut self, direction: Direction) -> &mut bool {
        &mut self.busy_engines[self.workload.device.engine_of(direction) as usize]
    }

    fn start_what_fits(&mut self) {
        let mut index = 0;
        while let Some(&Head { launch, obstacle }) = self.ready_heads.get(index) {
            let placed = match obstacle {
                Obstacle::KernelCap if self.is_at_kernel_cap() => Err(obstacle),
                Obstacle::NoRoomFor(block) if !self.multiprocessors.may_have_freed_room_for(block) => {
                    Err(obstacle)
                }
                _ => self.place(launch, obstacle),
            };
            if let Err(obstacle) = placed {
                self.ready_heads[index].obstacle = obstacle;
                index += 1;
                continue;
            }

            self.ready_heads.remove(index);
            // The next head is younger, so it lands at `index` or later, and this loop comes to it.
            self.leave_queue(launch);
        }
        self.multiprocessors.end_moment();
    }

    fn leave_queue(&mut self, head: u32) {
        let queue = self.queue_of(head);
        self.queues[queue].launches.pop_front();
        match self.queues[queue].launches.front() {
            Some(&next) if self.progress[next as usize].missing == 0 => self.add_ready_head(next),
            Some(_) => self.queues[queue].stalled_since = Some(self.now),
            None => {}
        }
    }

    fn is_at_kernel_cap(&self) -> bool {
        self.running_kernels == self.workload.device.max_kernels
    }

    /// Starts as much of a launch as fits. `Ok` if that was the rest of it.
    fn place(&mut self, launch: u32, last_obstacle: Obstacle) -> Result<(), Obstacle> {
        let Progress { unplaced_blocks, has_started, .. } = self.progress[launch as usize];
        match self.workload.launches[launch as usize].work {
            Work::Copy { direction, .. } if *self.is_engine_busy(direction) => Err(Obstacle::Unknown),
            Work::Copy { direction, bytes } => {
                *self.is_engine_busy(direction) = true;
                self.start(launch, self.workload.device.copy_ms(bytes), Vec::new());
                Ok(())
            }
            Work::Kernel { .. } if !has_started && self.is_at_kernel_cap() => Err(Obstacle::KernelCap),
            Work::Kernel { threads, shared_bytes, block_ms, .. } => {
                let block = self.workload.device.room_for(threads, shared_bytes);
                let fitted_nowhere = matches!(last_obstacle, Obstacle::NoRoomFor(_));
                let shares = self.multiprocessors.place(block, unplaced_blocks, fitted_nowhere);
                if !shares.is_empty() {
                    self.running_kernels += u32::from(!has_started);
                    self.start(launch, block_ms, shares);
                }
                if self.progress[launch as usize].unplaced_blocks == 0 {
                    Ok(())
                } else {
                    Err(Obstacle::NoRoomFor(block))
                }
            }
        }
    }

    fn start(&mut self, launch: u32, duration_ms: f64, shares: Vec<Share>) {
        if !self.progress[launch as usize].has_started {
            self.note_start(launch);
        }
        let end = self.now.saturating_add(ticks(duration_ms));
        let progress = &mut self.progress[launch as usize];
        for &Share { sm, blocks } in &shares {
            progress.unplaced_blocks -= blocks;
            (self.on_placement)(Placement { launch, sm, blocks, start_ms: ms(self.now), end_ms: ms(end) });
        }
        progress.in_flight += 1;
        self.events.push(Reverse((end, Event::Ended { launch, shares })));
    }

    /// Divides the launch's wait among its reasons.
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
            needed: if progress.ready > progress.issued { timing.needed } else { None },
            behind: if behind_others > 0 { queue.last_to_stall } else { None },
        };
    }
}
