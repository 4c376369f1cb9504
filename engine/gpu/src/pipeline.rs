//! Compiling shaders into pipelines, once each.

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;

use crate::Gpu;

/// A shader as this platform's compiler takes it.
pub struct ShaderCode {
    pub text: String,
    /// Overrides by their `@id`, or by name where they have none.
    pub constants: Vec<(String, f64)>,
}

pub type Translate = fn(&Shader) -> Result<ShaderCode, Vec<Finding>>;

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
    /// What this platform's compiler says about a shader.
    pub async fn messages(&self, shader: &Shader) -> Vec<Finding> {
        match (self.translate)(shader) {
            Ok(code) => {
                let (_module, findings) = self.module(shader, &code).await;
                findings
            }
            Err(findings) => findings,
        }
    }

    /// Makes the next dispatch of each kernel compile again, for a benchmark of compile time.
    pub fn forget_pipelines(&self) {
        self.pipelines.borrow_mut().cache.clear();
    }

    async fn module(&self, shader: &Shader, code: &ShaderCode) -> (wgpu::ShaderModule, Vec<Finding>) {
        let source = wgpu::ShaderSource::Wgsl(code.text.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        // The scope only keeps an error from counting against the device. The messages say more.
        let (module, _) = self.guarded(|| self.device.create_shader_module(descriptor)).await;

        // Offsets into a translation of another length say nothing of the source.
        let has_places = code.text.len() == shader.text.len();
        let mut findings: Vec<Finding> = Vec::new();
        for message in module.get_compilation_info().await.messages {
            let span = match message.location {
                Some(at) if has_places => {
                    shader.source_span(at.offset as usize..(at.offset + at.length) as usize)
                }
                _ => None,
            };
            let said = format!("the GPU's compiler says: {}", message.message.trim());
            match (message.message_type, findings.last_mut()) {
                (wgpu::CompilationMessageType::Error, _) => {
                    findings.push(Finding::new(Kind::CompileError, span, said))
                }
                (wgpu::CompilationMessageType::Warning, _) => {
                    findings.push(Finding::new(Kind::CompileWarning, span, said))
                }
                // Notes explain the message before them, and the last is nearest the cause.
                (_, Some(last)) => {
                    last.other = span;
                    last.help = Some(message.message);
                }
                (_, None) => {}
            }
        }
        (module, findings)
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

        let refused = |why: String| {
            Finding::new(
                Kind::LaunchError,
                dispatch.span,
                format!("the GPU cannot run `{}`: {why}", dispatch.name),
            )
        };
        let first_error = |findings: Vec<Finding>| findings.into_iter().find(Finding::is_error);
        let code = (self.translate)(&dispatch.shader).map_err(|findings| {
            first_error(findings).unwrap_or_else(|| refused("it does not compile".into()))
        })?;
        let (module, messages) = self.module(&dispatch.shader, &code).await;
        if let Some(error) = first_error(messages) {
            return Err(error);
        }
        let ((pipeline, groups), error) =
            self.guarded(|| self.create_pipeline(&module, &code, &key.entry, &key.layout)).await;
        if let Some(error) = error {
            return Err(refused(error.to_string()));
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
        entry: &str,
        layout: &Layout,
    ) -> (wgpu::ComputePipeline, Vec<wgpu::BindGroupLayout>) {
        let group_layout = |group| {
            let entries: Vec<_> =
                layout.iter().filter(|(its_group, _)| *its_group == group).map(|(_, entry)| *entry).collect();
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
            label: Some(entry),
            layout: Some(&layout),
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            cache: None,
        });
        (pipeline, groups)
    }
}
