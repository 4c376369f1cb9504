//! Follows suspect values, such as what a read out of bounds gave, to where they are used.
//!
//! An instruction that makes one calls [`Interpreter::suspect`], which announces the fault and marks the registers.
//! While a gang holds a mark, each instruction passes marks from its operands to its results, lane by lane. A mark
//! that reaches a store, an address or a branch is announced as a use. One that is overwritten first was discarded.
//!
//! A finding needs only one use, so the faults of a place that has had one are not followed for the rest of the launch.

mod across_lanes;
mod bits;
mod flow;
mod marks;

use std::rc::Rc;

use warpscope_base::finding::{Kind, Moment};
use warpscope_base::invariant::OrBroken;
use warpscope_base::observer::{Cause, Fault, Sink, Use};
use warpscope_base::source::Span;

use crate::code::op::Reg;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;
use marks::Mark;
pub use marks::Marks;

/// What the faults of one finding have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    span: Span,
    kind: Kind,
}

/// What one thread held when a fault happened to it.
pub struct Figures<'a> {
    pub thread: u64,
    word: &'a dyn Fn(Reg) -> u32,
}

impl Figures<'_> {
    pub fn word(&self, reg: Reg) -> u32 {
        (self.word)(reg)
    }
}

/// Tells a fault's cause, from the figures of one of the threads that it happened to.
pub trait Explain: Fn(&Figures, &mut dyn FnMut(Cause)) + 'static {}

impl<F: Fn(&Figures, &mut dyn FnMut(Cause)) + 'static> Explain for F {}

/// A fault that made suspect values, with all that is needed to tell of it later, for any of its threads.
struct Origin {
    site: Site,
    position: u64,
    first_thread: u64,
    regs: Box<[Reg]>,
    /// A row for each of `regs`, in the order of the gang's threads.
    rows: Vec<u32>,
    lanes: usize,
    explain: Box<dyn Explain>,
}

impl Origin {
    fn tell(&self, thread: u64, hear: &mut dyn FnMut(Cause)) {
        let lane = (thread - self.first_thread) as usize;
        let word = |reg| {
            let row = self.regs.iter().position(|&kept| kept == reg);
            row.map(|row| self.rows[row * self.lanes + lane]).or_broken("a fault's figures are kept")
        };
        (self.explain)(&Figures { thread, word: &word }, hear);
    }
}

impl Interpreter<'_> {
    /// Announces a fault that has made these lanes of these registers suspect, and follows them from here on.
    /// `figures` are the registers that `explain` reads. True if it is known to matter, and so needs no following.
    pub fn suspect(
        &mut self,
        gang: &mut Gang,
        span: Option<Span>,
        results: &[(Reg, Mask)],
        figures: &[Reg],
        explain: impl Fn(&Figures, &mut dyn FnMut(Cause)) + 'static,
    ) -> bool {
        span.is_some_and(|span| self.begin_following(gang, span, results, figures, Box::new(explain)))
    }

    fn begin_following(
        &mut self,
        gang: &mut Gang,
        span: Span,
        results: &[(Reg, Mask)],
        figures: &[Reg],
        explain: Box<dyn Explain>,
    ) -> bool {
        let mut faulty = Mask::EMPTY;
        for (_, lanes) in results {
            faulty.merge(&lanes.without(&faulty));
        }
        // An audited result that was folded to a constant shares its register with every other use of that number.
        let is_followed = results.iter().all(|(reg, lanes)| reg.index() < self.code.rows || lanes.is_empty());
        let Some(kind) = self.announce_fault(gang, span, &faulty, is_followed, &explain) else {
            return false;
        };
        let site = Site { span, kind };
        if !is_followed || self.used_sites.contains(&site) {
            return true;
        }

        let mut rows = Vec::with_capacity(figures.len() * gang.lanes);
        for &reg in figures {
            gang.append_by_thread(reg, &mut rows);
        }
        let origin = Rc::new(Origin {
            site,
            position: self.position(),
            first_thread: self.first_thread(gang),
            regs: figures.into(),
            rows,
            lanes: gang.lanes,
            explain,
        });
        for (reg, lanes) in results {
            gang.marks.add(
                *reg,
                [Mark { origin: origin.clone(), lanes: lanes.clone(), bits: u32::MAX, offset: 0 }],
            );
        }
        false
    }

    /// Announces what happened to some lanes, with the figures of the lowest. Gives its kind, if there is a lane.
    pub fn announce_fault(
        &mut self,
        gang: &Gang,
        span: Span,
        lanes: &Mask,
        is_followed: bool,
        explain: &dyn Explain,
    ) -> Option<Kind> {
        let lane = lanes.lowest()?;
        let thread = self.thread_in(gang, lane);
        let position = self.position();
        let count = lanes.count().into();
        let mut kind = None;
        explain(&Figures { thread, word: &|reg| gang.registers.get(reg, lane) }, &mut |cause| {
            kind = Some(cause.kind());
            self.observer.fault(&Fault { position, span, thread, count, cause, is_followed });
        });
        kind
    }

    /// The active lanes of this register are used. `span` says where.
    fn reach(&mut self, gang: &mut Gang, reg: Reg, sink: Sink, span: Option<Span>) {
        while let Some((mark, lane)) = gang.marks.first_among(reg, &gang.active) {
            let site = mark.origin.site;
            if self.used_sites.insert(site) {
                let moment = Moment { position: self.position(), thread: self.thread_in(gang, lane) };
                let thread = moment.thread.wrapping_add_signed(mark.offset.into());
                let position = mark.origin.position;
                mark.origin.tell(thread, &mut |cause| {
                    let fault =
                        Fault { position, span: site.span, thread, count: 1, cause, is_followed: true };
                    self.observer.used(&Use { fault, sink, span, moment });
                });
            }
            gang.marks.forget(site);
        }
    }

    fn thread_in(&self, gang: &Gang, lane: usize) -> u64 {
        self.first_thread(gang) + gang.original_lane(lane) as u64
    }
}
