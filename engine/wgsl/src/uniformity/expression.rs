//! What each expression, load and store depends on.

use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Handle, ImageClass, ImageQuery, SampleLevel, StorageAccess,
    TypeInner,
};

use super::function::Walker;
use super::graph::{Label, Node, UNIFORM};
use super::{Operation, Scope};

/// What a pointer points into.
enum Root {
    /// By its place in the walker's values.
    Variable(usize),
    /// Memory that no thread can write.
    ReadOnly,
    /// Memory that the analysis does not follow, in words.
    Mutable(String),
}

impl Walker<'_> {
    pub(super) fn source(&mut self, what: String) -> Node {
        self.graph.add(Label::Source(what), Vec::new())
    }

    /// Gives an entry point's parameters the uniformity of their built-in values.
    pub(super) fn enter(&mut self, is_compute: bool) {
        let is_uniform = |binding: &Option<Binding>| match binding {
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::NumSubgroups)) => {
                true
            }
            Some(Binding::BuiltIn(BuiltIn::SubgroupSize)) => is_compute || self.scope == Scope::Subgroup,
            Some(Binding::BuiltIn(BuiltIn::SubgroupId)) => self.scope == Scope::Subgroup,
            _ => false,
        };
        let describe = |argument: &naga::FunctionArgument| {
            let name = argument.name.as_deref().unwrap_or("");
            match &self.module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => {
                    let member =
                        members.iter().find(|member| !is_uniform(&member.binding))?.name.as_deref()?;
                    Some(format!(
                        "`{name}`, all of which counts as different in each thread since `{member}` is"
                    ))
                }
                _ => (!is_uniform(&argument.binding))
                    .then(|| format!("`{name}`, which differs from thread to thread")),
            }
        };
        let sources: Vec<_> = self.function.arguments.iter().map(describe).collect();
        self.arguments =
            sources.into_iter().map(|source| source.map_or(UNIFORM, |it| self.source(it))).collect();
    }

    /// The root of a pointer, and whether it points at all of it.
    fn root(&self, pointer: Handle<Expression>) -> (Root, bool) {
        let mut at = pointer;
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[at]
        {
            at = base;
        }
        let (space, name) = match self.function.expressions[at] {
            Expression::LocalVariable(local) => {
                return (Root::Variable(self.arguments.len() + local.index()), at == pointer);
            }
            Expression::FunctionArgument(index) => {
                let argument = &self.function.arguments[index as usize];
                match self.module.types[argument.ty].inner.pointer_space() {
                    Some(AddressSpace::Function) => return (Root::Variable(index as usize), at == pointer),
                    space => (space.unwrap_or(AddressSpace::Handle), &argument.name),
                }
            }
            Expression::GlobalVariable(global) => {
                let global = &self.module.global_variables[global];
                (global.space, &global.name)
            }
            _ => return (Root::ReadOnly, false),
        };
        let what = match space {
            AddressSpace::Private => "a `private` variable, which each thread has its own of",
            AddressSpace::WorkGroup => "workgroup memory, which another thread could be changing",
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                "a `read_write` buffer, which another thread could be changing"
            }
            _ => return (Root::ReadOnly, false),
        };
        (Root::Mutable(format!("`{}`, {what}", name.as_deref().unwrap_or(""))), false)
    }

    pub(super) fn load(&mut self, pointer: Handle<Expression>) -> Node {
        let contents = match self.root(pointer).0 {
            Root::Variable(slot) => self.values[slot],
            Root::ReadOnly => UNIFORM,
            Root::Mutable(what) => self.source(what),
        };
        self.graph.all([contents, self.nodes[pointer.index()]])
    }

    pub(super) fn store(&mut self, pointer: Handle<Expression>, value: Node) {
        if let (Root::Variable(slot), is_whole) = self.root(pointer) {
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
                return self.source("the result of a derivative".into());
            }
            Expression::ImageLoad { image, .. } if self.is_writable_texture(image) => {
                return self.source("a `read_write` texture, which another thread could be changing".into());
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
            _ => return self.nodes[handle.index()],
        };
        self.graph.all(operands.into_iter().flatten().map(|operand| self.nodes[operand.index()]))
    }
}
