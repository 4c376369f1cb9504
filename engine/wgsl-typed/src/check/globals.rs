//! `const`, `override`, `const_assert`, and `var` at module scope.

use warpscope_wgsl_syntax::ast::{self, Attributes};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::attributes::Given;
use super::names::Meaning;
use super::{Checker, Result, owned, spaces};
use crate::ir::{
    Access, AddressSpace, Constant, Expression, NamedConstant, Number, Override, OverrideId, Phase,
    ResourceBinding, Scalar, Type, Uses, Variable, VariableId, View,
};
use crate::operations::Operations;

impl<'a> Checker<'a> {
    /// The type of a `let`, a `var` or an `override`, and its initializer in that type.
    pub(super) fn typed_initializer(&mut self, value: &ast::Value<'a>) -> Result<(Type, Option<Expression>)> {
        let declared = value.ty.as_ref().map(|ty| self.type_named(ty)).transpose()?;
        let initializer =
            value.initializer.as_ref().map(|initializer| self.value(initializer)).transpose()?;
        match (declared, initializer) {
            (Some(ty), Some(initializer)) => {
                let initializer = self
                    .operations
                    .convert_for(initializer, &ty, || format!("the value of `{}`", value.name.text))?;
                Ok((ty, Some(initializer)))
            }
            (Some(ty), None) => Ok((ty, None)),
            (None, Some(initializer)) => {
                let initializer = self.operations.concretize(initializer)?;
                Ok((initializer.ty.clone(), Some(initializer)))
            }
            (None, None) => {
                let message = format!("`{}` needs a type or a value", value.name.text);
                Err(Diagnostic::error(value.name.range, message))
            }
        }
    }

    /// `scope` is where a local one's name means it.
    pub(super) fn constant_declaration(
        &mut self,
        value: &ast::Value<'a>,
        scope: Option<TextRange>,
    ) -> Result<Meaning> {
        let initializer = match (&value.ty, &value.initializer) {
            // Only a `const` may stay abstract.
            (None, Some(initializer)) => Some(self.value(initializer)?),
            _ => self.typed_initializer(value)?.1,
        };
        let Some(initializer) = initializer else {
            return Err(Diagnostic::error(value.name.range, "a `const` needs a value"));
        };
        let constant = self.constant_value(&initializer, "the value of a `const`")?;
        let ty = initializer.ty;
        self.check_array_lengths(&ty, value.name.range);
        self.module.constants.push(NamedConstant {
            name: owned(value.name),
            ty: ty.clone(),
            value: constant.clone(),
            scope,
        });
        Ok(Meaning::Constant(ty, constant))
    }

    pub(super) fn const_assert(&mut self, text: &ast::Expression<'a>) -> Result {
        let condition = self.condition(text)?;
        if self.constant_value(&condition, "what `const_assert` tests")?
            == Constant::Number(Number::Bool(true))
        {
            return Ok(());
        }
        Err(Diagnostic::error(text.range, format!("{} is false", self.quoted(text.range, "this assertion"))))
    }

    pub(super) fn override_declaration(
        &mut self,
        attributes: &Attributes<'a>,
        value: &ast::Value<'a>,
        uses: Uses,
    ) -> Result {
        let given = self.attributes(attributes, &["id"], "an override")?;
        let id = self.override_id(given)?;
        let (ty, initializer) = self.typed_initializer(value)?;
        let Type::Scalar(scalar) = ty else {
            return Err(Diagnostic::error(value.name.range, format!("an override is a scalar, not `{ty}`")));
        };
        if let Some(initializer) = &initializer {
            self.check_phase(initializer, Phase::Override, "the default of an override")?;
        }

        let initial = initializer.as_ref().and_then(|initializer| initializer.constant()?.number());
        let is_constant = initializer.as_ref().is_some_and(|initializer| initializer.phase == Phase::Const);
        let mut declared = Override {
            name: owned(value.name),
            id,
            scalar,
            has_initializer: initializer.is_some(),
            default: if is_constant { initial } else { None },
            value: initial.unwrap_or(one(scalar)),
            is_missing: initializer.is_none(),
            uses: self.with_pipeline_diagnostics(uses),
        };
        match self.given_overrides.get(value.name.text) {
            Some(&given) => give_value(&mut declared, given),
            None if declared.has_initializer && initial.is_none() => {
                let message =
                    format!("with these overrides the default of `{}` has no value", value.name.text);
                declared.uses.pipeline_diagnostics.push(Diagnostic::error(value.name.range, message));
            }
            None => {}
        }

        let meaning = Meaning::Override(OverrideId(self.module.overrides.len()));
        self.module.overrides.push(declared);
        self.names.declare_global(value.name, meaning, Uses::default());
        Ok(())
    }

    fn override_id(&mut self, given: Given<'_, 'a>) -> Result<Option<u16>> {
        let (Some(attribute), Some(id)) = (given.get("id"), self.integer_attribute(given, "id")?) else {
            return Ok(None);
        };
        let Ok(id) = u16::try_from(id) else {
            return Err(Diagnostic::error(attribute.range, format!("an `@id` is at most {}", u16::MAX)));
        };
        if let Some(first) = self.override_ids.insert(id, attribute.range) {
            return Err(Diagnostic::error(attribute.range, format!("two overrides have the id {id}"))
                .with_other(first));
        }
        Ok(Some(id))
    }

    pub(super) fn global_variable(
        &mut self,
        attributes: &Attributes<'a>,
        value: &ast::Value<'a>,
        uses: Uses,
    ) -> Result {
        let given = self.attributes(attributes, &["group", "binding"], "a variable")?;
        let written = self.variable_template(value)?;
        let (ty, initializer) = self.typed_initializer(value)?;
        let (space, access) = match written {
            Some((AddressSpace::Function, _)) => {
                return Err(Diagnostic::error(
                    value.name.range,
                    "a `function` variable must be in a function",
                )
                .with_help("write `var<private>` for a variable that each thread has"));
            }
            Some(written) => written,
            None if spaces::is_handle(&ty) => (AddressSpace::Handle, Access::Read),
            None => {
                let message = format!("`{}` needs an address space", value.name.text);
                return Err(Diagnostic::error(value.name.range, message)
                    .with_help("write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`"));
            }
        };
        let type_range = value.ty.as_ref().map_or(value.name.range, |ty| ty.range);
        self.check_held(&View { space, ty: ty.clone(), access }, type_range)?;

        if let Some(initializer) = &initializer {
            if space != AddressSpace::Private {
                let message = format!("a `{}` variable cannot have an initial value", space.name());
                return Err(Diagnostic::error(initializer.range, message));
            }
            self.check_phase(initializer, Phase::Override, "the initial value of a private variable")?;
        }

        let binding = self.resource_binding(given, value.name, space)?;
        let uses = self.with_pipeline_diagnostics(uses);
        let meaning = Meaning::Variable(VariableId(self.module.variables.len()));
        self.module.variables.push(Variable {
            name: owned(value.name),
            space,
            access,
            ty,
            binding,
            initializer,
            uses,
        });
        self.names.declare_global(value.name, meaning, Uses::default());
        Ok(())
    }

    /// What stands in angle brackets after `var`.
    pub(super) fn variable_template(
        &mut self,
        value: &ast::Value<'a>,
    ) -> Result<Option<(AddressSpace, Access)>> {
        match &value.template[..] {
            [] => Ok(None),
            [space] => self.space_and_access(space, None).map(Some),
            [space, access] => self.space_and_access(space, Some(access)).map(Some),
            [_, _, spare, ..] => Err(Diagnostic::error(
                spare.range,
                "`var` takes an address space and an access mode, and no more",
            )),
        }
    }

    fn resource_binding(
        &mut self,
        given: Given<'_, 'a>,
        name: ast::Name,
        space: AddressSpace,
    ) -> Result<Option<ResourceBinding>> {
        let group = self.integer_attribute(given, "group")?;
        let binding = self.integer_attribute(given, "binding")?;
        let is_resource =
            matches!(space, AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Handle);
        match (is_resource, group, binding) {
            (true, Some(group), Some(binding)) => Ok(Some(ResourceBinding { group, binding })),
            (false, None, None) => Ok(None),
            (true, ..) => Err(Diagnostic::error(
                name.range,
                format!("`{}` needs both `@group` and `@binding`", name.text),
            )),
            (false, ..) => {
                let message = format!("a `{}` variable takes no `@group` or `@binding`", space.name());
                Err(Diagnostic::error(name.range, message))
            }
        }
    }
}

/// A given value takes the place of the initializer, and of all that the initializer uses.
fn give_value(declared: &mut Override, given: f64) {
    declared.is_missing = false;
    declared.uses = Uses::default();
    match Operations::override_value(given, declared.scalar) {
        Some(value) => declared.value = value,
        None => {
            let message = format!(
                "the override `{}` is `{}`, which cannot hold {given}",
                declared.name.text,
                declared.scalar.name()
            );
            declared.uses.pipeline_diagnostics.push(Diagnostic::error(declared.name.range, message));
        }
    }
}

pub fn one(scalar: Scalar) -> Number {
    match scalar {
        Scalar::Bool => Number::Bool(true),
        _ if scalar.is_float() => Number::Float(1.0),
        _ => Number::Integer(1),
    }
}
