//! Expressions, by kind.

use warpscope_base::source::Span;

use super::Checker;
use super::builtins::is_group_vector;
use super::lambdas::Callable;
use super::names::Operand;
use super::operators::promote;
use super::report::Descent;
use crate::ir::{Expr, Role, Type};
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
            Syntax::Name(..) | Syntax::Member(..) | Syntax::Index(..) => checker.read(expr, wanted),
            Syntax::Binary(op, left, right) => checker.binary_expression(*op, left, right, expr.span),
            Syntax::Call(callee, arguments) => checker.call(callee, arguments, expr.span),
            Syntax::Conditional(condition, yes, no) => checker.conditional(condition, [yes, no], wanted),
            _ => checker.other_expression(expr, wanted),
        };
        self.deeper(expr.span, Descent::Code, check)
            .map_or(Expr::unknown(expr.span), |value| value.at(expr.span))
    }

    fn read(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        let operand = self.operand(expr);
        self.whole_or_delegate(operand, wanted, expr.span)
    }

    /// A method is a value where a delegate is wanted.
    pub(super) fn whole_or_delegate(
        &mut self,
        operand: Operand<'a>,
        wanted: Option<&Type>,
        span: Span,
    ) -> Expr {
        let is_delegate_wanted = wanted.is_some_and(|ty| self.invoke_method(ty).is_some());
        if is_delegate_wanted && matches!(operand, Operand::Methods(_) | Operand::Builtin(..)) {
            return self.delegate(Callable::Group(operand), wanted, span);
        }
        self.whole_operand(operand, span)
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
            Syntax::As(value, ty) => {
                let value = self.expression(value, None);
                let ty = self.value_type(ty);
                self.cast_or_null(value, &ty)
            }
            Syntax::IfNotNull(value, rest) => self.if_not_null(value, rest),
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
            (Syntax::Lambda(parameters, code), _) => {
                self.delegate(Callable::Lambda(parameters, code), wanted, span)
            }
            (Syntax::Spread(_) | Syntax::Key(_), _) => {
                self.error(span, "this belongs in a list of items whose type is known")
            }
            (Syntax::Range(..), Some(Type::Unknown)) => Expr::unknown(span),
            (Syntax::Range(..), _) => self.error(span, "a range can index only an array or a string"),
            (Syntax::Declare(..), _) => self.error(span, "a variable cannot be declared here"),
            (Syntax::List(items), _) => self.list(items, wanted, span),
            (Syntax::Error, _) | (_, Some(Type::Unknown)) => Expr::unknown(span),
            (Syntax::Throw(thrown), Some(ty)) => {
                Expr::zero(ty.clone(), span).after(vec![self.throw(thrown.as_ref(), span)])
            }
            (Syntax::Null, Some(ty)) if self.expect_null_in(ty) => Expr::unknown(span),
            (Syntax::Null, Some(ty)) if !self.can_be_null(ty) => {
                let name = self.type_name(ty);
                self.error_with(span, format!("`{name}` cannot be `null`"), format!("`{name}?` can"))
            }
            // `null` or `default`
            (_, Some(ty)) => Expr::zero(ty.clone(), span),
            (_, None) => self.error(span, format!("{} has no type of its own here", self.quote(span))),
        }
    }

    fn number(&mut self, text: &str, span: Span) -> Expr {
        match crate::syntax::number(text) {
            Ok(number) => {
                self.body.facts.names_wide |= number.wide;
                Expr::literal(number.value, span)
            }
            Err(message) => self.error(span, message),
        }
    }

    fn size_of(&mut self, ty: &'a ast::TypeRef<'a>) -> Expr {
        match self.value_type(ty) {
            Type::Scalar(scalar) => Expr::int(if scalar.is_wide() { 8 } else { 4 }, ty.span),
            Type::Small(small) => Expr::int(small.bits() as i32 / 8, ty.span),
            Type::Unknown => Expr::unknown(ty.span),
            _ => self.error(ty.span, "`sizeof` is supported for scalars only"),
        }
    }

    /// Two expressions, of which either may take its type from the other.
    pub(super) fn pair(&mut self, [left, right]: [&'a ast::Expr<'a>; 2], wanted: Option<&Type>) -> [Expr; 2] {
        let wanted = wanted.filter(|ty| **ty != Type::Unknown);
        if needs_target(left) && wanted.is_none() {
            let right = self.expression(right, None);
            return [self.beside(left, &right.ty), right];
        }
        let left = self.expression(left, wanted);
        let right = if wanted.is_none() && (needs_target(right) || self.invoke_method(&left.ty).is_some()) {
            self.beside(right, &left.ty)
        } else {
            self.expression(right, wanted)
        };
        [left, right]
    }

    /// `null` beside a number is a nullable number.
    pub(super) fn beside(&mut self, expr: &'a ast::Expr<'a>, ty: &Type) -> Expr {
        let ty = if matches!(*expr.kind, Syntax::Null) {
            self.nullable_of(ty.clone(), expr.span)
        } else {
            ty.clone()
        };
        self.expression(expr, Some(&ty))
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
}
