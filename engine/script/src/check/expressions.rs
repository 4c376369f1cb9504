//! Expressions, by kind.

use warpscope_base::source::Span;

use super::Checker;
use super::builtins::is_group_vector;
use super::names::Operand;
use super::operators::promote;
use super::report::Descent;
use crate::ir::{BinaryOp, Expr, ExprKind, Role, Type};
use crate::lower::{CpuOnly, assign, when};
use crate::syntax::ast::{self, ExprKind as Syntax};

/// The types of a choice's values that are tried as the type of all, which keeps the work linear.
const TRIED_TYPES: usize = 4;

/// Whether an expression has a type only once something wants one of it.
pub fn needs_target(expr: &ast::Expr) -> bool {
    matches!(
        &*expr.kind,
        Syntax::Null
            | Syntax::Default(None)
            | Syntax::List(_)
            | Syntax::Throw(_)
            | Syntax::Declare(..)
            | Syntax::Lambda(..)
            | Syntax::New(ast::New { ty: None, .. })
    )
}

impl<'a> Checker<'a> {
    pub(super) fn expression_as(&mut self, expr: &'a ast::Expr<'a>, ty: &Type) -> Expr {
        let value = self.expression(expr, Some(ty));
        self.convert(value, ty)
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        self.expression_as(expr, &Type::BOOL)
    }

    /// Refuses a call that is `void`.
    pub(super) fn require_value(&mut self, value: Expr) -> Expr {
        if value.ty != Type::Void {
            return value;
        }
        self.error(value.span, format!("{} gives no value", self.quote(value.span)))
    }

    /// `wanted` is a hint: the result may have any type.
    pub(super) fn expression(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        self.work += 1;
        // These make the longest chains, so the other kinds stay out of their stack frames.
        let check = |checker: &mut Self| match &*expr.kind {
            Syntax::Name(..) | Syntax::Member(..) | Syntax::Index(..) => checker.read(expr),
            Syntax::Binary(op, left, right) => checker.binary_expression(*op, left, right, expr.span),
            Syntax::Call(callee, arguments) => checker.call(callee, arguments, expr.span),
            Syntax::Conditional(condition, yes, no) => checker.conditional(condition, [yes, no], wanted),
            _ => checker.other_expression(expr, wanted),
        };
        self.deeper(expr.span, Descent::Code, check)
            .map_or(Expr::unknown(expr.span), |value| value.at(expr.span))
    }

    fn read(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        let operand = self.operand(expr);
        self.whole_operand(operand, expr.span)
    }

    /// Reads an operand that is a whole expression, with no member or index after it.
    pub(super) fn whole_operand(&mut self, operand: Operand<'a>, span: Span) -> Expr {
        let value = self.value(operand, span);
        self.in_kernel_dimensions(value.at(span))
    }

    /// On their own, `Group.Id` and its kin have as many components as the kernel's id: one, outside a kernel.
    fn in_kernel_dimensions(&self, value: Expr) -> Expr {
        if !is_group_vector(&value) {
            return value;
        }
        let function = &self.body.function;
        let id_shape = function.locals.first().and_then(|id| id.ty.shape());
        let dimensions = match (function.role, id_shape) {
            (Role::Kernel { .. }, Some((_, size))) => size.min(3),
            _ => 1,
        };
        value.first_components(dimensions)
    }

    fn other_expression(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        let span = expr.span;
        match &*expr.kind {
            Syntax::Number(text) => self.number(text, span),
            Syntax::Bool(value) => Expr::bool(*value, span),
            Syntax::Char(unit) => Expr::int((*unit).into(), span).typed(self.char_type()),
            Syntax::Text(pieces) => self.text(pieces, span),
            Syntax::Unary(sign, operand) => self.unary(sign, operand, span),
            Syntax::Step { .. } | Syntax::Assign(..) => self.assignment_value(expr),
            Syntax::Cast(ty, value) => self.cast_expression(ty, value),
            Syntax::New(new) => self.creation(new, wanted, span),
            Syntax::NewArray(new) => self.array_creation(new, span),
            Syntax::Tuple(parts) => self.tuple(parts, wanted, span),
            Syntax::Switch(value, arms) => self.switch_expression(value, arms, wanted, span),
            Syntax::Is(value, pattern) => self.pattern_test(value, pattern),
            Syntax::With(value, changes) => self.changed_copy(value, changes),
            Syntax::ShiftUnsigned(left, right) => self.shift_unsigned(left, right, span),
            Syntax::Coalesce(left, right) => self.coalesce(left, right),
            Syntax::Default(Some(ty)) => Expr::zero(self.value_type(ty), span),
            Syntax::SizeOf(ty) => self.size_of(ty),
            _ => self.target_typed(expr, wanted),
        }
    }

    /// Those that pass [`needs_target`], and those that are no values at all.
    fn target_typed(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        let span = expr.span;
        match (&*expr.kind, wanted) {
            (Syntax::Lambda(..), _) => self.error_with(
                span,
                "lambdas are supported only in `Parallel.For`",
                "write a loop, or override a `virtual` method of a `Library`",
            ),
            (Syntax::Range(..), _) => self.error(span, "a range can index only an array or a string"),
            (Syntax::Declare(..), _) => self.error(span, "a variable cannot be declared here"),
            (Syntax::List(items), _) => self.list(items, wanted, span),
            (Syntax::Error, _) | (_, Some(Type::Unknown)) => Expr::unknown(span),
            (Syntax::Throw(thrown), Some(ty)) => {
                Expr::zero(ty.clone(), span).after(vec![self.throw(thrown.as_ref(), span)])
            }
            (Syntax::Null, Some(ty)) if !ty.is_array() && *ty != Type::String => {
                self.error(span, format!("`{}` cannot be `null`", self.type_name(ty)))
            }
            // `null` or `default`
            (_, Some(ty)) => Expr::zero(ty.clone(), span),
            (_, None) => self.error(span, format!("{} has no type of its own here", self.quote(span))),
        }
    }

    fn number(&mut self, text: &str, span: Span) -> Expr {
        match crate::syntax::number(text) {
            Ok(number) => {
                if number.wide {
                    self.body.needs_cpu(span, CpuOnly::wide(&number.value.ty()));
                }
                Expr::literal(number.value, span)
            }
            Err(message) => self.error(span, message),
        }
    }

    fn size_of(&mut self, ty: &'a ast::TypeRef<'a>) -> Expr {
        match self.value_type(ty) {
            Type::Scalar(scalar) => Expr::int(if scalar.is_wide() { 8 } else { 4 }, ty.span),
            Type::Unknown => Expr::unknown(ty.span),
            _ => self.error(ty.span, "`sizeof` is supported for scalars only"),
        }
    }

    /// Two expressions, of which either may take its type from the other.
    pub(super) fn pair(&mut self, [left, right]: [&'a ast::Expr<'a>; 2], wanted: Option<&Type>) -> [Expr; 2] {
        if needs_target(left) && wanted.is_none() {
            let right = self.expression(right, None);
            return [self.expression(left, Some(&right.ty)), right];
        }
        let left = self.expression(left, wanted);
        let wanted = if wanted.is_none() && needs_target(right) { Some(&left.ty) } else { wanted };
        let right = self.expression(right, wanted);
        [left, right]
    }

    /// The type that a choice among values has.
    pub(super) fn common_type(&mut self, values: &[Expr], wanted: Option<&Type>, span: Span) -> Type {
        if values.is_empty() || values.iter().any(Expr::is_unknown) {
            return Type::Unknown;
        }
        let first = &values[0].ty;
        let Some(other) = values.iter().find(|value| value.ty != *first) else { return first.clone() };

        let promoted = promote(&values.iter().collect::<Vec<_>>());
        let mut own_types: Vec<&Type> = values.iter().map(|value| &value.ty).collect();
        own_types.dedup();
        for candidate in promoted.iter().chain(wanted).chain(own_types.into_iter().take(TRIED_TYPES)) {
            if values.iter().all(|value| self.conversion(value, candidate).is_some()) {
                return candidate.clone();
            }
        }
        let [first, other] = [first, &other.ty].map(|ty| self.type_name(ty));
        self.error(span, format!("these values have no common type: `{first}` and `{other}`")).ty
    }

    fn conditional(
        &mut self,
        condition: &'a ast::Expr<'a>,
        sides: [&'a ast::Expr<'a>; 2],
        wanted: Option<&Type>,
    ) -> Expr {
        let condition = self.condition(condition);
        let sides = self.pair(sides, wanted);
        let span = condition.span.to(sides[1].span);
        match self.common_type(&sides, wanted, span) {
            Type::Void => self.error_with(span, "both sides of `?:` need a value", "use `if` and `else`"),
            ty => {
                let [yes, no] = sides.map(|side| self.convert(side, &ty));
                condition.choose(yes, no)
            }
        }
    }

    /// `left ?? right`
    fn coalesce(&mut self, left: &'a ast::Expr<'a>, right: &'a ast::Expr<'a>) -> Expr {
        let left = self.expression(left, None);
        let right = self.expression_as(right, &left.ty);
        let span = left.span;
        if !left.ty.is_array() && !matches!(left.ty, Type::String | Type::Unknown) {
            return self.error(span, format!("`{}` is never `null`", self.type_name(&left.ty)));
        }

        let mut block = Vec::new();
        let null = Expr::new(ExprKind::Zero, left.ty.clone(), span);
        let result = self.body.hold("value", left, &mut block);
        let is_null = result.clone().binary(BinaryOp::Equal, null);
        block.push(when(is_null, vec![assign(result.clone(), right, span)], span));
        result.after(block)
    }
}
