//! The queue, which is the way to a device's engine.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use wgpu_hal as hal;

use super::{Api, CommandBuffer, Fence, Texture, Unused};
use crate::engine::{Home, Outcome};
use crate::simulator::Simulator;
use crate::watcher::OriginKind;
use crate::work::{Action, Work};

#[derive(Clone, Debug)]
pub struct Queue {
    pub simulator: Simulator,
    pub home: Arc<Home>,
}

impl Queue {
    /// For what the application does to memory outside a submit, which cannot fault and so is not waited for.
    pub fn post(&self, action: Action, kind: OriginKind) {
        let origin = self.simulator.origin(kind);
        let place = origin.place.clone();
        let work = Arc::from([Work { action, origin }]);
        self.home.post(move |engine| engine.submit_unheard(work, place));
    }
}

impl hal::Queue for Queue {
    type A = Api;

    unsafe fn submit(
        &self,
        command_buffers: &[&CommandBuffer],
        _: &[&Texture],
        (fence, value): (&Fence, hal::FenceValue),
    ) -> Result<(), hal::DeviceError> {
        let lists: Vec<Arc<[Work]>> =
            command_buffers.iter().map(|buffer| buffer.0.clone()).filter(|list| !list.is_empty()).collect();
        if !lists.is_empty() {
            let place = self.simulator.place();
            let outcome = self.home.call(move |engine| engine.submit(&lists, place));
            let outcome = outcome.unwrap_or_else(Outcome::after_panic);
            self.simulator.deliver(outcome.notices);
            if outcome.has_faulted {
                return Err(hal::DeviceError::Lost);
            }
        }
        fence.0.store(value, Ordering::Release);
        Ok(())
    }

    unsafe fn present(
        &self,
        _: &Unused,
        _: Texture,
        _: &[wgpu_types::Rect<u32>],
    ) -> Result<(), hal::SurfaceError> {
        Err(hal::SurfaceError::Lost)
    }

    unsafe fn wait_for_idle(&self) -> Result<(), hal::DeviceError> {
        Ok(())
    }

    unsafe fn get_timestamp_period(&self) -> f32 {
        1.0
    }
}
