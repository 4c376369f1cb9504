//! The entries of a WGSL launch, as a form reads and changes them. A part that is left out reads as `null`.

use serde_json::{Value as Json, json};
use warpscope_base::json::{self, scalar_bits};
use warpscope_base::layout::{Scalar, Type};

use crate::script::file_name;

/// What a launch says of one buffer, texture or sampler.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceEntry(pub Json);

const LISTS: [Scalar; 3] = [Scalar::U32, Scalar::I32, Scalar::F32];

impl ResourceEntry {
    pub const FILLS: [&str; 3] = ["zero", "index", "random"];

    /// It has `members`, and nothing for them to be laid over.
    pub(crate) fn leaves_members_to_guess(entry: &Json) -> bool {
        entry.as_object().is_some_and(|keys| keys.len() == 1 && keys.contains_key("members"))
    }

    /// Its value, where `start` is what all that its own text does not give came to.
    pub fn value_over(&self, ty: &Type, start: Option<&Json>) -> Json {
        let known = self.listed_words(ty).or_else(|| json::encode(ty, start?).ok());
        let mut words = known.unwrap_or_default();
        words.resize(ty.size().div_ceil(4) as usize, 0);
        // Members that do not fit are refused when the launch is read.
        _ = json::encode_at(ty, &self.0["members"], &mut words, 0);
        json::decode(ty, &words)
    }

    /// The entry once a form that showed the value `shown` has changed it to `edited`. The members of a struct
    /// that were not touched still come from where they did: the entry's own text, its file, or a guess.
    pub fn edited(mut self, shown: &Json, edited: Json) -> Self {
        if !edited.is_object() {
            return Self(json!({ "value": edited }));
        }
        if !self.0.is_object() {
            self.0 = json!({});
        }
        let key =
            if self.0["value"].is_object() && self.0["members"].is_null() { "value" } else { "members" };
        write_changes(&mut self.0[key], shown, edited);
        self
    }

    /// The words that it gives in its own text.
    fn listed_words(&self, ty: &Type) -> Option<Vec<u32>> {
        let raw = |scalar: Scalar| {
            self.0[scalar.name()]
                .as_array()?
                .iter()
                .map(|number| Some(scalar_bits(scalar, number).ok()? as u32))
                .collect()
        };
        LISTS.into_iter().find_map(raw).or_else(|| json::encode(ty, self.0.get("value")?).ok())
    }

    /// The elements of a runtime-sized buffer.
    pub fn length(&self, ty: &Type) -> Option<u64> {
        if let Some(length) = self.0["length"].as_u64() {
            return Some(length);
        }
        let (start, _, stride) = ty.runtime_array()?;
        let bytes = self.listed_words(ty).map(|words| words.len() as u64 * 4).or(self.0["bytes"].as_u64())?;
        Some(bytes.saturating_sub(start.into()) / u64::from(stride))
    }

    pub fn texture_size(&self) -> Json {
        self.0["texture"].get("size").map_or(Json::Null, three_sides)
    }

    /// A name for data of the user's own: its file, or "as listed".
    pub fn own_data(&self) -> Option<&str> {
        let is_listed =
            self.0.get("value").is_some() || LISTS.iter().any(|list| self.0.get(list.name()).is_some());
        match file_name(&self.0) {
            Some(name) => Some(name),
            None if is_listed => Some("as listed"),
            None => None,
        }
    }

    pub fn fill(&self) -> &str {
        self.0["fill"].as_str().unwrap_or(Self::FILLS[0])
    }

    /// A filled buffer in its place. `length` is `None` for a type of fixed size.
    pub fn filled_buffer(&self, length: Option<Json>, fill: Json) -> Self {
        self.filled(length.map(|length| ("length", length)), fill)
    }

    /// A filled texture in its place, of the same format.
    pub fn filled_texture(&self, size: Json, fill: Json) -> Self {
        let mut texture = self.0["texture"].as_object().cloned().unwrap_or_default();
        texture.insert("size".into(), size);
        self.filled(Some(("texture", texture.into())), fill)
    }

    fn filled(&self, size: Option<(&str, Json)>, fill: Json) -> Self {
        let seed = self.0.get("seed").map(|seed| ("seed", seed.clone()));
        Self(size.into_iter().chain([("fill", fill)]).chain(seed).collect())
    }

    /// A sampler's `filter` or `address`.
    pub fn sampler(&self, key: &str) -> Option<&Json> {
        self.0["sampler"].get(key)
    }

    pub fn with_sampler(&self, key: &str, value: Json) -> Self {
        let mut sampler = self.0["sampler"].as_object().cloned().unwrap_or_default();
        sampler.insert(key.into(), value);
        Self(json!({ "sampler": sampler }))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DispatchEntry(pub(super) Json);

impl DispatchEntry {
    pub fn of(entry_point: Option<&str>) -> Self {
        Self(json!({ "entry": entry_point }))
    }

    pub fn entry_point(&self) -> Option<Json> {
        self.0.get("entry").cloned()
    }

    /// Along x, y and z.
    pub fn workgroups(&self) -> Option<Json> {
        self.0.get("workgroups").map(three_sides)
    }

    pub fn repeat(&self) -> Option<Json> {
        self.0.get("repeat").cloned()
    }

    pub fn set_entry_point(&mut self, name: Json) {
        self.put("entry", Some(name));
    }

    /// A dispatch with workgroups of its own is no longer indirect.
    pub fn set_workgroups(&mut self, sides: Json) {
        self.put("indirect", None);
        self.put("workgroups", Some(sides));
    }

    pub fn set_repeat(&mut self, times: Json) {
        self.put("repeat", Some(times));
    }

    fn put(&mut self, key: &str, value: Option<Json>) {
        if let Json::Object(members) = &mut self.0 {
            super::put(members, key, value);
        }
    }

    /// The file that it runs, unless that is the main one.
    pub fn module(&self) -> Option<&str> {
        self.0["module"].as_str()
    }

    /// A copy, a clear or an upload, and no dispatch.
    pub fn is_transfer(&self) -> bool {
        ["copy", "clear", "write"].iter().any(|key| !self.0[key].is_null())
    }

    /// Each variable that it binds to something of another name, with that name. A copy's two sides stand so for
    /// each other.
    pub fn binds(&self) -> impl Iterator<Item = (&str, &str)> {
        let binds = self.0["bind"].as_object().into_iter().flatten();
        let sides = buffer_name(&self.0["copy"]["from"]).zip(buffer_name(&self.0["copy"]["to"]));
        binds
            .filter_map(|(variable, target)| Some((variable.as_str(), buffer_name(target)?)))
            .chain(sides.into_iter().flat_map(|(from, to)| [(from, to), (to, from)]))
    }

    /// What a form has no control for, with code in backticks: "`scan.wgsl`, `BIT` = 4, `keys` is `a`".
    pub fn details(&self) -> String {
        let members = |key: &str| self.0[key].as_object().into_iter().flatten();
        let copy = &self.0["copy"];
        let mut parts = Vec::from_iter(self.module().map(|module| format!("`{module}`")));
        parts.extend(
            members("defines").chain(members("overrides")).map(|(name, value)| format!("`{name}` = {value}")),
        );
        parts.extend(
            members("bind").map(|(variable, target)| format!("`{variable}` is {}", describe_place(target))),
        );
        if !copy.is_null() {
            let size = copy.get("size").map_or(String::new(), |size| format!("{size} bytes of "));
            parts.push(format!(
                "copy {size}{} to {}",
                describe_place(&copy["from"]),
                describe_place(&copy["to"])
            ));
        }
        for key in ["clear", "write"].into_iter().filter(|key| !self.0[key].is_null()) {
            parts.push(format!("{key} {}", describe_place(&self.0[key])));
        }
        parts.join(", ")
    }
}

fn buffer_name(place: &Json) -> Option<&str> {
    place.as_str().or(place["buffer"].as_str())
}

fn describe_place(place: &Json) -> String {
    let mut words = format!("`{}`", buffer_name(place).unwrap_or("?"));
    for (key, before, after) in
        [("offset", " from byte ", ""), ("size", " for ", " bytes"), ("level", " at level ", "")]
    {
        if let Some(number) = place.get(key) {
            words += &format!("{before}{number}{after}");
        }
    }
    words
}

/// Writes into `target` the members in which `edited` differs from `shown`, at any depth.
fn write_changes(target: &mut Json, shown: &Json, edited: Json) {
    let Json::Object(members) = edited else {
        *target = edited;
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, member) in members {
        if member != shown[&name] {
            write_changes(&mut target[&name], &shown[&name], member);
        }
    }
}

/// A number, or a list of up to three, as exactly three.
fn three_sides(given: &Json) -> Json {
    let side = |axis: usize| if given.is_number() && axis == 0 { Some(given) } else { given.get(axis) };
    (0..3).map(|axis| side(axis).cloned().unwrap_or(1.into())).collect()
}
