//! Finds loops that wait for another group: the machine says that a group cannot leave a loop by itself, and then
//! another group changes what it polls.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::language::Language;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::{Access, Interest, Observer, Wait};
use warpscope_base::source::{Sources, Span};

use super::atomics::{bits_in_lane, reads};
use crate::races::Conflict;
use crate::{element, mention};

/// The latest so many reads of a group are kept, which is more than a wait polls in a round.
const KEPT_READS: usize = 1024;

/// One thread's atomic access.
#[derive(Clone, Copy)]
struct Seen {
    span: Span,
    moment: Moment,
    region: Region,
    address: u32,
    /// What it read, or left.
    bits: u64,
}

/// A loop that some group could not leave.
struct Stuck {
    launch: Rc<LaunchInfo>,
    poll: Seen,
    /// The write by another group that changed what it polled.
    answer: Option<Seen>,
}

#[derive(Default)]
pub struct Waits {
    launch: Option<Rc<LaunchInfo>>,
    /// By slot.
    recent_reads: Vec<VecDeque<Seen>>,
    /// By element: the groups that wait for it, each with its loop and its poll.
    polled: BTreeMap<(Region, u32), BTreeMap<u64, (Span, Seen)>>,
    /// By the place of their waits.
    loops: BTreeMap<Span, Stuck>,
}

impl Observer for Waits {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.recent_reads = vec![VecDeque::new(); launch.resident_groups as usize];
        self.polled.clear();
        self.launch = Some(launch.clone());
    }

    fn group_ended(&mut self, _: u64, group: u64) {
        let Some(launch) = &self.launch else { return };
        self.recent_reads[launch.slot_of(group)].clear();
        self.polled.retain(|_, waiters| {
            waiters.remove(&group);
            !waiters.is_empty()
        });
    }

    fn group_waits(&mut self, wait: &Wait) {
        let Some(launch) = &self.launch else { return };
        let latest_first = self.recent_reads[launch.slot_of(wait.group)].iter().rev();
        for &poll in latest_first.take_while(|read| read.moment.position >= wait.since) {
            let stuck = || Stuck { launch: launch.clone(), poll, answer: None };
            if self.loops.entry(wait.span).or_insert_with(stuck).answer.is_some() {
                return;
            }
            let waiters = self.polled.entry((poll.region, poll.address)).or_default();
            waiters.entry(wait.group).or_insert((wait.span, poll));
        }
    }

    fn access(&mut self, access: &Access) {
        if !access.kind.is_atomic() || !matches!(access.region, Region::Buffer(_)) {
            return;
        }
        let Some(launch) = self.launch.clone() else { return };
        let group = launch.group_of(access.lanes.first);
        for lane in access.lanes.lanes() {
            let seen = Seen {
                span: access.span,
                moment: Moment { position: access.position, thread: access.lanes.first + lane as u64 },
                region: access.region,
                address: access.addresses[lane],
                bits: bits_in_lane(access, lane),
            };
            if access.kind.writes() {
                self.answer_waiters(seen, group, &launch);
            }
            if reads(access.kind) {
                let recent = &mut self.recent_reads[launch.slot_of(group)];
                if recent.len() == KEPT_READS {
                    recent.pop_front();
                }
                recent.push_back(seen);
            }
        }
    }
}

impl Waits {
    fn answer_waiters(&mut self, write: Seen, group: u64, launch: &Rc<LaunchInfo>) {
        let Some(waiters) = self.polled.get(&(write.region, write.address)) else { return };
        for (&waiter, &(place, poll)) in waiters {
            if waiter != group
                && write.bits != poll.bits
                && let Some(stuck) = self.loops.get_mut(&place)
                && stuck.answer.is_none()
            {
                *stuck = Stuck { launch: launch.clone(), poll, answer: Some(write) };
            }
        }
    }

    /// `finished` are the conflicts of a run that came to its end. They name the writer where this run deadlocked
    /// before that had started.
    pub fn findings(
        &self,
        finished: &[Conflict],
        language: &dyn Language,
        sources: &Sources,
    ) -> Vec<Finding> {
        let describe = |(&place, stuck): (&Span, &Stuck)| stuck.finding(place, finished, language, sources);
        self.loops.iter().filter_map(describe).collect()
    }
}

impl Stuck {
    fn finding(
        &self,
        place: Span,
        finished: &[Conflict],
        language: &dyn Language,
        sources: &Sources,
    ) -> Option<Finding> {
        let Self { launch, poll, answer } = self;
        let info = launch.regions.iter().find(|info| info.region == poll.region)?;
        let value = |bits| element::value(info, poll.address, bits);
        let group = language.advice().group;
        let waiter = poll.moment.thread;

        let (write, who, end) = match answer {
            Some(write) => {
                let writer = mention::thread(write.moment.thread, waiter, launch, language);
                let who = mention::thread(waiter, write.moment.thread, launch, language);
                (write.span, who, format!("until {writer} changes it to {}", value(write.bits)))
            }
            None => {
                let write = finished.iter().find_map(|conflict| conflict.foreign_write_for(poll.span))?;
                let who = format!("thread {}", launch.thread_name(waiter));
                (write, who, format!("for a {group} that has not started to change it"))
            }
        };
        let message = format!(
            "{who} waits in this loop while `{}` is {}, {end} {}",
            element::name(info, poll.address, 1),
            value(poll.bits),
            mention::place(write, place, sources),
        );
        let help = format!(
            "nothing promises that one {group} runs while another waits, and Apple's and mobile GPUs hang or time out \
             here: split the work into two dispatches, or give up after some tries and compute the value instead"
        );
        let mut finding = Finding::new(Kind::ForwardProgress, place, message)
            .with_help(help)
            .with_other(write)
            .with_variable(element::variable(info, poll.address))
            .with_moment(poll.moment);
        finding.other_moment = answer.map(|write| write.moment);
        Some(finding)
    }
}
