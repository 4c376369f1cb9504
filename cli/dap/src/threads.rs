//! The short list of threads and blocks of threads, and the calls of each.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::json;
use warpscope_base::machine::{HOST, ThreadStatus};
use warpscope_protocol::debug::inspect::Entry;
use warpscope_protocol::debug::{ListThreads, ReadCalls};

use crate::messages::{Reply, StackTrace};
use crate::session::Session;

/// The CPU, or where there is none the run as a whole.
pub const RUN_ID: u32 = 1;

/// Whose variables a frame shows.
#[derive(Clone, Copy)]
pub struct Frame {
    pub thread: u64,
    pub call: usize,
}

/// A launch may have more threads than the protocol has ids, so each entry gets one when it is first listed.
#[derive(Default)]
pub struct ThreadIds {
    by_threads: BTreeMap<[u64; 2], u32>,
    /// Of each entry, by its id.
    first_threads: BTreeMap<u32, u64>,
    has_cpu: bool,
    /// The one that the last stop named.
    pub stopped: u32,
}

impl ThreadIds {
    fn id_of(&mut self, threads: &RangeInclusive<u64>) -> u32 {
        if *threads.start() == HOST {
            return RUN_ID;
        }
        let unused = RUN_ID + 1 + self.by_threads.len() as u32;
        let id = *self.by_threads.entry([*threads.start(), *threads.end()]).or_insert(unused);
        self.first_threads.insert(id, *threads.start());
        id
    }
}

impl Session {
    /// Renews the answer to `threads`, and gives the id of the followed thread.
    pub fn list_threads(&mut self) -> Reply<u32> {
        let entries = self.engine.ask(ListThreads)?;
        self.thread_ids.has_cpu = entries.iter().any(|entry| entry.threads.contains(&HOST));

        let mut followed = None;
        let mut threads = Vec::new();
        for entry in &entries {
            let id = self.thread_ids.id_of(&entry.threads);
            if entry.threads.contains(&self.point.thread) {
                followed = Some(id);
            }
            threads.push(json!({ "id": id, "name": name_of(entry) }));
        }
        if followed.is_none() && !self.thread_ids.has_cpu {
            threads.insert(0, json!({ "id": RUN_ID, "name": "the run" }));
        }
        self.connection.set_threads(threads);
        self.thread_ids.stopped = followed.unwrap_or(RUN_ID);
        Ok(self.thread_ids.stopped)
    }

    /// A block stands for its first thread.
    pub fn thread_with_id(&self, id: u32) -> Reply<u64> {
        match self.thread_ids.first_threads.get(&id) {
            Some(&thread) => Ok(thread),
            None if id == RUN_ID && self.thread_ids.has_cpu => Ok(HOST),
            None if id == RUN_ID => Ok(self.point.thread),
            None => Err(format!("there is no thread with the id {id}").into()),
        }
    }

    pub fn stack_trace(&mut self, arguments: StackTrace) -> Reply {
        let thread = self.thread_with_id(arguments.thread_id)?;
        let has_finished = self.is_at_end() && self.point.fault.is_none();
        let calls = if has_finished { Vec::new() } else { self.engine.ask(ReadCalls { thread })? };

        let mut places: Vec<_> = calls.into_iter().map(|call| (call.function, Some(call.span))).collect();
        if places.is_empty() {
            places.push(if self.is_at_end() {
                ("end of the run".into(), self.last_statement)
            } else {
                ("not in progress: a step goes to its first statement".into(), None)
            });
        }

        let total = places.len();
        let levels = arguments.levels.filter(|&levels| levels > 0).unwrap_or(total);
        let mut frames = Vec::new();
        for (call, (name, span)) in
            places.into_iter().enumerate().skip(arguments.start_frame.unwrap_or(0)).take(levels)
        {
            let mut frame = match span {
                Some(span) => self.places.start_of(span),
                None => json!({ "line": 0, "column": 0, "presentationHint": "label" }),
            };
            frame["id"] = self.frames.add(Frame { thread, call }).into();
            frame["name"] = name.into();
            frames.push(frame);
        }
        Ok(json!({ "stackFrames": frames, "totalFrames": total }))
    }

    /// With no id, the followed thread's innermost.
    pub fn frame_with_id(&self, id: Option<u32>) -> Reply<Frame> {
        match id {
            Some(id @ 1..) => self.frames.get(id, "frame").copied(),
            _ => Ok(Frame { thread: self.point.thread, call: 0 }),
        }
    }
}

/// A block's threads need not be in one state, so only a single thread's is told.
fn name_of(entry: &Entry) -> String {
    let state = match entry.status {
        _ if entry.threads.start() != entry.threads.end() => return entry.name.clone(),
        ThreadStatus::Running => return entry.name.clone(),
        ThreadStatus::NotStarted => "not started",
        ThreadStatus::Ready => "waiting for its turn",
        ThreadStatus::MaskedOff => "masked off",
        ThreadStatus::AtBarrier => "at a barrier",
        ThreadStatus::Done => "done",
    };
    format!("{}, {state}", entry.name)
}
