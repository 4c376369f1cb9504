//! Draws a scene: its shapes, then its volumes as far as those, then its guides. Labels are read back, for their text.

use warpscope_base::finding::Finding;
use wgpu::BufferUsages as Usage;

use super::{BACKGROUND, DEPTH, Overlap, Renderer, begin_pass, bind, buffer_with, create_pipeline, target};

/// A shape is a rectangle, and an arrow has a triangle besides.
const SHAPE_VERTICES: u32 = 9;
/// Of the arguments of one indirect draw: vertices, instances, the first vertex and the first instance.
const DRAW_BYTES: u64 = 16;
const HEADER_BYTES: u64 = 16;
const SHAPE_BYTES: u64 = 64;
/// What is fainter is not drawn.
const LEAST_ALPHA: f32 = 0.02;
/// What is stronger hides what is behind it.
const SOLID_ALPHA: f32 = 0.9;
/// Of the threads that look for labels.
const GATHERING_GROUPS: u32 = 64;

const SHAPES_SHADER: &str = concat!(include_str!("shapes.wgsl"), include_str!("scene.wgsl"));
const VOLUME_SHADER: &str = concat!(include_str!("shapes.wgsl"), include_str!("volume.wgsl"));
const LABELS_SHADER: &str = concat!(include_str!("shapes.wgsl"), include_str!("labels.wgsl"));

pub struct Scene<'a> {
    /// Each is a count, three words of padding, and shapes; so are the guides.
    pub layers: Vec<&'a wgpu::Buffer>,
    pub guides: &'a [u32],
    /// A scene of only points, spheres and lines, of which there may be millions, takes a single pass.
    pub may_have_faces: bool,
    pub may_have_volumes: bool,
    /// From the world to the camera: rightward, upward, and depth.
    pub rows: [[f32; 4]; 3],
    /// Pixels to a unit, at a depth of one.
    pub focal: f32,
    pub near: f32,
    pub pixel_ratio: f32,
}

impl Scene<'_> {
    /// The `View` of `shapes.wgsl`, for a picture of this size.
    fn view(&self, [width, height]: [u32; 2], [faintest, strongest]: [f32; 2]) -> Vec<u32> {
        let lens =
            [width as f32, height as f32, self.focal, self.near, self.pixel_ratio, 0.0, faintest, strongest];
        self.rows.as_flattened().iter().chain(&lens).map(|float| float.to_bits()).collect()
    }
}

/// A layer with no room for a shape cannot be bound.
fn has_room(layer: &wgpu::Buffer) -> bool {
    layer.size() >= HEADER_BYTES + SHAPE_BYTES
}

impl Renderer {
    pub(super) fn draw_scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        scene: &Scene,
    ) -> Vec<wgpu::Buffer> {
        let gpu = self.gpu.clone();
        if let Some(outgrown) = self.depth.take_if(|depth| depth.size() != target.size()) {
            outgrown.destroy();
        }
        let size = [target.width(), target.height()];
        let depth = self.depth.get_or_insert_with(|| target::texture(&gpu, DEPTH, size)).clone();
        let guides = buffer_with(&gpu, scene.guides, Usage::STORAGE);

        // The GPU counted the shapes, so each layer's count is copied to the instances of an indirect draw.
        let all: Vec<_> = (0..).zip(scene.layers.iter().copied().chain([&guides])).collect();
        let draws = buffer_with(&gpu, &[SHAPE_VERTICES, 0, 0, 0].repeat(all.len()), Usage::INDIRECT);
        for (index, layer) in &all {
            encoder.copy_buffer_to_buffer(layer, 0, &draws, index * DRAW_BYTES + 4, 4);
        }
        let (layers, guide_layer) = all.split_at(scene.layers.len());

        let mut views = Vec::new();
        let mut draw_shapes = |encoder: &mut _, layers: &[(u64, &wgpu::Buffer)], alphas, overlap| {
            let view = buffer_with(&gpu, &scene.view(size, alphas), Usage::UNIFORM);
            let pipeline = self
                .shape_pipelines
                .entry((target.format(), overlap))
                .or_insert_with(|| create_pipeline(&gpu, SHAPES_SHADER, target.format(), overlap));
            let mut pass = begin_pass(encoder, target, Some(&depth), views.is_empty().then_some(BACKGROUND));
            pass.set_pipeline(pipeline);
            for (index, layer) in layers.iter().filter(|(_, layer)| has_room(layer)) {
                let resources = [view.as_entire_binding(), layer.as_entire_binding()];
                pass.set_bind_group(0, &bind(&gpu, &pipeline.get_bind_group_layout(0), resources), &[]);
                pass.draw_indirect(&draws, index * DRAW_BYTES);
            }
            views.push(view.clone());
            view
        };

        if scene.may_have_faces || scene.may_have_volumes {
            // What is faint comes second and hides nothing, so all behind it shows whatever the order.
            let view = draw_shapes(encoder, layers, [SOLID_ALPHA, 2.0], Overlap::Hidden);
            draw_shapes(encoder, layers, [LEAST_ALPHA, SOLID_ALPHA], Overlap::Veiled);
            if scene.may_have_volumes {
                let pipeline = self.volume_pipelines.entry(target.format()).or_insert_with(|| {
                    create_pipeline(&gpu, VOLUME_SHADER, target.format(), Overlap::Blended)
                });
                let depths = depth.create_view(&Default::default());
                let mut pass = begin_pass(encoder, target, None, None);
                pass.set_pipeline(pipeline);
                for layer in scene.layers.iter().filter(|layer| has_room(layer)) {
                    let depths = wgpu::BindingResource::TextureView(&depths);
                    let resources = [view.as_entire_binding(), layer.as_entire_binding(), depths];
                    pass.set_bind_group(0, &bind(&gpu, &pipeline.get_bind_group_layout(0), resources), &[]);
                    pass.draw(0..3, 0..1);
                }
            }
            draw_shapes(encoder, guide_layer, [LEAST_ALPHA, 2.0], Overlap::Hidden);
        } else {
            draw_shapes(encoder, &all, [LEAST_ALPHA, 2.0], Overlap::Hidden);
        }
        views.extend([guides, draws]);
        views
    }

    /// A layer of the labels of these, in no order. Its count may be more than the `most` that it holds.
    pub async fn gather_labels(&mut self, layers: &[&wgpu::Buffer], most: u32) -> Result<Vec<u32>, Finding> {
        let gpu = &self.gpu;
        let pipeline = self.labels_pipeline.get_or_insert_with(|| {
            let source = wgpu::ShaderSource::Wgsl(LABELS_SHADER.into());
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("labels"),
                layout: None,
                module: &gpu
                    .device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        });

        let bytes = HEADER_BYTES + u64::from(most) * SHAPE_BYTES;
        let labels = gpu.new_buffer("labels", bytes, Usage::STORAGE | Usage::COPY_SRC);
        let gather = |encoder: &mut wgpu::CommandEncoder, readback: &wgpu::Buffer| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            for layer in layers.iter().filter(|layer| has_room(layer)) {
                let resources = [labels.as_entire_binding(), layer.as_entire_binding()];
                pass.set_bind_group(0, &bind(gpu, &pipeline.get_bind_group_layout(0), resources), &[]);
                pass.dispatch_workgroups(GATHERING_GROUPS, 1, 1);
            }
            drop(pass);
            encoder.copy_buffer_to_buffer(&labels, 0, readback, 0, bytes);
        };
        let words = gpu.download(bytes, gather).await;
        labels.destroy();
        words
    }
}
