//! Variables as a tree that is unfolded a window at a time, so that a buffer of any length can be browsed.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::layout::Type;
use warpscope_base::machine::{HOST, RegionInfo, Variable};
use warpscope_base::value::Value;

use super::operand::{Memory, Operand};
use super::{Expression, Scope};
use crate::cell::Cell;

/// As many as a value's line shows.
const PREVIEWED_PARTS: u32 = 8;
const IDS: [&str; 9] =
    ["thread", "group", "local", "warp", "lane", "global_invocation_id", "workgroup_id", "launch", "cycle"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Section {
    Locals,
    /// Fields, uniforms and private variables.
    Globals,
    /// Buffers, textures, arrays and workgroup memory.
    Memory,
    /// The thread's place in its launch.
    Ids,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Root {
    /// Its parts are its variables, even those that another section's names hide.
    Section(Section),
    Expression(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    pub root: Root,
    /// Each an [`Item::name`].
    pub parts: Vec<String>,
}

impl Path {
    pub fn of(root: Root) -> Self {
        Self { root, parts: Vec::new() }
    }

    pub fn to_part(&self, name: &str) -> Self {
        let mut path = self.clone();
        path.parts.push(name.into());
        path
    }

    /// As a watch would spell it.
    pub fn expression(&self) -> String {
        let mut text = match &self.root {
            Root::Expression(text) if !self.parts.is_empty() && text.contains(' ') => format!("({text})"),
            Root::Expression(text) => text.clone(),
            Root::Section(_) => String::new(),
        };
        for part in &self.parts {
            if !text.is_empty() && !part.starts_with('[') {
                text.push('.');
            }
            text += part;
        }
        text
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// `mass`, or `[3]`.
    pub name: String,
    /// One line.
    pub value: String,
    /// Where it is known.
    pub ty: Option<String>,
    pub part_count: u32,
    /// Its parts have indices, and not names.
    pub is_list: bool,
    /// Where it lies, if in memory that threads share.
    pub cell: Option<Cell>,
}

/// An item, and a window of its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub item: Item,
    pub parts: Vec<Item>,
}

impl<'a> Scope<'a> {
    pub fn list(&self, path: &Path, window: Range<u32>) -> Result<Listing, String> {
        let (mut operand, parts) = match (&path.root, &path.parts[..]) {
            (Root::Section(section), []) => return Ok(self.list_section(*section, window)),
            (Root::Section(section), [name, parts @ ..]) => {
                (self.in_section(*section, name).ok_or_else(|| self.unknown(name))?, parts)
            }
            (Root::Expression(text), parts) => (self.operand(&Expression::parse(text)?)?, parts),
        };
        for name in parts {
            operand = self.part_named(operand, name)?;
        }

        let item = self.item(String::new(), &operand)?;
        let mut parts = Vec::new();
        for index in window.start..window.end.min(item.part_count) {
            let (name, part) = self.part_at(&operand, index)?;
            parts.push(self.item(name.trim_start_matches('.').into(), &part)?);
        }
        Ok(Listing { item, parts })
    }

    fn part_named(&self, whole: Operand<'a>, name: &str) -> Result<Operand<'a>, String> {
        match name.trim_matches(['[', ']']).parse::<u32>() {
            Ok(index) => self.element_of(whole, index.into()),
            Err(_) => self.member_of(whole, name),
        }
    }

    /// With the way that source code reaches it: `.x` or `[2]`.
    fn part_at(&self, whole: &Operand<'a>, index: u32) -> Result<(String, Operand<'a>), String> {
        let name = match whole {
            Operand::Value(Value::Composite { parts, .. })
                if let Some((name, part)) = parts.get(index as usize) =>
            {
                return Ok((
                    name.clone(),
                    self.part_named(whole.clone(), name.trim_start_matches('.'))
                        .unwrap_or_else(|_| Operand::Value(part.clone())),
                ));
            }
            Operand::Texels(texels) if texels.next_axis().is_none() => {
                return self.part_at(&Operand::Value(self.load(whole.clone())?.value), index);
            }
            Operand::Memory(memory) => memory.ty.part_name(index),
            _ => format!("[{index}]"),
        };
        Ok((name, self.element_of(whole.clone(), index.into())?))
    }

    fn list_section(&self, section: Section, window: Range<u32>) -> Listing {
        let names = self.names_in(section);
        let item = Item { part_count: names.len() as u32, ..Item::default() };
        let variable = |name: String| {
            let operand = self.in_section(section, &name)?;
            // One that cannot be read here says why.
            let unreadable = |value| Item { name: name.clone(), value, ..Item::default() };
            Some(self.item(name.clone(), &operand).unwrap_or_else(unreadable))
        };
        let parts = names.into_iter().skip(window.start as usize).take(window.len()).filter_map(variable);
        Listing { item, parts: parts.collect() }
    }

    fn names_in(&self, section: Section) -> Vec<String> {
        let names_of = |variables: &[Variable]| variables.iter().map(|found| found.name.clone()).collect();
        let mut names: Vec<String> = match section {
            Section::Locals => names_of(&self.locals),
            Section::Globals => names_of(self.globals()),
            Section::Memory => self.regions.iter().flat_map(|region| self.names_of_region(region)).collect(),
            Section::Ids => IDS.into_iter().filter(|id| self.id(id).is_some()).map(String::from).collect(),
        };
        let mut listed = BTreeSet::new();
        if section == Section::Globals {
            listed.extend(self.names_in(Section::Memory));
        }
        names.retain(|name| listed.insert(name.clone()));
        names
    }

    /// A region without a name holds a script's fields, which are globals, or the parts that a dispatch binds.
    fn names_of_region(&self, region: &RegionInfo) -> Vec<String> {
        let is_global = |name: &String| self.globals().iter().any(|global| global.name == *name);
        let mut names = match &region.ty {
            Type::Struct(layout) if region.name.is_empty() => {
                let members = layout.members.iter().map(|member| member.name.clone());
                members.filter(|name| !is_global(name)).collect()
            }
            _ => vec![region.name.clone()],
        };
        // The compiler made these.
        names.retain(|name| !name.starts_with(['_', '(']));
        // A script's `layers[1].W` is reached by unfolding `layers`.
        let is_variable =
            |name: &str| self.globals().iter().chain(&self.locals).any(|variable| variable.name == name);
        names.retain(|name| !name.match_indices(['[', '.']).any(|(end, _)| is_variable(&name[..end])));
        // The memory of an object leaves out its references, so one that is no field is shown only among the locals.
        if self.thread == HOST && self.place.is_some() && matches!(region.ty, Type::Struct(_)) {
            names.retain(is_global);
        }
        names
    }

    fn in_section(&self, section: Section, name: &str) -> Option<Operand<'a>> {
        match section {
            Section::Locals => self.local(name),
            Section::Globals | Section::Memory => self.global(name),
            Section::Ids => self.id(name).map(Operand::Value),
        }
    }

    fn item(&self, name: String, operand: &Operand) -> Result<Item, String> {
        let (evaluated, ty, part_count) = match operand {
            Operand::Texels(texels) if let Some(length) = texels.next_axis() => {
                let value = texels.summary();
                return Ok(Item { name, value, part_count: length, is_list: true, ..Item::default() });
            }
            Operand::Memory(Memory { region, offset, ty }) => {
                let evaluated = self.read(region, *offset, ty.size(), |words| preview(ty, words, *offset))?;
                (evaluated, Some(ty.to_string()), Some(ty.part_count()))
            }
            _ => (self.load(operand.clone())?, None, None),
        };

        let mut item =
            Item { name, value: evaluated.value.to_string(), cell: evaluated.cell, ty, ..Item::default() };
        match &evaluated.value {
            Value::Composite { parts, total, .. } => {
                item.part_count = part_count.unwrap_or(parts.len() as u32);
                item.is_list = parts.first().is_none_or(|(name, _)| name.starts_with('['));
                if item.part_count < *total {
                    item.value += &format!(" (the first {} of {total})", item.part_count);
                }
            }
            Value::Scalar(scalar, _) => item.ty = item.ty.or(Some(scalar.name().into())),
            Value::Number { .. } | Value::Text(_) => {}
        }
        Ok(item)
    }
}

/// No more of a value than its line shows.
fn preview(ty: &Type, words: &[u32], offset: u32) -> Value {
    if ty.as_scalar().is_some() {
        return Value::read(ty, words, offset);
    }
    let part = |(index, (at, part))| (ty.part_name(index), preview(&part, words, offset + at));
    Value::Composite {
        parts: (0..PREVIEWED_PARTS).zip(ty.parts()).map(part).collect(),
        total: ty.part_count(),
        home: None,
    }
}
