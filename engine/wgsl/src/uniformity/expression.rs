//! What each expression, load, store and call depends on.

use warpscope_base::invariant;
use warpscope_wgsl_typed::ir::{
    Access, AddressSpace, BinaryOperator, Builtin, Call, Callee, Expression, ExpressionKind, Family,
    FunctionId, LocalId, TextureClass, TextureType, Type,
};

use super::function::Walker;
use super::graph::{Node, UNIFORM};
use super::source::Source;
use super::{Dependence, Operation, Scope};

/// What a pointer or a reference leads into.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    /// A store to less than the whole keeps the rest.
    Variable { local: LocalId, is_whole: bool },
    /// Memory that no thread can write.
    ReadOnly,
    /// Memory that the analysis does not follow.
    Mutable(Source<'a>),
}

impl<'a> Root<'a> {
    /// Memory outside any function.
    pub fn outside(name: &'a str, space: AddressSpace, access: Access) -> Self {
        match space {
            AddressSpace::Private => Self::Mutable(Source::PrivateVariable(name)),
            AddressSpace::Workgroup => Self::Mutable(Source::WorkgroupMemory(name)),
            AddressSpace::Storage if access.can_write() => Self::Mutable(Source::WritableBuffer(name)),
            _ => Self::ReadOnly,
        }
    }

    fn part(self) -> Self {
        match self {
            Self::Variable { local, .. } => Self::Variable { local, is_whole: false },
            _ => self,
        }
    }
}

impl<'a> Walker<'a, '_> {
    pub(super) fn root(&self, view: &Expression) -> Root<'a> {
        match &view.kind {
            ExpressionKind::Local(local) => self.roots[local.0],
            ExpressionKind::Variable(id) => {
                let variable = self.module.variable(*id);
                Root::outside(&variable.name.text, variable.space, variable.access)
            }
            ExpressionKind::AddressOf(inner) | ExpressionKind::Dereference(inner) => self.root(inner),
            ExpressionKind::Index { base, .. } | ExpressionKind::Member { base, .. } => {
                self.root(base).part()
            }
            // A view of a buffer.
            ExpressionKind::Call(call) if let Some(buffer) = call.arguments.first() => {
                self.root(buffer).part()
            }
            _ => {
                invariant::broken("a pointer leads into a variable");
                Root::ReadOnly
            }
        }
    }

    pub(super) fn contents(&mut self, root: Root<'a>) -> Node {
        match root {
            Root::Variable { local, .. } => self.variables.read(&mut self.graph, local),
            Root::ReadOnly => UNIFORM,
            Root::Mutable(source) => self.source(source),
        }
    }

    /// Under a branch that not all threads take, even a constant leaves the variable non-uniform.
    pub(super) fn store(&mut self, root: Root<'a>, value: Node) {
        if let Root::Variable { local, is_whole } = root {
            let rest = if is_whole { UNIFORM } else { self.contents(root) };
            let value = self.graph.all([value, rest, self.flow]);
            self.variables.write(&mut self.graph, local, value);
        }
    }

    /// The node of a pointer or a reference stands for its indices.
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Node {
        match &expression.kind {
            ExpressionKind::Constant(_) | ExpressionKind::Variable(_) => UNIFORM,
            ExpressionKind::Local(local) => self.values[local.0],
            ExpressionKind::Load(reference) => {
                let indices = self.evaluate(reference);
                self.load(reference, indices)
            }
            ExpressionKind::AddressOf(operand)
            | ExpressionKind::Dereference(operand)
            | ExpressionKind::Member { base: operand, .. }
            | ExpressionKind::Swizzle { base: operand, .. }
            | ExpressionKind::Unary(_, operand)
            | ExpressionKind::Splat(operand)
            | ExpressionKind::Convert(operand) => self.evaluate(operand),
            ExpressionKind::Binary(BinaryOperator::AndThen | BinaryOperator::OrElse, left, right) => {
                let before = self.flow;
                let sides = [self.branch_on(left), self.evaluate(right)];
                self.flow = before;
                self.graph.all(sides)
            }
            ExpressionKind::Binary(_, left, right) | ExpressionKind::Index { base: left, index: right } => {
                let sides = [self.evaluate(left), self.evaluate(right)];
                self.graph.all(sides)
            }
            ExpressionKind::Compose(parts) => {
                let parts = self.evaluate_each(parts);
                self.graph.all(parts)
            }
            ExpressionKind::Call(call) => self.call(call),
        }
    }

    fn evaluate_each(&mut self, expressions: &[Expression]) -> Vec<Node> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn load(&mut self, view: &Expression, indices: Node) -> Node {
        let contents = self.contents(self.root(view));
        self.graph.all([contents, indices])
    }

    pub(super) fn call(&mut self, call: &Call) -> Node {
        let arguments = self.evaluate_each(&call.arguments);
        match call.callee {
            Callee::Function(function) => self.call_function(function, call, arguments),
            Callee::Builtin(builtin) => self.call_builtin(builtin, call, arguments),
        }
    }

    fn call_builtin(&mut self, builtin: Builtin, call: &Call, arguments: Vec<Node>) -> Node {
        match builtin.family() {
            Family::Derivative => self.call_derivative(call),
            Family::Texture if builtin.needs_derivatives() => self.call_derivative(call),
            // It is native wgpu's, and makes no demand on the workgroup.
            Family::Barrier if builtin == Builtin::SubgroupBarrier => UNIFORM,
            Family::Barrier => {
                self.require(self.flow, Operation::Barrier, call.range);
                if let Some(&pointer) = arguments.first() {
                    self.require(pointer, Operation::UniformLoadPointer, call.range);
                }
                UNIFORM
            }
            Family::Atomic | Family::TextureAtomic => self.source(Source::Atomic),
            Family::Subgroup => self.call_subgroup(builtin, call, arguments),
            Family::Texture
                if builtin == Builtin::TextureLoad && call.arguments.iter().any(is_writable_texture) =>
            {
                self.source(Source::WritableTexture)
            }
            Family::Texture | Family::Numeric | Family::Buffer => self.graph.all(arguments),
        }
    }

    fn call_derivative(&mut self, call: &Call) -> Node {
        if call.is_uniformity_enforced {
            self.require(self.flow, Operation::Derivative, call.range);
        }
        self.source(Source::Derivative)
    }

    fn call_subgroup(&mut self, builtin: Builtin, call: &Call, arguments: Vec<Node>) -> Node {
        if call.is_uniformity_enforced {
            let takes_distance = matches!(
                builtin,
                Builtin::SubgroupShuffleUp | Builtin::SubgroupShuffleDown | Builtin::SubgroupShuffleXor
            );
            if takes_distance && let Some(&distance) = arguments.last() {
                self.require(distance, Operation::ShuffleDistance, call.range);
            }
            self.require(self.flow, Operation::Subgroup, call.range);
        }
        // Even a result that all lanes share counts as uniform only if the arguments are.
        if self.scope == Scope::Subgroup && gives_all_lanes_the_same(builtin) {
            return self.graph.all(arguments);
        }
        self.source(Source::SubgroupOperation)
    }

    fn call_function(&mut self, function: FunctionId, call: &Call, arguments: Vec<Node>) -> Node {
        let Some(summary) = self.summaries.get(function.0) else {
            invariant::broken("a function is analysed before its callers");
            return UNIFORM;
        };
        let mut inputs = vec![self.flow];
        inputs.extend(&arguments);
        let pointers = || call.arguments.iter().zip(&arguments).zip(&summary.pointees);
        for ((argument, &indices), pointee) in pointers() {
            inputs.push(if pointee.is_some() { self.load(argument, indices) } else { UNIFORM });
        }
        for (&node, need) in inputs.iter().zip(&summary.needs) {
            self.needs.extend(need.map(|need| (node, need)));
        }

        for ((argument, &indices), pointee) in pointers() {
            if let Some(pointee) = pointee {
                let value = self.node_of(pointee, &inputs);
                let value = self.graph.all([value, indices]);
                self.store(self.root(argument), value);
            }
        }
        self.node_of(&summary.result, &inputs)
    }

    fn node_of(&mut self, dependence: &Dependence<'a>, inputs: &[Node]) -> Node {
        match dependence.source {
            Some(source) => self.source(source),
            None => self.graph.all(dependence.inputs.iter().map(|&input| inputs[input])),
        }
    }
}

fn is_writable_texture(argument: &Expression) -> bool {
    matches!(
        argument.ty,
        Type::Texture(TextureType { class: TextureClass::Storage { access, .. }, .. }) if access.can_write()
    )
}

fn gives_all_lanes_the_same(builtin: Builtin) -> bool {
    matches!(
        builtin,
        Builtin::SubgroupAdd
            | Builtin::SubgroupAll
            | Builtin::SubgroupAnd
            | Builtin::SubgroupAny
            | Builtin::SubgroupBallot
            | Builtin::SubgroupBroadcast
            | Builtin::SubgroupBroadcastFirst
            | Builtin::SubgroupMax
            | Builtin::SubgroupMin
            | Builtin::SubgroupMul
            | Builtin::SubgroupOr
            | Builtin::SubgroupXor
    )
}
