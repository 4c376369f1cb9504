//! Branches, loops and jumps, with the specification's analysis of how control can leave each.

use std::collections::BTreeMap;

use warpscope_wgsl_syntax::ast::{self, Attributes, Selector};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::{Checker, Result};
use crate::ir::{Block, Case, Expression, Loop, Scalar, StatementKind, Test, Type};

/// Chromium refuses more.
const MOST_SELECTORS: usize = 16_383;

/// The ways in which control can leave a statement: what the specification calls its behaviours.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Exits {
    pub next: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    const NONE: Self = Self { next: false, breaks: false, continues: false, returns: false };
    pub const NEXT: Self = Self { next: true, ..Self::NONE };

    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }

    /// Of one statement after another, which may be unreachable.
    pub fn then(self, following: Self) -> Self {
        if self.next { Self { next: false, ..self }.or(following) } else { self }
    }
}

pub enum Enclosing {
    Switch,
    LoopBody {
        first_continue: Option<TextRange>,
    },
    /// `skipped` runs from the body's first `continue` to the end of its statements.
    Continuing {
        skipped: Option<TextRange>,
    },
}

type Checked = Result<(StatementKind, Exits)>;

impl<'a> Checker<'a> {
    fn test(&mut self, text: &ast::Test<'a>) -> Result<Test> {
        Ok(Test { expression: self.condition(&text.expression)?, header: text.header })
    }

    pub(super) fn if_statement(
        &mut self,
        clause_texts: &[(ast::Test<'a>, ast::Block<'a>)],
        otherwise_text: Option<&ast::Block<'a>>,
    ) -> Checked {
        let mut clauses = Vec::new();
        let mut exits = Exits::NONE;
        for (test, body) in clause_texts {
            let test = self.test(test)?;
            let (body, body_exits) = self.block(body)?;
            clauses.push((test, body));
            exits = exits.or(body_exits);
        }
        let (otherwise, otherwise_exits) = otherwise_text.map(|block| self.block(block)).transpose()?.unzip();
        Ok((StatementKind::If { clauses, otherwise }, exits.or(otherwise_exits.unwrap_or(Exits::NEXT))))
    }

    pub(super) fn switch(
        &mut self,
        selector: &ast::Test<'a>,
        attributes: &Attributes<'a>,
        texts: &[ast::Case<'a>],
    ) -> Checked {
        let (expression, values) = self.selector_and_values(&selector.expression, texts)?;
        check_one_default(texts, selector.header)?;
        if texts.iter().map(|case| case.selectors.len()).sum::<usize>() > MOST_SELECTORS {
            let message = format!("a `switch` has at most {MOST_SELECTORS} cases");
            self.report(Diagnostic::refused(selector.header, message));
        }

        let mut cases = Vec::new();
        let mut exits = Exits::NONE;
        self.body.enclosing.push(Enclosing::Switch);
        self.under_attributes(attributes, |checker| {
            for (text, values) in texts.iter().zip(values) {
                let (body, body_exits) = checker.block(&text.body)?;
                let is_default =
                    text.selectors.iter().any(|selector| matches!(selector, Selector::Default(_)));
                cases.push(Case { values, is_default, body });
                exits = exits.or(body_exits);
            }
            Ok(())
        })?;
        self.body.enclosing.pop();

        let selector = Test { expression, header: selector.header };
        Ok((
            StatementKind::Switch { selector, cases },
            Exits { next: exits.next || exits.breaks, breaks: false, ..exits },
        ))
    }

    /// The selector, and each case's values, in the one integer type that they share.
    fn selector_and_values(
        &mut self,
        selector: &ast::Expression<'a>,
        cases: &[ast::Case<'a>],
    ) -> Result<(Expression, Vec<Vec<i128>>)> {
        let selector = self.value(selector)?;
        let mut labels = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            for label in &case.selectors {
                if let Selector::Value(label) = label {
                    labels.push((index, self.value(label)?));
                }
            }
        }

        let scalars = std::iter::once(&selector).chain(labels.iter().map(|(_, label)| label));
        let first_concrete =
            scalars.map(|value| &value.ty).find(|ty| !ty.scalar().is_some_and(|scalar| scalar.is_abstract()));
        let ty = first_concrete.cloned().unwrap_or(Type::Scalar(Scalar::I32));
        if !matches!(ty, Type::Scalar(scalar) if scalar.is_integer()) {
            return Err(Diagnostic::error(
                selector.range,
                format!("`switch` works on integers, not on `{ty}`"),
            ));
        }
        let selector =
            self.operations.convert_for(selector, &ty, || "the selector of this `switch`".into())?;

        let mut values = vec![Vec::new(); cases.len()];
        let mut earlier = BTreeMap::new();
        for (index, label) in labels {
            let label = self.operations.convert_for(label, &ty, || "a `case` of this `switch`".into())?;
            let constant = self.constant_value(&label, "the value of a `case`")?;
            let Some(value) = constant.number().and_then(|number| number.integer()) else { continue };
            if let Some(first) = earlier.insert(value, label.range) {
                return Err(Diagnostic::error(label.range, format!("two cases have the value {value}"))
                    .with_other(first));
            }
            values[index].push(value);
        }
        Ok((selector, values))
    }

    pub(super) fn loop_statement(
        &mut self,
        body_text: &ast::Block<'a>,
        continuing_text: Option<&ast::Continuing<'a>>,
        range: TextRange,
    ) -> Checked {
        let mut checked = empty_loop("loop", range);
        self.names.open_scope();
        let exits = self.under_attributes(&body_text.attributes, |checker| {
            checker.body.enclosing.push(Enclosing::LoopBody { first_continue: None });
            let (body, exits) = checker.statements(body_text)?;
            checked.body = body;
            let first_continue = match checker.body.enclosing.pop() {
                Some(Enclosing::LoopBody { first_continue }) => first_continue,
                _ => None,
            };
            if let Some(text) = continuing_text {
                let skipped =
                    first_continue.map(|jump| TextRange { start: jump.start, end: text.body.range.start });
                (checked.continuing, checked.break_if) = checker.continuing(text, skipped)?;
            }
            Ok(exits)
        })?;
        self.names.close_scope();
        Ok(self.finish_loop(checked, exits))
    }

    fn continuing(
        &mut self,
        text: &ast::Continuing<'a>,
        skipped: Option<TextRange>,
    ) -> Result<(Block, Option<Test>)> {
        self.body.enclosing.push(Enclosing::Continuing { skipped });
        self.names.open_scope();
        let checked = self.under_attributes(&text.body.attributes, |checker| {
            let (block, _) = checker.statements(&text.body)?;
            let break_if = text.break_if.as_ref().map(|test| checker.test(test)).transpose()?;
            Ok((block, break_if))
        })?;
        self.names.close_scope();
        self.body.enclosing.pop();
        Ok(checked)
    }

    pub(super) fn for_statement(
        &mut self,
        start: Option<&ast::Statement<'a>>,
        test: Option<&ast::Test<'a>>,
        update: Option<&ast::Statement<'a>>,
        body: &ast::Block<'a>,
        range: TextRange,
    ) -> Checked {
        let mut checked = empty_loop("for", range);
        self.names.open_scope();
        if let Some(start) = start {
            checked.start = self.statement(start, range)?.0;
        }
        checked.test = test.map(|test| self.test(test)).transpose()?;
        if let Some(update) = update {
            checked.update = self.statement(update, range)?.0;
        }
        let (body, exits) = self.loop_body(body)?;
        self.names.close_scope();
        Ok(self.finish_loop(Loop { body, ..checked }, exits))
    }

    pub(super) fn while_statement(
        &mut self,
        test: &ast::Test<'a>,
        body: &ast::Block<'a>,
        range: TextRange,
    ) -> Checked {
        let test = Some(self.test(test)?);
        let (body, exits) = self.loop_body(body)?;
        Ok(self.finish_loop(Loop { test, body, ..empty_loop("while", range) }, exits))
    }

    fn loop_body(&mut self, text: &ast::Block<'a>) -> Result<(Block, Exits)> {
        self.body.enclosing.push(Enclosing::LoopBody { first_continue: None });
        let checked = self.block(text)?;
        self.body.enclosing.pop();
        Ok(checked)
    }

    fn finish_loop(&mut self, checked: Loop, body: Exits) -> (StatementKind, Exits) {
        let always_returns = body == Exits { returns: true, ..Exits::NONE };
        let next = checked.test.is_some() || body.breaks || (checked.break_if.is_some() && !always_returns);
        if !next && !body.returns {
            self.report(Diagnostic::refused(
                checked.keyword,
                "this loop has no `break` or `return` to end it",
            ));
        }
        (StatementKind::Loop(Box::new(checked)), Exits { next, returns: body.returns, ..Exits::NONE })
    }

    pub(super) fn break_statement(&mut self, range: TextRange) -> Checked {
        match self.body.enclosing.last() {
            Some(Enclosing::Switch | Enclosing::LoopBody { .. }) => {
                Ok((StatementKind::Break, Exits { breaks: true, ..Exits::NONE }))
            }
            Some(Enclosing::Continuing { .. }) => {
                Err(Diagnostic::error(range, "`break` cannot leave a `continuing` block")
                    .with_help("end the block with `break if condition;`"))
            }
            None => Err(Diagnostic::error(range, "`break` is outside any loop or switch")),
        }
    }

    pub(super) fn continue_statement(&mut self, range: TextRange) -> Checked {
        match self.body.enclosing.iter_mut().rfind(|enclosing| !matches!(enclosing, Enclosing::Switch)) {
            Some(Enclosing::LoopBody { first_continue }) => {
                first_continue.get_or_insert(range);
                Ok((StatementKind::Continue, Exits { continues: true, ..Exits::NONE }))
            }
            Some(_) => Err(Diagnostic::error(range, "`continue` cannot be in a `continuing` block")),
            None => Err(Diagnostic::error(range, "`continue` is outside any loop")),
        }
    }

    pub(super) fn return_statement(
        &mut self,
        text: Option<&ast::Expression<'a>>,
        range: TextRange,
    ) -> Checked {
        if self.body.enclosing.iter().any(|enclosing| matches!(enclosing, Enclosing::Continuing { .. })) {
            return Err(Diagnostic::error(range, "`return` cannot be in a `continuing` block"));
        }
        let place = format!("`{}` returns", self.body.function_name);
        let value = match (text, self.body.result.clone()) {
            (Some(text), Some(ty)) => {
                let value = self.value(text)?;
                Some(self.operations.convert_for(value, &ty, || format!("what {place}"))?)
            }
            (None, None) => None,
            (None, Some(ty)) => {
                return Err(Diagnostic::error(range, format!("{place} `{ty}`, but this returns nothing")));
            }
            (Some(text), None) => {
                return Err(Diagnostic::error(
                    text.range,
                    format!("{place} nothing, but this returns a value"),
                )
                .with_help("give the function a result type, with `->`"));
            }
        };
        Ok((StatementKind::Return(value), Exits { returns: true, ..Exits::NONE }))
    }

    /// A `continuing` block must not use a name whose declaration a `continue` can jump over.
    pub(super) fn check_not_skipped(&mut self, name: ast::Name, declared: TextRange) {
        let jump_over = |enclosing: &Enclosing| match enclosing {
            Enclosing::Continuing { skipped: Some(skipped) } if skipped.contains(declared) => {
                Some(skipped.start)
            }
            _ => None,
        };
        let Some(start) = self.body.enclosing.iter().find_map(jump_over) else { return };
        let message =
            format!("this `continue` jumps over the declaration of `{}`, which `continuing` uses", name.text);
        self.report(
            Diagnostic::refused(keyword_at("continue", start), message)
                .with_other(declared)
                .with_help("declare it before the `continue`"),
        );
    }
}

fn keyword_at(keyword: &str, start: u32) -> TextRange {
    TextRange { start, end: start + keyword.len() as u32 }
}

fn empty_loop(keyword: &str, statement: TextRange) -> Loop {
    Loop {
        keyword: keyword_at(keyword, statement.start),
        start: None,
        test: None,
        body: Block::default(),
        update: None,
        continuing: Block::default(),
        break_if: None,
    }
}

fn check_one_default(cases: &[ast::Case], header: TextRange) -> Result {
    let mut defaults = cases.iter().flat_map(|case| &case.selectors).filter_map(|selector| match selector {
        Selector::Default(range) => Some(*range),
        Selector::Value(_) => None,
    });
    match (defaults.next(), defaults.next()) {
        (Some(_), None) => Ok(()),
        (Some(first), Some(second)) => {
            Err(Diagnostic::error(second, "this `switch` has two defaults").with_other(first))
        }
        (None, _) => {
            Err(Diagnostic::error(header, "this `switch` has no `default`").with_help("add `default {}`"))
        }
    }
}
