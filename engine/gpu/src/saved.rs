//! Checkpoints of a run's buffers. They stay on the GPU, and share the copy of each buffer that did not change.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::memory::BufferId;
use wgpu::BufferUsages as Usage;

use crate::Gpu;
use crate::context::{Context, Object};

/// Textures are not saved: only a script's run is, and it has none.
pub struct SavedBuffers {
    gpu: Rc<Gpu>,
    copies: BTreeMap<BufferId, Rc<SavedCopy>>,
}

struct SavedCopy {
    buffer: wgpu::Buffer,
    spares: Weak<RefCell<Vec<wgpu::Buffer>>>,
}

impl Drop for SavedCopy {
    fn drop(&mut self) {
        match self.spares.upgrade() {
            Some(spares) => spares.borrow_mut().push(self.buffer.clone()),
            None => self.buffer.destroy(),
        }
    }
}

/// What a context keeps from one save for the next.
#[derive(Default)]
pub(crate) struct Saver {
    /// The copies that their buffers still equal.
    fresh: BTreeMap<BufferId, Rc<SavedCopy>>,
    /// From checkpoints that were dropped. An animation drops one for each that it makes, and so allocates nothing.
    spares: Rc<RefCell<Vec<wgpu::Buffer>>>,
}

impl Saver {
    /// Forgets the copies that a command outdates.
    pub fn note(&mut self, command: &Command) {
        match command {
            Command::Dispatch(dispatch) => {
                for written in dispatch.written_buffers() {
                    self.fresh.remove(&written);
                }
            }
            Command::Create { buffer, .. }
            | Command::Write { buffer, .. }
            | Command::Copy { to: buffer, .. }
            | Command::Clear { buffer, .. }
            | Command::Free(buffer) => {
                self.fresh.remove(buffer);
            }
        }
    }

    fn destroy_spares(&self) {
        self.spares.take().iter().for_each(wgpu::Buffer::destroy);
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        self.fresh.clear();
        self.destroy_spares();
    }
}

impl Context {
    /// The buffers as they are after all that has been submitted. It does not wait for the device.
    pub fn save(&mut self) -> SavedBuffers {
        let mut encoder = None;
        for (id, object) in &self.objects {
            let Object::Buffer(original) = object else { continue };
            if self.saver.fresh.contains_key(id) {
                continue;
            }

            let mut spares = self.saver.spares.borrow_mut();
            let buffer = match spares.iter().position(|spare| spare.size() == original.size()) {
                Some(index) => spares.swap_remove(index),
                None => self.gpu.new_buffer("checkpoint", original.size(), Usage::COPY_SRC | Usage::COPY_DST),
            };
            encoder
                .get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
                .copy_buffer_to_buffer(original, 0, &buffer, 0, original.size());
            let copy = SavedCopy { buffer, spares: Rc::downgrade(&self.saver.spares) };
            self.saver.fresh.insert(*id, Rc::new(copy));
        }

        if let Some(encoder) = encoder {
            self.gpu.queue.submit([encoder.finish()]);
        }
        self.saver.destroy_spares();
        SavedBuffers { gpu: self.gpu.clone(), copies: self.saver.fresh.clone() }
    }
}

impl SavedBuffers {
    /// `None` for a buffer that did not exist then.
    pub async fn read(&self, id: BufferId) -> Result<Option<Vec<u32>>, Finding> {
        match self.copies.get(&id) {
            Some(copy) => self.gpu.read_buffer(&copy.buffer, 0..u32::MAX).await.map(Some),
            None => Ok(None),
        }
    }
}
