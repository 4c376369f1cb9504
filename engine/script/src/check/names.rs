//! What a name stands for.

use warpscope_base::source::Span;
use warpscope_base::words;

use super::body::Binding;
use super::calls::{Arg, Methods, Receiver};
use super::classes::{ClassId, Form, Owned};
use super::fields::respanned;
use super::instances::Slot;
use super::types::{TYPE_NAMES, instead_of_type, is_built_in_type};
use super::{Checker, builtins};
use crate::ir::{Expr, InstanceId, Type};
use crate::syntax::ast::{self, ExprKind, MemberKind, MethodKind, Name, TypeRef};

/// What an expression is before it is called, assigned or read.
pub enum Operand<'a> {
    Value(Expr),
    Class(ClassId),
    Type(Type),
    /// With a class, it is `base`: that class's members are meant, not their overrides.
    Instance(InstanceId, Option<ClassId>),
    Methods(Methods<'a>),
    /// With the indices of an indexer.
    Property(Methods<'a>, Vec<Arg<'a>>),
    Namespace,
    /// `Math`, `Group` and the other classes that are built in.
    Owner(&'a str),
    Builtin(&'a str, Name<'a>),
    /// A method that is built in, or an extension method.
    MethodOf(Expr, Name<'a>),
}

/// How a name is about to be used. A variable called `length` does not hide the function, nor a method `Draw` the class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Any,
    Call,
    Owner,
}

pub fn did_you_mean<'n>(typed: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    let is_close = |it: &&str| typed.len() > 2 || it.eq_ignore_ascii_case(typed);
    words::closest(typed, known).filter(is_close).map_or(String::new(), |it| format!("did you mean `{it}`?"))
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
        "Input" => "use `Mouse`, or a button with `[Key(\"...\")]`",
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
        match found {
            Operand::Value(value) => {
                if let Some(id) =
                    self.constant_uses.get(&value.span).copied().filter(|_| value.as_literal().is_some())
                {
                    self.constant_uses.insert(expr.span, id);
                }
                Operand::Value(value.at(expr.span))
            }
            other => other,
        }
    }

    /// Reads an operand.
    pub(super) fn value(&mut self, operand: Operand<'a>, span: Span) -> Expr {
        let (what, help) = match operand {
            Operand::Value(value) => return value,
            Operand::Property(methods, indices) => {
                return self.call_accessor(methods, MethodKind::Getter, indices, span);
            }
            Operand::Owner("Time") => return builtins::time(span),
            Operand::MethodOf(value, _) if value.is_unknown() => return value,
            Operand::Methods(_) | Operand::Builtin(..) | Operand::MethodOf(..) => {
                ("a method", "add `()` to call it")
            }
            Operand::Instance(..) => (
                "a library or the script, fixed when the script compiles",
                "use its members; a class nested in the script sees the script's fields and libraries directly",
            ),
            Operand::Class(_) | Operand::Type(_) | Operand::Owner(_) | Operand::Namespace => ("a type", ""),
        };
        self.error_with(span, format!("{} is {what}, not a value", self.quote(span)), help)
    }

    pub(super) fn name(&mut self, name: Name<'a>, arguments: &'a [TypeRef<'a>], usage: Use) -> Operand<'a> {
        self.offer_names(name);
        let is_builtin = builtins::find("", name.text).is_some() || is_built_in_type(name.text);
        let suits = |is_method: bool| match usage {
            Use::Call => is_method || !is_builtin,
            Use::Owner => !is_method || !builtins::is_owner(name.text),
            Use::Any => true,
        };
        if let Some(bound) =
            self.body.find(name.text).filter(|it| suits(matches!(it.binding, Binding::Function(_)))).cloned()
        {
            self.mention_local(name);
            return match bound.binding {
                Binding::Local(local) => Operand::Value(self.body.function.read(local, name.span)),
                Binding::Alias(value) => Operand::Value(respanned(value, name.span)),
                Binding::Instance(id) => Operand::Instance(id, None),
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
            };
        }
        if matches!(name.text, "this" | "base") {
            let base = self.class(self.body.class).base;
            return match self.body.instance {
                Some(id) if name.text == "this" || base.is_some() => {
                    Operand::Instance(id, base.filter(|_| name.text == "base"))
                }
                _ => Operand::Value(self.error(name.span, format!("there is no `{}` here", name.text))),
            };
        }
        if let Some(ty) = self.type_argument(name.text) {
            return Operand::Type(ty);
        }
        let imports = self.trees.get(name.span.file.0 as usize).map_or(&[][..], |it| &it.static_imports);
        let imported: Vec<_> = imports.iter().filter_map(|it| self.find_type(it.text)).collect();
        let imported: Vec<_> = imported.into_iter().filter_map(|it| self.class_of(it, Vec::new())).collect();
        let around: Vec<_> =
            self.nesting(self.body.class).chain(imported).chain(self.roots(name.text)).collect();
        for strict in [true, false] {
            for class in &around {
                let found = self.find_members(*class, name.text, strict);
                if found.first().is_some_and(|it| suits(it.member.is_method(MethodKind::Ordinary))) {
                    let this = self.body.this(name.span).filter(|_| *class == self.body.class);
                    let instance = || {
                        self.instance_of(*class).map_or(Receiver::None, |id| Receiver::Instance(id, false))
                    };
                    let receiver = this.map_or_else(instance, Receiver::Value);
                    return self.declared(name, found, receiver, arguments, true);
                }
            }
            if let Some(found) = self.built_in_name(name, usage) {
                return found;
            }
        }
        Operand::Value(self.unknown_name(name))
    }

    fn built_in_name(&mut self, name: Name<'a>, usage: Use) -> Option<Operand<'a>> {
        if is_built_in_type(name.text) {
            // `double.MaxValue` and `double.IsNaN` do not by themselves keep a method off the GPU.
            let before = self.body.facts.cpu_only;
            let ty = self.built_in(name);
            if usage == Use::Owner {
                self.body.facts.cpu_only = before;
            }
            Some(Operand::Type(ty))
        } else if builtins::is_owner(name.text) {
            self.mention_builtin(name, "");
            Some(Operand::Owner(name.text))
        } else if let Some(owner) =
            ["", "Math"].into_iter().find(|owner| builtins::find(owner, name.text).is_some())
        {
            Some(self.builtin(owner, name))
        } else {
            self.is_namespace(name.text).then_some(Operand::Namespace)
        }
    }

    fn unknown_name(&mut self, name: Name<'a>) -> Expr {
        if name.text.is_empty() || self.is_full() {
            return Expr::unknown(name.span);
        }
        let around =
            self.nesting(self.body.class).flat_map(|it| self.all_members(it)).filter(|it| self.may_use(*it));
        let own = self.body.visible().chain(around.map(|it| it.member.name.text));
        let help = did_you_mean(name.text, own.chain(builtins::of("").map(|it| it.name)).chain(TYPE_NAMES));
        let help = instead_of_name(name.text).map_or(help, String::from);
        self.error_with(name.span, format!("there is no `{}` here", name.text), help)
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
        if let Receiver::Instance(id, false) = receiver {
            let overrider = self.overrider(first, self.instance_class(id));
            first = if overrider.member.method().is_some() { first } else { overrider };
        }
        match &first.member.kind {
            MemberKind::Type(_) => {
                let class = self.instantiate_type(first, name, arguments);
                class.map_or(Operand::Value(Expr::unknown(name.span)), Operand::Class)
            }
            MemberKind::Alias(ty) => {
                match self.deeper(name.span, 4, |it| it.value_type(ty)).unwrap_or(Type::Unknown) {
                    ty if self.class_of_type(&ty).is_none() => Operand::Type(ty),
                    ty => self.class_of_type(&ty).map_or(Operand::Type(ty), Operand::Class),
                }
            }
            MemberKind::Variant(_) => {
                self.mention(name, first);
                Operand::Value(self.variant(first, name.span))
            }
            MemberKind::Field(..) => self.field(name, first, receiver),
            MemberKind::Method(method) => {
                found.retain(|it| it.member.method().is_some());
                let methods = Methods { name, receiver, candidates: found, arguments, bare };
                if method.kind == MethodKind::Ordinary {
                    Operand::Methods(methods)
                } else {
                    Operand::Property(methods, Vec::new())
                }
            }
        }
    }

    fn field(&mut self, name: Name<'a>, owned: Owned<'a>, receiver: Receiver) -> Operand<'a> {
        self.mention(name, owned);
        let slot = match receiver {
            _ if owned.member.modifiers.constant => return Operand::Value(self.constant(owned, name.span)),
            _ if self.is_static(owned) => self.slot(owned, None),
            Receiver::Instance(id, _) => self.slot(owned, Some(id)),
            Receiver::Value(value) => {
                return Operand::Value(self.field_of(value, name.text).unwrap_or(Expr::unknown(name.span)));
            }
            _ => return Operand::Value(self.needs_instance(name, owned)),
        };
        match slot {
            Slot::Global(id) => Operand::Value(self.global(id, name.span)),
            Slot::Instance(id) => Operand::Instance(id, None),
            Slot::Missing if self.findings.iter().any(|it| it.is_error()) => {
                Operand::Value(Expr::unknown(name.span))
            }
            Slot::Missing => {
                Operand::Value(self.error(name.span, format!("`{}` is not a constant", name.text)))
            }
        }
    }

    pub(super) fn needs_instance(&mut self, name: Name<'a>, owned: Owned<'a>) -> Expr {
        let class = self.class(owned.class);
        let (owner, help) = (
            class.name.text,
            match class.form {
                Form::Fixed if class.is_script => "only a constant can be used here",
                Form::Fixed => "declare a field of that type and go through it, or make the member `static`",
                _ => "go through a value of that type, or make the member `static`",
            },
        );
        self.error_with(
            name.span,
            format!("`{}` belongs to an instance of `{owner}`, and there is none here", name.text),
            help,
        )
    }
}
