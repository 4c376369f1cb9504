//! The function being checked: where it stands, and the names in scope.

use std::collections::{HashMap, HashSet};

use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;
use super::classes::ClassId;
use crate::ir::{
    Block, Expr, ExprKind, Function, FunctionId, InstanceId, Local, LocalId, NamedConstant, StmtKind, Type,
};
use crate::lower::{Facts, narrow, statement};
use crate::syntax::ast;

#[derive(Clone)]
pub enum Binding<'a> {
    Local(LocalId),
    /// A constant, or the place that a `ref` variable stands for.
    Alias(Expr),
    /// `var solver = fluid.solver;` is one more name for a library instance.
    Instance(InstanceId),
    Function(&'a ast::Member<'a>),
}

#[derive(Clone)]
pub struct Bound<'a> {
    pub binding: Binding<'a>,
    /// The number of scopes around the one that declares it.
    pub depth: usize,
    pub span: Span,
}

#[derive(Default)]
struct Scope<'a> {
    span: Span,
    names: Vec<&'a str>,
}

/// A name that is out of scope for a while.
pub struct Hidden<'a> {
    name: &'a str,
    meanings: Vec<Bound<'a>>,
}

/// What a `return` or a `yield` means.
pub enum Returns {
    /// The function's result.
    Declared,
    /// In the trial of a lambda: the values so far.
    Inferred(Vec<Expr>),
    /// In a method with `yield`: the place of the present item.
    Items(Expr),
}

pub struct Body<'a> {
    pub id: FunctionId,
    pub class: ClassId,
    pub instance: Option<InstanceId>,
    pub type_arguments: Vec<(&'a str, Type)>,
    pub function: Function,
    pub facts: Facts,
    /// The meanings of each name, the innermost last.
    names: HashMap<&'a str, Vec<Bound<'a>>>,
    /// Never empty.
    scopes: Vec<Scope<'a>>,
    /// Why each of these may not be assigned.
    pub read_only: HashMap<LocalId, &'static str>,
    /// Variables that have 64 bits though nobody asked for them: see [`narrow`].
    pub weak: HashSet<LocalId>,
    /// Declarations that the present statement's expressions make: `out var x`.
    pub hoisted: Block,
    pub in_constructor: bool,
    pub in_loop: bool,
    pub in_switch: bool,
    /// Set in the body of a parallel loop.
    pub parallel: Option<super::parallel::Captures>,
    /// The expression of the present statement, whose value nobody reads.
    pub discarded: Span,
    /// The project's own call that led here. Errors in the library's generic code are shown there.
    pub origin: Option<Span>,
    pub returns: Returns,
    /// The exception of the `catch` that the check is in.
    pub caught: Option<Expr>,
    /// Variables that hold a copy of a record, where C# would share it.
    pub record_copies: HashSet<LocalId>,
    /// A literal beside a `float` stays a `double`, as in C#.
    pub has_exact_literals: bool,
    /// It is checked only to learn types. Nothing is reported, and its code is thrown away.
    pub is_trial: bool,
    /// What each lambda in it has given, by its place and the types of its parameters.
    pub trials: HashMap<(Span, Vec<Type>), Option<Vec<Expr>>>,
    /// Of a lambda, until its parameters are declared: the variables around it, each with whether it is weak.
    pub outer_variables: Vec<(&'a str, Local, bool)>,
}

impl<'a> Body<'a> {
    pub fn new(class: ClassId, instance: Option<InstanceId>) -> Self {
        Self {
            class,
            instance,
            type_arguments: Vec::new(),
            function: Function::default(),
            facts: Facts::default(),
            names: HashMap::new(),
            scopes: vec![Scope::default()],
            read_only: HashMap::new(),
            weak: HashSet::new(),
            hoisted: Vec::new(),
            in_constructor: false,
            in_loop: false,
            in_switch: false,
            parallel: None,
            discarded: Span::default(),
            origin: None,
            id: FunctionId::default(),
            returns: Returns::Declared,
            caught: None,
            record_copies: HashSet::new(),
            has_exact_literals: false,
            is_trial: false,
            trials: HashMap::new(),
            outer_variables: Vec::new(),
        }
    }

    pub fn find(&self, name: &str) -> Option<&Bound<'a>> {
        self.names.get(name)?.last()
    }

    /// As seen from a scope further out.
    pub fn find_from(&self, name: &str, depth: usize) -> Option<&Bound<'a>> {
        self.names.get(name)?.iter().rfind(|bound| bound.depth <= depth)
    }

    /// The innermost first.
    pub fn visible(&self) -> impl Iterator<Item = &'a str> {
        self.scopes.iter().rev().flat_map(|scope| &scope.names).copied()
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding<'a>, span: Span) {
        let depth = self.scopes.len() - 1;
        self.names.entry(name).or_default().push(Bound { binding, depth, span });
        self.scopes[depth].names.push(name);
    }

    /// Takes a name out of scope, until it is given to [`Self::show`].
    pub fn hide(&mut self, name: &'a str) -> Option<Hidden<'a>> {
        Some(Hidden { name, meanings: self.names.remove(name)? })
    }

    pub fn show(&mut self, hidden: Hidden<'a>) {
        self.names.insert(hidden.name, hidden.meanings);
    }

    /// The `this` of a struct or an object. That of the script or a library is no value.
    pub fn this(&self, span: Span) -> Option<Expr> {
        let Binding::Local(local) = self.find("this")?.binding else { return None };
        Some(self.function.read(local, span))
    }

    /// Gives a variable that an expression declares its place before the present statement.
    pub fn hoist(&mut self, local: LocalId, zero: Expr, span: Span) {
        self.hoisted.push(statement(StmtKind::Let(local, zero), span));
    }

    pub fn is_weak(&self, expr: &Expr) -> bool {
        narrow::is_weak(expr, &|local| self.weak.contains(&local))
    }

    /// A variable of the compiler's own that holds `value`.
    pub fn hold(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        if self.is_weak(&value) {
            self.weak.insert(self.function.next_local());
        }
        self.function.hold(name, value, block)
    }

    pub fn hold_unless_literal(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        if value.as_literal().is_some() { value } else { self.hold(name, value, block) }
    }

    /// An expression for `value` that has its effects only once, however often it is used.
    pub fn hold_if_effects(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        if value.has_effects() { self.hold(name, value, block) } else { value }
    }

    /// An expression for `value` that can be used many times, if nothing is assigned in between.
    pub fn reusable(&mut self, value: Expr, block: &mut Block) -> Expr {
        match value.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Zero => value,
            _ => self.hold("value", value, block),
        }
    }

    /// Evaluates the values now, in order, so that they can be used in any order and many times.
    pub fn settle(&mut self, values: Vec<Expr>, block: &mut Block) -> Vec<Expr> {
        // One value's effect may change a variable that another reads.
        let has_effects = values.iter().any(Expr::has_effects);
        let settle = |value: Expr| match value.kind {
            ExprKind::Local(_) if has_effects => self.hold("value", value, block),
            _ => self.reusable(value, block),
        };
        values.into_iter().map(settle).collect()
    }

    /// Evaluates a place's indices now, so that it stays the same place.
    pub fn pin(&mut self, place: Expr, block: &mut Block) -> Expr {
        let kind = match place.kind {
            ExprKind::Field(base, index) => ExprKind::Field(Box::new(self.pin(*base, block)), index),
            ExprKind::Swizzle(base, components) => {
                ExprKind::Swizzle(Box::new(self.pin(*base, block)), components)
            }
            ExprKind::Index(base, indices) => {
                // A reference that lies in memory may change, and the place must not follow it.
                let is_stored_reference =
                    base.ty.is_array() && !matches!(base.kind, ExprKind::Local(_) | ExprKind::Global(_));
                let base = if is_stored_reference {
                    self.hold("array", *base, block)
                } else {
                    self.pin(*base, block)
                };
                let pin = |index: Expr| self.hold_unless_literal("index", index, block);
                ExprKind::Index(Box::new(base), indices.into_iter().map(pin).collect())
            }
            ExprKind::Global(_) => return place,
            _ => return self.reusable(place, block),
        };
        Expr { kind, ..place }
    }
}

impl<'a> Checker<'a> {
    /// Checks with another body for a while, and gives that back.
    pub(super) fn with_body<T>(
        &mut self,
        body: Body<'a>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Body<'a>) {
        let outer = std::mem::replace(&mut self.body, body);
        let result = check(self);
        (result, std::mem::replace(&mut self.body, outer))
    }

    /// Checks something that makes no code, such as a type or a constant, with the names that `body` sees.
    pub(super) fn within<T>(&mut self, body: Body<'a>, check: impl FnOnce(&mut Self) -> T) -> T {
        let (result, _) = self.with_body(body, check);
        result
    }

    /// Checks something that stands in a class, outside its methods.
    pub(super) fn in_class<T>(&mut self, class: ClassId, check: impl FnOnce(&mut Self) -> T) -> T {
        let (result, _) = self.with_body(Body::new(class, None), check);
        result
    }

    pub(super) fn scoped<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        self.body.scopes.push(Scope { span, names: Vec::new() });
        let result = check(self);
        let scope = self.body.scopes.pop().or_broken("every scope is closed once");
        for name in scope.names {
            if let Some(meanings) = self.body.names.get_mut(name) {
                meanings.pop();
            }
        }
        result
    }

    pub(super) fn bind(&mut self, name: ast::Name<'a>, binding: Binding<'a>) {
        let depth = self.body.scopes.len() - 1;
        if self.body.find(name.text).is_some_and(|bound| bound.depth == depth)
            && !matches!(name.text, "" | "_")
        {
            self.error_with(
                name.span,
                format!("`{}` is already declared here", name.text),
                "choose another name",
            );
        }
        self.body.bind(name.text, binding, name.span);
        self.mention_local(name);
    }

    /// From a name to the end of the innermost scope.
    fn rest_of_scope(&self, name: ast::Name<'a>) -> Span {
        let end = self.body.scopes.last().map(|scope| scope.span.end).or_broken("a body has a scope");
        Span { end: end.max(name.span.end), ..name.span }
    }

    pub(super) fn declare_constant(&mut self, name: ast::Name<'a>, value: Expr) {
        let scope = self.rest_of_scope(name);
        let constant = NamedConstant { name: name.text.into(), owner: None, scope, value: value.clone() };
        if !self.body.is_trial {
            self.program.named_constants.push(constant);
        }
        self.bind(name, Binding::Alias(value));
    }

    pub(super) fn declare(&mut self, name: ast::Name<'a>, ty: Type) -> LocalId {
        let local = self.body.function.add_local(name.text, ty, name.span);
        self.body.function[local].generated = name.text == "_";
        self.body.function[local].scope = self.rest_of_scope(name);
        self.bind(name, Binding::Local(local));
        local
    }
}
