//! Bit functions of 64-bit integers, out of shifts and 32-bit ones. naga panics on some and gets others wrong, and
//! Vulkan has none.

use warpscope_wgsl_typed::ir::{Builtin, Scalar, Type};

use super::writer::Writer;

const FIELD: &str = "let start = min(offset, 64u); let width = min(count, 64u - start);";

impl Writer<'_> {
    /// The name of a function to call in the built-in's place, where it needs one.
    pub fn wide_bit_function(&mut self, builtin: Builtin, ty: &Type) -> Option<String> {
        let key = (builtin, ty.to_string());
        if let Some(name) = self.declared.wide_bit_functions.get(&key) {
            return Some(name.clone());
        }
        let (parameters, body) = definition(builtin, ty)?;
        let name = self.fresh_name(builtin.name());
        self.declare(format!("fn {name}(value: {ty}{parameters}) -> {ty} {{ {body} }}"));
        self.declared.wide_bit_functions.insert(key, name.clone());
        Some(name)
    }
}

/// The parameters after `value`, and the body.
fn definition(builtin: Builtin, ty: &Type) -> Option<(String, String)> {
    let scalar = ty.scalar().filter(|scalar| matches!(scalar, Scalar::I64 | Scalar::U64))?;
    let [words, wide] =
        [Scalar::U32, Scalar::U64].map(|scalar| Type::vector(scalar, ty.part_count().unwrap_or(1)));
    let of_halves = |whole: &str, result: String| {
        let halves = format!("let low = {words}({whole}); let high = {words}(({whole}) >> {words}(32u));");
        (String::new(), format!("{halves} return {result};"))
    };
    let leading_zeros =
        format!("{ty}(countLeadingZeros(high) + countLeadingZeros(low) * (countLeadingZeros(high) / 32u))");
    let trailing_zeros =
        format!("{ty}(countTrailingZeros(low) + countTrailingZeros(high) * (countTrailingZeros(low) / 32u))");

    Some(match builtin {
        Builtin::CountOneBits => of_halves("value", format!("{ty}(countOneBits(low) + countOneBits(high))")),
        Builtin::CountLeadingZeros => of_halves("value", leading_zeros),
        Builtin::CountTrailingZeros => of_halves("value", trailing_zeros),
        Builtin::FirstTrailingBit => {
            of_halves("value", format!("select({trailing_zeros}, ~value, value == {ty}(0))"))
        }
        // With no such bit, the difference wraps to all ones.
        Builtin::FirstLeadingBit => {
            let without_sign = format!("value ^ (value >> {words}(63u))");
            let searched = if scalar == Scalar::I64 { &without_sign } else { "value" };
            of_halves(searched, format!("{ty}(63) - {leading_zeros}"))
        }
        Builtin::ReverseBits => of_halves(
            "value",
            format!("{ty}(({wide}(reverseBits(low)) << {words}(32u)) | {wide}(reverseBits(high)))"),
        ),
        Builtin::ExtractBits => (
            ", offset: u32, count: u32".into(),
            format!(
                "{FIELD} if width == 0u {{ return value ^ value; }} \
                 return (value << {words}(64u - start - width)) >> {words}(64u - width);"
            ),
        ),
        Builtin::InsertBits => (
            format!(", field: {ty}, offset: u32, count: u32"),
            format!(
                "{FIELD} if width == 0u {{ return value; }} \
                 let mask = bitcast<{ty}>({wide}(({}lu >> (64u - width)) << start)); \
                 return (value & ~mask) | ((field << {words}(start)) & mask);",
                u64::MAX
            ),
        ),
        _ => return None,
    })
}
