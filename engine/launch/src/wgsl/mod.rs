//! A WGSL program's launch: its modules, buffers and steps, with a guess for all that the file leaves out.

mod bindings;
mod buffers;
mod captured;
mod completion;
mod guess;
mod limits;
mod modules;
mod names;
mod overrides;
mod patches;
mod places;
mod plan;
mod play;
mod rules;
mod steps;
mod texel_copies;
mod textures;
mod transfers;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use serde_json::{Map, Value as Json, json};
use warpscope_base::command::{Command, Dispatch, Resource};
use warpscope_base::driver::InputFile;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::memory::BufferInfo;
use warpscope_base::reflection::{Entry, ResourceVariable, SlotKind};
use warpscope_base::source::{DataFile, FileId, Project, Sources, Span};
use warpscope_data::Loaded;

pub use self::buffers::{Contents, Fill};
pub use self::captured::Capture;
use self::completion::Completed;
use self::guess::Caution;
pub use self::guess::{Guessed, GuessedVariable, Overrun, Reached, Trial};
use self::limits::Limits;
use self::modules::Modules;
pub use self::modules::{Module, Usage};
use self::names::{Made, Named, Names};
pub use self::patches::{Area, Patch};
pub use self::play::{Feed, Input, Place, Play};
use crate::{Document, Launch, Node, linking};

const KEYS: [&str; 6] = ["buffers", "dispatches", "overrides", "limits", "subgroup_size", "repeat"];

/// How often a guess is tried, at most. One correction may bring the need for another to light.
const MOST_TRIALS: usize = 6;

/// Names that a misspelt one is held against. A capture may have thousands of both.
const MOST_SUGGESTED: usize = 256;

pub struct WgslLaunch<M> {
    /// The main file.
    pub module: Rc<M>,
    /// That one first, and then each other file, set of defines or set of overrides that a step runs.
    pub modules: Vec<Rc<M>>,
    /// The entry points of them all, each once, by the names that dispatches give them.
    pub kernels: Vec<(String, Span)>,
    /// Each one's id is its index.
    pub buffers: Vec<Planned>,
    pub steps: Vec<Step<M>>,
    /// How often all the steps run in a frame.
    pub rounds: u32,
    pub play: Play,
    pub subgroup_size: u32,
    pub warnings: Vec<Finding>,
    pub assumptions: Vec<String>,
    /// The entries that it took for what the launch leaves out, and all its steps in full.
    pub defaults: Launch,
    /// Those that the launch itself raises, by WebGPU's names.
    pub limits: Map<String, Json>,
    pub capture: Option<Capture>,
}

pub struct Planned {
    pub info: Rc<BufferInfo>,
    pub label: Option<String>,
    pub contents: Contents,
    pub file: Option<InputFile>,
    pub is_writable: bool,
    /// Its entry in the launch, or else its variable.
    pub span: Span,
}

pub struct Step<M> {
    pub work: Work<M>,
    pub repeat: u32,
    /// Only the first frame runs it.
    pub is_once: bool,
    /// A copy or a clear that follows each repetition.
    pub then: Option<Command>,
    /// What a GPU left after it.
    pub results: Vec<Patch>,
    pub caption: Caption,
}

/// What a launch says about a step, beside its work.
#[derive(Clone)]
pub struct Caption {
    /// Its text, or where the launch lists no steps, its entry point.
    pub span: Span,
    pub label: Option<String>,
    pub debug_groups: Vec<String>,
    /// What a capture does not have of its inputs.
    pub lacks: Option<String>,
}

pub enum Work<M> {
    Dispatch(PlannedDispatch<M>),
    /// A copy or a clear.
    Transfer(Command),
    Upload(Patch),
    /// A capture's step that cannot run. Its results are written in its place.
    Skipped(Skipped),
}

pub struct Skipped {
    pub is_dispatch: bool,
    /// A dispatch's module, if the project has it.
    pub file: Option<FileId>,
    pub refusal: Finding,
}

pub struct PlannedDispatch<M> {
    pub module: Rc<M>,
    pub file: FileId,
    pub dispatch: Rc<Dispatch>,
    pub guessed: Guessed,
}

impl<M> WgslLaunch<M> {
    pub fn dispatches(&self) -> impl Iterator<Item = &PlannedDispatch<M>> {
        self.steps.iter().filter_map(Step::dispatch)
    }

    /// The steps that users count as dispatches: with those that are skipped.
    pub fn listed_dispatches(&self) -> impl Iterator<Item = &Step<M>> {
        self.steps.iter().filter(|step| step.is_listed_dispatch())
    }

    /// One of those, with its index among all the steps.
    pub fn listed_dispatch(&self, index: u32) -> Result<(usize, &Step<M>), Finding> {
        let mut listed = self.steps.iter().enumerate().filter(|(_, step)| step.is_listed_dispatch());
        listed.nth(index as usize).ok_or_else(|| {
            let (number, count) = (u64::from(index) + 1, self.listed_dispatches().count());
            Finding::new(
                Kind::LaunchError,
                None,
                format!("there is no dispatch {number}: the launch has {count}"),
            )
        })
    }

    /// The ranges of its buffer that a patch's bytes fill, in order.
    pub fn ranges_of(&self, patch: &Patch) -> Vec<Range<u32>> {
        patch.ranges(self.buffers[patch.buffer.0 as usize].info.texture.as_ref())
    }
}

impl<M: Module> PlannedDispatch<M> {
    pub fn entry(&self) -> Option<&Entry> {
        self.module.reflection().entries.iter().find(|entry| entry.name == self.dispatch.entry)
    }

    /// Each that its entry point uses, with what is bound to it.
    pub fn variables(&self) -> impl Iterator<Item = (&ResourceVariable, &Resource)> {
        let used = self.entry().into_iter().flat_map(|entry| &entry.uses);
        used.filter_map(|&index| {
            let variable = self.module.reflection().resources.get(index)?;
            let binding = self.dispatch.bindings.iter().find(|binding| binding.slot == variable.slot)?;
            Some((variable, &binding.resource))
        })
    }
}

impl<M> Step<M> {
    pub fn dispatch(&self) -> Option<&PlannedDispatch<M>> {
        match &self.work {
            Work::Dispatch(planned) => Some(planned),
            Work::Transfer(_) | Work::Upload(_) | Work::Skipped(_) => None,
        }
    }

    pub fn is_listed_dispatch(&self) -> bool {
        matches!(self.work, Work::Dispatch(_) | Work::Skipped(Skipped { is_dispatch: true, .. }))
    }

    /// Its own, or else its kernel's name.
    pub fn label(&self) -> &str {
        let kernel = self.dispatch().map(|planned| planned.dispatch.name.as_str());
        self.caption.label.as_deref().or(kernel).unwrap_or("skipped")
    }
}

/// What reading a launch needs everywhere, and what it notes on the way.
struct Reader<'a> {
    /// The project's, by name.
    data: BTreeMap<&'a str, &'a DataFile>,
    limits: Limits,
    caution: Caution,
    assumptions: Vec<String>,
    defaults: Json,
    /// By the names that they fill.
    files: BTreeMap<String, InputFile>,
}

/// `try_out` simulates the start of a launch whose sizes are guessed. `admit` refuses a capture's dispatch that
/// the device cannot run, which is then skipped.
pub fn read<M: Module>(
    project: &Project,
    target: &Target,
    mut try_out: impl FnMut(&Rc<WgslLaunch<M>>) -> Trial,
    admit: impl Fn(&Dispatch) -> Result<(), Finding>,
) -> Result<Rc<WgslLaunch<M>>, Vec<Finding>> {
    let given = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let sources = Sources::new(project);
    let root = given.root();
    if let Some(header) = root.get("capture") {
        let reader = Reader::new(project, Limits::read(&root, target)?);
        return captured::read(reader, &sources, &root, &header, admit).map(Rc::new);
    }
    root.only(&[&KEYS[..], &play::KEYS, &linking::KEYS].concat())?;
    let completed = Completed::of::<M>(&sources, &root)?;
    let document = completed.as_ref().map(|completed| completed.document(&given));
    let root = document.as_ref().unwrap_or(&given).root();
    let listed = steps::list(&root)?;
    let modules = Modules::<M>::compile(&sources, &root, listed.as_deref(), &Limits::read(&root, target)?)?;

    let reader = |caution| {
        Ok::<_, Finding>(Reader {
            caution,
            assumptions: completed.as_ref().map_or(Vec::new(), |completed| completed.assumptions.clone()),
            defaults: completed.as_ref().map_or(json!({}), Completed::defaults),
            ..Reader::new(project, Limits::read(&root, target)?)
        })
    };
    if modules.has_nothing_to_run() {
        let mut launch =
            plan::assemble(&mut reader(Caution::None)?, &root, &modules, &[], &Names::default())?;
        launch.warnings.push(nothing_ran());
        return Ok(Rc::new(launch));
    }

    let mut attempt =
        |caution| read_and_try(reader(caution)?, &root, listed.as_deref(), &modules, &mut try_out);
    let (launch, trial) = attempt(Caution::None)?;
    let Some(caution) = trial.remedy() else { return Ok(launch) };
    // Duller values are worth having only if they cure it.
    let (duller, second_trial) = attempt(caution)?;
    Ok(if second_trial.shows_cure(caution) { duller } else { launch })
}

/// With its guessed sizes corrected, and its last trial.
fn read_and_try<'a, M: Module>(
    mut reader: Reader,
    root: &Node<'a>,
    listed: Option<&[Node]>,
    modules: &'a Modules<M>,
    try_out: &mut impl FnMut(&Rc<WgslLaunch<M>>) -> Trial,
) -> Result<(Rc<WgslLaunch<M>>, Trial), Finding> {
    let mut steps = steps::read(&mut reader, listed, modules)?;
    let mut names = Names::collect(&mut reader, root, &steps, &modules.reflections())?;
    for named in names.iter_mut() {
        if let Some(node) = named.given.clone()
            && !buffers::leaves_members_to_guess(&node)
        {
            named.made = Some(reader.resource(named, &node)?);
        }
    }
    guess::complete(&mut reader, &mut steps, &mut names)?;

    let mut trials = 0;
    loop {
        let launch = Rc::new(plan::assemble(&mut reader, root, modules, &steps, &names)?);
        let trial = if guess::is_worth_trying(&launch) { try_out(&launch) } else { Trial::default() };
        trials += 1;
        let is_last = trial.overruns.is_empty() || trials == MOST_TRIALS;
        if is_last || !guess::correct(&mut reader, &mut steps, &mut names, &launch, &trial.overruns)? {
            return Ok((launch, trial));
        }
    }
}

fn nothing_ran() -> Finding {
    Finding::new(Kind::NotRun, Span::default(), "the shader has no compute entry point, so nothing ran")
        .with_help("mark a function with `@compute @workgroup_size(64)`; vertex and fragment functions do not run here")
}

fn moved_to(span: Span, mut finding: Finding) -> Finding {
    finding.span = Some(span);
    finding
}

impl<'a> Reader<'a> {
    fn new(project: &'a Project, limits: Limits) -> Self {
        Self {
            // Of two that have one name, the first.
            data: project.data.iter().rev().map(|file| (file.name.as_str(), file)).collect(),
            limits,
            caution: Caution::None,
            assumptions: Vec::new(),
            defaults: json!({}),
            files: BTreeMap::new(),
        }
    }

    /// The one that a `file` key names.
    fn file(&self, key: &Node) -> Result<&'a DataFile, Finding> {
        let wanted = key.text()?;
        let found = self.data.get(wanted.as_str()).copied();
        found.ok_or_else(|| key.unknown("file", &wanted, self.data.keys().copied().take(MOST_SUGGESTED)))
    }

    fn resource(&mut self, named: &Named, node: &Node) -> Result<Made, Finding> {
        match named.kind() {
            SlotKind::Uniform | SlotKind::Storage { .. } => buffers::read(self, named, node),
            SlotKind::Texture { .. } | SlotKind::StorageTexture { .. } => textures::read(self, named, node),
            SlotKind::Sampler { comparison } => textures::sampler(node, comparison).map(Made::Sampler),
        }
    }

    /// Each once, though many steps may have taken it.
    fn distinct_assumptions(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        self.assumptions.iter().filter(|sentence| seen.insert(*sentence)).cloned().collect()
    }

    /// Reads the file that a `file` key names, for `name`. It also gives the bytes that the file fills.
    fn load(
        &mut self,
        name: &str,
        key: &Node,
        read: impl FnOnce(&DataFile) -> Result<Loaded, warpscope_data::Error>,
    ) -> Result<(Loaded, u64), Finding> {
        let file = self.file(key)?;
        let loaded = read(file).map_err(|error| key.error(format!("`{}`: {error}", file.name)))?;
        let input = loaded.origin(file);
        self.assumptions.extend(input.notes.iter().cloned());
        self.files.insert(name.into(), input);
        // Raw bytes have no shape, and their own number counts.
        let bytes = if loaded.shape.is_empty() { file.bytes.len() } else { loaded.words.len() * 4 };
        Ok((loaded, bytes as u64))
    }
}
