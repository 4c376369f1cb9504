//! The nodes of expressions and calls.

use warpscope_wgsl_typed::ir::{
    BinaryOperator, Builtin, Call, Callee, Expression, ExpressionKind, Family, Type,
};

use super::graph::{Node, Parts};
use super::walk::{Place, Site, Walk, is_group_id, is_visible};

/// What a pointer or a reference sees, or else the type itself.
fn seen(ty: &Type) -> &Type {
    if let Type::Pointer(view) | Type::Reference(view) = ty { &view.ty } else { ty }
}

fn vector_size(ty: &Type) -> Option<usize> {
    if let Type::Vector { size, .. } = seen(ty) { Some(*size as usize) } else { None }
}

impl Walk<'_> {
    /// Of a reference or a pointer.
    pub(super) fn place(&mut self, expression: &Expression) -> Place {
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

    pub(super) fn whole(&mut self, expression: &Expression) -> Node {
        let parts = self.value(expression);
        self.graph.join(parts.into_iter().take(vector_size(&expression.ty).unwrap_or(4)))
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Parts {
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

    pub(super) fn call(&mut self, call: &Call) -> Parts {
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
