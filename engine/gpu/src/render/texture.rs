//! Draws a texture that stays on the GPU, so that a frame of a WGSL animation reads nothing back.

use warpscope_base::layout::Scalar;
use warpscope_base::memory::BufferId;
use warpscope_base::texture::{Dimension, TextureInfo};
use wgpu::BufferUsages as Usage;

use super::{BACKGROUND, Overlap, Renderer, begin_pass, buffer_with, create_pipeline};
use crate::Context;
use crate::context::Object;

/// One layer of one level of a texture.
pub struct TextureLayer<'a> {
    texture: &'a wgpu::Texture,
    info: TextureInfo,
    level: u32,
    layer: u32,
    is_linear: bool,
}

impl<'a> TextureLayer<'a> {
    /// `None` unless it is a flat texture of colours. `is_linear` says that they are linear light.
    pub fn of(context: &'a Context, id: BufferId, level: u32, layer: u32, is_linear: bool) -> Option<Self> {
        let Object::Texture(texture, info) = context.objects.get(&id)? else { return None };
        let is_flat = matches!(info.dimension, Dimension::D2 | Dimension::D2Array);
        let holds_colors = info.format.scalar() == Scalar::F32 && texture.format().has_color_aspect();
        let is_linear = is_linear || info.format.name().ends_with("-srgb");
        let has_layer = info.texel_offset(level, [0, 0, layer]).is_some();
        (is_flat && holds_colors && has_layer).then_some(Self {
            texture,
            info: *info,
            level,
            layer,
            is_linear,
        })
    }
}

impl Renderer {
    pub(super) fn draw_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        shown: &TextureLayer,
    ) -> Vec<wgpu::Buffer> {
        let gpu = &self.gpu;
        let pipeline = self.texture_pipelines.entry(target.format()).or_insert_with(|| {
            create_pipeline(gpu, include_str!("texture.wgsl"), target.format(), Overlap::Replaced)
        });

        // The shader's `Settings`.
        let is_grey = shown.info.format.channels() == 1;
        let words = [shown.level, shown.layer, shown.is_linear.into(), is_grey.into()];
        let settings = buffer_with(gpu, &words, Usage::UNIFORM);
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let view =
            shown.texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: settings.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&view) },
            ],
        });

        let mut pass = begin_pass(encoder, target, None, Some(BACKGROUND));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
        vec![settings]
    }
}
