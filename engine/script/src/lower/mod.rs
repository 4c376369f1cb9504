//! Work on the typed tree that needs no names: building it, folding constants, and the passes over a whole program.

mod array_loops;
mod build;
mod call_graph;
pub mod closures;
pub mod dependence;
mod depths;
pub mod devices;
pub mod flow;
pub mod fold;
mod gpu_rules;
pub mod iterators;
pub mod lifting;
pub mod narrow;
pub mod passing;
mod recursion;
mod references;
mod resumable;

use std::collections::BTreeSet;

pub use build::{Root, assign, counted_loop, failure, hidden, statement, when};
use warpscope_base::source::Span;

use self::gpu_rules::Unsupported;
use crate::ir::{self, GlobalId, LocalId, StructId};

/// What the checker saw in a function's text and its tree no longer shows.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// It names a type of 64 bits. In the tree, a `double` that was asked for looks like a weak one.
    pub names_wide: bool,
    pub makes_arrays: bool,
    /// A `double` literal in it was taken for a `float`, where C# would not have.
    pub has_narrowed_literal: bool,
    /// Parameters passed by reference that need not be, unless the function changes them: see [`passing`].
    pub optional_references: Vec<LocalId>,
    /// The parameters of a local function that stand for variables around it.
    pub shared_parameters: Vec<LocalId>,
    /// The parameters of a parallel loop's kernel that it must not change.
    pub captured: Vec<LocalId>,
    /// A method of an instance that is public and takes nothing.
    pub button: bool,
    /// It stands in a file of the library, not of the project.
    pub in_library: bool,
    /// The getter of an indexer.
    pub is_accessor: bool,
    /// It only chooses among methods by the class of an object.
    pub is_dispatcher: bool,
    /// What the GPU cannot do in it, as far as the passes before [`gpu_rules`] have found.
    pub refused: Vec<(Span, Unsupported)>,
}

/// What the checker knows of a program's objects, for the passes that follow.
#[derive(Default)]
pub struct Notes {
    /// The classes that it makes objects of.
    pub made: BTreeSet<StructId>,
    pub closures: Vec<closures::Closure>,
    pub iterators: Vec<iterators::Iterator>,
    /// Group-shared memory that a class declares for each of its objects.
    pub shared_by_object: BTreeSet<GlobalId>,
}

impl Notes {
    /// Forgets what has been cut from the program.
    pub fn keep_within(&mut self, program: &ir::Program) {
        self.made.retain(|class| (class.0 as usize) < program.structs.len());
        self.closures.retain(|closure| (closure.function.0 as usize) < program.functions.len());
        self.iterators.retain(|iterator| (iterator.method.0 as usize) < program.functions.len());
    }
}

/// Calls `change` for every expression of a block, inner ones first.
pub fn rewrite(block: &mut [ir::Stmt], change: &mut dyn FnMut(&mut ir::Expr)) {
    fn visit(node: ir::NodeMut, change: &mut dyn FnMut(&mut ir::Expr)) {
        match node {
            ir::NodeMut::Stmt(_) => node.children(&mut |child| visit(child, change)),
            ir::NodeMut::Expr(expr) => {
                ir::NodeMut::Expr(expr).children(&mut |child| visit(child, change));
                change(expr);
            }
        }
    }
    for stmt in block {
        visit(ir::NodeMut::Stmt(stmt), change);
    }
}

/// Calls `change` for every statement of a block, outer ones first.
pub fn rewrite_statements(block: &mut [ir::Stmt], change: &mut dyn FnMut(&mut ir::Stmt)) {
    fn visit(mut node: ir::NodeMut, change: &mut dyn FnMut(&mut ir::Stmt)) {
        if let ir::NodeMut::Stmt(stmt) = &mut node {
            change(stmt);
        }
        node.children(&mut |child| visit(child, change));
    }
    for stmt in block {
        visit(ir::NodeMut::Stmt(stmt), change);
    }
}

/// Calls `visit` for every expression of a block, outer ones first.
pub fn each_expression<'a>(block: &'a [ir::Stmt], mut visit: impl FnMut(&'a ir::Expr)) {
    ir::walk(block, &mut |node| {
        if let ir::Node::Expr(expr) = node {
            visit(expr);
        }
    });
}

pub fn any_expression(block: &[ir::Stmt], mut test: impl FnMut(&ir::Expr) -> bool) -> bool {
    let mut found = false;
    each_expression(block, |expr| found = found || test(expr));
    found
}

/// The variables that a block names.
pub fn named_in(block: &[ir::Stmt]) -> BTreeSet<LocalId> {
    let mut named = BTreeSet::new();
    each_expression(block, |expr| {
        if let ir::ExprKind::Local(local) = expr.kind {
            named.insert(local);
        }
    });
    named
}
