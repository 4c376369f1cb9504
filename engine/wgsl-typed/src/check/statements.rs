//! Blocks, local declarations, and the statements that hold no others.

use warpscope_wgsl_syntax::ast::{self, ValueKeyword};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::flow::Exits;
use super::names::Meaning;
use super::{Checker, Result, functions, owned};
use crate::ir::{Access, AddressSpace, Block, Local, LocalId, Statement, StatementKind, Type, View};

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, text: &ast::Block<'a>) -> Result<(Block, Exits)> {
        self.names.open_scope();
        let checked = self.under_attributes(&text.attributes, |checker| checker.statements(text))?;
        self.names.close_scope();
        Ok(checked)
    }

    /// A block's statements, in the scope that is open.
    pub(super) fn statements(&mut self, text: &ast::Block<'a>) -> Result<(Block, Exits)> {
        let mut block = Block::default();
        let mut exits = Exits::NEXT;
        for statement in &text.statements {
            let (checked, own_exits) = self.statement(statement, text.range)?;
            block.statements.extend(checked);
            exits = exits.then(own_exits);
        }
        Ok((block, exits))
    }

    /// `None` for one that does nothing at run time. A name that it declares ends with `scope`.
    pub(super) fn statement(
        &mut self,
        text: &ast::Statement<'a>,
        scope: TextRange,
    ) -> Result<(Option<Statement>, Exits)> {
        let (kind, exits) = match &text.kind {
            ast::StatementKind::Declare(value) if value.keyword == ValueKeyword::Const => {
                let meaning =
                    self.constant_declaration(value, Some(TextRange { start: text.range.end, ..scope }))?;
                self.names.declare_local(value.name, meaning)?;
                return Ok((None, Exits::NEXT));
            }
            ast::StatementKind::ConstAssert(condition) => {
                self.const_assert(condition)?;
                return Ok((None, Exits::NEXT));
            }
            _ => self.under_attributes(&text.attributes, |checker| checker.running_statement(text))?,
        };
        Ok((Some(Statement { kind, range: text.range }), exits))
    }

    fn running_statement(&mut self, text: &ast::Statement<'a>) -> Result<(StatementKind, Exits)> {
        use ast::StatementKind as Text;
        let goes_on = |kind| (kind, Exits::NEXT);
        let range = text.range;
        match &text.kind {
            Text::Block(block) => {
                self.block(block).map(|(block, exits)| (StatementKind::Block(block), exits))
            }
            Text::If { clauses, otherwise } => self.if_statement(clauses, otherwise.as_ref()),
            Text::Switch { selector, body_attributes, cases } => {
                self.switch(selector, body_attributes, cases)
            }
            Text::Loop { body, continuing } => self.loop_statement(body, continuing.as_ref(), range),
            Text::For { start, test, update, body } => {
                self.for_statement(start.as_deref(), test.as_ref(), update.as_deref(), body, range)
            }
            Text::While { test, body } => self.while_statement(test, body, range),
            Text::Break => self.break_statement(range),
            Text::Continue => self.continue_statement(range),
            Text::Return(value) => self.return_statement(value.as_ref(), range),
            Text::Declare(value) => self.local_declaration(value).map(goes_on),
            Text::Assign { target, operator, value } => {
                self.assignment(target, *operator, value, range).map(goes_on)
            }
            Text::Increment { target, operator } => self.increment(target, *operator).map(goes_on),
            Text::Ignore(value) => self.ignored(value).map(goes_on),
            Text::Call(call) => self.call_statement(call).map(goes_on),
            Text::Discard => {
                self.body.summary.stages.note_discard(range);
                Ok(goes_on(StatementKind::Discard))
            }
            Text::ConstAssert(_) => Ok(goes_on(StatementKind::Block(Block::default()))),
        }
    }

    fn local_declaration(&mut self, text: &ast::Value<'a>) -> Result<StatementKind> {
        let is_variable = text.keyword == ValueKeyword::Var;
        if let Some((space, _)) = self.variable_template(text)?
            && space != AddressSpace::Function
        {
            let message = format!("a `{}` variable must be declared outside any function", space.name());
            return Err(Diagnostic::error(text.name.range, message));
        }
        let (ty, value) = self.typed_initializer(text)?;
        if is_variable {
            let view = View { space: AddressSpace::Function, ty: ty.clone(), access: Access::ReadWrite };
            self.check_held(&view, text.name.range)?;
        } else {
            functions::check_nameable(&ty, "a `let`", text.name.range)?;
            self.check_array_lengths(&ty, text.name.range);
        }

        let local = LocalId(self.body.locals.len());
        if matches!(ty, Type::Pointer(_) | Type::Texture(_))
            && let Some(root) = value.as_ref().and_then(|value| self.root(value))
        {
            self.body.let_roots.insert(local, root);
        }
        self.body.locals.push(Local { name: owned(text.name), ty, is_variable });
        self.names.declare_local(text.name, Meaning::Local(local))?;
        Ok(StatementKind::Declare { local, value })
    }
}
