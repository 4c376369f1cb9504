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
use crate::array::Array;
use crate::heap::FIELDS;

/// A buffer of Warpscope's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scratch {
    Log,
    Pack(FunctionId, usize),
    /// Of the first, second, ... `Render` of a call.
    Shapes(usize),
}

pub fn word_array(length: u32) -> layout::Type {
    layout::Type::array(layout::Type::U32, Some(length))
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
                if !self.is_on_device(FIELDS) {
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

    fn is_on_device(&self, handle: u32) -> bool {
        self.heap.array(handle).is_some_and(|array| array.header.is_on_device)
    }

    fn put_on_device(&mut self, handle: u32, name: &str, ty: layout::Type) {
        if let Some(array) = self.heap.array_mut(handle) {
            array.header.is_on_device = true;
            let buffer = array.header.id;
            self.create(buffer, name, ty);
        }
    }

    /// Brings the device's copy of an array up to date, for a kernel that may write it.
    fn upload(&mut self, handle: u32, writes: bool, cause: Option<Span>) -> BufferId {
        let Some(array) = self.heap.array_mut(handle) else {
            invariant::broken("a launch has found its arrays before it uploads them");
            return BufferId(0);
        };
        let buffer = array.header.id;
        let runs = array.take_changes();
        array.header.is_stale |= writes && array.header.count > 0;
        array.header.is_altered |= writes;
        if !runs.is_empty() {
            self.state.commands.push(Command::Write { buffer, runs, cause });
        }
        buffer
    }

    /// An empty array still has one element on the device, since a binding cannot be empty.
    fn array_layout(&self, launch: &Launch, source: Source) -> layout::Type {
        let program = &self.compiled.program;
        let element = program.gpu_layout(&source.ty(program, launch.kernel).element_or_self());
        layout::Type::array(element, Some(self.length(launch, source, None).max(1)))
    }

    /// Under any of its names.
    fn is_written(&self, launch: &Launch, handle: u32) -> bool {
        let mut arrays = self.compiled.kernels.usage(launch.kernel).arrays();
        arrays.any(|(source, access)| access.written && launch.arrays[&source] == handle)
    }

    /// `what` starts the message, up to the size.
    fn within_limit(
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
        if !self.is_on_device(handle) {
            let program = self.compiled.program.clone();
            // An argument goes by the name of a field that holds it.
            let holder = match source {
                Source::Field(_) => None,
                Source::Argument(_) => {
                    self.visible_globals().find(|id| program[*id].ty.is_array() && self.handle(*id) == handle)
                }
            };
            let name = holder.map_or(source, Source::Field).name(&program, launch.kernel);
            let words =
                self.heap.array(handle).map(Array::word_count).or_broken("a launch's arrays are not null");
            self.within_limit(|| format!("`{name}` takes"), words as u64 * 4, launch.span)?;
            self.put_on_device(handle, name, self.array_layout(launch, source));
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
            let offset = byte_offset / 4;
            let length = member.size() / 4;
            self.state.commands.push(Command::Copy {
                from: own,
                from_offset: 0,
                to: pack,
                to_offset: offset,
                length,
                cause: None,
            });
            if self.is_written(launch, launch.arrays[&source]) {
                let back = Command::Copy {
                    from: pack,
                    from_offset: offset,
                    to: own,
                    to_offset: 0,
                    length,
                    cause: None,
                };
                launch.copies_back.push(back);
            }
        }
        Ok(pack)
    }
}
