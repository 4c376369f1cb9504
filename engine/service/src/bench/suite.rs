//! Measuring one workload of the suite: each of its versions at one size, and its CPU version.

use serde_json::json;
use warpscope_base::limits::Target;
use warpscope_base::source::{DataFile, Project};
use warpscope_base::words::suggest;
use warpscope_protocol::bench::{MeasureWorkload, Results, Timing, Workloads};
use warpscope_protocol::run::Device;
use warpscope_protocol::{Failure, Progress};
use warpscope_suite::{HAND_WRITTEN_WGSL, Input, WORKLOADS, Workload};

use super::sampling::{self, SAMPLES, SAMPLING_MS};
use super::subject::{Mode, Recipe, Subject};
use crate::{Answer, Service};

/// A larger size is tried only if one repetition of all versions should take less than this.
const REPETITION_MS: f64 = 200.0;

impl Answer for Workloads {
    async fn answer(self, _: &mut Service) -> Result<Vec<String>, Failure> {
        Ok(WORKLOADS.iter().map(|it| it.name.into()).collect())
    }
}

impl Answer for MeasureWorkload {
    async fn answer(self, service: &mut Service) -> Result<Results, Failure> {
        let workloads = WORKLOADS;
        let Some(workload) = workloads.iter().find(|it| it.name == self.name) else {
            let advice = suggest(&self.name, workloads.iter().map(|it| it.name));
            return Err(Failure::because(format!("the suite has no `{}`: {advice}", self.name)));
        };
        if workload.name == "launches" && self.device == Device::Simulator {
            return Ok(Results::default());
        }
        let target = service.gpu.target(self.device).await?;
        let mut n = workload.sizes[0];
        loop {
            service.platform.progress(Progress {
                text: format!("Trying {}, {}", workload.name, (workload.describe)(n)),
                fraction: None,
            });
            let inputs = (workload.inputs)(n);
            let mut subjects = subjects(service, workload, n, &inputs, self.device).await?;
            let mut spent = 0.0;
            for subject in &mut subjects {
                let once = subject.sample(service, 1).await?;
                sampling::summarize(&mut subject.timing, vec![once], 1);
                spent += once;
            }
            if let Some(larger) = larger(workload, (n, &inputs), spent, &target).filter(|_| !self.is_trial) {
                n = larger;
                continue;
            }
            if !self.is_trial {
                sampling::measure(service, &mut subjects).await?;
            }
            let mut timings = Vec::new();
            for subject in subjects {
                let output = subject.session.read_output("output", 0..u32::MAX).await?;
                timings.push(counted(subject.timing, workload, n, (workload.verify)(n, &inputs, &output)));
            }
            timings.extend(on_cpu(service, workload, n, inputs).await?);
            return Ok(Results(timings));
        }
    }
}

/// The largest size that should stay quick and fit a binding, after `n` took so long.
fn larger(workload: &Workload, (n, inputs): (u32, &[Input]), spent_ms: f64, target: &Target) -> Option<u32> {
    let growth = |size| {
        ((workload.work)(size).0 / (workload.work)(n).0, (workload.work)(size).1 / (workload.work)(n).1)
    };
    let bytes = inputs.iter().map(|(_, words)| words.len() * 4).max().unwrap_or(0) as f64;
    let most = target.limits.max_storage_buffer_binding_size.min(target.limits.max_buffer_size) as f64;
    let fits = |size: &&u32| {
        spent_ms.max(0.01) * growth(**size).0 < REPETITION_MS && bytes * growth(**size).1 <= most
    };
    workload.sizes.iter().filter(|size| **size > n).rfind(fits).copied()
}

async fn subjects<'a>(
    service: &mut Service,
    workload: &Workload,
    n: u32,
    inputs: &'a [Input],
    device: Device,
) -> Result<Vec<Subject<'a>>, Failure> {
    let script = Project::single(&format!("{}.cs", workload.name), workload.script)
        .with_launch(&json!({ "set": { "n": n } }).to_string());
    let mut recipes = Vec::new();
    for (index, &(method, version)) in workload.methods.iter().enumerate() {
        let mode = if workload.name == "launches" {
            [Mode::OneSubmit, Mode::SubmitEach][index]
        } else {
            Mode::Kernels
        };
        recipes
            .push((version, Recipe { project: script.clone(), device, inputs, method: Some(method), mode }));
    }
    if workload.name == "overhead" {
        recipes.push((
            "WGSL",
            Recipe {
                project: hand_written(n, inputs),
                device,
                inputs: &[],
                method: None,
                mode: Mode::Kernels,
            },
        ));
    }
    let mut subjects = Vec::new();
    for (version, recipe) in recipes {
        let mut subject = Subject::new(service, recipe).await?;
        (subject.timing.name, subject.timing.version) = (workload.name.into(), version.into());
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
        bytes: bytemuck::cast_slice(words).to_vec(),
    };
    Project { data: inputs.iter().map(file).collect(), ..Project::single("overhead.wgsl", HAND_WRITTEN_WGSL) }
        .with_launch(&launch.to_string())
}

fn counted(timing: Timing, workload: &Workload, n: u32, verified: bool) -> Timing {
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
    let (start, mut batch, mut samples) = (service.platform.now(), 1, Vec::new());
    while samples.len() < 3
        || (samples.len() < SAMPLES.end && service.platform.now() - start < SAMPLING_MS / 2.0)
    {
        service.platform.yield_now().await?;
        let began = service.platform.now();
        (0..batch).for_each(|_| drop(std::hint::black_box((cpu.run)(n, std::hint::black_box(&inputs)))));
        match service.platform.now() - began {
            ..5.0 if samples.is_empty() => batch *= 2,
            spent => samples.push(spent / f64::from(batch)),
        }
    }
    let adapter =
        if cfg!(target_family = "wasm") { "one CPU thread, WebAssembly" } else { "one CPU thread" }.into();
    let (name, version) = (workload.name.into(), "Rust on the CPU".into());
    let mut timing =
        Timing { name, version, adapter, is_cpu: true, timer: "clock".into(), ..Timing::default() };
    sampling::summarize(&mut timing, samples, batch);
    Ok(Some(counted(timing, workload, n, verified)))
}
