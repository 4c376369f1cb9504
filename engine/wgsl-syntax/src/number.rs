//! The value of a numeric literal.

use crate::ast::{Literal, Suffix};
use crate::{Diagnostic, TextRange};

/// Where one ends another, the longer comes first.
const SUFFIXES: [(&str, Suffix); 7] = [
    ("li", Suffix::I64),
    ("lu", Suffix::U64),
    ("lf", Suffix::F64),
    ("i", Suffix::I32),
    ("u", Suffix::U32),
    ("f", Suffix::F32),
    ("h", Suffix::F16),
];

/// The most that Tint reads in a hexadecimal float.
const BROWSER_SIGNIFICANT_BITS: usize = 65;

/// A literal, cut into its parts.
struct Parts<'a> {
    radix: u32,
    whole: &'a str,
    fraction: Option<&'a str>,
    /// With its sign.
    exponent: Option<&'a str>,
    suffix: Option<Suffix>,
    /// All that stands before the suffix.
    number: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let (radix, exponent_marks) = if hexadecimal.is_some() { (16, ['p', 'P']) } else { (10, ['e', 'E']) };
        let mut rest = hexadecimal.unwrap_or(text);
        let whole = take_digits(&mut rest, radix);

        let mut fraction = None;
        if let Some(after) = rest.strip_prefix('.') {
            rest = after;
            fraction = Some(take_digits(&mut rest, radix));
        }
        let mut exponent = None;
        if let Some(signed) = rest.strip_prefix(exponent_marks) {
            rest = signed.strip_prefix(['+', '-']).unwrap_or(signed);
            if take_digits(&mut rest, 10).is_empty() {
                return None;
            }
            exponent = Some(&signed[..signed.len() - rest.len()]);
        }
        let suffix = match rest {
            "" => None,
            _ => Some(SUFFIXES.iter().find(|(letters, _)| *letters == rest)?.1),
        };

        let parts =
            Self { radix, whole, fraction, exponent, suffix, number: &text[..text.len() - rest.len()] };
        let has_digits = !whole.is_empty() || fraction.is_some_and(|digits| !digits.is_empty());
        let suffix_fits = match suffix {
            None => true,
            Some(_) if parts.has_float_suffix() => radix == 10 || exponent.is_some(),
            Some(_) => parts.is_digits_alone(),
        };
        (has_digits && suffix_fits).then_some(parts)
    }

    fn digits(&self) -> impl Iterator<Item = u32> {
        let written = self.whole.chars().chain(self.fraction.unwrap_or("").chars());
        written.filter_map(|digit| digit.to_digit(self.radix))
    }

    fn is_digits_alone(&self) -> bool {
        self.fraction.is_none() && self.exponent.is_none()
    }

    fn has_float_suffix(&self) -> bool {
        matches!(self.suffix, Some(Suffix::F16 | Suffix::F32 | Suffix::F64))
    }
}

fn take_digits<'a>(rest: &mut &'a str, radix: u32) -> &'a str {
    let length = rest.find(|character: char| !character.is_digit(radix)).unwrap_or(rest.len());
    let (digits, after) = rest.split_at(length);
    *rest = after;
    digits
}

pub fn literal(text: &str, range: TextRange, refusals: &mut Vec<Diagnostic>) -> Result<Literal, Diagnostic> {
    let Some(parts) = Parts::of(text) else {
        return Err(Diagnostic::error(range, format!("`{text}` is not a number")).with_help(
            "WGSL writes numbers as `12`, `12u`, `12i`, `0xff`, `1.5`, `1e-3`, `1.5f`, `1.5h` or `0x1.8p3`",
        ));
    };
    if parts.radix == 10 && parts.is_digits_alone() && parts.whole.len() > 1 && parts.whole.starts_with('0') {
        return Err(Diagnostic::error(range, format!("`{text}` cannot start with a zero"))
            .with_help("WGSL has no octal numbers"));
    }
    let too_large = || Diagnostic::error(range, format!("`{text}` is too large for any type"));
    if parts.is_digits_alone() && !parts.has_float_suffix() {
        let value = u64::from_str_radix(parts.whole, parts.radix).map_err(|_| too_large())?;
        return Ok(Literal::Integer(value, parts.suffix));
    }

    let value = if parts.radix == 10 {
        parts.number.parse().map_err(|_| too_large())?
    } else {
        let binary = Binary::of(&parts);
        let inexact_type = match parts.suffix {
            Some(Suffix::F32) if !binary.is_exact(24, -149) => Some("f32"),
            Some(Suffix::F16) if !binary.is_exact(11, -24) => Some("f16"),
            _ => None,
        };
        refusals.extend(inexact_type.map(|name| {
            Diagnostic::refused(range, format!("`{text}` cannot be represented exactly as an `{name}`"))
                .with_help("a hexadecimal number with a suffix is never rounded: drop digits, or the suffix")
        }));
        if inexact_type.is_none() && significant_bits(&parts) > BROWSER_SIGNIFICANT_BITS {
            refusals
                .push(Diagnostic::refused(range, format!("`{text}` has more digits than any type holds")));
        }
        binary.nearest()
    };
    if value.is_finite() { Ok(Literal::Float(value, parts.suffix)) } else { Err(too_large()) }
}

/// From the first 1 of a hexadecimal number to its last.
fn significant_bits(parts: &Parts) -> usize {
    let bits: String = parts.digits().map(|digit| format!("{digit:04b}")).collect();
    bits.trim_matches('0').len()
}

/// `significand * 2^exponent`. Digits that do not fit set the lowest bit, which is enough to round well.
struct Binary {
    significand: u64,
    exponent: i64,
}

impl Binary {
    fn of(parts: &Parts) -> Self {
        // Beyond this, no count of digits in a text brings the value back into range.
        const HUGE: i64 = 1 << 40;
        let written = parts.exponent.unwrap_or("0");
        let beyond = if written.starts_with('-') { -HUGE } else { HUGE };
        let fraction = parts.fraction.unwrap_or("");
        let mut exponent = written.parse().unwrap_or(beyond).clamp(-HUGE, HUGE) - 4 * fraction.len() as i64;

        let mut significand = 0u64;
        for digit in parts.digits() {
            if significand >> 60 == 0 {
                significand = significand << 4 | u64::from(digit);
            } else {
                significand |= u64::from(digit != 0);
                exponent += 4;
            }
        }
        Self { significand, exponent }
    }

    /// In a format with so many significant bits, whose smallest number is `2^lowest`.
    fn is_exact(&self, bits: u32, lowest: i64) -> bool {
        if self.significand == 0 {
            return true;
        }
        let zeros = self.significand.trailing_zeros();
        self.significand.ilog2() - zeros < bits && self.exponent + i64::from(zeros) >= lowest
    }

    /// Ties go to the even one.
    fn nearest(&self) -> f64 {
        if self.significand == 0 {
            return 0.0;
        }
        let highest = self.exponent + i64::from(self.significand.ilog2());
        if highest > 1023 {
            return f64::INFINITY;
        }
        let lowest = (highest - 52).max(-1074);
        let significand = u128::from(self.significand);
        let kept = if lowest <= self.exponent {
            significand << (self.exponent - lowest)
        } else {
            let dropped = (lowest - self.exponent).min(100);
            let is_odd = significand >> dropped & 1;
            (significand + (1 << (dropped - 1)) - 1 + is_odd) >> dropped
        };
        // The leading bit, and a carry out of it, add to the exponent's field.
        f64::from_bits((((lowest + 1074) as u64) << 52) + kept as u64)
    }
}
