//! JSON that knows where each of its parts stands in its file, so that every refusal has a place.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::de::{self, Deserialize, DeserializeOwned};
use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json::Mismatch;
use warpscope_base::json_text::{JsonText, Member};
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::suggest;

pub struct Document<'a> {
    text: &'a str,
    file: FileId,
    /// Where `text` is not the user's own, but that with more filled in.
    completion: Option<Completion<'a>>,
}

struct Completion<'a> {
    given: &'a Document<'a>,
    /// What stands for each entry that was added, by its section and its key.
    places: BTreeMap<[String; 2], Span>,
}

impl Completion<'_> {
    /// The user's own text where the entry is theirs, or else what it was added for.
    fn span(&self, keys: &[String]) -> Span {
        let nearest = self.given.root().descend(keys);
        let is_added = nearest.keys.len() < keys.len().min(2);
        let added = keys.first_chunk().and_then(|entry| self.places.get(entry));
        if is_added { added.copied().unwrap_or_default() } else { nearest.span() }
    }
}

impl<'a> Document<'a> {
    /// Blank text is an empty object.
    pub fn parse(text: &'a str, file: FileId) -> Result<Self, Finding> {
        if !text.trim().is_empty() {
            serde_json::from_str::<UniqueKeys>(text).map_err(|error| syntax_error(text, file, &error))?;
        }
        Ok(Self { text, file, completion: None })
    }

    /// Valid JSON that holds this document and more. Its places lead back here, or for an added entry to `places`.
    pub(crate) fn completed(&'a self, text: &'a str, places: BTreeMap<[String; 2], Span>) -> Self {
        Self { text, file: self.file, completion: Some(Completion { given: self, places }) }
    }

    pub fn root(&self) -> Node<'_> {
        let is_blank = self.text.trim().is_empty();
        let value = JsonText::of_valid(if is_blank { "{}" } else { self.text });
        Node { document: self, value, start: value.start(), keys: Vec::new(), members: Rc::default() }
    }
}

fn syntax_error(text: &str, file: FileId, error: &serde_json::Error) -> Finding {
    // serde_json counts line feeds alone, and bytes.
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _place)| cause);
    let finding =
        Finding::new(Kind::LaunchError, Span::new(file, at..at), format!("this is not valid JSON: {cause}"));
    match text[at..].chars().next() {
        Some('/' | '#') => finding.with_help("JSON has no comments; a note can go under the key `about`"),
        Some('\'' | '“' | '”' | '‘' | '’') => finding.with_help("JSON needs plain double quotes"),
        Some('\u{a0}') => finding.with_help("this is a no-break space; type an ordinary one"),
        Some('N' | 'I') => {
            finding.with_help("write NaN and the infinities as strings: \"NaN\", \"Infinity\"")
        }
        _ => finding,
    }
}

/// Reads any JSON, and fails on a key that an object has twice.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($ty:ty)?))*) => {$(fn $method<E>(self $(, _: $ty)?) -> Result<Self, E> { Ok(self) })*};
}

impl<'de> de::Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("JSON")
    }

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        while list.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some(key) = object.next_key::<String>()? {
            if let Some(twice) = seen.replace(key) {
                return Err(de::Error::custom(format!("the key `{twice}` stands twice")));
            }
            object.next_value::<Self>()?;
        }
        Ok(self)
    }
}

/// A value of a [`Document`], with its place.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    pub value: JsonText<'a>,
    /// Of its key, if it has one.
    start: usize,
    /// The keys and indices that lead here.
    keys: Vec<String>,
    /// Found once, since that reads all of an object's text.
    members: Rc<OnceCell<Vec<Member<'a>>>>,
}

impl<'a> Node<'a> {
    fn child(&self, key: String, start: usize, value: JsonText<'a>) -> Self {
        let keys = self.keys.iter().cloned().chain([key]).collect();
        Self { document: self.document, value, start, keys, members: Rc::default() }
    }

    fn own_members(&self) -> &[Member<'a>] {
        self.members.get_or_init(|| self.value.members().collect())
    }

    fn children(&self) -> impl Iterator<Item = Self> {
        self.own_members().iter().map(|member| self.child(member.key.clone(), member.start, member.value))
    }

    /// A member that is there and not `null`.
    pub fn get(&self, key: &str) -> Option<Self> {
        let member = self.own_members().iter().find(|member| member.key == key && !member.value.is_null())?;
        Some(self.child(member.key.clone(), member.start, member.value))
    }

    pub fn key(&self) -> &str {
        self.keys.last().map_or("launch", String::as_str)
    }

    pub fn members(&self) -> Result<Vec<Self>, Finding> {
        if self.value.is_object() { Ok(self.children().collect()) } else { Err(self.expected("an object")) }
    }

    /// The members of a member that may be left out.
    pub fn members_of(&self, key: &str) -> Result<Vec<Self>, Finding> {
        self.get(key).map_or(Ok(Vec::new()), |node| node.members())
    }

    /// Refuses what is no object, or has another key.
    pub fn only(&self, known: &[&str]) -> Result<(), Finding> {
        if !self.value.is_object() {
            return Err(self.expected("an object"));
        }
        for Member { key, start, value } in self.own_members() {
            let is_case_key = self.keys.is_empty() && crate::CASE_KEYS.contains(&key.as_str());
            if !known.contains(&key.as_str()) && !is_case_key {
                return Err(self.child(key.clone(), *start, *value).unknown(
                    "key",
                    key,
                    known.iter().copied(),
                ));
            }
        }
        Ok(())
    }

    /// The part that some keys and indices lead to, or as near to it as they go.
    pub fn descend(&self, keys: &[String]) -> Self {
        let Some((key, rest)) = keys.split_first() else { return self.clone() };
        let item = || self.item(key.parse().ok()?);
        match self.children().find(|member| member.key() == key).or_else(item) {
            Some(part) => part.descend(rest),
            None => self.clone(),
        }
    }

    /// The keys that lead to the innermost member that holds a byte. They stop at a list.
    pub fn keys_at(&self, byte: usize) -> Vec<String> {
        let holds = |member: &Self| (member.start..member.end()).contains(&byte);
        match self.children().find(holds) {
            Some(member) => member.keys_at(byte),
            None => self.keys.clone(),
        }
    }

    pub fn item(&self, index: usize) -> Option<Self> {
        let item = self.value.items().nth(index)?;
        Some(self.child(index.to_string(), item.start(), item))
    }

    /// A list's items. Anything else is a list of one.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        let listed = self
            .value
            .items()
            .enumerate()
            .map(|(index, item)| self.child(index.to_string(), item.start(), item));
        let alone = if self.value.is_list() { None } else { Some(self.clone()) };
        listed.chain(alone)
    }

    pub fn text(&self) -> Result<String, Finding> {
        if let Json::String(text) = self.value.scalar() { Ok(text) } else { Err(self.expected("a string")) }
    }

    /// A member that may be left out.
    pub fn text_of(&self, key: &str) -> Result<Option<String>, Finding> {
        self.get(key).as_ref().map(Self::text).transpose()
    }

    /// A list that may be left out.
    pub fn texts_of(&self, key: &str) -> Result<Vec<String>, Finding> {
        self.get(key).map_or(Ok(Vec::new()), |list| list.items().map(|item| item.text()).collect())
    }

    /// `1e6` counts as one.
    pub fn whole_u64(&self, range: RangeInclusive<u64>) -> Result<u64, Finding> {
        let json = self.value.scalar();
        let exact =
            |number: f64| (number.fract() == 0.0 && (0.0..=9e15).contains(&number)).then_some(number as u64);
        if let Some(number) = json.as_u64().or(json.as_f64().and_then(exact))
            && range.contains(&number)
        {
            return Ok(number);
        }

        // A bound that is only the type's is worth naming only to whoever has passed it.
        let (least, most) = range.into_inner();
        let is_too_large = json.as_f64().is_some_and(|number| number > most as f64);
        if most >= u32::MAX.into() && !is_too_large {
            Err(self.expected(&format!("a whole number, {least} or more")))
        } else {
            Err(self.expected(&format!("a whole number from {least} to {most}")))
        }
    }

    pub fn whole(&self, range: RangeInclusive<u32>) -> Result<u32, Finding> {
        self.whole_u64((*range.start()).into()..=(*range.end()).into()).map(|number| number as u32)
    }

    /// A member that may be left out.
    pub fn whole_or(&self, key: &str, range: RangeInclusive<u32>, default: u32) -> Result<u32, Finding> {
        self.get(key).map_or(Ok(default), |node| node.whole(range))
    }

    /// One to three numbers; those left out are 1.
    pub fn extent(&self, least: u32) -> Result<[u32; 3], Finding> {
        self.three_numbers(least, 1)
    }

    /// One to three numbers; those left out are 0.
    pub fn coordinates(&self) -> Result<[u32; 3], Finding> {
        self.three_numbers(0, 0)
    }

    fn three_numbers(&self, least: u32, default: u32) -> Result<[u32; 3], Finding> {
        let items: Vec<Self> = self.items().take(4).collect();
        let mut extent = [default; 3];
        if !(1..=3).contains(&items.len()) {
            return Err(self.expected("one to three numbers"));
        }
        for (side, item) in extent.iter_mut().zip(items) {
            *side = item.whole(least..=u32::MAX)?;
        }
        Ok(extent)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Finding> {
        T::deserialize(self.value.tree()).map_err(|error| self.error(format!("`{}`: {error}", self.key())))
    }

    pub fn error(&self, message: impl Into<String>) -> Finding {
        Finding::new(Kind::LaunchError, self.span(), message)
    }

    pub fn expected(&self, what: &str) -> Finding {
        // An item of a list goes by the list's key.
        let name =
            self.keys.iter().rfind(|key| key.parse::<usize>().is_err()).map_or("launch", String::as_str);
        self.error(format!("`{name}` needs {what}, not {}", self.value.describe()))
    }

    pub fn unknown<'k>(&self, noun: &str, name: &str, known: impl IntoIterator<Item = &'k str>) -> Finding {
        self.error(format!("there is no {noun} `{name}`")).with_help(suggest(name, known))
    }

    /// This value does not fit the type of `variable`.
    pub fn mismatch(&self, variable: &str, mismatch: Mismatch) -> Finding {
        self.descend(&mismatch.keys).error(mismatch.message(variable)).with_variable(variable)
    }

    fn end(&self) -> usize {
        // The empty object that blank text stands for is longer than that text.
        (self.value.start() + self.value.as_str().len()).min(self.document.text.trim_end().len())
    }

    /// Of a member: its key, with the quotes.
    pub fn key_span(&self) -> Span {
        if let Some(completion) = &self.document.completion {
            return completion.given.root().descend(&self.keys).key_span();
        }
        let key =
            self.document.text[self.start..self.value.start()].trim_end().trim_end_matches(':').trim_end();
        Span::new(self.document.file, self.start..self.start + key.len())
    }

    /// From its key, if it has one, to the end of its first line.
    pub fn span(&self) -> Span {
        if let Some(completion) = &self.document.completion {
            return completion.span(&self.keys);
        }
        let text = &self.document.text[self.start..self.end()];
        Span::new(self.document.file, self.start..self.start + text.find(['\n', '\r']).unwrap_or(text.len()))
    }
}
