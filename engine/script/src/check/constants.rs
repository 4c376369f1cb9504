//! Constants and the values of enums. Each is worked out when it is first needed.

use warpscope_base::source::Span;

use super::Checker;
use super::classes::{ClassId, Owned};
use super::report::Descent;
use crate::ir::{self, ConstantId, EnumId, Expr, ExprKind, Intrinsic, Node, Type};
use crate::lower;
use crate::syntax::ast::{self, MemberKind, TypeRef};

/// Expressions in a constant that is not a single number, since each use copies it.
const CONSTANT_SIZE_LIMIT: usize = 100;

#[derive(Clone)]
pub struct Constant {
    value: Expr,
    /// Only a literal that the GPU can hold has one.
    id: Option<ConstantId>,
}

/// Whether an expression is made of literals and maths alone.
fn is_constant(value: &Expr) -> bool {
    let mut is_constant = true;
    Node::Expr(value).walk(&mut |node| {
        is_constant &= match node {
            Node::Stmt(_) => false,
            Node::Expr(expr) => match expr.kind {
                ExprKind::Intrinsic(intrinsic, _) => matches!(intrinsic, Intrinsic::Math(_)),
                ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Call(..) | ExprKind::Block(..) => false,
                _ => true,
            },
        };
    });
    is_constant
}

impl<'a> Checker<'a> {
    /// The value of a `const` or of a default argument.
    pub(super) fn constant_value(
        &mut self,
        ty: &'a TypeRef<'a>,
        value: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> Expr {
        let names_wide = self.body.facts.names_wide;
        let ty = self.value_type(ty);
        let Some(value) = value else { return self.error(span, "a constant needs a value") };
        let value = self.expression_as(value, &ty);
        // A `const double` is folded away, so it does not make a method work in 64 bits.
        self.body.facts.names_wide = names_wide;

        let is_null_or_no_array = !ty.is_array() || matches!(value.kind, ExprKind::Zero);
        if is_null_or_no_array && is_constant(&value) && value.size() <= CONSTANT_SIZE_LIMIT {
            return value;
        }
        let help = "use `static readonly` for a field, or a plain variable";
        self.error_with(value.span, "this value is not a constant", help)
    }

    /// A `const` field, as it is named at `span`.
    pub(super) fn constant(&mut self, owned: Owned<'a>, span: Span) -> Expr {
        let name = owned.member.name;
        let key = owned.key();
        let MemberKind::Field(ty, value) = &owned.member.kind else { return Expr::unknown(span) };
        if !self.constants.contains_key(&key) {
            self.evaluate_constant(owned, ty, value.as_ref(), span);
        }

        let Some(Constant { value, id }) = self.constants[&key].clone() else {
            return self.error(span, format!("the constant `{}` depends on itself", name.text));
        };
        if let Some(id) = id {
            self.constant_uses.insert(span, id);
        }
        value.wholly_at(span)
    }

    fn evaluate_constant(
        &mut self,
        owned: Owned<'a>,
        ty: &'a TypeRef<'a>,
        value: Option<&'a ast::Expr<'a>>,
        named_at: Span,
    ) {
        let name = owned.member.name;
        self.constants.insert(owned.key(), None);
        let value = self.deeper(named_at, Descent::Declaration, |checker| {
            checker.in_class(owned.class, |checker| checker.constant_value(ty, value, name.span))
        });
        let value = value.unwrap_or(Expr::unknown(named_at));
        let id = self.add_gpu_constant(name.text, &value);
        self.add_constant(owned, Constant { value, id });
    }

    fn add_gpu_constant(&mut self, name: &str, value: &Expr) -> Option<ConstantId> {
        let literal = value.as_literal()?.clone();
        if value.ty.is_wide() || self.program.layout(&value.ty).is_none() {
            return None;
        }
        let id = ConstantId(self.program.constants.len() as u32);
        self.program.constants.push(ir::Constant { name: name.into(), ty: value.ty.clone(), value: literal });
        Some(id)
    }

    /// Keeps a constant for its later uses, and for the debugger.
    fn add_constant(&mut self, owned: Owned<'a>, constant: Constant) {
        let class = self.class(owned.class);
        let named = ir::NamedConstant {
            name: owned.member.name.text.into(),
            owner: Some(class.name.text.into()),
            scope: class.declaration.map_or(owned.member.span, |declaration| declaration.span),
            value: constant.value.clone(),
        };
        self.program.named_constants.push(named);
        self.constants.insert(owned.key(), Some(constant));
    }

    /// Constants are folded as literals. Where one is left as it was written, the WGSL reads better with its name.
    pub(super) fn restore_constant_names(&mut self) {
        let ir::Program { functions, constants, .. } = &mut self.program;
        for function in functions.iter_mut().filter(|function| function.gpu) {
            lower::rewrite(&mut function.body, &mut |expr| {
                let Some(literal) = expr.as_literal() else { return };
                let Some(&id) = self.constant_uses.get(&expr.span) else { return };
                let constant = &constants[id.0 as usize];
                if constant.ty == expr.ty && constant.value == *literal {
                    expr.kind = ExprKind::Constant(id);
                }
            });
        }
    }

    /// A constant whole number from `least` to `most`. `None` after an error.
    pub(super) fn whole_constant(
        &mut self,
        value: &'a ast::Expr<'a>,
        least: i64,
        most: i64,
        what: &str,
    ) -> Option<i64> {
        let value = self.expression(value, None);
        if let Some(number) = value.as_whole()
            && (least.into()..=most.into()).contains(&number)
        {
            return Some(number as i64);
        }
        if !value.is_unknown() {
            self.error(value.span, format!("{what} must be a constant whole number from {least} to {most}"));
        }
        None
    }

    pub(super) fn fill_enum(&mut self, class: ClassId, id: EnumId) {
        let mut next = 0;
        for owned in self.own_members(class) {
            if let MemberKind::Variant(Some(value)) = &owned.member.kind {
                // Flags may use all 32 bits, so a `uint` is taken too, and wraps.
                let written = self.whole_constant(value, i32::MIN.into(), u32::MAX.into(), "an enum's value");
                next = written.unwrap_or(0) as i32;
            }
            self.program[id].variants.push((owned.member.name.text.into(), next));
            let value = Expr::int(next, owned.member.span).typed(Type::Enum(id));
            self.add_constant(owned, Constant { value, id: None });
            next = next.wrapping_add(1);
        }
    }

    /// A member of an enum. Within the enum itself it is an `int`, as in C#.
    pub(super) fn variant(&mut self, owned: Owned<'a>, span: Span) -> Expr {
        let Some(Some(constant)) = self.constants.get(&owned.key()) else {
            return self.error(span, format!("`{}` is used before it has a value", owned.member.name.text));
        };
        let value = constant.value.clone().at(span);
        if self.body.class == owned.class { value.convert(&Type::INT) } else { value }
    }
}
