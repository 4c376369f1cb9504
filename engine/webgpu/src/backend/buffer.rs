//! Buffers, and mapping them. A mapping is a copy of its range, which goes back at the unmapping if it can be written.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use wgpu_hal::{self as hal, DeviceError};

use super::Api;
use super::queue::Queue;
use crate::locked;
use crate::watcher::OriginKind;
use crate::work::{Action, HostBytes, Staging, Storage};

#[derive(Debug)]
pub enum Buffer {
    Simulated(SimulatedBuffer),
    /// wgpu's own, for one upload. It never reaches the simulator.
    Staging(Staging),
}

#[derive(Debug)]
pub struct SimulatedBuffer {
    pub storage: Arc<Storage>,
    is_mapped_to_write: bool,
    mapping: Mutex<Option<Mapping>>,
}

#[derive(Debug)]
struct Mapping {
    range: Range<u32>,
    contents: HostBytes,
}

impl Buffer {
    pub fn simulated(storage: Arc<Storage>, usage: wgpu_types::BufferUses) -> Self {
        let is_mapped_to_write = usage.contains(wgpu_types::BufferUses::MAP_WRITE);
        Self::Simulated(SimulatedBuffer { storage, is_mapped_to_write, mapping: Mutex::default() })
    }

    pub fn staging(bytes: u64) -> Result<Self, DeviceError> {
        let contents =
            usize::try_from(bytes).ok().and_then(HostBytes::zeroed).ok_or(DeviceError::OutOfMemory)?;
        Ok(Self::Staging(Arc::new(Mutex::new(contents))))
    }

    /// `None` for a staging buffer. What wgpu copies into one is dropped.
    pub fn storage(&self) -> Option<Arc<Storage>> {
        match self {
            Self::Simulated(buffer) => Some(buffer.storage.clone()),
            Self::Staging(_) => None,
        }
    }

    /// Nothing here touches the bytes until [`Self::unmap`], so the pointer is the only way to them.
    pub fn map(&self, range: hal::MemoryRange, queue: &Queue) -> Result<hal::BufferMapping, DeviceError> {
        let start = match self {
            Self::Staging(contents) => locked(contents).as_mut_ptr().wrapping_add(range.start as usize),
            Self::Simulated(buffer) => {
                let range = range.start as u32..range.end as u32;
                let contents = buffer.read(range.clone(), queue)?;
                locked(&buffer.mapping).insert(Mapping { range, contents }).contents.as_mut_ptr()
            }
        };
        Ok(hal::BufferMapping { ptr: NonNull::new(start).ok_or(DeviceError::Unexpected)?, is_coherent: true })
    }

    pub fn unmap(&self, queue: &Queue) {
        let Self::Simulated(buffer) = self else { return };
        let Some(Mapping { range, contents }) = locked(&buffer.mapping).take() else { return };
        if buffer.is_mapped_to_write {
            let write = Action::Write {
                from: Arc::new(Mutex::new(contents)),
                from_offset: 0,
                to: buffer.storage.clone(),
                to_offset: range.start,
                bytes: range.end - range.start,
            };
            buffer.storage.mark_used();
            queue.post(write, OriginKind::MappedWrite);
        }
    }
}

impl SimulatedBuffer {
    fn read(&self, range: Range<u32>, queue: &Queue) -> Result<HostBytes, DeviceError> {
        let mut contents = HostBytes::zeroed(range.len()).ok_or(DeviceError::OutOfMemory)?;
        if !self.storage.is_used() {
            if let Some(read) = self.storage.early_read() {
                let notices = queue.home.call(move |engine| engine.read_too_early(&read));
                queue.simulator.deliver(notices.ok_or(DeviceError::Lost)?);
            }
            return Ok(contents);
        }
        let id = self.storage.id;
        let words = range.start as usize / 4..range.end as usize / 4;
        let read = queue.home.call(move |engine| {
            engine.read(id, words, &mut contents);
            contents
        });
        read.ok_or(DeviceError::Lost)
    }
}

/// Findings name a buffer by the label that it had at its first use.
pub fn relabel_buffer(buffer: &Arc<wgpu_core::resource::Buffer>, label: &str) {
    if let Some(storage) = storage_of(buffer)
        && !label.is_empty()
    {
        *locked(&storage.label) = label.into();
    }
}

/// Says that the application has recorded a copy into a buffer. wgpu tells of that only if the encoder is finished.
pub fn expect_copy(buffer: &Arc<wgpu_core::resource::Buffer>, place: Option<&str>) {
    if let Some(storage) = storage_of(buffer) {
        storage.expect_copy(place.map(Arc::from));
    }
}

fn storage_of(buffer: &Arc<wgpu_core::resource::Buffer>) -> Option<Arc<Storage>> {
    // SAFETY: The buffer is not destroyed through the handle.
    unsafe { buffer.clone().as_hal::<Api>() }?.storage()
}
