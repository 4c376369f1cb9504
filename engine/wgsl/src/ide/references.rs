//! Every mention of a name, and renaming it.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::ide::{Cursor, NOTHING_TO_RENAME};
use warpscope_base::source::{Sources, Span};
use warpscope_wgsl_syntax::tokens::{TokenKind, tokens};
use warpscope_wgsl_syntax::words::why_not_a_name;

use super::facts::Facts;
use super::sources_of;
use super::view::{Meaning, Surroundings, View};

/// The words of a project that are spelled alike, and what each names.
struct Namesakes {
    facts: Facts,
    /// Each word's declarations.
    words: BTreeMap<Span, Vec<Span>>,
    /// Members of values whose types are not known.
    unknown: Vec<Span>,
    /// The declarations that are of members.
    members: BTreeSet<Span>,
    is_macro: bool,
}

impl Namesakes {
    fn of(sources: Sources, name: &str) -> Self {
        let facts = Facts::about(sources, name);
        let mut words = BTreeMap::new();
        let mut unknown = Vec::new();
        let mut members = BTreeSet::new();
        let mut is_macro = false;
        for (file, _) in facts.sources.files().filter(|(_, source)| source.text.contains(name)) {
            is_macro |= facts.macros(file, std::iter::empty()).iter().any(|item| item.name == name);
            let surroundings = Surroundings::of(&facts, file);
            let view = View::new(&facts, &surroundings);
            for at in view.words(name) {
                match view.meaning(at) {
                    Meaning::Declared(declared) => _ = words.insert(view.place(at), declared),
                    Meaning::Unknown => unknown.push(view.place(at)),
                }
                if view.scan.declared_at(at).is_some_and(|declaration| declaration.is_member()) {
                    members.insert(view.place(at));
                }
            }
        }
        Self { facts, words, unknown, members, is_macro }
    }

    /// The words that must be spelled as this one is. A word that names two declarations ties them together.
    fn tied_to(&self, word: Span) -> BTreeSet<Span> {
        let mut users: BTreeMap<Span, Vec<Span>> = BTreeMap::new();
        for (place, declarations) in &self.words {
            for declaration in declarations {
                users.entry(*declaration).or_default().push(*place);
            }
        }
        let mut tied = BTreeSet::new();
        let mut pending = self.words.get(&word).cloned().unwrap_or_default();
        while let Some(declaration) = pending.pop() {
            for place in users.remove(&declaration).into_iter().flatten() {
                if tied.insert(place) {
                    pending.extend(&self.words[&place]);
                }
            }
        }
        tied
    }
}

fn word_at<'a>(cursor: Cursor<'a>) -> Option<(&'a str, Span)> {
    let offset = cursor.offset as usize;
    let mut words = tokens(cursor.text()).into_iter().filter(|token| token.kind == TokenKind::Word);
    let word = words.find(|word| word.start <= offset && offset <= word.end())?;
    Some((word.text, Span::new(cursor.file, word.range())))
}

/// In the order of the files.
pub fn references(cursor: Cursor) -> Vec<Span> {
    let Some((name, word)) = word_at(cursor) else { return Vec::new() };
    let namesakes = Namesakes::of(sources_of(cursor, cursor.files.to_vec()), name);
    let tied = namesakes.tied_to(word);
    if tied.is_empty() && namesakes.is_macro {
        let undeclared = namesakes.words.iter().filter(|(_, declarations)| declarations.is_empty());
        return undeclared.map(|(place, _)| *place).collect();
    }
    tied.into_iter().collect()
}

/// The places to write `new_name`, or why that would break the program.
pub fn rename(cursor: Cursor, new_name: &str) -> Result<Vec<Span>, String> {
    let (name, word) = word_at(cursor).ok_or(NOTHING_TO_RENAME)?;
    let before = Namesakes::of(sources_of(cursor, cursor.files.to_vec()), name);
    let places = before.tied_to(word);
    let is_member = !places.is_disjoint(&before.members) || before.unknown.contains(&word);
    if let Some(doubt) = before.unknown.first()
        && is_member
    {
        let sources = &before.facts.sources;
        return Err(format!(
            "`.{name}` on line {} of `{}` may belong to another type, and that code has a mistake or is left out by a \
             condition",
            sources.line(*doubt),
            sources.file(doubt.file).name
        ));
    }
    if places.is_empty() && before.is_macro {
        return Err(format!("`{name}` is a macro, which a launch or a build may name too"));
    }
    if places.is_empty() {
        return Err(NOTHING_TO_RENAME.into());
    }
    if let Some(reason) = why_not_a_name(new_name) {
        return Err(reason);
    }

    // Try it out. The same words, and no others, must be tied to the new name.
    let (renamed, mut new_places) = renamed(cursor, &places, new_name);
    let after = Namesakes::of(renamed, new_name);
    // A member that now looks like a swizzle is no longer beyond doubt, but it was.
    for place in &after.unknown {
        new_places.remove(place);
    }
    let is_same = new_places.first().is_some_and(|first| after.tied_to(*first) == new_places);
    let is_newly_a_macro = after.is_macro && new_name != name;
    if !is_same || is_newly_a_macro {
        return Err(format!("`{new_name}` would clash with another name"));
    }
    if after.facts.more_errors_than(&before.facts) {
        return Err(format!("the program would not compile with `{new_name}` for `{name}`"));
    }
    Ok(places.into_iter().collect())
}

/// With the places of the new name.
fn renamed(cursor: Cursor, places: &BTreeSet<Span>, new_name: &str) -> (Sources, BTreeSet<Span>) {
    let mut files = cursor.files.to_vec();
    let mut new_places = BTreeSet::new();
    for (index, file) in files.iter_mut().enumerate() {
        let old = std::mem::take(&mut file.text);
        let mut done = 0;
        for place in places.iter().filter(|place| usize::from(place.file.0) == index) {
            file.text += &old[done..place.start as usize];
            new_places.insert(Span::new(place.file, file.text.len()..file.text.len() + new_name.len()));
            file.text += new_name;
            done = place.end as usize;
        }
        file.text += &old[done..];
    }
    (sources_of(cursor, files), new_places)
}
