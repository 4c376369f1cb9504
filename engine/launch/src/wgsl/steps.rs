//! The steps that a launch asks for: dispatches, copies, clears and uploads.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value as Json, json};
use warpscope_base::command::{Binding, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable};
use warpscope_base::source::Span;

use super::modules::{Modules, Variant};
use super::patches::{self, GivenPatch};
use super::places::{BINDING_KEYS, Place};
use super::texel_copies::TexelTransfer;
use super::transfers::{self, Transfer};
use super::{Caption, Module, Node, Reader, buffers, overrides};

/// Longer runs use `repeat`.
const MOST_STEPS: usize = 65_536;

const DISPATCH_KEYS: [&str; 9] =
    ["entry", "workgroups", "indirect", "bind", "module", "overrides", "defines", "then", "immediates"];
/// What any step may have.
pub(super) const SHARED_KEYS: [&str; 6] = ["repeat", "once", "label", "debug_groups", "results", "lacks"];

pub(super) struct Listed<J> {
    pub job: J,
    pub repeat: u32,
    pub is_once: bool,
    /// It is the `then` of the step before it.
    pub is_follower: bool,
    pub results: Vec<GivenPatch>,
    pub caption: Caption,
    /// Its own text in the launch, with the guesses at its overrides.
    given: Json,
}

pub(super) enum Job<'a> {
    Dispatch(Request<'a>),
    Transfer(Transfer),
    Texels(TexelTransfer),
    Upload(GivenPatch),
}

pub(super) struct Request<'a> {
    pub module: &'a dyn Module,
    pub entry: &'a Entry,
    /// What reports call it.
    pub name: String,
    pub size: Size,
    /// Each variable that the entry point uses.
    pub bound: Vec<Bound<'a>>,
    /// Where the step itself gives them. Their variable is then not among the others.
    pub immediates: Option<Binding>,
    /// No other step has the same.
    pub span: Span,
    /// Those that the entry point uses.
    pub guessed_overrides: Vec<String>,
}

pub(super) enum Size {
    Groups([u32; 3]),
    Indirect(Place),
    /// With the index of the assumption that says so.
    Guessed {
        groups: [u32; 3],
        sentence: usize,
    },
    /// Yet to be guessed.
    Open,
}

/// A variable, and what is bound to it.
pub(super) struct Bound<'a> {
    pub variable: &'a ResourceVariable,
    pub place: Place,
    /// The step names the place. Otherwise it is what has the variable's name.
    pub is_given: bool,
}

impl Request<'_> {
    /// Those that are left out are zero. It ignores them if it uses none, or has its own already.
    pub fn give_immediates(&mut self, mut words: Vec<u32>) {
        let Some(index) = self.bound.iter().position(|bound| bound.variable.is_immediate) else { return };
        let variable = self.bound.remove(index).variable;
        words.resize(variable.ty.as_ref().map_or(0, |ty| ty.size().div_ceil(4)) as usize, 0);
        self.immediates =
            Some(Binding { slot: variable.slot, resource: Resource::Constants(Rc::from(words)) });
    }
}

impl Listed<Job<'_>> {
    pub fn to_json(&self) -> Json {
        let mut json = self.given.clone();
        if let Job::Dispatch(request) = &self.job {
            json["entry"] = request.entry.name.as_str().into();
            if let Size::Groups(groups) | Size::Guessed { groups, .. } = request.size {
                json["workgroups"] = json!(groups);
            }
        }
        json
    }
}

pub(super) fn is_dispatch(step: &Node) -> bool {
    !transfers::is_transfer(step) && step.get("write").is_none()
}

/// Each dispatch's `then` comes after it. `None` where the launch lists none.
pub(super) fn list<'a>(root: &Node<'a>) -> Result<Option<Vec<Node<'a>>>, Finding> {
    let Some(list) = root.get("dispatches") else { return Ok(None) };
    let count = list.value.items().count();
    if count > MOST_STEPS {
        let message = format!("the launch lists {count} steps; the limit is {MOST_STEPS}");
        return Err(Finding::new(Kind::Limit, list.span(), message)
            .with_help("use `repeat`, on a dispatch or the launch"));
    }
    let mut steps = Vec::new();
    for step in list.items() {
        if is_dispatch(&step) {
            step.only(&[&DISPATCH_KEYS[..], &SHARED_KEYS, &transfers::KEYS, &["write"]].concat())?;
        }
        let follower = step.get("then");
        if let Some(follower) = &follower {
            follower.only(&transfers::KEYS)?;
            if !transfers::is_transfer(follower) {
                return Err(follower.expected("a copy or a clear"));
            }
        }
        steps.push(step);
        steps.extend(follower);
    }
    Ok(Some(steps))
}

pub(super) fn read<'a, M: Module>(
    reader: &mut Reader,
    listed: Option<&[Node]>,
    modules: &'a Modules<M>,
) -> Result<Vec<Listed<Job<'a>>>, Finding> {
    // Where all steps run one module, its guesses are the launch's own.
    let is_one_module = modules.distinct.len() == 1;
    if is_one_module {
        add_guessed_overrides(&mut reader.defaults, &modules.main);
    }
    let Some(listed) = listed else { return each_entry_point(reader, modules) };

    let mut steps = Vec::new();
    for (node, variant) in listed.iter().zip(&modules.by_step) {
        let job = read_job(reader, node, variant.as_deref(), modules)?;
        let mut given = node.value.tree();
        if !is_one_module && let Some(variant) = variant {
            add_guessed_overrides(&mut given, variant);
        }
        steps.push(Listed { given, ..read_shared(reader, node, job)? });
    }
    Ok(steps)
}

/// `variant` is a dispatch's module.
pub(super) fn read_job<'a, M: Module>(
    reader: &mut Reader,
    step: &Node,
    variant: Option<&'a Variant<M>>,
    modules: &Modules<M>,
) -> Result<Job<'a>, Finding> {
    if let Some(variant) = variant {
        return read_dispatch(reader, step, variant, modules).map(Job::Dispatch);
    }
    let Some(write) = step.get("write") else { return transfers::read(step) };
    step.only(&[&["write"][..], &SHARED_KEYS].concat())?;
    patches::read(reader, &write).map(Job::Upload)
}

/// What any step may have, around its job.
pub(super) fn read_shared<J>(reader: &Reader, step: &Node, job: J) -> Result<Listed<J>, Finding> {
    let results = step.get("results");
    let results = results.iter().flat_map(Node::items).map(|result| patches::read(reader, &result));
    Ok(Listed {
        job,
        repeat: step.whole_or("repeat", 0..=u32::MAX, 1)?,
        is_once: step.get("once").map_or(Ok(false), |once| once.parse())?,
        is_follower: step.key() == "then",
        results: results.collect::<Result<_, _>>()?,
        caption: Caption {
            span: step.span(),
            label: step.text_of("label")?,
            debug_groups: step.texts_of("debug_groups")?,
            lacks: step.text_of("lacks")?,
        },
        given: json!({}),
    })
}

fn add_guessed_overrides<M: Module>(owner: &mut Json, variant: &Variant<M>) {
    for (name, value) in overrides::guessed_values(variant) {
        owner["overrides"][name] = value;
    }
}

fn each_entry_point<'a, M: Module>(
    reader: &mut Reader,
    modules: &'a Modules<M>,
) -> Result<Vec<Listed<Job<'a>>>, Finding> {
    let entries = &modules.main.module.reflection().entries;
    let mut steps = Vec::new();
    for entry in entries {
        let job = Job::Dispatch(request(reader, entry, &modules.main, modules)?);
        steps.push(Listed {
            job,
            repeat: 1,
            is_once: false,
            is_follower: false,
            results: Vec::new(),
            caption: Caption { span: entry.span, label: None, debug_groups: Vec::new(), lacks: None },
            given: json!({}),
        });
    }
    if entries.len() > 1 {
        let sentence = "No dispatches are listed: each entry point runs once, in the source's order.";
        reader.assumptions.push(sentence.into());
    }
    Ok(steps)
}

/// With each variable bound to what has its name, and its size left open.
fn request<'a, M: Module>(
    reader: &mut Reader,
    entry: &'a Entry,
    variant: &'a Variant<M>,
    modules: &Modules<M>,
) -> Result<Request<'a>, Finding> {
    let mut guessed_overrides = Vec::new();
    if !variant.guessed.is_empty() {
        let used = variant.module.usage(entry).overrides;
        for (name, value) in
            overrides::guessed_values(variant).into_iter().filter(|(name, _)| used.contains(name))
        {
            reader.assumptions.push(format!("The override `{name}` has no value: took {value}."));
            guessed_overrides.push(name);
        }
    }

    let resources = &variant.module.reflection().resources;
    let variables = entry.uses.iter().filter_map(|&index| resources.get(index));
    let bound = variables.map(|variable| Bound {
        variable,
        place: Place::whole(variable.name.clone(), variable.span),
        is_given: false,
    });
    Ok(Request {
        module: &*variant.module,
        entry,
        name: modules.kernel_name(variant.file, &entry.name)?,
        size: Size::Open,
        bound: bound.collect(),
        immediates: None,
        span: entry.span,
        guessed_overrides,
    })
}

fn read_dispatch<'a, M: Module>(
    reader: &mut Reader,
    node: &Node,
    variant: &'a Variant<M>,
    modules: &Modules<M>,
) -> Result<Request<'a>, Finding> {
    let module = variant.module.reflection();
    let entry = read_entry_point(reader, node, module)?;
    let mut request =
        Request { size: read_size(node)?, span: node.span(), ..request(reader, entry, variant, modules)? };

    let mut by_name = BTreeMap::new();
    let mut by_slot = BTreeMap::new();
    for bind in node.members_of("bind")? {
        if let Some(slot) = slot_named(bind.key()) {
            by_slot.insert(slot, bind);
        } else if module.resources.iter().any(|variable| variable.name == bind.key()) {
            by_name.insert(bind.key().to_owned(), Place::read(&bind, &BINDING_KEYS)?);
        } else {
            let known = module.resources.iter().map(|variable| variable.name.as_str());
            return Err(bind.unknown("variable", bind.key(), known));
        }
    }
    // What is left over is for variables that this entry point does not use.
    for bound in &mut request.bound {
        let ResourceVariable { name, slot, is_immediate, .. } = bound.variable;
        // An immediate's slot is Warpscope's own choice.
        let at_slot = if *is_immediate { None } else { by_slot.get(&(slot.group, slot.binding)) };
        let at_slot = at_slot.map(|bind| Place::read(bind, &BINDING_KEYS)).transpose()?;
        if let Some(place) = by_name.remove(name).or(at_slot) {
            bound.place = place;
            bound.is_given = true;
        }
    }
    if let Some(list) = node.get("immediates") {
        request.give_immediates(buffers::raw_words(&list)?);
    }
    Ok(request)
}

/// The group and the binding of a key such as `0:2`.
fn slot_named(key: &str) -> Option<(u32, u32)> {
    let (group, binding) = key.split_once(':')?;
    group.parse().ok().zip(binding.parse().ok())
}

fn read_entry_point<'a>(
    reader: &mut Reader,
    dispatch: &Node,
    module: &'a Reflection,
) -> Result<&'a Entry, Finding> {
    let Some(first) = module.entries.first() else {
        let place = dispatch.get("module").unwrap_or(dispatch.clone());
        return Err(place.error("this dispatch's module has no compute entry point").with_help(
            "name another under `module`, or mark a function with `@compute @workgroup_size(64)`",
        ));
    };
    let Some(node) = dispatch.get("entry") else {
        if module.entries.len() > 1 {
            reader
                .assumptions
                .push(format!("A dispatch names no entry point: took the first, `{}`.", first.name));
        }
        return Ok(first);
    };
    let name = node.text()?;
    let known = module.entries.iter().map(|entry| entry.name.as_str());
    let found = module.entries.iter().find(|entry| entry.name == name);
    found.ok_or_else(|| node.unknown("compute entry point", &name, known))
}

fn read_size(dispatch: &Node) -> Result<Size, Finding> {
    match (dispatch.get("workgroups"), dispatch.get("indirect")) {
        (Some(_), Some(second)) => Err(second.error("a dispatch has `workgroups` or `indirect`, not both")),
        (Some(groups), None) => Ok(Size::Groups(groups.extent(0)?)),
        (None, Some(indirect)) => Ok(Size::Indirect(Place::read(&indirect, &["offset"])?)),
        (None, None) => Ok(Size::Open),
    }
}
