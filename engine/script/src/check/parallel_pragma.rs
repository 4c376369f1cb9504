//! `#pragma acc parallel loop`: the shapes of `for` that it takes, and its clauses.

use warpscope_base::source::Span;

use super::Checker;
use super::names::Use;
use super::parallel::{Bounds, Nest};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Block, Expr, ExprKind, Math, Scalar, Type};
use crate::lower::assign;
use crate::lower::flow::{self, Jump};
use crate::lower::lifting::{Join, Range, Reduction};
use crate::syntax::ast::{self, Directive, ExprKind as Syntax, Name, StmtKind as Written};
use crate::syntax::lexer::is_word_character;

const COLLAPSE_LIMIT: i64 = 8;
const SHAPE: &str =
    "write it as `for (int i = from; i < to; i++)`; `<=`, `>`, `>=`, `--`, `+=` and `-=` work too";

/// The head of a `for` whose iterations can be counted before it starts.
pub struct Head<'a> {
    start: Start<'a>,
    /// As it would be with the variable on its left.
    test: BinaryOp,
    to: &'a ast::Expr<'a>,
    step: Step<'a>,
    span: Span,
}

struct Start<'a> {
    name: Name<'a>,
    /// `None` where the variable was declared before the loop.
    ty: Option<&'a ast::TypeRef<'a>>,
    from: &'a ast::Expr<'a>,
}

struct Step<'a> {
    goes_down: bool,
    /// `None` for `++` and `--`.
    by: Option<&'a ast::Expr<'a>>,
}

pub fn read_head<'a>(written: &'a ast::For<'a>) -> Option<Head<'a>> {
    let ([start], [step]) = (written.start.as_slice(), written.step.as_slice()) else { return None };
    let start = read_start(start)?;
    let (test, to) = read_test(written.condition.as_ref()?, start.name.text)?;
    let step = read_step(step, start.name.text)?;
    Some(Head { start, test, to, step, span: written.head })
}

/// `int i = from` or `i = from`
fn read_start<'a>(start: &'a ast::Stmt<'a>) -> Option<Start<'a>> {
    match &start.kind {
        Written::Declare(declaration) if let [(name, Some(from))] = declaration.variables.as_slice() => {
            Some(Start { name: *name, ty: Some(&declaration.ty), from })
        }
        Written::Expr(expr) if let Syntax::Assign(target, None, from) = &*expr.kind => {
            Some(Start { name: target.name()?, ty: None, from })
        }
        _ => None,
    }
}

/// `i < to` or `to > i`
fn read_test<'a>(condition: &'a ast::Expr<'a>, variable: &str) -> Option<(BinaryOp, &'a ast::Expr<'a>)> {
    let Syntax::Binary(op, left, right) = &*condition.kind else { return None };
    if op.compares() && *op != Equal && left.is_named(variable) {
        return Some((*op, right));
    }
    let mirrored = match op {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        _ => return None,
    };
    if right.is_named(variable) { Some((mirrored, left)) } else { None }
}

/// `i++`, `i += by` or `i = i + by`, or the same downwards.
fn read_step<'a>(step: &'a ast::Expr<'a>, variable: &str) -> Option<Step<'a>> {
    let (target, op, by) = match &*step.kind {
        Syntax::Step { target, op, .. } => (target, op, None),
        Syntax::Assign(target, Some(op), by) => (target, op, Some(by)),
        Syntax::Assign(target, None, sum) => match &*sum.kind {
            Syntax::Binary(op, left, by) if left.is_named(variable) => (target, op, Some(by)),
            _ => return None,
        },
        _ => return None,
    };
    let is_step = target.is_named(variable) && matches!(op, Add | Subtract);
    if is_step { Some(Step { goes_down: *op == Subtract, by }) } else { None }
}

/// The `for` that is the whole of a loop's body.
fn inner_loop<'a>(body: &'a ast::Stmt<'a>) -> Option<&'a ast::For<'a>> {
    match &body.kind {
        Written::For(inner) => Some(inner),
        Written::Block(statements) if let [only] = statements.as_slice() => inner_loop(only),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn parallel_loop(
        &mut self,
        outermost: &'a ast::For<'a>,
        directive: &'a Directive<'a>,
        extent: Span,
        block: &mut Block,
    ) {
        let mut loops = Vec::new();
        let mut after_launch = Vec::new();
        let mut body = &outermost.body;
        for written in self.collapsed_loops(outermost, directive) {
            let Some(head) = self.countable_head(written, &loops) else { return };
            loops.push((head.start.name, self.head_range(&head, block, &mut after_launch)));
            body = &written.body;
        }

        let reductions =
            directive.reductions.iter().filter_map(|(op, target)| self.reduction(*op, target)).collect();
        let private =
            directive.private.iter().filter_map(|variable| self.expression(variable, None).root()).collect();
        let stream = match &directive.stream {
            Some(stream) => self.expression_as(stream, &Type::INT),
            None => Expr::int(0, outermost.head),
        };
        let nest = Nest { loops, reductions, private, stream, head: outermost.head, extent };
        self.lift(nest, block, |checker| checker.parallel_body(body));
        block.extend(after_launch);
    }

    /// The loops that become one kernel, the outermost first.
    fn collapsed_loops(
        &mut self,
        outermost: &'a ast::For<'a>,
        directive: &'a Directive<'a>,
    ) -> Vec<&'a ast::For<'a>> {
        let depth = match &directive.collapse {
            Some(depth) => self.whole_constant(depth, 1, COLLAPSE_LIMIT, "`collapse`").unwrap_or(1) as usize,
            None => 1,
        };
        let loops: Vec<_> =
            std::iter::successors(Some(outermost), |outer| inner_loop(&outer.body)).take(depth).collect();
        if loops.len() < depth {
            let message =
                format!("`collapse({depth})` needs {depth} `for` loops, one directly inside the other");
            self.error_with(directive.span, message, "move other statements into the innermost");
        }
        loops
    }

    /// `None`, with an error, if the head has another shape or depends on a variable of the nest.
    fn countable_head(
        &mut self,
        written: &'a ast::For<'a>,
        outer_loops: &[(Name<'a>, Range)],
    ) -> Option<Head<'a>> {
        let Some(head) = read_head(written) else {
            self.error_with(
                written.head,
                "the iterations of a parallel loop must be known before it starts",
                SHAPE,
            );
            return None;
        };

        // The variables are not declared yet, so they are looked for in the text. With its dot, `size.x` is not `x`.
        let is_variable = |word: &&str| {
            *word == head.start.name.text || outer_loops.iter().any(|(name, _)| name.text == *word)
        };
        let bounds = [head.start.from, head.to].into_iter().chain(head.step.by);
        let is_break = |character| !is_word_character(character) && character != '.';
        let used = bounds.flat_map(|bound| self.sources.text(bound.span).split(is_break)).find(is_variable);
        if let Some(variable) = used {
            let message = format!("the bounds of a parallel loop cannot depend on `{variable}`");
            self.error_with(
                written.head,
                message,
                "drop `collapse`, or loop over the whole range and test inside",
            );
            return None;
        }
        Some(head)
    }

    /// A variable that was declared before the loop gets, in `after_launch`, the value that the loop would leave in it.
    fn head_range(&mut self, head: &Head<'a>, block: &mut Block, after_launch: &mut Block) -> Range {
        let name = head.start.name;
        let mut outer_variable = None;
        let declared_type = match head.start.ty {
            Some(ty) => self.declared_type(ty),
            None => {
                let operand = self.name(name, &[], Use::Any);
                Some(outer_variable.insert(self.value(operand, name.span)).ty.clone())
            }
        };
        let bounds = self.head_bounds(head, declared_type);
        let ty = bounds.from.ty.clone();
        let range = self.range(&ty, bounds, block);

        if let Some(variable) = outer_variable
            && self.is_writable(&variable, false)
        {
            let distance = range.count.clone().convert(&ty).binary(Multiply, range.step.clone());
            after_launch.push(assign(variable, range.from.clone().binary(Add, distance), head.span));
        }
        range
    }

    /// With no type, the variable is a `var`.
    fn head_bounds(&mut self, head: &Head<'a>, ty: Option<Type>) -> Bounds {
        let from = match &ty {
            Some(ty) => self.expression_as(head.start.from, ty),
            None => self.expression(head.start.from, None),
        };
        let to = self.expression(head.to, None);
        let step = head.step.by.map_or(Expr::int(1, head.span), |by| self.expression(by, None));
        let goes_down = head.step.goes_down;
        if matches!((head.test, goes_down), (Less | LessEqual, true) | (Greater | GreaterEqual, false)) {
            self.error_with(head.span, "this loop steps away from its bound", SHAPE);
        }
        Bounds { from, to, step, is_inclusive: matches!(head.test, LessEqual | GreaterEqual), goes_down }
    }

    fn parallel_body(&mut self, body: &'a ast::Stmt<'a>) -> Block {
        let body = self.loop_body(body);
        if let Some(jump) = flow::find_jump(&body, Jump::Break).or(flow::find_jump(&body, Jump::Return)) {
            let message = "a parallel loop cannot be left early: its iterations run together";
            self.error_with(jump.span, message, "use `continue`, with a reduction for what you look for");
        }
        body
    }

    /// `reduction(op: target)`. `None` after an error.
    fn reduction(&mut self, op: Name<'a>, target: &'a ast::Expr<'a>) -> Option<Reduction> {
        let target = self.expression(target, None);
        let scalar = target.ty.shape().map(|(scalar, _)| scalar);
        let is_number = scalar.is_some_and(|scalar| scalar != Scalar::Bool);
        let has_bits = scalar.is_some_and(|scalar| !scalar.is_real());
        let (join, applies) = match op.text {
            "+" => (Join::Op(Add), is_number),
            "*" => (Join::Op(Multiply), is_number),
            "min" => (Join::Math(Math::Min), is_number),
            "max" => (Join::Math(Math::Max), is_number),
            "&" => (Join::Op(And), has_bits),
            "|" => (Join::Op(Or), has_bits),
            "^" => (Join::Op(Xor), has_bits),
            "&&" => (Join::Op(And), target.ty == Type::BOOL),
            "||" => (Join::Op(Or), target.ty == Type::BOOL),
            other => {
                let help = "choose from `+`, `*`, `min`, `max`, `&`, `|`, `^`, `&&` and `||`";
                self.error_with(op.span, format!("`{other}` is not a reduction"), help);
                return None;
            }
        };

        if !self.is_writable(&target, false) {
            return None;
        }
        if !matches!(target.kind, ExprKind::Local(_) | ExprKind::Global(_)) {
            self.error(target.span, "a reduction needs a plain variable or a field");
            return None;
        }
        if !applies {
            let message =
                format!("a reduction by `{}` does not apply to `{}`", op.text, self.type_name(&target.ty));
            self.error(target.span, message);
            return None;
        }
        Some(Reduction { target, join })
    }
}
