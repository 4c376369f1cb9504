//! Measuring one workload of the suite: each of its versions at one size, and its CPU version.

use std::hint::black_box;

use serde_json::json;
use warpscope_base::limits::Target;
use warpscope_base::source::{DataFile, Project};
use warpscope_base::words::suggest;
use warpscope_protocol::bench::{MeasureWorkload, Results, Timing, Workloads};
use warpscope_protocol::run::Device;
use warpscope_protocol::{Failure, Progress};
use warpscope_suite::{HAND_WRITTEN_WGSL, Input, WORKLOADS, Workload};

use super::sampling::{self, MOST_SAMPLES, SAMPLING_MS};
use super::subject::{Mode, Recipe, Subject};
use crate::{Answer, Service};

/// A larger size is tried only if one repetition of all versions should take less than this.
const REPETITION_MS: f64 = 200.0;
/// A coarse timer gives zero for a small size, from which any size would seem quick.
const SHORTEST_MS: f64 = 0.01;
/// A batch of the CPU version doubles until it takes this long.
const CPU_SAMPLE_MS: f64 = 5.0;
const FEWEST_CPU_SAMPLES: usize = 3;

// The two workloads that measure Warpscope itself.
const LAUNCHES: &str = "launches";
const OVERHEAD: &str = "overhead";

impl Answer for Workloads {
    async fn answer(self, _: &mut Service) -> Result<Vec<String>, Failure> {
        Ok(WORKLOADS.iter().map(|workload| workload.name.into()).collect())
    }
}

impl Answer for MeasureWorkload {
    async fn answer(self, service: &mut Service) -> Result<Results, Failure> {
        let workload = find_workload(&self.name)?;
        // A submit costs the simulator nothing.
        if workload.name == LAUNCHES && self.device == Device::Simulator {
            return Ok(Results::default());
        }
        let target = service.gpu.target(self.device).await?;
        let mut n = workload.sizes[0];
        loop {
            let text = format!("Trying {}, {}", workload.name, (workload.describe)(n));
            service.platform.progress(Progress { text, fraction: None });
            let inputs = (workload.inputs)(n);
            let mut subjects = subjects(service, &workload, n, &inputs, self.device).await?;
            let spent_ms = time_once(service, &mut subjects).await?;

            if !self.is_trial {
                if let Some(larger) = larger_size(&workload, n, &inputs, spent_ms, &target) {
                    n = larger;
                    continue;
                }
                sampling::measure(service, &mut subjects).await?;
            }

            let mut timings = Vec::new();
            for subject in subjects {
                let output = subject.session.read_output("output", 0..u32::MAX).await?;
                let is_right = (workload.verify)(n, &inputs, &output);
                timings.push(with_counts(subject.timing, &workload, n, is_right));
            }
            timings.extend(on_cpu(service, &workload, n, inputs).await?);
            return Ok(Results(timings));
        }
    }
}

fn find_workload(name: &str) -> Result<Workload, Failure> {
    WORKLOADS.into_iter().find(|workload| workload.name == name).ok_or_else(|| {
        let advice = suggest(name, WORKLOADS.iter().map(|workload| workload.name));
        Failure::because(format!("the suite has no `{name}`: {advice}"))
    })
}

/// Takes one sample of each version, which is all that a trial reports, and returns their sum.
async fn time_once(service: &mut Service, subjects: &mut [Subject<'_>]) -> Result<f64, Failure> {
    let mut spent_ms = 0.0;
    for subject in subjects {
        let once = subject.sample(service, 1).await?;
        sampling::summarize(&mut subject.timing, vec![once], 1);
        spent_ms += once;
    }
    Ok(spent_ms)
}

/// The largest size that should stay quick and fit a binding, after `n` took so long.
fn larger_size(workload: &Workload, n: u32, inputs: &[Input], spent_ms: f64, target: &Target) -> Option<u32> {
    let (operations, bytes) = (workload.work)(n);
    let largest_input = inputs.iter().map(|(_, words)| words.len() * 4).max().unwrap_or(0) as f64;
    let binding_limit =
        target.limits.max_storage_buffer_binding_size.min(target.limits.max_buffer_size) as f64;
    let fits = |size: u32| {
        let (operations_then, bytes_then) = (workload.work)(size);
        let expected_ms = spent_ms.max(SHORTEST_MS) * (operations_then / operations);
        let expected_input = largest_input * (bytes_then / bytes);
        expected_ms < REPETITION_MS && expected_input <= binding_limit
    };
    workload.sizes.iter().copied().rfind(|&size| size > n && fits(size))
}

async fn subjects<'a>(
    service: &mut Service,
    workload: &Workload,
    n: u32,
    inputs: &'a [Input],
    device: Device,
) -> Result<Vec<Subject<'a>>, Failure> {
    let launch = json!({ "set": { "n": n } }).to_string();
    let script = Project::single(&format!("{}.cs", workload.name), workload.script).with_launch(&launch);
    let mut recipes = Vec::new();
    for (index, &(method, version)) in workload.methods.iter().enumerate() {
        let mode = match (workload.name, index) {
            (LAUNCHES, 0) => Mode::OneSubmit,
            (LAUNCHES, _) => Mode::SubmitEach,
            _ => Mode::Kernels,
        };
        let recipe = Recipe { project: script.clone(), device, inputs, method: Some(method), mode };
        recipes.push((version, recipe));
    }
    if workload.name == OVERHEAD {
        recipes.push(("WGSL", Recipe::whole_program(hand_written(n, inputs), device)));
    }

    let mut subjects = Vec::new();
    for (version, recipe) in recipes {
        let mut subject = Subject::new(service, recipe).await?;
        subject.timing.name = workload.name.into();
        subject.timing.version = version.into();
        subjects.push(subject);
    }
    Ok(subjects)
}

fn hand_written(n: u32, inputs: &[Input]) -> Project {
    let launch = json!({
        "buffers": { "n": { "value": n }, "a": { "file": "a.bin" }, "b": { "file": "b.bin" }, "output": { "length": n * n } },
        "dispatches": [{ "workgroups": [n / 16, n / 16] }],
    });
    let file = |(name, words): &Input| DataFile {
        name: format!("{name}.bin"),
        bytes: bytemuck::cast_slice::<_, u8>(words).into(),
    };
    Project { data: inputs.iter().map(file).collect(), ..Project::single("overhead.wgsl", HAND_WRITTEN_WGSL) }
        .with_launch(&launch.to_string())
}

fn with_counts(timing: Timing, workload: &Workload, n: u32, verified: bool) -> Timing {
    let (operations, bytes) = (workload.work)(n);
    let verification = if verified { "checked in Rust" } else { "the output is wrong" }.into();
    Timing {
        size: (workload.describe)(n),
        formula: workload.formula.into(),
        operations,
        bytes,
        verified,
        verification,
        ..timing
    }
}

async fn on_cpu(
    service: &mut Service,
    workload: &Workload,
    n: u32,
    inputs: Vec<Input>,
) -> Result<Option<Timing>, Failure> {
    let Some(cpu) = workload.cpu else { return Ok(None) };
    let (n, inputs) =
        if n > cpu.largest { (cpu.largest, (workload.inputs)(cpu.largest)) } else { (n, inputs) };
    let verified = (workload.verify)(n, &inputs, &(cpu.run)(n, &inputs));

    let start = service.platform.now();
    let has_time = |service: &Service| service.platform.now() - start < SAMPLING_MS / 2.0;
    let mut batch = 1;
    let mut samples = Vec::new();
    while samples.len() < FEWEST_CPU_SAMPLES || (samples.len() < MOST_SAMPLES && has_time(service)) {
        service.platform.yield_now().await?;
        let began = service.platform.now();
        for _ in 0..batch {
            black_box((cpu.run)(n, black_box(&inputs)));
        }
        let spent_ms = service.platform.now() - began;
        if samples.is_empty() && spent_ms < CPU_SAMPLE_MS {
            batch *= 2;
        } else {
            samples.push(spent_ms / f64::from(batch));
        }
    }

    let adapter = if cfg!(target_family = "wasm") { "one CPU thread, WebAssembly" } else { "one CPU thread" };
    let mut timing = Timing {
        name: workload.name.into(),
        version: "Rust on the CPU".into(),
        adapter: adapter.into(),
        is_cpu: true,
        timer: "clock".into(),
        ..Timing::default()
    };
    sampling::summarize(&mut timing, samples, batch);
    Ok(Some(with_counts(timing, workload, n, verified)))
}
