//! Places, and the one way to load from them and store to them.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::COMPONENTS;
use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{Expr, ExprKind, GlobalId, Scalar, Type};

use super::Emitter;
use super::atomic::from_atomic_bits;
use super::body::Binding;
use crate::module::{Form, Section};
use crate::text::{self, OWN_NAME};
use crate::value::{Precedence, Value, Volatility};
use crate::{Memory, Origin, Parameter, Source};

/// An index that WGSL takes as a constant where the array's length is not known.
const ANY_INDEX: u32 = 1 << 24;

#[derive(Clone, Debug)]
pub enum Root {
    /// A `var` of this function, or a pointer to a caller's. With a `length`, it is an array of that many `ty`.
    Variable {
        name: String,
        ty: Type,
        length: Option<u32>,
        is_pointer: bool,
    },
    Memory(Memory),
    /// Has no steps: the uniform holds structs member by member, which spares them its stricter layout.
    Uniform(Parameter),
    Value(Value),
}

#[derive(Clone, Debug)]
pub enum Step {
    Member(String),
    Component(u8),
    Index(Value),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
    pub ty: Type,
}

impl Place {
    pub fn new(root: Root, ty: &Type) -> Self {
        Self { root, steps: Vec::new(), ty: ty.clone() }
    }

    pub fn variable(name: String, ty: &Type) -> Self {
        Self::new(Root::Variable { name, ty: ty.clone(), length: None, is_pointer: false }, ty)
    }

    pub fn value(value: Value, ty: &Type) -> Self {
        Self::new(Root::Value(value), ty)
    }

    pub fn uniform(origin: Origin, ty: &Type, name: &str) -> Self {
        Self::new(Root::Uniform(Parameter::whole(origin, ty, name)), ty)
    }

    pub fn step(mut self, step: Step, ty: Type) -> Self {
        self.steps.push(step);
        Self { ty, ..self }
    }

    /// All that is computed to find it, in order.
    pub fn values(&mut self) -> Vec<&mut Value> {
        let mut values = Vec::new();
        if let Root::Value(value) = &mut self.root {
            values.push(value);
        }
        for step in &mut self.steps {
            if let Step::Index(index) = step {
                values.push(index);
            }
        }
        values
    }
}

impl Emitter<'_, '_> {
    /// Any expression, as something that can be stepped into.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match &expr.kind {
            ExprKind::Local(id) => match self.body.locals.get(id) {
                Some(Binding::Place(place)) => place.clone(),
                _ => self.unsupported(expr),
            },
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Field(base, index) => {
                let base = self.place(base);
                self.part(base, *index)
            }
            ExprKind::Swizzle(base, components) if components.len() == 1 => {
                let base = self.place(base);
                self.part(base, components[0].into())
            }
            ExprKind::Index(base, indices) if base.ty.is_array() => self.element(base, indices, &expr.ty),
            ExprKind::Index(base, indices) => self.indexed_part(base, &indices[0], &expr.ty),
            _ => Place::value(self.value(expr), &expr.ty),
        }
    }

    fn unsupported(&mut self, expr: &Expr) -> Place {
        let message = format!("GPU code cannot use a `{}` here", self.program.type_name(&expr.ty));
        self.refuse(expr.span, message, "index it, measure it, or pass it to a method");
        Place::value(Value::placeholder(), &expr.ty)
    }

    fn global(&mut self, id: GlobalId) -> Place {
        let global = &self.program[id];
        if let Some(memory) = Memory::on_device(self.program, id) {
            return Place::new(Root::Memory(memory), &global.ty);
        }
        if self.context.device_fields.contains(&id) {
            return Place::new(Root::Memory(Memory::Field(id)), &global.ty);
        }
        // It counts as reached even so: another kernel may turn out to write it.
        self.usage.memory.entry(Memory::Field(id)).or_default();
        Place::uniform(Origin::Value(Source::Field(id)), &global.ty, &global.path)
    }

    /// The array that an expression stands for in every thread.
    pub(super) fn array(&mut self, expr: &Expr) -> Memory {
        let found = match &expr.kind {
            ExprKind::Global(id) => {
                Memory::on_device(self.program, *id).or(Some(self.source(Source::Field(*id))))
            }
            ExprKind::Local(id) => match self.body.locals.get(id) {
                Some(Binding::Array(array)) => Some(*array),
                _ => None,
            },
            _ => None,
        };
        found.unwrap_or_else(|| {
            let help = "use a field or a parameter; to choose between two arrays, choose between two calls";
            self.refuse(expr.span, "GPU code cannot choose an array while it runs", help);
            Memory::Array(Source::Argument(0))
        })
    }

    /// The array that this launch binds for a source.
    pub(super) fn source(&self, source: Source) -> Memory {
        Memory::Array(self.variant.aliases.get(&source).copied().unwrap_or(source))
    }

    /// An array that belongs to one thread, and its length.
    pub(super) fn local_array(&self, expr: &Expr) -> Option<(Place, u32)> {
        let ExprKind::Local(id) = &expr.kind else { return None };
        match self.body.locals.get(id)? {
            Binding::Place(place @ Place { root: Root::Variable { length, .. }, steps, .. })
                if steps.is_empty() =>
            {
                Some((place.clone(), (*length)?))
            }
            _ => None,
        }
    }

    fn element(&mut self, base: &Expr, indices: &[Expr], ty: &Type) -> Place {
        if let Some((array, length)) = self.local_array(base) {
            let index = self.value(&indices[0]);
            return array.step(Step::Index(self.opaque_unless_below(index, length)), ty.clone());
        }
        let array = self.array(base);
        let mut indices: Vec<(u8, Value)> = (0..).zip(self.values(indices)).collect();
        // An image's first index runs fastest, and an array's last.
        if base.ty == Type::Image {
            indices.reverse();
        }
        let (_, mut flat) = indices.remove(0);
        for (dimension, index) in indices {
            let function = self.flat_index_function();
            let [row, column] = [flat, index].map(|index| Value::call("i32", &[index]));
            flat = Value::call(&function, &[row, column, self.length(array, Some(dimension))]);
        }
        let flat = self.opaque_unless_below(flat, self.fixed_length(array).unwrap_or(ANY_INDEX));
        Place::new(Root::Memory(array), ty).step(Step::Index(flat), ty.clone())
    }

    fn flat_index_function(&mut self) -> String {
        let function = format!(
            "// An index past the end of its row gives -1, never an element of the next row.\n\
             fn {OWN_NAME}(row: i32, column: i32, width: i32) -> i32 {{\n\
             return select(-1, row * width + column, u32(column) < u32(width));\n}}"
        );
        self.module.declare(Section::Functions, "flat_index", &function)
    }

    /// A vector's component, a matrix's row or an element of an inline array, by an index that is computed.
    fn indexed_part(&mut self, base: &Expr, index: &Expr, ty: &Type) -> Place {
        let (base, order) = match &base.kind {
            ExprKind::Swizzle(vector, components) => (&**vector, Some(components)),
            _ => (base, None),
        };
        let mut place = self.place(base);
        // The uniform holds a matrix row by row, so it is put together to be indexed. Not while the usage is being
        // learnt: a field that is written then seems to lie there too, and the write would be lost with the copy.
        if matches!((&place.root, &base.ty), (Root::Uniform(_), Type::Matrix(..) | Type::Inline(..)))
            && !self.is_learning
        {
            place = Place::value(self.load(&place, base.span), &base.ty);
        }
        let at = self.body.lines.len();
        let index = self.value(index);
        self.protect(place.values(), at);

        let count = order.map_or(self.part_count(&base.ty), |order| order.len() as u32);
        let mut index = self.opaque_unless_below(index, count);
        if let Some(order) = order {
            // `v.zyx[i]` is `v[vec3u(2, 1, 0)[i]]`, which is still a place.
            let order: Vec<Value> = order.iter().map(|&component| Value::uint(component.into())).collect();
            index = Value::call(&format!("vec{count}u"), &order).index(&index);
        }
        place.step(Step::Index(index), ty.clone())
    }

    pub(super) fn part_count(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Vector(_, count) | Type::Matrix(count, _) => count.into(),
            Type::Struct(id) => self.program[id].fields.len() as u32,
            Type::Inline(_, length) => length,
            _ => 0,
        }
    }

    /// A member, a row or a component.
    pub(super) fn part(&mut self, mut place: Place, index: u32) -> Place {
        let (step, ty, name) = match place.ty {
            Type::Struct(id) => {
                let field = &self.program[id].fields[index as usize];
                (Step::Member(self.module.member_name(id, index)), field.ty.clone(), field.name.clone())
            }
            Type::Matrix(_, size) => {
                (Step::Index(Value::uint(index)), Type::Vector(Scalar::Float, size), index.to_string())
            }
            Type::Inline(ref element, _) => {
                (Step::Index(Value::uint(index)), Type::clone(element), index.to_string())
            }
            Type::Vector(scalar, _) => return place.step(Step::Component(index as u8), Type::Scalar(scalar)),
            _ => return place,
        };
        let Root::Uniform(parameter) = &mut place.root else { return place.step(step, ty) };
        // In the uniform, the part is a member of its own.
        let offset = self.program.gpu_layout(&place.ty).part(index).map(|(offset, _)| offset);
        parameter.word += offset.or_broken("a type's layout has each of its parts") / 4;
        parameter.name = format!("{}.{name}", parameter.name);
        parameter.ty = ty.clone();
        Place { ty, ..place }
    }

    pub(super) fn form_of(&self, place: &Place) -> Form {
        match place.root {
            Root::Memory(memory) => self.form(memory),
            Root::Uniform(_) => Form::Stored,
            _ if place.steps.iter().any(|step| matches!(step, Step::Member(_))) => Form::Stored,
            _ => Form::Plain,
        }
    }

    /// The place as WGSL writes it, in whatever form it is kept.
    pub(super) fn reference(&mut self, place: &Place) -> Value {
        let is_atomic = self.form_of(place) == Form::Atomic;
        let root = match &place.root {
            Root::Variable { name, is_pointer: false, .. } => Value::name(name, Volatility::Volatile),
            Root::Variable { name, .. } => Value::name(name, Volatility::Volatile).unary("*"),
            Root::Memory(memory) => Value::name(self.variable(*memory), Volatility::Volatile),
            Root::Uniform(parameter) => {
                Value::name(self.module.parameter(parameter.clone()), Volatility::Stable)
            }
            Root::Value(value) => value.clone(),
        };
        place.steps.iter().fold(root, |value, step| match step {
            Step::Member(name) => value.dot(name),
            Step::Component(index) if is_atomic => value.index(&Value::uint((*index).into())),
            Step::Component(index) => value.dot(COMPONENTS[*index as usize]),
            Step::Index(index) => value.index(index),
        })
    }

    /// A value in the form that a struct's member or memory takes.
    pub(super) fn stored(&mut self, value: Value, ty: &Type) -> Value {
        if ty.holds_bools() { Value::call(&self.module.type_text(ty, Form::Stored), &[value]) } else { value }
    }

    pub(super) fn load(&mut self, place: &Place, span: Span) -> Value {
        if let Some(element) = self.packed_element(place) {
            return self.load_packed(element, span);
        }
        let form = self.form_of(place);
        let is_flattened = matches!(
            (&place.root, &place.ty),
            (Root::Uniform(_), Type::Struct(_) | Type::Matrix(..) | Type::Inline(..))
        );
        if is_flattened || (form == Form::Atomic && self.part_count(&place.ty) > 0) {
            return self.load_by_parts(place.clone(), span);
        }
        let mut value = self.reference(place);
        if form == Form::Atomic {
            value = Value::call("atomicLoad", &[value.unary("&")]).marked(Role::PlainAccess, span);
            value = from_atomic_bits(value, &place.ty);
        } else if matches!(place.root, Root::Memory(_))
            || place.steps.iter().any(|step| matches!(step, Step::Index(_)))
        {
            // A check may have to point at this access.
            value = value.marked(Role::Expression, span);
        }
        if form != Form::Plain && place.ty.holds_bools() {
            value = Value::call(&self.module.type_text(&place.ty, Form::Plain), &[value]);
        }
        value
    }

    fn load_by_parts(&mut self, mut place: Place, span: Span) -> Value {
        self.pin_all(place.values());
        let mut parts = Vec::new();
        for index in 0..self.part_count(&place.ty) {
            let part = self.part(place.clone(), index);
            let value = self.load(&part, span);
            parts.push(if matches!(place.ty, Type::Struct(_) | Type::Inline(..)) {
                self.stored(value, &part.ty)
            } else {
                value
            });
        }
        Value::call(&self.module.type_text(&place.ty, Form::Plain), &parts)
    }

    /// Notes that the kernel changes a place.
    pub(super) fn for_writing(&mut self, place: &Place, atomic: bool) {
        let memory = match &place.root {
            Root::Memory(memory) => *memory,
            // Only while the usage is being learnt. This is how a field comes to lie in a buffer.
            Root::Uniform(Parameter { origin: Origin::Value(Source::Field(id)), .. }) => Memory::Field(*id),
            Root::Variable { is_pointer, .. } => {
                // Only a caller's variable outlives the call.
                self.body.summary.has_effects |= is_pointer;
                return;
            }
            Root::Uniform(_) | Root::Value(_) => return,
        };
        let access = self.usage.memory.entry(memory).or_default();
        access.written = true;
        access.atomic |= atomic;
        self.body.summary.has_effects = true;
    }

    /// The left side of an assignment to a place that is not atomic.
    pub(super) fn target(&mut self, place: &Place, span: Span) -> String {
        self.for_writing(place, false);
        text::marked(Role::Expression, span, &self.reference(place).within(Precedence::Unary))
    }

    pub(super) fn store(&mut self, place: &Place, mut value: Value, span: Span) {
        if let Some(element) = self.packed_element(place) {
            return self.store_packed(element, value, span);
        }
        let form = self.form_of(place);
        if form == Form::Atomic && self.part_count(&place.ty) > 0 {
            return self.store_by_parts(place.clone(), value, span);
        }
        if form != Form::Plain {
            value = self.stored(value, &place.ty);
        }
        if form == Form::Atomic {
            self.for_writing(place, false);
            let pointer = self.reference(place).unary("&");
            let store = Value::call("atomicStore", &[pointer, self.atomic_bits(value, &place.ty)]);
            // To the race checker it is the plain store that the script has.
            self.line(text::marked(Role::PlainAccess, span, &format!("{};", store.text)));
        } else {
            let target = self.target(place, span);
            self.line(format!("{target} = {};", value.text));
        }
    }

    fn store_by_parts(&mut self, mut place: Place, mut value: Value, span: Span) {
        self.pin_all(place.values());
        self.pin_all(vec![&mut value]);
        for index in 0..self.part_count(&place.ty) {
            let from = self.part(Place::value(value.clone(), &place.ty), index);
            let to = self.part(place.clone(), index);
            let part = self.load(&from, span);
            self.store(&to, part, span);
        }
    }
}
