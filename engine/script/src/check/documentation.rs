//! What the editor and the messages show of a declared member: its declaration, and the comment above it.

use super::Checker;
use crate::syntax::ast::{Body, Member, MemberKind, Method, MethodKind, Parameter};

/// Words of a declaration that are shown.
const WORD_LIMIT: usize = 100;
const XML_TAGS: [&str; 9] =
    ["summary", "remarks", "returns", "param", "paramref", "see", "c", "para", "value"];

/// Where a member starts in `text`, after its attributes. One that the parser has made up stands at the name.
fn start_after_attributes(member: &Member, text: &str) -> usize {
    let written = member.attributes.iter().filter(|attribute| attribute.span.end < member.name.span.start);
    let Some(last_end) = written.map(|attribute| attribute.span.end as usize).max() else {
        return member.span.start as usize;
    };
    last_end + text[last_end..].find(']').map_or(0, |bracket| bracket + 1)
}

/// Where what follows a method's parameters starts.
fn end_of_head(member: &Member, method: &Method) -> u32 {
    match (&method.chain, &method.body) {
        (Some(chain), _) => chain.target.span.start,
        (None, Some(Body::Block(_, span))) => span.start,
        (None, Some(Body::Expr(value))) => value.span.start,
        (None, None) => member.span.end,
    }
}

impl Checker<'_> {
    /// A member's declaration on one line, without its attributes and body.
    pub(super) fn declaration_text(&self, member: &Member) -> String {
        let text = &self.sources.file(member.span.file).text;
        let start = start_after_attributes(member, text);
        // After a syntax error the end may lie before the start.
        let up_to = |end: u32| text.get(start..end as usize).unwrap_or("");
        let name = member.name.text;

        let head = match &member.kind {
            MemberKind::Field(ty, value) if member.modifiers.constant => {
                let value = value.as_ref().map_or("", |value| self.sources.text(value.span));
                format!("const {} {name} = {value}", self.sources.text(ty.span))
            }
            MemberKind::Field(ty, _) => format!("{} {name}", self.sources.text(ty.span)),
            MemberKind::Method(method) => match method.kind {
                MethodKind::Getter | MethodKind::Setter => format!("{} {{ … }}", up_to(member.name.span.end)),
                MethodKind::PrimaryConstructor => {
                    let written =
                        |parameter: &Parameter| self.sources.text(parameter.ty.span.to(parameter.name.span));
                    let parameters: Vec<_> = method.parameters.iter().map(written).collect();
                    format!("{name}({})", parameters.join(", "))
                }
                _ => {
                    let leads_on = |character: char| character.is_whitespace() || "=>;:".contains(character);
                    up_to(end_of_head(member, method)).trim_end_matches(leads_on).into()
                }
            },
            _ => {
                let whole = up_to(member.span.end);
                whole.split_once('{').map_or(whole, |(head, _)| head).into()
            }
        };
        head.split_whitespace().take(WORD_LIMIT).collect::<Vec<_>>().join(" ")
    }

    /// The comment lines just above a member, without their XML; or else its tooltip.
    pub(super) fn documentation(&self, member: &Member) -> String {
        let before = self.sources.file(member.span.file).text.get(..member.span.start as usize).unwrap_or("");
        let comment = comment_at_end(before);
        if comment.is_empty()
            && let Some(tooltip) = member.attribute("Tooltip")
            && let Some(text) = tooltip.arguments.first()
        {
            return self.sources.text(text.value.span).trim_matches('"').into();
        }
        without_xml(&comment.join("\n"))
    }
}

/// The comment lines that end a text. There are none for a member that does not start its line.
fn comment_at_end(text: &str) -> Vec<&str> {
    let mut lines = text.rsplit('\n').map(str::trim);
    if lines.next() != Some("") {
        return Vec::new();
    }
    let comments = lines.take_while(|line| line.starts_with("//"));
    let mut comment: Vec<&str> = comments.map(|line| line.trim_start_matches('/').trim()).collect();
    comment.reverse();
    comment
}

/// `tag` is what stands between `<` and `>`.
fn is_xml_tag(tag: &str) -> bool {
    tag.trim_start_matches('/').split(' ').next().is_some_and(|name| XML_TAGS.contains(&name))
}

/// Any other `<` stays, as in "a < b" or `List<T>`.
fn without_xml(comment: &str) -> String {
    let mut text = String::new();
    let mut rest = comment;
    while let Some((before, after)) = rest.split_once('<') {
        text += before;
        match after.split_once('>') {
            Some((tag, after_tag)) if is_xml_tag(tag) => {
                text += &tag_text(tag);
                rest = after_tag;
            }
            _ => {
                text += "<";
                rest = after;
            }
        }
    }
    text += rest;
    text.trim().into()
}

fn tag_text(tag: &str) -> String {
    let quoted = tag.split('"').nth(1);
    match (tag, quoted) {
        ("c" | "/c", _) => "`".into(),
        ("returns", _) => "\nReturns: ".into(),
        (_, Some(name)) if tag.starts_with("param ") => format!("\n`{name}`: "),
        (_, Some(name)) => format!("`{name}`"),
        _ => String::new(),
    }
}
