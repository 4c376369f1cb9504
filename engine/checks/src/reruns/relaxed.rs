//! A place that counts on an order between atomics, the trial that takes that order away, and the finding.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Language;
use warpscope_base::machine::{LaunchInfo, Region};
use warpscope_base::observer::{Interest, Observer, PendingAtomic};
use warpscope_base::source::{Sources, Span};

use super::chain::{Flag, Meeting};
use super::departure::Departure;
use super::history::{Element, Event};
use crate::{element, mention};

/// The most accesses of one place that a trial reorders.
const MOST_REORDERED: usize = 1 << 16;

/// An atomic in the source, as one call of its function makes it. It is the same in every run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub span: Span,
    pub instruction: u32,
}

/// What seems to order two atomics.
#[derive(Clone)]
pub enum Link {
    Flag(Box<Flag>),
    /// One that orders other memory.
    Barrier(Span),
}

/// What becomes of an access when it changes places with a write.
#[derive(Clone, Copy)]
pub enum Slip {
    StaleRead,
    LostWrite,
    EarlyRead,
}

#[derive(Clone)]
pub struct Reordering {
    pub slip: Slip,
    pub access: Event,
    pub write: Event,
    pub link: Link,
    /// What the access may find in the element.
    pub instead: u64,
}

/// One thread's accesses to one element in one launch.
#[derive(PartialEq, Eq, Hash)]
struct Series {
    launch: u64,
    thread: u64,
    region: Region,
    address: u32,
}

#[derive(Default)]
struct Plan {
    /// By the number of an access in its series: what it finds.
    overtakes: FxHashMap<u32, u64>,
    /// Those that the trial has made.
    accesses: u32,
}

/// It is also the observer of its trial, which repeats the run in which it was found.
pub struct Handoff {
    pub place: Place,
    /// The first, which the finding tells of.
    example: Reordering,
    launch: Rc<LaunchInfo>,
    plans: FxHashMap<Series, Plan>,
    /// The index of the launch that its trial is in.
    launch_in_trial: u64,
}

impl Handoff {
    pub fn new(place: Place, example: Reordering, launch: Rc<LaunchInfo>) -> Self {
        Self { place, example, launch, plans: FxHashMap::default(), launch_in_trial: 0 }
    }

    pub fn add(&mut self, reordering: &Reordering, launch: u64) {
        if self.plans.len() < MOST_REORDERED {
            let Reordering { access, instead, .. } = *reordering;
            let Element { region, address, .. } = access.element;
            let series = Series { launch, thread: access.moment.thread, region, address };
            self.plans.entry(series).or_default().overtakes.entry(access.number).or_insert(instead);
        }
    }

    /// `departure` is that of its trial.
    pub fn finding(
        &self,
        departure: &Departure,
        language: &dyn Language,
        sources: &Sources,
    ) -> Option<Finding> {
        let Reordering { slip, access, write, instead, .. } = self.example;
        let element = access.element;
        let info = self.launch.regions.iter().find(|info| info.region == element.region)?;
        let name = element::name(info, element.address, 1);
        let [found, instead] =
            [access.before, instead].map(|bits| element::value(info, element.address, bits));
        let who = mention::thread(access.moment.thread, write.moment.thread, &self.launch, language);
        let writer = mention::thread(write.moment.thread, access.moment.thread, &self.launch, language);
        let place = mention::place(write.span, access.span, sources);

        let slip = match slip {
            Slip::StaleRead => {
                format!(
                    "{who} may read `{name}` as {instead} instead of {found}, and miss what {writer} writes {place}"
                )
            }
            Slip::LostWrite => {
                format!(
                    "{who} may change `{name}` before {writer} stores {found} to it {place}, which undoes that"
                )
            }
            Slip::EarlyRead => {
                format!(
                    "{who} may read `{name}` as {instead} instead of {found}, which {writer} writes later {place}"
                )
            }
        };
        let message =
            format!("{slip}, although {}: then {}", self.link_in_words(sources)?, departure.describe());
        let mut finding = Finding::new(Kind::RelaxedOrder, access.span, message)
            .with_help(self.cure(language))
            .with_other(write.span)
            .with_variable(element::variable(info, element.address))
            .with_moment(access.moment);
        finding.other_moment = Some(write.moment);
        Some(finding)
    }

    fn link_in_words(&self, sources: &Sources) -> Option<String> {
        let place = |span| mention::place(span, self.place.span, sources);
        match self.example.link {
            Link::Barrier(span) => Some(format!("the barrier {} lies between them", place(span))),
            Link::Flag(ref flag) => {
                let Flag { meeting, first, second } = **flag;
                let element = first.element;
                let info = self.launch.regions.iter().find(|info| info.region == element.region)?;
                let flag = element::name(info, element.address, 1);
                let [first, second] = [first.span, second.span].map(place);
                Some(match meeting {
                    Meeting::Seen => {
                        format!("`{flag}` is written after that {first} and read first {second}")
                    }
                    Meeting::Missed => {
                        format!("a read of `{flag}` after that {first} has missed the write {second}")
                    }
                })
            }
        }
    }

    fn cure(&self, language: &dyn Language) -> String {
        let Reordering { access, write, link, .. } = &self.example;
        let advice = language.advice();
        let barrier =
            if access.element.owner.is_some() { advice.barriers.shared } else { advice.barriers.storage };
        let cure = match link {
            Link::Barrier(_) => {
                format!("each barrier orders only its own memory, so put `{barrier}` there too")
            }
            Link::Flag(flag) if flag.meeting == Meeting::Missed => {
                "keep the flags in one atomic, and decide by what its update returns".into()
            }
            Link::Flag(_) if access.group == write.group => {
                format!("put `{barrier}` between the two, or pack the flag and the value into one atomic")
            }
            Link::Flag(_) => format!(
                "no barrier reaches another {}, so pack the flag and the value into one atomic, or read the value in \
                 a second dispatch",
                advice.group
            ),
        };
        format!("atomics are relaxed: any GPU may reorder them, though seldom enough to pass a test; {cure}")
    }
}

impl Observer for Handoff {
    fn interest(&self) -> Interest {
        Interest { overtakes: true, ..Interest::default() }
    }

    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch_in_trial = launch.index;
    }

    fn overtake(&mut self, atomic: &PendingAtomic) -> Option<u64> {
        let PendingAtomic { span, instruction, region, address, thread, .. } = *atomic;
        let is_its_place = Place { span, instruction } == self.place;
        let plan = self.plans.get_mut(&Series { launch: self.launch_in_trial, thread, region, address })?;
        plan.accesses += 1;
        if is_its_place { plan.overtakes.get(&plan.accesses).copied() } else { None }
    }
}
