//! Charts against time: their axes, rows and names. [`super::columns`] fills them.

use std::ops::Range;

use warpscope_base::machine::{HOST, LaunchInfo, RegionInfo};
use warpscope_charts::heatmap::{Axis, Band, Heatmap, Kind, Window};

use super::columns::{Filler, Rows};
use super::{Chart, LaunchInView, MOST_ROWS, Request, Subject, View};
use crate::cell::{self, Cell};
use crate::debugger::Debugger;
use crate::expression::Expression;
use crate::tape::{Outcome, Pace};

const MOST_COLUMNS: u32 = 600;

/// What a timeline has a row for.
enum Contents {
    /// Each thread, once for each of these expressions. With none, it shows what the threads are doing.
    Threads { texts: Vec<String>, expressions: Vec<Expression> },
    /// Each cell, by its values or else by its accesses.
    Memory { region: RegionInfo, shows_values: bool },
}

impl Debugger {
    pub(super) async fn timeline(&mut self, request: &Request, pace: &mut dyn Pace) -> Outcome<Chart> {
        let (title, contents) = match self.contents(&request.view) {
            Ok(titled) => titled,
            Err(problem) => return Ok(Chart::refusal(problem)),
        };
        // These depend on where the user stands, which the tape is about to leave.
        let cycle = if request.by_cycle { self.machine().cycles() } else { None };
        let groups_overlap = self.nearest_launch().is_some_and(|launch| launch.resident_groups > 1);
        let only_group = if groups_overlap { Some(self.followed_group()) } else { None };

        let (mut chart, rows) = match contents {
            Contents::Threads { texts, expressions } => {
                let chart = self.thread_timeline(title, &texts, request, cycle, pace).await?;
                let threads = self.thread_rows();
                (
                    chart,
                    if expressions.is_empty() {
                        Rows::Threads
                    } else {
                        Rows::Expressions { expressions, threads }
                    },
                )
            }
            Contents::Memory { region, shows_values } => {
                let chart = self.memory_timeline(title, &region, request, cycle, pace).await?;
                let rows = if shows_values {
                    Rows::values(region, &chart.heatmap.y)
                } else {
                    Rows::Accesses(region)
                };
                (chart, rows)
            }
        };
        chart.heatmap.cursor_x = Some(cycle.unwrap_or(self.position));
        chart.heatmap.colors_by_line = request.view == View::Lines;
        // Such a machine runs a single launch.
        if only_group.is_none() {
            self.add_launches(&mut chart);
        }

        let filler = Filler::new(chart, rows, &self.sources, &*self.symbols, only_group);
        filler.fill(&mut self.tape, cycle.is_some(), pace).await
    }

    /// A view's title, and what it shows.
    fn contents(&self, view: &View) -> Result<(String, Contents), String> {
        let memory = |name, shows_values| {
            self.region_named(name).map(|region| Contents::Memory { region, shows_values })
        };
        Ok(match view {
            View::Values(name) => (format!("Values of {name}"), memory(name, true)?),
            View::Accesses(name) => (format!("Accesses to {name}"), memory(name, false)?),
            View::Variable(text) => (format!("{text} in each thread"), self.threads_by(vec![text.clone()])?),
            View::Registers => ("Registers".into(), self.threads_by(self.register_names()?)?),
            View::Lines => ("Threads by line".into(), self.threads_by(Vec::new())?),
            View::States | View::Grid | View::Memory(..) => {
                ("Threads by state".into(), self.threads_by(Vec::new())?)
            }
        })
    }

    fn threads_by(&self, texts: Vec<String>) -> Result<Contents, String> {
        if self.nearest_launch().is_none() {
            return Err("This run has launched no kernel on the simulator.".into());
        }
        let expressions = texts.iter().map(|text| Expression::parse(text)).collect::<Result<_, _>>()?;
        Ok(Contents::Threads { texts, expressions })
    }

    /// The general ones, without `PC` and `flags`.
    fn register_names(&self) -> Result<Vec<String>, String> {
        let machine = self.machine();
        match machine.stack(0).into_iter().next() {
            Some(frame) if machine.has_registers() => {
                let names = frame.variables.into_iter().map(|variable| variable.name);
                Ok(names.filter(|name| name.starts_with('R')).collect())
            }
            _ => Err("only assembly has registers".into()),
        }
    }

    /// Enough for the largest launch.
    fn thread_rows(&self) -> u64 {
        self.tape.summary.most_threads.max(1)
    }

    /// It has a unit for each position or cycle, the last one too.
    fn time_axis(&self, is_in_cycles: bool, wanted: &Range<u64>) -> Axis {
        match self.tape.recorded_cycles() {
            Some(cycles) if is_in_cycles => Axis::new("cycle", cycles + 1, wanted, MOST_COLUMNS),
            _ => Axis::new("step", self.tape.recorded() + 1, wanted, MOST_COLUMNS),
        }
    }

    /// With its cells still empty. `texts` are the expressions that it shows.
    async fn thread_timeline(
        &mut self,
        title: String,
        texts: &[String],
        request: &Request,
        cycle: Option<u64>,
        pace: &mut dyn Pace,
    ) -> Outcome<Chart> {
        let launch = self.nearest_launch();
        let is_stacked = texts.len() > 1;
        let window = match &request.window {
            Some(window) => window.clone(),
            None => {
                let y = self.surrounding_threads(is_stacked);
                Window { y, ..self.surroundings(cycle, None, pace).await? }
            }
        };

        let threads = self.thread_rows();
        let period = match &launch {
            _ if is_stacked => threads,
            Some(launch) if launch.warp_size > 1 => launch.warp_size.into(),
            _ => 0,
        };
        let all_rows = threads.saturating_mul(texts.len().max(1) as u64);
        let y = Axis { period, ..Axis::new("thread", all_rows, &window.y, MOST_ROWS) };

        let row_name = |unit: u64| {
            let thread = unit % threads;
            match &launch {
                _ if is_stacked => format!("{} {thread}", texts[(unit / threads) as usize]),
                Some(launch) if thread < launch.thread_count() => launch.thread_name(thread),
                _ => thread.to_string(),
            }
        };
        let row_names = (0..y.count).map(|row| row_name(y.unit(row))).collect();

        let mut heatmap = Heatmap::new(title, Kind::Timeline, self.time_axis(cycle.is_some(), &window.x), y);
        heatmap.row_names = row_names;
        if self.thread != HOST && !is_stacked {
            heatmap.cursor_y = Some(self.thread);
        }
        Ok(Chart::new(heatmap, Subject::Threads(threads)))
    }

    /// With its cells still empty.
    async fn memory_timeline(
        &mut self,
        title: String,
        region: &RegionInfo,
        request: &Request,
        cycle: Option<u64>,
        pace: &mut dyn Pace,
    ) -> Outcome<Chart> {
        let first = self.first_cell(region);
        let window = match &request.window {
            Some(window) => window.clone(),
            None => self.surroundings(cycle, Some(region), pace).await?,
        };

        let y = Axis::new("", (region.bytes / first.size).into(), &window.y, MOST_ROWS);
        let cell_of_row = |row| Cell { offset: y.unit(row) as u32 * first.size, ..first };
        let row_names = (0..y.count).map(|row| name_in_region(region, cell_of_row(row))).collect();

        let mut heatmap = Heatmap::new(title, Kind::Timeline, self.time_axis(cycle.is_some(), &window.x), y);
        heatmap.row_names = row_names;
        Ok(Chart::new(
            heatmap,
            Subject::Cells { region: region.clone(), first, x_stride: 0, y_stride: first.size },
        ))
    }

    fn add_launches(&self, chart: &mut Chart) {
        let in_view = chart.heatmap.x.units();
        for launch in &self.tape.summary.launches {
            let positions = launch.positions.clone();
            if positions.start < in_view.end && in_view.start < positions.end {
                chart.heatmap.bands.push(Band { units: positions.clone(), name: launch.info.name.clone() });
                let info = LaunchInfo { regions: Vec::new(), ..LaunchInfo::clone(&launch.info) };
                chart.launches.push(LaunchInView { positions, info });
            }
        }
    }
}

/// `[3].at`, since the title names the region. A region that is one cell keeps its name.
fn name_in_region(region: &RegionInfo, cell: Cell) -> String {
    let path = cell::name(region, cell.offset, cell.size).replacen(&region.name, "", 1);
    if path.is_empty() { region.name.clone() } else { path }
}
