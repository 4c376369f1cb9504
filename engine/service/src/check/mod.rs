//! Check and Compare: the runs that they make, and the findings put together.

mod compare;
mod pass;
mod reruns;

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::observer::Observer;
use warpscope_base::source::{Language, Sources, Span};
use warpscope_checks::allow::Allowed;
use warpscope_checks::profile::{Model, Profiler};
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport, Compare};
use warpscope_protocol::run::Ending;

use self::pass::Hazards;
pub(crate) use self::pass::observe;
use self::reruns::Reruns;
use crate::program::{Code, Program};
use crate::run::Session;
use crate::{Answer, Service};

crate::service::routes!(Check, Compare);

impl Answer for Check {
    async fn answer(self, service: &mut Service) -> Result<CheckReport, Failure> {
        drop(service.take::<Session>());
        let (report, session) = check(service, &self).await?;
        service.keep(session);
        Ok(report)
    }
}

/// Also gives the first run, for its buffers.
pub(crate) async fn check(
    service: &mut Service,
    question: &Check,
) -> Result<(CheckReport, Session), Failure> {
    let &Check { ref project, max_steps, model, is_quick } = question;
    if let Some(fault) = model.fault() {
        return Err(Failure::because(fault));
    }
    let program = service.program(project, &Target::simulator())?;
    let (sources, language) = (&program.sources, program.language());
    let allowed = Rc::new(Allowed::new(sources, language));
    let mut schedule = Schedule::warps(program.subgroup_size());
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
    session.run_observed(service, observer).await;
    let mut run = session.report().await;
    let stop = run.findings.pop_if(|_| run.ending == Ending::Fault);

    let mut found = [std::mem::take(&mut run.findings), hazards.findings(sources)].concat();
    found.retain(|it| !allowed.silences(it));
    let mut reruns = Reruns::new(&program, &allowed, &hazards, &found);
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
        observe(service, &program, Schedule { order: model_order, subgroup_size }, max_steps, &mut profiler)
            .await?;
        // The turns of a run with other warps mean nothing to the debugger.
        profiler.retime(|span| hazards.trace.moment(span));
    }
    // The standard library is not the user's to tune.
    let is_own =
        |note: &Finding| note.span.is_some_and(|span| usize::from(span.file.0) < project.files.len());
    found.extend(profiler.notes().into_iter().filter(is_own));
    found.extend(allowed.mistakes.iter().cloned().chain(refusals(&program)));
    found.retain(|it| !allowed.silences(it));
    found.sort_by_key(|it| (it.kind.severity(), it.moment.map(|moment| moment.position)));
    run.findings = by_line(found, sources).chain(stop).collect();
    run.stats.seconds = (service.platform.now() - start) / 1e3;

    let (Reruns { orders, widths, .. }, shadow_bytes) = (reruns, hazards.races.shadow_bytes() as u64);
    let profile = profiler.profile(sources);
    Ok((CheckReport { run, profile, orders, widths, shadow_bytes }, session))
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

/// What a browser would refuse for uniformity.
fn refusals(program: &Program) -> Vec<Finding> {
    let mut found = match &program.code {
        Code::Wgsl(launch) => warpscope_wgsl::uniformity(&launch.module.shader),
        Code::Script(launch) => launch
            .compiled
            .shaders()
            .iter()
            .flat_map(|(shader, _)| warpscope_wgsl::uniformity(shader))
            .collect(),
        Code::Assembly(_) => Vec::new(),
    };
    found.retain(|it| {
        !program.warnings.iter().any(|known| (known.kind, known.span) == (Kind::NonUniformBarrier, it.span))
    });
    found
}
