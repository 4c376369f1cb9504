//! A value on its way into the machine, before its strings and arrays have handles.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::json_text::{JsonText, Member};
use warpscope_base::words::suggest;
use warpscope_script::ir::{StructId, StructKind, Type};

use super::Host;
use crate::compiled::Compiled;
use crate::small;

pub struct Datum {
    words: Vec<u32>,
    /// Each with the word that takes its handle.
    objects: Vec<(usize, Object)>,
}

enum Object {
    Text(Rc<str>),
    Array { ty: Type, lengths: Vec<u32>, contents: Datum },
}

impl Datum {
    pub fn plain(words: Vec<u32>) -> Self {
        Self { words, objects: Vec::new() }
    }

    pub fn array(ty: &Type, lengths: Vec<u32>, contents: Self) -> Self {
        Self { words: vec![0], objects: vec![(0, Object::Array { ty: ty.clone(), lengths, contents })] }
    }

    /// A `List<T>`, from a datum that holds the array of its items.
    pub fn list(compiled: &Compiled, ty: &Type, mut items: Self, count: u32) -> Self {
        items.words.resize(compiled.layouts.stride(&ty.element_or_self()) as usize, 0);
        items.words[1] = count;
        Self::array(ty, vec![1], items)
    }

    /// Puts another datum's words and objects in it, from word `at`.
    fn insert(&mut self, at: usize, other: Self) {
        self.words[at..at + other.words.len()].copy_from_slice(&other.words);
        self.objects.extend(other.objects.into_iter().map(|(word, object)| (at + word, object)));
    }

    /// The fields of an object, and the words of those that the JSON gives.
    pub fn of_object(
        compiled: &Compiled,
        class: StructId,
        value: JsonText,
        path: &str,
    ) -> Result<(Self, Vec<Range<usize>>), String> {
        let mut datum = Self::plain(vec![0; compiled.layouts.stride(&Type::Struct(class)) as usize]);
        let given = datum.put_members(compiled, class, value, 0, &|| path.into())?;
        Ok((datum, given))
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |(_, object): &(usize, Object)| match object {
            Object::Text(text) => text.len() as u64,
            Object::Array { contents, .. } => contents.bytes(),
        };
        self.words.len() as u64 * 4 + self.objects.iter().map(bytes).sum::<u64>()
    }

    pub fn from_json(compiled: &Compiled, ty: &Type, value: JsonText, path: &str) -> Result<Self, String> {
        let mut datum = Self::plain(vec![0; compiled.layouts.size(ty) as usize]);
        datum.put(compiled, ty, value, 0, &|| path.into())?;
        Ok(datum)
    }

    /// Writes a value from word `at`. `path` names it for a message, and is called only for one.
    fn put(
        &mut self,
        compiled: &Compiled,
        ty: &Type,
        value: JsonText,
        at: usize,
        path: &dyn Fn() -> String,
    ) -> Result<(), String> {
        let program = &compiled.program;
        let needs = |what: &str| {
            format!("`{}` is `{}` and needs {what}, not {}", path(), program.type_name(ty), value.describe())
        };
        match ty {
            Type::String | Type::Array(..) | Type::Image if value.is_null() => {}
            Type::String => {
                let text = match value.scalar() {
                    Json::String(text) => text,
                    Json::Null => return Err(needs("text")),
                    // The command line cannot tell `name=12` from a number.
                    other => other.to_string(),
                };
                self.objects.push((at, Object::Text(text.into())));
            }
            Type::Array(..)
                if let Some(item) = program.list_item(ty)
                    && !is_whole_list(compiled, &item, value) =>
            {
                if !value.is_list() {
                    return Err(needs("a list"));
                }
                let mut items = Self::plain(vec![0]);
                items.put(compiled, &Type::array(item), value, 0, path)?;
                self.insert(at, Self::list(compiled, ty, items, value.items().count() as u32));
            }
            Type::Array(..)
                if let Some(class) = program.class_of(ty)
                    && !is_whole_object(value) =>
            {
                if !value.is_object() {
                    return Err(needs("an object"));
                }
                let (fields, _) = Self::of_object(compiled, class, value, &path())?;
                self.insert(at, Self::array(ty, vec![1], fields));
            }
            Type::Array(element, rank) => {
                let shape = if *rank == 1 { "a list" } else { "lists of equal lengths, one inside another" };
                let (lengths, rows) = innermost_lists(value, *rank).ok_or_else(|| needs(shape))?;
                let stride = compiled.layouts.stride(element) as usize;
                let count = lengths.iter().map(|length| *length as usize).product::<usize>();
                let mut contents = Self::plain(vec![0; count * stride]);
                for (index, item) in rows.into_iter().flat_map(JsonText::items).enumerate() {
                    contents
                        .put(compiled, element, item, index * stride, &|| format!("{}[{index}]", path()))?;
                }
                if let Type::Small(small) = **element {
                    contents.words = small::pack_all(small, &contents.words);
                }
                self.objects.push((at, Object::Array { ty: ty.clone(), lengths, contents }));
            }
            // Within a struct or an array, one is printed as the struct that it is.
            Type::Struct(id)
                if program[*id].kind == StructKind::Nullable && value.get("HasValue").is_none() =>
            {
                if !value.is_null() {
                    self.words[at] = 1;
                    let at = at + compiled.layouts.offsets(*id)[1] as usize;
                    self.put(compiled, &program[*id].fields[1].ty, value, at, path)?;
                }
            }
            Type::Struct(id) if value.is_object() => {
                self.put_members(compiled, *id, value, at, path)?;
            }
            Type::Struct(_) => return Err(needs("an object")),
            Type::Small(small) => {
                let bits = json::scalar_bits(small.packed(), &value.scalar()).map_err(needs)?;
                self.words[at] = small::unpack(*small, bits as u32, 0);
            }
            Type::Scalar(scalar) => {
                let bits = json::scalar_bits(scalar.layout(), &value.scalar()).map_err(needs)?;
                let words = compiled.layouts.size(ty) as usize;
                self.words[at..at + words].copy_from_slice(&[bits as u32, (bits >> 32) as u32][..words]);
            }
            _ => {
                let layout = program.layout(ty).ok_or_else(|| needs("a picture file"))?;
                json::encode_text_at(&layout, value, &mut self.words, at as u32 * 4)
                    .map_err(|mismatch| mismatch.message(&path()))?;
            }
        }
        Ok(())
    }

    /// Gives the words of each member that it wrote.
    fn put_members(
        &mut self,
        compiled: &Compiled,
        id: StructId,
        value: JsonText,
        at: usize,
        path: &dyn Fn() -> String,
    ) -> Result<Vec<Range<usize>>, String> {
        let fields = &compiled.program[id].fields;
        let mut written = Vec::new();
        for Member { key, value, .. } in value.members() {
            let index = fields.iter().position(|field| field.name == key).ok_or_else(|| {
                let advice = suggest(&key, fields.iter().map(|field| field.name.as_str()));
                format!("`{}` has no member `{key}`: {advice}", path())
            })?;
            let ty = &fields[index].ty;
            let at = at + compiled.layouts.offsets(id)[index] as usize;
            self.put(compiled, ty, value, at, &|| format!("{}.{key}", path()))?;
            written.push(at..at + compiled.layouts.size(ty) as usize);
        }
        Ok(written)
    }
}

/// Whether it is `[{…}]`, as results print an object.
fn is_whole_object(value: JsonText) -> bool {
    value.is_list() && value.items().count() == 1 && value.items().all(|item| item.is_object())
}

/// Whether it is a list as results print one, `[{"items": […], "Count": 2}]`, and not a list of one such item.
fn is_whole_list(compiled: &Compiled, item: &Type, value: JsonText) -> bool {
    let program = &compiled.program;
    let of_item = if let Type::Struct(id) = item { Some(*id) } else { program.class_of(item) };
    let has_items = |id: StructId| {
        program[id].kind != StructKind::List && program[id].fields.iter().any(|field| field.name == "items")
    };
    is_whole_object(value)
        && value.items().all(|whole| whole.get("items").is_some())
        && !of_item.is_some_and(has_items)
}

/// The length along each axis, and the lists of the last. `None` unless all along an axis are lists of one length.
fn innermost_lists(value: JsonText<'_>, rank: u8) -> Option<(Vec<u32>, Vec<JsonText<'_>>)> {
    let mut lengths = Vec::new();
    let mut lists = vec![value];
    for axis in 0..rank {
        if axis > 0 {
            lists = lists.into_iter().flat_map(JsonText::items).collect();
        }
        let mut counts = lists.iter().map(|list| list.is_list().then(|| list.items().count()));
        // Inside an empty list there are none to measure.
        let length = counts.next().unwrap_or(Some(0))?;
        if !counts.all(|count| count == Some(length)) {
            return None;
        }
        lengths.push(length as u32);
    }
    Some((lengths, lists))
}

impl Host {
    /// The datum's words, with its objects made.
    pub(super) fn materialize<'d>(&mut self, datum: &'d Datum) -> Cow<'d, [u32]> {
        let mut words = Cow::from(&datum.words);
        for (at, object) in &datum.objects {
            words.to_mut()[*at] = match object {
                Object::Text(text) => self.heap.add_text(text.clone()),
                Object::Array { ty, lengths, contents } => {
                    let handle = self.heap.add_array(self.blank_array(ty, lengths));
                    let contents = self.materialize(contents);
                    self.give_words(handle, 0, &contents);
                    handle
                }
            };
        }
        words
    }
}
