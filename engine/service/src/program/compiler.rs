//! Takes a project through its language's front end, and then through the back ends for the form that comes out.

use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Checked;
use warpscope_base::limits::Target;
use warpscope_base::source::{Project, SourceFile, Sources};
use warpscope_host::Compiled;
use warpscope_protocol::Failure;
use warpscope_runtime::Kernels;
use warpscope_script::ir;

use super::executable::{Code, Executable};
use super::project::{language, library};
use crate::languages::{Form, front_end};
use crate::launch;
use crate::platform::PlatformHandle;
use crate::wgsl::try_out;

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

impl Script {
    fn new(project: &Project, target: &Target) -> Self {
        let mut sources = Sources::new(project);
        let Checked { program, mut findings } = typed_tree(project, &mut sources);
        let mut compiled = None;
        match program.map(|program| Compiled::new(program, &sources, target)) {
            Some(Ok(sound)) => {
                findings.extend(sound.browser_refusals());
                compiled = Some(Rc::new(sound));
            }
            Some(Err(errors)) => findings.extend(errors),
            None => {}
        }
        Self {
            files: project.files.clone(),
            target: target.clone(),
            library_files: sources.files().skip(project.files.len()).map(|(_, file)| file.clone()).collect(),
            findings,
            compiled,
            kernels: Rc::default(),
        }
    }
}

fn typed_tree(project: &Project, sources: &mut Sources) -> Checked<ir::Program> {
    if let Some(id) = project.language()
        && let Form::TypedTree(compile) = front_end(id).form
    {
        return compile(sources, &library(id));
    }
    // A question about controls can outlive a change of the project's language.
    let refusal = Finding::new(Kind::LaunchError, None, "only a script has controls, buttons and frames");
    Checked { program: None, findings: vec![refusal] }
}

/// Compiles projects, and remembers the last, since most questions are about the same one.
pub(crate) struct Compiler {
    /// For the scripts that it makes ready to run.
    platform: PlatformHandle,
    last_script: Option<Rc<Script>>,
    last_program: Option<Rc<Executable>>,
}

impl Compiler {
    pub(crate) fn new(platform: &PlatformHandle) -> Self {
        Self { platform: platform.clone(), last_script: None, last_program: None }
    }

    /// Compiles a script's files, whatever its launch holds.
    pub(crate) fn script(&mut self, project: &Project, target: &Target) -> Rc<Script> {
        if let Some(script) = &self.last_script
            && script.files == project.files
            && script.target == *target
        {
            return script.clone();
        }
        self.last_script.insert(Rc::new(Script::new(project, target))).clone()
    }

    /// A function of its arguments alone: nothing that was done to a run reaches it.
    pub(crate) fn program(&mut self, project: &Project, target: &Target) -> Result<Rc<Executable>, Failure> {
        if let Some(program) = &self.last_program
            && program.project == *project
            && program.target == *target
        {
            return Ok(program.clone());
        }
        let program = Rc::new(self.build(project, target)?);
        self.last_program = Some(program.clone());
        Ok(program)
    }

    fn build(&mut self, project: &Project, target: &Target) -> Result<Executable, Failure> {
        let id = language(project)?;
        let front_end = front_end(id);
        let mut sources = Sources::new(project);
        let mut warnings;
        let mut kernels: Rc<Kernels> = Rc::default();

        let code = match front_end.form {
            Form::TypedTree(_) => {
                let script = self.script(project, target);
                let compiled = script.compiled.clone().ok_or_else(|| script.findings.clone())?;
                for file in &script.library_files {
                    sources.add(file.clone());
                }
                warnings = script.findings.clone();
                kernels = script.kernels.clone();
                Code::Script(launch::script(project, compiled, &self.platform)?)
            }
            // A launch's overrides decide a shader's sizes, so reading the launch is what compiles it.
            Form::Shader(_) => {
                let admit = |dispatch: &Dispatch| {
                    if *target == Target::simulator() {
                        kernels.get(&dispatch.shader, &dispatch.entry)?;
                    }
                    Ok(())
                };
                let launch = warpscope_launch::wgsl::read(
                    project,
                    target,
                    |guessed| try_out(guessed, &kernels),
                    admit,
                )?;
                warnings = launch::findings_of_modules(&launch, |module| module.warnings.clone());
                warnings.extend(launch.warnings.iter().cloned());
                Code::Wgsl(launch)
            }
            Form::Assembly(compile) => {
                let assembly = compile(&mut sources, &library(id)).into_result()?;
                warnings = assembly.warnings.clone();
                Code::Assembly(launch::assembly(project, assembly)?)
            }
        };
        Ok(Executable {
            project: project.clone(),
            target: target.clone(),
            front_end: front_end.language,
            sources,
            warnings,
            code,
            kernels,
        })
    }
}
