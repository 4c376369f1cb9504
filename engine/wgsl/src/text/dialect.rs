//! Edits that say in naga's WGSL what browsers accept and naga does not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::text::edit::Edit;
use crate::text::outline::{Outline, Statement};
use crate::text::tokens::{Token, TokenKind};

/// naga has no such built-ins, so they pass through it as these `@location`s.
pub const GLOBAL_INDEX_LOCATION: u32 = 60_001;
pub const GROUP_INDEX_LOCATION: u32 = 60_002;

/// The language extensions that work here. naga refuses to be told of some of them.
const EXTENSIONS: [&str; 10] = [
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
    "uniform_buffer_standard_layout",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "linear_indexing",
    "texture_and_sampler_let",
];

/// Bytes of a constant that is written out at each use, which also bounds how deep it nests.
const LONGEST_CONSTANT: usize = 300;

const ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }\n";

pub fn edits(text: &str, tokens: &[Token], outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    if text.starts_with('\u{feff}') {
        edits.push(Edit::blank(0..'\u{feff}'.len_utf8()));
    }
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        match directive[0].text {
            "enable" => edits.extend(drop_names(directive, &["subgroups"])),
            "requires" => edits.extend(drop_names(directive, &EXTENSIONS)),
            "diagnostic" => {}
            _ => break,
        }
    }
    for (at, token) in tokens.iter().enumerate() {
        let ahead = |count: usize| tokens.get(at + count).map_or("", |token| token.text);
        match (token.text, ahead(1), ahead(3)) {
            ("@", "diagnostic", _) => {
                let close = tokens[at..].iter().take(10).find(|token| token.text == ")");
                edits.extend(close.map(|close| Edit::blank(token.start..close.end())));
            }
            ("@", "builtin", name @ ("global_invocation_index" | "workgroup_index")) => {
                let location =
                    if name == "workgroup_index" { GROUP_INDEX_LOCATION } else { GLOBAL_INDEX_LOCATION };
                edits.push(Edit::replace(token.start..tokens[at + 3].end(), format!("@location({location}")));
            }
            _ => {}
        }
    }
    let members = member_names(tokens, outline);
    for statement in &outline.statements {
        edits.extend(assign_swizzle(statement, tokens, &members).into_iter().flatten());
    }
    if tokens.iter().any(|token| token.text == "subgroupElect")
        && !outline.items.contains_key("subgroupElect")
    {
        edits.push(Edit::insert(text.len(), ELECT));
    }
    edits
}

/// Takes some names out of an `enable` or a `requires`.
fn drop_names(directive: &[Token], dropped: &[&str]) -> Vec<Edit> {
    let [first, list @ .., last] = directive else { return Vec::new() };
    let entries = || list.split_inclusive(|token| token.text == ",");
    let is_dropped = |entry: &[Token]| matches!(entry, [name] | [name, Token { text: ",", .. }] if dropped.contains(&name.text));
    if !list.is_empty() && entries().all(is_dropped) {
        return vec![Edit::blank(first.start..last.end())];
    }
    entries().filter(|entry| is_dropped(entry)).flatten().map(|token| Edit::blank(token.range())).collect()
}

fn member_names<'a>(tokens: &[Token<'a>], outline: &Outline) -> BTreeSet<&'a str> {
    let structs = outline.items.values().filter(|item| item.keyword == "struct");
    let pairs = structs.flat_map(|item| tokens[item.tokens.clone()].windows(2));
    pairs.filter(|pair| pair[1].text == ":").map(|pair| pair[0].text).collect()
}

/// `v.xy += e;` goes through a copy, which is then stored a component at a time.
fn assign_swizzle(statement: &Statement, tokens: &[Token], members: &BTreeSet<&str>) -> Option<[Edit; 3]> {
    let tokens = &tokens[statement.tokens.clone()];
    let is_assignment =
        |token: &Token| token.text.ends_with('=') && !matches!(token.text, "==" | "!=" | "<=" | ">=");
    let [_, .., dot, swizzle] = &tokens[..tokens.iter().position(is_assignment)?] else { return None };
    let letters: BTreeSet<char> = swizzle.text.chars().collect();
    let is_swizzle = ["xyzw", "rgba"].iter().any(|set| letters.iter().all(|&letter| set.contains(letter)));
    if dot.text != "."
        || !is_swizzle
        || letters.len() < swizzle.text.len().max(2)
        || members.contains(swizzle.text)
    {
        return None;
    }
    let store = |(index, letter)| format!(" (*swizzled_vector).{letter} = swizzled_part[{index}];");
    let stores: String = swizzle.text.chars().enumerate().map(store).collect();
    let copy = format!("); var swizzled_part = (*swizzled_vector).{}; swizzled_part", swizzle.text);
    let end = statement.after?;
    Some([
        Edit::insert(statement.range.start, "{ let swizzled_vector = &("),
        Edit::replace(dot.start..swizzle.end(), copy),
        Edit::replace(end - 1..end, format!(";{stores} }}")),
    ])
}

/// Passes each `let` of constants through a variable. naga otherwise takes `let zero = 0u;` for a constant,
/// and refuses `x / zero`.
pub fn hide_constants(text: &str, tokens: &[Token], outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for statement in &outline.statements {
        let (Some(declared), Some(end)) = (&statement.declares, statement.after) else { continue };
        let tokens = &tokens[statement.tokens.clone()];
        let mut value = tokens
            .iter()
            .skip_while(|token| token.text != "=")
            .skip(1)
            .filter(|it| !matches!(it.text, "(" | ")"));
        let may_be_pointer = match (value.next(), value.next()) {
            (Some(only), None) => {
                only.kind == TokenKind::Word
                    && outline.items.get(only.text).is_none_or(|it| it.keyword != "const")
            }
            (first, _) => first.is_none_or(|first| first.text == "&"),
        };
        if !declared.is_variable && !may_be_pointer {
            let (name, copy) = (&text[declared.name.clone()], format!("copy_at_{end}"));
            edits.push(Edit::replace(tokens[0].start..declared.name.end, format!("var {copy}")));
            edits.push(Edit::replace(end - 1..end, format!("; let {name} = {copy};")));
        }
    }
    edits
}

/// Has constants that naga cannot work out, such as a `bitcast`, computed where they are used. `failures` are
/// bytes within their declarations.
pub fn defer_constants(tokens: &[Token], outline: &Outline, failures: &[usize]) -> Vec<Edit> {
    let (mut edits, mut values) = (Vec::new(), BTreeMap::new());
    let starts: BTreeMap<usize, &str> =
        outline.items.iter().map(|(name, item)| (item.tokens.start, &**name)).collect();
    // The constant that a token names, unless it is a member's name or is being declared.
    let value_of = |values: &BTreeMap<&str, String>, at: usize| {
        let is_use =
            at > 0 && tokens[at - 1].text != "." && tokens.get(at + 1).is_some_and(|it| it.text != ":");
        values.get(tokens[at].text).filter(|_| is_use).cloned()
    };
    // naga reports a constant only after those that it rests on.
    for &failure in failures {
        let before = &tokens[..tokens.partition_point(|token| token.start <= failure)];
        let start = before.iter().rposition(|token| matches!(token.text, "const" | ";"));
        let Some(start) = start.filter(|&start| tokens[start].text == "const") else { continue };
        let Some(&name) = starts.get(&start) else {
            edits.push(Edit::replace(tokens[start].range(), "let"));
            continue;
        };
        let end = outline.items[name].tokens.end - 1;
        let Some(equals) = (start + 2..end).find(|&at| tokens[at].text == "=") else { continue };
        let spell = |range: Range<usize>| {
            range.map(|at| value_of(&values, at).unwrap_or(tokens[at].text.into()) + " ").collect::<String>()
        };
        let value = format!("({}({}))", spell(start + 3..equals), spell(equals + 1..end));
        let is_redeclared = |at: usize| {
            tokens[at].text == name
                && at != start + 1
                && matches!(tokens[at - 1].text, "let" | "var" | "const")
        };
        let is_parameter = outline
            .items
            .values()
            .flat_map(|item| &item.parameters)
            .any(|&offset| tokens[tokens.partition_point(|token| token.start < offset)].text == name);
        if value.len() <= LONGEST_CONSTANT && !is_parameter && !(1..tokens.len()).any(is_redeclared) {
            edits.push(Edit::blank(tokens[start].start..tokens[end].end()));
            values.insert(name, value);
        }
    }
    edits.extend(
        (0..tokens.len()).filter_map(|at| Some(Edit::replace(tokens[at].range(), value_of(&values, at)?))),
    );
    edits
}
