//! Builds the graph from a module's functions.

use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{
    Access, AddressSpace, Assignment, BinaryOperator, Block, Builtin, Call, Callee, ComputeValue, Expression,
    ExpressionKind, Family, Function, Input, Loop, Module, Statement, StatementKind, Test, Type,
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
    locals: Vec<Parts>,
    result: Parts,
    /// Whether it is called.
    called: Node,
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
struct Place {
    cells: Parts,
    address: Node,
}

struct Walk<'a> {
    graph: &'a mut Graph,
    /// A function comes after those that it calls.
    earlier: &'a [FunctionFlow],
    own: FunctionFlow,
    /// Whether the statement at hand runs.
    control: Node,
    /// Whether a `return` has been taken, and whether a `break` or a `continue` of the innermost loop or `switch`.
    returned: Node,
    left: Node,
    /// The ids that any entry point takes as members of a struct.
    member_ids: Parts,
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

fn is_group_id(input: Option<Input>) -> bool {
    use ComputeValue::{GlobalInvocationId, GlobalInvocationIndex, WorkgroupId, WorkgroupIndex};
    matches!(
        input,
        Some(Input::Compute(GlobalInvocationId | GlobalInvocationIndex | WorkgroupId | WorkgroupIndex))
    )
}

/// What a pointer or a reference sees, or else the type itself.
fn seen(ty: &Type) -> &Type {
    if let Type::Pointer(view) | Type::Reference(view) = ty { &view.ty } else { ty }
}

fn vector_size(ty: &Type) -> Option<usize> {
    if let Type::Vector { size, .. } = seen(ty) { Some(*size as usize) } else { None }
}

/// Whether a store through it outlives the workgroup.
fn is_visible(ty: &Type) -> bool {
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

    fn store(&mut self, value: Parts, cells: Parts, condition: Node) {
        for (part, cell) in value.into_iter().zip(cells) {
            self.graph.connect(part, cell);
            self.graph.connect(condition, cell);
        }
    }

    /// Gives a value to a name: a `let`, a new `var` or a parameter.
    fn pass(&mut self, value: &Expression, cells: Parts) {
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

    /// Of a reference or a pointer.
    fn place(&mut self, expression: &Expression) -> Place {
        match &expression.kind {
            ExpressionKind::Local(local) => {
                Place { cells: self.own.locals[local.0], address: Node::CONSTANT }
            }
            ExpressionKind::Variable(variable) => {
                Place { cells: [Node::of(*variable); 4], address: Node::CONSTANT }
            }
            ExpressionKind::AddressOf(inner) | ExpressionKind::Dereference(inner) => self.place(inner),
            ExpressionKind::Member { base, index } => {
                let place = self.place(base);
                let is_component = vector_size(&base.ty).is_some();
                if is_component {
                    Place { cells: [place.cells[*index as usize % 4]; 4], ..place }
                } else {
                    place
                }
            }
            ExpressionKind::Index { base, index } => {
                let place = self.place(base);
                let index = self.index(expression, index);
                Place {
                    cells: [self.graph.alias(place.cells); 4],
                    address: self.graph.join([place.address, index]),
                }
            }
            // A view of a buffer.
            ExpressionKind::Call(call) if let Some((buffer, rest)) = call.arguments.split_first() => {
                let place = self.place(buffer);
                let bounds: Vec<Node> = rest.iter().map(|bound| self.index(expression, bound)).collect();
                Place { address: self.graph.join(bounds.into_iter().chain([place.address])), ..place }
            }
            _ => Place { cells: [Node::CONSTANT; 4], address: Node::CONSTANT },
        }
    }

    fn index(&mut self, access: &Expression, index: &Expression) -> Node {
        let node = self.whole(index);
        self.own.addresses.push(Site { range: access.range, node });
        node
    }

    fn whole(&mut self, expression: &Expression) -> Node {
        let parts = self.value(expression);
        self.graph.join(parts.into_iter().take(vector_size(&expression.ty).unwrap_or(4)))
    }

    fn value(&mut self, expression: &Expression) -> Parts {
        match &expression.kind {
            _ if matches!(expression.ty, Type::Pointer(_) | Type::Reference(_)) => self.load(expression),
            ExpressionKind::Constant(_) => [Node::CONSTANT; 4],
            ExpressionKind::Local(_) | ExpressionKind::Variable(_) => self.load(expression),
            ExpressionKind::Load(inner)
            | ExpressionKind::AddressOf(inner)
            | ExpressionKind::Dereference(inner) => self.load(inner),
            ExpressionKind::Index { base, index } => {
                let inputs = [self.whole(base), self.index(expression, index)];
                [self.graph.join(inputs); 4]
            }
            ExpressionKind::Member { base, index } => self.member(base, *index as usize),
            ExpressionKind::Swizzle { base, components } => {
                let parts = self.value(base);
                [0, 1, 2, 3]
                    .map(|at| components.get(at).map_or(Node::CONSTANT, |&from| parts[usize::from(from) % 4]))
            }
            ExpressionKind::Unary(_, inner)
            | ExpressionKind::Convert(inner)
            | ExpressionKind::Splat(inner) => self.value(inner),
            ExpressionKind::Binary(operator, left, right) => self.binary(*operator, left, right),
            ExpressionKind::Compose(parts) => self.compose(&expression.ty, parts),
            ExpressionKind::Call(call) => {
                let result = self.call(call);
                let node = self.graph.join(result);
                self.own.reads.push(Site { range: expression.range, node });
                result
            }
        }
    }

    fn load(&mut self, expression: &Expression) -> Parts {
        let Place { cells, address } = self.place(expression);
        let node = self.graph.join(cells.into_iter().chain([address]));
        self.own.reads.push(Site { range: expression.range, node });
        if cells[0] == cells[1] { [node; 4] } else { cells.map(|cell| self.graph.join([cell, address])) }
    }

    fn member(&mut self, base: &Expression, index: usize) -> Parts {
        let parts = self.value(base);
        match &base.ty {
            Type::Vector { .. } => [parts[index % 4]; 4],
            Type::Struct(layout)
                if let Some(member) = layout.members.get(index)
                    && is_group_id(member.input) =>
            {
                let ids = if vector_size(&member.ty).is_some() {
                    self.member_ids
                } else {
                    [self.graph.join(self.member_ids); 4]
                };
                ids.map(|id| self.graph.join([id, parts[0]]))
            }
            _ => parts,
        }
    }

    fn binary(&mut self, operator: BinaryOperator, left: &Expression, right: &Expression) -> Parts {
        let first = self.value(left);
        let before = self.control;
        if matches!(operator, BinaryOperator::AndThen | BinaryOperator::OrElse) {
            self.control = self.graph.join([before, first[0]]);
        }
        let second = self.value(right);
        self.control = before;
        if matches!(left.ty, Type::Matrix { .. }) || matches!(right.ty, Type::Matrix { .. }) {
            return [self.graph.join(first.into_iter().chain(second)); 4];
        }
        [0, 1, 2, 3].map(|at| self.graph.join([first[at], second[at]]))
    }

    fn compose(&mut self, ty: &Type, parts: &[Expression]) -> Parts {
        let mut scalars = Vec::new();
        for part in parts {
            scalars.extend(self.value(part).into_iter().take(vector_size(&part.ty).unwrap_or(1)));
        }
        match ty {
            Type::Vector { .. } => [0, 1, 2, 3].map(|at| scalars.get(at).copied().unwrap_or(Node::CONSTANT)),
            _ => [self.graph.join(scalars); 4],
        }
    }

    fn call(&mut self, call: &Call) -> Parts {
        match call.callee {
            Callee::Builtin(builtin) => self.builtin(builtin, call),
            Callee::Function(id) => {
                let callee = &self.earlier[id.0];
                for (argument, parameter) in call.arguments.iter().zip(&callee.locals) {
                    self.pass(argument, *parameter);
                }
                self.graph.connect(self.control, callee.called);
                callee.result
            }
        }
    }

    fn builtin(&mut self, builtin: Builtin, call: &Call) -> Parts {
        use Builtin::{Abs, Bitcast, Ceil, Clamp, Floor, Max, Min, Select};
        let arguments = &call.arguments;
        let size = arguments.first().and_then(|first| vector_size(&first.ty));
        if matches!(builtin, Abs | Ceil | Clamp | Floor | Max | Min | Select)
            || (builtin == Bitcast && size == Some(3))
        {
            let values: Vec<Parts> = arguments.iter().map(|argument| self.value(argument)).collect();
            return [0, 1, 2, 3].map(|at| self.graph.join(values.iter().map(|value| value[at])));
        }

        // `textureGather` may name a component first.
        let is_memory = |argument: &Expression| matches!(argument.ty, Type::Texture(_) | Type::Pointer(_));
        let Some(at) = arguments.iter().position(is_memory) else {
            let inputs: Vec<Node> = arguments.iter().map(|argument| self.whole(argument)).collect();
            return [self.graph.join(inputs); 4];
        };
        [self.access(builtin, call, at); 4]
    }

    /// A built-in whose argument at `at` is a texture or a pointer.
    fn access(&mut self, builtin: Builtin, call: &Call, at: usize) -> Node {
        let subject = &call.arguments[at];
        let Place { cells, address } = self.place(subject);
        let memory = self.graph.join(cells);
        let mut others = Vec::new();
        for argument in &call.arguments[at + 1..] {
            others.push(self.whole(argument));
            if matches!(argument.ty, Type::Sampler { .. }) {
                self.own.sampled.extend(others.last().map(|&sampler| (memory, sampler)));
            }
        }

        let writes = builtin.writes_first_argument();
        if matches!(builtin.family(), Family::Texture | Family::TextureAtomic) {
            let coordinates = &others[..others.len().saturating_sub(writes.into())];
            let node = self.graph.join(coordinates.iter().copied());
            self.own.addresses.push(Site { range: call.range, node });
        }
        if matches!(builtin, Builtin::ArrayLength | Builtin::BufferLength | Builtin::TextureDimensions) {
            self.own.measured.push(memory);
        }
        let operands = self.graph.join(others.into_iter().chain([address]));
        self.own.stores_plainly |= builtin == Builtin::TextureStore;
        if writes {
            self.store([operands; 4], cells, self.control);
            if is_visible(&subject.ty) {
                self.store([operands; 4], [self.own.effects; 4], self.control);
            }
        }
        self.graph.join([memory, operands])
    }
}
