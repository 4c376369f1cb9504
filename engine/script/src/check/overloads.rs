//! The choice among overloads, and the inference of type arguments.
//!
//! Each overload that has a parameter for every argument is a [`Fit`]. The one whose conversions cost least is taken.

use std::rc::Rc;

use warpscope_base::source::Span;
use warpscope_base::words;

use super::Checker;
use super::calls::{Arg, Given, Methods};
use super::classes::Owned;
use super::functions::Signature;
use super::names::did_you_mean;
use super::operators::promote;
use crate::ir::Type;
use crate::lower::narrow::narrow_type;
use crate::syntax::ast::{ExprKind as Syntax, Mode, Name, Parameter, TypeKind, TypeRef};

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
        let passes_whole_array = arguments.len() == parameters.len()
            && arguments.last().is_some_and(|last| last.ty().is_none_or(Type::is_array));
        let gathering =
            if ends_in_params(parameters) && !passes_whole_array { Some(parameters.len() - 1) } else { None };

        let type_parameters = owned.member.type_parameters();
        let mut types: Vec<Type> = written_types.iter().map(|ty| self.value_type(ty)).collect();
        if written_types.is_empty() {
            for Name { text: name, .. } in type_parameters {
                let inferred = self.infer_type_argument(name, parameters, arguments, &positions, gathering);
                types.push(inferred.ok_or_else(|| format!("needs its type argument `{name}` written out"))?);
            }
        }
        if types.len() != type_parameters.len() {
            return Err(format!("takes {}", words::count(type_parameters.len() as u64, "type argument")));
        }
        Ok(Fit { owned, signature: self.signature(owned, &types), types, positions, gathering })
    }

    /// The type parameter `name`, from the arguments whose parameters mention it.
    fn infer_type_argument(
        &self,
        name: &str,
        parameters: &[Parameter],
        arguments: &[Arg],
        positions: &[usize],
        gathering: Option<usize>,
    ) -> Option<Type> {
        let mut convertible = Vec::new();
        for (arg, &position) in arguments.iter().zip(positions) {
            let Given::Value(value) = &arg.value else { continue };
            let written = &parameters[position].ty;
            let actual =
                if gathering == Some(position) { Type::array(value.ty.clone()) } else { value.ty.clone() };
            let Some(inferred) = self.match_type(name, written, &actual) else { continue };
            // Only a plain `T` that is passed by value can be converted: in `Fill(floats, 0.5)` the array decides.
            if !written.is(name) || arg.mode.is_ref_or_out() {
                return Some(inferred);
            }
            convertible.push(value);
        }

        let first = convertible.first()?;
        let Some(promoted) = promote(&convertible) else { return Some(first.ty.clone()) };
        // `Max(x, 0.5)` should be compiled for `float`. A `long` literal, unlike `0.5`, was asked for.
        let all_weak = convertible.iter().all(|value| value.ty != promoted || self.body.is_weak(value));
        let is_asked_for =
            promoted != Type::DOUBLE && convertible.iter().all(|value| value.as_literal().is_some());
        Some(if all_weak && !is_asked_for { narrow_type(&promoted) } else { promoted })
    }

    /// What the type parameter `name` is, if `written` stands for `actual`.
    fn match_type(&self, name: &str, written: &TypeRef, actual: &Type) -> Option<Type> {
        match &written.kind {
            _ if *actual == Type::Void => None,
            _ if *actual == Type::Unknown || written.is(name) => Some(actual.clone()),
            TypeKind::Array(inner, _) => {
                let (element, _) = self.element(actual)?;
                self.match_type(name, inner, &element)
            }
            TypeKind::Named(_, written_arguments) => {
                let actual_arguments = match (self.class_of_type(actual), self.element(actual)) {
                    (Some(class), _) => self.class(class).argument_types(),
                    // `Span<T>` is an array.
                    (None, Some((element, _))) => vec![element],
                    (None, None) => return None,
                };
                let mut pairs = written_arguments.iter().zip(&actual_arguments);
                pairs.find_map(|(written, actual)| self.match_type(name, written, actual))
            }
            TypeKind::Tuple(parts) => {
                let mut pairs = parts.iter().zip(self.tuple_parts(actual)?);
                pairs.find_map(|((written, _), actual)| self.match_type(name, written, &actual))
            }
            TypeKind::Nullable(inner) => self.match_type(name, inner, actual),
            TypeKind::Error => None,
        }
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
        let suits = match &arg.value {
            Given::Value(value) if mode.is_ref_or_out() => value.ty == *ty || value.is_unknown(),
            Given::Value(value) => return self.conversion(value, ty),
            Given::Later(expr) => match &*expr.kind {
                Syntax::Null => ty.is_array() || *ty == Type::String,
                Syntax::Declare(written, _) => {
                    self.declared_type(written).is_none_or(|declared| declared == *ty)
                }
                _ => true,
            },
            Given::Methods(_) => false,
        };
        if suits { Some(0) } else { None }
    }
}
