//! Declared types: what kind each is, what it derives from, and which members it has.

use std::collections::HashMap;

use super::Checker;
use super::type_names::is_built_in_type;
use crate::ir::{EnumId, StructId, Type};
use crate::syntax::ast::{Member, Name, TypeWord};

/// Any declared type, not only a `class`. A generic one has an id for each list of type arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub usize);

impl ClassId {
    /// These two hold what stands outside every class.
    pub const PROJECT: Self = Self(0);
    pub const LIBRARY: Self = Self(1);
}

/// A member, in the class that declares it.
#[derive(Clone, Copy)]
pub struct Owned<'a> {
    pub class: ClassId,
    pub member: &'a Member<'a>,
}

/// Tells members apart, as a key of a map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemberKey {
    class: ClassId,
    /// Where the declaration lies in memory. A name or a span would not do: a getter and a setter share both.
    address: Option<usize>,
}

impl MemberKey {
    /// The constructor that a class gets when it declares none.
    pub fn implicit_constructor(class: ClassId) -> Self {
        Self { class, address: None }
    }
}

impl Owned<'_> {
    pub fn key(self) -> MemberKey {
        MemberKey { class: self.class, address: Some(std::ptr::from_ref(self.member).addr()) }
    }
}

/// What a declared type becomes in the typed tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Static,
    /// It derives from `Script`, and so has one instance and no values.
    Script,
    Struct(StructId),
    /// An object is an array of one struct, which makes it a reference.
    Object(StructId),
    Enum(EnumId),
    /// Its values are objects of other classes.
    Interface(StructId),
}

pub struct Class<'a> {
    pub name: Name<'a>,
    /// The two roots have none. Of a `partial` class it is the first.
    pub declaration: Option<&'a Member<'a>>,
    pub form: Form,
    pub outer: Option<ClassId>,
    pub base: Option<ClassId>,
    /// Those that it names itself.
    pub interfaces: Vec<ClassId>,
    /// Each type parameter, and what it stands for.
    pub arguments: Vec<(&'a str, Type)>,
    pub members: Vec<&'a Member<'a>>,
    by_name: HashMap<&'a str, Vec<&'a Member<'a>>>,
    pub is_script: bool,
    /// It derives from `Library`.
    pub is_library: bool,
    /// A field of this type is an instance, whose fields are globals, unless it is used as a value.
    pub prefers_instances: bool,
}

impl<'a> Class<'a> {
    pub fn new(name: Name<'a>, outer: Option<ClassId>, members: Vec<&'a Member<'a>>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for member in &members {
            if !member.is_constructor() && !member.name.text.is_empty() {
                by_name.entry(member.name.text).or_default().push(*member);
            }
        }
        Self {
            name,
            declaration: None,
            form: Form::Static,
            outer,
            base: None,
            arguments: Vec::new(),
            members,
            by_name,
            is_script: false,
            is_library: false,
            prefers_instances: false,
            interfaces: Vec::new(),
        }
    }

    pub fn named(&self, name: &str) -> &[&'a Member<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn is_abstract(&self) -> bool {
        self.declaration.is_some_and(|declaration| declaration.modifiers.is_abstract)
    }

    pub fn is_record(&self) -> bool {
        self.declaration.and_then(Member::type_decl).is_some_and(|declaration| declaration.record)
    }

    pub fn is_delegate(&self) -> bool {
        self.declaration
            .and_then(Member::type_decl)
            .is_some_and(|declaration| declaration.word == TypeWord::Delegate)
    }

    pub fn is_interface(&self) -> bool {
        matches!(self.form, Form::Interface(_))
    }

    /// Whether it can be made with `new`.
    pub fn has_values(&self) -> bool {
        matches!(self.form, Form::Struct(_) | Form::Object(_))
    }

    pub fn argument_types(&self) -> Vec<Type> {
        self.arguments.iter().map(|(_, ty)| ty.clone()).collect()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn class(&self, id: ClassId) -> &Class<'a> {
        &self.classes[id.0]
    }

    pub(super) fn class_mut(&mut self, id: ClassId) -> &mut Class<'a> {
        &mut self.classes[id.0]
    }

    /// A class and those that it derives from.
    pub(super) fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |derived| self.class(*derived).base)
    }

    /// A class, its bases and then all their interfaces, each once.
    pub(super) fn supertypes(&self, class: ClassId) -> Vec<ClassId> {
        let mut found: Vec<ClassId> = self.lineage(class).collect();
        let mut next = 0;
        while let Some(&subtype) = found.get(next) {
            next += 1;
            for interface in &self.class(subtype).interfaces {
                if !found.contains(interface) {
                    found.push(*interface);
                }
            }
        }
        found
    }

    /// The classes whose members a class has, the most derived first.
    fn sources_of_members(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let interfaces =
            if self.class(class).is_interface() { self.supertypes(class).split_off(1) } else { Vec::new() };
        self.lineage(class).chain(interfaces)
    }

    /// A class and those that it stands in, which end with one of the two roots.
    pub(super) fn nesting(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |inner| self.class(*inner).outer)
    }

    /// A class counts as deriving from itself.
    pub(super) fn derives(&self, class: ClassId, base: ClassId) -> bool {
        self.lineage(class).any(|ancestor| ancestor == base)
    }

    pub(super) fn is_static(&self, owned: Owned) -> bool {
        let modifiers = owned.member.modifiers;
        modifiers.is_static
            || modifiers.constant
            || matches!(self.class(owned.class).form, Form::Static | Form::Enum(_))
    }

    /// The members that a class declares itself.
    pub(super) fn own_members(&self, class: ClassId) -> Vec<Owned<'a>> {
        self.class(class).members.iter().map(|member| Owned { class, member }).collect()
    }

    /// The members of a class and its bases, the bases' first.
    pub(super) fn all_members(&self, class: ClassId) -> Vec<Owned<'a>> {
        let lineage: Vec<_> = self.sources_of_members(class).collect();
        lineage.into_iter().rev().flat_map(|class| self.own_members(class)).collect()
    }

    /// Whether the code being checked may use a member, in the strict sense of C#.
    pub(super) fn may_use(&self, owned: Owned) -> bool {
        let is_outside_every_class = self.class(owned.class).outer.is_none();
        !owned.member.modifiers.private()
            || is_outside_every_class
            || self.nesting(self.body.class).any(|around| around == owned.class)
    }

    pub(super) fn members_named(&self, class: ClassId, name: &str) -> impl Iterator<Item = Owned<'a>> {
        self.sources_of_members(class).flat_map(move |class| {
            self.class(class).named(name).iter().map(move |member| Owned { class, member })
        })
    }

    /// The members of this name that C# would allow here, the most derived first.
    pub(super) fn accessible_members(&self, class: ClassId, name: &str) -> Vec<Owned<'a>> {
        self.members_named(class, name).filter(|owned| self.may_use(*owned)).collect()
    }

    /// The members of this name, the most derived first. Only the library's private ones are kept from the project:
    /// people who come from HLSL or CUDA write no `public`.
    pub(super) fn find_members(&self, class: ClassId, name: &str) -> Vec<Owned<'a>> {
        let in_library =
            !self.is_own(self.class(self.body.class).name.span) || self.body.class == ClassId::LIBRARY;
        let is_visible = |owned: &Owned| in_library || self.is_own(owned.member.span) || self.may_use(*owned);
        self.members_named(class, name).filter(is_visible).collect()
    }

    /// The members of this name that a value has, if its type is a declared one.
    pub(super) fn members_of_value(&self, ty: &Type, name: &str) -> Vec<Owned<'a>> {
        self.class_of_type(ty).map_or(Vec::new(), |class| self.find_members(class, name))
    }

    /// The root that the code being checked is not in, which is searched last. The project cannot change what a built-in
    /// name means in the library.
    pub(super) fn other_root(&self, name: &str) -> Option<ClassId> {
        if self.nesting(self.body.class).last() != Some(ClassId::LIBRARY) {
            Some(ClassId::LIBRARY)
        } else if is_built_in_type(name) || super::builtins::find("", name).is_some() {
            None
        } else {
            Some(ClassId::PROJECT)
        }
    }
}
