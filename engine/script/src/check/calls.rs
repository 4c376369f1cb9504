//! Calls: their arguments, what they run, and how the arguments are passed. `overloads` chooses among the methods.

use warpscope_base::source::Span;

use super::classes::Owned;
use super::dispatch::Operation;
use super::expressions::needs_target;
use super::names::{Operand, Use};
use super::overloads::Fit;
use super::report::Descent;
use super::{Checker, builtins};
use crate::ir::{Block, Expr, ExprKind, FunctionId, InstanceId, Type};
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, MethodKind, Mode, Name, Parameter, TypeRef};

/// What a member is reached through.
#[derive(Clone)]
pub enum Receiver {
    /// Only a static member can be used.
    None,
    Instance(InstanceId),
    /// `base`: the instance, with its overrides passed over.
    Base(InstanceId),
    Value(Expr),
    /// `base` in an object.
    BaseOf(Expr),
    /// A local function's.
    Local,
}

/// The overloads that a name stands for.
#[derive(Clone)]
pub struct Methods<'a> {
    pub name: Name<'a>,
    pub receiver: Receiver,
    /// Never empty.
    pub candidates: Vec<Owned<'a>>,
    /// The type arguments that are written out.
    pub arguments: &'a [TypeRef<'a>],
    /// Named without an owner, so that a built-in of the same name is one more overload.
    pub bare: bool,
}

impl<'a> Methods<'a> {
    pub fn new(name: Name<'a>, receiver: Receiver, candidates: Vec<Owned<'a>>) -> Self {
        Self { name, receiver, candidates, arguments: &[], bare: false }
    }
}

/// What an argument is before its parameter is known.
#[derive(Clone)]
pub enum Given<'a> {
    Value(Expr),
    /// It takes its type from the parameter, and so is not checked yet.
    Later(&'a ast::Expr<'a>),
    /// The kernel in `Dispatch(Step, n)`, or what will become a delegate.
    Methods(Methods<'a>),
    /// A method that is built in, with its owner.
    Builtin(&'a str, Name<'a>),
}

/// An [`Argument`] that is checked as far as it can be.
#[derive(Clone)]
pub struct Arg<'a> {
    pub name: Option<Name<'a>>,
    pub mode: Mode,
    pub value: Given<'a>,
    pub span: Span,
}

impl<'a> Arg<'a> {
    pub fn of(value: Expr) -> Self {
        Self { name: None, mode: Mode::Value, span: value.span, value: Given::Value(value) }
    }

    pub fn later(expr: &'a ast::Expr<'a>) -> Self {
        Self { name: None, mode: Mode::Value, span: expr.span, value: Given::Later(expr) }
    }

    pub fn is_lambda(&self) -> bool {
        matches!(self.value, Given::Later(expr) if matches!(*expr.kind, Syntax::Lambda(..)))
    }

    pub fn ty(&self) -> Option<&Type> {
        if let Given::Value(value) = &self.value { Some(&value.ty) } else { None }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn arguments(&mut self, arguments: &'a [Argument<'a>]) -> Vec<Arg<'a>> {
        let mut checked = Vec::with_capacity(arguments.len());
        for Argument { name, mode, value: expr } in arguments {
            let value = if needs_target(expr) || (*mode == Mode::Out && self.is_discard(expr)) {
                Given::Later(expr)
            } else if expr.last_name().is_some() {
                self.value_or_methods(expr)
            } else {
                Given::Value(self.expression(expr, None))
            };
            checked.push(Arg { name: *name, mode: *mode, value, span: expr.span });
        }
        checked
    }

    fn value_or_methods(&mut self, expr: &'a ast::Expr<'a>) -> Given<'a> {
        match self.deeper(expr.span, Descent::Code, |checker| checker.operand(expr)) {
            Some(Operand::Methods(methods)) => Given::Methods(methods),
            Some(Operand::Builtin(owner, name)) => Given::Builtin(owner, name),
            Some(other) => Given::Value(self.whole_operand(other, expr.span)),
            None => Given::Value(Expr::unknown(expr.span)),
        }
    }

    /// An argument's value, not yet converted.
    pub(super) fn given(&mut self, arg: Arg<'a>, wanted: Option<&Type>) -> Expr {
        match arg.value {
            Given::Value(value) => value,
            Given::Later(expr) => self.expression(expr, wanted),
            Given::Methods(methods) => {
                self.mention(methods.name, methods.candidates[0]);
                self.whole_or_delegate(Operand::Methods(methods), wanted, arg.span)
            }
            Given::Builtin(owner, name) => {
                self.whole_or_delegate(Operand::Builtin(owner, name), wanted, arg.span)
            }
        }
    }

    pub(super) fn given_as(&mut self, arg: Arg<'a>, ty: &Type) -> Expr {
        let value = self.given(arg, Some(ty));
        self.convert(value, ty)
    }

    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Expr {
        if callee.is_named("nameof")
            && let [only] = arguments
            && let Some(name) = only.value.last_name()
        {
            return self.name_of(&only.value, name, span);
        }
        let operand = self.operand_for(callee, Use::Call);
        let arguments = self.arguments(arguments);
        self.offer_signatures(&operand, &arguments, callee.span, span);
        self.call_operand(operand, arguments, callee.span, span)
    }

    /// The name must stand for something, and is renamed with it.
    fn name_of(&mut self, named: &'a ast::Expr<'a>, name: Name, span: Span) -> Expr {
        if let Operand::Methods(methods) = self.operand(named) {
            self.mention(methods.name, methods.candidates[0]);
        }
        Expr::text(name.text, span)
    }

    pub(super) fn call_operand(
        &mut self,
        operand: Operand<'a>,
        arguments: Vec<Arg<'a>>,
        callee: Span,
        span: Span,
    ) -> Expr {
        match operand {
            Operand::Methods(methods) => self.call_methods(methods, arguments, span),
            Operand::Builtin(owner, name) => self.call_builtin(owner, name, arguments, span),
            Operand::MethodOf(value, name, types) => self.call_method_of(value, name, types, arguments, span),
            // As in HLSL, a value can be made without `new`.
            Operand::Type(ty) => self.make_value(&ty, arguments, span),
            Operand::Class(class) if self.type_of_class(class).is_some() => {
                self.construct_from(class, None, arguments, span)
            }
            Operand::Value(value) if value.is_unknown() => self.give_up(arguments, span),
            Operand::Property(..) => {
                let value = self.value(operand, callee);
                self.call_operand(Operand::Value(value), arguments, callee, span)
            }
            Operand::Value(value) if let Some(invoke) = self.invoke_method(&value.ty) => {
                let methods =
                    Methods::new(Name::generated("Invoke", callee), Receiver::Value(value), vec![invoke]);
                self.call_methods(methods, arguments, span)
            }
            _ => {
                self.error(callee, format!("{} is not a method", self.quote(callee)));
                self.give_up(arguments, span)
            }
        }
    }

    /// Ends a call that has failed. Its `out` variables are declared, so that their uses give no more errors; and its
    /// lambdas are checked, for the editor's sake.
    pub(super) fn give_up(&mut self, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        for arg in arguments {
            let Given::Later(expr) = arg.value else { continue };
            if matches!(*expr.kind, Syntax::Declare(..)) {
                self.reference(arg, &Type::Unknown);
            } else if arg.is_lambda() {
                self.expression(expr, Some(&Type::Unknown));
            }
        }
        Expr::unknown(span)
    }

    /// Calls the getter or the setter of a property or an indexer.
    pub(super) fn call_accessor(
        &mut self,
        mut methods: Methods<'a>,
        kind: MethodKind,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let first = methods.candidates[0];
        methods.candidates.retain(|candidate| candidate.member.is_method(kind));
        if methods.candidates.is_empty() {
            self.mention(methods.name, first);
            let accessor = if kind == MethodKind::Getter { "get" } else { "set" };
            return self.error(span, format!("`{}` has no `{accessor}`", methods.name.text));
        }
        self.call_methods(Methods { bare: false, ..methods }, arguments, span)
    }

    pub(super) fn call_methods(&mut self, methods: Methods<'a>, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        let name = methods.name;
        let builtin_owner = if methods.bare { owner_of_bare_builtin(name.text) } else { None };
        let extended = match &methods.receiver {
            Receiver::Value(value) if !methods.bare && !self.extensions(name.text).is_empty() => {
                Some(value.clone())
            }
            _ => None,
        };
        if let Some(fit) =
            self.choose(&methods, &arguments, builtin_owner.is_none() && extended.is_none(), span)
        {
            return self.call_fit(methods, &fit, arguments, span);
        }
        if let Some(owner) = builtin_owner {
            return self.call_builtin(owner, name, arguments, span);
        }
        if let Some(value) = extended {
            let all = [vec![Arg::of(value)], arguments.clone()].concat();
            if let Some(result) = self.call_extension(name, methods.arguments, all, span) {
                return result;
            }
            if let Some(fit) = self.choose(&methods, &arguments, true, span) {
                return self.call_fit(methods, &fit, arguments, span);
            }
        }
        self.give_up(arguments, span)
    }

    /// Calls the overload that has been chosen.
    pub(super) fn call_fit(
        &mut self,
        methods: Methods<'a>,
        fit: &Fit<'a>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        self.mention(methods.name, fit.owned);
        let may_find_nothing =
            methods.name.text.ends_with("OrDefault") || matches!(methods.name.text, "Find" | "FindLast");
        if may_find_nothing && self.is_system(fit.owned.member.span) {
            self.expect_null_in(&fit.signature.result);
        }
        // A function that is queued for this call takes over the origin.
        let outer_origin = self.body.origin;
        if self.is_own(span) {
            self.body.origin = Some(span);
        }
        let target = self.target(&methods, fit, span);
        self.body.origin = outer_origin;
        let Some((id, mut values)) = target else { return self.give_up(arguments, span) };

        let mut before = Vec::new();
        values.extend(self.pass(fit, arguments, &mut before, span));
        if let Receiver::Value(this) | Receiver::BaseOf(this) = methods.receiver
            && !self.is_static(fit.owned)
        {
            let mut this = self.as_receiver(this);
            // Named arguments have been put in variables, and the receiver is evaluated before them.
            if !before.is_empty() && this.has_effects() {
                let mut first = Vec::new();
                this = self.body.pin(this, &mut first);
                before.splice(0..0, first);
            }
            values = self.with_receiver(id, this, values);
        }
        Expr::new(ExprKind::Call(id, values), fit.signature.result.clone(), span).after(before)
    }

    /// The function that a call runs, and the variables that it captures.
    pub(super) fn target(
        &mut self,
        methods: &Methods<'a>,
        fit: &Fit<'a>,
        span: Span,
    ) -> Option<(FunctionId, Vec<Expr>)> {
        let (owned, instance) = match methods.receiver {
            Receiver::Local => return Some(self.local_function(fit.owned, fit.types.clone(), span)),
            _ if self.is_static(fit.owned) => (fit.owned, None),
            Receiver::Value(ref value) if self.is_virtual_call(value, fit.owned) => {
                return Some((
                    self.dispatcher(&value.ty, Operation::Call(fit.owned, fit.types.clone()), span),
                    Vec::new(),
                ));
            }
            Receiver::Value(_) | Receiver::BaseOf(_) => (fit.owned, None),
            Receiver::Base(id) => (fit.owned, Some(id)),
            Receiver::Instance(id) => (self.overrider(fit.owned, self.instance_class(id)), Some(id)),
            Receiver::None => {
                self.needs_instance(methods.name, fit.owned);
                return None;
            }
        };
        // An override that is missing has been reported at its class.
        if owned.member.modifiers.is_abstract || owned.member.method().is_none() {
            if matches!(methods.receiver, Receiver::Base(_) | Receiver::BaseOf(_)) {
                self.error(span, format!("the base's `{}` is abstract", methods.name.text));
            }
            return None;
        }
        Some((self.function(owned, instance, fit.types.clone()), Vec::new()))
    }

    /// The values of all the parameters, in their order.
    pub(super) fn pass(
        &mut self,
        fit: &Fit<'a>,
        arguments: Vec<Arg<'a>>,
        before: &mut Block,
        span: Span,
    ) -> Vec<Expr> {
        let parameters = fit.owned.member.parameters();
        // Arguments are evaluated as they are written, so if names have reordered them they wait in variables.
        let is_in_order = fit.positions.is_sorted();
        let mut given: Vec<Vec<Expr>> = vec![Vec::new(); parameters.len()];
        for (arg, &position) in arguments.into_iter().zip(&fit.positions) {
            let parameter = &parameters[position];
            let ty = fit.wanted(position);
            if let Some(name) = arg.name {
                self.mention_at(name, parameter.name.span);
            }
            self.check_mode(&arg, parameter);
            given[position].push(if arg.mode.is_ref_or_out() {
                self.reference(arg, &ty)
            } else if is_in_order {
                self.given_as(arg, &ty)
            } else {
                let value = self.given_as(arg, &ty);
                self.body.hold_unless_literal(parameter.name.text, value, before)
            });
        }

        let mut values = Vec::new();
        for (position, mut items) in given.into_iter().enumerate() {
            values.push(if fit.gathers_at(position) {
                Expr::new(ExprKind::Construct(items), fit.signature.parameters[position].clone(), span)
            } else {
                items.pop().unwrap_or_else(|| self.default_argument(fit, &parameters[position], span))
            });
        }
        values
    }

    fn check_mode(&mut self, arg: &Arg<'a>, parameter: &Parameter) {
        if parameter.mode.is_ref_or_out() != arg.mode.is_ref_or_out() {
            let how = match parameter.mode {
                Mode::Out => "with `out`",
                Mode::Ref => "with `ref`",
                _ => "without `ref` or `out`",
            };
            self.error(arg.span, format!("`{}` must be passed {how}", parameter.name.text));
        }
    }

    /// It is checked where the method is declared, and evaluated at the call.
    fn default_argument(&mut self, fit: &Fit<'a>, parameter: &'a Parameter<'a>, call: Span) -> Expr {
        let body = self.body_for(fit.owned, None, &fit.types);
        let value = self.deeper(call, Descent::Initialiser, |checker| {
            checker.within(body, |checker| {
                checker.constant_value(&parameter.ty, parameter.default.as_ref(), call)
            })
        });
        value.map_or(Expr::unknown(call), |value| value.wholly_at(call))
    }

    /// The place that a `ref` or `out` argument names or declares.
    pub(super) fn reference(&mut self, arg: Arg<'a>, ty: &Type) -> Expr {
        let span = arg.span;
        let place = match self.out_variable(&arg, ty) {
            Some(variable) => variable,
            None => self.given(arg, Some(ty)),
        };
        if !self.is_writable(&place, false) {
            return Expr::unknown(span);
        }
        if !place.is_referable() {
            return self.error_with(
                span,
                "several components cannot be passed by reference",
                "use a variable in between",
            );
        }
        if place.ty != *ty && *ty != Type::Unknown && !self.is_same_but_for_names(&place.ty, ty) {
            let found = self.type_name(&place.ty);
            let wanted = self.type_name(ty);
            let message =
                format!("{} is `{found}`, but a reference to `{wanted}` is needed here", self.quote(span));
            return self.error(span, message);
        }
        place
    }

    /// The new variable of `out var x` or `out _`.
    fn out_variable(&mut self, arg: &Arg<'a>, ty: &Type) -> Option<Expr> {
        let (Given::Later(expr), Mode::Out) = (&arg.value, arg.mode) else { return None };
        let local = match &*expr.kind {
            Syntax::Declare(written, name) => {
                let ty = self.declared_type(written).unwrap_or(ty.clone());
                self.declare(*name, ty)
            }
            _ if self.is_discard(expr) => self.body.function.add_local("unused", ty.clone(), arg.span),
            _ => return None,
        };
        let variable = self.body.function.read(local, arg.span);
        self.body.hoist(local, Expr::zero(variable.ty.clone(), arg.span), arg.span);
        Some(variable)
    }
}

/// The owner of the built-in that a bare name stands for: `Sqrt` needs no `Math.`.
pub fn owner_of_bare_builtin(name: &str) -> Option<&'static str> {
    ["", "Math"].into_iter().find(|owner| builtins::find(owner, name).is_some())
}
