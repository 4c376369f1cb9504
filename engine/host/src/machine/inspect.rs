//! The machine's state as results and as a debugger shows it. Looking never moves anything.

use std::borrow::Cow;

use serde_json::Value as Json;
use warpscope_base::driver::{Output, OutputData, Section};
use warpscope_base::machine::{Frame, Unsent, Variable};
use warpscope_base::memory::BufferId;
use warpscope_base::texture::{Dimension, Format, TextureInfo};
use warpscope_base::value::{SHOWN_ELEMENTS, Value};
use warpscope_base::{json, layout};
use warpscope_script::ir::{GlobalId, Passing, Scalar, Type};

use super::{Call, Host};
use crate::code::Place;
use crate::format;
use crate::heap::{Array, FIELDS};
use crate::layout::wide;
use crate::wgsl::element_of;

const SHOWN_FRAMES: usize = 200;
/// Arrays within arrays that are followed, since they may form a cycle.
const SHOWN_DEPTH: u32 = 3;
/// Values in the JSON of one field, for the same reason.
const JSON_VALUES: u32 = 4 << 20;
const JSON_DEPTH: u32 = 32;

/// Some words of an array's local copy, which is zeros until it is touched.
fn local(array: &Array, start: usize, words: usize) -> Cow<'_, [u32]> {
    array.local().get(start..start + words).map_or_else(|| vec![0; words].into(), Cow::from)
}

impl Host {
    pub(super) fn visible_globals(&self) -> impl Iterator<Item = GlobalId> {
        let program = &self.compiled.program;
        program.global_ids().filter(|id| !program[*id].generated && program[*id].group_shared.is_none())
    }

    /// The device's buffer of the array that a field holds.
    pub fn buffer_of(&self, path: &str) -> Option<BufferId> {
        self.heap.array(self.handle(self.compiled.program.global_named(path)?))?.header.buffer
    }

    pub fn array_of(&self, buffer: BufferId) -> Option<u32> {
        self.heap.handle_of(buffer)
    }

    pub fn unsent(&self, array: u32, words: std::ops::Range<usize>) -> Option<Unsent> {
        self.heap.array(array)?.unsent(words)
    }

    pub(super) fn output(&self, id: GlobalId) -> Output<'_> {
        let (program, field) = (&self.compiled.program, &self.compiled.program[id]);
        let array = self.heap.array(self.handle(id));
        let words = self.compiled.layouts.size(&field.ty) as usize;
        let data = match (
            self.compiled.code.globals[id.0 as usize],
            array,
            program.layout(&element_of(&field.ty)),
        ) {
            (_, Some(array), Some(element)) => {
                let header = &array.header;
                let lengths = if field.ty == Type::Image {
                    &[header.count]
                } else {
                    &header.lengths[..header.rank.into()]
                };
                let ty =
                    lengths.iter().rfold(element, |inner, length| layout::Type::array(inner, Some(*length)));
                Self::data(array, ty, 0, array.word_count())
            }
            (Place::Indirect { plus, .. }, _, Some(ty)) if let Some(fields) = self.heap.array(FIELDS) => {
                Self::data(fields, ty, plus as usize, words)
            }
            (Place::Direct(at), _, Some(ty)) if !field.ty.is_array() => {
                OutputData::Host { ty, words: self.state.memory[at.address(0)..][..words].into() }
            }
            (Place::Direct(at), ..) => {
                OutputData::Json(
                    self.json(&field.ty, &self.state.memory[at.address(0)..], 0, &mut { JSON_VALUES }),
                )
            }
            (Place::Indirect { .. }, ..) => OutputData::Json(Json::Null),
        };
        let texture = array.filter(|it| field.ty == Type::Image && it.header.count > 0).and_then(|it| {
            let format = Format::named("rgba32float")?;
            Some(TextureInfo { dimension: Dimension::D2, format, size: it.header.lengths, levels: 1 })
        });
        // The standard library's workings are shown only when asked for by name.
        let section = match field.ty.is_array() {
            _ if !field.public && self.compiled.library_files.contains(&field.span.file) => Section::Input,
            true => Section::Buffer,
            false => Section::Field,
        };
        Output { name: field.path.clone(), section, texture, data }
    }

    fn data(array: &Array, ty: layout::Type, start: usize, words: usize) -> OutputData<'_> {
        match array.header.buffer {
            Some(buffer) if !array.is_fresh(start..start + words) => {
                OutputData::Device { ty, buffer, words: start as u32..(start + words) as u32 }
            }
            _ => OutputData::Host { ty, words: local(array, start, words) },
        }
    }

    fn json(&self, ty: &Type, words: &[u32], depth: u32, budget: &mut u32) -> Json {
        let program = &self.compiled.program;
        *budget = budget.saturating_sub(1);
        match ty {
            Type::String => self.heap.text(words[0]).into(),
            Type::Scalar(Scalar::Long) => (wide(words) as i64).into(),
            Type::Scalar(Scalar::Ulong) => wide(words).into(),
            Type::Scalar(Scalar::Double) => json::float_json(f64::from_bits(wide(words))),
            Type::Struct(id) => {
                let members = program[*id].fields.iter().zip(self.compiled.layouts.offsets(*id));
                members
                    .map(|(it, at)| {
                        (it.name.clone(), self.json(&it.ty, &words[*at as usize..], depth, budget))
                    })
                    .collect()
            }
            Type::Array(..) | Type::Image => match self.heap.array(words[0]) {
                None => Json::Null,
                Some(array) if array.header.is_stale => "(on the device)".into(),
                Some(_) if depth == JSON_DEPTH || *budget == 0 => "…".into(),
                Some(array) => {
                    let (element, header) = (element_of(ty), &array.header);
                    let contents = local(array, 0, array.word_count());
                    let items = contents
                        .chunks(header.stride as usize)
                        .map(|it| self.json(&element, it, depth + 1, budget));
                    let rows = |items: Vec<Json>, length: &u32| {
                        items.chunks(*length.max(&1) as usize).map(Json::from).collect()
                    };
                    let inner = if *ty == Type::Image { &[] } else { &header.lengths[1..header.rank.into()] };
                    inner.iter().rfold(items.collect(), rows).into()
                }
            },
            _ => program.layout(ty).map_or(Json::Null, |layout| json::decode_at(&layout, words, 0)),
        }
    }

    fn value(&self, ty: &Type, words: &[u32], depth: u32) -> Value {
        let program = &self.compiled.program;
        match ty {
            Type::String => {
                Value::Text(format!("{:?}", self.heap.text(words[0]).chars().take(1000).collect::<String>()))
            }
            Type::Scalar(Scalar::Long | Scalar::Ulong | Scalar::Double) => {
                let text = format::numbers(program, ty, words, "");
                Value::Number { number: text.parse().unwrap_or(f64::NAN), text }
            }
            Type::Struct(id) => {
                let members = program[*id].fields.iter().zip(self.compiled.layouts.offsets(*id));
                let parts = members.map(|(it, at)| {
                    (format!(".{}", it.name), self.value(&it.ty, &words[*at as usize..], depth))
                });
                Value::Composite { parts: parts.collect(), total: program[*id].fields.len() as u32 }
            }
            Type::Array(..) | Type::Image => {
                // A variable that has no value yet may hold any word.
                let Some(array) = self.heap.array(words[0]).filter(|it| it.header.ty == *ty) else {
                    return Value::Text("null".into());
                };
                let (element, total, stride) =
                    (element_of(ty), array.header.count, array.header.stride as usize);
                if array.header.is_stale {
                    return Value::Text(format!("{}[{total}], on the device", program.type_name(&element)));
                }
                let shown = if depth < SHOWN_DEPTH { total.min(SHOWN_ELEMENTS >> (3 * depth)) } else { 0 };
                let part = |index| {
                    (
                        format!("[{index}]"),
                        self.value(&element, &local(array, index * stride, stride), depth + 1),
                    )
                };
                Value::Composite { parts: (0..shown as usize).map(part).collect(), total }
            }
            _ => {
                program.layout(ty).map_or(Value::Text(String::new()), |layout| Value::read(&layout, words, 0))
            }
        }
    }

    /// The value at a word of an array, or of memory if the handle is null.
    fn value_at(&self, ty: &Type, handle: u32, start: usize) -> Value {
        let words = self.compiled.layouts.size(ty) as usize;
        match self.heap.array(handle) {
            Some(array) if array.is_fresh(start..start + words) => {
                self.value(ty, &local(array, start, words), 0)
            }
            Some(_) => Value::Text("on the device".into()),
            None => self.value(ty, &self.state.memory[start..], 0),
        }
    }

    /// The script's fields, for the debugger.
    pub fn globals(&self) -> Vec<Variable> {
        let variable = |id: GlobalId| {
            let field = &self.compiled.program[id];
            let value = match self.compiled.code.globals[id.0 as usize] {
                _ if field.attributes.password => Value::Text("(hidden)".into()),
                Place::Direct(at) => self.value_at(&field.ty, 0, at.address(0)),
                Place::Indirect { plus, .. } => self.value_at(&field.ty, FIELDS, plus as usize),
            };
            Variable { name: field.path.clone(), value }
        };
        self.visible_globals().map(variable).collect()
    }

    pub(super) fn frames(&self) -> Vec<Frame> {
        self.state.calls.iter().rev().take(SHOWN_FRAMES).map(|call| self.frame_of(call)).collect()
    }

    fn frame_of(&self, call: &Call) -> Frame {
        let (function, code) = (&self.compiled.program[call.function], &self.compiled.code);
        let span = code.spans[call.at];
        let mut variables = Vec::new();
        for (index, (local, at)) in
            function.locals.iter().zip(&code.routines[call.function.0 as usize].locals).enumerate()
        {
            let (passing, at) = (function.parameters.get(index), at.address(call.frame));
            let is_declared = local.scope.contains(span) && local.span.end <= span.start;
            if !local.generated && (passing.is_some() || is_declared) {
                let value = match passing {
                    Some(Passing::Reference) => {
                        self.value_at(&local.ty, self.state.memory[at], self.state.memory[at + 1] as usize)
                    }
                    _ => self.value_at(&local.ty, 0, at),
                };
                variables.push(Variable { name: local.name.clone(), value });
            }
        }
        Frame { function: function.path.clone(), span, variables }
    }
}
