//! Finds the calls of `debugPrintf` and `assert`, and makes each a call of a function of its own.
//!
//! This works on tokens, since WGSL has no strings and so the calls do not parse. Format strings never enter the shader.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::mapped::{Edit, MappedText};
use warpscope_base::words::count;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, bytes, tokens};

use super::log::{MOST_VALUES, Site};
use super::printf::Format;

const EXTENSION: &str = "wgpu_debug_printf";
const FUNCTIONS: [&str; 2] = ["debugPrintf", "assert"];

pub struct Calls {
    /// Without the functions that its calls now name.
    pub(super) text: MappedText,
    pub sites: Vec<Site>,
    /// Each is about a call that was left as it is.
    pub mistakes: Vec<Finding>,
}

pub(super) fn site_name(index: usize) -> String {
    format!("warpscope_site_{index}")
}

impl Calls {
    pub fn find(source: &MappedText) -> Self {
        let mut finder = Finder { source, edits: Vec::new(), sites: Vec::new(), mistakes: Vec::new() };
        if [EXTENSION].iter().chain(&FUNCTIONS).any(|word| source.text().contains(word)) {
            finder.read(&tokens(source.text()));
        }

        let Finder { edits, sites, mistakes, .. } = finder;
        let mut text = source.edited(edits);
        // So that a message about an argument names what the user called.
        for (index, site) in sites.iter().enumerate() {
            text.note_renaming(
                &site_name(index),
                if site.condition.is_some() { "assert" } else { "debugPrintf" },
            );
        }
        Self { text, sites, mistakes }
    }
}

struct Finder<'a> {
    source: &'a MappedText,
    edits: Vec<Edit>,
    sites: Vec<Site>,
    mistakes: Vec<Finding>,
}

impl Finder<'_> {
    fn read(&mut self, tokens: &[Token]) {
        // A function that the user declares is the user's, whatever its name.
        let is_declared = |name| tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].text == name);
        let ours: Vec<&str> = FUNCTIONS.into_iter().filter(|name| !is_declared(*name)).collect();
        let starts_call = |pair: &[Token]| ours.contains(&pair[0].text) && pair[1].text == "(";

        // Neither returns a value, so a statement or a clause of a `for` holds at most one.
        for statement in tokens.split_inclusive(|token| matches!(token.text, ";" | "{" | "}")) {
            if statement[0].text == "enable" {
                self.drop_extension(statement);
            } else if let Some(start) = statement.windows(2).position(starts_call)
                && let Some(call) = Call::at_start_of(&statement[start..])
                && let Err(mistake) = self.rewrite(&call)
            {
                self.mistakes.push(mistake);
            }
        }
    }

    /// Takes the extension, which no browser knows, out of an `enable` directive.
    fn drop_extension(&mut self, directive: &[Token]) {
        let Some(at) = directive.iter().position(|token| token.text == EXTENSION) else { return };
        let has_others = directive[1..].iter().filter(|token| token.kind == TokenKind::Word).count() > 1;
        let dropped = if !has_others {
            0..directive.len()
        } else if directive.get(at + 1).is_some_and(|next| next.text == ",") {
            at..at + 2
        } else {
            at..at + 1
        };
        self.edits.push(Edit::hidden(bytes(directive, dropped), ""));
    }

    fn rewrite(&mut self, call: &Call) -> Result<(), Finding> {
        let span = self.source.map().span(call.name.start..call.closer.end());
        let Arguments { condition, literal, format, values } =
            call.arguments().map_err(|message| Finding::new(Kind::CompileError, span, message))?;
        if values.len() > MOST_VALUES {
            let message = format!("one call may print {MOST_VALUES} values, and this has {}", values.len());
            return Err(Finding::new(Kind::Limit, span, message).with_help("split this call"));
        }

        self.edits.push(Edit::replace(call.name.range(), site_name(self.sites.len())));
        if let Some(start) = literal {
            let end = values.first().map_or(call.closer.start, |value| value.start);
            self.edits.push(Edit::hidden(start..end, ""));
        }
        for (value, placeholder) in values.iter().zip(&format.values) {
            let conversion = format!("{}(", placeholder.specifier.scalar().name());
            self.edits.push(Edit::replace(value.start..value.start, conversion));
            self.edits.push(Edit::replace(value.end..value.end, ")"));
        }

        let condition =
            condition.map(|bytes| self.source.map().with_written_names(&self.source.text()[bytes]));
        self.sites.push(Site { span, format, condition });
        Ok(())
    }
}

struct Call<'a> {
    name: Token<'a>,
    /// None is empty.
    items: Vec<&'a [Token<'a>]>,
    closer: Token<'a>,
}

/// A call's, by their bytes.
struct Arguments {
    condition: Option<Range<usize>>,
    /// Where the format string starts.
    literal: Option<usize>,
    format: Format,
    values: Vec<Range<usize>>,
}

impl<'a> Call<'a> {
    /// The tokens start with a name and a `(`. `None` if that is never closed.
    fn at_start_of(tokens: &'a [Token<'a>]) -> Option<Self> {
        let mut items = Vec::new();
        let mut item_start = 2;
        let mut open_brackets = 0;
        let mut open_templates = 0usize;
        for (index, token) in tokens.iter().enumerate().skip(2) {
            match token.text {
                "(" | "[" => open_brackets += 1,
                ")" | "]" if open_brackets > 0 => open_brackets -= 1,
                // Only an array's template holds a comma, among those that can stand in an expression.
                "<" if tokens[index - 1].text == "array" || open_templates > 0 => open_templates += 1,
                ">" | ">>" => open_templates = open_templates.saturating_sub(token.text.len()),
                "," | ")" if open_brackets == 0 && open_templates == 0 => {
                    if item_start < index {
                        items.push(&tokens[item_start..index]);
                    }
                    if token.text == ")" {
                        return Some(Self { name: tokens[0], items, closer: *token });
                    }
                    item_start = index + 1;
                }
                _ => {}
            }
        }
        None
    }

    fn arguments(&self) -> Result<Arguments, String> {
        let extent = |item: &&[Token]| bytes(item, 0..item.len());
        let is_assertion = self.name.text == "assert";
        let (condition, rest) = match self.items.split_first() {
            Some((condition, rest)) if is_assertion => (Some(extent(condition)), rest),
            _ => (None, &self.items[..]),
        };
        let (literal, format, values) = match rest.split_first() {
            Some(([literal], values)) if literal.kind == TokenKind::Text => {
                (Some(literal.start), Format::parse(literal.text)?, values)
            }
            None if condition.is_some() => (None, Format::default(), rest),
            _ if is_assertion => {
                return Err(
                    "`assert` takes a condition, and then may take a format string and its values".into()
                );
            }
            _ => return Err("`debugPrintf` takes a format string in double quotes, then its values".into()),
        };

        if values.len() != format.values.len() {
            let asked = count(format.values.len() as u64, "value");
            let given = count(values.len() as u64, "value");
            return Err(format!("the format asks for {asked}, and the call gives {given}"));
        }
        Ok(Arguments { condition, literal, format, values: values.iter().map(extent).collect() })
    }
}
