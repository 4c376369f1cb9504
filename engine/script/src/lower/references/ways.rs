//! The host's arrays and objects that a kernel reaches, each by the way that leads to it.

use std::collections::{BTreeMap, BTreeSet};

use super::Resolver;
use super::classes::Slot;
use super::homes::{Home, Homes, references_in};
use crate::ir::*;

/// Past so many, all the ways to one type are taken together.
const DISTINCT_WAYS: usize = 200;

pub struct Node {
    pub reached: Reached,
    /// The way that this one was first found from.
    parent: Option<usize>,
    /// It may lead to several.
    pub is_several: bool,
    /// For a reference that may lead to objects of several classes: a way for each class.
    by_class: Option<Vec<usize>>,
    /// The kernel asks for its handle, its length or what it holds.
    is_needed: bool,
    is_followed: bool,
    pub is_tested: bool,
}

#[derive(Default)]
pub struct Ways {
    pub nodes: Vec<Node>,
    numbers: BTreeMap<Way, usize>,
    /// Where the kernel stores references. Any way through one of these may lead to anything that is stored there.
    written: BTreeMap<Slot, Option<usize>>,
    has_changed: bool,
}

impl Ways {
    fn set(&mut self, number: usize, flag: fn(&mut Node) -> &mut bool) {
        self.has_changed |= !std::mem::replace(flag(&mut self.nodes[number]), true);
    }

    /// Also the reference that a class's way was taken from.
    fn and_origin(&self, number: usize) -> impl Iterator<Item = usize> + use<> {
        let origin = self.nodes[number].parent.filter(|parent| self.nodes[*parent].by_class.is_some());
        [number].into_iter().chain(origin)
    }

    pub fn note_needed(&mut self, number: usize) {
        self.nodes[number].is_needed = true;
    }

    pub fn note_followed(&mut self, number: usize) {
        for number in self.and_origin(number) {
            self.nodes[number].is_needed = true;
            self.nodes[number].is_followed = true;
        }
    }

    pub fn note_tested(&mut self, homes: &Homes) {
        for home in homes.list() {
            if let Home::Host(number) = home {
                self.and_origin(number).for_each(|number| self.set(number, |node| &mut node.is_tested));
            }
        }
    }

    pub fn note_accessed(&mut self, number: usize, is_written: bool) {
        self.set(number, |node| &mut node.reached.is_accessed);
        if is_written {
            self.set(number, |node| &mut node.reached.is_written);
        }
    }

    fn add_source(&mut self, number: usize, way: Way) {
        let sources = &mut self.nodes[number].reached.sources;
        if !sources.contains(&way) {
            sources.push(way);
            self.set(number, |node| &mut node.is_several);
        }
    }

    /// A way that nothing needs gets no sources, so a launch does not follow it.
    pub fn finish(mut self) -> Vec<Reached> {
        let mut pending: Vec<usize> =
            (0..self.nodes.len()).filter(|number| self.nodes[*number].is_needed).collect();
        while let Some(number) = pending.pop() {
            for way in self.nodes[number].reached.sources.clone() {
                if let Way::Element(source, _) | Way::Among(source) | Way::Also(source) = way
                    && !std::mem::replace(&mut self.nodes[source].is_needed, true)
                {
                    pending.push(source);
                }
            }
        }
        let finished = |node: Node| {
            let is_required = node.is_followed && !node.is_tested && !node.is_several;
            let sources = if node.is_needed { node.reached.sources } else { Vec::new() };
            Reached { is_required, sources, ..node.reached }
        };
        self.nodes.into_iter().map(finished).collect()
    }
}

impl Resolver<'_> {
    pub(super) fn homes_in_argument(&mut self, kernel: FunctionId, index: u32, parameter: &Local) -> Homes {
        let slot = Slot::Variable(kernel, LocalId(index));
        self.homes_from(&parameter.name, &parameter.ty, slot, None, &|path| Way::Argument(index, path), &[])
    }

    /// Of the part of a field at `path`.
    pub(super) fn homes_in_global(&mut self, id: GlobalId, path: &[u32]) -> Homes {
        let Global { path: name, ty, .. } = self.program[id].clone();
        self.homes_from(&name, &ty, Slot::Global(id), None, &|path| Way::Field(id, path), path)
    }

    /// Of the part at `path` of the elements of what a way leads to.
    pub(super) fn homes_in_elements(&mut self, number: usize, path: &[u32]) -> Homes {
        let Reached { name, ty, .. } = self.ways.nodes[number].reached.clone();
        let name = if self.program.class_of(&ty).is_some() { name } else { format!("{name}[]") };
        self.homes_from(
            &name,
            &ty.element_or_self(),
            Slot::Elements(ty),
            Some(number),
            &|path| Way::Element(number, path),
            path,
        )
    }

    /// The homes of the references in one part of a value. The value is named so, has this type and lies in this slot.
    fn homes_from(
        &mut self,
        name: &str,
        ty: &Type,
        slot: Slot,
        parent: Option<usize>,
        way: &dyn Fn(Vec<u32>) -> Way,
        part: &[u32],
    ) -> Homes {
        let mut homes = Homes::default();
        for (path, reference) in references_in(self.program, ty) {
            let Some(within_part) = path.strip_prefix(part) else { continue };
            let slot = slot.clone().within(self.program, ty, &path);
            let number = self.follow(way(path.clone()), parent, reference, &slot, |program| {
                program.name_within(name, ty, &path)
            });
            let classes = self.ways.nodes[number].by_class.clone().unwrap_or(vec![number]);
            homes.add(within_part, &Homes::of(classes.into_iter().map(Home::Host)));
        }
        homes
    }

    fn follow(
        &mut self,
        way: Way,
        parent: Option<usize>,
        ty: Type,
        slot: &Slot,
        name: impl FnOnce(&Program) -> String,
    ) -> usize {
        let known = match self.ways.written.get(slot) {
            Some(shared) => shared.filter(|number| self.ways.nodes[*number].reached.ty == ty),
            None => self.ways.numbers.get(&way).copied().or_else(|| self.earlier_of_type(parent, &ty)),
        };
        let number = known.unwrap_or_else(|| {
            let name = name(self.program);
            self.add_node(name, ty, way.clone(), parent)
        });
        let is_new_way = self.ways.numbers.insert(way.clone(), number) != Some(number);
        if is_new_way {
            self.ways.add_source(number, way);
            self.add_classes(number, slot);
        }
        if let Some(shared) = self.ways.written.get_mut(slot) {
            shared.get_or_insert(number);
            self.ways.set(number, |node| &mut node.is_several);
        }
        number
    }

    /// A list or a tree leads back to its own type. Its ways would have no end, so they go round in a circle.
    fn earlier_of_type(&self, parent: Option<usize>, ty: &Type) -> Option<usize> {
        let nodes = &self.ways.nodes;
        let is_same = |number: &usize| {
            nodes[*number].reached.ty == *ty && !matches!(nodes[*number].reached.sources[0], Way::Among(_))
        };
        if nodes.len() > DISTINCT_WAYS {
            return (0..nodes.len()).find(is_same);
        }
        std::iter::successors(parent, |number| nodes[*number].parent).find(is_same)
    }

    fn add_node(&mut self, name: String, ty: Type, way: Way, parent: Option<usize>) -> usize {
        let is_element = matches!(way, Way::Element(parent, _) if self.program.class_of(&self.ways.nodes[parent].reached.ty).is_none());
        let is_several = is_element || parent.is_some_and(|parent| self.ways.nodes[parent].is_several);
        let reached = Reached {
            name,
            ty,
            sources: vec![way],
            is_pooled: is_several,
            is_accessed: false,
            is_written: false,
            gets_references: false,
            is_required: false,
        };
        self.ways.nodes.push(Node {
            reached,
            parent,
            is_several,
            by_class: None,
            is_needed: false,
            is_followed: false,
            is_tested: false,
        });
        self.ways.nodes.len() - 1
    }

    /// Gives a reference to an open class a way for each class that can get to `slot`.
    fn add_classes(&mut self, number: usize, slot: &Slot) {
        let Reached { name, ty, .. } = self.ways.nodes[number].reached.clone();
        let Some(declared) = self.program.class_of(&ty) else { return };
        let is_derived = |class: &StructId| *class != declared && self.program.is_subtype(*class, declared);
        if !self.originals.notes.made.iter().any(is_derived) {
            return;
        }
        let mut by_class = self.ways.nodes[number].by_class.take().unwrap_or_default();
        for class in self.originals.classes.held_by(slot) {
            let ty = Type::object(class);
            if self.program.is_subtype(class, declared)
                && by_class.iter().all(|known| self.ways.nodes[*known].reached.ty != ty)
            {
                by_class.push(self.add_node(name.clone(), ty, Way::Among(number), Some(number)));
                self.ways.has_changed = true;
            }
        }
        self.ways.nodes[number].by_class = Some(by_class);
    }

    /// The kernel stores a value with these homes, all of the host, at `path` in the elements of what a way leads to.
    pub(super) fn store_in_elements(&mut self, number: usize, path: &[u32], stored: &Homes) {
        let ty = self.ways.nodes[number].reached.ty.clone();
        let element = ty.element_or_self();
        for (whole_path, _) in references_in(self.program, &element) {
            let Some(within) = whole_path.strip_prefix(path) else { continue };
            self.ways.set(number, |node| &mut node.reached.gets_references);
            let slot = Slot::Elements(ty.clone()).within(self.program, &element, &whole_path);
            self.ways.has_changed |= !self.ways.written.contains_key(&slot);
            self.ways.written.entry(slot).or_default();
            self.homes_in_elements(number, &whole_path);
            let target = self.ways.numbers[&Way::Element(number, whole_path.clone())];
            for home in stored.within(within).list() {
                if let Home::Host(source) = home
                    && !self.ways.and_origin(source).any(|own| own == target)
                {
                    self.ways.add_source(target, Way::Also(source));
                }
            }
        }
    }

    /// Draws the conclusions from what is known. True if code that has been written may be wrong now.
    pub(super) fn settle_ways(&mut self) -> bool {
        let ways = &mut self.ways;
        for number in 0..ways.nodes.len() {
            if ways.nodes[number].parent.is_some_and(|parent| ways.nodes[parent].is_several) {
                ways.set(number, |node| &mut node.is_several);
            }
        }
        // An array with a way of its own may be in the pool too. If anything writes, the two must be one memory.
        let types_of = |test: fn(&Node) -> bool| {
            ways.nodes.iter().filter(|node| test(node)).map(|node| node.reached.ty.clone()).collect()
        };
        let pooled: BTreeSet<Type> = types_of(|node| node.is_several && node.reached.is_accessed);
        let written: BTreeSet<Type> = types_of(|node| node.reached.is_written);
        for number in 0..ways.nodes.len() {
            let Node { reached, is_several, .. } = &ways.nodes[number];
            if *is_several
                || (reached.is_accessed && pooled.contains(&reached.ty) && written.contains(&reached.ty))
            {
                ways.set(number, |node| &mut node.reached.is_pooled);
            }
        }
        std::mem::take(&mut ways.has_changed)
    }
}
