//! C's format strings, as `debugPrintf` takes them.

use std::iter::Peekable;
use std::str::Chars;

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::Scalar;

const MOST_DIGITS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    pub values: Vec<Placeholder>,
    /// The text after the last value.
    pub end: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    /// The text since the value before.
    pub before: String,
    pub specifier: Specifier,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Specifier {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// After `l` or `ll`: the value has 64 bits.
    is_long: bool,
    letter: char,
}

impl Format {
    /// From a string literal, with its quotes.
    pub fn parse(literal: &str) -> Result<Self, String> {
        let inside = literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let mut rest = inside.ok_or("this string does not end on its line")?.chars().peekable();
        let mut values = Vec::new();
        let mut text = String::new();
        while let Some(character) = rest.next() {
            match character {
                '\\' => text.extend(rest.next().map(unescape)),
                '%' if rest.next_if_eq(&'%').is_some() => text.push('%'),
                '%' => {
                    let specifier = Specifier::parse(&mut rest)?;
                    values.push(Placeholder { before: std::mem::take(&mut text), specifier });
                }
                _ => text.push(character),
            }
        }
        // Each call is a line of the log already.
        Ok(Self { values, end: text.trim_end_matches('\n').into() })
    }

    pub fn has_long_value(&self) -> bool {
        self.values.iter().any(|value| value.specifier.is_long)
    }

    /// How many words its values take.
    pub fn words(&self) -> usize {
        self.values.iter().map(|value| value.specifier.scalar().size() as usize / 4).sum()
    }

    pub fn fill(&self, words: &[u32]) -> String {
        let mut text = String::new();
        let mut offset = 0;
        for Placeholder { before, specifier } in &self.values {
            text += before;
            text += &specifier.show(specifier.scalar().load(words, offset));
            offset += specifier.scalar().size();
        }
        text + &self.end
    }
}

fn unescape(character: char) -> char {
    match character {
        'n' => '\n',
        't' => '\t',
        other => other,
    }
}

impl Specifier {
    /// From what follows a `%`.
    fn parse(rest: &mut Peekable<Chars>) -> Result<Self, String> {
        let mut take =
            |set: &str| std::iter::from_fn(|| rest.next_if(|next| set.contains(*next))).collect::<String>();
        // No digits mean 0, as in C.
        let number = |digits: String| digits.parse().unwrap_or(0).min(MOST_DIGITS);
        let flags = take("-+ 0#");
        let width = number(take("0123456789"));
        let precision = if take(".").is_empty() { None } else { Some(number(take("0123456789"))) };
        let is_long = !take("l").is_empty();
        match rest.next() {
            Some(letter) if "diuoxXeEfFgG".contains(letter) => {
                Ok(Self { flags, width, precision, is_long, letter })
            }
            _ => Err(
                "after `%` must come one of `d i u o x X e E f F g G %`; print a vector by its components"
                    .into(),
            ),
        }
    }

    pub fn scalar(&self) -> Scalar {
        match (self.letter, self.is_long) {
            ('d' | 'i', false) => Scalar::I32,
            ('d' | 'i', true) => Scalar::I64,
            ('u' | 'o' | 'x' | 'X', false) => Scalar::U32,
            ('u' | 'o' | 'x' | 'X', true) => Scalar::U64,
            (_, false) => Scalar::F32,
            (_, true) => Scalar::F64,
        }
    }

    fn show(&self, bits: u64) -> String {
        let has = |flag| self.flags.contains(flag);
        let number = self.scalar().number(bits);
        let size = number.abs();
        // A precision is the least digits of an integer, and the decimals of a float.
        let least = self.precision.unwrap_or(1);
        let precision = self.precision.unwrap_or(6);

        let digits = match self.letter.to_ascii_lowercase() {
            _ if !size.is_finite() => size.to_string().to_lowercase(),
            'o' => format!("{bits:0least$o}"),
            'x' => format!("{bits:0least$x}"),
            'f' => format!("{size:.precision$}"),
            'e' => Scientific::new(size, precision).text,
            'g' => shortest(size, precision.max(1)),
            _ => format!(
                "{:0least$}",
                self.scalar().integer(bits).or_broken("only an integer is left").unsigned_abs()
            ),
        };
        let sign = match self.letter {
            'x' | 'X' if has('#') => "0x",
            _ if number.is_sign_negative() && !number.is_nan() => "-",
            _ if has('+') => "+",
            _ if has(' ') => " ",
            _ => "",
        };

        let padding = self.width.saturating_sub(sign.len() + digits.len());
        let text = if has('-') {
            format!("{sign}{digits}{}", " ".repeat(padding))
        } else if has('0') && size.is_finite() {
            format!("{sign}{}{digits}", "0".repeat(padding))
        } else {
            format!("{}{sign}{digits}", " ".repeat(padding))
        };
        if self.letter.is_ascii_uppercase() { text.to_uppercase() } else { text }
    }
}

struct Scientific {
    /// `1.50e+03`.
    text: String,
    exponent: i32,
}

impl Scientific {
    /// `size` is finite.
    fn new(size: f64, precision: usize) -> Self {
        let in_rust = format!("{size:.precision$e}");
        let (mantissa, exponent) = in_rust.split_once('e').or_broken("`{:e}` writes an exponent");
        let exponent: i32 = exponent.parse().ok().or_broken("an exponent is a number");
        Self { text: format!("{mantissa}e{exponent:+03}"), exponent }
    }
}

/// `%g`: so many significant digits, without the zeros at their end.
fn shortest(size: f64, significant: usize) -> String {
    let Scientific { text: long, exponent } = Scientific::new(size, significant - 1);
    let is_plain = (-4..significant as i32).contains(&exponent);
    let text =
        if is_plain { format!("{size:.*}", (significant as i32 - 1 - exponent) as usize) } else { long };
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let digits =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{digits}{exponent}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_are_those_of_c() {
        let show = |format: &str, bits: u32| Format::parse(&format!("\"{format}\"")).unwrap().fill(&[bits]);
        assert_eq!(show("[%5d]%%\\n", -42i32 as u32), "[  -42]%");
        assert_eq!(show("%-4u|", 7), "7   |");
        assert_eq!(show("%08X", 0xbeef), "0000BEEF");
        for (format, number, text) in [
            ("%f", 0.5f32, "0.500000"),
            ("%07.2f", -1.255, "-001.25"),
            ("%e", 1500.0, "1.500000e+03"),
            ("%g", 0.1, "0.1"),
            ("%g", 1e-5, "1e-05"),
            ("%g", 1234567.0, "1.23457e+06"),
            ("%g", 100.0, "100"),
            ("%f", f32::NEG_INFINITY, "-inf"),
        ] {
            assert_eq!(show(format, number.to_bits()), text);
        }
        let long = Format::parse("\"%lld %u %lx\"").unwrap();
        assert_eq!(long.fill(&[1, 1 << 31, 7, 0xa, 0xb]), "-9223372036854775807 7 b0000000a");
        assert!(Format::parse("\"%s\"").is_err());
    }
}
