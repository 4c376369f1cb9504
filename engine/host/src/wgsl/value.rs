//! An expression's text, with what is needed to put it inside another.

use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::BinaryOp;

use super::text;

/// From the tightest. WGSL gives shifts and bitwise operators no rank, so they are always bracketed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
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
pub enum Steadiness {
    /// A WGSL compiler would evaluate it, and refuse an overflow that the script merely wraps.
    Constant,
    /// It has one value wherever it stands.
    Steady,
    /// It reads something that a statement may change.
    Changing,
}

/// Evaluating one has no effect: what has an effect is written as a statement first.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub rank: Rank,
    pub steadiness: Steadiness,
    /// What a constant scalar, or every component of a constant vector, equals.
    pub known: Option<f64>,
    /// Operations from here to its deepest name or literal.
    pub depth: u32,
}

impl Value {
    pub fn name(text: impl Into<String>, steadiness: Steadiness) -> Self {
        Self { text: text.into(), rank: Rank::Primary, steadiness, known: None, depth: 0 }
    }

    pub fn constant(text: impl Into<String>, known: f64) -> Self {
        let value = Self::name(text, Steadiness::Constant);
        let rank = if value.text.starts_with('-') { Rank::Unary } else { Rank::Primary };
        Self { known: Some(known), rank, ..value }
    }

    pub fn uint(number: u32) -> Self {
        Self::constant(format!("{number}u"), number.into())
    }

    pub fn of(text: String, rank: Rank, operands: &[&Self]) -> Self {
        let steadiness = operands.iter().map(|it| it.steadiness).max().unwrap_or(Steadiness::Constant);
        let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or(0);
        Self { text, rank, steadiness, known: None, depth }
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        // Between commas, `a < b, c > d` would read as a template's arguments.
        let loosest = if arguments.len() > 1 { Rank::Sum } else { Rank::Bits };
        let list: Vec<String> = arguments.iter().map(|it| it.within(loosest)).collect();
        let operands: Vec<&Self> = arguments.iter().collect();
        Self::of(format!("{function}({})", list.join(", ")), Rank::Primary, &operands)
    }

    pub fn binary(op: BinaryOp, left: &Self, right: &Self) -> Self {
        let (rank, loosest_left, loosest_right) = match op {
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder => {
                (Rank::Product, Rank::Product, Rank::Unary)
            }
            BinaryOp::Add | BinaryOp::Subtract => (Rank::Sum, Rank::Sum, Rank::Product),
            BinaryOp::AndAlso => (Rank::And, Rank::And, Rank::Comparison),
            BinaryOp::OrElse if left.rank == Rank::Or => (Rank::Or, Rank::Or, Rank::Comparison),
            BinaryOp::OrElse => (Rank::Or, Rank::Comparison, Rank::Comparison),
            _ if op.compares() => (Rank::Comparison, Rank::Sum, Rank::Sum),
            _ => (Rank::Bits, Rank::Unary, Rank::Unary),
        };
        let text = format!("{} {} {}", left.within(loosest_left), op.symbol(), right.within(loosest_right));
        Self::of(text, rank, &[left, right])
    }

    pub fn unary(&self, symbol: &str) -> Self {
        Self::of(format!("{symbol}{}", self.within(Rank::Primary)), Rank::Unary, &[self])
    }

    /// A member or a swizzle.
    pub fn dot(&self, member: &str) -> Self {
        Self::of(format!("{}.{member}", self.within(Rank::Primary)), Rank::Primary, &[self])
    }

    pub fn index(&self, index: &Self) -> Self {
        Self::of(format!("{}[{}]", self.within(Rank::Primary), index.text), Rank::Primary, &[self, index])
    }

    /// Its text, in brackets if it binds more loosely than `loosest`.
    pub fn within(&self, loosest: Rank) -> String {
        if self.rank > loosest { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn is_constant(&self) -> bool {
        self.steadiness == Steadiness::Constant
    }

    pub fn at_least(mut self, steadiness: Steadiness) -> Self {
        self.steadiness = self.steadiness.max(steadiness);
        self
    }

    pub fn marked(mut self, role: Role, span: Span) -> Self {
        self.text = text::marked(role, span, &self.text);
        self
    }
}
