//! Arithmetic on values, by WGSL's rules. Unlike WGSL it mixes types, and vectors with scalars.

use warpscope_base::layout::Scalar;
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
    Ok(numbers(value)?.iter().any(|&it| it != 0.0))
}

fn numbers(value: &Value) -> Result<Vec<f64>, String> {
    let Value::Composite { parts, .. } = value else { return Ok(vec![number(value)?]) };
    Ok(parts.iter().map(|(_, part)| numbers(part)).collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn truth(holds: bool) -> Value {
    Value::Scalar(Scalar::Bool, holds.into())
}

/// `None` stands for a `double`, a `long` or an enum.
fn make(scalar: Option<Scalar>, number: f64) -> Value {
    match scalar {
        Some(scalar) => Value::Scalar(scalar, scalar.bits(number)),
        None => Value::Number { text: number.to_string(), number },
    }
}

fn scalar_of(value: &Value) -> Option<Scalar> {
    if let Value::Scalar(scalar, _) = value { Some(*scalar) } else { None }
}

/// Applies a rule for scalars to each pair of parts.
fn zip(left: &Value, right: &Value, rule: &dyn Fn(&Value, &Value) -> Computed) -> Computed {
    let ((Value::Composite { parts, total }, _) | (_, Value::Composite { parts, total })) = (left, right)
    else {
        return rule(left, right);
    };
    fn part(value: &Value, index: usize, count: usize) -> Result<&Value, &'static str> {
        match value {
            Value::Composite { parts, .. } if parts.len() == count => Ok(&parts[index].1),
            Value::Composite { .. } => Err("the two sides differ in size"),
            _ => Ok(value),
        }
    }
    let mut zipped = Vec::new();
    for (index, (name, _)) in parts.iter().enumerate() {
        zipped.push((
            name.clone(),
            zip(part(left, index, parts.len())?, part(right, index, parts.len())?, rule)?,
        ));
    }
    Ok(Value::Composite { parts: zipped, total: *total })
}

pub fn binary(operator: &str, left: &Value, right: &Value) -> Computed {
    zip(left, right, &|left, right| scalar_binary(operator, left, right))
}

fn scalar_binary(operator: &str, left: &Value, right: &Value) -> Computed {
    let (a, b) = (number(left)?, number(right)?);
    let rank = |scalar: &Scalar| {
        [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F16, Scalar::F32].iter().position(|it| it == scalar)
    };
    let scalar = match (scalar_of(left), scalar_of(right)) {
        (Some(left), Some(_)) if matches!(operator, "<<" | ">>") => Some(left),
        (Some(left), Some(right)) => [left, right].into_iter().max_by_key(rank),
        _ => None,
    };
    let comparison = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        "min" => return Ok(make(scalar, a.min(b))),
        "max" => return Ok(make(scalar, a.max(b))),
        _ => return arithmetic(operator, scalar, a, b),
    };
    Ok(truth(comparison))
}

fn arithmetic(operator: &str, scalar: Option<Scalar>, a: f64, b: f64) -> Computed {
    if let Some(scalar @ (Scalar::Bool | Scalar::I32 | Scalar::U32)) = scalar {
        let (a, b) = (a as i64, b as i64);
        let result = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" => a.checked_div(b).unwrap_or(a),
            "%" => a.checked_rem(b).unwrap_or(0),
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            "<<" => a << (b & 31),
            _ => a >> (b & 31),
        };
        let counts = scalar == Scalar::Bool && !matches!(operator, "&" | "|" | "^");
        return Ok(Value::Scalar(if counts { Scalar::I32 } else { scalar }, result as u32));
    }
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        _ => return Err(format!("`{operator}` needs 32-bit integers")),
    };
    Ok(make(scalar, result))
}

pub fn call(function: &str, arguments: &[Value]) -> Computed {
    let name = function.to_lowercase();
    let sum = |value: Value| numbers(&value).map(|parts| parts.iter().sum::<f64>());
    match (name.as_str(), arguments) {
        ("min" | "max", [left, right]) => binary(&name, left, right),
        ("dot", [left, right]) => Ok(make(Some(Scalar::F32), sum(binary("*", left, right)?)?)),
        ("length", [value]) => Ok(make(Some(Scalar::F32), sum(binary("*", value, value)?)?.sqrt())),
        ("any", [value]) => is_true(value).map(truth),
        ("all", [value]) => Ok(truth(numbers(value)?.iter().all(|&it| it != 0.0))),
        ("min" | "max" | "dot", _) => Err(format!("`{function}` takes two arguments")),
        (_, [value]) => zip(value, value, &|value, _| scalar_call(&name, value)),
        _ if FUNCTIONS.contains(&name.as_str()) => Err(format!("`{function}` takes one argument")),
        _ => Err(unknown(function)),
    }
}

fn scalar_call(function: &str, value: &Value) -> Computed {
    let (x, scalar) = (number(value)?, scalar_of(value));
    let is_integer = matches!(scalar, Some(Scalar::I32 | Scalar::U32));
    let convert = |to| if is_integer { Value::Scalar(to, x as i64 as u32) } else { make(Some(to), x) };
    Ok(match function {
        "-" if is_integer => return arithmetic("-", scalar, 0.0, x),
        "-" => make(scalar, -x),
        "~" => return arithmetic("^", scalar, x, -1.0),
        "!" => truth(x == 0.0),
        "abs" => make(scalar, x.abs()),
        "floor" => make(scalar, x.floor()),
        "ceil" => make(scalar, x.ceil()),
        "sqrt" => make(scalar.map(|_| Scalar::F32), x.sqrt()),
        "isnan" => truth(x.is_nan()),
        "isinf" => truth(x.is_infinite()),
        "f32" | "float" => make(Some(Scalar::F32), x),
        "i32" | "int" => convert(Scalar::I32),
        "u32" | "uint" => convert(Scalar::U32),
        "bool" => truth(x != 0.0),
        _ => return Err(unknown(function)),
    })
}

fn unknown(function: &str) -> String {
    format!("a watch cannot call `{function}`; {}", suggest(function, FUNCTIONS))
}
