//! The kernel's parameters, and the host's side of each: what it does before the launch, passes, and does after it.

use std::collections::BTreeMap;

use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::source::Span;

use super::source::{Join, Level, Loop, Reduction};
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::lower::narrow::narrow;
use crate::lower::{Root, assign, counted_loop, named_in};

const PLAIN_GROUP: u32 = 64;
pub const REDUCING_GROUP: u32 = 128;
/// Past this many groups a reducing thread takes several iterations, which keeps the CPU's share small.
const REDUCING_GROUPS: u32 = 2048;

/// A reduction, in the kernel's terms.
pub struct KernelReduction {
    /// The host's variable.
    pub target: Option<Root>,
    pub name: String,
    pub join: Join,
    pub start: Expr,
    /// Group-shared memory, with an element for each thread.
    pub tile: Expr,
    /// An array with an element for each group.
    pub group_results: Expr,
}

/// A loop of the nest, in the kernel's terms.
pub struct KernelLevel {
    /// As the host numbered it.
    pub variable: LocalId,
    pub from: Expr,
    pub step: Expr,
    /// The outermost needs none: its index is whatever the others leave.
    pub count: Option<Expr>,
}

/// What a kernel has been given, for its body to use.
pub struct Parameters {
    pub thread: Expr,
    /// What stands for each variable of the host that the body names, other than reductions.
    pub captured: BTreeMap<LocalId, Expr>,
    pub levels: Vec<KernelLevel>,
    /// Only a loop with reductions has this.
    pub reducing: Option<Reducing>,
}

pub struct Reducing {
    pub reductions: Vec<KernelReduction>,
    /// Of the whole nest.
    pub iterations: Expr,
}

/// A kernel that has only its parameters so far, and the host's statements that launch it.
pub struct Launch {
    pub kernel: Function,
    pub parameters: Parameters,
    pub statements: Block,
}

/// `loop_locals` are the loop's own variables, which `host` no longer has.
pub fn launch(
    program: &mut Program,
    host: &mut Function,
    id: FunctionId,
    source: &Loop,
    loop_locals: &[Local],
) -> Launch {
    let mut lifter = Lifter::new(program, host, source);
    let thread = lifter.kernel.add_local("thread", Type::UINT, source.head);
    let thread = lifter.kernel.read(thread, source.head);
    let captured = lifter.pass_captured();

    let iterations = iteration_count(source);
    let (threads, reducing) = if source.reductions.is_empty() {
        (iterations, None)
    } else {
        let groups = lifter.count_reducing_groups(iterations.clone());
        let reductions =
            source.reductions.iter().map(|reduction| lifter.pass_reduction(reduction, &groups)).collect();
        let iterations = lifter.pass("iterations", iterations);
        (groups.with(Multiply, REDUCING_GROUP.into()), Some(Reducing { reductions, iterations }))
    };
    let levels = lifter.pass_levels(loop_locals);
    let (kernel, statements) = lifter.finish(id, threads);
    Launch { kernel, parameters: Parameters { thread, captured, levels, reducing }, statements }
}

fn iteration_count(source: &Loop) -> Expr {
    let counts = source.levels.iter().map(|level| level.range.count.clone());
    let product = counts.reduce(|outer, inner| outer.binary(Multiply, inner));
    product.or_broken_with("a parallel loop has a level", || Expr::uint(0, source.head))
}

/// Makes the kernel's parameters, together with the host's side of each.
struct Lifter<'l> {
    program: &'l mut Program,
    host: &'l mut Function,
    source: &'l Loop,
    kernel: Function,
    arguments: Vec<Expr>,
    before_launch: Block,
    after_launch: Block,
}

impl<'l> Lifter<'l> {
    fn new(program: &'l mut Program, host: &'l mut Function, source: &'l Loop) -> Self {
        let group = if source.reductions.is_empty() { PLAIN_GROUP } else { REDUCING_GROUP };
        let kernel = Function {
            path: source.name.clone(),
            role: Role::Kernel { group_size: [group, 1, 1], on: KernelDevice::Default },
            span: source.head,
            extent: source.extent,
            ..Function::default()
        };
        Self {
            program,
            host,
            source,
            kernel,
            arguments: Vec::new(),
            before_launch: Vec::new(),
            after_launch: Vec::new(),
        }
    }

    /// A value of the host, as the kernel sees it: a new parameter, unless it is a literal.
    fn pass(&mut self, name: &str, value: Expr) -> Expr {
        if value.as_literal().is_some() {
            return value;
        }
        let span = value.span;
        let parameter = self.kernel.add_local(name, value.ty.clone(), span);
        self.arguments.push(value);
        self.kernel.read(parameter, span)
    }

    fn narrow_if_weak(&self, variable: Expr) -> Expr {
        match variable.kind {
            ExprKind::Local(local) if self.source.weak.contains(&local) => narrow(variable),
            _ => variable,
        }
    }

    fn add_global(&mut self, name: &str, ty: Type, group_shared: Option<u32>, span: Span) -> Expr {
        let id = GlobalId(self.program.globals.len() as u32);
        let mut path = format!("{}.{name}", self.source.name);
        if self.program.globals.iter().any(|global| global.path == path) {
            path = format!("{path}_{}", id.0);
        }
        self.program.add_global(Global { group_shared, ..Global::generated(path, ty.clone(), span) });
        Expr::new(ExprKind::Global(id), ty, span)
    }

    fn pass_captured(&mut self) -> BTreeMap<LocalId, Expr> {
        let source = self.source;
        let named = named_in(&source.body).into_iter().filter(|local| *local < source.first_local);
        let mut captured = BTreeMap::new();
        for local in named {
            if source.reductions.iter().any(|reduction| reduction.target.root() == Some(Root::Local(local))) {
                continue;
            }
            let in_kernel = if source.shared.contains(&local) {
                self.pass_in_global(local)
            } else {
                self.pass_copy(local)
            };
            captured.insert(local, in_kernel);
        }
        captured
    }

    /// The parameter has the variable's name and place, so that the debugger shows it as that.
    fn pass_copy(&mut self, local: LocalId) -> Expr {
        let variable = self.host[local].clone();
        let value = self.narrow_if_weak(self.host.read(local, self.source.head));
        let parameter = self.kernel.next_local();
        let copy = self.pass(&variable.name, value);
        self.kernel[parameter] = Local { ty: copy.ty.clone(), scope: self.source.extent, ..variable };
        copy
    }

    /// Atomics need memory that the threads share, so the variable lives in a global during the launch.
    fn pass_in_global(&mut self, local: LocalId) -> Expr {
        let span = self.source.head;
        let Local { name, ty, span: declared, .. } = self.host[local].clone();
        let global = self.add_global(&name, ty, None, declared);
        let variable = self.host.read(local, span);
        self.before_launch.push(assign(global.clone(), variable.clone(), span));
        self.after_launch.push(assign(variable, global.clone(), span));
        global
    }

    /// A variable of the host with the number of groups to launch.
    fn count_reducing_groups(&mut self, iterations: Expr) -> Expr {
        let threads =
            iterations.math(Math::Min, [Expr::uint(REDUCING_GROUPS * REDUCING_GROUP, self.source.head)]);
        let rounded_up = threads.with(Add, (REDUCING_GROUP - 1).into()).with(Divide, REDUCING_GROUP.into());
        self.host.hold("groups", rounded_up, &mut self.before_launch)
    }

    fn pass_reduction(&mut self, reduction: &Reduction, groups: &Expr) -> KernelReduction {
        let span = self.source.head;
        let Reduction { target, join } = reduction;
        let name = match target.kind {
            ExprKind::Local(local) => self.host[local].name.clone(),
            ExprKind::Global(global) => self.program[global].path.replace('.', "_"),
            _ => {
                invariant::broken("a reduction is on a variable or a field");
                String::new()
            }
        };
        let first_value = self.narrow_if_weak(target.clone());
        let array_type = Type::array(first_value.ty.clone());
        let start = match join.identity(&first_value.ty, span) {
            Some(identity) => identity,
            None => self.pass(&format!("{name}_start"), first_value),
        };

        let results_name = format!("{name}_groups");
        let new_array = Expr::new(ExprKind::NewArray(vec![groups.clone()]), array_type.clone(), span);
        let results_in_host = self.host.hold(&results_name, new_array, &mut self.before_launch);
        let group_results = self.pass(&results_name, results_in_host.clone());
        let tile = self.add_global(&format!("{name}_tile"), array_type, Some(REDUCING_GROUP), span);
        self.join_on_host(reduction, results_in_host, groups);
        KernelReduction { target: target.root(), name, join: *join, start, tile, group_results }
    }

    fn join_on_host(&mut self, reduction: &Reduction, group_results: Expr, groups: &Expr) {
        let span = self.source.head;
        let Reduction { target, join } = reduction;
        let group = self.host.hold("group", Expr::uint(0, span), &mut self.after_launch);
        let result = group_results.index(vec![group.clone()]).convert(&target.ty);
        let body = vec![assign(target.clone(), join.apply(target.clone(), result), span)];
        let has_more = group.clone().binary(Less, groups.clone());
        self.after_launch.push(counted_loop(group, has_more, Add, Expr::uint(1, span), body, span));
    }

    fn pass_levels(&mut self, loop_locals: &[Local]) -> Vec<KernelLevel> {
        let source = self.source;
        let mut levels = Vec::new();
        for Level { variable, range } in &source.levels {
            let name = &loop_locals[(variable.0 - source.first_local.0) as usize].name;
            let is_outermost = levels.is_empty();
            let count = if is_outermost {
                None
            } else {
                Some(self.pass(&format!("{name}_count"), range.count.clone()))
            };
            let from = self.pass(&format!("{name}_from"), range.from.clone());
            let step = self.pass(&format!("{name}_step"), range.step.clone());
            levels.push(KernelLevel { variable: *variable, from, step, count });
        }
        levels
    }

    /// The kernel, still without a body, and all of the host's statements.
    fn finish(mut self, id: FunctionId, threads: Expr) -> (Function, Block) {
        let span = self.source.head;
        self.kernel.parameters = vec![Passing::Value; self.kernel.locals.len()];

        let size = Expr::new(
            ExprKind::Construct(vec![threads, Expr::uint(1, span), Expr::uint(1, span)]),
            Type::UINT3,
            span,
        );
        let arguments = [self.source.stream.clone(), size].into_iter().chain(self.arguments).collect();
        let mut launch = self.before_launch;
        launch.push(Expr::intrinsic(Intrinsic::Dispatch(id), arguments, Type::Void, span).evaluate());
        launch.extend(self.after_launch);
        (self.kernel, launch)
    }
}
