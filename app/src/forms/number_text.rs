//! A number as the text of its box and back, in its format and in the chosen system of units.

use serde_json::Value as Json;
use warpscope_data::number::{MAX_EXACT, read_large_integer};
use warpscope_data::units::parse_quantity;
use warpscope_protocol::panel::NumberStyle;

use super::units::{self, shown_unit};

/// How far, relative to its size, the rounding of a converted number can move it.
const CONVERTED_ERROR: f64 = 1e-5;

/// As the box shows it, without the unit.
pub fn spell(style: &NumberStyle, number: f64) -> String {
    style.spell(number, units::system())
}

pub fn to_json(style: &NumberStyle, number: f64) -> Json {
    if style.is_whole && number >= 0.0 {
        (number as u64).into()
    } else if style.is_whole {
        (number as i64).into()
    } else if style.is_single {
        // Through its shortest text, so that the launch holds 0.1 and not 0.10000000149011612.
        (number as f32).to_string().parse().unwrap_or(number).into()
    } else {
        number.into()
    }
}

/// An integer that a float would round. JSON may hold it as a string.
pub fn large_integer(style: &NumberStyle, value: &Json) -> Option<i128> {
    let integer = value.as_str().map_or_else(|| value.as_number()?.as_i128(), read_large_integer)?;
    (style.is_whole && (integer as f64).abs() >= MAX_EXACT).then_some(integer)
}

/// With every digit, or why it is refused.
pub fn large_integer_to_json(style: &NumberStyle, integer: i128) -> Result<Json, String> {
    let [least, most] = style.limits;
    let most = if most > i64::MAX as f64 { i128::from(most as u64) } else { i128::from(most as i64) };
    let least = least as i128;
    match serde_json::Number::from_i128(integer) {
        Some(number) if (least..=most).contains(&integer) => Ok(Json::Number(number)),
        _ => Err(format!("`{integer}` must be from {least} to {most}")),
    }
}

/// The value of what was typed, or why it is refused.
pub fn parse(style: &NumberStyle, typed: &str) -> Result<Json, String> {
    let typed = typed.trim();
    let is_plain_integer = style.is_whole && style.unit.is_empty() && style.format.is_empty();
    if is_plain_integer
        && let Some(integer) = typed.parse().ok().or_else(|| read_large_integer(typed))
        && (integer as f64).abs() >= MAX_EXACT
    {
        return large_integer_to_json(style, integer);
    }

    let shown = shown_unit(&style.unit);
    // It shows what the format puts around the digits, and whether it groups them.
    let sample = spell(style, 1_111_111.0);
    let text = without_format(typed, &style.format, &sample);
    let mut number = parse_quantity(&text, &shown, &style.unit, sample.contains(','))?;

    if shown != style.unit {
        // A limit in another unit is shown rounded, and what is shown must be accepted.
        let is_near = |limit: &f64| (number - limit).abs() <= limit.abs() * CONVERTED_ERROR;
        if let Some(limit) = style.limits.into_iter().find(is_near) {
            number = limit;
        }
        if style.is_whole {
            number = number.round();
        }
    }

    let with_unit = |number| format!("{} {shown}", spell(style, number)).trim_end().to_owned();
    style.check(number, &with_unit).map_err(|problem| format!("`{typed}` {problem}"))?;
    Ok(to_json(style, number))
}

/// Text that was typed as the format would show it, as a plain number or quantity.
fn without_format(typed: &str, format: &str, sample: &str) -> String {
    let is_hexadecimal = format.starts_with(['X', 'x']);
    let is_binary = format.starts_with(['B', 'b']) && format[1..].bytes().all(|byte| byte.is_ascii_digit());
    // As in `0,,M`, whose suffix says how large the number is.
    let is_scaled = format.contains(",,");
    if is_hexadecimal {
        return format!("0x{}", typed.trim_start_matches("0x"));
    }
    if is_binary {
        return format!("0b{}", typed.trim_start_matches("0b"));
    }
    if is_scaled {
        return typed.to_owned();
    }

    let mut around_digits = sample.split(|character: char| character.is_ascii_digit()).map(str::trim);
    let prefix = around_digits.next().unwrap_or("");
    let suffix = around_digits.next_back().unwrap_or("");
    let bare = typed.trim_start_matches(prefix).trim_end_matches(suffix);
    if suffix == "%" { format!("{bare}%") } else { bare.to_owned() }
}
