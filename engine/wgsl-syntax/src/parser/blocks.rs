//! Blocks, and the statements that hold them.

use crate::Diagnostic;
use crate::ast::{Attributes, Block, Case, Continuing, Selector, Statement, StatementKind, Test};
use crate::lexer::Class;
use crate::parser::depth::Level;
use crate::parser::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Result<Block<'a>> {
        let mut block = self.open_block()?;
        self.statements(&mut block, |_| false)?;
        self.close_block(&mut block)?;
        Ok(block)
    }

    /// Reads its attributes and its opening brace.
    fn open_block(&mut self) -> Result<Block<'a>> {
        let attributes = self.attributes()?;
        if !self.at("{") {
            return Err(self.expected_brace());
        }
        self.enter(Level::Block)?;
        self.enter(Level::Statement)?;
        Ok(Block { attributes, statements: Vec::new(), range: self.advance().range })
    }

    fn expected_brace(&self) -> Diagnostic {
        let help = match self.peek().text {
            "=" => "compare with `==`",
            _ => "a body needs its braces, even around one statement",
        };
        self.expected_or_help("`{`", help)
    }

    fn close_block(&mut self, block: &mut Block<'a>) -> Result<()> {
        if self.peek().class == Class::End {
            return Err(self.expected("`}`").with_help("a `{` is never closed").with_other(block.range));
        }
        self.expect("}")?;
        self.leave(Level::Statement);
        self.leave(Level::Block);
        block.range = self.since(block.range);
        Ok(())
    }

    /// Up to the closing brace, or to where `stops` holds.
    fn statements(&mut self, block: &mut Block<'a>, stops: fn(&Self) -> bool) -> Result<()> {
        while !self.at("}") && self.peek().class != Class::End && !stops(self) {
            if !self.eat(";") {
                block.statements.push(self.statement()?);
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let attributes = self.attributes()?;
        let start = self.peek().range;
        let rule: fn(&mut Self) -> Result<StatementKind<'a>> = match self.peek().text {
            "{" => return self.block_statement(attributes),
            "if" => Self::if_statement,
            "switch" => Self::switch_statement,
            "loop" => Self::loop_statement,
            "for" => Self::for_statement,
            "while" => Self::while_statement,
            _ => return self.simple_statement(&attributes),
        };
        self.enter(Level::Statement)?;
        let kind = rule(self)?;
        self.leave(Level::Statement);
        Ok(Statement { attributes, kind, range: self.since(start) })
    }

    fn block_statement(&mut self, attributes: Attributes<'a>) -> Result<Statement<'a>> {
        let block = Block { attributes, ..self.block()? };
        Ok(Statement {
            attributes: Attributes::default(),
            range: block.range,
            kind: StatementKind::Block(block),
        })
    }

    /// From its keyword on.
    fn test(&mut self) -> Result<Test<'a>> {
        let keyword = self.advance().range;
        let expression = self.expression()?;
        Ok(Test { expression, header: self.since(keyword) })
    }

    fn if_statement(&mut self) -> Result<StatementKind<'a>> {
        let mut clauses = vec![(self.test()?, self.block()?)];
        let mut otherwise = None;
        while otherwise.is_none() && self.eat("else") {
            if self.at("if") {
                self.enter(Level::Statement)?;
                clauses.push((self.test()?, self.block()?));
            } else {
                otherwise = Some(self.block()?);
            }
        }
        for _ in 1..clauses.len() {
            self.leave(Level::Statement);
        }
        Ok(StatementKind::If { clauses, otherwise })
    }

    fn switch_statement(&mut self) -> Result<StatementKind<'a>> {
        let selector = self.test()?;
        let mut body = self.open_block()?;
        let mut cases = vec![self.case()?];
        while !self.at("}") && self.peek().class != Class::End {
            cases.push(self.case()?);
        }
        self.close_block(&mut body)?;
        Ok(StatementKind::Switch { selector, body_attributes: body.attributes, cases })
    }

    fn case(&mut self) -> Result<Case<'a>> {
        let mut selectors = Vec::new();
        if self.eat("default") {
            selectors.push(Selector::Default(self.previous));
        } else if self.eat("case") {
            selectors.push(self.selector()?);
            while self.eat(",") && !matches!(self.peek().text, ":" | "{" | "@") {
                selectors.push(self.selector()?);
            }
        } else {
            return Err(self.expected("`case` or `default`"));
        }
        self.eat(":");
        if self.at("case") || self.at("default") {
            return Err(self.expected_or_help("`{`", "list several values in one case, as `case 1, 2:`"));
        }
        Ok(Case { selectors, body: self.block()? })
    }

    fn selector(&mut self) -> Result<Selector<'a>> {
        if self.eat("default") {
            return Ok(Selector::Default(self.previous));
        }
        self.expression().map(Selector::Value)
    }

    fn loop_statement(&mut self) -> Result<StatementKind<'a>> {
        self.advance();
        let mut body = self.open_block()?;
        self.statements(&mut body, |parser| parser.at("continuing"))?;
        let continuing = if self.eat("continuing") { Some(self.continuing()?) } else { None };
        self.expect_last("`continuing` comes last in its loop")?;
        self.close_block(&mut body)?;
        Ok(StatementKind::Loop { body, continuing })
    }

    fn continuing(&mut self) -> Result<Continuing<'a>> {
        let mut body = self.open_block()?;
        self.statements(&mut body, Self::at_break_if)?;
        let mut break_if = None;
        if self.at_break_if() {
            let keyword = self.advance().range;
            let test = self.test()?;
            break_if = Some(Test { header: self.since(keyword), ..test });
            self.expect(";")?;
            // Chromium takes empty statements here, though the grammar has none.
            while self.eat(";") {}
        }
        self.expect_last("`break if` comes last in its `continuing` block")?;
        self.close_block(&mut body)?;
        Ok(Continuing { body, break_if })
    }

    pub(super) fn at_break_if(&self) -> bool {
        self.at("break") && self.peek_ahead(1).text == "if"
    }

    fn expect_last(&self, help: &str) -> Result<()> {
        if self.at("}") || self.peek().class == Class::End {
            return Ok(());
        }
        Err(self.expected_or_help("`}`", help))
    }

    fn for_statement(&mut self) -> Result<StatementKind<'a>> {
        self.advance();
        if !self.eat("(") {
            return Err(self.expected_or_help("`(`", "write `for (var i = 0u; i < count; i++)`"));
        }
        let start = self.for_part(";", Self::declaration_or_effect)?;
        let test = if self.at(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        let update = self.for_part(")", Self::effect)?;
        let test = test.map(|expression| Test { header: expression.range, expression });
        Ok(StatementKind::For { start, test, update, body: self.block()? })
    }

    fn for_part(
        &mut self,
        closer: &str,
        rule: fn(&mut Self) -> Result<StatementKind<'a>>,
    ) -> Result<Option<Box<Statement<'a>>>> {
        if self.eat(closer) {
            return Ok(None);
        }
        self.closed_statement(closer, rule).map(|statement| Some(Box::new(statement)))
    }

    fn while_statement(&mut self) -> Result<StatementKind<'a>> {
        Ok(StatementKind::While { test: self.test()?, body: self.block()? })
    }
}
