//! Finds which functions run on the CPU and which on the GPU, and refuses what its side cannot do.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;

use super::array_loops;
use super::call_graph::{Call, CallGraph, Reach};
use super::narrow::{first_double_arithmetic, narrow_function, works_in_64_bits};
use super::{Facts, Notes, each_expression, gpu_rules, references, rewrite};
use crate::ir::*;

/// Calls from a kernel down to the deepest method, which every WGSL compiler has to follow.
const CALL_DEPTH_LIMIT: usize = 64;
/// A longer chain of calls is shown by its first and its last few.
const SHOWN_CALLS: usize = 12;

/// Sets each function's `cpu`, `gpu`, `syncs` and `callable`, and brings those of the GPU within its rules.
/// Without `notes` the program has errors, and kernels whose references need resolving are left out.
pub fn assign(program: &mut Program, facts: &mut Vec<Facts>, notes: Option<&Notes>) -> Vec<Finding> {
    let mut graph = CallGraph::of(program);
    let on_gpu = graph.reach(program.function_ids().filter(|id| program[*id].role != Role::Method));
    for id in program.function_ids().filter(|id| on_gpu.has(*id)) {
        array_loops::add_to(&mut program[id]);
    }
    let kernels = references::kernels_to_resolve(program, facts, &graph);
    if !kernels.is_empty() {
        match notes {
            Some(notes) => references::resolve(program, facts, notes, &graph, &kernels),
            None => kernels.iter().for_each(|kernel| program[*kernel].role = Role::Method),
        }
        graph = CallGraph::of(program);
    }
    let needs: Vec<Needs> = program.functions.iter().map(|function| Needs::of(program, function)).collect();
    let sides = Sides::of(program, facts, &graph, &needs);
    let mut reporter = Reporter { program, facts, findings: Vec::new() };
    let mut narrowed = Vec::new();
    for (id, needs) in program.function_ids().zip(&needs) {
        let is_sound = sides.gpu.has(id) && reporter.check_gpu_function(id, &sides.gpu);
        if (is_sound || program[id].has_gpu_copies) && !works_in_64_bits(&program[id], &facts[id.0 as usize])
        {
            reporter.warn_of_narrowing(id, &sides.cpu_for_certain);
            narrowed.push(id);
        }
        reporter.check_needs(id, needs, &sides);
    }
    reporter.check_call_depths(&graph, &sides.gpu);
    reporter.note_emulation(&sides.gpu);
    let findings = reporter.findings;

    for id in program.function_ids() {
        let function = &mut program[id];
        function.cpu = sides.cpu.has(id);
        function.gpu = sides.gpu.has(id);
        function.syncs = sides.syncing.has(id);
        function.callable &= !sides.gpu_only.has(id);
        if function.gpu || function.has_gpu_copies {
            unfuse(function);
        }
    }
    for id in narrowed {
        narrow_function(&mut program[id]);
    }
    drop_helpers_from_buttons(program);
    findings
}

/// WGSL does not promise to round once, and a method gives the same on both sides.
fn unfuse(function: &mut Function) {
    rewrite(&mut function.body, &mut |expr| {
        if let ExprKind::Intrinsic(Intrinsic::Math(math @ Math::FusedMultiplyAdd), _) = &mut expr.kind {
            *math = Math::Fma;
        }
    });
}

/// A public method without parameters is no button if only the GPU can run it, or if it works out a value for a kernel.
fn drop_helpers_from_buttons(program: &mut Program) {
    let Program { instances, functions, .. } = program;
    let is_button = |function: &Function| {
        function.callable && (function.result == Type::Void || !(function.gpu || function.has_gpu_copies))
    };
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
    /// Without virtual calls, which may never get a class that is meant for kernels.
    cpu_for_certain: Reach,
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

        let direct = graph.stopping_at(|id| facts[id.0 as usize].is_dispatcher && !gpu.has(id));
        let callers = direct.reversed();
        let reaching = |has: fn(&Needs) -> bool| {
            callers.reach(program.function_ids().filter(|id| has(&needs[id.0 as usize])))
        };
        let syncing = reaching(|needs| needs.syncs);
        let gpu_only = reaching(|needs| needs.group.is_some() || needs.draw.is_some());

        // A helper of a kernel that takes nothing is no host method, even if it is public. But a public one that no
        // kernel calls was meant as a button, and so is told what the CPU lacks.
        let is_host_method = |id: &FunctionId| {
            (program[*id].callable && !gpu_only.has(*id))
                || (facts[id.0 as usize].button && !gpu.has(*id) && !program[*id].has_gpu_copies)
        };
        let entry_points = [program.initialise].into_iter().chain(program.start).chain(program.update);
        let host_methods = program.function_ids().filter(is_host_method);
        let roots: Vec<FunctionId> =
            program.attribute_functions().chain(entry_points).chain(host_methods).collect();
        let cpu_for_certain = direct.reach(roots.iter().copied());
        Self { cpu: graph.reach(roots), cpu_for_certain, kernels, draws, gpu, syncing, gpu_only }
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
            refuse_in(&sides.cpu_for_certain, span, &what, "launch the kernel with `Dispatch(Kernel, size)`");
            refuse_in(
                &sides.draws,
                span,
                &what,
                "compute this in a kernel, and draw from the array that it fills",
            );
        }
        if let Some((span, name)) = needs.draw {
            let what = format!("{name} works only in a `[Draw]` method");
            for wrong_side in [&sides.cpu_for_certain, &sides.kernels] {
                refuse_in(wrong_side, span, &what, "show it with `Render(Method, count)`");
            }
        }
    }

    /// For a method that the GPU runs in 32 bits.
    fn warn_of_narrowing(&mut self, id: FunctionId, cpu: &Reach) {
        let function = &self.program[id];
        if let Some(call) = cpu.caller(id)
            && !self.facts[id.0 as usize].in_library
            && let Some(span) = first_double_arithmetic(function)
        {
            let message = format!(
                "C# works this out in `double`; the GPU runs `{}` in `float`, and so its CPU callers get that too",
                function.path
            );
            let help = "write `0.5f` and `MathF` if `float` is meant, or name `double` in the method";
            self.findings.push(
                Finding::new(Kind::CompileWarning, span, message).with_help(help).with_other(call.span),
            );
        }
    }

    /// At the first arithmetic of each kind that the project's own GPU code does in 64 bits.
    fn note_emulation(&mut self, gpu: &Reach) {
        let mut first_uses = [None, None];
        for (id, facts) in self.program.function_ids().zip(self.facts) {
            if !gpu.has(id) || facts.in_library || !works_in_64_bits(&self.program[id], facts) {
                continue;
            }
            each_expression(&self.program[id].body, |expr| {
                if expr.ty.is_wide() && matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Intrinsic(..)) {
                    let is_real = expr.ty.shape().is_some_and(|(scalar, _)| scalar.is_real());
                    first_uses[usize::from(is_real)].get_or_insert(expr.span);
                }
            });
        }
        for (span, scalar) in first_uses.into_iter().zip([Scalar::Long, Scalar::Double]) {
            let note = |span| Finding::new(Kind::Emulated, span, scalar.cost_on_gpu().unwrap_or_default());
            self.findings.extend(span.map(|span| note(span).with_help("where 32 bits will do, use them")));
        }
    }

    /// Refuses chains of calls that are too long. GPU code no longer recurses.
    fn check_call_depths(&mut self, graph: &CallGraph, gpu: &Reach) {
        let program = self.program;
        for root in program.function_ids().filter(|id| program[*id].role != Role::Method) {
            let mut level = BTreeSet::from([root]);
            for _ in 0..CALL_DEPTH_LIMIT {
                level = level.iter().flat_map(|id| graph.calls(*id)).map(|call| call.function).collect();
            }
            if !level.is_empty() {
                let what = format!(
                    "calls are nested more than {CALL_DEPTH_LIMIT} deep, which is the limit on the GPU"
                );
                let span = program[root].span;
                self.report(
                    gpu,
                    Problem {
                        kind: Kind::Limit,
                        function: root,
                        span,
                        what,
                        help: "merge some of the methods",
                    },
                );
            }
        }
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
        let is_own = |call: &&Call| {
            let facts = &self.facts[call.function.0 as usize];
            !facts.in_library && !facts.is_dispatcher
        };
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
        let mut names: Vec<String> = outwards
            .iter()
            .rev()
            .filter(|call| !self.facts[call.function.0 as usize].is_dispatcher)
            .map(|call| format!("`{}`", self.program[call.function].path))
            .collect();
        if names.len() > SHOWN_CALLS {
            let first = SHOWN_CALLS / 2;
            let last = SHOWN_CALLS - first - 1;
            names.splice(first..names.len() - last, ["…".to_owned()]);
        }
        names.join(" → ")
    }
}
