//! Binary operators. WGSL gives only some pairs a precedence. The others get C's, as in native wgpu, and a refusal.

use crate::ast::{BinaryOperator, Expression, ExpressionKind};
use crate::lexer::Class;
use crate::parser::depth::height_above;
use crate::parser::expressions::Tall;
use crate::parser::{Parser, Result};
use crate::{Diagnostic, TextRange};

/// A longer expression is not quoted in a help.
const LONGEST_QUOTE: usize = 80;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    OrElse,
    AndThen,
    Or,
    Xor,
    And,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
}

const OPERATORS: [(BinaryOperator, Precedence); 18] = [
    (BinaryOperator::Add, Precedence::Sum),
    (BinaryOperator::Subtract, Precedence::Sum),
    (BinaryOperator::Multiply, Precedence::Product),
    (BinaryOperator::Divide, Precedence::Product),
    (BinaryOperator::Remainder, Precedence::Product),
    (BinaryOperator::Equal, Precedence::Equality),
    (BinaryOperator::NotEqual, Precedence::Equality),
    (BinaryOperator::Less, Precedence::Order),
    (BinaryOperator::LessEqual, Precedence::Order),
    (BinaryOperator::Greater, Precedence::Order),
    (BinaryOperator::GreaterEqual, Precedence::Order),
    (BinaryOperator::And, Precedence::And),
    (BinaryOperator::Or, Precedence::Or),
    (BinaryOperator::Xor, Precedence::Xor),
    (BinaryOperator::ShiftLeft, Precedence::Shift),
    (BinaryOperator::ShiftRight, Precedence::Shift),
    (BinaryOperator::AndThen, Precedence::AndThen),
    (BinaryOperator::OrElse, Precedence::OrElse),
];

impl Precedence {
    /// Whether the grammar lets an operation of `inner` be an operand of this one, without brackets.
    fn admits(self, inner: Self) -> bool {
        match self {
            Self::Sum | Self::Product => true,
            Self::Shift => false,
            Self::Equality | Self::Order => inner >= Self::Shift,
            Self::Or | Self::Xor | Self::And => inner == self,
            Self::OrElse | Self::AndThen => inner == self || inner >= Self::Equality,
        }
    }
}

/// The operator of `+=` and its like.
pub fn compound_assignment(token: &str) -> Option<BinaryOperator> {
    let symbol = token.strip_suffix('=')?;
    let (operator, precedence) = OPERATORS.into_iter().find(|(operator, _)| operator.symbol() == symbol)?;
    (precedence != Precedence::Order).then_some(operator)
}

#[derive(Clone, Copy)]
struct Infix {
    operator: BinaryOperator,
    precedence: Precedence,
    range: TextRange,
}

struct Operand<'a> {
    expression: Expression<'a>,
    height: usize,
    /// Its own operator, if it is a binary operation without brackets.
    infix: Option<Infix>,
}

/// An operand that needs brackets.
struct Mix {
    range: TextRange,
    inner: Infix,
    outer: Infix,
}

impl<'a> Parser<'a> {
    pub(super) fn binary(&mut self) -> Result<Tall<Expression<'a>>> {
        // Left sides whose right side is being read. Their operators bind tighter and tighter.
        let mut open: Vec<(Operand, Infix)> = Vec::new();
        let mut mixes = Vec::new();
        loop {
            let (expression, height) = self.unary()?;
            let mut right = Operand { expression, height, infix: None };
            let next = self.infix();
            let ends = |infix: Infix| next.is_none_or(|next| next.precedence <= infix.precedence);
            while let Some((left, infix)) = open.pop_if(|(_, infix)| ends(*infix)) {
                right = join(left, infix, right, &mut mixes)?;
            }
            let Some(next) = next else {
                self.refusals.extend(refuse_mixes(self.text, right.expression.range, &mixes));
                return Ok((right.expression, right.height));
            };
            open.push((right, next));
        }
    }

    fn infix(&mut self) -> Option<Infix> {
        let found = self.peek();
        if matches!(found.class, Class::TemplateStart | Class::TemplateEnd) {
            return None;
        }
        // With no operand after it, `--` was meant to count down.
        let is_split = found.text == "--" && !matches!(self.peek_ahead(1).text, ";" | ")" | "]" | "," | "{");
        let symbol = if is_split { "-" } else { found.text };
        let (operator, precedence) =
            OPERATORS.into_iter().find(|(operator, _)| operator.symbol() == symbol)?;
        let range = if is_split { self.advance_one_character() } else { self.advance().range };
        Some(Infix { operator, precedence, range })
    }
}

fn join<'a>(
    left: Operand<'a>,
    outer: Infix,
    right: Operand<'a>,
    mixes: &mut Vec<Mix>,
) -> Result<Operand<'a>> {
    for operand in [&left, &right] {
        if let Some(inner) = operand.infix.filter(|inner| !outer.precedence.admits(inner.precedence)) {
            mixes.push(Mix { range: operand.expression.range, inner, outer });
        }
    }
    let height = height_above(left.height.max(right.height), outer.range)?;
    let range = left.expression.range.to(right.expression.range);
    let kind = ExpressionKind::Binary(outer.operator, Box::new(left.expression), Box::new(right.expression));
    Ok(Operand { expression: Expression { kind, range }, height, infix: Some(outer) })
}

/// One refusal for the whole of an expression.
fn refuse_mixes(text: &str, whole: TextRange, mixes: &[Mix]) -> Option<Diagnostic> {
    let Mix { inner, outer, .. } = mixes.first()?;
    let inner_symbol = inner.operator.symbol();
    let outer_symbol = outer.operator.symbol();
    let is_left = inner.range < outer.range;
    let message = match is_left {
        _ if inner_symbol == outer_symbol => format!("chaining `{inner_symbol}` needs brackets"),
        true => format!("mixing `{inner_symbol}` and `{outer_symbol}` needs brackets"),
        false => format!("mixing `{outer_symbol}` and `{inner_symbol}` needs brackets"),
    };
    let form = match with_brackets(text, whole, mixes) {
        Some(form) => form,
        None if is_left => format!("(… {inner_symbol} …) {outer_symbol} …"),
        None => format!("… {outer_symbol} (… {inner_symbol} …)"),
    };
    let help = format!("write `{form}`, which is how it runs here");
    Some(Diagnostic::refused(inner.range.to(outer.range), message).with_help(help))
}

fn with_brackets(text: &str, whole: TextRange, mixes: &[Mix]) -> Option<String> {
    let written = &text[whole.bytes()];
    if written.len() > LONGEST_QUOTE || written.contains('\n') {
        return None;
    }
    let mut brackets: Vec<_> =
        mixes.iter().flat_map(|mix| [(mix.range.start, '('), (mix.range.end, ')')]).collect();
    brackets.sort_unstable();
    let mut form = written.to_owned();
    for (at, bracket) in brackets.into_iter().rev() {
        form.insert((at - whole.start) as usize, bracket);
    }
    Some(form)
}
