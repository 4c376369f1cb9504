//! Puts into words a number that did not fit, or that real GPUs disagree about.

pub mod pitfalls;

use warpscope_base::invariant;
use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::{Holder, NumberFault, Operation, Pitfall};
use warpscope_base::words;

use crate::faults::float;

/// A finding lists so many operands, and of more only the largest.
const MOST_SHOWN: usize = 3;

/// What the thread did, to follow its name; and the advice.
pub(crate) fn describe(fault: &NumberFault) -> (String, String) {
    match fault {
        NumberFault::Infinite { operation, result } => (
            format!(
                "overflows {}: `{}` of {}",
                type_name(*result),
                operation.name,
                listed(operation, &operation.operands)
            ),
            infinity_advice(operation.name, *result),
        ),
        NumberFault::OutOfRange { operation, holder, range } => {
            let value = listed(operation, &operation.operands);
            let holds = format!("{} to {}", float(*range.start()), float(*range.end()));
            out_of_range(operation, *holder, &value, &holds)
        }
        NumberFault::Wrapped { operation, operands, result, scalar } => {
            wrapped(operation, operands, *result, *scalar)
        }
        NumberFault::Unportable { operation, pitfall } => unportable(operation, *pitfall),
    }
}

/// In words that fit any language.
fn type_name(scalar: Scalar) -> String {
    let kind = match scalar {
        Scalar::F16 | Scalar::F32 | Scalar::F64 => "float",
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => "signed integer",
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 | Scalar::Bool => "unsigned integer",
    };
    format!("a {}-bit {kind}", 8 * scalar.size())
}

fn listed(operation: &Operation, numbers: &[f64]) -> String {
    let text = |&number: &f64| match operation.scalar {
        Scalar::F16 | Scalar::F32 => float(words::printing_alike(number as f32)),
        _ => float(number),
    };
    match numbers.iter().max_by(|one, other| one.abs().total_cmp(&other.abs())) {
        Some(largest) if numbers.len() > MOST_SHOWN => format!("numbers as large as {}", text(largest)),
        _ => words::list(&numbers.iter().map(text).collect::<Vec<_>>()),
    }
}

fn infinity_advice(operation: &str, result: Scalar) -> String {
    let most = match result {
        Scalar::F16 => "65504",
        Scalar::F64 => "about 1.8e308",
        _ => "about 3.4e38",
    };
    let cure = match operation {
        "exp" | "exp2" => "subtract the largest argument first, as a softmax does, or clamp the argument",
        "f16" | "f32" => "scale or clamp the value first, or keep it in the wider type",
        _ if result == Scalar::F16 => "work in `f32`, and convert only the result",
        _ => "scale the numbers down first, or clamp them",
    };
    format!(
        "it holds at most {most}, and beyond that any GPU may give an infinity or any other value: {cure}"
    )
}

fn out_of_range(operation: &Operation, holder: Holder, value: &str, holds: &str) -> (String, String) {
    match holder {
        Holder::Scalar(to) => {
            let effect = if operation.scalar.is_float() {
                "every GPU gives the nearest end of that range instead"
            } else {
                "every GPU keeps only the bits, which then stand for another number"
            };
            let cure = if operation.operands.iter().all(|&operand| operand < 0.0)
                && to.number(to.bits(-1.0)) == 0.0
            {
                "convert to a signed integer, or clamp it first if 0 is meant"
            } else {
                "scale it down, or clamp it first"
            };
            (
                format!("converts {value} to {}, which holds {holds}", type_name(to)),
                format!("{effect}: {cure}"),
            )
        }
        Holder::Field => (
            format!("gives {value} to `{}`, whose result holds {holds}", operation.name),
            "on every GPU the value is lost: scale it into that range, or clamp it first if that is meant"
                .into(),
        ),
        Holder::Texel(format) => (
            format!("stores {value} in a channel of `{}`, which holds {holds}", format.name()),
            "on every GPU the value is lost: use a wider format, or clamp it first if that is meant".into(),
        ),
    }
}

fn wrapped(operation: &str, operands: &[i128], result: i128, scalar: Scalar) -> (String, String) {
    let what = match operands {
        [left, right] if matches!(operation, "+" | "-" | "*") => format!("{left} {operation} {right}"),
        [old, added] if operation == "atomicSub" => format!("`{operation}` of {old} and {}", -added),
        [old, added] => format!("`{operation}` of {old} and {added}"),
        _ => format!("`{operation}` of numbers that add up to {}", operands.iter().sum::<i128>()),
    };
    let is_unsigned = matches!(scalar, Scalar::U32 | Scalar::U64);
    let cure = match operation {
        "-" if is_unsigned => "subtract the smaller from the larger, or convert both to a signed type first",
        "*" => "divide or take the remainder before multiplying, or work in floats or in two words",
        _ => "use a smaller scale, test against the limit first, or carry into a second word",
    };
    (
        format!("overflows {}: {what} gives {result}", type_name(scalar)),
        format!("it wraps on every GPU, with no error: {cure}"),
    )
}

fn unportable(operation: &Operation, pitfall: Pitfall) -> (String, String) {
    let Some(row) = pitfalls::TABLE.iter().find(|row| row.pitfall == pitfall) else {
        invariant::broken("every pitfall has a row");
        return Default::default();
    };
    let shown = match pitfall {
        Pitfall::SelfComparison => 1,
        // Its third is what the sum is by algebra.
        Pitfall::Compensation => 2,
        _ => MOST_SHOWN,
    };
    let operands = listed(operation, &operation.operands[..shown.min(operation.operands.len())]);
    let deed = row.deed.replace("{operation}", operation.name).replace("{operands}", &operands);
    let source = row.sources.first().map(|(_, address)| format!(" ({address})")).unwrap_or_default();
    (deed, format!("{}{source}: {}", row.effect, row.cure))
}
