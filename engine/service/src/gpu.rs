//! The engine's one GPU, opened when it is first needed and again after it is lost.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::machine::Machine;
use warpscope_gpu::{Gpu, Unavailable};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Adapter, Device, NoGpu};
use warpscope_runtime::{open_gpu, run_on_gpu};

#[derive(Default)]
pub(crate) struct GpuSlot {
    /// It may have been lost since.
    last_opened: Option<Rc<Gpu>>,
}

impl GpuSlot {
    pub async fn get(&mut self) -> Result<Rc<Gpu>, Failure> {
        if !Gpu::can_be_reached() {
            let refusal = Finding::new(Kind::LaunchError, None, "under Node the command has no GPU");
            return Err(refusal.with_help("run on the simulator, or use the native command").into());
        }
        self.open().await.map_err(|reason| {
            Finding::new(Kind::LaunchError, None, reason.message()).with_help("run on the simulator").into()
        })
    }

    pub async fn adapter(&mut self) -> Result<Adapter, NoGpu> {
        Ok(adapter_of(&*self.open().await?))
    }

    /// It opens none, so it tells of one that has been lost too.
    pub fn last_adapter(&self) -> Option<Adapter> {
        self.last_opened.as_deref().map(adapter_of)
    }

    /// What a program is compiled for, to run on a device.
    pub async fn target(&mut self, device: Device) -> Result<Target, Failure> {
        match device {
            Device::Simulator => Ok(Target::simulator()),
            Device::Gpu => Ok(self.get().await?.target.clone()),
        }
    }

    /// Does what a machine paused for with `Pause::NeedsGpu`.
    pub async fn serve(&mut self, machine: &mut dyn Machine) -> Result<(), Failure> {
        let Some(work) = machine.gpu_work() else {
            return Err(Finding::internal("a machine that needs the GPU has work for it").into());
        };
        let writes = run_on_gpu(self.get().await?, work).await?;
        Ok(machine.supply_gpu_result(writes)?)
    }

    pub fn forget_pipelines(&self) {
        if let Some(gpu) = &self.last_opened {
            gpu.forget_pipelines();
        }
    }

    async fn open(&mut self) -> Result<Rc<Gpu>, NoGpu> {
        if let Some(gpu) = &self.last_opened
            && gpu.health().is_ok()
        {
            return Ok(gpu.clone());
        }

        let was_lost = self.last_opened.is_some();
        let gpu = open_gpu().await.map_err(|unavailable| match unavailable {
            // Chromium gives a site no more adapters once it has lost two devices.
            Unavailable::NoAdapter if was_lost && cfg!(target_family = "wasm") => NoGpu::Blocked,
            Unavailable::NoAdapter => NoGpu::NoAdapter,
            Unavailable::NoDevice(why) => NoGpu::Refused(why),
        })?;
        Ok(self.last_opened.insert(Rc::new(gpu)).clone())
    }
}

fn adapter_of(gpu: &Gpu) -> Adapter {
    Adapter {
        name: gpu.name.clone(),
        is_software: gpu.is_software,
        has_timestamps: gpu.has_timestamps(),
        target: gpu.target.clone(),
    }
}
