//! One answer on one input: checked, counted, and held against what the model gives.

use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind, Moment, Severity};
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::limits::Target;
use warpscope_base::source::{Language, Project, SourceFile, Span};
use warpscope_base::words::count;
use warpscope_checks::allow;
use warpscope_checks::load::Load;
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Exercise, Expected, Flaw, Score, Settings, Sharing};
use warpscope_protocol::run::Ending;

use crate::Service;
use crate::check::{Options, check};

/// For each input. An answer that never ends costs a class a second or so.
const MAX_STEPS: u64 = 10_000_000;
/// Accesses by which a thread may exceed its budget, so that a budget of three is no trap.
const THREAD_SLACK: u64 = 4;
/// What the CPU may do beyond twice the model's, for settings and a few lines of print.
const SPARE_CPU_STATEMENTS: u64 = 32;
const SPARE_CPU_VALUES: u64 = 8;

pub(super) struct Trial {
    outputs: Vec<(String, Option<Type>, Json)>,
    load: Load,
}

type Judged<T> = Result<T, Box<Flaw>>;

fn flaw(message: String, help: Option<&str>, place: Option<(Span, Moment)>) -> Box<Flaw> {
    let (span, moment) = place.unzip();
    Box::new(Flaw { message, help: help.map(Into::into), span, moment, cell: None, findings: Vec::new() })
}

fn flaw_of(findings: Vec<Finding>) -> Box<Flaw> {
    let Some(worst) = findings.iter().min_by_key(|it| it.kind.severity()) else {
        return flaw(String::new(), None, None);
    };
    let message = format!("{}: {}", worst.kind.name(), worst.message);
    Box::new(Flaw {
        message,
        help: worst.help.clone(),
        span: worst.span,
        moment: worst.moment,
        cell: None,
        findings,
    })
}

/// Check's own advice on these is to allow them or to raise a limit, and an answer can do neither.
fn advise_a_student(finding: &mut Finding, is_endless: bool) {
    let help = match finding.kind {
        Kind::Limit if is_endless => "look for a loop that never ends",
        Kind::SameValueRace => "it is still a race: let one thread store the value",
        Kind::OrderDependent => {
            "an output must be the same in any order of threads: use a prefix sum, a tree, or an operation that commutes"
        }
        _ => return,
    };
    finding.help = Some(help.into());
}

impl Trial {
    /// Fails only if the user stops it.
    pub async fn run(
        service: &mut Service,
        exercise: &Exercise,
        input: usize,
        answer: &[SourceFile],
    ) -> Result<Judged<Self>, Failure> {
        let files =
            answer.iter().map(|file| SourceFile::new(&file.name, &allow::disarm(&file.text))).collect();
        let project = Project { files, ..Project::default() }.with_launch(&exercise.launch(input));
        match Self::try_run(service, &exercise.settings, project).await {
            Err(Failure::Refused(findings)) => Ok(Err(flaw_of(findings))),
            judged => judged,
        }
    }

    async fn try_run(
        service: &mut Service,
        settings: &Settings,
        project: Project,
    ) -> Result<Judged<Self>, Failure> {
        let plan = service.plan(&project.into(), &Target::simulator())?;
        let (report, session) = check(
            service,
            &plan,
            Options { results: Some(&settings.outputs), max_steps: Some(MAX_STEPS), ..Options::default() },
        )
        .await?;
        if report.run.ending == Ending::Stopped {
            return Err(Failure::Cancelled);
        }
        let mut findings = report.run.findings;
        // A compiler's remark on style or on other browsers is no fault.
        findings.retain(|finding| !matches!(finding.kind, Kind::CompileWarning | Kind::BrowserRefuses));
        let is_endless = session.clock().steps >= MAX_STEPS || plan.program.language() == Language::Tgpu;
        findings.iter_mut().for_each(|finding| advise_a_student(finding, is_endless));
        findings.retain(|it| it.kind.severity() != Severity::Note || settings.forbid.contains(&it.kind));
        if !findings.is_empty() {
            return Err(findings.into());
        }
        let mut outputs = Vec::new();
        for name in &settings.outputs {
            let words = session.read_output(name, 0..u32::MAX).await?;
            let Some(info) = report.run.outputs.iter().find(|it| it.name == *name) else { continue };
            let value = info.value.clone().or_else(|| Some(json::decode(info.ty.as_ref()?, &words)));
            outputs.push((name.clone(), info.ty.clone(), value.unwrap_or_default()));
        }
        let mut load = Load::default();
        plan.observe(&service.platform, plan.schedule(), Some(MAX_STEPS), &mut load).await?;
        Ok(Ok(Self { outputs, load }))
    }

    fn sharing(&self) -> Sharing {
        Sharing {
            cpu_statements: self.load.cpu_statements,
            cpu_values: self.load.cpu_values.len() as u64,
            stream_accesses: self.load.streams.values().copied().max().unwrap_or(0),
        }
    }

    pub fn expected(self) -> Expected {
        Expected {
            sharing: Some(self.sharing()),
            outputs: self.outputs.into_iter().map(|(name, _, value)| (name, value)).collect(),
            accesses: self.load.accesses,
            thread_accesses: self.load.busiest.0,
            streams: self.load.streams.len() as u64,
        }
    }

    pub fn judge(&self, expected: &Expected, settings: &Settings) -> Judged<Score> {
        for (name, ty, value) in &self.outputs {
            let wanted = expected.outputs.get(name).unwrap_or(&Json::Null);
            if let Some(wrong) = first_wrong(wanted, value, ty.as_ref(), settings.tolerance) {
                let mut flaw = flaw(format!("`{name}{}` {}", wrong.path, wrong.complaint), None, None);
                flaw.cell = Some((name.clone(), wrong.offset));
                return Err(flaw);
            }
        }
        let Load { accesses, busiest: (most, place), .. } = self.load;
        let budget = (expected.accesses as f64 * settings.budget) as u64;
        if accesses > budget {
            let message = format!(
                "the result is right, but it takes {accesses} buffer accesses, and the budget is {budget}"
            );
            let help = "read each value once, and keep it in a local or in workgroup memory";
            return Err(flaw(message, Some(help), self.load.heaviest()));
        }
        let thread_budget =
            ((expected.thread_accesses as f64 * settings.thread_budget) as u64).saturating_add(THREAD_SLACK);
        if most > thread_budget {
            let message = format!(
                "the result is right, but one thread makes {most} memory accesses, and a thread's budget is {thread_budget}"
            );
            return Err(flaw(message, Some("share the work among the threads"), place));
        }
        self.judge_sides(expected)?;
        self.judge_streams(expected)?;
        Ok(Score { accesses, budget })
    }

    /// A long CPU side is no fault by itself: it may clear an array, or print one.
    fn judge_sides(&self, expected: &Expected) -> Judged<()> {
        let own = self.sharing();
        let has_idle_kernels = self.load.accesses * 2 < expected.accesses;
        let is_on_cpu = match expected.sharing {
            Some(model) => {
                let is_busy = own.cpu_statements > 2 * model.cpu_statements + SPARE_CPU_STATEMENTS;
                is_busy && (has_idle_kernels || own.cpu_values > 2 * model.cpu_values + SPARE_CPU_VALUES)
            }
            None => self.load.accesses == 0 && expected.accesses > 0,
        };
        if !is_on_cpu {
            return Ok(());
        }
        let statements = count(own.cpu_statements, "statement");
        let message = format!("the result is right, but the CPU works it out, in {statements}");
        Err(flaw(message, Some("compute the outputs in kernels"), None))
    }

    fn judge_streams(&self, expected: &Expected) -> Judged<()> {
        let help = (expected.streams > 1)
            .then_some("give work that is independent a stream of its own, so that it can overlap");
        let streams = self.load.streams.len() as u64;
        if streams < expected.streams {
            let streams = count(streams, "stream");
            let message =
                format!("the result is right, but its kernels run on {streams}, not {}", expected.streams);
            return Err(flaw(message, help, None));
        }
        if expected.streams < 2 {
            return Ok(());
        }
        let Some(model) = expected.sharing else { return Ok(()) };
        let share = |part: u64, whole: u64| 100 * part / whole.max(1);
        let own = share(self.sharing().stream_accesses, self.load.accesses);
        let allowed = share(model.stream_accesses, expected.accesses) * 5 / 4 + 1;
        if own <= allowed {
            return Ok(());
        }
        let message = format!(
            "the result is right, but one stream makes {own}% of the buffer accesses, and its budget is {allowed}%"
        );
        Err(flaw(message, help, None))
    }
}

struct Wrong {
    path: String,
    offset: u32,
    complaint: String,
}

fn first_wrong(wanted: &Json, actual: &Json, ty: Option<&Type>, tolerance: f64) -> Option<Wrong> {
    let here = |complaint| Some(Wrong { path: String::new(), offset: 0, complaint });
    let inside = |index: usize, step: String, wanted: &Json, actual: &Json| {
        let (at, part) = ty.and_then(|ty| ty.part(index as u32)).unzip();
        let wrong = first_wrong(wanted, actual, part.as_ref(), tolerance)?;
        Some(Wrong { path: step + &wrong.path, offset: at.unwrap_or(0) + wrong.offset, ..wrong })
    };
    match (wanted, actual) {
        (Json::Array(wanted), Json::Array(actual)) if wanted.len() != actual.len() => {
            here(format!("has {}, and should have {}", count(actual.len() as u64, "element"), wanted.len()))
        }
        (Json::Array(wanted), Json::Array(actual)) => wanted
            .iter()
            .zip(actual)
            .enumerate()
            .find_map(|(index, (a, b))| inside(index, format!("[{index}]"), a, b)),
        (Json::Object(wanted), Json::Object(_)) => wanted
            .iter()
            .enumerate()
            .find_map(|(index, (key, part))| inside(index, format!(".{key}"), part, &actual[key])),
        _ => {
            let allowed = if wanted.is_f64() { tolerance } else { 0.0 };
            let is_close = |(a, b): (f64, f64)| (a - b).abs() <= allowed * a.abs().max(1.0);
            let is_right = wanted == actual || wanted.as_f64().zip(actual.as_f64()).is_some_and(is_close);
            if is_right {
                None
            } else {
                here(format!("is {}, and should be {}", json::describe(actual), json::describe(wanted)))
            }
        }
    }
}
