//! Barriers and subgroup operations: where threads need each other.
//!
//! Threads meet if they are at the same instruction in the same turn of every loop around it. A barrier that
//! only some of a group reach is announced, and then lets those through.

use warpscope_base::observer::{Barrier, Cause, Fault};
use warpscope_base::source::Span;

use crate::code::op::{Exchange, Fence, Op, Subgroup};
use crate::run::cursor::{Cursor, State};
use crate::run::execute::Run;
use crate::run::geometry::Geometry;

impl Run<'_> {
    /// For a cursor that holds whole groups.
    #[inline]
    pub fn pass_barrier_alone(&mut self, cursor: &Cursor, fence: &Fence) {
        if cursor.active.count() as usize == cursor.lanes {
            return;
        }
        let threads = self.geometry.threads;
        for first in (0..cursor.lanes).step_by(threads) {
            let present: Vec<bool> =
                (first..first + threads).map(|lane| cursor.active.contains(lane)).collect();
            self.check_presence(self.first_thread(cursor) + first as u64, &present, fence.span, |_| None);
        }
    }

    fn check_presence(
        &mut self,
        first: u64,
        present: &[bool],
        span: Span,
        other: impl Fn(usize) -> Option<Span>,
    ) {
        let find = |wanted: bool| present.iter().position(|&is_present| is_present == wanted);
        let (Some(thread), Some(absent)) = (find(true), find(false)) else { return };
        self.observer.fault(&Fault {
            position: self.position(),
            span,
            thread: first + thread as u64,
            count: present.iter().filter(|&&is_present| is_present).count() as u64,
            cause: Cause::BarrierDivergence { absent: first + absent as u64, other: other(absent) },
        });
    }

    pub fn fence_of(&self, cursor: &Cursor) -> Option<&Fence> {
        match self.code.ops.get(cursor.at as usize) {
            Some(Op::Barrier(fence)) if cursor.state == State::Meeting => Some(fence),
            _ => None,
        }
    }

    /// Lets the waiting cursors that are furthest behind go on, unless they are at a barrier and
    /// `passes_barriers` is false. False if none did.
    pub fn release(&mut self, cursors: &mut [Cursor], passes_barriers: bool) -> bool {
        let waits = |cursor: &&Cursor| {
            cursor.state == State::Meeting && (passes_barriers || self.fence_of(cursor).is_none())
        };
        let Some(last) = cursors.iter().filter(waits).min_by(|a, b| a.progress().cmp(b.progress())) else {
            return false;
        };
        let progress: Vec<(u32, u64)> = last.progress().collect();
        let meets = |cursor: &Cursor| {
            cursor.state == State::Meeting && cursor.progress().eq(progress.iter().copied())
        };
        let op = &self.code.ops[last.at as usize];
        if let Op::Barrier(fence) = op {
            let arrived: u32 = cursors.iter().filter(|it| meets(it)).map(|it| it.active.count()).sum();
            if arrived as usize != self.geometry.threads {
                self.report_absence(cursors, fence, meets);
            }
            let Fence { span, orders_shared, orders_storage, orders_textures } = **fence;
            let (position, group) = (self.position(), Some(self.batch.first));
            self.observer.barrier(&Barrier {
                position,
                span,
                group,
                orders_shared,
                orders_storage,
                orders_textures,
            });
        }
        let mut met: Vec<&mut Cursor> = cursors.iter_mut().filter(|it| meets(it)).collect();
        if let Op::Subgroup(subgroup) = op {
            exchange(subgroup, &mut met, self.geometry);
        }
        met.into_iter().for_each(|cursor| (cursor.at, cursor.state) = (cursor.at + 1, State::Ready));
        true
    }

    fn report_absence(&mut self, cursors: &[Cursor], fence: &Fence, meets: impl Fn(&Cursor) -> bool) {
        let (mut present, mut others) = (Vec::new(), Vec::new());
        for cursor in cursors {
            let (is_here, span) = (meets(cursor), self.fence_of(cursor).map(|fence| fence.span));
            for is_active in (0..cursor.lanes).map(|lane| cursor.active.contains(lane)) {
                present.push(is_here && is_active);
                others.push(span.filter(|span| is_active && *span != fence.span));
            }
        }
        self.check_presence(self.first_thread(&cursors[0]), &present, fence.span, |absent| others[absent]);
    }
}

/// Does a subgroup operation among the active lanes of these cursors, which are in order.
pub fn exchange(it: &Subgroup, cursors: &mut [&mut Cursor], geometry: &Geometry) {
    let start = cursors[0].first / geometry.subgroup_size * geometry.subgroup_size;
    let length = cursors.last().map_or(0, |last| last.first + last.lanes) - start;
    let mut inputs = vec![None; length];
    for cursor in cursors.iter() {
        let (values, lanes) = (cursor.registers.lanewise(it.value), cursor.registers.lanewise(it.lane));
        let inputs = &mut inputs[cursor.first - start..];
        cursor.active.each(|lane| inputs[lane] = Some((values.get(lane), lanes.get(lane))));
    }
    let mut results = vec![0; length];
    for (inputs, results) in inputs.chunks(geometry.threads).zip(results.chunks_mut(geometry.threads)) {
        for (inputs, results) in
            inputs.chunks(geometry.subgroup_size).zip(results.chunks_mut(geometry.subgroup_size))
        {
            exchange_in_subgroup(it.exchange, inputs, results);
        }
    }
    for cursor in cursors {
        cursor.registers.write(it.to, &cursor.active, &results[cursor.first - start..]);
    }
}

/// `inputs` holds the value and the named lane of each active lane. A shuffle from any other gives zero.
fn exchange_in_subgroup(exchange: Exchange, inputs: &[Option<(u32, u32)>], results: &mut [u32]) {
    let mut active = inputs.iter().enumerate().filter_map(|(lane, input)| input.map(|input| (lane, input)));
    match exchange {
        Exchange::Reduce(function) => {
            let total = active.map(|(_, (value, _))| value).reduce(|a, b| function.apply([a, b, 0]));
            results.fill(total.unwrap_or(0));
        }
        Exchange::Inclusive(function) | Exchange::Exclusive { function, .. } => {
            let mut before = None;
            for (lane, (value, _)) in active {
                let after = before.map_or(value, |before| function.apply([before, value, 0]));
                results[lane] = match exchange {
                    Exchange::Exclusive { identity, .. } => before.unwrap_or(identity),
                    _ => after,
                };
                before = Some(after);
            }
        }
        Exchange::Ballot(word) => {
            let votes = active.filter(|(lane, (vote, _))| *vote != 0 && *lane as u32 / 32 == word);
            results.fill(votes.fold(0, |bits, (lane, _)| bits | 1 << (lane % 32)));
        }
        Exchange::First => results.fill(active.next().map_or(0, |(_, (value, _))| value)),
        Exchange::Shuffle => {
            for (lane, (_, source)) in active {
                results[lane] = inputs.get(source as usize).copied().flatten().map_or(0, |(value, _)| value);
            }
        }
    }
}
