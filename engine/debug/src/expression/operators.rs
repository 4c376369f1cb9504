//! Arithmetic on values, with a kernel's results: see [`warpscope_base::scalar`]. Unlike WGSL it mixes types, and
//! vectors with scalars.
//!
//! Numbers travel as `f64`, which holds every 32-bit value exactly. A type of `None` stands for a `double`, a `long`
//! or an enum, which are all worked as doubles.

use warpscope_base::layout::Scalar;
use warpscope_base::scalar;
use warpscope_base::value::Value;
use warpscope_base::words::suggest;

const FUNCTIONS: [&str; 19] = [
    "abs", "min", "max", "floor", "ceil", "sqrt", "length", "dot", "isnan", "isinf", "any", "all", "f32",
    "i32", "u32", "float", "int", "uint", "bool",
];

type Computed = Result<Value, String>;

pub fn number(value: &Value) -> Result<f64, String> {
    value.number().ok_or_else(|| format!("`{value}` is not a single number"))
}

/// A composite is true if any part is, so that `isnan(position)` can be a condition.
pub fn is_true(value: &Value) -> Result<bool, String> {
    Ok(numbers(value)?.iter().any(|&number| number != 0.0))
}

/// Every scalar inside a value.
fn numbers(value: &Value) -> Result<Vec<f64>, String> {
    let Value::Composite { parts, .. } = value else { return Ok(vec![number(value)?]) };
    let mut all = Vec::new();
    for (_, part) in parts {
        all.extend(numbers(part)?);
    }
    Ok(all)
}

pub fn truth(holds: bool) -> Value {
    Value::Scalar(Scalar::Bool, holds.into())
}

fn float(number: f32) -> Value {
    Value::Scalar(Scalar::F32, number.to_bits())
}

/// The nearest value of a type.
fn of_type(ty: Option<Scalar>, number: f64) -> Value {
    match ty {
        Some(ty) => Value::Scalar(ty, ty.bits(number)),
        None => Value::Number { text: number.to_string(), number },
    }
}

fn type_of(value: &Value) -> Option<Scalar> {
    if let Value::Scalar(ty, _) = value { Some(*ty) } else { None }
}

/// Of two types that meet, the one that ranks higher is the result's.
fn rank(ty: &Scalar) -> u8 {
    match ty {
        Scalar::Bool => 0,
        Scalar::I32 => 1,
        Scalar::U32 => 2,
        Scalar::F16 => 3,
        Scalar::F32 => 4,
    }
}

/// Applies a rule for scalars to each pair of parts. A scalar pairs with every part of a composite.
fn zip(left: &Value, right: &Value, rule: &dyn Fn(&Value, &Value) -> Computed) -> Computed {
    fn part(value: &Value, index: usize, count: usize) -> Result<&Value, &'static str> {
        match value {
            Value::Composite { parts, .. } if parts.len() == count => Ok(&parts[index].1),
            Value::Composite { .. } => Err("the two sides differ in size"),
            _ => Ok(value),
        }
    }

    let ((Value::Composite { parts, total }, _) | (_, Value::Composite { parts, total })) = (left, right)
    else {
        return rule(left, right);
    };
    let mut zipped = Vec::new();
    for (index, (name, _)) in parts.iter().enumerate() {
        let left = part(left, index, parts.len())?;
        let right = part(right, index, parts.len())?;
        zipped.push((name.clone(), zip(left, right, rule)?));
    }
    Ok(Value::Composite { parts: zipped, total: *total })
}

/// `operator` is C's symbol, `min` or `max`.
pub fn binary(operator: &str, left: &Value, right: &Value) -> Computed {
    zip(left, right, &|left, right| scalar_binary(operator, left, right))
}

fn scalar_binary(operator: &str, left: &Value, right: &Value) -> Computed {
    let (a, b) = (number(left)?, number(right)?);
    let ty = match (type_of(left), type_of(right)) {
        (Some(left), Some(_)) if matches!(operator, "<<" | ">>") => Some(left),
        (Some(left), Some(right)) => Some(std::cmp::max_by_key(left, right, rank)),
        _ => None,
    };
    let holds = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        // Choosing rounds nothing, so doubles give a float's own answer.
        "min" => return Ok(of_type(ty, scalar::double::min(a, b))),
        "max" => return Ok(of_type(ty, scalar::double::max(a, b))),
        _ => return arithmetic(operator, ty, a, b),
    };
    Ok(truth(holds))
}

fn arithmetic(operator: &str, ty: Option<Scalar>, a: f64, b: f64) -> Computed {
    let result = match ty {
        Some(ty @ (Scalar::Bool | Scalar::I32 | Scalar::U32)) => {
            // Adding `bool`s counts them.
            let counts = ty == Scalar::Bool && !matches!(operator, "&" | "|" | "^");
            let ty = if counts { Scalar::I32 } else { ty };
            on_integers(operator, a as i64, b as i64).map(|result| Value::Scalar(ty, result as u32))
        }
        Some(Scalar::F16 | Scalar::F32) => {
            on_floats(operator, a as f32, b as f32).map(|result| of_type(ty, result.into()))
        }
        None => on_doubles(operator, a, b).map(|result| of_type(ty, result)),
    };
    result.ok_or_else(|| format!("`{operator}` needs 32-bit integers"))
}

/// In 64 bits, so that a signed and an unsigned operand each keep their value. The caller wraps the result.
fn on_integers(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => scalar::divide_i64(a, b),
        "%" => scalar::remainder_i64(a, b),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b & 31),
        ">>" => a >> (b & 31),
        _ => return None,
    })
}

fn on_floats(operator: &str, a: f32, b: f32) -> Option<f32> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => scalar::remainder_f32(a, b),
        _ => return None,
    })
}

fn on_doubles(operator: &str, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => scalar::double::remainder(a, b),
        _ => return None,
    })
}

/// `function` is one of [`FUNCTIONS`] in any case of letters, or a unary operator's symbol.
pub fn call(function: &str, arguments: &[Value]) -> Computed {
    let name = function.to_lowercase();
    match (name.as_str(), arguments) {
        ("min" | "max", [left, right]) => binary(&name, left, right),
        ("dot", [left, right]) => Ok(float(dot(left, right)?)),
        ("length", [value]) => Ok(float(dot(value, value)?.sqrt())),
        ("any", [value]) => is_true(value).map(truth),
        ("all", [value]) => Ok(truth(numbers(value)?.iter().all(|&number| number != 0.0))),
        ("min" | "max" | "dot", _) => Err(format!("`{function}` takes two arguments")),
        (_, [value]) => zip(value, value, &|part, _| scalar_call(&name, part)),
        _ if FUNCTIONS.contains(&name.as_str()) => Err(format!("`{function}` takes one argument")),
        _ => Err(unknown(function)),
    }
}

/// Rounds after each addition, as a kernel does.
fn dot(left: &Value, right: &Value) -> Result<f32, String> {
    let products = numbers(&binary("*", left, right)?)?;
    Ok(products.into_iter().map(|product| product as f32).sum())
}

fn scalar_call(function: &str, value: &Value) -> Computed {
    let x = number(value)?;
    let ty = type_of(value);
    let is_integer = matches!(ty, Some(Scalar::I32 | Scalar::U32));
    Ok(match function {
        // Through `arithmetic`, which wraps: the least `i32` is its own negative.
        "-" if is_integer => return arithmetic("-", ty, 0.0, x),
        "abs" if is_integer && x < 0.0 => return arithmetic("-", ty, 0.0, x),
        "-" => of_type(ty, -x),
        "~" => return arithmetic("^", ty, x, -1.0),
        "!" => truth(x == 0.0),
        "abs" => of_type(ty, x.abs()),
        "floor" => of_type(ty, x.floor()),
        "ceil" => of_type(ty, x.ceil()),
        "sqrt" if ty.is_some() => float((x as f32).sqrt()),
        "sqrt" => of_type(None, x.sqrt()),
        "isnan" => truth(x.is_nan()),
        "isinf" => truth(x.is_infinite()),
        "f32" | "float" => float(x as f32),
        "i32" | "int" => to_integer(x, ty, Scalar::I32),
        "u32" | "uint" => to_integer(x, ty, Scalar::U32),
        "bool" => truth(x != 0.0),
        _ => return Err(unknown(function)),
    })
}

/// An integer keeps its bits, and a real saturates.
fn to_integer(number: f64, from: Option<Scalar>, to: Scalar) -> Value {
    let bits = match from {
        Some(Scalar::Bool | Scalar::I32 | Scalar::U32) => number as i64 as u32,
        Some(Scalar::F16 | Scalar::F32) if to == Scalar::I32 => scalar::f32_to_i32(number as f32) as u32,
        Some(Scalar::F16 | Scalar::F32) => scalar::f32_to_u32(number as f32),
        None => to.bits(number),
    };
    Value::Scalar(to, bits)
}

fn unknown(function: &str) -> String {
    format!("a watch cannot call `{function}`; {}", suggest(function, FUNCTIONS))
}
