//! Values as C# prints them.

use warpscope_dotnet::Number;
use warpscope_script::ir::{Program, Scalar, Type};

use crate::layout::{read_wide, row_stride};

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
            return list(Type::Vector(Scalar::Float, size), rows, row_stride(size) as usize);
        }
        Type::BOOL => return if words[0] == 0 { "False" } else { "True" }.into(),
        Type::Enum(id) => match program[id].name_of(words[0] as i32) {
            Some(name) if ["", "G", "g", "F", "f"].contains(&spec) => return name.into(),
            _ => Number::Int(words[0] as i32),
        },
        Type::INT => Number::Int(words[0] as i32),
        Type::UINT => Number::Unsigned(words[0].into()),
        Type::FLOAT => Number::Single(f32::from_bits(words[0])),
        Type::LONG => Number::Long(read_wide(words) as i64),
        Type::DOUBLE => Number::Double(f64::from_bits(read_wide(words))),
        Type::Scalar(Scalar::Ulong) => Number::Unsigned(read_wide(words)),
        _ => return program.type_name(ty),
    };
    // A format that does not suit its number still shows the number.
    warpscope_dotnet::number(number, spec)
        .or_else(|_| warpscope_dotnet::number(number, ""))
        .unwrap_or_default()
}
