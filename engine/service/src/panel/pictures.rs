//! Pictures of the live run. The GPU draws its own buffers; anything else is read and coloured here.

use warpscope_base::driver::OutputData;
use warpscope_base::layout::Scalar;
use warpscope_base::memory::BufferId;
use warpscope_base::texture::TextureInfo;
use warpscope_data::Picture;
use warpscope_gpu::render::{Drawing, Renderer, View};
use warpscope_gpu::{Context, wgpu};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Camera, SceneSurvey, Shape, Show, Shown, Subject, Survey};
use warpscope_protocol::wire::WordBlock;

use crate::session::Session;
use crate::{Answer, Service};

/// Shapes of one `Render` that are read: to frame the camera, or to draw them with no GPU.
const MAX_SHAPES_READ: u32 = 50_000;

impl Answer for Show {
    async fn answer(self, service: &mut Service) -> Result<Shown, Failure> {
        let canvas = self.canvas.as_deref();
        service
            .with_live_session(async |service, session| match self.subject {
                Subject::Texture { path, level, layer } => {
                    let (buffer, info) = locate(session, &path);
                    let info = info.ok_or_else(|| Failure::because(format!("`{path}` is no picture")))?;
                    if let Some((context, pixels)) = on_gpu(session, buffer) {
                        return draw(
                            service,
                            context,
                            &Drawing::Image(pixels),
                            [info.size[0], info.size[1]],
                            canvas,
                        )
                        .await;
                    }
                    let texels = session.read_output(&path, 0..u32::MAX).await?;
                    let Picture { width, rgba, .. } =
                        Picture::of_texture(&info, &texels, level, layer, session.alpha());
                    Ok(Shown::Pixels { width, rgba: rgba.into() })
                }
                Subject::Heatmap { path, scalar, size, range, colors } => {
                    let (buffer, _) = locate(session, &path);
                    if let Some((context, cells)) = on_gpu(session, buffer) {
                        let drawing = Drawing::Heatmap {
                            cells,
                            scalar,
                            range: range.map(|it| it as f32),
                            colors: &colors,
                        };
                        return draw(service, context, &drawing, size, canvas).await;
                    }
                    let cells = session.read_output(&path, 0..u32::MAX).await?;
                    let cells =
                        (0..size[0].saturating_mul(size[1]) as usize).map(|index| cells.get(index).copied());
                    let rgba: Vec<u8> = cells.flat_map(|bits| heat(scalar, bits, range, &colors)).collect();
                    Ok(Shown::Pixels { width: size[0], rgba: rgba.into() })
                }
                Subject::Scene { camera, size, pixel_ratio, guides } => {
                    let layers = session.host().ok_or_else(no_script)?.scene();
                    let Some(context) = session.context() else {
                        return Ok(Shown::Shapes(WordBlock(shapes(session).await?)));
                    };
                    let header = [guides.len() as u32, 0, 0, 0];
                    let guides: Vec<u32> =
                        header.into_iter().chain(guides.iter().flat_map(Shape::words)).collect();
                    let view = View {
                        rows: camera.rows(),
                        focal_length: Camera::FOCAL_LENGTH,
                        near: camera.near(),
                        pixel_ratio,
                    };
                    let layers = layers.into_iter().filter_map(|id| context.buffer(id)).collect();
                    draw(service, context, &Drawing::Scene { layers, guides: &guides, view }, size, canvas)
                        .await
                }
            })
            .await
    }
}

fn no_script() -> Failure {
    Failure::because("the last run was not of a script")
}

/// The device buffer that an output starts, if its fresh copy is there, and its texture.
fn locate(session: &Session, path: &str) -> (Option<BufferId>, Option<TextureInfo>) {
    match session.outputs().into_iter().find(|output| output.name == path).map(|it| (it.data, it.texture)) {
        Some((OutputData::Device { buffer, words, .. }, texture)) if words.start == 0 => {
            (Some(buffer), texture)
        }
        other => (None, other.and_then(|(_, texture)| texture)),
    }
}

fn on_gpu(session: &mut Session, buffer: Option<BufferId>) -> Option<(&Context, &wgpu::Buffer)> {
    let context = &*session.context()?;
    Some((context, context.buffer(buffer?)?))
}

async fn draw(
    service: &mut Service,
    context: &Context,
    drawing: &Drawing<'_>,
    size: [u32; 2],
    canvas: Option<&str>,
) -> Result<Shown, Failure> {
    let kept = service.renderer.take().filter(|it| std::rc::Rc::ptr_eq(&it.gpu, &context.gpu));
    let mut renderer = kept.unwrap_or_else(|| Renderer::new(context.gpu.clone()));
    let drawn = renderer.draw(context, drawing, size, canvas).await;
    service.renderer = Some(renderer);
    // The page asks for the next picture when this one is done, so pictures never queue up.
    context.gpu.finish().await?;
    Ok(drawn?.map_or(Shown::Presented, |rgba| Shown::Pixels { width: size[0], rgba: rgba.into() }))
}

/// The same rule as the GPU's, in `grid.wgsl`.
fn heat(scalar: Scalar, bits: Option<u32>, [low, high]: [f64; 2], colors: &[[u8; 4]]) -> [u8; 4] {
    let steps = colors.len().saturating_sub(1);
    let index = match bits.map(|bits| scalar.number(bits)).filter(|number| number.is_finite()) {
        Some(number) => {
            (((number - low) / (high - low).max(1e-30)).clamp(0.0, 1.0) * (steps as f64 - 1.0) + 0.5) as usize
        }
        None => steps,
    };
    colors.get(index).copied().unwrap_or_default()
}

async fn shapes(session: &mut Session) -> Result<Vec<u32>, Failure> {
    let mut words = Vec::new();
    for layer in session.host().ok_or_else(no_script)?.scene() {
        let count = session.read(layer, 0..1).await?.first().map_or(0, |count| MAX_SHAPES_READ.min(*count));
        words.extend(
            session
                .read(layer, Shape::HEADER_WORDS..Shape::HEADER_WORDS + count * Shape::WORDS as u32)
                .await?,
        );
    }
    Ok(words)
}

impl Answer for Survey {
    async fn answer(self, service: &mut Service) -> Result<SceneSurvey, Failure> {
        service
            .with_live_session(async |_, session| {
                let mut survey = SceneSurvey::default();
                for layer in session.host().ok_or_else(no_script)?.scene() {
                    let count = u64::from(session.read(layer, 0..1).await?.first().copied().unwrap_or(0));
                    let words = match on_gpu(session, Some(layer)).map(|(_, buffer)| buffer.size() / 4) {
                        Some(words) => words,
                        None => session
                            .read(layer, 0..Shape::HEADER_WORDS + MAX_SHAPES_READ * Shape::WORDS as u32)
                            .await?
                            .len() as u64,
                    };
                    let drawn = count.min(words / Shape::WORDS as u64);
                    (survey.drawn, survey.dropped) = (survey.drawn + drawn, survey.dropped + count - drawn);
                }
                if self.0 {
                    survey.ball = ball(&Shape::read_all(&shapes(session).await?).collect::<Vec<_>>());
                }
                Ok(survey)
            })
            .await
    }
}

/// One point in a hundred may lie outside, so that a body that was flung away does not shrink the rest.
fn ball(shapes: &[Shape]) -> Option<([f32; 3], f32)> {
    let radius = |shape: &Shape| {
        if shape.kind == warpscope_protocol::panel::ShapeKind::Sphere { shape.size } else { 0.0 }
    };
    let points = || {
        shapes.iter().flat_map(|shape| shape.used_corners().iter().map(move |corner| (corner, radius(shape))))
    };
    let ends = |numbers: &mut dyn Iterator<Item = f32>| {
        let mut numbers: Vec<f32> = numbers.filter(|it| it.is_finite()).collect();
        numbers.sort_by(f32::total_cmp);
        Some((*numbers.get(numbers.len() / 100)?, numbers[numbers.len() - 1 - numbers.len() / 100]))
    };
    let [x, y, z] = [0, 1, 2]
        .map(|axis| ends(&mut points().map(|(point, _)| point[axis])).map(|(low, high)| low.midpoint(high)));
    let centre = [x?, y?, z?];
    let distance =
        |point: &[f32; 3]| point.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt();
    let (_, reach) = ends(&mut points().map(|(point, radius)| distance(point) + radius))?;
    Some((centre, if reach > 0.0 { reach * 1.1 } else { 1.0 }))
}
