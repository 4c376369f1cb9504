//! A shader as WebGPU's API sees it: whether a browser makes a module of it, and an outline of each entry point.
//!
//! An outline is WGSL with the entry point's interface and none of its code. wgpu validates a pipeline against that, so
//! that naga never reads what the user wrote.

mod pairs;
mod text;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_wgsl_typed::ir::{self, FunctionId};

use crate::checked::{checked, finding, pipeline_findings, valid};
use crate::uniformity;

/// The name of every outline's entry point.
pub const ENTRY: &str = "main";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
}

/// Whether a browser makes no module or pipeline of a shader with this finding.
pub fn is_refusal(finding: &Finding) -> bool {
    finding.kind != Kind::CompileWarning
}

/// All that a browser says when it makes a module, in the order of the text. What overrides cause is not among it.
pub fn module_findings(shader: &Shader) -> Vec<Finding> {
    let checked = checked(shader);
    let mut findings: Vec<Finding> =
        checked.diagnostics.iter().map(|diagnostic| finding(shader, diagnostic)).collect();
    findings.extend(uniformity(shader));
    findings.sort_by_key(|finding| finding.span);
    findings
}

/// Of every stage.
pub fn entry_points(shader: &Shader) -> Vec<EntryPoint> {
    let entry_point = |function: &ir::Function| {
        let stage = match function.stage.as_ref()? {
            ir::Stage::Compute(_) => Stage::Compute,
            ir::Stage::Vertex => Stage::Vertex,
            ir::Stage::Fragment => Stage::Fragment,
        };
        Some(EntryPoint { name: function.name.text.clone(), stage })
    };
    checked(shader).module.functions.iter().filter_map(entry_point).collect()
}

/// Of one of the [`entry_points`]. Fails where a browser refuses it with the shader's overrides.
pub fn outline(shader: &Shader, entry: &str) -> Result<String, Vec<Finding>> {
    let checked = valid(shader)?;
    let module = &checked.module;
    let index = module.functions.iter().position(|function| function.name.text == entry);
    let id = FunctionId(index.ok_or_else(|| Finding::internal("an outline is of a known entry point"))?);

    let reach = module.reach(id);
    let mut refusals = unfit_values(shader, module);
    if refusals.is_empty() {
        refusals = pipeline_findings(shader, module, &reach);
    }
    refusals.retain(is_refusal);
    if !refusals.is_empty() {
        return Err(refusals);
    }
    Ok(text::write(module, id, &reach))
}

/// A given value must fit its override's type, even where the entry point does not use that override.
fn unfit_values(shader: &Shader, module: &ir::Module) -> Vec<Finding> {
    let given = module.overrides.iter().filter(|declared| shader.overrides.contains_key(&declared.name.text));
    // The initializer's own are gone, since the value replaces it.
    let diagnostics = given.flat_map(|declared| &declared.uses.pipeline_diagnostics);
    diagnostics.map(|diagnostic| finding(shader, diagnostic)).collect()
}
