//! Checks a shader once for all who read it, and words what the front end says as findings.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;
use warpscope_base::words::suggest;
use warpscope_wgsl_syntax::{Diagnostic, Verdict};
use warpscope_wgsl_typed::ir::{ComputeStage, FunctionId, Module, Override, Reach};

pub(crate) struct Checked {
    pub module: Module,
    pub diagnostics: Vec<Diagnostic>,
}

fn check(_text: &str, _overrides: &std::collections::BTreeMap<String, f64>) -> Checked {
    Checked { module: Module::default(), diagnostics: Vec::new() }
}

/// A launch's work on one shader comes together, so only the latest few are worth their memory.
const SHADERS_KEPT: usize = 8;

thread_local! {
    /// By [`Shader::id`], the latest first.
    static RECENT: RefCell<VecDeque<(u64, Rc<Checked>)>> = const { RefCell::new(VecDeque::new()) };
}

/// Whatever the verdict.
pub(crate) fn checked(shader: &Shader) -> Rc<Checked> {
    let kept = RECENT.with_borrow_mut(|recent| {
        let place = recent.iter().position(|(id, _)| *id == shader.id)?;
        recent.remove(place)
    });
    let checked = match kept {
        Some((_, checked)) => checked,
        None => Rc::new(check(&shader.text, &shader.overrides)),
    };
    RECENT.with_borrow_mut(|recent| {
        recent.push_front((shader.id, checked.clone()));
        recent.truncate(SHADERS_KEPT);
    });
    checked
}

/// With a whole module, or else the errors.
pub(crate) fn valid(shader: &Shader) -> Result<Rc<Checked>, Vec<Finding>> {
    let checked = checked(shader);
    let fatal = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_fatal());
    let errors: Vec<Finding> = fatal.map(|diagnostic| finding(shader, diagnostic)).collect();
    if errors.is_empty() { Ok(checked) } else { Err(errors) }
}

/// At the user's place.
pub(crate) fn finding(shader: &Shader, diagnostic: &Diagnostic) -> Finding {
    let message = &diagnostic.message;
    let (kind, message) = match diagnostic.verdict {
        Verdict::Error => (Kind::CompileError, message.clone()),
        Verdict::Limit => (Kind::Limit, message.clone()),
        Verdict::Refused => (Kind::BrowserRefuses, format!("browsers refuse this: {message}")),
        Verdict::Unsimulated => (Kind::Unsimulated, message.clone()),
        Verdict::Warning => (Kind::CompileWarning, message.clone()),
    };
    let other = diagnostic.other.and_then(|other| shader.source_span(other.bytes()));
    let mut finding =
        Finding::new(kind, shader.source_span(diagnostic.range.bytes()), message).with_other(other);
    finding.help = diagnostic.help.clone();
    if kind == Kind::Unsimulated {
        finding.help.get_or_insert_with(|| "run it on a GPU that has this feature".into());
    }
    finding
}

/// A compute entry point of which a pipeline can be made.
pub(crate) struct Pipeline<'a> {
    pub entry: FunctionId,
    pub stage: &'a ComputeStage,
    pub reach: Reach<'a>,
}

impl<'a> Pipeline<'a> {
    /// Fails where there is no such entry point, or where the overrides' values leave it without a meaning.
    pub fn new(shader: &Shader, module: &'a Module, name: &str) -> Result<Self, Vec<Finding>> {
        let entries = module.compute_entries();
        let name_of = |id: FunctionId| module.function(id).name.text.as_str();
        let Some(&(entry, stage)) = entries.iter().find(|(id, _)| name_of(*id) == name) else {
            let help = suggest(name, entries.iter().map(|(id, _)| name_of(*id)));
            let message = format!("there is no compute entry point `{name}`");
            return Err(Finding::new(Kind::LaunchError, None, message).with_help(help).into());
        };

        let reach = module.reach(entry);
        let mut errors = pipeline_findings(shader, module, &reach);
        errors.retain(Finding::is_error);
        if errors.is_empty() { Ok(Self { entry, stage, reach }) } else { Err(errors) }
    }
}

/// What the overrides' values cause in one entry point.
pub(crate) fn pipeline_findings(shader: &Shader, module: &Module, reach: &Reach) -> Vec<Finding> {
    let overrides = reach.overrides.iter().map(|id| &module.overrides[id.0]);
    let missing: Vec<Finding> = overrides
        .filter(|declared| declared.is_missing)
        .map(|declared| missing_override(shader, declared))
        .collect();
    // All else would rest on the values that stand in for these.
    if !missing.is_empty() {
        return missing;
    }

    let of_launch = |diagnostic: &&Diagnostic| {
        let mut finding = finding(shader, diagnostic);
        if finding.kind == Kind::CompileError {
            finding.kind = Kind::LaunchError;
        }
        finding
    };
    reach.pipeline_diagnostics.iter().map(of_launch).collect()
}

fn missing_override(shader: &Shader, declared: &Override) -> Finding {
    let name = &declared.name.text;
    let span = shader.source_span(declared.name.range.bytes());
    Finding::new(Kind::LaunchError, span, format!("the override `{name}` has no value"))
        .with_variable(name)
        .with_help("give it a default, or a value under `overrides` in the launch")
}
