//! The workload file.

use serde_json::{Map, Value as Json, json};
use warpscope_base::json::describe;
use warpscope_base::words::suggest;

use crate::workload::{Device, Direction, Launch, PRESETS, Preset, Refusal, Work, Workload};

/// `about` and `expect` are what a case file adds.
const WORKLOAD_KEYS: &[&str] = &["device", "queues", "launches", "about", "expect"];
const DEVICE_KEYS: &[&str] = &[
    "preset",
    "sms",
    "blocks_per_sm",
    "threads_per_sm",
    "shared_per_sm",
    "shared_reserved",
    "max_kernels",
    "copy_engines",
    "copy_queues",
    "copy_gb_per_s",
];
const KERNEL_KEYS: &[&str] = &[
    "stream",
    "name",
    "blocks",
    "threads",
    "block_ms",
    "shared_bytes",
    "host_ms",
    "host_waits",
    "after",
    "copy",
];
const COPY_KEYS: &[&str] = &["stream", "name", "copy", "bytes", "host_ms", "host_waits", "after"];

/// A JSON object, and the keys and indices that lead to it.
struct Object<'a> {
    members: &'a Map<String, Json>,
    keys: &'a [&'a str],
}

impl<'a> Object<'a> {
    /// Refuses what is no object, or has a key that is not `known`. `what` names it in messages.
    fn new(json: &'a Json, keys: &'a [&'a str], what: &str, known: &[&str]) -> Result<Self, Refusal> {
        let Some(members) = json.as_object() else {
            return Err(Refusal::at(keys, format!("{what} is an object, not {}", describe(json))));
        };
        let object = Self { members, keys };
        if let Some(key) = members.keys().find(|key| !known.contains(&key.as_str())) {
            let advice = suggest(key, known.iter().copied());
            return Err(object.refuse(key, format!("{what} has no key `{key}`: {advice}")));
        }
        Ok(object)
    }

    fn refuse(&self, key: &str, message: String) -> Refusal {
        Refusal::at(&[self.keys, &[key]].concat(), message)
    }

    /// With no default, the key must be there.
    fn read<T>(
        &self,
        key: &str,
        default: Option<T>,
        needed: &str,
        read: impl Fn(&'a Json) -> Option<T>,
    ) -> Result<T, Refusal> {
        match self.members.get(key) {
            Some(json) => read(json)
                .ok_or_else(|| self.refuse(key, format!("`{key}` needs {needed}, not {}", describe(json)))),
            None => default
                .ok_or_else(|| Refusal::at(self.keys, format!("`{key}` is missing; it needs {needed}"))),
        }
    }

    fn count(&self, key: &str, default: Option<u32>) -> Result<u32, Refusal> {
        self.read(key, default, "a whole number from 0 to 4294967295", whole)
    }

    fn number(&self, key: &str, default: Option<f64>) -> Result<f64, Refusal> {
        self.read(key, default, "a number", Json::as_f64)
    }

    fn flag(&self, key: &str, default: bool) -> Result<bool, Refusal> {
        self.read(key, Some(default), "true or false", Json::as_bool)
    }
}

/// `6e6` counts as one.
fn whole<T: TryFrom<u64>>(json: &Json) -> Option<T> {
    let number = json.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0)?;
    T::try_from(number as u64).ok()
}

impl Preset {
    /// In any letter case.
    pub fn named(name: &str) -> Result<Self, String> {
        let found = PRESETS.into_iter().find(|preset| preset.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            format!("there is no preset `{name}`: {}", suggest(name, PRESETS.map(|preset| preset.name)))
        })
    }
}

/// The device, and how many queues its preset has.
fn read_device(json: &Json) -> Result<(Device, u32), Refusal> {
    // A bare name is short for an object that has only a preset.
    let named = json.as_str().map(|name| json!({"preset": name}));
    let object = Object::new(named.as_ref().unwrap_or(json), &["device"], "a device", DEVICE_KEYS)?;
    let name = object.read("preset", Some("k20"), "a name", Json::as_str)?;
    let Preset { device: base, queues, .. } =
        Preset::named(name).map_err(|message| object.refuse("preset", message))?;
    let device = Device {
        sms: object.count("sms", Some(base.sms))?,
        blocks_per_sm: object.count("blocks_per_sm", Some(base.blocks_per_sm))?,
        threads_per_sm: object.count("threads_per_sm", Some(base.threads_per_sm))?,
        shared_per_sm: object.count("shared_per_sm", Some(base.shared_per_sm))?,
        shared_reserved: object.count("shared_reserved", Some(base.shared_reserved))?,
        max_kernels: object.count("max_kernels", Some(base.max_kernels))?,
        copy_engines: object.count("copy_engines", Some(base.copy_engines))?,
        copy_queues: object.flag("copy_queues", base.copy_queues)?,
        copy_gb_per_s: object.number("copy_gb_per_s", Some(base.copy_gb_per_s))?,
    };
    Ok((device, queues))
}

fn read_launch(index: usize, json: &Json) -> Result<Launch, Refusal> {
    let index = index.to_string();
    let keys = ["launches", &index];
    let is_copy = json.get("copy").is_some();
    let (what, known) = if is_copy { ("a copy", COPY_KEYS) } else { ("a launch", KERNEL_KEYS) };
    let object = Object::new(json, &keys, what, known)?;

    let work = if is_copy { read_copy(&object)? } else { read_kernel(&object)? };
    let default_name = match work {
        Work::Copy { direction, .. } => direction.name(),
        Work::Kernel { .. } => "kernel",
    };
    let indices = |json: &Json| json.as_array()?.iter().map(whole).collect();
    Ok(Launch {
        name: object.read("name", Some(default_name), "a string", Json::as_str)?.into(),
        stream: object.count("stream", Some(0))?,
        work,
        host_ms: object.number("host_ms", Some(0.0))?,
        host_waits: object.flag("host_waits", false)?,
        after: object.read("after", Some(Vec::new()), "a list of earlier launches' numbers", indices)?,
    })
}

fn read_copy(object: &Object) -> Result<Work, Refusal> {
    let direction = |json: &Json| {
        [Direction::Upload, Direction::Download].into_iter().find(|direction| json == direction.name())
    };
    Ok(Work::Copy {
        direction: object.read("copy", None, "\"upload\" or \"download\"", direction)?,
        bytes: object.read("bytes", None, "a whole number", whole)?,
    })
}

fn read_kernel(object: &Object) -> Result<Work, Refusal> {
    Ok(Work::Kernel {
        blocks: object.count("blocks", None)?,
        threads: object.count("threads", None)?,
        shared_bytes: object.count("shared_bytes", Some(0))?,
        block_ms: object.number("block_ms", None)?,
    })
}

fn launch_json(launch: &Launch) -> Json {
    let mut json = json!({"stream": launch.stream, "name": launch.name});
    match launch.work {
        Work::Copy { direction, bytes } => {
            json["copy"] = json!(direction.name());
            json["bytes"] = json!(bytes);
        }
        Work::Kernel { blocks, threads, shared_bytes, block_ms } => {
            json["blocks"] = json!(blocks);
            json["threads"] = json!(threads);
            json["shared_bytes"] = json!(shared_bytes);
            json["block_ms"] = json!(block_ms);
        }
    }

    if launch.host_ms > 0.0 {
        json["host_ms"] = json!(launch.host_ms);
    }
    if launch.host_waits {
        json["host_waits"] = json!(true);
    }
    if !launch.after.is_empty() {
        json["after"] = json!(launch.after);
    }
    json
}

impl Workload {
    /// Reads its form. Whether it is possible is for [`Workload::check`].
    pub fn from_json(json: &Json) -> Result<Self, Refusal> {
        let object = Object::new(json, &[], "a workload", WORKLOAD_KEYS)?;
        let (device, queues) = read_device(json.get("device").unwrap_or(&json!({})))?;
        let launches = object.read("launches", None, "a list", Json::as_array)?;
        Ok(Self {
            device,
            queues: object.count("queues", Some(queues))?,
            launches: launches
                .iter()
                .enumerate()
                .map(|(index, json)| read_launch(index, json))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Its file, a launch a line.
    pub fn to_file(&self) -> String {
        let line = |launch: &Launch| format!("\n    {}", launch_json(launch));
        let launches = self.launches.iter().map(line).collect::<Vec<_>>().join(",");
        format!(
            "{{\n  \"device\": {},\n  \"queues\": {},\n  \"launches\": [{launches}\n  ]\n}}\n",
            json!(self.device),
            self.queues
        )
    }
}
