//! Checkpoints of a run's buffers and textures. They stay on the GPU, and share the copy of each that did not change.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::invariant;
use warpscope_base::memory::BufferId;
use wgpu::BufferUsages as Usage;

use crate::context::{Context, Object};
use crate::{Gpu, texture};

pub struct SavedBuffers {
    gpu: Rc<Gpu>,
    copies: BTreeMap<BufferId, Rc<SavedCopy>>,
}

struct SavedCopy {
    object: Object,
    spares: Weak<RefCell<Vec<Object>>>,
}

impl Drop for SavedCopy {
    fn drop(&mut self) {
        match self.spares.upgrade() {
            Some(spares) => spares.borrow_mut().push(self.object.clone()),
            None => self.object.destroy(),
        }
    }
}

/// What a context keeps from one save for the next.
#[derive(Default)]
pub(crate) struct Saver {
    /// The copies that their buffers still equal.
    fresh: BTreeMap<BufferId, Rc<SavedCopy>>,
    /// From checkpoints that were dropped. An animation drops one for each that it makes, and so allocates nothing.
    spares: Rc<RefCell<Vec<Object>>>,
}

impl Saver {
    /// Forgets the copies that a command outdates.
    pub fn note(&mut self, command: &Command) {
        if let Command::Free(buffer) = command {
            self.fresh.remove(buffer);
        }
        for written in command.written_buffers() {
            self.fresh.remove(&written);
        }
    }

    fn destroy_spares(&self) {
        self.spares.take().iter().for_each(Object::destroy);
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
        for (id, original) in &self.objects {
            if self.saver.fresh.contains_key(id) {
                continue;
            }

            let mut spares = self.saver.spares.borrow_mut();
            let object = match spares.iter().position(|spare| is_alike(spare, original)) {
                Some(index) => spares.swap_remove(index),
                None => another_like(&self.gpu, original),
            };
            let encoder =
                encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()));
            copy_whole(encoder, original, &object);
            let copy = SavedCopy { object, spares: Rc::downgrade(&self.saver.spares) };
            self.saver.fresh.insert(*id, Rc::new(copy));
        }

        if let Some(encoder) = encoder {
            self.gpu.queue.submit([encoder.finish()]);
        }
        self.saver.destroy_spares();
        SavedBuffers { gpu: self.gpu.clone(), copies: self.saver.fresh.clone() }
    }
}

fn is_alike(one: &Object, other: &Object) -> bool {
    match (one, other) {
        (Object::Buffer(one), Object::Buffer(other)) => one.size() == other.size(),
        (Object::Texture(_, one), Object::Texture(_, other)) => one == other,
        _ => false,
    }
}

fn another_like(gpu: &Gpu, original: &Object) -> Object {
    const LABEL: &str = "checkpoint";
    match original {
        Object::Buffer(buffer) => {
            Object::Buffer(gpu.new_buffer(LABEL, buffer.size(), Usage::COPY_SRC | Usage::COPY_DST))
        }
        Object::Texture(_, info) => Object::Texture(texture::create(gpu, LABEL, info), *info),
    }
}

fn copy_whole(encoder: &mut wgpu::CommandEncoder, from: &Object, to: &Object) {
    match (from, to) {
        (Object::Buffer(from), Object::Buffer(to)) => {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size())
        }
        (Object::Texture(from, info), Object::Texture(to, _)) => texture::copy(encoder, from, to, info),
        _ => invariant::broken("a copy is of its original's kind"),
    }
}

impl SavedBuffers {
    /// `None` for a buffer that did not exist then.
    pub async fn read(&self, id: BufferId) -> Result<Option<Vec<u32>>, Finding> {
        match self.copies.get(&id) {
            Some(copy) => self.gpu.read_object(&copy.object, 0..u32::MAX).await.map(Some),
            None => Ok(None),
        }
    }
}
