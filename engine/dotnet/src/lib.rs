//! .NET's number formats, standard (`F2`, `N0`, `X8`) and custom (`$#,##0.00;(0.00)`).
//!
//! The culture is fixed, so that a program prints the same everywhere: a decimal point, commas between
//! thousands, and `$`.

mod custom;
mod decimal;
mod standard;
mod value;

use crate::custom::custom;
use crate::standard::standard;
pub use crate::value::Number;

/// The most digits that a standard format may ask for.
const MAX_PRECISION: usize = 999;

/// Whether some number can be written in this format.
pub fn check(format: &str) -> Result<(), String> {
    number(Number::Int(0), format).map(drop)
}

/// What C#'s `value.ToString(format)` gives. An empty format is `ToString()`.
pub fn number(value: Number, format: &str) -> Result<String, String> {
    if let Some(float) = value.float().filter(|float| !float.is_finite()) {
        return Ok(float.to_string().replace("inf", "Infinity"));
    }
    match format.as_bytes() {
        [] => standard(value, 'G', None),
        [letter, digits @ ..] if letter.is_ascii_alphabetic() && digits.iter().all(u8::is_ascii_digit) => {
            // The digits are sound, so only too many of them can fail.
            let precision =
                if digits.is_empty() { None } else { Some(format[1..].parse().unwrap_or(usize::MAX)) };
            if precision > Some(MAX_PRECISION) {
                return Err(format!("the format `{format}` asks for more than {MAX_PRECISION} digits"));
            }
            standard(value, char::from(*letter), precision)
        }
        _ => Ok(custom(value, format)),
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Double, Int, Long, Single, Unsigned};
    use super::*;

    #[test]
    fn formats_follow_dotnet() {
        for (value, format, expected) in [
            (Single(0.1), "", "0.1"),
            (Single(0.0), "", "0"),
            (Single(20.0), "", "20"),
            (Single(16777216.0), "", "16777216"),
            (Double(1e21), "", "1E+21"),
            (Double(0.0001), "", "0.0001"),
            (Double(0.00001234), "", "1.234E-05"),
            (Long(i64::MIN), "", "-9223372036854775808"),
            (Unsigned(u64::MAX), "N0", "18,446,744,073,709,551,615"),
            (Double(f64::NEG_INFINITY), "F2", "-Infinity"),
            (Double(2.5), "F0", "2"),
            (Double(0.375), "F2", "0.38"),
            (Double(2.5), "0", "3"),
            (Double(1.005), "F2", "1.00"),
            (Double(0.006), "F2", "0.01"),
            (Double(0.0006), "F2", "0.00"),
            (Double(999.996), "N", "1,000.00"),
            (Double(-1234.5), "C", "-$1,234.50"),
            (Double(0.1234), "P1", "12.3%"),
            (Int(0), "P0", "0%"),
            (Double(12345.6789), "e2", "1.23e+004"),
            (Double(0.0), "E1", "0.0E+000"),
            (Double(12345.6789), "G3", "1.23E+04"),
            (Int(-42), "D5", "-00042"),
            (Int(1000), "D", "1000"),
            (Int(-1), "X", "FFFFFFFF"),
            (Int(5), "b8", "00000101"),
            (Single(1234.5), "$#,##0.00", "$1,234.50"),
            (Single(-3.0), "$#,##0.00", "-$3.00"),
            (Double(1.005), "0.00", "1.01"),
            (Double(0.5), "#.##", ".5"),
            (Double(12.0), "0.##", "12"),
            (Double(12.5), ".00", "12.50"),
            (Int(7), "000", "007"),
            (Int(1234567890), "#,##0,,' M'", "1,235 M"),
            (Int(1234567890), "(###) ###-####", "(123) 456-7890"),
            (Double(0.086), "0.0%", "8.6%"),
            (Double(86000.0), "0.###E+00", "8.6E+04"),
            (Double(0.00999), "0.0e0", "1.0e-2"),
            (Double(-5.0), "0.0;(0.0);nil", "(5.0)"),
            (Double(-0.01), "0.0;(0.0);nil", "nil"),
            (Int(5), "\\#0", "#5"),
        ] {
            assert_eq!(number(value, format).as_deref(), Ok(expected), "{value:?} as {format}");
        }
    }

    #[test]
    fn wrong_formats_are_refused_and_none_panics() {
        assert!(check("Q").is_err() && check("F99999999999999999999").is_err());
        assert!(number(Single(1.0), "X").is_err());
        let alphabet: Vec<char> = "0#.,;%‰Ee+-'\"\\ F2".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let format: String = (0..random.usize(..9)).filter_map(|_| random.choice(&alphabet)).collect();
            let value = Double(f64::from_bits(random.u64(..)));
            assert!(number(value, &format).is_ok() || format.starts_with(char::is_alphabetic));
        }
    }
}
