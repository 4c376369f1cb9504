//! Words a constant's value and type as assertions, for Tint to confirm.

use warpscope_wgsl_typed::ir::{Constant, Number, Scalar, Type};

/// `path` is an expression that has the value.
pub fn assertions(path: &str, value: &Constant, ty: &Type) -> String {
    if let (Constant::Number(number), Type::Scalar(scalar)) = (value, ty) {
        return format!("const_assert {};\n", equality(path, *number, *scalar));
    }
    let part = |index: u32| {
        let part_type = ty.part(index).unwrap();
        let path = match ty {
            Type::Struct(structure) => format!("{path}.{}", structure.members[index as usize].name.text),
            _ => format!("{path}[{index}]"),
        };
        assertions(&path, &value.part(index, &part_type).unwrap(), &part_type)
    };
    (0..ty.part_count().unwrap()).map(part).collect()
}

/// It compiles only if `path` is of that type, or of one that converts to it.
fn equality(path: &str, number: Number, scalar: Scalar) -> String {
    let typed = |text: String| if scalar.is_abstract() { text } else { format!("{}({text})", scalar.name()) };
    match number {
        Number::Bool(value) => format!("{path} == {value}"),
        // Only an abstract integer can be compared with both.
        Number::Integer(value) if scalar.is_abstract() => {
            format!("{path} == {} && ({path} & 0) == 0u && ({path} & 0) == 0i", abstract_integer(value))
        }
        Number::Integer(value) => format!("{path} == {}", typed(value.to_string())),
        Number::Float(value) => {
            // A few units in the last place, or as many of 1 where a sum may have cancelled.
            let (precision, largest) = match scalar {
                Scalar::F16 => (4e-3, 65504.0),
                Scalar::F32 => (1e-6, f32::MAX.into()),
                _ => (1e-14, f64::MAX),
            };
            let margin = precision * value.abs().max(1.0);
            let bound = |bound: f64| typed(format!("{:e}", bound.clamp(-largest, largest)));
            format!("({path} >= {}) && ({path} <= {})", bound(value - margin), bound(value + margin))
        }
    }
}

/// The lowest has no literal.
fn abstract_integer(value: i128) -> String {
    if value < 0 { format!("({} - 1)", value + 1) } else { value.to_string() }
}
