//! Makes random programs from the grammar in programs.txt. Each has at most one deliberate mistake.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use warpscope_wgsl_syntax::tokens::tokens;

use super::expressions::Expressions;

/// Deeper than this, a rule takes one of its first two choices, which must not lead back to it.
const MAX_DEPTH: u32 = 7;
/// Where a function's body gets the locals that the program names.
const LOCALS: &str = "LOCALS";
/// What to enable, for a program that holds a text.
const EXTENSIONS: [(&str, &str); 9] = [
    ("f16", "f16"),
    ("0h", "f16"),
    ("5h", "f16"),
    ("subgroup", "subgroups"),
    ("quad", "subgroups"),
    ("@subgroup_size", "subgroup_size_control"),
    ("clip_distances", "clip_distances"),
    ("blend_src", "dual_source_blending"),
    ("primitive_index", "primitive_index"),
];

#[derive(Default)]
pub struct Grammar {
    rules: BTreeMap<&'static str, Vec<&'static str>>,
    globals: BTreeMap<&'static str, &'static str>,
    locals: BTreeMap<&'static str, &'static str>,
}

impl Grammar {
    pub fn read() -> Self {
        let mut grammar = Self::default();
        let mut rule = "";
        for line in
            include_str!("programs.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            if let Some(choice) = line.strip_prefix("    ") {
                grammar.rules.entry(rule).or_default().push(choice);
            } else if let Some(name) = line.strip_suffix(':') {
                rule = name;
            } else {
                let (head, text) = line.split_once(" = ").expect(line);
                match head.split_once(' ') {
                    Some(("global", name)) => drop(grammar.globals.insert(name, text)),
                    Some(("local", name)) => drop(grammar.locals.insert(name, text)),
                    _ => grammar.rules.entry(head).or_default().extend(text.split(' ')),
                }
            }
        }
        grammar
    }

    pub fn program(&self, random: &mut Rng) -> String {
        let is_mutated = random.u32(..4) == 0;
        let may_err = !is_mutated && random.u32(..3) > 0;
        let mut writer = Writer { grammar: self, random, may_err, repeated: BTreeMap::new() };
        let mut text = writer.expand("$program", 0);
        if is_mutated {
            text = self.mutated(&text, random);
        }
        let text = text.replace(LOCALS, &declarations(&self.locals, &text));
        let text = format!("{text}\n{}", declarations(&self.globals, &text));
        if random.u32(..50) == 0 { text } else { with_enables(&text) }
    }

    /// Drops, repeats or replaces one token.
    fn mutated(&self, text: &str, random: &mut Rng) -> String {
        let tokens = tokens(text);
        let Some(token) = random.choice(&tokens) else {
            return text.into();
        };
        let kin = self.rules.values().filter(|choices| choices.contains(&token.text)).flatten();
        let kin: Vec<&str> =
            kin.map(|choice| choice.trim_start_matches('!')).filter(|choice| !choice.contains('$')).collect();
        let replacement = match random.u32(..8) {
            0 => String::new(),
            1 => format!("{0} {0}", token.text),
            2 => format!("({})", token.text),
            3 => format!("{} {}", token.text, random.choice(&self.rules["stray"]).unwrap()),
            _ => random.choice(kin).unwrap_or_else(|| random.choice(&tokens).unwrap().text).into(),
        };
        format!("{} {replacement} {}", &text[..token.start], &text[token.end()..])
    }
}

pub fn with_enables(text: &str) -> String {
    let needed: BTreeSet<&str> =
        EXTENSIONS.iter().filter(|(sign, _)| text.contains(sign)).map(|(_, extension)| *extension).collect();
    needed.iter().map(|extension| format!("enable {extension};\n")).chain([text.into()]).collect()
}

/// Those that the text names, and those that they name.
fn declarations(library: &BTreeMap<&'static str, &'static str>, text: &str) -> String {
    let mut needed = BTreeMap::new();
    let mut pending = vec![text];
    while let Some(text) = pending.pop() {
        for token in tokens(text) {
            if let Some((name, declaration)) = library.get_key_value(token.text)
                && needed.insert(*name, *declaration).is_none()
            {
                pending.push(declaration);
            }
        }
    }
    needed.into_values().collect::<Vec<_>>().join(" ")
}

struct Writer<'a> {
    grammar: &'a Grammar,
    random: &'a mut Rng,
    may_err: bool,
    repeated: BTreeMap<&'static str, String>,
}

impl Writer<'_> {
    fn expand(&mut self, template: &'static str, depth: u32) -> String {
        let mut pieces = template.split('$');
        let mut text = String::from(pieces.next().unwrap());
        for piece in pieces {
            let length = piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, rest) = piece.split_at(length.unwrap_or(piece.len()));
            let count = match rest.chars().next() {
                Some('?') => self.random.u32(..2),
                Some('~') => self.random.u32(..3),
                _ => 1,
            };
            if rest.starts_with('\'') {
                text += &self.repeat(name, depth);
            } else {
                text += &(0..count).map(|_| self.choose(name, depth)).collect::<Vec<_>>().join(" ");
            }
            text += rest.strip_prefix(['?', '~', '\'']).unwrap_or(rest);
        }
        text
    }

    fn repeat(&mut self, name: &'static str, depth: u32) -> String {
        if !self.repeated.contains_key(name) {
            let text = self.choose(name, depth);
            self.repeated.insert(name, text);
        }
        self.repeated[name].clone()
    }

    fn choose(&mut self, name: &str, depth: u32) -> String {
        if name == "expression" {
            return Expressions::new(self.random, true).any();
        }
        let choices = self.grammar.rules.get(name).expect(name);
        let is_mistake = |choice: &&str| choice.starts_with('!') && choice.len() > 1 && *choice != "!=";
        let (mistakes, mut sound): (Vec<&str>, Vec<&str>) = choices.iter().copied().partition(is_mistake);
        if self.may_err && !mistakes.is_empty() && self.random.u32(..5) == 0 {
            self.may_err = false;
            let mistake = self.random.choice(mistakes).unwrap();
            return self.expand(&mistake[1..], depth + 1);
        }
        if depth > MAX_DEPTH {
            sound.truncate(2);
        }
        let choice = self.random.choice(sound).expect(name);
        self.expand(choice, depth + 1)
    }
}
