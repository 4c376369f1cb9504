//! Moves that may go far: to an event, a line, a breakpoint or another thread.

use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo};
use warpscope_base::source::{Line, Span};

use super::{Arrival, Direction, Leg, StopReason};
use crate::cell::Workgroup;
use crate::debugger::Debugger;
use crate::search::{self, ALL_THREADS, Event, Goal, Hit, TurnFilter};
use crate::stops::code_line;
use crate::tape::{Outcome, Pace};
use crate::threads::{group_threads, parse_global_id};

fn none_that_way(noun: &str, direction: Direction) -> Arrival {
    Arrival::not_found(format!("there is no {noun} {} this step", direction.preposition()))
}

impl Debugger {
    pub(super) async fn go_to_event(
        &mut self,
        direction: Direction,
        event: Event,
        noun: &str,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let goal = self.event_goal(event);
        match self.find(direction, &goal, pace).await?.hit {
            Some(hit) => self.land(hit, &goal, pace).await,
            None => Ok(none_that_way(noun, direction)),
        }
    }

    /// To the start of a workgroup or a launch.
    pub(super) async fn go_to_start(
        &mut self,
        direction: Direction,
        event: Event,
        noun: &str,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        // A launch that the run starts with began before the first checkpoint, so no replay announces it.
        let first_is_behind =
            direction == Direction::Back && self.position > 0 && self.tape.summary.launch_at(0).is_some();
        let arrival = self.go_to_event(direction, event, noun, pace).await?;
        if arrival.reason == StopReason::NotFound && first_is_behind {
            return self.seek_and_follow(0, pace).await;
        }
        Ok(arrival)
    }

    /// It keeps to the followed thread, which the user will want to see waiting there.
    pub(super) async fn go_to_barrier(
        &mut self,
        direction: Direction,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let goal = self.event_goal(Event::BarrierRelease);
        let Some(hit) = self.find(direction, &goal, pace).await?.hit else {
            return Ok(none_that_way("barrier", direction));
        };
        self.seek(hit.position, pace).await?;
        Ok(Arrival::new(StopReason::Reached, "the last threads reach the barrier"))
    }

    /// From the start of the run, since later NaNs mostly follow from the first.
    pub(super) async fn go_to_first_nan(&mut self, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let goal = self.event_goal(Event::Nan);
        match search::first_from(&mut self.tape, &goal, 0, pace).await? {
            Some(hit) => self.land(hit, &goal, pace).await,
            None => Ok(Arrival::not_found("no kernel makes or reads a NaN in this run")),
        }
    }

    pub(super) async fn go_to_frame(&mut self, frame: u32, pace: &mut dyn Pace) -> Outcome<Arrival> {
        // No replay announces a frame that the recording starts with.
        self.tape.seek(0, pace).await?;
        if self.machine().frame() == Some(frame) {
            return self.seek_and_follow(0, pace).await;
        }

        let goal = self.event_goal(Event::FrameStart(frame));
        match search::first_from(&mut self.tape, &goal, 0, pace).await? {
            Some(hit) => self.land(hit, &goal, pace).await,
            None => Ok(Arrival::not_found(format!("the recording does not reach frame {frame}"))),
        }
    }

    pub(super) async fn go_to_launch_from(&mut self, place: Span, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let known = &self.tape.summary.launches;
        let positions = match known.iter().find(|launch| launch.info.span == Some(place)) {
            Some(launch) => launch.positions.clone(),
            None => {
                let from = known.last().map_or(0, |launch| launch.positions.start);
                let goal = self.event_goal(Event::LaunchFrom(place));
                let hit = search::first_from(&mut self.tape, &goal, from, pace).await?;
                hit.map_or(0..0, |hit| hit.position..hit.position + 1)
            }
        };
        if !positions.is_empty() {
            let arrival = self.seek_and_follow(positions.start, pace).await?;
            // An empty launch starts where the next one does.
            if self.machine().launch().is_some_and(|launch| launch.span == Some(place)) {
                return Ok(arrival);
            }
        }
        Ok(Arrival::not_found("this dispatch runs no statement on the simulator"))
    }

    pub(super) async fn go_to_line(
        &mut self,
        direction: Direction,
        line: Line,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let line = code_line(&self.sources, line);
        let span = self.sources.line_span(line.file, line.number);
        let on_line = |threads| Some(TurnFilter { line: Some(span), ..TurnFilter::of(threads) });

        if let Some(launch) = self.launch_of(self.thread) {
            let within_group = Some(launch.group_of(self.thread));
            let own = Goal { turn: on_line(self.thread..=self.thread), within_group, ..self.empty_goal() };
            if let Some(hit) = self.find(direction, &own, pace).await?.hit {
                return self.land(hit, &own, pace).await;
            }
        }

        let anybody = Goal { turn: on_line(ALL_THREADS), ..self.empty_goal() };
        match self.find(direction, &anybody, pace).await?.hit {
            Some(hit) => self.land(hit, &anybody, pace).await,
            None => {
                let side = direction.preposition();
                Ok(Arrival::not_found(format!("no thread runs line {} {side} this step", line.number)))
            }
        }
    }

    /// A moment may be of another run, such as one before an edit, so its thread need not exist.
    pub(super) async fn go_to_moment(&mut self, moment: Moment, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let arrival = self.seek(moment.position, pace).await?;
        if self.launch_has(moment.thread) {
            self.thread = moment.thread;
        }
        Ok(arrival)
    }

    pub(super) async fn continue_leg(
        &mut self,
        leg: Leg,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let event = leg.stops_at_faults.then_some(Event::Fault);
        let stops = Goal { event, preferred_thread: leg.preferred_thread, ..stops };
        let here = self.position;
        if leg.counts_here
            && let Some(hit) = search::forward(&mut self.tape, &stops, here, here..here + 1, pace).await?.hit
        {
            return self.land(hit, &stops, pace).await;
        }
        self.continue_to(leg.direction.advance(here, leg.turns), stops, pace).await
    }

    /// Continues, either way, to a breakpoint, a watchpoint or position `limit`.
    pub(super) async fn continue_to(
        &mut self,
        limit: u64,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        if stops.has_stops() || stops.event.is_some() {
            // Both ways, a stop at the limit counts, and one where the user stands does not.
            let here = self.position;
            let found = if limit > here {
                search::forward(&mut self.tape, &stops, here, here + 1..limit.saturating_add(1), pace).await?
            } else {
                search::backward(&mut self.tape, &stops, limit..here, pace).await?
            };
            if let Some(hit) = found.hit {
                return self.land(hit, &stops, pace).await;
            }
        }

        if limit == 0 {
            self.seek_and_follow(0, pace).await?;
            Ok(self.at_start_of_recording())
        } else if self.machine().cycles().is_some() {
            // Play goes by whole cycles, whose first turn is always some low thread's and of no more interest.
            self.seek(limit, pace).await
        } else {
            self.seek_and_follow(limit, pace).await
        }
    }

    pub(super) async fn open(&mut self, stops: Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        if stops.has_stops()
            && let Some(hit) = search::first_from(&mut self.tape, &stops, 0, pace).await?
        {
            return self.land(hit, &stops, pace).await;
        }

        // A program that launches no kernel opens at its first statement.
        let position = self.start_of_first_launch(pace).await?.unwrap_or(0);
        let arrival = self.seek_and_follow(position, pace).await?;
        if stops.has_stops() {
            return Ok(Arrival::not_found("no thread stops at a breakpoint in this run"));
        }
        Ok(arrival)
    }

    /// It records on as far as it must.
    async fn start_of_first_launch(&mut self, pace: &mut dyn Pace) -> Outcome<Option<u64>> {
        if let Some(launch) = self.tape.summary.launches.first() {
            return Ok(Some(launch.positions.start));
        }
        let goal = self.event_goal(Event::LaunchStart);
        let recorded = self.tape.recorded();
        let hit = search::first_from(&mut self.tape, &goal, recorded, pace).await?;
        Ok(hit.map(|hit| hit.position))
    }

    pub(super) async fn follow(&mut self, thread: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        if thread == HOST && !self.machine().stack(HOST).is_empty() {
            self.thread = HOST;
            return Ok(Arrival::default());
        }
        let Some(launch) = self.nearest_launch().filter(|launch| thread < launch.thread_count()) else {
            return Ok(Arrival::not_found("this launch has no such thread"));
        };
        let group = Workgroup::of(&launch, thread);
        if self.is_in_progress(group.index) {
            self.thread = thread;
            return Ok(Arrival::default());
        }

        let from = self.tape.checkpoint_before_group(group).unwrap_or(launch.start);
        let goal = Goal {
            turn: Some(TurnFilter::of_thread(thread)),
            within_group: Some(group.index),
            preferred_thread: thread,
            ..self.empty_goal()
        };
        let Some(hit) = search::first_from(&mut self.tape, &goal, from, pace).await? else {
            let name = launch.thread_name(thread);
            return Ok(Arrival::not_found(format!("thread {name} runs no statement on the simulator")));
        };
        self.land(Hit { thread: Some(thread), ..hit }, &goal, pace).await
    }

    /// For a group of the launch in progress.
    fn is_in_progress(&self, group: u64) -> bool {
        let machine = self.machine();
        let Some(launch) = machine.launch() else { return false };
        let is_underway = |thread| machine.thread(thread).span.is_some();
        machine.groups_interleave() || group_threads(&launch, group).any(is_underway)
    }

    pub(super) async fn follow_id(&mut self, id: &str, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let Some(launch) = self.nearest_launch() else {
            return Ok(Arrival::not_found("no kernel has been launched"));
        };
        match thread_with_id(&launch, id) {
            Ok(thread) => self.follow(thread, pace).await,
            Err(problem) => Ok(Arrival::new(StopReason::Refused, problem)),
        }
    }
}

fn thread_with_id(launch: &LaunchInfo, text: &str) -> Result<u64, String> {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')');
    let Some(id) = parse_global_id(text) else {
        return Err(format!("`{text}` is not a thread's id, such as `70` or `12, 5`"));
    };
    launch.thread_at(id).ok_or_else(|| {
        let last = launch.thread_name(launch.thread_count().saturating_sub(1));
        format!("`{}` has no thread {text}: its last is {last}", launch.name)
    })
}
