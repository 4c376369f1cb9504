//! An outcome in Chrome's trace event format, which Perfetto opens.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::outcome::{Outcome, Placement, stack_placements};
use crate::workload::Workload;

/// The processes of the trace. Queue `q` is `FIRST_QUEUE + q`, with a thread for each stream.
const FIRST_QUEUE: u32 = 1;
const MULTIPROCESSORS: u32 = 100;
/// Perfetto treats thread 0 apart, and a thread's id as unique in the whole trace.
const FIRST_STREAM_THREAD: u32 = 1000;
const FIRST_SM_THREAD: u32 = 1 << 22;
/// A multiprocessor needs several, since slices on one thread may not overlap.
const THREADS_PER_SM: u32 = 1 << 16;

/// A row of the trace, which the format knows as a thread of a process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Track {
    pid: u32,
    tid: u32,
}

#[derive(Default)]
struct Trace {
    text: String,
    processes: BTreeSet<u32>,
    tracks: BTreeSet<Track>,
}

impl Trace {
    fn push(&mut self, event: Json) {
        self.text += if self.text.is_empty() { "\n" } else { ",\n" };
        self.text += &event.to_string();
    }

    /// Names a track and its process, the first time that each is met.
    fn name_track(&mut self, track: Track, process: impl Fn() -> String, thread: impl Fn() -> String) {
        let Track { pid, tid } = track;
        if self.processes.insert(pid) {
            self.push(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": process()}}));
        }
        if self.tracks.insert(track) {
            self.push(
                json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": thread()}}),
            );
        }
    }

    /// Times are microseconds, from whole nanoseconds: Perfetto would round, and slices that touch could overlap.
    fn slice(
        &mut self,
        Track { pid, tid }: Track,
        name: &str,
        category: &str,
        [start_ms, end_ms]: [f64; 2],
        args: Json,
    ) {
        let [start, end] = [start_ms, end_ms].map(|ms| (ms * 1e6).round());
        self.push(json!({
            "ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid,
            "ts": start / 1e3, "dur": (end - start) / 1e3, "args": args,
        }));
    }
}

pub fn chrome_trace(workload: &Workload, outcome: &Outcome, placements: &[Placement]) -> String {
    let mut trace = Trace::default();
    let streams = workload.streams();
    let launches = workload.launches.iter().zip(&outcome.launches).zip(outcome.gaps(workload));
    for (index, ((launch, timing), gaps)) in launches.enumerate() {
        let queue = workload.queue_of(launch);
        let stream_rank = streams.partition_point(|&stream| stream < launch.stream) as u32;
        let track = Track { pid: FIRST_QUEUE + queue, tid: FIRST_STREAM_THREAD + stream_rank };
        trace.name_track(track, || format!("Queue {queue} (model)"), || format!("Stream {}", launch.stream));
        for (reason, times) in gaps {
            trace.slice(track, reason.name(), "wait", times, json!({"launch": index}));
        }
        let args = json!({"launch": index, "waits": timing.waits});
        trace.slice(track, &launch.name, "launch", [timing.start_ms, timing.end_ms], args);
    }

    for (placement, level) in placements.iter().zip(stack_placements(placements)) {
        let Placement { launch, sm, blocks, start_ms, end_ms } = *placement;
        let track = Track { pid: MULTIPROCESSORS, tid: FIRST_SM_THREAD + sm * THREADS_PER_SM + level };
        trace.name_track(track, || "Multiprocessors (model)".into(), || format!("SM {sm}.{level}"));
        let owner = &workload.launches[launch as usize];
        let args = json!({"launch": launch, "stream": owner.stream, "blocks": blocks});
        trace.slice(track, &owner.name, "blocks", [start_ms, end_ms], args);
    }
    format!("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[{}\n]}}\n", trace.text)
}
