//! The rows of groups, waves, atomics and drawing.

use super::Meaning::*;
use super::Side::*;
use super::{Row, row};
use crate::check::builtins::gpu;
use crate::ir::Scalar::{Bool, Uint};
use crate::ir::{Atomic, Intrinsic, Wave};

#[rustfmt::skip]
pub const GROUP: &[Row] = &[
    row("uint3 Id", Kernel, Property(Intrinsic::GroupId, Uint, 3),
        "Which group this is. On its own it has as many components as the kernel's id.").also(&["Index"]),
    row("uint3 LocalId", Kernel, Property(Intrinsic::LocalId, Uint, 3),
        "This thread's place in its group. On its own it has as many components as the kernel's id."),
    row("uint LocalIndex", Kernel, Property(Intrinsic::LocalIndex, Uint, 1),
        "This thread's number in its group, from 0."),
    row("uint3 Size", Kernel, Property(Intrinsic::GroupSize, Uint, 3),
        "The threads of a group, along each axis."),
    row("uint3 Count", Kernel, Property(Intrinsic::GroupCount, Uint, 3),
        "The groups of this launch, along each axis."),
    row("void Sync()", Kernel, Values(gpu::sync),
        "Waits for the whole group, and orders its group-shared and array memory. A kernel that reaches it runs whole groups, and must guard its own indices.")
        .also(&["Barrier"]),
];

#[rustfmt::skip]
pub const WAVE: &[Row] = &[
    row("uint Size", Kernel, Property(Intrinsic::Wave(Wave::LaneCount), Uint, 1),
        "The lanes in a wave. It differs between devices.").also(&["LaneCount", "Width"]),
    row("uint Lane", Kernel, Property(Intrinsic::Wave(Wave::LaneIndex), Uint, 1),
        "This thread's lane, from 0.").also(&["LaneIndex", "LaneId"]),
    row("bool IsFirstLane", Kernel, Property(Intrinsic::Wave(Wave::IsFirstLane), Bool, 1),
        "Whether this is the lowest active lane.").also(&["IsFirst"]),
    row("T Sum(T value)", Kernel, WaveOperation(Wave::Sum), "The sum over the wave's active lanes."),
    row("T Product(T value)", Kernel, WaveOperation(Wave::Product), "The product over the active lanes."),
    row("T Min(T value)", Kernel, WaveOperation(Wave::Min), "The least value among the active lanes."),
    row("T Max(T value)", Kernel, WaveOperation(Wave::Max), "The greatest value among the active lanes."),
    row("T And(T value)", Kernel, WaveOperation(Wave::And), "The bitwise and over the active lanes."),
    row("T Or(T value)", Kernel, WaveOperation(Wave::Or), "The bitwise or over the active lanes."),
    row("T Xor(T value)", Kernel, WaveOperation(Wave::Xor),
        "The bitwise exclusive or over the active lanes."),
    row("T PrefixSum(T value)", Kernel, WaveOperation(Wave::PrefixSum),
        "The sum over the active lanes before this one.").also(&["ExclusiveSum"]),
    row("T PrefixProduct(T value)", Kernel, WaveOperation(Wave::PrefixProduct),
        "The product over the active lanes before this one."),
    row("bool All(bool value)", Kernel, WaveOperation(Wave::All), "Whether it holds in every active lane.")
        .also(&["AllTrue"]),
    row("bool Any(bool value)", Kernel, WaveOperation(Wave::Any), "Whether it holds in some active lane.")
        .also(&["AnyTrue"]),
    row("uint4 Ballot(bool value)", Kernel, WaveOperation(Wave::Ballot),
        "A bit for each lane in which it holds."),
    row("uint CountBits(bool value)", Kernel, Values(gpu::count_bits),
        "The number of active lanes in which it holds."),
    row("T ReadFirst(T value)", Kernel, WaveOperation(Wave::ReadFirst),
        "The value of the lowest active lane.").also(&["ReadLaneFirst", "BroadcastFirst", "First"]),
    row("T Shuffle(T value, uint lane)", Kernel, WaveOperation(Wave::Shuffle), "The value of another lane.")
        .also(&["ReadLaneAt", "ReadLane", "Broadcast"]),
    row("T ShuffleXor(T value, uint mask)", Kernel, WaveOperation(Wave::ShuffleXor),
        "The value of lane `Lane ^ mask`."),
    row("T ShuffleUp(T value, uint distance)", Kernel, WaveOperation(Wave::ShuffleUp),
        "The value of lane `Lane - distance`."),
    row("T ShuffleDown(T value, uint distance)", Kernel, WaveOperation(Wave::ShuffleDown),
        "The value of lane `Lane + distance`."),
];

#[rustfmt::skip]
pub const INTERLOCKED: &[Row] = &[
    row("T Add(ref T place, T value)", Both, Interlocked(Atomic::Add),
        "Adds, and gives the new value. It takes floats too."),
    row("T Increment(ref T place)", Both, InterlockedStep(1), "Adds 1, and gives the new value."),
    row("T Decrement(ref T place)", Both, InterlockedStep(-1), "Subtracts 1, and gives the new value."),
    row("T Exchange(ref T place, T value)", Both, Interlocked(Atomic::Exchange),
        "Stores, and gives the old value."),
    row("T CompareExchange(ref T place, T value, T comparand)", Both, Interlocked(Atomic::CompareExchange),
        "Stores `value` if the place holds `comparand`. Gives the old value."),
    row("T And(ref T place, T value)", Both, Interlocked(Atomic::And), "Bitwise and. Gives the old value."),
    row("T Or(ref T place, T value)", Both, Interlocked(Atomic::Or), "Bitwise or. Gives the old value."),
    row("T Xor(ref T place, T value)", Both, Interlocked(Atomic::Xor),
        "Bitwise exclusive or. Gives the old value."),
    row("T Min(ref T place, T value)", Both, Interlocked(Atomic::Min),
        "Keeps the lesser. Gives the old value."),
    row("T Max(ref T place, T value)", Both, Interlocked(Atomic::Max),
        "Keeps the greater. Gives the old value."),
];
