//! Every way to move through a run, forward and back. None changes the schedule: a step only says where to stop.

use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, LaunchInfo, ThreadStatus};
use warpscope_base::source::Span;

use crate::cell::{self, Cell};
use crate::cpu_store;
use crate::debugger::{Debugger, Line, group_of, group_threads, threads_around};
use crate::expression::find_memory;
use crate::search::{self, Event, Found, Goal, Hit, Reason, Turn};
use crate::stops::{Armed, Stops, Watchpoint, code_line, global_id};
use crate::tape::{Interruption, Outcome, Pace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forward,
    Back,
}

/// Whose statements a step counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Thread,
    Warp,
    Workgroup,
    /// Anybody's: one turn of the machine.
    Instruction,
    /// One of TinyGPU's cycles.
    Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
    Into,
    Over,
    Out,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Move {
    Step(Direction, Depth, Unit),
    /// To where the last warp of a workgroup reaches a barrier.
    Barrier(Direction),
    /// To the first statement of a workgroup.
    Workgroup(Direction),
    Launch(Direction),
    /// To a line, in the followed thread if it gets there, else in any.
    Line(Direction, Line),
    Continue(Direction),
    /// Continues for at most so many turns, or cycles where there are any.
    Play(Direction, u64),
    /// Forward, the first of the run; back, the last before here.
    Nan(Direction),
    /// To an access out of bounds, a division by zero or a NaN.
    Fault(Direction),
    /// Where a session starts: at the first breakpoint, or else the first kernel.
    Open,
    Seek(u64),
    Moment(Moment),
    /// Follows a thread, going to its first statement unless its workgroup is in progress.
    Follow(u64),
    /// The same, for an id as typed: `70000` or `12, 5`.
    FollowId(String),
    /// To the store that gave a cell its present value.
    Writer(Cell),
    /// To the store that gave its final value to the cell at a byte offset of a named output.
    FinalWriter(String, u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    /// Why it stopped here, if that is not plain. Code is in backticks.
    pub news: Option<String>,
    /// Something stopped it that should stop play too.
    pub halts: bool,
    /// The cell that it is about.
    pub cell: Option<Cell>,
}

fn news(text: impl Into<String>) -> Outcome<Arrival> {
    Ok(Arrival { news: Some(text.into()), halts: true, cell: None })
}

impl Debugger {
    /// If the user stops a long move forward, it ends where it had got to.
    pub async fn go(&mut self, to: &Move, stops: &Stops, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let armed = stops.breakpoints.iter().map(|it| Armed::new(it, &self.sources));
        let (armed, problem) = match armed.collect::<Result<Vec<_>, _>>() {
            Ok(armed) => (armed, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        if let (Some(problem), Move::Continue(_) | Move::Play(..) | Move::Open) = (problem, to) {
            return news(problem);
        }
        let stops = Goal { breakpoints: &armed, watchpoints: &stops.watchpoints, ..self.goal() };
        self.set_out(pace).await?;
        match self.travel(to, stops, pace).await {
            Err(Interruption::Cancelled) => {
                if self.tape.position() > self.position {
                    self.position = self.tape.position();
                    self.follow_turn();
                }
                news("paused")
            }
            arrival => arrival,
        }
    }

    fn goal<'a>(&self) -> Goal<'a> {
        Goal { favourite: self.thread, ..Goal::default() }
    }

    async fn travel(&mut self, to: &Move, stops: Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        match *to {
            Move::Step(direction, _, Unit::Cycle) if self.machine().cycles().is_some() => {
                let position = self.position_after(direction, 1, pace).await?;
                self.seek(position, pace).await
            }
            Move::Step(direction, depth, unit) => self.step(direction, depth, unit, stops, pace).await,
            Move::Barrier(direction) => self.go_to_event(direction, Event::Barrier, "barrier", pace).await,
            Move::Workgroup(direction) => self.go_to_event(direction, Event::Group, "workgroup", pace).await,
            Move::Launch(direction) => self.go_to_event(direction, Event::Launch, "launch", pace).await,
            Move::Fault(direction) => self.go_to_event(direction, Event::Fault, "fault", pace).await,
            Move::Nan(Direction::Back) => self.go_to_event(Direction::Back, Event::Nan, "NaN", pace).await,
            Move::Nan(Direction::Forward) => {
                let goal = Goal { event: Some(Event::Nan), ..self.goal() };
                match search::forward(&mut self.tape, &goal, 0, 0..u64::MAX, pace).await?.hit {
                    Some(hit) => self.land(hit, pace).await,
                    None => news("no kernel makes or reads a NaN in this run"),
                }
            }
            Move::Line(direction, line) => self.go_to_line(direction, line, pace).await,
            Move::Continue(direction) => {
                let limit = if direction == Direction::Forward { u64::MAX } else { 0 };
                self.run_until(limit, stops, pace).await
            }
            Move::Play(direction, count) => {
                let limit = self.position_after(direction, count, pace).await?;
                self.run_until(limit, stops, pace).await
            }
            Move::Open => self.open(stops, pace).await,
            Move::Seek(position) => self.seek(position, pace).await,
            Move::Moment(Moment { position, thread }) => {
                let arrival = self.seek(position, pace).await?;
                let has_it = |launch: std::rc::Rc<LaunchInfo>| thread < launch.thread_count();
                if self.machine().launch().is_some_and(has_it) {
                    self.thread = thread;
                }
                Ok(arrival)
            }
            Move::Follow(thread) => self.follow(thread, pace).await,
            Move::FollowId(ref id) => match self.nearest_launch().map(|launch| thread_with_id(&launch, id)) {
                Some(Ok(thread)) => self.follow(thread, pace).await,
                Some(Err(problem)) => news(problem),
                None => news("no kernel has been launched"),
            },
            Move::Writer(cell) => self.go_to_writer(cell, self.position, pace).await,
            Move::FinalWriter(ref name, offset) => {
                self.record(u64::MAX, pace).await?;
                let regions = [self.machine().regions(), self.tape.summary.regions.clone()].concat();
                let Some((region, start, _)) = find_memory(&regions, name) else {
                    return news(format!("no kernel uses `{name}`, so only the CPU wrote it"));
                };
                let unit = cell::unit(region);
                let cell = Cell::new(region.region, start.saturating_add(offset) / unit * unit, unit, (0, 0));
                self.go_to_writer(cell, self.tape.recorded(), pace).await
            }
        }
    }

    async fn find(&mut self, direction: Direction, goal: &Goal<'_>, pace: &mut dyn Pace) -> Outcome<Found> {
        let here = self.position;
        if direction == Direction::Forward {
            return search::forward(&mut self.tape, goal, here, here + 1..u64::MAX, pace).await;
        }
        let launch = self.machine().launch().filter(|_| goal.within.is_some());
        search::backward(&mut self.tape, goal, launch.map_or(0, |it| it.start)..here, pace).await
    }

    /// Goes to a position. It keeps to the followed thread while that is alive, and else follows the turn.
    async fn seek(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        self.tape.seek(position, pace).await?;
        self.position = self.tape.position();
        let is_alive = self.thread != HOST
            && self.machine().launch().is_some_and(|launch| self.thread < launch.thread_count())
            && !matches!(
                self.machine().thread(self.thread).status,
                ThreadStatus::NotStarted | ThreadStatus::Done
            );
        if !is_alive {
            self.follow_turn();
        }
        match self.tape.ending().filter(|_| self.tape.is_at_end()) {
            Some(Ok(())) => news("the run has ended; go back from here to see how"),
            Some(Err(fault)) => news(format!("the run stopped here: {}", fault.message)),
            None => Ok(Arrival::default()),
        }
    }

    async fn seek_and_follow(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let arrival = self.seek(position, pace).await?;
        self.follow_turn();
        Ok(arrival)
    }

    async fn land(&mut self, hit: Hit, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let arrival = self.seek_and_follow(hit.position, pace).await?;
        // What the host uploads between two launches belongs to the last turn of the first.
        self.thread = hit.thread.filter(|&thread| thread != HOST).unwrap_or(self.thread);
        let who = self.thread_name(self.thread);
        let on_line = |span: Span| format!(" on line {}", self.sources.line(span));
        news(match hit.reason {
            Reason::Plain => return Ok(arrival),
            Reason::Breakpoint { line, problem: None } => {
                format!("{who} reached the breakpoint on line {}", line.number)
            }
            Reason::Breakpoint { line, problem: Some(problem) } => {
                format!("the condition on line {} fails for {who}: {problem}", line.number)
            }
            Reason::Access { name, span, writes } => {
                format!("{who} {} `{name}`{}", if writes { "writes" } else { "reads" }, on_line(span))
            }
            Reason::Upload { name, cause } => {
                format!(
                    "`{name}` comes from outside the simulated kernels: it is copied in{}",
                    cause.map_or(" here".into(), on_line)
                )
            }
            Reason::CpuStore(name) => {
                let line = self.machine().next().map_or(String::new(), |it| on_line(it.span));
                format!("the CPU writes `{name}`{line}, and a later copy takes it to the device")
            }
            Reason::Deed(deed) => format!("{who} {deed}"),
        })
    }

    /// The position so many turns away, or cycles where there are any.
    async fn position_after(
        &mut self,
        direction: Direction,
        count: u64,
        pace: &mut dyn Pace,
    ) -> Outcome<u64> {
        let shift = |from: u64| match direction {
            Direction::Forward => from.saturating_add(count),
            Direction::Back => from.saturating_sub(count),
        };
        let Some(mut cycle) = self.machine().cycles() else { return Ok(shift(self.position)) };
        if direction == Direction::Back {
            // From inside a cycle, the first stop back is its own start.
            self.tape.seek_cycle(cycle, pace).await?;
            cycle += u64::from(self.tape.position() < self.position);
        }
        self.tape.seek_cycle(shift(cycle), pace).await?;
        Ok(self.tape.position())
    }

    async fn step(
        &mut self,
        direction: Direction,
        depth: Depth,
        unit: Unit,
        stops: Goal<'_>,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let (here, thread, is_forward) = (self.position, self.thread, direction == Direction::Forward);
        let beyond = |turns: std::ops::RangeInclusive<u64>| match direction {
            Direction::Forward => turns.end() + 1,
            Direction::Back => turns.start().saturating_sub(1),
        };
        if !is_forward && here == 0 {
            return news("this is the start of the run");
        }
        let own_depth =
            self.machine().next().filter(|next| next.lanes.contains(thread)).map(|next| next.depth);
        let own_depth =
            own_depth.unwrap_or_else(|| self.machine().stack(thread).len().saturating_sub(1) as u32);
        let depth_below = match depth {
            Depth::Into => u32::MAX,
            Depth::Over => own_depth + 1,
            Depth::Out => own_depth,
        };
        let is_one_turn = matches!(unit, Unit::Instruction | Unit::Cycle) && depth == Depth::Into;
        let Some(launch) = self.machine().launch().filter(|_| thread != HOST && !is_one_turn) else {
            if depth == Depth::Into || thread != HOST {
                return self.seek_and_follow(beyond(here..=here), pace).await;
            }
            let goal = Goal { turn: Some(Turn { depth_below, ..Turn::of(HOST..=HOST) }), ..stops };
            return match self.find(direction, &goal, pace).await?.hit {
                Some(hit) => self.land(hit, pace).await,
                None => self.seek_and_follow(if is_forward { u64::MAX } else { 0 }, pace).await,
            };
        };
        if depth_below == 0 {
            return self.leave_launch(direction, &launch, pace).await;
        }

        let group = group_of(&launch, thread);
        let threads = match unit {
            Unit::Thread => thread..thread + 1,
            Unit::Warp => threads_around(&launch, thread, launch.warp_size),
            Unit::Workgroup | Unit::Instruction | Unit::Cycle => group_threads(&launch, group),
        };
        let turn = Turn::of(threads.start..=threads.end - 1);
        // A thread that waits for its turn already shows its next statement, so the step is the one after.
        let is_waiting = self.machine().thread(thread).status == ThreadStatus::Ready
            && self.machine().next().is_some_and(|next| !search::has_any(next.lanes, &turn.threads));
        let mut goal = Goal { turn: Some(turn.clone()), within: Some(group), ..self.goal() };
        let mut from = here;
        if is_forward && is_waiting {
            from = self.find(direction, &goal, pace).await?.hit.map_or(here, |hit| hit.position);
        }
        goal.turn = Some(Turn { depth_below, ..turn });
        let found = match direction {
            Direction::Forward => {
                search::forward(&mut self.tape, &goal, from, from + 1..u64::MAX, pace).await?
            }
            Direction::Back => self.find(direction, &goal, pace).await?,
        };
        if let Some(hit) = found.hit {
            let arrival = self.land(hit, pace).await?;
            if unit == Unit::Warp {
                self.thread = thread;
            }
            return Ok(arrival);
        }
        let who = self.thread_name(thread);
        let arrival = self.seek_and_follow(beyond(found.own_turns.unwrap_or(here..=here)), pace).await?;
        if arrival.halts || self.thread == thread {
            return Ok(arrival);
        }
        let fate = if is_forward { "has finished" } else { "has not started" };
        Ok(Arrival {
            news: Some(format!("{who} {fate}; now following {}", self.thread_name(self.thread))),
            ..arrival
        })
    }

    /// Steps out of a kernel: to whatever comes after its launch, or to the statement that launched it.
    async fn leave_launch(
        &mut self,
        direction: Direction,
        launch: &LaunchInfo,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        if direction == Direction::Back {
            return self.seek_and_follow(launch.start.saturating_sub(1), pace).await;
        }
        let is_inside = |group: Option<(u64, u64)>| group.is_some_and(|(index, _)| index == launch.index);
        let last = self.tape.checkpoints.iter().rfind(|it| is_inside(it.group));
        let from = last.map_or(0, |it| it.position).max(self.position);
        let goal = Goal { turn: Some(Turn::of(HOST..=HOST)), event: Some(Event::Launch), ..self.goal() };
        let found = search::forward(&mut self.tape, &goal, from, from + 1..u64::MAX, pace).await?;
        self.seek_and_follow(found.hit.map_or(u64::MAX, |hit| hit.position), pace).await
    }

    async fn go_to_event(
        &mut self,
        direction: Direction,
        event: Event,
        noun: &str,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let goal = Goal { event: Some(event), ..self.goal() };
        // A launch that the run starts with began before anybody listened.
        let starts_run = matches!(event, Event::Group | Event::Launch)
            && self.position > 0
            && self.tape.summary.launch_at(0).is_some();
        match (self.find(direction, &goal, pace).await?.hit, direction) {
            (Some(hit), _) if event == Event::Barrier => {
                self.seek(hit.position, pace).await?;
                Ok(Arrival { news: Some("the last threads reach the barrier".into()), ..Arrival::default() })
            }
            (Some(hit), _) => self.land(hit, pace).await,
            (None, Direction::Back) if starts_run => self.seek_and_follow(0, pace).await,
            (None, Direction::Back) => news(format!("there is no {noun} before this step")),
            (None, Direction::Forward) => news(format!("there is no {noun} after this step")),
        }
    }

    async fn go_to_line(
        &mut self,
        direction: Direction,
        line: Line,
        pace: &mut dyn Pace,
    ) -> Outcome<Arrival> {
        let line = code_line(&self.sources, line);
        let span = Some(self.sources.line_span(line.file, line.number));
        if let Some(launch) = self.machine().launch().filter(|_| self.thread != HOST) {
            let turn = Some(Turn { line: span, ..Turn::of(self.thread..=self.thread) });
            let goal = Goal { turn, within: Some(group_of(&launch, self.thread)), ..self.goal() };
            if let Some(hit) = self.find(direction, &goal, pace).await?.hit {
                return self.land(hit, pace).await;
            }
        }
        let goal = Goal { turn: Some(Turn { line: span, ..Turn::of(0..=HOST) }), ..self.goal() };
        let side = if direction == Direction::Forward { "after" } else { "before" };
        match self.find(direction, &goal, pace).await?.hit {
            Some(hit) => self.land(hit, pace).await,
            None => news(format!("no thread runs line {} {side} this step", line.number)),
        }
    }

    /// Continues, either way, to a breakpoint, a watchpoint or position `limit`.
    async fn run_until(&mut self, limit: u64, stops: Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let here = self.position;
        let found = if stops.breakpoints.is_empty() && stops.watchpoints.is_empty() {
            Found::default()
        } else if limit > here {
            search::forward(&mut self.tape, &stops, here, here + 1..limit.saturating_add(1), pace).await?
        } else {
            search::backward(&mut self.tape, &stops, limit..here, pace).await?
        };
        match found.hit {
            Some(hit) => self.land(hit, pace).await,
            None if limit == 0 => {
                self.seek_and_follow(0, pace).await.and(news("this is the start of the run"))
            }
            None if self.machine().cycles().is_some() => self.seek(limit, pace).await,
            None => self.seek_and_follow(limit, pace).await,
        }
    }

    async fn open(&mut self, stops: Goal<'_>, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let has_stops = !stops.breakpoints.is_empty() || !stops.watchpoints.is_empty();
        if has_stops
            && let Some(hit) = search::forward(&mut self.tape, &stops, 0, 0..u64::MAX, pace).await?.hit
        {
            return self.land(hit, pace).await;
        }
        let mut start = self.tape.summary.launches.first().map(|it| it.positions.start);
        if start.is_none() {
            let (goal, from) = (Goal { event: Some(Event::Launch), ..self.goal() }, self.tape.recorded());
            start = search::forward(&mut self.tape, &goal, from, from..u64::MAX, pace)
                .await?
                .hit
                .map(|it| it.position);
        }
        let arrival = self.seek_and_follow(start.unwrap_or(0), pace).await?;
        if has_stops { news("no thread stops at a breakpoint in this run") } else { Ok(arrival) }
    }

    async fn follow(&mut self, thread: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let Some(launch) = self.nearest_launch().filter(|launch| thread < launch.thread_count()) else {
            return news("this launch has no such thread");
        };
        let (group, is_current) = (group_of(&launch, thread), self.machine().launch().is_some());
        let running = self.machine().next().map(|next| group_of(&launch, next.lanes.first));
        if is_current && (running == Some(group) || self.machine().cycles().is_some()) {
            self.thread = thread;
            return Ok(Arrival::default());
        }
        let from = self.last_checkpoint_before_group(launch.index, group).unwrap_or(launch.start);
        let goal = Goal {
            turn: Some(Turn::of(thread..=thread)),
            within: Some(group),
            favourite: thread,
            ..Goal::default()
        };
        let Some(hit) = search::forward(&mut self.tape, &goal, from, from..u64::MAX, pace).await?.hit else {
            return news(format!("thread {} runs no statement on the simulator", launch.thread_name(thread)));
        };
        self.land(Hit { thread: Some(thread), ..hit }, pace).await
    }

    /// Groups run in order, so a search for one may skip to here.
    pub(crate) fn last_checkpoint_before_group(&self, launch: u64, group: u64) -> Option<u64> {
        let is_before = |at: (u64, u64)| at.0 == launch && at.1 < group;
        let in_order = self.tape.checkpoints.iter().filter(|it| it.cycles.is_none());
        in_order.filter(|it| it.group.is_some_and(is_before)).map(|it| it.position).next_back()
    }

    async fn go_to_writer(&mut self, cell: Cell, before: u64, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let name = self.cell_name(cell);
        let watchpoints = &[Watchpoint { cell, name: name.clone(), on_read: false }];
        let launch = self.machine().launch().filter(|it| cell.owner.is_some_and(|owner| owner.0 == it.index));
        let within = cell.owner.filter(|_| launch.is_some()).map(|owner| owner.1);
        let goal = Goal { watchpoints, within, ..self.goal() };
        let found =
            search::backward(&mut self.tape, &goal, launch.map_or(0, |it| it.start)..before, pace).await?;
        let arrival = match found.hit {
            Some(hit @ Hit { reason: Reason::Upload { .. }, .. }) => {
                let store = cpu_store::before_copy(&mut self.tape, cell, hit.position, pace).await?;
                let stored =
                    |position| Hit { position, thread: None, reason: Reason::CpuStore(name.clone()) };
                self.land(store.map_or(hit, stored), pace).await?
            }
            Some(hit) => self.land(hit, pace).await?,
            None if cell.owner.is_some() => {
                news(format!("nobody has written `{name}` yet: it is still zero"))?
            }
            None if before == self.position => {
                news(format!("nobody has written `{name}` yet: it holds its initial value"))?
            }
            None => news(format!("no thread writes `{name}`: it keeps its initial value"))?,
        };
        Ok(Arrival { cell: Some(cell), ..arrival })
    }
}

fn thread_with_id(launch: &LaunchInfo, text: &str) -> Result<u64, String> {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')');
    let id =
        global_id(text).ok_or_else(|| format!("`{text}` is not a thread's id, such as `70` or `12, 5`"))?;
    let last = launch.thread_name(launch.thread_count().saturating_sub(1));
    launch.thread_at(id).ok_or_else(|| format!("`{}` has no thread {text}: its last is {last}", launch.name))
}
