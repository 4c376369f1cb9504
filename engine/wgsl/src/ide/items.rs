//! Describes what a word names, and lists what could be typed.

use std::collections::HashSet;

use warpscope_base::ide::{Layout, Symbol};
use warpscope_wgsl_syntax::tokens::TokenKind;
use warpscope_wgsl_syntax::words::KEYWORDS;

use super::builtins::built_in;
use super::declarations::Declaration;
use super::inference::Vector;
use super::view::{Context, Meaning, View};
use super::{Item, macros};

impl View<'_> {
    pub fn item(&self, at: usize) -> Option<Item> {
        if let Some(declaration) = self.shown_declaration(at) {
            return Some(Item { layout: self.layout(declaration), ..self.describe(declaration) });
        }
        let name = self.scan.word(at);
        match Context::of(&self.scan, at) {
            Context::Table(heading, kind) => built_in(heading, kind).find(|item| item.name == name),
            Context::Member => Some(swizzle(&Vector::parse(&self.scan.type_before(at - 1, 0)?)?, name)),
            Context::Expression if !self.scan.is_separator(at + 1) => self.macro_or_built_in(at),
            Context::Expression | Context::Path => None,
        }
    }

    fn shown_declaration(&self, at: usize) -> Option<&Declaration<'_>> {
        if let Some(declaration) = self.scan.declared_at(at) {
            return Some(declaration);
        }
        let places = match self.meaning(at) {
            Meaning::Declared(places) => places,
            Meaning::Unknown => Vec::new(),
        };
        // The first of those with one place is from the file as written, with its comments.
        let declared_at =
            |place| self.scan.declarations.iter().filter(move |found| found.place == Some(place));
        let written = |place| declared_at(place).min_by_key(|found| found.part.file.is_none());
        places.first().copied().and_then(written).or_else(|| self.declaration(at))
    }

    fn macro_or_built_in(&self, at: usize) -> Option<Item> {
        let name = self.scan.word(at);
        let expansion = self.facts.expansion(self.place(at));
        let mut definitions = self.facts.macros(self.file, self.neighbours());
        definitions.retain(|item| item.name == name);
        macros::at_use(definitions, expansion.clone())
            .or_else(|| functions_and_types().find(|item| item.name == name))
            // One that a dialect defines.
            .or_else(|| {
                Some(Item::undeclared(name, Symbol::Constant, &format!("#define {name} {}", expansion?), ""))
            })
    }

    fn describe(&self, declaration: &Declaration) -> Item {
        let mut code = self.scan.source(&declaration.head);
        if declaration.kind == Symbol::Variable
            && declaration.ty.is_empty()
            && let Some(ty) = self.scan.type_of(declaration, 0)
        {
            code += &format!(": {ty}");
        }

        // The comment above a parameter is its function's, and that above `struct S { a: u32 }` is the struct's.
        let above = &self.scan.text[declaration.part.bytes.start..declaration.name.start];
        let is_inside = above.rsplit('\n').next().is_some_and(|line| line.contains('{'));
        let mut doc =
            if declaration.is_parameter() || is_inside { String::new() } else { comment_above(above) };
        let value = declaration.place.and_then(|place| self.facts.values.get(&place));
        if let Some(value) = value
            && declaration.value.len() > 1
        {
            doc = format!("{doc}\nIts value is {value}.").trim_start().into();
        }

        let map = self.text.map();
        Item {
            name: map.written_name(declaration.name.text).into(),
            kind: declaration.kind,
            code: map.with_written_names(&code),
            doc,
            declared: declaration.place,
            layout: None,
        }
    }

    fn layout(&self, declaration: &Declaration) -> Option<Layout> {
        let mut layout = self.facts.layout(declaration.place?)?;
        for member in &mut layout.members {
            member.declaration = self.text.map().with_written_names(&member.declaration);
        }
        Some(layout)
    }

    /// At a byte of the file.
    pub fn completions(&self, offset: u32) -> Vec<Item> {
        let at = self.token_at(offset);
        let offset = self.start + offset as usize;
        let previous = self.scan.tokens[..at].last();
        let gap_start = previous.map_or(0, |token| token.end());
        let in_comment = self.scan.text.get(gap_start..offset).is_some_and(ends_in_comment);
        let in_number =
            previous.is_some_and(|token| token.kind == TokenKind::Number && token.end() == offset);
        let names_something_new = matches!(
            self.scan.word_before(at, 1),
            "fn" | "let" | "var" | "const" | "struct" | "override" | "alias"
        );
        if in_comment || in_number || names_something_new {
            return Vec::new();
        }

        let mut items = match Context::of(&self.scan, at) {
            Context::Table(heading, kind) => built_in(heading, kind).collect(),
            Context::Member => self.members_before(at - 1),
            Context::Path => {
                let declarations =
                    self.module_before(at).into_iter().flat_map(|file| self.scan.of_file(file));
                declarations.map(|declaration| self.describe(declaration)).collect()
            }
            Context::Expression => self.names_in_scope(offset),
        };
        // The first of each name hides the others.
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.name.clone()));
        items
    }

    /// The members and swizzles of what stands before the token `dot`.
    fn members_before(&self, dot: usize) -> Vec<Item> {
        let ty = self.scan.type_before(dot, 0).unwrap_or_default();
        let Some(vector) = Vector::parse(&ty) else {
            return self.scan.members(&ty).into_iter().map(|member| self.describe(member)).collect();
        };
        // Only runs of neighbours are offered.
        let size = vector.size;
        let runs =
            (1..=size).flat_map(|length| (0..=size - length).map(move |from| &"xyzw"[from..from + length]));
        runs.map(|components| swizzle(&vector, components)).collect()
    }

    fn names_in_scope(&self, offset: usize) -> Vec<Item> {
        let named = |(name, declaration): (&str, &Declaration)| Item {
            name: self.text.map().written_name(name).into(),
            ..self.describe(declaration)
        };
        let mut items: Vec<Item> = self.scan.visible(offset).into_iter().map(named).collect();
        items.extend(self.facts.macros(self.file, self.neighbours()));
        items.extend(functions_and_types());
        items.extend(KEYWORDS.map(|keyword| Item::undeclared(keyword, Symbol::Keyword, "", "")));
        items
    }
}

fn functions_and_types() -> impl Iterator<Item = Item> {
    built_in("function", Symbol::Function).chain(built_in("type", Symbol::Struct))
}

fn swizzle(vector: &Vector, components: &str) -> Item {
    Item::undeclared(
        components,
        Symbol::Field,
        &format!("{components}: {}", vector.swizzle_type(components)),
        "",
    )
}

/// The line comments above a text's last line, and above any lines of attributes.
fn comment_above(text: &str) -> String {
    let is_only_attributes = |line: &&str| line.starts_with('@') && !line.contains([';', ':']);
    let lines_upwards = text.rsplit('\n').map(str::trim).skip(1);
    let mut comment: Vec<_> = lines_upwards
        .skip_while(is_only_attributes)
        .take_while(|line| line.starts_with("//"))
        .map(|line| line.trim_start_matches('/').trim())
        .collect();
    comment.reverse();
    comment.join("\n")
}

/// Whether blanks and comments end inside a comment.
fn ends_in_comment(gap: &str) -> bool {
    let in_line_comment = gap.rsplit('\n').next().is_some_and(|last_line| last_line.contains("//"));
    in_line_comment || gap.matches("/*").count() > gap.matches("*/").count()
}
