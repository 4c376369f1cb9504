//! The walk through one function, which builds its graph, and the summary of that graph for its callers.

use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{
    AddressSpace, ComputeValue, Function, Input, LocalId, Module, Parameter, Stage, Type,
};

use super::expression::Root;
use super::graph::{Graph, Label, Node, UNIFORM};
use super::source::Source;
use super::variables::{Join, Variables};
use super::{Dependence, Need, Operation, Scope, Summary, Violation};

pub(super) struct Walker<'a, 's> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub scope: Scope,
    pub summaries: &'s [Summary<'a>],
    pub graph: Graph<'a>,
    /// Uniform if all threads, or none, reach the statement in hand.
    pub flow: Node,
    pub variables: Variables,
    /// By local: the value of a parameter or a `let`. A pointer's stands for its indices.
    pub values: Vec<Node>,
    /// By local: what a `var` is, and what a pointer points into.
    pub roots: Vec<Root<'a>>,
    /// The nodes that must be uniform, and what for.
    pub needs: Vec<(Node, Need)>,
    /// Where a `break` leads, the innermost last. Likewise for `continue`.
    pub break_targets: Vec<Join>,
    pub continue_targets: Vec<Join>,
    /// What the function returns.
    pub result: Node,
    /// Each parameter that points to a caller's local, with the node of what that holds afterwards.
    pub pointees: Vec<(LocalId, Node)>,
}

impl<'a, 's> Walker<'a, 's> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        scope: Scope,
        summaries: &'s [Summary<'a>],
    ) -> Self {
        let mut graph = Graph::new();
        let locals = function.locals.len();
        let mut walker = Self {
            module,
            function,
            scope,
            summaries,
            flow: graph.add(Label::Input(0), Vec::new()),
            result: graph.add(Label::Plain, Vec::new()),
            graph,
            variables: Variables::new(locals),
            values: vec![UNIFORM; locals],
            roots: (0..locals)
                .map(|local| Root::Variable { local: LocalId(local), is_whole: true })
                .collect(),
            needs: Vec::new(),
            break_targets: Vec::new(),
            continue_targets: Vec::new(),
            pointees: Vec::new(),
        };
        for (index, parameter) in function.parameters.iter().enumerate() {
            match &function.stage {
                Some(stage) => walker.receive_built_in(parameter, stage),
                None => walker.receive_argument(parameter.local, index),
            }
        }
        walker
    }

    /// See [`Summary`] for the order of the inputs.
    fn receive_argument(&mut self, local: LocalId, index: usize) {
        self.values[local.0] = self.graph.add(Label::Input(1 + index), Vec::new());
        let declared = &self.function.locals[local.0];
        let Type::Pointer(view) = &declared.ty else { return };
        if view.space == AddressSpace::Function {
            let input = 1 + self.function.parameters.len() + index;
            self.variables.declare(local, self.graph.add(Label::Input(input), Vec::new()));
            self.pointees.push((local, self.graph.add(Label::Plain, Vec::new())));
        } else {
            self.roots[local.0] = Root::outside(&declared.name.text, view.space, view.access);
        }
    }

    fn receive_built_in(&mut self, parameter: &Parameter, stage: &Stage) {
        let in_subgroup = self.scope == Scope::Subgroup;
        let is_uniform = |input: Option<Input>| match input {
            Some(Input::Compute(value)) => match value {
                ComputeValue::WorkgroupId | ComputeValue::NumWorkgroups | ComputeValue::NumSubgroups => true,
                ComputeValue::SubgroupSize => in_subgroup || matches!(stage, Stage::Compute(_)),
                ComputeValue::SubgroupId => in_subgroup,
                _ => false,
            },
            _ => false,
        };
        let declared = &self.function.locals[parameter.local.0];
        let name = declared.name.text.as_str();
        let source = match &declared.ty {
            Type::Struct(structure) => {
                let differing = structure.members.iter().find(|member| !is_uniform(member.input));
                differing.map(|member| Source::StructParameter { name, member: &member.name.text })
            }
            _ => (!is_uniform(parameter.input)).then_some(Source::Parameter(name)),
        };
        if let Some(source) = source {
            self.values[parameter.local.0] = self.source(source);
        }
    }

    pub fn source(&mut self, source: Source<'a>) -> Node {
        self.graph.add(Label::Source(source), Vec::new())
    }

    /// Notes that an operation needs a node to be uniform, if this scope is the one that it cares about.
    pub fn require(&mut self, node: Node, operation: Operation, range: TextRange) {
        if operation.scope() == self.scope {
            self.needs.push((node, Need { operation, range }));
        }
    }

    /// Control goes back to the caller here.
    pub fn leave(&mut self) {
        for &(local, afterwards) in &self.pointees {
            let value = self.variables.read(&mut self.graph, local);
            self.graph.link(afterwards, value);
        }
    }

    /// A function whose body is not known blames nothing, so that no finding rests on a guess.
    fn walk(&mut self) {
        let function = self.function;
        if function.body.as_ref().map_or(true, |body| self.block(body).next) {
            self.leave();
        }
    }

    pub fn summarise(mut self, violations: &mut Vec<Violation<'a>>) -> Summary<'a> {
        self.walk();
        let blames = self.graph.blames();

        // A need that reaches a source is a violation. One that reaches only inputs is passed on to the callers.
        let mut needs = vec![None; 1 + 2 * self.function.parameters.len()];
        let mut seen = Vec::new();
        for &(node, need) in &self.needs {
            match blames[node] {
                Some(blame) => violations.push(Violation { need, blame }),
                None => self.graph.inputs(node, &mut seen, |input| needs[input] = Some(need)),
            }
        }

        let dependence = |node: Node| {
            let mut inputs = Vec::new();
            self.graph.inputs(node, &mut Vec::new(), |input| inputs.push(input));
            Dependence { source: blames[node].map(|blame| blame.source), inputs }
        };
        let mut pointees = self.pointees.iter().peekable();
        let pointee = |parameter: &Parameter| {
            pointees.next_if(|(local, _)| *local == parameter.local).map(|&(_, node)| dependence(node))
        };
        let pointees = self.function.parameters.iter().map(pointee).collect();
        Summary { needs, result: dependence(self.result), pointees }
    }
}
