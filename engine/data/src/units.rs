//! Units of measure: conversion between any two of one kind, and each one's counterpart in the other system.
//!
//! A unit is a product of known symbols, such as `kg/m³` or `W/(m·K)`. Any other text is only a label.

mod tables;

use self::tables::{CELSIUS, COUNTERPARTS, Dimensions, FAHRENHEIT, METRIC, OTHERS, PREFIXES};
use crate::number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum System {
    /// Each unit as the program gives it.
    #[default]
    AsWritten,
    Si,
    Us,
}

#[derive(Clone, Copy)]
struct Unit {
    dimensions: Dimensions,
    size: f64,
    /// What its zero is in SI. Only a lone temperature has one: within a product, a degree is a difference.
    zero: f64,
}

fn symbol(name: &str) -> Option<Unit> {
    // Letter case tells `mm` from `Mm`, so it is ignored only where no prefix can be meant.
    find_symbol(|spelling| spelling == name)
        .or_else(|| prefixed_symbol(name))
        .or_else(|| find_symbol(|spelling| spelling.len() > 1 && spelling.eq_ignore_ascii_case(name)))
}

fn find_symbol(matches: impl Fn(&str) -> bool) -> Option<Unit> {
    let &(spellings, dimensions, size) =
        METRIC.iter().chain(OTHERS).find(|(spellings, ..)| spellings.split(' ').any(&matches))?;
    let zero = match spellings {
        CELSIUS => 273.15,
        FAHRENHEIT => 459.67 * size,
        _ => 0.0,
    };
    Some(Unit { dimensions, size, zero })
}

fn prefixed_symbol(name: &str) -> Option<Unit> {
    let (rest, factor) =
        PREFIXES.iter().find_map(|&(prefix, factor)| Some((name.strip_prefix(prefix)?, factor)))?;
    let &(_, dimensions, size) =
        METRIC.iter().find(|(spellings, ..)| spellings.split(' ').next() == Some(rest))?;
    Some(Unit { dimensions, size: size * factor, zero: 0.0 })
}

fn is_symbol_char(character: char) -> bool {
    !character.is_numeric() && !" */·⋅()^-⁻".contains(character)
}

/// The symbol that some text starts with, and the rest.
fn split_symbol(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_symbol_char(character)).unwrap_or(text.len()))
}

/// The power of up to two characters that some text starts with, as `2` or `^-1`, and the rest. With none it is 1.
fn split_power(text: &str) -> (i32, &str) {
    let text = text.strip_prefix('^').unwrap_or(text);
    for length in [2, 1] {
        if let Some((digits, rest)) = text.split_at_checked(length)
            && let Ok(power) = digits.parse()
        {
            return (power, rest);
        }
    }
    (1, text)
}

fn parse(text: &str) -> Option<Unit> {
    if let Some(unit) = symbol(text.trim()) {
        return Some(unit);
    }

    let text = text.replace('²', "2").replace('³', "3").replace('¹', "1").replace('⁻', "-");
    let mut rest = text.strip_prefix('1').unwrap_or(&text);
    let mut unit = Unit { dimensions: [0; 6], size: 1.0, zero: 0.0 };
    // All that follows a slash divides, as engineers write `W/m·K`.
    let mut sign = 1;
    // The sign that stood before the open bracket.
    let mut bracket_sign = 1;
    while let Some(next) = rest.chars().next() {
        if !is_symbol_char(next) {
            match next {
                '/' => sign = -1,
                '(' => {
                    bracket_sign = sign;
                    sign = 1;
                }
                ')' => bracket_sign = 1,
                ' ' | '*' | '·' | '⋅' | '-' => {}
                _ => return None,
            }
            rest = &rest[next.len_utf8()..];
            continue;
        }

        let (name, after_name) = split_symbol(rest);
        let (power, after_power) = split_power(after_name);
        let power = power * sign * bracket_sign;
        let factor = symbol(name)?;
        unit.size *= factor.size.powi(power);
        for (total, own) in unit.dimensions.iter_mut().zip(factor.dimensions) {
            *total = total.saturating_add(own * power);
        }
        rest = after_power;
    }
    if unit.dimensions == [0; 6] { None } else { Some(unit) }
}

pub(crate) fn is_unit(text: &str) -> bool {
    parse(text).is_some()
}

/// A value in one unit, in another. Twelve digits are kept, which drops the noise of the factors.
pub fn convert(value: f64, from: &str, to: &str) -> Result<f64, String> {
    if from == to {
        return Ok(value);
    }
    let shown = number::excerpt(from);
    match (parse(from), parse(to)) {
        (Some(from), Some(to)) if from.dimensions == to.dimensions => {
            let shift = from.zero - to.zero;
            let scaled = value * from.size + shift;
            // What is left when two nearly equal numbers cancel is noise: 32 °F is 0 °C.
            let converted = if scaled.abs() < shift.abs() * 1e-12 { 0.0 } else { scaled / to.size };
            Ok(format!("{converted:.11e}").parse().unwrap_or(converted))
        }
        (None, Some(_)) => Err(format!("`{shown}` is not a known unit; this value is in {to}")),
        _ => Err(format!("`{shown}` cannot be converted to {to}")),
    }
}

/// The unit in which a system shows what is written in `unit`.
pub fn shown_in(unit: &str, system: System) -> String {
    let counterpart = |name: &str| {
        COUNTERPARTS.iter().find_map(|&(si, us)| match system {
            System::Us => (si == name).then_some(us),
            System::Si => (us == name).then_some(si),
            System::AsWritten => None,
        })
    };
    if let Some(whole) = counterpart(unit) {
        return whole.into();
    }

    let mut shown = String::new();
    let mut rest = unit;
    while let Some(start) = rest.find(is_symbol_char) {
        let (name, after) = split_symbol(&rest[start..]);
        shown += &rest[..start];
        shown += counterpart(name).unwrap_or(name);
        rest = after;
    }
    shown += rest;
    if convert(1.0, unit, &shown).is_ok() { shown } else { unit.into() }
}

/// A value in `unit`, in the unit that a system shows for it. One in a unit that is not known stays as it is.
pub fn shown_value(number: f64, unit: &str, system: System) -> f64 {
    convert(number, unit, &shown_in(unit, system)).unwrap_or(number)
}

/// "speed (m/s)".
pub fn with_unit(label: &str, unit: &str, system: System) -> String {
    if unit.is_empty() { label.into() } else { format!("{label} ({})", shown_in(unit, system)) }
}

/// What was typed into a box that shows `shown`, in the unit `wanted`: `2`, or `2 in`.
pub fn parse_quantity(text: &str, shown: &str, wanted: &str, shows_thousands: bool) -> Result<f64, String> {
    let text = text.trim();
    let (digits, unit) = match text.strip_suffix(shown) {
        Some(digits) if !shown.is_empty() && number::read(digits).is_some() => (digits, shown),
        _ if wanted.is_empty() => (text, ""),
        _ => text.split_at(number_length(text).unwrap_or(text.len())),
    };

    let unit = unit.trim();
    // More digits are no unit, so it is the number that is wrong.
    if unit.starts_with(|first: char| first.is_ascii_digit() || ".,".contains(first)) {
        return number::parse(text, shows_thousands);
    }
    let value = number::parse(digits, shows_thousands)?;
    convert(value, if unit.is_empty() { shown } else { unit }, wanted)
}

/// Of the longest number that some text starts with. A letter before a unit is no part of it: `2ft` is not `2f` and `t`.
fn number_length(text: &str) -> Option<usize> {
    let ends: Vec<usize> =
        text.char_indices().map(|(at, character)| at + character.len_utf8()).take(100).collect();
    ends.into_iter().rfind(|&end| {
        let start = &text[..end];
        number::read(start).is_some() && (end == text.len() || !start.ends_with(char::is_alphabetic))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_units_convert() {
        for (text, unit, expected) in [
            ("2 in", "mm", 50.8),
            ("2ft", "m", 0.6096),
            ("2\"", "mm", 50.8),
            ("1,5 cm", "mm", 15.0),
            ("1e3 um", "mm", 1.0),
            ("12", "mm", 12.0),
            ("32 °F", "°C", 0.0),
            ("212F", "K", 373.15),
            ("36 km/h", "m/s", 10.0),
            ("1 g/cm^3", "kg/m³", 1000.0),
            ("1 W/cm·K", "W/(m·K)", 100.0),
            ("2 min", "s", 120.0),
            ("50%", "%", 50.0),
            ("640 px", "px", 640.0),
        ] {
            assert_eq!(parse_quantity(text, unit, unit, false), Ok(expected), "{text}");
        }
        assert_eq!(parse_quantity("2", "in", "mm", false), Ok(50.8));
    }

    #[test]
    fn a_wrong_unit_is_named() {
        let problem = |text| parse_quantity(text, "mm", "mm", false).unwrap_err();
        assert_eq!(problem("2 kg"), "`kg` cannot be converted to mm");
        assert_eq!(problem("2 cubits"), "`cubits` is not a known unit; this value is in mm");
        assert_eq!(problem("1.2.3"), "`1.2.3` is not a number");
        assert!(problem("1,234 in").contains("1234 or 1.234"));
    }

    #[test]
    fn systems_swap_each_symbol() {
        for (unit, system, expected) in [
            ("mm²/s", System::Us, "in²/s"),
            ("W/(m·K)", System::Us, "BTU/h/(ft·°F)"),
            ("lb/ft^3", System::Si, "kg/m^3"),
            ("km/h", System::Us, "mph"),
            ("frames/m", System::Us, "frames/m"),
            ("in", System::AsWritten, "in"),
        ] {
            assert_eq!(shown_in(unit, system), expected);
        }
        let conductivity = convert(1.0, "W/(m·K)", "BTU/h/(ft·°F)").unwrap();
        assert!((conductivity - 0.577_789).abs() < 1e-6);
    }
}
