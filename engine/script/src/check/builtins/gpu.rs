//! Launches, groups, waves, atomics and drawing.

use warpscope_base::source::Span;

use super::Entry;
use crate::check::Checker;
use crate::check::calls::{Arg, Given, Methods};
use crate::ir::{
    Atomic, BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Math, Mouse, Role, Scalar, Shape, Type, Wave,
};
use crate::lower::narrow::narrow;
use crate::syntax::ast::{MethodKind, Mode};

const UINT3: Type = Type::Vector(Scalar::Uint, 3);
const FLOAT2: Type = Type::Vector(Scalar::Float, 2);

fn bare(intrinsic: Intrinsic, ty: Type, span: Span) -> Expr {
    Expr::intrinsic(intrinsic, Vec::new(), ty, span)
}

pub fn time(span: Span) -> Expr {
    bare(Intrinsic::Time, Type::FLOAT, span)
}

pub fn sync(span: Span) -> Expr {
    bare(Intrinsic::GroupSync, Type::Void, span)
}

pub fn mouse_position(span: Span) -> Expr {
    bare(Intrinsic::Mouse(Mouse::Position), FLOAT2, span)
}

pub fn is_group_vector(value: &Expr) -> bool {
    use Intrinsic::*;
    matches!(value.kind, ExprKind::Intrinsic(GroupId | LocalId | GroupSize | GroupCount, _))
}

/// HLSL's and CUDA's names for the same things.
pub fn plain_wave_name(name: &str) -> &str {
    match name.strip_prefix("Active").unwrap_or(name) {
        "LaneCount" | "Width" => "Size",
        "LaneIndex" | "LaneId" => "Lane",
        "IsFirst" => "IsFirstLane",
        "ReadLaneFirst" | "BroadcastFirst" | "First" => "ReadFirst",
        "ReadLaneAt" | "ReadLane" | "Broadcast" => "Shuffle",
        "AllTrue" => "All",
        "AnyTrue" => "Any",
        "ExclusiveSum" => "PrefixSum",
        name => name.strip_prefix("Bit").unwrap_or(name),
    }
}

pub fn property(entry: &Entry, span: Span) -> Option<Expr> {
    let (intrinsic, ty) = match (entry.owner, entry.name) {
        ("", "Time") => return Some(time(span)),
        ("", "DeltaTime") => (Intrinsic::DeltaTime, Type::FLOAT),
        ("", "Frame") => (Intrinsic::Frame, Type::UINT),
        ("Group", "Id") => (Intrinsic::GroupId, UINT3),
        ("Group", "LocalId") => (Intrinsic::LocalId, UINT3),
        ("Group", "LocalIndex") => (Intrinsic::LocalIndex, Type::UINT),
        ("Group", "Size") => (Intrinsic::GroupSize, UINT3),
        ("Group", "Count") => (Intrinsic::GroupCount, UINT3),
        ("Wave", "Size") => (Intrinsic::Wave(Wave::LaneCount), Type::UINT),
        ("Wave", "Lane") => (Intrinsic::Wave(Wave::LaneIndex), Type::UINT),
        ("Wave", "IsFirstLane") => (Intrinsic::Wave(Wave::IsFirstLane), Type::BOOL),
        ("Mouse", "Position") => return Some(mouse_position(span)),
        ("Mouse", "Delta") => (Intrinsic::Mouse(Mouse::Delta), FLOAT2),
        ("Mouse", "Down") => (Intrinsic::Mouse(Mouse::Down), Type::BOOL),
        ("Mouse", "RightDown") => (Intrinsic::Mouse(Mouse::RightDown), Type::BOOL),
        ("Mouse", "Wheel") => (Intrinsic::Mouse(Mouse::Wheel), Type::FLOAT),
        _ => return None,
    };
    Some(bare(intrinsic, ty, span))
}

impl<'a> Checker<'a> {
    /// The overloads that `Dispatch`'s or `Render`'s first argument names, which have this attribute.
    fn launched(&mut self, arg: Arg<'a>, attribute: &str) -> Option<Methods<'a>> {
        let quoted = self.quote(arg.span);
        let Given::Methods(mut methods) = arg.value else {
            self.error_with(
                arg.span,
                format!("{quoted} is not a `[{attribute}]` method"),
                "give the method's name alone, without `()` or quotes",
            );
            return None;
        };
        self.mention(methods.name, methods.candidates[0]);
        methods.candidates.retain(|it| {
            it.member.attribute(attribute).is_some() && it.member.is_method(MethodKind::Ordinary)
        });
        if methods.candidates.is_empty() {
            self.error_with(
                arg.span,
                format!("{quoted} is not a `[{attribute}]` method"),
                format!("put `[{attribute}]` before its declaration"),
            );
        }
        methods.candidates.retain(|it| {
            it.member.method().is_some_and(|it| !it.parameters.is_empty() && it.type_parameters.is_empty())
        });
        (!methods.candidates.is_empty()).then_some(methods)
    }

    /// The type of the id that a kernel takes, and how many arguments follow it.
    fn id_and_arguments(&mut self, methods: &Methods<'a>) -> (Type, usize) {
        let signature = self.signature(methods.candidates[0], &[]);
        (signature.parameters[0].clone(), signature.parameters.len() - 1)
    }

    fn launch(
        &mut self,
        methods: &Methods<'a>,
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<(FunctionId, Vec<Expr>)> {
        let ((id, wanted), mut before) = (self.id_and_arguments(methods), Vec::new());
        let given = arguments.len();
        arguments.insert(0, Arg::of(Expr::zero(id, span)));
        let parameters = methods.candidates[0].member.method().map_or(&[][..], |it| &it.parameters[1..]);
        if methods.candidates.len() == 1
            && (given > wanted || parameters[given..].iter().any(|it| it.default.is_none()))
        {
            let count = warpscope_base::words::count(wanted as u64, "argument");
            let help = format!("it is declared as `{}`", self.declaration_text(methods.candidates[0].member));
            self.error_with(
                span,
                format!("`{}` takes {count} after the size, not {given}", methods.name.text),
                help,
            );
            return None;
        }
        let fit = self.choose(methods, &arguments, true, span)?;
        let (function, captured) = self.target(methods, &fit, span)?;
        let mut values = self.pass(&fit, arguments, &mut before, span).split_off(1);
        if !captured.is_empty() || self.program[function].role == Role::Method {
            self.error_with(
                methods.name.span,
                format!("this `{}` cannot be launched", methods.name.text),
                "an override needs the attribute too",
            );
            return None;
        }
        values.iter_mut().take(1).for_each(|it| *it = it.take().after(std::mem::take(&mut before)));
        Some((function, values))
    }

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

    pub(super) fn dispatch(&mut self, stream: Expr, mut arguments: Vec<Arg<'a>>, span: Span) -> Option<Expr> {
        if arguments.len() < 2 {
            return None;
        }
        let Some(methods) = self.launched(arguments.remove(0), "Kernel") else {
            return Some(Expr::unknown(span));
        };
        let (id, wanted) = self.id_and_arguments(&methods);
        let dimensions = usize::from(id.shape().map_or(3, |(_, size)| size.min(3)));
        // `Dispatch(Kernel, width, height)`
        let is_spread = arguments.len() == wanted + dimensions
            && arguments.iter().take(dimensions).all(|it| matches!(it.ty(), Some(Type::Scalar(_))));
        let sizes: Vec<Arg> = arguments.drain(..if is_spread { dimensions } else { 1 }).collect();
        let (at, mut parts) = (sizes[0].span, Vec::new());
        for size in sizes {
            match self.given(size, Some(&Type::numbers(Scalar::Uint, dimensions as u8))) {
                Expr { kind: ExprKind::Construct(items), ty: Type::Struct(_), .. } => parts.extend(items),
                other => parts.push(other),
            }
        }
        let mut parts: Vec<Expr> = parts.into_iter().map(|it| self.thread_count(it)).collect();
        let given: usize =
            parts.iter().map(|it| usize::from(it.ty.shape().map_or(1, |(_, size)| size))).sum();
        if given > dimensions {
            let message = format!(
                "this size has {given} components, but the id of `{}` is `{}`",
                methods.name.text,
                self.type_name(&id)
            );
            return Some(self.error_with(at, message, "give the kernel an id with as many components"));
        }
        parts.extend((given..3).map(|_| Expr::number(1.0, &Type::UINT, at)));
        let size =
            if parts.len() == 1 { parts.remove(0) } else { Expr::new(ExprKind::Construct(parts), UINT3, at) };
        let Some((kernel, values)) = self.launch(&methods, arguments, span) else {
            return Some(Expr::unknown(span));
        };
        Some(Expr::intrinsic(
            Intrinsic::Dispatch(kernel),
            [stream, size].into_iter().chain(values).collect(),
            Type::Void,
            span,
        ))
    }

    pub(super) fn render(&mut self, mut arguments: Vec<Arg<'a>>, span: Span) -> Option<Expr> {
        if arguments.len() < 2 {
            return None;
        }
        let Some(methods) = self.launched(arguments.remove(0), "Draw") else {
            return Some(Expr::unknown(span));
        };
        let count = self.given(arguments.remove(0), Some(&Type::UINT));
        let count = self.thread_count(count);
        let count = self.convert(count, &Type::UINT);
        let Some((method, values)) = self.launch(&methods, arguments, span) else {
            return Some(Expr::unknown(span));
        };
        Some(Expr::intrinsic(
            Intrinsic::Render(method),
            std::iter::once(count).chain(values).collect(),
            Type::Void,
            span,
        ))
    }

    pub(super) fn interlocked(
        &mut self,
        name: &str,
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Option<Expr> {
        let (atomic, count) = match name {
            "Increment" | "Decrement" => (Atomic::Add, 1),
            "Add" => (Atomic::Add, 2),
            "And" => (Atomic::And, 2),
            "Or" => (Atomic::Or, 2),
            "Xor" => (Atomic::Xor, 2),
            "Min" => (Atomic::Min, 2),
            "Max" => (Atomic::Max, 2),
            "Exchange" => (Atomic::Exchange, 2),
            _ => (Atomic::CompareExchange, 3),
        };
        let first = (arguments.len() == count).then(|| arguments.remove(0))?;
        if first.mode != Mode::Ref {
            self.error_with(
                first.span,
                "the place that `Interlocked` changes is passed with `ref`",
                format!("write `ref {}", &self.quote(first.span)[1..]),
            );
        }
        let mut place = self.given(first, None);
        let ty = place.ty.clone();
        let takes_reals =
            matches!(atomic, Atomic::Add | Atomic::Min | Atomic::Max | Atomic::Exchange) && count == 2;
        if !self.is_writable(&place, true) {
            return Some(Expr::unknown(span));
        } else if !matches!(ty, Type::Scalar(it) if it.is_integer() || (it.is_real() && takes_reals)) {
            let kinds = if takes_reals { "`int`, `uint` or `float`" } else { "`int` or `uint`" };
            let help = if matches!(ty, Type::Vector(..)) { "change one component at a time" } else { "" };
            return Some(self.error_with(
                place.span,
                format!("`Interlocked.{name}` works on {kinds}, and this is `{}`", self.type_name(&ty)),
                help,
            ));
        }
        let (mut values, mut before): (Vec<Expr>, _) =
            (arguments.into_iter().map(|it| self.given_as(it, &ty)).collect(), Vec::new());
        values.extend(
            (count == 1).then(|| Expr::int(if name == "Increment" { 1 } else { -1 }, span).convert(&ty)),
        );
        let gives_sum = atomic == Atomic::Add && self.body.discarded != span;
        if gives_sum && values[0].as_literal().is_none() {
            place = self.body.pin(place, &mut before);
            values[0] = self.body.hold("amount", values[0].take(), &mut before);
        }
        let amount = gives_sum.then(|| values[0].clone());
        let old = Expr::intrinsic(
            Intrinsic::Atomic(atomic),
            std::iter::once(place).chain(values).collect(),
            ty,
            span,
        );
        Some(amount.into_iter().fold(old, |old, amount| old.binary(BinaryOp::Add, amount)).after(before))
    }

    pub(super) fn wave(&mut self, name: &str, mut values: Vec<Expr>, span: Span) -> Option<Expr> {
        use Wave::*;
        #[rustfmt::skip]
        const OPERATIONS: [(&str, Wave); 18] = [
            ("Sum", Sum), ("Product", Product), ("Min", Min), ("Max", Max), ("And", And), ("Or", Or), ("Xor", Xor),
            ("PrefixSum", PrefixSum), ("PrefixProduct", PrefixProduct), ("All", All), ("Any", Any), ("Ballot", Ballot),
            ("CountBits", Sum), ("ReadFirst", ReadFirst), ("Shuffle", Shuffle), ("ShuffleXor", ShuffleXor),
            ("ShuffleUp", ShuffleUp), ("ShuffleDown", ShuffleDown),
        ];
        let operation = OPERATIONS.iter().find(|it| it.0 == name)?.1;
        (values.len() == 1 + usize::from(name.starts_with("Shuffle"))).then_some(())?;
        let value = match values.remove(0) {
            value if name == "CountBits" => self.convert(value, &Type::BOOL).convert(&Type::UINT),
            value if matches!(operation, All | Any | Ballot) => self.convert(value, &Type::BOOL),
            value => {
                let value = if self.body.is_weak(&value) { narrow(value) } else { value };
                let (scalar, _) = value.ty.shape()?;
                (matches!(scalar, Scalar::Int | Scalar::Uint)
                    || scalar == Scalar::Float && !matches!(operation, And | Or | Xor))
                .then_some(value)?
            }
        };
        let ty = if operation == Ballot { Type::Vector(Scalar::Uint, 4) } else { value.ty.clone() };
        let lanes: Vec<Expr> = values.into_iter().map(|it| self.convert(it, &Type::UINT)).collect();
        Some(Expr::intrinsic(
            Intrinsic::Wave(operation),
            std::iter::once(value).chain(lanes).collect(),
            ty,
            span,
        ))
    }

    pub(super) fn draw(&mut self, name: &str, values: Vec<Expr>, span: Span) -> Option<Expr> {
        // Points, then sizes that must be given, then the colour, then the size on the screen.
        let (shape, points, sizes, pixels) = match name {
            "Point" => (Shape::Point, 1, 0, Some(4.0)),
            "Sphere" => (Shape::Sphere, 1, 1, None),
            "Line" => (Shape::Line, 2, 0, Some(1.5)),
            "Arrow" => (Shape::Arrow, 2, 0, None),
            _ => (Shape::Quad, 4, 0, None),
        };
        let (mut given, mut values) = (values.into_iter(), Vec::new());
        for _ in 0..points {
            values.push(self.padded(given.next()?, 3, 0.0));
        }
        for _ in 0..sizes {
            values.push(self.convert(given.next()?, &Type::FLOAT));
        }
        let mut rest: Vec<Expr> = given.collect();
        // A size before the colour is taken as it is meant.
        if pixels.is_some() && rest.first().is_some_and(|it| matches!(it.ty, Type::Scalar(_))) {
            rest.resize(rest.len().max(2), Expr::number(1.0, &Type::FLOAT4, span));
            rest.swap(0, 1);
        }
        let mut rest = rest.into_iter();
        values.push(rest.next().map_or(Expr::number(1.0, &Type::FLOAT4, span), |it| self.padded(it, 4, 1.0)));
        values.extend(pixels.map(|default| {
            rest.next().map_or(Expr::number(default, &Type::FLOAT, span), |it| self.convert(it, &Type::FLOAT))
        }));
        rest.next().is_none().then(|| Expr::intrinsic(Intrinsic::Draw(shape), values, Type::Void, span))
    }

    /// A vector of floats, from one that may lack its last component.
    fn padded(&mut self, value: Expr, size: u8, last: f64) -> Expr {
        let (ty, span) = (Type::Vector(Scalar::Float, size), value.span);
        if !matches!(value.ty, Type::Vector(_, given) if given + 1 == size) {
            return self.convert(value, &ty);
        }
        let parts = vec![
            self.convert(value, &Type::Vector(Scalar::Float, size - 1)),
            Expr::number(last, &Type::FLOAT, span),
        ];
        Expr::new(ExprKind::Construct(parts), ty, span)
    }
}
