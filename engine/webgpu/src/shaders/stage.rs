//! Pipelines of a browser's [`Module`]s.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

use warpscope_base::reflection::Override;
use warpscope_base::words::suggest;
use warpscope_wgsl::outline::{self, EntryPoint};
use wgpu_core::binding_model::PipelineLayout;
use wgpu_core::device::Device;
use wgpu_core::pipeline::{
    ComputePipeline, ComputePipelineDescriptor, CreatePipelineError, ProgrammableStageDescriptor,
    RenderPipeline, RenderPipelineDescriptor, ShaderModuleDescriptor, ShaderModuleSource, VertexState,
};
use wgpu_types::ShaderStages;
use wgpu_types::error::{ErrorFilter, ErrorType, WebGpuError};

use super::module::Module;
use super::program::{self, Program};

/// WebGPU's `GPUProgrammableStage`.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub module: &'a Module,
    pub entry: Option<&'a str>,
    /// By `@id`, or by name for an override that has none.
    pub constants: &'a [(String, f64)],
}

#[derive(Clone, Debug)]
pub struct PipelineError {
    kind: ErrorType,
    message: String,
}

impl PipelineError {
    pub(super) fn validation(message: impl Into<String>) -> Self {
        Self { kind: ErrorType::Validation, message: message.into() }
    }

    fn of_core(error: &CreatePipelineError) -> Self {
        let first: &dyn Error = match error {
            // Its own words only name the stage, of which there is one.
            CreatePipelineError::Stage { error, .. } => error,
            other => other,
        };
        let causes = std::iter::successors(Some(first), |&error| error.source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        Self { kind: error.webgpu_error_type(), message }
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Error for PipelineError {}

impl WebGpuError for PipelineError {
    fn webgpu_error_type(&self) -> ErrorType {
        self.kind
    }
}

/// Raises nothing on the device. `layout` is `None` for an automatic one.
pub fn create_compute_pipeline(
    device: &Arc<Device>,
    label: &str,
    layout: Option<Arc<PipelineLayout>>,
    stage: Stage,
) -> Result<Arc<ComputePipeline>, PipelineError> {
    let (stage, program) = stage.outlined(device, outline::Stage::Compute)?;
    let descriptor = ComputePipelineDescriptor { label: Some(label.into()), layout, stage, cache: None };
    let created = program.behind_outline(|| device.create_compute_pipeline_or_error(descriptor));
    created.map_err(|error| PipelineError::of_core(&error))
}

/// What an application gets in place of a pipeline that could not be made. Raises nothing on the device.
pub fn invalid_compute_pipeline(device: &Arc<Device>, label: &str) -> Arc<ComputePipeline> {
    let stage = stage_of_text(device, "").0;
    let descriptor =
        ComputePipelineDescriptor { label: Some(label.into()), layout: None, stage, cache: None };
    with_error(device, || device.create_compute_pipeline(descriptor)).0
}

/// As [`invalid_compute_pipeline`].
pub fn invalid_render_pipeline(device: &Arc<Device>, label: &str) -> Arc<RenderPipeline> {
    let descriptor = RenderPipelineDescriptor {
        label: Some(label.into()),
        layout: None,
        vertex: VertexState { stage: stage_of_text(device, "").0, buffers: Cow::Borrowed(&[]) },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: None,
        multiview_mask: None,
        cache: None,
    };
    with_error(device, || device.create_render_pipeline(descriptor.into())).0
}

impl Stage<'_> {
    /// For wgpu's descriptor of a render pipeline. `stage` is `VERTEX` or `FRAGMENT`.
    pub fn for_render(
        self,
        device: &Arc<Device>,
        stage: ShaderStages,
    ) -> Result<ProgrammableStageDescriptor<'static>, PipelineError> {
        let stage =
            if stage == ShaderStages::VERTEX { outline::Stage::Vertex } else { outline::Stage::Fragment };
        Ok(self.outlined(device, stage)?.0)
    }

    /// What wgpu is given, and what that stands for.
    fn outlined(
        self,
        device: &Arc<Device>,
        stage: outline::Stage,
    ) -> Result<(ProgrammableStageDescriptor<'static>, Program), PipelineError> {
        let module = self.module;
        let Some(interface) = &module.interface else {
            return Err(PipelineError::validation(format!(
                "the shader module '{}' is invalid",
                module.label
            )));
        };
        if !Arc::ptr_eq(device, &module.device) {
            let message = format!("the shader module '{}' belongs to another device", module.label);
            return Err(PipelineError::validation(message));
        }
        let entry = choose_entry(&interface.entry_points, stage, self.entry)?;
        let overrides = by_name(&interface.overrides, self.constants)?;

        let shader = program::shader(&module.text, overrides);
        let text = outline::outline(&shader, entry).map_err(|refusals| module.error(&refusals))?;
        let (descriptor, error) = stage_of_text(device, &text);
        if let Some(error) = error {
            return Err(error);
        }
        let program = Program::new(module.label.clone(), module.text.clone(), entry.into(), shader.overrides);
        Ok((descriptor, program))
    }
}

fn choose_entry<'a>(
    all: &'a [EntryPoint],
    stage: outline::Stage,
    asked: Option<&str>,
) -> Result<&'a str, PipelineError> {
    let of_stage = all.iter().filter(|entry| entry.stage == stage);
    let names: Vec<&str> = of_stage.map(|entry| entry.name.as_str()).collect();
    let stage = match stage {
        outline::Stage::Compute => "compute",
        outline::Stage::Vertex => "vertex",
        outline::Stage::Fragment => "fragment",
    };
    let message = match (asked, names.as_slice()) {
        (_, []) => format!("the module has no {stage} entry point"),
        (None, [only]) => return Ok(only),
        (None, several) => format!("the module has {} {stage} entry points; name one", several.len()),
        (Some(asked), names) => match names.iter().find(|name| **name == asked) {
            Some(name) => return Ok(name),
            None => {
                format!(
                    "the module has no {stage} entry point `{asked}`; {}",
                    suggest(asked, names.iter().copied())
                )
            }
        },
    };
    Err(PipelineError::validation(message))
}

fn by_name(
    declared: &[Override],
    constants: &[(String, f64)],
) -> Result<BTreeMap<String, f64>, PipelineError> {
    let key_of = |declared: &Override| declared.id.map_or_else(|| declared.name.clone(), |id| id.to_string());
    let by_key: BTreeMap<String, &Override> =
        declared.iter().map(|declared| (key_of(declared), declared)).collect();
    let named = |(key, value): &(String, f64)| match by_key.get(key) {
        Some(declared) => Ok((declared.name.clone(), *value)),
        None => Err(PipelineError::validation(format!(
            "the module has no override with the key `{key}`; {}",
            suggest(key, by_key.keys().map(String::as_str))
        ))),
    };
    constants.iter().map(named).collect()
}

/// With why wgpu refuses the text, if it does: for a limit, or a feature that the device lacks.
fn stage_of_text(
    device: &Arc<Device>,
    text: &str,
) -> (ProgrammableStageDescriptor<'static>, Option<PipelineError>) {
    let descriptor = ShaderModuleDescriptor { label: None, runtime_checks: Default::default() };
    let (module, error) = with_error(device, || {
        device.create_shader_module(&descriptor, ShaderModuleSource::Wgsl(text.into()))
    });
    let stage = ProgrammableStageDescriptor {
        module,
        entry_point: Some(outline::ENTRY.into()),
        constants: Default::default(),
        zero_initialize_workgroup_memory: true,
    };
    (stage, error)
}

/// Keeps a validation error from the application's error scopes, and gives it instead.
fn with_error<T>(device: &Device, create: impl FnOnce() -> T) -> (T, Option<PipelineError>) {
    device.push_error_scope(ErrorFilter::Validation);
    let created = create();
    let error = device.pop_error_scope().ok().flatten();
    (created, error.map(|error| PipelineError::validation(error.to_string())))
}
