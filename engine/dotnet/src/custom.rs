//! Custom formats: a pattern such as `$#,##0.00;(0.00)`, with a section for positive, negative and zero values.

use std::str::Chars;

use crate::decimal::{Decimal, push_digit};
use crate::value::Number;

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

pub fn custom(value: Number, format: &str) -> String {
    let value = value.exact().significant(value.sure_digits() as i32);
    let sections = sections(format);
    // A section that is missing or empty falls back on the first.
    let given = |index: usize| sections.get(index).filter(|section| !section.pieces.is_empty());
    let (section, sign) = match given(1) {
        Some(for_negative) if value.negative => (for_negative, ""),
        _ => (&sections[0], if value.negative { "-" } else { "" }),
    };

    let digits = section.round(value);
    if digits.is_zero {
        let for_zero = given(2).unwrap_or(&sections[0]);
        // As in .NET, a real keeps its sign unless the format has a section for that.
        let sign = if sections.len() == 1 { sign } else { "" };
        return format!("{sign}{}", for_zero.write(&for_zero.round(Decimal::ZERO)));
    }
    format!("{sign}{}", section.write(&digits))
}

/// There is at least one.
fn sections(format: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut rest = format.chars();
    loop {
        let (section, has_more) = Section::parse(&mut rest);
        sections.push(section);
        if !has_more {
            return sections;
        }
    }
}

/// What follows an `e` or an `E`, if that makes it an exponent: perhaps a sign, and then zeros.
fn parse_exponent(letter: char, rest: &mut Chars) -> Option<Piece> {
    let text = rest.as_str();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let after = unsigned.trim_start_matches('0');
    let zeros = unsigned.len() - after.len();
    if zeros == 0 {
        return None;
    }
    *rest = after.chars();
    Some(Piece::Exponent { letter, plus: text.starts_with('+'), digits: zeros.min(10) })
}

/// A number as a section shows it, without its sign.
struct Digits {
    whole: String,
    fraction: String,
    exponent: i32,
    is_zero: bool,
}

/// For each digit placeholder, whether it is required.
fn placeholders(pieces: &[Piece]) -> Vec<bool> {
    let required = |piece: &Piece| if let Piece::Digit { required } = piece { Some(*required) } else { None };
    pieces.iter().filter_map(required).collect()
}

impl Section {
    /// Reads up to a semicolon, and says whether it met one.
    fn parse(rest: &mut Chars) -> (Self, bool) {
        let mut section = Self::default();
        // Those since the last digit of the whole part. Between digits they group thousands, and after them they
        // divide by a thousand each.
        let mut commas = 0;
        let mut has_digit = false;
        let mut has_point = false;
        let mut has_more = false;
        while let Some(next) = rest.next() {
            match next {
                ';' => {
                    has_more = true;
                    break;
                }
                '0' | '#' => {
                    if !has_point && commas > 0 {
                        section.grouped = true;
                        commas = 0;
                    }
                    has_digit = true;
                    section.pieces.push(Piece::Digit { required: next == '0' });
                }
                ',' if has_digit && !has_point => commas += 1,
                '.' if !has_point => {
                    has_point = true;
                    section.pieces.push(Piece::Point);
                }
                ',' | '.' => {}
                '\\' => section.pieces.extend(rest.next().map(Piece::Text)),
                '\'' | '"' => {
                    section.pieces.extend(rest.by_ref().take_while(|quoted| *quoted != next).map(Piece::Text))
                }
                'e' | 'E' => section.pieces.push(parse_exponent(next, rest).unwrap_or(Piece::Text(next))),
                _ => {
                    section.scale += match next {
                        '%' => 2,
                        '‰' => 3,
                        _ => 0,
                    };
                    section.pieces.push(Piece::Text(next));
                }
            }
        }
        section.scale -= 3 * commas;
        (section, has_more)
    }

    /// The index of its point, or else of its end.
    fn point(&self) -> usize {
        self.pieces.iter().position(|piece| matches!(piece, Piece::Point)).unwrap_or(self.pieces.len())
    }

    fn round(&self, value: Decimal) -> Digits {
        let (before, after) = self.pieces.split_at(self.point());
        let before = placeholders(before);
        let after = placeholders(after);

        let mut value = value.times_ten_to(self.scale);
        let mut exponent = 0;
        let has_exponent = self.pieces.iter().any(|piece| matches!(piece, Piece::Exponent { .. }));
        if has_exponent && !value.is_zero() {
            value = value.significant((before.len() + after.len()) as i32);
            exponent = value.point - before.len() as i32;
        }
        let value = value.times_ten_to(-exponent).decimals(after.len());

        // Every place between a `0` and the point is required too.
        let least_whole = before.iter().skip_while(|required| !**required).count();
        let least_decimals = after.iter().rposition(|required| *required).map_or(0, |last| last + 1);
        let mut fraction = value.fraction(after.len());
        fraction.truncate(fraction.trim_end_matches('0').len().max(least_decimals));
        Digits { whole: value.whole(least_whole), fraction, exponent, is_zero: value.is_zero() }
    }

    fn write(&self, Digits { whole, fraction, exponent, .. }: &Digits) -> String {
        let point = self.point();
        let mut text = String::new();
        let mut written = 0;
        let mut places_left = placeholders(&self.pieces[..point]).len();
        let mut decimals = fraction.chars();
        for (index, piece) in self.pieces.iter().enumerate() {
            match piece {
                Piece::Digit { .. } if index > point => text.extend(decimals.next()),
                // The first placeholder takes all the digits that the others leave.
                Piece::Digit { .. } | Piece::Point => {
                    places_left = places_left.saturating_sub(1);
                    while written + places_left < whole.len() {
                        push_digit(&mut text, whole, written, self.grouped);
                        written += 1;
                    }
                    if index == point && !fraction.is_empty() {
                        text.push('.');
                    }
                }
                Piece::Exponent { letter, plus: false, digits } if *exponent >= 0 => {
                    text += &format!("{letter}{exponent:0digits$}");
                }
                Piece::Exponent { letter, digits, .. } => {
                    text += &format!("{letter}{exponent:+0width$}", width = digits + 1);
                }
                Piece::Text(character) => text.push(*character),
            }
        }
        text
    }
}
