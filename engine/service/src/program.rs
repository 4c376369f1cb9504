//! A project in any language, compiled and joined with its launch: all that a run or a machine starts from.

use std::rc::Rc;

use warpscope_base::driver::Driver;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::insertion::Gap;
use warpscope_base::limits::{self, Target};
use warpscope_base::source::{FileId, Language, Project, SourceFile, Sources, Span};
use warpscope_base::symbols::Symbols;
use warpscope_base::words;
use warpscope_host::Compiled;
use warpscope_protocol::Failure;
use warpscope_wgsl::ShaderSymbols;

use crate::launch::{self, AssemblyLaunch, ScriptLaunch, WgslLaunch};
use crate::wgsl::Player;
use warpscope_runtime::Kernels;

static LIBRARY: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../shaders/std");

/// The standard library's files.
pub(crate) fn library() -> Vec<SourceFile> {
    let source = |file: &include_dir::File| {
        Some(SourceFile::new(format!("std/{}", file.path().to_str()?), file.contents_utf8()?))
    };
    let mut files: Vec<_> =
        LIBRARY.files().filter_map(source).filter(|it| it.name.ends_with(".cs")).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

/// Those of the files beside a script that hold the types it names, so that its project needs them.
pub fn linked_siblings(main: &SourceFile, siblings: &[SourceFile]) -> Vec<SourceFile> {
    let project = Project { files: vec![main.clone()], ..Project::default() };
    if siblings.is_empty() || language(&project).is_err() {
        return Vec::new();
    }
    let mut sources = Sources::new(&project);
    warpscope_script::link(&mut sources, &[siblings, &library()].concat());
    sources.files().skip(1).map(|(_, file)| file.clone()).filter(|file| siblings.contains(file)).collect()
}

pub(crate) struct Executable {
    pub project: Project,
    pub target: Target,
    pub sources: Sources,
    /// What did not stop it from compiling.
    pub warnings: Vec<Finding>,
    pub code: Code,
    pub kernels: Rc<Kernels>,
}

pub(crate) enum Code {
    Script(ScriptLaunch),
    Wgsl(Rc<WgslLaunch>),
    Assembly(AssemblyLaunch),
}

/// A script's files, compiled. It outlives changes to the launch, which every move of a slider is.
pub(crate) struct Script {
    files: Vec<SourceFile>,
    target: Target,
    /// The standard library's files that it uses. Their ids follow the project's own.
    pub library_files: Vec<SourceFile>,
    pub findings: Vec<Finding>,
    pub compiled: Option<Rc<Compiled>>,
    kernels: Rc<Kernels>,
}

/// Compiles projects, and remembers the last, since most questions are about the same one.
#[derive(Default)]
pub(crate) struct Compiler {
    last_script: Option<Rc<Script>>,
    last_program: Option<Rc<Executable>>,
}

impl Compiler {
    /// Compiles a script's files, whatever its launch holds.
    pub(crate) fn script(&mut self, project: &Project, target: &Target) -> Rc<Script> {
        if let Some(script) =
            self.last_script.as_ref().filter(|it| it.files == project.files && it.target == *target)
        {
            return script.clone();
        }
        let mut sources = Sources::new(project);
        let checked = warpscope_script::check(&mut sources, &library());
        let mut findings = checked.findings;
        let compiled = checked.program.map(|program| Compiled::new(program, &sources, target));
        let compiled = compiled.and_then(|result| result.map_err(|errors| findings.extend(errors)).ok());
        findings.extend(compiled.iter().flat_map(Compiled::browser_refusals));
        let script = Rc::new(Script {
            files: project.files.clone(),
            target: target.clone(),
            library_files: sources.files().skip(project.files.len()).map(|(_, file)| file.clone()).collect(),
            findings,
            compiled: compiled.map(Rc::new),
            kernels: Rc::default(),
        });
        self.last_script = Some(script.clone());
        script
    }

    /// A function of its arguments alone: nothing that was done to a run reaches it.
    pub(crate) fn program(&mut self, project: &Project, target: &Target) -> Result<Rc<Executable>, Failure> {
        if let Some(program) =
            self.last_program.as_ref().filter(|it| it.project == *project && it.target == *target)
        {
            return Ok(program.clone());
        }
        let (mut sources, mut warnings, mut kernels) = (Sources::new(project), Vec::new(), Rc::default());
        let code = match language(project)? {
            Language::Script => {
                let script = self.script(project, target);
                let compiled = script.compiled.clone().ok_or_else(|| script.findings.clone())?;
                script.library_files.iter().for_each(|file| _ = sources.add(file.clone()));
                (warnings, kernels) = (script.findings.clone(), script.kernels.clone());
                Code::Script(launch::script(project, compiled)?)
            }
            Language::Wgsl => Code::Wgsl(Rc::new(warpscope_launch::wgsl::read(project, target)?)),
            Language::Tgpu => {
                let launch = launch::assembly(project, &sources)?;
                warnings.clone_from(&launch.program.warnings);
                Code::Assembly(launch)
            }
        };
        let (project, target) = (project.clone(), target.clone());
        let program = Rc::new(Executable { project, target, sources, warnings, code, kernels });
        self.last_program = Some(program.clone());
        Ok(program)
    }
}

/// The project's language, once its size is known to be within the limits.
pub(crate) fn language(project: &Project) -> Result<Language, Finding> {
    if project.files.len() > limits::PROJECT_FILES {
        let message =
            format!("the project has {} files; the limit is {}", project.files.len(), limits::PROJECT_FILES);
        return Err(Finding::new(Kind::Limit, None, message).with_help("join small files"));
    }
    if let Some((index, file)) =
        (0..).zip(&project.files).find(|(_, file)| file.text.len() > limits::SOURCE_BYTES)
    {
        let [size, limit] = [file.text.len(), limits::SOURCE_BYTES].map(|it| words::bytes(it as u64));
        let message = format!("`{}` is {size}; the limit for a source file is {limit}", file.name);
        return Err(Finding::new(Kind::Limit, Span::new(FileId(index), 0..0), message)
            .with_help("move its data to a file that the launch names"));
    }
    project.language().ok_or_else(|| {
        let name = project.files.first().map_or("", |file| &file.name);
        Finding::new(Kind::LaunchError, None, format!("the ending of `{name}` names no language"))
            .with_help("use `.cs` for a script, `.wgsl` for WGSL or `.tgpu` for assembly")
    })
}

impl Executable {
    pub fn language(&self) -> Language {
        match self.code {
            Code::Script(_) => Language::Script,
            Code::Wgsl(_) => Language::Wgsl,
            Code::Assembly(_) => Language::Tgpu,
        }
    }

    pub fn script(&self) -> Option<&ScriptLaunch> {
        if let Code::Script(launch) = &self.code { Some(launch) } else { None }
    }

    pub fn has_update(&self) -> bool {
        self.script().is_some_and(|launch| launch.compiled.ir().update.is_some())
    }

    /// Whether a place is in the user's own files, and not in the standard library.
    pub fn owns(&self, span: Span) -> bool {
        usize::from(span.file.0) < self.project.files.len()
    }

    /// Drops the findings that a `warpscope: allow(...)` comment silences.
    pub fn drop_allowed(&self, findings: &mut Vec<Finding>) {
        if !findings.is_empty() {
            let allowed = warpscope_checks::allow::Allowed::new(&self.sources, self.language());
            findings.retain(|finding| !allowed.silences(finding));
        }
    }

    /// What a browser would refuse for uniformity, beside what its warnings say already.
    pub fn uniformity_findings(&self) -> Vec<Finding> {
        let mut found = match &self.code {
            Code::Wgsl(launch) => warpscope_wgsl::uniformity(&launch.module.shader),
            Code::Script(launch) => launch
                .compiled
                .shaders()
                .iter()
                .flat_map(|(shader, _)| warpscope_wgsl::uniformity(shader))
                .collect(),
            Code::Assembly(_) => Vec::new(),
        };
        found.retain(|finding| {
            !self
                .warnings
                .iter()
                .any(|known| (known.kind, known.span) == (Kind::NonUniformBarrier, finding.span))
        });
        found
    }

    /// The places in the user's own files where a statement can be put. `None` where that would change the rest.
    pub fn gaps(&self) -> Option<Vec<Gap>> {
        let own_files = self.sources.files().take(self.project.files.len());
        match self.code {
            Code::Script(_) => {
                Some(own_files.flat_map(|(id, file)| warpscope_script::gaps(id, &file.text)).collect())
            }
            Code::Wgsl(_) => Some(warpscope_wgsl::gaps(FileId::MAIN, &self.project.files[0].text)),
            Code::Assembly(_) => warpscope_tgpu::gaps(&self.project.files[0].text),
        }
    }

    pub fn symbols(&self) -> Rc<dyn Symbols> {
        match &self.code {
            Code::Script(launch) => launch.compiled.clone(),
            Code::Wgsl(launch) if let Some(symbols) = ShaderSymbols::new(launch.module.shader.clone()) => {
                Rc::new(symbols)
            }
            Code::Wgsl(_) | Code::Assembly(_) => Rc::new(()),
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

    /// Compiles a WGSL launch's kernels for the simulator now, so that a run's time holds none of it. A script's
    /// are compiled as it reaches them.
    pub fn compile_kernels(&self) -> Result<(), Finding> {
        let Code::Wgsl(launch) = &self.code else { return Ok(()) };
        launch
            .steps
            .iter()
            .try_for_each(|step| self.kernels.get(&step.dispatch.shader, &step.dispatch.entry).map(drop))
    }

    /// Its CPU side, at the start. `simulated` names a script's kernels to keep off the GPU.
    pub fn driver(&self, simulated: &[(String, u32)]) -> Box<dyn Driver> {
        match &self.code {
            Code::Script(launch) => Box::new(launch.host(simulated)),
            Code::Wgsl(launch) => Box::new(Player::new(launch.clone(), simulated)),
            Code::Assembly(launch) => Box::new(launch.gpu_driver()),
        }
    }
}
