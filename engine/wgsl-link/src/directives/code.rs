//! The code between directives: macros are expanded, and `#{NAME}` and `{NAME}` are given their values.

use std::ops::Range;

use warpscope_base::link::Define;
use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_syntax::tokens::{Token, tokens};

use super::Preprocessor;
use super::lexeme::{Lexeme, spelled};
use super::macros::{Expansion, Following};
use crate::context::{Result, error};
use crate::defines::how_to_give;
use crate::syntax::{
    follows_separator, is_declared_here, is_separator, is_word, text_at, text_before, touches_previous,
};

/// A place for a define's value, which joins up with the text around it: `{SIZE}u`.
struct Injection<'a> {
    name: &'a str,
    bytes: Range<usize>,
    /// The index of the token after it.
    end: usize,
}

impl<'a> Injection<'a> {
    /// naga_oil's `#{NAME}` and `#NAME`, PlayCanvas's `{NAME}`, and templates' `${NAME}`, `{{NAME}}` and
    /// `##NAME##`. None of them is WGSL.
    fn at(tokens: &[Token<'a>], start: usize) -> Option<Self> {
        const FORMS: [&[&str]; 6] = [
            &["#", "{", "", "}"],
            &["#", ""],
            &["$", "{", "", "}"],
            &["#", "#", "", "#", "#"],
            &["{", "{", "", "}", "}"],
            &["{", "", "}"],
        ];
        if !matches!(tokens[start].text, "#" | "$" | "{") || follows_separator(tokens, start) {
            return None;
        }
        let fits = |(index, expected): (usize, &&str)| {
            let is_expected = if expected.is_empty() {
                is_word(tokens, index)
            } else {
                text_at(tokens, index) == *expected
            };
            is_expected && (index == start || touches_previous(tokens, index))
        };
        let form = FORMS.into_iter().find(|form| (start..).zip(*form).all(fits))?;
        let name = tokens[start + form.iter().position(|part| part.is_empty())?].text;
        // `{break}` is a block that lacks a semicolon.
        if matches!(name, "break" | "continue" | "return" | "discard") {
            return None;
        }
        let end = start + form.len();
        Some(Self { name, bytes: tokens[start].start..tokens[end - 1].end(), end })
    }
}

impl<'a> Preprocessor<'_, 'a> {
    pub(super) fn code(&mut self, file: FileId, bytes: Range<usize>, tokens: &[Token<'a>]) -> Result<()> {
        let text = &self.context.sources.file(file).text;
        let mut copied = bytes.start;
        let mut index = 0;
        while index < tokens.len() {
            let token = tokens[index];
            self.open_braces += i64::from(token.text == "{") - i64::from(token.text == "}");
            if let Some(injection) = Injection::at(tokens, index) {
                self.open_braces -= i64::from(token.text == "{");
                self.output.push_copied(&text[copied..token.start], file, copied);
                let span = Span::new(file, injection.bytes.clone());
                let value = self.value(injection.name, span);
                let value = self.recover(value)?;
                self.output.push_expanded(value.as_deref().unwrap_or(injection.name), span);
                copied = injection.bytes.end;
                index = injection.end;
            } else if let Some(end) = self.skip_wesl(tokens, index) {
                index = end;
            } else if self.is_macro_use(tokens, index) {
                self.output.push_copied(&text[copied..token.start], file, copied);
                let mut following = Following { tokens, file, next: index + 1 };
                let outcome = self.expand(&mut following);
                self.recover(outcome)?;
                index = following.next;
                copied = tokens[index - 1].end();
            } else {
                index += 1;
            }
        }
        self.output.push_copied(&text[copied..bytes.end], file, copied);
        Ok(())
    }

    /// A text with the values put in that it asks for.
    pub(super) fn injected(&mut self, text: &str, span: Span) -> Result<String> {
        let tokens = tokens(text);
        let mut injected = String::new();
        let mut copied = 0;
        for index in 0..tokens.len() {
            if let Some(injection) = Injection::at(&tokens, index).filter(|found| found.bytes.start >= copied)
            {
                injected += &text[copied..injection.bytes.start];
                injected += &self.value(injection.name, span)?;
                copied = injection.bytes.end;
            }
        }
        Ok(injected + &text[copied..])
    }

    pub(super) fn value(&mut self, name: &str, span: Span) -> Result<String> {
        if let Some(turn) = self.turn
            && name == "i"
        {
            return Ok(turn.to_string());
        }
        self.context.defines.note_use(name, span, false);
        let value = match (self.context.options.defines.get(name), self.macros.defined.get(name)) {
            (Some(Define::On), _) => "true".into(),
            (_, Some(definition)) if definition.body.is_empty() => "true".into(),
            (_, Some(definition)) => spelled(&definition.body),
            (Some(_), None) => "false".into(),
            (None, None) => {
                return Err(error(span, format!("`{name}` is not defined")).with_help(how_to_give(name)));
            }
        };
        self.context.budget.spend(value.len(), span)?;
        Ok(value)
    }

    /// The index after WESL's `import` or `@if(...)`, whose names are not macros.
    fn skip_wesl(&mut self, tokens: &[Token<'a>], start: usize) -> Option<usize> {
        let rest = &tokens[start..];
        if rest[0].text == "import" {
            let length = rest.iter().position(|token| token.text == ";").unwrap_or(rest.len());
            for token in &rest[..length] {
                self.note_declared(token.text);
            }
            return Some(start + length);
        }
        if rest[0].text != "@" || !matches!(text_at(rest, 1), "if" | "elif") || text_at(rest, 2) != "(" {
            return None;
        }
        let mut depth = 0;
        let closer = rest[2..].iter().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        });
        Some(closer.map_or(tokens.len(), |closer| start + 2 + closer))
    }

    pub(super) fn note_declared(&mut self, name: &str) {
        if let Some((name, definition)) = self.macros.defined.get_key_value(name)
            && !definition.may_be_name()
        {
            self.macros.declared.insert(name);
        }
    }

    fn is_macro_use(&mut self, tokens: &[Token<'a>], index: usize) -> bool {
        let name = tokens[index].text;
        let Some(definition) = self.macros.defined.get(name) else { return false };
        let is_uncalled = definition.parameters.is_some() && text_at(tokens, index + 1) != "(";
        // A flag called `compute` or `x` is no reason to touch `@compute` or `id.x`.
        let is_no_value = definition.is_given
            && !definition.may_be_name()
            && matches!(text_before(tokens, index), "@" | ".");
        if is_uncalled || is_no_value || is_separator(tokens, index + 1) || follows_separator(tokens, index) {
            return false;
        }
        if is_declared_here(tokens, index) {
            self.note_declared(name);
        }
        !self.macros.declared.contains(name)
    }

    /// Writes out the expansion of the macro that `following` follows.
    fn expand(&mut self, following: &mut Following<'_, 'a>) -> Result<()> {
        let name = following.tokens[following.next - 1];
        let name_span = Span::new(following.file, name.range());
        let mut expansion = Expansion::new(&self.macros, &mut self.context.budget, name_span, false);
        let lexemes = expansion.run(vec![Lexeme::new(name.text, name.kind)], Some(following))?;
        self.replaced.extend(expansion.used.into_iter().map(|used| (used, name_span)));

        let span = Span::new(following.file, name.start..following.tokens[following.next - 1].end());
        if lexemes.iter().any(|lexeme| lexeme.text == "{" || lexeme.text == "#") {
            let text = spelled(&lexemes);
            let injected = self.injected(&text, span)?;
            if injected != text {
                self.output.push_expanded(&injected, span);
                return Ok(());
            }
        }
        for lexeme in lexemes {
            if lexeme.needs_space_after(self.output.text()) {
                self.output.push_expanded(" ", span);
            }
            match lexeme.written {
                Some(written) => self.output.push_copied(&lexeme.text, written.file, written.start as usize),
                None => self.output.push_expanded(&lexeme.text, span),
            }
        }
        Ok(())
    }
}
