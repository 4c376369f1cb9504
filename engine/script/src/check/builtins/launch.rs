//! `Dispatch`, `Stream` and `Render`.

use warpscope_base::source::Span;
use warpscope_base::words;

use super::maths::size;
use super::{Call, exactly};
use crate::check::Checker;
use crate::check::calls::{Arg, Given, Methods, Receiver};
use crate::check::classes::Owned;
use crate::check::dispatch::Operation;
use crate::check::overloads::Fit;
use crate::ir::{Expr, ExprKind, FunctionId, HostCall, Intrinsic, Math, Role, Scalar, Type};
use crate::syntax::ast::{MethodKind, Name};

pub fn stream(checker: &mut Checker, values: Vec<Expr>, _: Span) -> Option<Expr> {
    let [index] = exactly(values)?;
    Some(checker.convert(index, &Type::INT).convert(&checker.marker_type("Stream")))
}

pub fn dispatch<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    let first_stream = Expr::int(0, call.span);
    dispatch_on_stream(checker, first_stream, call)
}

pub fn dispatch_on_stream<'a>(checker: &mut Checker<'a>, stream: Expr, call: Call<'a>) -> Option<Expr> {
    if call.arguments.len() < 2 {
        return None;
    }
    let span = call.span;
    Some(checker.dispatch(stream.convert(&Type::INT), call).unwrap_or(Expr::unknown(span)))
}

pub fn record_event<'a>(checker: &mut Checker<'a>, stream: Expr, call: Call<'a>) -> Option<Expr> {
    let [] = exactly(call.arguments)?;
    let arguments = vec![stream.convert(&Type::INT)];
    let event = Expr::intrinsic(Intrinsic::Host(HostCall::RecordEvent), arguments, Type::INT, call.span);
    Some(event.convert(&checker.marker_type("Event")))
}

pub fn wait_for_event<'a>(checker: &mut Checker<'a>, stream: Expr, call: Call<'a>) -> Option<Expr> {
    let [event] = exactly(call.arguments)?;
    let ty = checker.marker_type("Event");
    let arguments = [stream, checker.given_as(event, &ty)].map(|number| number.convert(&Type::INT));
    Some(Expr::intrinsic(Intrinsic::Host(HostCall::WaitForEvent), arguments.into(), Type::Void, call.span))
}

pub fn render<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    if call.arguments.len() < 2 {
        return None;
    }
    let span = call.span;
    Some(checker.render(call).unwrap_or(Expr::unknown(span)))
}

/// Where it is a statement, it never gets here.
pub fn misplaced_parallel_for<'a>(checker: &mut Checker<'a>, call: Call<'a>) -> Option<Expr> {
    Some(checker.error(call.span, "`Parallel.For` is a statement of its own"))
}

/// Each of these gives `None` once it has reported an error.
impl<'a> Checker<'a> {
    fn dispatch(&mut self, stream: Expr, Call { mut arguments, span, .. }: Call<'a>) -> Option<Expr> {
        let methods = self.launched(arguments.remove(0), "Kernel")?;
        let threads = self.launch_size(&methods, &mut arguments)?;
        let (fit, values) = self.launch_arguments(&methods, arguments, span)?;
        if let Receiver::Value(object) = &methods.receiver
            && self.is_virtual_call(object, fit.owned)
        {
            let id = self.dispatcher(&object.ty, Operation::Launch(fit.owned), span);
            let operands = [object.clone(), stream, threads].into_iter().chain(values).collect();
            return Some(Expr::new(ExprKind::Call(id, operands), Type::Void, span));
        }
        let (kernel, this) = self.launched_function(&methods, &fit, span)?;
        let operands = [stream, threads].into_iter().chain(this).chain(values).collect();
        Some(Expr::intrinsic(Intrinsic::Dispatch(kernel), operands, Type::Void, span))
    }

    /// A dispatcher's case: `(stream, threads, this, arguments...)`.
    pub(in crate::check) fn launch_of_override(
        &mut self,
        kernel: FunctionId,
        owned: Owned<'a>,
        operands: Vec<Expr>,
        span: Span,
    ) -> Expr {
        if self.program[kernel].role == Role::Method {
            return self.refuse_launch(owned.member.name);
        }
        Expr::intrinsic(Intrinsic::Dispatch(kernel), operands, Type::Void, span)
    }

    fn refuse_launch(&mut self, name: Name) -> Expr {
        self.error_with(
            name.span,
            format!("this `{}` cannot be launched", name.text),
            "an override needs the attribute too",
        )
    }

    fn render(&mut self, Call { mut arguments, span, .. }: Call<'a>) -> Option<Expr> {
        let methods = self.launched(arguments.remove(0), "Draw")?;
        let count = self.given(arguments.remove(0), Some(&Type::UINT));
        let count = self.thread_count(count);
        let count = self.convert(count, &Type::UINT);
        let (fit, values) = self.launch_arguments(&methods, arguments, span)?;
        let (method, this) = self.launched_function(&methods, &fit, span)?;
        let operands = std::iter::once(count).chain(this).chain(values).collect();
        Some(Expr::intrinsic(Intrinsic::Render(method), operands, Type::Void, span))
    }

    /// The overloads that `Dispatch`'s or `Render`'s first argument names, which have this attribute.
    fn launched(&mut self, argument: Arg<'a>, attribute: &str) -> Option<Methods<'a>> {
        let message = format!("{} is not a `[{attribute}]` method", self.quote(argument.span));
        let Given::Methods(mut methods) = argument.value else {
            self.error_with(argument.span, message, "give the method's name alone, without `()` or quotes");
            return None;
        };
        self.mention(methods.name, methods.candidates[0]);

        methods.candidates.retain(|candidate| {
            candidate.member.attribute(attribute).is_some()
                && candidate.member.is_method(MethodKind::Ordinary)
        });
        if methods.candidates.is_empty() {
            self.error_with(argument.span, message, format!("put `[{attribute}]` before its declaration"));
        }
        // One that is generic, or takes no id, has its error at its declaration.
        methods.candidates.retain(|candidate| {
            let method = candidate.member.method();
            method.is_some_and(|method| !method.parameters.is_empty() && method.type_parameters.is_empty())
        });
        if methods.candidates.is_empty() { None } else { Some(methods) }
    }

    /// The type of the id that a kernel takes, and how many arguments follow it.
    fn id_and_arguments(&mut self, methods: &Methods<'a>) -> (Type, usize) {
        let signature = self.signature(methods.candidates[0], &[]);
        (signature.parameters[0].clone(), signature.parameters.len() - 1)
    }

    /// Takes the size off the front of the arguments, as a `uint3` of threads.
    fn launch_size(&mut self, methods: &Methods<'a>, arguments: &mut Vec<Arg<'a>>) -> Option<Expr> {
        let (id, wanted) = self.id_and_arguments(methods);
        let dimensions = usize::from(id.shape().map_or(3, |(_, size)| size.min(3)));
        // `Dispatch(Kernel, width, height)`
        let is_spread = arguments.len() == wanted + dimensions
            && arguments.iter().take(dimensions).all(|side| matches!(side.ty(), Some(Type::Scalar(_))));
        let written = if is_spread { dimensions } else { 1 };
        let span = arguments[0].span;

        let mut parts = Vec::new();
        for argument in arguments.drain(..written) {
            match self.given(argument, Some(&Type::numbers(Scalar::Uint, dimensions as u8))) {
                // A tuple: `(width, height)`.
                Expr { kind: ExprKind::Construct(items), ty: Type::Struct(_), .. } => parts.extend(items),
                other => parts.push(other),
            }
        }
        let mut parts: Vec<Expr> = parts.into_iter().map(|part| self.thread_count(part)).collect();
        let given: usize = parts.iter().map(|part| usize::from(size(part))).sum();
        if given > dimensions {
            let message = format!(
                "this size has {given} components, but the id of `{}` is `{}`",
                methods.name.text,
                self.type_name(&id)
            );
            self.error_with(span, message, "give the kernel an id with as many components");
            return None;
        }

        parts.extend((given..3).map(|_| Expr::number(1.0, &Type::UINT, span)));
        if parts.len() == 1 {
            return parts.pop();
        }
        Some(Expr::new(ExprKind::Construct(parts), Type::UINT3, span))
    }

    /// As `uint`s. A count out of range goes to the nearest end, where a plain conversion would wrap.
    fn thread_count(&mut self, value: Expr) -> Expr {
        match value.ty {
            Type::Vector(Scalar::Int | Scalar::Uint, size) => {
                value.not_negative().convert(&Type::Vector(Scalar::Uint, size))
            }
            Type::Scalar(Scalar::Long | Scalar::Ulong) if !self.body.is_weak(&value) => {
                let most = Expr::number(u32::MAX.into(), &value.ty, value.span);
                value.not_negative().math(Math::Min, [most]).convert(&Type::UINT)
            }
            Type::Scalar(Scalar::Int | Scalar::Long) => value.not_negative().convert(&Type::UINT),
            _ => self.convert(value, &Type::UINT),
        }
    }

    /// The overload that takes these arguments after its id, and their values.
    fn launch_arguments(
        &mut self,
        methods: &Methods<'a>,
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<(Fit<'a>, Vec<Expr>)> {
        let (id, wanted) = self.id_and_arguments(methods);
        let given = arguments.len();
        // A plain call's message would count the id among the arguments.
        if let [only] = methods.candidates[..] {
            let parameters = only.member.method().map_or(&[][..], |method| &method.parameters[1..]);
            if given > wanted || parameters[given..].iter().any(|parameter| parameter.default.is_none()) {
                let count = words::count(wanted as u64, "argument");
                let message = format!("`{}` takes {count} after the size, not {given}", methods.name.text);
                let help = format!("it is declared as `{}`", self.declaration_text(only.member));
                self.error_with(span, message, help);
                return None;
            }
        }

        // With a stand-in for the id, it resolves as a plain call.
        arguments.insert(0, Arg::of(Expr::zero(id, span)));
        let fit = self.choose(methods, &arguments, true, span)?;
        let mut before = Vec::new();
        let mut values = self.pass(&fit, arguments, &mut before, span).split_off(1);
        if let Some(first) = values.first_mut() {
            *first = first.take().after(before);
        }
        Some((fit, values))
    }

    /// With the object that it belongs to.
    fn launched_function(
        &mut self,
        methods: &Methods<'a>,
        fit: &Fit<'a>,
        span: Span,
    ) -> Option<(FunctionId, Option<Expr>)> {
        let (function, captured) = self.target(methods, fit, span)?;
        if !captured.is_empty() || self.program[function].role == Role::Method {
            self.refuse_launch(methods.name);
            return None;
        }
        Some(match &methods.receiver {
            Receiver::Value(this) | Receiver::BaseOf(this) if !self.is_static(fit.owned) => {
                (function, Some(this.clone()))
            }
            _ => (function, None),
        })
    }
}
