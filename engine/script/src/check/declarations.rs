//! From the declaration of a type to its [`Class`]: its parts, its base and its form. Each is made when first named.

use std::collections::HashSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;
use super::body::Body;
use super::classes::{Class, ClassId, Form, Owned};
use super::report::Descent;
use crate::ir::{self, EnumId, StructId, Type};
use crate::syntax::ast::{Member, MemberKind, MethodKind, Name, TypeDecl, TypeKind, TypeRef, TypeWord};

const CLASS_LIMIT: usize = 10_000;
const BASE_LIMIT: usize = 32;

/// What one item of a class's base list is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    /// It has no effect.
    Interface,
    /// `Script`, `Library` or a class that derives from them; or an error, which is taken for one of these.
    Class,
}

/// .NET's way to name one, as in `IComparable`.
fn is_interface_name(name: &str) -> bool {
    name.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// Whether two members of a class may have one name.
fn may_share_name(first: &Member, second: &Member) -> bool {
    match (&first.kind, &second.kind) {
        // Overloads, or a getter and a setter; but not a method and a property.
        (MemberKind::Method(first), MemberKind::Method(second)) => {
            (first.kind == MethodKind::Ordinary) == (second.kind == MethodKind::Ordinary)
        }
        // Each file has its own `using` lines.
        (MemberKind::Alias(_), MemberKind::Alias(_)) => true,
        _ => first.modifiers.partial && second.modifiers.partial,
    }
}

impl<'a> Checker<'a> {
    /// Makes [`ClassId::PROJECT`] and [`ClassId::LIBRARY`].
    pub(super) fn add_roots(&mut self) {
        let (own, library) = self.trees.split_at(self.own_files);
        for trees in [own, library] {
            let members = trees.iter().flat_map(|tree| &tree.members).collect();
            self.classes.push(Class::new(Name { text: "", span: Span::default() }, None, members));
        }
        self.refuse_duplicate_names(ClassId::PROJECT);
    }

    /// The project's root, and then each of its types that is not generic, outer ones first.
    pub(super) fn declare_classes(&mut self) -> Vec<ClassId> {
        let mut classes = vec![ClassId::PROJECT];
        // Each part of a `partial` class gives the same id.
        let mut seen = HashSet::new();
        let mut next = 0;
        while let Some(&outer) = classes.get(next) {
            next += 1;
            for owned in self.own_members(outer) {
                if owned.member.type_decl().is_some_and(|decl| decl.type_parameters.is_empty())
                    && let Some(class) = self.class_of(owned, Vec::new())
                    && seen.insert(class)
                {
                    classes.push(class);
                }
            }
        }
        classes
    }

    /// The class that a type's declaration makes with these arguments.
    pub(super) fn class_of(&mut self, owned: Owned<'a>, arguments: Vec<Type>) -> Option<ClassId> {
        let parts = self.partial_parts(owned);
        let member = parts[0];
        let decl = member.type_decl()?;
        let key = (Owned { member, ..owned }.key(), arguments.clone());
        if let Some(id) = self.class_ids.get(&key) {
            return Some(*id);
        }
        if self.classes.len() > CLASS_LIMIT {
            let message = format!("the program has more than {CLASS_LIMIT} types, which is the limit");
            self.limit(member.name.span, message);
            return None;
        }

        // The id is known before the bases are read, since they may name this class.
        let id = ClassId(self.classes.len());
        self.class_ids.insert(key, id);
        let decls: Vec<_> = parts.iter().filter_map(|part| part.type_decl()).collect();
        let members = decls.iter().flat_map(|decl| &decl.members).collect();
        let mut class = Class::new(member.name, Some(owned.class), members);
        class.declaration = Some(member);
        class.arguments = decl.type_parameters.iter().map(|name| name.text).zip(arguments).collect();
        self.classes.push(class);
        self.refuse_duplicate_names(id);

        let mut has_base = false;
        if decl.word == TypeWord::Class && !decl.record {
            for base in decls.iter().flat_map(|decl| &decl.bases) {
                let kind = self.deeper(base.span, Descent::Declaration, |checker| checker.add_base(id, base));
                has_base |= kind == Some(Base::Class);
            }
        }
        self.give_form(id, member, decl, has_base);
        Some(id)
    }

    /// All the declarations of a `partial` type, or else the only one.
    fn partial_parts(&self, owned: Owned<'a>) -> Vec<&'a Member<'a>> {
        let mut parts = self.class(owned.class).named(owned.member.name.text).to_vec();
        parts.retain(|part| part.modifiers.partial && part.type_decl().is_some());
        if owned.member.modifiers.partial && !parts.is_empty() { parts } else { vec![owned.member] }
    }

    fn give_form(&mut self, id: ClassId, member: &Member, decl: &TypeDecl, has_base: bool) {
        let form = match decl.word {
            TypeWord::Interface => Form::Interface,
            TypeWord::Enum => Form::Enum(self.add_enum(id)),
            TypeWord::Struct => Form::Struct(self.add_struct(id)),
            TypeWord::Class if decl.record => Form::Struct(self.add_struct(id)),
            TypeWord::Class if member.modifiers.is_static => Form::Static,
            TypeWord::Class if !has_base && self.can_be_object(id) && self.needs_objects(id, member) => {
                Form::Object(self.add_struct(id))
            }
            TypeWord::Class => Form::Fixed,
        };
        self.class_mut(id).form = form;

        if let Form::Enum(enum_id) = form {
            self.deeper(member.span, Descent::Declaration, |checker| {
                checker.in_class(id, |checker| checker.fill_enum(id, enum_id));
            });
        }
    }

    /// An object carries no type at run time, so it can have no virtual methods; and a kernel needs an instance.
    fn can_be_object(&self, id: ClassId) -> bool {
        let needs_instance = |member: &&Member| {
            let is_virtual = member.modifiers.overridable() && member.name.text != "ToString";
            is_virtual || member.attribute("Kernel").is_some()
        };
        let class = self.class(id);
        !class.is_abstract() && !class.members.iter().any(needs_instance)
    }

    /// A class of the project that is only the type of fields is better as an instance, which kernels can use.
    fn needs_objects(&self, id: ClassId, declaration: &Member) -> bool {
        !self.is_own(declaration.span)
            || !self.class(id).arguments.is_empty()
            || self.object_types.contains(declaration.name.text)
    }

    fn add_enum(&mut self, class: ClassId) -> EnumId {
        let id = EnumId(self.program.enums.len() as u32);
        self.program.enums.push(ir::Enum { name: self.class(class).name.text.into(), variants: Vec::new() });
        self.enum_classes.insert(id, class);
        id
    }

    /// Its fields come later, from [`Self::fill_struct`].
    fn add_struct(&mut self, class: ClassId) -> StructId {
        let id = StructId(self.program.structs.len() as u32);
        let name = self.class(class).name;
        self.program.structs.push(ir::Struct { name: name.text.into(), fields: Vec::new(), span: name.span });
        self.struct_classes.insert(id, class);
        id
    }

    /// Takes in one item of a class's base list.
    fn add_base(&mut self, id: ClassId, base: &'a TypeRef<'a>) -> Base {
        let (TypeKind::Named(path, arguments), Some(name)) = (&base.kind, base.last_name()) else {
            return Base::Interface;
        };
        self.in_class(id, |checker| checker.offer_types(name));
        let outer =
            self.class(id).outer.or_broken_with("a declared class stands in another", || ClassId::PROJECT);

        // In `class Script : Script`, the base is the built-in one.
        let is_declared = name.text != self.class(id).name.text
            && self.in_class(outer, |checker| checker.find_type(name.text)).is_some();
        if !is_declared && let Some(kind) = self.add_built_in_base(id, name, base.span) {
            return kind;
        }

        let mut body = Body::new(outer, None);
        body.type_arguments = self.class(id).arguments.clone();
        match self.within(body, |checker| checker.named_class(path, arguments)) {
            Some(found) if self.class(found).form == Form::Interface => return Base::Interface,
            Some(found) => self.derive_from(id, found, name, base.span),
            None => {}
        }
        Base::Class
    }

    fn add_built_in_base(&mut self, id: ClassId, name: Name<'a>, span: Span) -> Option<Base> {
        match name.text {
            "Script" | "Library" => {
                self.mention_builtin(name, "");
                self.class_mut(id).is_script = name.text == "Script";
                Some(Base::Class)
            }
            // Unity's and GpuScript's.
            "MonoBehaviour" | "GS" => {
                self.error_with(span, format!("`{}` is not supported", name.text), "derive from `Script`");
                self.class_mut(id).is_script = true;
                Some(Base::Class)
            }
            other if is_interface_name(other) => Some(Base::Interface),
            _ => None,
        }
    }

    fn derive_from(&mut self, id: ClassId, base: ClassId, name: Name, span: Span) {
        if self.derives(base, id) {
            self.error(span, "a class cannot derive from itself");
        } else if self.lineage(base).count() >= BASE_LIMIT {
            self.limit(span, format!("the limit is {BASE_LIMIT} bases in a row"));
        } else if self.class(id).base.is_some() {
            self.error(span, "a class has one base only");
        } else if self.class(base).form != Form::Fixed {
            let message = format!(
                "`{}` cannot be a base: inheritance is supported between classes that derive from `Library`",
                name.text
            );
            self.error(span, message);
        } else {
            self.class_mut(id).base = Some(base);
            self.class_mut(id).is_script = self.class(base).is_script;
        }
    }

    fn refuse_duplicate_names(&mut self, class: ClassId) {
        for Owned { member, .. } in self.own_members(class) {
            let Some(&first) = self.class(class).named(member.name.text).first() else { continue };
            if !std::ptr::eq(first, member) && !member.is_constructor() && !may_share_name(first, member) {
                let message = format!("`{}` is declared twice", member.name.text);
                self.report(
                    Finding::new(Kind::CompileError, member.name.span, message).with_other(first.name.span),
                );
            }
        }
    }
}
