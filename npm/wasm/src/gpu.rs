//! A `GPU`: one simulator with its checks, its adapter, and what they have to tell the user.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use warpscope_base::machine::{Order, Schedule};
use warpscope_checks::policy::Policy;
use warpscope_sanitizer::{Sanitizer, Settings};
use warpscope_webgpu::wgc::device::DeviceDescriptor;
use warpscope_webgpu::wgc::instance::{Adapter, Instance};
use warpscope_webgpu::wgt::{Backends, Features, Limits};
use warpscope_webgpu::{LANGUAGE_FEATURES, NoticeKind, Simulator};

use crate::objects::Context;
use crate::queue::DeviceAndQueue;
use crate::reply::{self, Outcome, Reply, TypeError};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    subgroup_size: u32,
    order: ThreadOrder,
    max_steps: Option<u64>,
    check: bool,
    capture: bool,
    allow: Vec<String>,
    deny: Vec<String>,
    notes: bool,
}

/// An `Order`, without the width of its warps. Two have a seed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum ThreadOrder {
    Fastest,
    Warps,
    Shuffled(u64),
    Overlapped(u64),
}

impl Options {
    fn schedule(&self) -> Schedule {
        let warps = Schedule::warps(self.subgroup_size);
        let order = match (&self.order, warps.order) {
            (ThreadOrder::Fastest, _) => Order::Fastest,
            (&ThreadOrder::Shuffled(seed), Order::Warps { lanes }) => Order::Shuffled { lanes, seed },
            (&ThreadOrder::Overlapped(seed), Order::Warps { lanes }) => Order::Overlapped { lanes, seed },
            _ => warps.order,
        };
        Schedule { order, ..warps }
    }
}

pub struct Gpu {
    pub simulator: Simulator,
    instance: Arc<Instance>,
    sanitizer: Option<Sanitizer>,
    has_faulted: Cell<bool>,
    /// Written since the last submit, and so still held in staging buffers.
    pub staged_bytes: Cell<usize>,
}

impl Gpu {
    pub fn new(options: Options) -> Result<Self, String> {
        let settings = Settings {
            policy: Policy::parse(&options.allow, &options.deny)?,
            notes: options.notes,
            capture: options.capture,
        };
        let sanitizer = if options.check { Some(Sanitizer::new(settings)) } else { None };
        let simulator = Simulator::new(warpscope_webgpu::Options {
            schedule: options.schedule(),
            max_steps: options.max_steps,
            watcher: sanitizer.as_ref().map(Sanitizer::watcher),
            ..Default::default()
        });
        let instance = simulator.instance();
        Ok(Self { simulator, instance, sanitizer, has_faulted: Cell::new(false), staged_bytes: Cell::new(0) })
    }

    /// Each gives one device.
    fn new_adapter(&self) -> Result<Arc<Adapter>, TypeError> {
        let adapter = self.instance.request_adapter(&Default::default(), Backends::all());
        adapter.map_err(|error| TypeError(error.to_string()))
    }

    pub fn take_news(&self, reply: &mut Reply) {
        if let Some(sanitizer) = &self.sanitizer {
            let news = sanitizer.take_new();
            reply.output += &news.text;
            reply.projects.extend(news.projects.into_iter().map(|project| (project.file_name, project.json)));
        }
        for notice in self.simulator.take_notices() {
            reply.output += &format!("{}\n", notice.text.trim_end());
            if notice.kind == NoticeKind::Fault {
                self.has_faulted.set(true);
                reply.lost = Some(notice.text);
            }
        }
    }

    fn results(&self) -> Value {
        let Some(sanitizer) = &self.sanitizer else {
            return Value::Null;
        };
        json!({
            "findings": sanitizer.to_json()["findings"],
            "hasFailed": self.has_faulted.get() || sanitizer.has_failed(),
            "summary": sanitizer.summary(),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    Capabilities {},
    LanguageFeatures {},
    Results {},
    /// Limits that are not asked for have their defaults.
    RequestDevice {
        label: String,
        features: Vec<String>,
        limits: Box<Limits>,
    },
}

impl Call {
    pub fn run(self, context: &Context) -> Outcome {
        let gpu = &context.gpu;
        match self {
            Self::Capabilities {} => {
                let adapter = gpu.new_adapter()?;
                // wgpu takes subgroups for a native feature, and hides it from a browser's adapter.
                Ok(capabilities(adapter.features() | Features::SUBGROUP, &adapter.limits()))
            }
            Self::LanguageFeatures {} => Ok(json!(LANGUAGE_FEATURES)),
            Self::Results {} => Ok(gpu.results()),
            Self::RequestDevice { label, features, limits } => {
                request_device(context, label, &features, *limits)
            }
        }
    }
}

fn request_device(context: &Context, label: String, features: &[String], mut limits: Limits) -> Outcome {
    let gpu = &context.gpu;
    let adapter = gpu.new_adapter()?;
    // WebGPU has no such limit, so it must not be the one that refuses a layout.
    limits.max_buffers_and_acceleration_structures_per_shader_stage =
        adapter.limits().max_buffers_and_acceleration_structures_per_shader_stage;
    let mut required_features = Features::empty();
    for name in features {
        required_features |=
            name.parse::<Features>().map_err(|()| TypeError(format!("no feature is \"{name}\"")))?;
    }
    let descriptor = DeviceDescriptor {
        label: Some(label.into()),
        required_features,
        required_limits: Limits::defaults().or_better_values_from(&limits),
        ..Default::default()
    };
    let (device, queue) =
        gpu.simulator.request_device(&adapter, &descriptor).map_err(|error| TypeError(error.to_string()))?;
    reply::listen_to(&device);
    let capabilities = capabilities(*device.features(), device.limits());
    context.create(Rc::new(DeviceAndQueue { device, queue }))?;
    Ok(capabilities)
}

fn capabilities(features: Features, limits: &Limits) -> Value {
    let names: Vec<&str> = features.iter().filter_map(|feature| feature.as_str()).collect();
    json!({ "features": names, "limits": limits })
}
