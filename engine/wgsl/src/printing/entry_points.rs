//! A printed line names its thread, and only an entry point can ask for a thread's id. So each of the user's entry
//! points becomes a plain function, and a new one notes the id in `ws_id` and then calls it.

use std::ops::Range;

use super::lists::{blank, extent, list};
use crate::{Token, tokens};

struct Attribute<'a> {
    name: &'a str,
    bytes: Range<usize>,
}

pub fn wrapper_name(entry: &str) -> String {
    format!("warpscope_{entry}")
}

/// Makes each compute entry point of `text` a plain function, and gives new entry points that call them.
pub fn wrap_entry_points(text: &mut String) -> String {
    let source = text.clone();
    let tokens = tokens(&source);
    let mut wrappers = String::new();
    // Those that stand right before the token at `at`.
    let mut attributes = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if token.text == "@"
            && let Some(name) = tokens.get(at + 1)
        {
            let last = list(&tokens, at + 2).map_or(at + 1, |arguments| arguments.closer);
            attributes.push(Attribute { name: name.text, bytes: token.start..tokens[last].end() });
            at = last + 1;
            continue;
        }

        if token.text == "fn"
            && attributes.iter().any(|attribute| attribute.name == "compute")
            && let Some(parameters) = list(&tokens, at + 2)
        {
            // A `diagnostic` is about the body, so it stays with that.
            for attribute in attributes.iter().filter(|attribute| attribute.name != "diagnostic") {
                wrappers += &source[attribute.bytes.clone()];
                wrappers += "\n";
                blank(text, attribute.bytes.clone());
            }
            wrappers += &wrapper(text, &source, &tokens, tokens[at + 1].text, &parameters.items);
        }
        attributes.clear();
        at += 1;
    }
    wrappers
}

/// The function that calls the entry point `name`. The parameters' attributes move from `text` to it.
fn wrapper(text: &mut String, source: &str, tokens: &[Token], name: &str, parameters: &[&[Token]]) -> String {
    let mut declared = Vec::new();
    let mut passed = Vec::new();
    let mut id = None;
    for (index, parameter) in parameters.iter().enumerate() {
        let Some(colon @ 1..) = parameter.iter().position(|token| token.text == ":") else { continue };
        let attributes = parameter[0].start..parameter[colon - 1].start;
        let ty = &parameter[colon + 1..];
        declared.push(format!("{} p{index}: {}", &source[attributes.clone()], &source[extent(ty)]));
        passed.push(format!("p{index}"));
        blank(text, attributes);

        if id.is_some() {
            continue;
        }
        if global_id(parameter).is_some() {
            id = Some(format!("p{index}"));
        } else if let Some(type_name) = ty.first()
            && let Some(member) = global_id(struct_body(tokens, type_name.text))
        {
            id = Some(format!("p{index}.{member}"));
        }
    }

    // A built-in may be asked for only once, so the wrapper adds its own only if the user has none.
    if id.is_none() {
        declared.push("@builtin(global_invocation_id) id: vec3<u32>".into());
    }
    format!(
        "fn {}({}) {{\n  ws_id = {};\n  {name}({});\n}}\n",
        wrapper_name(name),
        declared.join(", "),
        id.as_deref().unwrap_or("id"),
        passed.join(", ")
    )
}

/// The name that these tokens declare as the global invocation id.
fn global_id<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let at =
        tokens.windows(2).position(|pair| pair[0].text == "(" && pair[1].text == "global_invocation_id")?;
    tokens[at..].windows(2).find(|pair| pair[1].text == ":").map(|pair| pair[0].text)
}

/// Empty unless `name` is a struct's.
fn struct_body<'t, 'a>(tokens: &'t [Token<'a>], name: &str) -> &'t [Token<'a>] {
    let Some(start) = tokens.windows(2).position(|pair| pair[0].text == "struct" && pair[1].text == name)
    else {
        return &[];
    };
    let rest = &tokens[start..];
    let end = rest.iter().position(|token| token.text == "}").unwrap_or(rest.len());
    &rest[..end]
}
