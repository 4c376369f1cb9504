//! A line chart.

use warpscope_base::layout::{Leaf, Type};

use crate::color::Ramp;
use crate::geometry::{Margins, Point, Rect, Viewport};
use crate::legend::{self, Swatch};
use crate::numbers::short_number;
use crate::painter::{Axis, Painter};
use crate::raster::Raster;
use crate::surface::{Pen, Surface};
use crate::theme::Theme;

/// Curves differ by their dashes too, so that colour is never the only sign.
const DASHES: [&[f64]; 4] = [&[], &[7.0, 3.0], &[2.0, 3.0], &[9.0, 3.0, 2.0, 3.0]];
/// A curve with more points shows none of them.
const MOST_MARKED_POINTS: usize = 48;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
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
    /// Of an array's curve.
    pub const MOST_POINTS: u32 = 1 << 20;
    pub const MOST_CURVES: usize = 8;

    /// A `float2` is a point. Any other element gives a curve for each of its numbers, over its index. `x_title` may be
    /// empty.
    pub fn of_array(label: &str, x_title: &str, element: &Type, words: &[u32]) -> Self {
        let mut y_leaves = element.leaves(Self::MOST_CURVES);
        let is_point = matches!(element, Type::Vector { size: 2, .. });
        let x_leaf = if is_point { Some(y_leaves.remove(0)) } else { None };

        let curve = |y_leaf: &Leaf| {
            let point = |index: u32| {
                let start = index * element.stride();
                let read = |leaf: &Leaf| leaf.scalar.number(leaf.scalar.load(words, start + leaf.offset));
                (x_leaf.as_ref().map_or(index.into(), read), read(y_leaf))
            };
            let name = if y_leaves.len() == 1 { label } else { y_leaf.path.trim_start_matches('.') };
            let points = (0..(words.len() as u32 * 4).div_ceil(element.stride())).map(point).collect();
            Series { name: name.into(), points }
        };

        let x_title = match x_title {
            "" if is_point => "x",
            "" => "index",
            given => given,
        };
        let series = y_leaves.iter().map(curve).collect();
        Self { series, x_title: x_title.into(), y_title: label.into(), ..Self::default() }
    }

    /// All of it, above its legend.
    pub fn draw_whole(&self, surface: &mut dyn Surface, size: [u32; 2], theme: Theme) {
        let bounds = Rect::sized(size[0].into(), size[1].into());
        let room = legend::room_in(bounds);
        let area = Rect { bottom: room.top, ..bounds }.shrunk_by(Margins::AXES);
        let painter = &mut Painter { surface, theme, view: self.extent(), area };
        self.draw(painter);
        let swatch = |(index, series): (usize, &Series)| Swatch {
            color: theme.series(index),
            label: series.name.clone(),
        };
        legend::draw_swatches(painter, &self.series.iter().enumerate().map(swatch).collect::<Vec<_>>(), room);
    }

    pub fn to_raster(&self, size: [u32; 2], theme: Theme) -> Raster {
        let mut raster = Raster::new(size, theme.background);
        self.draw_whole(&mut raster, size, theme);
        raster
    }

    /// Where a point is drawn: on a logarithmic axis, at its exponent.
    fn scaled(&self, (x, y): Point) -> Point {
        (if self.log_x { x.log10() } else { x }, if self.log_y { y.log10() } else { y })
    }

    /// The view that shows every point, with a little room around.
    pub fn extent(&self) -> Viewport {
        let points = || self.series.iter().flat_map(|series| &series.points).map(|&point| self.scaled(point));
        let across = Ramp::over(points().map(|(x, _)| x));
        let up = Ramp::over(points().map(|(_, y)| y));

        let room = |Ramp { low, high }, share: f64| if high > low { (high - low) * share } else { 1.0 };
        Viewport {
            left: across.low - room(across, 0.01),
            right: across.high + room(across, 0.01),
            top: up.high + room(up, 0.06),
            bottom: up.low - room(up, 0.06),
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let x_axis = axis(&self.x_title, self.log_x, painter.view.width());
        let y_axis = axis(&self.y_title, self.log_y, painter.view.height());
        painter.axes(x_axis, y_axis, true);
        painter.clipped(|painter| {
            for (index, series) in self.series.iter().enumerate() {
                self.draw_series(painter, series, index);
            }
        });
    }

    fn draw_series(&self, painter: &mut Painter, series: &Series, index: usize) {
        let color = painter.theme.series(index);
        let points: Vec<Point> = series.points.iter().map(|&point| self.scaled(point)).collect();
        let pen = Pen { color, width: 1.75, dashes: DASHES[index % DASHES.len()] };
        painter.line(thinned(painter, &points), pen);

        if points.len() <= MOST_MARKED_POINTS {
            for (x, y) in points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()) {
                let marker = Rect::new(painter.x(x) - 2.5, painter.y(y) - 2.5, 5.0, 5.0);
                painter.surface.fill(marker, color);
            }
        }
    }

    /// A tooltip: for each series, its point nearest to an `x` of the view.
    pub fn describe(&self, x: f64) -> Option<String> {
        let distance = |point: &Point| {
            let (point_x, _) = self.scaled(*point);
            (point_x - x).abs()
        };
        let nearest = |series: &Series| {
            let (x, y) = series.points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            Some(format!("{}: {} at {}", series.name, short_number(*y), short_number(*x)))
        };
        let lines: Vec<String> = self.series.iter().filter_map(nearest).collect();
        if lines.is_empty() { None } else { Some(lines.join("\n")) }
    }
}

/// `span` is the length in view.
fn axis(title: &str, is_log: bool, span: f64) -> Axis<'_> {
    if !is_log {
        return Axis::new(title);
    }
    // Two decades or fewer need ticks between the powers of ten.
    Axis { is_whole: span.abs() > 2.0, ..Axis::logarithmic(title) }
}

/// Of neighbours that fall on one column of pixels, only the ends, the lowest and the highest: it looks the same.
fn thinned(painter: &Painter, points: &[Point]) -> Vec<Point> {
    // All that lie off one side of the surface count as one column.
    let column = |x: f64| painter.x(x).clamp(-1.0, painter.area.right + 1.0).round();
    let are_alike = |&(x, y): &Point, &(next_x, next_y): &Point| {
        column(x) == column(next_x) && y.is_finite() == next_y.is_finite()
    };

    let mut kept = Vec::new();
    for run in points.chunk_by(are_alike) {
        let (_, first_y) = run[0];
        if run.len() <= 4 || !first_y.is_finite() {
            kept.extend(run.iter().take(4));
        } else {
            let Ramp { low, high } = Ramp::over(run.iter().map(|&(_, y)| y));
            let (middle, _) = run[run.len() / 2];
            kept.extend([run[0], (middle, low), (middle, high), run[run.len() - 1]]);
        }
    }
    kept
}
