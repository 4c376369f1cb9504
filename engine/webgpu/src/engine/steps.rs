//! Turns a submit's work into the simulator's commands.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::{self, Command, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::memory::{BufferId, BufferInfo, Memory};
use warpscope_base::reflection::ResourceVariable;
use warpscope_base::source::Span;
use warpscope_base::texel_copy::{RowLayout, TexelCopy, TexelSource, Texels};

use super::describe;
use super::pipelines::Pipelines;
use crate::locked;
use crate::watcher::{Call, Origin, OriginKind, Pipeline, Step};
use crate::work::{Action, Bound, Dispatch, Groups, Place, Queries, Rows, Storage, Work};

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Each with the index of the step that it comes before.
    pub queries: Vec<(usize, Query)>,
    pub skips_rendering: bool,
    /// The text of the fault that ends it early. The steps before that still run, since the uploads among them may
    /// be another thread's.
    pub fault: Option<String>,
}

/// What depends on the work before it.
pub enum Query {
    Timestamp {
        queries: Queries,
        index: u32,
    },
    /// It gives the next step, which is a write, its words.
    Resolve {
        queries: Queries,
        range: Range<u32>,
    },
}

impl Plan {
    pub fn new<'a>(
        works: impl Iterator<Item = &'a Work>,
        memory: &Memory,
        pipelines: &mut Pipelines,
    ) -> Self {
        let mut plan = Self::default();
        let mut created = BTreeSet::new();
        for Work { action, origin } in works {
            let mut planner = Planner { plan: &mut plan, memory, created: &mut created, origin };
            if let Err(fault) = planner.add(action, pipelines) {
                plan.fault = Some(fault);
                break;
            }
        }
        plan
    }
}

/// Adds one piece of work to a plan.
struct Planner<'a> {
    plan: &'a mut Plan,
    memory: &'a Memory,
    /// By the plan so far.
    created: &'a mut BTreeSet<BufferId>,
    origin: &'a Origin,
}

impl Planner<'_> {
    fn add(&mut self, action: &Action, pipelines: &mut Pipelines) -> Result<(), String> {
        // Observers hear only of copies that have a cause, and an application's have no place in a shader.
        let cause = Some(Span::default());
        let command = match action {
            Action::Write { from, from_offset, to, to_offset, bytes } => {
                let staged = std::mem::take(&mut *locked(from));
                let words = &staged.words()[*from_offset as usize / 4..][..*bytes as usize / 4];
                Command::Write { buffer: self.id(to), runs: vec![(to_offset / 4, words.into())], cause: None }
            }
            Action::Copy { from, from_offset, to, to_offset, bytes } => Command::Copy {
                from: self.id(from),
                from_offset: from_offset / 4,
                to: self.id(to),
                to_offset: to_offset / 4,
                length: bytes / 4,
                cause,
            },
            Action::Clear { buffer, offset, bytes } => {
                Command::Clear { buffer: self.id(buffer), offset: offset / 4, length: bytes / 4, cause }
            }
            Action::WriteTexels { from, rows, to, size, texel_bytes } => {
                let packed = without_padding(locked(from).bytes(), *rows, *size, *texel_bytes);
                self.copy_texels(TexelSource::Bytes(packed.into()), to, *size, None)
            }
            Action::CopyTexels { from, to, size } => {
                let from = TexelSource::Place(self.texels(from));
                self.copy_texels(from, to, *size, cause)
            }
            Action::ClearTexels { to, size, texel_bytes } => {
                let bytes = RowLayout::packed(*size, *texel_bytes).end(*size, *texel_bytes);
                self.copy_texels(TexelSource::Bytes(vec![0; bytes as usize].into()), to, *size, None)
            }
            Action::Resolve { queries, range, to, offset } => {
                let buffer = self.id(to);
                self.query(Query::Resolve { queries: queries.clone(), range: range.clone() });
                Command::Write {
                    buffer,
                    runs: vec![(offset / 4, vec![0; range.len() * 2].into())],
                    cause: None,
                }
            }
            // A fault came before the step that would have created it.
            Action::Free(storage) if !self.memory.buffers.contains_key(&storage.id) => return Ok(()),
            Action::Free(storage) => Command::Free(storage.id),
            Action::Dispatch(dispatch) => return self.dispatch(dispatch, pipelines),
            Action::Timestamp { queries, index } => {
                self.query(Query::Timestamp { queries: queries.clone(), index: *index });
                return Ok(());
            }
            Action::SkippedRenderPass => {
                self.plan.skips_rendering = true;
                return Ok(());
            }
        };
        self.plan.steps.push(Step { command, origin: self.origin.clone(), call: None });
        Ok(())
    }

    fn query(&mut self, query: Query) {
        self.plan.queries.push((self.plan.steps.len(), query));
    }

    /// Creates it first, if this is its first use.
    fn id(&mut self, storage: &Storage) -> BufferId {
        let buffer = storage.id;
        if !self.memory.buffers.contains_key(&buffer) && self.created.insert(buffer) {
            storage.mark_used();
            let name = locked(&storage.label).clone();
            let info = match storage.texture {
                Some(texture) => BufferInfo::of_texture(name, texture),
                None => {
                    BufferInfo { name, ty: Type::array(Type::U32, None), bytes: storage.bytes, texture: None }
                }
            };
            let origin = Origin { kind: OriginKind::Device, ..self.origin.clone() };
            let command = Command::Create { buffer, info: Rc::new(info) };
            self.plan.steps.push(Step { command, origin, call: None });
        }
        buffer
    }

    fn copy_texels(&mut self, from: TexelSource, to: &Place, size: [u32; 3], cause: Option<Span>) -> Command {
        Command::CopyTexels(Rc::new(TexelCopy { from, to: self.texels(to), size, cause }))
    }

    fn texels(&mut self, place: &Place) -> Texels {
        match *place {
            Place::Texture { ref storage, level, origin } => {
                Texels::Texture { buffer: self.id(storage), level, origin }
            }
            Place::Buffer { ref storage, rows: Rows { offset, bytes_per_row, rows_per_image } } => {
                Texels::Rows { buffer: self.id(storage), offset, bytes_per_row, rows_per_image }
            }
        }
    }

    fn dispatch(&mut self, asked: &Dispatch, pipelines: &mut Pipelines) -> Result<(), String> {
        let origin = self.origin;
        let pipeline = pipelines
            .get(&asked.pipeline)
            .map_err(|refusal| describe(&refusal.finding, Some(&refusal.pipeline), origin))?;
        let command =
            self.launch(asked, &pipeline).map_err(|fault| describe(&fault, Some(&pipeline), origin))?;
        let call =
            Call { pipeline, pass_label: asked.pass_label.clone(), debug_groups: asked.debug_groups.clone() };
        self.plan.steps.push(Step { command, origin: origin.clone(), call: Some(call) });
        Ok(())
    }

    fn launch(&mut self, asked: &Dispatch, pipeline: &Pipeline) -> Result<Command, Finding> {
        let reflection = &pipeline.reflection;
        let entry = reflection.entries.iter().find(|entry| entry.name == pipeline.entry);
        let entry = entry.ok_or_else(|| Finding::internal("a pipeline's entry point is in its shader"))?;
        let mut bindings = Vec::new();
        for variable in entry.uses.iter().map(|&index| &reflection.resources[index]) {
            // wgpu may not count one that only dead code names. If that matters, the simulator says that it is unbound.
            if let Some(resource) = self.resource(variable, asked)? {
                bindings.push(command::Binding { slot: variable.slot, resource });
            }
        }
        let groups = match &asked.groups {
            Groups::Direct(counts) => command::Groups::Direct(*counts),
            Groups::Indirect { buffer, offset } => {
                command::Groups::Indirect { buffer: self.id(buffer), offset: *offset }
            }
        };
        Ok(Command::Dispatch(Rc::new(command::Dispatch {
            shader: pipeline.shader.clone(),
            entry: entry.name.clone(),
            name: entry.name.clone(),
            span: None,
            bindings,
            groups,
            group_size: entry.group_size,
            threads: None,
            stream: 0,
            simulated_groups: u32::MAX,
            skip_groups_word: None,
            sharing: Default::default(),
            waits_for: Vec::new(),
        })))
    }

    fn resource(
        &mut self,
        variable: &ResourceVariable,
        asked: &Dispatch,
    ) -> Result<Option<Resource>, Finding> {
        if variable.is_immediate {
            let mut words = asked.immediates.clone();
            words.resize(variable.ty.as_ref().map_or(0, |ty| ty.size().div_ceil(4) as usize), 0);
            return Ok(Some(Resource::Constants(words.into())));
        }
        let slot = variable.slot;
        let given =
            asked.bindings.iter().find(|given| given.group == slot.group && given.binding == slot.binding);
        let Some(given) = given else { return Ok(None) };
        Ok(Some(match given.resource {
            Bound::Buffer { ref storage, offset: 0, bytes } if bytes == storage.bytes => {
                Resource::Buffer(self.id(storage))
            }
            Bound::Buffer { ref storage, offset, bytes } => {
                Resource::Part { buffer: self.id(storage), offset, bytes }
            }
            Bound::Texture { ref storage, view } => Resource::Texture { buffer: self.id(storage), view },
            Bound::Sampler(sampler) => Resource::Sampler(sampler),
            Bound::Compressed(format) => {
                let message = format!(
                    "the simulator cannot read `{}`, whose format {format:?} is compressed",
                    variable.name
                );
                return Err(Finding::new(Kind::Unsimulated, variable.span, message)
                    .with_help("bind a texture of an uncompressed format"));
            }
        }))
    }
}

fn without_padding(bytes: &[u8], rows: Rows, size: [u32; 3], texel_bytes: u32) -> Vec<u8> {
    let layout = RowLayout {
        first_byte: rows.offset.into(),
        bytes_per_row: rows.bytes_per_row.into(),
        rows_per_image: rows.rows_per_image.into(),
    };
    let length = (size[0] * texel_bytes) as usize;
    layout.row_starts(size).map(|start| &bytes[start as usize..][..length]).collect::<Vec<_>>().concat()
}
