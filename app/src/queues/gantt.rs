//! One modelled run as two Gantt charts: its streams, grouped by queue, and its multiprocessors.
//!
//! Both count milliseconds across and 0 to 1 down, so they can share one view.

use std::collections::BTreeSet;
use std::ops::Range;

use warpscope_base::machine::ThreadStatus;
use warpscope_base::words::{bytes, count};
use warpscope_charts::heatmap::Accessed;
use warpscope_charts::{Align, Axis, Painter, Pen, Point, Rect, Rgb, Theme, short_number};
use warpscope_protocol::queues::{
    Direction, KEPT_PLACEMENTS, Launch, Modelled, Reason, Work, stack_placements,
};

pub struct Gantt {
    pub run: Modelled,
    pub by_queue: Rows,
    pub by_multiprocessor: Rows,
}

#[derive(Default)]
pub struct Rows {
    title: &'static str,
    bands: Vec<Band>,
    bars: Vec<Bar>,
}

/// The rows of one queue or multiprocessor.
struct Band {
    number: u32,
    rows: Range<f64>,
}

struct Bar {
    /// An index of the workload's launches.
    launch: usize,
    what: What,
    time: Range<f64>,
    row: Range<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum What {
    Launch,
    Wait(Reason),
    /// So many of a launch's blocks, on one multiprocessor.
    Blocks(u32),
}

/// A wait's colour and CSS border style, for a legend, and that style as dashes.
pub fn wait_style(reason: Reason) -> (&'static str, &'static str, &'static [f64]) {
    match reason {
        Reason::TrueDependence => ("--text-dim", "dotted", &[2.0, 2.0]),
        Reason::FalseDependence => ("--error", "solid", &[]),
        Reason::FullDevice => ("--barrier", "dashed", &[6.0, 3.0]),
    }
}

/// The same for a chart.
fn wait_pen(reason: Reason, width: f64, theme: &Theme) -> Pen {
    let (.., dashes) = wait_style(reason);
    let color = match reason {
        Reason::TrueDependence => theme.dim,
        Reason::FalseDependence => theme.error,
        Reason::FullDevice => theme.status(ThreadStatus::AtBarrier),
    };
    Pen { color, width, dashes }
}

/// Kernels keep to the cool series colours, and leave the warm ones to waits.
fn launch_color(launch: &Launch, theme: &Theme) -> Rgb {
    const COOL_SERIES: [usize; 5] = [0, 2, 5, 3, 6];
    match launch.work {
        Work::Kernel { .. } => theme.series(COOL_SERIES[launch.stream as usize % COOL_SERIES.len()]),
        Work::Copy { direction: Direction::Upload, .. } => theme.access(Accessed::Write),
        Work::Copy { direction: Direction::Download, .. } => theme.access(Accessed::Read),
    }
}

pub fn milliseconds(ms: f64) -> String {
    format!("{} ms", short_number(ms))
}

/// Some of `total` rows, as shares of the chart's height.
fn stretch(rows: Range<usize>, total: usize) -> Range<f64> {
    rows.start as f64 / total as f64..rows.end as f64 / total as f64
}

fn by_queue(Modelled { workload, outcome, .. }: &Modelled) -> Rows {
    // Where copies have queues of their own, a stream has a row in each that it uses.
    let streams: BTreeSet<(u32, u32)> =
        workload.launches.iter().map(|launch| (workload.queue_of(launch), launch.stream)).collect();
    let streams = Vec::from_iter(streams);
    let mut rows = Rows { title: "Queue (a row for each stream)", ..Rows::default() };

    let mut first = 0;
    for of_one_queue in streams.chunk_by(|(queue, _), (next_queue, _)| queue == next_queue) {
        let (number, _) = of_one_queue[0];
        let end = first + of_one_queue.len();
        rows.bands.push(Band { number, rows: stretch(first..end, streams.len()) });
        first = end;
    }

    let launches = workload.launches.iter().zip(&outcome.launches).zip(outcome.gaps(workload));
    for (index, ((launch, timing), gaps)) in launches.enumerate() {
        let row = streams.partition_point(|&stream| stream < (workload.queue_of(launch), launch.stream));
        let bar = |what, time| Bar { launch: index, what, time, row: stretch(row..row + 1, streams.len()) };
        rows.bars.extend(gaps.into_iter().map(|(reason, [start, end])| bar(What::Wait(reason), start..end)));
        rows.bars.push(bar(What::Launch, timing.start_ms..timing.end_ms));
    }
    rows
}

fn by_multiprocessor(Modelled { workload, placements, .. }: &Modelled) -> Rows {
    // Blocks that share a multiprocessor lie on tracks, one under another.
    let tracks = stack_placements(placements);
    let tracks_each = tracks.iter().max().map_or(1, |last| *last as usize + 1);
    let sms = workload.device.sms as usize;
    let bars = placements.iter().zip(tracks).map(|(placement, track)| {
        let row = placement.sm as usize * tracks_each + track as usize;
        Bar {
            launch: placement.launch as usize,
            what: What::Blocks(placement.blocks),
            time: placement.start_ms..placement.end_ms,
            row: stretch(row..row + 1, sms * tracks_each),
        }
    });
    let bands = (0..sms).map(|sm| Band { number: sm as u32, rows: stretch(sm..sm + 1, sms) }).collect();
    Rows { title: "Multiprocessor", bands, bars: bars.collect() }
}

impl Gantt {
    pub fn new(run: Modelled) -> Self {
        Self { by_queue: by_queue(&run), by_multiprocessor: by_multiprocessor(&run), run }
    }

    /// Utilisation, and the waits that are drawn, summed over the streams.
    pub fn summary(&self) -> String {
        let outcome = &self.run.outcome;
        let mut waits = Vec::new();
        for reason in Reason::ALL {
            let bars = self.by_queue.bars.iter().filter(|bar| bar.what == What::Wait(reason));
            let ms: f64 = bars.map(|bar| bar.time.end - bar.time.start).sum();
            if ms > 0.0 {
                waits.push(format!("{} for a {}", milliseconds(ms), reason.name()));
            }
        }

        let mut text = format!(
            "Utilisation {:.0}%, occupancy {:.1}%. ",
            outcome.utilization * 100.0,
            outcome.occupancy * 100.0
        );
        if waits.is_empty() {
            text += "No stream waits.";
        } else {
            text += &format!("In all, streams wait {}.", waits.join(", "));
        }
        if let Some(last) = self.run.placements.get(KEPT_PLACEMENTS - 1) {
            text += &format!(" Blocks are drawn up to {}.", milliseconds(last.start_ms));
        }
        text
    }

    /// `selected` is a launch.
    pub fn draw(&self, rows: &Rows, selected: Option<usize>, painter: &mut Painter) {
        painter.clipped(|painter| self.draw_rows(rows, selected, painter));
        // The bands have their numbers in place of the ticks' labels.
        let y_axis = Axis { title: rows.title, is_whole: true, label: &|_| String::new() };
        painter.axes(Axis::new("Modelled time, ms"), y_axis, false);
        draw_band_numbers(&rows.bands, painter);
    }

    fn draw_rows(&self, rows: &Rows, selected: Option<usize>, painter: &mut Painter) {
        let Painter { view, theme, .. } = *painter;
        for band in rows.bands.iter().step_by(2) {
            painter.fill(view.left..view.right, band.rows.clone(), theme.stripe);
        }

        let visible =
            || rows.bars.iter().filter(|bar| bar.time.end >= view.left && bar.time.start <= view.right);
        for bar in visible() {
            match bar.what {
                What::Wait(reason) => draw_wait(bar, reason, painter),
                What::Launch | What::Blocks(_) => {
                    draw_work(bar, &self.run.workload.launches[bar.launch], painter)
                }
            }
        }
        for bar in visible().filter(|bar| Some(bar.launch) == selected && !matches!(bar.what, What::Wait(_)))
        {
            painter.outline(bar.time.clone(), bar.row.clone(), theme.text);
        }
    }

    pub fn describe(&self, rows: &Rows, point: Point) -> Option<String> {
        let bar = rows.at(point)?;
        let Modelled { workload, outcome, .. } = &self.run;
        let launch = &workload.launches[bar.launch];
        let timing = &outcome.launches[bar.launch];
        let name = |index: Option<u32>| {
            let other = index.map(|index| &workload.launches[index as usize]);
            other.map_or(String::new(), |other| format!("{} of stream {}", other.name, other.stream))
        };
        let size = match (launch.work, bar.what) {
            (Work::Copy { bytes: size, .. }, _) => bytes(size),
            (Work::Kernel { blocks, .. }, What::Blocks(here)) => {
                format!("{here} of its {} here", count(blocks.into(), "block"))
            }
            (Work::Kernel { blocks, threads, .. }, _) => {
                format!("{} of {threads} threads", count(blocks.into(), "block"))
            }
        };

        let mut lines = vec![
            format!("{}, stream {}, queue {}", launch.name, launch.stream, workload.queue_of(launch)),
            format!("{size}; runs from {} to {}", milliseconds(timing.start_ms), milliseconds(timing.end_ms)),
        ];
        for reason in Reason::ALL.into_iter().filter(|&reason| timing.waits.of(reason) > 0.0) {
            let cause = match reason {
                Reason::TrueDependence => format!("it needs {}", name(timing.needed)),
                Reason::FalseDependence => format!("it is ready, but stuck behind {}", name(timing.behind)),
                Reason::FullDevice => "no multiprocessor, kernel slot or copy engine is free".into(),
            };
            lines.push(format!(
                "Waits {}, {}: {cause}",
                milliseconds(timing.waits.of(reason)),
                reason.name()
            ));
        }
        Some(lines.join("\n"))
    }
}

impl Bar {
    fn pixels(&self, painter: &Painter) -> Rect {
        Rect {
            left: painter.x(self.time.start),
            top: painter.y(self.row.start),
            right: painter.x(self.time.end),
            bottom: painter.y(self.row.end),
        }
    }
}

fn draw_wait(bar: &Bar, reason: Reason, painter: &mut Painter) {
    let pixels = bar.pixels(painter);
    if pixels.width() < 0.5 {
        return;
    }
    let pen = wait_pen(reason, (pixels.height() / 4.0).clamp(0.5, 2.0), &painter.theme);
    // Dashing a line that runs far off the canvas is slow.
    let ends = [bar.time.start.max(painter.view.left), bar.time.end.min(painter.view.right)];
    let y = bar.row.start.midpoint(bar.row.end);
    painter.line(ends.map(|x| (x, y)), pen);
}

fn draw_work(bar: &Bar, launch: &Launch, painter: &mut Painter) {
    const CHARACTER_WIDTH: f64 = 6.5;
    let Painter { area, theme, .. } = *painter;
    let pixels = bar.pixels(painter);
    // A large bar leaves a gap to the next, and a tiny one stays visible.
    let drawn = |size: f64| if size >= 4.0 { size - 1.0 } else { size.max(0.7) };
    let rect = Rect::new(pixels.left, pixels.top, drawn(pixels.width()), drawn(pixels.height()));
    painter.surface.fill(rect, launch_color(launch, &theme));

    let in_view = Rect { left: pixels.left.max(area.left), right: pixels.right.min(area.right), ..pixels };
    let name_width = CHARACTER_WIDTH * launch.name.chars().count() as f64;
    if in_view.height() >= 12.0 && in_view.width() > name_width + 4.0 {
        painter.text(&launch.name, in_view.center(), Align::Center, theme.background);
    }
}

/// As many as have room.
fn draw_band_numbers(bands: &[Band], painter: &mut Painter) {
    let Painter { area, theme, .. } = *painter;
    let mut last_y = f64::MIN;
    for band in bands {
        let y = painter.y(band.rows.start.midpoint(band.rows.end));
        if y - last_y >= 13.0 && (area.top..area.bottom).contains(&y) {
            painter.text(&band.number.to_string(), (area.left - 6.0, y), Align::Right, theme.dim);
            last_y = y;
        }
    }
}

impl Rows {
    pub fn launch_at(&self, point: Point) -> Option<usize> {
        self.at(point).map(|bar| bar.launch)
    }

    fn at(&self, (x, y): Point) -> Option<&Bar> {
        self.bars.iter().find(|bar| bar.time.contains(&x) && bar.row.contains(&y))
    }
}
