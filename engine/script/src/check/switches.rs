//! `switch`, as a statement and as an expression.
//!
//! Each becomes one [`StmtKind::Switch`]. If every label is a constant it switches on the value itself. Otherwise a
//! row of `if`s first finds the number of the branch, so that a `break` in the branches still has a switch to leave.

use std::collections::HashSet;

use warpscope_base::source::Span;

use super::Checker;
use super::expressions::needs_target;
use super::statements::head_span;
use crate::ir::{BinaryOp, Block, Case, Expr, ExprKind, Scalar, StmtKind, Type, Value};
use crate::lower::narrow::narrow;
use crate::lower::{assign, failure, flow, fold, statement, when};
use crate::syntax::ast::{self, Label, Pattern};

/// What one label matches.
enum Test {
    Anything,
    Values(Vec<i64>),
    Holds(Expr),
}

struct CheckedLabel {
    test: Test,
    branch: usize,
    span: Span,
}

/// A switch as it is gathered, without its branches' bodies.
struct Choice {
    /// It can be used many times.
    value: Expr,
    labels: Vec<CheckedLabel>,
}

impl Choice {
    fn has_default(&self) -> bool {
        self.labels.iter().any(|label| matches!(label.test, Test::Anything))
    }

    fn has_conditions(&self) -> bool {
        self.labels.iter().any(|label| matches!(label.test, Test::Holds(_)))
    }
}

/// The types that the typed tree can switch on.
fn is_switchable(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Int | Scalar::Uint) | Type::Enum(_))
}

/// The constants of a test that is `x == a || x == b ...`, if `ty` can hold them.
fn compared_constants(test: &Expr, ty: &Type) -> Option<Vec<i64>> {
    match &test.kind {
        ExprKind::Binary(BinaryOp::OrElse, left, right) => {
            let mut values = compared_constants(left, ty)?;
            values.extend(compared_constants(right, ty)?);
            Some(values)
        }
        ExprKind::Binary(BinaryOp::Equal, _, right) => {
            let scalar = ty.shape().map_or(Scalar::Int, |(scalar, _)| scalar);
            let literal = right.as_literal().filter(|literal| fold::fits(literal, scalar))?;
            Some(vec![fold::whole(literal)? as i64])
        }
        _ => None,
    }
}

fn equals_any(value: &Expr, constants: Vec<i64>, span: Span) -> Expr {
    let equals = |constant| {
        let constant = Expr::literal(Value::Long(constant), span).convert(&value.ty);
        value.clone().binary(BinaryOp::Equal, constant)
    };
    let any = constants.into_iter().map(equals).reduce(|left, right| left.binary(BinaryOp::OrElse, right));
    any.unwrap_or(Expr::bool(false, span))
}

impl<'a> Checker<'a> {
    pub(super) fn switch_statement(
        &mut self,
        value: &'a ast::Expr<'a>,
        sections: &'a [ast::Section<'a>],
        span: Span,
        block: &mut Block,
    ) {
        let mut choice = self.choice(value, block);
        let was_in_switch = std::mem::replace(&mut self.body.in_switch, true);
        let mut bodies = Vec::new();
        for (branch, section) in sections.iter().enumerate() {
            let mut body = self.scoped(section.span, |checker| {
                for label in &section.labels {
                    checker.add_label(&mut choice, label, branch);
                }
                checker.block(&section.body, section.span)
            });
            let is_last = branch + 1 == sections.len();
            if !is_last
                && flow::falls_through(&body)
                && let Some(label) = section.labels.last()
            {
                self.error_with(
                    label.span,
                    "this case would fall through into the next",
                    "end it with `break;`",
                );
            }
            // A case of the typed tree ends by itself.
            body.pop_if(|last| matches!(last.kind, StmtKind::Break));
            bodies.push(body);
        }
        self.body.in_switch = was_in_switch;
        self.add_switch(choice, bodies, head_span(span, value.span.end), block);
    }

    /// A switch whose branches assign one variable.
    pub(super) fn switch_expression(
        &mut self,
        value: &'a ast::Expr<'a>,
        arms: &'a [(Label<'a>, ast::Expr<'a>)],
        wanted: Option<&Type>,
        span: Span,
    ) -> Expr {
        let mut block = Vec::new();
        let mut choice = self.choice(value, &mut block);
        let results = self.arm_results(&mut choice, arms, wanted);
        let Some(ty) = self.arms_type(&results, wanted, span) else { return Expr::unknown(span) };
        let results: Vec<Expr> = results.into_iter().map(|result| self.convert(result, &ty)).collect();

        // A literal zero is weak, and `Zero` is not. So the variable is as weak as its values are.
        let is_weak = results.iter().all(|result| self.body.is_weak(result));
        let blank = if is_weak { Expr::zero(ty, span) } else { Expr::new(ExprKind::Zero, ty, span) };
        let variable = self.body.hold("result", blank, &mut block);

        let mut bodies = Vec::new();
        for result in results {
            let span = result.span;
            bodies.push(vec![assign(variable.clone(), result, span)]);
        }
        if !choice.has_default() {
            choice.labels.push(CheckedLabel { test: Test::Anything, branch: bodies.len(), span });
            bodies.push(vec![failure(Expr::text("no arm of the switch matches", span), span)]);
        }
        self.add_switch(choice, bodies, value.span, &mut block);
        variable.after(block)
    }

    fn arm_results(
        &mut self,
        choice: &mut Choice,
        arms: &'a [(Label<'a>, ast::Expr<'a>)],
        wanted: Option<&Type>,
    ) -> Vec<Expr> {
        let mut results: Vec<Expr> = Vec::new();
        for (branch, (label, arm)) in arms.iter().enumerate() {
            // `_ => throw ...` or `_ => null` takes the type of the first arm.
            let first = if wanted.is_none() && needs_target(arm) { results.first() } else { None };
            let result = self.scoped(label.span.to(arm.span), |checker| {
                checker.add_label(choice, label, branch);
                match first {
                    Some(first) => checker.beside(arm, &first.ty),
                    None => checker.expression(arm, wanted),
                }
            });
            results.push(result);
        }
        results
    }

    /// `None`, with an error, if the arms give nothing.
    fn arms_type(&mut self, results: &[Expr], wanted: Option<&Type>, span: Span) -> Option<Type> {
        if results.is_empty() {
            self.error(span, "this switch has no arms");
            return None;
        }
        let common = self.common_type(results, wanted, span);
        if common == Type::Void {
            self.error_with(
                span,
                "each arm of a switch expression needs a value",
                "use a `switch` statement",
            );
            return None;
        }
        // Each arm may convert to a number that their common type would not: `uint n = k switch { 0 => 1, _ => 2 }`.
        if let Some(wanted) = wanted
            && wanted.shape().is_some()
            && results.iter().all(|result| self.conversion(result, wanted).is_some())
        {
            return Some(wanted.clone());
        }
        Some(common)
    }

    fn choice(&mut self, value: &'a ast::Expr<'a>, before: &mut Block) -> Choice {
        let value = self.expression(value, None);
        let mut value = self.require_value(value);
        if value.ty == Type::LONG && self.body.is_weak(&value) {
            value = narrow(value);
        }
        if matches!(value.ty, Type::Small(_)) {
            value = self.as_number(value);
        }
        Choice { value: self.body.reusable(value, before), labels: Vec::new() }
    }

    fn add_label(&mut self, choice: &mut Choice, label: &'a Label<'a>, branch: usize) {
        let ty = &choice.value.ty;
        let holds = self.matches(&choice.value, &label.pattern);
        let test = if let Some(guard) = &label.guard {
            Test::Holds(holds.binary(BinaryOp::AndAlso, self.condition(guard)))
        } else if matches!(label.pattern, Pattern::Any) {
            Test::Anything
        } else if is_switchable(ty)
            && let Some(values) = compared_constants(&holds, ty)
        {
            Test::Values(values)
        } else {
            Test::Holds(holds)
        };
        choice.labels.push(CheckedLabel { test, branch, span: label.span });
    }

    fn add_switch(&mut self, choice: Choice, bodies: Vec<Block>, span: Span, block: &mut Block) {
        let mut cases: Vec<Case> =
            bodies.into_iter().map(|body| Case { labels: Vec::new(), default: false, body }).collect();
        self.mark_default(&choice, &mut cases);
        let value = if is_switchable(&choice.value.ty) && !choice.has_conditions() {
            self.label_with_values(choice, &mut cases)
        } else {
            self.label_with_branch_numbers(choice, &mut cases, span, block)
        };
        block.push(statement(StmtKind::Switch { value, cases }, span));
    }

    fn mark_default(&mut self, choice: &Choice, cases: &mut [Case]) {
        let mut defaults = choice.labels.iter().filter(|label| matches!(label.test, Test::Anything));
        if let Some(first) = defaults.next() {
            cases[first.branch].default = true;
        }
        for further in defaults {
            self.error(further.span, "this switch already has a default");
        }
    }

    /// Gives what to switch on.
    fn label_with_values(&mut self, choice: Choice, cases: &mut [Case]) -> Expr {
        let mut seen = HashSet::new();
        for CheckedLabel { test, branch, span } in choice.labels {
            let Test::Values(values) = test else { continue };
            if !values.iter().all(|value| seen.insert(*value)) {
                self.error(span, "this switch already has a case for this value");
            }
            cases[branch].labels.extend(values);
        }
        choice.value
    }

    /// Gives what to switch on: a variable with the branch of the first label that matches, or -1.
    fn label_with_branch_numbers(
        &mut self,
        choice: Choice,
        cases: &mut [Case],
        head: Span,
        block: &mut Block,
    ) -> Expr {
        let chosen = self.body.hold("branch", Expr::int(-1, head), block);
        for (position, CheckedLabel { test, branch, span }) in choice.labels.into_iter().enumerate() {
            let mut holds = match test {
                Test::Anything => continue,
                Test::Values(values) => equals_any(&choice.value, values, span),
                Test::Holds(holds) => holds,
            };
            if position > 0 {
                let is_open = chosen.clone().with(BinaryOp::Less, 0.0);
                holds = is_open.binary(BinaryOp::AndAlso, holds);
            }
            block.push(when(holds, vec![assign(chosen.clone(), Expr::int(branch as i32, span), span)], span));
            cases[branch].labels = vec![branch as i64];
        }
        chosen
    }
}
