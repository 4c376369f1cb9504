//! Builds the graph from a module's functions and their statements.

use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{
    Access, AddressSpace, Assignment, Block, ComputeValue, Expression, Function, Input, Loop, Module,
    Statement, StatementKind, Test, Type,
};

use super::graph::{Graph, Node, Parts};

pub(super) struct Site {
    pub range: TextRange,
    pub node: Node,
}

#[derive(Default)]
pub(super) struct FunctionFlow {
    /// The simulator can read its body.
    pub is_known: bool,
    /// Its parameters come first.
    pub locals: Vec<Parts>,
    pub result: Parts,
    /// Whether it is called.
    pub called: Node,
    /// All that it stores where other threads or the host can see it, where, and whether.
    pub effects: Node,
    /// Some of those stores are not atomic.
    pub stores_plainly: bool,
    /// Of an entry point: for each built-in value that differs between workgroups, what differs along x, y and z.
    pub group_ids: Vec<Parts>,
    /// Each statement and each test, with whether it runs.
    pub statements: Vec<Site>,
    /// Each access, with its index or its coordinates.
    pub addresses: Vec<Site>,
    pub reads: Vec<Site>,
    /// Textures, each with a sampler.
    pub sampled: Vec<(Node, Node)>,
    /// What it asks the size of.
    pub measured: Vec<Node>,
}

/// What a reference refers to.
pub(super) struct Place {
    pub cells: Parts,
    pub address: Node,
}

pub(super) struct Walk<'a> {
    pub graph: &'a mut Graph,
    /// A function comes after those that it calls.
    pub earlier: &'a [FunctionFlow],
    pub own: FunctionFlow,
    /// Whether the statement at hand runs.
    pub control: Node,
    /// Whether a `return` has been taken, and whether a `break` or a `continue` of the innermost loop or `switch`.
    returned: Node,
    left: Node,
    /// The ids that any entry point takes as members of a struct.
    pub member_ids: Parts,
}

pub(super) fn module(module: &Module) -> (Graph, Vec<FunctionFlow>) {
    let mut graph = Graph::new(module.variables.len());
    let member_ids = [(); 4].map(|()| graph.add());
    let mut functions = Vec::new();
    for function in &module.functions {
        let own = declare(&mut graph, function, member_ids);
        let control = own.called;
        let (returned, left) = (Node::CONSTANT, Node::CONSTANT);
        let mut walk =
            Walk { graph: &mut graph, earlier: &functions, own, control, returned, left, member_ids };
        if let Ok(body) = &function.body {
            walk.block(body);
        }
        let own = walk.own;
        functions.push(own);
    }
    (graph, functions)
}

fn declare(graph: &mut Graph, function: &Function, member_ids: Parts) -> FunctionFlow {
    let mut cells = |ty: Option<&Type>| match ty {
        Some(Type::Vector { .. }) => [(); 4].map(|()| graph.add()),
        _ => [graph.add(); 4],
    };
    let locals: Vec<Parts> = function.locals.iter().map(|local| cells(Some(&local.ty))).collect();
    let result = cells(function.result.as_ref());

    let mut group_ids = Vec::new();
    for parameter in &function.parameters {
        match &function.locals[parameter.local.0].ty {
            Type::Struct(layout) if layout.members.iter().any(|member| is_group_id(member.input)) => {
                group_ids.push(member_ids)
            }
            _ if is_group_id(parameter.input) => group_ids.push(locals[parameter.local.0]),
            _ => {}
        }
    }
    let (called, effects) = (graph.add(), graph.add());
    // In a module without its log, what prints or asserts is a function with no statements.
    if function.stage.is_none() && function.body.as_ref().is_ok_and(|body| body.statements.is_empty()) {
        for &input in locals.iter().flatten().chain([&called]) {
            graph.connect(input, effects);
        }
    }
    FunctionFlow {
        is_known: function.body.is_ok(),
        locals,
        result,
        called,
        effects,
        group_ids,
        ..FunctionFlow::default()
    }
}

pub(super) fn is_group_id(input: Option<Input>) -> bool {
    use ComputeValue::{GlobalInvocationId, GlobalInvocationIndex, WorkgroupId, WorkgroupIndex};
    matches!(
        input,
        Some(Input::Compute(GlobalInvocationId | GlobalInvocationIndex | WorkgroupId | WorkgroupIndex))
    )
}

/// Whether a store through it outlives the workgroup.
pub(super) fn is_visible(ty: &Type) -> bool {
    match ty {
        Type::Pointer(view) | Type::Reference(view) => view.space == AddressSpace::Storage,
        _ => matches!(ty, Type::Texture(_)),
    }
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.own.statements.push(Site { range: statement.range, node: self.control });
        match &statement.kind {
            StatementKind::Block(block) => self.block(block),
            StatementKind::Declare { local, value: Some(value) } => {
                self.pass(value, self.own.locals[local.0])
            }
            StatementKind::Declare { value: None, .. } | StatementKind::Discard => {}
            StatementKind::Assign(assignment) => self.assign(assignment),
            StatementKind::Evaluate(value) => _ = self.value(value),
            StatementKind::Call(call) => _ = self.call(call),
            StatementKind::If { clauses, otherwise } => self.branch(|walk| {
                for (test, block) in clauses {
                    walk.test(test);
                    walk.block(block);
                }
                otherwise.iter().for_each(|block| walk.block(block));
            }),
            StatementKind::Switch { selector, cases } => self.branch(|walk| {
                walk.test(selector);
                cases.iter().for_each(|case| walk.block(&case.body));
            }),
            StatementKind::Loop(looped) => self.repeat(looped),
            StatementKind::Break | StatementKind::Continue => {
                self.left = self.graph.join([self.left, self.control])
            }
            StatementKind::Return(value) => {
                if let Some(value) = value {
                    let value = self.value(value);
                    self.store(value, self.own.result, self.control);
                }
                self.returned = self.graph.join([self.returned, self.control]);
            }
        }
    }

    /// What follows runs unless something inside has left.
    fn branch(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.control;
        inside(self);
        self.control = self.graph.join([before, self.returned, self.left]);
    }

    fn test(&mut self, test: &Test) {
        self.own.statements.push(Site { range: test.header, node: self.control });
        let decision = self.whole(&test.expression);
        self.control = self.graph.join([self.control, decision]);
    }

    fn repeat(&mut self, looped: &Loop) {
        looped.start.iter().for_each(|start| self.statement(start));
        let before = self.control;
        let outer_left = std::mem::take(&mut self.left);
        let goes_on = self.graph.add();
        self.graph.connect(before, goes_on);
        self.control = goes_on;

        looped.test.iter().for_each(|test| self.test(test));
        self.block(&looped.body);
        looped.update.iter().for_each(|update| self.statement(update));
        self.block(&looped.continuing);
        looped.break_if.iter().for_each(|test| self.test(test));

        for decision in [self.control, self.left, self.returned] {
            self.graph.connect(decision, goes_on);
        }
        self.left = outer_left;
        self.control = self.graph.join([before, self.returned]);
    }

    fn assign(&mut self, assignment: &Assignment) {
        let place = self.place(&assignment.target);
        let mut value = self.value(&assignment.value);
        let is_by_component = matches!(assignment.value.ty, Type::Vector { .. } | Type::Scalar(_));
        if assignment.components.is_some() || !is_by_component {
            value = [self.graph.join(value); 4];
        }
        if assignment.operator.is_some() {
            let old = self.graph.join(place.cells);
            self.own.reads.push(Site { range: assignment.target.range, node: old });
        }
        let condition = self.graph.join([place.address, self.control]);
        self.store(value, place.cells, condition);
        if is_visible(&assignment.target.ty) {
            self.own.stores_plainly = true;
            self.store(value, [self.own.effects; 4], condition);
        }
    }

    pub(super) fn store(&mut self, value: Parts, cells: Parts, condition: Node) {
        for (part, cell) in value.into_iter().zip(cells) {
            self.graph.connect(part, cell);
            self.graph.connect(condition, cell);
        }
    }

    /// Gives a value to a name: a `let`, a new `var` or a parameter.
    pub(super) fn pass(&mut self, value: &Expression, cells: Parts) {
        let Type::Pointer(view) = &value.ty else {
            let parts = self.value(value);
            return self.store(parts, cells, Node::CONSTANT);
        };
        let place = self.place(value);
        self.store(place.cells, cells, place.address);
        if view.access != Access::Read {
            self.store(cells, place.cells, Node::CONSTANT);
        }
    }
}
