//! A script's fields as the results of a run.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use warpscope_base::driver::{Fate, InputFile, Output, OutputData, Section};

use warpscope_base::{json, layout};
use warpscope_script::ir::{GlobalId, StructKind, Type};

use super::Host;
use super::host_calls::texture_of;
use crate::array::{Array, Location};
use crate::code::Place;
use crate::heap::FIELDS;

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
            texture: self.heap.array(self.handle(id)).and_then(|image| texture_of(&image.header)),
            data: self.output_data(id),
            file: self.input_file(id),
        }
    }

    /// The items of a field that holds a `List<T>` of plain values, as an array named `field[]`.
    pub(super) fn list_output(&self, id: GlobalId) -> Option<Output<'_>> {
        let program = &self.compiled.program;
        let element = program.element_layout(&program.list_item(&program[id].ty)?)?;
        let (items, count) = self.list_contents(self.handle(id))?;
        let words = items.header.words_of(0..(count * items.header.stride) as usize).len();
        let data = Self::data(items, layout::Type::array(element, Some(count)), 0, words);
        Some(Output {
            name: format!("{}[]", program[id].path),
            section: Section::Input,
            texture: None,
            data,
            file: None,
        })
    }

    /// Words, where the field has a layout in GPU memory, and otherwise JSON.
    fn output_data(&self, id: GlobalId) -> OutputData<'_> {
        let program = &self.compiled.program;
        let ty = &program[id].ty;
        if let Some(array) = self.heap.array(self.handle(id))
            && let Some(element) = program.element_layout(&array.header.ty.element_or_self())
            // A packed row need not start at a word, and a row of a layout must.
            && (array.header.packed.is_none() || array.header.rank == 1)
        {
            let header = &array.header;
            // An image is one row of pixels here; its texture gives it its shape.
            let lengths =
                if *ty == Type::Image { &[header.count] } else { &header.lengths[..header.rank.into()] };
            let nested =
                lengths.iter().rfold(element, |inner, length| layout::Type::array(inner, Some(*length)));
            return Self::data(array, nested, 0, array.word_count());
        }

        let size = self.compiled.layouts.size(ty) as usize;

        let layout = program.layout(ty).filter(|_| program.kind_of(ty) != Some(StructKind::Nullable));
        match (self.compiled.code.globals[id.0 as usize], layout) {
            (Place::Indirect { plus, .. }, Some(layout)) if let Some(fields) = self.heap.array(FIELDS) => {
                Self::data(fields, layout, plus as usize, size)
            }
            (_, Some(layout)) => OutputData::Host { ty: layout, words: self.field_words(id).into() },
            (_, None) => OutputData::Json(Printer::new(self).json(ty, &self.field_words(id))),
        }
    }

    /// Queues the reading of what fields that are printed as JSON lead to, where the device has the fresh copy. It counts as no
    /// transfer. Says whether there is any.
    pub fn fetch_results(&mut self) -> bool {
        let is_json = |id: &GlobalId| matches!(self.output_data(*id), OutputData::Json(_));

        let has_stale_arrays = !self.heap.handles(|array| array.header.is_stale).is_empty();
        let fields = self.visible_globals().filter(|id| has_stale_arrays && is_json(id));
        let roots: Vec<u32> = fields.flat_map(|id| self.field_words(id)).collect();
        let stale = self.heap.stale_from(&roots);
        self.state.wanted.extend(stale.into_iter().map(|handle| (handle, None)));
        !self.state.wanted.is_empty()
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
            Type::Struct(id) if compiled.program[*id].kind == StructKind::Nullable => {
                let at = compiled.layouts.offsets(*id)[1] as usize;
                if words[0] == 0 {
                    Json::Null
                } else {
                    self.json(&compiled.program[*id].fields[1].ty, &words[at..])
                }
            }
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
        let contents = array.cells_in(array.local(), 0..array.cell_count());
        let items = contents.chunks(header.stride as usize).map(|item| self.json(&element, item)).collect();
        self.path.pop();

        // Lists within lists, from the last index outwards.
        let rows =
            |items: Vec<Json>, length: &u32| items.chunks(*length.max(&1) as usize).map(Json::from).collect();
        let inner = if header.ty == Type::Image { &[] } else { &header.lengths[1..header.rank.into()] };
        inner.iter().rfold(items, rows).into()
    }
}
