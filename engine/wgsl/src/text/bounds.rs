//! Refuses text that is nested or chained so deeply that reading it would overflow the stack, or take for ever.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::text::outline::Outline;
use crate::text::tokens::{Token, TokenKind};

/// Blocks within blocks.
const BLOCK_DEPTH: usize = 100;
/// The same, where each `else if` counts as one more.
const BRANCH_DEPTH: usize = 160;
const BRACKET_DEPTH: usize = 60;
/// Operations that each need the result of the one before, in one expression.
const EXPRESSION_DEPTH: usize = 512;
/// Declarations that each name the one before.
const DECLARATION_DEPTH: usize = 256;
/// Members of a struct with those of the structs in it. An array counts as one of its elements.
const STRUCT_MEMBERS: u64 = 1 << 17;

pub struct TooDeep {
    pub range: Range<usize>,
    pub message: String,
    pub help: &'static str,
}

/// The depth of an expression so far, within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Chain {
    /// Operators that bind no tighter than `+`.
    loose: usize,
    /// The others since the last of those.
    tight: usize,
    /// Of the deepest brackets since then.
    inner: usize,
    deepest_term: usize,
    /// Of the expressions before the last comma.
    deepest: usize,
}

impl Chain {
    fn depth(&self) -> usize {
        self.deepest.max(self.loose + self.deepest_term.max(self.tight + self.inner))
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// Of what stands in it, where each `else if` around it counts too.
    depth: usize,
    /// Of the chain that is now open in it.
    else_ifs: usize,
}

/// How deep the text is at a token.
#[derive(Default)]
struct Nesting {
    /// The innermost block, which at first is the module.
    block: Block,
    outer_blocks: Vec<Block>,
    /// Within the innermost brackets.
    chain: Chain,
    outer_chains: Vec<Chain>,
}

impl Nesting {
    fn advance(&mut self, token: &Token, previous: &str) {
        let chain = &mut self.chain;
        match token.text {
            "{" => {
                self.outer_blocks.push(self.block);
                self.block = Block { depth: self.block.depth + self.block.else_ifs + 1, else_ifs: 0 };
            }
            "}" => {
                if let Some(outer) = self.outer_blocks.pop() {
                    self.block = outer;
                }
            }
            "if" if previous == "else" => self.block.else_ifs += 1,
            "if" => self.block.else_ifs = 0,
            "(" | "[" => self.outer_chains.push(std::mem::take(chain)),
            ")" | "]" => {
                let inner = chain.depth();
                *chain = self.outer_chains.pop().unwrap_or_default();
                // A call wraps its arguments, and an index extends what stands before it.
                chain.inner = chain.inner.max(inner + usize::from(token.text == ")"));
                chain.tight += usize::from(token.text == "]");
            }
            "," | ";" => *chain = Chain { deepest: chain.depth(), ..Chain::default() },
            "*" | "/" | "%" | "." | "!" | "~" => chain.tight += 1,
            "@" | ":" => {}
            _ if token.kind == TokenKind::Symbol => {
                let deepest_term = chain.deepest_term.max(chain.tight + chain.inner);
                *chain = Chain { loose: chain.loose + 1, tight: 0, inner: 0, deepest_term, ..*chain };
            }
            _ => {}
        }
    }

    /// The message and the help for a limit that has been passed.
    fn excess(&self) -> Option<(String, &'static str)> {
        if self.outer_blocks.len() > BLOCK_DEPTH {
            Some((
                format!("blocks are nested more than {BLOCK_DEPTH} deep"),
                "move the inner ones into a function",
            ))
        } else if self.block.depth > BRANCH_DEPTH {
            Some((
                format!("more than {BRANCH_DEPTH} `else if`s and blocks are chained or nested here"),
                "browsers refuse this too: use a `switch` or a table",
            ))
        } else if self.outer_chains.len() > BRACKET_DEPTH {
            Some((
                format!("brackets are nested more than {BRACKET_DEPTH} deep"),
                "name the inner parts with `let`",
            ))
        } else if self.chain.depth() > EXPRESSION_DEPTH {
            Some((
                format!("this expression chains more than {EXPRESSION_DEPTH} operations"),
                "browsers refuse this too: split it into several statements, or use a loop",
            ))
        } else {
            None
        }
    }
}

pub fn check_nesting(tokens: &[Token]) -> Result<(), TooDeep> {
    let mut nesting = Nesting::default();
    let mut previous = "";
    for token in tokens {
        nesting.advance(token, previous);
        if let Some((message, help)) = nesting.excess() {
            return Err(TooDeep { range: token.range(), message, help });
        }
        if matches!(token.text, ";" | "{" | "}") {
            nesting.chain = Chain::default();
        }
        previous = token.text;
    }
    Ok(())
}

pub fn check_dependencies(tokens: &[Token], outline: &Outline) -> Result<(), TooDeep> {
    let mut depths = BTreeMap::new();
    for (name, item) in &outline.items {
        if depth(name, tokens, outline, &mut depths, 0) > DECLARATION_DEPTH {
            return Err(TooDeep {
                range: item.name.clone(),
                message: format!("`{name}` rests on a chain of more than {DECLARATION_DEPTH} declarations"),
                help: "merge some of the functions, constants or types that only pass a value on",
            });
        }
    }
    Ok(())
}

/// The longest chain of declarations from this one, which is itself `above` deep in the search.
/// A cycle counts as nothing, since naga reports it.
fn depth<'a>(
    name: &'a str,
    tokens: &[Token<'a>],
    outline: &Outline,
    depths: &mut BTreeMap<&'a str, usize>,
    above: usize,
) -> usize {
    let Some(item) = outline.items.get(name) else { return 0 };
    if let Some(&known) = depths.get(name) {
        return known;
    }
    depths.insert(name, 0);
    // Once the search is itself too deep it stops, or it would overflow the stack.
    let mut deepest = if above > DECLARATION_DEPTH { above } else { 0 };
    for token in &tokens[item.tokens.clone()] {
        if token.kind == TokenKind::Word && deepest <= DECLARATION_DEPTH {
            deepest = deepest.max(depth(token.text, tokens, outline, depths, above + 1));
        }
    }
    depths.insert(name, deepest + 1);
    deepest + 1
}

/// A struct that holds two of the one before doubles at each level, and all that walks a type walks the whole of it.
/// Call it once the depth of declarations is known to be bounded.
pub fn check_struct_sizes(tokens: &[Token], outline: &Outline) -> Result<(), TooDeep> {
    let mut counts = BTreeMap::new();
    let too_large =
        outline.items.iter().filter(|(name, _)| members(name, tokens, outline, &mut counts) > STRUCT_MEMBERS);
    let Some((name, item)) = too_large.min_by_key(|(_, item)| item.name.start) else { return Ok(()) };
    Err(TooDeep {
        range: item.name.clone(),
        message: format!("`{name}` has more than {STRUCT_MEMBERS} members, with those of the structs in it"),
        help: "keep the parts in an array",
    })
}

/// 0 for what is no struct and no alias.
fn members<'a>(
    name: &'a str,
    tokens: &[Token<'a>],
    outline: &Outline,
    counts: &mut BTreeMap<&'a str, u64>,
) -> u64 {
    let Some(item) =
        outline.items.get(name).filter(|item| ["struct", "alias"].contains(&item.keyword.as_str()))
    else {
        return 0;
    };
    if let Some(&known) = counts.get(name) {
        return known;
    }
    counts.insert(name, 0);
    let mut count = 0u64;
    let own = &tokens[item.tokens.clone()];
    for (at, token) in own.iter().enumerate() {
        let is_members_name = own.get(at + 1).is_some_and(|next| next.text == ":");
        count = count.saturating_add(if is_members_name {
            1
        } else {
            members(token.text, tokens, outline, counts)
        });
    }
    counts.insert(name, count);
    count
}
