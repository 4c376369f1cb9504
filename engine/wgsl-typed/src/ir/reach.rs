//! What an entry point uses, itself or through others: what the specification calls statically accessed.

use std::collections::BTreeSet;

use warpscope_wgsl_syntax::Diagnostic;

use super::{FunctionId, Module, OverrideId, VariableId};

#[derive(Debug, Default)]
pub struct Reach<'a> {
    /// With the entry point itself.
    pub functions: BTreeSet<FunctionId>,
    pub variables: BTreeSet<VariableId>,
    pub overrides: BTreeSet<OverrideId>,
    pub pipeline_diagnostics: Vec<&'a Diagnostic>,
}

impl Module {
    pub fn reach(&self, entry: FunctionId) -> Reach<'_> {
        let mut reach = Reach::default();
        reach.functions.insert(entry);
        let mut pending = vec![&self.function(entry).uses];
        while let Some(uses) = pending.pop() {
            reach.pipeline_diagnostics.extend(&uses.pipeline_diagnostics);
            for &function in &uses.functions {
                if reach.functions.insert(function) {
                    pending.push(&self.function(function).uses);
                }
            }
            for &variable in &uses.variables {
                if reach.variables.insert(variable) {
                    pending.push(&self.variable(variable).uses);
                }
            }
            for &used in &uses.overrides {
                if reach.overrides.insert(used) {
                    pending.push(&self.overrides[used.0].uses);
                }
            }
        }
        reach
    }
}
