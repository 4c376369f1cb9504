//! Textures: copies, views and sampling, against a software GPU.

use fastrand::Rng;
use warpscope_webgpu::{NoticeKind, Options};
use wgpu::TextureDimension::{D1, D2, D3};
use wgpu::TextureFormat::{self, *};
use wgpu::{BindingResource, TextureAspect, TextureUsages as Usage, TextureViewDimension as Seen};

use crate::support::{Gpu, native, simulated, software};

pub fn texture(
    gpu: &Gpu,
    format: TextureFormat,
    dimension: wgpu::TextureDimension,
    size: [u32; 3],
    mip_level_count: u32,
) -> wgpu::Texture {
    let mut usage = Usage::COPY_SRC | Usage::COPY_DST | Usage::TEXTURE_BINDING;
    usage.set(Usage::STORAGE_BINDING, format == R32Uint);
    usage.set(Usage::RENDER_ATTACHMENT, format == Rgba8Unorm && dimension == D2);
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[format.add_srgb_suffix()],
        texture_binding_view_dimension: None,
    })
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

/// A box of one level, in blocks.
#[derive(Clone, Copy)]
struct Region<'a> {
    texture: &'a wgpu::Texture,
    aspect: TextureAspect,
    level: u32,
    origin: [u32; 3],
    size: [u32; 3],
}

const BYTES_PER_ROW: u32 = 512;

impl<'a> Region<'a> {
    fn levels(texture: &'a wgpu::Texture) -> impl Iterator<Item = Self> {
        let format = texture.format();
        let (block_width, block_height) = format.block_dimensions();
        let aspect =
            if format.has_stencil_aspect() { TextureAspect::StencilOnly } else { TextureAspect::All };
        (0..texture.mip_level_count()).map(move |level| {
            let whole = texture.size().mip_level_size(level, texture.dimension()).physical_size(format);
            let size = [whole.width / block_width, whole.height / block_height, whole.depth_or_array_layers];
            Self { texture, aspect, level, origin: [0; 3], size }
        })
    }

    /// WebGPU copies a depth or a stencil in whole layers.
    fn any(texture: &'a wgpu::Texture, random: &mut Rng) -> Self {
        let mut region = random.choice(Self::levels(texture).collect::<Vec<_>>()).unwrap();
        for axis in if texture.format().has_color_aspect() { 0..3 } else { 2..3 } {
            region.origin[axis] = random.u32(..region.size[axis]);
            region.size[axis] = random.u32(1..=region.size[axis] - region.origin[axis]);
        }
        region
    }

    fn in_texels(self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        let (block_width, block_height) = self.texture.format().block_dimensions();
        [x * block_width, y * block_height, z]
    }

    fn place(self) -> wgpu::TexelCopyTextureInfo<'a> {
        let [x, y, z] = self.in_texels(self.origin);
        let origin = wgpu::Origin3d { x, y, z };
        wgpu::TexelCopyTextureInfo {
            texture: self.texture,
            mip_level: self.level,
            origin,
            aspect: self.aspect,
        }
    }

    fn extent(self) -> wgpu::Extent3d {
        extent(self.in_texels(self.size))
    }

    /// With padding before the rows, after each, and between images.
    fn layout(self) -> wgpu::TexelCopyBufferLayout {
        wgpu::TexelCopyBufferLayout {
            offset: 32,
            bytes_per_row: Some(BYTES_PER_ROW),
            rows_per_image: Some(self.size[1] + 1),
        }
    }

    fn words(self) -> usize {
        (BYTES_PER_ROW / 4 * (self.size[1] + 1) * self.size[2]) as usize
    }

    fn noise(self, random: &mut Rng) -> Vec<u32> {
        (0..self.words()).map(|_| random.u32(..)).collect()
    }

    fn write(self, gpu: &Gpu, random: &mut Rng) {
        gpu.queue.write_texture(
            self.place(),
            bytemuck::cast_slice(&self.noise(random)),
            self.layout(),
            self.extent(),
        );
    }

    fn read(self, gpu: &Gpu) -> Vec<u32> {
        let buffer = &gpu.buffer(&vec![7; self.words()]);
        let rows = wgpu::TexelCopyBufferInfo { buffer, layout: self.layout() };
        gpu.submit(|encoder| encoder.copy_texture_to_buffer(self.place(), rows, self.extent()));
        gpu.read(buffer)
    }
}

/// What two textures hold after seeded writes and copies.
fn after_copies(gpu: &Gpu, textures: &[wgpu::Texture; 2]) -> Vec<Vec<u32>> {
    let mut random = Rng::with_seed(3);
    let mut reads = Vec::new();
    for _ in 0..24 {
        let index = random.usize(..2);
        let region = Region::any(&textures[index], &mut random);
        match random.u8(..4) {
            0 => region.write(gpu, &mut random),
            1 => {
                let buffer = &gpu.buffer(&region.noise(&mut random));
                let rows = wgpu::TexelCopyBufferInfo { buffer, layout: region.layout() };
                gpu.submit(|encoder| encoder.copy_buffer_to_texture(rows, region.place(), region.extent()));
            }
            2 => {
                let from = Region { aspect: TextureAspect::All, ..region };
                let to = Region { texture: &textures[1 - index], origin: [0; 3], ..from };
                gpu.submit(|encoder| {
                    encoder.copy_texture_to_texture(from.place(), to.place(), region.extent())
                });
            }
            _ => reads.push(region.read(gpu)),
        }
    }
    reads.extend(textures.iter().flat_map(Region::levels).map(|level| level.read(gpu)));
    reads
}

#[test]
fn copies_agree_with_a_gpu() {
    let gpus = [simulated(), software()];
    for (format, dimension, size, levels) in [
        (R8Uint, D1, [13, 1, 1], 1),
        (R8Uint, D3, [7, 5, 6], 3),
        (Rgba8Unorm, D2, [9, 6, 3], 4),
        (Rg16Uint, D2, [5, 11, 1], 2),
        (Rgba32Uint, D3, [4, 3, 5], 2),
        (Depth16Unorm, D2, [5, 3, 2], 2),
        (Stencil8, D2, [5, 3, 2], 2),
        (Depth24PlusStencil8, D2, [6, 3, 2], 2),
        (Bc1RgbaUnorm, D2, [20, 12, 2], 5),
        (Bc7RgbaUnorm, D2, [12, 28, 1], 3),
    ] {
        let [ours, theirs] = gpus
            .each_ref()
            .map(|gpu| after_copies(gpu, &[(); 2].map(|()| texture(gpu, format, dimension, size, levels))));
        assert!(ours == theirs, "{format:?}, {dimension:?}");
    }
}

/// What 16 threads get from `expression`, each with its own coordinates `at`, in a texture of noise.
fn sampled(gpu: &Gpu, ty: &str, expression: &str, view: &wgpu::TextureViewDescriptor) -> Vec<f32> {
    let dimension = if view.dimension == Some(Seen::D3) { D3 } else { D2 };
    let picture = texture(gpu, Rgba8Unorm, dimension, [8, 8, 8], 4);
    let mut random = Rng::with_seed(5);
    Region::levels(&picture).for_each(|level| level.write(gpu, &mut random));
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::MirrorRepeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        lod_max_clamp: 1.5,
        ..Default::default()
    });
    let pipeline = gpu.pipeline(&format!(
        "@group(0) @binding(0) var t: {ty}<f32>;
         @group(0) @binding(1) var s: sampler;
         @group(0) @binding(2) var<storage, read_write> out: array<vec4f>;
         @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {{
             let at = vec3f(0.17, -0.13, 0.05) * f32(i) + 0.03;
             _ = s;
             out[i] = {expression};
         }}"
    ));
    let out = gpu.buffer(&[0; 64]);
    let view = picture.create_view(view);
    let resources =
        [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler), out.as_entire_binding()];
    gpu.dispatch(&pipeline, &resources);
    gpu.read(&out).into_iter().map(f32::from_bits).collect()
}

#[test]
fn views_and_samplers_agree_with_a_gpu() {
    let view = |dimension, base_mip_level, base_array_layer, array_layer_count| wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        base_mip_level,
        mip_level_count: Some(3),
        base_array_layer,
        array_layer_count,
        ..Default::default()
    };
    let srgb = wgpu::TextureViewDescriptor {
        format: Some(Rgba8UnormSrgb),
        usage: Some(Usage::TEXTURE_BINDING),
        ..view(Seen::D2, 0, 0, Some(1))
    };
    let sizes = "vec4f(vec4(textureDimensions(t), textureNumLayers(t), textureNumLevels(t)))";
    let gpus = [simulated(), software()];
    for (ty, expression, view) in [
        ("texture_2d", "textureSampleLevel(t, s, at.xy, f32(i) / 4)", view(Seen::D2, 1, 5, Some(1))),
        ("texture_2d", "textureLoad(t, vec2(i % 8, i / 8), 0)", srgb),
        ("texture_2d_array", "textureSampleLevel(t, s, at.xy, i % 5, 0)", view(Seen::D2Array, 0, 2, Some(3))),
        ("texture_2d_array", sizes, view(Seen::D2Array, 1, 2, Some(3))),
        (
            "texture_cube",
            "textureSampleLevel(t, s, vec3(at.z - 0.4, 1, 0.2), 0)",
            view(Seen::Cube, 0, 1, Some(6)),
        ),
        ("texture_3d", "textureSampleLevel(t, s, at, 1)", view(Seen::D3, 1, 0, None)),
    ] {
        let [ours, theirs] = gpus.each_ref().map(|gpu| sampled(gpu, ty, expression, &view));
        // A GPU filters with 8 bits of each fraction.
        let is_close = ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 0.02);
        assert!(is_close, "{expression}\n{ours:?}\n{theirs:?}");
    }
}

#[test]
fn a_storage_view_writes_its_own_level_and_layer() {
    let wgsl = "@group(0) @binding(0) var t: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(2, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
            textureStore(t, id.xy, vec4(id.x + 2 * id.y + 1));
        }";
    let [ours, theirs] = [simulated(), software()].map(|gpu| {
        let picture = texture(&gpu, R32Uint, D2, [4, 4, 3], 3);
        let view = picture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(Seen::D2),
            base_mip_level: 1,
            mip_level_count: Some(1),
            base_array_layer: 2,
            ..Default::default()
        });
        gpu.dispatch(&gpu.pipeline(wgsl), &[BindingResource::TextureView(&view)]);
        Region::levels(&picture).map(|level| level.read(&gpu)).collect::<Vec<_>>()
    });
    assert!(ours[1].contains(&4));
    assert!(ours == theirs);
}

#[test]
fn clearing_zeroes_a_texture_and_rendering_is_skipped_with_one_note() {
    let simulator = native(Options::default());
    let gpu = Gpu::on(&simulator);
    for format in [Rgba8Unorm, R32Uint, Stencil8] {
        let [cleared, fresh] = [(); 2].map(|()| texture(&gpu, format, D2, [4, 4, 2], 1));
        let [whole, fresh] = [&cleared, &fresh].map(|texture| Region::levels(texture).next().unwrap());
        whole.write(&gpu, &mut Rng::with_seed(1));
        gpu.submit(|encoder| encoder.clear_texture(&cleared, &Default::default()));
        assert!(whole.read(&gpu) == fresh.read(&gpu), "{format:?}");
    }
    assert_eq!(simulator.take_notices(), []);

    let target = texture(&gpu, Rgba8Unorm, D2, [4, 4, 1], 1).create_view(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    for _ in 0..2 {
        gpu.submit(|encoder| drop(encoder.begin_render_pass(&pass)));
    }
    let kinds: Vec<NoticeKind> = simulator.take_notices().iter().map(|notice| notice.kind).collect();
    assert_eq!(kinds, [NoticeKind::Note]);
}
