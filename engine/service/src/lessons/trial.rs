//! One answer on one input: checked, counted, and compared with what the model gives.

use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind, Severity};
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::limits::Target;
use warpscope_base::source::{Project, SourceFile};
use warpscope_base::words::count;
use warpscope_checks::allow;
use warpscope_checks::load::{BusiestThread, Load};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Exercise, Expected, Score, Settings, Sharing};
use warpscope_protocol::run::{Ending, RunReport};

use super::flaw::{Judged, advise_a_student, flaw, flaw_of};
use super::outputs::first_mismatch;
use crate::Service;
use crate::check::{Options, check};
use crate::session::Session;

/// For each input. An answer that never ends costs a class a second or so.
const MAX_STEPS: u64 = 10_000_000;
/// Accesses by which a thread may exceed its budget, so that a budget of three is no trap.
const THREAD_SLACK: u64 = 4;
/// What the CPU may do beyond twice the model's, for settings and a few lines of print.
const SPARE_CPU_STATEMENTS: u64 = 32;
const SPARE_CPU_VALUES: u64 = 8;

pub(super) struct Trial {
    outputs: Vec<Output>,
    load: Load,
}

struct Output {
    name: String,
    ty: Option<Type>,
    value: Json,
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
            Ok(trial) => Ok(Ok(trial)),
            Err(Failure::Refused(findings)) => Ok(Err(flaw_of(findings))),
            Err(Failure::Cancelled) => Err(Failure::Cancelled),
        }
    }

    /// Refused with the findings that fail the answer, whether the compiler's or Check's.
    async fn try_run(service: &mut Service, settings: &Settings, project: Project) -> Result<Self, Failure> {
        let plan = service.plan(&project.into(), &Target::simulator())?;
        let max_steps = Some(MAX_STEPS);
        let options = Options { results: Some(&settings.outputs), max_steps, ..Options::default() };
        let (mut report, session) = check(service, &plan, options).await?;
        if report.run.ending == Ending::Stopped {
            return Err(Failure::Cancelled);
        }

        let mut findings = std::mem::take(&mut report.run.findings);
        findings.retain(|finding| fails_an_answer(finding, settings));
        if !findings.is_empty() {
            // A program with cycles reaches its limit on those first.
            let is_endless = session.clock().steps >= MAX_STEPS || report.run.stats.cycles.is_some();
            for finding in &mut findings {
                advise_a_student(finding, is_endless);
            }
            return Err(findings.into());
        }

        let outputs = read_outputs(&session, &report.run, &settings.outputs).await?;
        let mut load = Load::default();
        plan.observe(&service.platform, plan.schedule(), max_steps, &mut load).await?;
        Ok(Self { outputs, load })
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
            outputs: self.outputs.into_iter().map(|output| (output.name, output.value)).collect(),
            accesses: self.load.accesses,
            thread_accesses: self.load.busiest.accesses,
            streams: self.load.streams.len() as u64,
        }
    }

    pub fn judge(&self, expected: &Expected, settings: &Settings) -> Judged<Score> {
        self.judge_outputs(expected, settings.tolerance)?;
        let score = self.judge_accesses(expected, settings)?;
        self.judge_busiest_thread(expected, settings)?;
        self.judge_sides(expected)?;
        self.judge_streams(expected)?;
        Ok(score)
    }

    fn judge_outputs(&self, expected: &Expected, tolerance: f64) -> Judged<()> {
        for Output { name, ty, value } in &self.outputs {
            let wanted = expected.outputs.get(name).unwrap_or(&Json::Null);
            if let Some(mismatch) = first_mismatch(wanted, value, ty.as_ref(), tolerance) {
                let mut flaw = flaw(format!("`{name}{}` {}", mismatch.path, mismatch.complaint), None, None);
                flaw.cell = Some((name.clone(), mismatch.offset));
                return Err(flaw);
            }
        }
        Ok(())
    }

    fn judge_accesses(&self, expected: &Expected, settings: &Settings) -> Judged<Score> {
        let accesses = self.load.accesses;
        let budget = (expected.accesses as f64 * settings.budget) as u64;
        if accesses <= budget {
            return Ok(Score { accesses, budget });
        }
        let message = format!(
            "the result is right, but it takes {accesses} buffer accesses, and the budget is {budget}"
        );
        let help = "read each value once, and keep it in a local or in workgroup memory";
        Err(flaw(message, Some(help), self.load.heaviest()))
    }

    fn judge_busiest_thread(&self, expected: &Expected, settings: &Settings) -> Judged<()> {
        let BusiestThread { accesses, last_access } = self.load.busiest;
        let budget = (expected.thread_accesses as f64 * settings.thread_budget) as u64;
        let budget = budget.saturating_add(THREAD_SLACK);
        if accesses <= budget {
            return Ok(());
        }
        let message = format!(
            "the result is right, but one thread makes {accesses} memory accesses, and a thread's budget is {budget}"
        );
        Err(flaw(message, Some("share the work among the threads"), last_access))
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
            // An exercise that the first release shared has no such counts.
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
        let help = if expected.streams > 1 {
            Some("give work that is independent a stream of its own, so that it can overlap")
        } else {
            None
        };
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
        let percent = |part: u64, whole: u64| 100 * part / whole.max(1);
        let own = percent(self.sharing().stream_accesses, self.load.accesses);
        // A quarter more than the model's, rounded up.
        let allowed = percent(model.stream_accesses, expected.accesses) * 5 / 4 + 1;
        if own <= allowed {
            return Ok(());
        }
        let message = format!(
            "the result is right, but one stream makes {own}% of the buffer accesses, and its budget is {allowed}%"
        );
        Err(flaw(message, help, None))
    }
}

fn fails_an_answer(finding: &Finding, settings: &Settings) -> bool {
    match finding.kind {
        // A compiler's remark on style or on other browsers is no fault.
        Kind::CompileWarning | Kind::BrowserRefuses => false,
        // Guarding a read is part of what the lessons teach.
        Kind::DiscardedRead => true,
        kind if kind.severity() == Severity::Note => settings.forbid.contains(&kind),
        _ => true,
    }
}

async fn read_outputs(
    session: &Session,
    report: &RunReport,
    names: &[String],
) -> Result<Vec<Output>, Failure> {
    let mut outputs = Vec::new();
    for name in names {
        // This is what refuses an answer that lacks the output.
        let words = session.read_output(name, 0..u32::MAX).await?;
        let info = report.outputs.iter().find(|info| info.name == *name);
        let info = info.ok_or_else(|| Finding::internal("an output that can be read is in the report"))?;
        let value = match (&info.value, &info.ty) {
            (Some(value), _) => value.clone(),
            (None, Some(ty)) => json::decode(ty, &words),
            (None, None) => Json::Null,
        };
        outputs.push(Output { name: name.clone(), ty: info.ty.clone(), value });
    }
    Ok(outputs)
}
