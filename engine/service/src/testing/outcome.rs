//! What a case's plain run came to, held against what the case expects of it.

use serde_json::{Value as Json, json};
use warpscope_base::driver::Section;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{Project, Sources};
use warpscope_base::words::grouped;
use warpscope_launch::case::{Bound, Expect, ExpectedOutput, Form, Tolerance};
use warpscope_launch::{Node, Recording};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Ending, OutputInfo, RunReport};
use warpscope_protocol::testing::{Miss, RunTest, TestReport};
use warpscope_wgsl_link::paths;

use super::compare::Comparison;
use super::values::{Contents, Value};
use super::{last_lines, miss};
use crate::Service;
use crate::debug::trace_stores;
use crate::session::{LiveRun, Session, Setup};

/// The elements of one test whose stores are looked for.
const MOST_TRACED: usize = 20;
/// Words of the largest element: a texel.
const ELEMENT_WORDS: u32 = 4;

pub(super) enum Outcome {
    Refused(Vec<Finding>),
    Ran(Box<Ran>),
}

pub(super) struct Ran {
    pub session: Session,
    pub report: RunReport,
}

impl Outcome {
    pub async fn of(service: &mut Service, test: &RunTest, recording: &Recording) -> Result<Self, Failure> {
        if !test.unread.is_empty() {
            return Ok(Self::Refused(test.unread.clone()));
        }
        let setup = Setup { device: test.device, max_steps: test.max_steps, ..Setup::default() };
        let session = match service.open_session(recording.project(), &setup).await {
            Err(Failure::Refused(findings)) => return Ok(Self::Refused(findings)),
            session => LiveRun::start(&service.platform, session?, recording).await?.session,
        };
        let report = session.report().await;
        if report.ending == Ending::Stopped {
            return Err(Failure::Cancelled);
        }
        Ok(match report.refusal_to_run() {
            Some(refusal) => Self::Refused(vec![refusal]),
            None => Self::Ran(Box::new(Ran { session, report })),
        })
    }

    pub fn has_run(&self) -> bool {
        matches!(self, Self::Ran(_))
    }

    /// The error that ended it.
    fn stop(&self) -> Option<&Finding> {
        match self {
            Self::Refused(findings) => findings.iter().find(|finding| finding.is_error()),
            Self::Ran(ran) => ran.report.findings.last().filter(|_| ran.report.ending != Ending::Finished),
        }
    }

    /// The kind of that error, if the case expects the run to end so.
    pub fn expected_stop(&self, expect: &Expect) -> Option<Kind> {
        let (status, _) = expect.exit.as_ref()?;
        self.stop().filter(|stop| stop.exit_status() == *status).map(|stop| stop.kind)
    }

    pub async fn judge(&self, expect: &Expect<'_>, project: &Project) -> Result<TestReport, Failure> {
        let mut report = TestReport::default();
        if let Self::Ran(ran) = self {
            report.log = last_lines(&ran.report.log);
        }
        let status = self.stop().map_or(0, Finding::exit_status);
        let (expected_status, node) = expect.exit.clone().unwrap_or((0, expect.node.clone()));
        if status != expected_status {
            if expect.exit.is_some() || self.has_run() {
                report
                    .misses
                    .push(miss(&node, format!("the run exits {status}, and should exit {expected_status}")));
            }
            match self {
                Self::Refused(findings) => report.findings.extend(findings.iter().cloned()),
                Self::Ran(_) => report.findings.extend(self.stop().cloned()),
            }
            // A plain run takes its threads in another order than the debugger does.
            for finding in &mut report.findings {
                finding.moment = None;
            }
            return Ok(report);
        }

        if !expect.mentions.is_empty() {
            let output = self.output(project).await?;
            for (text, node) in expect.mentions.iter().filter(|(text, _)| !mentions(&output, text)) {
                report.misses.push(miss(node, format!("the run's output does not mention `{text}`")));
            }
        }
        match self {
            Self::Ran(ran) => ran.judge_values(expect, project, &mut report).await?,
            Self::Refused(_) => {
                let values = expect.outputs.iter().map(|output| &output.node);
                let bounds = expect.bounds.iter().map(|bound| &bound.node);
                for node in values.chain(&expect.log).chain(&expect.cycles).chain(bounds) {
                    report
                        .misses
                        .push(miss(node, format!("the program is refused, so it has no `{}`", node.key())));
                }
            }
        }
        Ok(report)
    }

    /// The findings, the log and the results. The case's own name is no mention.
    async fn output(&self, project: &Project) -> Result<String, Failure> {
        let sources = Sources::new(project);
        let (findings, sources) = match self {
            Self::Refused(findings) => (findings, &sources),
            Self::Ran(ran) => (&ran.report.findings, &ran.session.program.sources),
        };
        let mut texts = Vec::new();
        for finding in findings {
            texts.extend([finding.kind.name().into(), finding.message.clone()]);
            texts.extend([&finding.help, &finding.guess, &finding.variable].into_iter().flatten().cloned());
            for span in [finding.span, finding.other].into_iter().flatten() {
                texts.push(sources.line(span).to_string());
                let file = paths::name(&sources.file(span.file).name);
                if stem(file) != stem(paths::name(&project.launch.name)) {
                    texts.push(file.into());
                }
            }
        }
        if let Self::Ran(ran) = self {
            texts.extend(ran.report.log.iter().chain(&ran.report.assumptions).cloned());
            for info in ran.results() {
                texts.push(format!(
                    "{}: {}",
                    info.name,
                    ran.contents(info, Form::Typed).await?.value().to_json()
                ));
            }
        }
        Ok(texts.join("\n"))
    }

    /// Finds the stores of the elements that a report names.
    pub async fn trace(
        &self,
        service: &mut Service,
        recording: Recording,
        report: &mut TestReport,
    ) -> Result<(), Failure> {
        let Self::Ran(ran) = self else { return Ok(()) };
        let mut traced = Vec::new();
        for element in report.misses.iter_mut().flat_map(|miss| &mut miss.elements) {
            if let Some((output, offset)) = element.cell.as_ref().filter(|_| traced.len() < MOST_TRACED) {
                let seen = ran.session.read_output(output, offset / 4..offset / 4 + ELEMENT_WORDS).await?;
                traced.push((element, seen));
            }
        }
        if traced.is_empty() {
            return Ok(());
        }
        match trace_stores(service, recording, traced).await {
            // What only a GPU can run has no replay. Check has said so, and the differences still stand.
            Err(Failure::Refused(_)) if !report.findings.is_empty() => Ok(()),
            other => other,
        }
    }
}

impl Ran {
    /// Its outputs, without the buffers that it cannot write.
    pub fn results(&self) -> impl Iterator<Item = &OutputInfo> {
        self.report.outputs.iter().filter(|info| info.section != Section::Input)
    }

    pub fn output(&self, expected: &ExpectedOutput) -> Result<&OutputInfo, Finding> {
        let name = expected.node.key();
        let outputs = &self.report.outputs;
        outputs.iter().find(|info| info.name == name).ok_or_else(|| match expected.form {
            Form::Returned => {
                expected.node.error("`returns` is for WGSL").with_help("give a script a `[Test]` method")
            }
            _ => {
                expected.node.unknown("buffer or field", name, outputs.iter().map(|info| info.name.as_str()))
            }
        })
    }

    pub async fn contents(&self, info: &OutputInfo, form: Form) -> Result<Contents, Failure> {
        let words = match info.ty {
            Some(_) => self.session.read_output(&info.name, 0..info.words).await?,
            None => Vec::new(),
        };
        Ok(Contents::new(info, words, form))
    }

    async fn judge_values(
        &self,
        expect: &Expect<'_>,
        project: &Project,
        report: &mut TestReport,
    ) -> Result<(), Failure> {
        for expected in &expect.outputs {
            let info = self.output(expected)?;
            // A list may be expected as its items, or as `run --json` prints it.
            let is_whole_list = info.is_list()
                && expected.node.value.is_list()
                && expected.node.value.items().next().is_some_and(|whole| whole.get("items").is_some());
            let got = match &info.value {
                Some(whole) if is_whole_list => Contents::Json(whole.clone()),
                _ => self.contents(info, expected.form).await?,
            };
            let wanted = match &expected.file {
                Some(file) => Contents::of_file(project, file, info, expected.form),
                None => Ok(Contents::Json(expected.node.value.tree())),
            };
            match wanted {
                Ok(wanted) => {
                    let mut comparison = Comparison::new(info, expected.form, expected.tolerance);
                    let mut got = got.value();
                    // A file may hold a texture's first level alone.
                    if info.texture.is_some() && expected.file.is_some() && expected.form != Form::Words {
                        got = got.truncated(wanted.value().length().unwrap_or(0));
                    }
                    comparison.walk(got, wanted.value());
                    add(comparison, &expected.node, report);
                }
                // A miss and no mistake, since an update can write it.
                Err(message) => report.misses.push(miss(&expected.node, message)),
            }
        }

        let cycles = self.report.stats.cycles;
        for (node, got) in [(&expect.log, json!(self.report.log)), (&expect.cycles, json!(cycles))] {
            let Some(node) = node else { continue };
            let tolerance = if got.is_array() { Tolerance::default() } else { expect.tolerance };
            let mut comparison = Comparison::of_json(node.key(), tolerance);
            comparison.walk(Value::Json(&got), Value::Json(&node.value.tree()));
            add(comparison, node, report);
        }
        for bound in &expect.bounds {
            report.compared += 1;
            report.misses.extend(self.judge_bound(bound)?);
        }
        Ok(())
    }

    fn judge_bound(&self, Bound { node, limit, is_upper }: &Bound) -> Result<Option<Miss>, Finding> {
        let name = node.key();
        let stats = json!(self.report.stats);
        let Some(figure) = stats.get(name).and_then(Json::as_f64) else {
            let known = stats.as_object().into_iter().flatten().filter(|(_, figure)| !figure.is_null());
            return Err(node.unknown("figure", name, known.map(|(name, _)| name.as_str())));
        };
        let (holds, side) = if *is_upper { (figure <= *limit, "most") } else { (figure >= *limit, "least") };
        Ok((!holds).then(|| miss(node, format!("`{name}` is {figure}, and should be at {side} {limit}"))))
    }
}

fn add(comparison: Comparison, expectation: &Node, report: &mut TestReport) {
    let Comparison { compared, differing, elements, .. } = comparison;
    report.compared += compared;
    if differing > 0 {
        let name = expectation.key();
        let message = match compared {
            0 | 1 => format!("`{name}` differs"),
            _ => format!("`{name}` differs in {} of {} values", grouped(differing), grouped(compared)),
        };
        report.misses.push(Miss { elements, ..miss(expectation, message) });
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// In any letter case. A number counts only as a whole word, with or without commas between its thousands.
fn mentions(output: &str, wanted: &str) -> bool {
    let (output, wanted) = (output.to_lowercase(), wanted.to_lowercase());
    if wanted.is_empty() || !wanted.bytes().all(|byte| byte.is_ascii_digit()) {
        return output.contains(&wanted);
    }
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let joined = |word: &str| {
        let is_grouped = word.trim_matches(',').split(',').skip(1).all(|group| group.len() == 3);
        if is_grouped { word.replace(',', "") } else { word.into() }
    };
    let mut words = output.split(|character| !is_in_word(character) && character != ',').map(joined);
    words.any(|word| word.split(',').any(|number| number == wanted))
}
