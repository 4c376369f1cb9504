//! Pictures of the live run. The GPU draws its own buffers; anything else is read and coloured here.

use std::rc::Rc;

use warpscope_base::driver::OutputData;
use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_base::memory::BufferId;
use warpscope_base::words::grouped;
use warpscope_charts::scene::{Axes, Camera, Layer, Lens, Overdrawn, Shape, ShapeKind, paint};
use warpscope_data::{Alpha, Picture, light_to_srgb};
use warpscope_gpu::render::{Drawing, Renderer, Scene, TextureLayer};
use warpscope_gpu::{Context, wgpu};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Pixels, SceneView, Show, Shown, ShownScene, Subject};
use warpscope_script::ir;

use super::scene::{self, MAX_LABELS};
use super::tables::read_elements;
use crate::session::Session;
use crate::{Answer, Service};

/// Of a scene that is painted with no GPU.
const LONGEST_SIDE: u32 = 8192;

impl Answer for Show {
    async fn answer(self, service: &mut Service) -> Result<Shown, Failure> {
        service.with_live_session(async |service, session| show(service, session, self).await).await
    }
}

async fn show(service: &mut Service, session: &mut Session, question: Show) -> Result<Shown, Failure> {
    let screen = Screen { service, canvas: question.canvas.as_deref() };
    let pixels = match question.subject {
        Subject::Texture { path, level, layer } => show_texture(screen, session, &path, level, layer).await?,
        Subject::Heatmap { path, scalar, size, range, colors } => {
            show_heatmap(screen, session, &path, size, ColorScale { scalar, range, colors }).await?
        }
        Subject::Scene { view, size, pixel_ratio } => {
            return show_scene(screen, session, view, size, pixel_ratio).await;
        }
    };
    Ok(Shown { pixels, scene: None })
}

async fn show_texture(
    screen: Screen<'_>,
    session: &mut Session,
    path: &str,
    level: u32,
    layer: u32,
) -> Result<Option<Pixels>, Failure> {
    let Some(info) = session.output_named(path).and_then(|output| output.texture) else {
        return Err(Failure::because(format!("`{path}` is no picture")));
    };
    if let Some((context, pixels)) = buffer_on_gpu(session, path) {
        let [width, height, _] = info.size;
        return screen.draw(context, &Drawing::Image(pixels), [width, height]).await;
    }
    let holds_light = session.holds_light(path);
    // Whether alpha is zero throughout is known only once it has been read.
    if session.alpha() == Alpha::Ignored
        && let Some(buffer) = device_buffer(session, path)
        && let Some(context) = session.context()
        && let Some(shown) = TextureLayer::of(context, buffer, level, layer, holds_light)
    {
        let [width, height, _] = info.level_size(level);
        return screen.draw(context, &Drawing::Texture(shown), [width, height]).await;
    }

    let texels = session.read_output(path, 0..u32::MAX).await?;
    let (info, texels) = if holds_light { light_to_srgb(&info, &texels) } else { (info, texels) };
    let Picture { width, rgba, .. } = Picture::of_texture(&info, &texels, level, layer, session.alpha());
    Ok(Some(Pixels { width, rgba: rgba.into() }))
}

async fn show_heatmap(
    screen: Screen<'_>,
    session: &mut Session,
    path: &str,
    size: [u32; 2],
    scale: ColorScale,
) -> Result<Option<Pixels>, Failure> {
    let scalar = scale.scalar;
    // The GPU's shader reads a word for each cell.
    if scalar.size() == 4
        && let Some((context, cells)) = buffer_on_gpu(session, path)
    {
        let range = scale.range.map(|end| end as f32);
        let drawing = Drawing::Heatmap { cells, scalar: scale.scalar, range, colors: &scale.colors };
        return screen.draw(context, &drawing, size).await;
    }
    let (cells, count) = read_elements(session, path, scalar.size()).await?;
    let cell = |index: u32| (index < count).then(|| scalar.load(&cells, index * scalar.size()));
    let [width, height] = size;
    let rgba: Vec<u8> =
        (0..width.saturating_mul(height)).flat_map(|index| scale.color_of(cell(index))).collect();
    Ok(Some(Pixels { width, rgba: rgba.into() }))
}

async fn show_scene(
    screen: Screen<'_>,
    session: &mut Session,
    view: SceneView,
    size: [u32; 2],
    pixel_ratio: f32,
) -> Result<Shown, Failure> {
    let script_camera = scene::script_camera(session).await?;
    let camera = match script_camera.filter(|_| !view.is_steered).or(view.camera) {
        Some(camera) => camera,
        None => scene::survey(session, true).await?.ball.map(Camera::framing).unwrap_or_default(),
    };
    let lens = camera.lens(size, pixel_ratio);
    let axes = view.has_axes.then(|| Axes::fitting(&camera));
    let guides = axes.as_ref().map(Axes::shapes).unwrap_or_default();

    let DrawnScene { pixels, layers, label_count } = match session.context() {
        Some(_) => draw_scene(screen, session, &lens, &guides).await?,
        None => paint_scene(session, &lens, &guides).await?,
    };
    let mut labels = axes.map(|axes| axes.labels(&lens)).unwrap_or_default();
    labels.extend(scene::labels(session, layers.iter().flat_map(|layer| &layer.shapes), &lens));
    let labels_left_out = label_count.saturating_sub(MAX_LABELS);
    let scene = ShownScene { camera, has_script_camera: script_camera.is_some(), labels, labels_left_out };
    Ok(Shown { pixels, scene: Some(scene) })
}

struct DrawnScene {
    pixels: Option<Pixels>,
    /// They hold its labels, and perhaps other shapes.
    layers: Vec<Layer>,
    label_count: u32,
}

/// On the GPU.
async fn draw_scene(
    mut screen: Screen<'_>,
    session: &mut Session,
    lens: &Lens,
    guides: &[Shape],
) -> Result<DrawnScene, Failure> {
    let may_have_labels = scene::may_draw(session, &[ir::Shape::Text]);
    let may_have_volumes = scene::may_draw(session, &[ir::Shape::Volume]);
    let may_have_faces = scene::may_draw(session, &[ir::Shape::Quad, ir::Shape::Triangle]);
    let buffers = scene::layers(session)?;
    let context = &*session.context().ok_or_else(|| Finding::internal("a run on the GPU has a context"))?;
    let layers: Vec<_> = buffers.into_iter().filter_map(|layer| context.buffer(layer)).collect();

    // Before the picture, so that the page has them as soon as that shows.
    let mut labels = Layer::default();
    let mut label_count = 0;
    if may_have_labels
        && let Some((&[count, _, _, _], shapes)) =
            screen.renderer(context).gather_labels(&layers, MAX_LABELS).await?.split_first_chunk()
    {
        label_count = count;
        labels = Layer::of_shapes(shapes);
        labels.shapes.truncate(count as usize);
    }

    // The guides are laid out as one more layer: a header with their count, then the shapes.
    let mut guide_words = vec![guides.len() as u32, 0, 0, 0];
    guide_words.extend(guides.iter().flat_map(|guide| guide.0));
    let &Lens { rows, size, focal, near, pixel_ratio } = lens;
    let scene = Scene {
        layers,
        guides: &guide_words,
        may_have_faces,
        may_have_volumes,
        rows,
        focal,
        near,
        pixel_ratio,
    };
    let pixels = screen.draw(context, &Drawing::Scene(scene), size).await?;
    Ok(DrawnScene { pixels, layers: vec![labels], label_count })
}

/// With no GPU.
async fn paint_scene(session: &mut Session, lens: &Lens, guides: &[Shape]) -> Result<DrawnScene, Failure> {
    let [width, height] = lens.size;
    if lens.size.iter().any(|side| !(1..=LONGEST_SIDE).contains(side)) {
        return Err(Failure::because(format!(
            "a picture of {width} × {height} cannot be shown: a side must be from 1 to {LONGEST_SIDE}"
        )));
    }
    let layers = scene::read_layers(session).await?;
    let pixels = paint(&layers, guides, lens).map_err(|Overdrawn| {
        let limit = grouped(Overdrawn::LIMIT);
        Failure::because(format!(
            "together the shapes cover over {limit} pixels, which is the limit without a GPU"
        ))
    })?;
    let shapes = layers.iter().flat_map(|layer| &layer.shapes);
    let label_count = shapes.filter(|shape| shape.kind() == ShapeKind::Text).count() as u32;
    Ok(DrawnScene {
        pixels: Some(Pixels { width, rgba: pixels.into_flattened().into() }),
        layers,
        label_count,
    })
}

/// The GPU's buffer that begins with an output, if its fresh copy is there.
fn buffer_on_gpu<'a>(session: &'a mut Session, path: &str) -> Option<(&'a Context, &'a wgpu::Buffer)> {
    let buffer = device_buffer(session, path)?;
    let context = &*session.context()?;
    Some((context, context.buffer(buffer)?))
}

fn device_buffer(session: &Session, path: &str) -> Option<BufferId> {
    match session.output_named(path)?.data {
        OutputData::Device { buffer, words, .. } if words.start == 0 => Some(buffer),
        _ => None,
    }
}

/// Where the GPU draws: onto a canvas of the page, or with none into pixels that are read back.
struct Screen<'a> {
    service: &'a mut Service,
    canvas: Option<&'a str>,
}

impl Screen<'_> {
    fn renderer(&mut self, context: &Context) -> &mut Renderer {
        // After a lost device, the kept renderer belongs to the old one.
        self.service.renderer.take_if(|kept| !Rc::ptr_eq(&kept.gpu, &context.gpu));
        self.service.renderer.get_or_insert_with(|| Renderer::new(context.gpu.clone()))
    }

    /// `None` where it went onto the canvas.
    async fn draw(
        mut self,
        context: &Context,
        drawing: &Drawing<'_>,
        size: [u32; 2],
    ) -> Result<Option<Pixels>, Failure> {
        let canvas = self.canvas;
        let drawn = self.renderer(context).draw(context, drawing, size, canvas).await;
        // The page asks for the next picture when this one is done, so pictures never queue up.
        context.gpu.finish().await?;
        Ok(drawn?.map(|rgba| Pixels { width: size[0], rgba: rgba.into() }))
    }
}

struct ColorScale {
    scalar: Scalar,
    range: [f64; 2],
    /// The ramp, and after it the colour of a cell that is missing or not finite.
    colors: Vec<[u8; 4]>,
}

impl ColorScale {
    /// The same rule as the GPU's, in `grid.wgsl`.
    fn color_of(&self, bits: Option<u64>) -> [u8; 4] {
        let ramp_length = self.colors.len().saturating_sub(1);
        let [low, high] = self.range;
        let index = match bits.map(|bits| self.scalar.number(bits)) {
            Some(number) if number.is_finite() => {
                let share = ((number - low) / (high - low).max(1e-30)).clamp(0.0, 1.0);
                (share * (ramp_length as f64 - 1.0) + 0.5) as usize
            }
            _ => ramp_length,
        };
        self.colors.get(index).copied().unwrap_or_default()
    }
}
