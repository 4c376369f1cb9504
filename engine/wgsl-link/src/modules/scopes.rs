//! Whether `@if(x) { let a = 1; }` is a scope. WESL's specification says so, and Bevy's shaders go on to use `a`.
//!
//! The braces go only where a later statement uses a name that they would hide, which lets both kinds of code run.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_wgsl_syntax::tokens::Token;

use crate::syntax::{closers, is_declared_here, is_word, text_before};

/// Blocks around a declaration that are looked at. WGSL allows no more.
const MOST_NESTED: usize = 127;

/// The braces to drop, among the tokens that conditions have left. `conditional` has the byte at which each block
/// with a condition starts.
pub(super) fn needless_braces<'t>(tokens: &[Token<'t>], conditional: &BTreeSet<usize>) -> Vec<Token<'t>> {
    let closers = closers(tokens);
    let mut mentions: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for index in
        (0..tokens.len()).filter(|index| is_word(tokens, *index) && text_before(tokens, *index) != ".")
    {
        mentions.entry(tokens[index].text).or_default().push(index);
    }

    let mut needless = BTreeSet::new();
    // Each open block's brace, with the names that it has declared.
    let mut open: Vec<(usize, BTreeSet<&str>)> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "{" {
            open.push((index, BTreeSet::new()));
        } else if token.text == "}" {
            open.pop();
        } else if let Some((block, names)) = open.last_mut()
            && let Some(places) = mentions.get(token.text)
            && is_declared_here(tokens, index)
        {
            names.insert(token.text);
            let later = places.get(places.partition_point(|place| *place < closers[*block]));
            let Some(&later) = later.filter(|later| !is_declared_here(tokens, **later)) else { continue };
            let around = || open.iter().rev().take(MOST_NESTED);
            let hiding: Vec<usize> =
                around().map(|(block, _)| *block).take_while(|block| closers[*block] < later).collect();
            let shadows = around().skip(1).any(|(_, names)| names.contains(token.text));
            if !shadows && hiding.iter().all(|block| conditional.contains(&tokens[*block].start)) {
                needless.extend(hiding);
            }
        }
    }
    needless.into_iter().flat_map(|block| [tokens[block], tokens[closers[block]]]).collect()
}
