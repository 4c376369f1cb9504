//! What each expression, load and store depends on.

use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, ImageClass, ImageQuery, SampleLevel, StorageAccess,
    TypeInner,
};

use super::function::Walker;
use super::graph::{Label, Node, UNIFORM};
use super::source::Source;
use super::{Operation, Scope};
use crate::validate::pointer_base;

/// What a pointer points into.
enum Root {
    /// `slot` is its place in the walker's values. A store to less than the whole keeps the rest.
    Variable { slot: usize, is_whole: bool },
    /// Memory that no thread can write.
    ReadOnly,
    /// Memory that the analysis does not follow.
    Mutable(Source),
}

impl Walker<'_> {
    pub(super) fn source(&mut self, source: Source) -> Node {
        self.graph.add(Label::Source(source), Vec::new())
    }

    /// Gives an entry point's parameters the uniformity of their built-in values.
    pub(super) fn enter(&mut self, is_compute: bool) {
        for (index, parameter) in self.function.arguments.iter().enumerate() {
            self.arguments[index] = match self.source_in_parameter(parameter, is_compute) {
                Some(source) => self.source(source),
                None => UNIFORM,
            };
        }
    }

    fn source_in_parameter(&self, parameter: &naga::FunctionArgument, is_compute: bool) -> Option<Source> {
        let is_uniform = |binding: &Option<Binding>| match binding {
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::NumSubgroups)) => {
                true
            }
            Some(Binding::BuiltIn(BuiltIn::SubgroupSize)) => is_compute || self.scope == Scope::Subgroup,
            Some(Binding::BuiltIn(BuiltIn::SubgroupId)) => self.scope == Scope::Subgroup,
            _ => false,
        };
        let name = parameter.name.clone().unwrap_or_default();
        match &self.module.types[parameter.ty].inner {
            TypeInner::Struct { members, .. } => {
                let member = members.iter().find(|member| !is_uniform(&member.binding))?;
                Some(Source::StructParameter { name, member: member.name.clone()? })
            }
            _ if is_uniform(&parameter.binding) => None,
            _ => Some(Source::Parameter(name)),
        }
    }

    fn root(&self, pointer: Handle<Expression>) -> Root {
        let base = pointer_base(self.function, pointer);
        let is_whole = base == pointer;
        let (space, name) = match self.function.expressions[base] {
            Expression::LocalVariable(local) => {
                return Root::Variable { slot: self.arguments.len() + local.index(), is_whole };
            }
            Expression::FunctionArgument(index) => {
                let argument = &self.function.arguments[index as usize];
                match self.module.types[argument.ty].inner.pointer_space() {
                    Some(AddressSpace::Function) => return Root::Variable { slot: index as usize, is_whole },
                    Some(space) => (space, &argument.name),
                    None => return Root::ReadOnly,
                }
            }
            Expression::GlobalVariable(global) => {
                let global = &self.module.global_variables[global];
                (global.space, &global.name)
            }
            _ => return Root::ReadOnly,
        };

        let name = name.clone().unwrap_or_default();
        match space {
            AddressSpace::Private => Root::Mutable(Source::PrivateVariable(name)),
            AddressSpace::WorkGroup => Root::Mutable(Source::WorkgroupMemory(name)),
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                Root::Mutable(Source::WritableBuffer(name))
            }
            _ => Root::ReadOnly,
        }
    }

    /// A pointer's own node stands for its indices.
    pub(super) fn load(&mut self, pointer: Handle<Expression>) -> Node {
        let contents = match self.root(pointer) {
            Root::Variable { slot, .. } => self.values[slot],
            Root::ReadOnly => UNIFORM,
            Root::Mutable(source) => self.source(source),
        };
        self.graph.all([contents, self.nodes[pointer.index()]])
    }

    /// Under a branch that not all threads take, even a constant leaves the variable non-uniform.
    pub(super) fn store(&mut self, pointer: Handle<Expression>, value: Node) {
        if let Root::Variable { slot, is_whole } = self.root(pointer) {
            let rest = if is_whole { UNIFORM } else { self.values[slot] };
            self.values[slot] = self.graph.all([value, rest, self.nodes[pointer.index()], self.flow]);
        }
    }

    fn is_writable_texture(&self, image: Handle<Expression>) -> bool {
        let ty = match self.function.expressions[image] {
            Expression::GlobalVariable(global) => self.module.global_variables[global].ty,
            Expression::FunctionArgument(index) => self.function.arguments[index as usize].ty,
            _ => return false,
        };
        matches!(self.module.types[ty].inner,
            TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } if access.contains(StorageAccess::STORE))
    }

    pub(super) fn evaluate(&mut self, handle: Handle<Expression>) -> Node {
        let operands = match self.function.expressions[handle] {
            Expression::Load { pointer } => return self.load(pointer),
            Expression::Derivative { .. }
            | Expression::ImageSample {
                level: SampleLevel::Auto | SampleLevel::Bias(_), gather: None, ..
            } => {
                self.require(self.flow, Operation::Derivative, self.function.expressions.get_span(handle));
                return self.source(Source::Derivative);
            }
            Expression::ImageLoad { image, .. } if self.is_writable_texture(image) => {
                return self.source(Source::WritableTexture);
            }
            Expression::Compose { ref components, .. } => components.iter().copied().map(Some).collect(),
            Expression::Access { base: a, index: b } | Expression::Binary { left: a, right: b, .. } => {
                vec![Some(a), Some(b)]
            }
            Expression::AccessIndex { base: a, .. }
            | Expression::Splat { value: a, .. }
            | Expression::Swizzle { vector: a, .. }
            | Expression::Unary { expr: a, .. }
            | Expression::Relational { argument: a, .. }
            | Expression::As { expr: a, .. }
            | Expression::Bitcast { expr: a, .. }
            | Expression::ArrayLength(a) => vec![Some(a)],
            Expression::Select { condition, accept, reject } => {
                vec![Some(condition), Some(accept), Some(reject)]
            }
            Expression::Math { arg, arg1, arg2, arg3, .. } => vec![Some(arg), arg1, arg2, arg3],
            Expression::ImageQuery { query: ImageQuery::Size { level }, .. } => vec![level],
            Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
                vec![Some(coordinate), array_index, sample, level]
            }
            Expression::ImageSample { coordinate, array_index, depth_ref, level, .. } => {
                let (a, b) = match level {
                    SampleLevel::Exact(level) => (Some(level), None),
                    SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
                    _ => (None, None),
                };
                vec![Some(coordinate), array_index, depth_ref, a, b]
            }
            // Constants, variables, parameters and the results of statements have their nodes already.
            _ => return self.nodes[handle.index()],
        };
        self.graph.all(operands.into_iter().flatten().map(|operand| self.nodes[operand.index()]))
    }
}
