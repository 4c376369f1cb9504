//! Step into, over and out, forward and back.
//!
//! A step is a search for the next turn of some threads that lies in few enough calls. Everybody else runs meanwhile,
//! as the schedule has it.

use std::ops::RangeInclusive;

use warpscope_base::machine::{HOST, LaunchInfo, ThreadStatus};

use super::{Arrival, Depth, Direction, END, StopReason, Unit};
use crate::cell::Workgroup;
use crate::debugger::Debugger;
use crate::search::{self, Event, Goal, TurnFilter};
use crate::tape::{Outcome, Pace};
use crate::threads::{group_threads, has_any, threads_around};

impl Debugger {
    pub(super) async fn step(
        &mut self,
        direction: Direction,
        depth: Depth,
        unit: Unit,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        if unit == Unit::Cycle && self.machine().cycles().is_some() {
            return self.step_cycle(direction, pace).await;
        }
        if direction == Direction::Back && self.position == 0 {
            return Ok(self.at_start_of_recording());
        }

        // From the CPU, the next statement is the very next turn: its own, or the first of the kernel that it launches.
        let counts_every_turn = self.thread == HOST || matches!(unit, Unit::Instruction | Unit::Cycle);
        if depth == Depth::Into && counts_every_turn {
            return self.step_turn(direction, pace).await;
        }

        let depth_below = self.depth_limit(depth);
        if self.thread == HOST {
            return self.step_host(direction, depth_below, stops, pace).await;
        }
        // The followed thread has outlived its launch, as at the end of a run, and has no statement to go to.
        let Some(launch) = self.machine().launch() else {
            return self.step_turn(direction, pace).await;
        };

        // A step into passes no statement of its own threads, so no breakpoint can stop it sooner.
        let stops = if depth == Depth::Into { self.empty_goal() } else { stops };
        // Only the threads that step stop at a breakpoint: another warp that runs meanwhile must not take over.
        let threads = threads_of(&launch, self.thread, unit);
        let within_group = Some(launch.group_of(self.thread));
        let stops = Goal { stopped_threads: threads.clone(), within_group, ..stops };

        let leaves_kernel = depth_below == 0;
        if leaves_kernel {
            return self.step_out_of_kernel(direction, &launch, stops, pace).await;
        }
        let filter = TurnFilter { depth_below, ..TurnFilter::of(threads) };
        self.step_threads(direction, filter, unit, stops, pace).await
    }

    /// A step ends at a turn that lies in fewer calls than this.
    fn depth_limit(&self, depth: Depth) -> u32 {
        let calls = match self.machine().next() {
            Some(turn) if turn.lanes.contains(self.thread) => turn.depth,
            // The outermost frame is no call, and a thread that is not in progress has no frame.
            _ => self.machine().stack(self.thread).len().saturating_sub(1) as u32,
        };
        match depth {
            Depth::Into => TurnFilter::ANY_DEPTH,
            Depth::Over => calls + 1,
            Depth::Out => calls,
        }
    }

    /// Every thread moves in a cycle, so the followed one stays the same.
    async fn step_cycle(&mut self, direction: Direction, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let position = self.position_after(direction, 1, pace).await?;
        self.seek(position, pace).await
    }

    /// One turn, whoever takes it.
    async fn step_turn(&mut self, direction: Direction, pace: &mut dyn Pace) -> Outcome<Arrival> {
        self.seek_and_follow(direction.advance(self.position, 1), pace).await
    }

    /// To the CPU's next statement. A `Dispatch` is like a call, so any thread of its kernel stops at a breakpoint.
    async fn step_host(
        &mut self,
        direction: Direction,
        depth_below: u32,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let goal = Goal { turn: Some(TurnFilter { depth_below, ..TurnFilter::of_thread(HOST) }), ..stops };
        match self.find(direction, &goal, pace).await?.hit {
            Some(hit) => self.land(hit, &goal, pace).await,
            None => self.seek_and_follow(direction.limit(), pace).await,
        }
    }

    /// To the next statement of a thread, a warp or a workgroup.
    async fn step_threads(
        &mut self,
        direction: Direction,
        filter: TurnFilter,
        unit: Unit,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let followed = self.thread;
        let goal = Goal { turn: Some(filter.clone()), ..stops };
        let found = match direction {
            Direction::Forward => {
                let shown = self.position_of_shown_statement(filter.threads, goal.within_group, pace).await?;
                search::after(&mut self.tape, &goal, shown, pace).await?
            }
            Direction::Back => self.find(direction, &goal, pace).await?,
        };
        let Some(hit) = found.hit else {
            return self.hand_over(direction, found.own_turns, pace).await;
        };

        // A warp's step keeps its followed thread, even where that is masked off, unless another thread made it stop.
        let keeps_thread = unit == Unit::Warp && hit.thread.is_none();
        let arrival = self.land(hit, &goal, pace).await?;
        if keeps_thread {
            self.thread = followed;
        }
        Ok(arrival)
    }

    /// A thread that waits for its turn already shows its next statement, which other warps' turns lie before. A step
    /// forward counts from there, or it would seem not to move.
    async fn position_of_shown_statement(
        &mut self,
        threads: RangeInclusive<u64>,
        within_group: Option<u64>,
        pace: &mut dyn Pace,
    ) -> Outcome<u64> {
        let is_ready = self.machine().thread(self.thread).status == ThreadStatus::Ready;
        let is_turn_of_others = self.machine().next().is_some_and(|turn| !has_any(turn.lanes, &threads));
        if !(is_ready && is_turn_of_others) {
            return Ok(self.position);
        }
        let own_turn = Goal { turn: Some(TurnFilter::of(threads)), within_group, ..self.empty_goal() };
        let found = self.find(Direction::Forward, &own_turn, pace).await?;
        // A fault may end the run before that turn comes.
        Ok(found.hit.map_or(self.position, |hit| hit.position))
    }

    /// The stepping threads have no statement left that way. Goes just past the turns that they still had, all of them
    /// inside calls, and follows whoever runs there.
    async fn hand_over(
        &mut self,
        direction: Direction,
        own_turns: Option<RangeInclusive<u64>>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let followed = self.thread;
        let who = self.thread_name(followed);
        let own_turns = own_turns.unwrap_or(self.position..=self.position);
        let (last_turn, fate) = match direction {
            Direction::Forward => (*own_turns.end(), "has finished"),
            Direction::Back => (*own_turns.start(), "has not started"),
        };

        let arrival = self.seek_and_follow(direction.advance(last_turn, 1), pace).await?;
        if arrival.halts() || self.thread == followed {
            return Ok(arrival);
        }
        let successor = self.thread_name(self.thread);
        Ok(Arrival::new(StopReason::Reached, format!("{who} {fate}; now following {successor}")))
    }

    /// To whatever comes after the launch, or back to the statement that launched it.
    async fn step_out_of_kernel(
        &mut self,
        direction: Direction,
        launch: &LaunchInfo,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        if stops.has_stops()
            && let Some(hit) = self.find(direction, &stops, pace).await?.hit
        {
            return self.land(hit, &stops, pace).await;
        }
        let position = match direction {
            Direction::Forward => self.position_after_launch(launch, pace).await?,
            Direction::Back => launch.start.saturating_sub(1),
        };
        self.seek_and_follow(position, pace).await
    }

    /// Where the CPU goes on, or the next launch begins, or the run ends.
    async fn position_after_launch(&mut self, launch: &LaunchInfo, pace: &mut dyn Pace) -> Outcome<u64> {
        // None of that lies before the launch's last checkpoint, so the search skips to there.
        let is_in_launch = |running: Workgroup| running.launch == launch.index;
        let last =
            self.tape.checkpoints().iter().rfind(|checkpoint| checkpoint.running.is_some_and(is_in_launch));
        let from = last.map_or(self.position, |checkpoint| checkpoint.position.max(self.position));

        let goal = Goal { turn: Some(TurnFilter::of_thread(HOST)), ..self.event_goal(Event::LaunchStart) };
        let found = search::after(&mut self.tape, &goal, from, pace).await?;
        Ok(found.hit.map_or(END, |hit| hit.position))
    }
}

/// The threads whose statements a step counts.
fn threads_of(launch: &LaunchInfo, thread: u64, unit: Unit) -> RangeInclusive<u64> {
    let threads = match unit {
        Unit::Thread => thread..thread + 1,
        Unit::Warp => threads_around(launch, thread, launch.warp_size),
        Unit::Workgroup | Unit::Instruction | Unit::Cycle => group_threads(launch, launch.group_of(thread)),
    };
    threads.start..=threads.end - 1
}
