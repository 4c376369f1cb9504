//! Runs one cursor until it has to stop.

use std::hash::{DefaultHasher, Hash, Hasher};

use warpscope_base::machine::Clock;
use warpscope_base::observer::{Cause, Fault, Interest, Lanes, Observer, Statement};
use warpscope_base::source::Span;

use crate::code::kernel::{Code, Program};
use crate::code::op::{Builtin, Op, Waits};
use crate::run::cursor::{Cursor, State};
use crate::run::geometry::{Batch, Geometry};
use crate::run::mask::{Chosen, MOST_BLOCKS, Mask};
use crate::run::meeting;
use crate::run::registers::Block;
use crate::run::resources::{Bound, View};
use crate::run::simd::{self, Share};

/// Turns after which a loop lets other warps run, if it is waiting and if it only may be.
const POLLS_IN_A_ROW: u64 = 16;
const TURNS_IN_A_ROW: u64 = 4096;

/// All that instructions reach beside their cursor.
pub struct Run<'a> {
    pub program: &'a Program,
    pub code: &'a Code,
    pub geometry: &'a Geometry,
    pub bound: &'a [Bound],
    pub views: Vec<View<'a>>,
    pub clock: &'a mut Clock,
    pub observer: &'a mut dyn Observer,
    pub interest: Interest,
    pub batch: Batch,
    /// Counts the writes that may have changed memory.
    pub changes: u64,
    /// Those of the access in progress.
    pub addresses: Box<[Block; MOST_BLOCKS]>,
    /// The lanes that take the branch in progress.
    pub chosen: Chosen,
    pub scratch: Vec<u32>,
}

impl Run<'_> {
    /// False if the clock or the observer stopped it, before a statement.
    pub fn execute(&mut self, cursor: &mut Cursor) -> bool {
        let ops = &self.code.ops[..];
        while let Some(op) = ops.get(cursor.at as usize) {
            let at = cursor.at;
            cursor.at += 1;
            match op {
                &Op::Step { statement, count } => {
                    if self.clock.is_up() || (self.interest.statements && self.is_stopped(cursor, statement))
                    {
                        cursor.at = at;
                        return false;
                    }
                    cursor.statement = Some(statement);
                    self.clock.position += u64::from(count);
                    self.clock.steps += u64::from(count) * u64::from(cursor.active.count());
                }
                &Op::Map { function, to, ref from, live_until } => {
                    simd::map(cursor, function, to, from, live_until)
                }
                &Op::Builtin { to, builtin: Builtin::Length(resource) } => {
                    cursor.registers.set_same(to, self.bound[resource as usize].length);
                }
                &Op::Builtin { to, builtin } => self.geometry.load(builtin, self.batch, cursor, to),
                &Op::Branch { comparison, from: [a, b], jumps_if, target } => {
                    if let (Some(a), Some(b)) = (cursor.registers.same(a), cursor.registers.same(b)) {
                        if comparison.holds(a, b) == jumps_if {
                            cursor.jump(target);
                        }
                        continue;
                    }
                    match simd::choose(cursor, comparison, [a, b], jumps_if, &mut self.chosen) {
                        Share::None => {}
                        Share::Some => cursor.park(target, &self.chosen),
                        Share::All => cursor.jump(target),
                    }
                }
                &Op::Jump(target) => cursor.jump(target),
                Op::Join { .. } => cursor.join(at),
                Op::Loop(it) => cursor.enter_loop(at, it),
                Op::Repeat => {
                    if self.repeat(cursor) {
                        return true;
                    }
                }
                Op::Pick(cells) => self.pick(cursor, cells),
                Op::Put(cells) => self.put(cursor, cells),
                Op::Load(transfer) => self.load(cursor, transfer),
                Op::Store(transfer) => self.store(cursor, transfer),
                Op::Atomic(atomic) => self.atomic(cursor, atomic),
                Op::Texture(texture) => self.texture(cursor, texture),
                Op::Subgroup(subgroup) if self.geometry.holds_whole_subgroups() => {
                    meeting::exchange(subgroup, &mut [cursor], self.geometry);
                }
                Op::Barrier(fence) if self.geometry.is_wide => self.pass_barrier_alone(cursor, fence),
                Op::Subgroup(_) | Op::Barrier(_) => {
                    (cursor.at, cursor.state) = (at, State::Meeting);
                    return true;
                }
                Op::Watch(watch) if self.interest.arithmetic => self.watch(cursor, watch),
                Op::Watch(_) | Op::Keep(_) => {}
            }
        }
        cursor.state = State::Done;
        true
    }

    fn is_stopped(&mut self, cursor: &Cursor, statement: u32) -> bool {
        let first = self.first_thread(cursor);
        let statement = describe(self.program, self.code, cursor, statement, first, self.clock.position);
        self.observer.statement(&statement).is_break()
    }

    /// Starts a loop's next turn. True if other cursors should run first.
    #[inline]
    fn repeat(&mut self, cursor: &mut Cursor) -> bool {
        let Some(open) = cursor.loops.last_mut() else { return false };
        cursor.at = open.start + 1;
        open.turns += 1;
        if self.geometry.is_wide {
            cursor.gather_if_sparse();
            return false;
        }
        if !matches!(open.it.waits, Waits::OnAtomic | Waits::OnStore) || open.turns % POLLS_IN_A_ROW != 0 {
            return open.it.waits == Waits::Perhaps && open.turns % TURNS_IN_A_ROW == 0;
        }
        let mut hasher = DefaultHasher::new();
        (self.changes, cursor.active.count()).hash(&mut hasher);
        for &reg in &open.it.state {
            cursor.active.each(|lane| cursor.registers.get(reg, lane).hash(&mut hasher));
        }
        if std::mem::replace(&mut open.fingerprint, hasher.finish()) == hasher.finish() {
            cursor.state = State::Spinning(self.changes);
        }
        true
    }

    #[inline]
    pub fn first_thread(&self, cursor: &Cursor) -> u64 {
        self.batch.first * self.geometry.threads as u64 + cursor.first as u64
    }

    /// Of the turn in progress.
    pub fn position(&self) -> u64 {
        self.clock.position.saturating_sub(1)
    }

    /// Announces what happened to some lanes, with the figures of the lowest.
    pub fn fault(&mut self, cursor: &Cursor, span: Option<Span>, lanes: &Mask, cause: Cause) {
        if let (Some(span), Some(lane)) = (span, lanes.lowest()) {
            let thread = self.first_thread(cursor) + cursor.origin(lane) as u64;
            let (position, count) = (self.position(), lanes.count().into());
            self.observer.fault(&Fault { position, span, thread, count, cause });
        }
    }
}

/// The turn that a cursor is about to take.
pub fn describe(
    program: &Program,
    code: &Code,
    cursor: &Cursor,
    statement: u32,
    first: u64,
    position: u64,
) -> Statement {
    let info = &program.statements[statement as usize];
    let mask = cursor.active.narrow();
    let masked_off = cursor.waiting.iter().filter(|waiting| waiting.at < code.tail);
    Statement {
        position,
        span: info.span,
        lanes: Lanes { first, mask },
        alive: masked_off.fold(mask, |alive, waiting| alive | waiting.lanes.narrow()),
        depth: program.calls[info.call as usize].depth,
        is_barrier: info.is_barrier,
    }
}
