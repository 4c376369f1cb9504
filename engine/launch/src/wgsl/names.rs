//! The names that a launch's steps and entries use, on their way to being buffers, textures and samplers.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::memory::BufferInfo;
use warpscope_base::reflection::{Reflection, ResourceVariable, SlotKind};
use warpscope_base::source::Span;
use warpscope_base::texture::{Dimension, Sampler};
use warpscope_base::words::closest;

use super::guess::Taken;
use super::steps::{Bound, Job, Listed, Size};
use super::{Contents, Node, Reader, rules};

/// Bytes of an indirect dispatch's three counts.
pub(super) const INDIRECT_BYTES: u64 = 12;

#[derive(Default)]
pub(super) struct Named<'a> {
    pub name: String,
    /// The variables that it is bound to, in any module. The first gives it its type.
    pub variables: Vec<&'a ResourceVariable>,
    /// Those of them that some dispatch gives all of it.
    pub seen_whole_by: Vec<&'a ResourceVariable>,
    /// For what no dispatch binds: a variable of what it is copied to or from.
    model: Option<&'a ResourceVariable>,
    /// What its variables, parts and copies need together.
    pub least_bytes: u64,
    /// A copy or a clear writes it.
    is_target: bool,
    /// Where a step first names it.
    first_use: Option<Span>,
    pub given: Option<Node<'a>>,
    pub made: Option<Made>,
    pub guess: Option<Taken>,
}

pub(super) enum Made {
    Buffer(BufferInfo, Contents),
    Sampler(Sampler),
}

impl<'a> Named<'a> {
    /// An entry of `buffers`, whatever is bound to it.
    pub fn of_entry(entry: &Node<'a>) -> Self {
        Self { name: entry.key().into(), given: Some(entry.clone()), ..Self::default() }
    }

    pub fn span(&self) -> Span {
        let declared = self.variables.first().map(|variable| variable.span);
        self.given.as_ref().map(Node::span).or(declared).or(self.first_use).unwrap_or_default()
    }

    /// The one that says the most of it: a storage texture, since that names the format, and otherwise the first.
    pub fn variable(&self) -> Option<&'a ResourceVariable> {
        let is_storage =
            |variable: &&&ResourceVariable| matches!(variable.slot.kind, SlotKind::StorageTexture { .. });
        self.variables.iter().find(is_storage).or(self.variables.first()).copied().or(self.model)
    }

    pub fn kind(&self) -> SlotKind {
        if let Some(variable) = self.variable() {
            return variable.slot.kind;
        }
        // With no variable, its entry tells.
        let has = |key| self.given.as_ref().and_then(|entry| entry.get(key));
        if has("texture").is_some() {
            SlotKind::Texture { dimension: Dimension::D2Array, scalar: Scalar::F32, depth: false }
        } else if let Some(sampler) = has("sampler") {
            SlotKind::Sampler { comparison: sampler.get("compare").is_some() }
        } else {
            SlotKind::Storage { writable: false }
        }
    }

    pub fn ty(&self) -> Option<&'a Type> {
        self.variable()?.ty.as_ref()
    }

    pub fn is_writable(&self) -> bool {
        self.is_target || self.variables.iter().any(|variable| variable.slot.kind.is_writable())
    }

    pub fn info(&self) -> Option<&BufferInfo> {
        if let Some(Made::Buffer(info, _)) = &self.made { Some(info) } else { None }
    }

    fn bind(&mut self, bound: &Bound<'a>, dispatch: Span) -> Result<(), Finding> {
        let &Bound { variable, ref place, .. } = bound;
        if let Some(other) = self.variables.first().filter(|other| family(other) != family(variable)) {
            let describe =
                |variable: &ResourceVariable| format!("the {} `{}`", family(variable), variable.name);
            let message =
                format!("`{}` cannot be both {} and {}", self.name, describe(other), describe(variable));
            return Err(Finding::new(Kind::LaunchError, dispatch, message));
        }

        if !self.variables.contains(&variable) {
            // The first of its own name has the best claim to give the type.
            let has_namesake = self.variables.first().is_some_and(|first| first.name == self.name);
            let at = if variable.name == self.name && !has_namesake { 0 } else { self.variables.len() };
            self.variables.insert(at, variable);
        }
        if !place.is_part() && !self.seen_whole_by.contains(&variable) {
            self.seen_whole_by.push(variable);
        }
        let bytes = place.size.or(variable.ty.as_ref().map(rules::least_bytes)).unwrap_or(0);
        self.need(u64::from(place.offset) + u64::from(bytes));
        Ok(())
    }

    pub fn need(&mut self, bytes: u64) {
        self.least_bytes = self.least_bytes.max(bytes.next_multiple_of(4));
    }
}

pub(super) fn family(variable: &ResourceVariable) -> &'static str {
    match variable.slot.kind {
        SlotKind::Uniform | SlotKind::Storage { .. } => "buffer",
        SlotKind::Texture { .. } | SlotKind::StorageTexture { .. } => "texture",
        SlotKind::Sampler { .. } => "sampler",
    }
}

#[derive(Default)]
pub(super) struct Names<'a> {
    list: Vec<Named<'a>>,
    index: BTreeMap<String, usize>,
}

impl<'a> Names<'a> {
    /// Every name that a step uses or the launch fills, in the order of the shaders' variables.
    pub fn collect(
        reader: &mut Reader,
        root: &Node<'a>,
        steps: &[Listed<Job<'a>>],
        modules: &[&'a Reflection],
    ) -> Result<Self, Finding> {
        let mut names = Self::default();
        for step in steps {
            names.add_step(&step.job)?;
        }

        // Of several of one name, that of the earliest module.
        let variables = modules.iter().rev().flat_map(|module| &module.resources);
        let declared: BTreeMap<&str, &ResourceVariable> =
            variables.map(|variable| (variable.name.as_str(), variable)).collect();
        let mut unused = Vec::new();
        for node in root.members_of("buffers")? {
            if !declared.contains_key(node.key()) && !names.index.contains_key(node.key()) {
                unused.push(node.clone());
            }
            names.find_or_add(node.key(), node.span()).given = Some(node.clone());
        }
        names.refuse_slips(reader, &unused, modules)?;

        // Where no dispatch binds it, only the variable of its own name can give it a type.
        for named in names.list.iter_mut().filter(|named| named.variables.is_empty()) {
            named.variables.extend(declared.get(named.name.as_str()));
            named.seen_whole_by = named.variables.clone();
        }
        names.share_models(steps);

        names.list.sort_by_key(|named| {
            (named.variables.is_empty(), named.variables.first().map(|variable| variable.span))
        });
        names.index = names.list.iter().enumerate().map(|(at, named)| (named.name.clone(), at)).collect();
        Ok(names)
    }

    fn add_step(&mut self, job: &Job<'a>) -> Result<(), Finding> {
        match job {
            Job::Dispatch(request) => {
                for bound in &request.bound {
                    self.find_or_add(&bound.place.name, bound.place.span).bind(bound, request.span)?;
                }
                if let Size::Indirect(place) = &request.size {
                    self.find_or_add(&place.name, place.span).need(u64::from(place.offset) + INDIRECT_BYTES);
                }
            }
            Job::Transfer(transfer) => {
                for place in transfer.places() {
                    let end = u64::from(place.offset) + u64::from(place.size.unwrap_or(0));
                    self.find_or_add(&place.name, place.span).need(end);
                }
                self.find_or_add(&transfer.to.name, transfer.to.span).is_target = true;
            }
            Job::Texels(transfer) => {
                self.find_or_add(&transfer.from.place.name, transfer.from.place.span);
                self.find_or_add(&transfer.to.place.name, transfer.to.place.span).is_target = true;
            }
            Job::Upload(patch) => {
                let end = u64::from(patch.place.offset) + patch.bytes.len() as u64;
                self.find_or_add(&patch.place.name, patch.place.span).need(end);
            }
        }
        Ok(())
    }

    /// An entry that nothing uses is most likely misspelt: if its name is near another, or a variable goes without.
    fn refuse_slips(
        &self,
        reader: &mut Reader,
        unused: &[Node],
        modules: &[&Reflection],
    ) -> Result<(), Finding> {
        let lacks_entry = self.list.iter().any(|named| named.given.is_none());
        let mut known: Vec<&str> = Vec::new();
        if !unused.is_empty() {
            let declared =
                modules.iter().flat_map(|module| &module.resources).map(|variable| variable.name.as_str());
            let ungiven =
                self.list.iter().filter(|named| named.given.is_none()).map(|named| named.name.as_str());
            let mut seen = std::collections::BTreeSet::new();
            known.extend(declared.chain(ungiven).filter(|name| seen.insert(*name)));
        }
        for node in unused {
            if lacks_entry || closest(node.key(), known.iter().copied()).is_some() {
                return Err(node.unknown("variable or bound buffer", node.key(), known));
            }
            reader
                .assumptions
                .push(format!("No variable has the name `{}`, and no step uses it.", node.key()));
        }
        Ok(())
    }

    /// What only copies use is taken to be like what it is copied to or from.
    fn share_models(&mut self, steps: &[Listed<Job>]) {
        // Both ways, so that a chain of copies passes its type on to either end.
        for step in steps.iter().chain(steps.iter().rev()) {
            let Job::Transfer(transfer) = &step.job else { continue };
            let model = transfer.places().find_map(|place| self.get(&place.name).ok()?.variable());
            for place in transfer.places() {
                let named = self.find_or_add(&place.name, place.span);
                named.model = named.model.or(model);
            }
        }
    }

    fn find_or_add(&mut self, name: &str, used_at: Span) -> &mut Named<'a> {
        let at = *self.index.entry(name.into()).or_insert(self.list.len());
        if at == self.list.len() {
            self.list.push(Named { name: name.into(), first_use: Some(used_at), ..Named::default() });
        }
        &mut self.list[at]
    }

    fn position(&self, name: &str) -> Result<usize, Finding> {
        self.index
            .get(name)
            .copied()
            .ok_or_else(|| Finding::internal("every name that a step uses was collected"))
    }

    pub fn get(&self, name: &str) -> Result<&Named<'a>, Finding> {
        Ok(&self.list[self.position(name)?])
    }

    pub fn get_mut(&mut self, name: &str) -> Result<&mut Named<'a>, Finding> {
        let at = self.position(name)?;
        Ok(&mut self.list[at])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Named<'a>> {
        self.list.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Named<'a>> {
        self.list.iter_mut()
    }
}
