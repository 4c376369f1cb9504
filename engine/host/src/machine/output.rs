//! A script's fields as the results of a run.

use warpscope_base::driver::{Fate, InputFile, Output, OutputData, Section};
use warpscope_base::layout;
use warpscope_script::ir::{GlobalId, StructKind, Type};

use super::Host;
use super::host_calls::texture_of;
use super::printer::{Detail, DeviceWords, FieldJson, Printer};
use crate::array::{Array, Location};
use crate::code::Place;
use crate::heap::FIELDS;

impl Host {
    pub(super) fn output(&self, id: GlobalId) -> Output<'_> {
        let field = &self.compiled.program[id];
        let section = if !field.public && self.compiled.library_files.contains(&field.span.file) {
            // The standard library's workings are shown only when asked for by name.
            Section::Input
        } else if field.ty.is_array() {
            Section::Buffer
        } else {
            Section::Field
        };
        let name = field.path.clone();
        Output {
            name,
            section,
            texture: self.heap.array(self.handle(id)).and_then(|image| texture_of(&image.header)),
            data: self.output_data(id),
            file: self.input_file(id),
        }
    }

    /// Words, where the field has a layout in GPU memory, and otherwise the start of its JSON.
    fn output_data(&self, id: GlobalId) -> OutputData<'_> {
        self.words_of_field(id).unwrap_or_else(|| {
            OutputData::Json(Printer::field(self, id, Detail::Start, &DeviceWords::new()).json)
        })
    }

    /// Those of a `List<T>` are its items.
    fn words_of_field(&self, id: GlobalId) -> Option<OutputData<'_>> {
        let program = &self.compiled.program;
        let ty = &program[id].ty;
        if let Some((items, count)) = self.list_contents(self.handle(id)) {
            let element = program.element_layout(&items.header.ty.element_or_self())?;
            let words = items.header.words_of(0..(count * items.header.stride) as usize).len();
            return Some(Self::data(items, layout::Type::array(element, Some(count)), 0, words));
        }
        if let Some(array) = self.heap.array(self.handle(id)) {
            let header = &array.header;
            let element = program.element_layout(&header.ty.element_or_self())?;
            // An image is one row of pixels here; its texture gives it its shape.
            let lengths =
                if *ty == Type::Image { &[header.count] } else { &header.lengths[..header.rank.into()] };
            let nested =
                lengths.iter().rfold(element, |inner, length| layout::Type::array(inner, Some(*length)));
            return Some(Self::data(array, nested, 0, array.word_count()));
        }

        if program.kind_of(ty) == Some(StructKind::Nullable) {
            return None;
        }
        let layout = program.layout(ty)?;
        let size = self.compiled.layouts.size(ty) as usize;
        match self.compiled.code.globals[id.0 as usize] {
            Place::Indirect { plus, .. } if let Some(fields) = self.heap.array(FIELDS) => {
                Some(Self::data(fields, layout, plus as usize, size))
            }
            _ => Some(OutputData::Host { ty: layout, words: self.field_words(id).into() }),
        }
    }

    /// A field as JSON, with what `fetched` has of the device's memory. It changes nothing.
    pub fn field_json(&self, path: &str, detail: Detail, fetched: &DeviceWords) -> Option<FieldJson> {
        Some(Printer::field(self, self.visible_global(path)?, detail, fetched))
    }

    fn data(array: &Array, ty: layout::Type, start: usize, words: usize) -> OutputData<'_> {
        match array.header.location() {
            Some(Location { buffer, word }) if !array.is_fresh(start..start + words) => {
                OutputData::Device { ty, buffer, words: word + start as u32..word + (start + words) as u32 }
            }
            _ => OutputData::Host { ty, words: array.local_words(start, words) },
        }
    }

    pub(super) fn input_file(&self, id: GlobalId) -> Option<InputFile> {
        let (file, buffer) = self.state.files.get(&id)?;
        let fate = match self.heap.array(self.elements_handle(id)).filter(|array| array.header.id == *buffer)
        {
            Some(array) if array.header.is_altered => Fate::Changed,
            Some(_) => Fate::Intact,
            None => Fate::Replaced,
        };
        Some(InputFile { fate, ..InputFile::clone(file) })
    }
}
