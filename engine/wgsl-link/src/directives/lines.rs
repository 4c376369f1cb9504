//! Splits a file into its directives and the code between them.

use std::ops::Range;

use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use crate::defines::is_in_capitals;
use crate::syntax::{text_at, touches_previous};

pub(crate) enum Part<'a> {
    Code { bytes: Range<usize>, tokens: Vec<Token<'a>> },
    Directive(Directive<'a>),
}

pub(crate) struct Directive<'a> {
    /// Empty for a `#` alone.
    pub keyword: &'a str,
    /// What follows the keyword, without the backslashes that continue lines.
    pub arguments: Vec<Token<'a>>,
    pub bytes: Range<usize>,
}

/// The parts of some bytes of a text, in order.
pub(crate) fn parts(text: &str, bytes: Range<usize>) -> Vec<Part<'_>> {
    let mut all = tokens(&text[bytes.clone()]);
    for token in &mut all {
        token.start += bytes.start;
    }
    let lines = Lines { text, tokens: &all };
    let mut parts = Vec::new();
    let mut code_start = bytes.start;
    let mut first_in_code = 0;
    let mut index = 0;
    while index < all.len() {
        if !lines.starts_directive(index) {
            index += 1;
            continue;
        }
        parts.push(Part::Code {
            bytes: code_start..all[index].start,
            tokens: all[first_in_code..index].to_vec(),
        });
        let end = lines.directive_end(index);
        let line = &all[index..end];
        let arguments = line.iter().skip(2).filter(|token| token.text != "\\").copied().collect();
        code_start = all[end - 1].end();
        parts.push(Part::Directive(Directive {
            keyword: text_at(line, 1),
            arguments,
            bytes: line[0].start..code_start,
        }));
        first_in_code = end;
        index = end;
    }
    parts.push(Part::Code { bytes: code_start..bytes.end, tokens: all[first_in_code..].to_vec() });
    parts
}

/// The name that a file gives itself with `#define_import_path`.
pub(crate) fn declared_module(text: &str) -> Option<String> {
    if !text.contains("define_import_path") {
        return None;
    }
    parts(text, 0..text.len()).into_iter().find_map(|part| match part {
        Part::Directive(directive) if directive.keyword == "define_import_path" => {
            Some(directive.arguments.iter().map(|token| token.text).filter(|text| *text != ";").collect())
        }
        _ => None,
    })
}

impl<'a> Directive<'a> {
    /// The text of its arguments, on one line and without comments.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (index, token) in self.arguments.iter().enumerate() {
            if index > 0 && !touches_previous(&self.arguments, index) {
                text.push(' ');
            }
            text += token.text;
        }
        text
    }

    /// What an `#include` names, from between its quotes or angle brackets if it has any.
    pub fn included(&self, text: &'a str) -> Option<&'a str> {
        let written = &text[self.arguments.first()?.start..self.bytes.end];
        let name = match written.split_at_checked(1) {
            Some(("\"", rest)) => rest.split_once('"')?.0,
            Some(("<", rest)) => rest.split_once('>')?.0,
            _ => written.trim_end_matches(';'),
        };
        Some(name.trim()).filter(|name| !name.is_empty())
    }

    /// What an `#import` names, if that is a file or one word, and no items of a module.
    pub fn imported_whole(&self, text: &'a str) -> Option<&'a str> {
        let has_items = self.arguments.iter().any(|token| matches!(token.text, ":" | "," | "as"));
        let is_list = self.arguments.len() > 1
            && self.arguments[..2].iter().all(|token| token.kind != TokenKind::Symbol)
            && !touches_previous(&self.arguments, 1);
        if has_items || is_list { None } else { self.included(text) }
    }
}

struct Lines<'t, 'a> {
    text: &'a str,
    tokens: &'t [Token<'a>],
}

impl Lines<'_, '_> {
    fn starts_line(&self, index: usize) -> bool {
        if index == 0 {
            return true;
        }
        let Some(token) = self.tokens.get(index) else { return true };
        self.text[self.tokens[index - 1].end()..token.start].contains(['\n', '\r'])
    }

    /// `#{NAME}` and `#NAME` are values, even at the start of a line.
    fn starts_directive(&self, index: usize) -> bool {
        if self.tokens[index].text != "#" || !self.starts_line(index) {
            return false;
        }
        let next = text_at(self.tokens, index + 1);
        self.starts_line(index + 1) || !(next == "{" || is_in_capitals(next))
    }

    /// A directive goes on after a backslash, and an `#import` until its braces close.
    fn directive_end(&self, start: usize) -> usize {
        let is_import = text_at(self.tokens, start + 1) == "import";
        let mut open_braces = 0_usize;
        let mut end = start + 1;
        while end < self.tokens.len() {
            if open_braces == 0 && self.starts_line(end) && !self.is_continued(end) {
                break;
            }
            match self.tokens[end].text {
                "{" if is_import => open_braces += 1,
                "}" => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
            end += 1;
        }
        end
    }

    /// Whether a token is on the line right after one that ends in a backslash.
    fn is_continued(&self, index: usize) -> bool {
        let before = self.tokens[index - 1];
        let gap = &self.text[before.end()..self.tokens[index].start];
        before.text == "\\" && gap.matches('\n').count() <= 1 && gap.matches('\r').count() <= 1
    }
}
