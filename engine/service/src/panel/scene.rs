//! The shapes that the live run's `Render` calls made: how many there are, and where.
//!
//! Each call fills one buffer, a layer. Its first word counts the shapes that were offered, which may be more than it
//! has room for.

use warpscope_base::memory::BufferId;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{SceneSurvey, Shape, ShapeKind, Survey};

use crate::session::Session;
use crate::{Answer, Service};

/// Shapes of one `Render` that are read: to frame the camera, or to draw them with no GPU.
const MAX_SHAPES_READ: u32 = 50_000;
/// Room around the shapes when the camera frames them.
const MARGIN: f32 = 1.1;

impl Answer for Survey {
    async fn answer(self, service: &mut Service) -> Result<SceneSurvey, Failure> {
        let Self(wants_ball) = self;
        service.with_live_session(async |_, session| survey(session, wants_ball).await).await
    }
}

async fn survey(session: &mut Session, wants_ball: bool) -> Result<SceneSurvey, Failure> {
    let mut survey = SceneSurvey::default();
    for layer in layers(session)? {
        let offered = u64::from(shapes_offered(session, layer).await?);
        let drawn = offered.min(room_for_shapes(session, layer).await?);
        survey.drawn += drawn;
        survey.dropped += offered - drawn;
    }
    if wants_ball {
        let shapes: Vec<Shape> = Shape::read_all(&read_shapes(session).await?).collect();
        survey.ball = bounding_ball(&shapes);
    }
    Ok(survey)
}

pub(super) fn layers(session: &mut Session) -> Result<Vec<BufferId>, Failure> {
    match session.host() {
        Some(host) => Ok(host.scene()),
        None => Err(Failure::because("the last run was not of a script")),
    }
}

/// The words of every layer's shapes, without the headers.
pub(super) async fn read_shapes(session: &mut Session) -> Result<Vec<u32>, Failure> {
    let mut words = Vec::new();
    for layer in layers(session)? {
        let count = shapes_offered(session, layer).await?.min(MAX_SHAPES_READ);
        words.extend(session.read(layer, Shape::HEADER_WORDS..end_of_shapes(count)).await?);
    }
    Ok(words)
}

fn end_of_shapes(count: u32) -> u32 {
    Shape::HEADER_WORDS + count * Shape::WORDS as u32
}

async fn shapes_offered(session: &mut Session, layer: BufferId) -> Result<u32, Failure> {
    Ok(session.read(layer, 0..1).await?.first().copied().unwrap_or(0))
}

/// The GPU draws all that the buffer holds; without one, only those that are read are drawn.
async fn room_for_shapes(session: &mut Session, layer: BufferId) -> Result<u64, Failure> {
    let words = match session.context().and_then(|context| context.buffer(layer)) {
        Some(buffer) => buffer.size() / 4,
        None => session.read(layer, 0..end_of_shapes(MAX_SHAPES_READ)).await?.len() as u64,
    };
    Ok(words / Shape::WORDS as u64)
}

/// The centre and radius of a ball around nearly all the shapes.
fn bounding_ball(shapes: &[Shape]) -> Option<([f32; 3], f32)> {
    let mut centre = [0.0; 3];
    for (axis, middle) in centre.iter_mut().enumerate() {
        let corners = shapes.iter().flat_map(Shape::used_corners);
        let (low, high) = trimmed_range(corners.map(|corner| corner[axis]))?;
        *middle = low.midpoint(high);
    }

    let reaches = shapes.iter().flat_map(|shape| {
        let own_radius = if shape.kind == ShapeKind::Sphere { shape.size } else { 0.0 };
        shape.used_corners().iter().map(move |corner| distance(*corner, centre) + own_radius)
    });
    let (_, reach) = trimmed_range(reaches)?;
    let radius = if reach > 0.0 { reach * MARGIN } else { 1.0 };
    Some((centre, radius))
}

/// Leaves out one number in a hundred at each end, so that a body that was flung away does not shrink the rest.
fn trimmed_range(numbers: impl Iterator<Item = f32>) -> Option<(f32, f32)> {
    let mut numbers: Vec<f32> = numbers.filter(|number| number.is_finite()).collect();
    numbers.sort_by(f32::total_cmp);
    let outliers = numbers.len() / 100;
    let kept = &numbers[outliers..numbers.len() - outliers];
    Some((*kept.first()?, *kept.last()?))
}

fn distance(from: [f32; 3], to: [f32; 3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| (from - to) * (from - to)).sum::<f32>().sqrt()
}
