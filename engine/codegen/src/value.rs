//! An expression's text, with what is needed to put it inside another.

use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::BinaryOp;

use crate::text;

/// From the tightest. WGSL gives shifts and bitwise operators no precedence, so they are always bracketed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Primary,
    Unary,
    Product,
    Sum,
    Comparison,
    And,
    Or,
    Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Volatility {
    /// A WGSL compiler would evaluate it, and refuse an overflow that the script merely wraps.
    Constant,
    /// It has one value wherever it stands.
    Stable,
    /// It reads something that a statement may change.
    Volatile,
}

/// Evaluating one has no effect: what has an effect is written as a statement first.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub precedence: Precedence,
    pub volatility: Volatility,
    /// What a constant scalar, or every component of a constant vector, equals.
    pub known: Option<f64>,
    /// Operations from here to its deepest name or literal.
    pub depth: u32,
}

impl Value {
    pub fn name(text: impl Into<String>, volatility: Volatility) -> Self {
        Self { text: text.into(), precedence: Precedence::Primary, volatility, known: None, depth: 0 }
    }

    pub fn constant(text: impl Into<String>, known: f64) -> Self {
        let value = Self::name(text, Volatility::Constant);
        let precedence = if value.text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
        Self { known: Some(known), precedence, ..value }
    }

    /// For a call that gives nothing, or for code that has been refused. No finished module holds it.
    pub fn placeholder() -> Self {
        Self::uint(0)
    }

    pub fn uint(number: u32) -> Self {
        Self::constant(format!("{number}u"), number.into())
    }

    /// An operation, which is as volatile as its most volatile operand.
    fn of(text: String, precedence: Precedence, operands: &[&Self]) -> Self {
        let volatility =
            operands.iter().map(|operand| operand.volatility).max().unwrap_or(Volatility::Constant);
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        Self { text, precedence, volatility, known: None, depth }
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        // Between commas, `a < b, c > d` would read as a template's arguments.
        let loosest = if arguments.len() > 1 { Precedence::Sum } else { Precedence::Bits };
        let list: Vec<String> = arguments.iter().map(|argument| argument.within(loosest)).collect();
        let operands: Vec<&Self> = arguments.iter().collect();
        Self::of(format!("{function}({})", list.join(", ")), Precedence::Primary, &operands)
    }

    pub fn binary(op: BinaryOp, left: &Self, right: &Self) -> Self {
        let (precedence, loosest_left, loosest_right) = match op {
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => {
                (Precedence::Product, Precedence::Product, Precedence::Unary)
            }
            BinaryOp::Add | BinaryOp::Subtract => (Precedence::Sum, Precedence::Sum, Precedence::Product),
            BinaryOp::AndAlso => (Precedence::And, Precedence::And, Precedence::Comparison),
            // WGSL does not let `&&` and `||` mix without brackets.
            BinaryOp::OrElse if left.precedence == Precedence::Or => {
                (Precedence::Or, Precedence::Or, Precedence::Comparison)
            }
            BinaryOp::OrElse => (Precedence::Or, Precedence::Comparison, Precedence::Comparison),
            _ if op.compares() => (Precedence::Comparison, Precedence::Sum, Precedence::Sum),
            _ => (Precedence::Bits, Precedence::Unary, Precedence::Unary),
        };
        let text = format!("{} {} {}", left.within(loosest_left), op.symbol(), right.within(loosest_right));
        Self::of(text, precedence, &[left, right])
    }

    pub fn unary(&self, symbol: &str) -> Self {
        Self::of(format!("{symbol}{}", self.within(Precedence::Primary)), Precedence::Unary, &[self])
    }

    /// A member or a swizzle.
    pub fn dot(&self, member: &str) -> Self {
        Self::of(format!("{}.{member}", self.within(Precedence::Primary)), Precedence::Primary, &[self])
    }

    pub fn index(&self, index: &Self) -> Self {
        Self::of(
            format!("{}[{}]", self.within(Precedence::Primary), index.text),
            Precedence::Primary,
            &[self, index],
        )
    }

    /// Its text, in brackets if it binds more loosely than `loosest`.
    pub fn within(&self, loosest: Precedence) -> String {
        if self.precedence > loosest { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn is_constant(&self) -> bool {
        self.volatility == Volatility::Constant
    }

    /// Whether it is known to be from 0 up to, but not including, `limit`.
    pub fn is_known_below(&self, limit: u32) -> bool {
        self.known.is_some_and(|number| (0.0..limit.into()).contains(&number))
    }

    pub fn at_least(mut self, volatility: Volatility) -> Self {
        self.volatility = self.volatility.max(volatility);
        self
    }

    pub fn marked(mut self, role: Role, span: Span) -> Self {
        self.text = text::marked(role, span, &self.text);
        self
    }
}
