//! C's format strings, as `debugPrintf` takes them.

use warpscope_base::layout::Scalar;

const MOST_DIGITS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Format {
    /// Each value, with the text before it.
    pub values: Vec<(String, Specifier)>,
    pub end: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Specifier {
    flags: String,
    width: usize,
    precision: Option<usize>,
    pub letter: char,
}

impl Format {
    /// From a string literal, with its quotes.
    pub fn parse(literal: &str) -> Result<Self, String> {
        let inside = literal.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        let mut rest = inside.ok_or("this string does not end on its line")?.chars().peekable();
        let mut format = Self::default();
        while let Some(character) = rest.next() {
            match character {
                '\\' => format.end.extend(rest.next().map(|it| {
                    if it == 'n' {
                        '\n'
                    } else if it == 't' {
                        '\t'
                    } else {
                        it
                    }
                })),
                '%' if rest.next_if_eq(&'%').is_none() => {
                    let mut take = |set: &str| {
                        std::iter::from_fn(|| rest.next_if(|it| set.contains(*it))).collect::<String>()
                    };
                    let number = |digits: String| digits.parse().unwrap_or(0).min(MOST_DIGITS);
                    let (flags, width) = (take("-+ 0#"), number(take("0123456789")));
                    let precision = (!take(".").is_empty()).then(|| number(take("0123456789")));
                    let letter = rest.next().filter(|it| "diuoxXeEfFgG".contains(*it));
                    let letter = letter.ok_or("after `%` must come one of `d i u o x X e E f F g G %`; print a vector by its components")?;
                    format.values.push((
                        std::mem::take(&mut format.end),
                        Specifier { flags, width, precision, letter },
                    ));
                }
                _ => format.end.push(character),
            }
        }
        // Each call is a line of the log already.
        format.end.truncate(format.end.trim_end_matches('\n').len());
        Ok(format)
    }

    pub fn fill(&self, words: &[u32]) -> String {
        let parts = self
            .values
            .iter()
            .zip(words)
            .map(|((before, specifier), &bits)| before.clone() + &specifier.show(bits));
        parts.collect::<String>() + &self.end
    }
}

impl Specifier {
    pub fn scalar(&self) -> Scalar {
        match self.letter {
            'd' | 'i' => Scalar::I32,
            'u' | 'o' | 'x' | 'X' => Scalar::U32,
            _ => Scalar::F32,
        }
    }

    fn show(&self, bits: u32) -> String {
        let (number, has) = (self.scalar().number(bits), |flag| self.flags.contains(flag));
        let (size, least, precision) =
            (number.abs(), self.precision.unwrap_or(1), self.precision.unwrap_or(6));
        let digits = match self.letter.to_ascii_lowercase() {
            _ if !size.is_finite() => size.to_string().to_lowercase(),
            'o' => format!("{bits:0least$o}"),
            'x' => format!("{bits:0least$x}"),
            'f' => format!("{size:.precision$}"),
            'e' => scientific(size, precision).0,
            'g' => shortest(size, precision.max(1)),
            _ => format!("{:0least$}", size as u64),
        };
        let sign = match self.letter {
            'x' | 'X' if has('#') => "0x",
            _ if number.is_sign_negative() && !number.is_nan() => "-",
            _ if has('+') => "+",
            _ if has(' ') => " ",
            _ => "",
        };
        let padding = self.width.saturating_sub(sign.len() + digits.len());
        let text = match (has('-'), has('0') && size.is_finite()) {
            (true, _) => format!("{sign}{digits}{}", " ".repeat(padding)),
            (_, true) => format!("{sign}{}{digits}", "0".repeat(padding)),
            _ => format!("{}{sign}{digits}", " ".repeat(padding)),
        };
        if self.letter.is_ascii_uppercase() { text.to_uppercase() } else { text }
    }
}

/// `1.50e+03`, and its exponent.
fn scientific(size: f64, precision: usize) -> (String, i32) {
    let text = format!("{size:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let exponent = exponent.parse().unwrap_or(0);
    (format!("{mantissa}e{exponent:+03}"), exponent)
}

/// `%g`: so many significant digits, without the zeros at their end.
fn shortest(size: f64, significant: usize) -> String {
    let (long, exponent) = scientific(size, significant - 1);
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
        assert!(Format::parse("\"%s\"").is_err());
    }
}
