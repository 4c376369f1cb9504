//! Check: one run under every check, and then the further runs that its findings call for.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::observer::Observer;
use warpscope_base::profile::Model;
use warpscope_base::source::{Line, Sources, Span};
use warpscope_checks::allow::Allowed;
use warpscope_checks::pass::Pass;
use warpscope_checks::profile::Profiler;
use warpscope_checks::races::{RaceKey, Tried};
use warpscope_checks::reruns::Report;
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport};
use warpscope_protocol::run::{Ending, RunReport};

use super::coverage;
use super::cures::{self, RacyRun};
use super::reruns::{self, Rerunner};
use crate::plan::{Plan, UNASKED_FRAMES};
use crate::session::{Itinerary, LiveRun, Session};
use crate::{Answer, Service};

impl Answer for Check {
    async fn answer(self, service: &mut Service) -> Result<CheckReport, Failure> {
        if !self.is_aside {
            service.live_run = None;
        }
        let plan = service.plan(&self.recording, &Target::simulator())?.with_some_frames(UNASKED_FRAMES);
        let Self { max_steps, model, is_quick, is_whole, .. } = self;
        let options = Options { results: None, max_steps, model, is_quick, is_whole, allowed: &self.allowed };
        let (report, session) = check(service, &plan, options).await?;
        if !self.is_aside {
            service.live_run = Some(LiveRun::of(session, report.coverage.recording.clone()));
        }
        Ok(report)
    }
}

/// As in [`Check`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Options<'a> {
    /// The buffers and fields that must not depend on the order of threads, where the others may.
    pub results: Option<&'a [String]>,
    pub max_steps: Option<u64>,
    pub model: Model,
    pub is_quick: bool,
    pub is_whole: bool,
    pub allowed: &'a [Kind],
}

/// Also gives the first run, for its buffers. If the user stops a long check, what it has found so far still stands.
pub(crate) async fn check(
    service: &mut Service,
    asked: &Plan,
    mut options: Options<'_>,
) -> Result<(CheckReport, Session), Failure> {
    if let Some(fault) = options.model.fault() {
        return Err(Failure::because(fault));
    }
    let program = &asked.program;
    if !program.language().capabilities().has_warps {
        options.model.lanes = 1;
    }
    let allowed = Rc::new(program.allowed().and_everywhere(options.allowed.iter().copied()));
    let start = service.platform.now();

    let mut first = FirstRun::new(service, asked, &allowed, options).await?;
    let tried = first.try_barriers(service).await?;
    let mut found = std::mem::take(&mut first.report.findings);
    found.extend(first.pass.findings(&program.sources, &tried));
    found.retain(|finding| !allowed.silences(finding));

    let mut reruns = first.rerun(service, &allowed, &found, options).await?;
    found.append(&mut reruns.findings);

    if !options.is_quick && !first.has_profile && first.report.ending == Ending::Finished {
        first.profile_apart(service, options).await?;
    }
    // The standard library is not the user's to tune.
    let is_users = |note: &Finding| note.span.is_some_and(|span| program.owns(span));
    found.extend(first.profiler.notes().into_iter().filter(is_users));

    let visits = if options.is_quick { None } else { Some(&first.pass.visits) };
    let (coverage, idle_notes) = coverage::of(asked, &first.plan, &first.pass.launches.by_kernel, visits);
    // A run that was cut short has its own reason for what it did not reach.
    if first.session.ending() == Ending::Finished {
        found.extend(idle_notes);
    }
    found.extend(allowed.mistakes.iter().cloned());
    found.extend(program.uniformity_findings());
    found.retain(|finding| !allowed.silences(finding));
    found.sort_by_key(|finding| (finding.kind.severity(), finding.moment.map(|moment| moment.position)));

    let mut run = first.report;
    run.findings = joined_by_line(found, &program.sources);
    run.findings.extend(first.stop);
    program.note_guesses(&mut run.findings);
    first.session.name_dispatches(&mut run.findings);
    run.stats.seconds = (service.platform.now() - start) / 1e3;
    let profile = first.profiler.profile(&program.sources);
    let shadow_bytes = first.pass.races.shadow_bytes() as u64;
    let Report { orders, widths, left_out: reruns_left_out, .. } = reruns;
    Ok((CheckReport { run, coverage, profile, orders, widths, reruns_left_out, shadow_bytes }, first.session))
}

/// The run that the checks listened to.
struct FirstRun {
    /// With the actions that it had time for, which every further run takes too.
    plan: Plan,
    schedule: Schedule,
    session: Session,
    report: RunReport,
    /// The fault that ended it. It is reported last, and no comment silences it.
    stop: Option<Finding>,
    pass: Pass,
    profiler: Profiler,
    /// Its warps were the model's, so the profiler listened too.
    has_profile: bool,
}

impl FirstRun {
    async fn new(
        service: &Service,
        asked: &Plan,
        allowed: &Rc<Allowed>,
        options: Options<'_>,
    ) -> Result<Self, Failure> {
        let program = &asked.program;
        let mut schedule = asked.schedule();
        if options.is_quick {
            // Races do not depend on the schedule, and the widest warps are the fastest.
            schedule.order = Order::Warps { lanes: 128 };
        }
        let has_warps = program.language().capabilities().has_warps;
        let fits_model = !has_warps || schedule.order == Order::Warps { lanes: options.model.lanes };
        let has_profile = !options.is_quick && fits_model;

        let mut pass = Pass::new(program.front_end, allowed);
        let mut profiler = Profiler::new(options.model);
        let mut session = Session::simulated(program.clone(), schedule, options.max_steps)?;
        let actions = {
            let observer: &mut dyn Observer = if options.is_quick {
                &mut pass.races_only()
            } else if has_profile {
                &mut (&mut pass, &mut profiler)
            } else {
                &mut pass
            };
            session.run_observed(&service.platform, observer).await;
            let itinerary = if options.is_whole {
                Itinerary::whole(asked.actions())
            } else {
                Itinerary::new(asked.actions(), 0, session.clock())
            };
            session.follow(&service.platform, itinerary, observer).await?
        };

        let mut report = session.report().await;
        let stop = if report.ending == Ending::Fault { report.findings.pop() } else { None };
        Ok(Self {
            plan: asked.with_actions(actions),
            schedule,
            session,
            report,
            stop,
            pass,
            profiler,
            has_profile,
        })
    }

    async fn try_barriers(&mut self, service: &mut Service) -> Result<BTreeMap<RaceKey, Tried>, Failure> {
        let mut tried = BTreeMap::new();
        if self.report.ending == Ending::Stopped {
            return Ok(tried);
        }
        let known =
            [&self.report.findings[..], &self.plan.program.uniformity_findings(), self.stop.as_slice()]
                .concat();
        let run = RacyRun {
            plan: &self.plan,
            schedule: self.schedule,
            races: &self.pass.races,
            known: &known,
            steps: self.session.clock().steps,
        };
        match cures::try_barriers(service, run, &mut tried).await {
            Err(Failure::Cancelled) => self.report.ending = Ending::Stopped,
            outcome => outcome?,
        }
        Ok(tried)
    }

    /// `found` is what this run has found.
    async fn rerun(
        &mut self,
        service: &Service,
        allowed: &Rc<Allowed>,
        found: &[Finding],
        options: Options<'_>,
    ) -> Result<Report, Failure> {
        if options.is_quick {
            return Ok(reruns::left_out("the check was quick"));
        }
        if self.report.ending == Ending::Stopped {
            return Ok(reruns::left_out("the check was stopped"));
        }
        let mut rerunner = Rerunner {
            platform: &service.platform,
            plan: &self.plan,
            allowed,
            first: &self.pass,
            results: options.results,
            launch_starts: Vec::new(),
        };
        let (report, result) = rerunner.rerun(&mut self.session, found, self.stop.clone()).await;
        match result {
            Err(Failure::Cancelled) => self.report.ending = Ending::Stopped,
            result => result?,
        }
        self.pass.visits.add_unseen(&report.visits);
        Ok(report)
    }

    /// Runs the program again for the profiler alone, with the model's warps.
    async fn profile_apart(&mut self, service: &Service, options: Options<'_>) -> Result<(), Failure> {
        let lanes = options.model.lanes;
        // A subgroup has at least four threads.
        let subgroup_size = self.schedule.subgroup_size.min(lanes.max(4));
        let schedule = Schedule { order: Order::Warps { lanes }, subgroup_size };
        self.plan.observe(&service.platform, schedule, options.max_steps, &mut self.profiler).await?;
        // The turns of a run with other warps mean nothing to the debugger.
        self.profiler.retime(|span| self.pass.trace.moment(span));
        Ok(())
    }
}

/// What findings have in common that a reader would take for one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    kind: Kind,
    lines: [Option<Line>; 2],
    /// The variable, for a finding of a run, whose message names a thread. Otherwise the message.
    subject: Option<String>,
    help: Option<String>,
}

fn joined_by_line(findings: Vec<Finding>, sources: &Sources) -> Vec<Finding> {
    let line = |span: Option<Span>| span.map(|span| Line::of(sources, span));
    let mut joined: Vec<Finding> = Vec::new();
    let mut index = BTreeMap::new();
    for finding in findings {
        let likeness = Likeness {
            kind: finding.kind,
            lines: [line(finding.span), line(finding.other)],
            subject: if finding.moment.is_some() {
                finding.variable.clone()
            } else {
                Some(finding.message.clone())
            },
            help: finding.help.clone(),
        };
        let at = *index.entry(likeness).or_insert(joined.len());
        match joined.get_mut(at) {
            Some(first) => {
                first.count += finding.count;
                first.launched_at.extend(&finding.launched_at);
            }
            None => joined.push(finding),
        }
    }
    joined
}
