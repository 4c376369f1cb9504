//! JSON that stays text until a part of it is needed. A tree takes 72 bytes for each number of a list.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;

use crate::words::count;

/// One value, known to be valid JSON.
#[derive(Clone, Copy, Debug)]
pub struct JsonText<'a> {
    text: &'a str,
    /// The byte at which it starts in the text that it is a part of.
    start: usize,
}

pub struct Member<'a> {
    pub key: String,
    /// The byte of the key's first quote.
    pub start: usize,
    pub value: JsonText<'a>,
}

impl<'a> JsonText<'a> {
    /// The caller has parsed `text` already, or has written it.
    pub fn of_valid(text: &'a str) -> Self {
        Self { text: text.trim(), start: text.len() - text.trim_start().len() }
    }

    pub fn as_str(self) -> &'a str {
        self.text
    }

    pub fn start(self) -> usize {
        self.start
    }

    /// Its place in the text that it is a part of.
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn is_null(self) -> bool {
        self.text == "null"
    }

    /// `null` for what `serde_json` cannot hold: a number out of range, or nesting too deep.
    pub fn tree(self) -> Json {
        serde_json::from_str(self.text).unwrap_or_default()
    }

    /// A number, a string or a flag. A list or an object is `null`, and is not read.
    pub fn scalar(self) -> Json {
        if self.is_list() || self.is_object() { Json::Null } else { self.tree() }
    }

    /// Empty unless it is a list.
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        let mut at = if self.is_list() { 1 } else { self.text.len() };
        std::iter::from_fn(move || self.next::<IgnoredAny>(&mut at).map(|(_, item)| item))
    }

    /// Empty unless it is an object.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> + use<'a> {
        let mut at = if self.is_object() { 1 } else { self.text.len() };
        std::iter::from_fn(move || {
            let (key, place) = self.next::<String>(&mut at)?;
            let (_, value) = self.next::<IgnoredAny>(&mut at)?;
            Some(Member { key, start: place.start, value })
        })
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|member| member.key == key).map(|member| member.value)
    }

    /// Reads the part that follows byte `at`, and moves on past it. `None` at the closing bracket.
    fn next<T: DeserializeOwned>(self, at: &mut usize) -> Option<(T, Self)> {
        let rest = self.text[*at..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        if rest.starts_with([']', '}']) {
            return None;
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let value = values.next()?.ok()?;
        let start = self.text.len() - rest.len();
        *at = start + values.byte_offset();
        Some((value, Self { text: &self.text[start..*at], start: self.start + start }))
    }

    /// As [`describe`].
    pub fn describe(self) -> String {
        if self.is_list() {
            format!("a list of {}", count(self.items().count() as u64, "item"))
        } else if self.is_object() {
            "an object".into()
        } else {
            describe(&self.tree())
        }
    }
}

/// A short description of some JSON, for a message.
pub fn describe(json: &Json) -> String {
    match json {
        Json::Array(list) => format!("a list of {}", count(list.len() as u64, "item")),
        Json::Object(_) => "an object".into(),
        Json::String(text) if text.len() > 40 => "a long string".into(),
        _ => json.to_string(),
    }
}
