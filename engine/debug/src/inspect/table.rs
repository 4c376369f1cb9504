//! The followed thread and its neighbours, by variables and then watches.

use serde::{Deserialize, Serialize};
use warpscope_base::machine::{Frame, HOST, RegionInfo, ThreadStatus, Variable};
use warpscope_base::source::Line;
use warpscope_base::value::Value;

use crate::debugger::Debugger;
use crate::threads::threads_around;

pub const TABLE_ROWS: u32 = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub thread: u64,
    pub name: String,
    pub status: ThreadStatus,
    pub line: Option<Line>,
    /// One for each column; `None` where the thread has no such variable.
    pub values: Vec<Option<Value>>,
}

/// A thread's frame of the same call as the one that the user chose.
struct PeerFrame {
    /// Counted from that thread's innermost frame.
    depth: usize,
    variables: Vec<Variable>,
}

impl PeerFrame {
    /// Threads that have diverged are in different numbers of calls, so frames are matched from the outermost.
    fn among(mut stack: Vec<Frame>, followed_stack: &[Frame], chosen_depth: usize) -> Option<Self> {
        let callers = followed_stack.len().saturating_sub(chosen_depth + 1);
        let depth = stack.len().checked_sub(callers + 1)?;
        let frame = stack.swap_remove(depth);
        let is_same_function =
            followed_stack.get(chosen_depth).is_none_or(|chosen| chosen.function == frame.function);
        if is_same_function { Some(Self { depth, variables: frame.variables }) } else { None }
    }

    /// Of the last that is declared, which hides any other of its name.
    fn value_of(&self, name: &str) -> Option<Value> {
        self.variables.iter().rfind(|variable| variable.name == name).map(|variable| variable.value.clone())
    }
}

impl Debugger {
    pub(super) fn table(
        &self,
        followed: u64,
        depth: usize,
        watches: &[String],
        regions: &[RegionInfo],
    ) -> Table {
        let machine = self.machine();
        let threads = self.neighbours(followed);
        let followed_stack = machine.stack(followed);
        let frames: Vec<Option<PeerFrame>> = threads
            .iter()
            .map(|&thread| PeerFrame::among(machine.stack(thread), &followed_stack, depth))
            .collect();

        let mut variable_names: Vec<String> = Vec::new();
        for variable in frames.iter().flatten().flat_map(|frame| &frame.variables) {
            if !variable_names.contains(&variable.name) {
                variable_names.push(variable.name.clone());
            }
        }
        let watches: Vec<String> =
            watches.iter().filter(|watch| !variable_names.contains(watch)).cloned().collect();

        let mut rows = Vec::new();
        for (thread, frame) in threads.into_iter().zip(frames) {
            let values = match frame {
                Some(frame) => {
                    let variables = variable_names.iter().map(|name| frame.value_of(name));
                    variables.chain(self.watch_values(&watches, regions, thread, frame.depth)).collect()
                }
                None => vec![None; variable_names.len() + watches.len()],
            };
            rows.push(Row {
                thread,
                name: self.launch_of(thread).map_or("CPU".into(), |launch| launch.thread_name(thread)),
                status: self.status(thread),
                line: machine.thread(thread).span.map(|span| Line::of(&self.sources, span)),
                values,
            });
        }
        Table { columns: [variable_names, watches].concat(), rows }
    }

    /// The threads of the table's rows.
    fn neighbours(&self, followed: u64) -> Vec<u64> {
        if followed == HOST {
            return vec![HOST];
        }
        let Some(launch) = self.machine().launch() else { return Vec::new() };
        if self.machine().groups_interleave() {
            // Other groups are in progress too, and such groups are often small.
            let first = followed - followed % u64::from(TABLE_ROWS);
            return (first..launch.thread_count()).take(TABLE_ROWS as usize).collect();
        }
        threads_around(&launch, followed, TABLE_ROWS).collect()
    }

    /// `None` for a watch that fails in this thread.
    fn watch_values(
        &self,
        watches: &[String],
        regions: &[RegionInfo],
        thread: u64,
        depth: usize,
    ) -> Vec<Option<Value>> {
        // A scope reads the thread's whole stack again.
        if watches.is_empty() {
            return Vec::new();
        }
        let scope = self.scope(regions, thread, depth);
        watches.iter().map(|text| Some(scope.evaluate_text(text).ok()?.value)).collect()
    }
}
