//! Recognises a warp that goes round a loop for ever, waiting for a thread that cannot run until it stops.

use std::ops::ControlFlow;

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::machine::{HOST, Machine, Pause, Region, Until};
use warpscope_base::observer::{Access, Barrier, Interest, Observer, Statement};
use warpscope_base::source::Span;

use crate::trace::digest;

/// The longest loop that is recognised, in turns.
const LAP_TURNS: u64 = 256;

/// Equal laps that prove it. The first may still find memory as others left it.
const LAPS: usize = 4;

/// Runs a warp from a statement until it stands there again.
struct Lap {
    start: Statement,
    digest: u64,
    /// Whether anything happened that another thread could have taken part in.
    progressed: bool,
    read: Option<(Span, Region)>,
}

impl Observer for Lap {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        let Statement { span, lanes, depth, position, .. } = self.start;
        self.progressed |= statement.lanes.first != lanes.first;
        let is_back = statement.position > position
            && (statement.span, statement.lanes, statement.depth) == (span, lanes, depth);
        if is_back || self.progressed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn access(&mut self, access: &Access) {
        self.digest = self.digest.rotate_left(7) ^ digest(access);
        if self.read.is_none() || access.kind.is_atomic() {
            self.read = Some((access.span, access.region));
        }
    }

    fn barrier(&mut self, _: &Barrier) {
        self.progressed = true;
    }
}

/// Runs a few turns more, with `observer` listening. A warp that comes back to a statement with the same
/// variables, having moved the same values, will do so for ever: that is returned as a fault.
pub fn probe(machine: &mut dyn Machine, observer: &mut dyn Observer) -> Pause {
    let mut previous = None;
    let mut last = None;
    for _ in 0..LAPS {
        let Some(start) = machine.next().filter(|it| it.lanes.first != HOST) else { return Pause::Stopped };
        let mut lap = Lap { start, digest: 0, progressed: false, read: None };
        let end = start.position + LAP_TURNS;
        let pause = machine.run(Until { position: end, steps: u64::MAX }, &mut (&mut lap, &mut *observer));
        if pause != Pause::Stopped || lap.progressed || machine.clock().position >= end {
            return pause;
        }
        let threads = start.lanes.threads().map(|thread| (machine.stack(thread), machine.globals(thread)));
        let state = (lap.digest, threads.collect::<Vec<_>>());
        if previous.is_some_and(|previous| previous != state) {
            return Pause::Stopped;
        }
        (previous, last) = (Some(state), Some(lap));
    }
    last.map_or(Pause::Stopped, |lap| Pause::Fault(describe(machine, &lap)))
}

fn describe(machine: &dyn Machine, lap: &Lap) -> Finding {
    let thread = lap.start.lanes.threads().next().unwrap_or(0);
    let launch = machine.launch();
    let who = launch.as_ref().map_or(thread.to_string(), |launch| launch.thread_name(thread));
    let awaited = lap.read.and_then(|(span, region)| {
        Some((
            span,
            launch.as_ref()?.regions.iter().find(|it| it.region == region && it.writable)?.name.clone(),
        ))
    });
    let finding = match awaited {
        Some((span, name)) => {
            Finding::new(Kind::Deadlock, span, format!("thread {who} spins for ever, waiting for `{name}` to change"))
                .with_other(lap.start.span)
                .with_variable(name)
                .with_help(
                    "a GPU need not run another workgroup, or the rest of this warp, while a thread waits: use a \
                     barrier within a group and a second dispatch between groups, and atomics instead of a lock",
                )
        }
        None => Finding::new(Kind::Deadlock, lap.start.span, format!("thread {who} goes round this loop for ever"))
            .with_help("no variable changes from one turn to the next: see that the loop moves towards its end"),
    };
    finding.with_moment(Moment { position: lap.start.position, thread })
}
