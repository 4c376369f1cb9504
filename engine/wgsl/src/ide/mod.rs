//! What an editor asks about WGSL. It works on half-typed text, so it reads tokens and never calls naga.
//! `table.txt` lists the built-in names, with their help.

mod declarations;

use std::ops::Range;

use declarations::{Declaration, Scan, vector};

use crate::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Constant,
    Member,
    Function,
    Type,
    Attribute,
    Keyword,
}

/// Something that can be named.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub kind: Kind,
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

fn plain(name: &str, kind: Kind, code: &str, doc: &str) -> Item {
    Item { name: name.into(), kind, code: code.into(), doc: doc.into(), declared: None }
}

fn built_in(heading: &str, kind: Kind) -> impl Iterator<Item = Item> {
    let lines =
        include_str!("table.txt").lines().skip_while(move |it| it.strip_prefix("# ") != Some(heading));
    let rows = lines.skip(1).map_while(|it| it.split_once(" | "));
    rows.map(move |(code, doc)| plain(code.split(['(', '<', ':']).next().unwrap_or(code), kind, code, doc))
}

fn describe(scan: &Scan, declaration: &Declaration) -> Item {
    let mut code = scan.source(&declaration.head);
    if declaration.kind == Kind::Variable && !code.contains(':') {
        code.extend(scan.type_of(declaration, 0).map(|ty| format!(": {ty}")));
    }
    let mut lines = scan.text[..declaration.name.start]
        .rsplit('\n')
        .map(str::trim)
        .skip(1)
        .skip_while(|it| it.starts_with('@') && !it.contains([';', ':']));
    let is_parameter = declaration.kind == Kind::Variable && declaration.owner.is_some();
    let mut comment: Vec<_> =
        lines.by_ref().map_while(|it| it.strip_prefix("//").filter(|_| !is_parameter)).collect();
    comment.reverse();
    let doc = comment.iter().map(|it| it.trim_start_matches('/').trim()).collect::<Vec<_>>().join("\n");
    Item {
        declared: Some(declaration.name.range()),
        ..plain(declaration.name.text, declaration.kind, &code, &doc)
    }
}

/// What the token at `at` could name. With `only`, just what has that name.
fn choices(scan: &Scan, at: usize, offset: usize, only: Option<&str>) -> Vec<Item> {
    let before = |back: usize| scan.word(at.wrapping_sub(back));
    let wanted = |it: &&Declaration| only.is_none_or(|name| it.name.text == name);
    let mut items: Vec<Item> = match (before(4), before(3), before(2), before(1)) {
        (.., "@") => built_in("attribute", Kind::Attribute).collect(),
        (_, "@", "builtin", "(") => built_in("builtin", Kind::Constant).collect(),
        (.., "var" | "ptr", "<") | ("var", "<", _, ",") => built_in("space", Kind::Keyword).collect(),
        (.., ".") => {
            let ty = scan.type_before(at - 1, 0).unwrap_or_default();
            let mut items: Vec<_> = scan.members(&ty).filter(wanted).map(|it| describe(scan, it)).collect();
            if let Some((size, scalar)) = vector(&ty) {
                let runs = (1..=size)
                    .flat_map(|length| (0..=size - length).map(move |from| &"xyzw"[from..from + length]));
                let ty = |name: &str| {
                    if name.len() == 1 { scalar.clone() } else { format!("vec{}<{scalar}>", name.len()) }
                };
                items.extend(
                    runs.chain(only).map(|it| plain(it, Kind::Member, &format!("{it}: {}", ty(it)), "")),
                );
            }
            items
        }
        _ => {
            let own = scan.visible(offset).into_iter().filter(wanted).map(|it| describe(scan, it));
            let words = KEYWORDS.iter().filter(|_| only.is_none()).map(|it| plain(it, Kind::Keyword, "", ""));
            own.chain(built_in("function", Kind::Function))
                .chain(built_in("type", Kind::Type))
                .chain(words)
                .collect()
        }
    };
    let mut seen = std::collections::HashSet::new();
    items.retain(|it| only.is_none_or(|name| it.name == name) && seen.insert(it.name.clone()));
    items
}

/// The token that holds or ends at an offset if it is a word, or else the next one.
fn token_at(scan: &Scan, offset: usize) -> usize {
    scan.tokens.partition_point(|it| it.end() < offset || (it.end() == offset && it.kind != TokenKind::Word))
}

/// The nearest first.
pub fn completions(text: &str, offset: u32) -> Vec<Item> {
    let (scan, offset) = (Scan::new(text), offset as usize);
    let at = token_at(&scan, offset);
    let previous = at.checked_sub(1).map(|it| scan.tokens[it]);
    let gap = text.get(previous.map_or(0, |it| it.end())..offset).unwrap_or("");
    let in_comment = gap.rsplit('\n').next().is_some_and(|it| it.contains("//"))
        || gap.matches("/*").count() > gap.matches("*/").count();
    let names_something_new = previous.is_some_and(|it| {
        matches!(it.text, "fn" | "let" | "var" | "const" | "struct" | "override" | "alias")
    });
    if in_comment
        || names_something_new
        || previous.is_some_and(|it| it.kind == TokenKind::Number && it.end() == offset)
    {
        return Vec::new();
    }
    choices(&scan, at, offset, None)
}

/// The word at an offset, and what it names.
pub fn item_at(text: &str, offset: u32) -> Option<(Range<usize>, Item)> {
    let scan = Scan::new(text);
    let at = token_at(&scan, offset as usize);
    let token = scan.tokens.get(at).filter(|it| it.kind == TokenKind::Word && it.start <= offset as usize)?;
    let declared = scan.declarations.iter().find(|it| it.name == *token).map(|it| describe(&scan, it));
    Some((token.range(), declared.or_else(|| choices(&scan, at, token.start, Some(token.text)).pop())?))
}

/// The function being called around an offset, its parameters, and which of them the offset is in.
pub fn call_at(text: &str, offset: u32) -> Option<(Item, Vec<String>, u32)> {
    let scan = Scan::new(text);
    let (mut depth, mut commas) = (0, 0);
    let before = 0..scan.tokens.partition_point(|it| it.end() <= offset as usize);
    let open = before.rev().take_while(|it| !matches!(scan.word(*it), ";" | "{" | "}")).find(|at| {
        let word = scan.word(*at);
        commas = if word == "[" && depth == 0 { 0 } else { commas + u32::from(word == "," && depth == 0) };
        let is_open = word == "(" && depth == 0;
        depth = (depth + i32::from(matches!(word, ")" | "]")) - i32::from(matches!(word, "(" | "["))).max(0);
        is_open
    })?;
    let item = choices(&scan, open.checked_sub(1)?, offset as usize, Some(scan.word(open - 1))).pop()?;
    let list = item.code.split_once('(')?.1.rsplit_once(')')?.0;
    let separates = |character| {
        depth += i32::from(matches!(character, '<' | '(')) - i32::from(matches!(character, '>' | ')'));
        character == ',' && depth == 0
    };
    let parameters =
        list.split(separates).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
    Some((item, parameters, commas))
}

/// What the text declares outside its functions and structs.
pub fn outline(text: &str) -> Vec<Item> {
    let scan = Scan::new(text);
    scan.visible(0).into_iter().map(|it| describe(&scan, it)).collect()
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
        completions(&format!("{text}\n}}"), text.len() as u32).into_iter().map(|it| it.name).collect()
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
                assert!(completions(text, offset).iter().chain(&outline(text)).all(|it| !it.name.is_empty()));
                assert!(item_at(text, offset).is_none_or(|(range, item)| text[range] == item.name));
                assert!(call_at(text, offset).is_none_or(|(item, ..)| item.code.contains('(')));
            }
        }
    }
}
