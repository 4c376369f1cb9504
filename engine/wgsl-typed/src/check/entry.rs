//! Entry points: their stage, their workgroup, and what each stage may reach.

use std::collections::BTreeMap;

use warpscope_wgsl_syntax::ast::Name;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::attributes::Given;
use super::functions::Ports;
use super::{Checker, Result};
use crate::ir::{AddressSpace, Builtin, ComputeStage, Family, FunctionId, Phase, Stage, Variable};

pub const FUNCTION_ATTRIBUTES: [&str; 6] =
    ["compute", "vertex", "fragment", "workgroup_size", "subgroup_size", "must_use"];

/// A word that some stage lacks, and where it stands.
type Restricted = Option<(&'static str, TextRange)>;

/// The first of each kind in a function, or in those that it calls.
#[derive(Default)]
pub struct StageLimits {
    only_fragment: Restricted,
    only_compute: Restricted,
    not_vertex: Restricted,
}

impl StageLimits {
    pub fn note_builtin(&mut self, builtin: Builtin, range: TextRange) {
        let limit = match builtin.family() {
            _ if builtin.needs_derivatives() => &mut self.only_fragment,
            Family::Barrier => &mut self.only_compute,
            Family::Subgroup | Family::Atomic => &mut self.not_vertex,
            _ => return,
        };
        limit.get_or_insert((builtin.name(), range));
    }

    pub fn note_discard(&mut self, range: TextRange) {
        self.only_fragment.get_or_insert(("discard", range));
    }

    pub fn needs_fragment(&self) -> bool {
        self.only_fragment.is_some()
    }

    pub fn inherit(&mut self, callee: &Self) {
        self.only_fragment = self.only_fragment.or(callee.only_fragment);
        self.only_compute = self.only_compute.or(callee.only_compute);
        self.not_vertex = self.not_vertex.or(callee.not_vertex);
    }
}

impl Stage {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Compute(_) => "compute",
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn stage(&mut self, given: Given<'_, 'a>, name: Name) -> Result<Option<Stage>> {
        let mut written = ["compute", "vertex", "fragment"].into_iter().filter_map(|stage| given.get(stage));
        let first = written.next();
        if let Some(second) = written.next() {
            return Err(Diagnostic::error(second.range, "a function has one stage at most"));
        }
        let stage = match first.map(|attribute| attribute.name.text) {
            Some("compute") => return Ok(Some(Stage::Compute(self.compute_stage(given, name)?))),
            Some("vertex") => Some(Stage::Vertex),
            Some(_) => Some(Stage::Fragment),
            None => None,
        };
        if let Some(size) = given.get("workgroup_size").or(given.get("subgroup_size")) {
            let message = format!("`@{}` is for a function that has `@compute`", size.name.text);
            self.report(Diagnostic::refused(size.range, message));
        }
        Ok(stage)
    }

    fn compute_stage(&mut self, given: Given<'_, 'a>, name: Name) -> Result<ComputeStage> {
        let sides = given.arguments("workgroup_size");
        if sides.is_empty() {
            return Err(Diagnostic::error(name.range, format!("`{}` has no `@workgroup_size`", name.text))
                .with_help("put `@workgroup_size(64)` after `@compute`"));
        }
        let mut workgroup_size = [1; 3];
        let mut shared_type = None;
        let mut constant_threads = 1u128;
        for (size, side) in workgroup_size.iter_mut().zip(sides) {
            let value = self.early_integer(side, Phase::Override, "the workgroup size")?;
            *size = self.positive(&value, "the workgroup size")?;
            if value.phase == Phase::Const {
                constant_threads *= u128::from(*size);
            }
            if let Some(scalar) = value.ty.scalar().filter(|scalar| !scalar.is_abstract())
                && *shared_type.get_or_insert(scalar) != scalar
            {
                self.report(Diagnostic::refused(
                    side.range,
                    "the sizes of a workgroup must all be `i32` or all `u32`",
                ));
            }
        }
        if constant_threads > u32::MAX.into() {
            let message = format!("a workgroup cannot have {constant_threads} threads");
            self.report(Diagnostic::refused(sides[0].range, message));
        }
        let subgroup_size = self.subgroup_size(given, workgroup_size[0])?;
        Ok(ComputeStage { workgroup_size, dimensions: sides.len(), subgroup_size })
    }

    fn subgroup_size(&mut self, given: Given<'_, 'a>, workgroup_width: u32) -> Result<Option<u32>> {
        let Some(text) = given.arguments("subgroup_size").first() else { return Ok(None) };
        self.needs_extension("subgroup_size_control", "@subgroup_size", text.range)?;
        let value = self.early_integer(text, Phase::Override, "the subgroup size")?;
        let size = self.positive(&value, "the subgroup size")?;

        let mistake =
            |rule: &str| Diagnostic::error(text.range, format!("the subgroup size is {size}, and {rule}"));
        if !size.is_power_of_two() {
            self.fail_in(value.phase, mistake("it must be a power of two"))?;
        } else if !(4..=128).contains(&size) {
            self.fail_in(Phase::Override, mistake("every GPU's is from 4 to 128"))?;
        } else if !workgroup_width.is_multiple_of(size) {
            self.fail_in(Phase::Override, mistake("the workgroup's first size must be a multiple of it"))?;
        }
        Ok(Some(size))
    }

    pub(super) fn check_use_as_entry_point(&mut self, id: FunctionId, ports: &Ports) -> Result {
        if self.module.function(id).stage.is_none() {
            self.check_no_ports(ports);
            return Ok(());
        }
        self.check_interface(id, ports)?;
        self.check_stage_limits(id)?;
        let refusals = self.check_reached_variables(id)?;
        self.operations.diagnostics.extend(refusals);
        Ok(())
    }

    fn check_stage_limits(&mut self, id: FunctionId) -> Result {
        let function = self.module.function(id);
        let Some(stage) = &function.stage else { return Ok(()) };
        let limits = &self.summaries[id.0].stages;
        let lacked = |(word, range): (&str, TextRange)| {
            let message = format!(
                "a {} shader has no `{word}`, and `{}` reaches this",
                stage.name(),
                function.name.text
            );
            Diagnostic::error(range, message).with_other(function.name.range)
        };

        if let Some(found @ (word, _)) = limits.only_fragment
            && !matches!(stage, Stage::Fragment)
        {
            return Err(match word {
                "discard" => lacked(found).with_help("write `return`"),
                "textureSampleCompare" => lacked(found).with_help("use `textureSampleCompareLevel`"),
                "textureSample" | "textureSampleBias" => lacked(found).with_help("use `textureSampleLevel`"),
                _ => lacked(found),
            });
        }
        if let Some(found) = limits.only_compute
            && !matches!(stage, Stage::Compute(_))
        {
            return Err(lacked(found));
        }
        if let Some(found) = limits.not_vertex
            && matches!(stage, Stage::Vertex)
        {
            let refusal = lacked(found).with_verdict(Verdict::Refused);
            self.report(refusal);
        }
        Ok(())
    }

    /// Gives what browsers alone refuse.
    fn check_reached_variables(&self, id: FunctionId) -> Result<Vec<Diagnostic>> {
        let function = self.module.function(id);
        let entry = &function.name.text;
        let mut refusals = Vec::new();
        let mut bound = BTreeMap::new();
        let mut immediate = None;
        for used in self.module.reach(id).variables {
            let variable = self.module.variable(used);
            let name = &variable.name;
            if let Some(binding) = variable.binding
                && let Some(first) = bound.insert(binding, name)
            {
                let message = format!(
                    "`{}` and `{}` both have group {} and binding {}, and `{entry}` uses both",
                    first.text, name.text, binding.group, binding.binding
                );
                return Err(Diagnostic::error(name.range, message).with_other(first.range));
            }
            if variable.space == AddressSpace::Immediate
                && let Some(first) = immediate.replace(name)
            {
                return Err(Diagnostic::error(name.range, format!("`{entry}` uses two immediate variables"))
                    .with_other(first.range)
                    .with_help("make them members of one struct"));
            }
            if let Some(what) = function.stage.as_ref().and_then(|stage| forbidden_in(stage, variable)) {
                let message = format!("{what}, and `{entry}` uses `{}`", name.text);
                refusals.push(Diagnostic::refused(function.name.range, message).with_other(name.range));
            }
        }
        Ok(refusals)
    }
}

/// The rule that keeps a stage from a variable, if there is one.
fn forbidden_in(stage: &Stage, variable: &Variable) -> Option<&'static str> {
    match stage {
        Stage::Compute(_) => None,
        _ if variable.space == AddressSpace::Workgroup => Some("only a compute shader has workgroup memory"),
        Stage::Vertex if variable.binding.is_some() && variable.is_writable() => {
            Some("a vertex shader's resources must be read-only")
        }
        _ => None,
    }
}
