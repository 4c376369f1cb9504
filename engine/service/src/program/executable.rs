//! A project in any language, compiled and joined with its launch: all that a run or a machine starts from.

use std::rc::Rc;

use warpscope_base::driver::{Driver, StandaloneMachine};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::insertion::Gap;
use warpscope_base::inventory::Inventory;
use warpscope_base::language::{Language, LanguageId};
use warpscope_base::limits::Target;
use warpscope_base::source::{FileId, Project, Sources, Span};
use warpscope_base::symbols::Symbols;
use warpscope_checks::allow::Allowed;
use warpscope_checks::faults::FaultReport;
use warpscope_runtime::Kernels;

use crate::launch::{AssemblyLaunch, ScriptLaunch, WgslLaunch, findings_of_modules};
use crate::wgsl::{LaunchSymbols, Player, note_guesses};

pub(crate) struct Executable {
    pub project: Project,
    pub target: Target,
    pub front_end: &'static dyn Language,
    pub sources: Sources,
    /// What did not stop it from compiling.
    pub warnings: Vec<Finding>,
    pub code: Code,
    pub kernels: Rc<Kernels>,
}

/// One variant for each [`Form`](crate::languages::Form) of program, whichever language it was written in.
pub(crate) enum Code {
    Script(ScriptLaunch),
    Wgsl(Rc<WgslLaunch>),
    Assembly(AssemblyLaunch),
}

impl Executable {
    pub fn language(&self) -> LanguageId {
        self.front_end.id()
    }

    pub fn script(&self) -> Option<&ScriptLaunch> {
        if let Code::Script(launch) = &self.code { Some(launch) } else { None }
    }

    pub fn wgsl_launch(&self) -> Result<&Rc<WgslLaunch>, Finding> {
        match &self.code {
            Code::Wgsl(launch) => Ok(launch),
            _ => Err(Finding::new(Kind::LaunchError, None, "only a WGSL launch lists its dispatches")),
        }
    }

    /// Its launch, if it is a capture.
    pub fn capture(&self) -> Option<&WgslLaunch> {
        match &self.code {
            Code::Wgsl(launch) if launch.capture.is_some() => Some(launch),
            _ => None,
        }
    }

    pub fn takes_frames(&self) -> bool {
        match &self.code {
            Code::Script(launch) => launch.compiled.ir().update.is_some(),
            Code::Wgsl(_) => true,
            Code::Assembly(_) => false,
        }
    }

    /// Whether a place is in the user's own files, and not in the standard library.
    pub fn owns(&self, span: Span) -> bool {
        self.owns_file(span.file)
    }

    pub fn owns_file(&self, file: FileId) -> bool {
        usize::from(file.0) < self.project.files.len()
    }

    /// What its `warpscope: allow(...)` comments silence, and its `unchecked`s.
    pub fn allowed(&self) -> Allowed {
        let unchecked =
            self.sources.files().flat_map(|(id, file)| self.front_end.unchecked_spans(id, &file.text));
        Allowed::new(&self.sources, self.language()).and_in(Kind::IntegerOverflow, unchecked)
    }

    pub fn drop_allowed(&self, findings: &mut Vec<Finding>) {
        if !findings.is_empty() {
            let allowed = self.allowed();
            findings.retain(|finding| !allowed.silences(finding));
        }
    }

    /// An observer that puts the faults of its runs into words.
    pub fn fault_report(&self) -> FaultReport {
        FaultReport::new(self.front_end.advice())
    }

    /// What a browser would refuse for uniformity, beside what its warnings say already. A script's WGSL is written to
    /// break no other rule, so only here, where it is read anyway, is it held to them.
    pub fn uniformity_findings(&self) -> Vec<Finding> {
        let mut found = match &self.code {
            Code::Wgsl(launch) => {
                findings_of_modules(launch, |module| warpscope_wgsl::uniformity(&module.shader))
            }
            Code::Script(launch) => {
                let shaders = launch.compiled.shaders();
                let mut found = Vec::new();
                for (shader, _) in &shaders {
                    found.extend(warpscope_wgsl::uniformity(shader));
                    let warnings = warpscope_wgsl::warnings(shader).into_iter();
                    found
                        .extend(warnings.filter(|warning| {
                            warning.kind == Kind::BrowserRefuses && warning.span.is_some()
                        }));
                }
                found
            }
            Code::Assembly(_) => Vec::new(),
        };
        let is_warned_of = |span| {
            self.warnings
                .iter()
                .any(|warning| warning.kind == Kind::NonUniformBarrier && warning.span == span)
        };
        found.retain(|finding| !is_warned_of(finding.span));
        found
    }

    /// The places in the user's own files where a statement can be put. `None` where that would change the rest.
    pub fn gaps(&self) -> Option<Vec<Gap>> {
        // Which of its lines count, and what its macros hold, shows only once WGSL is linked.
        if let Code::Wgsl(launch) = &self.code {
            return Some(warpscope_wgsl::gaps(launch.modules.iter().map(|module| &*module.silent)));
        }
        let has_several_files = self.language().capabilities().has_several_files;
        let own_files = if has_several_files { self.project.files.len() } else { 1 };
        let mut gaps = Vec::new();
        for (id, file) in self.sources.files().take(own_files) {
            gaps.extend(self.front_end.gaps(id, &file.text)?);
        }
        Some(gaps)
    }

    pub fn inventory(&self) -> Inventory {
        let mut inventory = Inventory::default();
        match &self.code {
            Code::Script(launch) => launch.compiled.ir().add_to_inventory(&mut inventory),
            Code::Wgsl(launch) => {
                for module in &launch.modules {
                    warpscope_wgsl::add_to_inventory(&mut inventory, &module.shader);
                }
            }
            Code::Assembly(launch) => launch.program.add_to_inventory(&mut inventory),
        }
        inventory
    }

    pub fn symbols(&self) -> Rc<dyn Symbols> {
        match &self.code {
            Code::Script(launch) => launch.compiled.clone(),
            Code::Wgsl(launch) => Rc::new(LaunchSymbols::new(launch)),
            Code::Assembly(_) => Rc::new(()),
        }
    }

    /// The width that the launch asks the simulator for.
    pub fn subgroup_size(&self) -> u32 {
        match &self.code {
            Code::Script(launch) => launch.subgroup_size,
            Code::Wgsl(launch) => launch.subgroup_size,
            Code::Assembly(_) => warpscope_launch::DEFAULT_SUBGROUP_SIZE,
        }
    }

    /// The defaults that its launch took, a sentence each.
    pub fn assumptions(&self) -> Vec<String> {
        match &self.code {
            Code::Script(_) => Vec::new(),
            Code::Wgsl(launch) => launch.assumptions.clone(),
            Code::Assembly(launch) => launch.config.assumptions.clone(),
        }
    }

    /// Marks those of a run's findings that rest on such a default.
    pub fn note_guesses(&self, findings: &mut [Finding]) {
        if let Code::Wgsl(launch) = &self.code {
            note_guesses(launch, findings);
        }
    }

    /// Compiles a WGSL launch's kernels for the simulator now, so that a run's time holds none of it. A script's
    /// are compiled as it reaches them.
    pub fn compile_kernels(&self) -> Result<(), Finding> {
        if let Code::Wgsl(launch) = &self.code {
            for planned in launch.dispatches() {
                self.kernels.get(&planned.dispatch.shader, &planned.dispatch.entry)?;
            }
        }
        Ok(())
    }

    /// Its CPU side, at the start. `simulated` names a script's kernels to keep off the GPU.
    pub fn driver(&self, simulated: &[(String, u32)]) -> Box<dyn Driver> {
        match &self.code {
            Code::Script(launch) => Box::new(launch.host(simulated)),
            Code::Wgsl(launch) => Box::new(Player::new(launch.clone(), simulated)),
            Code::Assembly(launch) => Box::new(launch.gpu_driver()),
        }
    }

    /// For a program that is simulated by a machine of its own, and not by its driver on the simulated device.
    pub fn standalone_machine(&self) -> Option<Box<dyn StandaloneMachine>> {
        match &self.code {
            Code::Assembly(launch) => Some(Box::new(launch.machine())),
            Code::Script(_) | Code::Wgsl(_) => None,
        }
    }
}
