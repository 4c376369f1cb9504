//! The type arguments of a call that does not write them out: first from its values, then from what its lambdas return.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Given};
use super::classes::Owned;
use super::lambdas::Callable;
use super::operators::promote;
use crate::ir::{Expr, Type, Value};
use crate::lower::narrow::narrow_type;
use crate::syntax::ast::{ExprKind as Syntax, TypeKind, TypeRef};

/// An argument, with the type that its parameter is declared with.
pub struct Pairing<'p, 'a> {
    pub arg: &'p Arg<'a>,
    pub position: usize,
    pub written: &'a TypeRef<'a>,
    /// It is one item of a `params` array.
    pub is_gathered: bool,
}

fn is_beyond_float(value: &Expr) -> bool {
    matches!(value.as_literal(), Some(Value::Double(number)) if number.is_finite() && *number != 0.0 && !(*number as f32).is_normal())
}

impl<'a> Checker<'a> {
    /// `known` are the first of them. The error is the name of one that nothing decides.
    pub(super) fn infer_type_arguments(
        &mut self,
        owned: Owned<'a>,
        known: Vec<Type>,
        pairings: &[Pairing<'_, 'a>],
    ) -> Result<Vec<Type>, &'a str> {
        let names: Vec<&'a str> = owned.member.type_parameters().iter().map(|name| name.text).collect();
        let mut types: Vec<Option<Type>> = known.into_iter().map(Some).collect();
        // A string is a sequence of these.
        self.char_type();
        for name in &names[types.len()..] {
            types.push(self.type_from_values(owned, name, pairings));
        }
        for pairing in pairings {
            if types.contains(&None)
                && let Some(callable) = pairing.arg.callable()
            {
                self.infer_from_callable(owned, &callable, pairing, &names, &mut types);
            }
        }
        types.into_iter().zip(names).map(|(ty, name)| ty.ok_or(name)).collect()
    }

    /// The type parameter `name`, from the arguments whose parameters mention it.
    fn type_from_values(
        &mut self,
        owned: Owned<'a>,
        name: &str,
        pairings: &[Pairing<'_, 'a>],
    ) -> Option<Type> {
        let mut convertible = Vec::new();
        for Pairing { arg, written, is_gathered, .. } in pairings {
            if let Given::Later(expr) = &arg.value
                && let Syntax::Declare(declared, _) = &*expr.kind
                && let Some(inferred) =
                    self.declared_type(declared).and_then(|ty| self.match_type(name, written, &ty))
            {
                return Some(inferred);
            }
            let Given::Value(value) = &arg.value else { continue };
            let actual = if *is_gathered { Type::array(value.ty.clone()) } else { value.ty.clone() };
            let Some(inferred) = self.match_type(name, written, &actual) else { continue };
            // Only a plain `T` that is passed by value can be converted: in `Fill(floats, 0.5)` the array decides.
            if !written.is(name) || arg.mode.is_ref_or_out() {
                return Some(inferred);
            }
            convertible.push(value);
        }
        let Some(promoted) = promote(&convertible) else {
            let mut types = convertible.iter().map(|value| &value.ty);
            let common = types
                .find(|ty| convertible.iter().all(|value| self.standard_conversion(value, ty).is_some()));
            return common.or(convertible.first().map(|value| &value.ty)).cloned();
        };
        // `Max(x, 0.5)` should be compiled for `float`. A `long` literal or `1e300`, unlike `0.5`, was asked for.
        let all_weak = convertible.iter().all(|value| value.ty != promoted || self.body.is_weak(value));
        let is_asked_for = match promoted {
            Type::DOUBLE => convertible.iter().any(|value| is_beyond_float(value)),
            _ => convertible.iter().all(|value| value.as_literal().is_some()),
        };
        let follows_dotnet = self.is_system(owned.member.span) || self.body.has_exact_literals;
        let narrowed = if all_weak && !is_asked_for && !follows_dotnet {
            narrow_type(&promoted)
        } else {
            promoted.clone()
        };
        self.body.facts.has_narrowed_literal |= narrowed != promoted;
        Some(narrowed)
    }

    fn infer_from_callable(
        &mut self,
        owned: Owned<'a>,
        callable: &Callable<'a>,
        pairing: &Pairing<'_, 'a>,
        names: &[&str],
        types: &mut [Option<Type>],
    ) {
        let span = pairing.arg.span;
        let delegate_so_far = |checker: &mut Self, types: &[Option<Type>]| {
            let partial: Vec<Type> = types.iter().map(|ty| ty.clone().unwrap_or(Type::Unknown)).collect();
            checker.signature(owned, &partial).parameters[pairing.position].clone()
        };
        let delegate = delegate_so_far(self, types);
        let Some(method) = self.invoke_method(&delegate).and_then(|invoke| invoke.member.method()) else {
            return;
        };
        let learn = |checker: &Self, in_delegate: &TypeRef, actual: &Type, types: &mut [Option<Type>]| {
            for (name, ty) in names.iter().zip(types).filter(|(_, ty)| ty.is_none()) {
                *ty = checker.through_delegate(name, pairing.written, &delegate, in_delegate, actual);
            }
        };
        for (parameter, declared) in
            method.parameters.iter().zip(self.declared_parameters(callable).unwrap_or_default())
        {
            if let Some(declared) = declared {
                learn(self, &parameter.ty, &declared, types);
            }
        }
        let delegate = delegate_so_far(self, types);
        let Some(invocation) = self.invocation(&delegate) else { return };
        if let Some(written) = &method.result
            && let Some(results) = self.trial_results(callable, &invocation.parameters, span)
            && let Some(result) = self.inferred_result(&results, span)
        {
            learn(self, written, &result, types);
        }
    }

    fn inferred_result(&mut self, results: &[Expr], span: Span) -> Option<Type> {
        if results.is_empty() {
            return None;
        }
        let was_trial = std::mem::replace(&mut self.body.is_trial, true);
        let common = self.common_type(results, None, span);
        self.body.is_trial = was_trial;
        // Where they have no common type, the lambda's own check says so.
        Some(if common == Type::Unknown { results[0].ty.clone() } else { common })
    }

    /// What `name` is, if a type in the declaration of a delegate stands for `actual`. The delegate is `written` so.
    fn through_delegate(
        &self,
        name: &str,
        written: &TypeRef,
        delegate: &Type,
        in_delegate: &TypeRef,
        actual: &Type,
    ) -> Option<Type> {
        let written = if let TypeKind::Nullable(inner) = &written.kind { inner } else { written };
        let TypeKind::Named(_, written_arguments) = &written.kind else { return None };
        let own_parameters = &self.class(self.class_of_type(delegate)?).arguments;
        own_parameters.iter().zip(written_arguments).find_map(|((own, _), written)| {
            self.match_type(name, written, &self.match_type(own, in_delegate, actual)?)
        })
    }

    /// What the type parameter `name` is, if `written` stands for `actual`.
    fn match_type(&self, name: &str, written: &TypeRef, actual: &Type) -> Option<Type> {
        match &written.kind {
            _ if *actual == Type::Void => None,
            _ if *actual == Type::Unknown || written.is(name) => Some(actual.clone()),
            TypeKind::Array(inner, _) => {
                let element =
                    self.element(actual).map(|(element, _)| element).or(self.slice_element(actual))?;
                self.match_type(name, inner, &element)
            }
            TypeKind::Named(_, written_arguments) => {
                let mut pairs = written_arguments.iter().zip(self.arguments_as(written, actual)?);
                pairs.find_map(|(written, actual)| self.match_type(name, written, &actual))
            }
            TypeKind::Tuple(parts) => {
                let mut pairs = parts.iter().zip(self.tuple_parts(actual)?);
                pairs.find_map(|((written, _), actual)| self.match_type(name, written, &actual))
            }
            TypeKind::Nullable(inner) => {
                self.match_type(name, inner, &self.nullable_value(actual).unwrap_or(actual.clone()))
            }
            TypeKind::Error => None,
        }
    }

    /// The type arguments that `actual` has as the generic type that is `written`.
    fn arguments_as(&self, written: &TypeRef, actual: &Type) -> Option<Vec<Type>> {
        let Some(class) = self.class_of_type(actual) else {
            // An array is a `Span<T>`, and like a string it is a sequence.
            let element = self.element(actual).map(|(element, _)| element).or(self.enumerated(actual))?;
            return Some(vec![element]);
        };
        let named =
            self.supertypes(class).into_iter().find(|supertype| written.is(self.class(*supertype).name.text));
        Some(self.class(named.unwrap_or(class)).argument_types())
    }
}
