//! Arithmetic on values, with a kernel's results: see [`warpscope_base::scalar`]. Unlike WGSL it mixes types, and
//! vectors with scalars.
//!
//! Integers travel as `i128` and floats as `f64`, which hold every one exactly. A type of `None` stands for a
//! script's `double`, `long` or enum, which are all worked as doubles.

use std::cmp::Ordering;

use warpscope_base::layout::Scalar;
use warpscope_base::scalar;
use warpscope_base::value::Value;
use warpscope_base::words::suggest;

const FUNCTIONS: [&str; 22] = [
    "abs", "min", "max", "floor", "ceil", "sqrt", "length", "dot", "isnan", "isinf", "any", "all", "f32",
    "i32", "u32", "f64", "i64", "u64", "float", "int", "uint", "bool",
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
    Value::Scalar(Scalar::F32, number.to_bits().into())
}

/// The nearest value of a type.
fn of_type(ty: Option<Scalar>, number: f64) -> Value {
    match ty {
        Some(ty) => Value::Scalar(ty, ty.bits(number)),
        None => Value::Number { text: number.to_string(), number },
    }
}

/// Of an integer or a `bool`.
fn integer(value: &Value) -> Option<i128> {
    if let Value::Scalar(ty, bits) = value { ty.integer(*bits) } else { None }
}

fn type_of(value: &Value) -> Option<Scalar> {
    match value {
        // As in C#, small integers are widened before any arithmetic.
        Value::Scalar(Scalar::U8 | Scalar::I8 | Scalar::U16 | Scalar::I16, _) => Some(Scalar::I32),
        Value::Scalar(ty, _) => Some(*ty),
        _ => None,
    }
}

/// Of two types that meet, the one that ranks higher is the result's.
fn rank(ty: &Scalar) -> u8 {
    match ty {
        Scalar::Bool | Scalar::U8 | Scalar::I8 | Scalar::U16 | Scalar::I16 => 0,
        Scalar::I32 => 1,
        Scalar::U32 => 2,
        Scalar::I64 => 3,
        Scalar::U64 => 4,
        Scalar::F16 => 5,
        Scalar::F32 => 6,
        Scalar::F64 => 7,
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

    let ((Value::Composite { parts, total, .. }, _) | (_, Value::Composite { parts, total, .. })) =
        (left, right)
    else {
        return rule(left, right);
    };
    let mut zipped = Vec::new();
    for (index, (name, _)) in parts.iter().enumerate() {
        let left = part(left, index, parts.len())?;
        let right = part(right, index, parts.len())?;
        zipped.push((name.clone(), zip(left, right, rule)?));
    }
    Ok(Value::Composite { parts: zipped, total: *total, home: None })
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
    let integers = integer(left).zip(integer(right));
    let order = match integers {
        Some((left, right)) => Some(left.cmp(&right)),
        None => a.partial_cmp(&b),
    };
    if let Some(holds) = compare(operator, order) {
        return Ok(truth(holds));
    }

    let result = match (ty, integers) {
        (Some(ty), Some((left, right))) => integer_binary(operator, ty, left, right),
        // Choosing rounds nothing, so doubles give a float's own answer.
        _ if operator == "min" => Some(of_type(ty, scalar::double::min(a, b))),
        _ if operator == "max" => Some(of_type(ty, scalar::double::max(a, b))),
        (Some(Scalar::F16 | Scalar::F32), _) => {
            on_floats(operator, a as f32, b as f32).map(|result| of_type(ty, result.into()))
        }
        _ => on_doubles(operator, a, b).map(|result| of_type(ty, result)),
    };
    result.ok_or_else(|| format!("`{operator}` needs integers"))
}

/// `None` if the operator is no comparison. A NaN has no order.
fn compare(operator: &str, order: Option<Ordering>) -> Option<bool> {
    Some(match operator {
        "==" => order.is_some_and(Ordering::is_eq),
        "!=" => order.is_none_or(Ordering::is_ne),
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        ">=" => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

/// A signed and an unsigned operand each keep their value, and the result wraps.
fn integer_binary(operator: &str, ty: Scalar, a: i128, b: i128) -> Option<Value> {
    let shift = b & i128::from(ty.size() * 8 - 1);
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(a),
        "%" => a.checked_rem(b).unwrap_or(0),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << shift,
        ">>" => a >> shift,
        "min" => a.min(b),
        "max" => a.max(b),
        _ => return None,
    };
    // Adding `bool`s counts them.
    let counts = ty == Scalar::Bool && !matches!(operator, "&" | "|" | "^" | "min" | "max");
    let ty = if counts { Scalar::I32 } else { ty };
    Some(Value::Scalar(ty, ty.wrap(result)))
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
        ("dot", [left, right]) => dot(left, right),
        ("length", [value]) => scalar_call("sqrt", &dot(value, value)?),
        ("any", [value]) => is_true(value).map(truth),
        ("all", [value]) => Ok(truth(numbers(value)?.iter().all(|&number| number != 0.0))),
        ("min" | "max" | "dot", _) => Err(format!("`{function}` takes two arguments")),
        (_, [value]) => zip(value, value, &|part, _| scalar_call(&name, part)),
        _ if FUNCTIONS.contains(&name.as_str()) => Err(format!("`{function}` takes one argument")),
        _ => Err(unknown(function)),
    }
}

/// Rounds after each addition, as a kernel does. It is an `f32`, unless the products have 64 bits.
fn dot(left: &Value, right: &Value) -> Computed {
    let products = binary("*", left, right)?;
    if let Value::Composite { parts, .. } = &products
        && let [(_, first), rest @ ..] = &parts[..]
        && type_of(first).is_some_and(Scalar::is_wide)
    {
        return rest.iter().try_fold(first.clone(), |sum, (_, product)| binary("+", &sum, product));
    }
    Ok(float(numbers(&products)?.into_iter().map(|product| product as f32).sum()))
}

fn scalar_call(function: &str, value: &Value) -> Computed {
    let x = number(value)?;
    let ty = type_of(value);
    let is_integer = ty.is_some_and(Scalar::is_integer);
    let small = |number: i128| {
        let ty = ty.filter(|ty| ty.is_integer()).unwrap_or(Scalar::I32);
        Value::Scalar(ty, ty.wrap(number))
    };
    Ok(match function {
        // By an operator, which wraps: the least `i32` is its own negative.
        "-" if is_integer => return scalar_binary("-", &small(0), value),
        "abs" if is_integer && x < 0.0 => return scalar_binary("-", &small(0), value),
        "abs" | "floor" | "ceil" if is_integer => value.clone(),
        "-" => of_type(ty, -x),
        "~" if ty == Some(Scalar::Bool) => truth(x == 0.0),
        "~" => return scalar_binary("^", value, &small(-1)),
        "!" => truth(x == 0.0),
        "abs" => of_type(ty, x.abs()),
        "floor" => of_type(ty, x.floor()),
        "ceil" => of_type(ty, x.ceil()),
        "sqrt" if matches!(ty, None | Some(Scalar::F64)) => of_type(ty, x.sqrt()),
        "sqrt" => float((x as f32).sqrt()),
        "isnan" => truth(x.is_nan()),
        "isinf" => truth(x.is_infinite()),
        // Not through a double, which would round twice.
        "f32" | "float" => float(integer(value).map_or(x as f32, |integer| integer as f32)),
        "f64" => of_type(Some(Scalar::F64), x),
        "i32" | "int" => to_integer(value, x, Scalar::I32),
        "u32" | "uint" => to_integer(value, x, Scalar::U32),
        "i64" => to_integer(value, x, Scalar::I64),
        "u64" => to_integer(value, x, Scalar::U64),
        "bool" => truth(x != 0.0),
        _ => return Err(unknown(function)),
    })
}

/// An integer wraps, and a real saturates.
fn to_integer(value: &Value, number: f64, to: Scalar) -> Value {
    if let Some(integer) = integer(value) {
        return Value::Scalar(to, to.wrap(integer));
    }
    let is_single = matches!(type_of(value), Some(Scalar::F16 | Scalar::F32));
    let bits = match (is_single, to) {
        (true, Scalar::I32) => to.wrap(scalar::f32_to_i32(number as f32).into()),
        (true, Scalar::U32) => scalar::f32_to_u32(number as f32).into(),
        (true, Scalar::I64) => scalar::wide::f32_to_i64(number as f32) as u64,
        (true, Scalar::U64) => scalar::wide::f32_to_u64(number as f32),
        (false, Scalar::I64) => scalar::wide::f64_to_i64(number) as u64,
        (false, Scalar::U64) => scalar::wide::f64_to_u64(number),
        _ => to.bits(number),
    };
    Value::Scalar(to, bits)
}

fn unknown(function: &str) -> String {
    format!("a watch cannot call `{function}`; {}", suggest(function, FUNCTIONS))
}
