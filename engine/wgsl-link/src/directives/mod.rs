//! The directives that start with `#`: the C preprocessor's, with what PlayCanvas, vello and naga_oil add to them.
//!
//! One pass serves them all, since no two give one directive different meanings that the text cannot tell apart.

mod code;
mod conditionals;
mod expression;
mod includes;
mod lexeme;
mod lines;
mod macros;

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::finding::Kind;
use warpscope_base::link::{Define, LinkOptions};
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::closest;

use self::conditionals::Conditionals;
pub(crate) use self::expression::evaluate;
pub(crate) use self::lexeme::Lexeme;
use self::lexeme::spelled;
pub(crate) use self::lines::{Directive, Part, declared_module, parts};
use self::macros::Macro;
pub(crate) use self::macros::Macros;
use crate::context::{Context, Result, error, warning};
use crate::finder::shader_bytes;
use crate::modules::Import;
use crate::syntax::{is_word, text_at};

/// What reading a file costs of the budget, beside its bytes.
const FILE_COST: usize = 256;
const KEYWORDS: [&str; 15] = [
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "define",
    "undef",
    "include",
    "import",
    "define_import_path",
    "enable",
    "error",
    "warning",
    "pragma",
];

pub(crate) struct Preprocessed<'a> {
    pub text: MappedText,
    /// What its `#import`s bring from modules.
    pub imports: Vec<Import>,
    /// As they stand at its end.
    pub macros: Macros<'a>,
}

pub(crate) fn given_macros(options: &LinkOptions) -> Macros<'_> {
    let mut macros = Macros::default();
    for (name, define) in &options.defines {
        let text = match define {
            Define::On => "1",
            Define::Off => continue,
            Define::Text(text) => text,
        };
        // PlayCanvas's own defines have the braces in their names.
        macros.defined.insert(name.trim_matches(['{', '}']), Rc::new(Macro::given(text)));
    }
    macros
}

/// Fails only at a limit. Other errors are reported, and the rest is still read.
pub(crate) fn preprocess<'a>(
    context: &mut Context<'a>,
    file: FileId,
    macros: &Macros<'a>,
) -> Result<Preprocessed<'a>> {
    let mut macros = Macros { defined: macros.defined.clone(), declared: BTreeSet::new() };
    let (findings, budget) = (context.findings.len(), context.budget);
    let mut pass = Preprocessor::run(context, file, macros.clone())?;
    // A name may be used before the declaration that shows it not to be a macro.
    if pass.replaced.iter().any(|(name, _)| pass.macros.declared.contains(name)) {
        macros.declared = pass.macros.declared;
        context.findings.truncate(findings);
        context.budget = budget;
        pass = Preprocessor::run(context, file, macros)?;
    }

    let Preprocessor { output, imports, macros, replaced, context, .. } = pass;
    for (name, span) in replaced {
        context.defines.note_use(name, span, false);
    }
    Ok(Preprocessed { text: output, imports, macros })
}

struct Preprocessor<'c, 'a> {
    context: &'c mut Context<'a>,
    macros: Macros<'a>,
    output: MappedText,
    imports: Vec<Import>,
    /// Each macro without parameters that was replaced, and the use that led to it.
    replaced: Vec<(&'a str, Span)>,
    /// The file being read, after those that include it.
    open_files: Vec<FileId>,
    read: BTreeSet<FileId>,
    /// Those with `#pragma once`.
    read_once: BTreeSet<FileId>,
    open_braces: i64,
    /// Inside a repeated include, which time this is.
    turn: Option<u32>,
}

impl<'c, 'a> Preprocessor<'c, 'a> {
    fn run(context: &'c mut Context<'a>, file: FileId, macros: Macros<'a>) -> Result<Self> {
        let mut preprocessor = Self {
            context,
            macros,
            output: MappedText::default(),
            imports: Vec::new(),
            replaced: Vec::new(),
            open_files: Vec::new(),
            read: BTreeSet::new(),
            read_once: BTreeSet::new(),
            open_braces: 0,
            turn: None,
        };
        preprocessor.file(file, Span::new(file, 0..0))?;
        Ok(preprocessor)
    }

    /// Reports an error and goes on, unless it is a limit.
    fn recover<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(finding) if finding.kind == Kind::Limit => Err(finding),
            Err(finding) => {
                self.context.report(finding);
                Ok(None)
            }
        }
    }

    /// `cause` is the directive that asks for it.
    fn file(&mut self, file: FileId, cause: Span) -> Result<()> {
        let source = self.context.sources.file(file);
        self.context.budget.spend(source.text.len() + FILE_COST, cause)?;
        self.open_files.push(file);
        self.read.insert(file);
        let mut conditionals = Conditionals::default();
        for part in parts(&source.text, shader_bytes(&source.name, &source.text)) {
            let outcome = match part {
                Part::Code { bytes, tokens } if conditionals.is_active() => self.code(file, bytes, &tokens),
                Part::Code { .. } => Ok(()),
                Part::Directive(directive) => self.directive(&directive, file, &mut conditionals),
            };
            self.recover(outcome)?;
        }
        self.open_files.pop();
        self.recover(conditionals.finish())?;
        Ok(())
    }

    fn directive(
        &mut self,
        directive: &Directive<'a>,
        file: FileId,
        conditionals: &mut Conditionals<'a>,
    ) -> Result<()> {
        if self.conditional(directive, file, conditionals)? {
            return Ok(());
        }
        let span = Span::new(file, directive.bytes.clone());
        if directive.keyword == "define" {
            return self.define(directive, span, conditionals);
        }
        if !conditionals.is_active() {
            return Ok(());
        }
        match directive.keyword {
            "include" => self.include(directive, span)?,
            "import" => self.import(directive, span)?,
            "undef" => self.undefine(directive, span)?,
            "enable" => {
                let end = if directive.text().ends_with(';') { "" } else { ";" };
                self.output.push_expanded(&format!("enable {}{end}", directive.text()), span);
            }
            "error" => return Err(error(span, format!("`#error`: {}", directive.text().trim_matches('"')))),
            "warning" => self
                .context
                .report(warning(span, format!("`#warning`: {}", directive.text().trim_matches('"')))),
            "pragma" if directive.text() == "once" => {
                self.read_once.insert(file);
            }
            "" | "pragma" | "line" | "define_import_path" => {}
            unknown => {
                let help = match closest(unknown, KEYWORDS) {
                    Some(known) => format!("did you mean `#{known}`?"),
                    None => format!("the directives are #{}", KEYWORDS.join(", #")),
                };
                return Err(error(span, format!("there is no directive `#{unknown}`")).with_help(help));
            }
        }
        Ok(())
    }

    fn define(&mut self, directive: &Directive<'a>, span: Span, conditionals: &Conditionals) -> Result<()> {
        let read = defined_name(directive, span)
            .and_then(|(name, last)| Ok((name, Macro::read(&directive.arguments[last..], span)?)));
        let (name, definition) = match read {
            Ok(read) => read,
            Err(finding) => return if conditionals.is_active() { Err(finding) } else { Ok(()) },
        };
        let is_setting = definition.parameters.is_none()
            && !definition.body.is_empty()
            && conditionals.gives_default(name);
        self.context.defines.note_definition(name, is_setting.then(|| spelled(&definition.body)));
        if conditionals.is_active() && !self.is_given(name) {
            self.macros.defined.insert(name, Rc::new(definition));
        }
        Ok(())
    }

    fn undefine(&mut self, directive: &Directive<'a>, span: Span) -> Result<()> {
        let (name, _) = defined_name(directive, span)?;
        if !self.is_given(name) {
            self.macros.defined.remove(name);
        }
        Ok(())
    }

    fn is_given(&self, name: &str) -> bool {
        self.macros.defined.get(name).is_some_and(|definition| definition.is_given)
    }
}

/// The name after `#define` or `#undef`, which may be in braces, and the index of its last token.
fn defined_name<'a>(directive: &Directive<'a>, span: Span) -> Result<(&'a str, usize)> {
    let tokens = &directive.arguments;
    if is_word(tokens, 0) {
        Ok((tokens[0].text, 0))
    } else if text_at(tokens, 0) == "{" && is_word(tokens, 1) && text_at(tokens, 2) == "}" {
        Ok((tokens[1].text, 2))
    } else {
        Err(error(span, format!("`#{}` needs a name", directive.keyword)))
    }
}
