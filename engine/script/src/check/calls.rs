//! Calls: arguments, the choice among overloads, and type arguments.

use std::rc::Rc;

use warpscope_base::source::Span;
use warpscope_base::words;

use super::classes::Owned;
use super::expressions::needs_target;
use super::functions::Signature;
use super::names::{Operand, Use, did_you_mean};
use super::{Checker, builtins};
use crate::ir::{Block, Expr, ExprKind, FunctionId, InstanceId, StmtKind, Type};
use crate::lower::narrow::narrow;
use crate::lower::statement;
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, MethodKind, Mode, Name, TypeKind, TypeRef};

#[derive(Clone)]
pub enum Receiver {
    None,
    /// With `true`, overrides are passed over.
    Instance(InstanceId, bool),
    Value(Expr),
    /// A local function's.
    Local,
}

/// The overloads that a name stands for.
#[derive(Clone)]
pub struct Methods<'a> {
    pub name: Name<'a>,
    pub receiver: Receiver,
    pub candidates: Vec<Owned<'a>>,
    pub arguments: &'a [TypeRef<'a>],
    /// Named without an owner, so that a built-in of the same name is one more overload.
    pub bare: bool,
}

#[derive(Clone)]
pub enum Given<'a> {
    Value(Expr),
    /// It is checked once its parameter is known.
    Later(&'a ast::Expr<'a>),
    Methods(Methods<'a>),
}

#[derive(Clone)]
pub struct Arg<'a> {
    pub name: Option<Name<'a>>,
    pub mode: Mode,
    pub value: Given<'a>,
    pub span: Span,
}

impl Arg<'_> {
    pub fn of(value: Expr) -> Self {
        Self { name: None, mode: Mode::Value, span: value.span, value: Given::Value(value) }
    }

    pub fn is_lambda(&self) -> bool {
        matches!(self.value, Given::Later(it) if matches!(*it.kind, Syntax::Lambda(..)))
    }

    pub fn ty(&self) -> Option<&Type> {
        if let Given::Value(value) = &self.value { Some(&value.ty) } else { None }
    }
}

/// An overload that has a parameter for every argument.
pub struct Fit<'a> {
    pub owned: Owned<'a>,
    pub types: Vec<Type>,
    pub signature: Rc<Signature>,
    /// Each argument's parameter.
    positions: Vec<usize>,
    /// The last arguments are gathered into a `params` array.
    gathers: bool,
}

fn parameters<'a>(owned: Owned<'a>) -> &'a [ast::Parameter<'a>] {
    owned.member.method().map_or(&[], |it| &it.parameters)
}

fn by_reference(mode: Mode) -> bool {
    matches!(mode, Mode::Ref | Mode::Out)
}

impl<'a> Checker<'a> {
    pub(super) fn arguments(&mut self, arguments: &'a [Argument<'a>]) -> Vec<Arg<'a>> {
        let check = |argument: &'a Argument<'a>| {
            let (expr, span) = (&argument.value, argument.value.span);
            let value = match &*expr.kind {
                _ if needs_target(expr) || (argument.mode == Mode::Out && self.is_discard(expr)) => {
                    Given::Later(expr)
                }
                Syntax::Name(..) | Syntax::Member(..) => match self.deeper(span, 1, |it| it.operand(expr)) {
                    Some(Operand::Methods(methods)) => Given::Methods(methods),
                    Some(other) => {
                        let value = self.value(other, span);
                        Given::Value(self.in_kernel_dimensions(value.at(span)))
                    }
                    None => Given::Value(Expr::unknown(span)),
                },
                _ => Given::Value(self.expression(expr, None)),
            };
            Arg { name: argument.name, mode: argument.mode, value, span }
        };
        arguments.iter().map(check).collect()
    }

    /// An argument's value, not yet converted.
    pub(super) fn given(&mut self, arg: Arg<'a>, wanted: Option<&Type>) -> Expr {
        match arg.value {
            Given::Value(value) => value,
            Given::Later(expr) => self.expression(expr, wanted),
            Given::Methods(methods) => {
                self.mention(methods.name, methods.candidates[0]);
                self.value(Operand::Methods(methods), arg.span)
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
        if let (Some("nameof"), [only]) = (callee.name().map(|it| it.text), arguments)
            && let Syntax::Name(name, _) | Syntax::Member(_, name, _) = &*only.value.kind
        {
            if let Operand::Methods(methods) = self.operand(&only.value) {
                self.mention(methods.name, methods.candidates[0]);
            }
            return Expr::text(name.text, span);
        }
        let operand = self.operand_for(callee, Use::Call);
        let arguments = self.arguments(arguments);
        self.offer_signatures(&operand, &arguments, callee.span, span);
        self.call_operand(operand, arguments, callee.span, span)
    }

    fn call_operand(
        &mut self,
        operand: Operand<'a>,
        arguments: Vec<Arg<'a>>,
        callee: Span,
        span: Span,
    ) -> Expr {
        match operand {
            Operand::Methods(methods) => self.call_methods(methods, arguments, span),
            Operand::Builtin(owner, name) => self.call_builtin(owner, name, arguments, span),
            Operand::MethodOf(value, name) => self.call_method_of(value, name, arguments, span),
            Operand::Type(ty) => self.make_value(&ty, arguments, span),
            Operand::Class(class) if self.type_of_class(class).is_some() => {
                self.construct_from(class, None, arguments, span)
            }
            Operand::Value(value) if value.is_unknown() => self.give_up(arguments, span),
            _ => {
                self.error(callee, format!("{} is not a method", self.quote(callee)));
                self.give_up(arguments, span)
            }
        }
    }

    /// Declares the `out` variables of a call that has failed, so that their uses give no more errors.
    pub(super) fn give_up(&mut self, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        for arg in arguments {
            match arg.value {
                Given::Later(expr) if matches!(*expr.kind, Syntax::Declare(..)) => {
                    drop(self.reference(arg, &Type::Unknown))
                }
                Given::Later(expr) if matches!(*expr.kind, Syntax::Lambda(..)) => {
                    drop(self.expression(expr, None))
                }
                _ => {}
            }
        }
        Expr::unknown(span)
    }

    pub(super) fn call_accessor(
        &mut self,
        mut methods: Methods<'a>,
        kind: MethodKind,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let first = methods.candidates[0];
        methods.candidates.retain(|it| it.member.is_method(kind));
        if methods.candidates.is_empty() {
            self.mention(methods.name, first);
            let accessor = if kind == MethodKind::Getter { "get" } else { "set" };
            return self.error(span, format!("`{}` has no `{accessor}`", methods.name.text));
        }
        self.call_methods(Methods { bare: false, ..methods }, arguments, span)
    }

    pub(super) fn call_methods(&mut self, methods: Methods<'a>, arguments: Vec<Arg<'a>>, span: Span) -> Expr {
        let name = methods.name;
        let builtin =
            ["", "Math"].into_iter().find(|owner| methods.bare && builtins::find(owner, name.text).is_some());
        let Some(fit) = self.choose(&methods, &arguments, builtin.is_none(), span) else {
            return match builtin {
                Some(owner) => self.call_builtin(owner, name, arguments, span),
                None => self.give_up(arguments, span),
            };
        };
        self.mention(name, fit.owned);
        let outer = self.body.origin;
        self.body.origin = if self.is_own(span) { Some(span) } else { outer };
        let target = self.target(&methods, &fit, span);
        self.body.origin = outer;
        let Some((id, mut values)) = target else { return self.give_up(arguments, span) };
        let mut before = Vec::new();
        if let (Receiver::Value(receiver), false) = (methods.receiver, self.is_static(fit.owned)) {
            values.push(receiver);
        }
        values.extend(self.pass(&fit, arguments, &mut before, span));
        Expr::new(ExprKind::Call(id, values), fit.signature.result.clone(), span).after(before)
    }

    /// The function that a call runs, and the variables that it captures.
    pub(super) fn target(
        &mut self,
        methods: &Methods<'a>,
        fit: &Fit<'a>,
        span: Span,
    ) -> Option<(FunctionId, Vec<Expr>)> {
        let (owned, types) = (fit.owned, fit.types.clone());
        let (owned, instance) = match methods.receiver {
            Receiver::Local => return Some(self.local_function(owned, types, span)),
            _ if self.is_static(owned) => (owned, None),
            Receiver::Value(_) => (owned, None),
            Receiver::Instance(id, true) => (owned, Some(id)),
            Receiver::Instance(id, false) => (self.overrider(owned, self.instance_class(id)), Some(id)),
            Receiver::None => {
                self.needs_instance(methods.name, owned);
                return None;
            }
        };
        if owned.member.modifiers.is_abstract || owned.member.method().is_none() {
            if matches!(methods.receiver, Receiver::Instance(_, true)) {
                self.error(span, format!("the base's `{}` is abstract", methods.name.text));
            }
            return None;
        }
        Some((self.function(owned, instance, types), Vec::new()))
    }

    /// The best overload. With `insist`, the lack of one is reported, and a lone one is taken so that its own
    /// parameters can say what is wrong.
    pub(super) fn choose(
        &mut self,
        methods: &Methods<'a>,
        arguments: &[Arg<'a>],
        insist: bool,
        span: Span,
    ) -> Option<Fit<'a>> {
        let (mut fits, mut problem) = (Vec::new(), String::new());
        for owned in &methods.candidates {
            self.work += 1;
            match self.fit(*owned, methods.arguments, arguments) {
                Ok(fit) => fits.push((self.cost(&fit, arguments), fit)),
                Err(why) => problem = why,
            }
        }
        let rank = |(cost, fit): &(Option<u32>, Fit)| {
            (cost.unwrap_or(u32::MAX), !fit.types.is_empty(), fit.gathers, parameters(fit.owned).len())
        };
        let lone = fits.len() == 1;
        match fits.into_iter().min_by_key(rank) {
            Some((cost, fit)) if cost.is_some() || (lone && insist) => return Some(fit),
            _ if !insist || arguments.iter().any(|it| it.ty() == Some(&Type::Unknown)) => return None,
            _ => {}
        }
        self.mention(methods.name, methods.candidates[0]);
        let known: Vec<_> = methods
            .candidates
            .iter()
            .take(6)
            .map(|it| format!("`{}`", self.declaration_text(it.member)))
            .collect();
        let name = methods.name.text;
        if known.len() > 1 {
            let types: Vec<_> =
                arguments.iter().map(|it| it.ty().map_or("…".into(), |ty| self.type_name(ty))).collect();
            problem = format!("has no overload that takes ({})", types.join(", "));
        }
        self.error_with(
            span,
            format!("`{name}` {problem}"),
            format!("it is declared as {}", known.join(" and ")),
        );
        None
    }

    fn fit(
        &mut self,
        owned: Owned<'a>,
        written: &'a [TypeRef<'a>],
        arguments: &[Arg<'a>],
    ) -> Result<Fit<'a>, String> {
        let list = parameters(owned);
        let is_open = list.last().is_some_and(|it| it.mode == Mode::Params);
        let takes = || {
            let least = list.iter().filter(|it| it.default.is_none() && it.mode != Mode::Params).count();
            let range = if is_open {
                "at least ".into()
            } else if least < list.len() {
                format!("{least} to ")
            } else {
                String::new()
            };
            format!(
                "takes {range}{}, not {}",
                words::count(if is_open { least } else { list.len() } as u64, "argument"),
                arguments.len()
            )
        };
        let mut positions = Vec::new();
        for (index, arg) in arguments.iter().enumerate() {
            positions.push(match arg.name {
                Some(name) => list
                    .iter()
                    .position(|it| it.name.text == name.text)
                    .filter(|it| !positions.contains(it))
                    .ok_or_else(|| {
                        format!(
                            "has no free parameter `{}` {}",
                            name.text,
                            did_you_mean(name.text, list.iter().map(|it| it.name.text))
                        )
                        .trim_end()
                        .to_owned()
                    })?,
                None if is_open => index.min(list.len() - 1),
                None => {
                    (index < list.len() && !positions.contains(&index)).then_some(index).ok_or_else(takes)?
                }
            });
        }
        if list
            .iter()
            .enumerate()
            .any(|(at, it)| it.default.is_none() && it.mode != Mode::Params && !positions.contains(&at))
        {
            return Err(takes());
        }
        let passes_array = arguments.len() == list.len()
            && arguments.last().is_some_and(|it| it.ty().is_none_or(Type::is_array));
        let gathers = is_open && !passes_array;
        let names = owned.member.method().map_or(&[][..], |it| &it.type_parameters);
        let mut types: Vec<Type> = written.iter().map(|it| self.value_type(it)).collect();
        for name in names.iter().filter(|_| written.is_empty()) {
            let mut found = Vec::new();
            for (arg, at) in arguments.iter().zip(&positions) {
                let Given::Value(value) = &arg.value else { continue };
                let ty = if gathers && *at + 1 == list.len() {
                    Type::array(value.ty.clone())
                } else {
                    value.ty.clone()
                };
                // In `Fill(floats, 0.5)` the array decides.
                let is_plain = list[*at].ty.is(name.text) && !by_reference(arg.mode);
                found.extend(self.infer(name.text, &list[*at].ty, &ty).map(|it| {
                    (is_plain, if is_plain { value.clone() } else { Expr::new(ExprKind::Zero, it, arg.span) })
                }));
            }
            let values: Vec<&Expr> = found.iter().map(|it| &it.1).collect();
            let exact = found.iter().find(|it| !it.0).map(|it| it.1.ty.clone());
            let is_weak = |ty: &Type| {
                values.iter().all(|it| it.ty != *ty || self.body.is_weak(it))
                    && values.iter().any(|it| it.as_literal().is_none() || *ty == Type::DOUBLE)
            };
            let promoted = super::operators::promote(&values)
                .map(|ty| if is_weak(&ty) { narrow(Expr::zero(ty, name.span)).ty } else { ty });
            let first = values.first().map(|it| it.ty.clone());
            types.push(
                exact
                    .or(promoted)
                    .or(first)
                    .ok_or_else(|| format!("needs its type argument `{}` written out", name.text))?,
            );
        }
        if types.len() != names.len() {
            return Err(format!("takes {}", words::count(names.len() as u64, "type argument")));
        }
        Ok(Fit { owned, signature: self.signature(owned, &types), types, positions, gathers })
    }

    /// What the type parameter `name` is, if `written` stands for `actual`.
    fn infer(&self, name: &str, written: &TypeRef, actual: &Type) -> Option<Type> {
        let element = || self.element(actual).map(|(element, _)| element);
        match &written.kind {
            _ if *actual == Type::Unknown || written.is(name) => {
                Some(actual.clone()).filter(|it| *it != Type::Void)
            }
            TypeKind::Array(inner, _) => self.infer(name, inner, &element()?),
            TypeKind::Named(_, inner) => {
                let of_class = self
                    .class_of_type(actual)
                    .map(|it| self.class(it).arguments.iter().map(|it| it.1.clone()).collect());
                let actual: Vec<Type> = of_class.or(element().map(|it| vec![it]))?;
                inner.iter().zip(&actual).find_map(|(written, actual)| self.infer(name, written, actual))
            }
            TypeKind::Tuple(parts) => parts
                .iter()
                .zip(self.tuple_parts(actual)?)
                .find_map(|(it, actual)| self.infer(name, &it.0, &actual)),
            TypeKind::Nullable(inner) => self.infer(name, inner, actual),
            TypeKind::Error => None,
        }
    }

    fn wanted(fit: &Fit, position: usize) -> Type {
        let ty = &fit.signature.parameters[position];
        let is_gathered = fit.gathers && position + 1 == fit.signature.parameters.len();
        if is_gathered { ty.element().map_or(Type::Unknown, |(element, _)| element) } else { ty.clone() }
    }

    fn cost(&mut self, fit: &Fit<'a>, arguments: &[Arg<'a>]) -> Option<u32> {
        let cost = |(arg, at): (&Arg<'a>, &usize)| {
            let (mode, ty) = (parameters(fit.owned)[*at].mode, Self::wanted(fit, *at));
            match &arg.value {
                _ if by_reference(mode) != by_reference(arg.mode) => None,
                Given::Value(value) if by_reference(mode) => {
                    (value.ty == ty || value.is_unknown()).then_some(0)
                }
                Given::Value(value) => self.conversion(value, &ty),
                Given::Later(expr) => match &*expr.kind {
                    Syntax::Null => (ty.is_array() || ty == Type::String).then_some(0),
                    Syntax::Declare(written, _) => {
                        self.declared_type(written).is_none_or(|it| it == ty).then_some(0)
                    }
                    _ => Some(0),
                },
                Given::Methods(_) => None,
            }
        };
        arguments.iter().zip(&fit.positions).map(cost).sum()
    }

    /// The values of all the parameters, in their order.
    pub(super) fn pass(
        &mut self,
        fit: &Fit<'a>,
        arguments: Vec<Arg<'a>>,
        before: &mut Block,
        span: Span,
    ) -> Vec<Expr> {
        let list = parameters(fit.owned);
        let mut values: Vec<Vec<Expr>> = vec![Vec::new(); list.len()];
        let in_order = fit.positions.is_sorted();
        for (arg, at) in arguments.into_iter().zip(&fit.positions) {
            let (parameter, ty) = (&list[*at], Self::wanted(fit, *at));
            arg.name.into_iter().for_each(|name| self.mention_at(name, parameter.name.span));
            if by_reference(parameter.mode) != by_reference(arg.mode) {
                let word = if parameter.mode == Mode::Out {
                    "with `out`"
                } else if parameter.mode == Mode::Ref {
                    "with `ref`"
                } else {
                    "without `ref` or `out`"
                };
                self.error(arg.span, format!("`{}` must be passed {word}", parameter.name.text));
            }
            values[*at].push(match by_reference(arg.mode) {
                true => self.reference(arg, &ty),
                false if in_order => self.given_as(arg, &ty),
                false => {
                    let value = self.given_as(arg, &ty);
                    if value.as_literal().is_some() {
                        value
                    } else {
                        self.body.hold(parameter.name.text, value, before)
                    }
                }
            });
        }
        let complete = |(at, mut given): (usize, Vec<Expr>)| {
            let ty = fit.signature.parameters[at].clone();
            if fit.gathers && at + 1 == list.len() {
                return Expr::new(ExprKind::Construct(given), ty, span);
            }
            given.pop().unwrap_or_else(|| {
                let (body, parameter) = (self.body_for(fit.owned, None, &fit.types), &list[at]);
                let default =
                    |it: &mut Self| it.constant_value(&parameter.ty, parameter.default.as_ref(), span);
                let value = self.deeper(span, 8, |it| it.within(body, default).0);
                value.map_or(Expr::unknown(span), |it| super::fields::respanned(it, span))
            })
        };
        values.into_iter().enumerate().map(complete).collect()
    }

    /// The place that a `ref` or `out` argument names or declares.
    pub(super) fn reference(&mut self, arg: Arg<'a>, ty: &Type) -> Expr {
        let span = arg.span;
        let place = match arg.value {
            Given::Later(expr)
                if arg.mode == Mode::Out
                    && (matches!(*expr.kind, Syntax::Declare(..)) || self.is_discard(expr)) =>
            {
                let local = match &*expr.kind {
                    Syntax::Declare(written, name) => {
                        let ty = self.declared_type(written).unwrap_or(ty.clone());
                        self.declare(*name, ty)
                    }
                    _ => self.body.function.add_local("unused", ty.clone(), span),
                };
                let place = self.body.function.read(local, span);
                self.body
                    .hoisted
                    .push(statement(StmtKind::Let(local, Expr::zero(place.ty.clone(), span)), span));
                place
            }
            _ => self.given(arg, Some(ty)),
        };
        if !self.is_writable(&place, false) {
            return Expr::unknown(span);
        }
        if matches!(&place.kind, ExprKind::Swizzle(_, parts) if parts.len() > 1) {
            return self.error_with(
                span,
                "several components cannot be passed by reference",
                "copy them to a variable first",
            );
        }
        if place.ty != *ty && *ty != Type::Unknown {
            let (found, wanted) = (self.type_name(&place.ty), self.type_name(ty));
            return self.error(
                span,
                format!("{} is `{found}`, but a reference to `{wanted}` is needed here", self.quote(span)),
            );
        }
        place
    }
}
