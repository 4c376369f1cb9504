//! Finds reads of workgroup memory that no thread of the group has stored to yet.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Findings, Kind, Moment};
use warpscope_base::language::Language;
use warpscope_base::machine::{LaunchInfo, Region, RegionInfo};
use warpscope_base::observer::{Access, AccessKind, Interest, Observer};
use warpscope_base::source::Sources;

use crate::checker::Checker;
use crate::element;

pub struct UnwrittenReads {
    findings: Findings,
    /// The language's word for a group.
    group: &'static str,
    launch: Option<Rc<LaunchInfo>>,
    variables: Vec<Variable>,
}

/// A workgroup variable of the launch in progress.
struct Variable {
    /// In the launch's regions.
    index: usize,
    region: Region,
    /// A cell has `1 << shift` bytes.
    shift: u32,
    cells: usize,
    /// For each cell of each of the launch's slots.
    written: Vec<bool>,
    /// How many of those are false. At zero there is nothing left to find.
    unwritten: usize,
}

impl Variable {
    fn new(index: usize, info: &RegionInfo, slots: usize) -> Self {
        let shift = element::cell_shift(info);
        let cells = (info.bytes >> shift) as usize;
        let unwritten = cells.saturating_mul(slots);
        Self { index, region: info.region, shift, cells, written: vec![false; unwritten], unwritten }
    }
}

impl Checker for UnwrittenReads {
    fn new(language: &dyn Language) -> Self {
        Self {
            findings: Findings::default(),
            group: language.advice().group,
            launch: None,
            variables: Vec::new(),
        }
    }

    fn findings(&self, earlier: &[Finding], sources: &Sources) -> Vec<Finding> {
        // A read that came too early is a race, and is said to be one already.
        let is_in_race = |read: &Finding, race: &Finding| {
            let line = read.span.map(|span| sources.line(span));
            let mut accesses = [race.span, race.other].into_iter().flatten();
            race.kind == Kind::DataRace
                && race.variable == read.variable
                && accesses.any(|span| Some(sources.line(span)) == line)
        };
        let reads = self.findings.list().iter();
        reads.filter(|read| !earlier.iter().any(|race| is_in_race(read, race))).cloned().collect()
    }
}

impl Observer for UnwrittenReads {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.variables.clear();
        for (index, info) in launch.regions.iter().enumerate() {
            if let Region::Shared(_) = info.region {
                self.variables.push(Variable::new(index, info, launch.resident_groups as usize));
            }
        }
        self.launch = Some(launch.clone());
    }

    fn group_began(&mut self, _position: u64, group: u64) {
        let Some(launch) = &self.launch else { return };
        let slot = launch.slot_of(group);
        for variable in &mut self.variables {
            let own = &mut variable.written[slot * variable.cells..][..variable.cells];
            variable.unwritten += own.iter().filter(|written| **written).count();
            own.fill(false);
        }
    }

    fn access(&mut self, access: &Access) {
        let is_watched =
            |variable: &&mut Variable| variable.region == access.region && variable.unwritten > 0;
        let Some(variable) = self.variables.iter_mut().find(is_watched) else { return };
        let Some(launch) = &self.launch else { return };
        let slot = launch.slot_of(launch.group_of(access.lanes.first));
        let reads = !matches!(access.kind, AccessKind::Write | AccessKind::AtomicWrite);
        let length = (access.size >> variable.shift).max(1) as usize;

        let mut first_lane = None;
        let mut count = 0;
        for lane in access.lanes.lanes() {
            let start = slot * variable.cells + (access.addresses[lane] >> variable.shift) as usize;
            let Some(cells) = variable.written.get_mut(start..start + length) else { continue };
            let unwritten = cells.iter().filter(|written| !**written).count();
            if unwritten > 0 && reads {
                first_lane.get_or_insert(lane);
                count += 1;
            }
            if unwritten > 0 && access.kind.writes() {
                cells.fill(true);
                variable.unwritten -= unwritten;
            }
        }

        if let Some(lane) = first_lane {
            let describe = || describe(access, lane, launch, &launch.regions[variable.index], self.group);
            let finding = self.findings.hit(Kind::UnwrittenRead, (Some(access.span), None), count, describe);
            finding.launched_at.extend(launch.span);
        }
    }
}

fn describe(access: &Access, lane: usize, launch: &LaunchInfo, info: &RegionInfo, group: &str) -> Finding {
    let thread = access.lanes.first + lane as u64;
    let message = format!(
        "thread {} {} `{}`, which no thread of its {group} has stored to",
        launch.thread_name(thread),
        if access.kind.writes() { "updates" } else { "reads" },
        element::name(info, access.addresses[lane], access.size),
    );
    Finding::new(Kind::UnwrittenRead, access.span, message)
        .with_help(
            "it reads zero here, but other GPU interfaces leave rubbish: store to every element first, from the \
             threads without data too, and then pass a barrier",
        )
        .with_variable(&info.name)
        .with_moment(Moment { position: access.position, thread })
}
