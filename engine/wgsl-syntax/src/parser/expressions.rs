//! Expressions without binary operators: literals, names, calls, indices, members and prefixes.

use crate::ast::{Call, Expression, ExpressionKind, Literal, Templated, UnaryOperator};
use crate::lexer::Class;
use crate::parser::depth::{Level, height_above};
use crate::parser::{Parser, Result};
use crate::tokens::TokenKind;
use crate::{TextRange, number};

/// A part of the tree, with the count of operations on the longest way down from it.
pub type Tall<T> = (T, usize);

type Prefix<'a> = fn(Box<Expression<'a>>) -> ExpressionKind<'a>;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Expression<'a>> {
        Ok(self.binary()?.0)
    }

    pub(super) fn unary(&mut self) -> Result<Tall<Expression<'a>>> {
        let prefixes = self.prefixes()?;
        let primary = self.primary()?;
        let (mut operand, mut height) = self.postfixes(primary)?;
        for (prefix, range) in prefixes.into_iter().rev() {
            self.leave(Level::Prefix);
            height = height_above(height, range)?;
            operand = Expression { kind: prefix(Box::new(operand)), range: self.since(range) };
        }
        Ok((operand, height))
    }

    fn prefixes(&mut self) -> Result<Vec<(Prefix<'a>, TextRange)>> {
        let mut prefixes = Vec::new();
        loop {
            let found = self.peek();
            let prefix: Prefix = match found.text {
                "-" | "--" => |operand| ExpressionKind::Unary(UnaryOperator::Negate, operand),
                "!" => |operand| ExpressionKind::Unary(UnaryOperator::Not, operand),
                "~" => |operand| ExpressionKind::Unary(UnaryOperator::Complement, operand),
                "*" => ExpressionKind::Dereference,
                "&" | "&&" => ExpressionKind::AddressOf,
                _ => return Ok(prefixes),
            };
            height_above(prefixes.len(), found.range)?;
            self.enter(Level::Prefix)?;
            prefixes.push((prefix, self.advance_one_character()));
        }
    }

    fn postfixes(&mut self, (mut base, mut height): Tall<Expression<'a>>) -> Result<Tall<Expression<'a>>> {
        let start = base.range;
        loop {
            let opener = self.peek();
            let kind = match opener.text {
                "." => {
                    self.advance();
                    ExpressionKind::Member { base: Box::new(base), name: self.name()? }
                }
                "[" => {
                    let (index, index_height) = self.bracketed("]")?;
                    height = height.max(index_height);
                    ExpressionKind::Index { base: Box::new(base), index }
                }
                _ => return Ok((base, height)),
            };
            height = height_above(height, opener.range)?;
            base = Expression { kind, range: self.since(start) };
        }
    }

    fn primary(&mut self) -> Result<Tall<Expression<'a>>> {
        let start = self.peek().range;
        let (kind, height) = if self.at("(") {
            let (inner, height) = self.bracketed(")")?;
            (ExpressionKind::Parenthesized(inner), height_above(height, start)?)
        } else if self.at_name() {
            self.name_or_call()?
        } else {
            (ExpressionKind::Literal(self.literal()?), 0)
        };
        Ok((Expression { kind, range: self.since(start) }, height))
    }

    fn literal(&mut self) -> Result<Literal> {
        const WHAT: &str = "an expression";
        let found = self.peek();
        let literal = match found.text {
            "true" => Literal::Bool(true),
            "false" => Literal::Bool(false),
            _ if found.class == Class::Token(TokenKind::Number) => {
                number::literal(found.text, found.range, &mut self.refusals)?
            }
            "+" => return Err(self.expected_or_help(WHAT, "WGSL has no `+` before a value: leave it out")),
            "{" | "[" if self.text[self.previous.bytes()].ends_with('=') => {
                return Err(self.expected_or_help(WHAT, "build a value with its type, as `array(1, 2, 3)`"));
            }
            "if" => return Err(self.expected_or_help(WHAT, "write `select(if_false, if_true, condition)`")),
            _ => return Err(self.expected(WHAT)),
        };
        self.advance();
        Ok(literal)
    }

    fn name_or_call(&mut self) -> Result<Tall<ExpressionKind<'a>>> {
        let (callee, callee_height) = self.templated()?;
        if !self.at("(") {
            return Ok((ExpressionKind::Name(callee), callee_height));
        }
        let (arguments, height) = self.arguments()?;
        let range = self.since(callee.range);
        Ok((ExpressionKind::Call(Box::new(Call { callee, arguments, range })), height.max(callee_height)))
    }

    pub(super) fn templated(&mut self) -> Result<Tall<Templated<'a>>> {
        let name = self.name()?;
        let (template, height) = self.template()?;
        Ok((Templated { name, template, range: self.since(name.range) }, height))
    }

    /// Empty if there is none.
    pub(super) fn template(&mut self) -> Result<Tall<Vec<Expression<'a>>>> {
        if self.peek().class != Class::TemplateStart {
            return Ok((Vec::new(), 0));
        }
        if self.peek_ahead(1).class == Class::TemplateEnd {
            self.advance();
            return Err(self.expected("a type or a value"));
        }
        self.bracketed_list(">")
    }

    pub(super) fn arguments(&mut self) -> Result<Tall<Vec<Expression<'a>>>> {
        self.bracketed_list(")")
    }

    /// From the opening bracket on. The list counts as one operation.
    fn bracketed_list(&mut self, closer: &str) -> Result<Tall<Vec<Expression<'a>>>> {
        self.enter(Level::Bracket)?;
        let opener = self.advance().range;
        let mut highest = 0;
        let items = self.list(closer, |parser| {
            let (item, height) = parser.binary()?;
            highest = highest.max(height);
            Ok(item)
        })?;
        self.leave(Level::Bracket);
        Ok((items, height_above(highest, opener)?))
    }

    /// From the opening bracket on.
    fn bracketed(&mut self, closer: &str) -> Result<Tall<Box<Expression<'a>>>> {
        self.enter(Level::Bracket)?;
        self.advance();
        let (inner, height) = self.binary()?;
        self.expect(closer)?;
        self.leave(Level::Bracket);
        Ok((Box::new(inner), height))
    }
}
