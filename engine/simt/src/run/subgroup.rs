//! What subgroup operations give, once their threads have all arrived.

use crate::code::function::Function;
use crate::code::op::{Op, Reg, Subgroup, SubgroupOp};
use crate::code::wide::Pair;
use crate::run::gang::Gang;
use crate::run::geometry::Geometry;

/// The registers of one scalar.
trait Held: Copy {
    type Bits: Copy + Default + PartialEq;

    fn reader(self, gang: &Gang) -> impl Fn(usize) -> Self::Bits;
    /// To the active lanes.
    fn write(self, gang: &mut Gang, results: &[Self::Bits]);
    fn apply(function: Function, a: Self::Bits, b: Self::Bits) -> Self::Bits;
    fn truncate(bits: u64) -> Self::Bits;
}

impl Held for Reg {
    type Bits = u32;

    fn reader(self, gang: &Gang) -> impl Fn(usize) -> u32 {
        let lanes = gang.registers.lanewise(self);
        move |lane| lanes.get(lane)
    }

    fn write(self, gang: &mut Gang, results: &[u32]) {
        gang.registers.write(self, &gang.active, results);
    }

    fn apply(function: Function, a: u32, b: u32) -> u32 {
        function.apply([a, b, 0])
    }

    fn truncate(bits: u64) -> u32 {
        bits as u32
    }
}

impl Held for Pair {
    type Bits = u64;

    fn reader(self, gang: &Gang) -> impl Fn(usize) -> u64 {
        let lanes = gang.registers.wide_lanes(self);
        move |lane| lanes.get(lane)
    }

    fn write(self, gang: &mut Gang, results: &[u64]) {
        for (reg, shift) in self.into_iter().zip([0, 32]) {
            let row = gang.registers.overwrite_lanes(reg);
            gang.active.each(|lane| row[lane] = (results[lane] >> shift) as u32);
        }
    }

    fn apply(function: Function, a: u64, b: u64) -> u64 {
        function.apply_wide([a, b, 0])
    }

    fn truncate(bits: u64) -> u64 {
        bits
    }
}

/// What an active lane brings to a subgroup operation.
#[derive(Clone, Copy)]
struct LaneInput<Bits> {
    value: Bits,
    source_lane: u32,
}

/// Does a subgroup operation among the active lanes of these gangs, which are in order.
pub fn run_if_subgroup_op(op: &Op, gangs: &mut [&mut Gang], geometry: &Geometry) {
    match op {
        Op::Subgroup(subgroup) => run(subgroup, gangs, geometry),
        Op::WideSubgroup(subgroup) => run(subgroup, gangs, geometry),
        _ => {}
    }
}

fn run<H: Held>(subgroup: &Subgroup<H>, gangs: &mut [&mut Gang], geometry: &Geometry) {
    // Lay the threads out in one row, from the start of the first subgroup that takes part.
    let start = gangs[0].first / geometry.subgroup_size * geometry.subgroup_size;
    let last = &gangs[gangs.len() - 1];
    let length = last.first + last.lanes - start;
    let mut inputs = vec![None; length];
    for gang in gangs.iter() {
        let value_of = subgroup.value.reader(gang);
        let source_lanes = gang.registers.lanewise(subgroup.lane);
        let inputs = &mut inputs[gang.first - start..];
        gang.active.each(|lane| {
            inputs[lane] = Some(LaneInput { value: value_of(lane), source_lane: source_lanes.get(lane) });
        });
    }

    // A subgroup never spans two groups, so a group's last one may be short.
    let mut results = vec![H::Bits::default(); length];
    let size = geometry.subgroup_size;
    for (inputs, results) in inputs.chunks(geometry.threads).zip(results.chunks_mut(geometry.threads)) {
        for (inputs, results) in inputs.chunks(size).zip(results.chunks_mut(size)) {
            run_in_one_subgroup::<H>(subgroup.operation, inputs, results);
        }
    }

    for gang in gangs {
        let results = &results[gang.first - start..];
        subgroup.to.write(gang, results);
    }
}

/// Inactive lanes have no input, and nothing reads their results. A shuffle from one gives zero.
fn run_in_one_subgroup<H: Held>(
    operation: SubgroupOp,
    inputs: &[Option<LaneInput<H::Bits>>],
    results: &mut [H::Bits],
) {
    let mut active = inputs.iter().enumerate().filter_map(|(lane, input)| input.map(|input| (lane, input)));
    match operation {
        SubgroupOp::Reduce(function) => {
            if let Some(total) = active.map(|(_, input)| input.value).reduce(|a, b| H::apply(function, a, b))
            {
                results.fill(total);
            }
        }
        SubgroupOp::InclusiveScan(function) | SubgroupOp::ExclusiveScan { function, .. } => {
            let mut before = None;
            for (lane, LaneInput { value, .. }) in active {
                let after = before.map_or(value, |before| H::apply(function, before, value));
                results[lane] = match operation {
                    SubgroupOp::ExclusiveScan { identity, .. } => before.unwrap_or(H::truncate(identity)),
                    _ => after,
                };
                before = Some(after);
            }
        }
        SubgroupOp::Ballot(word) => {
            let votes =
                active.filter(|(lane, vote)| vote.value != H::truncate(0) && *lane as u32 / 32 == word);
            results.fill(H::truncate(votes.fold(0, |bits, (lane, _)| bits | 1 << (lane % 32))));
        }
        SubgroupOp::BroadcastFirst => {
            if let Some((_, first)) = active.next() {
                results.fill(first.value);
            }
        }
        SubgroupOp::Shuffle(_) => {
            for (lane, input) in active {
                if let Some(Some(source)) = inputs.get(input.source_lane as usize) {
                    results[lane] = source.value;
                }
            }
        }
    }
}
