//! Mathematical built-ins, and those that WGSL lacks or defines more narrowly than C#.

use warpscope_base::layout::COMPONENTS;
use warpscope_script::ir::{BinaryOp, Expr, Math, Scalar, Type};

use super::Emitter;
use super::expression::splatted;

use crate::module::{Form, Section};
use crate::text::OWN_NAME;
use crate::value::Value;

/// How WGSL spells an operation.
enum Spelling {
    /// Its built-in of the same meaning and arguments.
    Builtin(&'static str),
    /// Its built-in, which `write` calls with some care.
    Guarded(&'static str, Write),
    /// WGSL has none.
    Composed(Write),
}

/// From the operands and the type of the first; for a `Bitcast`, that of the result.
type Write = fn(&mut Emitter, Vec<Value>, &Type) -> Value;

fn spelling(math: Math) -> Spelling {
    use Spelling::{Builtin, Composed, Guarded};
    match math {
        Math::Abs => Builtin("abs"),
        Math::Min => Builtin("min"),
        Math::Max => Builtin("max"),
        Math::Sign => Builtin("sign"),
        Math::Dot => Builtin("dot"),
        Math::Sqrt => Builtin("sqrt"),
        Math::InverseSqrt => Builtin("inverseSqrt"),
        Math::Exp => Builtin("exp"),
        Math::Exp2 => Builtin("exp2"),
        Math::Log => Builtin("log"),
        Math::Log2 => Builtin("log2"),
        Math::Sin => Builtin("sin"),
        Math::Cos => Builtin("cos"),
        Math::Tan => Builtin("tan"),
        Math::Asin => Builtin("asin"),
        Math::Acos => Builtin("acos"),
        Math::Atan => Builtin("atan"),
        Math::Atan2 => Builtin("atan2"),
        Math::Sinh => Builtin("sinh"),
        Math::Cosh => Builtin("cosh"),
        Math::Asinh => Builtin("asinh"),
        Math::Acosh => Builtin("acosh"),
        Math::Atanh => Builtin("atanh"),
        Math::Floor => Builtin("floor"),
        Math::Ceil => Builtin("ceil"),
        Math::Round => Builtin("round"),
        Math::Trunc => Builtin("trunc"),
        Math::Fract => Builtin("fract"),
        Math::Saturate => Builtin("saturate"),
        Math::Mix => Builtin("mix"),
        Math::Step => Builtin("step"),
        Math::Fma | Math::FusedMultiplyAdd => Builtin("fma"),
        Math::Length => Builtin("length"),
        Math::Distance => Builtin("distance"),
        Math::Normalize => Builtin("normalize"),
        Math::Cross => Builtin("cross"),
        Math::Reflect => Builtin("reflect"),
        Math::Refract => Builtin("refract"),
        Math::All => Builtin("all"),
        Math::Any => Builtin("any"),
        Math::Select => Builtin("select"),
        Math::CountOneBits => Builtin("countOneBits"),
        Math::CountLeadingZeros => Builtin("countLeadingZeros"),
        Math::CountTrailingZeros => Builtin("countTrailingZeros"),
        Math::FirstLeadingBit => Builtin("firstLeadingBit"),
        Math::FirstTrailingBit => Builtin("firstTrailingBit"),
        Math::ReverseBits => Builtin("reverseBits"),
        Math::Transpose => Builtin("transpose"),
        Math::Determinant => Builtin("determinant"),
        Math::Clamp => Guarded("clamp", clamp),
        Math::Smoothstep => Guarded("smoothstep", smoothstep),
        Math::Pow => Guarded("pow", pow),
        Math::Tanh => Guarded("tanh", tanh),
        Math::Log10 => Composed(log10),
        Math::CopySign => Composed(|emitter, values, ty| emitter.copy_sign(&values, ty)),
        Math::StrictMin => Composed(|emitter, values, ty| emitter.strict("min", &values, ty)),
        Math::StrictMax => Composed(|emitter, values, ty| emitter.strict("max", &values, ty)),
        Math::RoundToHalf => Composed(|emitter, values, _| emitter.round_to_half(&values)),
        Math::Fmod => Composed(|emitter, values, _| {
            Value::binary(
                BinaryOp::Remainder,
                &values[0],
                &emitter.right_operand(BinaryOp::Remainder, values[1].clone()),
            )
        }),
        Math::IsNan => {
            Composed(|emitter, values, ty| emitter.compare_with_infinity(BinaryOp::Greater, &values, ty))
        }
        Math::IsInfinite => {
            Composed(|emitter, values, ty| emitter.compare_with_infinity(BinaryOp::Equal, &values, ty))
        }
        Math::Bitcast => Composed(bitcast),
        // A script's rows are WGSL's columns.
        Math::Mul => Composed(|_, values, _| Value::binary(BinaryOp::Multiply, &values[1], &values[0])),
    }
}

/// The built-in of WGSL that stands for an operation, if there is one.
pub fn wgsl_name(math: Math) -> Option<&'static str> {
    match spelling(math) {
        Spelling::Builtin(name) | Spelling::Guarded(name, _) => Some(name),
        Spelling::Composed(_) => None,
    }
}

fn are_known_to_ascend(low: &Value, high: &Value) -> bool {
    matches!((low.known, high.known), (Some(low), Some(high)) if low < high)
}

/// With bounds the wrong way round, WGSL's `clamp` is refused or differs between devices.
fn clamp(emitter: &mut Emitter, mut values: Vec<Value>, _: &Type) -> Value {
    if are_known_to_ascend(&values[1], &values[2]) {
        return Value::call("clamp", &values);
    }
    emitter.unfoldable(&mut values[..2]);
    Value::call("min", &[Value::call("max", &values[..2]), values[2].clone()])
}

/// WGSL refuses constant edges that do not ascend.
fn smoothstep(emitter: &mut Emitter, mut values: Vec<Value>, _: &Type) -> Value {
    if !are_known_to_ascend(&values[0], &values[1]) {
        emitter.unfoldable(&mut values[..2]);
    }
    Value::call("smoothstep", &values)
}

fn pow(emitter: &mut Emitter, values: Vec<Value>, ty: &Type) -> Value {
    let has_positive_base = values[0].known.is_some_and(|base| base > 0.0);
    if has_positive_base || ty.is_wide() {
        Value::call("pow", &values)
    } else {
        Value::call(&emitter.power(ty), &values)
    }
}

fn tanh(emitter: &mut Emitter, values: Vec<Value>, ty: &Type) -> Value {
    if ty.is_wide() { Value::call("tanh", &values) } else { Value::call(&emitter.bounded_tanh(ty), &values) }
}

fn log10(emitter: &mut Emitter, mut values: Vec<Value>, ty: &Type) -> Value {
    match *ty {
        Type::DOUBLE => return emitter.wide_log10(&values),
        Type::Vector(Scalar::Double, size) => {
            emitter.pin_all(vec![&mut values[0]]);
            let parts: Vec<Value> = COMPONENTS[..size.into()]
                .iter()
                .map(|axis| emitter.wide_log10(&[values[0].dot(axis)]))
                .collect();
            return Value::call(&emitter.module.type_text(ty, Form::Plain), &parts);
        }
        _ => {}
    }
    let factor = Value::constant(std::f32::consts::LOG10_2.to_string(), std::f64::consts::LOG10_2);
    Value::binary(BinaryOp::Multiply, &Value::call("log2", &values), &factor)
}

fn bitcast(emitter: &mut Emitter, values: Vec<Value>, ty: &Type) -> Value {
    Value::call(&format!("bitcast<{}>", emitter.module.type_text(ty, Form::Plain)), &values)
}

impl Emitter<'_, '_> {
    pub(super) fn math(&mut self, math: Math, arguments: &[Expr], ty: &Type) -> Value {
        let mut values = match arguments {
            // WGSL's `mix` takes one share for all the components.
            [from, to, share] if math == Math::Mix => {
                self.values([from, to, splatted(share).unwrap_or(share)])
            }
            _ => self.values(arguments),
        };
        self.unfoldable(&mut values);
        let given = &arguments[0].ty;
        match spelling(math) {
            // WGSL counts the bits of a 64-bit number in 64 bits.
            Spelling::Builtin(name) if given.is_wide() && !ty.is_wide() => {
                Value::call(&self.module.type_text(ty, Form::Plain), &[Value::call(name, &values)])
            }
            Spelling::Builtin(name) => Value::call(name, &values),
            Spelling::Guarded(_, write) | Spelling::Composed(write) => {
                write(self, values, if math == Math::Bitcast { ty } else { given })
            }
        }
    }

    fn bounded_tanh(&mut self, ty: &Type) -> String {
        let ty = self.module.type_text(ty, Form::Plain);
        let text = format!(
            "// Metal's `tanh` gives NaN above about 44. From 15 on it is 1 anyway.\n\
             fn {OWN_NAME}(x: {ty}) -> {ty} {{\n\
             return tanh(select(x, clamp(x, {ty}(-15), {ty}(15)), abs(x) > {ty}(15)));\n}}"
        );
        self.module.declare(Section::Functions, "bounded_tanh", &text)
    }

    /// CPU code's twin of this is `scalar::script_pow`. It does not branch on the base, which would count as a use of a
    /// suspect one.
    fn power(&mut self, ty: &Type) -> String {
        let text = format!(
            "// As in C#, a negative base may have a whole exponent, and anything to the power of 0 is 1.\n\
             fn {OWN_NAME}(x: f32, y: f32) -> f32 {{\n\
             if y == 0.0 {{ return 1.0; }}\n\
             if y == 1.0 {{ return x; }}\n\
             if y == 2.0 {{ return x * x; }}\n\
             let flips = x < 0.0 && y == floor(y);\n\
             let size = pow(select(x, -x, flips), y);\n\
             let is_odd = y * 0.5 != floor(y * 0.5);\n\
             return select(select(size, -size, flips && is_odd), x, x == 0.0 && y > 0.0);\n}}"
        );
        let power = self.module.declare(Section::Functions, "power", &text);
        let Type::Vector(_, size) = *ty else { return power };
        let parts: Vec<String> =
            COMPONENTS[..size.into()].iter().map(|axis| format!("{power}(x.{axis}, y.{axis})")).collect();
        let ty = format!("vec{size}f");
        let text =
            format!("fn {OWN_NAME}(x: {ty}, y: {ty}) -> {ty} {{\nreturn {ty}({});\n}}", parts.join(", "));
        self.module.declare(Section::Functions, &format!("power{size}"), &text)
    }
}
