//! Check and Compare: the runs that they make, and the findings put together.

mod compare;
mod pass;
mod reruns;

use std::rc::Rc;

use warpscope_base::finding::{Finding, Findings, Kind};
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::source::Language;
use warpscope_checks::allow::Allowed;
use warpscope_checks::profile::Profiler;
use warpscope_protocol::Failure;
use warpscope_protocol::check::{Check, CheckReport, Compare};
use warpscope_protocol::run::Ending;

use self::pass::{Hazards, drive};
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
    let Check { project, max_steps, model } = question;
    if let Some(fault) = model.fault() {
        return Err(Failure::because(fault));
    }
    let program = service.program(project, &Target::simulator())?;
    let (sources, language) = (&program.sources, program.language());
    let allowed = Rc::new(Allowed::new(sources, language));
    let schedule = Schedule::warps(program.subgroup_size());
    let mut session = Session::simulated(program.clone(), schedule, *max_steps)?;
    let machine = session.machine().ok_or_else(|| Failure::because("the simulator did not start"))?;

    // Assembly has no warps: each thread takes its own turns.
    let is_assembly = language == Language::Tgpu;
    let model =
        warpscope_checks::profile::Model { lanes: if is_assembly { 1 } else { model.lanes }, ..*model };
    let model_order = Order::Warps { lanes: model.lanes };
    let profiles_too = is_assembly || schedule.order == model_order;
    let (mut hazards, mut profiler) = (Hazards::new(language, &allowed), Profiler::new(model));
    let start = service.platform.now();
    let stop = match profiles_too {
        true => drive(service, language, machine, &mut (&mut hazards, &mut profiler), *max_steps).await?,
        false => drive(service, language, machine, &mut hazards, *max_steps).await?,
    };

    let mut found = hazards.findings(sources);
    let mut reruns = Reruns::new(&program, &allowed, &hazards, &found);
    // After an error the result means nothing, so there is nothing to compare.
    if stop.is_none() && !found.iter().any(|it| it.is_error() && !allowed.silences(it)) {
        let more = reruns.run(service, machine).await?;
        found.extend(more);
    }
    let Reruns { orders, widths, .. } = reruns;
    if !profiles_too && stop.is_none() {
        let mut machine = program.machine(Schedule {
            order: model_order,
            subgroup_size: schedule.subgroup_size.min(model.lanes.max(4)),
        })?;
        drive(service, language, &mut *machine, &mut profiler, *max_steps).await?;
    }
    let (mut profile, mut notes) = (profiler.profile(sources), profiler.notes());
    if !profiles_too {
        // The turns of a run with other warps mean nothing to the debugger.
        notes.iter_mut().for_each(|note| note.moment = note.span.and_then(|span| hazards.trace.moment(span)));
        let requests =
            profile.lines.iter_mut().flat_map(|line| [&mut line.worst_shared, &mut line.worst_global]);
        requests.flatten().for_each(|request| request.moment = None);
    }
    // The standard library is not the user's to tune.
    notes.retain(|note| note.span.is_some_and(|span| usize::from(span.file.0) < project.files.len()));

    let mut run = session.report().await;
    run.stats.seconds = (service.platform.now() - start) / 1e3;
    let mut all = Findings::default();
    let parts =
        [std::mem::take(&mut run.findings), allowed.mistakes.clone(), found, refusals(&program), notes];
    for finding in parts.into_iter().flatten() {
        // Users think in lines, so two accesses on one line make one finding.
        let line = |span: Option<_>| {
            span.map(|span: warpscope_base::source::Span| sources.line_span(span.file, sources.line(span)))
        };
        let by_line = finding.kind.severity() == warpscope_base::finding::Severity::Note;
        let places =
            if by_line { (line(finding.span), line(finding.other)) } else { (finding.span, finding.other) };
        all.hit(finding.kind, places, finding.count, || finding);
    }
    let (silenced, mut findings): (Vec<_>, Vec<_>) =
        all.list().iter().cloned().partition(|it| allowed.silences(it));
    findings.sort_by_key(|it| (it.kind.severity(), it.moment.map(|moment| moment.position)));
    if let Some(stop) = stop {
        findings.retain(|it| (it.kind, it.span) != (stop.kind, stop.span));
        findings.push(stop);
        run.ending = Ending::Fault;
    }
    run.findings = findings;
    Ok((CheckReport { run, profile, orders, widths, allowed: silenced.len() as u32 }, session))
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
