//! What a script can name without declaring it.
//!
//! A built-in is a row in [`table`], which says what a use of it becomes: an operation of the typed tree, or the
//! result of a function in one of the other modules here. This file takes a use from its name to that meaning.

mod arrays;
mod bits;
mod drawing;
mod gpu;
mod host;
mod launch;
mod maths;
mod system;
mod table;
mod vectors;

pub use gpu::{is_group_vector, time};
pub use host::OWNER as HOST;
pub use table::{DOTTED_NAMES, Entry, Side, find, is_math, is_owner, of, parameters_in};
use warpscope_base::invariant;
use warpscope_base::source::Span;

use self::maths::{Dialect, MathCall};
use self::table::Meaning;
use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use super::names::{Operand, did_you_mean};
use crate::ir::{Atomic, Expr, Intrinsic, Mouse, Type};
use crate::syntax::ast::{Mode, Name, TypeRef};

/// A call of a built-in, with its arguments as they were written.
pub struct Call<'a> {
    name: Name<'a>,
    arguments: Vec<Arg<'a>>,
    span: Span,
}

/// A list of just this length.
fn exactly<T, const N: usize>(list: Vec<T>) -> Option<[T; N]> {
    list.try_into().ok()
}

/// An intrinsic that takes no arguments.
fn bare(intrinsic: Intrinsic, ty: Type, span: Span) -> Expr {
    Expr::intrinsic(intrinsic, Vec::new(), ty, span)
}

/// The name under which the system library adds to an owner. The classes of maths share one.
pub fn addition_of(owner: &str) -> &str {
    if is_math(owner) { "Math" } else { owner }
}

/// Values of Unity's that are accepted, but neither offered nor documented.
fn unlisted_value(owner: &str, name: Name) -> Option<Expr> {
    let degree = std::f64::consts::PI / 180.0;
    let float = |number| Expr::number(number, &Type::FLOAT, name.span);
    let mouse = |axis| bare(Intrinsic::Mouse(Mouse::Position), Type::FLOAT2, name.span).swizzle(&[axis]);
    Some(match (owner, name.text) {
        ("Mathf", "Deg2Rad") => float(degree),
        ("Mathf", "Rad2Deg") => float(1.0 / degree),
        ("Mathf", "Infinity") => float(f64::INFINITY),
        ("Mouse", "X" | "x") => mouse(0),
        ("Mouse", "Y" | "y") => mouse(1),
        _ => return None,
    })
}

/// `start`, of `int start = 0`.
fn parameter_name(parameter: &str) -> &str {
    let declared = parameter.split_once(" = ").map_or(parameter, |(declared, _)| declared);
    declared.rsplit_once(' ').map_or(declared, |(_, name)| name)
}

impl<'a> Checker<'a> {
    /// A built-in's value, or the method or class that it is. `owner` is a class, or nothing.
    pub(super) fn builtin(&mut self, owner: &'a str, name: Name<'a>) -> Operand<'a> {
        if owner == HOST {
            return Operand::Builtin(owner, name);
        }
        self.mention_builtin(name, owner);
        let Some(entry) = find(owner, name.text) else {
            return Operand::Value(
                unlisted_value(owner, name).unwrap_or_else(|| self.no_member(owner, name)),
            );
        };
        match entry.meaning {
            Meaning::Class => Operand::Owner(entry.name),
            Meaning::Property(intrinsic, scalar, size) => {
                Operand::Value(bare(intrinsic, Type::numbers(scalar, size), name.span))
            }
            Meaning::Constant(number) => {
                let ty = if Dialect::of(owner) == Dialect::Math { Type::DOUBLE } else { Type::FLOAT };
                Operand::Value(Expr::number(number, &ty, name.span))
            }
            _ => Operand::Builtin(owner, name),
        }
    }

    fn no_member(&mut self, owner: &str, name: Name<'a>) -> Expr {
        let dotted: &[&str] = if is_math(owner) { &DOTTED_NAMES } else { &[] };
        let help = did_you_mean(name.text, of(owner).map(|entry| entry.name).chain(dotted.iter().copied()));
        self.error_with(name.span, format!("`{owner}` has no member `{}`", name.text), help)
    }

    pub(super) fn call_builtin(
        &mut self,
        owner: &'a str,
        name: Name<'a>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        if owner == HOST {
            let result = self.call_host(Call { name, arguments, span });
            return result.unwrap_or_else(|| self.no_member(owner, name));
        }
        let Some(entry) = find(owner, name.text).filter(|entry| entry.is_method()) else {
            let message = format!("`{}` has no overload that takes these arguments", name.text);
            return self.error(name.span, message);
        };
        self.mention_builtin(name, owner);
        if let Some(result) = self.call_added_overload(addition_of(owner), name, &arguments, span) {
            return result;
        }
        if !self.are_in_order(entry, &arguments) {
            return Expr::unknown(span);
        }
        if arguments.iter().any(|argument| argument.ty() == Some(&Type::Unknown)) {
            return self.give_up(arguments, span);
        }

        match self.apply_meaning(entry.meaning, Dialect::of(owner), Call { name, arguments, span }) {
            Ok(Some(result)) => result.at(span),
            Ok(None) => self.misused(entry, name, span),
            Err(reported) => reported,
        }
    }

    /// `None` if the arguments do not fit. An error has been reported, and stands for the call.
    fn apply_meaning(
        &mut self,
        meaning: Meaning,
        dialect: Dialect,
        call: Call<'a>,
    ) -> Result<Option<Expr>, Expr> {
        let Call { name, span, .. } = call;
        Ok(match meaning {
            Meaning::Primitive(function, count, domain) => {
                let call = MathCall { dialect, values: self.by_value(call)?, span };
                let result = self.primitive(function, count, domain, call);
                result.map(|result| maths::finished(result, name, span))
            }
            Meaning::Formula(formula) => {
                let dialect = dialect.for_function(name.text);
                let call = MathCall { dialect, values: self.by_value(call)?, span };
                formula(self, call).map(|result| maths::finished(result, name, span))
            }
            Meaning::WaveOperation(operation) => {
                let values = self.by_value(call)?;
                self.wave(operation, values, span)
            }
            Meaning::Drawing(shape) => {
                let values = self.by_value(call)?;
                self.draw(shape, values, span)
            }
            Meaning::Values(function) => {
                let values = self.by_value(call)?;
                function(self, values, span)
            }
            Meaning::Interlocked(atomic) => self.interlocked(atomic, None, call),
            Meaning::InterlockedStep(step) => self.interlocked(Atomic::Add, Some(step), call),
            Meaning::Arguments(function) => function(self, call),
            Meaning::Class
            | Meaning::Member
            | Meaning::Property(..)
            | Meaning::Constant(_)
            | Meaning::Limit(..)
            | Meaning::EmptyString
            | Meaning::Method(_) => {
                invariant::broken("a static built-in with parameters is a function");
                None
            }
        })
    }

    /// The values of the arguments. An error has been reported, and stands for the call.
    fn by_value(&mut self, call: Call<'a>) -> Result<Vec<Expr>, Expr> {
        let is_place = |argument: &&Arg| matches!(argument.mode, Mode::Ref | Mode::Out);
        if let Some(place) = call.arguments.iter().find(is_place) {
            return Err(self.error(place.span, format!("`{}` takes its arguments by value", call.name.text)));
        }
        self.known_values(call.arguments).ok_or_else(|| Expr::unknown(call.span))
    }

    /// `None` if one has an error.
    fn known_values(&mut self, arguments: Vec<Arg<'a>>) -> Option<Vec<Expr>> {
        let values: Vec<Expr> = arguments.into_iter().map(|argument| self.given(argument, None)).collect();
        if values.iter().any(Expr::is_unknown) { None } else { Some(values) }
    }

    fn misused(&mut self, entry: &Entry, name: Name<'a>, span: Span) -> Expr {
        let message = format!("`{}` cannot take these arguments", name.text);
        self.error_with(span, message, format!("it is `{}`", entry.signature))
    }

    /// Built-ins take names for their arguments only where that leaves the order as it is.
    fn are_in_order(&mut self, entry: &Entry, arguments: &[Arg<'a>]) -> bool {
        for (argument, parameter) in arguments.iter().zip(entry.parameters()) {
            if let Some(name) = argument.name
                && name.text != parameter_name(parameter)
            {
                let message = format!("`{}` takes its arguments in order", entry.name);
                self.error_with(name.span, message, format!("it is `{}`", entry.signature));
                return false;
            }
        }
        true
    }

    /// `value.Name(...)`, where the value's own type declares no such method.
    pub(super) fn call_method_of(
        &mut self,
        value: Expr,
        name: Name<'a>,
        types: &'a [TypeRef<'a>],
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        if value.is_unknown() {
            return self.give_up(arguments, span);
        }
        if let Some(result) = self.nullable_method(&value, name, &arguments) {
            return result;
        }
        let ty = value.ty.clone();
        let owner = self.builtin_owner(&ty);
        let mut misfit = None;
        if let Some(entry) = find(owner, name.text).or(find("a value", name.text))
            && let Meaning::Method(method) = entry.meaning
        {
            self.mention_builtin(name, entry.owner);
            match method(self, value.clone(), Call { name, arguments: arguments.clone(), span }) {
                Some(result) => return result,
                None => misfit = Some(entry),
            }
        }
        arguments.insert(0, Arg::of(value));
        if let Some(result) = self.call_extension(name, types, arguments.clone(), span) {
            return result;
        }
        if let Some(entry) = misfit {
            return self.misused(entry, name, span);
        }
        if let Some(result) = self.unlisted_method(name, &arguments, span) {
            return result;
        }
        self.no_method(&ty, Call { name, arguments, span })
    }

    fn no_method(&mut self, ty: &Type, Call { name, arguments, span }: Call<'a>) -> Expr {
        // One of .NET's that takes such a value can say what else it wants.
        let mut candidates = self.extensions(name.text);
        candidates.retain(|candidate| {
            self.enumerated(ty).is_some() && candidate.member.parameters()[0].ty.is("IEnumerable")
        });
        if !candidates.is_empty() {
            return self.call_methods(Methods::new(name, Receiver::None, candidates), arguments, span);
        }
        let owner = self.builtin_owner(ty);
        let help = if find(owner, name.text).is_some() {
            "remove the `()`".into()
        } else {
            let members = self.class_of_type(ty).map(|class| self.all_members(class)).unwrap_or_default();
            let declared = members.iter().map(|owned| owned.member.name.text);
            did_you_mean(name.text, declared.chain(of(owner).map(|entry| entry.name)))
        };
        self.error_with(name.span, format!("`{}` has no method `{}`", self.type_name(ty), name.text), help);
        self.give_up(arguments, span)
    }
}
