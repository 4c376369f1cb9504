//! From the declaration of a type to its [`Class`]: its parts, its base and its form. Each is made when first named.

use std::collections::HashSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;

use super::classes::{Class, ClassId, Form, Owned};
use super::report::Descent;
use super::spans::SLICE;
use crate::ir::{self, EnumId, StructId, StructKind, Type};
use crate::syntax::ast::{Member, MemberKind, MethodKind, Name, TypeDecl, TypeKind, TypeRef, TypeWord};

const CLASS_LIMIT: usize = 10_000;
const BASE_LIMIT: usize = 32;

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
        (MemberKind::Type(first), MemberKind::Type(second))
            if first.type_parameters.len() != second.type_parameters.len() =>
        {
            true
        }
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

        self.give_form(id, member, decl);
        if decl.word != TypeWord::Enum {
            for base in decls.iter().flat_map(|decl| &decl.bases) {
                self.deeper(base.span, Descent::Declaration, |checker| checker.add_base(id, base));
            }
        }
        self.class_mut(id).prefers_instances = self.prefers_instances(id, member);
        if self.class(id).is_script {
            self.class_mut(id).form = Form::Script;
        }
        Some(id)
    }

    /// All the declarations of a `partial` type, or else the only one.
    fn partial_parts(&self, owned: Owned<'a>) -> Vec<&'a Member<'a>> {
        let mut parts = self.class(owned.class).named(owned.member.name.text).to_vec();
        parts.retain(|part| part.modifiers.partial && part.type_decl().is_some());
        if owned.member.modifiers.partial && !parts.is_empty() { parts } else { vec![owned.member] }
    }

    fn give_form(&mut self, id: ClassId, member: &Member, decl: &TypeDecl) {
        let is_system = self.is_system(member.span);
        let form = match decl.word {
            TypeWord::Interface => Form::Interface(self.add_struct(id, StructKind::Object)),
            TypeWord::Enum => Form::Enum(self.add_enum(id, member)),
            TypeWord::Struct if is_system && member.name.text == SLICE => {
                Form::Struct(self.add_struct(id, StructKind::Slice))
            }
            TypeWord::Struct => Form::Struct(self.add_struct(id, StructKind::Declared)),
            TypeWord::Class if decl.record && !self.record_needs_objects(member, decl) => {
                Form::Struct(self.add_struct(id, StructKind::Declared))
            }
            TypeWord::Class if member.modifiers.is_static => Form::Static,
            TypeWord::Class if is_system && member.name.text == "List" => {
                Form::Object(self.add_struct(id, StructKind::List))
            }
            TypeWord::Class | TypeWord::Delegate => Form::Object(self.add_struct(id, StructKind::Object)),
        };
        self.class_mut(id).form = form;

        if let Form::Enum(enum_id) = form {
            self.deeper(member.span, Descent::Declaration, |checker| {
                checker.in_class(id, |checker| checker.fill_enum(id, enum_id));
            });
        }
    }

    /// A record is a struct, unless it has a part in inheritance, holds one of its own kind, or is ever `null`.
    fn record_needs_objects(&self, record: &Member, decl: &TypeDecl) -> bool {
        let name = record.name.text;
        let is_class = |base: &TypeRef| base.last_name().is_some_and(|name| !is_interface_name(name.text));
        let is_own_kind = |member: &Member| match &member.kind {
            MemberKind::Field(TypeRef { kind: TypeKind::Nullable(inner), .. }, _) => inner.is(name),
            MemberKind::Field(ty, _) => ty.is(name) && !member.modifiers.is_static,
            _ => false,
        };
        record.modifiers.is_abstract
            || self.choices.objects.contains(&record.name.span)
            || self.is_named_as_base(name)
            || decl.bases.iter().any(is_class)
            || decl.members.iter().any(is_own_kind)
    }

    pub(super) fn is_named_as_base(&self, name: &str) -> bool {
        self.trees.iter().any(|tree| tree.base_types.contains(&name))
    }

    /// An instance has controls, and kernels reach its fields and virtual methods at no cost.
    fn prefers_instances(&self, id: ClassId, declaration: &Member) -> bool {
        let class = self.class(id);
        if !matches!(class.form, Form::Object(_))
            || class.is_record()
            || class.is_delegate()
            || self.is_system(declaration.span)
        {
            return false;
        }
        if let Some(base) = class.base {
            return self.class(base).prefers_instances;
        }
        let is_virtual_or_kernel = |member: &&Member| {
            let is_virtual = member.modifiers.overridable() && member.name.text != "ToString";
            is_virtual || member.attribute("Kernel").is_some()
        };
        let is_only_in_fields = self.is_own(declaration.span)
            && class.arguments.is_empty()
            && !self.object_types.contains(declaration.name.text);
        class.is_script
            || class.is_library
            || class.is_abstract()
            || is_only_in_fields
            || class.members.iter().any(is_virtual_or_kernel)
    }

    fn add_enum(&mut self, class: ClassId, declaration: &Member) -> EnumId {
        let id = EnumId(self.program.enums.len() as u32);
        let is_flags = declaration.attribute("Flags").is_some();
        self.program.enums.push(ir::Enum {
            name: declaration.name.text.into(),
            variants: Vec::new(),
            is_flags,
        });
        self.enum_classes.insert(id, class);
        id
    }

    /// Its fields come later, from [`Self::fill_struct`].
    fn add_struct(&mut self, class: ClassId, kind: StructKind) -> StructId {
        let name = self.class(class).name;
        let id = self.program.add_struct(name.text, kind, Vec::new(), name.span);
        self.struct_classes.insert(id, class);
        id
    }

    /// Takes in one item of a type's base list.
    fn add_base(&mut self, id: ClassId, base: &'a TypeRef<'a>) {
        let (TypeKind::Named(path, arguments), Some(name)) = (&base.kind, base.last_name()) else { return };
        self.in_class(id, |checker| checker.offer_types(name));
        let outer =
            self.class(id).outer.or_broken_with("a declared class stands in another", || ClassId::PROJECT);
        let is_class = matches!(self.class(id).form, Form::Object(_));
        // In `class Script : Script`, the base is the built-in one.
        let declared = self.in_class(outer, |checker| checker.find_type(name.text));
        let declared = declared.filter(|declared| {
            self.with_arity(*declared, arguments.len()).member.name.span != self.class(id).name.span
        });
        let is_known = declared.is_some_and(|declared| {
            self.is_own(declared.member.span)
                || self
                    .with_arity(declared, arguments.len())
                    .member
                    .type_decl()
                    .is_some_and(|decl| decl.type_parameters.len() == arguments.len())
        });
        // One of .NET's interfaces that the language lacks has no effect.
        if !is_known
            && (!is_class || is_interface_name(name.text) || self.add_built_in_base(id, name, base.span))
        {
            return;
        }
        // The arguments may be the class's own nested types, and the base itself may not.
        let arguments = self.in_class(id, |checker| checker.type_arguments(arguments));
        match self.in_class(outer, |checker| checker.class_at_path(path, arguments)) {
            Some(found) if self.supertypes(found).contains(&id) => {
                self.error(base.span, "a class cannot derive from itself");
            }
            Some(found) if self.class(found).is_interface() => self.class_mut(id).interfaces.push(found),
            Some(found) if is_class => self.derive_from(id, found, name, base.span),
            _ => {}
        }
    }

    /// False if the name is none.
    fn add_built_in_base(&mut self, id: ClassId, name: Name<'a>, span: Span) -> bool {
        match name.text {
            "Script" | "Library" => self.mention_builtin(name, ""),
            // Unity's and GpuScript's.
            "MonoBehaviour" | "GS" => {
                self.error_with(span, format!("`{}` is not supported", name.text), "derive from `Script`");
            }
            _ => return false,
        }
        let class = self.class_mut(id);
        class.is_library = name.text == "Library";
        class.is_script = !class.is_library;
        true
    }

    fn derive_from(&mut self, id: ClassId, base: ClassId, name: Name, span: Span) {
        if self.lineage(base).count() >= BASE_LIMIT {
            self.limit(span, format!("the limit is {BASE_LIMIT} bases in a row"));
        } else if self.class(id).base.is_some() {
            self.error(span, "a class has one base only");
        } else if !matches!(self.class(base).form, Form::Object(_) | Form::Script) {
            self.error(span, format!("`{}` cannot be a base: it is no class with values", name.text));
        } else {
            let Class { is_script, is_library, .. } = *self.class(base);
            let class = self.class_mut(id);
            class.base = Some(base);
            class.is_script = is_script;
            class.is_library = is_library;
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
