//! Rids a module of parameters that point into buffers or workgroup memory, which native wgpu refuses.
//!
//! A function that has some is copied for each set of places that it is called with. The copy takes the
//! indices as parameters, and makes the pointers anew.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::text::outline::{Item, Outline, closers, outline};
use crate::text::tokens::{Token, TokenKind, tokens};

/// Beyond so many bytes the copies stop, and wgpu reports the first that is missing.
const MOST_BYTES: usize = 16 << 20;

/// A place as it is written, cut at each index: `tiles[`, `].cells[`, `]`.
type Shape = Vec<String>;

#[derive(Clone)]
struct Place {
    shape: Shape,
    /// A `u32` expression for each cut.
    indices: Vec<String>,
}

struct Writer<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    closers: Vec<usize>,
    outline: &'a Outline,
    /// For each function that has such parameters, which they are.
    generic: &'a BTreeMap<String, Vec<bool>>,
    /// The statements that declare a name, by their first token.
    declarations: BTreeMap<usize, usize>,
    /// The function's names: the byte at which each one's scope ends, and the shared place it points at.
    names: Vec<(&'a str, usize, Option<Place>)>,
    copies: Vec<(&'a str, Vec<Shape>)>,
}

/// `text` must be valid.
pub fn specialize(text: &str, generic: &BTreeMap<String, Vec<bool>>) -> String {
    let tokens = tokens(text);
    let outline = outline(&tokens);
    let declares = outline.statements.iter().enumerate().filter(|(_, it)| it.declares.is_some());
    let mut writer = Writer {
        text,
        tokens: &tokens,
        closers: closers(&tokens),
        outline: &outline,
        generic,
        declarations: declares.map(|(index, it)| (it.tokens.start, index)).collect(),
        names: Vec::new(),
        copies: Vec::new(),
    };
    let mut items: Vec<(&String, &Item)> =
        outline.items.iter().filter(|(_, it)| it.keyword == "fn").collect();
    items.sort_by_key(|(_, item)| item.tokens.start);
    let (mut result, mut copied) = (String::new(), 0);
    for (name, item) in items {
        result += &text[copied..tokens[item.attributes].start];
        if !generic.contains_key(name) {
            result += &text[tokens[item.attributes].start..tokens[item.tokens.start].start];
            result += &writer.function(name, name, &[]);
        }
        copied = tokens[item.tokens.end - 1].end();
    }
    result += &text[copied..];
    let mut next = 0;
    while let Some((name, shapes)) = writer.copies.get(next).cloned().filter(|_| result.len() < MOST_BYTES) {
        result += &format!("\n{}", writer.function(name, &format!("{name}_copy{next}"), &shapes));
        next += 1;
    }
    result
}

impl<'a> Writer<'a> {
    fn function(&mut self, name: &str, new_name: &str, shapes: &[Shape]) -> String {
        let (item, tokens) = (&self.outline.items[name], self.tokens);
        let close = self.closers[item.tokens.start + 2];
        let body = (close..item.tokens.end).find(|&at| tokens[at].text == "{").unwrap_or(close);
        let starts = item.parameters.iter().map(|start| tokens.partition_point(|token| token.start < *start));
        let starts: Vec<usize> = starts.chain([close]).collect();
        self.names = starts.windows(2).map(|pair| (tokens[pair[0]].text, usize::MAX, None)).collect();
        if shapes.is_empty() {
            return self.text[tokens[item.tokens.start].start..tokens[body].start].to_owned()
                + &self.copy(body..item.tokens.end);
        }
        let roots: BTreeSet<&str> =
            shapes.iter().filter_map(|shape| shape[0].split(['[', '.']).next()).collect();
        let (mut parameters, mut pointers, mut aliases) = (Vec::new(), String::new(), String::new());
        let mut shapes = shapes.iter();
        for (index, pair) in starts.windows(2).enumerate() {
            let (own, ty) =
                (tokens[pair[0]].text, &self.text[tokens[pair[0]].end()..tokens[pair[1] - 1].end()]);
            // No name may hide a variable until all the pointers are made.
            let is_renamed = self.generic[name][index] || roots.contains(own);
            aliases += &if is_renamed { format!(" let {own} = {own}_given;") } else { String::new() };
            let Some(shape) = self.generic[name][index].then(|| shapes.next()).flatten() else {
                parameters.push(format!(
                    "{own}{}{}",
                    if is_renamed { "_given" } else { "" },
                    ty.trim_end_matches(',')
                ));
                continue;
            };
            let indices: Vec<String> = (1..shape.len()).map(|cut| format!("{own}_index{cut}")).collect();
            parameters.extend(indices.iter().map(|index| format!("{index}: u32")));
            let path: String = shape
                .iter()
                .zip(indices.iter().map(|it| &**it).chain([""]))
                .flat_map(|(a, b)| [a, b])
                .collect();
            pointers += &format!(" let {own}_given = &{path};");
            self.names[index].2 = Some(Place { shape: shape.clone(), indices });
        }
        let (result, body) =
            (&self.text[tokens[close].start..tokens[body].start], self.copy(body..item.tokens.end));
        format!("fn {new_name}({}{result}{{{pointers}{aliases} {body} }}", parameters.join(", "))
    }

    /// The text of some tokens, with calls and pointer declarations changed.
    fn copy(&mut self, range: Range<usize>) -> String {
        let (mut result, mut at) = (String::new(), range.start);
        while at < range.end {
            let token = self.tokens[at];
            if at > range.start {
                result += &self.text[self.tokens[at - 1].end()..token.start];
            }
            let is_call = self.tokens.get(at + 1).is_some_and(|next| next.text == "(")
                && self.tokens[at - 1].text != "@";
            let (text, next) = match self.declarations.get(&at) {
                Some(&statement) => self.declaration(statement),
                None if is_call && self.generic.contains_key(token.text) => {
                    (self.call(at), self.closers[at + 1] + 1)
                }
                None => (token.text.into(), at + 1),
            };
            (result, at) = (result + &text, next);
        }
        result
    }

    /// A pointer's indices are saved beside it, for the calls that it goes to.
    fn declaration(&mut self, index: usize) -> (String, usize) {
        let statement = &self.outline.statements[index];
        let Range { start, end } = statement.tokens;
        let Some(declared) = &statement.declares else { return (self.tokens[start].text.into(), start + 1) };
        let name = &self.text[declared.name.clone()];
        let value = (start..end).find(|&at| self.tokens[at].text == "=").map_or(end, |at| at + 1);
        let mut marks = self.tokens[value..end].iter().filter(|token| !matches!(token.text, "(" | ")"));
        let is_pointer = marks.next().is_some_and(|first| first.text == "&" || marks.next().is_none());
        let (mut before, mut place, mut text) = (String::new(), None, String::new());
        if let Some((mut found, cuts)) =
            (is_pointer && statement.after.is_some()).then(|| self.place(value..end)).flatten()
        {
            let (known, mut copied) = (found.indices.len() - cuts.len(), self.tokens[start].start);
            for (index, cut) in found.indices[known..].iter_mut().zip(cuts) {
                let saved = format!("{name}_index{}", cut.start);
                before += &format!("let {saved} = {index}; ");
                text += &format!("{}{saved}", &self.text[copied..self.tokens[cut.start].start]);
                (*index, copied) = (saved, self.tokens[cut.end].start);
            }
            (text, place) = (text + &self.text[copied..statement.range.end], Some(found));
        } else {
            text = format!("{} {}", self.tokens[start].text, self.copy(start + 1..end));
        }
        self.names.push((name, declared.scope_end, place));
        (before + &text, end)
    }

    /// What a pointer expression points at, and the tokens of its own indices. `None` for a local variable.
    fn place(&mut self, range: Range<usize>) -> Option<(Place, Vec<Range<usize>>)> {
        let mut at = range.clone().find(|&at| self.tokens[at].kind == TokenKind::Word)?;
        let root = self.tokens[at];
        let mut place =
            match self.names.iter().rfind(|(name, end, _)| *name == root.text && root.start < *end) {
                Some((.., place)) => place.clone()?,
                None => Place { shape: vec![root.text.into()], indices: Vec::new() },
            };
        let mut cuts = Vec::new();
        while at + 1 < range.end {
            at += 1;
            let text = self.tokens[at].text;
            *place.shape.last_mut()? += if text == ")" { "" } else { text };
            if text == "[" {
                cuts.push(at + 1..self.closers[at]);
                place.indices.push(format!("u32({})", self.copy(at + 1..self.closers[at])));
                place.shape.push("]".into());
                at = self.closers[at];
            }
        }
        Some((place, cuts))
    }

    fn call(&mut self, at: usize) -> String {
        let (name, close) = (self.tokens[at].text, self.closers[at + 1]);
        let (mut arguments, mut shapes, mut start) = (Vec::new(), Vec::new(), at + 2);
        for &is_shared in &self.generic[name] {
            let end = self.argument_end(start, close);
            match is_shared.then(|| self.place(start..end)).flatten() {
                Some((place, _)) => {
                    arguments.extend(place.indices);
                    shapes.push(place.shape);
                }
                None => arguments.push(self.copy(start..end)),
            }
            start = end + 1;
        }
        let copy = (name, shapes);
        let index = self.copies.iter().position(|known| *known == copy).unwrap_or(self.copies.len());
        if index == self.copies.len() {
            self.copies.push(copy);
        }
        format!("{name}_copy{index}({})", arguments.join(", "))
    }

    fn argument_end(&self, mut at: usize, close: usize) -> usize {
        // `array<T, N>` is the one thing in an expression with a comma outside brackets.
        let mut angles = 0usize;
        while at < close && (angles > 0 || self.tokens[at].text != ",") {
            match self.tokens[at].text {
                "(" | "[" => at = self.closers[at],
                "<" if angles > 0 || self.tokens[at - 1].text == "array" => angles += 1,
                closing @ (">" | ">>") => angles = angles.saturating_sub(closing.len()),
                _ => {}
            }
            at += 1;
        }
        at
    }
}
