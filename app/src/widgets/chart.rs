//! Curves with axes and a legend.

use leptos::prelude::*;

use super::color::{Ramp, series_color, swatch};
use super::painter::{Axis, Margins, Painter, Viewport};
use super::plot::{Plot, Zoom};
use super::text::short_number;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub series: Vec<Series>,
    pub x_title: String,
    pub y_title: String,
    pub log_x: bool,
    pub log_y: bool,
}

impl Chart {
    fn scaled(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (if self.log_x { x.log10() } else { x }, if self.log_y { y.log10() } else { y })
    }

    fn extent(&self) -> Viewport {
        let points = || self.series.iter().flat_map(|it| &it.points).map(|&point| self.scaled(point));
        let (x, y) = (Ramp::over(points().map(|it| it.0)), Ramp::over(points().map(|it| it.1)));
        let room = |it: Ramp, share: f64| if it.high > it.low { (it.high - it.low) * share } else { 1.0 };
        let (across, up) = (room(x, 0.01), room(y, 0.06));
        Viewport { left: x.low - across, right: x.high + across, top: y.high + up, bottom: y.low - up }
    }

    fn draw(&self, painter: &Painter) {
        let power = |it: f64| short_number(10f64.powf(it));
        let axis = |title, is_log, span: f64| match is_log {
            true => Axis { title, is_whole: span.abs() > 2.0, label: &power },
            false => Axis::new(title),
        };
        let view = painter.view;
        painter.axes(
            axis(&self.x_title, self.log_x, view.width()),
            axis(&self.y_title, self.log_y, view.height()),
            true,
        );
        painter.clipped(|| {
            for (index, series) in self.series.iter().enumerate() {
                let (color, points) = (series_color(index), series.points.iter().map(|&it| self.scaled(it)));
                // Curves differ by their dashes too.
                let dashes: &[f64] = [&[][..], &[7.0, 3.0], &[2.0, 3.0], &[9.0, 3.0, 2.0, 3.0]][index % 4];
                let dashes: js_sys::Array =
                    dashes.iter().map(|&it| wasm_bindgen::JsValue::from(it)).collect();
                _ = painter.context.set_line_dash(&dashes);
                painter.line(thinned(painter, points.clone()), &color, 1.75);
                for (x, y) in points.take(if series.points.len() <= 48 { 48 } else { 0 }) {
                    painter.context.set_fill_style_str(&painter.color(&color));
                    painter.context.fill_rect(painter.x(x) - 2.5, painter.y(y) - 2.5, 5.0, 5.0);
                }
            }
        });
    }

    fn describe(&self, x: f64) -> Option<String> {
        let distance = |point: &&(f64, f64)| (self.scaled(**point).0 - x).abs();
        let nearest = |series: &Series| {
            let (x, y) = series.points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            Some(format!("{}: {} at {}", series.name, short_number(*y), short_number(*x)))
        };
        Some(self.series.iter().filter_map(nearest).collect::<Vec<_>>().join("\n"))
            .filter(|it| !it.is_empty())
    }
}

/// Of neighbours that fall on one column of pixels, only the lowest and the highest: it looks the same.
fn thinned(painter: &Painter, points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let points: Vec<_> = points.collect();
    let column = |point: &(f64, f64)| painter.x(point.0).clamp(-1.0, painter.area.right + 1.0).round();
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| column(a) == column(b) && a.1.is_finite() == b.1.is_finite()) {
        if run.len() <= 4 || !run[0].1.is_finite() {
            kept.extend(run.iter().take(4));
        } else {
            let (Ramp { low, high }, middle) = (Ramp::over(run.iter().map(|it| it.1)), run[run.len() / 2].0);
            kept.extend([run[0], (middle, low), (middle, high), run[run.len() - 1]]);
        }
    }
    kept
}

/// Fills its parent.
#[component]
pub fn LineChart(#[prop(into)] label: Signal<String>, #[prop(into)] chart: Signal<Chart>) -> AnyView {
    let chart = Memo::new(move |_| chart.get());
    let legend = move || {
        let entry = |(index, series): (usize, &Series)| swatch(&series_color(index), series.name.clone());
        chart.read().series.iter().enumerate().map(entry).collect_view()
    };
    view! {
        <div class="chart">
            <div class="legend">{legend}</div>
            <Plot
                label
                extent=Memo::new(move |_| chart.read().extent())
                margins=Margins::AXES
                zoom=Zoom::X
                draw=move |painter| chart.read().draw(painter)
                tooltip=Callback::new(move |(x, _)| chart.read_untracked().describe(x))
            />
        </div>
    }
    .into_any()
}
