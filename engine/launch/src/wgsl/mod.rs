//! A WGSL module's launch: its buffers and dispatches, with a default for all that the file leaves out.

mod buffers;
mod defaults;
mod dispatches;
mod extent;
mod overrides;
mod rules;
mod textures;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value as Json, json};
use warpscope_base::command::{Binding, Dispatch, Groups, Resource};
use warpscope_base::driver::InputFile;
use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_base::limits::{DeviceLimits, Target, within_memory};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::reflection::{Reflection, ResourceVariable, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::source::{DataFile, FileId, Project, Span};
use warpscope_base::texture::Sampler;
use warpscope_data::Loaded;

pub use self::buffers::{Contents, Fill};
use self::dispatches::{Request, Size};
use crate::{Document, Launch, Node, linking};

const KEYS: [&str; 6] = ["buffers", "dispatches", "overrides", "limits", "subgroup_size", "repeat"];

/// A WGSL file, compiled. A launch's overrides decide its sizes, so reading one may compile it several times.
pub trait Module: Sized {
    fn compile(text: &str, overrides: BTreeMap<String, f64>) -> Result<Self, Vec<Finding>>;

    /// What a device runs.
    fn shader(&self) -> &Rc<Shader>;

    /// What the user wrote.
    fn reflection(&self) -> &Reflection;

    /// The name in [`Module::shader`] of one of the user's entry points.
    fn entry_point(&self, name: &str) -> String;

    /// Where a module that prints or asserts takes its log.
    fn log_slot(&self) -> Option<Slot>;
}

pub struct WgslLaunch<M> {
    pub module: M,
    /// Each one's id is its index.
    pub buffers: Vec<Planned>,
    pub steps: Vec<Step>,
    /// How often all the steps run.
    pub rounds: u32,
    pub subgroup_size: u32,
    pub assumptions: Vec<String>,
    /// The entries that it took for what the launch leaves out, and all its dispatches in full.
    pub defaults: Launch,
}

pub struct Planned {
    pub info: Rc<BufferInfo>,
    pub contents: Contents,
    pub file: Option<InputFile>,
    pub is_writable: bool,
    /// Its entry in the launch, or else its variable.
    pub span: Span,
}

pub struct Step {
    pub dispatch: Rc<Dispatch>,
    pub repeat: u32,
}

/// A name that dispatches bind, on its way to being a buffer, a texture or a sampler.
struct Named<'a> {
    name: String,
    /// The variables that it is bound to. None, for a buffer that only holds indirect sizes.
    variables: Vec<&'a ResourceVariable>,
    given: Option<Node<'a>>,
    made: Option<Made>,
}

enum Made {
    Buffer(BufferInfo, Contents),
    Sampler(Sampler),
}

/// What a launch's names stand for, once all are made.
#[derive(Default)]
struct Resources {
    buffers: Vec<Planned>,
    by_name: BTreeMap<String, Resource>,
}

/// What reading a launch needs everywhere, and what it notes on the way.
struct Reader<'a> {
    project: &'a Project,
    limits: DeviceLimits,
    assumptions: Vec<String>,
    defaults: Json,
    /// By the names that they fill.
    files: BTreeMap<String, InputFile>,
}

pub fn read<M: Module>(project: &Project, target: &Target) -> Result<WgslLaunch<M>, Vec<Finding>> {
    let declared = M::compile(&project.files[0].text, Default::default())?;
    let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let root = document.root();
    root.only(&[&KEYS[..], &linking::KEYS].concat())?;
    linking::read(&root)?;
    let limits = rules::limits(&root)?;
    let mut reader =
        Reader { project, limits, assumptions: Vec::new(), defaults: json!({}), files: BTreeMap::new() };
    let module = overrides::apply(&mut reader, &root, declared)?;
    rules::features(module.reflection(), target)?;

    let mut requests = dispatches::read(&mut reader, &root, module.reflection())?;
    let mut names = dispatches::names(&root, &requests, module.reflection())?;
    for named in &mut names {
        if let Some(node) = named.given.clone()
            && !buffers::leaves_members_to_guess(&node)
        {
            named.made = Some(reader.resource(named, &node)?);
        }
    }
    defaults::complete(&mut reader, &mut requests, &mut names)?;

    let resources = reader.number_resources(names)?;
    let mut steps = Vec::new();
    for request in &requests {
        let dispatch = dispatch(request, &module, &resources)?;
        rules::dispatch(request, &dispatch, &resources.buffers, &reader.limits)?;
        steps.push(Step { dispatch: Rc::new(dispatch), repeat: request.repeat });
    }
    reader.defaults["dispatches"] = requests.iter().map(Request::to_json).collect();

    let rounds = root.whole_or("repeat", 0..=u32::MAX, 1)?;
    let subgroup_size = crate::subgroup_size(&root)?;
    Ok(WgslLaunch {
        module,
        buffers: resources.buffers,
        steps,
        rounds,
        subgroup_size,
        assumptions: reader.assumptions,
        defaults: Launch::from_json(reader.defaults),
    })
}

fn moved_to(span: Span, mut finding: Finding) -> Finding {
    finding.span = Some(span);
    finding
}

impl Named<'_> {
    fn span(&self) -> Span {
        let declared = || self.variables.first().map_or(Span::default(), |variable| variable.span);
        self.given.as_ref().map_or_else(declared, Node::span)
    }

    fn kind(&self) -> SlotKind {
        // A storage texture says the most, since it names the format.
        let storage = self
            .variables
            .iter()
            .find(|variable| matches!(variable.slot.kind, SlotKind::StorageTexture { .. }));
        storage
            .or(self.variables.first())
            .map_or(SlotKind::Storage { writable: false }, |variable| variable.slot.kind)
    }

    /// That of a buffer's first variable.
    fn ty(&self) -> Option<&Type> {
        self.variables.first()?.ty.as_ref()
    }

    fn is_writable(&self) -> bool {
        self.variables.iter().any(|variable| variable.slot.kind.is_writable())
    }

    fn info(&self) -> Option<&BufferInfo> {
        if let Some(Made::Buffer(info, _)) = &self.made { Some(info) } else { None }
    }
}

impl Reader<'_> {
    fn resource(&mut self, named: &Named, node: &Node) -> Result<Made, Finding> {
        match named.kind() {
            SlotKind::Uniform | SlotKind::Storage { .. } => buffers::read(self, named, node),
            SlotKind::Texture { .. } | SlotKind::StorageTexture { .. } => textures::read(self, named, node),
            SlotKind::Sampler { comparison } => textures::sampler(node, comparison).map(Made::Sampler),
        }
    }

    /// Takes a default, in the form that a launch file would give it.
    fn assume(&mut self, named: &Named, entry: Json, sentence: String) -> Result<Made, Finding> {
        let text = json!({ &named.name: entry }).to_string();
        let document = Document::parse(&text, FileId::LAUNCH)?;
        // The text is ours, so a refusal points at the variable instead.
        let made = self.resource(named, &document.root().members()?[0]);
        let made = made.map_err(|finding| moved_to(named.span(), finding))?;
        self.defaults["buffers"][&named.name] = entry;
        self.assumptions.push(sentence);
        Ok(made)
    }

    /// Reads the file that a `file` key names, for `name`. It also gives the bytes that the file fills.
    fn load(
        &mut self,
        name: &str,
        key: &Node,
        read: impl FnOnce(&DataFile) -> Result<Loaded, warpscope_data::Error>,
    ) -> Result<(Loaded, u64), Finding> {
        let wanted = key.text()?;
        let files = &self.project.data;
        let Some(file) = files.iter().find(|file| file.name == wanted) else {
            return Err(key.unknown("file", &wanted, files.iter().map(|file| file.name.as_str())));
        };
        let loaded = read(file).map_err(|error| key.error(format!("`{wanted}`: {error}")))?;
        let input = loaded.origin(file);
        self.assumptions.extend(input.notes.iter().cloned());
        self.files.insert(name.into(), input);
        // Raw bytes have no shape, and their own number counts.
        let bytes = if loaded.shape.is_empty() { file.bytes.len() } else { loaded.words.len() * 4 };
        Ok((loaded, bytes as u64))
    }

    /// Gives each buffer and texture its id, and refuses them if together they are too large.
    fn number_resources(&mut self, names: Vec<Named>) -> Result<Resources, Finding> {
        let mut resources = Resources::default();
        let mut total_bytes = 0;
        for named in names {
            let span = named.span();
            let is_writable = named.is_writable();
            let resource = match named.made {
                Some(Made::Buffer(info, contents)) => {
                    total_bytes += u64::from(info.bytes);
                    within_memory(&info.name, total_bytes, Some(span))?;
                    let id = BufferId(resources.buffers.len() as u64);
                    let file = self.files.remove(&named.name);
                    resources.buffers.push(Planned {
                        info: Rc::new(info),
                        contents,
                        file,
                        is_writable,
                        span,
                    });
                    Resource::Buffer(id)
                }
                Some(Made::Sampler(sampler)) => Resource::Sampler(sampler),
                // No dispatch binds it, and the launch gives only some of its members.
                None => continue,
            };
            resources.by_name.insert(named.name, resource);
        }
        Ok(resources)
    }
}

fn dispatch(request: &Request, module: &impl Module, resources: &Resources) -> Result<Dispatch, Finding> {
    let resource = |name: &str| {
        resources
            .by_name
            .get(name)
            .cloned()
            .ok_or_else(|| Finding::internal("every bound name has a resource"))
    };

    let mut bindings = Vec::new();
    for bound in &request.bound {
        let resource = match (resource(&bound.name)?, bound.variable.slot.kind) {
            (Resource::Buffer(buffer), SlotKind::Texture { .. } | SlotKind::StorageTexture { .. }) => {
                Resource::Texture { buffer, level: bound.level }
            }
            (resource, _) => resource,
        };
        bindings.push(Binding { slot: bound.variable.slot, resource });
    }
    if let Some(slot) = module.log_slot() {
        // The log's buffer comes after all the launch's own.
        bindings.push(Binding { slot, resource: Resource::Buffer(BufferId(resources.buffers.len() as u64)) });
    }

    let groups = match &request.size {
        Size::Groups(groups) => Groups::Direct(*groups),
        Size::Indirect { name, offset } => match resource(name)?.buffer() {
            Some(buffer) => Groups::Indirect { buffer, offset: *offset },
            // The launch names a sampler.
            None => Groups::Direct([1; 3]),
        },
        Size::Open => return Err(Finding::internal("the defaults give every dispatch a size")),
    };
    Ok(Dispatch {
        shader: module.shader().clone(),
        entry: module.entry_point(&request.entry.name),
        name: request.entry.name.clone(),
        span: Some(request.span),
        bindings,
        groups,
        group_size: request.entry.group_size,
        threads: None,
        stream: 0,
        simulated_groups: 0,
        skip_groups_word: None,
        packed: Vec::new(),
    })
}
