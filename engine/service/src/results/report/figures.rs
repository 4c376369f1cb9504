//! The report's pictures, each as an SVG so that its axes and labels print sharply.

use warpscope_base::words::{self, count, grouped};
use warpscope_charts::curves::Chart;
use warpscope_charts::scene::Label;
use warpscope_charts::svg::Svg;
use warpscope_charts::{
    Align, Axis, Margins, Painter, Ramp, Raster, Rect, Surface, Theme, Viewport, short_number,
};
use warpscope_data::units;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Elements, Figure, SceneView, Survey};

use super::Writer;
use super::html::{Html, caption};
use crate::results::picture::{Drawn, SCENE_SIZE, draw_figure, draw_scene, enlarged};
use crate::{Answer, Service};

const MOST_FIGURES: usize = 32;
/// In CSS pixels.
const PLOT_SIZE: [u32; 2] = [720, 320];
const GRID_ROOM: [f64; 2] = [620.0, 440.0];
/// At the right of a heatmap, for its scale of colours.
const SCALE_WIDTH: f64 = 90.0;
/// A thinner grid is stretched, or it could not be seen.
const MAX_ASPECT_RATIO: f64 = 12.0;
/// Pixels a side. A larger picture is thinned, and a smaller enlarged, since PDF viewers blur it.
const LONGEST_SIDE: u32 = 2048;
const LEAST_SIDE: u32 = 512;
/// Of a scene, for paper.
const PIXEL_RATIO: u32 = 2;

impl Writer<'_> {
    pub(super) async fn figures(&mut self, service: &mut Service, view: SceneView) -> Result<Html, Failure> {
        let mut html = Html::default();
        if self.screen.state.has_scene {
            let written = self.scene(service, view).await;
            html.push(self.unless_refused("The scene", written)?.unwrap_or_default());
        }

        let figures = self.all_figures();
        if figures.len() > MOST_FIGURES {
            self.leave_out(format!(
                "All but the first {MOST_FIGURES} of {} pictures.",
                grouped(figures.len() as u64)
            ));
        }
        for figure in figures.iter().take(MOST_FIGURES) {
            service.platform.yield_now().await?;
            let written = draw_figure(service, figure, self.units)
                .await
                .and_then(|drawn| self.figure(figure, drawn, ""));
            html.push(self.unless_refused(&figure.label, written)?.unwrap_or_default());
        }
        Ok(html)
    }

    /// As the Picture tab has them.
    fn all_figures(&self) -> Vec<Figure> {
        let outputs = &self.screen.report.outputs;
        if self.program.script().is_none() {
            let textures = outputs.iter().filter(|output| output.texture.is_some());
            return textures.map(|texture| Figure::plain(&texture.name)).collect();
        }
        let is_shown = |figure: &&Figure| {
            let has_data = outputs.iter().any(|output| output.name == figure.path && output.words > 0);
            has_data && self.screen.state.is_shown(figure.show_if)
        };
        self.panel.figures.iter().filter(is_shown).cloned().collect()
    }

    async fn scene(&mut self, service: &mut Service, view: SceneView) -> Result<Html, Failure> {
        let survey = Survey(false).answer(service).await?;
        if survey.dropped > 0 {
            self.leave_out(format!("The scene: {} that had no room.", count(survey.dropped, "shape")));
        }
        let drawn = draw_scene(service, view, PIXEL_RATIO).await?;
        self.figure(&Figure::plain("Scene"), drawn, &count(survey.drawn, "shape"))
    }

    /// A grid's size takes the place of `remark`.
    fn figure(&mut self, figure: &Figure, drawn: Drawn, remark: &str) -> Result<Html, Failure> {
        let label = &figure.label;
        let mut remark = remark.to_owned();
        let svg = match drawn {
            Drawn::Scene(raster, scene) => {
                if scene.labels_left_out > 0 {
                    self.leave_out(format!(
                        "The scene: {} past the limit.",
                        count(scene.labels_left_out.into(), "label")
                    ));
                }
                scene_svg(&raster, &scene.labels)
            }
            Drawn::Plot(chart) => {
                let output = self.screen.report.outputs.iter().find(|output| output.name == figure.path);
                if let Some(Elements { ty, count }) = output.and_then(Elements::of)
                    && (count > Chart::MOST_POINTS
                        || ty.leaves(Chart::MOST_CURVES + 1).len() > Chart::MOST_CURVES)
                {
                    let points = grouped(Chart::MOST_POINTS.into());
                    self.leave_out(format!(
                        "{label}: what is past {} curves of {points} points.",
                        Chart::MOST_CURVES
                    ));
                }
                let mut svg = Svg::new(PLOT_SIZE, &format!("Plot of {label}"));
                chart.draw_whole(&mut svg, PLOT_SIZE, Theme::new(false));
                svg
            }
            Drawn::Image(raster) => {
                remark = words::joined(&raster.size(), " × ");
                let area = grid_area(raster.size(), Margins::default());
                let mut svg =
                    Svg::new([area.right as u32, area.bottom as u32], &format!("Picture of {label}"));
                put(&mut svg, &self.fitted(label, raster), area);
                svg
            }
            Drawn::Heatmap(raster, range) => {
                remark = words::joined(&raster.size(), " × ");
                self.heatmap_svg(figure, raster, range)
            }
        };
        let svg = Html::trusted(svg.finish().map_err(Failure::because)?);
        Ok(caption(label, &remark).within("figcaption").then(svg).within("figure"))
    }

    fn heatmap_svg(&mut self, figure: &Figure, raster: Raster, range: [f64; 2]) -> Svg {
        let [columns, rows] = raster.size();
        let area = grid_area([columns, rows], Margins::AXES);
        let size = [area.right + SCALE_WIDTH, area.bottom + Margins::AXES.bottom].map(|side| side as u32);
        let mut svg = Svg::new(size, &format!("Heatmap of {}", figure.label));
        put(&mut svg, &self.fitted(&figure.label, raster), area);

        let mut colors = Ramp::palette();
        // The last is for what is not finite.
        colors.pop();
        colors.reverse();
        let scale = Rect::new(area.right + 12.0, area.top, 12.0, area.height());
        svg.image(&colors, 1, scale);

        let theme = Theme::new(false);
        let mut painter =
            Painter { surface: &mut svg, theme, view: Viewport::sized(columns.into(), rows.into()), area };
        painter.axes(Axis::whole("column"), Axis::whole("row"), false);
        let [low, high] = range.map(|end| short_number(units::shown_value(end, &figure.unit, self.units)));
        let unit = units::shown_in(&figure.unit, self.units);
        for (text, y) in [(high, scale.top + 6.0), (unit, scale.center_y()), (low, scale.bottom - 6.0)] {
            painter.text(&text, (scale.right + 5.0, y), Align::Left, theme.dim);
        }
        svg
    }

    fn fitted(&mut self, label: &str, raster: Raster) -> Raster {
        let size = raster.size();
        let thinned = size.map(|side| side.div_ceil(side.div_ceil(LONGEST_SIDE).max(1)));
        if thinned == size {
            return enlarged(raster, LEAST_SIDE);
        }
        self.leave_out(format!("{label}: some pixels, to make it {}.", words::joined(&thinned, " × ")));
        raster.resized(thinned)
    }
}

fn put(svg: &mut Svg, raster: &Raster, area: Rect) {
    svg.image(&raster.to_rgba(), raster.size()[0], area);
}

fn scene_svg(raster: &Raster, labels: &[Label]) -> Svg {
    let mut svg = Svg::new(SCENE_SIZE, "Scene");
    put(&mut svg, raster, Rect::sized(SCENE_SIZE[0].into(), SCENE_SIZE[1].into()));
    for label in labels {
        label.draw(&mut svg, SCENE_SIZE);
    }
    svg
}

/// As large as there is room for, in the grid's own proportions.
fn grid_area([columns, rows]: [u32; 2], margins: Margins) -> Rect {
    let ratio = (f64::from(columns) / f64::from(rows.max(1))).clamp(1.0 / MAX_ASPECT_RATIO, MAX_ASPECT_RATIO);
    let width = GRID_ROOM[0].min(GRID_ROOM[1] * ratio).round();
    Rect::new(margins.left, margins.top, width, (width / ratio).round())
}
