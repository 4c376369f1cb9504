//! Work on the typed tree that needs no names: building it, folding constants, and the passes over a whole program.

mod build;
pub mod devices;
pub mod flow;
pub mod fold;
pub mod lending;
pub mod lifting;
pub mod narrow;

pub use build::{Root, assign, statement, when};
use warpscope_base::source::Span;

use crate::ir::{self, ExprKind, Function, FunctionId, LocalId, Node};

/// What the checker saw in a function's text and its tree no longer shows.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The first thing written that only the CPU has, and what to call it.
    pub cpu_only: Option<(Span, &'static str)>,
    /// Parameters passed by reference that need not be, unless the function changes them.
    pub lent: Vec<LocalId>,
    /// The parameters of a parallel loop's kernel that it must not change.
    pub captured: Vec<LocalId>,
    /// A method of an instance that is public and takes nothing.
    pub button: bool,
    /// It stands in a file of the library, not of the project.
    pub in_library: bool,
}

/// The calls in a function's body.
pub fn calls(function: &Function) -> Vec<(FunctionId, Span)> {
    let mut calls = Vec::new();
    ir::walk(&function.body, &mut |node| {
        if let Node::Expr(ir::Expr { kind: ExprKind::Call(callee, _), span, .. }) = node {
            calls.push((*callee, *span));
        }
    });
    calls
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
    block.iter_mut().for_each(|stmt| visit(ir::NodeMut::Stmt(stmt), change));
}

/// Calls `change` for every statement of a block, outer ones first.
pub fn rewrite_statements(block: &mut [ir::Stmt], change: &mut dyn FnMut(&mut ir::Stmt)) {
    fn visit(mut node: ir::NodeMut, change: &mut dyn FnMut(&mut ir::Stmt)) {
        if let ir::NodeMut::Stmt(stmt) = &mut node {
            change(stmt);
        }
        node.children(&mut |child| visit(child, change));
    }
    block.iter_mut().for_each(|stmt| visit(ir::NodeMut::Stmt(stmt), change));
}
