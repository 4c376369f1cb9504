//! `diagnostic` directives and attributes: where the rules of uniformity are enforced.

use std::collections::HashMap;

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::{Attributes, DiagnosticFilter};
use warpscope_wgsl_syntax::words::is_keyword;
use warpscope_wgsl_syntax::{Diagnostic, Verdict};

use super::{Checker, Result};
use crate::ir::{Builtin, Family};

const SEVERITIES: [&str; 4] = ["error", "warning", "info", "off"];
const RULES: [&str; 2] = ["derivative_uniformity", "subgroup_uniformity"];

/// The rules whose breach is no longer an error.
#[derive(Clone, Copy, Default)]
pub struct Lifted {
    derivatives: bool,
    subgroups: bool,
}

#[derive(Default)]
pub struct Filters {
    of_module: Lifted,
    pub here: Lifted,
}

impl Filters {
    pub fn return_to_module(&mut self) {
        self.here = self.of_module;
    }

    /// No filter lifts a barrier's rule.
    pub fn enforce_uniformity_of(&self, builtin: Builtin) -> bool {
        match builtin.family() {
            Family::Subgroup => !self.here.subgroups,
            _ if builtin.needs_derivatives() => !self.here.derivatives,
            _ => true,
        }
    }
}

/// A directive may be repeated, and an attribute may not.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    AsDirectives,
    AsAttributes,
}

impl<'a> Checker<'a> {
    pub(super) fn module_filters(&mut self, filters: &[DiagnosticFilter]) -> Result {
        self.apply_filters(filters, Written::AsDirectives)?;
        self.filters.of_module = self.filters.here;
        Ok(())
    }

    /// Checks what a statement's or a block's attributes cover.
    pub(super) fn under_attributes<T>(
        &mut self,
        attributes: &Attributes<'a>,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.listed_attributes(attributes, &[], "a statement")?;
        let outer = self.filters.here;
        self.attribute_filters(attributes)?;
        let checked = check(self);
        self.filters.here = outer;
        checked
    }

    pub(super) fn attribute_filters(&mut self, attributes: &Attributes) -> Result {
        self.apply_filters(&attributes.filters, Written::AsAttributes)
    }

    fn apply_filters(&mut self, filters: &[DiagnosticFilter], written: Written) -> Result {
        let mut earlier = HashMap::new();
        for filter in filters {
            let DiagnosticFilter { severity, vendor, rule } = *filter;
            if !SEVERITIES.contains(&severity.text) {
                return Err(Diagnostic::error(
                    severity.range,
                    format!("unknown severity `{}`", severity.text),
                )
                .with_help(words::suggest(severity.text, SEVERITIES)));
            }
            if let Some(word) = vendor.into_iter().chain([rule]).find(|word| is_keyword(word.text)) {
                self.report(Diagnostic::refused(
                    word.range,
                    format!("`{}` is a keyword, not a rule", word.text),
                ));
            }
            if let Some(first) = earlier.insert((vendor.map(|vendor| vendor.text), rule.text), severity)
                && (first.text != severity.text || written == Written::AsAttributes)
            {
                let message = format!("the rule `{}` is given a severity twice", rule.text);
                self.report(Diagnostic::refused(severity.range, message).with_other(first.range));
            }

            let is_lifted = severity.text != "error";
            match (vendor, rule.text) {
                (None, "derivative_uniformity") => self.filters.here.derivatives = is_lifted,
                (None, "subgroup_uniformity") => self.filters.here.subgroups = is_lifted,
                (None, unknown) => self.report(
                    Diagnostic::new(Verdict::Warning, rule.range, format!("unknown rule `{unknown}`"))
                        .with_help(words::suggest(unknown, RULES)),
                ),
                (Some(_), _) => {}
            }
        }
        Ok(())
    }
}
