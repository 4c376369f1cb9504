//! Which attributes there are, where each may stand, and what it takes.

use std::ops::RangeInclusive;

use warpscope_base::words;
use warpscope_wgsl_syntax::Diagnostic;
use warpscope_wgsl_syntax::ast::{Attribute, Attributes, Expression, ExpressionKind, Name};

use super::{Checker, Result};
use crate::ir::Phase;

/// Each with the number of its arguments.
const ATTRIBUTES: [(&str, RangeInclusive<usize>); 16] = [
    ("align", 1..=1),
    ("binding", 1..=1),
    ("blend_src", 1..=1),
    ("builtin", 1..=2),
    ("compute", 0..=0),
    ("fragment", 0..=0),
    ("group", 1..=1),
    ("id", 1..=1),
    ("interpolate", 1..=2),
    ("invariant", 0..=0),
    ("location", 1..=1),
    ("must_use", 0..=0),
    ("size", 1..=1),
    ("subgroup_size", 1..=1),
    ("vertex", 0..=0),
    ("workgroup_size", 1..=3),
];

/// Attributes that are known. Those that their place allows are there once, and have the right number of arguments.
#[derive(Clone, Copy)]
pub struct Given<'t, 'a>(&'t [Attribute<'a>]);

impl<'t, 'a> Given<'t, 'a> {
    pub fn get(self, name: &str) -> Option<&'t Attribute<'a>> {
        self.0.iter().find(|attribute| attribute.name.text == name)
    }

    /// Empty if it is not there.
    pub fn arguments(self, name: &str) -> &'t [Expression<'a>] {
        self.get(name).and_then(|attribute| attribute.arguments.as_deref()).unwrap_or(&[])
    }
}

/// An argument that is a word of the attribute's own, such as `position`, and not an expression.
pub fn word<'a>(argument: &Expression<'a>) -> Result<Name<'a>> {
    match &argument.kind {
        ExpressionKind::Name(name) if name.template.is_empty() => Ok(name.name),
        _ => Err(Diagnostic::error(argument.range, "this attribute takes a name here")),
    }
}

impl<'a> Checker<'a> {
    /// For a place that takes no `@diagnostic`. `place` names it, as in "a struct".
    pub(super) fn attributes<'t>(
        &mut self,
        attributes: &'t Attributes<'a>,
        allowed: &[&str],
        place: &str,
    ) -> Result<Given<'t, 'a>> {
        if let Some(filter) = attributes.filters.first() {
            return Err(Diagnostic::error(
                filter.rule.range,
                format!("`@diagnostic` cannot stand on {place}"),
            ));
        }
        self.listed_attributes(attributes, allowed, place)
    }

    /// Leaves `@diagnostic` to the caller.
    pub(super) fn listed_attributes<'t>(
        &mut self,
        attributes: &'t Attributes<'a>,
        allowed: &[&str],
        place: &str,
    ) -> Result<Given<'t, 'a>> {
        for (index, attribute) in attributes.list.iter().enumerate() {
            let name = attribute.name.text;
            let mistake = |message: String| Diagnostic::error(attribute.range, message);
            let Some((_, counts)) = ATTRIBUTES.iter().find(|(known, _)| *known == name) else {
                return Err(mistake(format!("unknown attribute `@{name}`"))
                    .with_help(words::suggest(name, allowed.iter().copied())));
            };
            if !allowed.contains(&name) {
                // Native wgpu passes over it.
                self.report(Diagnostic::refused(
                    attribute.range,
                    format!("`@{name}` cannot stand on {place}"),
                ));
                continue;
            }
            if let Some(first) = Given(&attributes.list[..index]).get(name) {
                return Err(mistake(format!("`@{name}` is given twice")).with_other(first.range));
            }
            check_argument_count(attribute, counts)?;
        }
        Ok(Given(&attributes.list))
    }

    /// The value of an attribute that takes one constant integer, which is not negative.
    pub(super) fn integer_attribute(&mut self, given: Given<'_, 'a>, name: &str) -> Result<Option<u32>> {
        let Some(argument) = given.arguments(name).first() else { return Ok(None) };
        let what = format!("the argument of `@{name}`");
        let value = self.early_integer(argument, Phase::Const, &what)?;
        let number = value.constant().and_then(|constant| constant.number()?.integer());
        match number.and_then(|number| u32::try_from(number).ok()) {
            Some(number) => Ok(Some(number)),
            None => Err(Diagnostic::error(argument.range, format!("{what} must be from 0 to {}", u32::MAX))),
        }
    }
}

fn check_argument_count(attribute: &Attribute, counts: &RangeInclusive<usize>) -> Result {
    let fits = match &attribute.arguments {
        Some(arguments) => !arguments.is_empty() && counts.contains(&arguments.len()),
        None => counts.contains(&0),
    };
    if fits {
        return Ok(());
    }
    let wanted = match (*counts.start(), *counts.end()) {
        (_, 0) => "no brackets".into(),
        (_, 1) => "one argument".into(),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Err(Diagnostic::error(attribute.range, format!("`@{}` takes {wanted}", attribute.name.text)))
}
