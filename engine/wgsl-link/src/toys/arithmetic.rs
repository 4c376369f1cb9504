//! The expressions of `#calcdefine` and `#if`.
//!
//! As on the site, one with no float literal and no float function is worked out in whole numbers, so that `/`
//! truncates, and any other wholly in floats. `^` and `**` both raise to a power.

use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

/// Of brackets, signs and powers within each other.
const MAX_DEPTH: u32 = 64;
/// Up to here a double holds every whole number.
const MAX_WHOLE: f64 = 9_007_199_254_740_992.0;

/// Binary operators, the loosest first. Powers are apart, since they group from the right.
const LEVELS: [&[&str]; 7] =
    [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];
const WHOLE_FUNCTIONS: [&str; 5] = ["select", "abs", "min", "max", "sign"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    is_whole: bool,
}

impl Number {
    /// As a WGSL literal of its kind.
    pub fn text(self) -> String {
        if self.is_whole { format!("{}", self.value as i64) } else { format!("{:?}", self.value) }
    }
}

/// The error is a message. Defines must have been expanded.
pub fn evaluate(expression: &str) -> Result<Number, String> {
    let tokens = tokens(expression);
    let is_whole = tokens.iter().all(|token| match token.kind {
        TokenKind::Number => whole_literal(token.text).is_some(),
        TokenKind::Word => WHOLE_FUNCTIONS.contains(&token.text),
        TokenKind::Text | TokenKind::Symbol => true,
    });
    let mut evaluator = Evaluator { rest: &tokens, is_whole, depth: 0 };
    let value = evaluator.binary(0)?;
    if let Some(extra) = evaluator.rest.first() {
        return Err(format!("expected an operator, found `{}`", extra.text));
    }
    Ok(Number { value, is_whole })
}

/// Decimal or hexadecimal, with or without WGSL's suffix.
pub fn whole_literal(text: &str) -> Option<u64> {
    let digits = text.strip_suffix(['u', 'i']).unwrap_or(text);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok(),
        None => digits.parse().ok(),
    }
}

struct Evaluator<'a> {
    rest: &'a [Token<'a>],
    is_whole: bool,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    /// Takes the next token if it is one of these.
    fn take(&mut self, texts: &[&str]) -> Option<&'a str> {
        let (next, rest) = self.rest.split_first()?;
        if !texts.contains(&next.text) {
            return None;
        }
        self.rest = rest;
        Some(next.text)
    }

    fn binary(&mut self, level: usize) -> Result<f64, String> {
        let Some(operators) = LEVELS.get(level) else { return self.nested(Self::unary) };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            let right = self.binary(level + 1)?;
            left = self.checked(operate(operator, left, right), operator)?;
        }
        Ok(left)
    }

    fn nested(&mut self, read: fn(&mut Self) -> Result<f64, String>) -> Result<f64, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("the expression is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn unary(&mut self) -> Result<f64, String> {
        match self.take(&["-", "+", "!"]) {
            Some("-") => Ok(-self.nested(Self::unary)?),
            Some("!") => Ok(f64::from(self.nested(Self::unary)? == 0.0)),
            Some(_) => self.nested(Self::unary),
            None => self.power(),
        }
    }

    fn power(&mut self) -> Result<f64, String> {
        let base = self.operand()?;
        match self.rest {
            [first, second, rest @ ..] if first.text == "*" && second.text == "*" => self.rest = rest,
            [first, rest @ ..] if first.text == "^" => self.rest = rest,
            _ => return Ok(base),
        }
        let exponent = self.nested(Self::unary)?;
        self.checked(libm::pow(base, exponent), "**")
    }

    fn operand(&mut self) -> Result<f64, String> {
        let Some((token, rest)) = self.rest.split_first() else {
            return Err("the expression ends where a number should follow".into());
        };
        self.rest = rest;
        match token.kind {
            TokenKind::Number => {
                let whole = whole_literal(token.text).map(|whole| whole as f64);
                let number = whole.or_else(|| token.text.trim_end_matches('f').parse().ok());
                self.checked(number.ok_or_else(|| format!("`{}` is not a number", token.text))?, token.text)
            }
            TokenKind::Word => self.call(token.text),
            _ if token.text == "(" => {
                let value = self.binary(0)?;
                self.close()?;
                Ok(value)
            }
            _ => Err(format!("expected a number, found `{}`", token.text)),
        }
    }

    fn call(&mut self, name: &str) -> Result<f64, String> {
        if self.take(&["("]).is_none() {
            return Err(format!(
                "`{name}` is not defined as a number; only defines count here, not `const`s"
            ));
        }
        let mut arguments = vec![self.binary(0)?];
        while self.take(&[","]).is_some() {
            arguments.push(self.binary(0)?);
        }
        self.close()?;
        let count = warpscope_base::words::count(arguments.len() as u64, "argument");
        let value =
            apply(name, &arguments).ok_or_else(|| format!("there is no function `{name}` of {count}"))?;
        self.checked(value, name)
    }

    fn close(&mut self) -> Result<(), String> {
        self.take(&[")"]).map(drop).ok_or_else(|| "a bracket is not closed".into())
    }

    /// The result of `operation`, as a number of the expression's kind.
    fn checked(&self, value: f64, operation: &str) -> Result<f64, String> {
        if !value.is_finite() {
            return Err(format!("`{operation}` gives no finite number here"));
        }
        if self.is_whole && value.abs() > MAX_WHOLE {
            return Err(format!("`{operation}` gives a whole number over 2^53"));
        }
        Ok(if self.is_whole { value.trunc() } else { value })
    }
}

fn operate(operator: &str, left: f64, right: f64) -> f64 {
    match operator {
        "||" => f64::from(left != 0.0 || right != 0.0),
        "&&" => f64::from(left != 0.0 && right != 0.0),
        "==" => f64::from(left == right),
        "!=" => f64::from(left != right),
        "<" => f64::from(left < right),
        "<=" => f64::from(left <= right),
        ">" => f64::from(left > right),
        ">=" => f64::from(left >= right),
        "<<" => left * libm::exp2(right),
        ">>" => (left / libm::exp2(right)).floor(),
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => left % right,
    }
}

fn apply(function: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (function, arguments) {
        ("select", &[if_false, _, 0.0]) => if_false,
        ("select", &[_, if_true, _]) => if_true,
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => f64::from(x > 0.0) - f64::from(x < 0.0),
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("mix", &[from, to, share]) => from * (1.0 - share) + to * share,
        ("smoothstep", &[low, high, x]) => {
            let share = ((x - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
        ("round", &[x]) => (x + 0.5).floor(),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("fract", &[x]) => x - x.floor(),
        ("radians", &[x]) => x.to_radians(),
        ("degrees", &[x]) => x.to_degrees(),
        ("sqrt", &[x]) => x.sqrt(),
        ("pow", &[x, y]) => libm::pow(x, y),
        ("exp", &[x]) => libm::exp(x),
        ("exp2", &[x]) => libm::exp2(x),
        ("log", &[x]) => libm::log(x),
        ("log2", &[x]) => libm::log2(x),
        ("sin", &[x]) => libm::sin(x),
        ("cos", &[x]) => libm::cos(x),
        ("tan", &[x]) => libm::tan(x),
        ("asin", &[x]) => libm::asin(x),
        ("acos", &[x]) => libm::acos(x),
        ("atan", &[x]) => libm::atan(x),
        ("atan2", &[y, x]) => libm::atan2(y, x),
        ("sinh", &[x]) => libm::sinh(x),
        ("cosh", &[x]) => libm::cosh(x),
        ("tanh", &[x]) => libm::tanh(x),
        ("asinh", &[x]) => libm::asinh(x),
        ("acosh", &[x]) => libm::acosh(x),
        ("atanh", &[x]) => libm::atanh(x),
        _ => return None,
    })
}
