//! What a run's `Render` calls made: how many shapes there are and where, its labels, and the script's own camera.
//!
//! Each call fills one buffer, a layer. Its first word counts the shapes that were offered, which may be more than it
//! has room for.

use warpscope_base::memory::BufferId;
use warpscope_charts::scene::{Camera, Label, Layer, Lens, Shape, ShapeKind, bounding_ball};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{SceneSurvey, Survey};
use warpscope_script::ir::{self, Intrinsic};

use crate::reach::Reach;
use crate::session::Session;
use crate::{Answer, Service};

/// Shapes of one `Render` that are read: to frame the camera, or to draw them with no GPU.
const MAX_SHAPES_READ: u32 = 250_000;
/// Of a whole scene.
pub(super) const MAX_LABELS: u32 = 1000;

impl Answer for Survey {
    async fn answer(self, service: &mut Service) -> Result<SceneSurvey, Failure> {
        let Self(wants_ball) = self;
        service.with_live_session(async |_, session| survey(session, wants_ball).await).await
    }
}

pub(super) async fn survey(session: &mut Session, wants_ball: bool) -> Result<SceneSurvey, Failure> {
    let mut survey = SceneSurvey::default();
    for layer in layers(session)? {
        let offered = shapes_offered(session, layer).await?;
        let drawn = shapes_drawn(session, layer, offered).await?;
        survey.drawn += u64::from(drawn);
        survey.dropped += u64::from(offered - drawn);
    }
    if wants_ball {
        survey.ball = bounding_ball(&read_shapes(session).await?);
    }
    Ok(survey)
}

pub(super) fn layers(session: &mut Session) -> Result<Vec<BufferId>, Failure> {
    match session.host() {
        Some(host) => Ok(host.scene()),
        None => Err(Failure::because("the last run was not of a script")),
    }
}

/// Whether the script has a call that draws one of these.
pub(super) fn may_draw(session: &Session, shapes: &[ir::Shape]) -> bool {
    let is_drawn = |used: &Intrinsic| matches!(used, Intrinsic::Draw(drawn) if shapes.contains(drawn));
    session.program.script().is_some_and(|script| Reach::uses_anywhere(script.compiled.ir(), is_drawn))
}

/// Every layer, without its voxels.
async fn read_shapes(session: &mut Session) -> Result<Vec<Layer>, Failure> {
    let mut read = Vec::new();
    for layer in layers(session)? {
        let count = shapes_offered(session, layer).await?.min(MAX_SHAPES_READ);
        read.push(Layer::of_shapes(&session.read(layer, Layer::HEADER_WORDS..end_of_shapes(count)).await?));
    }
    Ok(read)
}

pub(super) async fn read_layers(session: &mut Session) -> Result<Vec<Layer>, Failure> {
    let mut read = read_shapes(session).await?;
    for (layer, buffer) in read.iter_mut().zip(layers(session)?) {
        let voxels = layer.shapes.first().map_or(0, Shape::voxels);
        layer.voxels =
            session.read(buffer, end_of_shapes(1)..end_of_shapes(1).saturating_add(voxels)).await?;
    }
    Ok(read)
}

fn end_of_shapes(count: u32) -> u32 {
    Layer::HEADER_WORDS + count * Shape::WORDS as u32
}

async fn shapes_offered(session: &mut Session, layer: BufferId) -> Result<u32, Failure> {
    Ok(session.read(layer, 0..1).await?.first().copied().unwrap_or(0))
}

/// The GPU draws all that the buffer holds; without one, only those that are read are drawn.
async fn shapes_drawn(session: &mut Session, layer: BufferId, offered: u32) -> Result<u32, Failure> {
    let words = match session.context().and_then(|context| context.buffer(layer)) {
        Some(buffer) => buffer.size() / 4,
        None => session.read(layer, 0..end_of_shapes(offered.min(MAX_SHAPES_READ))).await?.len() as u64,
    };
    Ok(offered.min((words / Shape::WORDS as u64) as u32))
}

/// Those of the first [`MAX_LABELS`] that are in view, farthest first.
pub(super) fn labels<'a>(
    session: &Session,
    shapes: impl Iterator<Item = &'a Shape>,
    lens: &Lens,
) -> Vec<Label> {
    let Some(script) = session.program.script() else { return Vec::new() };
    let mut texts: Vec<&Shape> =
        shapes.filter(|shape| shape.kind() == ShapeKind::Text).take(MAX_LABELS as usize).collect();
    // A GPU draws in any order, and labels that overlap would flicker.
    texts.sort_by(|a, b| lens.depth_of(b.corner(0)).total_cmp(&lens.depth_of(a.corner(0))).then(a.cmp(b)));
    let label = |shape: &Shape| {
        let (site, values) = shape.message();
        Label::new(lens, shape.corner(0), script.compiled.label(site, values)?, shape.color(0))
    };
    texts.into_iter().filter_map(label).collect()
}

/// What the fields of the standard library's `Camera` say, if the script uses it.
pub(super) async fn script_camera(session: &Session) -> Result<Option<Camera>, Failure> {
    const FIELDS: [&str; 3] = ["Camera.Position", "Camera.Target", "Camera.FieldOfView"];
    let Some(program) = session.program.script().map(|script| script.compiled.ir()) else { return Ok(None) };
    let is_of_library =
        |path| program.global_named(path).is_some_and(|id| !session.program.owns(program[id].span));
    if !FIELDS.into_iter().all(is_of_library) {
        return Ok(None);
    }

    let mut numbers = Vec::new();
    for path in FIELDS {
        numbers.extend(session.read_output(path, 0..3).await?.into_iter().map(f32::from_bits));
    }
    let camera = match numbers[..] {
        [x, y, z, to_x, to_y, to_z, degrees] => Camera::looking([x, y, z], [to_x, to_y, to_z], degrees),
        _ => None,
    };
    let refusal =
        "the camera has no direction: `Camera.Position` and `Camera.Target` must differ, and be numbers";
    camera.map(Some).ok_or_else(|| Failure::because(refusal))
}
