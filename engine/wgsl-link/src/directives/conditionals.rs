//! `#if`, `#ifdef`, `#elif`, `#else` and `#endif`: which parts of a file count.

use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind};

use super::Preprocessor;
use super::expression::evaluate;
use super::lexeme::lexed;
use super::lines::Directive;
use super::macros::Expansion;
use crate::context::{Result, error, warning};
use crate::defines::{how_to_give, is_in_capitals};
use crate::syntax::{is_word, text_at, text_before};

/// The conditionals of one file that are open, the innermost last.
#[derive(Default)]
pub(super) struct Conditionals<'a>(Vec<Conditional<'a>>);

struct Conditional<'a> {
    span: Span,
    state: State,
    has_else: bool,
    /// The one name that its first line tests, if it tests only one.
    subject: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No branch has been taken yet.
    Waiting,
    Taking,
    /// A branch was taken before, or the whole is left out.
    Done,
}

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Test {
    fn of(keyword: &str) -> Option<Self> {
        match keyword {
            "if" => Some(Self::Expression),
            "ifdef" => Some(Self::Defined),
            "ifndef" => Some(Self::Undefined),
            _ => None,
        }
    }
}

impl Conditionals<'_> {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.state == State::Taking)
    }

    /// Whether a `#define` of this name here holds whatever else is defined.
    pub fn gives_default(&self, name: &str) -> bool {
        self.0.last().is_none_or(|innermost| innermost.subject == Some(name))
    }

    pub fn finish(self) -> Result<()> {
        self.0.last().map_or(Ok(()), |open| Err(error(open.span, "this conditional has no `#endif`")))
    }
}

impl<'a> Preprocessor<'_, 'a> {
    /// Follows a directive if it is a conditional one, and says whether it is.
    pub(super) fn conditional(
        &mut self,
        directive: &Directive<'a>,
        file: FileId,
        open: &mut Conditionals<'a>,
    ) -> Result<bool> {
        let span = Span::new(file, directive.bytes.clone());
        let keyword = directive.keyword;
        if let Some(test) = Test::of(keyword) {
            let state = if open.is_active() { State::Waiting } else { State::Done };
            let mut names = directive.arguments.iter().filter(|token| is_name(token));
            let subject = match (names.next(), names.next()) {
                (Some(only_name), None) => Some(only_name.text),
                _ => None,
            };
            let state = self.branch(state, test, directive, span)?;
            open.0.push(Conditional { span, state, has_else: false, subject });
            return Ok(true);
        }

        let elif = keyword.strip_prefix("el").and_then(Test::of);
        if elif.is_none() && !matches!(keyword, "else" | "endif") {
            return Ok(false);
        }
        let mut innermost =
            open.0.pop().ok_or_else(|| error(span, format!("this `#{keyword}` has no `#if`")))?;
        if keyword == "endif" {
            return Ok(true);
        }
        if innermost.has_else {
            return Err(
                error(span, format!("this `#{keyword}` follows an `#else`")).with_other(innermost.span)
            );
        }
        let state = if innermost.state == State::Waiting { State::Waiting } else { State::Done };
        innermost.state = if let Some(test) = elif {
            self.branch(state, test, directive, span)?
        } else if let Some(test) = Test::of(text_at(&directive.arguments, 0)) {
            let arguments = directive.arguments[1..].to_vec();
            self.branch(state, test, &Directive { keyword, arguments, bytes: directive.bytes.clone() }, span)?
        } else {
            innermost.has_else = true;
            if state == State::Waiting { State::Taking } else { State::Done }
        };
        open.0.push(innermost);
        Ok(true)
    }

    /// The state at the start of a branch. A test that is wrong is reported, and fails.
    fn branch(&mut self, state: State, test: Test, directive: &Directive<'a>, span: Span) -> Result<State> {
        // Also where it is not tested, so that the page's controls stay put when one is changed.
        self.note_tested_names(&directive.arguments, test, span.file);
        if state == State::Done {
            return Ok(state);
        }
        let outcome = self.holds(test, directive, span);
        Ok(if self.recover(outcome)? == Some(true) { State::Taking } else { State::Waiting })
    }

    fn holds(&mut self, test: Test, directive: &Directive<'a>, span: Span) -> Result<bool> {
        let text = directive.text();
        if test != Test::Expression {
            let whole = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            let lexemes = lexed(&self.injected(whole.unwrap_or(&text), span)?);
            let name = lexemes
                .iter()
                .find(|lexeme| lexeme.text != "(")
                .filter(|name| name.kind != TokenKind::Symbol);
            let name = name.ok_or_else(|| error(span, format!("`#{}` needs a name", directive.keyword)))?;
            return Ok(self.macros.defined.contains_key(&*name.text) == (test == Test::Defined));
        }

        let lexemes = lexed(&self.injected(&text, span)?);
        let lexemes =
            Expansion::new(&self.macros, &mut self.context.budget, span, true).run(lexemes, None)?;
        let outcome = evaluate(&lexemes, span)?;
        for name in outcome.assumed_zero {
            if is_in_capitals(name) && !self.context.options.defines.contains_key(name) {
                let finding = warning(span, format!("`{name}` is not defined, so it counts as 0 here"));
                self.context.report(finding.with_help(how_to_give(name)));
            }
        }
        Ok(outcome.holds)
    }

    fn note_tested_names(&mut self, tokens: &[Token<'a>], test: Test, file: FileId) {
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| is_name(token)) {
            let before = text_before(tokens, index);
            let after = text_at(tokens, index + 1);
            let is_choice = matches!(before, "==" | "!=") && index >= 2 && is_word(tokens, index - 2);
            let is_piece = [before, after].iter().any(|text| matches!(*text, "{" | "}"));
            if is_choice || is_piece || after == "(" {
                continue;
            }
            let is_alone = matches!(before, "" | "(" | "!" | "&&" | "||" | "defined")
                && matches!(after, "" | ")" | "&&" | "||");
            self.context.defines.note_use(token.text, Span::new(file, token.range()), is_alone);
            if test != Test::Expression {
                return;
            }
        }
    }
}

fn is_name(token: &Token) -> bool {
    token.kind == TokenKind::Word && !matches!(token.text, "defined" | "true" | "false")
}
