//! Replaces a toy's defines, and its string literals, in the text between its directives.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::link::{Define, LinkOptions};
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Span};
use warpscope_base::words;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind};

use super::error;
use super::settings::{SCREEN_DEFINES, Settings};

/// The characters that a `String` has room for.
const STRING_LENGTH: usize = 20;
/// Of all the text that is read or made, since a define that names another twice doubles it.
const MAX_BYTES: usize = 4 * SOURCE_BYTES;

/// A text that is being read: a file of the user's, or a header of our own.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub enum Origin {
    File(FileId),
    /// With the `#include` that asked for it.
    Header(Span),
}

impl Input<'_> {
    /// From the first of some tokens to the last.
    pub fn span(self, tokens: &[Token]) -> Span {
        let start = tokens.first().map_or(0, |first| first.start);
        let end = tokens.last().map_or(0, Token::end);
        match self.origin {
            Origin::File(file) => Span::new(file, start..end),
            Origin::Header(include) => include,
        }
    }

    pub fn copy(self, bytes: std::ops::Range<usize>, out: &mut MappedText) {
        match self.origin {
            Origin::File(file) => out.push_copied(&self.text[bytes.clone()], file, bytes.start),
            Origin::Header(_) => out.push_hidden(&self.text[bytes]),
        }
    }

    /// Writes text that stands for some tokens.
    pub fn write_for(self, tokens: &[Token], text: &str, out: &mut MappedText) {
        match self.origin {
            Origin::File(_) => out.push_expanded(text, self.span(tokens)),
            Origin::Header(_) => out.push_hidden(text),
        }
    }
}

pub struct Expander {
    values: BTreeMap<String, String>,
    /// The launch's own, which the shader cannot change.
    fixed: BTreeSet<String>,
    /// Since `<string>` was included.
    pub has_strings: bool,
    bytes_spent: usize,
}

impl Expander {
    pub fn new(options: &LinkOptions, settings: &Settings) -> Self {
        let mut values = BTreeMap::from([("STRING_MAX_LEN".to_owned(), STRING_LENGTH.to_string())]);
        for (name, define) in &options.defines {
            let value = match define {
                Define::On => "1",
                Define::Text(text) => text,
                Define::Off => continue,
            };
            values.insert(name.clone(), value.into());
        }
        for (name, side) in SCREEN_DEFINES.into_iter().zip(settings.screen) {
            values.insert(name.into(), side.to_string());
        }
        Self { values, fixed: options.defines.keys().cloned().collect(), has_strings: false, bytes_spent: 0 }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn is_fixed(&self, name: &str) -> bool {
        self.fixed.contains(name)
    }

    pub fn define(&mut self, name: &str, value: String) {
        if !self.is_fixed(name) {
            self.values.insert(name.into(), value);
        }
    }

    /// Counts text against the limit.
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Finding> {
        self.bytes_spent += bytes;
        if self.bytes_spent <= MAX_BYTES {
            return Ok(());
        }
        let limit = words::bytes(MAX_BYTES as u64);
        let message = format!("with its defines and includes the shader grows past the limit of {limit}");
        Err(Finding::new(Kind::Limit, span, message))
    }

    /// The text from the first of some tokens to the last, expanded.
    pub fn text_of(&mut self, input: Input, tokens: &[Token]) -> Result<String, Finding> {
        let mut text = MappedText::default();
        self.write(input, tokens, &mut text)?;
        Ok(text.into_parts().0)
    }

    /// Writes the text from the first of some tokens to the last, expanded.
    pub fn write(&mut self, input: Input, tokens: &[Token], out: &mut MappedText) -> Result<(), Finding> {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Ok(()) };
        let mut written_to = first.start;
        for (index, token) in tokens.iter().enumerate() {
            let place = &tokens[index..=index];
            let is_format = index >= 2 && tokens[index - 2].text == "debugPrintf";
            let replacement = match token.kind {
                TokenKind::Word => self.values.get(token.text).cloned(),
                TokenKind::Text if self.has_strings && !is_format => {
                    Some(string_value(token.text, input.span(place))?)
                }
                _ => None,
            };
            if let Some(replacement) = replacement {
                self.spend(replacement.len(), input.span(place))?;
                input.copy(written_to..token.start, out);
                input.write_for(place, &replacement, out);
                written_to = token.end();
            }
        }
        input.copy(written_to..last.end(), out);
        Ok(())
    }
}

/// The `String` that a literal stands for. Its escapes are JSON's.
fn string_value(literal: &str, span: Span) -> Result<String, Finding> {
    let Ok(text) = serde_json::from_str::<String>(literal) else {
        return Err(error(span, "this string is not closed, or has an escape that JSON does not have"));
    };
    let mut codes: Vec<u32> = text.chars().map(u32::from).collect();
    let length = codes.len();
    if length > STRING_LENGTH {
        let message = format!("this string has {length} characters; a `String` holds {STRING_LENGTH}");
        return Err(error(span, message));
    }
    codes.resize(STRING_LENGTH, 0);
    Ok(format!("String({length}, array<u32, {STRING_LENGTH}>({}))", words::joined(&codes, ", ")))
}
