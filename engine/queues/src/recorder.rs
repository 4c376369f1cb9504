//! Makes a workload out of a simulated run.
//!
//! Dependences come from the words that launches really touch, so streams that work on different parts of one
//! array stay independent. Times come from counts, at the fixed prices below.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Access, Copied, Interest, Observer, Statement};
use warpscope_base::source::Span;

use crate::dependences::Dependences;
use crate::workload::{Direction, Launch, Work};

const WARP_STATEMENT_NS: u64 = 20;
const BUFFER_ACCESS_NS: u64 = 300;
const HOST_STATEMENT_NS: u64 = 1;
const ISSUE_NS: u64 = 5000;
/// A copy or a clear within the device is a kernel, with a thread for each word.
const COPY_THREADS: u32 = 256;

#[derive(Default)]
pub struct Recorder {
    launches: Vec<Launch>,
    names: BTreeMap<Region, String>,
    /// Each copy's launch and buffer. The buffer's name is known only once a kernel has used it.
    copied: Vec<(usize, Region)>,
    /// The launch of each dispatch.
    dispatches: Vec<u32>,
    dependences: Dependences,
    /// What the host has spent since it issued the last launch.
    host_ns: u64,
    current: Current,
}

/// What is known of the last launch so far.
#[derive(Default)]
struct Current {
    /// The group in progress, by each warp's first thread.
    warp_ns: BTreeMap<u64, u64>,
    /// A block takes as long as its slowest warp.
    all_blocks_ns: u64,
    /// The buffer, if it is a copy.
    region: Option<Region>,
}

impl Recorder {
    pub fn finish(mut self) -> Vec<Launch> {
        self.end_launch();
        self.name_copies();
        self.assign_uploads_to_streams();
        self.drop_implied_dependences();
        self.launches
    }

    fn name_copies(&mut self) {
        for (index, region) in &self.copied {
            if let Some(name) = self.names.get(region) {
                self.launches[*index].name += &format!(" {name}");
            }
        }
    }

    /// An upload belongs to the stream of the kernel that it serves, which is the next.
    fn assign_uploads_to_streams(&mut self) {
        let mut next_stream = 0;
        for launch in self.launches.iter_mut().rev() {
            match launch.work {
                Work::Kernel { .. } => next_stream = launch.stream,
                Work::Copy { direction: Direction::Upload, .. } => launch.stream = next_stream,
                Work::Copy { .. } => {}
            }
        }
    }

    /// Streams are in order, so the last launch needed in each other stream stands for the rest.
    fn drop_implied_dependences(&mut self) {
        let streams: Vec<u32> = self.launches.iter().map(|launch| launch.stream).collect();
        for launch in &mut self.launches {
            let mut last_by_stream: BTreeMap<u32, u32> =
                launch.after.iter().map(|&needed| (streams[needed as usize], needed)).collect();
            last_by_stream.remove(&launch.stream);
            launch.after = last_by_stream.into_values().collect();
        }
    }

    fn end_launch(&mut self) {
        let Current { all_blocks_ns, .. } = std::mem::take(&mut self.current);
        let needed = self.dependences.end_launch();
        let Some((launch, earlier)) = self.launches.split_last_mut() else { return };
        launch.after.extend(needed);
        launch.after.sort_unstable();

        match &mut launch.work {
            Work::Kernel { blocks, block_ms, .. } => {
                *block_ms = (all_blocks_ns / u64::from(*blocks)) as f64 / 1e6
            }
            Work::Copy { direction: Direction::Download, .. } => {
                launch.host_waits = true;
                // It belongs to the stream of the launch whose result it fetches.
                if let Some(&writer) = launch.after.last() {
                    launch.stream = earlier[writer as usize].stream;
                }
            }
            Work::Copy { .. } => {}
        }
    }

    fn begin_launch(&mut self, launch: Launch) {
        self.end_launch();
        let host_ms = (std::mem::take(&mut self.host_ns) + ISSUE_NS) as f64 / 1e6;
        self.launches.push(Launch { host_ms, ..launch });
    }

    fn copy(&mut self, direction: Direction, region: Region, range: Range<u32>) {
        let size = range.len() as u64;
        let goes_on = self.current.region == Some(region) && self.host_ns == 0;
        match self.launches.last_mut().map(|launch| &mut launch.work) {
            // One copy may come in several runs.
            Some(Work::Copy { direction: last, bytes }) if goes_on && *last == direction => *bytes += size,
            _ => {
                self.copied.push((self.launches.len(), region));
                self.begin_launch(Launch::new(direction.name(), 0, Work::Copy { direction, bytes: size }));
                self.current.region = Some(region);
            }
        }
        self.touch(region, [range], direction == Direction::Upload);
    }

    fn touch(&mut self, region: Region, byte_ranges: impl IntoIterator<Item = Range<u32>>, writes: bool) {
        if let Some(launch) = self.launches.len().checked_sub(1) {
            self.dependences.touch(launch, region, byte_ranges, writes);
        }
    }
}

impl Observer for Recorder {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        match statement.lanes.first {
            HOST => self.host_ns += HOST_STATEMENT_NS,
            warp => *self.current.warp_ns.entry(warp).or_default() += WARP_STATEMENT_NS,
        }
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        if matches!(access.region, Region::Buffer(_)) && access.lanes.first != HOST {
            *self.current.warp_ns.entry(access.lanes.first).or_default() += BUFFER_ACCESS_NS;
            let ranges =
                access.lanes.lanes().map(|lane| access.addresses[lane]..access.addresses[lane] + access.size);
            self.touch(access.region, ranges, access.kind.writes());
        }
    }

    fn uploaded(&mut self, _: u64, region: Region, bytes: Range<u32>, cause: Option<Span>) {
        if cause.is_some() {
            self.copy(Direction::Upload, region, bytes);
        }
    }

    fn downloaded(&mut self, _: u64, region: Region, bytes: Range<u32>) {
        self.copy(Direction::Download, region, bytes);
    }

    fn copied(&mut self, copy: &Copied) {
        let bytes = copy.bytes.len() as u32;
        let blocks = (bytes / 4).div_ceil(COPY_THREADS).max(1);
        let (name, accesses) = if copy.from.is_some() { ("copy", 2) } else { ("clear", 1) };
        self.copied.push((self.launches.len(), copy.to));
        self.begin_launch(Launch::new(
            name,
            0,
            Work::Kernel { blocks, threads: COPY_THREADS, shared_bytes: 0, block_ms: 0.0 },
        ));
        self.current.all_blocks_ns = u64::from(blocks) * accesses * BUFFER_ACCESS_NS;
        if let Some((source, start)) = copy.from {
            self.touch(source, std::iter::once(start..start + bytes), false);
        }
        self.touch(copy.to, std::iter::once(copy.bytes.clone()), true);
    }

    fn launch_began(&mut self, info: &Rc<LaunchInfo>) {
        let named = info.regions.iter().filter(|used| !used.name.is_empty());
        self.names.extend(named.map(|used| (used.region, used.name.clone())));
        let work = Work::Kernel {
            blocks: info.group_count().clamp(1, u32::MAX.into()) as u32,
            threads: info.threads_per_group() as u32,
            shared_bytes: info.shared_bytes(),
            block_ms: 0.0,
        };
        let earlier =
            |ago: &u32| self.dispatches.get(self.dispatches.len().checked_sub(*ago as usize)?).copied();
        let after = info.waits_for.iter().filter_map(earlier).collect();
        self.dispatches.push(self.launches.len() as u32);
        self.begin_launch(Launch { after, ..Launch::new(&info.name, info.stream, work) });
    }

    fn group_ended(&mut self, _: u64, _: u64) {
        let warp_ns = std::mem::take(&mut self.current.warp_ns);
        self.current.all_blocks_ns += warp_ns.into_values().fold(0, u64::max);
    }
}
