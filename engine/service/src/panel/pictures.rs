//! Pictures of the live run. The GPU draws its own buffers; anything else is read and coloured here.

use std::rc::Rc;

use warpscope_base::driver::OutputData;
use warpscope_base::layout::Scalar;
use warpscope_base::memory::BufferId;
use warpscope_data::{Alpha, Picture, light_to_srgb};
use warpscope_gpu::render::{Drawing, Renderer, TextureLayer, View};
use warpscope_gpu::{Context, wgpu};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Camera, Shape, Show, Shown, Subject};
use warpscope_protocol::wire::WordBlock;

use super::scene;
use crate::session::Session;
use crate::{Answer, Service};

impl Answer for Show {
    async fn answer(self, service: &mut Service) -> Result<Shown, Failure> {
        let Self { subject, canvas } = self;
        let show = async |service: &mut Service, session: &mut Session| {
            let screen = Screen { service, canvas: canvas.as_deref() };
            match subject {
                Subject::Texture { path, level, layer } => {
                    show_texture(screen, session, &path, level, layer).await
                }
                Subject::Heatmap { path, scalar, size, range, colors } => {
                    show_heatmap(screen, session, &path, size, ColorScale { scalar, range, colors }).await
                }
                Subject::Scene { camera, size, pixel_ratio, guides } => {
                    let view = View {
                        rows: camera.rows(),
                        focal_length: Camera::FOCAL_LENGTH,
                        near: camera.near(),
                        pixel_ratio,
                    };
                    show_scene(screen, session, view, size, &guides).await
                }
            }
        };
        service.with_live_session(show).await
    }
}

async fn show_texture(
    screen: Screen<'_>,
    session: &mut Session,
    path: &str,
    level: u32,
    layer: u32,
) -> Result<Shown, Failure> {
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
    Ok(Shown::Pixels { width, rgba: rgba.into() })
}

async fn show_heatmap(
    screen: Screen<'_>,
    session: &mut Session,
    path: &str,
    size: [u32; 2],
    scale: ColorScale,
) -> Result<Shown, Failure> {
    if let Some((context, cells)) = buffer_on_gpu(session, path) {
        let range = scale.range.map(|end| end as f32);
        let drawing = Drawing::Heatmap { cells, scalar: scale.scalar, range, colors: &scale.colors };
        return screen.draw(context, &drawing, size).await;
    }
    let cells = session.read_output(path, 0..u32::MAX).await?;
    let [width, height] = size;
    let pixels = 0..width.saturating_mul(height) as usize;
    let rgba: Vec<u8> = pixels.flat_map(|index| scale.color_of(cells.get(index).copied())).collect();
    Ok(Shown::Pixels { width, rgba: rgba.into() })
}

/// With no GPU the page draws the shapes itself.
async fn show_scene(
    screen: Screen<'_>,
    session: &mut Session,
    view: View,
    size: [u32; 2],
    guides: &[Shape],
) -> Result<Shown, Failure> {
    let layers = scene::layers(session)?;
    let Some(context) = session.context() else {
        return Ok(Shown::Shapes(WordBlock(scene::read_shapes(session).await?)));
    };
    // The guides are laid out as one more layer: a header with their count, then the shapes.
    let mut guide_words = vec![guides.len() as u32, 0, 0, 0];
    guide_words.extend(guides.iter().flat_map(Shape::words));
    let layers = layers.into_iter().filter_map(|layer| context.buffer(layer)).collect();
    screen.draw(context, &Drawing::Scene { layers, guides: &guide_words, view }, size).await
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
    async fn draw(self, context: &Context, drawing: &Drawing<'_>, size: [u32; 2]) -> Result<Shown, Failure> {
        let mut renderer = match self.service.renderer.take() {
            // After a lost device, the kept renderer belongs to the old one.
            Some(kept) if Rc::ptr_eq(&kept.gpu, &context.gpu) => kept,
            _ => Renderer::new(context.gpu.clone()),
        };
        let drawn = renderer.draw(context, drawing, size, self.canvas).await;
        self.service.renderer = Some(renderer);
        // The page asks for the next picture when this one is done, so pictures never queue up.
        context.gpu.finish().await?;
        Ok(match drawn? {
            Some(rgba) => Shown::Pixels { width: size[0], rgba: rgba.into() },
            None => Shown::Presented,
        })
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
    fn color_of(&self, bits: Option<u32>) -> [u8; 4] {
        let ramp_length = self.colors.len().saturating_sub(1);
        let [low, high] = self.range;
        let index = match bits.map(|bits| self.scalar.number(bits.into())) {
            Some(number) if number.is_finite() => {
                let share = ((number - low) / (high - low).max(1e-30)).clamp(0.0, 1.0);
                (share * (ramp_length as f64 - 1.0) + 0.5) as usize
            }
            _ => ramp_length,
        };
        self.colors.get(index).copied().unwrap_or_default()
    }
}
