//! Declares the variable behind each piece of shared memory, the first time that a kernel reaches it.

use warpscope_base::layout;
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_script::ir::{GlobalId, Type};

use super::module::{Form, Section};
use super::text::OWN_NAME;
use super::value::{Steadiness, Value};
use super::{Bound, Emitter, Memory, Origin, Parameter, Source, describe, element_of, names};

impl Emitter<'_, '_> {
    pub(super) fn form(&self, memory: Memory) -> Form {
        if self.usage.memory.get(&memory).is_some_and(|it| it.atomic) { Form::Atomic } else { Form::Stored }
    }

    pub(super) fn is_written(&self, memory: Memory) -> bool {
        self.usage.memory.get(&memory).is_some_and(|it| it.written)
    }

    /// The text that names a memory as a whole.
    pub(super) fn variable(&mut self, memory: Memory) -> String {
        if let Some(text) = self.variables.get(&memory) {
            return text.clone();
        }
        self.usage.memory.entry(memory).or_default();
        let text = match memory {
            Memory::Array(source) => self.packed_array(source).unwrap_or_else(|| self.array_variable(source)),
            Memory::Field(id) => self.field_variable(id),
            Memory::Shared(id) => self.shared_variable(id),
        };
        self.variables.insert(memory, text.clone());
        text
    }

    pub(super) fn bind(
        &mut self,
        bound: Bound,
        wanted: &str,
        mark: &str,
        ty: &str,
        writable: bool,
    ) -> String {
        let (name, binding) = self.module.storage(&format!("{bound:?}"), wanted, mark, ty, writable);
        if self.bindings.iter().all(|(_, it)| *it != bound) {
            self.bindings.push((Slot { group: 0, binding, kind: SlotKind::Storage { writable } }, bound));
        }
        name
    }

    fn array_layout(&self, element: &Type, length: Option<u32>) -> Option<layout::Type> {
        self.program.layout(element).map(|it| layout::Type::array(it, length))
    }

    fn array_variable(&mut self, source: Source) -> String {
        let (name, ty) = describe(self.program, self.kernel, source);
        let (memory, element) = (Memory::Array(source), element_of(ty));
        let text = format!("array<{}>", self.module.element_text(&element, self.form(memory)));
        let mark = self.module.show(name, self.array_layout(&element, None));
        self.bind(Bound::Array(source), name, &mark, &text, self.is_written(memory))
    }

    fn packed_array(&mut self, source: Source) -> Option<String> {
        let position = |pack: &Vec<(Source, u32)>| pack.iter().position(|(it, _)| *it == source);
        let variant = self.variant;
        let (index, member) =
            variant.packs.iter().enumerate().find_map(|(at, it)| Some((at, position(it)?)))?;
        let pack = &variant.packs[index];
        let described: Vec<_> = pack.iter().map(|(it, _)| describe(self.program, self.kernel, *it)).collect();
        let members = names::members(described.iter().map(|it| it.0));
        let (mut text, mut layouts) = (format!("struct {OWN_NAME} {{\n"), Vec::new());
        for (((source, length), (name, ty)), member) in pack.iter().zip(described).zip(&members) {
            let (element, form) = (element_of(ty), self.form(Memory::Array(*source)));
            let (align, element_text) =
                (self.module.alignment(&element, form), self.module.element_text(&element, form));
            text += &format!("{align}{member}: array<{element_text}, {length}>,\n");
            layouts.extend(self.array_layout(&element, Some(*length)).map(|it| (name.to_owned(), it)));
        }
        let ty = self.module.declare(Section::Types, "Arrays", &(text + "}"));
        let mark = self.module.show("", Some(layout::Type::structure("Arrays", layouts)));
        let writable = pack.iter().any(|(it, _)| self.is_written(Memory::Array(*it)));
        Some(format!("{}.{}", self.bind(Bound::Pack(index), "arrays", &mark, &ty, writable), members[member]))
    }

    fn field_variable(&mut self, id: GlobalId) -> String {
        let (program, fields) = (self.program, self.context.device_fields);
        let member =
            |id: &GlobalId| (program[*id].path.as_str(), &program[*id].ty, self.form(Memory::Field(*id)));
        let members: Vec<_> = fields.iter().map(member).collect();
        let ty = self.module.structure("Fields", &members);
        let mark = self.module.show("", Some(crate::compiled::fields_layout(program, fields)));
        let writable = fields.iter().any(|id| self.is_written(Memory::Field(*id)));
        let name =
            fields.iter().zip(names::members(members.iter().map(|it| it.0))).find(|(it, _)| **it == id);
        format!(
            "{}.{}",
            self.bind(Bound::Fields, "fields", &mark, &ty, writable),
            name.unwrap_or((&id, String::new())).1
        )
    }

    fn shared_variable(&mut self, id: GlobalId) -> String {
        let (global, form) = (&self.program[id], self.form(Memory::Shared(id)));
        let (ty, layout) = match global.ty.element() {
            Some((element, _)) => (
                format!(
                    "array<{}, {}>",
                    self.module.element_text(&element, form),
                    global.group_shared.unwrap_or(1)
                ),
                self.array_layout(&element, global.group_shared),
            ),
            None => (self.module.type_text(&global.ty, form), self.program.layout(&global.ty)),
        };
        let mark = self.module.show(&global.path, layout);
        self.module.declare(
            Section::Variables,
            &global.path,
            &format!("var<workgroup> {mark}{OWN_NAME}: {ty};"),
        )
    }

    /// A whole member of the uniform.
    pub(super) fn parameter(&mut self, origin: Origin, ty: Type, name: &str) -> Value {
        Value::name(
            self.module.parameter(Parameter { origin, word: 0, ty, name: name.into() }),
            Steadiness::Steady,
        )
    }

    /// An `i32`. It comes from the uniform, since a buffer cannot be empty and an array can.
    pub(super) fn length(&mut self, array: Memory, dimension: Option<u8>) -> Value {
        let Memory::Array(source) = array else {
            let length = self.fixed_length(array).unwrap_or(0);
            return Value::constant(length.to_string(), length.into());
        };
        self.usage.measured.insert(source);
        let name = match (describe(self.program, self.kernel, source), dimension) {
            ((name, Type::Image), Some(0)) => format!("{name}_width"),
            ((name, Type::Image), Some(_)) => format!("{name}_height"),
            ((name, _), Some(dimension)) => format!("{name}_length{dimension}"),
            ((name, _), None) => format!("{name}_length"),
        };
        self.parameter(Origin::Length(source, dimension), Type::INT, &name)
    }

    /// The length that a WGSL compiler knows.
    pub(super) fn fixed_length(&self, array: Memory) -> Option<u32> {
        match array {
            Memory::Shared(id) => self.program[id].group_shared,
            Memory::Array(source) => {
                self.variant.packs.iter().flatten().find(|it| it.0 == source).map(|it| it.1)
            }
            Memory::Field(_) => None,
        }
    }
}
