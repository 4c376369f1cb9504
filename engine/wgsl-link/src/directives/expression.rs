//! The arithmetic of `#if`, once its macros are expanded. WESL's `@if` is a part of it.

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::TokenKind;

use super::lexeme::Lexeme;
use crate::context::{Result, error, too_deep};

const MOST_NESTED: usize = 100;
/// From the loosest to the tightest, as in C.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(crate) struct Outcome<'l> {
    pub holds: bool,
    /// Names with no definition whose being 0 went into a sum or a comparison.
    pub assumed_zero: Vec<&'l str>,
}

#[derive(Clone, Copy)]
enum Value<'l> {
    Number(i64),
    /// A name that is no macro, or a string. It counts as 0, but two of them are equal only if they are spelled
    /// alike, as in PlayCanvas's `#if FOG == LINEAR`.
    Word(&'l str),
}

impl Value<'_> {
    fn number(self) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Word(_) => 0,
        }
    }

    fn holds(self) -> bool {
        self.number() != 0
    }
}

pub(crate) fn evaluate<'l>(lexemes: &'l [Lexeme<'l>], span: Span) -> Result<Outcome<'l>> {
    let mut reader = Reader { rest: lexemes, span, depth: 0, assumed_zero: Vec::new() };
    let value = reader.choice(true)?;
    if !reader.rest.is_empty() {
        return Err(reader.expected("an operator"));
    }
    Ok(Outcome { holds: value.holds(), assumed_zero: reader.assumed_zero })
}

/// In each method, `matters` is false on the side of `&&`, `||` or `?` that is not taken.
struct Reader<'l> {
    rest: &'l [Lexeme<'l>],
    span: Span,
    depth: usize,
    assumed_zero: Vec<&'l str>,
}

impl<'l> Reader<'l> {
    fn peek(&self) -> &'l str {
        self.rest.first().map_or("", |lexeme| &lexeme.text)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = !self.rest.is_empty() && self.peek() == text;
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    fn expected(&self, what: &str) -> Finding {
        let found = if self.rest.is_empty() { "its end".into() } else { format!("`{}`", self.peek()) };
        error(self.span, format!("expected {what} in this condition, and found {found}"))
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value<'l>>) -> Result<Value<'l>> {
        if self.depth == MOST_NESTED {
            return Err(too_deep(self.span, "this condition is nested", MOST_NESTED));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn choice(&mut self, matters: bool) -> Result<Value<'l>> {
        let condition = self.binary(0, matters)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let first = self.nested(|reader| reader.choice(matters && condition.holds()))?;
        if !self.take(":") {
            return Err(self.expected("`:`"));
        }
        let second = self.nested(|reader| reader.choice(matters && !condition.holds()))?;
        Ok(if condition.holds() { first } else { second })
    }

    fn binary(&mut self, loosest: usize, matters: bool) -> Result<Value<'l>> {
        let mut left = self.unary(matters)?;
        loop {
            let operator = self.peek();
            let level = OPERATORS.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|level| *level >= loosest) else { return Ok(left) };
            self.take(operator);
            let is_decided = (operator == "||" && left.holds()) || (operator == "&&" && !left.holds());
            let right = self.nested(|reader| reader.binary(level + 1, matters && !is_decided))?;
            left = Value::Number(if matters { self.apply(operator, left, right)? } else { 0 });
        }
    }

    fn apply(&mut self, operator: &str, left: Value<'l>, right: Value<'l>) -> Result<i64> {
        match (operator, left, right) {
            ("||", ..) => return Ok(i64::from(left.holds() || right.holds())),
            ("&&", ..) => return Ok(i64::from(left.holds() && right.holds())),
            ("==" | "!=", Value::Word(one), Value::Word(other)) => {
                return Ok(i64::from((one == other) == (operator == "==")));
            }
            _ => {}
        }
        for value in [left, right] {
            if let Value::Word(name) = value {
                self.assumed_zero.push(name);
            }
        }
        let [left, right] = [left, right].map(Value::number);
        Ok(match operator {
            "/" | "%" if right == 0 => return Err(error(self.span, "this condition divides by zero")),
            "|" => left | right,
            "^" => left ^ right,
            "&" => left & right,
            "==" => i64::from(left == right),
            "!=" => i64::from(left != right),
            "<" => i64::from(left < right),
            ">" => i64::from(left > right),
            "<=" => i64::from(left <= right),
            ">=" => i64::from(left >= right),
            "<<" => left.wrapping_shl(right as u32),
            ">>" => left.wrapping_shr(right as u32),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "*" => left.wrapping_mul(right),
            "/" => left.wrapping_div(right),
            _ => left.wrapping_rem(right),
        })
    }

    fn unary(&mut self, matters: bool) -> Result<Value<'l>> {
        let operator = self.peek();
        if !matches!(operator, "!" | "-" | "+" | "~") {
            return self.primary(matters);
        }
        self.take(operator);
        let operand = self.nested(|reader| reader.unary(matters))?.number();
        Ok(Value::Number(match operator {
            "!" => i64::from(operand == 0),
            "-" => operand.wrapping_neg(),
            "~" => !operand,
            _ => operand,
        }))
    }

    fn primary(&mut self, matters: bool) -> Result<Value<'l>> {
        if self.take("(") {
            let value = self.nested(|reader| reader.choice(matters))?;
            return if self.take(")") { Ok(value) } else { Err(self.expected("`)`")) };
        }
        let text = self.peek();
        let value = match self.rest.first().map(|lexeme| lexeme.kind) {
            Some(TokenKind::Word) if matches!(text, "true" | "false") => {
                Value::Number(i64::from(text == "true"))
            }
            Some(TokenKind::Word | TokenKind::Text) => Value::Word(text.trim_matches('"')),
            Some(TokenKind::Number) => {
                Value::Number(integer(text).ok_or_else(|| self.expected("an integer"))?)
            }
            Some(TokenKind::Symbol) | None => return Err(self.expected("a number or a name")),
        };
        self.take(text);
        Ok(value)
    }
}

/// With WGSL's suffixes or C's.
fn integer(text: &str) -> Option<i64> {
    let digits = text.to_ascii_lowercase();
    let digits = digits.trim_end_matches(['u', 'i', 'l']);
    let number = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => digits.strip_suffix(".0").unwrap_or(digits).parse(),
    };
    number.ok().map(|number| number as i64)
}
