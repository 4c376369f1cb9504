//! Functions: their signatures, one copy for each instance and list of type arguments, and their bodies.

use std::rc::Rc;

use warpscope_base::source::Span;

use super::Checker;
use super::body::{Binding, Body};
use super::classes::{ClassId, MemberKey, Owned};
use super::kernels::is_gpu_entry;
use crate::ir::{self, Block, Expr, FunctionId, InstanceId, LocalId, Passing, Role, Type};
use crate::lower::{Facts, flow};
use crate::syntax::ast::{self, MethodKind, Mode, Name};

const FUNCTION_LIMIT: usize = 100_000;

#[derive(Default)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Type,
}

/// Tells the copies of a method apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FunctionKey {
    pub member: MemberKey,
    pub instance: Option<InstanceId>,
    pub type_arguments: Vec<Type>,
}

/// A function whose body is still to be checked.
pub enum Job<'a> {
    /// `body` already has the hidden parameters.
    Method {
        id: FunctionId,
        owned: Owned<'a>,
        body: Box<Body<'a>>,
    },
    /// With no member, the constructor that a class gets when it declares none.
    Constructor {
        id: FunctionId,
        class: ClassId,
        member: Option<&'a ast::Member<'a>>,
        instance: Option<InstanceId>,
    },
    Statics {
        id: FunctionId,
        class: ClassId,
    },
}

impl<'a> Body<'a> {
    pub fn argument_types(&self) -> Vec<Type> {
        self.type_arguments.iter().map(|(_, ty)| ty.clone()).collect()
    }

    /// `this`, or a variable that a local function captures. It is passed by reference, in case the function changes it;
    /// but nothing changes which object `this` is.
    pub fn add_hidden_parameter(&mut self, name: &'a str, ty: Type, span: Span) -> LocalId {
        let is_object = name == "this" && ty.is_array();
        let local = self.function.add_local(name, ty, span);
        self.function[local].generated = false;
        if is_object {
            self.function.parameters.push(Passing::Value);
        } else {
            self.add_optional_reference(local);
        }
        self.bind(name, Binding::Local(local), span);
        local
    }

    fn add_optional_reference(&mut self, parameter: LocalId) {
        self.function.parameters.push(Passing::Reference);
        self.facts.optional_references.push(parameter);
    }
}

impl<'a> Checker<'a> {
    /// An empty body for a method, which knows its type arguments.
    pub(super) fn body_for(
        &self,
        owned: Owned<'a>,
        instance: Option<InstanceId>,
        arguments: &[Type],
    ) -> Body<'a> {
        let mut body = Body::new(owned.class, instance);
        let names = owned.member.type_parameters().iter().map(|name| name.text);
        body.type_arguments = names.zip(arguments.iter().cloned()).collect();
        // A local function also sees the type arguments of the method that it stands in.
        if self.is_local_function(owned) {
            body.type_arguments.extend(self.body.type_arguments.iter().cloned());
        }
        body
    }

    pub(super) fn signature(&mut self, owned: Owned<'a>, arguments: &[Type]) -> Rc<Signature> {
        let Some(method) = owned.member.method() else { return Rc::default() };
        let body = self.body_for(owned, None, arguments);
        let key = (owned.key(), body.argument_types());
        if let Some(known) = self.signatures.get(&key) {
            return known.clone();
        }
        let signature = self.within(body, |checker| Signature {
            parameters: method.parameters.iter().map(|parameter| checker.value_type(&parameter.ty)).collect(),
            result: checker.result_type(method),
        });
        self.signatures.entry(key).or_insert(Rc::new(signature)).clone()
    }

    fn result_type(&mut self, method: &'a ast::Method<'a>) -> Type {
        method.result.as_ref().map_or(Type::Void, |ty| self.resolve_type(ty))
    }

    /// A function with nothing in it yet.
    pub(super) fn add_function(&mut self, path: String, span: Span) -> FunctionId {
        let id = FunctionId(self.program.functions.len() as u32);
        self.program.functions.push(ir::Function { path, span, extent: span, ..ir::Function::default() });
        self.facts.push(Facts { in_library: !self.is_own(span), ..Facts::default() });
        id
    }

    /// The copy of a method for an instance and type arguments. It is queued if it is new.
    pub(super) fn function(
        &mut self,
        owned: Owned<'a>,
        instance: Option<InstanceId>,
        type_arguments: Vec<Type>,
    ) -> FunctionId {
        let key = FunctionKey { member: owned.key(), instance, type_arguments };
        if let Some(id) = self.function_ids.get(&key) {
            return *id;
        }

        let mut body = self.body_for(owned, instance, &key.type_arguments);
        if !self.is_static(owned)
            && instance.is_none()
            && !is_gpu_entry(owned.member)
            && let Some(ty) = self.type_of_class(owned.class)
        {
            body.add_hidden_parameter("this", ty, owned.member.span);
        }
        let prefix = match instance {
            Some(instance) => self.prefix(instance),
            None => self.static_prefix(owned.class),
        };
        let id = self.queue_method(owned, body, prefix + &function_name(owned.member));
        self.function_ids.insert(key, id);
        id
    }

    /// The arguments of a call on a value. A kernel's first parameter is its id, so its `this` comes second.
    pub(super) fn with_receiver(
        &self,
        function: FunctionId,
        this: Expr,
        mut arguments: Vec<Expr>,
    ) -> Vec<Expr> {
        let position = usize::from(self.program[function].role != Role::Method);
        arguments.insert(position.min(arguments.len()), this);
        arguments
    }

    pub(super) fn queue_method(&mut self, owned: Owned<'a>, mut body: Body<'a>, path: String) -> FunctionId {
        let span = owned.member.name.span;
        body.origin = self.body.origin;
        let id = self.add_function(path, span);
        self.facts[id.0 as usize].is_accessor =
            owned.member.is_method(MethodKind::Getter) && owned.member.name.text == "this";
        // A launch needs to know the kernel's groups before its body is checked.
        self.program[id].role = self.in_class(owned.class, |checker| checker.role(owned));
        self.enqueue(Job::Method { id, owned, body: Box::new(body) }, span);
        id
    }

    pub(super) fn enqueue(&mut self, job: Job<'a>, span: Span) {
        if self.program.functions.len() < FUNCTION_LIMIT {
            self.queue.push_back(job);
        } else {
            self.limit(
                span,
                format!("the program needs more than {FUNCTION_LIMIT} functions, which is the limit"),
            );
        }
    }

    pub(super) fn run_queue(&mut self) {
        while let Some(job) = self.queue.pop_front() {
            if self.is_full() || self.is_out_of_work() {
                return;
            }
            match job {
                Job::Method { id, owned, body } => {
                    self.define(id, *body, |checker| checker.method_body(owned))
                }
                Job::Constructor { id, class, member, instance } => {
                    self.define(id, Body::new(class, instance), |checker| checker.constructor_body(member));
                }
                Job::Statics { id, class } => self.define(id, Body::new(class, None), Self::statics_body),
            }
        }
    }

    /// Gives a function the statements that `check` makes.
    pub(super) fn define(
        &mut self,
        id: FunctionId,
        mut body: Body<'a>,
        check: impl FnOnce(&mut Self) -> Block,
    ) {
        let declared = &self.program[id];
        body.function.path = declared.path.clone();
        body.function.role = declared.role;
        body.function.span = declared.span;
        body.function.extent = declared.span;
        body.id = id;
        body.has_exact_literals = self.choices.exact_literals.contains(&declared.span);

        let (block, body) = self.with_body(body, check);

        let mut statements = body.hoisted;
        statements.extend(block);
        self.program[id] =
            ir::Function { body: statements, callable: self.program[id].callable, ..body.function };
        let facts = &mut self.facts[id.0 as usize];
        *facts = Facts {
            button: facts.button,
            in_library: facts.in_library,
            is_accessor: facts.is_accessor,
            ..body.facts
        };
    }

    pub(super) fn declare_parameters(&mut self, member: &'a ast::Member<'a>) {
        self.body.function.extent = member.span;
        for (position, parameter) in member.parameters().iter().enumerate() {
            self.declare_parameter(parameter);
            if position == 0
                && is_gpu_entry(member)
                && !member.modifiers.is_static
                && self.body.instance.is_none()
                && let Some(ty) = self.type_of_class(self.body.class)
            {
                let this = self.body.function.add_local("this", ty, member.span);
                self.body.function[this].generated = false;
                self.body.function.parameters.push(Passing::Value);
                self.body.bind("this", Binding::Local(this), member.span);
            }
        }
    }

    fn declare_parameter(&mut self, parameter: &'a ast::Parameter<'a>) {
        let ty = self.value_type(&parameter.ty);
        let is_reference = ty.is_array() || ty == Type::String;
        let local = self.declare(parameter.name, ty);
        match parameter.mode {
            Mode::Ref | Mode::Out => self.body.function.parameters.push(Passing::Reference),
            Mode::In if !is_reference => self.body.add_optional_reference(local),
            _ => {
                self.body.function.parameters.push(Passing::Value);
                self.note_record_copy(local, None);
            }
        }
        if parameter.mode == Mode::In {
            self.body.read_only.insert(local, "an `in` parameter");
        }
    }

    fn method_body(&mut self, owned: Owned<'a>) -> Block {
        let member = owned.member;
        let Some(method) = member.method() else { return Vec::new() };
        // The controls of such a class are those of its instances.
        if self.body.instance.is_some()
            || member.modifiers.is_static
            || !self.class(owned.class).prefers_instances
        {
            self.body.function.attributes = self.attributes(member, None);
        }
        self.body.function.result = self.result_type(method);
        let block = self.scoped(member.span, |checker| {
            checker.declare_parameters(member);
            if method.is_iterator {
                checker.begin_iterator(member);
            }
            checker.written_body(method, member.name)
        });

        let has_result = !matches!(self.body.function.result, Type::Void | Type::Unknown);
        if has_result && !method.is_iterator && method.body.is_some() && flow::falls_through(&block) {
            let message = format!("not every path through `{}` returns a value", member.name.text);
            self.error_with(member.name.span, message, "add a `return` at the end");
        }
        block
    }

    pub(super) fn written_body(&mut self, method: &'a ast::Method<'a>, name: Name<'a>) -> Block {
        if let Some(code) = &method.body {
            return self.code(code);
        }
        self.error_with(
            name.span,
            format!("`{}` has no body", name.text),
            "give it one, or make it `abstract`",
        );
        Vec::new()
    }

    /// What stands in the braces of a method or a lambda, or after its `=>`.
    pub(super) fn code(&mut self, code: &'a ast::Body<'a>) -> Block {
        let returns_nothing = self.body.function.result == Type::Void || self.body.in_constructor;
        let mut block = Vec::new();
        match code {
            ast::Body::Block(statements, span) => block = self.block(statements, *span),
            ast::Body::Expr(value) => self.with_hoisted(&mut block, |checker, block| {
                if returns_nothing || matches!(*value.kind, ast::ExprKind::Throw(_)) {
                    checker.expression_statement(value, block);
                } else {
                    checker.return_statement(Some(value), value.span, block);
                }
            }),
        }
        block
    }
}

/// A name for the generated WGSL and the debugger, where an operator's sign would not do.
fn function_name(member: &ast::Member) -> String {
    let name = match member.name.text {
        "this" => "Item",
        "+" => "Add",
        "-" => "Subtract",
        "*" => "Multiply",
        "/" => "Divide",
        "==" => "Equal",
        "!=" => "NotEqual",
        "<" => "Less",
        ">" => "Greater",
        "implicit" | "explicit" => "Convert",
        _ if member.is_method(MethodKind::Operator) => "Operator",
        name => name,
    };
    if member.is_method(MethodKind::Setter) { format!("Set{name}") } else { name.into() }
}
