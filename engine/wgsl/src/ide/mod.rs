//! What an editor asks about WGSL. It works on half-typed text, so it reads tokens and never calls naga.
//! `table.txt` lists the built-in names, with their help.

mod declarations;
mod inference;

use std::collections::HashSet;
use std::ops::Range;

use declarations::{Declaration, Scan};
use inference::Vector;
use warpscope_base::ide::Symbol;

use crate::TokenKind;

/// Something that can be named.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub kind: Symbol,
    pub code: String,
    pub doc: String,
    /// The bytes of its name, if the text declares it.
    pub declared: Option<Range<usize>>,
}

const KEYWORDS: [&str; 22] = [
    "fn",
    "var",
    "let",
    "const",
    "override",
    "struct",
    "alias",
    "if",
    "else",
    "for",
    "while",
    "loop",
    "continuing",
    "switch",
    "case",
    "default",
    "break",
    "continue",
    "return",
    "true",
    "false",
    "enable",
];

fn undeclared(name: &str, kind: Symbol, code: &str, doc: &str) -> Item {
    Item { name: name.into(), kind, code: code.into(), doc: doc.into(), declared: None }
}

/// The rows under one heading of `table.txt`.
fn built_in(heading: &str, kind: Symbol) -> impl Iterator<Item = Item> {
    let lines = include_str!("table.txt").lines();
    let section = lines.skip_while(move |line| line.strip_prefix("# ") != Some(heading)).skip(1);
    section.map_while(|line| line.split_once(" | ")).map(move |(code, doc)| {
        let name_end = code.find(['(', '<', ':']).unwrap_or(code.len());
        undeclared(&code[..name_end], kind, code, doc)
    })
}

fn describe(scan: &Scan, declaration: &Declaration) -> Item {
    let mut code = scan.source(&declaration.head);
    if declaration.kind == Symbol::Variable
        && !code.contains(':')
        && let Some(ty) = scan.type_of(declaration, 0)
    {
        code += &format!(": {ty}");
    }

    // The comment above a parameter is its function's.
    let is_parameter = declaration.kind == Symbol::Variable && declaration.owner.is_some();
    let doc = if is_parameter { String::new() } else { comment_above(scan.text, declaration.name.start) };
    let name = declaration.name;
    Item { name: name.text.into(), kind: declaration.kind, code, doc, declared: Some(name.range()) }
}

/// The line comments above the line that holds a byte, and above any lines of attributes.
fn comment_above(text: &str, offset: usize) -> String {
    let is_only_attributes = |line: &&str| line.starts_with('@') && !line.contains([';', ':']);
    let lines_upwards = text[..offset].rsplit('\n').map(str::trim).skip(1);
    let mut comment: Vec<_> = lines_upwards
        .skip_while(is_only_attributes)
        .take_while(|line| line.starts_with("//"))
        .map(|line| line.trim_start_matches('/').trim())
        .collect();
    comment.reverse();
    comment.join("\n")
}

/// What the token at `at` could name. With `only`, just what has that name.
fn choices(scan: &Scan, at: usize, offset: usize, only: Option<&str>) -> Vec<Item> {
    let mut items: Vec<Item> = match [4, 3, 2, 1].map(|back| scan.word_before(at, back)) {
        [.., "@"] => built_in("attribute", Symbol::Property).collect(),
        [_, "@", "builtin", "("] => built_in("builtin", Symbol::Constant).collect(),
        [.., "var" | "ptr", "<"] | ["var", "<", _, ","] => built_in("space", Symbol::Keyword).collect(),
        [.., "."] => members_after(scan, at - 1, only),
        _ => names_in_scope(scan, offset, only),
    };

    // The first of each name hides the others.
    let mut seen = HashSet::new();
    items.retain(|item| is_wanted(&item.name, only) && seen.insert(item.name.clone()));
    items
}

fn is_wanted(name: &str, only: Option<&str>) -> bool {
    only.is_none_or(|wanted| name == wanted)
}

/// The members and swizzles of what stands before the token `dot`.
fn members_after(scan: &Scan, dot: usize, only: Option<&str>) -> Vec<Item> {
    let ty = scan.type_before(dot, 0).unwrap_or_default();
    let members = scan.members(&ty).filter(|member| is_wanted(member.name.text, only));
    let mut items: Vec<_> = members.map(|member| describe(scan, member)).collect();

    if let Some(vector) = Vector::parse(&ty) {
        // Only runs of neighbours are offered, but any swizzle that has been typed is described.
        let size = vector.size;
        let runs =
            (1..=size).flat_map(|length| (0..=size - length).map(move |from| &"xyzw"[from..from + length]));
        for swizzle in runs.chain(only) {
            let code = format!("{swizzle}: {}", vector.swizzle_type(swizzle));
            items.push(undeclared(swizzle, Symbol::Field, &code, ""));
        }
    }
    items
}

fn names_in_scope(scan: &Scan, offset: usize, only: Option<&str>) -> Vec<Item> {
    let declared =
        scan.visible(offset).into_iter().filter(|declaration| is_wanted(declaration.name.text, only));
    let mut items: Vec<_> = declared.map(|declaration| describe(scan, declaration)).collect();
    items.extend(built_in("function", Symbol::Function));
    items.extend(built_in("type", Symbol::Struct));
    // Keywords are completed, but have no help to look up.
    if only.is_none() {
        items.extend(KEYWORDS.map(|keyword| undeclared(keyword, Symbol::Keyword, "", "")));
    }
    items
}

/// The token that holds or ends at an offset if it is a word, or else the next one.
fn token_at(scan: &Scan, offset: usize) -> usize {
    scan.tokens.partition_point(|token| {
        token.end() < offset || (token.end() == offset && token.kind != TokenKind::Word)
    })
}

/// Whether blanks and comments end inside a comment.
fn ends_in_comment(gap: &str) -> bool {
    let in_line_comment = gap.rsplit('\n').next().is_some_and(|last_line| last_line.contains("//"));
    in_line_comment || gap.matches("/*").count() > gap.matches("*/").count()
}

/// The nearest first.
pub fn completions(text: &str, offset: u32) -> Vec<Item> {
    let scan = Scan::new(text);
    let offset = offset as usize;
    let at = token_at(&scan, offset);

    let previous = scan.tokens[..at].last();
    let gap_start = previous.map_or(0, |token| token.end());
    let in_comment = text.get(gap_start..offset).is_some_and(ends_in_comment);
    let in_number = previous.is_some_and(|token| token.kind == TokenKind::Number && token.end() == offset);
    let names_something_new =
        matches!(scan.word_before(at, 1), "fn" | "let" | "var" | "const" | "struct" | "override" | "alias");
    if in_comment || in_number || names_something_new {
        return Vec::new();
    }
    choices(&scan, at, offset, None)
}

/// The word at an offset, and what it names.
pub fn item_at(text: &str, offset: u32) -> Option<(Range<usize>, Item)> {
    let scan = Scan::new(text);
    let at = token_at(&scan, offset as usize);
    let token = scan.tokens.get(at)?;
    if token.kind != TokenKind::Word || token.start > offset as usize {
        return None;
    }

    let item = match scan.declarations.iter().find(|declaration| declaration.name == *token) {
        Some(declaration) => describe(&scan, declaration),
        None => choices(&scan, at, token.start, Some(token.text)).pop()?,
    };
    Some((token.range(), item))
}

/// The function being called around an offset, its parameters, and which of them the offset is in.
pub fn call_at(text: &str, offset: u32) -> Option<(Item, Vec<String>, u32)> {
    let scan = Scan::new(text);
    let (opener, argument) = open_parenthesis(&scan, offset as usize)?;
    let callee = opener.checked_sub(1)?;
    let item = choices(&scan, callee, offset as usize, Some(scan.word(callee))).pop()?;
    let parameters = parameters_of(&item.code)?;
    Some((item, parameters, argument))
}

/// The innermost `(` that is open at an offset, and how many of its own commas stand before the offset.
fn open_parenthesis(scan: &Scan, offset: usize) -> Option<(usize, u32)> {
    let mut depth = 0;
    let mut commas = 0;
    let tokens_before = scan.tokens.partition_point(|token| token.end() <= offset);
    for at in (0..tokens_before).rev() {
        match scan.word(at) {
            ";" | "{" | "}" => break,
            "(" if depth == 0 => return Some((at, commas)),
            // The commas so far were inside an index.
            "[" if depth == 0 => commas = 0,
            "," if depth == 0 => commas += 1,
            ")" | "]" => depth += 1,
            "(" | "[" => depth -= 1,
            _ => {}
        }
    }
    None
}

fn parameters_of(signature: &str) -> Option<Vec<String>> {
    let (_, rest) = signature.split_once('(')?;
    let (list, _) = rest.rsplit_once(')')?;
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(matches!(character, '<' | '(')) - i32::from(matches!(character, '>' | ')'));
        character == ',' && depth == 0
    };
    let parameters = list.split(separates).map(str::trim).filter(|parameter| !parameter.is_empty());
    Some(parameters.map(str::to_owned).collect())
}

/// What the text declares outside its functions and structs.
pub fn outline(text: &str) -> Vec<Item> {
    let scan = Scan::new(text);
    scan.visible(0).into_iter().map(|declaration| describe(&scan, declaration)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &str = "
        struct Body { at: vec3f, mass: f32 }
        alias Bodies = array<Body>;
        // Every body.
        @group(0) @binding(0) var<storage, read_write> bodies: Bodies;
        fn pull(a: Body, b: ptr<function, array<Body, 2>>) -> vec2<f32> { let hidden = 1; return vec2(); }
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            let body = bodies[id.x];
            for (var k = 0; k < 2; k++) {}
            ";

    fn names(typed: &str) -> Vec<String> {
        let text = format!("{SHADER}{typed}");
        completions(&format!("{text}\n}}"), text.len() as u32).into_iter().map(|item| item.name).collect()
    }

    #[test]
    fn completion_follows_scopes_and_types_in_half_typed_text() {
        assert_eq!(names("let x = ")[..7], ["x", "body", "id", "Body", "Bodies", "bodies", "pull"]);
        assert!(names("work").contains(&"workgroupBarrier".into()));
        assert_eq!(names("body."), ["at", "mass"]);
        assert_eq!(names("min(1.0, bodies[id.x + 1u].at.z"), ["x", "y", "z", "xy", "yz", "xyz"]);
        assert_eq!(names("let f = pull(body, &two); f."), ["x", "y", "xy"]);
        assert_eq!(names("} fn f(@builtin(")[0], "global_invocation_id");
        assert!(names("// body.").is_empty() && names("let a = 1.").is_empty());
    }

    #[test]
    fn hover_and_signatures_give_declarations_and_comments() {
        let at = |word: &str| item_at(SHADER, SHADER.find(word).unwrap() as u32).unwrap().1;
        assert_eq!(
            (at("bodies[").code, at("bodies[").doc),
            ("var<storage, read_write> bodies: Bodies".into(), "Every body.".into())
        );
        assert_eq!([at("body =").code, at("x]").code], ["let body: Body", "x: u32"]);
        let text = format!("{SHADER}pull(f(1, 2), ");
        let (_, parameters, index) = call_at(&text, text.len() as u32).unwrap();
        assert_eq!(parameters[index as usize], "b: ptr<function, array<Body, 2>>");
    }

    #[test]
    fn every_prefix_of_a_shader_gets_an_answer() {
        for end in 0..SHADER.len() {
            for (text, offset) in [(&SHADER[..end], end as u32), (&SHADER[end..], 20)] {
                assert!(
                    completions(text, offset).iter().chain(&outline(text)).all(|item| !item.name.is_empty())
                );
                assert!(item_at(text, offset).is_none_or(|(range, item)| text[range] == item.name));
                assert!(call_at(text, offset).is_none_or(|(item, ..)| item.code.contains('(')));
            }
        }
    }
}
