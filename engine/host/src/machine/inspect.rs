//! The machine's state as a debugger shows it. Looking never moves anything.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout;
use warpscope_base::machine::{Frame, Region, RegionInfo, Variable};
use warpscope_base::memory::Memory;
use warpscope_base::value::{SHOWN_ELEMENTS, Value};
use warpscope_script::ir::{GlobalId, Local, Passing, Scalar, Type};

use super::{Call, Host};
use crate::array::Array;
use crate::code::Place;
use crate::format;
use crate::heap::FIELDS;

const SHOWN_FRAMES: usize = 200;
/// Arrays within arrays that are followed, since they may form a cycle.
const SHOWN_DEPTH: u32 = 3;

const SHOWN_CHARACTERS: usize = 1000;

/// A local that can be named where its call stands.
struct VisibleLocal<'a> {
    local: &'a Local,
    address: usize,
    is_reference: bool,
}

fn region_of(array: &Array, name: &str, ty: layout::Type) -> RegionInfo {
    RegionInfo {
        region: Region::Buffer(array.header.id),
        name: name.into(),
        bytes: ty.size(),
        ty,
        writable: true,
        texture: None,
    }
}

impl Host {
    pub(super) fn visible_globals(&self) -> impl Iterator<Item = GlobalId> {
        let program = &self.compiled.program;
        program.global_ids().filter(|id| !program[*id].generated && program[*id].group_shared.is_none())
    }

    pub(super) fn named_arrays(&self, with_locals: bool) -> Vec<RegionInfo> {
        let program = &self.compiled.program;
        let mut arrays = Vec::new();
        for id in self.visible_globals().filter(|id| !program[*id].attributes.password) {
            arrays.extend(self.array_region(&program[id].path, &program[id].ty, self.handle(id)));
        }
        if let Some(fields) = self.heap.array(FIELDS).filter(|fields| fields.word_count() > 0) {
            arrays.push(region_of(fields, "", self.compiled.kernels.fields_layout()));
        }
        if !with_locals {
            return arrays;
        }
        for call in self.state.calls.iter().rev().take(SHOWN_FRAMES) {
            for VisibleLocal { local, address, is_reference } in self.visible_locals(call) {
                if !is_reference && let Some(&handle) = self.state.memory.get(address) {
                    arrays.extend(self.array_region(&local.name, &local.ty, handle));
                }
            }
        }
        arrays
    }

    /// `None` for what is no array, is empty, or has no layout in GPU memory.
    fn array_region(&self, name: &str, ty: &Type, handle: u32) -> Option<RegionInfo> {
        let array =
            self.heap.array(handle).filter(|array| array.header.ty == *ty && array.header.count > 0)?;
        let element = self.compiled.program.layout(&ty.element_or_self())?;
        Some(region_of(array, name, layout::Type::array(element, Some(array.header.count))))
    }

    /// `depth` counts the arrays around it.
    fn value(&self, ty: &Type, words: &[u32], depth: u32) -> Value {
        let program = &self.compiled.program;
        match ty {
            Type::String => {
                let shown: String = self.heap.text(words[0]).chars().take(SHOWN_CHARACTERS).collect();
                Value::Text(format!("{shown:?}"))
            }
            Type::Scalar(Scalar::Long | Scalar::Ulong | Scalar::Double) => {
                let text = format::numbers(program, ty, words, "");
                Value::Number { number: text.parse().unwrap_or(f64::NAN), text }
            }
            Type::Struct(id) => {
                let members = program[*id].fields.iter().zip(self.compiled.layouts.offsets(*id));
                let parts = members.map(|(field, offset)| {
                    (format!(".{}", field.name), self.value(&field.ty, &words[*offset as usize..], depth))
                });
                Value::Composite { parts: parts.collect(), total: program[*id].fields.len() as u32 }
            }
            Type::Array(..) | Type::Image => self.array_value(ty, words[0], depth),
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) | Type::Enum(_) => {
                let value = program.layout(ty).map(|layout| Value::read(&layout, words, 0));
                value.or_broken_with("numbers of 32 bits have a layout", || Value::Text(String::new()))
            }
            Type::Void | Type::Unknown => Value::Text(String::new()),
        }
    }

    fn array_value(&self, ty: &Type, handle: u32, depth: u32) -> Value {
        // A variable that has no value yet may hold any word.
        let Some(array) = self.heap.array(handle).filter(|array| array.header.ty == *ty) else {
            return Value::Text("null".into());
        };
        let element = ty.element_or_self();
        let total = array.header.count;
        if array.header.is_stale {
            return Value::Text(format!(
                "{}[{total}], on the device",
                self.compiled.program.type_name(&element)
            ));
        }

        // Each level shows an eighth as many, so that the whole stays small.
        let shown = if depth < SHOWN_DEPTH { total.min(SHOWN_ELEMENTS >> (3 * depth)) } else { 0 };
        let stride = array.header.stride as usize;
        let part = |index| {
            let words = array.local_words(index * stride, stride);
            (format!("[{index}]"), self.value(&element, &words, depth + 1))
        };
        Value::Composite { parts: (0..shown as usize).map(part).collect(), total }
    }

    /// The value at a word of an array, or of memory if the handle is null.
    fn value_at(&self, ty: &Type, handle: u32, start: usize) -> Value {
        let words = self.compiled.layouts.size(ty) as usize;
        match self.heap.array(handle) {
            Some(array) if array.is_fresh(start..start + words) => {
                self.value(ty, &array.local_words(start, words), 0)
            }
            Some(_) => Value::Text("on the device".into()),
            None => self.value(ty, &self.state.memory[start..], 0),
        }
    }

    pub(super) fn field_values(&self, device: &Memory) -> Vec<Variable> {
        let variable = |id: GlobalId| {
            let field = &self.compiled.program[id];
            let value = match self.compiled.code.globals[id.0 as usize] {
                _ if field.attributes.password => Value::Text("(hidden)".into()),
                _ if let Some(value) = self.stale_value(id, device) => value,
                Place::Direct(at) => self.value_at(&field.ty, 0, at.address(0)),
                Place::Indirect { plus, .. } => self.value_at(&field.ty, FIELDS, plus as usize),
            };
            Variable { name: field.path.clone(), value }
        };
        self.visible_globals().map(variable).collect()
    }

    /// A field that a kernel may have written since the CPU last read it.
    fn stale_value(&self, id: GlobalId, device: &Memory) -> Option<Value> {
        let program = &self.compiled.program;
        let field = &program[id];
        let (handle, ty, word) = match self.compiled.code.globals[id.0 as usize] {
            Place::Indirect { plus, .. } => (FIELDS, program.layout(&field.ty)?, plus),
            Place::Direct(_) => (self.handle(id), self.array_region("", &field.ty, self.handle(id))?.ty, 0),
        };
        let array = self.heap.array(handle).filter(|array| array.header.is_stale)?;
        let on_device = &device.buffers.get(&array.header.id)?.words;
        Some(Value::read(&ty, &array.latest(Some(on_device)), word * 4))
    }

    pub(super) fn frames(&self) -> Vec<Frame> {
        self.state.calls.iter().rev().take(SHOWN_FRAMES).map(|call| self.frame_of(call)).collect()
    }

    /// In the order of their declarations.
    fn visible_locals<'a>(&'a self, call: &Call) -> Vec<VisibleLocal<'a>> {
        let function = &self.compiled.program[call.function];
        let span = self.compiled.code.spans[call.at];
        let registers = &self.compiled.code.routines[call.function.0 as usize].locals;
        let mut visible = Vec::new();
        for (index, (local, register)) in function.locals.iter().zip(registers).enumerate() {
            let passing = function.parameters.get(index);
            let is_declared = local.scope.contains(span) && local.span.end <= span.start;
            if !local.generated && (passing.is_some() || is_declared) {
                let is_reference = passing == Some(&Passing::Reference);
                visible.push(VisibleLocal { local, address: register.address(call.frame), is_reference });
            }
        }
        visible
    }

    fn frame_of(&self, call: &Call) -> Frame {
        let variable = |VisibleLocal { local, address, is_reference }| {
            let value = if is_reference {
                self.value_at(&local.ty, self.state.memory[address], self.state.memory[address + 1] as usize)
            } else {
                self.value_at(&local.ty, 0, address)
            };
            Variable { name: local.name.clone(), value }
        };
        Frame {
            function: self.compiled.program[call.function].path.clone(),
            span: self.compiled.code.spans[call.at],
            variables: self.visible_locals(call).into_iter().map(variable).collect(),
        }
    }
}
