//! Resolves names, and holds declarations and statements to the specification's rules.
//!
//! Declarations are checked once each, after those that they use. A mistake ends the checking of its declaration, and
//! those that rest on it are passed over, so that no message only follows from another.

mod access;
mod aliasing;
mod assignment;
mod attributes;
mod buffers;
mod calls;
mod entry;
mod expressions;
mod extensions;
mod filters;
mod flow;
mod functions;
mod globals;
mod interface;
mod names;
mod order;
mod predeclared;
mod spaces;
mod statements;
mod structs;
mod types;

use std::collections::{BTreeMap, HashMap};

use warpscope_wgsl_syntax::ast::{self, DeclarationKind, ValueKeyword};
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict, parse};

use self::extensions::Extensions;
pub use self::extensions::{LANGUAGE as LANGUAGE_EXTENSIONS, is_of_wide_types};
use self::filters::Filters;
use self::functions::{Body, Summary};
use self::names::{Meaning, Names};
use self::structs::StructFacts;
use crate::ir::{Local, Module, Name, Uses};
use crate::operations::Operations;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// After so many, the rest of a module is not checked.
const MOST_ERRORS: usize = 20;

#[derive(Debug, Default)]
pub struct Checked {
    /// It is whole only if no diagnostic is fatal.
    pub module: Module,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    /// Of the functions that have a mistake, as far as they were checked. For an editor.
    pub stray_locals: Vec<Local>,
}

/// A use or the declaration of one of the user's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub range: TextRange,
    pub declared: TextRange,
}

/// `overrides` holds the values that a pipeline gives, by name.
pub fn check(text: &str, overrides: &BTreeMap<String, f64>) -> Checked {
    let parsed = match parse(text) {
        Ok(parsed) => parsed,
        Err(mistake) => return Checked { diagnostics: vec![mistake], ..Checked::default() },
    };
    let mut checker = Checker::new(text, overrides);
    if let Err(mistake) = checker.module(&parsed.module) {
        checker.report(mistake);
    }

    let mut diagnostics = parsed.diagnostics;
    diagnostics.append(&mut checker.operations.diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
    diagnostics.dedup();
    let mut mentions = checker.names.mentions;
    mentions.sort();
    Checked { module: checker.module, diagnostics, mentions, stray_locals: checker.stray_locals }
}

struct Checker<'a> {
    text: &'a str,
    given_overrides: &'a BTreeMap<String, f64>,
    module: Module,
    /// It also holds the diagnostics so far.
    operations: Operations,
    extensions: Extensions,
    filters: Filters,
    names: Names<'a>,
    /// By name.
    structs: HashMap<&'a str, StructFacts>,
    /// By function.
    summaries: Vec<Summary>,
    override_ids: BTreeMap<u16, TextRange>,
    /// Of the function in hand.
    body: Body,
    stray_locals: Vec<Local>,
}

impl<'a> Checker<'a> {
    fn new(text: &'a str, given_overrides: &'a BTreeMap<String, f64>) -> Self {
        Self {
            text,
            given_overrides,
            module: Module::default(),
            operations: Operations::default(),
            extensions: Extensions::default(),
            filters: Filters::default(),
            names: Names::default(),
            structs: HashMap::new(),
            summaries: Vec::new(),
            override_ids: BTreeMap::new(),
            body: Body::default(),
            stray_locals: Vec::new(),
        }
    }

    fn module(&mut self, syntax: &ast::Module<'a>) -> Result {
        self.directives(syntax)?;
        self.module_filters(&syntax.filters)?;
        let ordered = order::dependencies_first(&syntax.declarations)?;
        self.names.expect(&syntax.declarations);

        let mut errors = 0;
        for item in ordered {
            let Some(uses) = self.names.uses_of(&item.uses) else { continue };
            let outcome = self.declaration(item.declaration, uses.clone());
            self.end_declaration();
            match (outcome, item.declaration.name()) {
                (Ok(()), _) => {}
                (Err(reason), Some(name)) if reason.verdict == Verdict::Unsimulated => {
                    self.names.declare_global(name, Meaning::Unsimulated(reason), uses);
                }
                (Err(mistake), _) => {
                    self.report(mistake);
                    errors += 1;
                }
            }
            if errors == MOST_ERRORS {
                break;
            }
        }
        Ok(())
    }

    fn declaration(&mut self, declaration: &ast::Declaration<'a>, uses: Uses) -> Result {
        let attributes = &declaration.attributes;
        match &declaration.kind {
            DeclarationKind::Function(function) => self.function(declaration, function, uses),
            DeclarationKind::Value(value) => match value.keyword {
                ValueKeyword::Var => self.global_variable(attributes, value, uses),
                ValueKeyword::Override => self.override_declaration(attributes, value, uses),
                ValueKeyword::Const | ValueKeyword::Let => {
                    self.attributes(attributes, &[], "a `const`")?;
                    let meaning = self.constant_declaration(value, None)?;
                    self.names.declare_global(value.name, meaning, uses);
                    Ok(())
                }
            },
            DeclarationKind::Alias { name, ty } => {
                self.attributes(attributes, &[], "an alias")?;
                let ty = self.type_named(ty)?;
                let uses = self.with_pipeline_diagnostics(uses);
                self.names.declare_global(*name, Meaning::Type(ty), uses);
                Ok(())
            }
            DeclarationKind::Struct { name, members } => {
                self.attributes(attributes, &[], "a struct")?;
                let ty = self.structure(*name, members)?;
                self.names.declare_global(*name, Meaning::Type(ty), uses);
                Ok(())
            }
            DeclarationKind::ConstAssert(condition) => {
                self.attributes(attributes, &[], "a `const_assert`")?;
                self.const_assert(condition)
            }
        }
    }

    /// A mistake may have left a declaration at any depth.
    fn end_declaration(&mut self) {
        self.names.close_all_scopes();
        self.filters.return_to_module();
        self.operations.is_skipped = false;
        self.operations.pipeline_diagnostics.clear();
        self.stray_locals.extend(std::mem::take(&mut self.body).locals);
    }

    /// Gives a declaration the pipeline diagnostics that arose while it was checked.
    fn with_pipeline_diagnostics(&mut self, mut uses: Uses) -> Uses {
        uses.pipeline_diagnostics.append(&mut self.operations.pipeline_diagnostics);
        uses
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.operations.diagnostics.push(diagnostic);
    }

    /// The user's own words in backticks, or `otherwise` if they are too long for a message.
    fn quoted(&self, range: TextRange, otherwise: &str) -> String {
        match self.text.get(range.bytes()) {
            Some(code) if code.len() <= 60 && !code.contains('\n') => format!("`{code}`"),
            _ => otherwise.into(),
        }
    }
}

fn owned(name: ast::Name) -> Name {
    Name { text: name.text.into(), range: name.range }
}
