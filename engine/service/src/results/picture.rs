//! One picture of the live run, as the page shows it.

use warpscope_base::finding::Finding;
use warpscope_charts::curves::Chart;
use warpscope_charts::{Ramp, Raster, Theme};
use warpscope_data::units::System;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{
    Elements, Extent, Figure, FigureKind, Inspect, Pixels, ReadPixels, SceneView, Screen, Show, Shown,
    ShownScene, Subject, heatmap_size,
};
use warpscope_protocol::results::{Paint, Picture};
use warpscope_protocol::run::{OutputInfo, ReadOutput};

use crate::{Answer, Service};

/// In CSS pixels.
pub const SCENE_SIZE: [u32; 2] = [800, 600];
const PLOT_SIZE: [u32; 2] = [800, 400];

pub enum Drawn {
    Image(Raster),
    /// With the numbers at the ends of its colours.
    Heatmap(Raster, [f64; 2]),
    Plot(Chart),
    Scene(Raster, ShownScene),
}

impl Answer for Paint {
    async fn answer(self, service: &mut Service) -> Result<Pixels, Failure> {
        let raster = draw(service, &self.0, System::AsWritten).await?.into_raster();
        Ok(Pixels { width: raster.size()[0], rgba: raster.to_rgba().into_flattened().into() })
    }
}

impl Drawn {
    pub fn into_raster(self) -> Raster {
        match self {
            Self::Image(raster) | Self::Heatmap(raster, _) => raster,
            Self::Plot(chart) => chart.to_raster(PLOT_SIZE, Theme::new(false)),
            Self::Scene(mut raster, scene) => {
                let size = raster.size();
                for label in &scene.labels {
                    label.draw(&mut raster, size);
                }
                raster
            }
        }
    }
}

pub async fn draw(service: &mut Service, picture: &Picture, units: System) -> Result<Drawn, Failure> {
    match picture {
        Picture::Scene(view) => draw_scene(service, *view, 1).await,
        Picture::Figure(figure) => draw_figure(service, figure, units).await,
    }
}

/// With so many pixels to a CSS pixel.
pub async fn draw_scene(service: &mut Service, view: SceneView, pixel_ratio: u32) -> Result<Drawn, Failure> {
    let size = SCENE_SIZE.map(|side| side * pixel_ratio);
    let subject = Subject::Scene { view, size, pixel_ratio: pixel_ratio as f32 };
    let Shown { pixels, scene } = Show { subject, canvas: None }.answer(service).await?;
    let scene = scene.ok_or_else(|| Finding::internal("a scene is shown as one"))?;
    Ok(Drawn::Scene(raster_of(pixels)?, scene))
}

pub async fn draw_figure(service: &mut Service, figure: &Figure, units: System) -> Result<Drawn, Failure> {
    let path = figure.path.clone();
    match &figure.kind {
        FigureKind::Image => Ok(Drawn::Image(raster_of(Some(ReadPixels { path }.answer(service).await?))?)),
        FigureKind::Plot { axis } => {
            let (_, Elements { ty, count }) = array(&Inspect.answer(service).await?, &path)?;
            let words = 0..Chart::MOST_POINTS.saturating_mul(ty.stride()).div_ceil(4);
            let words = ReadOutput { name: path, words }.answer(service).await?;
            Ok(Drawn::Plot(figure.chart(axis, &Elements { ty, count }, &words.0, units)))
        }
        &FigureKind::Heatmap { width, range } => {
            let screen = Inspect.answer(service).await?;
            let (output, elements) = array(&screen, &path)?;
            let size = heatmap_size(output.ty.as_ref(), elements.count, screen.state.heatmap_width(width));
            let scalar = elements.ty.as_scalar();
            let scalar =
                scalar.ok_or_else(|| Failure::because("a heatmap shows an array of plain numbers"))?;
            let range = match range {
                Some(range) => range,
                None => Extent { path: path.clone(), scalar }.answer(service).await?,
            };
            let subject = Subject::Heatmap { path, scalar, size, range, colors: Ramp::palette() };
            let shown = Show { subject, canvas: None }.answer(service).await?;
            Ok(Drawn::Heatmap(raster_of(shown.pixels)?, range))
        }
    }
}

fn array<'a>(screen: &'a Screen, name: &str) -> Result<(&'a OutputInfo, Elements), Failure> {
    let output = screen.report.outputs.iter().find(|output| output.name == name);
    let found = output.and_then(|output| Some((output, Elements::of(output)?)));
    found.ok_or_else(|| Failure::because(format!("`{name}` holds no numbers to draw")))
}

fn raster_of(pixels: Option<Pixels>) -> Result<Raster, Failure> {
    let Pixels { width, rgba } =
        pixels.ok_or_else(|| Finding::internal("a picture with no canvas is read back"))?;
    Ok(Raster::of_rgba(width, &rgba))
}

/// A small grid with each cell as a square of pixels, so that its longer side comes near to `side`.
pub fn enlarged(raster: Raster, side: u32) -> Raster {
    let [width, height] = raster.size();
    match side / width.max(height).max(1) {
        0 | 1 => raster,
        factor => raster.resized([width * factor, height * factor]),
    }
}
