//! A shader module by a browser's rules.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::reflection::Override;
use warpscope_base::shader::Shader;
use warpscope_base::source::Sources;
use warpscope_wgsl::outline::{EntryPoint, entry_points, is_refusal, module_findings};
use wgpu_core::device::Device;
use wgpu_types::Features;

use super::stage::PipelineError;
use super::{as_project, program};

/// What each `enable` needs of a device, and WebGPU's name for that.
const EXTENSIONS: [(&str, Features, &str); 5] = [
    ("f16", Features::SHADER_F16, "shader-f16"),
    ("subgroups", Features::SUBGROUP, "subgroups"),
    ("clip_distances", Features::CLIP_DISTANCES, "clip-distances"),
    ("dual_source_blending", Features::DUAL_SOURCE_BLENDING, "dual-source-blending"),
    ("primitive_index", Features::PRIMITIVE_INDEX, "primitive-index"),
];

pub struct Module {
    pub(super) device: Arc<Device>,
    pub(super) label: String,
    pub(super) text: Arc<str>,
    /// `None` where it is invalid.
    pub(super) interface: Option<Interface>,
    messages: Vec<Message>,
}

pub(super) struct Interface {
    pub entry_points: Vec<EntryPoint>,
    pub overrides: Vec<Override>,
}

/// One of `getCompilationInfo`.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
    /// In bytes of UTF-8.
    pub range: Option<Range<usize>>,
}

impl Module {
    /// Raises a validation error on the device where a browser would.
    pub fn new(device: &Arc<Device>, label: &str, code: &str) -> Self {
        let shader = program::shader(code, BTreeMap::new());
        let mut findings = module_findings(&shader);
        let reflection = warpscope_wgsl::reflect(&shader);
        if !findings.iter().any(is_refusal) {
            findings.extend(match &reflection {
                Ok(reflection) => missing_features(&shader, &reflection.enabled, *device.features()),
                Err(errors) => errors.clone(),
            });
        }

        let mut module = Self {
            device: device.clone(),
            label: label.into(),
            text: code.into(),
            interface: None,
            messages: findings.iter().map(Message::new).collect(),
        };
        findings.retain(is_refusal);
        match reflection {
            Ok(reflection) if findings.is_empty() => {
                module.interface =
                    Some(Interface { entry_points: entry_points(&shader), overrides: reflection.overrides });
            }
            _ => device.handle_error(module.error(&findings), Some(label), "createShaderModule"),
        }
        module
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// With the lines that they are about.
    pub(super) fn error(&self, refusals: &[Finding]) -> PipelineError {
        let sources = Sources::new(&as_project(&self.label, &self.text));
        let texts = refusals.iter().map(|refusal| {
            let mut error = refusal.clone();
            if error.kind == Kind::LaunchError && error.variable.is_some() {
                error.help = Some("give it a default, or a value in the stage's `constants`".into());
            }
            error.kind = Kind::CompileError;
            warpscope_report::to_text(&sources, &error, &[])
        });
        PipelineError::validation(texts.collect::<String>().trim_end())
    }
}

impl Message {
    fn new(finding: &Finding) -> Self {
        let text = match &finding.help {
            Some(help) => format!("{}\nhelp: {help}", finding.message),
            None => finding.message.clone(),
        };
        let severity = if is_refusal(finding) { Severity::Error } else { Severity::Warning };
        Self { severity, text, range: finding.span.map(|span| span.range()) }
    }
}

fn missing_features(shader: &Shader, enabled: &[String], features: Features) -> Vec<Finding> {
    let refusal = |extension: &String| {
        let message = match EXTENSIONS.iter().find(|(name, ..)| name == extension) {
            Some((_, feature, _)) if features.contains(*feature) => return None,
            Some((.., feature)) => {
                format!(
                    "`enable {extension}` needs the feature `{feature}` in the device's `requiredFeatures`"
                )
            }
            None => format!("`enable {extension}` needs a feature that this adapter does not have"),
        };
        let name = warpscope_wgsl::tokens(&shader.text).into_iter().find(|token| token.text == extension);
        Some(Finding::new(
            Kind::CompileError,
            name.and_then(|name| shader.source_span(name.range())),
            message,
        ))
    };
    enabled.iter().filter_map(refusal).collect()
}
