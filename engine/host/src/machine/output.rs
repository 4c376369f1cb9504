//! A script's fields as the results of a run.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use warpscope_base::driver::{Fate, InputFile, Output, OutputData, Section};
use warpscope_base::invariant;
use warpscope_base::texture::{Dimension, Format, TextureInfo};
use warpscope_base::{json, layout};
use warpscope_script::ir::{GlobalId, Scalar, Type};

use super::Host;
use crate::array::Array;
use crate::code::Place;
use crate::heap::FIELDS;
use crate::layout::read_wide;

/// Objects and arrays within one another that are followed.
const DEEPEST: usize = 32;
/// Values that one field may print of what it has printed already. Shared objects could double at each level.
const REPEATED_VALUES: usize = 200_000;
/// Bytes of a string that count as one value.
const VALUE_BYTES: usize = 64;
const LEFT_OUT: &str = "…";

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
            texture: self.texture(id),
            data: self.output_data(id),
            file: self.input_file(id),
        }
    }

    /// For a field that holds an image with some pixels.
    fn texture(&self, id: GlobalId) -> Option<TextureInfo> {
        let header = &self.heap.array(self.handle(id))?.header;
        if self.compiled.program[id].ty != Type::Image || header.count == 0 {
            return None;
        }
        let format = Format::named("rgba32float")?;
        Some(TextureInfo { dimension: Dimension::D2, format, size: header.lengths, levels: 1 })
    }

    /// Words, where the field has a layout in GPU memory, and otherwise JSON.
    fn output_data(&self, id: GlobalId) -> OutputData<'_> {
        let ty = &self.compiled.program[id].ty;
        let layout = self.compiled.program.layout(&ty.element_or_self());
        if let Some(array) = self.heap.array(self.handle(id))
            && let Some(element) = layout
        {
            let header = &array.header;
            // An image is one row of pixels here; its texture gives it its shape.
            let lengths =
                if *ty == Type::Image { &[header.count] } else { &header.lengths[..header.rank.into()] };
            let nested =
                lengths.iter().rfold(element, |inner, length| layout::Type::array(inner, Some(*length)));
            return Self::data(array, nested, 0, array.word_count());
        }

        let words = self.compiled.layouts.size(ty) as usize;
        match (self.compiled.code.globals[id.0 as usize], layout) {
            (Place::Direct(at), Some(layout)) if !ty.is_array() => {
                OutputData::Host { ty: layout, words: self.state.memory[at.address(0)..][..words].into() }
            }
            (Place::Direct(at), _) => {
                OutputData::Json(Printer::new(self).json(ty, &self.state.memory[at.address(0)..]))
            }
            (Place::Indirect { plus, .. }, Some(layout)) if let Some(fields) = self.heap.array(FIELDS) => {
                Self::data(fields, layout, plus as usize, words)
            }
            (Place::Indirect { .. }, _) => {
                invariant::broken("a field that kernels write has a layout and a buffer");
                OutputData::Json(Json::Null)
            }
        }
    }

    fn data(array: &Array, ty: layout::Type, start: usize, words: usize) -> OutputData<'_> {
        match array.header.buffer() {
            Some(buffer) if !array.is_fresh(start..start + words) => {
                OutputData::Device { ty, buffer, words: start as u32..(start + words) as u32 }
            }
            _ => OutputData::Host { ty, words: array.local_words(start, words) },
        }
    }

    pub(super) fn input_file(&self, id: GlobalId) -> Option<InputFile> {
        let (file, buffer) = self.state.files.get(&id)?;
        let fate = match self.heap.array(self.handle(id)).filter(|array| array.header.id == *buffer) {
            Some(array) if array.header.is_altered => Fate::Changed,
            Some(_) => Fate::Intact,
            None => Fate::Replaced,
        };
        Some(InputFile { fate, ..InputFile::clone(file) })
    }
}

/// Makes JSON of a value that has no layout, in time and room that grow only with what the value holds.
struct Printer<'a> {
    host: &'a Host,
    /// The handles that lead to the part in progress. To meet one again is a cycle.
    path: Vec<u32>,
    printed: BTreeSet<u32>,
    repeats_left: usize,
}

impl<'a> Printer<'a> {
    fn new(host: &'a Host) -> Self {
        Self { host, path: Vec::new(), printed: BTreeSet::new(), repeats_left: REPEATED_VALUES }
    }

    /// Whether there is room for the object with this handle, which holds so many values.
    fn admits(&mut self, handle: u32, values: usize) -> bool {
        if self.printed.insert(handle) {
            return true;
        }
        let left = self.repeats_left.checked_sub(values);
        self.repeats_left = left.unwrap_or(0);
        left.is_some()
    }

    fn json(&mut self, ty: &Type, words: &[u32]) -> Json {
        let Host { compiled, heap, .. } = self.host;
        match ty {
            Type::String => {
                let text = heap.text(words[0]);
                if self.admits(words[0], text.len() / VALUE_BYTES) { text.into() } else { LEFT_OUT.into() }
            }
            Type::Scalar(Scalar::Long) => (read_wide(words) as i64).into(),
            Type::Scalar(Scalar::Ulong) => read_wide(words).into(),
            Type::Scalar(Scalar::Double) => json::float_json(f64::from_bits(read_wide(words))),
            Type::Struct(id) => {
                let members = compiled.program[*id].fields.iter().zip(compiled.layouts.offsets(*id));
                members
                    .map(|(field, at)| (field.name.clone(), self.json(&field.ty, &words[*at as usize..])))
                    .collect()
            }
            Type::Array(..) | Type::Image => {
                heap.array(words[0]).map_or(Json::Null, |array| self.array(words[0], array))
            }
            _ => compiled.program.layout(ty).map_or(Json::Null, |layout| json::decode_at(&layout, words, 0)),
        }
    }

    fn array(&mut self, handle: u32, array: &Array) -> Json {
        let header = &array.header;
        if header.is_stale {
            return "(on the device)".into();
        }
        if self.path.len() == DEEPEST
            || self.path.contains(&handle)
            || !self.admits(handle, array.word_count())
        {
            return LEFT_OUT.into();
        }
        self.path.push(handle);
        let element = header.ty.element_or_self();
        let contents = array.local_words(0, array.word_count());
        let items = contents.chunks(header.stride as usize).map(|item| self.json(&element, item)).collect();
        self.path.pop();

        // Lists within lists, from the last index outwards.
        let rows =
            |items: Vec<Json>, length: &u32| items.chunks(*length.max(&1) as usize).map(Json::from).collect();
        let inner = if header.ty == Type::Image { &[] } else { &header.lengths[1..header.rank.into()] };
        inner.iter().rfold(items, rows).into()
    }
}
