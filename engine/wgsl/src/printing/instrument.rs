//! Rewrites `debugPrintf` and `assert` into plain WGSL that writes a log buffer, for every device alike.
//!
//! Each call becomes, within its own bytes, a call of a function that follows the file's end. So every other place
//! in the file stays where it was. Format strings never enter the shader.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Scalar;
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::count;

use super::entry_points::wrap_entry_points;
use super::lists::{blank, extent, list};
use super::log::{MOST_VALUES, RECORD_HEADER, RECORD_WORDS, SITE_WORDS, Site, header_words};
use super::printf::Format;
use crate::{Token, TokenKind, tokens};

const EXTENSION: &str = "wgpu_debug_printf";
const FUNCTIONS: [&str; 2] = ["debugPrintf", "assert"];
/// So many have a name as short as `assert`.
const MOST_SITES: usize = 4096;
/// Two-byte names for conversions, so that a converted value fits where its `%d` and its comma stood.
const CONVERSIONS: [(Scalar, &str); 3] = [(Scalar::I32, "ǐ"), (Scalar::U32, "ǔ"), (Scalar::F32, "ƒ")];

pub struct Instrumented {
    /// As long as the source.
    text: String,
    pub sites: Vec<Site>,
    moved: Vec<MovedArgument>,
}

struct MovedArgument {
    /// Its bytes in the rewritten text.
    bytes: Range<usize>,
    /// Where it starts in the source.
    origin: usize,
}

/// The arguments of a call as the user wrote it. Ranges are bytes of the source.
struct Call {
    condition: Option<Range<usize>>,
    format: Format,
    values: Vec<Range<usize>>,
}

/// An argument of a rewritten call.
struct Argument {
    bytes: Range<usize>,
    conversion: Option<&'static str>,
}

fn site_name(index: usize) -> String {
    format!("ws_{index:03x}")
}

impl Instrumented {
    pub fn new(source: &str) -> Result<Self, Finding> {
        let mut instrumented = Self { text: source.into(), sites: Vec::new(), moved: Vec::new() };
        if !source.contains(EXTENSION) && !FUNCTIONS.iter().any(|name| source.contains(name)) {
            return Ok(instrumented);
        }

        let tokens = tokens(source);
        // A function that the user declares is the user's, whatever its name.
        let is_declared = |name| tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].text == name);
        let ours: Vec<_> = FUNCTIONS.into_iter().filter(|name| !is_declared(*name)).collect();
        let mut last_call_end = 0;
        for (index, token) in tokens.iter().enumerate() {
            if token.text == "enable" {
                instrumented.drop_extension(&tokens[index..]);
            } else if index >= last_call_end
                && ours.contains(&token.text)
                && let Some(arguments) = list(&tokens, index + 1)
            {
                let span = Span::new(FileId::MAIN, token.start..tokens[arguments.closer].end());
                let call = Call::read(span, token.text == "assert", &arguments.items)?;
                instrumented.replace_call(source, span, call)?;
                last_call_end = arguments.closer;
            }
        }
        Ok(instrumented)
    }

    /// Takes the extension, which no browser knows, out of the `enable` directive that `directive` starts with.
    fn drop_extension(&mut self, directive: &[Token]) {
        // The search is bounded, so that a file full of `enable` takes linear time.
        let Some(end) = directive.iter().take(32).position(|token| token.text == ";") else { return };
        let Some(at) = directive[..end].iter().position(|token| token.text == EXTENSION) else { return };
        let has_others = directive[1..end].iter().filter(|token| token.kind == TokenKind::Word).count() > 1;
        let dropped = if !has_others {
            0..=end
        } else if directive[at + 1].text == "," {
            at..=at + 1
        } else {
            at..=at
        };
        for token in &directive[dropped] {
            blank(&mut self.text, token.range());
        }
    }

    fn replace_call(&mut self, source: &str, span: Span, call: Call) -> Result<(), Finding> {
        if call.values.len() > MOST_VALUES || self.sites.len() == MOST_SITES {
            let message = format!(
                "a shader may have {MOST_SITES} calls that print or assert, of {MOST_VALUES} values each"
            );
            return Err(Finding::new(Kind::Limit, span, message).with_help("split this call"));
        }

        let mut text = site_name(self.sites.len()) + "(";
        let room = span.range().len().saturating_sub(text.len());
        let mut arguments = call.arguments();
        // With no room to convert, a value must have its specifier's very type, as wgpu demands anyway.
        if written_length(&arguments) > room {
            for argument in &mut arguments {
                argument.conversion = None;
            }
        }
        text += &" ".repeat(room.saturating_sub(written_length(&arguments)));

        for (index, Argument { bytes, conversion }) in arguments.into_iter().enumerate() {
            if index > 0 {
                text += ",";
            }
            if let Some(conversion) = conversion {
                text += conversion;
                text += "(";
            }
            let start = span.range().start + text.len();
            self.moved.push(MovedArgument { bytes: start..start + bytes.len(), origin: bytes.start });
            text += &source[bytes];
            if conversion.is_some() {
                text += ")";
            }
        }
        text += ")";

        self.text.replace_range(span.range(), &text);
        let condition = call.condition.map(|bytes| source[bytes].into());
        self.sites.push(Site { span, format: call.format, condition });
        Ok(())
    }

    /// A finding about the rewritten text, in the source's own places and words.
    pub fn in_source(&self, mut finding: Finding) -> Finding {
        let Some(span) = finding.span else { return finding };
        let Some(index) = self.sites.iter().position(|site| site.span.contains(span)) else { return finding };

        let Range { start, end } = span.range();
        let argument = self.moved.iter().find(|moved| moved.bytes.start <= start && end <= moved.bytes.end);
        finding.span = Some(match argument {
            Some(moved) => {
                let origin = moved.origin + (start - moved.bytes.start);
                Span::new(FileId::MAIN, origin..origin + (end - start))
            }
            None => self.sites[index].span,
        });

        // The user has never seen the function that stands in for the call, so no message may name it.
        let is_about_stand_in = argument.is_none() || finding.message.contains(&site_name(index));
        if is_about_stand_in {
            finding.message =
                "a condition must be a `bool`, and each printed value a scalar: print a vector by \
                               its components"
                    .into();
            finding.help = None;
            finding.other = None;
        }
        finding
    }

    /// The module with calls that do nothing.
    pub fn silent(&self) -> String {
        self.text.clone() + &self.functions(|_, _| String::new())
    }

    /// The module with its log at a binding of group 0, and entry points that note the thread's id.
    pub fn logging(&self, binding: u32) -> String {
        let mut text = self.text.clone();
        let wrappers = wrap_entry_points(&mut text);
        text += &self.functions(|index, site| self.logging_body(index, site));
        text +=
            &format!("@group(0) @binding({binding}) var<storage, read_write> ws_log: array<atomic<u32>>;\n");
        text += "var<private> ws_id: vec3<u32>;\n";
        text + &wrappers
    }

    /// Counts the call, finds the place `at` for its record, and stores the record there.
    fn logging_body(&self, index: usize, site: &Site) -> String {
        let counter = 1 + index as u32 * SITE_WORDS;
        let records = header_words(self.sites.len());
        let size = RECORD_HEADER + site.format.values.len() as u32;
        let mut statements = if site.condition.is_some() {
            vec![
                "if holds { return; }".to_owned(),
                format!("if atomicAdd(&ws_log[{counter}], 1u) > 0u {{ return; }}"),
                format!("let at = {counter}u + 1u;"),
            ]
        } else {
            vec![
                format!("atomicAdd(&ws_log[{counter}], 1u);"),
                // Once the log is full its count stays put, so that it cannot wrap.
                format!("if atomicLoad(&ws_log[0]) > {RECORD_WORDS}u {{ return; }}"),
                format!("let at = {records}u + atomicAdd(&ws_log[0], {size}u);"),
                format!("if at + {size}u > {records}u + {RECORD_WORDS}u {{ return; }}"),
            ]
        };

        let header = [format!("{}u", index + 1), "ws_id.x".into(), "ws_id.y".into(), "ws_id.z".into()];
        let values = (0..site.format.values.len()).map(|value| format!("bitcast<u32>(v{value})"));
        for (offset, word) in header.into_iter().chain(values).enumerate() {
            statements.push(format!("atomicStore(&ws_log[at + {offset}u], {word});"));
        }
        statements.iter().map(|statement| format!("  {statement}\n")).collect()
    }

    /// A function for each call, with the body that `body` gives it.
    fn functions(&self, body: impl Fn(usize, &Site) -> String) -> String {
        if self.sites.is_empty() {
            return String::new();
        }
        let mut text = "\n\n// Added by Warpscope, for debugPrintf and assert.\n".to_owned();
        for (scalar, alias) in CONVERSIONS {
            text += &format!("alias {alias} = {};\n", scalar.name());
        }
        for (index, site) in self.sites.iter().enumerate() {
            let mut parameters = Vec::new();
            if site.condition.is_some() {
                parameters.push("holds: bool".to_owned());
            }
            for (number, value) in site.format.values.iter().enumerate() {
                parameters.push(format!("v{number}: {}", value.specifier.scalar().name()));
            }
            text +=
                &format!("fn {}({}) {{\n{}}}\n", site_name(index), parameters.join(", "), body(index, site));
        }
        text
    }
}

impl Call {
    fn read(span: Span, is_assertion: bool, arguments: &[&[Token]]) -> Result<Self, Finding> {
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
            _ => {
                let usage = if is_assertion {
                    "`assert` takes a condition, and then may take a format string and its values"
                } else {
                    "`debugPrintf` takes a format string in double quotes, then its values"
                };
                return Err(refuse(usage.into()));
            }
        };

        if values.len() != format.values.len() {
            let asked = count(format.values.len() as u64, "value");
            let given = count(values.len() as u64, "value");
            return Err(refuse(format!("the format asks for {asked}, and the call gives {given}")));
        }
        Ok(Self { condition, format, values: values.iter().map(|value| extent(value)).collect() })
    }

    /// The condition, and then each value converted to its specifier's type.
    fn arguments(&self) -> Vec<Argument> {
        let mut arguments = Vec::new();
        if let Some(bytes) = self.condition.clone() {
            arguments.push(Argument { bytes, conversion: None });
        }
        for (bytes, value) in self.values.iter().zip(&self.format.values) {
            let conversion = CONVERSIONS.iter().find(|(scalar, _)| *scalar == value.specifier.scalar());
            arguments
                .push(Argument { bytes: bytes.clone(), conversion: conversion.map(|(_, alias)| *alias) });
        }
        arguments
    }
}

/// The bytes that a call takes after its `(`.
fn written_length(arguments: &[Argument]) -> usize {
    let length = |argument: &Argument| {
        let conversion = argument.conversion.map_or(0, |alias| alias.len() + "()".len());
        // A comma follows it, or the `)`.
        argument.bytes.len() + conversion + 1
    };
    arguments.iter().map(length).sum::<usize>().max(")".len())
}
