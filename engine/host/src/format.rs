//! Values as C# prints them.

use warpscope_base::format::{self, Number};
use warpscope_script::ir::{Program, Scalar, Type};

use crate::layout::wide;

/// A scalar, an enum, a vector or a matrix.
pub fn numbers(program: &Program, ty: &Type, words: &[u32], spec: &str) -> String {
    let list = |part: Type, count: u8, stride: usize| {
        let parts =
            (0..count.into()).map(|index: usize| numbers(program, &part, &words[index * stride..], spec));
        format!("({})", parts.collect::<Vec<_>>().join(", "))
    };
    let number = match *ty {
        Type::Vector(scalar, size) => return list(Type::Scalar(scalar), size, 1),
        Type::Matrix(rows, size) => {
            return list(Type::Vector(Scalar::Float, size), rows, size.next_power_of_two().into());
        }
        Type::BOOL => return if words[0] == 0 { "False" } else { "True" }.into(),
        Type::Enum(id) => match program[id].variants.iter().find(|it| it.1 == words[0] as i32) {
            Some((name, _)) if ["", "G", "g", "F", "f"].contains(&spec) => return name.clone(),
            _ => Number::Int(words[0] as i32),
        },
        Type::INT => Number::Int(words[0] as i32),
        Type::UINT => Number::Unsigned(words[0].into()),
        Type::FLOAT => Number::Single(f32::from_bits(words[0])),
        Type::LONG => Number::Long(wide(words) as i64),
        Type::DOUBLE => Number::Double(f64::from_bits(wide(words))),
        Type::Scalar(_) => Number::Unsigned(wide(words)),
        _ => return program.type_name(ty),
    };
    // A format that does not suit its number still shows the number.
    format::number(number, spec).or_else(|_| format::number(number, "")).unwrap_or_default()
}

/// A positive width pads on the left, a negative one on the right.
pub fn padded(text: String, width: i32) -> String {
    let padding =
        " ".repeat((width.unsigned_abs().min(1 << 20) as usize).saturating_sub(text.chars().count()));
    if width > 0 { padding + &text } else { text + &padding }
}
