//! Subgroup operations carry marks from thread to thread, and a shuffle from a lane that takes no part makes one.

use std::collections::BTreeSet;

use warpscope_base::observer::{Cause, MissingLane};
use warpscope_base::source::Span;

use super::Site;
use super::marks::Mark;
use crate::code::op::{Op, Reg, SubgroupOp};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;

/// A subgroup operation on scalars of either size.
struct Exchange<'a> {
    operation: SubgroupOp,
    to: &'a [Reg],
    value: &'a [Reg],
    source: Reg,
}

/// A thread that takes part.
#[derive(Clone, Copy)]
struct Member {
    gang: usize,
    lane: usize,
    /// The index in the batch of its subgroup's first thread.
    subgroup: usize,
    /// Its lane of that subgroup.
    id: u32,
}

/// One thread's result takes in another's value.
#[derive(Clone, Copy)]
struct Handover {
    sender: Member,
    receiver: Member,
}

impl Handover {
    fn distance(self) -> i32 {
        self.sender.id.cast_signed() - self.receiver.id.cast_signed()
    }

    /// Whether one mark can stand for both.
    fn is_parallel_to(&self, other: &Self) -> bool {
        self.sender.gang == other.sender.gang
            && self.receiver.gang == other.receiver.gang
            && self.distance() == other.distance()
    }
}

impl Interpreter<'_> {
    /// Comes before the operation, with the gangs that take part in it. Any other instruction is left alone.
    #[inline]
    pub fn follow_across_lanes(&mut self, op: &Op, gangs: &mut [&mut Gang]) {
        use std::slice::from_ref as one;

        let exchange = match op {
            Op::Subgroup(op) => {
                Exchange { operation: op.operation, to: one(&op.to), value: one(&op.value), source: op.lane }
            }
            Op::WideSubgroup(op) => {
                Exchange { operation: op.operation, to: &op.to, value: &op.value, source: op.lane }
            }
            _ => return,
        };
        if gangs.iter().any(|gang| !gang.marks.is_empty()) {
            self.carry_marks(&exchange, gangs);
        }
        if let SubgroupOp::Shuffle(span) = exchange.operation
            && self.interest.arithmetic
        {
            self.suspect_missing_lanes(&exchange, span, gangs);
        }
    }

    /// In the order of their threads.
    fn members(&self, gangs: &[&mut Gang]) -> Vec<Member> {
        let mut members = Vec::with_capacity(gangs.iter().map(|gang| gang.lanes).sum());
        for (index, gang) in gangs.iter().enumerate() {
            gang.active.each(|lane| {
                let thread = gang.first + lane;
                let id = (thread % self.geometry.threads) & (self.geometry.subgroup_size - 1);
                members.push(Member { gang: index, lane, subgroup: thread - id, id: id as u32 });
            });
        }
        members
    }

    #[inline(never)]
    fn carry_marks(&self, exchange: &Exchange, gangs: &mut [&mut Gang]) {
        for gang in gangs.iter_mut() {
            // The lane to read from is like the condition of a `select`: it decides the result.
            let chosen_by = gang.marks.among(exchange.source, &gang.active);
            let marks: Vec<Mark> = chosen_by.map(|mark| Mark { bits: u32::MAX, ..mark }).collect();
            exchange.to.iter().for_each(|&to| gang.marks.replace(to, marks.clone()));
        }

        let is_marked = |gang: &&mut Gang| exchange.value.iter().any(|&reg| !gang.marks.of(reg).is_empty());
        if !gangs.iter().any(is_marked) {
            return;
        }
        for subgroup in self.members(gangs).chunk_by(|a, b| a.subgroup == b.subgroup) {
            match exchange.operation {
                SubgroupOp::Shuffle(_) => exchange.shuffle(subgroup, gangs),
                _ => exchange.combine(subgroup, gangs),
            }
        }
    }

    /// For each gang, the lanes whose `source` names a lane that takes no part.
    fn lanes_that_miss(&self, source: Reg, gangs: &[&mut Gang]) -> Vec<Mask> {
        let size = self.geometry.subgroup_size;
        // Mostly every lane of every subgroup takes part.
        if let [gang] = gangs
            && [gang.first, gang.lanes, self.geometry.threads].iter().all(|count| count & (size - 1) == 0)
            && gang.active.count() as usize == gang.lanes
        {
            let wanted = gang.registers.lanewise(source);
            return vec![gang.active.clone().split_lanes(|lane| wanted.get(lane) as usize >= size)];
        }

        let mut faulty = vec![Mask::EMPTY; gangs.len()];
        for subgroup in self.members(gangs).chunk_by(|a, b| a.subgroup == b.subgroup) {
            let present = subgroup.iter().fold(0, |lanes: u128, member| lanes | 1 << member.id);
            for member in subgroup {
                let wanted = gangs[member.gang].registers.get(source, member.lane);
                if present.unbounded_shr(wanted) & 1 == 0 {
                    faulty[member.gang].insert(member.lane);
                }
            }
        }
        faulty
    }

    #[inline(never)]
    fn suspect_missing_lanes(&mut self, exchange: &Exchange, span: Option<Span>, gangs: &mut [&mut Gang]) {
        let source = exchange.source;
        let faulty = self.lanes_that_miss(source, gangs);
        let threads = self.geometry.threads as u64;
        let size = self.geometry.subgroup_size as u32;
        for (gang, lanes) in gangs.iter_mut().zip(faulty).filter(|(_, lanes)| !lanes.is_empty()) {
            let results: Vec<(Reg, Mask)> = exchange.to.iter().map(|&to| (to, lanes.clone())).collect();
            self.suspect(gang, span, &results, &[source], move |figures, tell| {
                let wanted = figures.word(source);
                let subgroup_start = figures.thread % threads / u64::from(size) * u64::from(size);
                let why = if wanted >= size {
                    MissingLane::OutsideSubgroup
                } else if subgroup_start + u64::from(wanted) >= threads {
                    MissingLane::OutsideWorkgroup
                } else {
                    MissingLane::Idle
                };
                tell(Cause::InactiveLane { lane: wanted.cast_signed(), size, why });
            });
        }
    }
}

impl Exchange<'_> {
    fn shuffle(&self, subgroup: &[Member], gangs: &mut [&mut Gang]) {
        let handover_to = |&receiver: &Member| {
            let wanted = gangs[receiver.gang].registers.get(self.source, receiver.lane);
            Some(Handover { sender: member_with(wanted, subgroup)?, receiver })
        };
        let handovers: Vec<Handover> = subgroup.iter().filter_map(handover_to).collect();
        for parallel in handovers.chunk_by(Handover::is_parallel_to) {
            let Handover { sender, receiver } = parallel[0];
            for (&value, &to) in self.value.iter().zip(self.to) {
                let marks = gangs[sender.gang].marks.of(value).iter();
                let handed: Vec<Mark> = marks.filter_map(|mark| handed_over(mark, parallel)).collect();
                gangs[receiver.gang].marks.add(to, handed);
            }
        }
    }

    /// A reduction, a scan, a ballot or a broadcast of the first. Whoever gets a later lane's value gets an earlier
    /// one's too, so the first mark of each site is enough.
    fn combine(&self, subgroup: &[Member], gangs: &mut [&mut Gang]) {
        let mut sites = BTreeSet::new();
        for (index, &sender) in subgroup.iter().enumerate() {
            let receivers = match self.operation {
                SubgroupOp::InclusiveScan(_) => &subgroup[index..],
                SubgroupOp::ExclusiveScan { .. } => &subgroup[index + 1..],
                SubgroupOp::Ballot(word) if sender.id / 32 != word => continue,
                SubgroupOp::BroadcastFirst if index > 0 => break,
                _ => subgroup,
            };
            let held = self.value.iter().flat_map(|&reg| gangs[sender.gang].marks.of(reg));
            let first_of_sites =
                held.filter(|mark| mark.lanes.contains(sender.lane) && sites.insert(mark.origin.site));
            let reached = |mark: &Mark| self.bits_reached(mark.origin.site, subgroup, gangs);
            let marks: Vec<Mark> =
                first_of_sites.map(|mark| Mark { bits: reached(mark), ..mark.clone() }).collect();
            for mark in marks {
                for &receiver in receivers {
                    for &to in self.to {
                        gangs[receiver.gang]
                            .marks
                            .add(to, handed_over(&mark, &[Handover { sender, receiver }]));
                    }
                }
            }
        }
    }

    /// The bits of a combined result that the values of one site reach. In a ballot each lane has one to itself.
    fn bits_reached(&self, site: Site, subgroup: &[Member], gangs: &[&mut Gang]) -> u32 {
        let SubgroupOp::Ballot(word) = self.operation else { return u32::MAX };
        let has_suspect_vote = |member: &&Member| {
            let mut marks = self.value.iter().flat_map(|&reg| gangs[member.gang].marks.of(reg));
            member.id / 32 == word
                && marks.any(|mark| mark.origin.site == site && mark.lanes.contains(member.lane))
        };
        subgroup.iter().filter(has_suspect_vote).fold(0, |bits, member| bits | 1 << (member.id % 32))
    }
}

fn member_with(id: u32, subgroup: &[Member]) -> Option<Member> {
    match subgroup.get(id as usize) {
        // So it is wherever no earlier lane is idle.
        Some(&member) if member.id == id => Some(member),
        _ => Some(subgroup[subgroup.binary_search_by_key(&id, |member| member.id).ok()?]),
    }
}

/// The mark that the receivers get, if any of the senders has this one.
fn handed_over(mark: &Mark, parallel: &[Handover]) -> Option<Mark> {
    let mut marked = parallel.iter().filter(|handover| mark.lanes.contains(handover.sender.lane)).peekable();
    let offset = mark.offset + marked.peek()?.distance();
    let mut lanes = Mask::EMPTY;
    marked.for_each(|handover| lanes.insert(handover.receiver.lane));
    Some(Mark { offset, ..mark.narrowed(lanes, mark.bits) })
}
