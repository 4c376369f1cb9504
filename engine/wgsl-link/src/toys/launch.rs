//! The launch that compute.toys would give a shader, filled in around what the user's launch says.

use serde_json::{Map, Value as Json, json};
use warpscope_base::layout::Type;
use warpscope_base::reflection::{Entry, Reflection, ResourceVariable, SlotKind};
use warpscope_base::words;

use super::Passes;
use super::prelude::{SAMPLERS, UNUSED_MEMBER};
use super::settings::{DEFAULT_SCREEN, SCREEN_DEFINES};

/// Of a runtime-sized `#storage`. The site's 128 MiB would leave the debugger no room for checkpoints.
const STORAGE_BYTES: u64 = 32 << 20;
/// A larger screen gets so much for each pixel, up to what the site has.
const STORAGE_BYTES_PER_PIXEL: u64 = 64;
const MOST_STORAGE_BYTES: u64 = 128 << 20;
const PASS_LAYERS: u32 = 4;
const CHANNEL_SIDE: u32 = 64;
/// The middle of a slider's usual range.
const CUSTOM_VALUE: f64 = 0.5;

/// Each of the prelude's inputs, and what it is given while the shader plays.
const INPUTS: [(&str, &str); 10] = [
    ("time.elapsed", "time"),
    ("time.delta", "delta"),
    ("time.frame", "frame"),
    ("mouse.pos", "drag"),
    ("mouse.zoom", "zoom"),
    ("mouse.click", "button"),
    ("mouse.start", "drag_start"),
    ("mouse.delta", "drag_delta"),
    ("dispatch.id", "repetition"),
    ("_keyboard", "keys"),
];

/// The keys of a launch's entry that give contents.
const CONTENTS: [&str; 8] = ["u32", "i32", "f32", "value", "bytes", "length", "file", "fill"];

impl Passes {
    /// Adds to a launch all that it leaves out and the site would give, and says what was taken for granted. A part
    /// that is ill-formed stays as it is, for the launch's reader to refuse.
    pub fn complete(&self, launch: &mut Json, module: &Reflection) -> Vec<String> {
        let mut completion = Completion { passes: self, module, notes: self.notes.clone() };
        let has_screen_size = !launch["buffers"]["screen"]["texture"]["size"].is_null();
        if !has_screen_size && self.screen == DEFAULT_SCREEN {
            let [width, height] = self.screen;
            let [width_name, height_name] = SCREEN_DEFINES;
            completion.notes.push(format!(
                "`screen` has no size: took {width} × {height}. Give its texture one, or define `{width_name}` and `{height_name}`."
            ));
        }

        if let Some(buffers) = section(launch, "buffers") {
            for variable in &module.resources {
                completion.resource(variable, buffers.entry(&variable.name).or_insert(json!({})));
            }
            // The site has them all, whichever the shader uses.
            let is_absent = |name: &str| PRELUDE.contains(&name) && find(module, name).is_none();
            buffers.retain(|name, _| !is_absent(name));
        }
        if let Some(sliders) = section(launch, "sliders") {
            let read = find(module, "custom").map(members).unwrap_or_default();
            sliders
                .retain(|path, _| path.strip_prefix("custom.").is_none_or(|member| read.contains(&member)));
        }
        let implied = json!({
            "dispatches": completion.dispatches(),
            "play": completion.inputs(),
            "sliders": completion.sliders(&launch["buffers"]["custom"]),
        });
        fill_in(launch, implied);
        completion.notes
    }
}

const PRELUDE: [&str; 8] =
    ["screen", "custom", "time", "mouse", "pass_in", "pass_out", "channel0", "channel1"];

struct Completion<'a> {
    passes: &'a Passes,
    module: &'a Reflection,
    notes: Vec<String>,
}

impl Completion<'_> {
    fn resource(&mut self, variable: &ResourceVariable, entry: &mut Json) {
        let [width, height] = self.passes.screen;
        let has_contents = CONTENTS.iter().any(|key| entry.get(key).is_some());
        let implied = match variable.name.as_str() {
            "screen" => json!({ "texture": { "size": [width, height] } }),
            "pass_in" | "pass_out" => {
                json!({ "texture": { "size": [width, height, PASS_LAYERS], "format": self.passes.pass_format } })
            }
            name @ ("channel0" | "channel1") => self.channel(name, entry, has_contents),
            name if SAMPLERS.contains(&name) => sampler(name),
            "custom" => return self.custom(variable, entry, has_contents),
            _ if has_contents && entry.get("value").is_none() => return,
            "time" => json!({ "value": { "elapsed": 0, "delta": 1.0 / 60.0, "frame": 0 } }),
            "mouse" => {
                let middle = [width / 2, height / 2];
                json!({ "value": { "pos": middle, "zoom": 1, "click": 0, "start": [0, 0], "delta": [0, 0] } })
            }
            _ if has_contents => return,
            "data" if !self.passes.data.is_empty() => json!({ "value": self.passes.data }),
            name if variable.ty.as_ref().is_some_and(|ty| ty.runtime_array().is_some()) => self.storage(name),
            _ => json!({ "fill": "zero" }),
        };
        fill_in(entry, implied);
    }

    fn channel(&mut self, name: &str, entry: &Json, has_contents: bool) -> Json {
        let mut implied = json!({ "texture": { "format": "rgba8unorm-srgb", "levels": "all" } });
        if entry.get("file").is_none() {
            implied["texture"]["size"] = json!([CHANNEL_SIDE, CHANNEL_SIDE]);
        }
        if !has_contents {
            implied["fill"] = json!("index");
            self.notes.push(format!("`{name}` has no picture: took a ramp. Give it a `file`."));
        }
        implied
    }

    fn storage(&mut self, name: &str) -> Json {
        let [width, height] = self.passes.screen.map(u64::from);
        let bytes = (width * height).saturating_mul(STORAGE_BYTES_PER_PIXEL);
        let bytes = bytes.clamp(STORAGE_BYTES, MOST_STORAGE_BYTES);
        let [taken, on_site] = [bytes, MOST_STORAGE_BYTES].map(words::bytes);
        self.notes.push(format!("`{name}` has no size: took {taken}, where compute.toys has {on_site}."));
        json!({ "bytes": bytes })
    }

    fn custom(&mut self, variable: &ResourceVariable, entry: &mut Json, has_contents: bool) {
        let members = members(variable);
        for key in ["value", "members"] {
            if let Some(Json::Object(given)) = entry.get_mut(key) {
                let unread = given.keys().filter(|name| !members.contains(&name.as_str()));
                self.notes.extend(
                    unread.map(|name| format!("`custom.{name}` is given, and the shader does not read it.")),
                );
                given.retain(|name, _| members.contains(&name.as_str()));
            }
        }
        if has_contents && entry.get("value").is_none() {
            return;
        }

        let is_left_out =
            |name: &&&str| entry["value"][**name].is_null() && entry["members"][**name].is_null();
        let left_out = members.iter().filter(is_left_out).filter(|name| **name != UNUSED_MEMBER);
        let left_out: Vec<String> = left_out.map(|name| format!("`{name}`")).collect();
        if !left_out.is_empty() {
            self.notes
                .push(format!("`custom` has no value for {}: took {CUSTOM_VALUE}.", words::list(&left_out)));
        }
        let value: Json = members.iter().map(|name| (*name, CUSTOM_VALUE)).collect();
        fill_in(entry, json!({ "value": value }));
    }

    /// From 0 to 1, and further where the launch's value lies outside.
    fn sliders(&self, custom: &Json) -> Json {
        let slider = |name: &str| {
            let value = custom["members"][name].as_f64().or(custom["value"][name].as_f64()).unwrap_or(0.0);
            let mut end = 1.0;
            while end < value.abs() {
                end *= 10.0;
            }
            (format!("custom.{name}"), json!([if value < 0.0 { -end } else { 0.0 }, end]))
        };
        let members = find(self.module, "custom").map(members).unwrap_or_default();
        members.into_iter().filter(|name| *name != UNUSED_MEMBER).map(slider).collect()
    }

    fn inputs(&self) -> Json {
        let is_declared = |(path, _): &(&str, &str)| {
            path.split('.').next().is_some_and(|variable| find(self.module, variable).is_some())
        };
        INPUTS.into_iter().filter(is_declared).collect()
    }

    /// Every entry point in order. What one stores to `pass_out`, the next dispatch reads from `pass_in`.
    fn dispatches(&self) -> Json {
        let has_passes = find(self.module, "pass_in").is_some();
        self.module.entries.iter().map(|entry| self.dispatch(entry, has_passes)).collect()
    }

    fn dispatch(&self, entry: &Entry, has_passes: bool) -> Json {
        let covering = |axis: usize| self.passes.screen[axis].div_ceil(entry.group_size[axis].max(1));
        let workgroups = self.passes.workgroups.get(&entry.name).copied();
        let workgroups = workgroups.unwrap_or([covering(0), covering(1), 1]);
        let mut dispatch = json!({ "entry": entry.name, "workgroups": workgroups });
        match self.passes.dispatch_counts.get(&entry.name) {
            None | Some(1) => {}
            Some(0) => dispatch["once"] = json!(true),
            Some(count) => dispatch["repeat"] = json!(count),
        }
        let is_pass_out =
            |index: &usize| self.module.resources.get(*index).is_some_and(|used| used.name == "pass_out");
        if has_passes && entry.uses.iter().any(is_pass_out) {
            dispatch["then"] = json!({ "copy": { "from": "pass_out", "to": "pass_in" } });
        }
        dispatch
    }
}

fn find<'a>(module: &'a Reflection, name: &str) -> Option<&'a ResourceVariable> {
    module.resources.iter().find(|variable| variable.name == name)
}

fn members(variable: &ResourceVariable) -> Vec<&str> {
    match (&variable.ty, variable.slot.kind) {
        (Some(Type::Struct(structure)), SlotKind::Uniform) => {
            structure.members.iter().map(|member| member.name.as_str()).collect()
        }
        _ => Vec::new(),
    }
}

fn sampler(name: &str) -> Json {
    let filter = |is_linear| if is_linear { "linear" } else { "nearest" };
    json!({ "sampler": {
        "filter": filter(!name.starts_with("nearest")),
        "mipmapFilter": filter(name.starts_with("trilinear")),
        "address": if name.ends_with("_repeat") { "repeat" } else { "clamp-to-edge" },
    } })
}

/// An object under a key of the launch, made if it is missing. `None` if something else stands there.
fn section<'a>(launch: &'a mut Json, key: &str) -> Option<&'a mut Map<String, Json>> {
    launch.as_object_mut()?.entry(key).or_insert(json!({})).as_object_mut()
}

/// Gives `given` the members of `implied` that it lacks, at any depth of `implied`.
fn fill_in(given: &mut Json, implied: Json) {
    match (given, implied) {
        (Json::Object(given), Json::Object(implied)) => {
            for (key, member) in implied {
                fill_in(given.entry(key).or_insert(Json::Null), member);
            }
        }
        (given @ Json::Null, implied) => *given = implied,
        _ => {}
    }
}
