//! Objects: making one, and the conversions between references. `dispatch` has the calls that depend on an object's class.
//!
//! A struct or a number behind an interface or `object` is in a *box*, an object that holds only that value.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::Receiver;
use super::classes::{ClassId, Form};
use super::dispatch::Origin;
use crate::ir::{self, BinaryOp, Expr, ExprKind, Intrinsic, StructId, StructKind, Type, UnaryOp};
use crate::lower::{assign, when};

/// The field through which a class that is nested in a library sees that library. No script can write its name.
const OUTER: &str = "(outer)";

// The costs of conversions, beside those in `convert`. Each step up to a base adds one.
const UPCAST: u32 = 1;
const BOXING: u32 = 20;
const WRAPPING: u32 = 30;
const TO_OBJECT: u32 = 38;

/// .NET's interfaces that an array has. They are those of the class that wraps one.
const ARRAY_VIEW: &str = "_ArrayView";

/// A test of a value's type, and the value as that type, which may be read once the test has held.
pub struct Narrowing {
    pub holds: Expr,
    pub value: Expr,
}

// Making objects.
impl<'a> Checker<'a> {
    /// Gives an object's struct its supertypes, and the fields that come before its own.
    pub(super) fn inherit_fields(&mut self, id: StructId, class: ClassId) {
        if !self.program[id].kind.is_object() {
            return;
        }
        self.program[id].supertypes = self.supertype_structs(class);
        if let Some(Form::Object(base)) = self.class(class).base.map(|base| self.class(base).form) {
            self.fill_struct(base);
            self.program[id].fields = self.program.real_fields(base).to_vec();
        }
        if let Some(outer) = self.seen_outer(class).and_then(|outer| self.type_of_class(outer)) {
            let field = ir::Field::new(OUTER, outer, self.class(class).name.span);
            self.program[id].fields.push(field.hidden());
        }
    }

    pub(super) fn supertype_structs(&self, class: ClassId) -> Vec<StructId> {
        let types = self.supertypes(class).into_iter().filter_map(|supertype| self.type_of_class(supertype));
        types.filter_map(|ty| self.program.class_of(&ty)).collect()
    }

    /// The `T` of a `List<T>`.
    pub(super) fn list_item(&self, ty: &Type) -> Option<Type> {
        if self.program.kind_of(ty) != Some(StructKind::List) {
            return None;
        }
        self.class(self.class_of_type(ty)?).argument_types().pop()
    }

    /// The library around a class, if the class is one too: then it sees that library's members.
    fn seen_outer(&self, class: ClassId) -> Option<ClassId> {
        let class = self.class(class);
        class.outer.filter(|outer| class.is_library && self.class(*outer).is_library)
    }

    fn outer_field(&mut self, object: Expr, class: ClassId) -> Option<Expr> {
        self.seen_outer(class)?;
        let Form::Object(id) = self.class(class).form else { return None };
        self.fill_struct(id);
        let index = self.program[id].fields.iter().rposition(|field| field.name == OUTER)?;
        self.field_at(object, index)
    }

    /// What a member of `class` is reached through where nothing is named: `this`, or something around it.
    pub(super) fn implied_receiver(&mut self, class: ClassId, span: Span) -> Receiver {
        let mut inner = self.body.class;
        let mut object = self.body.this(span);
        while let Some(this) = object {
            if self.derives(inner, class) {
                return Receiver::Value(this);
            }
            object = self.outer_field(this, inner);
            inner = self.class(inner).outer.unwrap_or(inner);
        }
        self.instance_of(class).map_or(Receiver::None, Receiver::Instance)
    }

    /// A new object of zeros, on which no constructor has run.
    pub(super) fn blank_object(&mut self, class: ClassId, id: StructId, span: Span) -> Expr {
        self.fill_struct(id);
        if !self.notes.made.contains(&id) {
            for owned in self.all_members(class) {
                self.refuse_override_of_automatic(owned);
            }
        }
        self.note_made(id, Origin::Declared(class));
        let blank = Expr::new(ExprKind::NewArray(vec![Expr::int(1, span)]), Type::object(id), span);
        let nested: Vec<_> =
            self.lineage(class).filter_map(|own| Some((own, self.seen_outer(own)?))).collect();
        if nested.is_empty() {
            return blank;
        }
        let mut block = Vec::new();
        let object = self.body.hold("made", blank, &mut block);
        for (own, outer) in nested {
            match (self.implied_receiver(outer, span), self.outer_field(object.clone(), own)) {
                (Receiver::Value(value), Some(field)) => block.push(assign(field, value, span)),
                (Receiver::Instance(instance), _) => _ = self.instance_as_value(instance, span),
                _ => {}
            }
        }
        object.after(block)
    }

    /// A class that the compiler makes, for a lambda or an iterator.
    pub(super) fn derived_struct(&mut self, base: ClassId, name: &str, span: Span) -> StructId {
        let id = self.program.add_struct(name, StructKind::Object, Vec::new(), span);
        self.program[id].supertypes = [vec![id], self.supertype_structs(base)].concat();
        if let Form::Object(base) = self.class(base).form {
            self.fill_struct(base);
            self.program[id].fields = self.program.real_fields(base).to_vec();
        }
        id
    }

    /// The struct of the objects that hold a value of this type.
    fn box_of(&mut self, ty: &Type, span: Span) -> StructId {
        let key = (StructKind::Box, ty.clone());
        if let Some(id) = self.wrappers.get(&key) {
            return *id;
        }
        let class = self.class_of_type(ty);
        let span = class.map_or(span, |class| self.class(class).name.span);
        let id = self.program.add_box(&self.type_name(ty), ty.clone(), span);
        let interfaces = class.map_or(Vec::new(), |class| self.supertype_structs(class));
        self.program[id].supertypes.extend(interfaces);
        self.wrappers.insert(key, id);
        id
    }
}

// Conversions.
impl<'a> Checker<'a> {
    /// `object`
    pub(super) fn object_type(&mut self, span: Span) -> Type {
        let ty = self.system_type("Object", Vec::new(), span);
        self.program.root_class = self.program.class_of(&ty);
        ty
    }

    pub(super) fn is_root_class(&self, ty: &Type) -> bool {
        self.program.root_class.is_some() && self.program.class_of(ty) == self.program.root_class
    }

    /// How many steps lie between a type and a base or an interface of it.
    fn distance_up(&self, from: &Type, to: &Type) -> Option<u32> {
        let [from, to] = [self.class_of_type(from)?, self.class_of_type(to)?];
        let supertypes = self.supertypes(from);
        supertypes.contains(&to).then(|| supertypes.len().saturating_sub(self.supertypes(to).len()) as u32)
    }

    /// Whether a reference serves as another just as it is.
    fn is_upcast(&self, from: &Type, to: &Type) -> bool {
        match (self.element(from), self.element(to)) {
            (Some((from, from_rank)), Some((to, to_rank))) => {
                from_rank == to_rank && self.is_object(&from) && self.is_upcast(&from, &to)
            }
            _ => self.is_object(from) && (self.is_root_class(to) || self.distance_up(from, to).is_some()),
        }
    }

    /// The `T` of one of .NET's interfaces of sequences.
    pub(super) fn sequence_item(&self, ty: &Type) -> Option<Type> {
        let class = self.class(self.class_of_type(ty)?);
        let is_sequence = matches!(
            class.name.text,
            "IEnumerable" | "IReadOnlyCollection" | "IReadOnlyList" | "ICollection" | "IList"
        );
        if is_sequence && self.is_system(class.name.span) { class.argument_types().pop() } else { None }
    }

    /// What a `foreach` over an array, a string or an `IEnumerable<T>` gives.
    pub(super) fn enumerated(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::String => self.markers.get("char").cloned(),
            Type::Array(element, 1) if !self.is_object(ty) => Some(Type::clone(element)),
            _ => {
                let supertypes = self.supertypes(self.class_of_type(ty)?);
                supertypes
                    .into_iter()
                    .find_map(|supertype| self.sequence_item(&self.type_of_class(supertype)?))
            }
        }
    }

    /// The cost of an implicit conversion to a base, an interface or `object`, or between arrays of those.
    pub(super) fn reference_conversion(&self, from: &Type, to: &Type) -> Option<u32> {
        if !to.is_array() || *from == Type::Void {
            return None;
        }
        if self.is_root_class(to) {
            return Some(TO_OBJECT);
        }
        if let Some(distance) = self.distance_up(from, to) {
            return Some(distance + if self.is_object(from) { UPCAST } else { BOXING });
        }
        if self.is_upcast(from, to) {
            return Some(UPCAST);
        }
        let wanted = self.sequence_item(to)?;
        let item = self.enumerated(from)?;
        let is_enumerable =
            self.class_of_type(to).is_some_and(|class| self.class(class).name.text == "IEnumerable");
        let fits = if item == wanted {
            self.class_of_type(from).is_none()
        } else {
            self.is_upcast(&item, &wanted) && (is_enumerable || !self.is_object(from))
        };
        fits.then_some(WRAPPING + u32::from(is_enumerable))
    }

    /// Carries out a conversion that [`Self::reference_conversion`] allows.
    pub(super) fn convert_reference(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        if self.is_upcast(&value.ty, to) {
            return value.recast(to);
        }
        if self.is_root_class(to) || self.distance_up(&value.ty, to).is_some() {
            return self.boxed(value, to);
        }
        let item = self.sequence_item(to).unwrap_or(Type::Unknown);
        if self.class_of_type(&value.ty).is_some() {
            let from = self.enumerated(&value.ty).unwrap_or(Type::Unknown);
            return self.call_system("_Sequences", "Upcast", vec![from, item], vec![value], span);
        }
        let array = if value.ty == Type::String {
            self.characters(value)
        } else {
            value.recast(&Type::array(item.clone()))
        };
        let view = self.system_type(ARRAY_VIEW, vec![item], span);
        let view = self.new_system_object(&view, vec![array], span);
        view.recast(to)
    }

    fn boxed(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        if self.nullable_value(&value.ty).is_some() {
            return self.if_has_value(
                value,
                |checker, inner| checker.boxed(inner, to),
                Expr::zero(to.clone(), span),
            );
        }
        let id = self.box_of(&value.ty, span);
        self.note_made(id, Origin::Boxed(value.ty.clone()));
        Expr::object(id, vec![value], span).recast(to)
    }

    /// `value is ty`. `value` can be used many times.
    pub(super) fn narrowing(&mut self, value: &Expr, ty: &Type) -> Narrowing {
        let span = value.span;
        if self.nullable_value(&value.ty).is_some() && self.nullable_value(ty).is_none() {
            let inner = self.narrowing(&self.unwrapped(value.clone()), ty);
            return Narrowing {
                holds: self.has_value(value.clone()).binary(BinaryOp::AndAlso, inner.holds),
                ..inner
            };
        }
        if value.ty.is_array() && (value.ty == *ty || self.is_upcast(&value.ty, ty)) {
            return Narrowing { holds: value.clone().differs_from_null(), value: value.clone().recast(ty) };
        }
        let is_a = |class| Expr::intrinsic(Intrinsic::IsA(class), vec![value.clone()], Type::BOOL, span);
        match (self.is_object(&value.ty), self.program.class_of(ty)) {
            _ if value.is_unknown() || *ty == Type::Unknown => {
                Narrowing { holds: Expr::bool(true, span), value: Expr::unknown(span) }
            }
            (true, Some(class)) => Narrowing { holds: is_a(class), value: value.clone().recast(ty) },
            (true, None) => {
                let id = self.box_of(ty, span);
                Narrowing {
                    holds: is_a(id),
                    value: value.clone().recast(&Type::object(id)).item(0).field(0, ty.clone()),
                }
            }
            (false, _) if self.reference_conversion(&value.ty, ty).is_some() => {
                Narrowing { holds: Expr::bool(true, span), value: self.convert_reference(value.clone(), ty) }
            }
            // Only generic code can ask for another type in C#. Elsewhere `int n` is taken for `var n`.
            (false, _) if value.ty != *ty && self.is_in_generic_code() => {
                Narrowing { holds: Expr::bool(false, span), value: Expr::zero(ty.clone(), span) }
            }
            (false, _) => Narrowing { holds: Expr::bool(true, span), value: value.clone() },
        }
    }

    pub(super) fn is_in_generic_code(&self) -> bool {
        !self.body.type_arguments.is_empty()
            || self.nesting(self.body.class).any(|class| !self.class(class).arguments.is_empty())
    }

    /// `(ty)value`, from a base, an interface or `object`. `None` if no value of the one type can be of the other.
    pub(super) fn downcast(&mut self, value: &Expr, to: &Type) -> Option<Expr> {
        let is_interface =
            |ty: &Type| self.class_of_type(ty).is_some_and(|class| self.class(class).is_interface());
        let may_hold = self.is_root_class(&value.ty)
            || self.distance_up(to, &value.ty).is_some()
            || (self.is_object(to) && (is_interface(to) || is_interface(&value.ty)));
        if !self.is_object(&value.ty) || !may_hold {
            return None;
        }
        let span = value.span;
        let mut block = Vec::new();
        let object = self.body.reusable(value.clone(), &mut block);
        let Narrowing { mut holds, value } = self.narrowing(&object, to);
        if self.is_object(to) {
            holds = holds.binary(BinaryOp::OrElse, object.differs_from_null().unary(UnaryOp::Not));
        }
        let message = Expr::text(&format!("the object is no `{}`", self.type_name(to)), span);
        let failure = self.raise("InvalidCastException", message, span);
        block.push(when(holds.unary(UnaryOp::Not), vec![failure], span));
        Some(value.after(block))
    }

    /// `value as ty`
    pub(super) fn cast_or_null(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        if !self.can_be_null(ty) && *ty != Type::Unknown {
            let message = format!("`as` needs a type that can be null, and `{}` cannot", self.type_name(ty));
            return self.error_with(span, message, "test it with `is`");
        }
        let mut block = Vec::new();
        let value = self.body.reusable(value, &mut block);
        let tested = self.nullable_value(ty).unwrap_or(ty.clone());
        let Narrowing { holds, value } = self.narrowing(&value, &tested);
        holds.choose(self.convert(value, ty), Expr::zero(ty.clone(), span)).after(block)
    }
}
