//! The buffers of a launch: makes each on the device, and brings it up to date.

use std::rc::Rc;

use warpscope_base::command::{Command, Packed};
use warpscope_base::finding::Kind;
use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::reflection::Slot;
use warpscope_base::source::Span;
use warpscope_base::{layout, words};
use warpscope_codegen::log::LOG_WORDS;
use warpscope_codegen::{Bound, Pack, Source};
use warpscope_script::ir::FunctionId;

use super::launch::Launch;
use super::{Host, Interruption, fault};
use crate::array::{Array, Location};
use crate::heap::FIELDS;
use crate::small;

/// A buffer of Warpscope's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scratch {
    Log,
    /// It is read only to wait for the device.
    Fence,
    Pack(FunctionId, usize),
    /// Of the first, second, ... `Render` of a call.
    Shapes(usize),
}

pub fn word_array(length: u32) -> layout::Type {
    layout::Type::array(layout::Type::U32, Some(length))
}

fn copy_command(from: Location, to: Location, length: u32) -> Command {
    Command::Copy {
        from: from.buffer,
        from_offset: from.word,
        to: to.buffer,
        to_offset: to.word,
        length,
        cause: None,
    }
}

impl Host {
    pub(super) fn bind(
        &mut self,
        launch: &mut Launch,
        bound: Bound,
        slot: Slot,
        packs: &[Pack],
    ) -> Result<BufferId, Interruption> {
        Ok(match bound {
            Bound::Array(source) => self.upload_array(launch, source)?,
            Bound::Pack(index) => self.pack(launch, index, &packs[index])?,
            Bound::Fields => {
                if !self.has_own_buffer(FIELDS) {
                    self.put_on_device(FIELDS, "", self.compiled.kernels.fields_layout());
                }
                self.upload(FIELDS, slot.kind.is_writable(), None)
            }
            Bound::Log => self.scratch(Scratch::Log, "_log", word_array(LOG_WORDS as u32)),
            Bound::Shapes => self
                .state
                .scene
                .last()
                .copied()
                .or_broken_with("only `Render` launches what draws", || BufferId(0)),
        })
    }

    fn create(&mut self, buffer: BufferId, name: &str, ty: layout::Type) -> Rc<BufferInfo> {
        let info = Rc::new(BufferInfo { name: name.into(), bytes: ty.size(), ty, texture: None });
        self.state.commands.push(Command::Create { buffer, info: info.clone() });
        info
    }

    /// The buffer that this key had last time, if its type is the same.
    pub(super) fn scratch(&mut self, key: Scratch, name: &str, ty: layout::Type) -> BufferId {
        match self.state.scratch.get(&key) {
            Some((buffer, info)) if info.ty == ty => return *buffer,
            Some((buffer, _)) => self.state.commands.push(Command::Free(*buffer)),
            None => {}
        }
        let buffer = self.heap.new_buffer_id();
        let info = self.create(buffer, name, ty);
        self.state.scratch.insert(key, (buffer, info));
        buffer
    }

    fn has_own_buffer(&self, handle: u32) -> bool {
        self.heap.array(handle).is_some_and(|array| array.header.has_own_buffer)
    }

    pub(super) fn buffer_of(&self, handle: u32) -> BufferId {
        self.heap
            .array(handle)
            .map(|array| array.header.id)
            .or_broken_with("a launch's arrays are not null", || BufferId(0))
    }

    /// An empty array still has one element on the device, since a binding cannot be empty.
    pub(super) fn give_own_buffer(&mut self, handle: u32, name: &str) {
        let Some(array) = self.heap.array(handle) else { return };
        let element = self.compiled.program.gpu_element_layout(&array.header.ty.element_or_self());
        let whole_words = array.header.packed.map_or(1, small::per_word) as u32;
        let length = array.header.count.max(1).next_multiple_of(whole_words);
        self.put_on_device(handle, name, layout::Type::array(element, Some(length)));
    }

    /// One that goes on from the last command is joined to it.
    pub(super) fn copy_on_device(&mut self, source: Location, target: Location, words: u32) {
        match self.state.commands.last_mut() {
            _ if words == 0 => {}
            Some(Command::Copy { from, from_offset, to, to_offset, length, .. })
                if source == (Location { buffer: *from, word: *from_offset + *length })
                    && target == (Location { buffer: *to, word: *to_offset + *length }) =>
            {
                *length += words
            }
            _ => self.state.commands.push(copy_command(source, target, words)),
        }
    }

    fn put_on_device(&mut self, handle: u32, name: &str, ty: layout::Type) {
        if let Some(array) = self.heap.array_mut(handle) {
            array.header.has_own_buffer = true;
            let buffer = array.header.id;
            self.create(buffer, name, ty);
        }
    }

    /// Brings the device's copy of an array up to date, for a kernel that may write it.
    pub(super) fn upload(&mut self, handle: u32, writes: bool, cause: Option<Span>) -> BufferId {
        let Some(array) = self.heap.array_mut(handle) else {
            invariant::broken("a launch has found its arrays before it uploads them");
            return BufferId(0);
        };
        let buffer = array.header.id;
        let runs = array.take_changes();
        array.note_use(writes);
        if !runs.is_empty() {
            self.state.commands.push(Command::Write { buffer, runs, cause });
        }
        buffer
    }

    /// As the kernel's module declares it.
    fn array_layout(&self, launch: &Launch, source: Source) -> layout::Type {
        let program = &self.compiled.program;
        let element = program.gpu_layout(&source.stored_element(program, launch.kernel));
        layout::Type::array(element, Some(self.stored_length(launch.arrays[&source])))
    }

    /// In a packed array, it counts words.
    pub(super) fn stored_length(&self, handle: u32) -> u32 {
        let length =
            self.heap.array(handle).map_or(0, |array| array.word_count() as u32 / array.header.stride);
        length.max(1)
    }

    /// Under any of its names.
    fn is_written(&self, launch: &Launch, handle: u32) -> bool {
        let mut arrays = self.compiled.kernels.usage(launch.kernel).arrays();
        arrays.any(|(source, access)| access.written && launch.arrays[&source] == handle)
    }

    /// `what` starts the message, up to the size.
    pub(super) fn within_limit(
        &self,
        what: impl FnOnce() -> String,
        bytes: u64,
        span: Span,
    ) -> Result<(), Interruption> {
        let limit = self.compiled.kernels.binding_limit();
        if bytes <= limit {
            return Ok(());
        }
        let message = format!(
            "{} {} ({bytes} bytes), and this device binds at most {} ({limit} bytes, `maxStorageBufferBindingSize`)",
            what(),
            words::bytes(bytes),
            words::bytes(limit),
        );
        Err(fault(Kind::LaunchError, span, message, "split it into several arrays, and launch once for each"))
    }

    fn upload_array(&mut self, launch: &Launch, source: Source) -> Result<BufferId, Interruption> {
        let handle = launch.arrays[&source];
        let words =
            self.heap.array(handle).map(Array::word_count).or_broken("a launch's arrays are not null");
        if !self.has_own_buffer(handle) {
            let program = &self.compiled.program;
            // An argument goes by the name of a field that holds it.
            let holder = match source {
                Source::Field(id) if program[id].stands_for.is_none() => None,
                _ => self.name_in_fields(handle),
            };
            let name = holder.unwrap_or_else(|| source.name(program, launch.kernel).into());
            self.within_limit(|| format!("`{name}` takes"), words as u64 * 4, launch.span)?;
            self.give_own_buffer(handle, &name);
        }
        if let Some(Array { header, .. }) = self.heap.array_mut(handle)
            && std::mem::take(&mut header.is_pooled)
            && let Some(slot) = header.slot
        {
            let own = Location { buffer: header.id, word: 0 };
            self.copy_on_device(slot, own, words as u32);
        }
        Ok(self.upload(handle, self.is_written(launch, handle), Some(launch.span)))
    }

    /// Copies arrays into the buffer that they share during this launch.
    fn pack(&mut self, launch: &mut Launch, index: usize, arrays: &Pack) -> Result<BufferId, Interruption> {
        let sources = || arrays.iter().map(|(source, _)| *source);
        let name = |source: Source| source.name(&self.compiled.program, launch.kernel);
        let members = sources().map(|source| (name(source).to_owned(), self.array_layout(launch, source)));
        let ty = layout::Type::structure("Arrays", members);
        let what = || {
            let names = sources().map(name).collect::<Vec<_>>().join("`, `");
            format!("the kernel has more arrays than the device has bindings, so `{names}` share one of")
        };
        self.within_limit(what, ty.size().into(), launch.span)?;

        let pack = self.scratch(Scratch::Pack(launch.kernel, index), "_arrays", ty.clone());
        for (source, (byte_offset, member)) in sources().zip(ty.parts()) {
            let own = self.upload_array(launch, source)?;
            launch.packed.push(Packed { buffer: own, pack, offset: byte_offset, bytes: member.size() });
            let own = Location { buffer: own, word: 0 };
            let in_pack = Location { buffer: pack, word: byte_offset / 4 };
            let words = member.size() / 4;
            self.state.commands.push(copy_command(own, in_pack, words));
            if self.is_written(launch, launch.arrays[&source]) {
                launch.copies_back.push(copy_command(in_pack, own, words));
            }
        }
        Ok(pack)
    }
}
