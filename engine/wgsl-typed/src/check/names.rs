//! Scopes: what each of the user's names means at the place in hand.

use std::collections::{BTreeSet, HashMap};

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::{Declaration, Name};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::{Checker, Mention, Result, predeclared};
use crate::ir::{Builtin, Constant, FunctionId, LocalId, OverrideId, Type, Uses, VariableId};

#[derive(Clone)]
pub enum Meaning {
    Type(Type),
    Constant(Type, Constant),
    Override(OverrideId),
    Variable(VariableId),
    Local(LocalId),
    Function(FunctionId),
    /// Its declaration needs an extension that the simulator lacks.
    Unsimulated(Diagnostic),
}

struct Global {
    meaning: Meaning,
    declared: TextRange,
    /// What a declaration uses by naming it.
    uses: Uses,
}

struct Scoped {
    meaning: Meaning,
    declared: TextRange,
    depth: usize,
}

#[derive(Default)]
pub struct Names<'a> {
    /// Those of the module that have been checked, and hold.
    globals: HashMap<&'a str, Global>,
    /// All of the module's, for suggestions.
    expected: Vec<&'a str>,
    /// For each name, its declarations in the open scopes, the innermost last.
    locals: HashMap<&'a str, Vec<Scoped>>,
    /// The names that each open scope declares.
    scopes: Vec<Vec<&'a str>>,
    pub mentions: Vec<Mention>,
}

impl<'a> Names<'a> {
    pub fn expect(&mut self, declarations: &[Declaration<'a>]) {
        self.expected = declarations.iter().filter_map(Declaration::name).map(|name| name.text).collect();
    }

    /// Functions, variables and overrides keep their own uses. The rest pass theirs on to whoever names them.
    pub fn declare_global(&mut self, name: Name<'a>, meaning: Meaning, own_uses: Uses) {
        let uses = match meaning {
            Meaning::Function(id) => Uses { functions: vec![id], ..Uses::default() },
            Meaning::Variable(id) => Uses { variables: vec![id], ..Uses::default() },
            Meaning::Override(id) => Uses { overrides: vec![id], ..Uses::default() },
            _ => own_uses,
        };
        self.mention(name.range, name.range);
        self.globals.insert(name.text, Global { meaning, declared: name.range, uses });
    }

    /// What a declaration with these names in it uses. `None` if one of them has a mistake.
    pub fn uses_of(&self, names: &[&str]) -> Option<Uses> {
        let mut functions = BTreeSet::new();
        let mut variables = BTreeSet::new();
        let mut overrides = BTreeSet::new();
        let mut pipeline_diagnostics: Vec<Diagnostic> = Vec::new();
        for name in names {
            let uses = &self.globals.get(name)?.uses;
            functions.extend(&uses.functions);
            variables.extend(&uses.variables);
            overrides.extend(&uses.overrides);
            pipeline_diagnostics.extend(uses.pipeline_diagnostics.first().cloned());
        }
        Some(Uses {
            functions: functions.into_iter().collect(),
            variables: variables.into_iter().collect(),
            overrides: overrides.into_iter().collect(),
            pipeline_diagnostics,
        })
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Vec::new());
    }

    pub fn close_scope(&mut self) {
        for name in self.scopes.pop().into_iter().flatten() {
            if let Some(declarations) = self.locals.get_mut(name) {
                declarations.pop();
            }
        }
    }

    pub fn close_all_scopes(&mut self) {
        while !self.scopes.is_empty() {
            self.close_scope();
        }
    }

    pub fn declare_local(&mut self, name: Name<'a>, meaning: Meaning) -> Result {
        let depth = self.scopes.len();
        let declarations = self.locals.entry(name.text).or_default();
        if let Some(first) = declarations.last().filter(|first| first.depth == depth) {
            return Err(declared_twice(name, first.declared));
        }
        declarations.push(Scoped { meaning, declared: name.range, depth });
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(name.text);
        }
        self.mention(name.range, name.range);
        Ok(())
    }

    pub fn mention(&mut self, range: TextRange, declared: TextRange) {
        self.mentions.push(Mention { range, declared });
    }

    /// With the place of its declaration.
    pub fn find(&self, name: &str) -> Option<(&Meaning, TextRange)> {
        match self.locals.get(name).and_then(|declarations| declarations.last()) {
            Some(local) => Some((&local.meaning, local.declared)),
            None => self.globals.get(name).map(|global| (&global.meaning, global.declared)),
        }
    }

    /// The nearest first.
    fn in_scope(&self) -> impl Iterator<Item = &'a str> {
        self.scopes.iter().rev().flatten().chain(&self.expected).copied()
    }
}

pub fn declared_twice(name: Name, first: TextRange) -> Diagnostic {
    Diagnostic::error(name.range, format!("`{}` is declared twice in one scope", name.text)).with_other(first)
}

/// What a name is wanted as.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Value,
    Type,
    Callee,
}

impl Checker<'_> {
    /// `None` if the user declares no such name, so that it can only be one of WGSL's own.
    pub(super) fn resolve(&mut self, name: Name) -> Result<Option<Meaning>> {
        let Some((meaning, declared)) = self.names.find(name.text) else { return Ok(None) };
        let meaning = meaning.clone();
        self.names.mention(name.range, declared);
        self.check_not_skipped(name, declared);
        match meaning {
            Meaning::Unsimulated(reason) => Err(reason),
            meaning => Ok(Some(meaning)),
        }
    }

    /// For one of the user's names that is not what its place needs.
    pub(super) fn misused(&self, name: Name, meaning: &Meaning, wanted: Wanted) -> Diagnostic {
        let what = match meaning {
            Meaning::Type(_) => "a type",
            Meaning::Function(_) => "a function",
            Meaning::Constant(..) => "a constant",
            Meaning::Override(_) => "an override",
            Meaning::Variable(_) | Meaning::Local(_) | Meaning::Unsimulated(_) => "a variable",
        };
        let mut mistake =
            Diagnostic::error(name.range, format!("`{}` is {what}, not {}", name.text, wanted.noun()));
        if let Some((_, declared)) = self.names.find(name.text) {
            mistake = mistake.with_other(declared);
        }
        if Builtin::named(name.text).is_some() || predeclared::named(name.text).is_some() {
            mistake = mistake.with_help(format!("it hides WGSL's own `{}`: rename it", name.text));
        }
        mistake
    }

    /// For a name that the user does not declare, and that WGSL does not have as what is wanted.
    pub(super) fn unknown(&self, name: Name, wanted: Wanted) -> Diagnostic {
        if let Some(reason) = self.extensions.unsimulated(name) {
            return reason;
        }
        let own = if Builtin::named(name.text).is_some() {
            Some("a function")
        } else {
            predeclared::named(name.text).map(|_| "a type")
        };
        if let Some(what) = own {
            return Diagnostic::error(
                name.range,
                format!("`{}` is {what}, not {}", name.text, wanted.noun()),
            );
        }

        let what = match wanted {
            Wanted::Value => "name",
            Wanted::Type => "type",
            Wanted::Callee => "function",
        };
        let mistake = Diagnostic::error(name.range, format!("unknown {what} `{}`", name.text));
        match self.likely_name(name.text, wanted) {
            Some(likely) => mistake.with_help(format!("did you mean `{likely}`?")),
            None => mistake,
        }
    }

    fn likely_name(&self, typed: &str, wanted: Wanted) -> Option<String> {
        if let Some(counterpart) = predeclared::counterpart(typed) {
            return Some(counterpart);
        }
        let types = if wanted == Wanted::Value { Vec::new() } else { predeclared::type_names() };
        let mut candidates: Vec<&str> = self.names.in_scope().collect();
        candidates.extend(types.iter().map(String::as_str));
        if wanted == Wanted::Callee {
            candidates.extend(Builtin::ALL.iter().map(|builtin| builtin.name()));
        }
        words::closest(typed, candidates).map(Into::into)
    }
}

impl Wanted {
    fn noun(self) -> &'static str {
        match self {
            Self::Value => "a value",
            Self::Type => "a type",
            Self::Callee => "a function",
        }
    }
}
