//! Draws pictures from buffers that stay on the GPU: images, textures, heatmaps, and the shapes of a scene.

mod scene;
mod target;
mod texture;

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Scalar;
use wgpu::BufferUsages as Usage;

pub use self::scene::Scene;
use self::target::{Drawn, Target};
pub use self::texture::TextureLayer;
use crate::{Context, Gpu};

/// Of a picture that is read back.
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.043, g: 0.055, b: 0.082, a: 1.0 };

pub enum Drawing<'a> {
    /// A `float4` for each pixel.
    Image(&'a wgpu::Buffer),
    /// Opaque, whatever its alpha holds.
    Texture(TextureLayer<'a>),
    /// A scalar for each pixel. The last of the colours is for what is not finite.
    Heatmap {
        cells: &'a wgpu::Buffer,
        scalar: Scalar,
        range: [f32; 2],
        colors: &'a [[u8; 4]],
    },
    Scene(Scene<'a>),
}

/// What becomes of the pixel under one that a pipeline draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Overlap {
    Replaced,
    Blended,
    /// Blended, unless it is nearer.
    Veiled,
    /// The same, and what is drawn behind the new pixel later is hidden.
    Hidden,
}

/// What the cells of a grid are. The numbers are those of `grid.wgsl`.
#[derive(Clone, Copy)]
enum Mode {
    Image = 0,
    Floats = 1,
    Signed = 2,
    Unsigned = 3,
}

pub struct Renderer {
    pub gpu: Rc<Gpu>,
    /// Each by the format that it draws.
    grid_pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    texture_pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    volume_pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    shape_pipelines: HashMap<(wgpu::TextureFormat, Overlap), wgpu::RenderPipeline>,
    labels_pipeline: Option<wgpu::ComputePipeline>,
    depth: Option<wgpu::Texture>,
    canvases: target::Canvases,
}

impl Renderer {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self {
            gpu,
            grid_pipelines: HashMap::new(),
            texture_pipelines: HashMap::new(),
            shape_pipelines: HashMap::new(),
            volume_pipelines: HashMap::new(),
            labels_pipeline: None,
            depth: None,
            canvases: Default::default(),
        }
    }

    /// Draws on the `OffscreenCanvas` that a global of the worker holds, or with no canvas gives the RGBA pixels.
    pub async fn draw(
        &mut self,
        context: &Context,
        drawing: &Drawing<'_>,
        size: [u32; 2],
        canvas: Option<&str>,
    ) -> Result<Option<Vec<u8>>, Finding> {
        let gpu = self.gpu.clone();
        let longest = gpu.device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=longest).contains(side)) {
            let message = format!(
                "a picture of {} × {} cannot be shown: a side must be from 1 to {longest}",
                size[0], size[1]
            );
            return Err(Finding::new(Kind::Limit, None, message));
        }

        let work = || {
            let target = Target::open(&gpu, &mut self.canvases, canvas, size)?;
            self.submit(drawing, target.texture());
            Some(target.present(&gpu))
        };
        let cannot_draw = |why: String| {
            Finding::new(Kind::LaunchError, None, format!("the GPU cannot draw the picture: {why}"))
        };
        match gpu.guarded(work).await {
            (_, Some(error)) => Err(cannot_draw(error.to_string())),
            (None, None) => Err(cannot_draw("the canvas is gone".into())),
            (Some(Drawn::OnCanvas), None) => Ok(None),
            (Some(Drawn::InTexture(picture)), None) => {
                let pixels = context.gpu.read_level(&picture, 0, [size[0], size[1], 1], 4).await?;
                picture.destroy();
                Ok(Some(pixels))
            }
        }
    }

    fn submit(&mut self, drawing: &Drawing, target: &wgpu::Texture) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        // Buffers for this picture alone. A browser would hold them until its next garbage collection.
        let scratch = match drawing {
            Drawing::Image(pixels) => {
                self.draw_grid(&mut encoder, target, pixels, Mode::Image, [0.0; 2], &[])
            }
            Drawing::Texture(layer) => self.draw_texture(&mut encoder, target, layer),
            Drawing::Heatmap { cells, scalar, range, colors } => {
                let mode = match scalar {
                    _ if scalar.is_float() => Mode::Floats,
                    Scalar::I32 => Mode::Signed,
                    _ => Mode::Unsigned,
                };
                self.draw_grid(&mut encoder, target, cells, mode, *range, colors)
            }
            Drawing::Scene(scene) => self.draw_scene(&mut encoder, target, scene),
        };
        self.gpu.queue.submit([encoder.finish()]);
        scratch.iter().for_each(wgpu::Buffer::destroy);
    }

    fn draw_grid(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        cells: &wgpu::Buffer,
        mode: Mode,
        [low, high]: [f32; 2],
        colors: &[[u8; 4]],
    ) -> Vec<wgpu::Buffer> {
        let gpu = &self.gpu;
        let pipeline = self.grid_pipelines.entry(target.format()).or_insert_with(|| {
            create_pipeline(gpu, include_str!("grid.wgsl"), target.format(), Overlap::Replaced)
        });

        // The shader's `Settings`.
        let mut words = vec![mode as u32, low.to_bits(), high.to_bits(), target.width()];
        words.extend(colors.iter().map(|color| u32::from_le_bytes(*color)));
        words.push(0);
        let settings = buffer_with(gpu, &words, Usage::STORAGE);

        let mut pass = begin_pass(encoder, target, None, Some(BACKGROUND));
        pass.set_pipeline(pipeline);
        let resources = [settings.as_entire_binding(), cells.as_entire_binding()];
        pass.set_bind_group(0, &bind(gpu, &pipeline.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..3, 0..1);
        vec![settings]
    }
}

fn buffer_with(gpu: &Gpu, words: &[u32], usage: Usage) -> wgpu::Buffer {
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size_of_val(words) as u64,
        usage: usage | Usage::COPY_DST | Usage::COPY_SRC,
        mapped_at_creation: false,
    });
    gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
    buffer
}

/// In the order of their bindings.
fn bind<const N: usize>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// With no `background`, it goes on with what the pass before has left.
fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    depth: Option<&wgpu::Texture>,
    background: Option<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let depth = depth.map(|depth| depth.create_view(&Default::default()));
    let store = wgpu::StoreOp::Store;
    let load_depth = if background.is_some() { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: background.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store },
        })],
        depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: load_depth, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn create_pipeline(
    gpu: &Gpu,
    source: &str,
    format: wgpu::TextureFormat,
    overlap: Overlap,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let blend = (overlap != Overlap::Replaced).then_some(wgpu::BlendState::ALPHA_BLENDING);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("picture"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
        }),
        primitive: Default::default(),
        // Depth is `near / distance`, which a float holds well at any distance.
        depth_stencil: matches!(overlap, Overlap::Veiled | Overlap::Hidden).then(|| {
            wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(overlap == Overlap::Hidden),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
