//! The instance and its one adapter. There are no surfaces.

use std::sync::Arc;
use std::time::Duration;

use raw_window_handle::{RawDisplayHandle, RawWindowHandle};
use wgpu_hal as hal;
use wgpu_types as wgt;

use super::device::Device;
use super::queue::Queue;
use super::{Api, Fence, Texture, Unused, capabilities, ignored};
use crate::engine::Home;
use crate::simulator::{Options, Simulator};

#[derive(Debug)]
pub struct Adapter(Simulator);

impl Adapter {
    pub fn new(simulator: Simulator) -> Self {
        Self(simulator)
    }
}

pub fn open(simulator: &Simulator, limits: &wgt::Limits) -> Result<hal::OpenDevice<Api>, hal::DeviceError> {
    let home = Home::new(simulator.clone(), limits.clone()).ok_or(hal::DeviceError::OutOfMemory)?;
    let queue = Queue { simulator: simulator.clone(), home: Arc::new(home) };
    Ok(hal::OpenDevice { device: Device::new(queue.clone()), queue })
}

impl hal::Instance for Adapter {
    type A = Api;

    unsafe fn init(_: &hal::InstanceDescriptor) -> Result<Self, hal::InstanceError> {
        Ok(Self(Simulator::new(Options::default())))
    }

    unsafe fn create_surface(
        &self,
        _: RawDisplayHandle,
        _: RawWindowHandle,
    ) -> Result<Unused, hal::InstanceError> {
        // The adapter then says that it cannot present to it.
        Ok(Unused)
    }

    unsafe fn enumerate_adapters(&self, _: Option<&Unused>) -> Vec<hal::ExposedAdapter<Api>> {
        let options = self.0.options();
        vec![hal::ExposedAdapter {
            adapter: Self(self.0.clone()),
            info: capabilities::info(options),
            features: capabilities::features(options.rules),
            capabilities: capabilities::capabilities(options.rules),
        }]
    }
}

impl hal::Adapter for Adapter {
    type A = Api;

    unsafe fn open(
        &self,
        _: wgt::Features,
        limits: &wgt::Limits,
        _: &wgt::MemoryHints,
    ) -> Result<hal::OpenDevice<Api>, hal::DeviceError> {
        open(&self.0, limits)
    }

    unsafe fn texture_format_capabilities(
        &self,
        format: wgt::TextureFormat,
    ) -> hal::TextureFormatCapabilities {
        capabilities::of_format(format)
    }

    unsafe fn surface_capabilities(&self, _: &Unused) -> Option<hal::SurfaceCapabilities> {
        None
    }

    unsafe fn get_presentation_timestamp(&self) -> wgt::PresentationTimestamp {
        wgt::PresentationTimestamp::INVALID_TIMESTAMP
    }

    // Commands run one after another, so none needs a barrier.
    fn get_ordered_buffer_usages(&self) -> wgt::BufferUses {
        wgt::BufferUses::all()
    }

    fn get_ordered_texture_usages(&self) -> wgt::TextureUses {
        wgt::TextureUses::all()
    }
}

impl hal::Surface for Unused {
    type A = Api;

    unsafe fn configure(&self, _: &Device, _: &hal::SurfaceConfiguration) -> Result<(), hal::SurfaceError> {
        Err(hal::SurfaceError::Other("the simulator draws nothing"))
    }

    unsafe fn acquire_texture(
        &self,
        _: Option<Duration>,
        _: &Fence,
    ) -> Result<hal::AcquiredSurfaceTexture<Api>, hal::SurfaceError> {
        Err(hal::SurfaceError::Lost)
    }

    ignored! { &Self:
        unconfigure(&Device);
        discard_texture(Texture);
    }
}
