//! Buffers and their mapping. JavaScript keeps the mapped ranges, as copies.

use std::sync::{Arc, mpsc};

use serde::Deserialize;
use serde_json::Value;
use warpscope_webgpu::wgc::device::Device;
use warpscope_webgpu::wgc::resource::{Buffer, BufferDescriptor, Labeled, MapModeFlags, ParentDevice};
use warpscope_webgpu::wgt::{BufferUsages, BufferUsagesWGPU, BufferUsagesWebGPU};

use crate::objects::{self, Context, Id};
use crate::queue::{make_room_to_stage, poll};
use crate::reply::{Outcome, Refusal};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    label: String,
    size: u64,
    usage: u32,
    mapped_at_creation: bool,
}

impl Descriptor {
    pub fn create(self, device: &Arc<Device>) -> Arc<Buffer> {
        device.create_buffer(&BufferDescriptor {
            label: Some(self.label.into()),
            size: self.size,
            usage: BufferUsages::from_internal_flags(
                BufferUsagesWebGPU::from_bits_retain(self.usage),
                BufferUsagesWGPU::empty(),
            ),
            mapped_at_creation: self.mapped_at_creation,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    /// Maps at once. Gives why not, if it fails.
    Map {
        mode: u32,
        offset: u64,
        size: u64,
    },
    Refuse {
        message: String,
    },
    WriteMapped {
        offset: u64,
    },
    Unmap {
        place: Option<String>,
    },
    Relabel {
        label: String,
    },
    Destroy {},
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let buffer: Arc<Buffer> = context.target()?;
        match self {
            Self::Map { mode, offset, size } => return Ok(map(&buffer, mode, offset, size).err().into()),
            Self::Refuse { message } => {
                buffer.device().handle_error(Refusal(message), Some(buffer.label()), "Buffer::map_async");
            }
            Self::WriteMapped { offset } => {
                make_room_to_stage(&context.gpu, buffer.device(), context.bytes.len());
                // A buffer that is invalid or lost has no mapping, and by WebGPU's rules takes the write in silence.
                if let Ok(mapping) = buffer.get_mapped_range(offset, Some(context.bytes.len() as u64)) {
                    mapping.write_slice().copy_from_slice(context.bytes);
                }
            }
            Self::Unmap { place } => {
                context.gpu.simulator.set_place(place.as_deref());
                buffer.unmap();
            }
            Self::Relabel { label } => warpscope_webgpu::relabel_buffer(&buffer, &label),
            Self::Destroy {} => buffer.destroy(),
        }
        Ok(Value::Null)
    }
}

fn map(buffer: &Arc<Buffer>, mode: u32, offset: u64, size: u64) -> Result<(), String> {
    let (sender, receiver) = mpsc::channel();
    let callback = Box::new(move |result| drop(sender.send(result)));
    buffer.map_async(MapModeFlags::from_bits_retain(mode), offset, Some(size), Some(callback));
    poll(buffer.device());
    match receiver.try_recv() {
        Ok(result) => result.map(drop).map_err(|error| error.to_string()),
        Err(_) => Err("the device did not finish its work".into()),
    }
}

/// Leaves the zeros where a lost device's buffer has no mapping.
#[expect(unsafe_code)]
pub fn read_mapped(buffer: Id, offset: u64, into: &mut [u8]) {
    let Ok(buffer) = objects::get::<Arc<Buffer>>(buffer) else {
        return;
    };
    if let Ok(mapping) = buffer.get_mapped_range(offset, Some(into.len() as u64)) {
        // SAFETY: The mapping has that length and is initialised. wgpu has no slice for reading a mapping for writing,
        // since that is slow on a GPU, but WebGPU shows the application its contents.
        into.copy_from_slice(unsafe { std::slice::from_raw_parts(mapping.ptr().as_ptr(), into.len()) });
    }
}
