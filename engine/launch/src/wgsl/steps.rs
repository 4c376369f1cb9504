//! The steps that a launch asks for: dispatches, copies and clears.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable};
use warpscope_base::source::Span;

use super::modules::{Modules, Variant};
use super::transfers::{self, Transfer};
use super::{Module, Node, Reader, overrides};

/// Longer runs use `repeat`.
const MOST_STEPS: usize = 4096;

const DISPATCH_KEYS: [&str; 8] =
    ["entry", "workgroups", "indirect", "bind", "module", "overrides", "defines", "then"];
/// What any step may have.
pub(super) const SHARED_KEYS: [&str; 2] = ["repeat", "once"];

pub(super) struct Listed<'a> {
    pub job: Job<'a>,
    pub repeat: u32,
    pub is_once: bool,
    /// It is the `then` of the step before it.
    pub is_follower: bool,
    /// Its own text in the launch.
    given: Json,
}

pub(super) enum Job<'a> {
    Dispatch(Request<'a>),
    Transfer(Transfer),
}

pub(super) struct Request<'a> {
    pub module: &'a dyn Module,
    pub entry: &'a Entry,
    /// What reports call it.
    pub name: String,
    pub size: Size,
    /// Each variable that the entry point uses.
    pub bound: Vec<Bound<'a>>,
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
}

/// One of the launch's buffers, textures or samplers, or a part of one.
#[derive(Clone)]
pub(super) struct Place {
    pub name: String,
    /// In bytes, as is `size`.
    pub offset: u32,
    /// `None` for all the rest.
    pub size: Option<u32>,
    /// A texture's mip level.
    pub level: u32,
    pub span: Span,
}

impl Place {
    fn whole(name: String, span: Span) -> Self {
        Self { name, offset: 0, size: None, level: 0, span }
    }

    /// `"name"`, or an object with `"buffer": "name"` and any of `keys`.
    pub fn read(node: &Node, keys: &[&str]) -> Result<Self, Finding> {
        if !node.value.is_object() {
            return Ok(Self::whole(node.text()?, node.span()));
        }
        node.only(&[&["buffer"], keys].concat())?;
        Ok(Self {
            name: node.get("buffer").ok_or_else(|| node.error("this needs a `buffer`"))?.text()?,
            offset: node.whole_or("offset", 0..=u32::MAX, 0)?,
            size: node.get("size").map(|size| size.whole(0..=u32::MAX)).transpose()?,
            level: node.whole_or("level", 0..=u32::MAX, 0)?,
            span: node.span(),
        })
    }

    pub fn is_part(&self) -> bool {
        self.offset > 0 || self.size.is_some()
    }

    /// How many bytes it is of a buffer that has so many.
    pub fn bytes_of(&self, buffer_bytes: u32) -> u32 {
        self.size.unwrap_or(buffer_bytes.saturating_sub(self.offset))
    }

    pub fn error(&self, message: String) -> Finding {
        Finding::new(Kind::LaunchError, self.span, message)
    }

    /// Refuses a part that a buffer of so many bytes does not hold.
    pub fn check_within(&self, buffer_bytes: u32) -> Result<(), Finding> {
        let end = u64::from(self.offset) + u64::from(self.bytes_of(buffer_bytes));
        if end <= buffer_bytes.into() {
            return Ok(());
        }
        let Self { name, offset, .. } = self;
        let message = match self.size {
            Some(size) => {
                format!("{size} bytes from offset {offset} end at {end}, and `{name}` has {buffer_bytes}")
            }
            None => format!("the offset is {offset}, and `{name}` has {buffer_bytes} bytes"),
        };
        Err(self.error(message).with_help("`offset` and `size` count bytes, not elements"))
    }
}

impl Listed<'_> {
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

/// Each dispatch's `then` comes after it. `None` where the launch lists none.
pub(super) fn list<'a>(root: &Node<'a>) -> Result<Option<Vec<Node<'a>>>, Finding> {
    let Some(list) = root.get("dispatches") else { return Ok(None) };
    let count = list.value.items().count();
    if count > MOST_STEPS {
        let message = format!("the launch lists {count} dispatches; the limit is {MOST_STEPS}");
        return Err(Finding::new(Kind::Limit, list.span(), message)
            .with_help("use `repeat`, on a dispatch or the launch"));
    }
    let mut steps = Vec::new();
    for step in list.items() {
        if !transfers::is_transfer(&step) {
            step.only(&[&DISPATCH_KEYS[..], &SHARED_KEYS, &transfers::KEYS].concat())?;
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
) -> Result<Vec<Listed<'a>>, Finding> {
    // Where all steps run one module, its guesses are the launch's own.
    let is_one_module = modules.distinct.len() == 1;
    if is_one_module {
        add_guessed_overrides(&mut reader.defaults, &modules.main);
    }
    let Some(listed) = listed else { return each_entry_point(reader, modules) };

    let mut steps = Vec::new();
    for (node, variant) in listed.iter().zip(&modules.by_step) {
        let job = match variant {
            Some(variant) => Job::Dispatch(read_dispatch(reader, node, variant, modules)?),
            None => Job::Transfer(transfers::read(node)?),
        };
        let mut given = node.value.tree();
        if !is_one_module && let Some(variant) = variant {
            add_guessed_overrides(&mut given, variant);
        }
        let repeat = node.whole_or("repeat", 0..=u32::MAX, 1)?;
        let is_once = node.get("once").map_or(Ok(false), |once| once.parse())?;
        steps.push(Listed { job, repeat, is_once, is_follower: node.key() == "then", given });
    }
    Ok(steps)
}

fn add_guessed_overrides<M: Module>(owner: &mut Json, variant: &Variant<M>) {
    for (name, value) in overrides::guessed_values(variant) {
        owner["overrides"][name] = value;
    }
}

fn each_entry_point<'a, M: Module>(
    reader: &mut Reader,
    modules: &'a Modules<M>,
) -> Result<Vec<Listed<'a>>, Finding> {
    let entries = &modules.main.module.reflection().entries;
    let mut steps = Vec::new();
    for entry in entries {
        let job = Job::Dispatch(request(reader, entry, &modules.main, modules)?);
        steps.push(Listed { job, repeat: 1, is_once: false, is_follower: false, given: json!({}) });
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
    let bound = variables
        .map(|variable| Bound { variable, place: Place::whole(variable.name.clone(), variable.span) });
    Ok(Request {
        module: &*variant.module,
        entry,
        name: modules.kernel_name(variant.file, &entry.name)?,
        size: Size::Open,
        bound: bound.collect(),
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

    let mut places = BTreeMap::new();
    for bind in node.members_of("bind")? {
        if module.resources.iter().all(|variable| variable.name != bind.key()) {
            let known = module.resources.iter().map(|variable| variable.name.as_str());
            return Err(bind.unknown("variable", bind.key(), known));
        }
        places.insert(bind.key().to_owned(), Place::read(&bind, &["offset", "size", "level"])?);
    }
    // What is left over is for variables that this entry point does not use.
    for bound in &mut request.bound {
        if let Some(place) = places.remove(&bound.variable.name) {
            bound.place = place;
        }
    }
    Ok(request)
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
