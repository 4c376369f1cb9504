//! .NET's number formats, standard (`F2`, `N0`, `X8`) and custom (`$#,##0.00;(0.00)`).
//!
//! The culture is fixed, so that a program prints the same everywhere: a decimal point, commas between
//! thousands, and `$`.

/// The most digits that a standard format may ask for.
const MAX_PRECISION: usize = 999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i32),
    Long(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
}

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
            let precision = (!digits.is_empty()).then(|| format[1..].parse().unwrap_or(usize::MAX));
            if precision > Some(MAX_PRECISION) {
                return Err(format!("the format `{format}` asks for more than {MAX_PRECISION} digits"));
            }
            standard(value, char::from(*letter), precision)
        }
        _ => Ok(custom(value, format)),
    }
}

impl Number {
    fn float(self) -> Option<f64> {
        match self {
            Self::Single(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            _ => None,
        }
    }

    /// The digits that a float is sure to hold.
    fn sure_digits(self) -> usize {
        match self {
            Self::Single(_) => 7,
            Self::Double(_) => 15,
            _ => 20,
        }
    }

    fn shortest(self) -> Decimal {
        Decimal::parse(&match self {
            Self::Int(value) => format!("{value:e}"),
            Self::Long(value) => format!("{value:e}"),
            Self::Unsigned(value) => format!("{value:e}"),
            Self::Single(value) => format!("{value:e}"),
            Self::Double(value) => format!("{value:e}"),
        })
    }

    fn exact(self) -> Decimal {
        // No double has more than 767 significant digits.
        self.float().map_or_else(|| self.shortest(), |float| Decimal::parse(&format!("{float:.767e}")))
    }
}

/// The value `0.digits × 10^point`. Zero has no digits.
#[derive(Clone)]
struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        let digits = mantissa.trim_end_matches(['0', '.']).bytes().filter(u8::is_ascii_digit).collect();
        Self { negative: mantissa.starts_with('-'), digits, point: exponent.parse().unwrap_or(0) + 1 }
    }

    fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Keeps so many significant digits. A half goes away from zero.
    fn significant(mut self, count: i32) -> Self {
        let up = usize::try_from(count).ok().and_then(|at| self.digits.get(at)) >= Some(&b'5');
        self.digits.truncate(count.max(0) as usize);
        while self.digits.pop_if(|digit| *digit == if up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) if up => *last += 1,
            None if up => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            _ => {}
        }
        self
    }

    fn decimals(self, count: usize) -> Self {
        let significant = self.point + count as i32;
        self.significant(significant)
    }

    fn times_ten_to(self, power: i32) -> Self {
        Self { point: self.point + power, ..self }
    }

    fn text(&self, range: std::ops::Range<i32>) -> String {
        let digit = |at| usize::try_from(at).ok().and_then(|at| self.digits.get(at)).copied();
        range.map(|at| char::from(digit(at).unwrap_or(b'0'))).collect()
    }

    /// The digits before the point, padded with zeros.
    fn whole(&self, least: usize) -> String {
        let length = if self.is_zero() { 0 } else { self.point };
        self.text(self.point - length.max(least as i32)..self.point)
    }

    fn fraction(&self, count: usize) -> String {
        self.text(self.point..self.point + count as i32)
    }

    fn fixed(self, decimals: usize, grouped: bool) -> String {
        let rounded = self.decimals(decimals);
        let whole = rounded.whole(1);
        let mut text = String::new();
        (0..whole.len()).for_each(|at| push_digit(&mut text, &whole, at, grouped));
        if decimals > 0 { text + "." + &rounded.fraction(decimals) } else { text }
    }

    fn scientific(self, decimals: usize, letter: char, exponent_digits: usize) -> String {
        let rounded = self.significant(decimals as i32 + 1);
        let exponent = if rounded.is_zero() { 0 } else { rounded.point - 1 };
        let mantissa = rounded.times_ten_to(-exponent).fixed(decimals, false);
        format!("{mantissa}{letter}{exponent:+0width$}", width = exponent_digits + 1)
    }

    fn general(self, precision: usize, letter: char) -> String {
        let rounded = self.significant(precision as i32);
        let (length, point) = (rounded.digits.len() as i32, rounded.point);
        if !rounded.is_zero() && (point > precision as i32 || point < -3) {
            return rounded.scientific(length as usize - 1, letter, 2);
        }
        rounded.fixed((length - point).max(0) as usize, false)
    }
}

fn push_digit(text: &mut String, whole: &str, at: usize, grouped: bool) {
    text.push_str(&whole[at..=at]);
    let after = whole.len() - at - 1;
    if grouped && after > 0 && after.is_multiple_of(3) {
        text.push(',');
    }
}

fn standard(value: Number, letter: char, precision: Option<usize>) -> Result<String, String> {
    let exponent_letter = if letter.is_ascii_lowercase() { 'e' } else { 'E' };
    let shortest = value.shortest();
    let sign = if shortest.negative { "-" } else { "" };
    let (decimals, width) = (precision.unwrap_or(2), precision.unwrap_or(1));
    let bits = match value {
        Number::Int(value) => Some(u64::from(value as u32)),
        Number::Long(value) => Some(value as u64),
        Number::Unsigned(value) => Some(value),
        Number::Single(_) | Number::Double(_) => None,
    };
    let magnitude = match (letter.to_ascii_uppercase(), bits) {
        ('C', _) => format!("${}", value.exact().fixed(decimals, true)),
        ('E', _) => value.exact().scientific(precision.unwrap_or(6), exponent_letter, 3),
        ('F', _) => value.exact().fixed(decimals, false),
        ('N', _) => value.exact().fixed(decimals, true),
        ('P', _) => value.exact().times_ten_to(2).fixed(decimals, true) + "%",
        ('G', _) if precision > Some(0) => value.exact().general(width, exponent_letter),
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

enum Piece {
    /// `0` is required, `#` is not.
    Digit {
        required: bool,
    },
    Point,
    Exponent {
        letter: char,
        plus: bool,
        digits: usize,
    },
    Text(char),
}

/// One of a custom format's parts between semicolons.
#[derive(Default)]
struct Section {
    pieces: Vec<Piece>,
    grouped: bool,
    /// The power of ten that `%`, `‰` and scaling commas apply.
    scale: i32,
}

fn sections(format: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut rest = format.chars();
    loop {
        let mut section = Section::default();
        let (mut commas, mut has_digit, mut has_point, mut has_more) = (0, false, false, false);
        while let Some(next) = rest.next() {
            let signed = rest.as_str().strip_prefix(['+', '-']).unwrap_or(rest.as_str());
            match next {
                ';' => {
                    has_more = true;
                    break;
                }
                '0' | '#' => {
                    if !has_point {
                        section.grouped |= std::mem::take(&mut commas) > 0;
                    }
                    has_digit = true;
                    section.pieces.push(Piece::Digit { required: next == '0' });
                }
                ',' => commas += i32::from(has_digit && !has_point),
                '.' if has_point => {}
                '.' => {
                    has_point = true;
                    section.pieces.push(Piece::Point);
                }
                '\\' => section.pieces.extend(rest.next().map(Piece::Text)),
                '\'' | '"' => {
                    section.pieces.extend(rest.by_ref().take_while(|it| *it != next).map(Piece::Text))
                }
                'e' | 'E' if signed.starts_with('0') => {
                    let after = signed.trim_start_matches('0');
                    let (plus, digits) = (rest.as_str().starts_with('+'), signed.len() - after.len());
                    section.pieces.push(Piece::Exponent { letter: next, plus, digits: digits.min(10) });
                    rest = after.chars();
                }
                _ => {
                    section.scale += 2 * i32::from(next == '%') + 3 * i32::from(next == '‰');
                    section.pieces.push(Piece::Text(next));
                }
            }
        }
        section.scale -= 3 * commas;
        sections.push(section);
        if !has_more {
            return sections;
        }
    }
}

impl Section {
    /// The text without a sign, and whether the number was rounded to zero.
    fn write(&self, value: Decimal) -> (String, bool) {
        let point = self.pieces.iter().position(|it| matches!(it, Piece::Point)).unwrap_or(self.pieces.len());
        let placeholders = |pieces: &[Piece]| -> Vec<bool> {
            pieces
                .iter()
                .filter_map(|it| if let Piece::Digit { required } = it { Some(*required) } else { None })
                .collect()
        };
        let (before, after) = (placeholders(&self.pieces[..point]), placeholders(&self.pieces[point..]));
        let mut value = value.times_ten_to(self.scale);
        let mut exponent = 0;
        if self.pieces.iter().any(|it| matches!(it, Piece::Exponent { .. })) && !value.is_zero() {
            value = value.significant((before.len() + after.len()) as i32);
            exponent = value.point - before.len() as i32;
        }
        let value = value.times_ten_to(-exponent).decimals(after.len());
        let whole = value.whole(before.iter().skip_while(|required| !**required).count());
        let mut fraction = value.fraction(after.len());
        let required = after.iter().rposition(|required| *required).map_or(0, |last| last + 1);
        fraction.truncate(fraction.trim_end_matches('0').len().max(required));

        let (mut text, mut written, mut places_left) = (String::new(), 0, before.len());
        let mut decimals = fraction.chars();
        for (index, piece) in self.pieces.iter().enumerate() {
            match piece {
                Piece::Digit { .. } if index > point => text.extend(decimals.next()),
                // The first placeholder takes all the digits that the others leave.
                Piece::Digit { .. } | Piece::Point => {
                    places_left = places_left.saturating_sub(1);
                    while written + places_left < whole.len() {
                        push_digit(&mut text, &whole, written, self.grouped);
                        written += 1;
                    }
                    if index == point && !fraction.is_empty() {
                        text.push('.');
                    }
                }
                Piece::Exponent { letter, plus: false, digits } if exponent >= 0 => {
                    text += &format!("{letter}{exponent:0digits$}");
                }
                Piece::Exponent { letter, digits, .. } => {
                    text += &format!("{letter}{exponent:+0width$}", width = digits + 1);
                }
                Piece::Text(it) => text.push(*it),
            }
        }
        (text, value.is_zero())
    }
}

fn custom(value: Number, format: &str) -> String {
    let value = value.exact().significant(value.sure_digits() as i32);
    let sections = sections(format);
    let section = |index: usize| sections.get(index).filter(|it| !it.pieces.is_empty());
    let negative = section(1).filter(|_| value.negative);
    let sign = if value.negative && negative.is_none() { "-" } else { "" };
    match negative.unwrap_or(&sections[0]).write(value.clone()) {
        (_, true) => section(2).unwrap_or(&sections[0]).write(Decimal { digits: Vec::new(), ..value }).0,
        (text, false) => format!("{sign}{text}"),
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
            (Double(2.5), "F0", "3"),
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
