//! One run's buffers on the GPU, and the batches of commands that use them.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::texel::{Purpose, Support};
use warpscope_base::texture::TextureInfo;
use wgpu::BufferUsages as Usage;

use crate::bindings::{BindGroupCache, layout_entry};
use crate::encode::Batch;
use crate::pipeline::{Layout, Pipeline};
use crate::saved::Saver;
use crate::{Gpu, texture};

#[derive(Clone)]
pub(crate) enum Object {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture, TextureInfo),
}

pub struct Context {
    pub gpu: Rc<Gpu>,
    /// Whether passes write timestamps, for [`Context::take_kernel_ms`].
    pub is_timed: bool,
    pub(crate) objects: BTreeMap<BufferId, Object>,
    /// The uniform slots of one batch.
    pub(crate) constants: Option<wgpu::Buffer>,
    pub(crate) bind_groups: BindGroupCache,
    /// For each timed submit, the start and end of each pass.
    pub(crate) timestamps: Vec<wgpu::Buffer>,
    pub(crate) saver: Saver,
    /// The pipelines of the commands last given to `compile`.
    compiled: Vec<Rc<Pipeline>>,
}

impl Context {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self {
            gpu,
            is_timed: false,
            objects: BTreeMap::new(),
            constants: None,
            bind_groups: BindGroupCache::default(),
            timestamps: Vec::new(),
            saver: Saver::default(),
            compiled: Vec::new(),
        }
    }

    pub fn buffer(&self, id: BufferId) -> Option<&wgpu::Buffer> {
        match self.objects.get(&id)? {
            Object::Buffer(buffer) => Some(buffer),
            Object::Texture(..) => None,
        }
    }

    /// Hands the commands to the device in one submit, and does not wait for them.
    pub async fn submit(&mut self, commands: &[Command]) -> Result<(), Finding> {
        self.compile(commands).await?;
        self.submit_compiled(commands).await
    }

    /// The first half of [`Context::submit`], apart so that it can be timed.
    pub async fn compile(&mut self, commands: &[Command]) -> Result<(), Finding> {
        self.compiled.clear();
        // Nothing is created before the submit, and a layout depends on the formats of the textures bound.
        let mut created = BTreeMap::new();
        for command in commands {
            match command {
                Command::Create { buffer, info } => {
                    created.insert(*buffer, info.texture);
                }
                Command::Dispatch(dispatch) => {
                    let layout = self.layout(dispatch, &created);
                    self.compiled.push(self.gpu.pipeline(dispatch, layout).await?);
                }
                _ => {}
            }
        }
        // Last, since a pipeline can say the same at the variable's place.
        commands.iter().try_for_each(|command| match command {
            Command::Create { info, .. } => can_hold(&self.gpu, info),
            _ => Ok(()),
        })
    }

    /// `created` has what earlier commands of the batch will make: a texture, or with `None` a buffer.
    fn layout(&self, dispatch: &Dispatch, created: &BTreeMap<BufferId, Option<TextureInfo>>) -> Layout {
        let texture_info = |id| match (created.get(&id), self.objects.get(&id)) {
            (Some(info), _) => *info,
            (None, Some(Object::Texture(_, info))) => Some(*info),
            (None, _) => None,
        };
        let mut layout = Layout::new();
        for binding in &dispatch.bindings {
            let texture = binding.resource.buffer().and_then(texture_info);
            layout.push((binding.slot.group, layout_entry(binding, texture, self.gpu.device.features())));
        }
        layout
    }

    /// The second half of [`Context::submit`], for the same commands.
    pub async fn submit_compiled(&mut self, commands: &[Command]) -> Result<(), Finding> {
        for command in commands {
            self.saver.note(command);
        }
        let gpu = self.gpu.clone();
        let pipelines = std::mem::take(&mut self.compiled);
        let ((), error) = gpu.guarded(|| Batch::run(self, commands, &pipelines)).await;
        gpu.health()?;
        match error {
            None => Ok(()),
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(Finding::new(Kind::Limit, None, "the GPU is out of memory")
                    .with_help("use smaller buffers"))
            }
            Some(error) => {
                Err(Finding::new(Kind::LaunchError, None, format!("the GPU refused a command: {error}")))
            }
        }
    }

    pub(crate) fn create(&mut self, id: BufferId, info: &BufferInfo) {
        let usage = Usage::STORAGE
            | Usage::UNIFORM
            | Usage::INDIRECT
            | Usage::VERTEX
            | Usage::COPY_SRC
            | Usage::COPY_DST;
        let object = match info.texture {
            Some(texture) => Object::Texture(texture::create(&self.gpu, &info.name, &texture), texture),
            None => Object::Buffer(self.gpu.new_buffer(&info.name, info.bytes.into(), usage)),
        };
        if self.objects.insert(id, object).is_some() {
            self.bind_groups.clear();
        }
    }
}

fn can_hold(gpu: &Gpu, info: &BufferInfo) -> Result<(), Finding> {
    let Some(TextureInfo { format, .. }) = info.texture else { return Ok(()) };
    if gpu.supports(format, Purpose::Sampled) {
        return Ok(());
    }
    let mut message = format!("this GPU has no `{}` texture for `{}`", format.name(), info.name);
    if let Support::With(feature) = format.support(Purpose::Sampled) {
        message += &format!(": that needs the feature `{}`", feature.name());
    }
    Err(Finding::new(Kind::LaunchError, None, message)
        .with_help("run on the simulator, or on a GPU that has it"))
}

impl Gpu {
    pub(crate) fn new_buffer(&self, label: &str, size: u64, usage: Usage) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

impl Object {
    /// A browser would otherwise hold the memory until its next garbage collection.
    pub(crate) fn destroy(&self) {
        match self {
            Self::Buffer(buffer) => buffer.destroy(),
            Self::Texture(texture, _) => texture.destroy(),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.objects.values().for_each(Object::destroy);
    }
}
