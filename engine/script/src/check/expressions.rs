//! Expressions, by kind.

use warpscope_base::source::Span;

use super::Checker;
use super::builtins::is_group_vector;
use crate::ir::{BinaryOp, Expr, ExprKind, Role, Type, Value};
use crate::lower::assign;
use crate::syntax::ast::{self, ExprKind as Syntax};

/// Whether an expression has a type only once something wants one of it.
pub fn needs_target(expr: &ast::Expr) -> bool {
    matches!(&*expr.kind, Syntax::Null | Syntax::Default(None) | Syntax::List(_) | Syntax::Throw(_))
        || matches!(
            &*expr.kind,
            Syntax::Declare(..) | Syntax::Lambda(..) | Syntax::New(ast::New { ty: None, .. })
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

    /// `wanted` is a hint: the result may have any type.
    pub(super) fn expression(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        self.work += 1;
        let check = |checker: &mut Self| match &*expr.kind {
            Syntax::Name(..) | Syntax::Member(..) | Syntax::Index(..) => checker.read(expr),
            Syntax::Binary(op, left, right) => checker.binary_expression(*op, left, right, expr.span),
            Syntax::Call(callee, arguments) => checker.call(callee, arguments, expr.span),
            Syntax::Conditional(condition, yes, no) => checker.conditional(condition, [yes, no], wanted),
            _ => checker.rarer_expression(expr, wanted),
        };
        self.deeper(expr.span, 1, check).map_or(Expr::unknown(expr.span), |it| it.at(expr.span))
    }

    fn read(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        let operand = self.operand(expr);
        let value = self.value(operand, expr.span);
        self.in_kernel_dimensions(value)
    }

    /// On their own, `Group.Id` and its kin have as many components as the kernel's id: one, outside a kernel.
    pub(super) fn in_kernel_dimensions(&self, value: Expr) -> Expr {
        if !is_group_vector(&value) {
            return value;
        }
        let function = &self.body.function;
        let id = function.locals.first().filter(|_| matches!(function.role, Role::Kernel { .. }));
        value.swizzle(&[0, 1, 2][..id.and_then(|it| it.ty.shape()).map_or(1, |(_, size)| size.min(3).into())])
    }

    fn rarer_expression(&mut self, expr: &'a ast::Expr<'a>, wanted: Option<&Type>) -> Expr {
        let span = expr.span;
        match &*expr.kind {
            Syntax::Number(text) => self.number(text, span),
            Syntax::Bool(value) => Expr::literal(Value::Bool(*value), span),
            Syntax::Char(unit) => Expr::int((*unit).into(), span).typed(self.char_type()),
            Syntax::Text(pieces) => self.text(pieces, span),
            Syntax::Unary(sign, operand) => self.unary(sign, operand, span),
            Syntax::Step { .. } | Syntax::Assign(..) => self.assignment_value(expr),
            Syntax::Cast(ty, value) => self.cast_expression(ty, value),
            Syntax::New(new) => self.creation(new, wanted, span),
            Syntax::NewArray { .. } => self.array_creation(expr),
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
            (_, Some(ty)) => Expr::zero(ty.clone(), span),
            (_, None) => self.error(span, format!("{} has no type of its own here", self.quote(span))),
        }
    }

    fn number(&mut self, text: &str, span: Span) -> Expr {
        match crate::syntax::number(text) {
            Ok(number) => {
                if number.wide {
                    self.body.needs_cpu(
                        span,
                        if number.value.ty() == Type::DOUBLE { "`double`" } else { "`long`" },
                    );
                }
                Expr::literal(number.value, span)
            }
            Err(message) => self.error(span, message),
        }
    }

    fn size_of(&mut self, ty: &'a ast::TypeRef<'a>) -> Expr {
        match self.value_type(ty) {
            Type::Scalar(scalar) => Expr::int(if scalar.layout().is_some() { 4 } else { 8 }, ty.span),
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
        let right = self.expression(right, wanted.or(needs_target(right).then_some(&left.ty)));
        [left, right]
    }

    /// The type that a choice among values has.
    pub(super) fn common_type(&mut self, values: &[Expr], wanted: Option<&Type>, span: Span) -> Type {
        let Some(first) = values.first().filter(|_| !values.iter().any(Expr::is_unknown)) else {
            return Type::Unknown;
        };
        if values.iter().all(|it| it.ty == first.ty) {
            return first.ty.clone();
        }
        let mut types: Vec<&Type> = values.iter().map(|it| &it.ty).collect();
        types.dedup();
        let promoted = super::operators::promote(&values.iter().collect::<Vec<_>>());
        let mut candidates = promoted.iter().chain(wanted).chain(types.into_iter().take(4));
        let found = candidates.find(|ty| values.iter().all(|it| self.conversion(it, ty).is_some())).cloned();
        found.unwrap_or_else(|| {
            let other = values.iter().find(|it| it.ty != first.ty).unwrap_or(first);
            self.error(
                span,
                format!(
                    "these values have no common type: `{}` and `{}`",
                    self.type_name(&first.ty),
                    self.type_name(&other.ty)
                ),
            )
            .ty
        })
    }

    fn conditional(
        &mut self,
        condition: &'a ast::Expr<'a>,
        sides: [&'a ast::Expr<'a>; 2],
        wanted: Option<&Type>,
    ) -> Expr {
        let (condition, sides) = (self.condition(condition), self.pair(sides, wanted));
        let span = condition.span.to(sides[1].span);
        match self.common_type(&sides, wanted, span) {
            Type::Void => self.error_with(span, "both sides of `?:` need a value", "use `if` and `else`"),
            ty => {
                let [yes, no] = sides.map(|it| self.convert(it, &ty));
                condition.choose(yes, no)
            }
        }
    }

    fn coalesce(&mut self, left: &'a ast::Expr<'a>, right: &'a ast::Expr<'a>) -> Expr {
        let (left, mut block) = (self.expression(left, None), Vec::new());
        let right = self.expression_as(right, &left.ty);
        if !left.ty.is_array() && !matches!(left.ty, Type::String | Type::Unknown) {
            return self.error(left.span, format!("`{}` is never `null`", self.type_name(&left.ty)));
        }
        let (span, result) = (left.span, self.body.hold("value", left, &mut block));
        let is_null =
            result.clone().binary(BinaryOp::Equal, Expr::new(ExprKind::Zero, result.ty.clone(), span));
        block.push(crate::lower::when(is_null, vec![assign(result.clone(), right, span)], span));
        result.after(block)
    }
}
