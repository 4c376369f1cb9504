//! Values as C# prints them.

use warpscope_dotnet::Number;
use warpscope_script::ir::{Enum, Program, Scalar, Small, Type};

use crate::layout::{read_wide, row_stride, scalar_words};

/// A scalar, an enum, a vector or a matrix.
pub fn numbers(program: &Program, ty: &Type, words: &[u32], spec: &str) -> String {
    let list = |part: Type, count: u8, stride: usize| {
        let parts =
            (0..count.into()).map(|index: usize| numbers(program, &part, &words[index * stride..], spec));
        format!("({})", parts.collect::<Vec<_>>().join(", "))
    };
    let number = match *ty {
        Type::Small(Small::Half) => Number::Single(shortest_half(f32::from_bits(words[0]))),
        Type::Enum(id) if program[id].is_char() => return String::from_utf16_lossy(&[words[0] as u16]),
        Type::Small(small) => return numbers(program, &Type::Scalar(small.carrier()), words, spec),
        Type::Vector(scalar, size) => return list(Type::Scalar(scalar), size, scalar_words(scalar) as usize),
        Type::Matrix(rows, size) => {
            return list(Type::Vector(Scalar::Float, size), rows, row_stride(size) as usize);
        }
        Type::BOOL => return if words[0] == 0 { "False" } else { "True" }.into(),
        Type::Enum(id) => match member_names(&program[id], words[0] as i32) {
            Some(names) if ["", "G", "g", "F", "f"].contains(&spec) => return names,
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

/// The member with this value; or for flags, those that make it up.
fn member_names(declared: &Enum, value: i32) -> Option<String> {
    if let Some(name) = declared.name_of(value) {
        return Some(name.into());
    }
    let mut members: Vec<_> =
        declared.variants.iter().filter(|(_, bits)| declared.is_flags && *bits != 0).collect();
    members.sort_by_key(|(_, bits)| *bits as u32);
    let mut rest = value;
    let mut names = Vec::new();
    for (name, bits) in members.into_iter().rev() {
        if rest & bits == *bits {
            rest &= !bits;
            names.insert(0, name.as_str());
        }
    }
    (rest == 0 && value != 0).then(|| names.join(", "))
}

/// The `float` with the fewest digits that rounds to this `half`.
fn shortest_half(half: f32) -> f32 {
    let mut candidates = (0..5).filter_map(|decimals| format!("{half:.decimals$e}").parse().ok());
    candidates.find(|candidate| warpscope_base::scalar::quantize_to_f16(*candidate) == half).unwrap_or(half)
}
