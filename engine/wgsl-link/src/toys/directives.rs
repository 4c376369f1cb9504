//! Reads a toy line by line, and does what its directives say.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::link::LinkOptions;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_base::words::suggest;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, bytes, tokens};

use super::arithmetic::{self, Number, whole_literal};
use super::expansion::{Expander, Input, Origin};
use super::settings::Settings;
use super::{Passes, error, headers};

const MAX_INCLUDE_DEPTH: usize = 32;
/// They take the first bindings, and the prelude's follow. It is WebGPU's default limit, where the site allows two.
pub const MAX_STORAGE_BUFFERS: u32 = 8;

/// The directives that C does not have.
pub const OWN: [&str; 7] =
    ["storage", "workgroup_count", "dispatch_once", "dispatch_count", "calcdefine", "assert", "data"];
const AS_IN_C: [&str; 7] = ["define", "include", "if", "ifdef", "ifndef", "else", "endif"];

pub struct Reader<'a> {
    sources: &'a Sources,
    find_file: &'a mut dyn FnMut(&str, FileId) -> Option<FileId>,
    expander: Expander,
    /// WGSL wants them before all else, and the site moves them there.
    enables: MappedText,
    body: MappedText,
    passes: Passes,
    storage_buffers: u32,
    /// The `#if`s that are open, outermost first.
    conditions: Vec<Condition>,
    include_depth: usize,
    headers_included: Vec<&'static str>,
}

struct Condition {
    span: Span,
    /// The lines of its present branch are kept.
    is_taken: bool,
    is_within_taken: bool,
}

/// One directive.
#[derive(Clone, Copy)]
struct Line<'a> {
    input: Input<'a>,
    /// From the `#` on.
    tokens: &'a [Token<'a>],
    name: &'a str,
    arguments: &'a [Token<'a>],
}

impl<'a> Line<'a> {
    fn span(self) -> Span {
        self.input.span(self.tokens)
    }

    fn misused(self, form: &str) -> Finding {
        error(self.span(), format!("expected `#{} {form}`", self.name))
    }

    /// Its first argument, which must be a name, and the others.
    fn name_and_rest(self, form: &str) -> Result<(&'a str, &'a [Token<'a>]), Finding> {
        match self.arguments {
            [name, rest @ ..] if name.kind == TokenKind::Word => Ok((name.text, rest)),
            _ => Err(self.misused(form)),
        }
    }
}

/// The tokens of each line that has any.
pub fn lines<'t, 'a>(text: &str, tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.chunk_by(|one, next| !text[one.end()..next.start].contains(['\n', '\r']))
}

impl<'a> Reader<'a> {
    pub fn new(
        sources: &'a Sources,
        options: &LinkOptions,
        settings: &Settings,
        find_file: &'a mut dyn FnMut(&str, FileId) -> Option<FileId>,
    ) -> Self {
        Self {
            sources,
            find_file,
            expander: Expander::new(options, settings),
            enables: MappedText::default(),
            body: MappedText::default(),
            passes: Passes {
                screen: settings.screen,
                pass_format: settings.pass_format,
                ..Passes::default()
            },
            storage_buffers: 0,
            conditions: Vec::new(),
            include_depth: 0,
            headers_included: Vec::new(),
        }
    }

    pub fn read(mut self, root: FileId) -> Result<(MappedText, Passes), Finding> {
        self.read_input(Input { text: &self.sources.file(root).text, origin: Origin::File(root) })?;
        if let Some(open) = self.conditions.last() {
            return Err(error(open.span, "this condition has no `#endif`"));
        }
        let mut text = self.enables;
        text.append(&self.body);
        Ok((text, self.passes))
    }

    fn read_input(&mut self, input: Input) -> Result<(), Finding> {
        let tokens = tokens(input.text);
        self.passes.calls_assert |=
            tokens.windows(2).any(|pair| pair[0].text != "#" && pair[1].text == "assert");
        let mut read_to = 0;
        for line in lines(input.text, &tokens) {
            // Blanks and comments stay, for the editor's cursor and for whoever reads the result.
            let bytes = bytes(line, 0..line.len());
            input.copy(read_to..bytes.start, &mut self.body);
            read_to = bytes.end;
            match line {
                [hash, name, arguments @ ..] if hash.text == "#" => {
                    self.directive(Line { input, tokens: line, name: name.text, arguments })?;
                }
                _ if !self.is_taken() => {}
                [first, ..] if first.text == "enable" => {
                    self.expander.write(input, line, &mut self.enables)?;
                    self.enables.push_hidden("\n");
                }
                _ => self.expander.write(input, line, &mut self.body)?,
            }
        }
        // A comment that is never closed would take the prelude with it.
        let rest = &input.text[read_to..];
        input.copy(read_to..read_to + rest.find("/*").unwrap_or(rest.len()), &mut self.body);
        self.body.push_hidden("\n");
        Ok(())
    }

    fn is_taken(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.is_taken)
    }

    fn directive(&mut self, line: Line) -> Result<(), Finding> {
        match line.name {
            "if" | "ifdef" | "ifndef" => self.open_condition(line),
            "else" | "endif" => self.continue_condition(line),
            _ if !self.is_taken() => Ok(()),
            "define" => self.define(line),
            "calcdefine" => {
                let (name, expression) = line.name_and_rest("NAME EXPRESSION")?;
                let value = self.evaluate(line, expression)?;
                self.expander.define(name, value.text());
                Ok(())
            }
            "include" => self.include(line),
            "storage" => self.storage(line),
            "workgroup_count" => {
                let (entry, counts) = self.entry_and_numbers(line, "ENTRY X Y Z")?;
                self.passes.workgroups.insert(entry, counts);
                Ok(())
            }
            "dispatch_count" => {
                let (entry, [count]) = self.entry_and_numbers(line, "ENTRY COUNT")?;
                self.passes.dispatch_counts.insert(entry, count);
                Ok(())
            }
            "dispatch_once" => {
                let (entry, []) = self.entry_and_numbers(line, "ENTRY")?;
                self.passes.dispatch_counts.insert(entry, 0);
                Ok(())
            }
            "assert" => {
                let opening = if self.passes.calls_assert { "assert(0, " } else { "assert(" };
                self.write_between(line, opening, line.arguments, ");")
            }
            "data" => self.data(line),
            other => Err(error(line.span(), format!("compute.toys has no directive `#{other}`"))
                .with_help(suggest(other, OWN.into_iter().chain(AS_IN_C)))),
        }
    }

    fn evaluate(&mut self, line: Line, expression: &[Token]) -> Result<Number, Finding> {
        let expression = self.expander.text_of(line.input, expression)?;
        arithmetic::evaluate(&expression).map_err(|message| error(line.span(), message))
    }

    fn open_condition(&mut self, line: Line) -> Result<(), Finding> {
        let is_within_taken = self.is_taken();
        let is_taken = match line.name {
            _ if !is_within_taken => false,
            // A define with no value is off.
            "if" if self.expander.text_of(line.input, line.arguments)?.is_empty() => false,
            "if" => self.evaluate(line, line.arguments)?.value != 0.0,
            "ifdef" => self.expander.is_defined(line.name_and_rest("NAME")?.0),
            _ => !self.expander.is_defined(line.name_and_rest("NAME")?.0),
        };
        self.conditions.push(Condition { span: line.span(), is_taken, is_within_taken });
        Ok(())
    }

    fn continue_condition(&mut self, line: Line) -> Result<(), Finding> {
        let Some(open) = self.conditions.pop() else {
            return Err(error(line.span(), format!("this `#{}` has no `#if`", line.name)));
        };
        if line.name == "else" {
            self.conditions.push(Condition { is_taken: open.is_within_taken && !open.is_taken, ..open });
        }
        Ok(())
    }

    fn define(&mut self, line: Line) -> Result<(), Finding> {
        let (name, value) = line.name_and_rest("NAME VALUE")?;
        if self.expander.is_defined(name) && !self.expander.is_fixed(name) {
            return Err(error(line.span(), format!("`{name}` is defined already"))
                .with_help("only `#calcdefine` gives a define another value"));
        }
        let value = self.expander.text_of(line.input, value)?;
        self.expander.define(name, value);
        Ok(())
    }

    fn include(&mut self, line: Line) -> Result<(), Finding> {
        let span = line.span();
        let written: String = line.arguments.iter().map(|token| token.text).collect();
        let within = |opening: char, closing: char| written.strip_prefix(opening)?.strip_suffix(closing);
        let name = match (within('<', '>'), within('"', '"')) {
            (Some(standard), _) => format!("std/{standard}"),
            (None, Some(path)) => path.to_owned(),
            (None, None) => return Err(line.misused("\"NAME\"")),
        };
        if self.include_depth == MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep");
            return Err(Finding::new(Kind::Limit, span, message).with_help("a file may be including itself"));
        }

        // A file of the project comes first, so that the site's own header can be put in the place of ours.
        let file = (self.find_file)(&format!("{name}.wgsl"), span.file);
        let input = match file.or_else(|| (self.find_file)(&name, span.file)) {
            Some(file) => Input { text: &self.sources.file(file).text, origin: Origin::File(file) },
            None => Input { text: self.header(&name, span)?, origin: Origin::Header(span) },
        };
        self.expander.spend(input.text.len().max(1), span)?;
        self.expander.has_strings |= name == "std/string";
        self.include_depth += 1;
        self.read_input(input)?;
        self.include_depth -= 1;
        Ok(())
    }

    /// Its text, which is empty from the second time on.
    fn header(&mut self, name: &str, span: Span) -> Result<&'static str, Finding> {
        let header = headers::named(name, span)?;
        if self.headers_included.contains(&header.name) {
            return Ok("");
        }
        if let Some(missing) = header.needs.iter().find(|define| !self.expander.is_defined(define)) {
            return Err(error(span, format!("`{name}` needs `#define {missing} ...` before it")));
        }
        self.headers_included.push(header.name);
        self.passes.notes.extend(header.note());
        Ok(header.text)
    }

    fn storage(&mut self, line: Line) -> Result<(), Finding> {
        let (name, ty) = match line.arguments {
            [name, ty @ ..] if name.kind == TokenKind::Word && !ty.is_empty() => (&line.arguments[..1], ty),
            _ => return Err(line.misused("NAME TYPE")),
        };
        if self.storage_buffers == MAX_STORAGE_BUFFERS {
            let message = format!("a shader may have {MAX_STORAGE_BUFFERS} storage buffers");
            return Err(Finding::new(Kind::Limit, line.span(), message));
        }
        let opening = format!("@group(0) @binding({}) var<storage, read_write> ", self.storage_buffers);
        self.storage_buffers += 1;
        self.write_between(line, &opening, name, ": ")?;
        self.write_between(line, "", ty, ";")
    }

    /// Writes some of a directive's tokens, between texts that stand for the directive.
    fn write_between(
        &mut self,
        line: Line,
        before: &str,
        tokens: &[Token],
        after: &str,
    ) -> Result<(), Finding> {
        line.input.write_for(line.tokens, before, &mut self.body);
        self.expander.write(line.input, tokens, &mut self.body)?;
        line.input.write_for(line.tokens, after, &mut self.body);
        Ok(())
    }

    /// The arguments, between blanks. As on the site, a count is the number that its argument starts with.
    fn entry_and_numbers<const N: usize>(
        &mut self,
        line: Line,
        form: &str,
    ) -> Result<(String, [u32; N]), Finding> {
        let text = self.expander.text_of(line.input, line.arguments)?;
        let arguments: Vec<&str> = text.split_whitespace().collect();
        let Some((entry, given)) = arguments.split_first().filter(|(_, given)| given.len() == N) else {
            return Err(line.misused(form).with_help(CALCULATE));
        };

        let mut numbers = [0; N];
        for (number, argument) in numbers.iter_mut().zip(given) {
            let length = argument.find(|character: char| !character.is_ascii_alphanumeric());
            let (start, rest) = argument.split_at(length.unwrap_or(argument.len()));
            let Some(count) = whole_literal(start).and_then(|count| u32::try_from(count).ok()) else {
                return Err(error(line.span(), format!("`{argument}` is not a count")).with_help(CALCULATE));
            };
            if rest.contains(['+', '-', '*', '/']) {
                let directive = line.name;
                let note =
                    format!("`#{directive} {entry}` reads `{argument}` as {count}, as compute.toys does.");
                self.passes.notes.push(note);
            }
            *number = count;
        }
        Ok(((*entry).into(), numbers))
    }

    /// Lines of one name add up.
    fn data(&mut self, line: Line) -> Result<(), Finding> {
        const FORM: &str = "NAME u32 NUMBER, NUMBER, ...";
        let (name, rest) = line.name_and_rest(FORM)?;
        let text = self.expander.text_of(line.input, rest)?;
        let word = |item: &str| u32::try_from(whole_literal(item.trim())?).ok();
        let words: Option<Vec<u32>> =
            text.strip_prefix("u32").and_then(|list| list.split(',').map(word).collect());
        self.passes.data.entry(name.into()).or_default().extend(words.ok_or_else(|| line.misused(FORM))?);
        Ok(())
    }
}

const CALCULATE: &str = "a count is a number or a define; `#calcdefine` works out an expression";
