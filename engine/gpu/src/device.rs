//! Finding a GPU, and hearing of its errors.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::{DeviceLimits, Target};
use wgpu::Features;

use crate::features;
use crate::pipeline::{Pipelines, Translate};

pub enum Unavailable {
    NoAdapter,
    /// With the platform's reason.
    NoDevice(String),
}

pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub name: String,
    /// It runs on the CPU.
    pub is_software: bool,
    pub target: Target,
    pub(crate) translate: Translate,
    pub(crate) pipelines: RefCell<Pipelines>,
    /// Why the device can no longer be trusted.
    broken: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Wasm reaches one only through a browser. Node's `navigator.gpu`, if any, is no use to the command, which cannot
    /// wait for a promise.
    pub fn can_be_reached() -> bool {
        #[cfg(target_family = "wasm")]
        return browser::IS_SECURE_CONTEXT.with(Option::is_some);
        #[cfg(not(target_family = "wasm"))]
        true
    }

    /// The fastest adapter, with all its limits and every feature that a program may need.
    pub async fn open(translate: Translate) -> Result<Self, Unavailable> {
        if !Self::can_be_reached() {
            return Err(Unavailable::NoAdapter);
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(|_| Unavailable::NoAdapter)?;
        let features = adapter.features() & features::WANTED;
        let limits = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            experimental_features: features::experiments(features),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Unavailable::NoDevice(error.to_string()))?;

        let broken = listen_for_failure(&device);
        let info = adapter.get_info();
        let mut gpu = Self {
            name: if info.name.is_empty() { coarse_name(&device) } else { info.name },
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            target: Target {
                limits: device_limits(&limits),
                subgroups: features.contains(Features::SUBGROUP),
                regular_subgroups: false,
                f16: features.contains(Features::SHADER_F16),
            },
            device,
            queue,
            translate,
            pipelines: RefCell::default(),
            broken,
            adapter,
        };
        gpu.target.regular_subgroups = gpu.target.subgroups && gpu.has_regular_subgroups().await;
        Ok(gpu)
    }

    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(Features::TIMESTAMP_QUERY)
    }

    /// Fails once the device is lost. Open a new one then.
    pub fn health(&self) -> Result<(), Finding> {
        let Some(why) = self.broken.get() else { return Ok(()) };
        Err(Finding::new(Kind::LaunchError, None, why.clone())
            .with_help("run again to get a new device; a kernel that never ends is the usual cause"))
    }

    /// Runs `work`, and gives the first error that it caused.
    pub async fn guarded<T>(&self, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let memory = self.device.push_error_scope(OutOfMemory);
        let internal = self.device.push_error_scope(Internal);
        let validation = self.device.push_error_scope(Validation);
        let result = work();

        // All are popped before the first await, in which other work might push its own.
        let validation = validation.pop();
        let internal = internal.pop();
        let memory = memory.pop();
        // Running out of memory also makes later calls invalid, so it is the cause where there are both.
        (result, memory.await.or(internal.await).or(validation.await))
    }

    /// Waits until all submitted work is done.
    pub async fn finish(&self) -> Result<(), Finding> {
        let (done, wait) = futures_channel::oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = done.send(()));
        self.wait_for(wait).await;
        self.health()
    }
}

#[cfg(target_family = "wasm")]
mod browser {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        /// Every window and worker has it, be it true or false.
        #[wasm_bindgen(thread_local_v2, js_name = isSecureContext)]
        pub static IS_SECURE_CONTEXT: Option<bool>;
    }
}

/// Gives a cell that will hold the first reason not to trust the device.
fn listen_for_failure(device: &wgpu::Device) -> Arc<OnceLock<String>> {
    let broken = Arc::new(OnceLock::new());
    let on_loss = broken.clone();
    device.set_device_lost_callback(move |_, why| {
        on_loss.get_or_init(|| format!("the GPU device was lost ({why})"));
    });
    let on_error = broken.clone();
    device.on_uncaptured_error(Arc::new(move |error| {
        on_error.get_or_init(|| format!("the GPU failed: {error}"));
    }));
    broken
}

pub fn device_limits(limits: &wgpu::Limits) -> DeviceLimits {
    DeviceLimits {
        max_bind_groups: limits.max_bind_groups.into(),
        max_buffer_size: limits.max_buffer_size,
        max_compute_invocations_per_workgroup: limits.max_compute_invocations_per_workgroup.into(),
        max_compute_workgroup_size_x: limits.max_compute_workgroup_size_x.into(),
        max_compute_workgroup_size_y: limits.max_compute_workgroup_size_y.into(),
        max_compute_workgroup_size_z: limits.max_compute_workgroup_size_z.into(),
        max_compute_workgroup_storage_size: limits.max_compute_workgroup_storage_size.into(),
        max_compute_workgroups_per_dimension: limits.max_compute_workgroups_per_dimension.into(),
        max_sampled_textures_per_shader_stage: limits.max_sampled_textures_per_shader_stage.into(),
        max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
        max_storage_buffers_per_shader_stage: limits.max_storage_buffers_per_shader_stage.into(),
        max_storage_textures_per_shader_stage: limits.max_storage_textures_per_shader_stage.into(),
        max_texture_array_layers: limits.max_texture_array_layers.into(),
        max_texture_dimension_1d: limits.max_texture_dimension_1d.into(),
        max_texture_dimension_2d: limits.max_texture_dimension_2d.into(),
        max_texture_dimension_3d: limits.max_texture_dimension_3d.into(),
        max_uniform_buffer_binding_size: limits.max_uniform_buffer_binding_size,
        max_uniform_buffers_per_shader_stage: limits.max_uniform_buffers_per_shader_stage.into(),
    }
}

/// Browsers keep a card's model to themselves, but tell its maker and family, as in "nvidia ampere".
fn coarse_name(#[cfg_attr(not(target_arch = "wasm32"), expect(unused))] device: &wgpu::Device) -> String {
    #[cfg(target_arch = "wasm32")]
    if let Some(info) = device.as_webgpu().map(|device| device.adapter_info())
        && !info.is_undefined()
    {
        let name = format!("{} {}", info.vendor(), info.architecture());
        if name != " " {
            return name.trim().into();
        }
    }
    "an unnamed adapter".into()
}
