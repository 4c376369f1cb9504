//! Constructors: calling one, and what its function holds.
//!
//! That of a struct makes the value and returns it. That of an object is given the object, and returns it. That of an
//! instance sets globals, and returns nothing.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Binding;
use super::calls::{Arg, Methods, Receiver};
use super::classes::{ClassId, Form, MemberKey, Owned};
use super::functions::{FunctionKey, Job};
use super::instances::Slot;
use crate::ir::{Block, Expr, ExprKind, FunctionId, InstanceId, StmtKind, Type};
use crate::lower::{assign, flow, statement};
use crate::syntax::ast::{self, Argument, Chain, Member, MemberKind, MethodKind, Name};

impl<'a> Checker<'a> {
    /// Those that a class declares, but for a static one.
    pub(super) fn constructors(&self, class: ClassId) -> Vec<Owned<'a>> {
        let mut members = self.own_members(class);
        members.retain(|owned| owned.member.is_constructor() && !owned.member.modifiers.is_static);
        members
    }

    /// A constructor's function, which is queued if it is new. With no member it is the implicit one.
    pub(super) fn constructor(
        &mut self,
        class: ClassId,
        member: Option<&'a Member<'a>>,
        instance: Option<InstanceId>,
    ) -> FunctionId {
        let member_key = match member {
            Some(member) => Owned { class, member }.key(),
            None => MemberKey::implicit_constructor(class),
        };
        let key = FunctionKey { member: member_key, instance, type_arguments: Vec::new() };
        if let Some(id) = self.function_ids.get(&key) {
            return *id;
        }

        let name = self.class(class).name;
        let path = match instance {
            Some(instance) => format!("{}{}", self.prefix(instance), name.text),
            None => format!("{}.New", name.text),
        };
        let id = self.add_function(path, member.map_or(name.span, |member| member.name.span));
        self.function_ids.insert(key, id);
        self.enqueue(Job::Constructor { id, class, member, instance }, name.span);
        id
    }

    pub(super) fn construct(
        &mut self,
        class: ClassId,
        instance: Option<InstanceId>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Expr {
        let arguments = self.arguments(arguments);
        let object =
            if matches!(self.class(class).form, Form::Object(_)) { self.body.this(span) } else { None };
        self.run_constructor(class, instance, object, arguments, span)
    }

    /// Makes a value, or with an `instance` sets that up.
    pub(super) fn construct_from(
        &mut self,
        class: ClassId,
        instance: Option<InstanceId>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let declared = self.class(class);
        let object = match declared.form {
            Form::Object(_)
                if declared.is_delegate()
                    && let [only] = &arguments[..] =>
            {
                let ty = self.type_of_class(class).unwrap_or(Type::Unknown);
                return self.given_as(only.clone(), &ty);
            }
            Form::Object(_) | Form::Interface(_) if declared.is_abstract() || declared.is_interface() => {
                let message = format!("`{}` is abstract", declared.name.text);
                self.error_with(
                    span,
                    message,
                    "make a class that derives from it and overrides its abstract methods",
                );
                return self.give_up(arguments, span);
            }
            Form::Object(id) if instance.is_none() => Some(self.blank_object(class, id, span)),
            _ => None,
        };
        self.run_constructor(class, instance, object, arguments, span)
    }

    /// A call of the constructor that takes these arguments.
    fn run_constructor(
        &mut self,
        class: ClassId,
        instance: Option<InstanceId>,
        object: Option<Expr>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let candidates = self.constructors(class);
        let name = Name::generated(self.class(class).name.text, span);
        let ty =
            if instance.is_some() { Type::Void } else { self.type_of_class(class).unwrap_or(Type::Void) };
        if arguments.is_empty() && self.starts_as_zero(class, &candidates) {
            return Expr::zero(ty, span);
        }
        if candidates.is_empty() {
            if arguments.is_empty() {
                let implicit = self.constructor(class, None, instance);
                return Expr::new(ExprKind::Call(implicit, object.into_iter().collect()), ty, span);
            }
            let help = "declare one, or set the fields by name: `new Name { field = value }`";
            self.error_with(span, format!("`{}` has no constructor that takes arguments", name.text), help);
            return self.give_up(arguments, span);
        }

        let methods = Methods::new(name, Receiver::None, candidates);
        let Some(fit) = self.choose(&methods, &arguments, true, span) else {
            return self.give_up(arguments, span);
        };
        let id = self.constructor(class, Some(fit.owned.member), instance);
        let mut before = Vec::new();
        let values = object.into_iter().chain(self.pass(&fit, arguments, &mut before, span)).collect();
        Expr::new(ExprKind::Call(id, values), ty, span).after(before)
    }

    /// Whether `new T()` runs no code. As in C#, a struct whose constructors all take arguments is then just zeros.
    fn starts_as_zero(&self, class: ClassId, constructors: &[Owned]) -> bool {
        let has_value = |field: &Owned| matches!(field.member.kind, MemberKind::Field(_, Some(_)));
        match self.class(class).form {
            Form::Enum(_) => true,
            Form::Struct(_) if constructors.is_empty() => !self.own_fields(class).iter().any(has_value),
            // In C# it is a class, whose `new()` takes the defaults of its parameters.
            Form::Struct(id) if self.is_record_by_value(&Type::Struct(id)) => {
                let has_defaults = |owned: &Owned| {
                    owned.member.parameters().iter().all(|parameter| parameter.default.is_some())
                };
                !constructors.iter().any(has_defaults)
            }
            Form::Struct(_) => !constructors.iter().any(|constructor| constructor.member.takes_nothing()),
            _ => false,
        }
    }

    /// In C#'s order: the fields' values, the base's constructor, and then what is written.
    pub(super) fn constructor_body(&mut self, member: Option<&'a Member<'a>>) -> Block {
        self.body.in_constructor = true;
        let name = member.map_or(self.class(self.body.class).name, |member| member.name);
        let extent = member.map_or(name.span, |member| member.span);
        self.scoped(extent, |checker| {
            if let Form::Object(id) = checker.class(checker.body.class).form
                && checker.body.instance.is_none()
            {
                checker.body.add_hidden_parameter("this", Type::object(id), extent);
                checker.body.function.result = Type::object(id);
            }
            if let Some(member) = member {
                checker.declare_parameters(member);
            }
            checker.constructor_statements(member.and_then(Member::method), name)
        })
    }

    fn constructor_statements(&mut self, method: Option<&'a ast::Method<'a>>, name: Name<'a>) -> Block {
        let mut block = Vec::new();
        let chain = method.and_then(|method| method.chain.as_ref());
        // With `: this(...)`, the other constructor sees to the fields and the base.
        let sibling = chain.filter(|chain| chain.target.text == "this");
        let made_by_sibling = sibling.map(|Chain { target, arguments }| {
            self.construct(self.body.class, self.body.instance, arguments, target.span)
        });
        self.declare_this(made_by_sibling, name.span, &mut block);

        let primary = method.filter(|method| method.kind == MethodKind::PrimaryConstructor);
        let ordinary = method.filter(|method| method.kind != MethodKind::PrimaryConstructor);
        if let Some(primary) = primary {
            block.extend(self.written_body(primary, name));
        }
        if sibling.is_none() {
            self.initialise_fields(ordinary.map_or(&[], |method| &method.parameters), &mut block);
            self.construct_base(chain, name.span, &mut block);
        }
        if let Some(ordinary) = ordinary {
            block.extend(self.written_body(ordinary, name));
        }

        if let Some(this) = self.body.this(name.span)
            && flow::falls_through(&block)
        {
            block.push(statement(StmtKind::Return(Some(this)), name.span));
        }
        block
    }

    /// Starts the struct that the constructor will return, from zeros unless it is `made` already.
    fn declare_this(&mut self, made: Option<Expr>, span: Span, block: &mut Block) {
        let Form::Struct(id) = self.class(self.body.class).form else {
            // An instance or an object is there already.
            block.extend(made.map(Expr::evaluate));
            return;
        };
        let ty = Type::Struct(id);
        let value = made.unwrap_or(Expr::zero(ty.clone(), span));
        let this = self.body.function.add_local("this", ty.clone(), span);
        block.push(statement(StmtKind::Let(this, value), span));
        self.body.bind("this", Binding::Local(this), span);
        self.body.function.result = ty;
    }

    /// A field's value is written outside the constructor, whose `parameters` must not hide other fields from it.
    fn initialise_fields(&mut self, parameters: &'a [ast::Parameter<'a>], block: &mut Block) {
        let hidden: Vec<_> =
            parameters.iter().filter_map(|parameter| self.body.hide(parameter.name.text)).collect();
        for field in self.own_fields(self.body.class) {
            self.initialise_field(field, self.body.instance, block);
        }
        for name in hidden {
            self.body.show(name);
        }
    }

    fn construct_base(&mut self, chain: Option<&'a Chain<'a>>, span: Span, block: &mut Block) {
        let Some(base) = self.class(self.body.class).base else { return };
        let call = match chain {
            Some(Chain { target, arguments }) => {
                self.construct(base, self.body.instance, arguments, target.span)
            }
            None => self.construct(base, self.body.instance, &[], span),
        };
        block.push(call.evaluate());
    }

    pub(super) fn initialise_field(
        &mut self,
        owned: Owned<'a>,
        instance: Option<InstanceId>,
        block: &mut Block,
    ) {
        let name = owned.member.name;
        let MemberKind::Field(_, value) = &owned.member.kind else { return };
        let span = value.as_ref().map_or(name.span, |value| name.span.to(value.span));

        let is_global = self.is_static(owned) || instance.is_some();
        let target = if is_global {
            match self.slot(owned, instance) {
                Slot::Instance(child) => return self.initialise_child(child, value.as_ref(), span, block),
                // The value of group-shared memory gives only its length.
                Slot::Global(id) if self.program[id].group_shared.is_none() => {
                    Some(self.global(id, name.span))
                }
                Slot::Global(_) | Slot::Missing => None,
            }
        } else {
            self.body.this(name.span).and_then(|this| self.declared_field(this, owned.member))
        };

        if let (Some(target), Some(value)) = (target, value) {
            self.with_hoisted(block, |checker, block| {
                let value = checker.expression_as(value, &target.ty);
                block.push(assign(target, value, span));
            });
        }
    }

    /// A field whose type is a library.
    fn initialise_child(
        &mut self,
        child: InstanceId,
        value: Option<&'a ast::Expr<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let new = value.and_then(ast::Expr::as_new);
        // Without a value, one that needs arguments is left for a later `field = new(...)`.
        let needs_arguments = |constructor: &Owned| {
            constructor.member.parameters().iter().any(|parameter| parameter.default.is_none())
        };
        let constructors = self.constructors(self.instance_class(child));
        let is_left = value.is_none() && !constructors.is_empty() && constructors.iter().all(needs_arguments);
        if !is_left {
            self.make_instance(child, new, span, block);
        }
    }
}
