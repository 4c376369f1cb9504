//! Compiling shaders into pipelines, once each.

use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;

use crate::Gpu;

/// One entry point of a shader, as this platform's compiler takes it.
pub struct ShaderCode {
    pub text: String,
    pub entry: String,
    /// Overrides by their `@id`, or by name where they have none.
    pub constants: Vec<(String, f64)>,
    /// Where the text declares a buffer as another kind than a dispatch binds it as, the text's kind counts.
    pub slots: Vec<Slot>,
    /// From bytes of the text to the user's place.
    pub source_span: Box<dyn Fn(Range<usize>) -> Option<Span>>,
}

/// Fails also where the device lacks something that the entry point needs.
pub type Translate = fn(&Gpu, &Rc<Shader>, entry: &str) -> Result<ShaderCode, Finding>;

/// Each binding's layout, with its group. Layouts are explicit, since an automatic one has no dynamic offsets.
pub(crate) type Layout = Vec<(u32, wgpu::BindGroupLayoutEntry)>;

pub(crate) struct Pipeline {
    pub id: u64,
    pub pipeline: wgpu::ComputePipeline,
    pub groups: Vec<wgpu::BindGroupLayout>,
}

/// Every edit makes new shaders, so the cache starts again when it holds this many.
const CACHED_PIPELINES: usize = 512;

#[derive(Default)]
pub(crate) struct Pipelines {
    cache: HashMap<Key, Rc<Pipeline>>,
    made: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    shader: u64,
    entry: String,
    layout: Layout,
}

impl Gpu {
    /// Makes the next dispatch of each kernel compile again, for a benchmark of compile time.
    pub fn forget_pipelines(&self) {
        self.pipelines.borrow_mut().cache.clear();
    }

    /// Fails with the compiler's first error. Its warnings are of no use, since the user did not write this text.
    async fn module(&self, dispatch: &Dispatch, code: &ShaderCode) -> Result<wgpu::ShaderModule, Finding> {
        let source = wgpu::ShaderSource::Wgsl(code.text.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        let (module, error) = self.guarded(|| self.device.create_shader_module(descriptor)).await;
        let Some(error) = error else { return Ok(module) };

        let messages = module.get_compilation_info().await.messages;
        let first =
            messages.iter().find(|message| message.message_type == wgpu::CompilationMessageType::Error);
        let span = first
            .and_then(|message| message.location)
            .and_then(|at| (code.source_span)(at.offset as usize..(at.offset + at.length) as usize));
        let said = first.map_or_else(|| root_cause(&error), |message| gist(&message.message).into());
        let message = format!("the GPU's compiler says: {said}");
        Err(Finding::new(Kind::CompileError, span.or(dispatch.span), message))
    }

    pub(crate) async fn pipeline(
        &self,
        dispatch: &Dispatch,
        layout: Layout,
    ) -> Result<Rc<Pipeline>, Finding> {
        let key = Key { shader: dispatch.shader.id, entry: dispatch.entry.clone(), layout };
        if let Some(pipeline) = self.pipelines.borrow().cache.get(&key) {
            return Ok(pipeline.clone());
        }

        let code = (self.translate)(self, &dispatch.shader, &dispatch.entry)?;
        let module = self.module(dispatch, &code).await?;
        let ((pipeline, groups), error) =
            self.guarded(|| self.create_pipeline(&module, &code, &key.layout)).await;
        if let Some(error) = error {
            let message = format!("the GPU cannot run `{}`: {}", dispatch.name, root_cause(&error));
            return Err(Finding::new(Kind::LaunchError, dispatch.span, message));
        }

        let mut pipelines = self.pipelines.borrow_mut();
        if pipelines.cache.len() >= CACHED_PIPELINES {
            pipelines.cache.clear();
        }
        pipelines.made += 1;
        let pipeline = Rc::new(Pipeline { id: pipelines.made, pipeline, groups });
        pipelines.cache.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    fn create_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        code: &ShaderCode,
        layout: &Layout,
    ) -> (wgpu::ComputePipeline, Vec<wgpu::BindGroupLayout>) {
        let group_layout = |group| {
            let bindings = layout.iter().filter(|(its_group, _)| *its_group == group);
            let entries: Vec<_> = bindings.map(|(_, entry)| as_declared(group, *entry, code)).collect();
            self.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let group_count = layout.iter().map(|(group, _)| group + 1).max().unwrap_or(0);
        let groups: Vec<_> = (0..group_count).map(group_layout).collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: 0,
        });
        let constants: Vec<_> = code.constants.iter().map(|(key, value)| (key.as_str(), *value)).collect();
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&code.entry),
            layout: Some(&layout),
            module,
            entry_point: Some(&code.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            cache: None,
        });
        (pipeline, groups)
    }
}

fn as_declared(
    group: u32,
    mut entry: wgpu::BindGroupLayoutEntry,
    code: &ShaderCode,
) -> wgpu::BindGroupLayoutEntry {
    let declared = code.slots.iter().find(|slot| slot.group == group && slot.binding == entry.binding);
    if let Some(Slot { kind: SlotKind::Storage { writable }, .. }) = declared
        && let wgpu::BindingType::Buffer { ty, .. } = &mut entry.ty
    {
        *ty = wgpu::BufferBindingType::Storage { read_only: !writable };
    }
    entry
}

/// What comes before it only says where in wgpu, or in the compiler's own tables, the error passed.
fn root_cause(error: &wgpu::Error) -> String {
    let mut cause: &dyn Error = error;
    if cfg!(not(target_family = "wasm")) {
        while let Some(inner) = cause.source() {
            cause = inner;
        }
    }
    gist(&cause.to_string()).into()
}

/// One line of a report, whose others quote text that the user did not write. naga ends its own with a chain of
/// causes, each after `=`.
fn gist(report: &str) -> &str {
    let mut lines = report.trim().lines().map(str::trim);
    let first = lines.next().unwrap_or_default();
    let causes = lines.filter_map(|line| line.strip_prefix("= "));
    causes.rev().find(|cause| !cause.starts_with("note:")).unwrap_or(first)
}
