//! `#include` and `#import`: a file's text is read in, or a module's names are made known.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Span};

use super::Preprocessor;
use super::lines::{Directive, declared_module};
use crate::context::{Result, error, too_deep};
use crate::modules::Import;

const MOST_NESTED: usize = 64;

impl<'a> Preprocessor<'_, 'a> {
    pub(super) fn include(&mut self, directive: &Directive<'a>, span: Span) -> Result<()> {
        let text = &self.context.sources.file(span.file).text;
        let written = directive.included(text);
        let written = written
            .ok_or_else(|| error(span, "`#include` needs a file, such as `#include \"common.wgsl\"`"))?;
        let is_macro =
            directive.arguments.len() == 1 && self.macros.defined.contains_key(directive.arguments[0].text);
        let written = if is_macro { self.value(written, span)? } else { written.into() };

        // PlayCanvas's `#include "light, COUNT"` reads the file so many times, with `{i}` counting.
        let (name, count) = match written.split_once(',') {
            Some((name, count)) if self.context.find_file(&written, span.file).is_none() => {
                (name, Some(count.trim()))
            }
            _ => (written.as_str(), None),
        };
        let name = name.trim_matches('"').trim();
        let file = self.context.find_file(name, span.file);
        let file = file.ok_or_else(|| self.context.not_found(&format!("the file `{name}`"), span))?;
        let Some(count) = count else { return self.read_in(file, span) };

        let value = self.value(count, span)?;
        let turns: u32 =
            value.parse().map_err(|_| error(span, format!("`{count}` is `{value}`, which is no count")))?;
        let outer = self.turn;
        for turn in 0..turns {
            self.turn = Some(turn);
            self.read_in(file, span)?;
        }
        self.turn = outer;
        Ok(())
    }

    pub(super) fn import(&mut self, directive: &Directive<'a>, span: Span) -> Result<()> {
        let sources = self.context.sources;
        let text = &sources.file(span.file).text;
        if let Some(name) = directive.imported_whole(text) {
            let file = self.context.find_file(name, span.file);
            let is_module = |file: FileId| {
                declared_module(&sources.file(file).text).is_some() || text.contains(&format!("{name}::"))
            };
            // Both texts are searched, which costs far less than reading them in.
            let searched = text.len() + file.map_or(0, |file| sources.file(file).text.len());
            self.context.budget.spend(searched / 16, span)?;
            if let Some(file) = file.filter(|file| !is_module(*file)) {
                // Declarations are wanted once, however many files ask for them. Statements are wanted each time.
                let is_wanted = self.open_braces > 0 || !self.read.contains(&file);
                return if is_wanted { self.read_in(file, span) } else { Ok(()) };
            }
            let path = [directive.text().trim_end_matches(';').to_owned()];
            if !text.contains(&format!("{name}::")) && self.context.find_module(&path, span.file).is_none() {
                return Err(self.context.not_found(&format!("`{name}`"), span));
            }
        }
        let place = |bytes| Some(Span::new(span.file, bytes));
        for import in Import::read_all(&directive.arguments, span, place)? {
            self.note_declared(&import.name);
            self.imports.push(Import { is_directive: true, ..import });
        }
        Ok(())
    }

    fn read_in(&mut self, file: FileId, span: Span) -> Result<()> {
        if self.read_once.contains(&file) {
            return self.context.budget.spend(super::FILE_COST, span);
        }
        // A file may come round to itself once, and be stopped by its guard.
        if self.open_files.iter().filter(|open| **open == file).count() == 2 {
            return Err(self.cycle(file, span));
        }
        if self.open_files.len() == MOST_NESTED {
            return Err(too_deep(span, "files include each other", MOST_NESTED));
        }
        self.file(file, span)?;
        // Its last line may be a comment with no end of line.
        self.output.push_expanded("\n", span);
        Ok(())
    }

    fn cycle(&self, file: FileId, span: Span) -> Finding {
        let name = |file: &FileId| format!("`{}`", self.context.sources.file(*file).name);
        let between = self.open_files.rsplit(|open| *open == file).next().unwrap_or_default();
        let through: Vec<String> = between.iter().map(name).collect();
        let through =
            if through.is_empty() { String::new() } else { format!(", through {}", through.join(" and ")) };
        Finding::new(Kind::Limit, span, format!("{} includes itself without end{through}", name(&file)))
            .with_help("put `#pragma once` at its top, or guard it with `#ifndef`")
    }
}
