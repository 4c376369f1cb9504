//! Guesses a kernel's parameters from their names.

use serde_json::{Value as Json, json};
use warpscope_base::json;
use warpscope_base::layout::{Scalar, Type};

/// The most that a count is taken to be.
const MOST_ELEMENTS: u64 = 1 << 20;

pub(super) fn element_count(extent: [u32; 3]) -> u64 {
    extent.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()).min(MOST_ELEMENTS))
}

/// A parameter's value, from its name: zeros would make most kernels return at their guard.
pub(super) fn guess_value(ty: &Type, name: &str, extent: [u32; 3]) -> Json {
    match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => guess_number(*scalar, name, None, extent),
        Type::Vector { scalar, size } => {
            (0..*size as usize).map(|axis| guess_number(*scalar, name, Some(axis), extent)).collect()
        }
        Type::Matrix { columns, rows, .. } => {
            let identity_column = |column| (0..*rows).map(|row| u32::from(row == column)).collect::<Json>();
            (0..*columns).map(identity_column).collect()
        }
        Type::Array { element, count: Some(count), .. } => {
            vec![guess_value(element, name, extent); *count as usize].into()
        }
        Type::Array { element, count: None, .. } => {
            let zero = json::decode(element, &[]);
            vec![zero; element_count(extent) as usize].into()
        }
        Type::Struct(structure) => {
            let members = structure.members.iter();
            members
                .map(|member| (member.name.clone(), guess_value(&member.ty, &member.name, extent)))
                .collect()
        }
        Type::Enum(_) => json!(0),
    }
}

/// Sets to 0 the numbers whose names may as well stand for a position as for an amount.
pub(super) fn zero_positions(name: &str, value: &mut Json) {
    let name = name.to_lowercase();
    let is_position =
        ["base", "index", "idx", "axis", "layer", "level"].iter().any(|part| name.contains(part));
    match value {
        Json::Object(members) => members.iter_mut().for_each(|(name, member)| zero_positions(name, member)),
        Json::Number(_) if is_position || name == "dim" => *value = json!(0),
        _ => {}
    }
}

/// `axis` is for a component of a vector. The first rule that fits wins.
fn guess_number(scalar: Scalar, name: &str, axis: Option<usize>, extent: [u32; 3]) -> Json {
    let name = name.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is = |names: &[&str]| names.contains(&name.as_str());
    let is_float = scalar.is_float();

    let whole = match axis {
        _ if has(&["offset", "start", "first", "seed", "pad", "origin", "flip", "frame"]) => 0,
        Some(axis) if has(&["size", "dim", "res", "grid", "shape", "extent", "viewport"]) => {
            *extent.get(axis).unwrap_or(&1)
        }
        _ if has(&["width", "col"]) && !has(&["color", "colour"]) || is(&["w", "nx"]) => extent[0],
        _ if has(&["height", "row"]) || is(&["h", "ny", "m"]) => extent[1],
        _ if has(&["depth"]) || is(&["nz"]) => extent[2],
        _ if is_float && (has(&["delta"]) || is(&["dt"])) => return json!(0.01),
        _ if is_float => 1,
        _ if has(&["iter", "step", "bounce", "sample", "radius", "filter", "kernel"]) => 4,
        _ if is(&["n", "k", "size"]) || has(&["dim"]) => extent[0],
        _ if has(&["count", "num", "len", "size", "total", "elem", "item"]) => element_count(extent) as u32,
        _ => 1,
    };
    // An f16 holds every whole number only up to 2048.
    json!(if scalar == Scalar::F16 { whole.min(2048) } else { whole })
}
