//! Which of a scan's declarations a name means. The cursor is in the scan's last part.

use std::cmp::Reverse;
use std::ops::Range;

use warpscope_base::ide::Symbol;
use warpscope_base::source::FileId;

use super::declarations::{Declaration, Home, Scan};

impl<'a> Scan<'a> {
    /// Lets the last part call a file's declaration by a name.
    pub fn import(&mut self, name: &'a str, file: FileId, declared_name: &str) {
        let mut indices = self.by_name.get(declared_name).into_iter().flatten();
        let is_it = |declaration: &Declaration| {
            declaration.part.file == Some(file) && declaration.home == Home::Module
        };
        if let Some(&index) = indices.find(|index| is_it(&self.declarations[**index])) {
            self.imported.insert(name, index);
        }
    }

    pub fn named<'s>(&'s self, name: &str) -> impl Iterator<Item = &'s Declaration<'a>> + use<'s, 'a> {
        self.by_name.get(name).into_iter().flatten().map(|index| &self.declarations[*index])
    }

    /// The one whose name is this token.
    pub fn declared_at(&self, at: usize) -> Option<&Declaration<'a>> {
        let index = self.declarations.binary_search_by_key(&at, |declaration| declaration.at).ok()?;
        Some(&self.declarations[index])
    }

    /// Itself, and those of the same name in the same place.
    pub fn twins(&self, declaration: &Declaration<'a>) -> impl Iterator<Item = &Declaration<'a>> {
        let (home, start) = (declaration.home, declaration.part.bytes.start);
        self.named(declaration.name.text)
            .filter(move |other| other.home == home && other.part.bytes.start == start)
    }

    /// What a file declares at module scope.
    pub fn of_file(&self, file: FileId) -> impl Iterator<Item = &Declaration<'a>> {
        let globals = self.declarations.iter().filter(|declaration| declaration.home == Home::Module);
        globals.filter(move |declaration| declaration.part.file == Some(file))
    }

    /// The bytes of a declaration from its keyword on, with its body or its value.
    pub fn extent(&self, declaration: &Declaration) -> Range<usize> {
        let end = declaration.head.end.max(declaration.value.end);
        let last = match self.word(end) {
            "{" if self.word(self.partners[end]) == "}" => self.partners[end],
            // The body is still being typed.
            "{" => self.partners[end] - 1,
            ";" => end,
            _ => end.min(self.tokens.len()) - 1,
        };
        self.byte(declaration.head.start)..self.tokens[last.max(declaration.at)].end()
    }

    /// What can be named at a byte and by which name, the nearest first.
    pub fn visible(&self, offset: usize) -> Vec<(&'a str, &Declaration<'a>)> {
        let mut found: Vec<_> =
            self.declarations.iter().filter(|declaration| can_name(declaration, offset)).collect();
        found.sort_by_key(|declaration| Reverse(nearness(declaration)));
        let own = found.partition_point(|declaration| declaration.part.bytes.end >= offset);
        let mut named: Vec<_> =
            found.into_iter().map(|declaration| (declaration.name.text, declaration)).collect();
        named.splice(own..own, self.imported.iter().map(|(name, index)| (*name, &self.declarations[*index])));
        named
    }

    /// What a name means at a byte.
    pub fn lookup(&self, name: &str, offset: usize) -> Option<&Declaration<'a>> {
        let nearest = self
            .named(name)
            .filter(|declaration| can_name(declaration, offset))
            .max_by_key(|found| nearness(found));
        let own = nearest.filter(|declaration| declaration.part.bytes.contains(&offset));
        own.or_else(|| Some(&self.declarations[*self.imported.get(name)?])).or(nearest)
    }

    /// The struct or the alias that a type's spelling means. A value may have a type that its file cannot name.
    pub fn type_named(&self, spelling: &str) -> Option<&Declaration<'a>> {
        let name = spelling.rsplit(':').next()?.trim();
        let hidden = || self.named(name).filter(|declaration| declaration.home == Home::Module).last();
        let found =
            self.lookup(name, self.text.len().saturating_sub(1)).filter(|found| found.home == Home::Module);
        found.or_else(hidden).filter(|found| found.kind == Symbol::Struct)
    }

    pub fn members(&self, ty: &str) -> Vec<&Declaration<'a>> {
        let Some(structure) = self.type_named(ty) else { return Vec::new() };
        let is_member = |declaration: &&Declaration| {
            declaration.home == Home::Struct(structure.name.text)
                && declaration.part.bytes == structure.part.bytes
        };
        self.declarations.iter().filter(is_member).collect()
    }
}

fn can_name(declaration: &Declaration, offset: usize) -> bool {
    match declaration.home {
        Home::Module => declaration.part.is_visible,
        Home::Block(_) => declaration.scope.contains(&offset) && offset <= declaration.part.bytes.end,
        Home::Struct(_) => false,
    }
}

/// A later part's declarations are nearer, and in a part the locals are.
fn nearness(declaration: &Declaration) -> (usize, usize) {
    (declaration.part.bytes.start, declaration.scope.start)
}
