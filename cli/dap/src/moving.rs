//! Steps and continues, either way, and the events that say how each ended.
//!
//! A continue goes in legs, between which the log is sent and requests are answered.

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_protocol::debug::{
    Arrival, Depth, Direction, Go, Inspection, Leg, Move, ReadLog, StopReason, Stops, Unit,
};
use warpscope_system::milliseconds;

use crate::breakpoints::Breakpoints;
use crate::messages::{Refusal, Reply};
use crate::session::{Session, print_findings};

const FIRST_LEG_TURNS: u64 = 4096;
/// Legs grow or shrink to take about so long.
const LEG_MS: f64 = 100.0;

/// What the client has been told is under way.
#[derive(Clone)]
pub enum Motion {
    Continue(Leg),
    /// By a thread that need not be the followed one.
    Step {
        direction: Direction,
        depth: Depth,
        thread: u64,
    },
    Jump(Move),
}

impl Session {
    /// Once the client has set its breakpoints.
    pub fn start(&mut self, breakpoints: &Breakpoints) -> Reply<()> {
        if !self.stops_on_entry {
            self.begin(Motion::Continue(Leg { counts_here: true, ..self.first_leg(Direction::Forward) }));
            return Ok(());
        }
        let (arrival, here) = self.go(Move::Seek(0), breakpoints)?;
        self.stop("entry", &arrival, &here, breakpoints)
    }

    pub fn first_leg(&self, direction: Direction) -> Leg {
        let preferred_thread = self.point.thread;
        Leg {
            direction,
            turns: FIRST_LEG_TURNS,
            counts_here: false,
            stops_at_faults: false,
            preferred_thread,
        }
    }

    /// The end of a run is a stop like any other, and going on from there ends the session.
    pub fn begin_or_exit(&mut self, motion: Motion) {
        let goes_on = matches!(
            motion,
            Motion::Continue(Leg { direction: Direction::Forward, .. })
                | Motion::Step { direction: Direction::Forward, .. }
        );
        if goes_on && self.is_at_end() { self.exit() } else { self.begin(motion) }
    }

    fn begin(&mut self, motion: Motion) {
        self.connection.begin_move();
        self.motion = Some(motion);
    }

    /// Goes on until it stops, or the client wants something.
    pub fn advance(&mut self, breakpoints: &Breakpoints) {
        while let Some(motion) = self.motion.clone()
            && !self.connection.is_wanted()
        {
            let outcome = match motion {
                Motion::Continue(leg) => self.continue_leg(leg, breakpoints),
                Motion::Step { direction, depth, thread } => self.step(direction, depth, thread, breakpoints),
                Motion::Jump(to) => self.finish_with(to, breakpoints),
            };
            // The engine has dropped its debugger, or may have.
            if let Err(Refusal(message)) = outcome {
                self.connection.output("stderr", &format!("error: {message}"));
                self.terminate();
            }
        }
    }

    fn continue_leg(&mut self, leg: Leg, breakpoints: &Breakpoints) -> Reply<()> {
        let start = milliseconds();
        let stops_at_faults = self.is_debugged && breakpoints.stops_at_faults;
        let (arrival, here) = self.go(Move::Leg(Leg { stops_at_faults, ..leg }), breakpoints)?;
        match arrival.reason {
            StopReason::Reached => {
                let is_quick = milliseconds() - start < LEG_MS;
                let turns = if is_quick { leg.turns.saturating_mul(2) } else { leg.turns / 2 };
                let next = Leg { turns: turns.max(FIRST_LEG_TURNS), counts_here: false, ..leg };
                self.motion = Some(Motion::Continue(next));
            }
            // The request that paused it is next.
            StopReason::Paused => {}
            StopReason::EndOfRun if !(self.is_debugged && breakpoints.stops_at_end) => self.exit(),
            StopReason::Fault if !self.is_debugged => {
                print_findings(&self.connection, &self.places.sources, self.point.fault.as_slice());
                self.exit();
            }
            _ => self.arrive(&arrival, &here, breakpoints)?,
        }
        Ok(())
    }

    fn step(
        &mut self,
        direction: Direction,
        depth: Depth,
        thread: u64,
        breakpoints: &Breakpoints,
    ) -> Reply<()> {
        if thread != self.point.thread {
            let position = self.point.position;
            let (arrival, here) = self.go(Move::Follow(thread), breakpoints)?;
            // A thread that is not in progress is found at its first statement, which is step enough.
            if arrival.halts() || self.point.position != position {
                return self.arrive(&arrival, &here, breakpoints);
            }
        }
        self.finish_with(Move::Step(direction, depth, Unit::Thread), breakpoints)
    }

    fn finish_with(&mut self, to: Move, breakpoints: &Breakpoints) -> Reply<()> {
        let (arrival, here) = self.go(to, breakpoints)?;
        if arrival.reason == StopReason::Paused {
            return Ok(());
        }
        self.arrive(&arrival, &here, breakpoints)
    }

    pub fn pause(&mut self, breakpoints: &Breakpoints) -> Reply<()> {
        if self.motion.is_none() {
            return Ok(());
        }
        let (arrival, here) = self.go(Move::Seek(self.point.position), breakpoints)?;
        self.stop("pause", &arrival, &here, breakpoints)
    }

    /// Moves, and sends what the program prints on the way.
    pub fn go(&mut self, to: Move, breakpoints: &Breakpoints) -> Reply<(Arrival, Inspection)> {
        let stops = if self.is_debugged { breakpoints.stops() } else { Stops::default() };
        let (arrival, here) =
            self.connection.cancellably(|| self.engine.ask(Go { to, stops, watches: Vec::new() }))?;
        self.point = here.point.clone();

        let lines = self.engine.ask(ReadLog { from: self.lines_sent })?;
        self.lines_sent += lines.len();
        for line in lines {
            self.connection.output("stdout", &line);
        }
        Ok((arrival, here))
    }

    pub fn arrive(&mut self, arrival: &Arrival, here: &Inspection, breakpoints: &Breakpoints) -> Reply<()> {
        let reason = match arrival.reason {
            StopReason::Breakpoint => "breakpoint",
            StopReason::Watchpoint => "data breakpoint",
            StopReason::Fault => "exception",
            StopReason::StartOfRecording => "entry",
            StopReason::Paused => "pause",
            StopReason::Reached | StopReason::EndOfRun | StopReason::NotFound | StopReason::Refused => "step",
        };
        self.stop(reason, arrival, here, breakpoints)
    }

    pub fn stop(
        &mut self,
        reason: &str,
        arrival: &Arrival,
        here: &Inspection,
        breakpoints: &Breakpoints,
    ) -> Reply<()> {
        self.motion = None;
        self.frames.expire();
        self.nodes.expire();
        self.find_last_statement(breakpoints)?;

        let mut body =
            json!({ "reason": reason, "threadId": self.list_threads()?, "allThreadsStopped": true });
        if let Some(message) = &arrival.message {
            body["description"] = message.clone().into();
            match &self.point.fault {
                Some(_) => {
                    print_findings(&self.connection, &self.places.sources, self.point.fault.as_slice())
                }
                None => self.connection.say(message),
            }
            if arrival.reason == StopReason::Fault {
                body["text"] = message.clone().into();
            }
        }
        if let (StopReason::Breakpoint, Some(call)) = (arrival.reason, here.calls.first()) {
            body["hitBreakpointIds"] = breakpoints.ids_on(call.line).into();
        }
        self.connection.announce("stopped", body);
        Ok(())
    }

    /// No thread has a frame at the end of a run, and a client shows variables only for a frame.
    fn find_last_statement(&mut self, breakpoints: &Breakpoints) -> Reply<()> {
        let end = self.point.position;
        self.last_statement = self.point.fault.as_ref().and_then(|fault| fault.span);
        if self.is_at_end() && self.point.fault.is_none() && end > 0 {
            let (_, before) = self.go(Move::Seek(end - 1), breakpoints)?;
            let line = before.touches.line.map(|(line, _)| line);
            self.last_statement = line.map(|line| self.places.sources.line_span(line.file, line.number));
            self.go(Move::Seek(end), breakpoints)?;
        }
        Ok(())
    }

    /// With the status that `warpscope run` has.
    fn exit(&mut self) {
        let code = self.point.fault.as_ref().map_or(0, Finding::exit_status);
        self.connection.announce("exited", json!({ "exitCode": code }));
        self.terminate();
    }

    pub fn terminate(&mut self) {
        self.motion = None;
        self.connection.announce("terminated", Json::Null);
    }
}
