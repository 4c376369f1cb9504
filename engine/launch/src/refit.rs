//! Keeps a launch in step with code that is being edited: its names follow a rename, and what no longer fits is set
//! aside until it does.
//!
//! Knows the launch's keys, and nothing of any language but the names that its caller lists.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use warpscope_base::layout::{Member, StructType, Type};
use warpscope_base::source::{FileId, Project, Span};

use crate::{Document, Launch, linking};

/// Something of a program that a launch can name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub role: Role,
    pub name: String,
    /// The line that declares it, less the name: all that a rename leaves as it was.
    pub declaration: String,
    pub ty: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Field,
    Method,
    Resource,
    Override,
    EntryPoint,
}

/// A name as it was, and as it is now.
pub type Pair<'a> = (&'a Name, &'a Name);

/// Each name that stayed with itself, and each that went with one that came and is declared alike.
pub fn pairs<'a>(before: &'a [Name], after: &'a [Name]) -> Vec<Pair<'a>> {
    let find = |names: &'a [Name], wanted: &Name| {
        names.iter().find(|name| (name.role, &name.name) == (wanted.role, &wanted.name))
    };
    let mut newcomers: Vec<&Name> = after.iter().filter(|new| find(before, new).is_none()).collect();
    let mut pairs = Vec::new();
    for old in before {
        let is_alike = |new: &&Name| (new.role, &new.declaration) == (old.role, &old.declaration);
        if let Some(same) = find(after, old) {
            pairs.push((old, same));
        } else if let Some(index) = newcomers.iter().position(is_alike) {
            pairs.push((old, newcomers.remove(index)));
        }
    }
    pairs
}

impl Launch {
    pub fn follow_renames(&mut self, pairs: &[Pair]) {
        for &(old, new) in pairs {
            if old.name == new.name && old.ty == new.ty {
                continue;
            }
            match old.role {
                Role::Field => self.rename_entry("set", (old, new), &[]),
                Role::Override => {
                    self.rename_entry("overrides", (old, new), &[]);
                    let dispatches = self.items_mut("dispatches");
                    for own in
                        dispatches.filter_map(|dispatch| dispatch.get_mut("overrides")?.as_object_mut())
                    {
                        rename_key(own, &old.name, &new.name);
                    }
                }
                Role::Method => {
                    for call in self.items_mut("call") {
                        rename_text(call, old, new);
                    }
                }
                Role::EntryPoint => {
                    for entry in self.items_mut("dispatches").filter_map(|dispatch| dispatch.get_mut("entry"))
                    {
                        rename_text(entry, old, new);
                    }
                }
                Role::Resource => {
                    self.rename_entry("buffers", (old, new), &["value", "members"]);
                    self.rename_paths("play", (old, new));
                    self.rename_paths("sliders", (old, new));
                    for dispatch in self.items_mut("dispatches") {
                        rename_bound(dispatch, old, new);
                    }
                }
            }
        }
    }

    /// Its typed value is under `value_keys`, or with none is the entry itself.
    fn rename_entry(&mut self, section: &str, (old, new): Pair, value_keys: &[&str]) {
        let Some(Json::Object(entries)) = self.members.get_mut(section) else { return };
        rename_key(entries, &old.name, &new.name);

        let Some(entry) = entries.get_mut(&new.name) else { return };
        let (Some(old_type), Some(new_type)) = (&old.ty, &new.ty) else { return };
        if value_keys.is_empty() {
            return rename_members(entry, old_type, new_type);
        }
        for key in value_keys {
            if let Some(value) = entry.get_mut(key) {
                rename_members(value, old_type, new_type);
            }
        }
    }

    /// For a section whose keys are paths, such as `params.time`.
    fn rename_paths(&mut self, section: &str, pair: Pair) {
        let Some(Json::Object(entries)) = self.members.get_mut(section) else { return };
        let paths: Vec<String> = entries.keys().cloned().collect();
        for path in paths {
            if let Some(renamed) = renamed_path(&path, pair) {
                rename_key(entries, &path, &renamed);
            }
        }
    }

    /// Where a list may stand, one item alone is a list of one.
    pub(crate) fn items_mut(&mut self, key: &str) -> impl Iterator<Item = &mut Json> {
        self.members.get_mut(key).into_iter().flat_map(|list| match list {
            Json::Array(items) => items.as_mut_slice(),
            only => std::slice::from_mut(only),
        })
    }
}

/// `None` for a path into another variable, or to a member that has gone.
fn renamed_path(path: &str, (old, new): Pair) -> Option<String> {
    let mut names = path.split('.');
    if names.next()? != old.name {
        return None;
    }
    let mut renamed = new.name.clone();
    let mut types = (old.ty.as_ref()?, new.ty.as_ref()?);
    for name in names {
        let (Type::Struct(old), Type::Struct(new)) = types else { return None };
        let index = old.members.iter().position(|member| member.name == name)?;
        let successor = successor(old, index, new)?;
        renamed += &format!(".{}", successor.name);
        types = (&old.members[index].ty, &successor.ty);
    }
    Some(renamed)
}

/// The member of the same name, or else a newcomer in its place.
fn successor<'a>(old: &StructType, index: usize, new: &'a StructType) -> Option<&'a Member> {
    let is_newcomer = |name: &str| old.members.iter().all(|member| member.name != name);
    let in_its_place = new.members.get(index).filter(|member| is_newcomer(&member.name));
    new.members.iter().find(|member| member.name == old.members[index].name).or(in_its_place)
}

fn rename_text(text: &mut Json, old: &Name, new: &Name) {
    if *text == *old.name {
        *text = json!(new.name);
    }
}

/// Keeps the order of the keys.
fn rename_key(object: &mut Map<String, Json>, old: &str, new: &str) {
    if let Some(index) = object.keys().position(|key| key == old)
        && !object.contains_key(new)
        && let Some(value) = object.shift_remove(old)
    {
        object.shift_insert(index, new.into(), value);
    }
}

fn rename_bound(dispatch: &mut Json, old: &Name, new: &Name) {
    let rename_target = |target: &mut Json| match target.get_mut("buffer") {
        Some(buffer) => rename_text(buffer, old, new),
        None => rename_text(target, old, new),
    };
    for place in ["/indirect", "/clear", "/copy/from", "/copy/to"] {
        if let Some(target) = dispatch.pointer_mut(place) {
            rename_target(target);
        }
    }
    if let Some(Json::Object(binds)) = dispatch.get_mut("bind") {
        rename_key(binds, &old.name, &new.name);
        binds.values_mut().for_each(rename_target);
    }
}

/// A member, or an enum's name, was renamed if another stands in its place and neither is found elsewhere.
fn rename_members(value: &mut Json, old: &Type, new: &Type) {
    if old == new {
        return;
    }
    match (value, old, new) {
        (Json::Object(members), Type::Struct(old), Type::Struct(new)) => {
            for (index, was) in old.members.iter().enumerate() {
                let Some(successor) = successor(old, index, new) else { continue };
                rename_key(members, &was.name, &successor.name);
                if let Some(member) = members.get_mut(&successor.name) {
                    rename_members(member, &was.ty, &successor.ty);
                }
            }
        }
        (Json::Array(items), Type::Array { element: old, .. }, Type::Array { element: new, .. }) => {
            for item in items {
                rename_members(item, old, new);
            }
        }
        (Json::String(name), Type::Enum(old), Type::Enum(new)) => {
            if let Some(renamed) = renamed_variant(name, &old.variants, &new.variants) {
                *name = renamed.to_owned();
            }
        }
        _ => {}
    }
}

/// The new name that has taken the number of one that is gone.
fn renamed_variant<'a>(name: &str, old: &[(String, i32)], new: &'a [(String, i32)]) -> Option<&'a str> {
    let number_in = |variants: &[(String, i32)], name: &str| {
        variants.iter().find(|(known, _)| known == name).map(|(_, number)| *number)
    };
    if number_in(new, name).is_some() {
        return None;
    }
    let number = number_in(old, name)?;
    let (successor, _) = new.iter().find(|(_, its_number)| *its_number == number)?;
    number_in(old, successor).is_none().then_some(successor)
}

/// A part of a launch that has been taken out of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    keys: Vec<String>,
    #[serde(with = "warpscope_base::json::as_text")]
    value: Json,
}

impl Aside {
    /// "`speed`", "`params.count`" or "`dispatches`".
    pub fn name(&self) -> String {
        match &self.keys[..] {
            [_, name, _, member] => format!("`{name}.{member}`"),
            keys => format!("`{}`", keys[keys.len() - 1]),
        }
    }

    /// Puts it back, unless the launch has something else there by now.
    pub fn restore(self, launch: &mut Launch) {
        let mut object = &mut launch.members;
        let Some((last, parents)) = self.keys.split_last() else { return };
        for (depth, key) in parents.iter().enumerate() {
            // A section goes with its last entry, and comes back with its first.
            if depth == 0 && self.keys.len() == 2 {
                object.entry(key).or_insert(json!({}));
            }
            let Some(Json::Object(inner)) = object.get_mut(key) else { return };
            object = inner;
        }
        object.entry(last).or_insert(self.value);
    }

    /// Takes out of a project's launch the least that holds a mistake: a struct's member, an entry, or a key.
    pub fn take(project: &mut Project, mistake: Span) -> Option<Self> {
        if mistake.file != FileId::LAUNCH {
            return None;
        }
        let document = Document::parse(&project.launch.text, FileId::LAUNCH).ok()?;
        let mut keys = document.root().keys_at(mistake.start as usize);
        let depth = match keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["buffers", _buffer, "value" | "members", _member, ..] => 4,
            ["buffers" | "set" | "overrides" | "play" | "sliders", ..] => 2,
            [key, ..] if linking::KEYS.contains(&key) => return None,
            _ => 1,
        };
        keys.truncate(depth);

        let mut launch = Launch::of(project).ok()?;
        let (last, parents) = keys.split_last()?;
        let mut parent = &mut launch.members;
        for key in parents {
            parent = parent.get_mut(key)?.as_object_mut()?;
        }
        let value = parent.shift_remove(last)?;
        launch.members.retain(|_, section| *section != json!({}));
        project.launch.text = launch.text();
        Some(Self { keys, value })
    }
}
