//! The answers to the questions about compiling.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json;
use warpscope_base::limits::Target;
use warpscope_base::link::{Dialect, LinkOptions};
use warpscope_base::shader::Origin;
use warpscope_base::source::{FileId, Project, Sources};
use warpscope_launch::wgsl::Planned;
use warpscope_launch::{Launch, capture};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Analysis, Analyze, DialectOffer, Emit, Emitted, ExportPage, FORM_BYTES};
use warpscope_wgsl_link::toys;

use crate::languages::{Form, front_end};
use crate::launch::{WgslLaunch, reflection};
use crate::program::{self, Code, Executable, shader_alone};
use crate::wgsl::export_page;
use crate::{Answer, Service};

crate::service::routes!(Analyze, Emit, ExportPage);

impl Answer for Analyze {
    async fn answer(self, service: &mut Service) -> Result<Analysis, Failure> {
        let Self(project) = self;
        let target = Target::simulator();
        let form = program::language(&project).ok().map(|id| front_end(id).form);
        let mut analysis = Analysis::default();
        // Its files have no directives, and its launch is no form's to edit.
        let is_capture = capture::is_capture(&project);
        let is_own_shader = matches!(form, Some(Form::Shader(_))) && !is_capture;

        // What the code alone says holds even where the launch is refused.
        if let Some(Form::TypedTree(_)) = form {
            let script = service.compiler.script(&project, &target);
            analysis.library_files = script.library_files.clone();
            if let Some(compiled) = &script.compiled {
                analysis.kernels = compiled.kernels();
                let tests = compiled.ir().functions.iter().filter(|function| function.attributes.test);
                analysis.tests = tests.filter(|test| test.callable).map(|test| test.path.clone()).collect();
            }
        }
        if is_own_shader {
            analysis.dialect_offer = dialect_offer(&project);
        }
        match service.compiler.program(&project, &target) {
            Ok(program) => describe(&program, &mut analysis),
            Err(Failure::Refused(findings)) => {
                analysis.findings = findings;
                if is_own_shader {
                    analysis.reflection = reflection::of_project(&project);
                    let entries = analysis.reflection.iter().flat_map(|reflection| &reflection.entries);
                    analysis.kernels = entries.map(|entry| entry.name.clone()).collect();
                }
            }
            Err(cancelled) => return Err(cancelled),
        }
        if is_own_shader {
            analysis.defines = reflection::defines(&project);
        }
        Ok(analysis)
    }
}

fn dialect_offer(project: &Project) -> Option<DialectOffer> {
    let text = &project.files.first()?.text;
    match LinkOptions::of(&Sources::new(project)).dialect {
        None => toys::offer(text, FileId::MAIN).map(|_| DialectOffer::Use(Dialect::ComputeToys)),
        Some(dialect) => toys::is_plain_wgsl(text).then_some(DialectOffer::Leave(dialect)),
    }
}

fn describe(program: &Executable, analysis: &mut Analysis) {
    analysis.findings = program.warnings.clone();
    analysis.assumptions = program.assumptions();
    match &program.code {
        Code::Script(_) => {}
        Code::Assembly(launch) => analysis.defaults = Some(Launch::from_json(launch.config.to_json())),
        Code::Wgsl(launch) => {
            analysis.reflection = Some(reflection::of_launch(launch));
            analysis.kernels = launch.kernels.iter().map(|(name, _)| name.clone()).collect();
            analysis.is_capture = launch.capture.is_some();
            if !analysis.is_capture {
                analysis.defaults = Some(launch.defaults.clone());
                analysis.values = small_values(launch);
            }
            analysis.findings.extend(program.uniformity_findings());
            program.drop_allowed(&mut analysis.findings);
            if let Err(mut finding) = program.compile_kernels() {
                // A GPU may still run what the simulator cannot.
                if finding.kind == Kind::Unsimulated {
                    finding.kind = Kind::CompileWarning;
                }
                analysis.findings.push(finding);
            }
        }
    }
}

/// What each buffer that a form could show starts with.
fn small_values(launch: &WgslLaunch) -> BTreeMap<String, Json> {
    let is_small = |planned: &&Planned| {
        planned.info.ty.runtime_array().is_none() && planned.info.ty.size() <= FORM_BYTES
    };
    let value = |Planned { info, contents, .. }: &Planned| {
        (info.name.clone(), json::decode(&info.ty, &contents.words(info)))
    };
    launch.buffers.iter().filter(is_small).map(value).collect()
}

impl Answer for Emit {
    async fn answer(self, service: &mut Service) -> Result<Emitted, Failure> {
        let Self(project) = self;
        let target = Target::simulator();
        match front_end(program::language(&project)?).form {
            Form::TypedTree(_) => {
                let script = service.compiler.script(&project, &target);
                let (text, map) = script.compiled.as_ref().ok_or_else(|| script.findings.clone())?.wgsl();
                Ok(Emitted { text, mappings: map.mappings })
            }
            Form::Shader(compile) => Ok(Emitted {
                text: shader_alone(compile, &project)?.shader.text.clone(),
                mappings: Vec::new(),
            }),
            // Assembly's WGSL holds the sizes of its launch.
            Form::Assembly(_) => {
                let program = service.compiler.program(&project, &target)?;
                let Code::Assembly(launch) = &program.code else {
                    return Err(Finding::internal("assembly compiles to assembly").into());
                };
                let shader = warpscope_tgpu::wgsl(&launch.program, &launch.config);
                let Origin::Generated(map) = shader.origin else {
                    return Err(Finding::internal("assembly's WGSL has a source map").into());
                };
                Ok(Emitted { text: shader.text, mappings: map.mappings })
            }
        }
    }
}

impl Answer for ExportPage {
    async fn answer(self, service: &mut Service) -> Result<String, Failure> {
        let Self(project) = self;
        match &service.compiler.program(&project, &Target::simulator())?.code {
            Code::Wgsl(launch) => Ok(export_page(&project.files[0].name, launch)?),
            _ => Err(Failure::because("only a WGSL program can be exported as a page")),
        }
    }
}
