//! The structs that built-in functions return, which no program can name.

use std::rc::Rc;

use super::component_count;
use crate::ir::{Member, Name, Scalar, StructType, Type};

/// `ty` is the argument's: a float, or a vector of them.
pub(super) fn of_frexp(ty: &Type) -> Type {
    let is_abstract = ty.scalar().is_some_and(Scalar::is_abstract);
    let exponent = if is_abstract { Scalar::AbstractInt } else { Scalar::I32 };
    let exponents = Type::vector(exponent, component_count(ty).unwrap_or(1));
    pair(format!("__frexp_result_{}", suffix(ty)), [("fract", ty.clone()), ("exp", exponents)])
}

pub(super) fn of_modf(ty: &Type) -> Type {
    pair(format!("__modf_result_{}", suffix(ty)), [("fract", ty.clone()), ("whole", ty.clone())])
}

pub(super) fn of_compare_exchange(scalar: Scalar) -> Type {
    let name = format!("__atomic_compare_exchange_result_{}", scalar.name());
    pair(name, [("old_value", Type::Scalar(scalar)), ("exchanged", Type::BOOL)])
}

/// The argument's type, if `frexp` or `modf` gives this struct.
pub(super) fn split_type(result: &StructType) -> Option<&Type> {
    let first = result.members.first()?;
    (result.name.text.starts_with("__") && first.name.text == "fract").then_some(&first.ty)
}

/// What the function that gave `result` gives for an argument of another type.
pub(super) fn of_same_function(result: &StructType, ty: &Type) -> Type {
    if result.name.text.starts_with("__frexp") { of_frexp(ty) } else { of_modf(ty) }
}

fn suffix(ty: &Type) -> String {
    let scalar = ty.scalar().filter(|scalar| !scalar.is_abstract()).map_or("abstract", Scalar::name);
    match ty {
        Type::Vector { size, .. } => format!("vec{size}_{scalar}"),
        _ => scalar.into(),
    }
}

fn pair(name: String, [first, second]: [(&str, Type); 2]) -> Type {
    let named = |text: String| Name { text, ..Name::default() };
    let align = first.1.align().max(second.1.align());
    let second_offset = first.1.size().next_multiple_of(second.1.align());
    let size = (second_offset + second.1.size()).next_multiple_of(align);

    let members = [(first, 0), (second, second_offset)].map(|((name, ty), offset)| Member {
        name: named(name.into()),
        align: ty.align(),
        ty,
        offset,
        input: None,
    });
    Type::Struct(Rc::new(StructType::new(named(name), members.into(), size, align)))
}
