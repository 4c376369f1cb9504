//! Calls that depend on the class of an object.
//!
//! Each goes to a *dispatcher*: a function that switches on the class, with a case for every class that the program makes
//! objects of. A case may reach code that makes objects of more classes, so cases are added until the check ends.

use std::collections::HashMap;

use warpscope_base::source::Span;

use super::Checker;
use super::body::Body;
use super::classes::{ClassId, MemberKey, Owned};
use crate::ir::{
    Block, Case, Expr, ExprKind, FunctionId, Intrinsic, LocalId, Passing, Stmt, StmtKind, StructId, Type,
};
use crate::lower::{assign, statement};
use crate::syntax::ast::{MethodKind, Mode};

/// Where the methods of a class of objects come from.
#[derive(Clone)]
pub enum Origin {
    Declared(ClassId),
    /// A box, with the type that it holds.
    Boxed(Type),
    /// A lambda or an iterator: its base, and the functions that stand for that base's abstract methods.
    Generated(ClassId, Vec<(&'static str, FunctionId)>),
}

/// What a dispatcher does with its object.
#[derive(Clone)]
pub enum Operation<'a> {
    /// With its type arguments.
    Call(Owned<'a>, Vec<Type>),
    /// `(object, stream, threads, arguments...)`, for a kernel that is virtual.
    Launch(Owned<'a>),
    Identity(Identity),
}

/// The methods that every object has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    ToString,
    GetHashCode,
    Equals,
    GetType,
    /// The copy that `with` starts from.
    Clone,
}

#[derive(PartialEq, Eq, Hash)]
enum OperationKey {
    Call(MemberKey, Vec<Type>),
    Launch(MemberKey),
    Identity(Identity),
}

struct Dispatcher<'a> {
    id: FunctionId,
    receiver: StructId,
    operation: Operation<'a>,
    cases: Vec<Case>,
    /// The classes that may be among its cases, and how many of them it has looked at.
    family: Family,
    seen: usize,
}

/// A set of the classes that are made, so that no dispatcher need look at them all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    All,
    Subtypes(StructId),
    /// The subtypes of a generic type with any arguments, by its declaration.
    OfGeneric(Span),
}

#[derive(Default)]
pub struct Objects<'a> {
    /// Those that are in no family yet.
    newly_made: Vec<(StructId, Origin)>,
    families: HashMap<Family, Vec<(StructId, Origin)>>,
    dispatchers: Vec<Dispatcher<'a>>,
    ids: HashMap<(StructId, OperationKey), FunctionId>,
}

impl<'a> Checker<'a> {
    pub(super) fn note_made(&mut self, id: StructId, origin: Origin) {
        if self.notes.made.insert(id) {
            self.objects.newly_made.push((id, origin));
        }
    }

    /// Whether a reference of this type may lead to an object of another class.
    pub(super) fn is_open(&self, ty: &Type) -> bool {
        if !self.is_object(ty) {
            return false;
        }
        let Some(class) = self.class_of_type(ty) else { return false };
        let class = self.class(class);
        class.is_interface() || class.is_abstract() || self.is_named_as_base(class.name.text)
    }

    pub(super) fn is_virtual_call(&self, receiver: &Expr, method: Owned) -> bool {
        method.member.modifiers.overridable() && self.is_open(&receiver.ty)
    }

    /// The function that does something to an object of type `receiver`, which is its first parameter.
    pub(super) fn dispatcher(&mut self, receiver: &Type, operation: Operation<'a>, span: Span) -> FunctionId {
        let class = self.program.class_of(receiver).unwrap_or_default();
        let (key, name, span) = match &operation {
            Operation::Call(owned, types) => (
                OperationKey::Call(owned.key(), types.clone()),
                owned.member.name.text,
                owned.member.name.span,
            ),
            Operation::Launch(owned) => (OperationKey::Launch(owned.key()), "Dispatch", span),
            Operation::Identity(method) => (OperationKey::Identity(*method), "Object", span),
        };
        let key = (class, key);
        if let Some(id) = self.objects.ids.get(&key) {
            return *id;
        }
        let id = self.add_function(format!("{}.{name}", self.program[class].name), span);
        self.objects.ids.insert(key, id);
        self.facts[id.0 as usize].is_dispatcher = true;
        self.declare_dispatcher(id, receiver, &operation);
        let family = match self.program.root_class {
            Some(root) if root == class => Family::All,
            _ if self.mentions_tuple(receiver) => Family::OfGeneric(self.program[class].span),
            _ => Family::Subtypes(class),
        };
        self.objects.dispatchers.push(Dispatcher {
            id,
            family,
            receiver: class,
            operation,
            cases: Vec::new(),
            seen: 0,
        });
        id
    }

    fn declare_dispatcher(&mut self, id: FunctionId, receiver: &Type, operation: &Operation<'a>) {
        let mut parameters = vec![(receiver.clone(), Mode::Value)];
        let written = |checker: &mut Self, owned: Owned<'a>, types: &[Type]| {
            let signature = checker.signature(owned, types);
            let modes = owned.member.parameters().iter().map(|parameter| parameter.mode);
            (signature.parameters.iter().cloned().zip(modes).collect::<Vec<_>>(), signature.result.clone())
        };
        let result = match operation {
            Operation::Call(owned, types) => {
                let (own, result) = written(self, *owned, types);
                parameters.extend(own);
                result
            }
            Operation::Launch(kernel) => {
                parameters.extend([Type::INT, Type::UINT3].map(|ty| (ty, Mode::Value)));
                parameters.extend(written(self, *kernel, &[]).0.into_iter().skip(1));
                Type::Void
            }
            Operation::Identity(Identity::ToString | Identity::GetType) => Type::String,
            Operation::Identity(Identity::GetHashCode) => Type::INT,
            Operation::Identity(Identity::Clone) => receiver.clone(),
            Operation::Identity(Identity::Equals) => {
                parameters.push((receiver.clone(), Mode::Value));
                Type::BOOL
            }
        };
        let function = &mut self.program[id];
        function.result = result;
        for (position, (ty, mode)) in parameters.into_iter().enumerate() {
            function.add_local(if position == 0 { "object" } else { "argument" }, ty, function.span);
            function.parameters.push(if mode.is_ref_or_out() { Passing::Reference } else { Passing::Value });
        }
    }

    /// Gives each dispatcher the cases that it lacks. False if none lacked any.
    pub(super) fn extend_dispatchers(&mut self) -> bool {
        let mut has_grown = false;
        let mut next = 0;
        while next < self.objects.dispatchers.len() {
            self.sort_into_families();
            let dispatcher = &mut self.objects.dispatchers[next];
            let family = self.objects.families.get(&dispatcher.family);
            let Some((class, origin)) = family.and_then(|family| family.get(dispatcher.seen)).cloned() else {
                next += 1;
                continue;
            };
            dispatcher.seen += 1;
            let Dispatcher { id, receiver, .. } = *dispatcher;
            self.work += 1;
            if self.is_subtype(class, receiver) {
                let operation = self.objects.dispatchers[next].operation.clone();
                let body = self.dispatcher_case(id, &operation, class, &origin);
                self.objects.dispatchers[next].cases.push(Case {
                    labels: vec![class.0.into()],
                    default: false,
                    body,
                });
                has_grown = true;
            }
            if self.is_out_of_work() {
                return false;
            }
        }
        has_grown
    }

    fn sort_into_families(&mut self) {
        for (class, origin) in std::mem::take(&mut self.objects.newly_made) {
            let of_supertypes = self.program[class]
                .supertypes
                .iter()
                .flat_map(|id| [Family::Subtypes(*id), Family::OfGeneric(self.program[*id].span)]);
            for family in of_supertypes.chain([Family::All]) {
                let members = self.objects.families.entry(family).or_default();
                if members.last().is_none_or(|(last, _)| *last != class) {
                    members.push((class, origin.clone()));
                }
            }
        }
    }

    fn mentions_tuple(&self, ty: &Type) -> bool {
        match (self.class_of_type(ty), self.element(ty)) {
            (Some(class), _) => {
                self.class(class).argument_types().iter().any(|argument| self.mentions_tuple(argument))
            }
            (None, Some((element, _))) => self.mentions_tuple(&element),
            (None, None) => self.tuple_parts(ty).is_some(),
        }
    }

    /// `List<(int, int)>` is an `IEnumerable<(int From, int To)>` too, which is noted among its supertypes.
    fn is_subtype(&mut self, class: StructId, of: StructId) -> bool {
        if self.program.is_subtype(class, of) {
            return true;
        }
        let is_same =
            |supertype: &StructId| self.is_same_but_for_names(&Type::object(*supertype), &Type::object(of));
        let found = self.program[class].supertypes.iter().any(is_same);
        if found {
            self.program[class].supertypes.push(of);
        }
        found
    }

    /// Gives the dispatchers their bodies, from the cases so far.
    pub(super) fn define_dispatchers(&mut self) {
        for Dispatcher { id, cases, .. } in std::mem::take(&mut self.objects.dispatchers) {
            let function = &mut self.program[id];
            let object = function.read(LocalId(0), function.span);
            let value = Expr::intrinsic(Intrinsic::ClassOf, vec![object], Type::INT, function.span);
            let nothing =
                (function.result != Type::Void).then(|| Expr::zero(function.result.clone(), function.span));
            function.body = [StmtKind::Switch { value, cases }, StmtKind::Return(nothing)]
                .map(|kind| statement(kind, Stmt::HIDDEN))
                .into();
        }
    }

    fn dispatcher_case(
        &mut self,
        id: FunctionId,
        operation: &Operation<'a>,
        class: StructId,
        origin: &Origin,
    ) -> Block {
        let mut body = Body::new(ClassId::LIBRARY, None);
        body.function = std::mem::take(&mut self.program[id]);
        let (result, body) = self.with_body(body, |checker| {
            let function = &checker.body.function;
            let mut arguments: Vec<Expr> = (0..function.parameters.len() as u32)
                .map(|index| function.read(LocalId(index), function.span))
                .collect();
            let mut receiver = arguments.remove(0).recast(&Type::object(class));
            if let Origin::Boxed(ty) = origin {
                receiver = receiver.item(0).field(0, ty.clone());
            }
            let result = checker.operation_on(receiver, origin, operation, arguments);
            let wanted = checker.body.function.result.clone();
            checker.convert(result, &wanted)
        });
        self.program[id] = body.function;
        let kinds = if self.program[id].result == Type::Void {
            vec![StmtKind::Eval(result), StmtKind::Return(None)]
        } else {
            vec![StmtKind::Return(Some(result))]
        };
        kinds.into_iter().map(|kind| statement(kind, Stmt::HIDDEN)).collect()
    }

    /// `receiver` has just its own class.
    fn operation_on(
        &mut self,
        receiver: Expr,
        origin: &Origin,
        operation: &Operation<'a>,
        mut arguments: Vec<Expr>,
    ) -> Expr {
        let span = receiver.span;
        let (owned, types) = match operation {
            Operation::Identity(method) => return self.exact_identity(*method, receiver, arguments.pop()),
            Operation::Call(owned, types) => (*owned, types.clone()),
            Operation::Launch(owned) => (*owned, Vec::new()),
        };
        let result = self.body.function.result.clone();
        let class = match origin {
            Origin::Generated(_, functions)
                if let Some((_, id)) = functions.iter().find(|(name, _)| *name == owned.member.name.text) =>
            {
                arguments.insert(0, receiver);
                return Expr::new(ExprKind::Call(*id, arguments), result, span);
            }
            Origin::Declared(class) | Origin::Generated(class, _) => Some(*class),
            Origin::Boxed(ty) => self.class_of_type(ty),
        };
        let Some(found) = class.and_then(|class| self.implementation(owned, class)) else {
            return Expr::unknown(span);
        };
        if found.member.method().is_none() {
            return self.automatic_accessor(receiver, found, arguments.pop());
        }
        // An interface's own method takes the box, not the struct in it.
        let is_default_method = self.class(found.class).is_interface();
        let receiver = if is_default_method { self.body.function.read(LocalId(0), span) } else { receiver };
        let result = self.signature(found, &types).result.clone();
        let id = self.function(found, None, types);
        if matches!(operation, Operation::Launch(_)) {
            arguments.insert(2, receiver);
            return self.launch_of_override(id, found, arguments, span);
        }
        Expr::new(ExprKind::Call(id, self.with_receiver(id, receiver, arguments)), result, span)
    }

    /// Reads the field that stands for a property, or with a `value` sets it.
    fn automatic_accessor(&mut self, receiver: Expr, property: Owned<'a>, value: Option<Expr>) -> Expr {
        let span = receiver.span;
        let field = self.declared_field(receiver, property.member).unwrap_or(Expr::unknown(span));
        match value {
            Some(value) => Expr::nothing(span).after(vec![assign(field, value, span)]),
            None => field,
        }
    }

    /// What a call of `owned` runs on an object of `class`. `None` after an error.
    fn implementation(&mut self, owned: Owned<'a>, class: ClassId) -> Option<Owned<'a>> {
        if !self.class(owned.class).is_interface() {
            // An override that is missing has been reported at its class.
            return Some(self.overrider(owned, class)).filter(|found| !found.member.modifiers.is_abstract);
        }
        let name = owned.member.name.text;
        let is_accessor = !owned.member.is_method(MethodKind::Ordinary);
        for supertype in self.supertypes(class) {
            for &member in self.class(supertype).named(name).to_vec().iter() {
                let candidate = Owned { class: supertype, member };
                let fits = if member.method().is_some() {
                    self.same_parameters(owned, candidate)
                } else {
                    is_accessor
                };
                let is_promise = member.modifiers.is_abstract && self.class(supertype).is_interface();
                if fits && !is_promise && !member.modifiers.is_static {
                    return Some(self.overrider(candidate, class))
                        .filter(|found| !found.member.modifiers.is_abstract);
                }
            }
        }
        let [own, interface] = [class, owned.class].map(|class| self.class(class).name);
        let message = format!("`{}` lacks `{name}`, which `{}` asks for", own.text, interface.text);
        self.error_with(own.span, message, format!("add `public {}`", self.declaration_text(owned.member)));
        None
    }
}
