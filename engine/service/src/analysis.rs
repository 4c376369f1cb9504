//! The answers to the questions about compiling.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json;
use warpscope_base::limits::Target;
use warpscope_base::shader::Origin;
use warpscope_base::source::Language;
use warpscope_launch::Launch;
use warpscope_launch::wgsl::Planned;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Analysis, Analyze, BrowserMessages, Emit, Emitted, ExportPage, FORM_BYTES};

use crate::launch::WgslLaunch;
use crate::program::{self, Code};
use crate::wgsl::{Module, export_page};
use crate::{Answer, Service};

crate::service::routes!(Analyze, Emit, BrowserMessages, ExportPage);

impl Answer for Analyze {
    async fn answer(self, service: &mut Service) -> Result<Analysis, Failure> {
        let (project, target) = (self.0, Target::simulator());
        let mut analysis = Analysis::default();
        let language = program::language(&project).ok();
        if language == Some(Language::Script) {
            let script = service.compiler.script(&project, &target);
            analysis.library_files = script.library_files.clone();
            analysis.kernels = script.compiled.as_ref().map_or(Vec::new(), |it| it.kernels());
        }
        match service.compiler.program(&project, &target) {
            Ok(program) => {
                (analysis.findings, analysis.assumptions) = (program.warnings.clone(), program.assumptions());
                if let Code::Assembly(launch) = &program.code {
                    analysis.defaults = Some(Launch::from_json(launch.config.to_json()));
                }
                if let Code::Wgsl(launch) = &program.code {
                    analysis.reflection = Some(launch.module.reflection.clone());
                    analysis.defaults = Some(launch.defaults.clone());
                    analysis.values = small_values(launch);
                    analysis.findings.extend(warpscope_wgsl::uniformity(&launch.module.shader));
                    program.drop_allowed(&mut analysis.findings);
                    // The browser's GPU may still run what the simulator cannot.
                    analysis.findings.extend(program.compile_kernels().err().map(|mut finding| {
                        if finding.message.starts_with(warpscope_wgsl::UNREADABLE) {
                            finding.kind = Kind::CompileWarning;
                        }
                        finding
                    }));
                }
            }
            Err(Failure::Refused(findings)) => {
                analysis.findings = findings;
                if language == Some(Language::Wgsl) {
                    analysis.reflection =
                        Module::new(&project.files[0].text).ok().map(|module| module.reflection);
                }
            }
            Err(cancelled) => return Err(cancelled),
        }
        if let Some(reflection) = &analysis.reflection {
            analysis.kernels = reflection.entries.iter().map(|entry| entry.name.clone()).collect();
        }
        Ok(analysis)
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
        let (project, target) = (self.0, Target::simulator());
        let (text, mappings) = match program::language(&project)? {
            Language::Script => {
                let script = service.compiler.script(&project, &target);
                let (text, map) = script.compiled.as_ref().ok_or_else(|| script.findings.clone())?.wgsl();
                (text, map.mappings)
            }
            Language::Wgsl => (Module::new(&project.files[0].text)?.shader.text.clone(), Vec::new()),
            Language::Tgpu => match &service.compiler.program(&project, &target)?.code {
                Code::Assembly(launch) => {
                    let shader = warpscope_tgpu::wgsl(&launch.program, &launch.config);
                    (
                        shader.text,
                        if let Origin::Generated(map) = shader.origin { map.mappings } else { Vec::new() },
                    )
                }
                _ => Default::default(),
            },
        };
        Ok(Emitted { text, mappings })
    }
}

impl Answer for BrowserMessages {
    async fn answer(self, service: &mut Service) -> Result<Vec<Finding>, Failure> {
        if program::language(&self.0).ok() != Some(Language::Wgsl) {
            return Ok(Vec::new());
        }
        let Ok(gpu) = service.gpu.get().await else { return Ok(Vec::new()) };
        Ok(gpu.messages(&Module::for_browser(&self.0.files[0].text)).await)
    }
}

impl Answer for ExportPage {
    async fn answer(self, service: &mut Service) -> Result<String, Failure> {
        match &service.compiler.program(&self.0, &Target::simulator())?.code {
            Code::Wgsl(launch) => Ok(export_page(&self.0.files[0].name, launch)),
            _ => Err(Failure::because("only a WGSL program can be exported as a page")),
        }
    }
}
