//! The dispatches that a launch asks for, and the names that they bind.

use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable, SlotKind};
use warpscope_base::source::Span;

use super::{Named, Node, Reader};

/// Longer runs use `repeat`.
const MAX_DISPATCHES: usize = 4096;

pub(super) struct Request<'a> {
    pub entry: &'a Entry,
    pub size: Size,
    pub repeat: u32,
    /// Each variable that the entry point uses.
    pub bound: Vec<Bound<'a>>,
    pub span: Span,
    /// Its own text in the launch.
    given: Json,
}

pub(super) enum Size {
    Groups([u32; 3]),
    Indirect {
        name: String,
        offset: u32,
    },
    /// Left to a default.
    Open,
}

/// A variable, and the name and mip level of what is bound to it.
pub(super) struct Bound<'a> {
    pub variable: &'a ResourceVariable,
    pub name: String,
    pub level: u32,
}

impl<'a> Request<'a> {
    /// With all left to the defaults.
    fn of(entry: &'a Entry, module: &'a Reflection) -> Self {
        let variables = entry.uses.iter().filter_map(|&index| module.resources.get(index));
        let bound =
            variables.map(|variable| Bound { variable, name: variable.name.clone(), level: 0 }).collect();
        Self { entry, size: Size::Open, repeat: 1, bound, span: entry.span, given: json!({}) }
    }

    /// The first variable that a name is bound to.
    pub fn bound_to(&self, name: &str) -> Option<&Bound<'a>> {
        self.bound.iter().find(|bound| bound.name == name)
    }

    pub fn to_json(&self) -> Json {
        let mut json = self.given.clone();
        json["entry"] = self.entry.name.as_str().into();
        if let Size::Groups(groups) = self.size {
            json["workgroups"] = json!(groups);
        }
        json
    }
}

pub(super) fn read<'a>(
    reader: &mut Reader,
    root: &Node,
    module: &'a Reflection,
) -> Result<Vec<Request<'a>>, Finding> {
    if module.entries.is_empty() {
        return Err(Finding::new(Kind::LaunchError, Span::default(), "the shader has no compute entry point")
            .with_help("mark a function with `@compute @workgroup_size(64)`; vertex and fragment functions do not run here"));
    }
    let Some(list) = root.get("dispatches") else {
        if module.entries.len() > 1 {
            reader
                .assumptions
                .push("No dispatches are listed: each entry point runs once, in the source's order.".into());
        }
        return Ok(module.entries.iter().map(|entry| Request::of(entry, module)).collect());
    };

    let count = list.value.items().count();
    if count > MAX_DISPATCHES {
        let message = format!("the launch lists {count} dispatches; the limit is {MAX_DISPATCHES}");
        return Err(Finding::new(Kind::Limit, list.span(), message)
            .with_help("use `repeat`, on a dispatch or the launch"));
    }
    list.items().map(|node| read_dispatch(reader, &node, module)).collect()
}

fn read_dispatch<'a>(
    reader: &mut Reader,
    node: &Node,
    module: &'a Reflection,
) -> Result<Request<'a>, Finding> {
    node.only(&["entry", "workgroups", "indirect", "repeat", "bind"])?;
    let entry = read_entry_point(reader, node, module)?;
    let mut request = Request {
        size: read_size(node)?,
        repeat: node.whole_or("repeat", 0..=u32::MAX, 1)?,
        span: node.span(),
        given: node.value.tree(),
        ..Request::of(entry, module)
    };

    for bind in node.members_of("bind")? {
        if find_variable(module, bind.key()).is_none() {
            return Err(bind.unknown("variable", bind.key(), variable_names(module)));
        }
        let (name, level) = name_and_number(&bind, "level")?;
        // It may be a variable that this entry point does not use.
        if let Some(bound) = request.bound.iter_mut().find(|bound| bound.variable.name == bind.key()) {
            bound.name = name;
            bound.level = level;
        }
    }
    Ok(request)
}

/// The module has at least one.
fn read_entry_point<'a>(
    reader: &mut Reader,
    dispatch: &Node,
    module: &'a Reflection,
) -> Result<&'a Entry, Finding> {
    let Some(node) = dispatch.get("entry") else {
        let first = &module.entries[0];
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
        (None, Some(indirect)) => {
            let (name, offset) = name_and_number(&indirect, "offset")?;
            Ok(Size::Indirect { name, offset })
        }
        (None, None) => Ok(Size::Open),
    }
}

fn find_variable<'a>(module: &'a Reflection, name: &str) -> Option<&'a ResourceVariable> {
    module.resources.iter().find(|variable| variable.name == name)
}

fn variable_names(module: &Reflection) -> impl Iterator<Item = &str> {
    module.resources.iter().map(|variable| variable.name.as_str())
}

/// `"name"`, or `{ "buffer": "name", key: number }`.
fn name_and_number(node: &Node, key: &str) -> Result<(String, u32), Finding> {
    if !node.value.is_object() {
        return Ok((node.text()?, 0));
    }
    node.only(&["buffer", key])?;
    let name = node.get("buffer").ok_or_else(|| node.error("this needs a `buffer`"))?.text()?;
    Ok((name, node.whole_or(key, 0..=u32::MAX, 0)?))
}

/// Every name that a dispatch binds or the launch fills, in the order of the shader's variables.
pub(super) fn names<'a>(
    root: &Node<'a>,
    requests: &[Request<'a>],
    module: &'a Reflection,
) -> Result<Vec<Named<'a>>, Finding> {
    let mut names = Vec::new();
    for request in requests {
        for Bound { variable, name, .. } in &request.bound {
            add_variable(find_or_add(&mut names, name), variable, request.span)?;
        }
        if let Size::Indirect { name, .. } = &request.size {
            find_or_add(&mut names, name);
        }
    }

    for node in root.members_of("buffers")? {
        let variable = find_variable(module, node.key());
        if variable.is_none() && names.iter().all(|named| named.name != node.key()) {
            return Err(node.unknown("variable or bound buffer", node.key(), variable_names(module)));
        }
        let named = find_or_add(&mut names, node.key());
        // No dispatch binds it, so only the variable of its own name can give it a type.
        if named.variables.is_empty() {
            named.variables.extend(variable);
        }
        named.given = Some(node);
    }

    names.sort_by_key(|named| named.variables.first().map_or(u32::MAX, |variable| variable.span.start));
    Ok(names)
}

fn find_or_add<'n, 'a>(names: &'n mut Vec<Named<'a>>, name: &str) -> &'n mut Named<'a> {
    let index = names.iter().position(|named| named.name == name).unwrap_or(names.len());
    if index == names.len() {
        names.push(Named { name: name.into(), variables: Vec::new(), given: None, made: None });
    }
    &mut names[index]
}

fn add_variable<'a>(
    named: &mut Named<'a>,
    variable: &'a ResourceVariable,
    dispatch: Span,
) -> Result<(), Finding> {
    let family = |variable: &ResourceVariable| match variable.slot.kind {
        SlotKind::Uniform | SlotKind::Storage { .. } => "buffer",
        SlotKind::Texture { .. } | SlotKind::StorageTexture { .. } => "texture",
        SlotKind::Sampler { .. } => "sampler",
    };
    if let Some(other) = named.variables.iter().find(|other| family(other) != family(variable)) {
        let describe = |variable: &ResourceVariable| format!("the {} `{}`", family(variable), variable.name);
        let message =
            format!("`{}` cannot be both {} and {}", named.name, describe(other), describe(variable));
        return Err(Finding::new(Kind::LaunchError, dispatch, message));
    }

    if !named.variables.contains(&variable) {
        // The first gives the type, and the one of its own name has the best claim to that.
        let place = if variable.name == named.name { 0 } else { named.variables.len() };
        named.variables.insert(place, variable);
    }
    Ok(())
}
