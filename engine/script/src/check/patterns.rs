//! `switch`, as a statement and as an expression, and the patterns of `case` and `is`.

use std::collections::HashSet;

use warpscope_base::source::Span;

use super::Checker;
use super::statements::failure;
use crate::ir::{BinaryOp, Block, Case, Expr, ExprKind, Scalar, StmtKind, Type, UnaryOp, Value};
use crate::lower::narrow::narrow;
use crate::lower::{assign, flow, fold, statement, when};
use crate::syntax::ast::{self, Label, Pattern};

/// What one label of a `switch` matches.
enum Test {
    Anything,
    Values(Vec<i64>),
    Holds(Expr),
}

/// Gathers a switch's labels, branch by branch.
struct Choice {
    value: Expr,
    /// Each label, with its branch and its place.
    tests: Vec<(Test, usize, Span)>,
}

fn truth(value: bool, span: Span) -> Expr {
    Expr::literal(Value::Bool(value), span)
}

impl<'a> Checker<'a> {
    pub(super) fn pattern_test(&mut self, value: &'a ast::Expr<'a>, pattern: &'a Pattern<'a>) -> Expr {
        let (value, mut before) = (self.expression(value, None), Vec::new());
        let value = self.body.reusable(value, &mut before);
        self.matches(&value, pattern).after(before)
    }

    /// `value` can be used many times.
    fn matches(&mut self, value: &Expr, pattern: &'a Pattern<'a>) -> Expr {
        let span = value.span;
        match pattern {
            Pattern::Any => truth(true, span),
            Pattern::Bind(name) => {
                let local = self.declare(*name, value.ty.clone());
                self.body
                    .hoisted
                    .push(statement(StmtKind::Let(local, Expr::zero(value.ty.clone(), span)), name.span));
                truth(true, span).after(vec![assign(
                    self.body.function.read(local, name.span),
                    value.clone(),
                    name.span,
                )])
            }
            Pattern::Compare(op, other) => {
                let other = self.expression(other, Some(&value.ty));
                let at = other.span;
                let result = self.binary(*op, value.clone(), other, at);
                self.convert(result, &Type::BOOL)
            }
            Pattern::Not(inner) => self.matches(value, inner).unary(UnaryOp::Not),
            Pattern::Join(op, left, right) => {
                self.matches(value, left).binary(*op, self.matches(value, right))
            }
            Pattern::Tuple(patterns, at) => {
                let mut before = Vec::new();
                let parts = self.parts(value.clone().at(*at), patterns.len(), &mut before);
                let all = self.body.hold("matches", truth(true, span), &mut before);
                for (part, pattern) in parts.iter().zip(patterns) {
                    before.push(assign(
                        all.clone(),
                        all.clone().binary(BinaryOp::AndAlso, self.matches(part, pattern)),
                        *at,
                    ));
                }
                all.after(before)
            }
        }
    }

    fn choice(&mut self, value: &'a ast::Expr<'a>, before: &mut Block) -> Choice {
        let value = match self.expression(value, None) {
            value if value.ty == Type::LONG && self.body.is_weak(&value) => narrow(value),
            value if value.ty == Type::Void => {
                self.error(value.span, format!("{} gives no value", self.quote(value.span)))
            }
            value => value,
        };
        Choice { value: self.body.reusable(value, before), tests: Vec::new() }
    }

    fn add_label(&mut self, choice: &mut Choice, label: &'a Label<'a>, branch: usize) {
        let mut holds = self.matches(&choice.value, &label.pattern);
        if let Some(guard) = &label.guard {
            holds = holds.binary(BinaryOp::AndAlso, self.condition(guard));
        }
        let mut values = Vec::new();
        let test = match (&label.pattern, &choice.value.ty) {
            (Pattern::Any, _) if label.guard.is_none() => Test::Anything,
            (_, Type::Scalar(Scalar::Int | Scalar::Uint) | Type::Enum(_))
                if constants(&holds, &choice.value.ty, &mut values) && label.guard.is_none() =>
            {
                Test::Values(values)
            }
            _ => Test::Holds(holds),
        };
        choice.tests.push((test, branch, label.span));
    }

    /// One `Switch` over the branches: on the value itself, or else on the number of the first label that matches.
    fn decide(&mut self, choice: Choice, bodies: Vec<Block>, span: Span, block: &mut Block) {
        let mut cases: Vec<Case> =
            bodies.into_iter().map(|body| Case { labels: Vec::new(), default: false, body }).collect();
        let is_whole = matches!(choice.value.ty, Type::Scalar(Scalar::Int | Scalar::Uint) | Type::Enum(_));
        let is_direct = is_whole && !choice.tests.iter().any(|it| matches!(it.0, Test::Holds(_)));
        let chosen = (!is_direct).then(|| self.body.hold("branch", Expr::int(-1, span), block));
        let (mut seen, mut has_default) = (HashSet::new(), false);
        for (number, (test, branch, at)) in choice.tests.into_iter().enumerate() {
            let holds = match test {
                Test::Anything if std::mem::replace(&mut has_default, true) => {
                    self.error(at, "this switch already has a default");
                    continue;
                }
                Test::Anything => {
                    cases[branch].default = true;
                    continue;
                }
                Test::Values(values) if is_direct => {
                    if !values.iter().all(|it| seen.insert(*it)) {
                        self.error(at, "this switch already has a case for this value");
                    }
                    cases[branch].labels.extend(values);
                    continue;
                }
                Test::Values(values) => {
                    let is = |it: i64| {
                        choice.value.clone().binary(
                            BinaryOp::Equal,
                            Expr::literal(Value::Long(it), at).convert(&choice.value.ty),
                        )
                    };
                    values
                        .into_iter()
                        .map(is)
                        .reduce(|a, b| a.binary(BinaryOp::OrElse, b))
                        .unwrap_or(truth(false, at))
                }
                Test::Holds(holds) => holds,
            };
            let Some(chosen) = &chosen else { continue };
            let holds = if number == 0 {
                holds
            } else {
                chosen.clone().with(BinaryOp::Less, 0.0).binary(BinaryOp::AndAlso, holds)
            };
            block.push(when(holds, vec![assign(chosen.clone(), Expr::int(branch as i32, at), at)], at));
            cases[branch].labels = vec![branch as i64];
        }
        block.push(statement(StmtKind::Switch { value: chosen.unwrap_or(choice.value), cases }, span));
    }

    pub(super) fn switch_statement(
        &mut self,
        value: &'a ast::Expr<'a>,
        sections: &'a [ast::Section<'a>],
        span: Span,
        block: &mut Block,
    ) {
        let (head, mut choice, mut bodies) =
            (Span { end: value.span.end.max(span.start), ..span }, self.choice(value, block), Vec::new());
        let outer = std::mem::replace(&mut self.body.in_switch, true);
        for (branch, section) in sections.iter().enumerate() {
            let mut body = self.scoped(section.span, |checker| {
                section.labels.iter().for_each(|it| checker.add_label(&mut choice, it, branch));
                checker.block(&section.body, section.span)
            });
            if let (true, Some(label)) =
                (flow::falls_through(&body) && branch + 1 < sections.len(), section.labels.last())
            {
                self.error_with(
                    label.span,
                    "this case would fall through into the next",
                    "end it with `break;`",
                );
            }
            body.pop_if(|it| matches!(it.kind, StmtKind::Break));
            bodies.push(body);
        }
        self.body.in_switch = outer;
        self.decide(choice, bodies, head, block);
    }

    pub(super) fn switch_expression(
        &mut self,
        value: &'a ast::Expr<'a>,
        arms: &'a [(Label<'a>, ast::Expr<'a>)],
        wanted: Option<&Type>,
        span: Span,
    ) -> Expr {
        let mut block = Vec::new();
        let (mut choice, mut values) = (self.choice(value, &mut block), Vec::<Expr>::new());
        for (branch, (label, arm)) in arms.iter().enumerate() {
            let wanted = wanted
                .cloned()
                .or(values.first().filter(|_| super::expressions::needs_target(arm)).map(|it| it.ty.clone()));
            values.push(self.scoped(label.span.to(arm.span), |checker| {
                checker.add_label(&mut choice, label, branch);
                checker.expression(arm, wanted.as_ref())
            }));
        }
        let ty = match self.common_type(&values, wanted, span) {
            Type::Void => {
                return self.error_with(
                    span,
                    "each arm of a switch expression needs a value",
                    "use a `switch` statement",
                );
            }
            Type::Unknown if arms.is_empty() => return self.error(span, "this switch has no arms"),
            ty => wanted
                .filter(|wanted| {
                    wanted.shape().is_some() && values.iter().all(|it| self.conversion(it, wanted).is_some())
                })
                .map_or(ty, Type::clone),
        };
        let values: Vec<Expr> = values.into_iter().map(|it| self.convert(it, &ty)).collect();
        let is_weak = values.iter().all(|it| self.body.is_weak(it));
        let blank = if is_weak { Expr::zero(ty, span) } else { Expr::new(ExprKind::Zero, ty, span) };
        let result = self.body.hold("result", blank, &mut block);
        let mut bodies: Vec<Block> = values
            .into_iter()
            .map(|it| {
                let span = it.span;
                vec![assign(result.clone(), it, span)]
            })
            .collect();
        if !choice.tests.iter().any(|it| matches!(it.0, Test::Anything)) {
            choice.tests.push((Test::Anything, bodies.len(), span));
            bodies.push(vec![failure(Expr::text("no arm of the switch matches", span), span)]);
        }
        self.decide(choice, bodies, value.span, &mut block);
        result.after(block)
    }
}

/// Whether a test is `x == a || x == b ...` on constants that `ty` can hold, which it adds to `values`.
fn constants(test: &Expr, ty: &Type, values: &mut Vec<i64>) -> bool {
    let scalar = ty.shape().map_or(Scalar::Int, |(scalar, _)| scalar);
    match &test.kind {
        ExprKind::Binary(BinaryOp::OrElse, left, right) => {
            constants(left, ty, values) && constants(right, ty, values)
        }
        ExprKind::Binary(BinaryOp::Equal, _, right) => {
            let value = right.as_literal().filter(|it| fold::fits(it, scalar)).and_then(fold::whole);
            values.extend(value.map(|it| it as i64));
            value.is_some()
        }
        _ => false,
    }
}
