//! The WGSL files, cut into declarations, so that a text has only those that it uses.
//!
//! No name in them ends in an underscore and a number, so none is one of the writer's.

use std::collections::HashMap;
use std::sync::LazyLock;

use warpscope_base::invariant;
use warpscope_wgsl_syntax::tokens::{Token, bytes, tokens};

use crate::plain::writer::Writer;

const FILES: [&str; 7] = [
    include_str!("integers.wgsl"),
    include_str!("reals.wgsl"),
    include_str!("doubles.wgsl"),
    include_str!("series.wgsl"),
    include_str!("exponentials.wgsl"),
    include_str!("trigonometry.wgsl"),
    include_str!("atomics.wgsl"),
];

pub struct Declaration {
    name: &'static str,
    file: &'static str,
    tokens: Vec<Token<'static>>,
}

static DECLARATIONS: LazyLock<HashMap<&str, Declaration>> = LazyLock::new(|| {
    let mut declarations = HashMap::new();
    for file in FILES {
        let mut depth = 0;
        let is_last = |token: &Token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth == 0 && matches!(token.text, ";" | "}")
        };
        for tokens in tokens(file).split_inclusive(is_last) {
            // The name follows `var<private>`, or else `fn`, `const` or `struct`.
            let name = tokens[if tokens[0].text == "var" { 4 } else { 1 }].text;
            declarations.insert(name, Declaration { name, file, tokens: tokens.to_vec() });
        }
    }
    declarations
});

pub fn has(name: &str) -> bool {
    DECLARATIONS.contains_key(name)
}

pub fn declaration(name: &str) -> Option<&'static Declaration> {
    let found = DECLARATIONS.get(name);
    if found.is_none() {
        invariant::broken("every operation on 64 bits is emulated or left to the device");
    }
    found
}

impl Declaration {
    /// With each token that `replacement` has another text for replaced.
    pub fn text(&self, mut replacement: impl FnMut(&'static str) -> Option<String>) -> String {
        let whole = bytes(&self.tokens, 0..self.tokens.len());
        let mut text = String::new();
        let mut copied_to = whole.start;
        for token in &self.tokens {
            if let Some(replaced) = replacement(token.text) {
                text += &self.file[copied_to..token.start];
                text += &replaced;
                copied_to = token.end();
            }
        }
        text + &self.file[copied_to..whole.end]
    }
}

impl Writer<'_> {
    /// Declares it after all that it uses, unless that has been done.
    pub(super) fn include(&mut self, name: &str) {
        let (Some(declaration), Some(emulation)) = (declaration(name), &mut self.emulation) else { return };
        if !emulation.included.insert(declaration.name) {
            return;
        }
        for token in declaration.tokens.iter().filter(|token| has(token.text)) {
            self.include(token.text);
        }
        self.declare(declaration.text(|_| None));
    }
}
