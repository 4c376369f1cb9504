//! Cuts a module down to what a launch needs to know, for when naga cannot read the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::text::edit::Edit;
use crate::text::outline::Outline;
use crate::text::tokens::{Token, bytes};

/// Leaves the variables, overrides and compute entry points, each with a body that only names what it reached.
pub fn edits(tokens: &[Token], outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    // Tokens that stay, and so need whatever they name.
    let mut kept = Vec::new();
    let mut entries = BTreeSet::new();
    for (name, item) in &outline.items {
        let is_entry = tokens[item.attributes..item.tokens.start].iter().any(|token| token.text == "compute");
        if is_entry && let Some(body) = item.tokens.clone().find(|&at| tokens[at].text == "{") {
            let mentions = mention_shared_variables(tokens, outline, item.tokens.clone());
            edits.push(Edit::replace(bytes(tokens, body..item.tokens.end), format!("{{{mentions}}}")));
            kept.push(item.attributes..body);
            entries.insert(name);
        } else if item.keyword == "override" || is_shared(tokens, outline, name) {
            kept.push(item.attributes..item.tokens.end);
        }
    }

    let needed = reach(tokens, outline, kept, false);
    for (name, item) in &outline.items {
        let is_needed = item.keyword != "fn" && needed.contains(name.as_str());
        if !is_needed && !entries.contains(name) {
            edits.push(Edit::blank(bytes(tokens, item.attributes..item.tokens.end)));
        }
    }
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        if directive[0].text == "requires" {
            edits.push(Edit::blank(bytes(directive, 0..directive.len())));
        }
    }
    edits
}

/// A statement for each shared variable that a function reaches, which does nothing but use it.
fn mention_shared_variables(tokens: &[Token], outline: &Outline, function: Range<usize>) -> String {
    let mut mentions = String::new();
    for name in reach(tokens, outline, vec![function], true) {
        if is_shared(tokens, outline, name) {
            // A texture or a sampler has no address space, and no address.
            let is_handle = tokens[outline.items[name].tokens.start + 1].text != "<";
            mentions += &format!("_ = {}{name};", if is_handle { "" } else { "&" });
        }
    }
    mentions
}

/// Whether it is a variable, and not a private one.
fn is_shared(tokens: &[Token], outline: &Outline, name: &str) -> bool {
    let item = &outline.items[name];
    item.keyword == "var" && tokens.get(item.tokens.start + 2).is_some_and(|token| token.text != "private")
}

/// The declarations that these tokens name, directly or not.
fn reach<'a>(
    tokens: &[Token<'a>],
    outline: &Outline,
    mut pending: Vec<Range<usize>>,
    follows_calls: bool,
) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    while let Some(range) = pending.pop() {
        for at in range {
            let name = tokens[at].text;
            let is_member = at > 0 && tokens[at - 1].text == ".";
            let Some(item) = outline.items.get(name) else { continue };
            if !is_member && reached.insert(name) && (follows_calls || item.keyword != "fn") {
                pending.push(item.tokens.clone());
            }
        }
    }
    reached
}
