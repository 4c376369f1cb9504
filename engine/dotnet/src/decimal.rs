//! Rounding and writing on decimal digits. .NET takes a half away from zero, but in a float's standard formats to even.

/// The value `0.digits × 10^point`. Zero has no digits.
#[derive(Clone)]
pub struct Decimal {
    pub negative: bool,
    /// In ASCII, with no zero at the end.
    digits: Vec<u8>,
    pub point: i32,
    pub halves_go_to_even: bool,
}

impl Decimal {
    pub const ZERO: Self = Self { negative: false, digits: Vec::new(), point: 0, halves_go_to_even: false };

    /// From what Rust's `{:e}` writes for a finite number.
    pub fn parse(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        let digits = mantissa.trim_end_matches(['0', '.']).bytes().filter(u8::is_ascii_digit).collect();
        Self {
            negative: mantissa.starts_with('-'),
            digits,
            point: exponent.parse().unwrap_or(0) + 1,
            halves_go_to_even: false,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// Keeps so many significant digits.
    pub fn significant(mut self, count: i32) -> Self {
        let is_half = self.digit(count) == b'5' && self.digits.len() as i32 == count + 1;
        let stays_even = is_half && self.halves_go_to_even && self.digit(count - 1).is_multiple_of(2);
        let rounds_up = self.digit(count) >= b'5' && !stays_even;
        self.digits.truncate(count.max(0) as usize);
        if !rounds_up {
            while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
            return self;
        }

        // The carry turns the nines at the end into zeros.
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += 1,
            None => {
                self.digits.push(b'1');
                self.point += 1;
            }
        }
        self
    }

    /// Keeps so many digits after the point.
    pub fn decimals(self, count: usize) -> Self {
        let significant = self.point + count as i32;
        self.significant(significant)
    }

    pub fn times_ten_to(self, power: i32) -> Self {
        Self { point: self.point + power, ..self }
    }

    /// Zeros stand before the first digit and after the last.
    fn digit(&self, index: i32) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index)).copied().unwrap_or(b'0')
    }

    fn text(&self, range: std::ops::Range<i32>) -> String {
        range.map(|index| char::from(self.digit(index))).collect()
    }

    /// The digits before the point, padded with zeros.
    pub fn whole(&self, least: usize) -> String {
        let length = if self.is_zero() { 0 } else { self.point };
        self.text(self.point - length.max(least as i32)..self.point)
    }

    pub fn fraction(&self, count: usize) -> String {
        self.text(self.point..self.point + count as i32)
    }

    pub fn fixed(self, decimals: usize, grouped: bool) -> String {
        let rounded = self.decimals(decimals);
        let whole = rounded.whole(1);
        let mut text = String::new();
        for at in 0..whole.len() {
            push_digit(&mut text, &whole, at, grouped);
        }
        if decimals > 0 { text + "." + &rounded.fraction(decimals) } else { text }
    }

    pub fn scientific(self, decimals: usize, letter: char, exponent_digits: usize) -> String {
        let rounded = self.significant(decimals as i32 + 1);
        let exponent = if rounded.is_zero() { 0 } else { rounded.point - 1 };
        let mantissa = rounded.times_ten_to(-exponent).fixed(decimals, false);
        format!("{mantissa}{letter}{exponent:+0width$}", width = exponent_digits + 1)
    }

    /// Fixed, unless the number is too large or too small for that.
    pub fn general(self, precision: usize, letter: char) -> String {
        let rounded = self.significant(precision as i32);
        let length = rounded.digits.len() as i32;
        let point = rounded.point;
        if !rounded.is_zero() && (point > precision as i32 || point < -3) {
            return rounded.scientific(length as usize - 1, letter, 2);
        }
        rounded.fixed((length - point).max(0) as usize, false)
    }
}

/// Adds one digit of a whole part, and the comma that follows it if thousands are `grouped`.
pub fn push_digit(text: &mut String, whole: &str, at: usize, grouped: bool) {
    text.push_str(&whole[at..=at]);
    let after = whole.len() - at - 1;
    if grouped && after > 0 && after.is_multiple_of(3) {
        text.push(',');
    }
}
