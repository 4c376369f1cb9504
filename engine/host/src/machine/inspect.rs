//! The machine's state as a debugger shows it. Looking never moves anything.

use std::borrow::Cow;

use warpscope_base::machine::{Frame, Variable};
use warpscope_base::memory::Memory;
use warpscope_base::value::{SHOWN_ELEMENTS, Value};
use warpscope_script::ir::{GlobalId, Local, Passing, Scalar, Stmt, StructId, StructKind, Type};

use super::{Call, Host};
use crate::array::Array;
use crate::code::Place;
use crate::format;
use crate::heap::FIELDS;

const SHOWN_FRAMES: usize = 200;
/// Arrays within arrays, and objects within objects, that are followed: they may form a cycle.
const SHOWN_ARRAYS: u32 = 3;
const SHOWN_OBJECTS: u32 = 4;
/// Of one variable.
const SHOWN_REFERENCES: u32 = 1024;

const SHOWN_CHARACTERS: usize = 1000;

/// A local that can be named where its call stands.
struct VisibleLocal<'a> {
    local: &'a Local,
    address: usize,
    is_reference: bool,
}

/// What a value lies within.
#[derive(Clone, Copy, Default)]
struct Depth {
    arrays: u32,
    objects: u32,
}

/// Makes the value of one variable.
struct Viewer<'a> {
    host: &'a Host,
    device: &'a Memory,
    references_left: u32,
}

impl<'a> Viewer<'a> {
    fn new(host: &'a Host, device: &'a Memory) -> Self {
        Self { host, device, references_left: SHOWN_REFERENCES }
    }

    /// The value at a cell of an array, or of memory if the handle is null.
    fn value_at(&mut self, ty: &Type, handle: u32, start: usize) -> Value {
        let Some(array) = self.host.heap.array(handle) else {
            return self.value(ty, &self.host.state.memory[start..], Depth::default());
        };
        match self.latest(array) {
            Some(words) => {
                let cells =
                    array.cells_in(&words, start..start + self.host.compiled.layouts.size(ty) as usize);
                self.value(ty, &cells, Depth::default())
            }
            None => Value::Text("on the device".into()),
        }
    }

    /// `None` if only a GPU has them.
    fn latest(&self, array: &'a Array) -> Option<Cow<'a, [u32]>> {
        if array.header.is_stale {
            Some(array.latest(Some(array.on_device(self.device)?)))
        } else {
            Some(array.local().into())
        }
    }

    fn value(&mut self, ty: &Type, words: &[u32], depth: Depth) -> Value {
        let program = &self.host.compiled.program;
        match ty {
            Type::String => {
                let shown: String = self.host.heap.text(words[0]).chars().take(SHOWN_CHARACTERS).collect();
                Value::Text(format!("{shown:?}"))
            }
            Type::Scalar(Scalar::Long | Scalar::Ulong | Scalar::Double) => {
                let text = format::numbers(program, ty, words, "");
                Value::Number { number: text.parse().unwrap_or(f64::NAN), text }
            }
            Type::Struct(id) => self.fields(*id, words, depth),
            Type::Array(..) | Type::Image => self.reference(ty, words, depth),
            Type::Inline(..)
            | Type::Scalar(_)
            | Type::Small(_)
            | Type::Vector(..)
            | Type::Matrix(..)
            | Type::Enum(_) => Value::read(&program.gpu_layout(ty), words, 0),
            Type::Void | Type::Unknown => Value::Text(String::new()),
        }
    }

    fn fields(&mut self, id: StructId, words: &[u32], depth: Depth) -> Value {
        let declared = &self.host.compiled.program[id];
        let offsets = self.host.compiled.layouts.offsets(id);
        let mut field =
            |index: usize| self.value(&declared.fields[index].ty, &words[offsets[index] as usize..], depth);
        match declared.kind {
            StructKind::Nullable if words[0] == 0 => Value::Text("null".into()),
            StructKind::Nullable => field(1),
            StructKind::Box => field(0),
            StructKind::List | StructKind::Slice => {
                let (first, count) =
                    if declared.kind == StructKind::List { (0, words[1]) } else { (words[1], words[2]) };
                match self.host.referent(&declared.fields[0].ty, words) {
                    Some(items) => self.elements(
                        items,
                        first,
                        count.min(items.header.count.saturating_sub(first)),
                        depth,
                    ),
                    None => Value::Composite { parts: Vec::new(), total: 0, home: None },
                }
            }
            StructKind::Declared | StructKind::Tuple | StructKind::Object => {
                let parts = declared
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(index, own)| (format!(".{}", own.name), field(index)));
                Value::Composite { parts: parts.collect(), total: declared.fields.len() as u32, home: None }
            }
        }
    }

    fn reference(&mut self, ty: &Type, words: &[u32], depth: Depth) -> Value {
        let program = &self.host.compiled.program;
        let Some(array) = self.host.referent(ty, words) else { return Value::Text("null".into()) };
        self.references_left = self.references_left.saturating_sub(1);
        let Some(class) = program.class_of(&array.header.ty) else {
            return self.elements(array, 0, array.header.count, depth);
        };
        let has_room = depth.objects < SHOWN_OBJECTS && self.references_left > 0;
        match self.latest(array) {
            Some(words) if has_room => {
                let depth = Depth { objects: depth.objects + 1, ..depth };
                let mut value = self.fields(class, &array.cells_in(&words, 0..array.cell_count()), depth);
                if let Value::Composite { home, .. } = &mut value
                    && program[class].kind == StructKind::Object
                {
                    *home = Some(array.header.id);
                }
                value
            }
            _ => Value::Text(format!("{} {{…}}", program[class].name)),
        }
    }

    fn elements(&mut self, array: &'a Array, first: u32, total: u32, depth: Depth) -> Value {
        let element = array.header.ty.element_or_self();
        let Some(words) = self.latest(array) else {
            return Value::Text(format!(
                "{}[{total}], on the device",
                self.host.compiled.program.type_name(&element)
            ));
        };
        // Each level shows an eighth as many, so that the whole stays small.
        let is_shown = depth.arrays < SHOWN_ARRAYS && self.references_left > 0;
        let shown = if is_shown { total.min(SHOWN_ELEMENTS >> (3 * depth.arrays)) } else { 0 };
        let stride = array.header.stride as usize;
        let part = |index: u32| {
            let start = (first + index) as usize * stride;
            let cells = array.cells_in(&words, start..start + stride);
            (format!("[{index}]"), self.value(&element, &cells, Depth { arrays: depth.arrays + 1, ..depth }))
        };
        // A span that starts further on has other indices than its array.
        let home = (first == 0).then_some(array.header.id);
        Value::Composite { parts: (0..shown).map(part).collect(), total, home }
    }
}

impl Host {
    pub(super) fn field_values(&self, device: &Memory) -> Vec<Variable> {
        let variable = |id: GlobalId| {
            let field = &self.compiled.program[id];
            let mut viewer = Viewer::new(self, device);
            let value = match self.compiled.code.globals[id.0 as usize] {
                _ if field.attributes.password => Value::Text("(hidden)".into()),
                Place::Direct(at) => viewer.value_at(&field.ty, 0, at.address(0)),
                Place::Indirect { plus, .. } => viewer.value_at(&field.ty, FIELDS, plus as usize),
            };
            Variable { name: field.path.clone(), value }
        };
        self.visible_globals().map(variable).collect()
    }

    /// What a handle in a kernel's variable leads to.
    pub(super) fn value_of_handle(&self, handle: u32, device: &Memory) -> Value {
        let ty = self.heap.array(handle).map_or(Type::Image, |array| array.header.ty.clone());
        Viewer::new(self, device).reference(&ty, &[handle], Depth::default())
    }

    /// Innermost first, without those of the system library and of the compiler's own making.
    fn shown_calls(&self) -> impl Iterator<Item = &Call> {
        let is_users = |call: &&Call| {
            !self.compiled.program[call.function].is_system
                && self.compiled.code.spans[call.at] != Stmt::HIDDEN
        };
        self.state.calls.iter().rev().filter(is_users).take(SHOWN_FRAMES)
    }

    pub(super) fn frames(&self, device: &Memory) -> Vec<Frame> {
        self.shown_calls().map(|call| self.frame_of(call, device)).collect()
    }

    /// Those of every call that are no `ref`, each with memory from its first word on.
    pub(super) fn plain_locals(&self) -> impl Iterator<Item = (&Local, &[u32])> {
        let locals = self
            .shown_calls()
            .flat_map(|call| self.visible_locals(call))
            .filter(|visible| !visible.is_reference);
        locals.map(|visible| (visible.local, &self.state.memory[visible.address..]))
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

    fn frame_of(&self, call: &Call, device: &Memory) -> Frame {
        let variable = |VisibleLocal { local, address, is_reference }| {
            let mut viewer = Viewer::new(self, device);
            let value = if is_reference {
                viewer.value_at(
                    &local.ty,
                    self.state.memory[address],
                    self.state.memory[address + 1] as usize,
                )
            } else {
                viewer.value_at(&local.ty, 0, address)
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
