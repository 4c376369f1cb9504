//! The defines that the files ask for, and what to tell a user who has not given one.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::Finding;
use warpscope_base::link::DefineUse;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::Span;
use warpscope_base::words::list;
use warpscope_wgsl_syntax::tokens::{TokenKind, tokens};

use crate::context::warning;
use crate::syntax::{is_declared_here, text_before};

#[derive(Clone, Debug, Default)]
pub(crate) struct DefineLog {
    /// In the order first met.
    uses: Vec<DefineUse>,
    positions: BTreeMap<String, usize>,
    defaults: BTreeMap<String, String>,
    /// Names that the files settle for themselves: include guards, and what follows from other defines.
    private: BTreeSet<String>,
    /// The features that an `@if` tested and that the launch says nothing of, each with its first test.
    unset_features: BTreeMap<String, Span>,
}

impl DefineLog {
    pub fn note_use(&mut self, name: &str, span: Span, is_flag: bool) {
        if let Some(&position) = self.positions.get(name) {
            self.uses[position].is_flag &= is_flag;
        } else {
            self.positions.insert(name.into(), self.uses.len());
            self.uses.push(DefineUse { name: name.into(), span, is_flag, default: None });
        }
    }

    /// Notes the use of a name that nothing declares or defines, whatever the files may do under other defines.
    pub fn note_missing(&mut self, name: &str, span: Span) {
        self.private.remove(name);
        self.note_use(name, span, false);
    }

    /// Notes a `#define`. `default` is its value, if it is one that a user may want to change.
    pub fn note_definition(&mut self, name: &str, default: Option<String>) {
        if let Some(default) = default {
            self.defaults.entry(name.into()).or_insert(default);
        } else {
            self.private.insert(name.into());
        }
    }

    pub fn note_unset_feature(&mut self, name: &str, span: Span) {
        self.unset_features.entry(name.into()).or_insert(span);
    }

    /// WESL's specification wants every feature given, and its linkers take a missing one to be off.
    pub fn unset_features(&self) -> Option<Finding> {
        let (first, span) = self.unset_features.iter().min_by_key(|(_, span)| **span)?;
        let names: Vec<String> = self.unset_features.keys().map(|name| format!("`{name}`")).collect();
        let message = match names.len() {
            1 => format!("the feature `{first}` is not given, so it is off"),
            _ => format!("the features {} are not given, so they are off", list(&names)),
        };
        Some(warning(*span, message).with_help(format!(
            "choose with `-D {first}` or `-D {first}=false`, with `\"defines\": {{\"{first}\": true}}` in the launch, \
             or under Defines in the page"
        )))
    }

    pub fn is_used(&self, name: &str) -> bool {
        self.positions.contains_key(name)
    }

    /// `is_given` says whether the launch defines a name, which is then listed whatever the files do with it.
    pub fn into_list(self, is_given: impl Fn(&str) -> bool) -> Vec<DefineUse> {
        let mut list = self.uses;
        for used in &mut list {
            used.default = self.defaults.get(&used.name).cloned();
            used.is_flag &= used.default.is_none();
        }
        list.retain(|used| {
            used.default.is_some() || !self.private.contains(&used.name) || is_given(&used.name)
        });
        list
    }
}

/// The help for a define that needs a value.
pub(crate) fn how_to_give(name: &str) -> String {
    format!(
        "give it with `-D {name}=VALUE`, with `\"defines\": {{\"{name}\": VALUE}}` in the launch, or under Defines \
         in the page"
    )
}

/// Each use of a name in capitals that nothing declares. WGSL has no such names, so a build must have meant to
/// define it.
pub(crate) fn undeclared(text: &MappedText) -> Vec<(&str, Span)> {
    let tokens = tokens(text.text());
    let mut declared = BTreeSet::new();
    let mut uses = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Word || !is_in_capitals(token.text) || text_before(&tokens, index) == "."
        {
            continue;
        }
        if is_declared_here(&tokens, index) {
            declared.insert(token.text);
        } else if let Some(span) = text.map().span(token.range()) {
            uses.push((token.text, span));
        }
    }
    uses.retain(|(name, _)| !declared.contains(name));
    uses
}

pub(crate) fn is_in_capitals(name: &str) -> bool {
    name.contains(|character: char| character.is_ascii_uppercase()) && !name.contains(char::is_lowercase)
}
