//! Checks the loops that move to the GPU: `#pragma acc parallel loop` and `Parallel.For`.

use std::collections::BTreeSet;

use warpscope_base::source::Span;

use super::Checker;
use super::body::Binding;
use super::calls::{Arg, Given};
use super::names::Use;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{self, Block, Expr, ExprKind, LocalId, Math, Node, Scalar, StmtKind, Type};
use crate::lower::flow::{self, Jump};
use crate::lower::lifting::{self, Join, Level, Loop, Reduction};
use crate::lower::{Root, assign, fold, lending, statement};
use crate::syntax::ast::{self, Argument, Directive, ExprKind as Syntax, Name, StmtKind as Written};
use crate::syntax::lexer::is_word_character;

const SHAPE: &str =
    "write it as `for (int i = from; i < to; i++)`; `<=`, `>`, `>=`, `--`, `+=` and `-=` work too";

/// What the body of a parallel loop may do to the variables around it.
pub struct Captures {
    first_local: LocalId,
    /// Reductions and `private` variables.
    own: BTreeSet<LocalId>,
    shared: BTreeSet<LocalId>,
}

impl Captures {
    pub fn allow(&mut self, local: LocalId, atomic: bool) -> bool {
        let is_own = local >= self.first_local || self.own.contains(&local);
        self.shared.extend((atomic && !is_own).then_some(local));
        is_own || atomic
    }
}

/// A loop's head, as written.
struct Head<'a> {
    name: Name<'a>,
    /// `None` where the variable was declared before the loop.
    ty: Option<&'a ast::TypeRef<'a>>,
    from: &'a ast::Expr<'a>,
    test: BinaryOp,
    to: &'a ast::Expr<'a>,
    /// `Add` or `Subtract`, and by how much if not by 1.
    step: (BinaryOp, Option<&'a ast::Expr<'a>>),
}

fn head<'a>(written: &'a ast::For<'a>) -> Option<Head<'a>> {
    let ([start], [step]) = (written.start.as_slice(), written.step.as_slice()) else { return None };
    let (name, ty, from) = match &start.kind {
        Written::Declare(declaration) => match declaration.variables.as_slice() {
            [(name, Some(from))] => (*name, Some(&declaration.ty), from),
            _ => return None,
        },
        Written::Expr(expr) => match &*expr.kind {
            Syntax::Assign(target, None, from) => (target.name()?, None, from),
            _ => return None,
        },
        _ => return None,
    };
    let is_variable = |it: &ast::Expr| it.name().is_some_and(|it| it.text == name.text);
    let (test, to) = match &*written.condition.as_ref()?.kind {
        Syntax::Binary(op, left, to) if op.compares() && *op != Equal && is_variable(left) => (*op, to),
        Syntax::Binary(op, to, right) if is_variable(right) => (
            [(Less, Greater), (LessEqual, GreaterEqual), (Greater, Less), (GreaterEqual, LessEqual)]
                .iter()
                .find(|it| it.0 == *op)?
                .1,
            to,
        ),
        _ => return None,
    };
    let step = match &*step.kind {
        Syntax::Step { target, op, .. } if is_variable(target) => (*op, None),
        Syntax::Assign(target, Some(op @ (Add | Subtract)), by) if is_variable(target) => (*op, Some(by)),
        Syntax::Assign(target, None, sum) if is_variable(target) => match &*sum.kind {
            Syntax::Binary(op @ (Add | Subtract), left, by) if is_variable(left) => (*op, Some(by)),
            _ => return None,
        },
        _ => return None,
    };
    Some(Head { name, ty, from, test, to, step })
}

/// The `for` that is the whole of a loop's body.
fn inner_loop<'a>(body: &'a ast::Stmt<'a>) -> Option<&'a ast::For<'a>> {
    match &body.kind {
        Written::For(inner) => Some(inner),
        Written::Block(statements) if statements.len() == 1 => inner_loop(&statements[0]),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn refuse_captured(&mut self, local: LocalId, span: Span) {
        let name = self.body.function[local].name.clone();
        let help = format!(
            "declare it inside the loop, name it in `reduction(+:{name})`, or change it with `Interlocked`"
        );
        self.error_with(
            span,
            format!(
                "`{name}` is captured by a parallel loop and is not a reduction, so it cannot be assigned"
            ),
            help,
        );
    }

    /// Which methods change their struct is known only once all are checked.
    pub(super) fn refuse_changed_captures(&mut self) {
        if self.facts.iter().all(|it| it.captured.is_empty()) {
            return;
        }
        let (changed, mut found) = (lending::changed_parameters(&self.program), Vec::new());
        for (function, facts) in
            self.program.functions.iter().zip(&self.facts).filter(|it| !it.1.captured.is_empty())
        {
            ir::walk(&function.body, &mut |node| {
                let Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), span, .. }) = node else {
                    return;
                };
                for (at, argument) in arguments.iter().enumerate() {
                    if let Some(Root::Local(local)) = argument.root()
                        && facts.captured.contains(&local)
                        && changed.contains(&(*callee, LocalId(at as u32)))
                        && self.program[*callee].parameters.get(at) == Some(&ir::Passing::Reference)
                    {
                        found.push((*span, function[local].name.clone()));
                    }
                }
            });
        }
        for (span, name) in found {
            self.error_with(
                span,
                format!("this call changes `{name}`, which a parallel loop has captured"),
                "declare it inside the loop",
            );
        }
    }

    /// A bound or a step, evaluated once, as a `long`.
    fn bound(&mut self, value: Expr, block: &mut Block) -> Expr {
        let value = self.convert(value, &Type::LONG);
        if value.as_literal().is_some() { value } else { self.body.hold("bound", value, block) }
    }

    /// A level whose variable is not yet declared. `step` is above zero, and goes `down` or up.
    fn level(
        &mut self,
        ty: &Type,
        [from, to, step]: [Expr; 3],
        inclusive: bool,
        down: bool,
        block: &mut Block,
    ) -> Level {
        let span = from.span;
        if !matches!(*ty, Type::INT | Type::UINT | Type::Unknown) {
            self.error(span, "the variable of a parallel loop is an `int` or a `uint`");
        }
        let [from, to, step] = [from, to, step].map(|it| self.bound(it, block));
        match step.as_literal().and_then(fold::whole) {
            Some(..=0) => drop(self.error(step.span, "the step of a parallel loop must be above zero")),
            Some(_) => {}
            None => {
                let arguments = vec![
                    step.clone().with(Greater, 0.0),
                    Expr::text("the step of a parallel loop must be above zero", span),
                ];
                block.push(
                    Expr::intrinsic(ir::Intrinsic::Assert, arguments, Type::Void, step.span).evaluate(),
                );
            }
        }
        let distance =
            if down { from.clone().binary(Subtract, to) } else { to.binary(Subtract, from.clone()) };
        let count = distance
            .binary(Add, step.clone().with(Subtract, if inclusive { 0.0 } else { 1.0 }))
            .binary(Divide, step.clone());
        let count = self.body.reusable(count.not_negative().convert(&Type::UINT).at(span), block);
        let step = if down { step.unary(ir::UnaryOp::Negate) } else { step };
        Level { variable: LocalId(0), from: from.convert(ty), step: step.convert(ty), count }
    }

    pub(super) fn parallel_loop(
        &mut self,
        written: &'a ast::For<'a>,
        directive: &'a Directive<'a>,
        extent: Span,
        block: &mut Block,
    ) {
        let depth = directive
            .collapse
            .as_ref()
            .and_then(|it| self.whole_constant(it, 1, 8, "`collapse`"))
            .unwrap_or(1) as usize;
        let nest: Vec<_> =
            std::iter::successors(Some(written), |it| inner_loop(&it.body)).take(depth).collect();
        if nest.len() < depth {
            self.error_with(
                directive.span,
                format!("`collapse({depth})` needs {depth} `for` loops, one directly inside the other"),
                "move other statements into the innermost",
            );
        }
        let (mut levels, mut names, mut finally) = (Vec::new(), Vec::<Name>::new(), Vec::new());
        for written in &nest {
            let Some(head) = head(written) else {
                return drop(self.error_with(
                    written.head,
                    "the iterations of a parallel loop must be known before it starts",
                    SHAPE,
                ));
            };
            let parts = [Some(head.from), Some(head.to), head.step.1].into_iter().flatten();
            let words = parts
                .flat_map(|it| self.sources.text(it.span).split(|it| !is_word_character(it) && it != '.'));
            if let Some(outer) =
                words.into_iter().find(|word| names.iter().chain([&head.name]).any(|it| it.text == *word))
            {
                let message = format!("the bounds of a parallel loop cannot depend on `{outer}`");
                return drop(self.error_with(
                    written.head,
                    message,
                    "drop `collapse`, or loop over the whole range and test inside",
                ));
            }
            let outer = head
                .ty
                .is_none()
                .then(|| self.name(head.name, &[], Use::Any))
                .map(|it| self.value(it, head.name.span));
            let ty = head.ty.and_then(|it| self.declared_type(it)).or(outer.as_ref().map(|it| it.ty.clone()));
            let from = match &ty {
                Some(ty) => self.expression_as(head.from, ty),
                None => self.expression(head.from, None),
            };
            let (ty, to) = (from.ty.clone(), self.expression(head.to, None));
            let step = head.step.1.map_or(Expr::int(1, written.head), |it| self.expression(it, None));
            let down = head.step.0 == Subtract;
            if matches!((head.test, down), (Less | LessEqual, true) | (Greater | GreaterEqual, false)) {
                self.error_with(written.head, "this loop steps away from its bound", SHAPE);
            }
            let level =
                self.level(&ty, [from, to, step], matches!(head.test, LessEqual | GreaterEqual), down, block);
            if let Some(outer) = outer.filter(|it| self.is_writable(it, false)) {
                let last = level
                    .from
                    .clone()
                    .binary(Add, level.count.clone().convert(&ty).binary(Multiply, level.step.clone()));
                finally.push(assign(outer, last, written.head));
            }
            levels.push(level);
            names.push(head.name);
        }
        let reductions =
            directive.reductions.iter().filter_map(|(op, target)| self.reduction(*op, target)).collect();
        let private = directive.private.iter().filter_map(|it| self.expression(it, None).root()).collect();
        let stream = directive
            .stream
            .as_ref()
            .map_or(Expr::int(0, written.head), |it| self.expression_as(it, &Type::INT));
        let job = self.job(levels, reductions, stream, written.head, extent);
        let body = &nest[nest.len() - 1].body;
        self.lift(job, &names, private, block, |checker| {
            let body = checker.loop_body(body);
            if let Some(jump) = flow::find_jump(&body, Jump::Break).or(flow::find_jump(&body, Jump::Return)) {
                checker.error_with(
                    jump.span,
                    "a parallel loop cannot be left early: its iterations run together",
                    "use `continue`, with a reduction for what you look for",
                );
            }
            body
        });
        block.extend(finally);
    }

    fn reduction(&mut self, op: Name<'a>, target: &'a ast::Expr<'a>) -> Option<Reduction> {
        let target = self.expression(target, None);
        let scalar = target.ty.shape().map(|(scalar, _)| scalar);
        let is_number = scalar.is_some_and(|it| it != Scalar::Bool);
        let (join, suits) = match op.text {
            "+" => (Join::Op(Add), is_number),
            "*" => (Join::Op(Multiply), is_number),
            "min" => (Join::Math(Math::Min), is_number),
            "max" => (Join::Math(Math::Max), is_number),
            "&" | "|" | "^" => {
                (Join::Op([And, Or, Xor]["&|^".find(op.text)?]), scalar.is_some_and(|it| !it.is_real()))
            }
            "&&" | "||" => (Join::Op(if op.text == "&&" { And } else { Or }), target.ty == Type::BOOL),
            other => {
                self.error_with(
                    op.span,
                    format!("`{other}` is not a reduction"),
                    "choose from `+`, `*`, `min`, `max`, `&`, `|`, `^`, `&&` and `||`",
                );
                return None;
            }
        };
        if !self.is_writable(&target, false) {
            return None;
        } else if !matches!(target.kind, ExprKind::Local(_) | ExprKind::Global(_)) {
            self.error(target.span, "a reduction needs a plain variable or a field");
        } else if !suits {
            self.error(
                target.span,
                format!("a reduction by `{}` does not apply to `{}`", op.text, self.type_name(&target.ty)),
            );
        } else {
            return Some(Reduction { target, join });
        }
        None
    }

    fn job(
        &self,
        levels: Vec<Level>,
        reductions: Vec<Reduction>,
        stream: Expr,
        head: Span,
        extent: Span,
    ) -> Loop {
        let name = format!("{}_loop{}", self.body.function.path, self.sources.line(head));
        let (first_local, weak) =
            (LocalId(self.body.function.locals.len() as u32), self.body.weak.iter().copied().collect());
        Loop {
            levels,
            body: Vec::new(),
            first_local,
            reductions,
            shared: BTreeSet::new(),
            weak,
            stream,
            name,
            head,
            extent,
        }
    }

    fn lift(
        &mut self,
        mut job: Loop,
        names: &[Name<'a>],
        private: Vec<Root>,
        block: &mut Block,
        check: impl FnOnce(&mut Self) -> Block,
    ) {
        let roots = job.reductions.iter().filter_map(|it| it.target.root()).chain(private);
        let own: BTreeSet<LocalId> =
            roots.filter_map(|it| if let Root::Local(local) = it { Some(local) } else { None }).collect();
        let own_spans: Vec<Span> = own.iter().map(|it| self.body.function[*it].span).collect();
        let (errors, first) = (self.findings.len(), job.first_local);
        self.body.parallel = Some(Captures { first_local: first, own, shared: BTreeSet::new() });
        let outer = (
            self.body.facts.cpu_only.take(),
            std::mem::take(&mut self.body.hoisted),
            std::mem::take(&mut self.body.in_switch),
        );
        let body = self.scoped(job.extent, |checker| {
            for (level, name) in job.levels.iter_mut().zip(names) {
                level.variable = checker.declare(*name, level.from.ty.clone());
                checker.body.read_only.insert(level.variable, "the variable of a parallel loop");
            }
            check(checker)
        });
        job.body = std::mem::replace(&mut self.body.hoisted, outer.1).into_iter().chain(body).collect();
        job.shared = self.body.parallel.take().map(|it| it.shared).unwrap_or_default();
        let cpu_only = std::mem::replace(&mut self.body.facts.cpu_only, outer.0);
        self.body.in_switch = outer.2;
        self.body.read_only.retain(|local, _| *local < first);
        self.body.weak.retain(|local| *local < first);
        if self.findings[errors..].iter().any(|it| it.is_error())
            || job.levels.iter().any(|it| it.from.is_unknown())
        {
            return;
        }
        let id = self.add_function(job.name.clone(), job.head);
        let (kernel, launch) = lifting::lift(&mut self.program, &mut self.body.function, id, job);
        let is_captured =
            |at: &usize| !kernel.locals[*at].generated && !own_spans.contains(&kernel.locals[*at].span);
        self.facts[id.0 as usize].captured =
            (0..kernel.parameters.len()).filter(is_captured).map(|at| LocalId(at as u32)).collect();
        self.facts[id.0 as usize].cpu_only = cpu_only;
        self.program[id] = kernel;
        block.extend(launch);
    }

    pub(super) fn is_parallel_for(&self, callee: &ast::Expr) -> bool {
        let Syntax::Member(owner, Name { text: "For", .. }, _) = &*callee.kind else { return false };
        let (Syntax::Name(name, _) | Syntax::Member(_, name, _)) = &*owner.kind else { return false };
        name.text == "Parallel" && self.find_type("Parallel").is_none()
    }

    pub(super) fn parallel_for(
        &mut self,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
        block: &mut Block,
    ) {
        let operand = self.operand(callee);
        let mut arguments = self.arguments(arguments);
        self.offer_signatures(&operand, &arguments, callee.span, span);
        let usage = "write `Parallel.For(0, n, i => { ... });`";
        let (Some(last), 2) = (arguments.pop(), arguments.len()) else {
            return drop(self.error_with(span, "`Parallel.For` takes a start, an end and a body", usage));
        };
        let head = Span { end: last.span.start.max(span.start), ..span };
        let bounds: Vec<Expr> = arguments.into_iter().map(|it| self.given(it, Some(&Type::INT))).collect();
        let (parameter, lambda) = match &last.value {
            Given::Later(expr) => match &*expr.kind {
                Syntax::Lambda(parameters, body) if parameters.len() == 1 => {
                    (Some(&parameters[0]), Some(body))
                }
                _ => {
                    return drop(self.error_with(
                        last.span,
                        "the body of `Parallel.For` takes the index alone",
                        usage,
                    ));
                }
            },
            Given::Methods(_) => (None, None),
            Given::Value(_) => {
                return drop(self.error_with(last.span, "expected a lambda or a method", usage));
            }
        };
        let name =
            parameter.map_or(Name { text: "i", span: Span { end: last.span.start, ..last.span } }, |it| it.1);
        let natural = super::operators::promote(&[&bounds[0], &bounds[1]])
            .filter(|it| *it == Type::UINT)
            .unwrap_or(Type::INT);
        let ty = parameter.and_then(|it| it.0.as_ref()).map_or(natural, |it| self.value_type(it));
        let check = |checker: &mut Self| {
            let body = &mut checker.body;
            let outer = (
                std::mem::take(&mut body.function.result),
                std::mem::take(&mut body.in_loop),
                std::mem::take(&mut body.in_switch),
            );
            let mut each = Vec::new();
            match (lambda, last.value, checker.body.find(name.text).map(|it| it.binding.clone())) {
                (Some(ast::Body::Block(statements, span)), ..) => each = checker.block(statements, *span),
                (Some(ast::Body::Expr(expr)), ..) => {
                    checker.with_hoisted(&mut each, |it, each| it.expression_statement(expr, each))
                }
                (_, Given::Methods(methods), Some(Binding::Local(index))) => {
                    let index = Arg::of(checker.body.function.read(index, last.span));
                    each.push(checker.call_methods(methods, vec![index], last.span).evaluate());
                }
                _ => {}
            }
            (checker.body.function.result, checker.body.in_loop, checker.body.in_switch) = outer;
            each
        };
        let [from, to] = [bounds[0].clone(), bounds[1].clone()];
        if self.body.parallel.is_some() {
            return self.scoped(span, |it| it.nested_for(name, &ty, [from, to], head, block, check));
        }
        let level = self.level(&ty, [from, to, Expr::int(1, head)], false, false, block);
        let job = self.job(vec![level], Vec::new(), Expr::int(0, head), head, span);
        self.lift(job, &[name], Vec::new(), block, check);
    }

    /// Inside a loop that is already on the GPU, each thread runs an inner one by itself.
    fn nested_for(
        &mut self,
        name: Name<'a>,
        ty: &Type,
        bounds: [Expr; 2],
        head: Span,
        block: &mut Block,
        check: impl FnOnce(&mut Self) -> Block,
    ) {
        let ([from, to], mut outer) = (bounds.map(|it| self.convert(it, ty)), Vec::new());
        let local = self.declare(name, ty.clone());
        outer.push(statement(StmtKind::Let(local, from), head));
        let (index, to, body) =
            (self.body.function.read(local, head), self.body.hold("to", to, &mut outer), check(self));
        if let Some(jump) = flow::find_jump(&body, Jump::Return) {
            self.error_with(
                jump.span,
                "`return` is not supported in an inner `Parallel.For`",
                "make the inner one a plain `for`, with `continue`",
            );
        }
        let step = vec![statement(
            StmtKind::Assign { target: index.clone(), op: Some(Add), value: Expr::number(1.0, ty, head) },
            head,
        )];
        outer.push(statement(
            StmtKind::Loop { condition: Some(index.binary(Less, to)), test_first: true, body, step },
            head,
        ));
        block.push(statement(StmtKind::Block(outer), head));
    }
}
