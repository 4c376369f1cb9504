//! What a name stands for.

use warpscope_base::source::Span;
use warpscope_base::words;

use super::body::Binding;
use super::calls::{Arg, Methods, Receiver, owner_of_bare_builtin};
use super::classes::{ClassId, Form, Owned};
use super::instances::SCRIPT;
use super::instances::Slot;
use super::type_names::{TYPE_NAMES, instead_of_type, is_built_in_type};
use super::{Checker, builtins};
use crate::ir::{Expr, InstanceId, Type};
use crate::syntax::ast::{self, ExprKind, MemberKind, MethodKind, Name, TypeRef};

/// What an expression is before it is called, assigned or read.
#[derive(Clone)]
pub enum Operand<'a> {
    Value(Expr),
    Class(ClassId),
    /// One that is built in, or that a type parameter stands for.
    Type(Type),
    Instance {
        id: InstanceId,
        /// Set for `base`: this class's members are meant, not their overrides.
        as_base: Option<ClassId>,
    },
    /// `base` in an object: that object, and the class whose members are meant.
    BaseOf(Expr, ClassId),
    Methods(Methods<'a>),
    /// With the indices of an indexer.
    Property(Methods<'a>, Vec<Arg<'a>>),
    Namespace,
    /// `Math`, `Group` and the other classes that are built in.
    Owner(&'a str),
    /// A method that is built in, with its owner.
    Builtin(&'a str, Name<'a>),
    /// A value's method that is built in, or an extension method, with its type arguments.
    MethodOf(Expr, Name<'a>, &'a [TypeRef<'a>]),
}

impl Operand<'_> {
    pub fn unknown(span: Span) -> Self {
        Self::Value(Expr::unknown(span))
    }

    pub fn instance(id: InstanceId) -> Self {
        Self::Instance { id, as_base: None }
    }
}

/// How a name is about to be used. A variable called `length` does not hide the function, nor a method `Draw` the class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Any,
    Call,
    Owner,
}

impl Use {
    /// Whether something that the project declares is meant, rather than a built-in of the same name.
    fn takes_declared(self, name: &str, is_method: bool) -> bool {
        match self {
            Self::Any => true,
            Self::Call => is_method || (builtins::find("", name).is_none() && !is_built_in_type(name)),
            Self::Owner => !is_method || !builtins::is_owner(name),
        }
    }
}

/// Empty if nothing is close. Any short name is close to any other, so those must differ in case alone.
pub fn did_you_mean<'n>(typed: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    match words::closest(typed, known) {
        Some(closest) if typed.len() > 2 || closest.eq_ignore_ascii_case(typed) => {
            format!("did you mean `{closest}`?")
        }
        _ => String::new(),
    }
}

/// What to use for a name of HLSL, CUDA, Unity or GpuScript.
fn instead_of_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "threadIdx" => {
            "use `Group.LocalId`; the kernel's first parameter is the thread's id in the whole launch"
        }
        "blockIdx" => "use `Group.Id`",
        "blockDim" => "use `Group.Size`",
        "gridDim" => "use `Group.Count`",
        "__syncthreads" | "workgroupBarrier" | "storageBarrier" | "barrier" => "use `Group.Sync()`",
        _ if name.contains("MemoryBarrier") => "use `Group.Sync()`",
        _ if name.starts_with("atomic") || name.starts_with("Interlocked") => {
            "use `Interlocked.Add(ref place, value)` and its kin"
        }
        _ if name.starts_with("Wave") || name.starts_with("__shfl") => {
            "use `Wave.Sum`, `Wave.Shuffle` and their kin"
        }
        "printf" | "print" | "println" => "use `Print($\"x = {x}\")`",
        "assert" => "use `Assert(condition)`",
        "Input" => "use `Mouse` or `Keyboard`",
        _ => return instead_of_type(name),
    })
}

impl<'a> Checker<'a> {
    pub(super) fn operand(&mut self, expr: &'a ast::Expr<'a>) -> Operand<'a> {
        self.operand_for(expr, Use::Any)
    }

    pub(super) fn operand_for(&mut self, expr: &'a ast::Expr<'a>, usage: Use) -> Operand<'a> {
        let found = match &*expr.kind {
            ExprKind::Name(name, arguments) => self.name(*name, arguments, usage),
            ExprKind::Member(owner, name, arguments) => self.member(owner, *name, arguments, usage),
            ExprKind::Index(base, indices) => self.index(base, indices, expr.span),
            _ => return Operand::Value(self.expression(expr, None)),
        };
        let Operand::Value(value) = found else { return found };
        // A constant is known by its span, which grows here from `Size` to `Grid.Size`.
        if value.as_literal().is_some()
            && let Some(&id) = self.constant_uses.get(&value.span)
        {
            self.constant_uses.insert(expr.span, id);
        }
        Operand::Value(value.at(expr.span))
    }

    /// Reads an operand.
    pub(super) fn value(&mut self, operand: Operand<'a>, span: Span) -> Expr {
        let (what, help) = match operand {
            Operand::Value(value) | Operand::BaseOf(value, _) => return value,
            Operand::Property(methods, indices) => {
                return self.call_accessor(methods, MethodKind::Getter, indices, span);
            }
            Operand::Owner("Time") => return builtins::time(span),
            Operand::MethodOf(value, ..) if value.is_unknown() => return value,
            Operand::Methods(_) | Operand::Builtin(..) | Operand::MethodOf(..) => {
                ("a method", "add `()` to call it")
            }
            Operand::Instance { id: SCRIPT, .. } if self.class(self.instance_class(SCRIPT)).is_script => {
                return Expr::zero(self.script_type(), span);
            }
            Operand::Instance { id, .. } => return self.instance_as_value(id, span),
            Operand::Class(_) | Operand::Type(_) | Operand::Owner(_) | Operand::Namespace => ("a type", ""),
        };
        self.error_with(span, format!("{} is {what}, not a value", self.quote(span)), help)
    }

    /// Searches from the inside out: variables, type parameters, the classes around, and what is built in.
    pub(super) fn name(&mut self, name: Name<'a>, arguments: &'a [TypeRef<'a>], usage: Use) -> Operand<'a> {
        self.offer_names(name);
        if let Some(local) = self.local_name(name, arguments, usage) {
            return local;
        }
        if matches!(name.text, "this" | "base") {
            return self.own_instance(name);
        }
        if let Some(ty) = self.type_argument(name.text) {
            return Operand::Type(ty);
        }

        // Another class's private member can be used, but it does not hide a built-in.
        let classes = self.classes_in_scope(name);
        self.member_name(&classes, Self::accessible_members, name, arguments, usage)
            .or_else(|| self.built_in_name(name, usage))
            .or_else(|| self.member_name(&classes, Self::find_members, name, arguments, usage))
            .or_else(|| self.method_of_this(name, usage))
            .unwrap_or_else(|| Operand::Value(self.unknown_name(name)))
    }

    /// `GetType()` and the others that every value has.
    fn method_of_this(&mut self, name: Name<'a>, usage: Use) -> Option<Operand<'a>> {
        if usage != Use::Call || builtins::find("a value", name.text).is_none() {
            return None;
        }
        let this = self
            .body
            .this(name.span)
            .or_else(|| Some(self.instance_as_value(self.body.instance?, name.span)))?;
        Some(Operand::MethodOf(this, name, &[]))
    }

    fn local_name(
        &mut self,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Option<Operand<'a>> {
        let binding = self.body.find(name.text)?.binding.clone();
        let is_callable = match binding {
            Binding::Local(local) => {
                usage == Use::Call && self.invoke_method(&self.body.function[local].ty).is_some()
            }
            _ => matches!(binding, Binding::Function(_)),
        };
        if !usage.takes_declared(name.text, is_callable) {
            return None;
        }
        self.mention_local(name);
        Some(match binding {
            Binding::Local(local) => Operand::Value(self.body.function.read(local, name.span)),
            Binding::Alias(value) => Operand::Value(value.wholly_at(name.span)),
            Binding::Instance(id) => Operand::instance(id),
            Binding::Function(member) => {
                let candidates = vec![Owned { class: self.body.class, member }];
                Operand::Methods(Methods {
                    name,
                    receiver: Receiver::Local,
                    candidates,
                    arguments,
                    bare: true,
                })
            }
        })
    }

    /// `this` or `base` in the script or a library. In a struct, `this` is a variable.
    fn own_instance(&mut self, name: Name<'a>) -> Operand<'a> {
        match (name.text, self.body.instance, self.class(self.body.class).base) {
            ("this", Some(id), _) => Operand::instance(id),
            ("base", Some(id), Some(base)) => Operand::Instance { id, as_base: Some(base) },
            ("base", None, Some(base)) if let Some(this) = self.body.this(name.span) => {
                Operand::BaseOf(this, base)
            }
            _ => Operand::Value(self.error(name.span, format!("there is no `{}` here", name.text))),
        }
    }

    /// The classes whose members need no owner where `name` stands, the nearest first.
    fn classes_in_scope(&mut self, name: Name<'a>) -> Vec<ClassId> {
        let mut classes: Vec<_> = self.nesting(self.body.class).collect();
        for import in &self.trees[name.span.file.0 as usize].static_imports {
            if let Some(owned) = self.find_type(import.text) {
                classes.extend(self.class_of(owned, Vec::new()));
            }
        }
        classes.extend(self.other_root(name.text));
        classes
    }

    /// The members that `search` finds in the first of `classes` that has any.
    fn member_name(
        &mut self,
        classes: &[ClassId],
        search: fn(&Self, ClassId, &str) -> Vec<Owned<'a>>,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Option<Operand<'a>> {
        for &class in classes {
            let found = search(self, class, name.text);
            let Some(first) = found.first() else { continue };
            let is_callable = first.member.is_method(MethodKind::Ordinary);
            if usage.takes_declared(name.text, is_callable)
                || (usage == Use::Call && self.holds_delegate(*first))
            {
                let receiver = self.implied_receiver(class, name.span);
                return Some(self.declared(name, found, receiver, arguments, true));
            }
        }
        None
    }

    /// Whether a field or a property has the type of a delegate.
    pub(super) fn holds_delegate(&mut self, owned: Owned<'a>) -> bool {
        let ty = match &owned.member.kind {
            MemberKind::Field(ty, _) => self.in_class(owned.class, |checker| checker.value_type(ty)),
            MemberKind::Method(method) if method.kind == MethodKind::Getter => {
                self.signature(owned, &[]).result.clone()
            }
            _ => return false,
        };
        self.invoke_method(&ty).is_some()
    }

    fn built_in_name(&mut self, name: Name<'a>, usage: Use) -> Option<Operand<'a>> {
        if is_built_in_type(name.text) {
            // `double.MaxValue` and `double.IsNaN` do not by themselves make a method work in 64 bits.
            let names_wide = self.body.facts.names_wide;
            let ty = self.built_in(name);
            if usage == Use::Owner {
                self.body.facts.names_wide = names_wide;
            }
            Some(Operand::Type(ty))
        } else if name.text == "object" {
            let ty = self.object_type(name.span);
            Some(self.type_operand(ty))
        } else if builtins::is_owner(name.text) || (name.text == builtins::HOST && self.is_system(name.span))
        {
            self.mention_builtin(name, "");
            Some(Operand::Owner(name.text))
        } else if let Some(owner) = owner_of_bare_builtin(name.text) {
            Some(self.builtin(owner, name))
        } else if self.is_namespace(name.text) {
            Some(Operand::Namespace)
        } else {
            None
        }
    }

    fn unknown_name(&mut self, name: Name<'a>) -> Expr {
        // The parser has reported a name that is missing, and the search for a suggestion is slow.
        if name.text.is_empty() || self.is_full() {
            return Expr::unknown(name.span);
        }
        let help = instead_of_name(name.text).map_or_else(|| self.similar_name(name.text), String::from);
        self.error_with(name.span, format!("there is no `{}` here", name.text), help)
    }

    fn similar_name(&self, typed: &str) -> String {
        let members = self.nesting(self.body.class).flat_map(|class| self.all_members(class));
        let members = members.filter(|owned| self.may_use(*owned)).map(|owned| owned.member.name.text);
        let built_in = builtins::of("").map(|entry| entry.name);
        did_you_mean(typed, self.body.visible().chain(members).chain(built_in).chain(TYPE_NAMES))
    }

    /// The operand for members that a search has found. `found` is not empty.
    pub(super) fn declared(
        &mut self,
        name: Name<'a>,
        mut found: Vec<Owned<'a>>,
        receiver: Receiver,
        arguments: &'a [TypeRef<'a>],
        bare: bool,
    ) -> Operand<'a> {
        let mut first = found[0];
        // A method's override is found at the call. An automatic property that overrides one is a field, and has none.
        if let Receiver::Instance(id) = receiver {
            let overrider = self.overrider(first, self.instance_class(id));
            if overrider.member.method().is_none() {
                first = overrider;
            }
        }
        match &first.member.kind {
            MemberKind::Type(_) => {
                let arguments = self.type_arguments(arguments);
                self.instantiate_type(first, name, arguments)
                    .map_or(Operand::unknown(name.span), Operand::Class)
            }
            MemberKind::Alias(ty) => {
                let ty = self.aliased_type(ty, name.span);
                self.type_operand(ty)
            }
            MemberKind::Variant(_) => {
                self.mention(name, first);
                Operand::Value(self.variant(first, name.span))
            }
            MemberKind::Field(..) => self.field(name, first, receiver),
            MemberKind::Method(method) => {
                found.retain(|owned| owned.member.method().is_some());
                let methods = Methods { name, receiver, candidates: found, arguments, bare };
                if method.kind == MethodKind::Ordinary {
                    Operand::Methods(methods)
                } else {
                    Operand::Property(methods, Vec::new())
                }
            }
        }
    }

    pub(super) fn type_operand(&self, ty: Type) -> Operand<'a> {
        self.class_of_type(&ty).map_or(Operand::Type(ty), Operand::Class)
    }

    fn field(&mut self, name: Name<'a>, owned: Owned<'a>, receiver: Receiver) -> Operand<'a> {
        self.mention(name, owned);
        let slot = match receiver {
            _ if owned.member.modifiers.constant => return Operand::Value(self.constant(owned, name.span)),
            _ if self.is_static(owned) => self.slot(owned, None),
            Receiver::Instance(id) | Receiver::Base(id) => self.slot(owned, Some(id)),
            Receiver::Value(_) | Receiver::BaseOf(_) if owned.member.attribute("GroupShared").is_some() => {
                self.shared_field_of_objects(owned)
            }
            Receiver::Value(value) | Receiver::BaseOf(value) => {
                return self
                    .declared_field(value, owned.member)
                    .map_or(Operand::unknown(name.span), Operand::Value);
            }
            Receiver::None | Receiver::Local => return Operand::Value(self.needs_instance(name, owned)),
        };
        match slot {
            Slot::Global(id) => Operand::Value(self.global(id, name.span)),
            Slot::Instance(id) => Operand::instance(id),
            Slot::Missing if self.has_errors() => Operand::unknown(name.span),
            // Only a constant, such as an enum's value, is checked while fields are still being made.
            Slot::Missing => {
                Operand::Value(self.error(name.span, format!("`{}` is not a constant", name.text)))
            }
        }
    }

    pub(super) fn needs_instance(&mut self, name: Name<'a>, owned: Owned<'a>) -> Expr {
        let class = self.class(owned.class);
        let help = match class.form {
            Form::Script => "only a constant can be used here",
            _ if class.prefers_instances => {
                "declare a field of that type and go through it, or make the member `static`"
            }
            _ => "go through a value of that type, or make the member `static`",
        };
        let message = format!(
            "`{}` belongs to an instance of `{}`, and there is none here",
            name.text, class.name.text
        );
        self.error_with(name.span, message, help)
    }
}
