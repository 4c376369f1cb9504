//! From a type as written to an [`ir::Type`], and the types that the compiler makes: tuples and `char`.

use std::rc::Rc;

use warpscope_base::source::Span;
use warpscope_base::words;

use super::Checker;
use super::classes::{ClassId, Form, Owned};
use super::names::did_you_mean;
use super::report::Descent;
use super::type_names::{TYPE_NAMES, built_in_type, instead_of_type, is_built_in_type};
use crate::ir::{self, StructKind, Type};
use crate::syntax::ast::{Member, MemberKind, Name, TypeKind, TypeRef};

const SCRIPT_TYPE: &str = "Script";
const ARRAY_DEPTH_LIMIT: usize = 8;
const RANK_LIMIT: u8 = 3;

/// Parts of the namespaces that pasted code names. They are passed over.
const KNOWN_NAMESPACES: [&str; 18] = [
    "System",
    "Unity",
    "UnityEngine",
    "Mathematics",
    "Numerics",
    "Collections",
    "Generic",
    "Threading",
    "Tasks",
    "Diagnostics",
    "Text",
    "Linq",
    "IO",
    "Globalization",
    "Runtime",
    "CompilerServices",
    "InteropServices",
    "Warpscope",
];

// Finding a declared type.
impl<'a> Checker<'a> {
    /// What a type parameter of the present method, or of a class around it, stands for.
    pub(super) fn type_argument(&self, name: &str) -> Option<Type> {
        let of_classes = self.nesting(self.body.class).flat_map(|class| &self.class(class).arguments);
        let (_, ty) =
            self.body.type_arguments.iter().chain(of_classes).find(|(parameter, _)| *parameter == name)?;
        Some(ty.clone())
    }

    fn member_type(&self, class: ClassId, name: &str) -> Option<Owned<'a>> {
        let is_type = |owned: &Owned| matches!(owned.member.kind, MemberKind::Type(_) | MemberKind::Alias(_));
        self.find_members(class, name).into_iter().find(is_type)
    }

    /// The declaration that a type's name stands for here.
    pub(super) fn find_type(&self, name: &str) -> Option<Owned<'a>> {
        let near = self.nesting(self.body.class).find_map(|class| self.member_type(class, name));
        near.or_else(|| self.member_type(self.other_root(name)?, name))
    }

    pub(super) fn visible_types(&self) -> Vec<Owned<'a>> {
        let classes = self.nesting(self.body.class).chain([ClassId::LIBRARY]);
        let members = classes.flat_map(|class| self.all_members(class));
        members.filter(|owned| owned.member.type_decl().is_some() && self.may_use(*owned)).collect()
    }

    pub(super) fn is_namespace(&self, name: &str) -> bool {
        KNOWN_NAMESPACES.contains(&name) || self.trees.iter().any(|tree| tree.namespaces.contains(&name))
    }

    /// The end of a path, which is never empty. A type hides a namespace of its name, but not after `System`.
    fn without_namespaces<'p>(&self, path: &'p [Name<'a>]) -> &'p [Name<'a>] {
        let is_in_system = path[0].text == "System";
        let is_namespace = |name: &&Name| {
            (is_in_system || self.find_type(name.text).is_none()) && self.is_namespace(name.text)
        };
        let namespaces = path[..path.len() - 1].iter().take_while(is_namespace).count();
        &path[namespaces..]
    }

    /// Of the types that share a declaration's name, the one with so many type parameters, if there is one.
    pub(super) fn with_arity(&self, owned: Owned<'a>, count: usize) -> Owned<'a> {
        let fits = |member: &&&'a Member<'a>| {
            member.type_decl().is_some_and(|decl| decl.type_parameters.len() == count)
        };
        let found = self.class(owned.class).named(owned.member.name.text).iter().find(fits);
        found.map_or(owned, |member| Owned { member, ..owned })
    }

    pub(super) fn type_arguments(&mut self, written: &'a [TypeRef<'a>]) -> Vec<Type> {
        written.iter().map(|argument| self.value_type(argument)).collect()
    }

    /// The class that a declaration makes with the type arguments written after `name`. `None` after an error.
    pub(super) fn instantiate_type(
        &mut self,
        owned: Owned<'a>,
        name: Name<'a>,
        arguments: Vec<Type>,
    ) -> Option<ClassId> {
        let owned = self.with_arity(owned, arguments.len());
        self.mention(name, owned);
        if let MemberKind::Alias(TypeRef { kind: TypeKind::Named(path, arguments), .. }) = &owned.member.kind
        {
            return self
                .deeper(name.span, Descent::Declaration, |checker| checker.named_class(path, arguments))?;
        }
        let wanted = owned.member.type_decl()?.type_parameters.len();
        if wanted != arguments.len() {
            let count = words::count(wanted as u64, "type argument");
            self.error(name.span, format!("`{}` takes {count}", name.text));
            return None;
        }
        self.class_of(owned, arguments)
    }

    /// `Outer.Inner<T>`. `None` after an error.
    pub(super) fn named_class(
        &mut self,
        path: &'a [Name<'a>],
        arguments: &'a [TypeRef<'a>],
    ) -> Option<ClassId> {
        let arguments = self.type_arguments(arguments);
        self.class_at_path(path, arguments)
    }

    pub(super) fn class_at_path(
        &mut self,
        path: &'a [Name<'a>],
        mut arguments: Vec<Type>,
    ) -> Option<ClassId> {
        let path = self.without_namespaces(path);
        let mut class = None;
        for (index, name) in path.iter().enumerate() {
            let found = match class {
                Some(outer) => self.member_type(outer, name.text),
                None => self.find_type(name.text),
            };
            let Some(owned) = found else {
                self.unknown_type(*name);
                return None;
            };
            let is_last = index + 1 == path.len();
            let arguments = if is_last { std::mem::take(&mut arguments) } else { Vec::new() };
            class = Some(self.instantiate_type(owned, *name, arguments)?);
        }
        class
    }

    fn unknown_type(&mut self, name: Name<'a>) {
        if let Some(help) = instead_of_type(name.text) {
            self.error_with(name.span, format!("the type `{}` is not supported", name.text), help);
            return;
        }
        // The search for a suggestion is slow.
        if self.is_full() {
            return;
        }
        let offered = crate::link::offered_types(self.library);
        let declared = self.visible_types().into_iter().map(|owned| owned.member.name.text);
        let known = declared.chain(TYPE_NAMES).chain(["Script", "Library"]);
        let help = did_you_mean(name.text, known.chain(offered.iter().map(|ty| ty.name.as_str())));
        self.error_with(name.span, format!("there is no type `{}`", name.text), help);
    }

    /// The class of a type whose fields would rather be instances than objects.
    pub(super) fn fixed_class(&mut self, ty: &'a TypeRef<'a>) -> Option<ClassId> {
        let TypeKind::Named(path, arguments) = &ty.kind else { return None };
        let first = self.without_namespaces(path)[0].text;
        let is_declared = self.find_type(first).is_some_and(|owned| owned.member.type_decl().is_some());
        if !is_declared || self.type_argument(first).is_some() {
            return None;
        }
        self.named_class(path, arguments).filter(|class| self.class(*class).prefers_instances)
    }
}

// Between classes and the types of the typed tree.
impl Checker<'_> {
    /// `None` for a class that has no values.
    pub(super) fn type_of_class(&self, class: ClassId) -> Option<Type> {
        match self.class(class).form {
            Form::Struct(id) => Some(Type::Struct(id)),
            Form::Object(id) | Form::Interface(id) => Some(Type::object(id)),
            Form::Enum(id) => Some(Type::Enum(id)),
            Form::Static | Form::Script => None,
        }
    }

    /// `None` for a type that is not declared: a built-in one, an array or a tuple.
    pub(super) fn class_of_type(&self, ty: &Type) -> Option<ClassId> {
        match ty {
            Type::Struct(id) => self.struct_classes.get(id).copied(),
            Type::Enum(id) => self.enum_classes.get(id).copied(),
            // An object, as opposed to an array of structs or of objects.
            Type::Array(element, 1) => {
                self.class_of_type(element).filter(|class| self.type_of_class(*class).as_ref() == Some(ty))
            }
            _ => None,
        }
    }

    pub(super) fn is_object(&self, ty: &Type) -> bool {
        self.program.class_of(ty).is_some()
    }

    /// The element and rank of an array or image that the user sees as one.
    pub(super) fn element(&self, ty: &Type) -> Option<(Type, u8)> {
        if self.is_object(ty) { None } else { ty.element() }
    }

    /// The types of a tuple's parts.
    pub(super) fn tuple_parts(&self, ty: &Type) -> Option<Vec<Type>> {
        match ty {
            Type::Struct(id) if self.program[*id].kind == StructKind::Tuple => {
                Some(self.program[*id].fields.iter().map(|field| field.ty.clone()).collect())
            }
            _ => None,
        }
    }

    pub(super) fn is_char(&self, ty: &Type) -> bool {
        self.markers.get("char") == Some(ty)
    }
}

// Resolving and making types.
impl<'a> Checker<'a> {
    /// Any type but `void`.
    pub(super) fn value_type(&mut self, ty: &'a TypeRef<'a>) -> Type {
        match self.resolve_type(ty) {
            Type::Void => self.error(ty.span, "only a method's result can be `void`").ty,
            other => other,
        }
    }

    /// The type of a variable. `None` for `var`.
    pub(super) fn declared_type(&mut self, ty: &'a TypeRef<'a>) -> Option<Type> {
        if ty.is("var") && self.find_type("var").is_none() { None } else { Some(self.value_type(ty)) }
    }

    /// What `using Name = Type;` stands for. It may lead back to itself.
    pub(super) fn aliased_type(&mut self, ty: &'a TypeRef<'a>, named_at: Span) -> Type {
        self.deeper(named_at, Descent::Declaration, |checker| checker.value_type(ty)).unwrap_or(Type::Unknown)
    }

    pub(super) fn resolve_type(&mut self, ty: &'a TypeRef<'a>) -> Type {
        match &ty.kind {
            TypeKind::Error => Type::Unknown,
            TypeKind::Array(element, rank) => {
                let element = self.value_type(element);
                self.array_of(element, *rank, ty.span)
            }
            TypeKind::Nullable(inner) => self.written_nullable(inner),
            TypeKind::Tuple(parts) => {
                let parts = parts
                    .iter()
                    .map(|(ty, name)| (name.map(|name| name.text), self.value_type(ty)))
                    .collect();
                self.tuple_type(parts, ty.span)
            }
            TypeKind::Named(path, arguments) => self.named_type(path, arguments, ty.span),
        }
    }

    fn named_type(&mut self, path: &'a [Name<'a>], arguments: &'a [TypeRef<'a>], span: Span) -> Type {
        if let [name] = *self.without_namespaces(path)
            && let Some(ty) = self.type_without_class(name, arguments, span)
        {
            return ty;
        }
        let Some(class) = self.named_class(path, arguments) else { return Type::Unknown };
        self.type_of_class(class).unwrap_or_else(|| self.type_without_objects(class, span))
    }

    /// What one word means as a type, unless it is the name of a class.
    fn type_without_class(
        &mut self,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        span: Span,
    ) -> Option<Type> {
        self.offer_types(name);
        if let Some(ty) = self.type_argument(name.text) {
            return Some(ty);
        }
        if let Some(declared) = self.find_type(name.text) {
            let MemberKind::Alias(ty) = &declared.member.kind else { return None };
            return Some(self.aliased_type(ty, span));
        }
        match (name.text, arguments) {
            ("Span" | "ReadOnlySpan", [element]) => {
                let element = self.value_type(element);
                Some(self.span_type(element, span))
            }
            ("Nullable", [value]) => Some(self.written_nullable(value)),
            ("Stream", []) => Some(self.marker_type("Stream")),
            ("Event", []) => Some(self.marker_type("Event")),
            ("object", []) => Some(self.object_type(span)),
            ("var", _) => {
                Some(self.error(span, "`var` is for a local variable with a value; name the type here").ty)
            }
            (_, []) if is_built_in_type(name.text) => Some(self.built_in(name)),
            _ => None,
        }
    }

    /// For a class that has no objects.
    fn type_without_objects(&mut self, class: ClassId, span: Span) -> Type {
        if self.class(class).is_script {
            return self.script_type();
        }
        let message = format!("`{}` is a static class", self.class(class).name.text);
        self.error_with(span, message, "call its methods through its name").ty
    }

    /// There is one script, so a value of its type need hold nothing.
    pub(super) fn script_type(&mut self) -> Type {
        self.marker_type(SCRIPT_TYPE)
    }

    pub(super) fn is_script_type(&self, ty: &Type) -> bool {
        self.markers.get(SCRIPT_TYPE) == Some(ty)
    }

    /// The type of a name that passes [`is_built_in_type`].
    pub(super) fn built_in(&mut self, name: Name<'a>) -> Type {
        let ty = built_in_type(name.text).unwrap_or_else(|| self.char_type());
        self.mention_type(name, &ty);
        self.body.facts.names_wide |= ty.is_wide();
        ty
    }

    pub(super) fn array_of(&mut self, element: Type, rank: u8, span: Span) -> Type {
        let depth = std::iter::successors(self.element(&element), |(inner, _)| self.element(inner)).count();
        if element == Type::Unknown {
            Type::Unknown
        } else if rank > RANK_LIMIT {
            self.error(span, format!("an array has at most {RANK_LIMIT} dimensions")).ty
        } else if depth >= ARRAY_DEPTH_LIMIT {
            self.limit(span, format!("arrays nest at most {ARRAY_DEPTH_LIMIT} deep")).ty
        } else {
            Type::Array(Rc::new(element), rank)
        }
    }

    /// A `char` is an enum without names, which holds a UTF-16 unit.
    pub(super) fn char_type(&mut self) -> Type {
        self.marker_type("char")
    }

    /// A type of the language's own that holds an `int`.
    pub(super) fn marker_type(&mut self, name: &'static str) -> Type {
        let enums = &mut self.program.enums;
        let make = || {
            enums.push(ir::Enum { name: name.into(), ..ir::Enum::default() });
            Type::Enum(ir::EnumId(enums.len() as u32 - 1))
        };
        self.markers.entry(name).or_insert_with(make).clone()
    }

    /// Tuples whose parts have the same names and types share one struct.
    pub(super) fn tuple_type(&mut self, parts: Vec<(Option<&str>, Type)>, span: Span) -> Type {
        if parts.is_empty() || parts.iter().any(|(_, ty)| matches!(ty, Type::Unknown | Type::Void)) {
            return self.error(span, "a tuple needs parts, each with a value").ty;
        }
        let mut named: Vec<(String, Type)> = Vec::new();
        for (index, (written, ty)) in parts.into_iter().enumerate() {
            let is_free =
                |name: &str| !name.starts_with("Item") && named.iter().all(|(taken, _)| taken != name);
            let name = match written {
                Some(name) if is_free(name) => name.into(),
                _ => format!("Item{}", index + 1),
            };
            named.push((name, ty));
        }
        if let Some(id) = self.tuples.get(&named) {
            return Type::Struct(*id);
        }

        let fields = named.iter().map(|(name, ty)| ir::Field::new(name, ty.clone(), span)).collect();
        let id = self.program.add_struct("Tuple", StructKind::Tuple, fields, span);
        self.tuples.insert(named, id);
        Type::Struct(id)
    }
}
