//! The choice among overloads.
//!
//! Each overload that has a parameter for every argument is a [`Fit`]. The one whose conversions cost least is taken.

use std::rc::Rc;

use warpscope_base::source::Span;
use warpscope_base::words;

use super::Checker;
use super::calls::{Arg, Given, Methods};
use super::classes::Owned;
use super::functions::Signature;
use super::inference::Pairing;
use super::lambdas::Callable;
use super::names::did_you_mean;
use crate::ir::Type;

use crate::syntax::ast::{ExprKind as Syntax, Mode, Name, Parameter, TypeRef};

/// Declarations that an error's help lists.
const LISTED_OVERLOADS: usize = 6;

/// An overload that has a parameter for every argument.
pub struct Fit<'a> {
    pub owned: Owned<'a>,
    /// Its type arguments.
    pub types: Vec<Type>,
    pub signature: Rc<Signature>,
    /// Each argument's parameter.
    pub positions: Vec<usize>,
    /// The `params` array, if the last arguments are gathered into it.
    gathering: Option<usize>,
}

impl Fit<'_> {
    pub fn gathers_at(&self, position: usize) -> bool {
        self.gathering == Some(position)
    }

    /// The type of an argument for the parameter at `position`.
    pub fn wanted(&self, position: usize) -> Type {
        let ty = &self.signature.parameters[position];
        if self.gathers_at(position) {
            ty.element().map_or(Type::Unknown, |(element, _)| element)
        } else {
            ty.clone()
        }
    }

    /// The lowest wins. Among those of one cost, C# prefers the one that is not generic, then the one that gathers
    /// nothing, and then the one that needs fewer defaults.
    fn rank(&self, cost: Option<u32>) -> (u32, bool, bool, usize) {
        let is_generic = !self.types.is_empty();
        (cost.unwrap_or(u32::MAX), is_generic, self.gathering.is_some(), self.signature.parameters.len())
    }
}

fn ends_in_params(parameters: &[Parameter]) -> bool {
    parameters.last().is_some_and(|last| last.mode == Mode::Params)
}

fn is_required(parameter: &Parameter) -> bool {
    parameter.default.is_none() && parameter.mode != Mode::Params
}

/// Each argument's parameter; or else what is wrong, in words that follow the method's name.
fn match_arguments(parameters: &[Parameter], arguments: &[Arg]) -> Result<Vec<usize>, String> {
    let mut positions = Vec::new();
    for (index, arg) in arguments.iter().enumerate() {
        let position = match arg.name {
            Some(name) => match parameters.iter().position(|parameter| parameter.name.text == name.text) {
                Some(position) if !positions.contains(&position) => position,
                _ => return Err(no_such_parameter(parameters, name)),
            },
            None if ends_in_params(parameters) => index.min(parameters.len() - 1),
            None if index < parameters.len() && !positions.contains(&index) => index,
            None => return Err(wrong_count(parameters, arguments.len())),
        };
        positions.push(position);
    }

    let is_missing = |(position, parameter)| is_required(parameter) && !positions.contains(&position);
    if parameters.iter().enumerate().any(is_missing) {
        return Err(wrong_count(parameters, arguments.len()));
    }
    Ok(positions)
}

fn no_such_parameter(parameters: &[Parameter], name: Name) -> String {
    let suggestion = did_you_mean(name.text, parameters.iter().map(|parameter| parameter.name.text));
    format!("has no free parameter `{}` {suggestion}", name.text).trim_end().to_owned()
}

fn wrong_count(parameters: &[Parameter], given: usize) -> String {
    let arguments = |count: usize| words::count(count as u64, "argument");
    let least = parameters.iter().filter(|parameter| is_required(parameter)).count();
    let wanted = if ends_in_params(parameters) {
        format!("at least {}", arguments(least))
    } else if least < parameters.len() {
        format!("{least} to {}", arguments(parameters.len()))
    } else {
        arguments(least)
    };
    format!("takes {wanted}, not {given}")
}

impl<'a> Checker<'a> {
    /// The best overload. With `insist`, the lack of one is reported, and a lone one is taken so that its own
    /// parameters can say what is wrong.
    pub(super) fn choose(
        &mut self,
        methods: &Methods<'a>,
        arguments: &[Arg<'a>],
        insist: bool,
        span: Span,
    ) -> Option<Fit<'a>> {
        let mut fits = Vec::new();
        let mut last_problem = String::new();
        for owned in &methods.candidates {
            self.work += 1;
            match self.fit(*owned, methods.arguments, arguments) {
                Ok(fit) => fits.push((self.cost(&fit, arguments), fit)),
                Err(problem) => last_problem = problem,
            }
        }

        let is_alone = fits.len() == 1;
        if let Some((cost, best)) = fits.into_iter().min_by_key(|(cost, fit)| fit.rank(*cost))
            && (cost.is_some() || (is_alone && insist))
        {
            return Some(best);
        }
        let follows_error = arguments.iter().any(|arg| arg.ty() == Some(&Type::Unknown));
        if insist && !follows_error {
            self.refuse_call(methods, arguments, last_problem, span);
        }
        None
    }

    /// `problem` is shown only if there is just one overload.
    fn refuse_call(&mut self, methods: &Methods<'a>, arguments: &[Arg<'a>], mut problem: String, span: Span) {
        self.mention(methods.name, methods.candidates[0]);
        if methods.candidates.len() > 1 {
            let type_name = |arg: &Arg| arg.ty().map_or("…".into(), |ty| self.type_name(ty));
            let types: Vec<_> = arguments.iter().map(type_name).collect();
            problem = format!("has no overload that takes ({})", types.join(", "));
        }
        let listed = methods.candidates.iter().take(LISTED_OVERLOADS);
        let declarations: Vec<_> =
            listed.map(|owned| format!("`{}`", self.declaration_text(owned.member))).collect();
        let help = format!("it is declared as {}", declarations.join(" and "));
        self.error_with(span, format!("`{}` {problem}", methods.name.text), help);
    }

    fn fit(
        &mut self,
        owned: Owned<'a>,
        written_types: &'a [TypeRef<'a>],
        arguments: &[Arg<'a>],
    ) -> Result<Fit<'a>, String> {
        let parameters = owned.member.parameters();
        let positions = match_arguments(parameters, arguments)?;
        let is_array = |ty: &Type| self.element(ty).is_some();
        let is_whole_array = |last: &Arg| last.callable().is_none() && last.ty().is_none_or(is_array);
        let passes_whole_array =
            arguments.len() == parameters.len() && arguments.last().is_some_and(is_whole_array);
        let gathering =
            if ends_in_params(parameters) && !passes_whole_array { Some(parameters.len() - 1) } else { None };

        let type_parameters = owned.member.type_parameters();
        let mut types: Vec<Type> = written_types.iter().map(|ty| self.value_type(ty)).collect();
        // `OfType<R>` has one more here than in .NET, for the items that it is given.
        if types.len() < type_parameters.len() && (types.is_empty() || self.is_system(owned.member.span)) {
            let pairing = |(arg, &position): (_, &usize)| Pairing {
                arg,
                position,
                written: &parameters[position].ty,
                is_gathered: gathering == Some(position),
            };
            let pairings: Vec<_> = arguments.iter().zip(&positions).map(pairing).collect();
            types = self
                .infer_type_arguments(owned, types, &pairings)
                .map_err(|name| format!("needs its type argument `{name}` written out"))?;
        }
        if types.len() != type_parameters.len() {
            return Err(format!("takes {}", words::count(type_parameters.len() as u64, "type argument")));
        }
        Ok(Fit { owned, signature: self.signature(owned, &types), types, positions, gathering })
    }

    /// That of all the arguments' conversions. `None` if one has none.
    fn cost(&mut self, fit: &Fit<'a>, arguments: &[Arg<'a>]) -> Option<u32> {
        let parameters = fit.owned.member.parameters();
        let mut total = 0;
        for (arg, &position) in arguments.iter().zip(&fit.positions) {
            total += self.argument_cost(arg, parameters[position].mode, &fit.wanted(position))?;
        }
        Some(total)
    }

    fn argument_cost(&mut self, arg: &Arg<'a>, mode: Mode, ty: &Type) -> Option<u32> {
        if mode.is_ref_or_out() != arg.mode.is_ref_or_out() {
            return None;
        }
        if let Some(callable) = arg.callable() {
            return self.callable_cost(&callable, ty, arg.span);
        }
        let suits = match &arg.value {
            Given::Value(value) if mode.is_ref_or_out() => {
                self.is_same_but_for_names(&value.ty, ty) || value.is_unknown()
            }
            Given::Value(value) => return self.conversion(value, ty),
            Given::Later(expr) => match &*expr.kind {
                Syntax::Null => self.can_be_null(ty),
                Syntax::List(_) if self.sequence_item(ty).is_some() => return Some(1),
                Syntax::List(_) => !matches!(ty, Type::Scalar(_) | Type::String | Type::Enum(_)),
                Syntax::Declare(written, _) => {
                    self.declared_type(written).is_none_or(|declared| declared == *ty)
                }
                _ => true,
            },
            Given::Methods(_) | Given::Builtin(..) => false,
        };
        if suits { Some(0) } else { None }
    }

    /// That of converting its results. Dropping them costs more than any conversion.
    fn callable_cost(&mut self, callable: &Callable<'a>, ty: &Type, span: Span) -> Option<u32> {
        const DROPPED_RESULT: u32 = 100;
        if *ty == Type::Unknown {
            return Some(0);
        }
        let invocation = self.invocation(ty)?;
        let results = self.trial_results(callable, &invocation.parameters, span)?;
        let gives_nothing = results.iter().all(|result| result.ty == Type::Void);
        if invocation.result == Type::Void {
            return Some(if gives_nothing { 0 } else { DROPPED_RESULT });
        }
        results
            .iter()
            .try_fold(0, |most, result| Some(self.conversion(result, &invocation.result)?.max(most)))
    }
}
