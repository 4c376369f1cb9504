//! Draws pictures from buffers that stay on the GPU: images, textures, heatmaps, and the shapes of a scene.

mod target;
mod texture;

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Scalar;
use wgpu::BufferUsages as Usage;

use self::target::{Drawn, Target};
pub use self::texture::TextureLayer;
use crate::{Context, Gpu};

/// Of a picture that is read back.
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// A shape is a rectangle, and an arrow has a triangle besides.
const SHAPE_VERTICES: u32 = 9;
/// Of the arguments of one indirect draw: vertices, instances, the first vertex and the first instance.
const DRAW_BYTES: u64 = 16;
/// Of a layer's header and one shape. A shorter layer cannot be bound.
const LEAST_LAYER_BYTES: u64 = 80;
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.043, g: 0.055, b: 0.082, a: 1.0 };

pub enum Drawing<'a> {
    /// A `float4` for each pixel.
    Image(&'a wgpu::Buffer),
    /// Opaque, whatever its alpha holds.
    Texture(TextureLayer<'a>),
    /// A scalar for each pixel. The last of the colours is for what is not finite.
    Heatmap { cells: &'a wgpu::Buffer, scalar: Scalar, range: [f32; 2], colors: &'a [[u8; 4]] },
    /// Each layer is a count, three words of padding, and the shapes of `scene.wgsl`; so are the guides.
    Scene { layers: Vec<&'a wgpu::Buffer>, guides: &'a [u32], view: View },
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    /// From the world to the camera: rightward, upward, and depth.
    pub rows: [[f32; 4]; 3],
    pub focal_length: f32,
    pub near: f32,
    pub pixel_ratio: f32,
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
    scene_pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    depth: Option<wgpu::Texture>,
    canvases: target::Canvases,
}

impl Renderer {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self {
            gpu,
            grid_pipelines: HashMap::new(),
            texture_pipelines: HashMap::new(),
            scene_pipelines: HashMap::new(),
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
            Drawing::Scene { layers, guides, view } => {
                self.draw_scene(&mut encoder, target, layers, guides, view)
            }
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
        let pipeline = self
            .grid_pipelines
            .entry(target.format())
            .or_insert_with(|| create_pipeline(gpu, include_str!("grid.wgsl"), target.format(), false));

        // The shader's `Settings`.
        let mut words = vec![mode as u32, low.to_bits(), high.to_bits(), target.width()];
        words.extend(colors.iter().map(|color| u32::from_le_bytes(*color)));
        words.push(0);
        let settings = buffer_with(gpu, &words, Usage::STORAGE);

        let mut pass = begin_pass(encoder, target, None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bind(gpu, pipeline, [&settings, cells]), &[]);
        pass.draw(0..3, 0..1);
        vec![settings]
    }

    fn draw_scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        layers: &[&wgpu::Buffer],
        guides: &[u32],
        view: &View,
    ) -> Vec<wgpu::Buffer> {
        let gpu = &self.gpu;
        let pipeline = self
            .scene_pipelines
            .entry(target.format())
            .or_insert_with(|| create_pipeline(gpu, include_str!("scene.wgsl"), target.format(), true));
        if let Some(outgrown) = self.depth.take_if(|depth| depth.size() != target.size()) {
            outgrown.destroy();
        }
        let size = [target.width(), target.height()];
        let depth = self.depth.get_or_insert_with(|| target::texture(gpu, DEPTH, size));
        let view = buffer_with(gpu, &view.words(size), Usage::UNIFORM);
        let guides = buffer_with(gpu, guides, Usage::STORAGE);
        // The guides are translucent, so they come last.
        let layers: Vec<_> = layers.iter().copied().chain([&guides]).collect();

        // The GPU counted the shapes, so each layer's count is copied to the instances of an indirect draw.
        let draws = buffer_with(gpu, &[SHAPE_VERTICES, 0, 0, 0].repeat(layers.len()), Usage::INDIRECT);
        for (index, layer) in (0..).zip(&layers) {
            encoder.copy_buffer_to_buffer(layer, 0, &draws, index * DRAW_BYTES + 4, 4);
        }

        let mut pass = begin_pass(encoder, target, Some(depth));
        pass.set_pipeline(pipeline);
        for (index, layer) in (0..).zip(layers) {
            if layer.size() >= LEAST_LAYER_BYTES {
                pass.set_bind_group(0, &bind(gpu, pipeline, [&view, layer]), &[]);
                pass.draw_indirect(&draws, index * DRAW_BYTES);
            }
        }
        vec![view, guides, draws]
    }
}

impl View {
    /// The `View` of `scene.wgsl`, for a picture of this size.
    fn words(&self, [width, height]: [u32; 2]) -> Vec<u32> {
        let focal_pixels = self.focal_length * width.min(height) as f32 / 2.0;
        let lens = [width as f32, height as f32, focal_pixels, self.near, self.pixel_ratio, 0.0, 0.0, 0.0];
        self.rows.as_flattened().iter().chain(&lens).map(|float| float.to_bits()).collect()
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

fn bind(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, buffers: [&wgpu::Buffer; 2]) -> wgpu::BindGroup {
    let entry = |binding: u32| wgpu::BindGroupEntry {
        binding,
        resource: buffers[binding as usize].as_entire_binding(),
    };
    let layout = &pipeline.get_bind_group_layout(0);
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &[0, 1].map(entry),
    })
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    depth: Option<&wgpu::Texture>,
) -> wgpu::RenderPass<'a> {
    let depth = depth.map(|depth| depth.create_view(&Default::default()));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(BACKGROUND), store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn create_pipeline(
    gpu: &Gpu,
    source: &str,
    format: wgpu::TextureFormat,
    has_depth: bool,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let blend = has_depth.then_some(wgpu::BlendState::ALPHA_BLENDING);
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
        depth_stencil: has_depth.then(|| wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
