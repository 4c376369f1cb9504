//! One file as the user wrote it, with all the declarations that it can see, and what its words name.

use std::collections::BTreeSet;

use warpscope_base::ide::Symbol;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_link::{DirectiveLine, Imports, directive_lines, imports};
use warpscope_wgsl_syntax::tokens::TokenKind;

use super::declarations::{Declaration, Part, SEPARATOR, Scan};
use super::facts::{Facts, Words};
use super::macros::definition;

/// The text of a [`View`]: the files that one imports, what a dialect declares, its linked program, and last itself.
pub struct Surroundings {
    text: MappedText,
    parts: Vec<Part>,
    file: FileId,
    imports: Imports,
}

impl Surroundings {
    pub fn of(facts: &Facts, file: FileId) -> Self {
        let imports = imports(&facts.sources, file, &facts.options);
        let modules: BTreeSet<FileId> =
            imports.items.iter().map(|item| item.file).chain(imports.paths.values().copied()).collect();
        let whole: BTreeSet<FileId> = imports.whole.iter().copied().collect();
        let mut surroundings = Self { text: MappedText::default(), parts: Vec::new(), file, imports };
        for &other in modules.union(&whole).filter(|other| **other != file) {
            surroundings.add_file(facts, other, whole.contains(&other));
        }

        surroundings.add_hidden(&facts.result_structs.iter().cloned().collect::<String>(), false);
        if let Some(program) = facts.program_of(file) {
            if let Some(toy) = &program.toy {
                surroundings.add_hidden(&toy.prelude(), true);
            }
            // A module sees only what it imports, whatever else is linked.
            surroundings.add(&program.text, Part { is_visible: modules.is_empty(), ..Part::default() });
        }
        surroundings.add_file(facts, file, true);
        surroundings
    }

    fn add_file(&mut self, facts: &Facts, file: FileId, is_visible: bool) {
        let source = facts.sources.file(file);
        let directives = directive_lines(source).into_iter().map(|line| line.bytes).collect();
        let part = Part { file: Some(file), is_visible, directives, ..Part::default() };
        self.add(&MappedText::of_file(file, &source.text), part);
    }

    fn add_hidden(&mut self, text: &str, is_visible: bool) {
        let mut hidden = MappedText::default();
        hidden.push_hidden(text);
        self.add(&hidden, Part { is_visible, ..Part::default() });
    }

    fn add(&mut self, text: &MappedText, part: Part) {
        self.text.push_hidden(SEPARATOR);
        let start = self.text.text().len();
        self.text.append(text);
        self.parts.push(Part { bytes: start..self.text.text().len(), ..part });
    }
}

pub struct View<'a> {
    pub facts: &'a Facts,
    pub scan: Scan<'a>,
    pub file: FileId,
    /// The byte of the scan at which the file starts.
    pub start: usize,
    pub text: &'a MappedText,
    imports: &'a Imports,
    directives: Vec<DirectiveLine<'a>>,
}

/// What a word names.
pub enum Meaning {
    /// Empty for what the user has not declared.
    Declared(Vec<Span>),
    /// A member, of a value whose type is not known.
    Unknown,
}

impl<'a> View<'a> {
    pub fn new(facts: &'a Facts, surroundings: &'a Surroundings) -> Self {
        let Surroundings { text, parts, file, imports } = surroundings;
        let mut scan = Scan::new(text.text(), parts);
        for index in 0..scan.declarations.len() {
            let words = Words { map: text.map(), tokens: &scan.tokens };
            let place = words.declared(&facts.sources, scan.declarations[index].at);
            scan.declarations[index].place = place;
            scan.declarations[index].checked_type = place.and_then(|place| facts.types.get(&place)).cloned();
        }
        for item in &imports.items {
            scan.import(&item.name, item.file, &item.declared_name);
        }
        let start = parts.last().map_or(0, |own| own.bytes.start);
        let directives = directive_lines(facts.sources.file(*file));
        Self { facts, scan, file: *file, start, text, imports, directives }
    }

    /// The files whose macros it may use.
    pub fn neighbours(&self) -> impl Iterator<Item = FileId> {
        let mut files: BTreeSet<FileId> = self.imports.whole.iter().copied().collect();
        files.extend(self.facts.program_of(self.file).into_iter().flat_map(|program| &program.files));
        files.into_iter()
    }

    /// Of one of the file's own tokens.
    pub fn place(&self, at: usize) -> Span {
        let token = self.scan.tokens[at];
        Span::new(self.file, token.start - self.start..token.end() - self.start)
    }

    /// The file's own words that are spelled so.
    pub fn words(&self, text: &str) -> impl Iterator<Item = usize> {
        let first = self.scan.tokens.partition_point(|token| token.start < self.start);
        (first..self.scan.tokens.len()).filter(move |&at| self.scan.word(at) == text)
    }

    /// The token that holds or ends at a byte of the file if it is a word, or else the next one.
    pub fn token_at(&self, offset: u32) -> usize {
        let offset = self.start + offset as usize;
        self.scan.tokens.partition_point(|token| {
            token.end() < offset || (token.end() == offset && token.kind != TokenKind::Word)
        })
    }

    /// The word that holds or ends at a byte of the file.
    pub fn word_at(&self, offset: u32) -> Option<usize> {
        let at = self.token_at(offset);
        let token = self.scan.tokens.get(at)?;
        (token.kind == TokenKind::Word && token.start <= self.start + offset as usize).then_some(at)
    }

    /// The module that the path before a token names.
    pub fn module_before(&self, at: usize) -> Option<FileId> {
        let separator_end = self.scan.tokens[..at].last()?.end().checked_sub(self.start)?;
        self.imports.paths.get(&separator_end).copied()
    }

    fn directive_around(&self, at: usize) -> Option<&DirectiveLine<'a>> {
        let offset = self.place(at).start as usize;
        let line = self.directives.get(self.directives.partition_point(|line| line.bytes.end <= offset))?;
        (line.bytes.start <= offset).then_some(line)
    }

    /// Whether a word is a part of a file's name, a module's or a condition, as `config` is in `#import config`.
    fn is_outside_the_code(&self, at: usize) -> bool {
        match self.directive_around(at).map(|line| line.keyword) {
            Some("import") => self.scan.word_before(at, 1) != "as",
            Some(keyword) => matches!(
                keyword,
                "include"
                    | "define_import_path"
                    | "if"
                    | "ifdef"
                    | "ifndef"
                    | "elif"
                    | "undef"
                    | "error"
                    | "warning"
                    | "pragma"
            ),
            None => false,
        }
    }

    /// As the checker says, or where it has not read the word, as the tokens do.
    pub fn meaning(&self, at: usize) -> Meaning {
        let checked = self.facts.meanings.get(&self.place(at));
        // Under different conditions a name may be declared twice, and it is still one name.
        if let Some(declaration) = self.scan.declared_at(at) {
            let twins = self.scan.twins(declaration).filter_map(|twin| twin.place);
            return Meaning::Declared(twins.collect());
        }
        if let Some(declared) = checked {
            return Meaning::Declared(declared.clone());
        }

        let name = self.scan.word(at);
        let is_member = self.scan.word_before(at, 1) == ".";
        if let Some((own_name, parameters)) = self.directive_around(at).and_then(definition) {
            if !is_member && parameters.iter().chain([&own_name]).any(|token| token.text == name) {
                return Meaning::Declared(Vec::new());
            }
            if let Some(declared) = self.facts.macro_meanings.get(&(name.into(), is_member)) {
                return Meaning::Declared(declared.iter().copied().collect());
            }
        }
        match self.declaration(at) {
            None if is_member
                && !self.is_outside_the_code(at)
                && self.scan.type_before(at - 1, 0).is_none() =>
            {
                Meaning::Unknown
            }
            found => Meaning::Declared(found.and_then(|declaration| declaration.place).into_iter().collect()),
        }
    }

    /// What a word names, as the tokens say.
    pub fn declaration(&self, at: usize) -> Option<&Declaration<'a>> {
        let scan = &self.scan;
        let name = scan.word(at);
        let place = self.place(at);
        if let Some(item) = self.imports.items.iter().find(|item| item.span == place) {
            return scan.of_file(item.file).find(|declaration| declaration.name.text == item.declared_name);
        }
        match Context::of(scan, at) {
            _ if scan.is_separator(at + 1) || self.is_outside_the_code(at) => None,
            Context::Path => {
                scan.of_file(self.module_before(at)?).find(|declaration| declaration.name.text == name)
            }
            Context::Member => self.member(at),
            Context::Expression => scan.lookup(name, scan.byte(at)),
            Context::Table(..) => None,
        }
    }

    fn member(&self, at: usize) -> Option<&Declaration<'a>> {
        let name = self.scan.word(at);
        if let Some(ty) = self.scan.type_before(at - 1, 0) {
            return self.scan.members(&ty).into_iter().find(|member| member.name.text == name);
        }
        // Without a type, only a name that one struct alone has is beyond doubt.
        let is_swizzle =
            name.len() <= 4 && ["xyzw", "rgba"].iter().any(|set| name.chars().all(|axis| set.contains(axis)));
        let mut members = self.scan.named(name).filter(|declaration| declaration.is_member());
        let first = members.next()?;
        (!is_swizzle && members.all(|other| other.place == first.place)).then_some(first)
    }
}

/// What kind of name can stand at a token.
pub enum Context {
    Expression,
    /// After a dot.
    Member,
    /// After `::`.
    Path,
    /// One of WGSL's own words, under this heading of the table.
    Table(&'static str, Symbol),
}

impl Context {
    pub fn of(scan: &Scan, at: usize) -> Self {
        match [5, 4, 3, 2, 1].map(|back| scan.word_before(at, back)) {
            [.., "@"] => Self::Table("attribute", Symbol::Property),
            [.., "@", "builtin", "("] => Self::Table("builtin", Symbol::Constant),
            [.., "@", "interpolate", "("] | ["@", "interpolate", "(", _, ","] => {
                Self::Table("interpolation", Symbol::Constant)
            }
            [.., "var" | "ptr", "<"] | [.., "var", "<", _, ","] => Self::Table("space", Symbol::Keyword),
            [.., "enable"] | [.., "enable", _, ","] => Self::Table("extension", Symbol::Constant),
            [.., "#"] => Self::Table("directive", Symbol::Keyword),
            [.., "."] => Self::Member,
            [.., ":", ":"] => Self::Path,
            _ => Self::Expression,
        }
    }
}
