//! `a.b` and `a[b]`.

use warpscope_base::source::Span;

use super::calls::{Methods, Receiver};
use super::classes::ClassId;
use super::names::{Operand, Use, did_you_mean};
use super::{Checker, builtins};
use crate::ir::{BinaryOp, Expr, ExprKind, Intrinsic, Math, Scalar, Type};
use crate::lower::fold;
use crate::syntax::ast::{self, Argument, MemberKind, Name, TypeRef};

pub fn swizzle(name: &str) -> Option<Vec<u8>> {
    let positions = |letters: &str| {
        name.chars().map(|it| letters.find(it).map(|at| at as u8)).collect::<Option<Vec<_>>>()
    };
    let single = || positions("XYZW").filter(|it| it.len() == 1);
    positions("xyzw").or_else(|| positions("rgba")).or_else(single).filter(|it| (1..=4).contains(&it.len()))
}

/// `_m01` and `m01` count from 0; `_12` and `M12` from 1.
fn matrix_cell(name: &str) -> Option<(u8, u8)> {
    match *name.as_bytes() {
        [b'_', b'm', row, column] | [b'm', row, column] => {
            row.checked_sub(b'0').zip(column.checked_sub(b'0'))
        }
        [b'_' | b'M', row, column] => row.checked_sub(b'1').zip(column.checked_sub(b'1')),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn member(
        &mut self,
        owner: &'a ast::Expr<'a>,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Operand<'a> {
        let unknown = || Operand::Value(Expr::unknown(name.span));
        let base = match self
            .deeper(owner.span, 1, |it| it.operand_for(owner, Use::Owner))
            .unwrap_or_else(unknown)
        {
            property @ Operand::Property(..) => Operand::Value(self.value(property, owner.span)),
            Operand::Type(ty) => self.class_of_type(&ty).map_or(Operand::Type(ty), Operand::Class),
            other => other,
        };
        self.offer_members(&base, name);
        match base {
            _ if name.text.is_empty() => unknown(),
            Operand::Namespace => self.name(name, arguments, usage),
            Operand::Class(class) => {
                let receiver =
                    self.instance_of(class).map_or(Receiver::None, |id| Receiver::Instance(id, false));
                self.member_of_class(class, name, receiver, arguments)
            }
            Operand::Instance(id, None)
                if id.0 == 0
                    && self.find_members(self.instance_class(id), name.text, false).is_empty()
                    && builtins::find("", name.text).is_some() =>
            {
                self.builtin("", name)
            }
            Operand::Instance(id, base) => {
                let class = base.unwrap_or(self.instance_class(id));
                // `this.x` in a base class is the base's own `x`.
                let class = if base.is_none() && owner.name().is_some_and(|it| it.text == "this") {
                    self.body.class
                } else {
                    class
                };
                self.member_of_class(class, name, Receiver::Instance(id, base.is_some()), arguments)
            }
            Operand::Owner(owner) => self.builtin(owner, name),
            Operand::Type(ty) => self.member_of_type(ty, name),
            other => {
                let value = self.value(other, owner.span);
                self.member_of_value(value, name, arguments, usage)
            }
        }
    }

    pub(super) fn member_of_class(
        &mut self,
        class: ClassId,
        name: Name<'a>,
        receiver: Receiver,
        arguments: &'a [TypeRef<'a>],
    ) -> Operand<'a> {
        let found = self.find_members(class, name.text, false);
        if !found.is_empty() {
            return self.declared(name, found, receiver, arguments, false);
        }
        let (members, owner) = (self.all_members(class), self.class(class).name.text);
        Operand::Value(if let Some(found) = members.iter().find(|it| it.member.name.text == name.text) {
            let owner = self.class(found.class).name.text;
            self.error(name.span, format!("`{}` is private to `{owner}`", name.text))
        } else {
            let help = did_you_mean(name.text, members.iter().map(|it| it.member.name.text));
            self.error_with(name.span, format!("`{owner}` has no member `{}`", name.text), help)
        })
    }

    pub(super) fn member_of_value(
        &mut self,
        value: Expr,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Operand<'a> {
        let class = self.class_of_type(&value.ty);
        let found = class.map(|it| self.find_members(it, name.text, false)).unwrap_or_default();
        let is_data = |it: &MemberKind| !matches!(it, MemberKind::Method(method) if method.kind == ast::MethodKind::Ordinary);
        if found.first().is_some_and(|it| usage != Use::Call || !is_data(&it.member.kind)) {
            return self.declared(name, found, Receiver::Value(value), arguments, false);
        }
        if usage == Use::Call || value.is_unknown() {
            return Operand::MethodOf(value, name);
        }
        if let Some(class) = class {
            return self.member_of_class(class, name, Receiver::None, arguments);
        }
        let ty = value.ty.clone();
        if let Some(part) = self.part_of(value, name) {
            self.mention_part(name, &ty, &part.ty);
            return Operand::Value(part);
        }
        let fields = self.struct_fields(&ty);
        let known = builtins::of(self.builtin_owner(&ty))
            .map(|it| it.name)
            .chain(fields.iter().map(|it| it.0.as_str()));
        let help = match (&ty, name.text) {
            (Type::Array(..), "Count" | "size" | "Size") => "use `Length`".into(),
            (Type::Vector(_, size), _) if swizzle(name.text).is_some() => {
                format!("its components are `{}`", &"xyzw"[..*size as usize])
            }
            _ if builtins::find(self.builtin_owner(&ty), name.text).is_some() => {
                "it is a method: add `()`".into()
            }
            _ => did_you_mean(name.text, known),
        };
        Operand::Value(self.error_with(
            name.span,
            format!("`{}` has no member `{}`", self.type_name(&ty), name.text),
            help,
        ))
    }

    /// The heading under which the table of built-ins lists a type's members.
    pub(super) fn builtin_owner(&self, ty: &Type) -> &'static str {
        match ty {
            _ if self.markers.get("Stream") == Some(ty) => "a stream",
            Type::Array(..) if !self.is_object(ty) => "an array",
            Type::Image => "an image",
            Type::String => "a string",
            Type::Vector(..) => "a vector",
            _ => "a value",
        }
    }

    fn part_of(&mut self, value: Expr, name: Name<'a>) -> Option<Expr> {
        let span = value.span;
        let unsigned = |image: Expr, dimension| image.length(Some(dimension)).convert(&Type::UINT);
        Some(match (value.ty.clone(), name.text) {
            (Type::Struct(_), _) => return self.field_of(value, name.text),
            (Type::Array(..) | Type::Image, "Length") => value.length(None),
            (Type::Array(_, rank), "Rank") => Expr::int(rank.into(), span),
            (Type::Image, "Width" | "width") => unsigned(value, 0),
            (Type::Image, "Height" | "height") => unsigned(value, 1),
            (Type::Image, "Size") => {
                let mut before = Vec::new();
                let image =
                    if value.has_effects() { self.body.hold("image", value, &mut before) } else { value };
                let parts = vec![unsigned(image.clone(), 0), unsigned(image, 1)];
                Expr::new(ExprKind::Construct(parts), Type::Vector(Scalar::Uint, 2), span).after(before)
            }
            (Type::String, "Length") => units(value).length(None),
            (Type::Vector(Scalar::Float, _), "magnitude") => value.math(Math::Length, []).typed(Type::FLOAT),
            (Type::Vector(Scalar::Float, _), "normalized") => value.math(Math::Normalize, []),
            (Type::Vector(Scalar::Float, _), "sqrMagnitude") => self.length_squared(value),
            (Type::Vector(_, size), _) => {
                value.swizzle(&swizzle(name.text).filter(|it| it.iter().all(|it| *it < size))?)
            }
            (Type::Scalar(scalar), _) if scalar.layout().is_some() => {
                let components = swizzle(name.text).filter(|it| it.iter().all(|it| *it == 0))?;
                value.widen(&Type::numbers(scalar, components.len() as u8))
            }
            (Type::Matrix(rows, columns), _) => {
                let (row, column) =
                    matrix_cell(name.text).filter(|(row, column)| *row < rows && *column < columns)?;
                value.item(row.into()).swizzle(&[column])
            }
            _ => return None,
        })
    }

    pub(super) fn index(
        &mut self,
        base: &'a ast::Expr<'a>,
        indices: &'a [Argument<'a>],
        span: Span,
    ) -> Operand<'a> {
        let operand =
            self.deeper(base.span, 1, |it| it.operand(base)).unwrap_or(Operand::Value(Expr::unknown(span)));
        let (class, receiver) = match operand {
            Operand::Instance(id, base) => {
                (base.or(Some(self.instance_class(id))), Receiver::Instance(id, base.is_some()))
            }
            other => {
                let value = self.value(other, base.span);
                (self.class_of_type(&value.ty), Receiver::Value(value))
            }
        };
        let candidates = class.map(|it| self.find_members(it, "this", false)).unwrap_or_default();
        match receiver {
            _ if !candidates.is_empty() => {
                let methods = Methods {
                    name: Name { text: "this", span },
                    receiver,
                    candidates,
                    arguments: &[],
                    bare: false,
                };
                Operand::Property(methods, self.arguments(indices))
            }
            Receiver::Value(value) if class.is_none() => {
                Operand::Value(self.element_at(value, indices, span))
            }
            _ => Operand::Value(self.error(span, format!("{} has no indexer", self.quote(base.span)))),
        }
    }

    /// An index or a length: an `int` or a `uint`.
    pub(super) fn whole_number(&mut self, value: Expr) -> Expr {
        match value.ty {
            Type::INT | Type::UINT | Type::Unknown => value,
            Type::Scalar(Scalar::Long) if self.body.is_weak(&value) => crate::lower::narrow::narrow(value),
            // Past 32 bits it must stay out of bounds, not wrap round into them.
            Type::Scalar(Scalar::Long | Scalar::Ulong) => {
                let bounds = [-1.0, i32::MAX.into()].map(|it| Expr::number(it, &Type::LONG, value.span));
                value.convert(&Type::LONG).math(Math::Clamp, bounds).convert(&Type::INT)
            }
            _ => self.convert(value, &Type::INT),
        }
    }

    fn element_at(&mut self, base: Expr, indices: &'a [Argument<'a>], span: Span) -> Expr {
        if let [Argument { value, .. }] = indices
            && matches!(&*value.kind, ast::ExprKind::Range(..) | ast::ExprKind::Unary("^", _))
            && matches!(base.ty, Type::Array(_, 1) | Type::String)
        {
            return self.counted_from_either_end(base, value, span);
        }
        let (mut before, mut values) = (Vec::new(), Vec::new());
        for index in indices {
            match self.expression(&index.value, None) {
                vector @ Expr { ty: Type::Vector(_, size), .. }
                    if base.ty.element().is_some_and(|(_, rank)| rank == size) =>
                {
                    let vector = if vector.has_effects() || vector.size() > 3 {
                        self.body.hold("at", vector, &mut before)
                    } else {
                        vector
                    };
                    values.extend((0..size).map(|at| vector.clone().swizzle(&[at])));
                }
                other => values.push(other),
            }
        }
        let mut values: Vec<Expr> = values.into_iter().map(|it| self.whole_number(it)).collect();
        if let Some(first) = values.first_mut() {
            *first = first.take().after(before);
        }
        let (wanted, bounds) = match base.ty {
            _ if base.is_unknown() || values.iter().any(Expr::is_unknown) => return Expr::unknown(span),
            Type::Vector(_, size) => (1, vec![size]),
            Type::Matrix(rows, columns) => (values.len().clamp(1, 2), vec![rows, columns]),
            Type::String => (1, Vec::new()),
            Type::Array(_, rank) => (rank.into(), Vec::new()),
            Type::Image => (2, Vec::new()),
            _ => {
                return self.error(
                    span,
                    format!(
                        "{} is `{}`, which cannot be indexed",
                        self.quote(base.span),
                        self.type_name(&base.ty)
                    ),
                );
            }
        };
        if values.len() != wanted {
            let count = if wanted == 1 { "one index".into() } else { format!("{wanted} indices") };
            return self.error(span, format!("`{}` takes {count}", self.type_name(&base.ty)));
        }
        for (index, bound) in values.iter().zip(bounds) {
            if index.as_literal().and_then(fold::whole).is_some_and(|it| !(0..bound.into()).contains(&it)) {
                return self.error(index.span, format!("this index must be from 0 to {}", bound - 1));
            }
        }
        match base.ty {
            Type::String => units(base).index(values).convert(&self.char_type()),
            Type::Matrix(..) | Type::Vector(..) => {
                values.into_iter().fold(base, |base, index| match index.as_literal().and_then(fold::whole) {
                    Some(at) if matches!(base.ty, Type::Vector(..)) => base.swizzle(&[at as u8]),
                    _ => base.index(vec![index]),
                })
            }
            _ => base.index(values),
        }
    }

    /// `a[^1]` and `a[from..to]`.
    fn counted_from_either_end(&mut self, base: Expr, index: &'a ast::Expr<'a>, span: Span) -> Expr {
        let (is_text, mut before) = (base.ty == Type::String, Vec::new());
        let array = if is_text { units(base) } else { base };
        if array.has_effects() && !matches!(*index.kind, ast::ExprKind::Range(..)) {
            return self.error_with(
                span,
                "`^` needs an array that has a name",
                "put the array in a variable first",
            );
        }
        let position = |checker: &mut Self, array: &Expr, at: &'a ast::Expr<'a>| match &*at.kind {
            ast::ExprKind::Unary("^", back) => {
                array.clone().length(None).binary(BinaryOp::Subtract, checker.expression_as(back, &Type::INT))
            }
            _ => checker.expression_as(at, &Type::INT),
        };
        let ast::ExprKind::Range(from, to) = &*index.kind else {
            let at = position(self, &array, index);
            return if is_text {
                array.index(vec![at]).convert(&self.char_type())
            } else {
                array.index(vec![at])
            };
        };
        let array = self.body.hold("array", array, &mut before);
        let from = from.as_ref().map_or(Expr::int(0, span), |it| position(self, &array, it));
        let from = self.body.hold("from", from, &mut before);
        let to = to.as_ref().map_or(array.clone().length(None), |it| position(self, &array, it));
        let part = self.copy_of(array, from.clone(), to.binary(BinaryOp::Subtract, from), &mut before);
        if is_text {
            Expr::intrinsic(Intrinsic::StringFromUnits, vec![part], Type::String, span)
        } else {
            part
        }
        .after(before)
    }
}

pub fn units(text: Expr) -> Expr {
    let span = text.span;
    Expr::intrinsic(Intrinsic::StringUnits, vec![text], Type::array(Type::INT), span)
}
