//! The engine's one GPU, opened when it is first needed and again after it is lost.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::shader::Shader;
use warpscope_gpu::{Gpu, ShaderCode, Unavailable};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Adapter, Device, NoGpu};

#[derive(Default)]
pub(crate) struct GpuSlot {
    last_opened: Option<Rc<Gpu>>,
}

impl GpuSlot {
    pub fn forget_pipelines(&self) {
        if let Some(gpu) = &self.last_opened {
            gpu.forget_pipelines();
        }
    }

    pub(crate) async fn get(&mut self) -> Result<Rc<Gpu>, Failure> {
        let missing = |reason: NoGpu| {
            Finding::new(Kind::LaunchError, None, reason.message()).with_help("run on the simulator")
        };
        Ok(self.open_gpu().await.map_err(missing)?)
    }

    async fn open_gpu(&mut self) -> Result<Rc<Gpu>, NoGpu> {
        let last = self.last_opened.clone();
        if let Some(gpu) = last.as_ref().filter(|gpu| gpu.health().is_ok()) {
            return Ok(gpu.clone());
        }
        let gpu = Rc::new(Gpu::open(translate).await.map_err(|unavailable| match unavailable {
            // Chromium gives a site no more adapters once it has lost two devices.
            Unavailable::NoAdapter if last.is_some() && cfg!(target_family = "wasm") => NoGpu::Blocked,
            Unavailable::NoAdapter => NoGpu::NoAdapter,
            Unavailable::NoDevice(why) => NoGpu::Refused(why),
        })?);
        self.last_opened = Some(gpu.clone());
        Ok(gpu)
    }

    pub(crate) async fn adapter(&mut self) -> Result<Adapter, NoGpu> {
        let gpu = self.open_gpu().await?;
        let (name, target) = (gpu.name.clone(), gpu.target.clone());
        Ok(Adapter { name, is_software: gpu.is_software, has_timestamps: gpu.has_timestamps(), target })
    }

    /// What a program is compiled for, to run on a device.
    pub(crate) async fn target(&mut self, device: Device) -> Result<Target, Failure> {
        Ok(if device == Device::Gpu { self.get().await?.target.clone() } else { Target::simulator() })
    }
}

/// A browser takes the text as it is. Native wgpu reads it with naga, which knows less.
fn translate(shader: &Shader) -> Result<ShaderCode, Vec<Finding>> {
    let text =
        if cfg!(target_family = "wasm") { shader.text.clone() } else { warpscope_wgsl::native_text(shader)? };
    let declared =
        if shader.overrides.is_empty() { Vec::new() } else { warpscope_wgsl::reflect(shader)?.overrides };
    let constant = |it: warpscope_base::reflection::Override| {
        let value = *shader.overrides.get(&it.name)?;
        Some((it.id.map_or(it.name, |id| id.to_string()), value))
    };
    Ok(ShaderCode { text, constants: declared.into_iter().filter_map(constant).collect() })
}
