//! Cuts a module down to what a launch needs to know, for when naga cannot read the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::text::edit::Edit;
use crate::text::outline::Outline;
use crate::text::tokens::Token;

/// Leaves the variables, overrides and compute entry points, each with a body that only names what it reached.
pub fn edits(tokens: &[Token], outline: &Outline) -> Vec<Edit> {
    let (mut edits, mut kept) = (Vec::new(), Vec::new());
    let bytes = |range: Range<usize>| tokens[range.start].start..tokens[range.end - 1].end();
    let mut entries = BTreeSet::new();
    for (name, item) in &outline.items {
        let is_entry = tokens[item.attributes..item.tokens.start].iter().any(|token| token.text == "compute");
        let body = item.tokens.clone().find(|&at| tokens[at].text == "{").filter(|_| is_entry);
        if let Some(body) = body {
            let reached = reach(tokens, outline, vec![item.tokens.clone()], true);
            let variables = reached.iter().filter(|name| is_shared(tokens, outline, name));
            let mention = |name: &&str| {
                let is_handle = tokens[outline.items[*name].tokens.start + 1].text != "<";
                format!("_ = {}{name};", if is_handle { "" } else { "&" })
            };
            let mentions: String = variables.map(mention).collect();
            edits.push(Edit::replace(bytes(body..item.tokens.end), format!("{{{mentions}}}")));
            kept.push(item.attributes..body);
            entries.insert(&**name);
        } else if item.keyword == "override" || is_shared(tokens, outline, name) {
            kept.push(item.attributes..item.tokens.end);
        }
    }
    let needed = reach(tokens, outline, kept, false);
    let is_spare =
        |name: &str, keyword: &str| !entries.contains(name) && (keyword == "fn" || !needed.contains(name));
    let spare = outline.items.iter().filter(|(name, item)| is_spare(name, &item.keyword));
    edits.extend(spare.map(|(_, item)| Edit::blank(bytes(item.attributes..item.tokens.end))));
    let directives = tokens.split_inclusive(|token| token.text == ";").filter(|it| it[0].text == "requires");
    edits.extend(directives.map(|it| Edit::blank(it[0].start..it[it.len() - 1].end())));
    edits
}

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
        for at in range.filter(|&at| at == 0 || tokens[at - 1].text != ".") {
            let item = outline.items.get(tokens[at].text).filter(|_| reached.insert(tokens[at].text));
            pending.extend(
                item.filter(|item| follows_calls || item.keyword != "fn").map(|item| item.tokens.clone()),
            );
        }
    }
    reached
}
