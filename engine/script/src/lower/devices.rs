//! Finds which functions run on the CPU and which on the GPU, and refuses what its side cannot do.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;

use super::call_graph::{Call, CallGraph, Reach};
use super::narrow::narrow_function;
use super::{Facts, gpu_rules};
use crate::ir::*;

/// Calls from a kernel down to the deepest method, which every WGSL compiler has to follow.
const CALL_DEPTH_LIMIT: usize = 64;
/// A longer chain of calls is shown by its first and its last few.
const SHOWN_CALLS: usize = 12;

/// Sets each function's `cpu`, `gpu`, `syncs` and `callable`, and narrows those that the GPU runs.
pub fn assign(program: &mut Program, facts: &[Facts]) -> Vec<Finding> {
    let graph = CallGraph::of(program);
    let needs: Vec<Needs> = program.functions.iter().map(|function| Needs::of(program, function)).collect();
    let sides = Sides::of(program, facts, &graph, &needs);

    let mut reporter = Reporter { program, facts, findings: Vec::new() };
    let mut sound_on_gpu = Vec::new();
    for (id, needs) in program.function_ids().zip(&needs) {
        if sides.gpu.has(id) && reporter.check_gpu_function(id, &sides.gpu) {
            sound_on_gpu.push(id);
        }
        reporter.check_needs(id, needs, &sides);
    }
    reporter.check_call_depths(&graph, &sides.gpu);
    let findings = reporter.findings;

    for id in program.function_ids() {
        let function = &mut program[id];
        function.cpu = sides.cpu.has(id);
        function.gpu = sides.gpu.has(id);
        function.syncs = sides.syncing.has(id);
        function.callable &= !sides.gpu_only.has(id);
    }
    for id in sound_on_gpu {
        narrow_function(&mut program[id]);
    }
    drop_helpers_from_buttons(program);
    findings
}

/// A public method without parameters is no button if only the GPU can run it, or if it works out a value for a kernel.
fn drop_helpers_from_buttons(program: &mut Program) {
    let Program { instances, functions, .. } = program;
    let is_button =
        |function: &Function| function.callable && (function.result == Type::Void || !function.gpu);
    for instance in instances {
        instance.controls.retain(|control| match control {
            Control::Button(id) => is_button(&functions[id.0 as usize]),
            _ => true,
        });
    }
}

/// What a function uses that the CPU lacks: the first use of each kind, and what to call it.
#[derive(Default)]
struct Needs {
    group: Option<(Span, &'static str)>,
    draw: Option<(Span, &'static str)>,
    syncs: bool,
}

impl Needs {
    fn of(program: &Program, function: &Function) -> Self {
        use Intrinsic::*;
        let mut needs = Self::default();
        walk(&function.body, &mut |node| {
            let Node::Expr(expr) = node else { return };
            let (first_use, name) = match expr.kind {
                ExprKind::Intrinsic(GroupSync, _) => {
                    needs.syncs = true;
                    (&mut needs.group, "`Group.Sync`")
                }
                ExprKind::Intrinsic(GroupId | LocalId | LocalIndex | GroupSize | GroupCount, _) => {
                    (&mut needs.group, "`Group`")
                }
                ExprKind::Intrinsic(Wave(_), _) => (&mut needs.group, "`Wave`"),
                ExprKind::Global(id) if program[id].group_shared.is_some() => {
                    (&mut needs.group, "`[GroupShared]` memory")
                }
                ExprKind::Intrinsic(Draw(_), _) => (&mut needs.draw, "`Draw`"),
                _ => return,
            };
            first_use.get_or_insert((expr.span, name));
        });
        needs
    }
}

struct Sides {
    // What each kind of entry point reaches.
    cpu: Reach,
    kernels: Reach,
    draws: Reach,
    /// Kernels and `[Draw]` methods together.
    gpu: Reach,

    // What reaches each kind of need.
    syncing: Reach,
    gpu_only: Reach,
}

impl Sides {
    fn of(program: &Program, facts: &[Facts], graph: &CallGraph, needs: &[Needs]) -> Self {
        let reached_from = |is_root: fn(Role) -> bool| {
            graph.reach(program.function_ids().filter(|id| is_root(program[*id].role)))
        };
        let gpu = reached_from(|role| role != Role::Method);
        let kernels = reached_from(|role| matches!(role, Role::Kernel { .. }));
        let draws = reached_from(|role| role == Role::Draw);

        let callers = graph.reversed();
        let reaching = |has: fn(&Needs) -> bool| {
            callers.reach(program.function_ids().filter(|id| has(&needs[id.0 as usize])))
        };
        let syncing = reaching(|needs| needs.syncs);
        let gpu_only = reaching(|needs| needs.group.is_some() || needs.draw.is_some());

        // A helper of a kernel that takes nothing is no host method, even if it is public. But a public one that no
        // kernel calls was meant as a button, and so is told what the CPU lacks.
        let is_host_method = |id: &FunctionId| {
            (program[*id].callable && !gpu_only.has(*id)) || (facts[id.0 as usize].button && !gpu.has(*id))
        };
        let entry_points = [program.initialise].into_iter().chain(program.start).chain(program.update);
        let host_methods = program.function_ids().filter(is_host_method);
        let cpu = graph.reach(program.attribute_functions().chain(entry_points).chain(host_methods));
        Self { cpu, kernels, draws, gpu, syncing, gpu_only }
    }
}

struct Problem {
    kind: Kind,
    /// The function that it is in.
    function: FunctionId,
    span: Span,
    what: String,
    help: &'static str,
}

/// How far the search for recursion has got with a function.
#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    /// It is on the stack, so a call of it closes a cycle.
    Open,
    /// With the length of the longest chain of calls that starts at it.
    Done(usize),
}

struct Reporter<'p> {
    program: &'p Program,
    facts: &'p [Facts],
    findings: Vec<Finding>,
}

impl Reporter<'_> {
    /// True if the GPU can run it.
    fn check_gpu_function(&mut self, id: FunctionId, gpu: &Reach) -> bool {
        let found = gpu_rules::check(self.program, &self.program[id], &self.facts[id.0 as usize]);
        let is_sound = found.is_empty();
        for (span, gpu_rules::Unsupported { what, help }) in found {
            let what = format!("the GPU cannot use {what}");
            self.report(gpu, Problem { kind: Kind::CompileError, function: id, span, what, help });
        }
        is_sound
    }

    fn check_needs(&mut self, id: FunctionId, needs: &Needs, sides: &Sides) {
        let mut refuse_in = |wrong_side: &Reach, span, what: &str, help| {
            if wrong_side.has(id) {
                self.report(
                    wrong_side,
                    Problem { kind: Kind::CompileError, function: id, span, what: what.into(), help },
                );
            }
        };
        if let Some((span, name)) = needs.group {
            let what = format!("{name} works only in a kernel");
            refuse_in(&sides.cpu, span, &what, "launch the kernel with `Dispatch(Kernel, size)`");
            refuse_in(
                &sides.draws,
                span,
                &what,
                "compute this in a kernel, and draw from the array that it fills",
            );
        }
        if let Some((span, name)) = needs.draw {
            let what = format!("{name} works only in a `[Draw]` method");
            for wrong_side in [&sides.cpu, &sides.kernels] {
                refuse_in(wrong_side, span, &what, "show it with `Render(Method, count)`");
            }
        }
    }

    /// Refuses recursion on the GPU, and chains of calls that are too long.
    fn check_call_depths(&mut self, graph: &CallGraph, gpu: &Reach) {
        let program = self.program;
        let mut visits = vec![Visit::NotYet; program.functions.len()];
        for root in program.function_ids().filter(|id| program[*id].role != Role::Method) {
            self.search_calls(root, graph, gpu, &mut visits);
            if matches!(visits[root.0 as usize], Visit::Done(depth) if depth > CALL_DEPTH_LIMIT) {
                let problem = Problem {
                    kind: Kind::Limit,
                    function: root,
                    span: program[root].span,
                    what: format!(
                        "calls are nested more than {CALL_DEPTH_LIMIT} deep, which is the limit on the GPU"
                    ),
                    help: "merge some of the methods",
                };
                self.report(gpu, problem);
            }
        }
    }

    /// Depth first, with its own stack: each entry is a function and the next of its calls to follow.
    fn search_calls(&mut self, root: FunctionId, graph: &CallGraph, gpu: &Reach, visits: &mut [Visit]) {
        let mut stack = vec![(root, 0)];
        while let Some((id, next)) = stack.pop() {
            visits[id.0 as usize] = Visit::Open;
            let calls = graph.calls(id);
            let Some(&call) = calls.get(next) else {
                let depth_of = |call: &Call| {
                    if let Visit::Done(depth) = visits[call.function.0 as usize] { depth } else { 0 }
                };
                visits[id.0 as usize] = Visit::Done(1 + calls.iter().map(depth_of).max().unwrap_or(0));
                continue;
            };
            stack.push((id, next + 1));
            match visits[call.function.0 as usize] {
                Visit::NotYet => stack.push((call.function, 0)),
                Visit::Open => self.refuse_recursion(id, call, gpu),
                Visit::Done(_) => {}
            }
        }
    }

    fn refuse_recursion(&mut self, caller: FunctionId, call: Call, gpu: &Reach) {
        let name = &self.program[call.function].path;
        let through = if call.function == caller {
            String::new()
        } else {
            format!(" through `{}`", self.program[caller].path)
        };
        let problem = Problem {
            kind: Kind::CompileError,
            function: caller,
            span: call.span,
            what: format!("the GPU cannot use recursion, and `{name}` calls itself{through}"),
            help: "write it as a loop, or call it from the CPU only",
        };
        self.report(gpu, problem);
    }

    /// Reports at the project's own line, with the chain of calls by which `reach` gets there.
    fn report(&mut self, reach: &Reach, problem: Problem) {
        if self.findings.len() >= crate::FINDING_LIMIT {
            return;
        }
        // From the problem outwards to the entry point.
        let innermost = Call { function: problem.function, span: problem.span };
        let chain: Vec<Call> =
            std::iter::successors(Some(innermost), |inner| reach.caller(inner.function)).collect();
        let outermost = chain[chain.len() - 1];
        let is_own = |call: &&Call| !self.facts[call.function.0 as usize].in_library;
        let span = chain.iter().find(is_own).unwrap_or(&outermost).span;

        let role = match self.program[outermost.function].role {
            Role::Method => "the CPU method",
            Role::Kernel { .. } => "the kernel",
            Role::Draw => "the `[Draw]` method",
        };
        let route = if chain.len() == 1 { "this is in" } else { "this is reached from" };
        let message = format!("{}; {route} {role} {}", problem.what, self.chain_text(&chain));
        let nearest_call = chain.get(1).map(|call| call.span).filter(|call| *call != span);
        self.findings
            .push(Finding::new(problem.kind, span, message).with_help(problem.help).with_other(nearest_call));
    }

    fn chain_text(&self, outwards: &[Call]) -> String {
        let mut names: Vec<String> =
            outwards.iter().rev().map(|call| format!("`{}`", self.program[call.function].path)).collect();
        if names.len() > SHOWN_CALLS {
            let first = SHOWN_CALLS / 2;
            let last = SHOWN_CALLS - first - 1;
            names.splice(first..names.len() - last, ["…".to_owned()]);
        }
        names.join(" → ")
    }
}
