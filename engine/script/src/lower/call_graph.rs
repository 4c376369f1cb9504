//! Which functions call which, and what a set of them reaches.

use std::collections::VecDeque;

use warpscope_base::source::Span;

use crate::ir::{self, ExprKind, FunctionId, Node, Program};

/// A call, seen from one of its ends.
#[derive(Clone, Copy)]
pub struct Call {
    /// The function at the other end.
    pub function: FunctionId,
    pub span: Span,
}

pub struct CallGraph {
    /// For each function, in the order of its text.
    calls: Vec<Vec<Call>>,
}

impl CallGraph {
    pub fn of(program: &Program) -> Self {
        let calls_in = |function: &ir::Function| {
            let mut calls = Vec::new();
            ir::walk(&function.body, &mut |node| {
                if let Node::Expr(ir::Expr { kind: ExprKind::Call(callee, _), span, .. }) = node {
                    calls.push(Call { function: *callee, span: *span });
                }
            });
            calls
        };
        Self { calls: program.functions.iter().map(calls_in).collect() }
    }

    /// The graph that leads from each function to its callers.
    pub fn reversed(&self) -> Self {
        let mut callers = vec![Vec::new(); self.calls.len()];
        for (caller, calls) in (0..).map(FunctionId).zip(&self.calls) {
            for call in calls {
                callers[call.function.0 as usize].push(Call { function: caller, span: call.span });
            }
        }
        Self { calls: callers }
    }

    pub fn calls(&self, id: FunctionId) -> &[Call] {
        &self.calls[id.0 as usize]
    }

    /// The search is breadth first, so each function is reached by a shortest chain of calls.
    pub fn reach(&self, roots: impl IntoIterator<Item = FunctionId>) -> Reach {
        let mut routes = vec![Route::None; self.calls.len()];
        let mut queue: VecDeque<_> = roots.into_iter().map(|root| (root, Route::Root)).collect();
        while let Some((id, route)) = queue.pop_front() {
            if matches!(routes[id.0 as usize], Route::None) {
                routes[id.0 as usize] = route;
                for call in self.calls(id) {
                    queue.push_back((call.function, Route::From(Call { function: id, span: call.span })));
                }
            }
        }
        Reach { routes }
    }
}

#[derive(Clone, Copy)]
enum Route {
    None,
    Root,
    From(Call),
}

/// The functions that some roots reach, and how.
pub struct Reach {
    routes: Vec<Route>,
}

impl Reach {
    pub fn has(&self, id: FunctionId) -> bool {
        !matches!(self.routes[id.0 as usize], Route::None)
    }

    /// The call that reaches a function first. A root has none.
    pub fn caller(&self, id: FunctionId) -> Option<Call> {
        if let Route::From(call) = self.routes[id.0 as usize] { Some(call) } else { None }
    }
}
