//! Work on the typed tree that needs no names: building it, folding constants, and the passes over a whole program.

mod build;
mod call_graph;
pub mod devices;
pub mod flow;
pub mod fold;
mod gpu_rules;
pub mod lifting;
pub mod narrow;
pub mod passing;

pub use build::{Root, assign, counted_loop, failure, statement, when};
use warpscope_base::source::Span;

use crate::ir::{self, LocalId, Type};

/// What the checker saw in a function's text and its tree no longer shows.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The first thing written that only the CPU has.
    pub cpu_only: Option<(Span, CpuOnly)>,
    /// Parameters passed by reference that need not be, unless the function changes them: see [`passing`].
    pub optional_references: Vec<LocalId>,
    /// The parameters of a parallel loop's kernel that it must not change.
    pub captured: Vec<LocalId>,
    /// A method of an instance that is public and takes nothing.
    pub button: bool,
    /// It stands in a file of the library, not of the project.
    pub in_library: bool,
}

/// In the tree these look like what the GPU has: a `double` that was asked for like a weak one, and `new` like `stackalloc`.
#[derive(Clone, Copy, Debug)]
pub enum CpuOnly {
    Double,
    Long,
    NewArray,
    NewImage,
}

impl CpuOnly {
    /// For a type of 64 bits.
    pub fn wide(ty: &Type) -> Self {
        if *ty == Type::DOUBLE { Self::Double } else { Self::Long }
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
