//! Rids a module of parameters that point into buffers or workgroup memory, which native wgpu refuses.
//!
//! A function that has some is copied for each set of places that it is called with. The copy takes the
//! indices as parameters, and makes the pointers anew.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::text::outline::{Declaration, Item, Outline, Statement, closers, outline};
use crate::text::tokens::{Token, TokenKind, bytes, tokens};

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

impl Place {
    fn spelled(&self) -> String {
        let mut text = self.shape[0].clone();
        for (index, after) in self.indices.iter().zip(&self.shape[1..]) {
            text += index;
            text += after;
        }
        text
    }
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
    /// Those of the function being written.
    names: Vec<Name<'a>>,
    /// The copies that calls have asked for: a function, and the shape of each of its shared pointers.
    copies: Vec<(&'a str, Vec<Shape>)>,
}

struct Name<'a> {
    text: &'a str,
    /// The byte at which its scope ends.
    scope_end: usize,
    /// The shared place that it points at, if any.
    place: Option<Place>,
}

/// The new head of a copy, and what its body starts with.
#[derive(Default)]
struct Prologue {
    parameters: Vec<String>,
    /// Statements that make each pointer, under a name of its own.
    pointers: String,
    /// Statements that then give parameters their names back.
    aliases: String,
}

/// `text` must be valid.
pub fn specialize(text: &str, generic: &BTreeMap<String, Vec<bool>>) -> String {
    let tokens = tokens(text);
    let outline = outline(&tokens);
    let declares =
        outline.statements.iter().enumerate().filter(|(_, statement)| statement.declares.is_some());
    let mut writer = Writer {
        text,
        tokens: &tokens,
        closers: closers(&tokens),
        outline: &outline,
        generic,
        declarations: declares.map(|(index, statement)| (statement.tokens.start, index)).collect(),
        names: Vec::new(),
        copies: Vec::new(),
    };
    let mut items: Vec<(&String, &Item)> =
        outline.items.iter().filter(|(_, item)| item.keyword == "fn").collect();
    items.sort_by_key(|(_, item)| item.tokens.start);

    // Functions that have such parameters are left out. The others keep their place, with their calls changed.
    let mut result = String::new();
    let mut copied = 0;
    for (name, item) in items {
        result += &text[copied..tokens[item.attributes].start];
        if !generic.contains_key(name) {
            result += &text[tokens[item.attributes].start..tokens[item.tokens.start].start];
            result += &writer.function(name, name, &[]);
        }
        copied = tokens[item.tokens.end - 1].end();
    }
    result += &text[copied..];

    // Writing a copy may ask for more.
    let mut next = 0;
    while next < writer.copies.len() && result.len() < MOST_BYTES {
        let (name, shapes) = writer.copies[next].clone();
        result += &format!("\n{}", writer.function(name, &format!("{name}_copy{next}"), &shapes));
        next += 1;
    }
    result
}

impl<'a> Writer<'a> {
    /// With no shapes, it keeps its head.
    fn function(&mut self, name: &str, new_name: &str, shapes: &[Shape]) -> String {
        let item = &self.outline.items[name];
        let tokens = self.tokens;
        let close = self.closers[item.tokens.start + 2];
        let body = (close..item.tokens.end).find(|&at| tokens[at].text == "{").unwrap_or(close);

        // Each parameter's tokens reach from its name to the next one's.
        let starts = item.parameters.iter().map(|&start| tokens.partition_point(|token| token.start < start));
        let starts: Vec<usize> = starts.chain([close]).collect();
        let parameters: Vec<Range<usize>> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let name_of = |parameter: &Range<usize>| Name {
            text: tokens[parameter.start].text,
            scope_end: usize::MAX,
            place: None,
        };
        self.names = parameters.iter().map(name_of).collect();
        if shapes.is_empty() {
            let head = &self.text[tokens[item.tokens.start].start..tokens[body].start];
            return head.to_owned() + &self.rewrite(body..item.tokens.end);
        }

        let Prologue { parameters, pointers, aliases } =
            self.prologue(&parameters, &self.generic[name], shapes);
        let result_type = &self.text[tokens[close].start..tokens[body].start];
        let body = self.rewrite(body..item.tokens.end);
        format!("fn {new_name}({}{result_type}{{{pointers}{aliases} {body} }}", parameters.join(", "))
    }

    fn prologue(&mut self, parameters: &[Range<usize>], are_shared: &[bool], shapes: &[Shape]) -> Prologue {
        let variables: BTreeSet<&str> =
            shapes.iter().filter_map(|shape| shape[0].split(['[', '.']).next()).collect();
        let mut shapes = shapes.iter();
        let mut prologue = Prologue::default();
        for (index, parameter) in parameters.iter().enumerate() {
            let name = self.tokens[parameter.start].text;
            // No name may hide a variable until all the pointers are made.
            let is_renamed = are_shared[index] || variables.contains(name);
            if is_renamed {
                prologue.aliases += &format!(" let {name} = {name}_given;");
            }

            if are_shared[index]
                && let Some(shape) = shapes.next()
            {
                let indices: Vec<String> = (1..shape.len()).map(|cut| format!("{name}_index{cut}")).collect();
                prologue.parameters.extend(indices.iter().map(|index| format!("{index}: u32")));
                let place = Place { shape: shape.clone(), indices };
                prologue.pointers += &format!(" let {name}_given = &{};", place.spelled());
                self.names[index].place = Some(place);
            } else {
                let suffix = if is_renamed { "_given" } else { "" };
                let ty = &self.text[bytes(self.tokens, parameter.clone())][name.len()..];
                prologue.parameters.push(format!("{name}{suffix}{}", ty.trim_end_matches(',')));
            }
        }
        prologue
    }

    /// The text of some tokens, with calls and pointer declarations changed.
    fn rewrite(&mut self, range: Range<usize>) -> String {
        let mut result = String::new();
        let mut at = range.start;
        while at < range.end {
            let token = self.tokens[at];
            if at > range.start {
                result += &self.text[self.tokens[at - 1].end()..token.start];
            }
            let is_call = self.tokens.get(at + 1).is_some_and(|next| next.text == "(")
                && self.tokens[at - 1].text != "@";
            if let Some(&index) = self.declarations.get(&at)
                && let statement = &self.outline.statements[index]
                && let Some(declared) = &statement.declares
            {
                result += &self.declaration(statement, declared);
                at = statement.tokens.end;
            } else if is_call && self.generic.contains_key(token.text) {
                result += &self.call(at);
                at = self.closers[at + 1] + 1;
            } else {
                result += token.text;
                at += 1;
            }
        }
        result
    }

    fn declaration(&mut self, statement: &Statement, declared: &Declaration) -> String {
        let Range { start, end } = statement.tokens;
        let name = &self.text[declared.name.clone()];
        let value = (start..end).find(|&at| self.tokens[at].text == "=").map_or(end, |equals| equals + 1);
        // An address, or a lone name, which may be another pointer's.
        let mut value_tokens =
            self.tokens[value..end].iter().filter(|token| !matches!(token.text, "(" | ")"));
        let may_be_pointer =
            value_tokens.next().is_some_and(|first| first.text == "&" || value_tokens.next().is_none());

        let (text, place) = if may_be_pointer
            && statement.after.is_some()
            && let Some((mut place, cuts)) = self.place(value..end)
        {
            (self.save_indices(statement, name, &mut place, &cuts), Some(place))
        } else {
            (format!("{} {}", self.tokens[start].text, self.rewrite(start + 1..end)), None)
        };
        self.names.push(Name { text: name, scope_end: declared.scope_end, place });
        text
    }

    /// The declaration of a pointer, after a `let` for each of its own indices. The calls that it goes to need the
    /// values that those had here.
    fn save_indices(
        &self,
        statement: &Statement,
        name: &str,
        place: &mut Place,
        cuts: &[Range<usize>],
    ) -> String {
        let mut lets = String::new();
        let mut declaration = String::new();
        let mut copied = statement.range.start;
        let inherited = place.indices.len() - cuts.len();
        for (index, cut) in place.indices[inherited..].iter_mut().zip(cuts) {
            let saved = format!("{name}_index{}", cut.start);
            lets += &format!("let {saved} = {index}; ");
            declaration += &self.text[copied..self.tokens[cut.start].start];
            declaration += &saved;
            copied = self.tokens[cut.end].start;
            *index = saved;
        }
        lets + &declaration + &self.text[copied..statement.range.end]
    }

    /// What a pointer expression points at, and the tokens of its own indices. `None` for a local variable.
    fn place(&mut self, range: Range<usize>) -> Option<(Place, Vec<Range<usize>>)> {
        let mut at = range.clone().find(|&at| self.tokens[at].kind == TokenKind::Word)?;
        let root = self.tokens[at];
        let mut place =
            match self.names.iter().rfind(|name| name.text == root.text && root.start < name.scope_end) {
                Some(name) => name.place.clone()?,
                None => Place { shape: vec![root.text.into()], indices: Vec::new() },
            };

        let mut cuts = Vec::new();
        while at + 1 < range.end {
            at += 1;
            let text = self.tokens[at].text;
            // The `(` of `(*pointer).member` stood before the root.
            if text != ")" {
                *place.shape.last_mut()? += text;
            }
            if text == "[" {
                let index = at + 1..self.closers[at];
                place.indices.push(format!("u32({})", self.rewrite(index.clone())));
                place.shape.push("]".into());
                at = index.end;
                cuts.push(index);
            }
        }
        Some((place, cuts))
    }

    fn call(&mut self, at: usize) -> String {
        let name = self.tokens[at].text;
        let close = self.closers[at + 1];
        let mut arguments = Vec::new();
        let mut shapes = Vec::new();
        let mut start = at + 2;
        for &is_shared in &self.generic[name] {
            let end = self.argument_end(start, close);
            if is_shared && let Some((place, _)) = self.place(start..end) {
                arguments.extend(place.indices);
                shapes.push(place.shape);
            } else {
                arguments.push(self.rewrite(start..end));
            }
            start = end + 1;
        }

        let copy = (name, shapes);
        let index = self.copies.iter().position(|known| *known == copy).unwrap_or_else(|| {
            self.copies.push(copy);
            self.copies.len() - 1
        });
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
