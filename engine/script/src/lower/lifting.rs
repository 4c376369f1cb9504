//! Makes a kernel of a parallel loop's body, and the host code that launches it.
//!
//! Captured variables become arguments. For a reduction each thread keeps its own result, each group joins those in
//! shared memory, and the CPU joins the groups' in order: so the answer is the same in every run.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::source::Span;

use super::narrow::{is_wide, narrow};
use super::{Root, assign, flow, fold, rewrite, rewrite_statements, statement, when};
use crate::ir::BinaryOp::*;
use crate::ir::*;

const PLAIN_GROUP: u32 = 64;
const REDUCING_GROUP: u32 = 128;
/// Past this many groups a reducing thread takes several iterations, which keeps the CPU's share small.
const REDUCING_GROUPS: u32 = 2048;

/// One loop of a nest. `from`, `step` and `count` are literals or variables of the host; `count` is a `uint`.
pub struct Level {
    pub variable: LocalId,
    pub from: Expr,
    pub step: Expr,
    pub count: Expr,
}

#[derive(Clone, Copy)]
pub enum Join {
    Op(BinaryOp),
    Math(Math),
}

pub struct Reduction {
    /// A local or a global.
    pub target: Expr,
    pub join: Join,
}

pub struct Loop {
    pub levels: Vec<Level>,
    pub body: Block,
    /// The host's locals from here on belong to the loop.
    pub first_local: LocalId,
    pub reductions: Vec<Reduction>,
    /// Captured variables that `Interlocked` changes.
    pub shared: BTreeSet<LocalId>,
    /// Captured variables of 64 bits that nobody asked for.
    pub weak: BTreeSet<LocalId>,
    pub stream: Expr,
    pub name: String,
    pub head: Span,
    pub extent: Span,
}

impl Join {
    fn apply(self, left: Expr, right: Expr) -> Expr {
        match self {
            Self::Op(op) => left.binary(op, right),
            Self::Math(function) => left.math(function, [right]),
        }
    }

    /// What a thread starts from. Where joining twice does no harm, that is the variable's own value.
    fn start(self, ty: &Type, span: Span) -> Option<Expr> {
        match self {
            Self::Op(Add | Xor) => Some(Expr::zero(ty.clone(), span)),
            Self::Op(Multiply) => Some(Expr::number(1.0, ty, span)),
            _ => None,
        }
    }
}

fn uint(number: u32, span: Span) -> Expr {
    Expr::literal(Value::Uint(number), span)
}

fn built_in(intrinsic: Intrinsic, span: Span) -> Expr {
    match intrinsic {
        Intrinsic::GroupSync => Expr::intrinsic(intrinsic, Vec::new(), Type::Void, span),
        Intrinsic::LocalIndex => Expr::intrinsic(intrinsic, Vec::new(), Type::UINT, span),
        _ => Expr::intrinsic(intrinsic, Vec::new(), Type::Vector(Scalar::Uint, 3), span).swizzle(&[0]),
    }
}

fn counted_loop(counter: Expr, condition: Expr, op: BinaryOp, by: Expr, body: Block) -> Stmt {
    let span = counter.span;
    let step = vec![statement(StmtKind::Assign { target: counter, op: Some(op), value: by }, span)];
    statement(StmtKind::Loop { condition: Some(condition), test_first: true, body, step }, span)
}

fn add_global(program: &mut Program, name: String, ty: Type, group_shared: Option<u32>, span: Span) -> Expr {
    let (id, attributes) = (GlobalId(program.globals.len() as u32), Attributes::default());
    let taken = program.globals.iter().any(|it| it.path == name);
    let path = if taken { format!("{name}_{}", id.0) } else { name };
    program.globals.push(Global {
        path,
        ty: ty.clone(),
        public: false,
        generated: true,
        group_shared,
        attributes,
        span,
    });
    Expr::new(ExprKind::Global(id), ty, span)
}

/// The kernel being made, and the arguments that the host gives it.
struct Lifter {
    kernel: Function,
    arguments: Vec<Expr>,
}

impl Lifter {
    fn pass(&mut self, name: &str, value: Expr) -> Expr {
        if value.as_literal().is_some() {
            return value;
        }
        let (local, span) = (self.kernel.add_local(name, value.ty.clone(), value.span), value.span);
        self.arguments.push(value);
        self.kernel.read(local, span)
    }
}

/// Gives the kernel, which must become function `id`, and the host's statements.
pub fn lift(program: &mut Program, host: &mut Function, id: FunctionId, mut job: Loop) -> (Function, Block) {
    let (span, reducing) = (job.head, !job.reductions.is_empty());
    let group = if reducing { REDUCING_GROUP } else { PLAIN_GROUP };
    let role = Role::Kernel { group_size: [group, 1, 1], on: KernelDevice::Default };
    let kernel = Function { path: job.name.clone(), role, span, extent: job.extent, ..Function::default() };
    let (mut lifter, mut before, mut after) =
        (Lifter { kernel, arguments: Vec::new() }, Vec::new(), Vec::new());
    let own_locals = host.locals.split_off(job.first_local.0 as usize);
    let thread = lifter.kernel.add_local("thread", Type::UINT, span);
    let thread = lifter.kernel.read(thread, span);

    let mut used = BTreeSet::new();
    walk(&job.body, &mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Local(local), .. }) = node {
            used.extend((*local < job.first_local).then_some(*local));
        }
    });
    let narrowed = |value: Expr| {
        if matches!(value.kind, ExprKind::Local(it) if job.weak.contains(&it)) {
            narrow(value)
        } else {
            value
        }
    };
    let mut replacements = BTreeMap::new();
    for local in used {
        let (outer, name) = (host.read(local, span), &host[local].name);
        if job.reductions.iter().any(|it| it.target.root() == Some(Root::Local(local))) {
            continue;
        }
        let inner = if job.shared.contains(&local) {
            let global =
                add_global(program, format!("{}.{name}", job.name), outer.ty.clone(), None, host[local].span);
            before.push(assign(global.clone(), outer.clone(), span));
            after.push(assign(outer, global.clone(), span));
            global
        } else {
            let inner = lifter.pass(name, narrowed(outer));
            let last = LocalId(lifter.kernel.locals.len() as u32 - 1);
            lifter.kernel[last] = Local { ty: inner.ty.clone(), scope: job.extent, ..host[local].clone() };
            inner
        };
        replacements.insert(local, inner);
    }

    let total = job
        .levels
        .iter()
        .map(|it| it.count.clone())
        .reduce(|a, b| a.binary(Multiply, b))
        .unwrap_or(uint(0, span));
    let mut size = total.clone();
    let mut results = Vec::new();
    if reducing {
        let needed = total
            .clone()
            .math(Math::Min, [uint(REDUCING_GROUPS * group, span)])
            .with(Add, (group - 1).into());
        let groups = host.hold("groups", needed.with(Divide, group.into()), &mut before);
        size = groups.clone().with(Multiply, group.into());
        for Reduction { target, join } in &job.reductions {
            let name = match target.kind {
                ExprKind::Local(local) => host[local].name.clone(),
                ExprKind::Global(global) => program[global].path.replace('.', "_"),
                _ => String::new(),
            };
            let first = narrowed(target.clone());
            let (ty, array) = (first.ty.clone(), Type::array(first.ty.clone()));
            let start = join.start(&ty, span).unwrap_or_else(|| lifter.pass(&format!("{name}_start"), first));
            let partials = Expr::new(ExprKind::NewArray(vec![groups.clone()]), array.clone(), span);
            let partials = host.hold(&format!("{name}_groups"), partials, &mut before);
            let tile = add_global(program, format!("{}.{name}_tile", job.name), array, Some(group), span);
            results.push((
                name.clone(),
                start,
                lifter.pass(&format!("{name}_groups"), partials.clone()),
                tile,
            ));
            let index = host.hold("group", uint(0, span), &mut after);
            let joined = join.apply(target.clone(), partials.index(vec![index.clone()]).convert(&target.ty));
            let more = index.clone().binary(Less, groups.clone());
            after.push(counted_loop(
                index,
                more,
                Add,
                uint(1, span),
                vec![assign(target.clone(), joined, span)],
            ));
        }
    }
    let total = if reducing { lifter.pass("iterations", total) } else { total };
    let mut levels = Vec::new();
    for (index, level) in job.levels.iter().enumerate() {
        let name = &own_locals[(level.variable.0 - job.first_local.0) as usize].name;
        let count = (index > 0).then(|| lifter.pass(&format!("{name}_count"), level.count.clone()));
        let from = lifter.pass(&format!("{name}_from"), level.from.clone());
        levels.push((level.variable, from, lifter.pass(&format!("{name}_step"), level.step.clone()), count));
    }
    let Lifter { mut kernel, arguments } = lifter;
    kernel.parameters = vec![Passing::Value; kernel.locals.len()];

    let first_moved = kernel.locals.len() as u32;
    let moved = |local: LocalId| LocalId(local.0 - job.first_local.0 + first_moved);
    kernel.locals.extend(own_locals.iter().cloned());
    let (mut body, mut own_results) = (Vec::new(), Vec::new());
    for (name, start, ..) in &results {
        let own = kernel.hold(name, start.clone(), &mut body);
        let last = LocalId(kernel.locals.len() as u32 - 1);
        (kernel[last].generated, kernel[last].scope) = (false, job.extent);
        own_results.push(own);
    }
    rewrite_statements(&mut job.body, &mut |stmt| {
        if let StmtKind::Let(local, _) = &mut stmt.kind {
            *local = moved(*local);
        }
    });
    rewrite(&mut job.body, &mut |expr| {
        let reduced = || {
            job.reductions.iter().position(|it| it.target.root() == expr.root()).map(|at| &own_results[at])
        };
        let inner = match expr.kind {
            ExprKind::Local(local) if local >= job.first_local => {
                return expr.kind = ExprKind::Local(moved(local));
            }
            ExprKind::Local(local) => replacements.get(&local).or_else(reduced),
            ExprKind::Global(_) => reduced(),
            _ => None,
        };
        if let Some(inner) = inner {
            // A weak variable keeps its wide type for now: the whole kernel is narrowed later.
            let ty = if is_wide(&expr.ty) { expr.ty.clone() } else { inner.ty.clone() };
            *expr = inner.clone().at(expr.span).typed(ty);
        }
    });

    let mut rest = if reducing { kernel.hold("iteration", thread, &mut body) } else { thread };
    let iteration = rest.clone();
    let mut each = Vec::new();
    for (variable, from, step, count) in levels.into_iter().rev() {
        let index = count.clone().map_or(rest.clone(), |count| rest.clone().binary(Remainder, count));
        rest = count.map_or(rest.clone(), |count| rest.binary(Divide, count));
        let is = |it: &Expr, number| it.as_literal().and_then(fold::whole) == Some(number);
        let index = index.convert(&from.ty);
        let scaled = if is(&step, 1) { index } else { index.binary(Multiply, step) };
        let value = if is(&from, 0) { scaled } else { from.binary(Add, scaled) };
        each.insert(0, statement(StmtKind::Let(moved(variable), value), span));
    }
    each.append(&mut job.body);
    if reducing {
        let stride = built_in(Intrinsic::GroupCount, span).with(Multiply, group.into());
        body.push(counted_loop(iteration.clone(), iteration.binary(Less, total), Add, stride, each));
        let parts: Vec<_> = results.into_iter().zip(own_results).zip(&job.reductions).collect();
        let parts =
            parts.into_iter().map(|(((_, _, partials, tile), own), it)| (own, tile, partials, it.join));
        join_group(&mut kernel, &parts.collect::<Vec<_>>(), &mut body, span);
    } else {
        flow::continue_to_return(&mut each);
        body = each;
    }
    kernel.body = body;

    let size = Expr::new(
        ExprKind::Construct(vec![size, uint(1, span), uint(1, span)]),
        Type::Vector(Scalar::Uint, 3),
        span,
    );
    let arguments = [job.stream, size].into_iter().chain(arguments).collect();
    before.push(Expr::intrinsic(Intrinsic::Dispatch(id), arguments, Type::Void, span).evaluate());
    before.append(&mut after);
    (kernel, before)
}

/// Joins the threads' results as a tree. Each part is (the thread's own, the group's tile, the groups' results).
fn join_group(kernel: &mut Function, parts: &[(Expr, Expr, Expr, Join)], body: &mut Block, span: Span) {
    let lane = kernel.hold("lane", built_in(Intrinsic::LocalIndex, span), body);
    let at = |array: &Expr, index: &Expr| array.clone().index(vec![index.clone()]);
    let sync = || built_in(Intrinsic::GroupSync, span).evaluate();
    body.extend(parts.iter().map(|(own, tile, ..)| assign(at(tile, &lane), own.clone(), span)));
    body.push(sync());
    let half = kernel.hold("half", uint(REDUCING_GROUP / 2, span), body);
    let partner = lane.clone().binary(Add, half.clone());
    let joins = parts.iter().map(|(_, tile, _, join)| {
        assign(at(tile, &lane), join.apply(at(tile, &lane), at(tile, &partner)), span)
    });
    let round = vec![when(lane.clone().binary(Less, half.clone()), joins.collect(), span), sync()];
    body.push(counted_loop(half.clone(), half.with(Greater, 0.0), Divide, uint(2, span), round));
    let group = built_in(Intrinsic::GroupId, span);
    let stores = parts
        .iter()
        .map(|(_, tile, partials, _)| assign(at(partials, &group), at(tile, &uint(0, span)), span));
    body.push(when(lane.with(Equal, 0.0), stores.collect(), span));
}
