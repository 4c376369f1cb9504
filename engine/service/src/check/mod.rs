//! Check and Compare: the runs that they make, and the findings put together.

mod compare;
mod coverage;
mod cures;
mod pass;
mod reruns;

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::observer::Observer;
use warpscope_base::source::{Language, Sources, Span};
use warpscope_checks::allow::Allowed;
use warpscope_checks::profile::{Model, Profiler};
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport, Compare};
use warpscope_protocol::run::Ending;

use self::cures::Patient;
use self::pass::Hazards;
use self::reruns::Reruns;
use crate::plan::{Plan, UNASKED_FRAMES};
use crate::session::{Itinerary, LiveRun, Session};
use crate::{Answer, Service};

crate::service::routes!(Check, Compare);

impl Answer for Check {
    async fn answer(self, service: &mut Service) -> Result<CheckReport, Failure> {
        if !self.is_aside {
            service.live_run = None;
        }
        let plan = service.plan(&self.recording, &Target::simulator())?.with_some_frames(UNASKED_FRAMES);
        let Self { max_steps, model, is_quick, is_whole, .. } = self;
        let (report, session) =
            check(service, &plan, Options { results: None, max_steps, model, is_quick, is_whole }).await?;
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
}

/// Also gives the first run, for its buffers.
pub(crate) async fn check(
    service: &mut Service,
    asked: &Plan,
    Options { results, max_steps, model, is_quick, is_whole }: Options<'_>,
) -> Result<(CheckReport, Session), Failure> {
    if let Some(fault) = model.fault() {
        return Err(Failure::because(fault));
    }
    let program = &asked.program;
    let (sources, language) = (&program.sources, program.language());
    let allowed = Rc::new(Allowed::new(sources, language));
    let mut schedule = asked.schedule();
    if is_quick {
        // Races do not depend on the schedule, and the widest warps are the fastest.
        schedule.order = Order::Warps { lanes: 128 };
    }

    // Assembly has no warps: each thread takes its own turns.
    let is_assembly = language == Language::Tgpu;
    let model = Model { lanes: if is_assembly { 1 } else { model.lanes }, ..model };
    let model_order = Order::Warps { lanes: model.lanes };
    let profiles_too = !is_quick && (is_assembly || schedule.order == model_order);
    let (mut hazards, mut profiler) = (Hazards::new(language, &allowed, is_quick), Profiler::new(model));
    let start = service.platform.now();
    let observer: &mut dyn Observer =
        if profiles_too { &mut (&mut hazards, &mut profiler) } else { &mut hazards };
    let mut session = Session::simulated(program.clone(), schedule, max_steps)?;
    // If the user stops a long check, what it has found so far still stands.
    session.run_observed(&service.platform, observer).await;
    let itinerary = if is_whole {
        Itinerary::whole(asked.actions())
    } else {
        Itinerary::new(asked.actions(), 0, session.clock())
    };
    // Every further run takes the actions that the first had time for.
    let plan = asked.with_actions(session.follow(&service.platform, itinerary, observer).await?);
    let mut run = session.report().await;
    let stop = run.findings.pop_if(|_| run.ending == Ending::Fault);

    let mut tried = BTreeMap::new();
    if run.ending != Ending::Stopped {
        let known = [&run.findings[..], &program.uniformity_findings(), stop.as_slice()].concat();
        let patient = Patient {
            plan: &plan,
            schedule,
            races: &hazards.races,
            known: &known,
            steps: session.clock().steps,
        };
        match cures::try_barriers(service, patient, &mut tried).await {
            Err(Failure::Cancelled) => run.ending = Ending::Stopped,
            outcome => outcome?,
        }
    }
    let mut found = [std::mem::take(&mut run.findings), hazards.findings(sources, &tried)].concat();
    found.retain(|it| !allowed.silences(it));
    let mut reruns = Reruns::new(&plan, &allowed, &hazards, &found, results);
    let goes_on = !is_quick && run.ending == Ending::Finished;
    // After an error the result means nothing, so there is nothing to compare.
    if goes_on && !found.iter().any(Finding::is_error) {
        match reruns.run(service, &mut session).await {
            Err(Failure::Cancelled) => run.ending = Ending::Stopped,
            more => found.extend(more?),
        }
    }
    if goes_on && !profiles_too && run.ending == Ending::Finished {
        let subgroup_size = schedule.subgroup_size.min(model.lanes.max(4));
        plan.observe(
            &service.platform,
            Schedule { order: model_order, subgroup_size },
            max_steps,
            &mut profiler,
        )
        .await?;
        // The turns of a run with other warps mean nothing to the debugger.
        profiler.retime(|span| hazards.trace.moment(span));
    }
    // The standard library is not the user's to tune.
    found
        .extend(profiler.notes().into_iter().filter(|note| note.span.is_some_and(|span| program.owns(span))));
    let (coverage, idle_notes) = coverage::of(asked, &plan, &hazards.launches);
    // A run that was cut short has its own reason for what it did not reach.
    if session.ending() == Ending::Finished {
        found.extend(idle_notes);
    }
    found.extend(allowed.mistakes.iter().cloned().chain(program.uniformity_findings()));
    found.retain(|it| !allowed.silences(it));
    found.sort_by_key(|it| (it.kind.severity(), it.moment.map(|moment| moment.position)));
    run.findings = by_line(found, sources).chain(stop).collect();
    run.stats.seconds = (service.platform.now() - start) / 1e3;

    let (Reruns { orders, widths, .. }, shadow_bytes) = (reruns, hazards.races.shadow_bytes() as u64);
    let profile = profiler.profile(sources);
    Ok((CheckReport { run, coverage, profile, orders, widths, shadow_bytes }, session))
}

/// Joins what a reader would take for one finding: of one kind, on the same lines, with one variable and cure.
fn by_line(findings: Vec<Finding>, sources: &Sources) -> impl Iterator<Item = Finding> {
    let line = |span: Option<Span>| span.map(|span| (span.file, sources.line(span)));
    let (mut joined, mut index) = (Vec::<Finding>::new(), BTreeMap::new());
    for finding in findings {
        let subject =
            if finding.moment.is_some() { finding.variable.clone() } else { Some(finding.message.clone()) };
        let subject = (subject, finding.help.clone());
        let at = *index
            .entry((finding.kind, line(finding.span), line(finding.other), subject))
            .or_insert(joined.len());
        match joined.get_mut(at) {
            Some(first) => first.count += finding.count,
            None => joined.push(finding),
        }
    }
    joined.into_iter()
}
