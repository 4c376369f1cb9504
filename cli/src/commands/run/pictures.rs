//! The pictures of the engine's run, as the page shows them.

use warpscope_base::finding::Finding;
use warpscope_base::source::Project;
use warpscope_charts::curves::Chart;
use warpscope_charts::scene::Camera;
use warpscope_charts::{Ramp, Raster, Theme};
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{
    Describe, Elements, Extent, Figure, FigureKind, Inspect, Pixels, ReadPixels, SceneView, Screen, Show,
    Shown, Subject, Survey, heatmap_size,
};
use warpscope_protocol::run::{OutputInfo, ReadOutput};

/// What `--save` calls a script's scene, unless a field has that name.
pub const SCENE: &str = "scene";
const SCENE_SIZE: [u32; 2] = [800, 600];
const PLOT_SIZE: [u32; 2] = [800, 400];

/// One way of showing one part of a run.
pub enum View {
    /// Its own pixels, or its numbers as shades of grey.
    Plain,
    /// `width` is one of the panel's expressions.
    Heatmap {
        width: Option<u32>,
        range: Option<[f64; 2]>,
    },
    Plot {
        label: String,
        unit: String,
        x_title: String,
    },
    /// The camera frames the first shapes that it sees, and then stays.
    Scene(Option<Camera>),
}

/// Those that a script's attributes ask for.
pub fn figures(engine: &mut Engine, project: &Project) -> Result<Vec<Figure>, Failure> {
    if !is_script(project) {
        return Ok(Vec::new());
    }
    Ok(engine.ask(Describe(project.files.clone()))?.figures)
}

pub fn is_script(project: &Project) -> bool {
    project.language().is_some_and(|language| language.capabilities().has_host_code)
}

impl View {
    /// An array that is shown in several ways takes the first.
    pub fn of(name: &str, figures: &[Figure]) -> Self {
        let Some(figure) = figures.iter().find(|figure| figure.path == name) else { return Self::Plain };
        match figure.kind.clone() {
            FigureKind::Image => Self::Plain,
            FigureKind::Heatmap { width, range } => Self::Heatmap { width, range },
            FigureKind::Plot { axis } => {
                Self::Plot { label: figure.label.clone(), unit: figure.unit.clone(), x_title: axis }
            }
        }
    }

    /// The elements in a row, where only the view makes the array a grid.
    pub fn row_length(&self, engine: &mut Engine, name: &str) -> Result<Option<u32>, Failure> {
        let Self::Heatmap { width, .. } = *self else { return Ok(None) };
        let (_, [length, _]) = grid(&engine.ask(Inspect)?, name, width)?;
        Ok(Some(length))
    }

    pub fn draw(&mut self, engine: &mut Engine, name: &str) -> Result<Raster, Failure> {
        match self {
            Self::Plain => {
                let Pixels { width, rgba } = engine.ask(ReadPixels { path: name.into() })?;
                Ok(Raster::of_rgba(width, &rgba))
            }
            Self::Heatmap { width, range } => draw_heatmap(engine, name, *width, *range),
            Self::Plot { label, unit, x_title } => {
                let (_, Elements { ty, .. }) = array(&engine.ask(Inspect)?, name)?;
                let words = 0..Chart::MOST_POINTS.saturating_mul(ty.stride() / 4);
                let words = engine.ask(ReadOutput { name: name.into(), words })?.0;
                let mut chart = Chart::of_array(label, x_title, &ty, &words);
                if !unit.is_empty() {
                    chart.y_title += &format!(" ({unit})");
                }
                Ok(chart.to_raster(PLOT_SIZE, Theme::new(false)))
            }
            Self::Scene(camera) => draw_scene(engine, camera),
        }
    }
}

fn array<'a>(screen: &'a Screen, name: &str) -> Result<(&'a OutputInfo, Elements), Failure> {
    let output = screen.report.outputs.iter().find(|output| output.name == name);
    let found = output.and_then(|output| Some((output, Elements::of(output)?)));
    found.ok_or_else(|| Failure::because(format!("`{name}` holds no numbers to draw")))
}

fn grid(screen: &Screen, name: &str, width: Option<u32>) -> Result<(Elements, [u32; 2]), Failure> {
    let (output, elements) = array(screen, name)?;
    let given = width.and_then(|expression| screen.state.expressions.get(&expression).copied());
    let size = heatmap_size(output.ty.as_ref(), elements.count, given.filter(|&width| width > 0));
    Ok((elements, size))
}

fn draw_heatmap(
    engine: &mut Engine,
    name: &str,
    width: Option<u32>,
    range: Option<[f64; 2]>,
) -> Result<Raster, Failure> {
    let (elements, size) = grid(&engine.ask(Inspect)?, name, width)?;
    let scalar = elements.ty.as_scalar();
    let scalar = scalar.ok_or_else(|| Failure::because("a heatmap shows an array of plain numbers"))?;
    let range = match range {
        Some(range) => range,
        None => engine.ask(Extent { path: name.into(), scalar })?,
    };
    let subject = Subject::Heatmap { path: name.into(), scalar, size, range, colors: Ramp::palette() };
    pixels(engine.ask(Show { subject, canvas: None })?)
}

fn draw_scene(engine: &mut Engine, camera: &mut Option<Camera>) -> Result<Raster, Failure> {
    if camera.is_none() {
        *camera = engine.ask(Survey(true))?.ball.map(Camera::framing);
    }
    let view = SceneView { camera: *camera, ..SceneView::default() };
    pixels(
        engine.ask(Show {
            subject: Subject::Scene { view, size: SCENE_SIZE, pixel_ratio: 1.0 },
            canvas: None,
        })?,
    )
}

fn pixels(Shown { pixels, scene }: Shown) -> Result<Raster, Failure> {
    let Pixels { width, rgba } =
        pixels.ok_or_else(|| Finding::internal("a picture with no canvas is read back"))?;
    let mut raster = Raster::of_rgba(width, &rgba);
    let size = raster.size();
    for label in scene.iter().flat_map(|scene| &scene.labels) {
        label.draw(&mut raster, size);
    }
    Ok(raster)
}
