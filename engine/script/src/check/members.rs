//! `a.b`

use warpscope_base::source::Span;

use super::calls::Receiver;
use super::classes::{ClassId, Owned};
use super::instances::SCRIPT;
use super::names::{Operand, Use, did_you_mean};
use super::report::Descent;
use super::{Checker, builtins};
use crate::ir::{Expr, ExprKind, InstanceId, Intrinsic, Math, Scalar, Type};
use crate::syntax::ast::{self, MethodKind, Name, TypeRef};

/// The components that `xy` or `rgba` names. .NET's `X` to `W` stand only alone.
fn swizzle(name: &str) -> Option<Vec<u8>> {
    let alphabets: &[&str] = match name.len() {
        1 => &["xyzw", "rgba", "XYZW"],
        2..=4 => &["xyzw", "rgba"],
        _ => return None,
    };
    let components_in =
        |alphabet: &&str| name.chars().map(|letter| Some(alphabet.find(letter)? as u8)).collect();
    alphabets.iter().find_map(components_in)
}

/// A swizzle that a value of `size` components has.
fn swizzle_within(name: &str, size: u8) -> Option<Vec<u8>> {
    swizzle(name).filter(|components| components.iter().all(|component| *component < size))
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
        let operand =
            self.deeper(owner.span, Descent::Code, |checker| checker.operand_for(owner, Use::Owner));
        let operand = match operand.unwrap_or(Operand::unknown(name.span)) {
            property @ Operand::Property(..) => Operand::Value(self.value(property, owner.span)),
            Operand::Type(ty) => self.type_operand(ty),
            other => other,
        };
        let operand = match operand {
            Operand::Value(script) if self.is_script_type(&script.ty) && !script.has_effects() => {
                Operand::Instance { id: SCRIPT, as_base: None }
            }
            other => other,
        };
        self.offer_members(&operand, name);
        match operand {
            _ if name.text.is_empty() => Operand::unknown(name.span),
            Operand::Namespace => self.name(name, arguments, usage),
            Operand::Class(class) => {
                let receiver = self.instance_of(class).map_or(Receiver::None, Receiver::Instance);
                self.member_of_class(class, name, receiver, arguments)
            }
            Operand::BaseOf(this, base) => {
                self.member_of_class(base, name, Receiver::BaseOf(this), arguments)
            }
            Operand::Instance { id, as_base: Some(base) } => {
                self.member_of_class(base, name, Receiver::Base(id), arguments)
            }
            Operand::Instance { id, as_base: None } => {
                self.member_of_instance(id, owner, name, arguments, usage)
            }
            Operand::Owner(owner) => match builtins::find(owner, name.text) {
                None if let Some(added) =
                    self.added_member(builtins::addition_of(owner), name, arguments) =>
                {
                    added
                }
                _ => self.builtin(owner, name),
            },
            Operand::Type(ty) => self.member_of_type(ty, name, arguments),
            other => {
                let value = self.value(other, owner.span);
                self.member_of_value(value, name, arguments, usage)
            }
        }
    }

    fn member_of_instance(
        &mut self,
        id: InstanceId,
        owner: &ast::Expr,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Operand<'a> {
        let class = self.instance_class(id);
        // An extension method takes an object, and so do those that every value has.
        if usage == Use::Call
            && id != SCRIPT
            && self.members_named(class, name.text).next().is_none()
            && (builtins::find("a value", name.text).is_some() || !self.extensions(name.text).is_empty())
        {
            return Operand::Value(self.instance_as_value(id, owner.span));
        }
        // `this.Dispatch(...)`: the built-ins are, as it were, members of `Script`.
        if id == SCRIPT
            && self.find_members(class, name.text).is_empty()
            && builtins::find("", name.text).is_some()
        {
            return self.builtin("", name);
        }
        // `this.x` in a base class is the base's own `x`.
        let class = if owner.is_named("this") { self.body.class } else { class };
        self.member_of_class(class, name, Receiver::Instance(id), arguments)
    }

    pub(super) fn member_of_class(
        &mut self,
        class: ClassId,
        name: Name<'a>,
        receiver: Receiver,
        arguments: &'a [TypeRef<'a>],
    ) -> Operand<'a> {
        let found = self.find_members(class, name.text);
        if !found.is_empty() {
            return self.declared(name, found, receiver, arguments, false);
        }

        let members = self.all_members(class);
        if let Some(private) = members.iter().find(|owned| owned.member.name.text == name.text) {
            let owner = self.class(private.class).name.text;
            self.error(name.span, format!("`{}` is private to `{owner}`", name.text));
        } else {
            let owner = self.class(class).name.text;
            let help = did_you_mean(name.text, members.iter().map(|owned| owned.member.name.text));
            self.error_with(name.span, format!("`{owner}` has no member `{}`", name.text), help);
        }
        Operand::unknown(name.span)
    }

    pub(super) fn member_of_value(
        &mut self,
        value: Expr,
        name: Name<'a>,
        arguments: &'a [TypeRef<'a>],
        usage: Use,
    ) -> Operand<'a> {
        let found = self.members_of_value(&value.ty, name.text);
        // A field or a property does not hide an extension method: a list has both `Count` and `Count()`.
        let is_meant = |checker: &mut Self, first: Owned<'a>| {
            usage != Use::Call
                || first.member.is_method(MethodKind::Ordinary)
                || checker.holds_delegate(first)
        };
        if found.first().is_some_and(|first| is_meant(self, *first)) {
            return self.declared(name, found, Receiver::Value(value), arguments, false);
        }
        // A `record` is a struct here, so `Person?` is nullable, and is used as C# uses a reference.
        if let Some(inner) = self.nullable_value(&value.ty) {
            let is_own_member = !self.members_of_value(&inner, name.text).is_empty()
                && builtins::find("a value", name.text).is_none();
            if is_own_member || name.text == "Value" {
                let inner = self.required_value(value);
                return if name.text == "Value" {
                    Operand::Value(inner)
                } else {
                    self.member_of_value(inner, name, arguments, usage)
                };
            }
        }
        if usage == Use::Call || value.is_unknown() {
            return Operand::MethodOf(value, name, arguments);
        }
        if let Some(class) = self.class_of_type(&value.ty) {
            // It has no such member, which this reports.
            return self.member_of_class(class, name, Receiver::None, arguments);
        }

        let ty = value.ty.clone();
        let Some(part) = self.part_of(value, name) else {
            return Operand::Value(self.refuse_part(&ty, name));
        };
        self.mention_part(name, &ty, &part.ty);
        Operand::Value(part)
    }

    fn refuse_part(&mut self, ty: &Type, name: Name) -> Expr {
        let owner = self.builtin_owner(ty);
        let fields = self.struct_fields(ty);
        let help = match (ty, name.text) {
            (Type::Array(..), "Count" | "size" | "Size") => "use `Length`".into(),
            (Type::Vector(_, size), _) if swizzle(name.text).is_some() => {
                format!("its components are `{}`", &"xyzw"[..*size as usize])
            }
            _ if builtins::find(owner, name.text).is_some() => "it is a method: add `()`".into(),
            _ => {
                let built_in = builtins::of(owner).map(|entry| entry.name);
                did_you_mean(name.text, built_in.chain(fields.iter().map(|(field, _)| field.as_str())))
            }
        };
        self.error_with(name.span, format!("`{}` has no member `{}`", self.type_name(ty), name.text), help)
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

    /// A property of a type that is built in, or a tuple's part.
    fn part_of(&mut self, value: Expr, name: Name<'a>) -> Option<Expr> {
        let span = value.span;
        Some(match (&value.ty, name.text) {
            (Type::Struct(_), _) => return self.field_of(value, name.text),
            (Type::Array(..) | Type::Image, "Length") => value.length(None),
            // A dictionary's `Keys` and `Values` are arrays here.
            (Type::Array(..), "Count") if matches!(value.kind, ExprKind::Call(..)) => value.length(None),
            (Type::Array(..), "LongLength") => value.length(None).convert(&Type::LONG),
            (&Type::Array(_, rank), "Rank") => Expr::int(rank.into(), span),
            (Type::Image, "Width" | "width") => image_length(value, 0),
            (Type::Image, "Height" | "height") => image_length(value, 1),
            (Type::Image, "Size") => self.image_size(value, span),
            (Type::String, "Length") => units(value).length(None),
            // Unity's.
            (Type::Vector(Scalar::Float, _), "magnitude") => value.math(Math::Length, []).typed(Type::FLOAT),
            (Type::Vector(Scalar::Float, _), "normalized") => value.math(Math::Normalize, []),
            (Type::Vector(Scalar::Float, _), "sqrMagnitude") => self.length_squared(value),
            (&Type::Vector(_, size), _) => value.swizzle(&swizzle_within(name.text, size)?),
            // HLSL's `value.xxx`.
            (&Type::Scalar(scalar), _) if !scalar.is_wide() => {
                let copies = swizzle_within(name.text, 1)?.len();
                value.widen(&Type::numbers(scalar, copies as u8))
            }
            (&Type::Matrix(rows, columns), _) => {
                let (row, column) =
                    matrix_cell(name.text).filter(|(row, column)| *row < rows && *column < columns)?;
                value.item(row.into()).swizzle(&[column])
            }
            _ => return None,
        })
    }

    fn image_size(&mut self, image: Expr, span: Span) -> Expr {
        let mut before = Vec::new();
        let image = self.body.hold_if_effects("image", image, &mut before);
        let parts = vec![image_length(image.clone(), 0), image_length(image, 1)];
        Expr::new(ExprKind::Construct(parts), Type::Vector(Scalar::Uint, 2), span).after(before)
    }
}

/// It is a `uint`, like the id that it is compared with.
fn image_length(image: Expr, dimension: u8) -> Expr {
    image.length(Some(dimension)).convert(&Type::UINT)
}

/// A string's UTF-16 units, as an array.
pub fn units(text: Expr) -> Expr {
    let span = text.span;
    Expr::intrinsic(Intrinsic::StringUnits, vec![text], Type::array(Type::INT), span)
}
