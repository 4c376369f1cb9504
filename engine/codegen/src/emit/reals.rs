//! Operations on reals that .NET defines to the bit, and WGSL loosely or not at all. They work on the bits, since a
//! GPU's compiler may assume that there is no NaN.

use warpscope_script::ir::{BinaryOp, Scalar, Type};

use super::Emitter;
use crate::module::{Form, Section};
use crate::text::OWN_NAME;
use crate::value::{Value, Volatility};

/// How WGSL spells the bits of one width of real.
struct Width {
    real: &'static str,
    bits: &'static str,
    all_but_sign: &'static str,
    infinity: &'static str,
}

impl Width {
    fn of(ty: &Type) -> Self {
        if ty.is_wide() {
            Self {
                real: "f64",
                bits: "u64",
                all_but_sign: "0x7ffffffffffffffflu",
                infinity: "0x7ff0000000000000lu",
            }
        } else {
            Self { real: "f32", bits: "u32", all_but_sign: "0x7fffffffu", infinity: "0x7f800000u" }
        }
    }
}

impl Emitter<'_, '_> {
    fn helper(&mut self, name: &str, text: &str, values: &[Value]) -> Value {
        Value::call(&self.module.declare(Section::Functions, name, text), values)
    }

    pub(super) fn real_from_bits(&mut self, ty: &Type, literal: String) -> Value {
        let Width { real, bits, .. } = Width::of(ty);
        let text = format!(
            "// WGSL has no constant infinity or NaN.\nfn {OWN_NAME}(bits: {bits}) -> {real} {{\nreturn bitcast<{real}>(bits);\n}}"
        );
        let name = format!("{}_from_bits", self.program.type_name(ty));
        self.helper(&name, &text, &[Value::name(literal, Volatility::Stable)])
    }

    /// The type of the bits of a real or a vector, and a mask in that type.
    fn mask(&mut self, ty: &Type, mask: &str) -> (String, Value) {
        let size = ty.shape().map_or(1, |(_, size)| size);
        let scalar = if ty.is_wide() { Scalar::Ulong } else { Scalar::Uint };
        let bits = self.module.type_text(&Type::numbers(scalar, size), Form::Plain);
        let mask = Value::name(format!("{bits}({mask})"), Volatility::Constant);
        (bits, mask)
    }

    /// Its bits without the sign.
    fn magnitude(&mut self, value: &[Value], ty: &Type) -> Value {
        let (bits, all_but_sign) = self.mask(ty, Width::of(ty).all_but_sign);
        Value::binary(BinaryOp::And, &Value::call(&format!("bitcast<{bits}>"), value), &all_but_sign)
    }

    pub(super) fn compare_with_infinity(&mut self, op: BinaryOp, value: &[Value], ty: &Type) -> Value {
        let (_, infinity) = self.mask(ty, Width::of(ty).infinity);
        Value::binary(op, &self.magnitude(value, ty), &infinity)
    }

    pub(super) fn copy_sign(&mut self, operands: &[Value], ty: &Type) -> Value {
        let [size, sign] = [0, 1].map(|index| [self.opaque(operands[index].clone())]);
        let (bits, all_but_sign) = self.mask(ty, Width::of(ty).all_but_sign);
        let sign = Value::binary(
            BinaryOp::And,
            &Value::call(&format!("bitcast<{bits}>"), &sign),
            &all_but_sign.unary("~"),
        );
        let signed = Value::binary(BinaryOp::Or, &self.magnitude(&size, ty), &sign);
        Value::call(&format!("bitcast<{}>", self.module.type_text(ty, Form::Plain)), &[signed])
    }

    pub(super) fn exact_remainder(&mut self, operands: &[Value]) -> Value {
        let text = format!(
            "// C#'s `%` is exact. This divides the significands, eight bits at a time.\n\
             fn {OWN_NAME}(x: f32, y: f32) -> f32 {{\n\
             let sizes = bitcast<vec2u>(vec2f(x, y)) & vec2u(0x7fffffffu);\n\
             let exponents = max(sizes >> vec2u(23u), vec2u(1u));\n\
             let significands = sizes - ((exponents - 1u) << vec2u(23u));\n\
             let divisor = max(significands.y, 1u);\n\
             var rest = significands.x % divisor;\n\
             for (var left = i32(exponents.x - exponents.y); left > 0; left -= 8) {{\n\
             rest = (rest << u32(min(left, 8))) % divisor;\n}}\n\
             let shift = min(countLeadingZeros(rest) - 8u, exponents.y - 1u);\n\
             var size = select(((exponents.y - 1u - shift) << 23u) + (rest << shift), 0u, rest == 0u);\n\
             size = select(size, sizes.x, sizes.x < sizes.y);\n\
             let is_nan = sizes.y == 0u || sizes.x >= 0x7f800000u || sizes.y > 0x7f800000u;\n\
             return bitcast<f32>(select(size | (bitcast<u32>(x) & 0x80000000u), 0xffc00000u, is_nan));\n}}"
        );
        self.helper("remainder", &text, operands)
    }

    /// `function` is `min` or `max`.
    pub(super) fn strict(&mut self, function: &str, operands: &[Value], ty: &Type) -> Value {
        let Width { real, bits, all_but_sign, infinity } = Width::of(ty);
        let of_equals = if function == "min" { '|' } else { '&' };
        let text = format!(
            "// As in .NET, a NaN wins, and -0 is below 0.\n\
             fn {OWN_NAME}(x: {real}, y: {real}) -> {real} {{\n\
             let x_bits = bitcast<{bits}>(x);\nlet y_bits = bitcast<{bits}>(y);\n\
             var chosen = select(bitcast<{bits}>({function}(x, y)), x_bits {of_equals} y_bits, x == y);\n\
             chosen = select(chosen, y_bits, (y_bits & {all_but_sign}) > {infinity});\n\
             return bitcast<{real}>(select(chosen, x_bits, (x_bits & {all_but_sign}) > {infinity}));\n}}"
        );
        self.helper(&format!("strict_{function}"), &text, operands)
    }

    pub(super) fn wide_integer_from(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        let (greatest, beyond) = match to.shape() {
            Some((Scalar::Long, _)) => (format!("{}li", i64::MAX), "0x1p63"),
            _ => (format!("{}lu", u64::MAX), "0x1p64"),
        };
        let [from, to] = [from, to].map(|ty| self.module.type_text(ty, Form::Plain));
        let text = format!(
            "// As in .NET, it saturates at the greatest integer. WGSL stops at the real below that.\n\
             fn {OWN_NAME}(x: {from}) -> {to} {{\nreturn select({to}(x), {to}({greatest}), x >= {from}({beyond}));\n}}"
        );
        self.helper("saturated", &text, &[value])
    }

    pub(super) fn round_to_half(&mut self, operand: &[Value]) -> Value {
        let text = format!(
            "// To the nearest, and ties to even. WGSL's own conversions may round either way.\n\
             fn {OWN_NAME}(x: f32) -> f32 {{\n\
             let size = bitcast<u32>(x) & 0x7fffffffu;\n\
             let normal = (size + 0xfffu + ((size >> 13u) & 1u)) & 0xffffe000u;\n\
             let subnormal = round(bitcast<f32>(min(size, 0x38800000u)) * 0x1p24f) * 0x1p-24f;\n\
             var rounded = select(normal, bitcast<u32>(subnormal), size < 0x38800000u);\n\
             rounded = select(rounded, max(size, 0x7f800000u), size >= 0x477ff000u);\n\
             return bitcast<f32>(rounded | (bitcast<u32>(x) & 0x80000000u));\n}}"
        );
        self.helper("round_to_half", &text, operand)
    }

    /// Of a `double`.
    pub(super) fn wide_log10(&mut self, operand: &[Value]) -> Value {
        let text = format!(
            "// The power of two is taken out and added exactly, so that a power of ten gives a whole number.\n\
             fn {OWN_NAME}(x: f64) -> f64 {{\n\
             let is_ordinary = x > 0.0lf && x <= 1.7976931348623157e308lf;\n\
             let twos = trunc(log2(select(1.0lf, x, is_ordinary)));\n\
             let rest = log(ldexp(x, -i32(twos))) * 0.4342944819032518lf;\n\
             return (twos * 3.694239077158931e-13lf + rest) + twos * 0.30102999566361177lf;\n}}"
        );
        self.helper("log10", &text, operand)
    }
}
