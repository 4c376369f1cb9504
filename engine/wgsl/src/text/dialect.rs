//! Edits that say in naga's WGSL what browsers accept and naga does not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::text::edit::Edit;
use crate::text::outline::{Outline, Statement};
use crate::text::tokens::{Token, TokenKind, bytes};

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
    edit_directives(tokens, &mut edits);
    edit_attributes(tokens, &mut edits);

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

fn edit_directives(tokens: &[Token], edits: &mut Vec<Edit>) {
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        match directive[0].text {
            "enable" => edits.extend(drop_names(directive, &["subgroups"])),
            "requires" => edits.extend(drop_names(directive, &EXTENSIONS)),
            "diagnostic" => {}
            _ => break,
        }
    }
}

fn edit_attributes(tokens: &[Token], edits: &mut Vec<Edit>) {
    for (at, token) in tokens.iter().enumerate() {
        let ahead = |count: usize| tokens.get(at + count).map_or("", |token| token.text);
        match (token.text, ahead(1), ahead(3)) {
            ("@", "diagnostic", _) => {
                // naga takes none on a statement.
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
}

/// Takes some names out of an `enable` or a `requires`.
fn drop_names(directive: &[Token], dropped: &[&str]) -> Vec<Edit> {
    let [first, list @ .., last] = directive else { return Vec::new() };
    let entries = || list.split_inclusive(|token| token.text == ",");
    let is_dropped = |entry: &[Token]| match entry {
        [name] | [name, Token { text: ",", .. }] => dropped.contains(&name.text),
        _ => false,
    };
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
    // One letter needs no edit, and a letter twice is an error that naga should report.
    let is_several_distinct = letters.len() >= 2 && letters.len() == swizzle.text.len();
    if dot.text != "." || !is_swizzle || !is_several_distinct || members.contains(swizzle.text) {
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
        if !declared.is_variable && !may_declare_pointer(tokens, outline) {
            let name = &text[declared.name.clone()];
            let copy = format!("copy_at_{end}");
            edits.push(Edit::replace(tokens[0].start..declared.name.end, format!("var {copy}")));
            edits.push(Edit::replace(end - 1..end, format!("; let {name} = {copy};")));
        }
    }
    edits
}

/// No variable can hold a pointer, a texture or a sampler, and a lone name may be any of those.
fn may_declare_pointer(declaration: &[Token], outline: &Outline) -> bool {
    let after_equals = declaration.iter().skip_while(|token| token.text != "=").skip(1);
    let mut value = after_equals.filter(|token| !matches!(token.text, "(" | ")"));
    match (value.next(), value.next()) {
        (None, _) => true,
        (Some(only), None) => {
            only.kind == TokenKind::Word
                && outline.items.get(only.text).is_none_or(|item| item.keyword != "const")
        }
        (Some(first), Some(_)) => first.text == "&",
    }
}

/// Has constants that naga cannot work out, such as a `bitcast`, computed where they are used. `failures` are
/// bytes within their declarations.
pub fn defer_constants(tokens: &[Token], outline: &Outline, failures: &[usize]) -> Vec<Edit> {
    let names_by_start: BTreeMap<usize, &str> =
        outline.items.iter().map(|(name, item)| (item.tokens.start, &**name)).collect();
    let mut edits = Vec::new();
    // The module's constants that are written out at each use. naga reports a constant only after those that it
    // rests on, so those are here by then.
    let mut inlined = BTreeMap::new();
    for &failure in failures {
        let Some(start) = constant_around(tokens, failure) else { continue };
        let Some(&name) = names_by_start.get(&start) else {
            // One inside a function only has to become a `let`.
            edits.push(Edit::replace(tokens[start].range(), "let"));
            continue;
        };

        let semicolon = outline.items[name].tokens.end - 1;
        let Some(equals) = (start + 2..semicolon).find(|&at| tokens[at].text == "=") else { continue };
        let spell = |range: Range<usize>| -> String {
            range
                .map(|at| format!("{} ", inlined_value(tokens, &inlined, at).unwrap_or(tokens[at].text)))
                .collect()
        };
        // A type, if it has one, becomes a constructor.
        let value = format!("({}({}))", spell(start + 3..equals), spell(equals + 1..semicolon));
        if value.len() <= LONGEST_CONSTANT && !is_shadowed(tokens, outline, start + 1) {
            edits.push(Edit::blank(bytes(tokens, start..semicolon + 1)));
            inlined.insert(name, value);
        }
    }

    for (at, token) in tokens.iter().enumerate() {
        if let Some(value) = inlined_value(tokens, &inlined, at) {
            edits.push(Edit::replace(token.range(), value));
        }
    }
    edits
}

/// The keyword of the `const` declaration that holds a byte.
fn constant_around(tokens: &[Token], offset: usize) -> Option<usize> {
    let before = &tokens[..tokens.partition_point(|token| token.start <= offset)];
    let start = before.iter().rposition(|token| matches!(token.text, "const" | ";"))?;
    (tokens[start].text == "const").then_some(start)
}

/// The value of the constant that a token names, unless it is a member's name or is being declared.
fn inlined_value<'a>(tokens: &[Token], inlined: &'a BTreeMap<&str, String>, at: usize) -> Option<&'a str> {
    let is_use =
        at > 0 && tokens[at - 1].text != "." && tokens.get(at + 1).is_some_and(|next| next.text != ":");
    if !is_use {
        return None;
    }
    inlined.get(tokens[at].text).map(String::as_str)
}

/// Whether any local or parameter has the name that this token declares.
fn is_shadowed(tokens: &[Token], outline: &Outline, declared: usize) -> bool {
    let name = tokens[declared].text;
    let declares_again = |at: usize| {
        at != declared && tokens[at].text == name && matches!(tokens[at - 1].text, "let" | "var" | "const")
    };
    let is_named_so =
        |&offset: &usize| tokens[tokens.partition_point(|token| token.start < offset)].text == name;
    (1..tokens.len()).any(declares_again)
        || outline.items.values().flat_map(|item| &item.parameters).any(is_named_so)
}
