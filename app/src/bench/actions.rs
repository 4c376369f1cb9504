//! The dialog's state, and the questions that each of its modes asks.

use std::collections::BTreeSet;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::Project;
use warpscope_data::number;
use warpscope_launch::recording::Change;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{
    Case, GROUP_SIZE, Measure, MeasureWorkload, ROOF_WORKLOADS, Results, Work, Workloads,
};

use crate::engine;
use crate::run::{self, Claim, errand};
use crate::state::{Status, Tone, app};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Program,
    Sweep,
    Compare,
    Suite,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Program, Self::Sweep, Self::Compare, Self::Suite];

    pub fn title(self) -> &'static str {
        match self {
            Self::Program => "This program",
            Self::Sweep => "Sweep",
            Self::Compare => "Two versions",
            Self::Suite => "Device suite",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Program => {
                "Times this program's kernels after a warm-up, apart from compiling and transfers, and verifies its output."
            }
            Self::Sweep => {
                "Times this program once for each value of a field or of the group size, and plots the times."
            }
            Self::Compare => "Times two versions in turns, so that both meet the same conditions.",
            Self::Suite => {
                "Measures this device's peak arithmetic and bandwidth, then the standard library against them. All of it takes up to a minute."
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Bench {
    pub mode: RwSignal<Mode>,
    pub is_busy: RwSignal<bool>,
    pub problem: RwSignal<Option<String>>,
    pub parameter: RwSignal<String>,
    pub values: RwSignal<String>,
    pub baseline: RwSignal<Option<Arc<Project>>>,
    /// The outputs in which two versions must agree, as typed.
    pub compared: RwSignal<String>,
    /// Those of the suite that the user has unticked.
    pub left_out: RwSignal<BTreeSet<String>>,
    /// Of one run of this program, as typed.
    pub operations: RwSignal<String>,
    pub bytes: RwSignal<String>,
    /// By mode.
    results: RwSignal<[Results; 4]>,
    /// What each is true of. The suite is true of any project.
    claims: RwSignal<[Option<Claim>; 4]>,
    /// The questions answered so far, and how many there are.
    questions: RwSignal<(usize, usize)>,
}

impl Bench {
    pub fn new() -> Self {
        Self {
            mode: RwSignal::new(Mode::Program),
            is_busy: RwSignal::default(),
            problem: RwSignal::default(),
            parameter: RwSignal::new(GROUP_SIZE.into()),
            values: RwSignal::new("16 32 64 128 256".into()),
            baseline: RwSignal::default(),
            compared: RwSignal::default(),
            left_out: RwSignal::default(),
            operations: RwSignal::default(),
            bytes: RwSignal::default(),
            results: RwSignal::default(),
            claims: RwSignal::default(),
            questions: RwSignal::new((0, 1)),
        }
    }

    pub fn results(self) -> Results {
        self.results.read()[self.mode.get() as usize].clone()
    }

    /// What has changed since these results were measured.
    pub fn change(self) -> Option<Change> {
        run::state().change_since(self.claims.get()[self.mode.get() as usize]?)
    }

    pub fn progress(self, within: Option<f64>) -> f64 {
        let (done, count) = self.questions.get();
        (done as f64 + within.unwrap_or(0.0)) / count as f64
    }

    pub fn start(self) {
        let mode = self.mode.get_untracked();
        self.results.write()[mode as usize] = Results::default();
        let claim = match mode {
            Mode::Suite => None,
            _ => Some(Claim::Start(run::intend(|controller| controller.now().start))),
        };
        self.claims.write()[mode as usize] = claim;
        self.problem.set(None);
        self.questions.set((0, 1));
        self.is_busy.set(true);
        app().trusted.set(true);
        spawn_local(async move {
            match self.measure(mode).await {
                Ok(()) => announce_done(claim),
                Err(failure) => self.show_failure(&failure),
            }
            self.is_busy.set(false);
        });
    }

    /// The dialog covers the status line, so it repeats what that says.
    fn show_failure(self, failure: &Failure) {
        app().say_failure(failure);
        if *failure != Failure::Cancelled {
            self.problem.set(Some(app().status.get_untracked().text));
        }
    }

    /// Asks one question at a time, so that results appear as they come.
    async fn measure(self, mode: Mode) -> Result<(), Failure> {
        let device = untrack(|| run::state().device());
        let rounds = untrack(|| self.rounds(mode))?;
        let work = if mode == Mode::Program { untrack(|| self.work())? } else { None };
        let workloads = self.workloads(mode, work.is_some()).await?;
        let round_count = rounds.len();
        let count = round_count + workloads.len();
        if count == 0 {
            return Err(Failure::because("tick a workload to measure"));
        }

        let add = |results: Results| self.results.write()[mode as usize].0.extend(results.0);
        let compared: Vec<String> = words(&self.compared.read_untracked()).map(String::from).collect();
        for (index, cases) in rounds.into_iter().enumerate() {
            self.questions.set((index, count));
            add(errand("Measuring", Measure { cases, device, compared: compared.clone(), work }).await?);
        }
        for (index, name) in workloads.into_iter().enumerate() {
            self.questions.set((round_count + index, count));
            add(errand("Measuring", MeasureWorkload { name, device, is_trial: false }).await?);
        }
        Ok(())
    }

    /// The versions of the user's program to time. Those of one round are interleaved, and must give the same outputs.
    fn rounds(self, mode: Mode) -> Result<Vec<Vec<Case>>, Failure> {
        let project = app().project_to_run.get();
        let file_name = project.files.first().map_or("", |file| &file.name);
        let case = |name: &str, project: &Project, setting| Case {
            name: name.into(),
            project: project.clone(),
            setting,
        };
        Ok(match mode {
            Mode::Program => vec![vec![case(file_name, &project, None)]],
            Mode::Compare => {
                let kept =
                    self.baseline.get().ok_or_else(|| Failure::because("keep a version as A first"))?;
                vec![vec![case("A (kept)", &kept, None), case("B (now)", &project, None)]]
            }
            Mode::Sweep => {
                let round = |value| vec![case(file_name, &project, Some((self.parameter.get(), value)))];
                values(&self.values.get())?.into_iter().map(round).collect()
            }
            Mode::Suite => Vec::new(),
        })
    }

    /// The suite's workloads to time. A program's place on the roofline needs the two that measure the roof.
    async fn workloads(self, mode: Mode, needs_roof: bool) -> Result<Vec<String>, Failure> {
        if mode == Mode::Suite {
            let mut workloads = engine::ask(Workloads).await?;
            workloads.retain(|name| !self.left_out.read_untracked().contains(name));
            return Ok(workloads);
        }
        Ok(if needs_roof { ROOF_WORKLOADS.map(String::from).into() } else { Vec::new() })
    }

    /// `None` unless the user has counted the operations.
    fn work(self) -> Result<Option<Work>, Failure> {
        let amount = |text: String| match text.trim() {
            "" => Ok(None),
            typed => number::parse_positive(typed).map(Some).map_err(Failure::because),
        };
        let bytes = amount(self.bytes.get())?;
        Ok(amount(self.operations.get())?.map(|operations| Work { operations, bytes }))
    }
}

fn announce_done(claim: Option<Claim>) {
    let done = Status::new(Tone::Good, "Benchmark done");
    app().show_status(match claim {
        Some(claim) => done.as_verdict(claim, "measured"),
        None => done,
    });
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', ';']).filter(|word| !word.is_empty())
}

fn values(text: &str) -> Result<Vec<f64>, Failure> {
    let number = |word: &str| match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err(Failure::because(format!("`{word}` is not a number; list the values like `0.5 1 2e3`"))),
    };
    let values: Vec<f64> = words(text).map(number).collect::<Result<_, _>>()?;
    if values.is_empty() { Err(Failure::because("list the values to try")) } else { Ok(values) }
}
