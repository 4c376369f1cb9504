//! What every value has: `Equals`, `GetHashCode`, `CompareTo`, and for an object `ToString`.
//!
//! A type's own method comes first. Otherwise a struct, a tuple or a record goes by its parts, and any other object by
//! which one it is.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Methods, Receiver};
use super::classes::Owned;
use super::dispatch::{Identity, Operation};
use super::report::{Descent, FIELD_WORK};
use super::text::joined;
use crate::ir::BinaryOp::{
    Add, And, AndAlso, Equal, Greater, Less, Multiply, NotEqual, OrElse, ShiftRight, Subtract, Xor,
};
use crate::ir::{Expr, ExprKind, HostCall, Intrinsic, Math, Scalar, Type, UnaryOp};
use crate::lower::{assign, when};
use crate::syntax::ast::{MethodKind, Name};

/// What the hash of the parts so far is multiplied by: odd, with its bits well mixed.
const HASH_FACTOR: f64 = -1_521_134_295.0;

fn is_nan(value: &Expr) -> Expr {
    value.clone().math(Math::IsNan, []).typed(Type::BOOL)
}

fn host_int(call: HostCall, arguments: Vec<Expr>, span: Span) -> Expr {
    Expr::intrinsic(Intrinsic::Host(call), arguments, Type::INT, span)
}

/// Numbers that are equal have one hash, though their bits may differ.
fn hash_of_scalar(value: Expr, scalar: Scalar) -> Expr {
    let span = value.span;
    let bits = if scalar.is_real() {
        let zero = Expr::zero(value.ty.clone(), span);
        let has_several_forms = is_nan(&value).binary(OrElse, value.clone().binary(Equal, zero.clone()));
        has_several_forms.choose(zero, value).math(Math::Bitcast, []).typed(if scalar.is_wide() {
            Type::LONG
        } else {
            Type::INT
        })
    } else {
        value
    };
    if !scalar.is_wide() {
        return bits.convert(&Type::INT);
    }
    let high = bits.clone().binary(ShiftRight, Expr::uint(32, span));
    bits.binary(Xor, high).convert(&Type::INT)
}

impl<'a> Checker<'a> {
    /// The type's own methods of this name that take so many arguments.
    pub(super) fn own_methods(&self, ty: &Type, name: &str, count: usize) -> Vec<Owned<'a>> {
        let mut methods = self.members_of_value(ty, name);
        methods.retain(|owned| {
            let required = owned.member.parameters().iter().filter(|parameter| parameter.default.is_none());
            owned.member.is_method(MethodKind::Ordinary)
                && !owned.member.modifiers.is_static
                && required.count() == count
        });
        methods
    }

    /// `None` if the value's type has no such method.
    fn call_own(&mut self, value: &Expr, name: &'a str, arguments: Vec<Expr>) -> Option<Expr> {
        let candidates = self.own_methods(&value.ty, name, arguments.len());
        if candidates.is_empty() {
            return None;
        }
        let methods =
            Methods::new(Name::generated(name, value.span), Receiver::Value(value.clone()), candidates);
        Some(self.call_methods(methods, arguments.into_iter().map(Arg::of).collect(), value.span))
    }

    fn dispatch_identity(&mut self, method: Identity, result: Type, arguments: Vec<Expr>) -> Expr {
        let span = arguments[0].span;
        let id = self.dispatcher(&arguments[0].ty, Operation::Identity(method), span);
        Expr::new(ExprKind::Call(id, arguments), result, span)
    }

    /// A record's parts may be records of its own kind, so it needs a function even if no other class derives from it.
    fn needs_dispatch(&self, ty: &Type) -> bool {
        self.is_open(ty) || self.is_record_object(ty)
    }

    pub(super) fn is_record_object(&self, ty: &Type) -> bool {
        self.is_object(ty) && self.class_of_type(ty).is_some_and(|class| self.class(class).is_record())
    }

    /// A dispatcher's case. `value` has just its own type, and `other` that of the dispatcher.
    pub(super) fn exact_identity(&mut self, method: Identity, value: Expr, other: Option<Expr>) -> Expr {
        let span = value.span;
        let is_object = self.is_object(&value.ty);
        match (method, other) {
            (Identity::Equals, Some(other)) => {
                let same_type = self.narrowing(&other, &value.ty);
                let equal = if is_object {
                    self.equal_objects(value, same_type.value)
                } else {
                    self.are_equal(value, same_type.value)
                };
                same_type.holds.binary(AndAlso, equal)
            }
            (Identity::GetType, _) => Expr::text(&self.type_name(&value.ty), span),
            (Identity::Clone, _) => {
                Expr::new(ExprKind::Construct(vec![value.clone().item(0)]), value.ty, span)
            }
            (Identity::GetHashCode, _) if is_object => self.hash_of_object(value),
            (Identity::GetHashCode, _) => self.hash_of(value),
            _ if is_object => self.text_of_exact_object(value),
            _ if value.ty.is_array() => Expr::text(&self.type_name(&value.ty), span),
            _ => self.concatenate([value], span),
        }
    }

    /// The components, rows or fields of a value that can be used many times.
    pub(super) fn all_parts(&mut self, value: &Expr) -> Vec<Expr> {
        match value.ty {
            Type::Vector(_, size) => (0..size).map(|index| value.clone().swizzle(&[index])).collect(),
            Type::Matrix(rows, _) => (0..rows).map(|row| value.clone().item(row.into())).collect(),
            _ => {
                let whole = if self.is_object(&value.ty) { value.clone().item(0) } else { value.clone() };
                let fields = self.struct_fields(&whole.ty).into_iter().enumerate();
                fields.map(|(index, (_, ty))| whole.clone().field(index, ty)).collect()
            }
        }
    }

    /// Goes into a part of a value, within the limits of the check.
    pub(super) fn for_part(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.work += FIELD_WORK;
        if self.is_out_of_work() {
            return Expr::unknown(span);
        }
        self.deeper(span, Descent::Field, check).unwrap_or(Expr::unknown(span))
    }

    /// `left.Equals(right)`, for two values of one type. Unlike `==`, it holds for two NaNs.
    pub(super) fn are_equal(&mut self, left: Expr, right: Expr) -> Expr {
        let span = left.span;
        let mut block = Vec::new();
        let sides = self.body.settle(vec![left, right], &mut block);
        let [left, right] = [sides[0].clone(), sides[1].clone()];
        let equal = match left.ty.carrier() {
            Type::Unknown => Expr::bool(true, span),
            Type::Scalar(scalar) if scalar.is_real() => {
                let [left, right] = [left, right].map(|side| side.convert(&Type::Scalar(scalar)));
                let are_both_nan = is_nan(&left).binary(AndAlso, is_nan(&right));
                left.binary(Equal, right).binary(OrElse, are_both_nan)
            }
            _ if self.is_object(&left.ty) => {
                let are_both_there =
                    left.clone().differs_from_null().binary(AndAlso, right.clone().differs_from_null());
                let are_same = left.clone().binary(Equal, right.clone());
                let equal = if self.needs_dispatch(&left.ty) {
                    self.dispatch_identity(Identity::Equals, Type::BOOL, vec![left, right])
                } else {
                    self.equal_objects(left, right)
                };
                are_both_there.choose(equal, are_same)
            }
            Type::Struct(_) if let Some(own) = self.call_own(&left, "Equals", vec![right.clone()]) => own,
            Type::Struct(_) | Type::Vector(..) | Type::Matrix(..) => {
                self.pairwise(&left, &right, Self::are_equal)
            }
            Type::Inline(..) => self.error(span, "inline arrays cannot be compared"),
            _ => left.binary(Equal, right),
        };
        equal.after(block)
    }

    fn equal_objects(&mut self, left: Expr, right: Expr) -> Expr {
        match self.call_own(&left, "Equals", vec![right.clone()]) {
            Some(own) => own,
            None if self.is_record_object(&left.ty) => {
                let class_of = |side: &Expr| {
                    Expr::intrinsic(Intrinsic::ClassOf, vec![side.clone()], Type::INT, side.span)
                };
                class_of(&left)
                    .binary(Equal, class_of(&right))
                    .binary(AndAlso, self.pairwise(&left, &right, Self::are_equal))
            }
            None => left.binary(Equal, right),
        }
    }

    /// Whether a test holds for each pair of parts. It has a statement for each, since one long `&&` would be too deep.
    pub(super) fn pairwise(
        &mut self,
        left: &Expr,
        right: &Expr,
        test: fn(&mut Self, Expr, Expr) -> Expr,
    ) -> Expr {
        let span = left.span;
        let mut block = Vec::new();
        let equal = self.body.hold("equal", Expr::bool(true, span), &mut block);
        for (left, right) in self.all_parts(left).into_iter().zip(self.all_parts(right)) {
            let next = self.for_part(span, |checker| test(checker, left, right));
            block.push(assign(equal.clone(), equal.clone().binary(AndAlso, next), span));
        }
        equal.after(block)
    }

    /// `value.GetHashCode()`
    pub(super) fn hash_of(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let mut block = Vec::new();
        let value = self.body.reusable(value, &mut block);
        let value = self.as_number(value);
        let hash = match value.ty {
            Type::Scalar(scalar) => hash_of_scalar(value, scalar),
            Type::Enum(_) => value.convert(&Type::INT),
            Type::String => host_int(HostCall::HashText, vec![value], span),
            _ if self.is_object(&value.ty) => {
                let is_there = value.clone().differs_from_null();
                let hash = if self.needs_dispatch(&value.ty) {
                    self.dispatch_identity(Identity::GetHashCode, Type::INT, vec![value])
                } else {
                    self.hash_of_object(value)
                };
                is_there.choose(hash, Expr::int(0, span))
            }
            Type::Array(..) | Type::Image => host_int(HostCall::HashReference, vec![value], span),
            _ => {
                self.call_own(&value, "GetHashCode", Vec::new()).unwrap_or_else(|| self.hash_of_parts(&value))
            }
        };
        hash.after(block)
    }

    fn hash_of_object(&mut self, object: Expr) -> Expr {
        let span = object.span;
        match self.call_own(&object, "GetHashCode", Vec::new()) {
            Some(own) => own,
            None if self.is_record_object(&object.ty) => self.hash_of_parts(&object),
            None => host_int(HostCall::HashReference, vec![object], span),
        }
    }

    fn hash_of_parts(&mut self, value: &Expr) -> Expr {
        let span = value.span;
        let mut block = Vec::new();
        let hash = self.body.hold("hash", Expr::int(0, span), &mut block);
        for part in self.all_parts(value) {
            let next = self.for_part(span, |checker| checker.hash_of(part));
            block.push(assign(
                hash.clone(),
                hash.clone().with(Multiply, HASH_FACTOR).binary(Add, next),
                span,
            ));
        }
        hash.after(block)
    }

    /// `left.CompareTo(right)`, for two values of one type. `None` if they have no order.
    pub(super) fn compared(&mut self, left: Expr, right: Expr) -> Option<Expr> {
        let span = left.span;
        let mut block = Vec::new();
        let sides = self.body.settle(vec![left, right], &mut block);
        let [left, right] = [sides[0].clone(), sides[1].clone()].map(|side| self.as_number(side));
        let difference =
            |above: Expr, below: Expr| above.convert(&Type::INT).binary(Subtract, below.convert(&Type::INT));
        let order = match left.ty {
            Type::Unknown => Expr::int(0, span),
            Type::BOOL => difference(left, right),
            // NaN comes before every number.
            Type::Scalar(scalar) if scalar.is_real() => {
                let follows = |one: &Expr, other: &Expr| {
                    let follows_nan = is_nan(other).binary(And, is_nan(one).unary(UnaryOp::Not));
                    one.clone().binary(Greater, other.clone()).binary(OrElse, follows_nan)
                };
                difference(follows(&left, &right), follows(&right, &left))
            }
            Type::Scalar(_) | Type::Enum(_) => {
                difference(left.clone().binary(Greater, right.clone()), left.binary(Less, right))
            }
            Type::String => host_int(HostCall::CompareText, vec![left, right], span),
            _ if self.tuple_parts(&left.ty).is_some() || self.nullable_value(&left.ty).is_some() => {
                self.compared_parts(&left, &right)?
            }
            _ if let Some(own) = self.call_own(&left, "CompareTo", vec![right.clone()]) => own,
            _ if !self.members_of_value(&left.ty, "<").is_empty() => difference(
                self.binary(Less, right.clone(), left.clone(), span),
                self.binary(Less, left, right, span),
            ),
            _ => return None,
        };
        Some(order.after(block))
    }

    /// The first parts that differ decide.
    fn compared_parts(&mut self, left: &Expr, right: &Expr) -> Option<Expr> {
        let span = left.span;
        let mut block = Vec::new();
        let order = self.body.hold("order", Expr::int(0, span), &mut block);
        for (left, right) in self.all_parts(left).into_iter().zip(self.all_parts(right)) {
            self.work += FIELD_WORK;
            let next = self.deeper(span, Descent::Field, |checker| checker.compared(left, right))??;
            let is_decided = order.clone().with(NotEqual, 0.0);
            block.push(when(is_decided.unary(UnaryOp::Not), vec![assign(order.clone(), next, span)], span));
        }
        Some(order.after(block))
    }

    pub(super) fn class_name(&mut self, value: Expr) -> Expr {
        if self.is_open(&value.ty) {
            return self.dispatch_identity(Identity::GetType, Type::String, vec![value]);
        }
        Expr::text(&self.type_name(&value.ty), value.span)
    }

    /// That of null is empty.
    pub(super) fn text_of_object(&mut self, object: Expr) -> Expr {
        let span = object.span;
        let mut block = Vec::new();
        let object = self.body.reusable(object, &mut block);
        let is_there = object.clone().differs_from_null();
        let text = if self.needs_dispatch(&object.ty) {
            self.dispatch_identity(Identity::ToString, Type::String, vec![object])
        } else {
            self.text_of_exact_object(object)
        };
        is_there.choose(text, Expr::text("", span)).after(block)
    }

    fn text_of_exact_object(&mut self, object: Expr) -> Expr {
        let span = object.span;
        if let Some(own) = self.own_text(&object) {
            return own;
        }
        if !self.is_record_object(&object.ty) {
            return Expr::text(&self.type_name(&object.ty), span);
        }
        let mut pieces = Vec::new();
        self.add_struct_pieces(object.item(0), ("", span), &mut pieces);
        joined(pieces, span)
    }

    /// A call of the type's own `ToString`, if it has one.
    pub(super) fn own_text(&mut self, value: &Expr) -> Option<Expr> {
        let text = self.call_own(value, "ToString", Vec::new())?;
        Some(self.convert(text, &Type::String))
    }
}
