//! A sweep's curve, two versions' bars, and the roofline. Only verified results are drawn.

use leptos::prelude::*;
use warpscope_charts::{Align, Pen, Point};
use warpscope_protocol::bench::{ROOF_WORKLOADS, Results, Roof, Timing};

use super::table::time;
use crate::widgets::{
    Axis, Chart, LineChart, Margins, Painter, Plot, Ramp, Series, Viewport, series_color, short_number,
};

/// The suite's versions and the user's own program, each with its sign on the roofline.
const VERSIONS: [(&str, &str); 4] =
    [("library", "●"), ("naive", "▲"), ("Rust on the CPU", "■"), ("this program", "◆")];
const LIBRARY: usize = 0;
const OWN: usize = 3;

pub fn sweep(results: &Results) -> AnyView {
    let verified = results.0.iter().filter(|timing| timing.verified);
    let mut points: Vec<Point> =
        verified.filter_map(|timing| Some((timing.value?, timing.median_ms))).collect();
    points.sort_by(|(value, _), (other_value, _)| value.total_cmp(other_value));
    if points.len() < 2 {
        return ().into_any();
    }

    let first = &results.0[0];
    // A size reads as `n = 1024`.
    let swept = first.size.split_once(" = ").map_or(&*first.size, |(name, _)| name);
    let spans_a_decade = |Ramp { low, high }| low > 0.0 && high > 10.0 * low;
    let chart = Chart {
        x_title: swept.into(),
        y_title: "kernel time, ms".into(),
        log_x: spans_a_decade(Ramp::over(points.iter().map(|&(value, _)| value))),
        log_y: spans_a_decade(Ramp::over(points.iter().map(|&(_, ms)| ms))),
        series: vec![Series { name: first.name.clone(), points }],
    };
    view! { <div class="figure"><LineChart label="Kernel time for each value".to_owned() chart /></div> }
        .into_any()
}

fn verdict(a: &Timing, b: &Timing) -> String {
    if !a.verified {
        return "No verdict: A is not verified.".into();
    }
    if !b.verified {
        return format!("No verdict: B is not verified, since {}.", b.verification.replace('`', ""));
    }
    if a.low_ms <= b.high_ms && b.low_ms <= a.high_ms {
        return "No clear difference: the spreads overlap.".into();
    }
    let speed_up = a.median_ms / b.median_ms;
    if speed_up >= 1.0 {
        format!("B is {speed_up:.2} times as fast as A.")
    } else {
        format!("B takes {:.2} times as long as A.", 1.0 / speed_up)
    }
}

pub fn comparison(results: &Results) -> AnyView {
    let [a, b] = results.0.as_slice() else { return ().into_any() };
    let verdict = verdict(a, b);
    let bar = |(index, timing): (usize, &Timing)| {
        let width = format!("{}%", 100.0 * timing.median_ms / a.median_ms.max(b.median_ms));
        view! {
            <span>{timing.name.clone()}</span>
            <span><span class="length" style:width=width style:background=format!("var({})", series_color(index))></span></span>
            <span>{time(timing.median_ms)}</span>
        }
    };
    view! { <h3 class="padded">{verdict}</h3><div class="bars padded">{results.0.iter().enumerate().map(bar).collect_view()}</div> }.into_any()
}

/// A result on the roofline's logarithmic axes.
#[derive(Clone)]
struct Mark {
    /// The exponents of its operations a byte, and of its GFLOP/s.
    x: f64,
    y: f64,
    /// An index of [`VERSIONS`].
    version: usize,
    name: String,
    tip: String,
}

impl Mark {
    /// `None` for a result without a rate, and for those that measured the roof itself.
    fn of(timing: &Timing) -> Option<Self> {
        let rate = timing.gflops()?;
        let intensity = timing.operations / timing.bytes;
        let is_own = timing.version.is_empty() && !ROOF_WORKLOADS.contains(&timing.name.as_str());
        let version =
            if is_own { OWN } else { VERSIONS.iter().position(|(name, _)| *name == timing.version)? };
        let tip = format!(
            "{}, {}\n{} GFLOP/s at {} operations a byte",
            timing.title(),
            timing.size,
            short_number(rate),
            short_number(intensity)
        );
        Some(Self { x: intensity.log10(), y: rate.log10(), version, name: timing.name.clone(), tip })
    }
}

#[derive(Clone)]
struct Roofline {
    roof: Roof,
    marks: Vec<Mark>,
}

impl Roofline {
    /// Where the slope that memory allows meets the ceiling that arithmetic allows.
    fn ridge(&self) -> Point {
        ((self.roof.gflops / self.roof.gigabytes_per_second).log10(), self.roof.gflops.log10())
    }

    /// Every mark, and a decade or two around the ridge.
    fn extent(&self) -> Viewport {
        let (ridge, ceiling) = self.ridge();
        let across = Ramp::over(self.marks.iter().map(|mark| mark.x).chain([ridge - 1.0, ridge + 1.0]));
        let up = Ramp::over(self.marks.iter().map(|mark| mark.y).chain([ceiling - 2.0, ceiling]));
        Viewport {
            left: across.low - 0.25,
            right: across.high + 0.45,
            top: up.high + 0.45,
            bottom: up.low - 0.25,
        }
    }

    fn draw(&self, painter: &mut Painter) {
        painter.axes(Axis::logarithmic("operations a byte"), Axis::logarithmic("GFLOP/s"), true);
        painter.clipped(|painter| {
            self.draw_roof(painter);
            self.draw_marks(painter);
        });
    }

    fn draw_roof(&self, painter: &mut Painter) {
        let Painter { view, area, theme, .. } = *painter;
        let (ridge, ceiling) = self.ridge();
        let corners = [view.left, ridge, view.right].map(|x| (x, self.roof.at(10f64.powf(x)).log10()));
        painter.line(corners, Pen::solid(theme.text, 2.0));

        let label = format!(
            "measured roof: {} GFLOP/s, {} GB/s",
            short_number(self.roof.gflops),
            short_number(self.roof.gigabytes_per_second)
        );
        painter.text(&label, (area.right - 8.0, painter.y(ceiling) - 10.0), Align::Right, theme.text);
    }

    /// One version of each workload bears its name, and has lines to the others.
    fn draw_marks(&self, painter: &mut Painter) {
        let theme = painter.theme;
        let mut names_at: Vec<Point> = Vec::new();
        for mark in &self.marks {
            let (_, sign) = VERSIONS[mark.version];
            let x = painter.x(mark.x);
            let y = painter.y(mark.y);
            painter.text(sign, (x, y), Align::Center, theme.series(mark.version));
            if mark.version != LIBRARY && mark.version != OWN {
                continue;
            }

            for other in
                self.marks.iter().filter(|other| other.name == mark.name && other.version != mark.version)
            {
                painter.line([(mark.x, mark.y), (other.x, other.y)], Pen::solid(theme.strong_border, 0.75));
            }
            let name_at = clear_of(&names_at, (x + 8.0, y));
            painter.text(&mark.name, name_at, Align::Left, theme.text);
            names_at.push(name_at);
        }
    }

    /// The tooltip of the nearest mark, if that is near.
    fn describe(&self, (x, y): Point) -> Option<String> {
        let distance = |mark: &Mark| (mark.x - x).hypot(mark.y - y);
        let nearest = self.marks.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        if distance(nearest) < 0.2 { Some(nearest.tip.clone()) } else { None }
    }
}

/// Moves a name's place up until it overlaps none of the others.
fn clear_of(others: &[Point], (x, mut y): Point) -> Point {
    while others.iter().any(|(other_x, other_y)| (other_x - x).abs() < 90.0 && (other_y - y).abs() < 12.0) {
        y -= 4.0;
    }
    (x, y)
}

pub fn roofline(results: &Results) -> AnyView {
    let Some(roof) = results.roof() else { return ().into_any() };
    let roofline = Roofline { roof, marks: results.0.iter().filter_map(Mark::of).collect() };
    let has_mark = |version: usize| roofline.marks.iter().any(|mark| mark.version == version);
    let shown: Vec<_> = VERSIONS.into_iter().enumerate().filter(|&(version, _)| has_mark(version)).collect();

    let extent = roofline.extent();
    let drawn = roofline.clone();
    let draw = move |painter: &mut Painter| drawn.draw(painter);
    let tooltip = Callback::new(move |point| roofline.describe(point));
    let key = |(index, (name, sign)): (usize, (&'static str, &'static str))| {
        view! { <span><span aria-hidden="true" style:color=format!("var({})", series_color(index))>{sign}</span> " " {name}</span> }
    };
    view! {
        <div class="figure">
            <div class="chart">
                <div class="legend">{shown.into_iter().map(key).collect_view()}</div>
                <Plot label="Roofline: each result's rate against its operations a byte".to_owned() extent margins=Margins::AXES draw tooltip />
            </div>
        </div>
    }
    .into_any()
}
