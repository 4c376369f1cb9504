//! Standard formats: a letter, and perhaps a precision.

use crate::value::Number;

pub fn standard(value: Number, letter: char, precision: Option<usize>) -> Result<String, String> {
    let exponent_letter = if letter.is_ascii_lowercase() { 'e' } else { 'E' };
    let shortest = value.shortest();
    let sign = if shortest.negative { "-" } else { "" };
    let decimals = precision.unwrap_or(2);
    let width = precision.unwrap_or(1);
    let exact = || {
        let mut digits = value.exact();
        digits.halves_go_to_even = value.float().is_some();
        digits
    };

    let magnitude = match (letter.to_ascii_uppercase(), value.bits()) {
        ('C', _) => format!("${}", exact().fixed(decimals, true)),
        ('E', _) => exact().scientific(precision.unwrap_or(6), exponent_letter, 3),
        ('F', _) => exact().fixed(decimals, false),
        ('N', _) => exact().fixed(decimals, true),
        ('P', _) => exact().times_ten_to(2).fixed(decimals, true) + "%",
        ('G', _) if precision > Some(0) => exact().general(width, exponent_letter),
        ('G' | 'R', _) => {
            // The digits that tell any two floats apart.
            let precision = value.sure_digits() + 2;
            shortest.general(precision, exponent_letter)
        }
        ('D', Some(_)) => shortest.whole(width.max(1)),
        ('B', Some(bits)) => return Ok(format!("{bits:0width$b}")),
        ('X', Some(bits)) if letter == 'x' => return Ok(format!("{bits:0width$x}")),
        ('X', Some(bits)) => return Ok(format!("{bits:0width$X}")),
        ('B' | 'D' | 'X', None) => return Err(format!("the format `{letter}` is for whole numbers only")),
        _ => {
            return Err(format!(
                "`{letter}` is no number format: use B, C, D, E, F, G, N, P, R or X, or a pattern such as `0.00`"
            ));
        }
    };
    Ok(format!("{sign}{magnitude}"))
}
