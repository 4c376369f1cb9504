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

    /// With no calls from the functions that pass the test.
    pub fn stopping_at(&self, is_end: impl Fn(FunctionId) -> bool) -> Self {
        let kept =
            |(id, calls): (FunctionId, &Vec<Call>)| if is_end(id) { Vec::new() } else { calls.clone() };
        Self { calls: (0..).map(FunctionId).zip(&self.calls).map(kept).collect() }
    }

    /// For each function, whether it reaches a cycle of calls. The others can be peeled off, from the leaves upwards.
    pub fn leads_to_cycle(&self) -> Vec<bool> {
        let callers = self.reversed();
        let mut open_calls: Vec<usize> = self.calls.iter().map(Vec::len).collect();
        let mut leaves: Vec<usize> = (0..open_calls.len()).filter(|id| open_calls[*id] == 0).collect();
        while let Some(leaf) = leaves.pop() {
            for caller in callers.calls[leaf].iter().map(|call| call.function.0 as usize) {
                open_calls[caller] -= 1;
                if open_calls[caller] == 0 {
                    leaves.push(caller);
                }
            }
        }
        open_calls.into_iter().map(|count| count > 0).collect()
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
