//! Reads a launch that is a capture. Nothing is guessed, and a step that cannot run is skipped, with its reason.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::memory::BufferId;
use warpscope_base::source::{FileId, Sources};
use warpscope_base::words::count;

use super::modules::{Modules, Uncompiled};
use super::names::Named;
use super::plan::{self, Resources};
use super::steps::{self, Job, Listed, Request, Size};
use super::{Module, Node, Planned, Play, Reader, Skipped, Step, WgslLaunch, Work, rules};
use crate::Launch;
use crate::capture::text_hash;

const KEYS: [&str; 5] = ["capture", "buffers", "dispatches", "limits", "subgroup_size"];
/// Reasons for skipping a step that become findings. The list of dispatches has each one's.
const MOST_REFUSALS: usize = 100;

/// What a capture says of itself.
pub struct Capture {
    pub adapter: Option<String>,
    /// What it lacks, a sentence each.
    pub notes: Vec<String>,
    /// The files that are no longer as they were captured, with the hash of what was.
    pub edited: BTreeMap<FileId, u32>,
}

/// `admit` refuses a dispatch that the device cannot run.
pub(super) fn read<M: Module>(
    mut reader: Reader,
    sources: &Sources,
    root: &Node,
    header: &Node,
    admit: impl Fn(&Dispatch) -> Result<(), Finding>,
) -> Result<WgslLaunch<M>, Vec<Finding>> {
    root.only(&KEYS)?;
    let capture = read_header(header, sources)?;
    let nodes = steps::list(root)?.unwrap_or_default();
    let (modules, uncompiled) = Modules::<M>::compile_each(sources, root, &nodes, &reader.limits)?;
    let resources = read_resources(&mut reader, root)?;

    let mut planner =
        Planner { reader, modules: &modules, uncompiled, resources, steps: Vec::new(), refusals: Vec::new() };
    for (index, node) in nodes.iter().enumerate() {
        planner.add(index, node, &admit)?;
    }
    let Planner { reader, resources, steps, refusals, .. } = planner;
    let mut buffers = resources.into_buffers();
    describe_buffers(&mut buffers, &steps);

    let mut assumptions = capture.notes.clone();
    assumptions.extend(reader.distinct_assumptions());
    assumptions.extend(reader.limits.assumptions());
    let skipped = steps.iter().filter(|step| matches!(step.work, Work::Skipped(_))).count();
    if skipped > 0 {
        assumptions.push(format!("It skips {} that cannot run.", count(skipped as u64, "step")));
    }
    Ok(WgslLaunch {
        module: modules.main.module.clone(),
        modules: modules.distinct.iter().map(|variant| variant.module.clone()).collect(),
        kernels: modules.kernels(),
        buffers,
        steps,
        rounds: 1,
        play: Play::STILL,
        subgroup_size: crate::subgroup_size(root)?,
        warnings: [distinct(refusals), reader.limits.warnings()].concat(),
        assumptions,
        defaults: Launch::default(),
        limits: reader.limits.raised_by_launch(),
        capture: Some(capture),
    })
}

fn read_header(header: &Node, sources: &Sources) -> Result<Capture, Finding> {
    header.only(&["adapter", "modules", "notes"])?;
    let mut hashes = BTreeMap::new();
    for module in header.members_of("modules")? {
        hashes.insert(module.key().to_owned(), module.whole(0..=u32::MAX)?);
    }
    let mut edited = BTreeMap::new();
    for (id, file) in sources.files() {
        if let Some(&hash) = hashes.get(&file.name)
            && hash != text_hash(&file.text)
        {
            edited.insert(id, hash);
        }
    }
    Ok(Capture { adapter: header.text_of("adapter")?, notes: header.texts_of("notes")?, edited })
}

/// One that Warpscope cannot make, such as a compressed texture, stops only the steps that use it.
fn read_resources(reader: &mut Reader, root: &Node) -> Result<Resources, Finding> {
    let mut resources = Resources::default();
    for node in root.members_of("buffers")? {
        let named = Named::of_entry(&node);
        match reader.resource(&named, &node) {
            Ok(made) => resources.add(reader, &named, &made)?,
            Err(limit) if limit.kind == Kind::Limit => return Err(limit),
            Err(refusal) => resources.refuse(&named.name, refusal),
        }
    }
    Ok(resources)
}

struct Planner<'a, M> {
    reader: Reader<'a>,
    modules: &'a Modules<M>,
    /// By the index of the step.
    uncompiled: BTreeMap<usize, Uncompiled>,
    resources: Resources,
    steps: Vec<Step<M>>,
    refusals: Vec<Finding>,
}

impl<M: Module> Planner<'_, M> {
    fn add(
        &mut self,
        index: usize,
        node: &Node,
        admit: &impl Fn(&Dispatch) -> Result<(), Finding>,
    ) -> Result<(), Finding> {
        let listed = steps::read_shared(&self.reader, node, ())?;
        let variant = self.modules.by_step[index].as_deref();
        let work = match self.uncompiled.remove(&index) {
            Some(Uncompiled { file, findings }) => self.skip(node, file, findings)?,
            None => match self.work(index, node, admit) {
                Ok(work) => work,
                Err(refusal) => self.skip(node, variant.map(|variant| variant.file), vec![refusal])?,
            },
        };
        self.push(&listed, work);
        Ok(())
    }

    fn work(
        &mut self,
        index: usize,
        node: &Node,
        admit: &impl Fn(&Dispatch) -> Result<(), Finding>,
    ) -> Result<Work<M>, Finding> {
        let variant = self.modules.by_step[index].as_deref();
        let mut job = steps::read_job(&mut self.reader, node, variant, self.modules)?;
        if let Job::Dispatch(request) = &mut job {
            request.give_immediates(Vec::new());
            refuse_guesses(request)?;
        }
        let work =
            plan::work(&mut self.reader, &job, variant.unwrap_or(&self.modules.main), &self.resources)?;
        if let Work::Dispatch(planned) = &work {
            admit(&planned.dispatch)?;
        }
        Ok(work)
    }

    fn skip(
        &mut self,
        node: &Node,
        file: Option<FileId>,
        mut findings: Vec<Finding>,
    ) -> Result<Work<M>, Finding> {
        findings.retain(Finding::is_error);
        let refusal = findings.first().ok_or_else(|| Finding::internal("a refusal has an error"))?.clone();
        self.refusals.extend(findings);
        Ok(Work::Skipped(Skipped { is_dispatch: steps::is_dispatch(node), file, refusal }))
    }

    fn push(&mut self, listed: &Listed<()>, work: Work<M>) {
        let mut results = Vec::new();
        for given in &listed.results {
            match given.fit(&self.resources) {
                Ok(patch) => results.push(patch),
                Err(refusal) => self.refusals.push(refusal),
            }
        }
        plan::push(&mut self.steps, listed, work, results);
    }
}

fn refuse_guesses(request: &Request) -> Result<(), Finding> {
    let refuse = |message: String| Err(Finding::new(Kind::LaunchError, request.span, message));
    if let Size::Open = request.size {
        return refuse("a capture's dispatch needs `workgroups` or `indirect`".into());
    }
    if let Some(name) = request.guessed_overrides.first() {
        return refuse(format!("the override `{name}` has no value"));
    }
    let Some(unbound) = request.bound.iter().find(|bound| !bound.is_given) else { return Ok(()) };
    let variable = unbound.variable;
    let slot = format!("{}:{}", variable.slot.group, variable.slot.binding);
    let message = format!("`{}` uses `{}`, and nothing is bound to it", request.name, variable.name);
    Err(Finding::new(Kind::LaunchError, variable.span, message)
        .with_help(format!("name a buffer under `{slot}` in the dispatch's `bind`")))
}

/// Many steps may be skipped for one reason.
fn distinct(mut refusals: Vec<Finding>) -> Vec<Finding> {
    let mut seen = BTreeSet::new();
    refusals.retain(|refusal| seen.insert((refusal.span, refusal.message.clone())));
    refusals.truncate(MOST_REFUSALS);
    refusals
}

/// Says which buffers are written, and gives each the type of what was last put in it, or else of its first reader.
fn describe_buffers<M: Module>(buffers: &mut [Planned], steps: &[Step<M>]) {
    let mut types: BTreeMap<BufferId, &Type> = BTreeMap::new();
    let mut written = BTreeSet::new();
    for step in steps {
        match &step.work {
            Work::Dispatch(planned) => {
                written.extend(planned.dispatch.written_buffers());
                for (variable, resource) in planned.variables() {
                    let Some((buffer, ty)) = resource.buffer().zip(variable.ty.as_ref()) else { continue };
                    let offset = if let Resource::Part { offset, .. } = resource { *offset } else { 0 };
                    let has_claim = variable.slot.kind.is_writable() || !types.contains_key(&buffer);
                    if has_claim && tiles(ty, offset) {
                        types.insert(buffer, ty);
                    }
                }
            }
            Work::Transfer(command) => {
                written.extend(command.written_buffers());
                if let Command::Copy { from, from_offset, to, to_offset, .. } = command
                    && let Some(&ty) = types.get(from)
                    && tiles(ty, from_offset.abs_diff(*to_offset) * 4)
                {
                    types.insert(*to, ty);
                }
            }
            Work::Skipped(_) => written.extend(step.results.iter().map(|patch| patch.buffer)),
            Work::Upload(_) => {}
        }
    }

    for (id, planned) in (0..).map(BufferId).zip(buffers) {
        planned.is_writable = written.contains(&id);
        if let Some(&ty) = types.get(&id)
            && rules::least_bytes(ty) <= planned.info.bytes
        {
            Rc::make_mut(&mut planned.info).ty = ty.clone();
        }
    }
}

/// Whether a type that starts at a byte also describes the buffer from its start.
fn tiles(ty: &Type, offset: u32) -> bool {
    offset == 0 || matches!(ty.runtime_array(), Some((0, _, stride)) if offset.is_multiple_of(stride))
}
