//! Rewrites `debugPrintf` and `assert` into plain WGSL that writes a log buffer, for every device alike.
//!
//! Each call becomes, within its own bytes, a call of a function that follows the file's end. So every other place
//! in the file stays where it was. Format strings never enter the shader.

use std::fmt::Write;
use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::count;
use warpscope_wgsl::{Token, TokenKind, tokens};

use super::log::{MOST_VALUES, RECORD_HEADER, RECORD_WORDS, SITE_WORDS, Site, header_words};
use super::printf::Format;

const EXTENSION: &str = "wgpu_debug_printf";
/// So many have a name as short as `assert`.
const MOST_SITES: usize = 4096;
/// Two-byte names for conversions, so that a converted value fits where its `%d` and its comma stood.
const CONVERSIONS: [(&str, &str); 3] = [("i32", "ǐ"), ("u32", "ǔ"), ("f32", "ƒ")];

pub(super) struct Instrumented {
    /// As long as the source.
    text: String,
    pub sites: Vec<Site>,
    /// Where each argument now stands, and where it started.
    moved: Vec<(Range<usize>, usize)>,
}

pub(super) fn wrapper_name(entry: &str) -> String {
    format!("warpscope_{entry}")
}

fn site_name(index: usize) -> String {
    format!("ws_{index:03x}")
}

impl Instrumented {
    pub fn new(source: &str) -> Result<Self, Finding> {
        let mut it = Self { text: source.into(), sites: Vec::new(), moved: Vec::new() };
        if !["debugPrintf", "assert", EXTENSION].iter().any(|word| source.contains(word)) {
            return Ok(it);
        }
        let tokens = tokens(source);
        let is_declared = |name| tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].text == name);
        let ours: Vec<_> = ["debugPrintf", "assert"].into_iter().filter(|name| !is_declared(*name)).collect();
        let mut done = 0;
        for (index, token) in tokens.iter().enumerate() {
            if token.text == "enable" {
                it.drop_extension(&tokens[index..]);
            } else if index >= done
                && ours.contains(&token.text)
                && let Some((arguments, end)) = list(&tokens, index + 1)
            {
                it.replace_call(source, token.start..tokens[end].end(), token.text == "assert", &arguments)?;
                done = end;
            }
        }
        Ok(it)
    }

    fn drop_extension(&mut self, directive: &[Token]) {
        let Some(end) = directive.iter().take(32).position(|token| token.text == ";") else { return };
        let Some(at) = directive[..end].iter().position(|token| token.text == EXTENSION) else { return };
        let others = directive[1..end].iter().filter(|token| token.kind == TokenKind::Word).count() > 1;
        let dropped = if !others {
            0..=end
        } else if directive[at + 1].text == "," {
            at..=at + 1
        } else {
            at..=at
        };
        directive[dropped].iter().for_each(|token| blank(&mut self.text, token.range()));
    }

    fn replace_call(
        &mut self,
        source: &str,
        call: Range<usize>,
        is_assertion: bool,
        arguments: &[&[Token]],
    ) -> Result<(), Finding> {
        let span = Span::new(FileId::MAIN, call.clone());
        let refuse = |message: String| Finding::new(Kind::CompileError, span, message);
        let (condition, rest) = match arguments.split_first() {
            Some((condition, rest)) if is_assertion => (Some(extent(condition)), rest),
            _ => (None, arguments),
        };
        let (format, values) = match rest.split_first() {
            Some(([literal], values)) if literal.kind == TokenKind::Text => {
                (Format::parse(literal.text).map_err(refuse)?, values)
            }
            None if condition.is_some() => (Format::default(), rest),
            _ if is_assertion => {
                return Err(refuse(
                    "`assert` takes a condition, and then may take a format string and its values".into(),
                ));
            }
            _ => {
                return Err(refuse(
                    "`debugPrintf` takes a format string in double quotes, then its values".into(),
                ));
            }
        };
        if values.len() != format.values.len() {
            let [asked, given] = [format.values.len(), values.len()].map(|it| count(it as u64, "value"));
            return Err(refuse(format!("the format asks for {asked}, and the call gives {given}")));
        }
        if values.len() > MOST_VALUES || self.sites.len() == MOST_SITES {
            let message = format!(
                "a shader may have {MOST_SITES} calls that print or assert, of {MOST_VALUES} values each"
            );
            return Err(Finding::new(Kind::Limit, span, message).with_help("split this call"));
        }
        let conversion = |scalar: &str| {
            CONVERSIONS.iter().find(|(name, _)| *name == scalar).map_or("", |(_, short)| short)
        };
        let converted = values
            .iter()
            .zip(&format.values)
            .map(|(value, (_, it))| (conversion(it.scalar().name()), extent(value)));
        let mut parts: Vec<(&str, Range<usize>)> =
            condition.clone().map(|it| ("", it)).into_iter().chain(converted).collect();
        let mut text = site_name(self.sites.len()) + "(";
        let length = |(conversion, value): &(&str, Range<usize>)| {
            value.len() + 1 + if conversion.is_empty() { 0 } else { 4 }
        };
        // With no room to convert, a value must have its specifier's very type, as wgpu demands anyway.
        if text.len() + parts.iter().map(length).sum::<usize>() > call.len() {
            parts.iter_mut().for_each(|(conversion, _)| *conversion = "");
        }
        text += &" "
            .repeat(call.len().saturating_sub(text.len() + parts.iter().map(length).sum::<usize>().max(1)));
        for (index, (conversion, value)) in parts.into_iter().enumerate() {
            let (open, close) = if conversion.is_empty() { ("", "") } else { ("(", ")") };
            text.extend([if index > 0 { "," } else { "" }, conversion, open]);
            self.moved.push((call.start + text.len()..call.start + text.len() + value.len(), value.start));
            text.extend([&source[value], close]);
        }
        self.text.replace_range(call, &(text + ")"));
        self.sites.push(Site { span, format, condition: condition.map(|it| source[it].into()) });
        Ok(())
    }

    /// A finding about the rewritten text, in the source's own places and words.
    pub fn in_source(&self, mut finding: Finding) -> Finding {
        let Some(span) = finding.span else { return finding };
        let Some((index, site)) = self.sites.iter().enumerate().find(|(_, site)| site.span.contains(span))
        else {
            return finding;
        };
        let argument =
            self.moved.iter().find(|(now, _)| now.start <= span.range().start && span.range().end <= now.end);
        let back = |(now, was): &(Range<usize>, usize)| {
            span.range().start + was - now.start..span.range().end + was - now.start
        };
        finding.span = Some(argument.map_or(site.span, |it| Span::new(FileId::MAIN, back(it))));
        if argument.is_none() || finding.message.contains(&site_name(index)) {
            finding.message = "a condition must be a `bool`, and each printed value a scalar: print a vector by its components".into();
            (finding.help, finding.other) = (None, None);
        }
        finding
    }

    /// The module with calls that do nothing.
    pub fn silent(&self) -> String {
        self.text.clone() + &self.functions(|_, _| String::new())
    }

    /// The module with its log at a binding of group 0, and entry points that note the thread's id.
    pub fn logging(&self, binding: u32) -> String {
        let (mut text, records) = (self.text.clone(), header_words(self.sites.len()));
        let wrappers = wrap_entry_points(&mut text, &self.text);
        text += &self.functions(|index, site| {
            let (own, size) = (1 + index as u32 * SITE_WORDS, RECORD_HEADER + site.format.values.len() as u32);
            let mut body = match site.condition {
                Some(_) => format!("  if holds {{ return; }}\n  if atomicAdd(&ws_log[{own}], 1u) > 0u {{ return; }}\n  let at = {own}u + 1u;\n"),
                None => format!(
                    "  atomicAdd(&ws_log[{own}], 1u);\n  if atomicLoad(&ws_log[0]) > {RECORD_WORDS}u {{ return; }}\n  \
                     let at = {records}u + atomicAdd(&ws_log[0], {size}u);\n  if at + {size}u > {records}u + {RECORD_WORDS}u {{ return; }}\n"
                ),
            };
            let header = [format!("{}u", index + 1), "ws_id.x".into(), "ws_id.y".into(), "ws_id.z".into()];
            let values = (0..site.format.values.len()).map(|value| format!("bitcast<u32>(v{value})"));
            for (offset, word) in header.into_iter().chain(values).enumerate() {
                _ = writeln!(body, "  atomicStore(&ws_log[at + {offset}u], {word});");
            }
            body
        });
        let log =
            format!("@group(0) @binding({binding}) var<storage, read_write> ws_log: array<atomic<u32>>;\n");
        text + &log + "var<private> ws_id: vec3<u32>;\n" + &wrappers
    }

    fn functions(&self, body: impl Fn(usize, &Site) -> String) -> String {
        if self.sites.is_empty() {
            return String::new();
        }
        let mut text = "\n\n// Added by Warpscope, for debugPrintf and assert.\n".to_owned();
        CONVERSIONS.iter().for_each(|(name, short)| _ = writeln!(text, "alias {short} = {name};"));
        for (index, site) in self.sites.iter().enumerate() {
            let values = site
                .format
                .values
                .iter()
                .enumerate()
                .map(|(at, (_, it))| format!("v{at}: {}", it.scalar().name()));
            let parameters: Vec<_> =
                site.condition.iter().map(|_| "holds: bool".to_owned()).chain(values).collect();
            _ = writeln!(
                text,
                "fn {}({}) {{\n{}}}",
                site_name(index),
                parameters.join(", "),
                body(index, site)
            );
        }
        text
    }
}

/// Makes each compute entry point of `text` a plain function, and gives new entry points that call them.
fn wrap_entry_points(text: &mut String, source: &str) -> String {
    let (tokens, mut wrappers) = (tokens(source), String::new());
    let mut attributes: Vec<(&str, Range<usize>)> = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if let Some((name, end)) = attribute(&tokens, at) {
            attributes.push((name, token.start..tokens[end].end()));
            at = end + 1;
            continue;
        }
        if token.text == "fn"
            && attributes.iter().any(|(name, _)| *name == "compute")
            && let Some((parameters, _)) = list(&tokens, at + 2)
        {
            for (_, range) in attributes.iter().filter(|(name, _)| *name != "diagnostic") {
                wrappers.extend([&source[range.clone()], "\n"]);
                blank(text, range.clone());
            }
            let (mut declared, mut passed, mut id) = (Vec::new(), Vec::new(), None);
            for (index, parameter) in parameters.into_iter().enumerate() {
                let Some(colon @ 1..) = parameter.iter().position(|token| token.text == ":") else {
                    continue;
                };
                let (marks, ty) = (parameter[0].start..parameter[colon - 1].start, &parameter[colon + 1..]);
                declared.push(format!("{} p{index}: {}", &source[marks.clone()], &source[extent(ty)]));
                passed.push(format!("p{index}"));
                blank(text, marks);
                id = id.or(global_id(parameter).map(|_| format!("p{index}")));
                id = id.or(ty
                    .first()
                    .and_then(|ty| global_id(struct_body(&tokens, ty.text)))
                    .map(|it| format!("p{index}.{it}")));
            }
            declared.extend(id.is_none().then(|| "@builtin(global_invocation_id) id: vec3<u32>".to_owned()));
            let (name, id) = (tokens[at + 1].text, id.unwrap_or("id".into()));
            let (wrapper, declared, passed) = (wrapper_name(name), declared.join(", "), passed.join(", "));
            _ = writeln!(wrappers, "fn {wrapper}({declared}) {{\n  ws_id = {id};\n  {name}({passed});\n}}");
        }
        attributes.clear();
        at += 1;
    }
    wrappers
}

/// The name that these tokens declare as the global invocation id.
fn global_id<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let at =
        tokens.windows(2).position(|pair| pair[0].text == "(" && pair[1].text == "global_invocation_id")?;
    tokens[at..].windows(2).find(|pair| pair[1].text == ":").map(|pair| pair[0].text)
}

fn struct_body<'t, 'a>(tokens: &'t [Token<'a>], name: &str) -> &'t [Token<'a>] {
    let start = tokens.windows(2).position(|pair| pair[0].text == "struct" && pair[1].text == name);
    tokens[start.unwrap_or(tokens.len())..].split(|token| token.text == "}").next().unwrap_or(&[])
}

/// The name and the last token of the attribute at `at`.
fn attribute<'a>(tokens: &[Token<'a>], at: usize) -> Option<(&'a str, usize)> {
    let name = tokens.get(at + 1).filter(|_| tokens[at].text == "@")?;
    Some((name.text, list(tokens, at + 2).map_or(at + 1, |(_, end)| end)))
}

/// The items of the bracketed list that opens at `at`, and its last token. It cannot cross a statement's end.
fn list<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> Option<(Vec<&'t [Token<'a>]>, usize)> {
    tokens.get(at).filter(|token| token.text == "(")?;
    let (mut items, mut start, mut depth, mut in_template) = (Vec::new(), at + 1, 0, 0usize);
    for (index, token) in tokens.iter().enumerate().skip(at + 1) {
        match token.text {
            ";" | "{" | "}" => return None,
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => depth -= 1,
            // Only an array's template holds a comma, among those that can stand in an expression.
            "<" if tokens[index - 1].text == "array" || in_template > 0 => in_template += 1,
            ">" | ">>" => in_template = in_template.saturating_sub(token.text.len()),
            "," | ")" if depth == 0 && in_template == 0 => {
                items.extend(Some(&tokens[start..index]).filter(|item| !item.is_empty()));
                start = index + 1;
                if token.text == ")" {
                    return Some((items, index));
                }
            }
            _ => {}
        }
    }
    None
}

fn extent(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.start..last.end())
}

fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}
