//! Where a picture goes: a canvas of the page, or a texture that is read back.

use std::collections::BTreeMap;

use super::COLOR;
use crate::{Gpu, texture};

/// By the name of the worker's global.
pub(super) type Canvases = BTreeMap<String, Canvas>;

pub(super) struct Canvas {
    surface: wgpu::Surface<'static>,
    /// That for which it is configured.
    size: [u32; 2],
}

/// Where a finished picture is.
pub(super) enum Drawn {
    OnCanvas,
    InTexture(wgpu::Texture),
}

pub(super) enum Target {
    Canvas(wgpu::SurfaceTexture),
    Texture(wgpu::Texture),
}

impl Target {
    pub fn open(gpu: &Gpu, canvases: &mut Canvases, canvas: Option<&str>, size: [u32; 2]) -> Option<Self> {
        let Some(name) = canvas else { return Some(Self::Texture(texture(gpu, COLOR, size))) };
        if let Some(surface) = take_canvas(name) {
            canvases.insert(name.into(), Canvas { surface, size: [0; 2] });
        }

        let Canvas { surface, size: configured_size } = canvases.get_mut(name)?;
        if *configured_size != size {
            *configured_size = size;
            // The first is the browser's own. Firefox crashes on any other.
            let format = *surface.get_capabilities(&gpu.adapter).formats.first()?;
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format,
                color_space: Default::default(),
                width: size[0],
                height: size[1],
                present_mode: wgpu::PresentMode::Fifo,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Opaque,
                view_formats: Vec::new(),
            };
            surface.configure(&gpu.device, &configuration);
        }
        match surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                Some(Self::Canvas(frame))
            }
            _ => None,
        }
    }

    pub fn texture(&self) -> &wgpu::Texture {
        match self {
            Self::Canvas(frame) => &frame.texture,
            Self::Texture(texture) => texture,
        }
    }

    pub fn present(self, gpu: &Gpu) -> Drawn {
        match self {
            Self::Canvas(frame) => {
                gpu.queue.present(frame);
                Drawn::OnCanvas
            }
            Self::Texture(texture) => Drawn::InTexture(texture),
        }
    }
}

/// The canvas that the page has sent under this name since the last picture.
#[cfg(target_family = "wasm")]
fn take_canvas(name: &str) -> Option<wgpu::Surface<'static>> {
    use wgpu::web_sys::js_sys::{self, Reflect};
    use wgpu::web_sys::wasm_bindgen::JsCast;
    let global = js_sys::global();
    let name = name.into();
    let canvas = Reflect::get(&global, &name).ok()?.dyn_into().ok()?;
    Reflect::delete_property(&global, &name).ok()?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).ok()
}

#[cfg(not(target_family = "wasm"))]
fn take_canvas(_: &str) -> Option<wgpu::Surface<'static>> {
    None
}

pub(super) fn texture(gpu: &Gpu, format: wgpu::TextureFormat, [width, height]: [u32; 2]) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: texture::extent([width, height, 1]),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
