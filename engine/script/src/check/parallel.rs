//! What the two kinds of loop that move to the GPU share: counting the iterations, and checking the body as a kernel.
//!
//! `parallel_pragma` reads `#pragma acc parallel loop`, and `parallel_for` reads `Parallel.For`. Each describes its loop
//! as a [`Nest`], from which [`lifting`] makes the kernel and its launch.

use std::collections::BTreeSet;

use warpscope_base::finding::Finding;
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;
use crate::ir::BinaryOp::{Add, Divide, Greater, Subtract};
use crate::ir::{self, Block, Expr, ExprKind, Intrinsic, LocalId, Node, Passing, Type, UnaryOp};
use crate::lower::lifting::{self, Level, Loop, Range, Reduction};
use crate::lower::{Facts, Root, narrow, passing};
use crate::syntax::ast::Name;

const STEP_RULE: &str = "the step of a parallel loop must be above zero";

/// A loop's head, before its iterations are counted.
pub struct Bounds {
    pub from: Expr,
    pub to: Expr,
    /// Above zero, whichever way the loop goes.
    pub step: Expr,
    pub is_inclusive: bool,
    pub goes_down: bool,
}

/// A parallel loop, but for its body.
pub struct Nest<'a> {
    /// Each loop's variable and the values that it takes, the outermost first.
    pub loops: Vec<(Name<'a>, Range)>,
    pub reductions: Vec<Reduction>,
    pub private: Vec<Root>,
    pub stream: Expr,
    pub head: Span,
    pub extent: Span,
}

/// What the body of a parallel loop may do to the variables around it.
#[derive(Default)]
pub struct Captures {
    first_local: LocalId,
    /// Reductions and `private` variables, of which each thread has a copy.
    own: BTreeSet<LocalId>,
    /// Those that `Interlocked` changes.
    shared: BTreeSet<LocalId>,
}

impl Captures {
    /// Whether the body may change a variable. One that it changes atomically is noted as shared.
    pub fn allow(&mut self, local: LocalId, atomic: bool) -> bool {
        if local >= self.first_local || self.own.contains(&local) {
            return true;
        }
        if atomic {
            self.shared.insert(local);
        }
        atomic
    }
}

/// The body of a parallel loop, and what checking it has shown.
struct CheckedBody {
    statements: Block,
    captures: Captures,
    facts: Facts,
}

impl<'a> Checker<'a> {
    /// Adds the statements that count a loop's iterations. They work in `long`, so that no bound can overflow them.
    pub(super) fn range(&mut self, ty: &Type, bounds: Bounds, block: &mut Block) -> Range {
        let span = bounds.from.span;
        if !matches!(*ty, Type::INT | Type::UINT | Type::Unknown) {
            self.error(span, "the variable of a parallel loop is an `int` or a `uint`");
        }
        let [from, to, step] = [bounds.from, bounds.to, bounds.step].map(|bound| {
            let bound = self.convert(bound, &Type::LONG);
            self.body.hold_unless_literal("bound", bound, block)
        });
        self.require_positive_step(&step, span, block);

        // Without its end the count is `ceil(distance / step)`, and with it `distance / step + 1`.
        let distance = if bounds.goes_down {
            from.clone().binary(Subtract, to)
        } else {
            to.binary(Subtract, from.clone())
        };
        let rounding = step.clone().with(Subtract, if bounds.is_inclusive { 0.0 } else { 1.0 });
        let count = distance.binary(Add, rounding).binary(Divide, step.clone());
        let count = self.body.reusable(count.not_negative().convert(&Type::UINT).at(span), block);

        let step = if bounds.goes_down { step.unary(UnaryOp::Negate) } else { step };
        Range { from: from.convert(ty), step: step.convert(ty), count }
    }

    /// Now if it is a constant, and otherwise when the loop runs.
    fn require_positive_step(&mut self, step: &Expr, span: Span, block: &mut Block) {
        match step.as_whole() {
            Some(1..) => {}
            Some(_) => {
                self.error(step.span, STEP_RULE);
            }
            None => {
                let arguments = vec![step.clone().with(Greater, 0.0), Expr::text(STEP_RULE, span)];
                block.push(Expr::intrinsic(Intrinsic::Assert, arguments, Type::Void, step.span).evaluate());
            }
        }
    }

    /// Makes a kernel of the body that `check` gives, and adds its launch to `block`.
    pub(super) fn lift(&mut self, nest: Nest<'a>, block: &mut Block, check: impl FnOnce(&mut Self) -> Block) {
        let Nest { loops, reductions, private, stream, head, extent } = nest;
        let earlier_findings = self.findings.len();
        let first_local = self.body.function.next_local();
        let own_roots = reductions.iter().filter_map(|reduction| reduction.target.root()).chain(private);
        let own = own_roots.filter_map(Root::local).collect();

        let mut levels = Vec::new();
        let captures = Captures { first_local, own, shared: BTreeSet::new() };
        let mut body = self.as_kernel_body(captures, head, extent, |checker| {
            for (name, range) in loops {
                let variable = checker.declare(name, range.from.ty.clone());
                checker.body.read_only.insert(variable, "the variable of a parallel loop");
                levels.push(Level { variable, range });
            }
            check(checker)
        });
        let has_errors = self.findings[earlier_findings..].iter().any(Finding::is_error);
        if has_errors || self.body.is_trial || levels.iter().any(|level| level.range.from.is_unknown()) {
            return;
        }

        let name = format!("{}_loop{}", self.body.function.path, self.sources.line(head));
        let id = self.add_function(name.clone(), head);
        let Captures { own, shared, .. } = body.captures;
        let is_wide_variable = |local| local < first_local && !self.body.weak.contains(&local);
        body.facts.names_wide |= narrow::has_wide_data(&body.statements, &is_wide_variable)
            || reductions
                .iter()
                .any(|reduction| reduction.target.ty.is_wide() && !self.body.is_weak(&reduction.target));
        let weak =
            if body.facts.names_wide { Default::default() } else { self.body.weak.iter().copied().collect() };
        let whole = Loop {
            levels,
            body: body.statements,
            first_local,
            reductions,
            shared,
            weak,
            stream,
            name,
            head,
            extent,
        };
        let (kernel, launch) = lifting::lift(&mut self.program, &mut self.body.function, id, whole);

        let captured = self.captured_parameters(&kernel, &own);
        let facts = &mut self.facts[id.0 as usize];
        *facts = Facts { captured, in_library: facts.in_library, ..body.facts };
        self.program[id] = kernel;
        block.extend(launch);
    }

    /// Checks statements among the present function's variables, but keeps what they need apart from what it needs.
    fn as_kernel_body(
        &mut self,
        captures: Captures,
        head: Span,
        extent: Span,
        check: impl FnOnce(&mut Self) -> Block,
    ) -> CheckedBody {
        let first_local = captures.first_local;
        self.body.parallel = Some(captures);
        let outer_facts = std::mem::take(&mut self.body.facts);
        let outer_has_exact_literals =
            std::mem::replace(&mut self.body.has_exact_literals, self.choices.exact_literals.contains(&head));
        let was_in_switch = std::mem::take(&mut self.body.in_switch);

        let mut statements = Vec::new();
        self.with_hoisted(&mut statements, |checker, statements| {
            statements.extend(checker.scoped(extent, check))
        });

        let captures = self.body.parallel.take().or_broken("a loop within a parallel loop is not lifted");
        let facts = std::mem::replace(&mut self.body.facts, outer_facts);
        self.body.has_exact_literals = outer_has_exact_literals;
        self.body.in_switch = was_in_switch;
        // The loop's variables move to the kernel, and the host will use their numbers again.
        self.body.read_only.retain(|local, _| *local < first_local);
        self.body.weak.retain(|local| *local < first_local);
        self.body.record_copies.retain(|local| *local < first_local);
        CheckedBody { statements, captures, facts }
    }

    /// The parameters of a lifted kernel that stand for variables of the host, other than those in `own`.
    /// A parameter has the span of the variable that it stands for.
    fn captured_parameters(&self, kernel: &ir::Function, own: &BTreeSet<LocalId>) -> Vec<LocalId> {
        let is_own = |span: Span| own.iter().any(|local| self.body.function[*local].span == span);
        let parameters = (0..kernel.parameters.len() as u32).map(LocalId);
        parameters
            .filter(|parameter| !kernel[*parameter].generated && !is_own(kernel[*parameter].span))
            .collect()
    }

    pub(super) fn refuse_captured(&mut self, local: LocalId, span: Span) {
        let name = &self.body.function[local].name;
        let message = format!(
            "`{name}` is captured by a parallel loop and is not a reduction, so it cannot be assigned"
        );
        let help = format!(
            "declare it inside the loop, name it in `reduction(+:{name})`, or change it with `Interlocked`"
        );
        self.error_with(span, message, help);
    }

    /// Refuses calls that change a captured variable. Which methods change their struct is known only once all are checked.
    pub(super) fn refuse_changed_captures(&mut self) {
        if self.facts.iter().all(|facts| facts.captured.is_empty()) {
            return;
        }
        let changed = passing::changed_parameters(&self.program);
        let changes = |function: ir::FunctionId, position: usize| {
            self.program[function].parameters.get(position) == Some(&Passing::Reference)
                && changed.contains(&(function, LocalId(position as u32)))
        };

        let mut refused = Vec::new();
        for (kernel, facts) in self.program.functions.iter().zip(&self.facts) {
            if facts.captured.is_empty() {
                continue;
            }
            ir::walk(&kernel.body, &mut |node| {
                let Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), span, .. }) = node else {
                    return;
                };
                for (position, argument) in arguments.iter().enumerate() {
                    if let Some(Root::Local(local)) = argument.root()
                        && facts.captured.contains(&local)
                        && changes(*callee, position)
                    {
                        refused.push((*span, kernel[local].name.clone()));
                    }
                }
            });
        }
        for (span, name) in refused {
            let message = format!("this call changes `{name}`, which a parallel loop has captured");
            self.error_with(span, message, "declare it inside the loop");
        }
    }
}
