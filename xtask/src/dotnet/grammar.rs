//! Reads the grammars in tests/dotnet, and draws random C# from them. Their README describes the form.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

/// From this depth on, a rule that names itself takes its first choice, which therefore must lead to an end.
const DEPTH_LIMIT: usize = 3;

#[derive(Clone, Default)]
pub struct Grammar {
    rules: BTreeMap<String, Vec<String>>,
}

impl Grammar {
    /// Adds a file's rules. The choices of a rule that is already there are added to it.
    pub fn read(&mut self, text: &str) -> Result<()> {
        let mut rule = "";
        for line in text.lines() {
            if line.trim().is_empty() || line.starts_with("//") {
                continue;
            }
            if let Some(heading) = line.strip_prefix("== ") {
                let (name, short_choices) = heading.split_once(": ").unwrap_or((heading, ""));
                rule = name;
                let choices = self.rules.entry(name.to_owned()).or_default();
                choices.extend(short_choices.split_whitespace().map(str::to_owned));
                continue;
            }
            let choices = self.rules.get_mut(rule).with_context(|| format!("`{line}` is in no rule"))?;
            if line.starts_with([' ', '}']) || line == "{" {
                let choice = choices.last_mut().with_context(|| format!("`{line}` continues nothing"))?;
                choice.push('\n');
                choice.push_str(line);
            } else {
                choices.push(line.to_owned());
            }
        }
        Ok(())
    }

    /// Empty if there is no such rule.
    pub fn choices(&self, rule: &str) -> &[String] {
        self.rules.get(rule).map_or(&[], Vec::as_slice)
    }

    /// Fills every hole in a text.
    pub fn fill(&self, text: &str, random: &mut Rng) -> Result<String> {
        Filler { grammar: self, random, kept: BTreeMap::new() }.fill(text, 0)
    }
}

struct Filler<'a> {
    grammar: &'a Grammar,
    random: &'a mut Rng,
    /// What each hole with a capital letter was filled with.
    kept: BTreeMap<String, String>,
}

impl Filler<'_> {
    fn fill(&mut self, text: &str, depth: usize) -> Result<String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('@') {
            filled.push_str(before);
            let names_a_rule = after.starts_with('@');
            let hole = after.trim_start_matches('@');
            let length = hole.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(hole.len());
            let mut filling = self.filling(&hole[..length], depth)?;
            if names_a_rule {
                filling = self.draw(&filling.to_lowercase(), depth)?;
            }
            filled.push_str(&filling);
            rest = &hole[length..];
        }
        filled.push_str(rest);
        Ok(filled)
    }

    fn filling(&mut self, name: &str, depth: usize) -> Result<String> {
        if !name.starts_with(char::is_uppercase) {
            return self.draw(name, depth);
        }
        if let Some(kept) = self.kept.get(name) {
            return Ok(kept.clone());
        }
        let filling = self.draw(&name.trim_end_matches(char::is_numeric).to_lowercase(), depth)?;
        self.kept.insert(name.to_owned(), filling.clone());
        Ok(filling)
    }

    fn draw(&mut self, rule: &str, depth: usize) -> Result<String> {
        let choices = self.grammar.choices(rule);
        ensure!(!choices.is_empty(), "there is no rule `{rule}`");
        ensure!(depth < 20 * DEPTH_LIMIT, "the first choice of `{rule}` never ends");
        let is_recursive = choices.iter().any(|choice| choice.contains(&format!("@{rule}")));
        let index = if is_recursive && depth >= DEPTH_LIMIT { 0 } else { self.random.usize(..choices.len()) };
        self.fill(&choices[index], depth + 1)
    }
}
