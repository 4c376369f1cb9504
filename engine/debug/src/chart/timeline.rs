//! Charts against time. A window is replayed turn by turn if that is quick, and else sampled.

use std::ops::Range;
use std::rc::Rc;

use warpscope_base::machine::{HOST, LaunchInfo, RegionInfo};
use warpscope_base::observer::{Access, Interest, Observer};

use super::painters::{Painter, Rows, region_in};
use super::{Axis, Band, Chart, MOST_COLUMNS, MOST_ROWS, Mark, Request, Subject, View, Window};
use crate::cell;
use crate::debugger::{Debugger, group_threads};
use crate::expression::Expression;
use crate::summary::LaunchRecord;
use crate::tape::{Outcome, Pace, Tape};

/// The longest window that is replayed.
const REPLAYED_TURNS: u64 = 200_000;
/// The most checkpoints that a sampled window looks at.
const SAMPLES: u32 = 100;
/// How much is in view until the user zooms: a workgroup's turns if it has no more than this, else a page.
const PAGE_TURNS: u64 = 512;
const PAGE_CYCLES: u64 = 64;
const PAGE_THREADS: u64 = 64;

/// Finds where the group in progress at a position begins and ends, and which cells it touches.
struct Surroundings<'a> {
    position: u64,
    turns: Range<u64>,
    region: Option<&'a RegionInfo>,
    launch: Option<Rc<LaunchInfo>>,
    bytes: Option<Range<u32>>,
}

impl Surroundings<'_> {
    fn cut(&mut self, position: u64) {
        if position <= self.position {
            (self.turns.start, self.bytes) = (position, None);
        } else {
            self.turns.end = self.turns.end.min(position);
        }
    }
}

impl Observer for Surroundings<'_> {
    fn interest(&self) -> Interest {
        Interest { accesses: self.region.is_some(), ..Interest::default() }
    }

    fn access(&mut self, access: &Access) {
        let wanted = self.region.and_then(|region| region_in(self.launch.as_deref(), region));
        if wanted == Some(access.region) && access.position < self.turns.end {
            for at in access.lanes.lanes().map(|lane| access.addresses[lane]) {
                let bytes = self.bytes.get_or_insert(at..at);
                *bytes = bytes.start.min(at)..bytes.end.max(at + access.size);
            }
        }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, position: u64, _: u64) {
        self.cut(position);
    }
}

/// Where a cycle starts, as nearly as the checkpoints tell.
fn estimate_position(tape: &Tape, cycle: u64) -> u64 {
    let known = tape.checkpoints.iter().filter_map(|it| Some((it.cycles?, it.position)));
    let known = known.chain([(tape.recorded_cycles().unwrap_or(0), tape.recorded())]);
    let before = known.clone().rfind(|it| it.0 <= cycle).unwrap_or((0, 0));
    let Some(after) = known.into_iter().find(|it| it.0 > cycle) else { return tape.recorded() };
    before.1 + ((after.1 - before.1) as f64 * (cycle - before.0) as f64 / (after.0 - before.0) as f64) as u64
}

impl Debugger {
    pub(super) async fn timeline(&mut self, request: &Request, pace: &mut dyn Pace) -> Outcome<Chart> {
        let cycle = self.machine().cycles().filter(|_| request.by_cycle);
        let only_group = self.machine().cycles().map(|_| self.group());
        let launch = self.nearest_launch();
        let (title, region, names) = match self.contents(&request.view) {
            Ok(contents) => contents,
            Err(problem) => return Ok(Chart::refusal(problem)),
        };
        if launch.is_none() && region.is_none() {
            return Ok(Chart::refusal("This run has launched no kernel on the simulator."));
        }
        let expressions =
            match names.iter().map(|name| Expression::parse(name)).collect::<Result<Vec<_>, _>>() {
                Ok(expressions) => expressions,
                Err(problem) => return Ok(Chart::refusal(problem)),
            };
        let each = names.len().max(1) as u64;
        let first_cell = region.as_ref().map(|region| self.first_cell(region));
        let window = match &request.window {
            Some(window) => window.clone(),
            None => self.surroundings(launch.as_deref(), cycle, region.as_ref(), each, pace).await?,
        };
        let x = match self.tape.recorded_cycles().filter(|_| cycle.is_some()) {
            Some(cycles) => Axis::new("cycle", cycles + 1, &window.x, MOST_COLUMNS),
            None => Axis::new("step", self.tape.recorded() + 1, &window.x, MOST_COLUMNS),
        };

        let (mut chart, rows) = match region.zip(first_cell) {
            Some((region, first)) => {
                let y = Axis::new("", (region.bytes / first.size).into(), &window.y, MOST_ROWS);
                let offsets: Vec<u32> = (0..y.count).map(|row| y.unit(row) as u32 * first.size).collect();
                let subject = Subject::Cells { region: region.clone(), first, strides: [0, first.size] };
                let mut chart = Chart::new(title, x, y, subject);
                let name =
                    |&offset: &u32| cell::name(&region, offset, first.size).replacen(&region.name, "", 1);
                chart.row_names = offsets
                    .iter()
                    .map(name)
                    .map(|it| if it.is_empty() { region.name.clone() } else { it })
                    .collect();
                let scalars = offsets.iter().map(|&offset| cell::scalar_at(&region, offset)).collect();
                let shows_values = matches!(request.view, View::Values(_));
                (chart, if shows_values { Rows::Values(region, scalars) } else { Rows::Accesses(region) })
            }
            None => {
                let band = self.tape.summary.most_threads.max(1);
                let period = if each > 1 {
                    band
                } else {
                    launch.as_ref().map_or(0, |launch| u64::from(launch.warp_size) & !1)
                };
                let y =
                    Axis { period, ..Axis::new("thread", band.saturating_mul(each), &window.y, MOST_ROWS) };
                let mut chart = Chart::new(title, x, y, Subject::Threads(band));
                let name = |unit: u64| match (each, unit % band, &launch) {
                    (2.., thread, _) => format!("{} {thread}", names[(unit / band) as usize]),
                    (_, thread, Some(launch)) if thread < launch.thread_count() => launch.thread_name(thread),
                    (_, thread, _) => thread.to_string(),
                };
                chart.row_names = (0..chart.y.count).map(|row| name(chart.y.unit(row))).collect();
                chart.cursor[1] = (self.thread != HOST && each == 1).then_some(self.thread);
                (
                    chart,
                    if expressions.is_empty() { Rows::Threads } else { Rows::Expressions(expressions, band) },
                )
            }
        };
        chart.cursor[0] = Some(cycle.unwrap_or(self.position));
        chart.colors_by_line = request.view == View::Lines;
        if only_group.is_none() {
            let (launches, shown) = (self.tape.summary.launches.iter(), chart.x.units());
            let launches =
                launches.filter(|it| it.positions.start < shown.end && shown.start < it.positions.end);
            let band = |record: &LaunchRecord| Band {
                steps: record.positions.clone(),
                launch: LaunchInfo { regions: Vec::new(), ..LaunchInfo::clone(&record.info) },
            };
            chart.bands = launches.map(band).collect();
        }

        let mut painter = Painter::new(chart, rows, &self.sources, &*self.symbols, only_group);
        paint(&mut self.tape, &mut painter, cycle.is_some(), pace).await?;
        let is_blank = painter.chart.marks().all(|mark| mark == Mark::Empty);
        Ok(Chart { problem: painter.problem.filter(|_| is_blank), ..painter.chart })
    }

    /// A view's title, and the region or the expressions that it shows.
    fn contents(&self, view: &View) -> Result<(String, Option<RegionInfo>, Vec<String>), String> {
        Ok(match view {
            View::Values(name) => (format!("Values of {name}"), Some(self.region_named(name)?), Vec::new()),
            View::Accesses(name) => {
                (format!("Accesses to {name}"), Some(self.region_named(name)?), Vec::new())
            }
            View::Variable(text) => (format!("{text} in each thread"), None, vec![text.clone()]),
            View::Registers => {
                let frame =
                    self.machine().stack(0).into_iter().next().filter(|_| self.machine().cycles().is_some());
                let names =
                    frame.ok_or("only assembly has registers")?.variables.into_iter().map(|it| it.name);
                ("Registers".into(), None, names.filter(|name| name.starts_with('R')).collect())
            }
            View::Lines => ("Threads by line".into(), None, Vec::new()),
            _ => ("Threads by state".into(), None, Vec::new()),
        })
    }

    /// The window that shows the followed workgroup, and the memory that it touches.
    async fn surroundings(
        &mut self,
        launch: Option<&LaunchInfo>,
        cycle: Option<u64>,
        region: Option<&RegionInfo>,
        bands: u64,
        pace: &mut dyn Pace,
    ) -> Outcome<Window> {
        let page = |at: u64, size: u64| at - at % size..at - at % size + size;
        let (is_assembly, group) = (self.machine().cycles().is_some(), self.group());
        // The end of a run belongs with what came just before.
        let position = self.position.min(self.tape.recorded().saturating_sub(1));
        let here = page(position, PAGE_TURNS);
        let cycles = cycle.map(|cycle| page(cycle.saturating_sub(1), PAGE_CYCLES));
        let searched = match &cycles {
            Some(cycles) => {
                let start = estimate_position(&self.tape, cycles.start);
                start..estimate_position(&self.tape, cycles.end + 1).min(start + REPLAYED_TURNS)
            }
            None => here.start.saturating_sub(PAGE_TURNS)..(here.end + PAGE_TURNS).min(self.tape.recorded()),
        };
        self.tape.seek(searched.start, pace).await?;
        let launch_there = self.machine().launch();
        let turns = searched.start..searched.end + 1;
        let mut found = Surroundings { position, turns, region, launch: launch_there, bytes: None };
        self.tape.play(searched.end, &mut found, pace).await?;
        let x = match cycles {
            Some(cycles) => cycles.start..cycles.end + 1,
            None if found.turns.end - found.turns.start <= PAGE_TURNS => found.turns,
            None => found.turns.start.max(here.start)..found.turns.end.min(here.end + 1),
        };
        let threads = match is_assembly {
            true if bands > 1 => Window::ALL.y,
            true => page(self.thread, PAGE_THREADS),
            false => launch.map_or(Window::ALL.y, |launch| group_threads(launch, group)),
        };
        let y = match (region.map(cell::unit), found.bytes) {
            (Some(unit), Some(bytes)) => (bytes.start / unit).into()..bytes.end.div_ceil(unit).into(),
            (Some(_), None) => Window::ALL.y,
            (None, _) => threads,
        };
        Ok(Window { x, y })
    }
}

async fn paint(tape: &mut Tape, painter: &mut Painter<'_>, by_cycle: bool, pace: &mut dyn Pace) -> Outcome {
    let x = painter.chart.x.clone();
    let position =
        |unit: u64| if by_cycle { estimate_position(tape, unit) } else { unit.min(tape.recorded()) };
    let edges: Vec<u64> = (0..=x.count).map(|column| position(x.unit(column))).collect();
    if edges[x.count as usize] - edges[0] > REPLAYED_TURNS {
        return sample(tape, painter, &edges, pace).await;
    }
    match by_cycle {
        true => tape.seek_cycle(x.start, pace).await?,
        false => tape.seek(x.start, pace).await?,
    }
    for column in 0..x.count {
        painter.column = column;
        painter.chart.positions.push(tape.position());
        painter.look(tape.machine());
        // Drawing never records more, which would move the axis under the user.
        let end = x.unit(column + 1).min(x.total - 1);
        match by_cycle {
            true => tape.play_to_cycle(end, painter, pace).await?,
            false => tape.play(end, painter, pace).await?,
        }
    }
    Ok(())
}

async fn sample(tape: &mut Tape, painter: &mut Painter<'_>, edges: &[u64], pace: &mut dyn Pace) -> Outcome {
    painter.chart.is_sampled = true;
    let every = painter.chart.x.count.div_ceil(SAMPLES);
    let mut looked_at = None;
    for (column, edge) in (0..).zip(edges.windows(2)) {
        painter.column = column;
        painter.chart.positions.push(edge[0]);
        if painter.listens() {
            let (summary, bursts) = (&tape.summary, &tape.summary.bursts);
            let first = bursts.partition_point(|it| it.position + summary.gap() <= edge[0]);
            for (index, burst) in
                bursts.iter().enumerate().skip(first).take_while(|it| it.1.position < edge[1])
            {
                let launch = summary.launch_at(burst.position);
                let next = bursts
                    .get(index + 1)
                    .filter(|next| launch.is_some_and(|it| it.positions.contains(&next.position)));
                let ends = burst.turns.last().zip(next.and_then(|next| next.turns.first()));
                let reach = ends.map(|(from, to)| from.lanes.first..to.lanes.first);
                painter.recall(burst, launch.map(|it| it.info.clone()), reach);
            }
            continue;
        }
        let checkpoint = tape.checkpoint_before(edge[0]);
        if column % every != 0 || looked_at.replace(checkpoint) == Some(checkpoint) {
            painter.repeat_column();
        } else {
            tape.seek(checkpoint, pace).await?;
            painter.forget();
            painter.look(tape.machine());
            pace.yield_now(checkpoint).await?;
        }
    }
    Ok(())
}
