//! WESL's `@if`, `@elif` and `@else`, on directives, imports, declarations, members, parameters and statements.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use warpscope_base::link::Define;
use warpscope_base::mapped::{Edit, MappedText};
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, bytes, tokens};

use super::scopes::needless_braces;
use crate::context::{Context, Result, error};
use crate::directives::{Lexeme, evaluate};
use crate::syntax::{closers, is_typed_name, text_at};

/// The text without these attributes, and without what they turn off.
pub(super) fn apply(context: &mut Context, text: MappedText) -> Result<MappedText> {
    let tokens = tokens(text.text());
    let mut conditions = Conditions {
        context,
        text: &text,
        closers: closers(&tokens),
        tokens: &tokens,
        removed: Vec::new(),
        blocks: BTreeSet::new(),
        chains: BTreeMap::new(),
    };
    conditions.walk()?;
    let Conditions { removed, blocks, .. } = conditions;
    if removed.is_empty() {
        return Ok(text);
    }

    let mut is_kept = vec![true; tokens.len()];
    for range in &removed {
        is_kept[range.clone()].fill(false);
    }
    let kept: Vec<Token> =
        tokens.iter().zip(is_kept).filter_map(|(token, is_kept)| is_kept.then_some(*token)).collect();
    let braces = needless_braces(&kept, &blocks).into_iter().map(|brace| brace.range());
    let removed = removed.into_iter().map(|range| bytes(&tokens, range)).chain(braces);
    Ok(text.edited(removed.map(|bytes| Edit::replace(bytes, " ")).collect()))
}

struct Conditions<'c, 'a, 't> {
    context: &'c mut Context<'a>,
    text: &'t MappedText,
    tokens: &'t [Token<'t>],
    closers: Vec<usize>,
    /// Ranges of tokens.
    removed: Vec<Range<usize>>,
    /// The byte at which each block starts that a condition has kept inside a function.
    blocks: BTreeSet<usize>,
    /// By the index of the token after a node with `@if` or `@elif`: whether its chain has kept a node.
    chains: BTreeMap<usize, bool>,
}

impl Conditions<'_, '_, '_> {
    fn walk(&mut self) -> Result<()> {
        // The index of the first token that is not inside the body of a function or a struct.
        let mut body_end = 0;
        let mut index = 0;
        while index < self.tokens.len() {
            if self.tokens[index].text == "@" {
                index = self.attributed_node(index, index >= body_end)?;
                continue;
            }
            if self.tokens[index].text == "{" {
                body_end = body_end.max(self.after(index));
            }
            index += 1;
        }
        Ok(())
    }

    /// Deals with the node whose attributes start here, and gives the index to go on from.
    fn attributed_node(&mut self, start: usize, is_module_level: bool) -> Result<usize> {
        let mut condition: Option<Range<usize>> = None;
        let mut node = start;
        while text_at(self.tokens, node) == "@" {
            let has_arguments =
                text_at(self.tokens, node + 2) == "(" && text_at(self.tokens, node + 1) != "else";
            let end = if has_arguments { self.after(node + 2) } else { self.tokens.len().min(node + 2) };
            if self.is_condition(node) && condition.replace(node..end).is_some() {
                return Err(error(self.span(node..end), "there is one condition here already")
                    .with_help("join the two with `&&`"));
            }
            node = end;
        }
        let Some(attribute) = condition else { return Ok(node) };

        let end = self.node_end(node);
        if !self.keeps(attribute.clone(), start, end)? {
            self.note_features(node..end);
            self.removed.push(start..end);
            return Ok(end);
        }
        self.removed.push(attribute);
        // Outside a function, braces only group declarations.
        if is_module_level && text_at(self.tokens, node) == "{" && self.closers[node] < self.tokens.len() {
            self.removed.push(node..node + 1);
            self.removed.push(end - 1..end);
            return Ok(node + 1);
        }
        if text_at(self.tokens, node) == "{" {
            self.blocks.insert(self.tokens[node].start);
        }
        Ok(node)
    }

    fn keeps(&mut self, attribute: Range<usize>, start: usize, end: usize) -> Result<bool> {
        let keyword = self.tokens[attribute.start + 1].text;
        let span = self.span(attribute.clone());
        let is_settled = match self.chains.get(&start) {
            _ if keyword == "if" => false,
            Some(has_kept) => *has_kept,
            None => {
                return Err(error(span, format!("this `@{keyword}` does not follow an `@if` or an `@elif`")));
            }
        };
        if keyword == "else" {
            return Ok(!is_settled);
        }
        self.note_features(attribute.clone());
        let holds = self.holds(attribute.start + 2..attribute.end, span)?;
        self.chains.insert(end, is_settled || holds);
        if text_at(self.tokens, end) == ";" {
            self.chains.insert(end + 1, is_settled || holds);
        }
        Ok(!is_settled && holds)
    }

    fn holds(&mut self, expression: Range<usize>, span: Span) -> Result<bool> {
        let mut lexemes = Vec::new();
        for index in expression.clone() {
            let token = self.tokens[index];
            match token.text {
                "," if index + 2 == expression.end => {}
                "(" | ")" | "!" | "&&" | "||" | "true" | "false" => {
                    lexemes.push(Lexeme::new(token.text, token.kind))
                }
                name if token.kind == TokenKind::Word => {
                    let is_on = match self.context.options.defines.get(name) {
                        Some(Define::On) => true,
                        Some(Define::Text(text)) => !matches!(text.as_str(), "0" | "false"),
                        Some(Define::Off) => false,
                        None => {
                            let span = self.span(index..index + 1);
                            self.context.defines.note_unset_feature(name, span);
                            false
                        }
                    };
                    lexemes.push(Lexeme::new(if is_on { "true" } else { "false" }, TokenKind::Word));
                }
                other => {
                    return Err(error(
                        self.span(index..index + 1),
                        format!("`{other}` cannot stand in a condition"),
                    )
                    .with_help(
                        "a condition is made of features, `true`, `false`, `!`, `&&`, `||` and brackets",
                    ));
                }
            }
        }
        Ok(evaluate(&lexemes, span)?.holds)
    }

    /// Notes the features that the conditions among these tokens test.
    fn note_features(&mut self, tokens: Range<usize>) {
        let mut condition_end = 0;
        for index in tokens {
            let token = self.tokens[index];
            if self.is_condition(index) && text_at(self.tokens, index + 2) == "(" {
                condition_end = self.after(index + 2);
            }
            let is_keyword = matches!(token.text, "if" | "elif" | "else" | "true" | "false");
            if index < condition_end && token.kind == TokenKind::Word && !is_keyword {
                let span = self.span(index..index + 1);
                self.context.defines.note_use(token.text, span, true);
            }
        }
    }

    /// The index of the token after the node that starts here, past its attributes.
    fn node_end(&self, start: usize) -> usize {
        let first = text_at(self.tokens, start);
        let ends_with_body = matches!(
            first,
            "{" | "fn"
                | "struct"
                | "if"
                | "for"
                | "while"
                | "loop"
                | "switch"
                | "case"
                | "default"
                | "continuing"
        );
        let is_field = !ends_with_body && is_typed_name(self.tokens, start);
        let mut index = start;
        while index < self.tokens.len() && !self.is_condition(index) {
            let next = self.after(index);
            match self.tokens[index].text {
                ")" | "}" | "]" => break,
                // In the header of a `for`, the semicolon stays.
                ";" if start > 0 && self.is_in_for_header(start) => break,
                ";" => return next,
                // A comma in a template list is not followed by a field.
                "," if is_field
                    && (matches!(text_at(self.tokens, next), "@" | ")" | "}")
                        || is_typed_name(self.tokens, next)) =>
                {
                    return next;
                }
                "{" if ends_with_body && text_at(self.tokens, next) != "else" => return next,
                _ => index = next,
            }
        }
        index
    }

    /// Whether a node comes after `for (` and one attribute.
    fn is_in_for_header(&self, node: usize) -> bool {
        let attribute = (0..node).rev().find(|index| self.tokens[*index].text == "@").unwrap_or(0);
        attribute >= 2 && self.tokens[attribute - 2].text == "for" && self.tokens[attribute - 1].text == "("
    }

    fn is_condition(&self, index: usize) -> bool {
        text_at(self.tokens, index) == "@"
            && matches!(text_at(self.tokens, index + 1), "if" | "elif" | "else")
    }

    /// The index after a token, or after all that an opening bracket holds.
    fn after(&self, index: usize) -> usize {
        self.tokens.len().min(self.closers[index] + 1)
    }

    fn span(&self, tokens: Range<usize>) -> Span {
        super::place(self.text, bytes(self.tokens, tokens))
    }
}
