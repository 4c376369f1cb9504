//! Lambdas, and methods that are named as values. Each is an object of a class of its own, which derives from its delegate.
//!
//! The object holds a copy of each variable that the lambda uses. Where one of those can change,
//! [`crate::lower::closures`] later puts it in a box that they all share.

use warpscope_base::source::Span;
use warpscope_base::words;

use super::Checker;
use super::body::{Binding, Body, Returns};
use super::calls::{Arg, Given, Methods, Receiver};
use super::classes::{ClassId, Owned};
use super::dispatch::Origin;
use super::names::Operand;
use crate::ir::{self, Block, Expr, FunctionId, LocalId, Passing, Stmt, StmtKind, StructId, Type};
use crate::lower::closures::Closure;
use crate::lower::{flow, named_in, statement};
use crate::syntax::ast::{self, ExprKind as Syntax, LambdaParameter, Mode};

/// The variable that holds the object of `object.Method`. No script can write its name.
const TARGET: &str = "(target)";

/// Something that can become a delegate.
#[derive(Clone)]
pub enum Callable<'a> {
    Lambda(&'a [LambdaParameter<'a>], &'a ast::Body<'a>),
    /// Methods that are declared, or one that is built in.
    Group(Operand<'a>),
}

/// A delegate's parameters and result.
pub struct Invocation {
    pub parameters: Vec<(Type, Mode)>,
    pub result: Type,
}

impl<'a> Arg<'a> {
    pub fn callable(&self) -> Option<Callable<'a>> {
        match &self.value {
            Given::Methods(methods) => Some(Callable::Group(Operand::Methods(methods.clone()))),
            Given::Builtin(owner, name) => Some(Callable::Group(Operand::Builtin(owner, *name))),
            Given::Later(expr) if let Syntax::Lambda(parameters, body) = &*expr.kind => {
                Some(Callable::Lambda(parameters, body))
            }
            _ => None,
        }
    }
}

impl<'a> Checker<'a> {
    /// The `Invoke` of a delegate type.
    pub(super) fn invoke_method(&self, ty: &Type) -> Option<Owned<'a>> {
        let class = self.class_of_type(ty).filter(|class| self.class(*class).is_delegate())?;
        self.members_named(class, "Invoke").next()
    }

    pub(super) fn invocation(&mut self, ty: &Type) -> Option<Invocation> {
        let invoke = self.invoke_method(ty)?;
        let signature = self.signature(invoke, &[]);
        let modes = invoke.member.parameters().iter().map(|parameter| parameter.mode);
        Some(Invocation {
            parameters: signature.parameters.iter().cloned().zip(modes).collect(),
            result: signature.result.clone(),
        })
    }

    /// A lambda or a method as a value of the type that is wanted, or else of the `Func` or `Action` that it implies.
    pub(super) fn delegate(&mut self, callable: Callable<'a>, wanted: Option<&Type>, span: Span) -> Expr {
        let ty = match wanted {
            Some(ty) if *ty == Type::Unknown || self.invoke_method(ty).is_some() => Some(ty.clone()),
            _ => self.natural_type(&callable, span),
        };
        let Some(ty) = ty else {
            let help =
                "give its parameters their types, or name the delegate: `Func<float, float> f = x => x * x;`";
            return self.error_with(span, format!("{} has no type of its own here", self.quote(span)), help);
        };
        let (Some(invocation), Some(base)) = (self.invocation(&ty), self.class_of_type(&ty)) else {
            return self.check_stray(callable, span);
        };
        if let Callable::Lambda(parameters, _) = &callable
            && parameters.len() != invocation.parameters.len()
        {
            let count = words::count(invocation.parameters.len() as u64, "parameter");
            self.error(
                span,
                format!("`{}` has {count}, and this lambda has {}", self.type_name(&ty), parameters.len()),
            );
            return self.check_stray(callable, span);
        }
        // A trial asks only for types.
        if self.body.is_trial {
            return Expr::zero(ty, span);
        }
        let mut block = Vec::new();
        let object = self.scoped(span, |checker| {
            let callable = checker.with_target_held(callable, &mut block);
            checker.closure(callable, base, &invocation, span)
        });
        object.recast(&ty).after(block)
    }

    /// Checks a lambda that gets no type, for the errors in it and for the editor.
    fn check_stray(&mut self, callable: Callable<'a>, span: Span) -> Expr {
        if let Callable::Lambda(parameters, _) = callable {
            let unknown = Invocation {
                parameters: vec![(Type::Unknown, Mode::Value); parameters.len()],
                result: Type::Unknown,
            };
            let (body, _) = self.inner_body(&callable, Type::Unknown, span);
            self.with_body(body, |checker| checker.callable_body(&callable, &unknown, span));
        }
        Expr::unknown(span)
    }

    fn natural_type(&mut self, callable: &Callable<'a>, span: Span) -> Option<Type> {
        let mut types: Vec<Type> = self.declared_parameters(callable)?.into_iter().collect::<Option<_>>()?;
        let parameters: Vec<_> = types.iter().map(|ty| (ty.clone(), Mode::Value)).collect();
        let results = self.trial_results(callable, &parameters, span)?;
        let name = if results.iter().all(|result| result.ty == Type::Void) {
            "Action"
        } else {
            types.push(self.common_type(&results, None, span));
            "Func"
        };
        let class = self.system_class(name, types)?;
        self.type_of_class(class)
    }

    /// The types that a lambda writes out, or those of a method that has no overloads.
    pub(super) fn declared_parameters(&mut self, callable: &Callable<'a>) -> Option<Vec<Option<Type>>> {
        match callable {
            Callable::Lambda(parameters, _) => Some(
                parameters.iter().map(|parameter| Some(self.value_type(parameter.ty.as_ref()?))).collect(),
            ),
            Callable::Group(Operand::Methods(Methods { candidates, .. }))
                if let [only] = candidates[..]
                    && only.member.type_parameters().is_empty() =>
            {
                Some(self.signature(only, &[]).parameters.iter().cloned().map(Some).collect())
            }
            Callable::Group(_) => None,
        }
    }

    /// What it would return for such parameters, as values that convert as those would. It reports nothing, and gives
    /// `None` if it cannot take them.
    pub(super) fn trial_results(
        &mut self,
        callable: &Callable<'a>,
        parameters: &[(Type, Mode)],
        span: Span,
    ) -> Option<Vec<Expr>> {
        if matches!(callable, Callable::Lambda(written, _) if written.len() != parameters.len()) {
            return None;
        }
        let key = (span, parameters.iter().map(|(ty, _)| ty.clone()).collect());
        if let Some(known) = self.body.trials.get(&key) {
            return known.clone();
        }
        let (mut body, _) = self.inner_body(callable, Type::Unknown, span);
        body.is_trial = true;
        body.returns = Returns::Inferred(Vec::new());
        let invocation = Invocation { parameters: parameters.to_vec(), result: Type::Unknown };
        let (_, body) = self.with_body(body, |checker| checker.callable_body(callable, &invocation, span));
        let Returns::Inferred(results) = body.returns else { return None };
        // A lambda with an error in it is taken to fit, so that the error is reported in it.
        let is_misfit = matches!(callable, Callable::Group(_)) && results.iter().any(Expr::is_unknown);
        let results = if is_misfit { None } else { Some(results) };
        self.body.trials.insert(key, results.clone());
        results
    }

    /// The object of `object.Method` is evaluated now, and not at each call.
    fn with_target_held(&mut self, mut callable: Callable<'a>, block: &mut Block) -> Callable<'a> {
        if let Callable::Group(Operand::Methods(Methods { receiver: Receiver::Value(target), .. })) =
            &mut callable
        {
            let local = self.body.function.next_local();
            *target = self.body.hold("target", target.take(), block);
            self.body.bind(TARGET, Binding::Local(local), target.span);
        }
        callable
    }

    /// A body that has its object as its first parameter, and the variables around it that it may name: each as its own
    /// name and the variable that it stands for.
    fn inner_body(
        &mut self,
        callable: &Callable<'a>,
        object: Type,
        span: Span,
    ) -> (Body<'a>, Vec<(&'a str, LocalId)>) {
        let mut body = Body::new(self.body.class, self.body.instance);
        body.type_arguments = self.body.type_arguments.clone();
        body.origin = self.body.origin;
        body.is_trial = self.body.is_trial;
        body.function.path = format!("{}.lambda{}", self.body.function.path, self.sources.line(span));
        body.function.add_local("lambda", object, span);
        body.function.parameters.push(Passing::Value);
        let words = match callable {
            Callable::Lambda(parameters, _) => {
                self.free_words(span, &parameters.iter().map(|parameter| parameter.name).collect::<Vec<_>>())
            }
            Callable::Group(Operand::Methods(methods)) => vec![methods.name.text, TARGET],
            Callable::Group(_) => Vec::new(),
        };
        let variables = self.variables_named(&mut body, words, usize::MAX);
        body.outer_variables = variables
            .iter()
            .map(|(name, local)| (*name, self.body.function[*local].clone(), self.body.weak.contains(local)))
            .collect();
        (body, variables)
    }

    /// Declares the parameters, then the variables from around it, and checks the code.
    fn callable_body(&mut self, callable: &Callable<'a>, invocation: &Invocation, span: Span) -> Block {
        self.body.function.result = invocation.result.clone();
        self.body.function.extent = span;
        let written = if let Callable::Lambda(parameters, _) = callable { *parameters } else { &[] };
        let first = self.body.function.next_local().0;
        for (ty, mode) in &invocation.parameters {
            self.body.function.add_local("argument", ty.clone(), span);
            self.body.function.parameters.push(if mode.is_ref_or_out() {
                Passing::Reference
            } else {
                Passing::Value
            });
        }
        for (name, variable, is_weak) in std::mem::take(&mut self.body.outer_variables) {
            let local = self.body.function.next_local();
            self.body.bind(name, Binding::Local(local), variable.span);
            self.body.function.locals.push(ir::Local {
                scope: span,
                span: Span { end: span.start, ..span },
                ..variable
            });
            if is_weak {
                self.body.weak.insert(local);
            }
        }
        self.scoped(span, |checker| {
            for (local, parameter) in (first..).map(LocalId).zip(written) {
                checker.name_lambda_parameter(local, parameter, span);
            }
            match callable {
                Callable::Lambda(_, code) => checker.lambda_code(code, span),
                Callable::Group(methods) => checker.forwarding_call(methods.clone(), invocation, span),
            }
        })
    }

    fn name_lambda_parameter(&mut self, local: LocalId, parameter: &'a LambdaParameter<'a>, scope: Span) {
        let name = parameter.name;
        let given = self.body.function[local].ty.clone();
        let ty = parameter.ty.as_ref().map_or(given.clone(), |ty| self.value_type(ty));
        if ty != given && given != Type::Unknown && !self.is_same_but_for_names(&given, &ty) {
            self.error(
                name.span,
                format!("the delegate gives `{}` a `{}`", name.text, self.type_name(&given)),
            );
        }
        self.body.function[local] = ir::Local {
            name: name.text.into(),
            ty,
            generated: name.text == "_",
            is_handle: false,
            span: name.span,
            scope,
        };
        self.bind(name, Binding::Local(local));
    }

    fn lambda_code(&mut self, code: &'a ast::Body<'a>, span: Span) -> Block {
        let block = self.code(code);
        if !matches!(self.body.function.result, Type::Void | Type::Unknown) && flow::falls_through(&block) {
            self.error_with(
                span,
                "not every path through this lambda returns a value",
                "add a `return` at the end",
            );
        }
        block
    }

    fn forwarding_call(&mut self, mut methods: Operand<'a>, invocation: &Invocation, span: Span) -> Block {
        if let Operand::Methods(Methods { receiver: Receiver::Value(target), .. }) = &mut methods
            && let Some(&Binding::Local(local)) = self.body.find(TARGET).map(|bound| &bound.binding)
        {
            *target = self.body.function.read(local, span);
        }
        let argument = |(index, (_, mode)): (u32, &(Type, Mode))| {
            let mode = if mode.is_ref_or_out() { *mode } else { Mode::Value };
            Arg { mode, ..Arg::of(self.body.function.read(LocalId(index), span)) }
        };
        let arguments = (1..).zip(&invocation.parameters).map(argument).collect();
        let call = self.call_operand(methods, arguments, span, span);
        let kind = if invocation.result == Type::Void {
            StmtKind::Eval(call)
        } else {
            StmtKind::Return(Some(self.returned(call)))
        };
        vec![statement(kind, span)]
    }

    /// Makes the class and its method, and gives a new object of it.
    fn closure(
        &mut self,
        callable: Callable<'a>,
        base: ClassId,
        invocation: &Invocation,
        span: Span,
    ) -> Expr {
        let class = self.derived_struct(base, "Lambda", span);
        let (body, variables) = self.inner_body(&callable, Type::object(class), span);
        let id = self.add_function(body.function.path.clone(), span);
        self.note_made(class, Origin::Generated(base, vec![("Invoke", id)]));
        self.define(id, body, |checker| checker.callable_body(&callable, invocation, span));

        let used = named_in(&self.program[id].body);
        let first_variable = 1 + invocation.parameters.len() as u32;
        let mut captured = Vec::new();
        let mut values = Vec::new();
        for (inner, (name, outer)) in (first_variable..).map(LocalId).zip(variables) {
            if used.contains(&inner) {
                captured.push(inner);
                values.push(self.captured_value(name, outer, span));
            } else {
                self.program[id][inner].generated = true;
            }
        }
        self.take_from_object(id, class, &captured);
        self.notes.closures.push(Closure { class, function: id, captured });
        if values.is_empty() {
            values.push(Expr::uint(0, span));
        }
        Expr::object(class, values, span)
    }

    fn captured_value(&mut self, name: &str, local: LocalId, span: Span) -> Expr {
        let is_reference = self.body.function.parameters.get(local.0 as usize) == Some(&Passing::Reference);
        if is_reference && !self.body.facts.optional_references.contains(&local) {
            self.error_with(
                span,
                format!("a lambda cannot use the `ref` or `out` parameter `{name}`"),
                "copy it to a variable first",
            );
        }
        self.body.function.read(local, span)
    }

    /// Gives the class a field for each variable, and starts the function by reading them.
    fn take_from_object(&mut self, id: FunctionId, class: StructId, captured: &[LocalId]) {
        let span = self.program[id].span;
        let object = self.program[id].read(LocalId(0), span).item(0);
        let mut prologue = Vec::new();
        for (index, &local) in captured.iter().enumerate() {
            let ir::Local { name, ty, .. } = self.program[id][local].clone();
            self.program[class].fields.push(ir::Field::new(&name, ty.clone(), span));
            prologue.push(statement(StmtKind::Let(local, object.clone().field(index, ty)), Stmt::HIDDEN));
        }
        self.program.give_filler(class);
        self.program[id].body.splice(0..0, prologue);
    }

    /// `first + second`: a delegate that calls both, and gives what the second gives.
    pub(super) fn combined_delegates(&mut self, first: &Expr, second: &Expr, span: Span) -> Option<Expr> {
        let ty = first.ty.clone();
        let invocation = self.invocation(&ty)?;
        let base = self.class_of_type(&ty)?;
        let first = first.clone();
        let second = self.convert(second.clone(), &ty);
        if self.body.is_trial {
            return Some(first);
        }
        let class = self.derived_struct(base, "Delegates", span);
        self.program[class].fields =
            ["first", "second"].map(|name| ir::Field::new(name, ty.clone(), span)).into();
        let id = self.add_function(format!("{}.delegates", self.body.function.path), span);
        self.note_made(class, Origin::Generated(base, vec![("Invoke", id)]));
        self.define(id, Body::new(self.body.class, self.body.instance), |checker| {
            checker.calls_of_both(class, &invocation, span)
        });

        let mut block = Vec::new();
        let parts = self.body.settle(vec![first, second], &mut block);
        let [first, second] = [parts[0].clone(), parts[1].clone()];
        let both = Expr::object(class, parts, span).recast(&ty);
        let unless_second_is_null = second.clone().differs_from_null().choose(both, first.clone());
        Some(first.differs_from_null().choose(unless_second_is_null, second).after(block))
    }

    fn calls_of_both(&mut self, class: StructId, invocation: &Invocation, span: Span) -> Block {
        let object = self.body.function.add_local("delegates", Type::object(class), span);
        self.body.function.parameters.push(Passing::Value);
        self.body.function.result = invocation.result.clone();
        let mut arguments = Vec::new();
        for (ty, mode) in &invocation.parameters {
            let local = self.body.function.add_local("argument", ty.clone(), span);
            self.body.function.parameters.push(if mode.is_ref_or_out() {
                Passing::Reference
            } else {
                Passing::Value
            });
            arguments.push(Arg { mode: *mode, ..Arg::of(self.body.function.read(local, span)) });
        }
        let [first, second] = [0, 1].map(|index| {
            let part =
                self.field_at(self.body.function.read(object, span), index).unwrap_or(Expr::unknown(span));
            self.call_operand(Operand::Value(part), arguments.clone(), span, span)
        });
        let last = if invocation.result == Type::Void {
            StmtKind::Eval(second)
        } else {
            StmtKind::Return(Some(second))
        };
        [StmtKind::Eval(first), last].map(|kind| statement(kind, Stmt::HIDDEN)).into()
    }
}
