//! Checks a shader once for all who read it, and words what the front end says as findings.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::Slot;
use warpscope_base::shader::{Origin, Shader};
use warpscope_base::words::suggest;
use warpscope_wgsl_syntax::{Diagnostic, Verdict};
use warpscope_wgsl_typed::ir::{ComputeStage, FunctionId, Module, Override, Reach, Stage};

use crate::places::{MapIndex, Places};

/// The front end's result, with what each of a module's entry points would otherwise work out again.
pub(crate) struct Checked {
    typed: warpscope_wgsl_typed::Checked,
    map_index: OnceCell<MapIndex>,
    slots: OnceCell<Vec<Option<Slot>>>,
}

impl std::ops::Deref for Checked {
    type Target = warpscope_wgsl_typed::Checked;

    fn deref(&self) -> &Self::Target {
        &self.typed
    }
}

impl Checked {
    fn new(shader: &Shader) -> Self {
        let mut typed = warpscope_wgsl_typed::check(&shader.text, &shader.overrides);
        // No browser sees a script's own WGSL, only its emulation.
        if matches!(shader.origin, Origin::Generated(_)) {
            typed.diagnostics.retain(|diagnostic| !warpscope_wgsl_typed::is_of_wide_types(diagnostic));
        }
        Self { typed, map_index: OnceCell::new(), slots: OnceCell::new() }
    }

    /// `shader` is the one that was checked.
    pub fn places<'a>(&'a self, shader: &'a Shader) -> Places<'a> {
        Places { shader, index: self.map_index.get_or_init(|| MapIndex::new(shader, &self.module)) }
    }

    /// Where and how each of the module's variables is bound.
    pub fn slots(&self) -> &[Option<Slot>] {
        self.slots.get_or_init(|| crate::reflect::slots(&self.module))
    }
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
        None => Rc::new(Checked::new(shader)),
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

/// What browsers refuse or warn of in a shader that runs here, in the order of the text. One about
/// Warpscope's own code has no place.
pub fn warnings(shader: &Shader) -> Vec<Finding> {
    let Ok(checked) = valid(shader) else { return Vec::new() };
    let module = &checked.module;
    let mut all: Vec<Finding> =
        checked.diagnostics.iter().map(|diagnostic| finding(shader, diagnostic)).collect();
    for (entry, _) in module.compute_entries() {
        all.extend(pipeline_findings(shader, module, &module.reach(entry)));
    }
    all.retain(|finding| !finding.is_error());
    all.sort_by_key(|finding| finding.span);

    // Several entry points may reach one place.
    let mut seen = BTreeSet::new();
    all.retain(|finding| seen.insert((finding.span, finding.message.clone())));
    all
}

/// At the user's place, and with the user's names.
pub(crate) fn finding(shader: &Shader, diagnostic: &Diagnostic) -> Finding {
    let as_written = |text: &String| match &shader.origin {
        Origin::Files(map) => map.with_written_names(text),
        Origin::Generated(_) => text.clone(),
    };
    let message = as_written(&diagnostic.message);
    let (kind, message) = match diagnostic.verdict {
        Verdict::Error => (Kind::CompileError, message),
        Verdict::Limit => (Kind::Limit, message),
        Verdict::Refused => (Kind::BrowserRefuses, format!("browsers refuse this: {message}")),
        Verdict::Unsimulated => (Kind::Unsimulated, message),
        Verdict::Warning => (Kind::CompileWarning, message),
    };
    let other = diagnostic.other.and_then(|other| shader.source_span(other.bytes()));
    let mut finding =
        Finding::new(kind, shader.source_span(diagnostic.range.bytes()), message).with_other(other);
    finding.help = diagnostic.help.as_ref().map(as_written);
    if kind == Kind::Unsimulated {
        finding.help.get_or_insert_with(|| "only a GPU that has this feature can run it".into());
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
        let entries =
            module.functions.iter().enumerate().filter_map(|(index, function)| match &function.stage {
                Some(Stage::Compute(stage)) => Some((function.name.text.as_str(), FunctionId(index), stage)),
                _ => None,
            });
        let Some((_, entry, stage)) = entries.clone().find(|(own, ..)| *own == name) else {
            let help = suggest(name, entries.map(|(own, ..)| own));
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
