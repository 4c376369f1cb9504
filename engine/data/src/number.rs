//! Numbers as people type them: `1e6`, `1 000`, `1,5`, `$1,234.50`, `(12)`, `50%`, `0xFF`.

const GROUP_MARKS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// From here up, a float no longer holds every integer.
pub const MAX_EXACT: f64 = (1u64 << 53) as f64;

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// With the decimal mark that its writer must use, where the text shows that.
    Sure(f64, Option<Mark>),
    /// `1,234` or `1.234`: `value` if `mark` is the decimal mark, and `grouped` if it parts thousands.
    Either { mark: Mark, value: f64, grouped: f64 },
}

impl Reading {
    /// The value for a writer who uses this decimal mark.
    pub fn with(self, decimal: Mark) -> f64 {
        match self {
            Self::Either { mark, grouped, .. } if mark != decimal => grouped,
            Self::Sure(value, _) | Self::Either { value, .. } => value,
        }
    }
}

/// A number typed into a box. A lone point is a decimal point. `1,234` is refused, unless the box itself shows
/// commas between thousands.
pub fn parse(text: &str, shows_thousands: bool) -> Result<f64, String> {
    match read(text) {
        Some(Reading::Either { mark: Mark::Comma, value, grouped }) if !shows_thousands => {
            Err(format!("`{}` could mean {grouped} or {value}: type one of those", text.trim()))
        }
        Some(reading) => Ok(reading.with(Mark::Point)),
        None if text.trim().is_empty() => Err("type a number".into()),
        None => Err(format!("`{}` is not a number", excerpt(text))),
    }
}

/// As [`parse`], for an amount.
pub fn parse_positive(text: &str) -> Result<f64, String> {
    let number = parse(text, false)?;
    if number > 0.0 && number.is_finite() {
        Ok(number)
    } else {
        Err(format!("`{}` is not above 0", excerpt(text)))
    }
}

/// The start of some text, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let text = text.trim();
    text.char_indices().nth(40).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Without its sign, and whether that is negative: a minus of any kind, or an accountant's brackets.
fn split_sign(text: &str) -> (&str, bool) {
    let is_padding = |character: char| character.is_whitespace() || CURRENCIES.contains(&character);
    let text = text.trim_matches(is_padding);
    let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    match bracketed.or(text.strip_prefix(['-', '−', '–'])) {
        Some(magnitude) => (magnitude.trim_matches(is_padding), true),
        None => (text.strip_prefix('+').unwrap_or(text).trim_matches(is_padding), false),
    }
}

pub fn read(text: &str) -> Option<Reading> {
    let (text, is_negative) = split_sign(text);
    let sign = if is_negative { -1.0 } else { 1.0 };
    if let Some(value) = spelled(text) {
        return Some(Reading::Sure(sign * value, None));
    }

    let (text, shift) = match text.strip_suffix('%') {
        Some(percent) => (percent.trim_end(), -2),
        // The endings of literals in code.
        None => (text.strip_suffix(['f', 'u']).unwrap_or(text), 0),
    };
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.replace('−', "-").parse::<i16>().ok()?)),
        None => (text, None),
    };
    // A percentage moves the exponent, since a division by 100 would round a second time.
    let value = |decimal: Mark| {
        let digits = plain_digits(mantissa, decimal)?;
        let value: f64 = match i32::from(exponent.unwrap_or(0)) + shift {
            0 => digits.parse().ok()?,
            power => format!("{digits}e{power}").parse().ok()?,
        };
        value.is_finite().then_some(sign * value)
    };

    // The last point or comma is the decimal mark, or else it parts thousands and the other one is.
    let Some(last) = mantissa.chars().rfind(|character| matches!(character, '.' | ',')) else {
        return Some(Reading::Sure(value(Mark::Point)?, None));
    };
    let mark = if last == '.' { Mark::Point } else { Mark::Comma };
    let grouped = if exponent.is_none() { value(mark.other()) } else { None };
    match (value(mark), grouped) {
        (Some(value), Some(grouped)) => Some(Reading::Either { mark, value, grouped }),
        (Some(value), None) => Some(Reading::Sure(value, Some(mark))),
        (None, grouped) => Some(Reading::Sure(grouped?, Some(mark.other()))),
    }
}

/// Every digit of an integer that [`read`] would round. `None` for any other text, or one of over 64 bits.
pub fn read_large_integer(text: &str) -> Option<i128> {
    let (text, is_negative) = split_sign(text);
    let in_decimal = |decimal: Mark| {
        let digits = plain_digits(text.strip_suffix('u').unwrap_or(text), decimal)?;
        digits.trim_end_matches('0').strip_suffix('.')?.parse().ok()
    };
    let magnitude: u64 =
        with_radix(text).or_else(|| in_decimal(Mark::Point)).or_else(|| in_decimal(Mark::Comma))?;
    let sign = if is_negative { -1 } else { 1 };
    (magnitude as f64 >= MAX_EXACT).then_some(sign * i128::from(magnitude))
}

/// What is not written in decimal digits.
fn spelled(text: &str) -> Option<f64> {
    let is = |name: &str| text.eq_ignore_ascii_case(name);
    if is("inf") || is("infinity") || is("∞") {
        return Some(f64::INFINITY);
    }
    if is("nan") { Some(f64::NAN) } else { with_radix(text).map(|whole| whole as f64) }
}

fn with_radix(text: &str) -> Option<u64> {
    let radix = match text.get(..2)? {
        "0x" | "0X" => 16,
        "0b" | "0B" => 2,
        _ => return None,
    };
    u64::from_str_radix(&text[2..].replace('_', ""), radix).ok()
}

/// The digits with a decimal point and no grouping, if the text is well formed for this decimal mark.
fn plain_digits(text: &str, decimal: Mark) -> Option<String> {
    let (whole, fraction) = text.split_once(decimal.symbol()).unwrap_or((text, ""));
    if !is_digits(fraction) {
        return None;
    }
    if let Some(separator) = whole.chars().find(|character| !character.is_ascii_digit()) {
        let parts_thousands = separator == decimal.other().symbol() || GROUP_MARKS.contains(&separator);
        if !parts_thousands || !is_well_grouped(whole, separator) {
            return None;
        }
    }
    Some(whole.chars().filter(char::is_ascii_digit).chain(['.']).chain(fraction.chars()).collect())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_well_grouped(whole: &str, separator: char) -> bool {
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    // Groups of two are India's: 12,34,567.
    let is_regular = [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size));
    groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && is_regular
}

/// Rounds to so many significant digits, in decimal.
pub fn significant(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_taken_as_people_type_them() {
        for (text, expected) in [
            ("1e6", 1e6),
            (" 1 000 ", 1000.0),
            ("1\u{202f}234,5", 1234.5),
            ("1,5", 1.5),
            ("0,125", 0.125),
            ("1234,567", 1234.567),
            ("1.234", 1.234),
            ("1,234,567", 1234567.0),
            ("1.234.567,8", 1234567.8),
            ("12,34,567", 1234567.0),
            ("1'000", 1000.0),
            ("−2,5E−3", -0.0025),
            ("1,234e3", 1234.0),
            ("-$1,234.50", -1234.5),
            ("$-3", -3.0),
            ("3,50 €", 3.5),
            ("($12.00)", -12.0),
            ("7 %", 0.07),
            ("+.5f", 0.5),
            ("5.", 5.0),
            ("0xFF", 255.0),
        ] {
            assert_eq!(parse(text, false), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_is_unclear_is_refused() {
        assert_eq!(parse("1,234", false).unwrap_err(), "`1,234` could mean 1234 or 1.234: type one of those");
        assert_eq!(parse("1,234", true), Ok(1234.0));
        for text in
            ["", ".", "-", "1 2", "1,2,3", "1.2.3", "--1", "1e", "1e999", "12abc", "0x", "1,23.4", "é"]
        {
            assert!(parse(text, false).is_err(), "{text}");
        }
    }
}
