//! An outcome in Chrome's trace event format, which Perfetto opens.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::outcome::{Outcome, Placement, stack_placements};
use crate::workload::Workload;

/// The processes of the trace. Queue `q` is `FIRST_QUEUE + q`, with a thread for each stream.
const FIRST_QUEUE: u32 = 1;
const MULTIPROCESSORS: u32 = 100;
/// Multiprocessor `m` has the threads from `m * TRACKS`, since slices on one thread may not overlap.
const TRACKS: u32 = 1 << 16;

#[derive(Default)]
struct Trace {
    text: String,
    processes: BTreeSet<u32>,
    threads: BTreeSet<(u32, u32)>,
}

impl Trace {
    fn push(&mut self, event: Json) {
        self.text += if self.text.is_empty() { "\n" } else { ",\n" };
        self.text += &event.to_string();
    }

    fn name_track(&mut self, (pid, tid): (u32, u32), names: impl Fn() -> [String; 2]) {
        if self.processes.insert(pid) {
            self.push(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": names()[0]}}));
        }
        if self.threads.insert((pid, tid)) {
            self.push(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": names()[1]}}));
        }
    }

    /// Times are microseconds, from whole nanoseconds: Perfetto would round, and slices that touch could overlap.
    fn slice(
        &mut self,
        (pid, tid): (u32, u32),
        name: &str,
        category: &str,
        [start_ms, end_ms]: [f64; 2],
        args: Json,
    ) {
        let [start, end] = [start_ms, end_ms].map(|ms| (ms * 1e6).round());
        let (ts, dur) = (start / 1e3, (end - start) / 1e3);
        self.push(json!({"ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}));
    }
}

pub fn chrome_trace(workload: &Workload, outcome: &Outcome, placements: &[Placement]) -> String {
    let mut trace = Trace::default();
    let streams = workload.streams();
    let launches = workload.launches.iter().zip(&outcome.launches).zip(outcome.gaps(workload));
    for (index, ((launch, timing), gaps)) in launches.enumerate() {
        let queue = workload.queue_of(launch);
        // Perfetto treats thread 0 apart, and a thread's id as unique in the whole trace.
        let track = (FIRST_QUEUE + queue, 1000 + streams.partition_point(|&it| it < launch.stream) as u32);
        trace.name_track(track, || [format!("Queue {queue} (model)"), format!("Stream {}", launch.stream)]);
        for (reason, times) in gaps {
            trace.slice(track, reason.name(), "wait", times, json!({"launch": index}));
        }
        let args = json!({"launch": index, "waits": timing.waits});
        trace.slice(track, &launch.name, "launch", [timing.start_ms, timing.end_ms], args);
    }
    for (placement, level) in placements.iter().zip(stack_placements(placements)) {
        let Placement { launch, sm, blocks, start_ms, end_ms } = *placement;
        let track = (MULTIPROCESSORS, (1 << 22) + sm * TRACKS + level);
        trace.name_track(track, || ["Multiprocessors (model)".into(), format!("SM {sm}.{level}")]);
        let owner = &workload.launches[launch as usize];
        let args = json!({"launch": launch, "stream": owner.stream, "blocks": blocks});
        trace.slice(track, &owner.name, "blocks", [start_ms, end_ms], args);
    }
    format!("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[{}\n]}}\n", trace.text)
}
