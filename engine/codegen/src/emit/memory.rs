//! Declares the variable behind each piece of shared memory, the first time that a kernel reaches it.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout;
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_script::ir::{GlobalId, StandIn, Type};

use super::Emitter;
use crate::interface::fields_layout;
use crate::module::{Form, Member, Section};
use crate::text::OWN_NAME;
use crate::value::{Value, Volatility};
use crate::{Bound, Memory, Origin, Parameter, Source, names};

impl Emitter<'_, '_> {
    pub(super) fn form(&self, memory: Memory) -> Form {
        if self.usage.memory.get(&memory).is_some_and(|access| access.atomic) {
            Form::Atomic
        } else {
            Form::Stored
        }
    }

    pub(super) fn is_written(&self, memory: Memory) -> bool {
        self.usage.memory.get(&memory).is_some_and(|access| access.written)
    }

    /// Whether a memory lies in a `read_write` binding: it is written, or shares its binding with what is.
    pub(super) fn is_writable(&self, memory: Memory) -> bool {
        match memory {
            Memory::Array(source) => {
                let source = self.variant.aliases.get(&source).copied().unwrap_or(source);
                match self.variant.place_in_packs(source) {
                    Some((index, _)) => self.variant.packs[index]
                        .iter()
                        .any(|(member, _)| self.is_written(Memory::Array(*member))),
                    None => self.is_written(Memory::Array(source)),
                }
            }
            Memory::Field(id) | Memory::Shared(id) | Memory::Thread(id) => {
                let fields = self.context.device_fields;
                fields.contains(&id) && fields.iter().any(|field| self.is_written(Memory::Field(*field)))
            }
        }
    }

    /// The text that names a memory as a whole.
    pub(super) fn variable(&mut self, memory: Memory) -> String {
        if let Some(text) = self.variables.get(&memory) {
            return text.clone();
        }
        self.usage.memory.entry(memory).or_default();
        let text = match memory {
            Memory::Array(source) => match self.variant.place_in_packs(source) {
                Some((pack, member)) => self.packed_array(pack, member),
                None => self.array_variable(source),
            },
            Memory::Field(id) => self.field_variable(id),
            Memory::Shared(id) => self.own_variable(id, memory, "workgroup"),
            Memory::Thread(id) => self.own_variable(id, memory, "private"),
        };
        self.variables.insert(memory, text.clone());
        text
    }

    /// Declares a storage variable, and notes what a launch must bind to it.
    pub(super) fn bind(
        &mut self,
        bound: Bound,
        wanted: &str,
        mark: &str,
        ty: &str,
        writable: bool,
    ) -> String {
        let (name, binding) = self.module.storage(&format!("{bound:?}"), wanted, mark, ty, writable);
        if self.bindings.iter().all(|(_, earlier)| *earlier != bound) {
            self.bindings.push((Slot { group: 0, binding, kind: SlotKind::Storage { writable } }, bound));
        }
        name
    }

    fn array_layout(&self, element: &Type, length: Option<u32>) -> layout::Type {
        layout::Type::array(self.program.gpu_layout(element), length)
    }

    fn array_variable(&mut self, source: Source) -> String {
        let name = source.name(self.program, self.kernel);
        let element = source.stored_element(self.program, self.kernel);
        let memory = Memory::Array(source);
        let ty = format!("array<{}>", self.module.element_text(&element, self.form(memory)));
        let mark = self.module.show(name, Some(self.array_layout(&element, None)));
        self.bind(Bound::Array(source), name, &mark, &ty, self.is_written(memory))
    }

    fn packed_array(&mut self, index: usize, member: usize) -> String {
        let program = self.program;
        let kernel = self.kernel;
        let pack = &self.variant.packs[index];
        let names = names::members(pack.iter().map(|(source, _)| source.name(program, kernel)));

        let mut text = format!("struct {OWN_NAME} {{\n");
        let mut layouts = Vec::new();
        for (&(source, length), name) in pack.iter().zip(&names) {
            let element = source.stored_element(program, kernel);
            let form = self.form(Memory::Array(source));
            let align = self.module.alignment(&element, form);
            text +=
                &format!("{align}{name}: array<{}, {length}>,\n", self.module.element_text(&element, form));
            let layout = self.array_layout(&element, Some(length));
            layouts.push((source.name(program, kernel).to_owned(), layout));
        }

        let ty = self.module.declare(Section::Types, "Arrays", &(text + "}"));
        let mark = self.module.show("", Some(layout::Type::structure("Arrays", layouts)));
        let (source, _) = pack[member];
        let writable = self.is_writable(Memory::Array(source));
        format!("{}.{}", self.bind(Bound::Pack(index), "arrays", &mark, &ty, writable), names[member])
    }

    fn field_variable(&mut self, id: GlobalId) -> String {
        let program = self.program;
        let fields = self.context.device_fields;
        let member = |&field: &GlobalId| Member {
            name: &program[field].path,
            ty: &program[field].ty,
            form: self.form(Memory::Field(field)),
        };
        let members: Vec<Member> = fields.iter().map(member).collect();
        let ty = self.module.structure("Fields", &members);
        let mark = self.module.show("", Some(fields_layout(program, fields)));
        let variable = self.bind(Bound::Fields, "fields", &mark, &ty, self.is_writable(Memory::Field(id)));

        let names = names::members(members.iter().map(|member| member.name));
        let name = fields.iter().zip(names).find(|(field, _)| **field == id).map(|(_, name)| name);
        format!("{variable}.{}", name.or_broken("a field in memory is one that kernels write"))
    }

    /// One that is not bound.
    fn own_variable(&mut self, id: GlobalId, memory: Memory, space: &str) -> String {
        let global = &self.program[id];
        let form = self.form(memory);
        let (ty, layout) = match global.ty.element() {
            Some((element, _)) => {
                let length = self.fixed_length(memory).or_broken("an array that is not bound has a length");
                let ty = format!("array<{}, {length}>", self.module.element_text(&element, form));
                (ty, self.array_layout(&element, Some(length)))
            }
            None => (self.module.type_text(&global.ty, form), self.program.gpu_layout(&global.ty)),
        };
        let mark = self.module.show(&global.path, Some(layout));
        let text = format!("var<{space}> {mark}{OWN_NAME}: {ty};");
        self.module.declare_as(&format!("{id:?}"), Section::Variables, &global.path, &text)
    }

    /// A whole member of the uniform.
    pub(super) fn parameter(&mut self, origin: Origin, ty: Type, name: &str) -> Value {
        Value::name(self.module.parameter(Parameter::whole(origin, &ty, name)), Volatility::Stable)
    }

    /// An `i32`. It comes from the uniform, since a buffer cannot be empty and an array can.
    pub(super) fn length(&mut self, array: Memory, dimension: Option<u8>) -> Value {
        let Memory::Array(source) = array else {
            let count = self.fixed_length(array).or_broken("an array that is not bound has a length");
            let row = if let Memory::Shared(id) = array { self.program[id].shared_row } else { None };
            let length = match (dimension, row) {
                (Some(0), Some(row)) => count / row,
                (Some(_), Some(row)) => row,
                _ => count,
            };
            return Value::constant(length.to_string(), length.into());
        };
        self.usage.measured.insert(source);
        let name = source.name(self.program, self.kernel);
        let name = match (source.ty(self.program, self.kernel), dimension) {
            (Type::Image, Some(0)) => format!("{name}_width"),
            (Type::Image, Some(_)) => format!("{name}_height"),
            (_, Some(dimension)) => format!("{name}_length{dimension}"),
            (_, None) => format!("{name}_length"),
        };
        self.parameter(Origin::Length(source, dimension), Type::INT, &name)
    }

    /// The length that a WGSL compiler knows.
    pub(super) fn fixed_length(&self, array: Memory) -> Option<u32> {
        match array {
            Memory::Shared(id) => self.program[id].group_shared,
            Memory::Array(source) => {
                let (pack, member) = self.variant.place_in_packs(source)?;
                let (_, length) = self.variant.packs[pack][member];
                Some(length)
            }
            Memory::Thread(id) if let Some(StandIn::Thread(length)) = self.program[id].stands_for => {
                Some(length)
            }
            Memory::Thread(_) | Memory::Field(_) => None,
        }
    }
}
