//! Types calls of built-in functions: picks the overload, and converts the arguments to it.

use warpscope_base::words::{count, joined};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::arithmetic::wrapped;
use super::conversions::{best_scalar, shared_scalar, with_scalar};
use super::signatures::{self, Scalars, Shape, Signature, Slot};
use super::wording::{described, mixed_scalars, with_cure};
use super::{Called, Operations, Result, component_count, constant, latest_phase, results};
use crate::ir::{
    Builtin, Call, Callee, Constant, Expression, ExpressionKind, Family, Number, Phase, Scalar, Type,
};

/// A call whose arguments have yet to be converted.
pub(super) struct Site {
    pub builtin: Builtin,
    pub arguments: Vec<Expression>,
    pub range: TextRange,
}

impl Operations {
    /// `template` is the type that `bitcast` and the buffer views take.
    pub fn call(
        &mut self,
        builtin: Builtin,
        template: Option<Type>,
        arguments: Vec<Expression>,
        range: TextRange,
    ) -> Result<Called> {
        let mut site = Site { builtin, arguments, range };
        let result = self.resolve(&mut site, template)?;
        let phase =
            if builtin.family() == Family::Numeric { latest_phase(&site.arguments) } else { Phase::Runtime };
        let callee = Callee::Builtin(builtin);
        let call = Call { callee, arguments: site.arguments, range, is_uniformity_enforced: true };
        let Some(ty) = result else {
            return Ok(Called::Nothing(call));
        };
        let value = self.fold(Expression { kind: ExpressionKind::Call(Box::new(call)), ty, phase, range })?;
        Ok(Called::Value { value, must_use: builtin.family() != Family::Atomic })
    }

    /// Converts the arguments, and gives the result's type.
    fn resolve(&mut self, site: &mut Site, template: Option<Type>) -> Result<Option<Type>> {
        let name = site.builtin.name();
        match (site.builtin, template) {
            (Builtin::Bitcast, Some(ty)) => self.resolve_bitcast(site, ty).map(Some),
            (Builtin::BufferView | Builtin::BufferArrayView, Some(ty)) => {
                self.resolve_view(site, ty).map(Some)
            }
            (Builtin::Bitcast | Builtin::BufferView | Builtin::BufferArrayView, None) => {
                let example = if site.builtin == Builtin::BufferArrayView { "array<u32>" } else { "u32" };
                Err(Diagnostic::error(site.range, format!("`{name}` needs the type that it should give"))
                    .with_help(format!("name it: `{name}<{example}>(...)`")))
            }
            (_, Some(_)) => {
                Err(Diagnostic::error(site.range, format!("`{name}` takes no type in angle brackets")))
            }
            (builtin, None) => match (signatures::of(builtin), builtin.family()) {
                (Some(signature), _) => self.resolve_signature(site, &signature).map(Some),
                (None, Family::Texture | Family::TextureAtomic) => self.resolve_texture(site),
                (None, _) => self.resolve_memory(site),
            },
        }
    }

    fn resolve_signature(&mut self, site: &mut Site, signature: &Signature) -> Result<Type> {
        if site.builtin == Builtin::SubgroupBallot && site.arguments.is_empty() {
            let refusal = Diagnostic::refused(site.range, "`subgroupBallot` needs a condition");
            self.diagnostics.push(refusal.with_help("write `subgroupBallot(true)`"));
            site.arguments.push(constant(Constant::Number(Number::Bool(true)), Type::BOOL, site.range));
        }
        site.expect_count(signature.parameters.iter().map(|(name, _)| *name))?;
        let generic = match signature.generic {
            Some((shape, scalars)) => site.generic_type(signature, shape, scalars)?,
            None => Type::BOOL,
        };
        for (index, (name, slot)) in signature.parameters.iter().enumerate() {
            let ty = slot_type(*slot, &generic, &site.arguments[index].ty);
            self.pass(site, index, name, &ty)?;
        }
        if let (Builtin::SubgroupBroadcast | Builtin::QuadBroadcast, [_, id]) =
            (site.builtin, &site.arguments[..])
            && id.phase != Phase::Const
        {
            let message = format!("the `id` of `{}` must be a constant expression", site.builtin.name());
            let help = "`subgroupShuffle` takes any `id`";
            self.diagnostics.push(Diagnostic::refused(id.range, message).with_help(help));
        }
        Ok(slot_type(signature.result, &generic, &generic))
    }

    /// Converts an argument to its parameter's type.
    pub(super) fn pass(&mut self, site: &mut Site, index: usize, parameter: &str, ty: &Type) -> Result<()> {
        let name = site.builtin.name();
        let argument = site.arguments.remove(index);
        let converted = self.convert_for(argument, ty, || format!("the `{parameter}` of `{name}`"))?;
        site.arguments.insert(index, converted);
        Ok(())
    }

    fn resolve_bitcast(&mut self, site: &mut Site, to: Type) -> Result<Type> {
        site.expect_count(["value"])?;
        let value = &mut site.arguments[0];
        let is_castable = |scalar: Scalar| can_bitcast(&with_scalar(&value.ty, scalar), &to);
        let scalar = match (value.ty.scalar(), &mut value.kind) {
            (Some(Scalar::AbstractInt), ExpressionKind::Constant(integers))
                if to == with_scalar(&value.ty, Scalar::U32) =>
            {
                *integers = as_unsigned(integers);
                Some(Scalar::U32)
            }
            (found, _) => found.and_then(|found| best_scalar(found, Phase::Runtime, is_castable)),
        };
        let Some(scalar) = scalar else {
            let message = format!("`bitcast` cannot turn {} into `{to}`", described(&value.ty));
            return Err(Diagnostic::error(site.range, message)
                .with_help("both must be numbers or vectors of numbers, with the same count of bits"));
        };
        let from = with_scalar(&value.ty, scalar);
        self.pass(site, 0, "value", &from)?;
        Ok(to)
    }
}

/// Browsers read `bitcast<u32>(-1)` as the bits of an `i32`.
fn as_unsigned(integers: &Constant) -> Constant {
    match integers {
        Constant::Composite(parts) => Constant::Composite(parts.iter().map(as_unsigned).collect()),
        Constant::Number(Number::Integer(value)) if i32::try_from(*value).is_ok() => {
            Constant::Number(Number::Integer(wrapped(Scalar::U32, *value)))
        }
        other => other.clone(),
    }
}

fn can_bitcast(from: &Type, to: &Type) -> bool {
    let scalar_size = |ty: &Type| {
        component_count(ty).and(ty.scalar()).filter(|scalar| *scalar != Scalar::Bool).map(Scalar::size)
    };
    let (Some(from_size), Some(to_size)) = (scalar_size(from), scalar_size(to)) else {
        return false;
    };
    from.size() == to.size() && (from_size == to_size || from_size.max(to_size) == 4)
}

impl Site {
    pub fn expect_count<'a>(&self, parameters: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let parameters: Vec<&str> = parameters.into_iter().collect();
        if parameters.len() == self.arguments.len() {
            return Ok(());
        }
        let name = self.builtin.name();
        let wanted = count(parameters.len() as u64, "argument");
        let message = format!("`{name}` takes {wanted}, but is given {}", self.arguments.len());
        Err(Diagnostic::error(self.range, message)
            .with_help(format!("write `{name}({})`", joined(&parameters, ", "))))
    }

    /// `wanted` describes what the argument should be, such as "a vector".
    pub fn wrong_argument(&self, argument: &Expression, wanted: &str) -> Diagnostic {
        let message = format!("`{}` takes {wanted}, not {}", self.builtin.name(), described(&argument.ty));
        Diagnostic::error(argument.range, message)
    }

    /// The signature's `T`.
    fn generic_type(&self, signature: &Signature, shape: Shape, scalars: Scalars) -> Result<Type> {
        let first = &self.arguments[0];
        if !shape.fits(&first.ty) {
            return Err(self.wrong_argument(first, shape.described()));
        }
        let slots =
            || self.arguments.iter().zip(signature.parameters).map(|(argument, (_, slot))| (argument, *slot));
        let generics: Vec<&Expression> = slots()
            .filter(|(_, slot)| matches!(slot, Slot::T | Slot::Component | Slot::TOrComponent))
            .map(|(argument, _)| argument)
            .collect();
        let shared = shared_scalar(generics.iter().copied()).map_err(|[first, second]| {
            let need = format!("`{}` needs arguments of one type", self.builtin.name());
            mixed_scalars(&need, first, second, self.range)
        })?;
        let is_constant = self.builtin.family() == Family::Numeric;
        let phase = if is_constant { latest_phase(&self.arguments) } else { Phase::Runtime };
        let Some(scalar) = best_scalar(shared, phase, |scalar| scalars.contains(scalar)) else {
            let culprit =
                generics.iter().find(|argument| argument.ty.scalar() == Some(shared)).unwrap_or(&first);
            let (wanted, example) = scalars.described();
            return Err(with_cure(
                self.wrong_argument(culprit, wanted),
                &culprit.ty,
                &with_scalar(&culprit.ty, example),
            ));
        };
        // In `max(0, v)` it is the scalar that should be reported.
        let widest =
            slots().find(|(argument, slot)| *slot == Slot::T && matches!(argument.ty, Type::Vector { .. }));
        let model =
            if let (Type::Scalar(_), Some((vector, _))) = (&first.ty, widest) { vector } else { first };
        Ok(with_scalar(&model.ty, scalar))
    }
}

/// Where a slot allows several types, the one nearest to the argument's.
pub(super) fn slot_type(slot: Slot, generic: &Type, argument: &Type) -> Type {
    let component = generic.scalar().map_or_else(|| generic.clone(), Type::Scalar);
    let is_scalar = matches!(argument, Type::Scalar(_));
    match slot {
        Slot::Component => component,
        Slot::TOrComponent if is_scalar => component,
        Slot::T | Slot::TOrComponent => generic.clone(),
        Slot::Condition if is_scalar => Type::BOOL,
        Slot::Condition => with_scalar(generic, Scalar::Bool),
        // In browsers an `i32` exponent leaves the value abstract, though in the specification it does not.
        Slot::Exponent
            if [generic, argument].iter().all(|ty| ty.scalar().is_some_and(Scalar::is_abstract)) =>
        {
            with_scalar(generic, Scalar::AbstractInt)
        }
        Slot::Exponent => with_scalar(generic, Scalar::I32),
        Slot::Transposed => match *generic {
            Type::Matrix { scalar, columns, rows } => Type::Matrix { scalar, columns: rows, rows: columns },
            _ => generic.clone(),
        },
        Slot::FrexpResult => results::of_frexp(generic),
        Slot::ModfResult => results::of_modf(generic),
        Slot::Index(size) if argument.scalar() == Some(Scalar::U32) => Type::vector(Scalar::U32, size),
        Slot::Index(size) => Type::vector(Scalar::I32, size),
        Slot::Exactly(scalar, size) => Type::vector(scalar, size),
    }
}
