//! Statements that hold no block.

use crate::ast::{
    Attributes, BinaryOperator, Expression, ExpressionKind, Statement, StatementKind, ValueKeyword,
};
use crate::parser::depth::Level;
use crate::parser::operators::compound_assignment;
use crate::parser::{Parser, Result};
use crate::{Diagnostic, TextRange};

impl<'a> Parser<'a> {
    /// One that a semicolon ends.
    pub(super) fn simple_statement(&mut self, attributes: &Attributes) -> Result<Statement<'a>> {
        if !attributes.list.is_empty() || !attributes.filters.is_empty() {
            return Err(self.expected("a block, an `if`, a `switch` or a loop after an attribute"));
        }
        self.closed_statement(";", Self::simple_kind)
    }

    pub(super) fn closed_statement(
        &mut self,
        closer: &str,
        rule: fn(&mut Self) -> Result<StatementKind<'a>>,
    ) -> Result<Statement<'a>> {
        let start = self.peek().range;
        self.enter(Level::SimpleStatement)?;
        let kind = rule(self)?;
        self.leave(Level::SimpleStatement);
        let range = self.since(start);
        if !self.eat(closer) {
            return Err(self.expected_end_of_statement(closer));
        }
        Ok(Statement { attributes: Attributes::default(), kind, range })
    }

    fn expected_end_of_statement(&self, closer: &str) -> Diagnostic {
        let what = format!("`{closer}`");
        match self.peek().text {
            "," | "=" => self.expected_or_help(&what, "a statement declares or assigns one thing only"),
            _ => self.expected(&what),
        }
    }

    fn simple_kind(&mut self) -> Result<StatementKind<'a>> {
        if self.at_break_if() {
            let range = self.peek().range.to(self.peek_ahead(1).range);
            return Err(Diagnostic::error(
                range,
                "`break if` can stand only at the end of a `continuing` block",
            )
            .with_help("write `if condition { break; }`"));
        }
        Ok(if self.eat("break") {
            StatementKind::Break
        } else if self.eat("continue") {
            StatementKind::Continue
        } else if self.eat("discard") {
            StatementKind::Discard
        } else if self.eat("return") {
            let has_value = !self.at(";") && !self.at("}");
            StatementKind::Return(if has_value { Some(self.expression()?) } else { None })
        } else if self.eat("const_assert") {
            StatementKind::ConstAssert(self.expression()?)
        } else {
            self.declaration_or_effect()?
        })
    }

    pub(super) fn declaration_or_effect(&mut self) -> Result<StatementKind<'a>> {
        let keyword = match self.peek().text {
            "var" => ValueKeyword::Var,
            "let" => ValueKeyword::Let,
            "const" => ValueKeyword::Const,
            _ => return self.effect(),
        };
        self.value(keyword).map(StatementKind::Declare)
    }

    /// An assignment, an increment or a call.
    pub(super) fn effect(&mut self) -> Result<StatementKind<'a>> {
        if self.eat("_") {
            self.expect("=")?;
            return self.expression().map(StatementKind::Ignore);
        }
        self.check_start_of_effect()?;
        let target = self.unary()?.0;
        let found = self.peek().text;
        let operator = compound_assignment(found);
        if operator.is_none() && !matches!(found, "=" | "++" | "--") {
            return match target.kind {
                ExpressionKind::Call(call) => Ok(StatementKind::Call(*call)),
                _ => Err(self.expected_assignment()),
            };
        }
        if let Some(range) = not_assignable(&target) {
            return Err(Diagnostic::error(range, "this is a value, so nothing can be assigned to it"));
        }
        Ok(match self.advance().text {
            "++" => StatementKind::Increment { target, operator: BinaryOperator::Add },
            "--" => StatementKind::Increment { target, operator: BinaryOperator::Subtract },
            _ => StatementKind::Assign { target, operator, value: self.expression()? },
        })
    }

    fn check_start_of_effect(&self) -> Result<()> {
        const WHAT: &str = "a statement";
        if let Some(help) = self.hint_for_start() {
            return Err(self.expected(WHAT).with_help(help));
        }
        let help = match self.peek().text {
            "(" | "*" | "&" | "&&" => return Ok(()),
            _ if self.at_name() => return Ok(()),
            "fn" | "struct" | "alias" | "override" => {
                "this stands only outside functions: is a `}` missing above?"
            }
            "else" => "an `else` follows the `}` of its `if` at once",
            "continuing" => "`continuing` stands only at the end of a `loop`",
            _ => return Err(self.expected(WHAT)),
        };
        Err(self.expected_or_help(WHAT, help))
    }

    fn expected_assignment(&self) -> Diagnostic {
        self.expected_or_help(
            "`=` or another assignment",
            "a value alone is no statement: drop one with `_ = value;`",
        )
    }
}

/// The part of an assignment's left side that the grammar does not allow there.
fn not_assignable(mut target: &Expression) -> Option<TextRange> {
    loop {
        target = match &target.kind {
            ExpressionKind::Name(name) if name.template.is_empty() => return None,
            ExpressionKind::Call(_) => return None,
            ExpressionKind::Parenthesized(inner)
            | ExpressionKind::AddressOf(inner)
            | ExpressionKind::Dereference(inner)
            | ExpressionKind::Index { base: inner, .. }
            | ExpressionKind::Member { base: inner, .. } => inner,
            _ => return Some(target.range),
        };
    }
}
