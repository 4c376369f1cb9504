//! A queue's calls.

use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use warpscope_webgpu::wgc::command::CommandBuffer;
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::device::queue::Queue;
use warpscope_webgpu::wgc::resource::Buffer;
use warpscope_webgpu::wgt::{Extent3d, PollType};

use crate::gpu::Gpu;
use crate::objects::{Context, Object};
use crate::reply::Outcome;
use crate::textures::{PlaceInTexture, Rows};

/// wgpu keeps a copy of each write until the next submit. Past this, it is given an empty one.
const MOST_STAGED_BYTES: usize = 256 << 20;

/// What both a `GPUDevice` and its `GPUQueue` stand for, since wgpu's device does not keep its queue alive.
pub struct DeviceAndQueue {
    pub device: Arc<Device>,
    pub queue: Arc<Queue>,
}

/// `place` is the application's line, when checking.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    Submit { command_buffers: Vec<Object<CommandBuffer>>, place: Option<String> },
    WriteBuffer { buffer: Object<Buffer>, offset: u64, place: Option<String> },
    WriteTexture { destination: PlaceInTexture, rows: Rows, size: Extent3d, place: Option<String> },
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let target: Rc<DeviceAndQueue> = context.target()?;
        let Context { gpu, bytes, .. } = context;
        let (Self::Submit { place, .. } | Self::WriteBuffer { place, .. } | Self::WriteTexture { place, .. }) =
            &self;
        gpu.simulator.set_place(place.as_deref());
        match self {
            Self::Submit { command_buffers, .. } => {
                let buffers: Vec<_> = command_buffers.into_iter().map(|Object(buffer)| buffer).collect();
                submit(gpu, &target.device, &buffers);
            }
            Self::WriteBuffer { buffer, offset, .. } => {
                make_room_to_stage(gpu, &target.device, bytes.len());
                target.queue.write_buffer(buffer.0, offset, bytes);
            }
            Self::WriteTexture { destination, rows, size, .. } => {
                make_room_to_stage(gpu, &target.device, bytes.len());
                target.queue.write_texture(destination.into(), bytes, &rows.into(), &size);
            }
        }
        Ok(Value::Null)
    }
}

fn submit(gpu: &Gpu, device: &Device, buffers: &[Arc<CommandBuffer>]) {
    if let Some(queue) = device.get_queue() {
        queue.submit(buffers);
    }
    gpu.staged_bytes.set(0);
    poll(device);
}

pub fn make_room_to_stage(gpu: &Gpu, device: &Device, bytes: usize) {
    if gpu.staged_bytes.get() > MOST_STAGED_BYTES {
        submit(gpu, device, &[]);
    }
    gpu.staged_bytes.set(gpu.staged_bytes.get() + bytes);
}

/// Runs the callbacks of finished work, and frees what it used.
pub fn poll(device: &Device) {
    // It fails only on a lost device, of which the reply tells.
    drop(device.poll(PollType::Poll));
}
