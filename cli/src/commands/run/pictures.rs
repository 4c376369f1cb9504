//! Which picture a name of `--save` stands for.

use warpscope_base::source::Project;
use warpscope_charts::Raster;
use warpscope_charts::scene::Camera;
use warpscope_local::Engine;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{
    Describe, Elements, Figure, FigureKind, Inspect, Pixels, Survey, heatmap_size,
};
use warpscope_protocol::results::{Paint, Picture};

/// What `--save` calls a script's scene, unless a field has that name.
pub const SCENE: &str = "scene";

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

/// An array that is shown in several ways takes the first.
pub fn of_output(name: &str, figures: &[Figure]) -> Picture {
    let figure = figures.iter().find(|figure| figure.path == name);
    Picture::Figure(figure.cloned().unwrap_or_else(|| Figure::plain(name)))
}

/// The elements in a row, where only the picture makes the array a grid.
pub fn row_length(engine: &mut Engine, picture: &Picture) -> Result<Option<u32>, Failure> {
    let Picture::Figure(Figure { path, kind: FigureKind::Heatmap { width, .. }, .. }) = picture else {
        return Ok(None);
    };
    let screen = engine.ask(Inspect)?;
    let output = screen.report.outputs.iter().find(|output| output.name == *path);
    let found = output.and_then(|output| Some((output, Elements::of(output)?)));
    let (output, elements) =
        found.ok_or_else(|| Failure::because(format!("`{path}` holds no numbers to draw")))?;
    let [length, _] = heatmap_size(output.ty.as_ref(), elements.count, screen.state.heatmap_width(*width));
    Ok(Some(length))
}

/// A scene's camera frames the first shapes that it sees, and then stays.
pub fn draw(engine: &mut Engine, picture: &mut Picture) -> Result<Raster, Failure> {
    if let Picture::Scene(view) = picture
        && view.camera.is_none()
    {
        view.camera = engine.ask(Survey(true))?.ball.map(Camera::framing);
    }
    let Pixels { width, rgba } = engine.ask(Paint(picture.clone()))?;
    Ok(Raster::of_rgba(width, &rgba))
}
