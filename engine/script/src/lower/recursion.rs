//! Recursion on the GPU, which WGSL lacks.
//!
//! Each thread gets a stack of frames. The methods of a cycle become resumable: a call among them fills the next frame
//! and pauses, and a loop runs whichever frame is on top. A `ref` argument is copied in and out.

use std::collections::{BTreeMap, HashSet};

use warpscope_base::source::Span;

use super::call_graph::CallGraph;
use super::gpu_rules::unsupported;
use super::passing::{self, Parameter};
use super::resumable::{Frame, make_resumable, pause};
use super::{Facts, assign, depths, failure, flow, hidden, statement, when};
use crate::ir::BinaryOp::{Add, AndAlso, Equal, GreaterEqual, OrElse, Subtract};
use crate::ir::*;

/// Frames on a thread's stack, unless they would take more than so many bytes.
const DEEPEST: u32 = 64;
const STACK_BYTES: u32 = 32 << 10;
const SHALLOWEST: u32 = 8;

// The fields that every frame starts with.
const POSITION: usize = 0;
const METHOD: usize = 1;

/// Takes the cycles out of the functions from `first` on, which call no earlier one.
pub fn unwind(program: &mut Program, facts: &mut Vec<Facts>, first: FunctionId) {
    let graph = CallGraph::of(program);
    let mut is_open = graph.leads_to_cycle();
    let candidates: Vec<FunctionId> =
        program.function_ids().filter(|id| *id >= first && is_open[id.0 as usize]).collect();
    if candidates.is_empty() {
        return;
    }
    let callers = graph.reversed();
    let changed = passing::changed_parameters(program);
    for &id in &candidates {
        let below = graph.reach(graph.calls(id).iter().map(|call| call.function));
        if !is_open[id.0 as usize] || !below.has(id) {
            continue;
        }
        let above = callers.reach([id]);
        let cycle: Vec<FunctionId> =
            candidates.iter().copied().filter(|other| below.has(*other) && above.has(*other)).collect();
        for member in &cycle {
            is_open[member.0 as usize] = false;
        }
        if let Some((caller, span)) = depths::unlimited_call(program, &cycle, first) {
            let what =
                format!("recursion whose depth has no limit, and `{}` calls itself", program[caller].path);
            let help = "count the depth in a parameter that starts from a constant or a field, or write it as a loop";
            facts[caller.0 as usize].refused.push((span, unsupported(&what, help)));
        }
        Stack::new(program, &cycle, &changed).unwind(program, facts);
    }
}

/// The fields of the frame that belong to one method.
struct Slots {
    number: i32,
    parameters: Vec<usize>,
    /// The positions of the parameters that are copied back.
    outputs: Vec<usize>,
    result: Option<usize>,
}

struct Stack {
    frame: StructId,
    frames: Expr,
    depth: Expr,
    methods: BTreeMap<FunctionId, Slots>,
    span: Span,
}

impl Stack {
    fn new(program: &mut Program, cycle: &[FunctionId], changed: &HashSet<Parameter>) -> Self {
        let span = program[cycle[0]].span;
        let name = program[cycle[0]].path.clone();
        let mut fields = vec![Field::new("position", Type::INT, span), Field::new("method", Type::INT, span)];
        let mut add = |name: &str, ty: &Type| {
            fields.push(Field::new(name, ty.clone(), span));
            fields.len() - 1
        };
        let mut methods = BTreeMap::new();
        for (number, &id) in (0..).zip(cycle) {
            let function = &program[id];
            let positions = 0..function.parameters.len();
            let is_output = |position: &usize| {
                function.parameters[*position] == Passing::Reference
                    && changed.contains(&(id, LocalId(*position as u32)))
            };
            let parameters = function.locals[positions.clone()]
                .iter()
                .map(|parameter| add(&parameter.name, &parameter.ty))
                .collect();
            let result = (function.result != Type::Void).then(|| add("result", &function.result));
            methods.insert(
                id,
                Slots { number, parameters, outputs: positions.filter(is_output).collect(), result },
            );
        }
        let frame = program.add_struct("Frame", StructKind::Declared, fields, span);
        let mut own = |path: String, ty: Type| {
            let id = program.add_global(Global {
                stands_for: Some(StandIn::Thread(0)),
                ..Global::generated(path, ty.clone(), span)
            });
            Expr::new(ExprKind::Global(id), ty, span)
        };
        let frames = own(format!("{name}.frames"), Type::array(Type::Struct(frame)));
        Self { frame, frames, depth: own(format!("{name}.depth"), Type::INT), methods, span }
    }

    /// The frame that is so far above the top one.
    fn frame(&self, above: f64) -> Expr {
        self.frames.clone().index(vec![self.depth.clone().with(Add, above)])
    }

    fn unwind(&self, program: &mut Program, facts: &mut Vec<Facts>) {
        let mut steps = Vec::new();
        for (&id, slots) in &self.methods {
            let mut step = program[id].clone();
            let mut step_facts = Facts { optional_references: Vec::new(), ..facts[id.0 as usize].clone() };
            let body = std::mem::take(&mut step.body);
            step.body = Splitter { stack: self, function: &mut step, facts: &mut step_facts }.block(body);
            self.leave_results_in_frame(&mut step, slots);
            step.parameters.clear();
            step.role = Role::Method;
            let fields = (0..).map(LocalId).zip(slots.parameters.iter().copied()).collect();
            make_resumable(
                program,
                &mut step,
                Frame { place: self.frame(0.0), id: self.frame, position: POSITION, fields },
            );
            steps.push(FunctionId(program.functions.len() as u32));
            program.functions.push(step);
            facts.push(step_facts);
        }
        let deepest =
            (STACK_BYTES / program.gpu_layout(&Type::Struct(self.frame)).stride()).clamp(SHALLOWEST, DEEPEST);
        if let ExprKind::Global(frames) = self.frames.kind {
            // The frame above the deepest is filled before the call is refused.
            program[frames].stands_for = Some(StandIn::Thread(deepest + 1));
        }
        let runner = self.runner(program, &steps, deepest);
        let runner_id = FunctionId(program.functions.len() as u32);
        program.functions.push(runner);
        facts.push(Facts { is_dispatcher: true, ..Facts::default() });
        for (&id, slots) in &self.methods {
            self.enter_through_stack(&mut program[id], slots, runner_id);
            facts[id.0 as usize].refused.clear();
            facts[id.0 as usize].is_dispatcher = program[id].role == Role::Method;
        }
    }

    /// A `return` puts the result and the `ref` parameters where the caller looks for them.
    fn leave_results_in_frame(&self, step: &mut Function, slots: &Slots) {
        let mut body = std::mem::take(&mut step.body);
        if flow::falls_through(&body) {
            body.push(hidden(StmtKind::Return(None)));
        }
        flow::replace_exits(&mut body, &mut |exit| {
            let StmtKind::Return(result) = exit.kind else { return exit };
            // Only the pause has no place.
            if result.as_ref().is_some_and(|result| result.span == Stmt::HIDDEN) {
                return pause();
            }
            let mut leave = Vec::new();
            if let (Some(result), Some(field)) = (result, slots.result) {
                leave.push(assign(self.frame(0.0).field(field, result.ty.clone()), result, exit.span));
            }
            for &position in &slots.outputs {
                let parameter = step.read(LocalId(position as u32), self.span);
                leave.push(assign(
                    self.frame(0.0).field(slots.parameters[position], parameter.ty.clone()),
                    parameter,
                    Stmt::HIDDEN,
                ));
            }
            leave.push(hidden(StmtKind::Return(Some(Expr::bool(false, self.span)))));
            hidden(StmtKind::Block(leave))
        });
        step.body = body;
    }

    /// Runs the top frame, until the lowest is done.
    fn runner(&self, program: &Program, steps: &[FunctionId], deepest: u32) -> Function {
        let span = self.span;
        let path = program[steps[0]].path.clone();
        let message =
            format!("the recursion of `{path}` is {deepest} calls deep, which is the limit on the GPU");
        let mut runner = Function { path: format!("{path}.run"), span, extent: span, ..Function::default() };
        let mut round = Vec::new();
        let is_calling = runner.hold("is_calling", Expr::bool(false, Stmt::HIDDEN), &mut round);
        let case = |(number, step): (i64, &FunctionId)| {
            let call = Expr::new(ExprKind::Call(*step, Vec::new()), Type::BOOL, span);
            Case {
                labels: vec![number],
                default: false,
                body: vec![assign(is_calling.clone(), call, Stmt::HIDDEN)],
            }
        };
        round.push(hidden(StmtKind::Switch {
            value: self.frame(0.0).field(METHOD, Type::INT),
            cases: (0..).zip(steps).map(case).collect(),
        }));
        let move_top = |op| {
            hidden(StmtKind::Assign { target: self.depth.clone(), op: Some(op), value: Expr::int(1, span) })
        };
        let is_full = self.depth.clone().with(GreaterEqual, (deepest - 1).into());
        let refuse = vec![failure(Expr::text(&message, span), span), hidden(StmtKind::Break)];
        let then = vec![when(is_full, refuse, Stmt::HIDDEN), move_top(Add)];
        let otherwise = vec![
            when(self.depth.clone().with(Equal, 0.0), vec![hidden(StmtKind::Break)], Stmt::HIDDEN),
            move_top(Subtract),
        ];
        round.push(hidden(StmtKind::If { condition: is_calling, then, otherwise }));
        runner.body =
            vec![hidden(StmtKind::Loop { condition: None, test_first: true, body: round, step: Vec::new() })];
        runner
    }

    /// What callers outside the cycle call.
    fn enter_through_stack(&self, function: &mut Function, slots: &Slots, runner: FunctionId) {
        function.locals.truncate(function.parameters.len());
        let arguments: Vec<Expr> =
            (0..function.next_local().0).map(|index| function.read(LocalId(index), self.span)).collect();
        let at_bottom = assign(self.depth.clone(), Expr::int(0, self.span), Stmt::HIDDEN);
        let mut body = vec![at_bottom.clone()];
        body.extend(self.fill(self.frame(0.0), slots, &arguments));
        body.push(hidden(StmtKind::Eval(Expr::new(
            ExprKind::Call(runner, Vec::new()),
            Type::Void,
            self.span,
        ))));
        body.push(at_bottom);
        body.extend(self.copy_back(self.frame(0.0), slots, &arguments));
        body.push(hidden(StmtKind::Return(
            slots.result.map(|field| self.frame(0.0).field(field, function.result.clone())),
        )));
        function.body = body;
    }

    fn fill(&self, frame: Expr, slots: &Slots, arguments: &[Expr]) -> Block {
        let head = [(POSITION, Expr::int(0, self.span)), (METHOD, Expr::int(slots.number, self.span))];
        let values = head.into_iter().chain(slots.parameters.iter().copied().zip(arguments.iter().cloned()));
        values
            .map(|(field, value)| assign(frame.clone().field(field, value.ty.clone()), value, Stmt::HIDDEN))
            .collect()
    }

    fn copy_back(&self, frame: Expr, slots: &Slots, arguments: &[Expr]) -> Block {
        let copy = |position: &usize| {
            let place = arguments[*position].clone();
            let value = frame.clone().field(slots.parameters[*position], place.ty.clone());
            place.root().is_some().then(|| assign(place, value, Stmt::HIDDEN))
        };
        slots.outputs.iter().filter_map(copy).collect()
    }
}

/// Takes the calls of the cycle out of their expressions, so that each is a pause between two statements.
struct Splitter<'s> {
    stack: &'s Stack,
    function: &'s mut Function,
    facts: &'s mut Facts,
}

impl Splitter<'_> {
    fn recurses(&self, node: Node) -> bool {
        let mut found = false;
        node.walk(&mut |node| found |= matches!(node, Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) if self.stack.methods.contains_key(callee)));
        found
    }

    fn block(&mut self, block: Block) -> Block {
        let mut result = Vec::new();
        for stmt in block {
            self.statement(stmt, &mut result);
        }
        result
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Block) {
        if !self.recurses(Node::Stmt(&stmt)) {
            return out.push(stmt);
        }
        match &mut stmt.kind {
            StmtKind::Let(_, value)
            | StmtKind::Eval(value)
            | StmtKind::Return(Some(value))
            | StmtKind::If { condition: value, .. }
            | StmtKind::Switch { value, .. } => self.value(value, out),
            StmtKind::Assign { target, op, value } => {
                self.pin(target, out);
                // The old value is read before the call, which may change it.
                if let Some(op) = op.take() {
                    *value = target.clone().binary(op, value.take());
                }
                self.value(value, out);
            }
            StmtKind::Loop { condition, test_first, body, step } => {
                let in_test = condition.take_if(|condition| self.recurses(Node::Expr(condition)));
                if step.iter().any(|stmt| self.recurses(Node::Stmt(stmt)))
                    || (in_test.is_some() && !*test_first)
                {
                    let refused = unsupported(
                        "recursion in the step of a `for`, or the test of a `do`",
                        "make the call in the loop's body",
                    );
                    self.facts.refused.push((stmt.span, refused));
                    step.clear();
                }
                if let Some(test) = in_test {
                    let span = test.span;
                    body.insert(0, when(test.unary(UnaryOp::Not), vec![hidden(StmtKind::Break)], span));
                }
            }
            _ => {}
        }
        for inner in stmt.kind.blocks_mut() {
            *inner = self.block(std::mem::take(inner));
        }
        out.push(stmt);
    }

    /// Leaves an expression without a call of the cycle, and adds to `out` what must run before it.
    fn value(&mut self, expr: &mut Expr, out: &mut Block) {
        if !self.recurses(Node::Expr(expr)) {
            return;
        }
        let span = expr.span;
        match &mut expr.kind {
            ExprKind::Block(statements, value) => {
                out.extend(self.block(std::mem::take(statements)));
                self.value(value, out);
                *expr = value.take();
            }
            ExprKind::Conditional(condition, yes, no) => {
                *expr = self.choice(condition.take(), [yes.take(), no.take()], out)
            }
            ExprKind::Binary(AndAlso, left, right) => {
                *expr = self.choice(left.take(), [right.take(), Expr::bool(false, span)], out)
            }
            ExprKind::Binary(OrElse, left, right) => {
                *expr = self.choice(left.take(), [Expr::bool(true, span), right.take()], out)
            }
            ExprKind::Field(..) | ExprKind::Swizzle(..) | ExprKind::Index(..) => self.pin(expr, out),
            ExprKind::Call(callee, arguments) if let Some(slots) = self.stack.methods.get(callee) => {
                for (position, argument) in arguments.iter_mut().enumerate() {
                    if slots.outputs.contains(&position) {
                        self.pin(argument, out)
                    } else {
                        self.hold(argument, out)
                    }
                }
                out.extend(self.stack.fill(self.stack.frame(1.0), slots, arguments));
                out.push(when(Expr::bool(true, span), vec![pause()], span));
                out.extend(self.stack.copy_back(self.stack.frame(1.0), slots, arguments));
                *expr = match slots.result {
                    Some(field) => self.held(self.stack.frame(1.0).field(field, expr.ty.clone()), out),
                    None => Expr::nothing(span),
                };
            }
            _ => self.operands(expr, out),
        }
    }

    /// Those before the last call are evaluated first. The argument of another call may be a reference, and stays a place.
    fn operands(&mut self, expr: &mut Expr, out: &mut Block) {
        let keeps_places =
            matches!(expr.kind, ExprKind::Call(..) | ExprKind::Intrinsic(Intrinsic::Atomic(_), _));
        let mut operands = Vec::new();
        NodeMut::Expr(expr).children(&mut |child| {
            if let NodeMut::Expr(operand) = child {
                operands.push(operand);
            }
        });
        let count = operands
            .iter()
            .rposition(|operand| self.recurses(Node::Expr(operand)))
            .map_or(0, |last| last + 1);
        for (index, operand) in operands.into_iter().take(count).enumerate() {
            if index + 1 == count || operand.ty == Type::String {
                self.value(operand, out);
            } else if keeps_places {
                self.pin(operand, out);
            } else {
                self.hold(operand, out);
            }
        }
    }

    fn choice(&mut self, mut condition: Expr, sides: [Expr; 2], out: &mut Block) -> Expr {
        self.value(&mut condition, out);
        let result = self.held(Expr::zero(sides[0].ty.clone(), condition.span), out);
        let [then, otherwise] =
            sides.map(|side| self.block(vec![assign(result.clone(), side, Stmt::HIDDEN)]));
        out.push(statement(StmtKind::If { condition, then, otherwise }, Stmt::HIDDEN));
        result
    }

    fn held(&mut self, value: Expr, out: &mut Block) -> Expr {
        let local = self.function.add_local("value", value.ty.clone(), value.span);
        let span = value.span;
        out.push(hidden(StmtKind::Let(local, value)));
        self.function.read(local, span)
    }

    fn hold(&mut self, expr: &mut Expr, out: &mut Block) {
        self.value(expr, out);
        if expr.as_literal().is_none() {
            *expr = self.held(expr.take(), out);
        }
    }

    /// Evaluates a place's indices now. What is no place is evaluated whole.
    fn pin(&mut self, place: &mut Expr, out: &mut Block) {
        match &mut place.kind {
            ExprKind::Local(_) | ExprKind::Global(_) => {}
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) => self.pin(base, out),
            ExprKind::Index(base, indices) => {
                self.pin(base, out);
                indices.iter_mut().for_each(|index| self.hold(index, out));
            }
            _ => self.hold(place, out),
        }
    }
}
