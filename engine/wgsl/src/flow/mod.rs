//! Which inputs of a module can affect what: for guessing a launch, and for telling what a finding rests on.
//!
//! It takes no account of the order of statements or of who calls a function, so it may name too much, and never
//! too little.

mod expressions;
mod graph;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{FunctionId, Module, VariableId};

use self::graph::{Graph, Node};
use self::walk::{FunctionFlow, Site};
use crate::checked::{Checked, valid};

pub struct Flow {
    shader: Rc<Shader>,
    checked: Rc<Checked>,
    graph: Graph,
    /// By [`FunctionId`].
    functions: Vec<FunctionFlow>,
    entries: BTreeMap<String, FunctionId>,
    /// The nodes that can affect what the module stores.
    effective: BTreeSet<Node>,
}

/// What it is about a place that is asked for. Whether the place runs at all always counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// Nothing more.
    Control,
    /// Where its accesses go.
    Addresses,
    /// What its statement works out.
    Values,
}

/// One compute entry point.
pub struct EntryFlow<'a> {
    flow: &'a Flow,
    id: FunctionId,
}

impl Flow {
    /// `None` for a shader with errors.
    pub fn new(shader: Rc<Shader>) -> Option<Self> {
        let checked = valid(&shader).ok()?;
        let module = &checked.module;
        let (graph, functions) = walk::module(module);
        let effective = graph.inputs_of(functions.iter().map(|function| function.effects));
        let entries =
            module.compute_entries().into_iter().map(|(id, _)| (module.function(id).name.text.clone(), id));
        Some(Self { entries: entries.collect(), shader, checked, graph, functions, effective })
    }

    pub fn entry(&self, name: &str) -> Option<EntryFlow<'_>> {
        Some(EntryFlow { flow: self, id: *self.entries.get(name)? })
    }

    fn module(&self) -> &Module {
        &self.checked.module
    }

    fn span(&self, range: TextRange) -> Option<Span> {
        self.shader.source_span(range.bytes())
    }

    /// The names of the module's variables that can affect any of these nodes.
    fn variables_behind(&self, nodes: impl IntoIterator<Item = Node>) -> Vec<String> {
        let variables =
            self.graph.inputs_of(nodes).into_iter().filter_map(|node| self.graph.variable_at(node));
        variables.map(|id: VariableId| self.module().variable(id).name.text.clone()).collect()
    }
}

impl<'a> EntryFlow<'a> {
    /// Along x, y and z: whether the workgroup that a thread is in can affect what it stores.
    pub fn axes(&self) -> [bool; 3] {
        let is_read = self.functions().all(|function| function.is_known);
        let ids = &self.flow.functions[self.id.0].group_ids;
        [0, 1, 2].map(|axis| ids.iter().any(|id| !is_read || self.flow.effective.contains(&id[axis])))
    }

    /// Whether two workgroups that do the same could race.
    pub fn stores_plainly(&self) -> bool {
        self.functions().any(|function| function.stores_plainly || !function.is_known)
    }

    pub fn overrides(&self) -> Vec<String> {
        let module = self.flow.module();
        module.reach(self.id).overrides.iter().map(|id| module.overrides[id.0].name.text.clone()).collect()
    }

    /// Whether the overrides' values leave it without an error.
    pub fn has_pipeline(&self) -> bool {
        !self.flow.module().reach(self.id).pipeline_diagnostics.iter().any(|diagnostic| diagnostic.is_fatal())
    }

    /// Each texture that it may sample, with the sampler.
    pub fn sampled(&self) -> Vec<(String, String)> {
        let calls: BTreeSet<(Node, Node)> =
            self.functions().flat_map(|function| &function.sampled).copied().collect();
        let mut pairs = Vec::new();
        for (texture, sampler) in calls {
            let samplers = self.flow.variables_behind([sampler]);
            for texture in self.flow.variables_behind([texture]) {
                pairs.extend(samplers.iter().map(|sampler| (texture.clone(), sampler.clone())));
            }
        }
        pairs
    }

    /// The variables whose length or size it may ask for.
    pub fn measured(&self) -> Vec<String> {
        let nodes = self.functions().flat_map(|function| &function.measured).copied();
        let (direct, passed): (Vec<Node>, Vec<Node>) =
            nodes.partition(|&node| self.flow.graph.variable_at(node).is_some());
        let direct = direct.into_iter().filter_map(|node| self.flow.graph.variable_at(node));
        let mut names = self.flow.variables_behind(passed);
        names.extend(direct.map(|id| self.flow.module().variable(id).name.text.clone()));
        names
    }

    /// The variables whose contents can affect a place. `None` if the entry point cannot get there.
    pub fn steering(&self, place: Span, aspect: Aspect) -> Option<Vec<String>> {
        let flow = self.flow;
        let holds_place = |range: TextRange| {
            flow.span(range)
                .is_some_and(|span| span.file == place.file && span.range().contains(&(place.start as usize)))
        };
        let reached = flow.module().reach(self.id).functions;
        let function = reached.into_iter().find(|&id| holds_place(flow.module().function(id).extent))?;
        let function = &flow.functions[function.0];

        let statements = function.statements.iter().filter(|site| holds_place(site.range));
        let statement = statements.min_by_key(|site| site.range.bytes().len());
        let is_at_place = |site: &&Site| match aspect {
            Aspect::Control => false,
            Aspect::Addresses => {
                flow.span(site.range).is_some_and(|span| span.contains(place) || place.contains(span))
            }
            Aspect::Values => statement.is_some_and(|statement| statement.range.contains(site.range)),
        };
        let sites = if aspect == Aspect::Addresses { &function.addresses } else { &function.reads };
        Some(flow.variables_behind(sites.iter().filter(is_at_place).chain(statement).map(|site| site.node)))
    }

    fn functions(&self) -> impl Iterator<Item = &'a FunctionFlow> {
        let flow = self.flow;
        flow.module().reach(self.id).functions.into_iter().map(|id| &flow.functions[id.0])
    }
}

#[cfg(test)]
mod tests {
    use warpscope_base::source::FileId;

    use super::*;

    const HEAD: &str = "
        struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32 }
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> limit: u32;
        @group(0) @binding(2) var<uniform> shift: u32;
        @group(0) @binding(3) var<uniform> gain: u32;
        @group(0) @binding(4) var height: texture_2d<f32>;
        @group(0) @binding(5) var photo: texture_2d<f32>;
        @group(0) @binding(6) var smoothly: sampler;
        fn first(at: vec3i) -> i32 { return at.x; }
        fn advance(at: ptr<function, u32>, by: u32) { *at += by; }
        fn look(image: texture_2d<f32>, how: sampler) -> f32 { return textureSampleLevel(image, how, vec2f(), 0).x; }
        @compute @workgroup_size(8) fn main";
    const ID: &str = "(@builtin(global_invocation_id) id: vec3u)";

    fn flow(rest: &str) -> Flow {
        Flow::new(Rc::new(Shader::from_source(&format!("{HEAD}{rest}")))).unwrap()
    }

    #[test]
    fn an_axis_counts_if_it_can_affect_a_store() {
        let axes = |rest: &str| flow(rest).entry("main").unwrap().axes().map(u8::from);
        assert_eq!(axes(&format!("{ID} {{ let copy = vec3i(id) * 2; out[first(copy)] = 1; }}")), [1, 0, 0]);
        assert_eq!(axes(&format!("{ID} {{ var at = id.zy; at.x = at.x + 1; out[at.y] = 1; }}")), [0, 1, 0]);
        assert_eq!(axes(&format!("{ID} {{ var at = id.x; advance(&at, id.z); out[at] = 1; }}")), [1, 0, 1]);
        assert_eq!(axes(&format!("{ID} {{ if id.y > 0 {{ return; }} out[id.x] = 1; }}")), [1, 1, 0]);
        assert_eq!(axes("(ids: Ids) { out[ids.local] = 1; }"), [0, 0, 0]);
        assert_eq!(axes("(ids: Ids) { out[ids.local] = ids.group.y; }"), [0, 1, 0]);
    }

    #[test]
    fn a_sampler_is_paired_only_with_what_it_samples() {
        let flow = flow(
            "() { out[0] = u32(look(photo, smoothly) + textureLoad(height, vec2(0), 0).x) + arrayLength(&out); }",
        );
        let entry = flow.entry("main").unwrap();
        assert_eq!(entry.sampled(), [("photo".into(), "smoothly".into())]);
        assert_eq!(entry.measured(), ["out"]);
    }

    #[test]
    fn an_address_is_steered_by_its_index_and_its_guards_and_not_by_the_value() {
        let rest =
            format!("{ID} {{ if id.x >= limit {{ return; }} let at = id.x + shift; out[at] = 8 / gain; }}");
        let flow = flow(&rest);
        let steering = |text: &str, aspect| {
            let start = HEAD.len() + rest.find(text).unwrap();
            flow.entry("main").unwrap().steering(Span::new(FileId::MAIN, start..start + text.len()), aspect)
        };
        assert_eq!(steering("out[at]", Aspect::Addresses).unwrap(), ["limit", "shift"]);
        assert_eq!(steering("8 / gain", Aspect::Values).unwrap(), ["limit", "shift", "gain"]);
        let unreached = HEAD.find("return at.x").unwrap();
        assert_eq!(
            flow.entry("main")
                .unwrap()
                .steering(Span::new(FileId::MAIN, unreached..unreached), Aspect::Values),
            None
        );
    }
}
