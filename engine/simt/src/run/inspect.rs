//! What a debugger asks of a launch that has stopped.

use std::collections::BTreeSet;

use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::machine::{Frame, Region, ThreadState, ThreadStatus, Variable};
use warpscope_base::memory::Memory;
use warpscope_base::observer::Statement;
use warpscope_base::reflection::SlotKind;
use warpscope_base::value::Value;

use crate::code::kernel::{Code, Shown};
use crate::code::op::{Op, Reg};
use crate::run::execute::statement_event;
use crate::run::gang::{Gang, State};
use crate::run::launch::Launch;

/// Where a debugger shows some lanes.
struct Location {
    statement: Option<u32>,
    /// False until the kernel's prologue has run, while the registers hold rubbish.
    has_variables: bool,
}

impl Launch {
    fn code(&self) -> &Code {
        self.kernel.code(self.variant)
    }

    /// The turn that it stands before.
    pub fn next(&self, position: u64) -> Option<Statement> {
        let crew = self.scheduler.crew();
        let gang = crew.current().filter(|gang| gang.state == State::Ready)?;
        let &Op::Step { statement, .. } = self.code().ops.get(gang.pc as usize)? else { return None };
        let first = self.geometry.first_thread(crew.batch?, gang);
        Some(statement_event(&self.kernel.ir, self.code(), gang, statement, first, position))
    }

    /// The gang and lane of a thread whose group is in progress.
    fn lane(&self, thread: u64) -> Option<(&Gang, usize)> {
        let threads = self.geometry.threads as u64;
        let crew = self.scheduler.crew_of(thread / threads)?;
        let in_batch = thread - crew.batch?.first * threads;
        let gang = &crew.gangs[in_batch as usize / self.geometry.lanes];
        Some((gang, in_batch as usize % self.geometry.lanes))
    }

    /// The statement that a gang's active lanes are in or before.
    fn location_of_active(&self, gang: &Gang) -> Location {
        let op = self.code().ops.get(gang.pc as usize);
        if let Some(&Op::Step { statement, .. }) = op {
            return Location { statement: Some(statement), has_variables: true };
        }
        // Its group may have been stalled between two atomics of one statement.
        let is_at_atomic = op.and_then(Op::memory_access).is_some_and(|access| access.is_atomic);
        if gang.state == State::AtCollective || is_at_atomic {
            return Location { statement: gang.statement, has_variables: true };
        }
        let statement = self.code().next_statement(gang.pc).or(gang.statement);
        Location { statement, has_variables: gang.pc > 0 }
    }

    /// A lane that is masked off is shown where it left its warp.
    fn location_of_lane(&self, gang: &Gang, lane: usize) -> Location {
        let Some(pc) = gang.waiting_address(lane) else { return self.location_of_active(gang) };
        let Op::Join { statement, .. } = self.code().ops[pc as usize] else {
            invariant::broken("lanes wait at a `Join`");
            return Location { statement: None, has_variables: false };
        };
        Location { statement, has_variables: true }
    }

    pub fn thread(&self, thread: u64) -> ThreadState {
        let Some((gang, lane)) = self.lane(thread) else {
            let is_done = self.scheduler.has_ended(thread / self.geometry.threads as u64);
            let status = if is_done { ThreadStatus::Done } else { ThreadStatus::NotStarted };
            return ThreadState { status, span: None };
        };
        let waits_at = gang.waiting_address(lane);
        if gang.state == State::Done || waits_at.is_some_and(|pc| pc >= self.code().tail) {
            return ThreadState { status: ThreadStatus::Done, span: None };
        }

        let is_at_barrier = matches!(self.code().ops.get(gang.pc as usize), Some(Op::Barrier(_)));
        let is_current = self.scheduler.crew().current().is_some_and(|current| std::ptr::eq(current, gang));
        let status = match gang.state {
            _ if waits_at.is_some() => ThreadStatus::MaskedOff,
            State::AtCollective if is_at_barrier => ThreadStatus::AtBarrier,
            State::Ready if is_current => ThreadStatus::Running,
            _ => ThreadStatus::Ready,
        };
        let statement = self.location_of_active(gang).statement;
        ThreadState { status, span: statement.map(|index| self.kernel.ir.statements[index as usize].span) }
    }

    /// A thread's calls, innermost first. One that is masked off shows where it left its warp.
    pub fn stack(&self, thread: u64) -> Vec<Frame> {
        let Some((gang, lane)) = self.lane(thread).filter(|(gang, _)| gang.state != State::Done) else {
            return Vec::new();
        };
        let ir = &self.kernel.ir;
        let Location { mut statement, has_variables } = self.location_of_lane(gang, lane);

        let mut frames = Vec::new();
        while let Some(index) = statement {
            let info = &ir.statements[index as usize];
            let call = &ir.calls[info.call as usize];
            let variables = if has_variables { self.variables(info.locals, gang, lane) } else { Vec::new() };
            frames.push(Frame { function: call.function.clone(), span: info.span, variables });
            statement = call.caller;
        }
        frames
    }

    /// Uniforms, and the thread's private variables.
    pub fn globals(&self, thread: u64, memory: &Memory) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (index, resource) in self.kernel.ir.resources.iter().enumerate() {
            let is_uniform = resource.slot.is_some_and(|slot| slot.kind == SlotKind::Uniform);
            if is_uniform
                && resource.is_visible
                && let Some(ty) = &resource.ty
            {
                let words = match self.resources.bound[index].region {
                    Some(Region::Buffer(id)) => {
                        memory.buffers.get(&id).map_or(&[][..], |buffer| &buffer.words)
                    }
                    _ => &self.resources.owned[index].words,
                };
                let value = Value::read(ty, words, self.resources.bound[index].offset);
                variables.push(Variable { name: resource.name.clone(), value });
            }
        }

        if let Some((gang, lane)) = self.lane(thread)
            && gang.pc > 0
        {
            variables.extend(self.variables(self.kernel.ir.privates, gang, lane));
        }
        variables
    }

    /// The words of [`Region::Shared`], while that group is in progress.
    pub fn shared(&self, index: u32, group: u64) -> Option<&[u32]> {
        let crew = self.scheduler.crew_of(group)?;
        let variable = self.resources.owned.get(index as usize).filter(|owned| owned.is_shared)?;
        if !std::ptr::eq(crew, self.scheduler.crew()) {
            return crew.parked_memory.get(index as usize).map(Vec::as_slice);
        }
        let copy = group - crew.batch?.first;
        let words_in_copy = variable.words.len() / self.geometry.groups_in_batch;
        variable.words.chunks(words_in_copy.max(1)).nth(copy as usize)
    }

    /// The chain of locals that ends at `last`, oldest first, without those that a later one shadows.
    fn variables(&self, last: Option<u32>, gang: &Gang, lane: usize) -> Vec<Variable> {
        // Fast code keeps no local alive.
        if self.scheduler.is_fast() {
            return Vec::new();
        }

        let mut variables = Vec::new();
        let mut seen = BTreeSet::new();
        let mut next = last;
        while let Some(index) = next {
            let local = &self.kernel.ir.locals[index as usize];
            if seen.insert(&local.name) {
                variables
                    .push(Variable { name: local.name.clone(), value: self.value(&local.shown, gang, lane) });
            }
            next = local.previous;
        }
        variables.reverse();
        variables
    }

    fn value(&self, shown: &Shown, gang: &Gang, lane: usize) -> Value {
        let read = |reg: &Reg| {
            let physical = self.code().physical[reg.index()];
            physical.map(|reg| gang.registers.get(reg, lane)).or_broken("a local's registers are kept alive")
        };
        match shown {
            Shown::Value(ty, regs) => value_of(ty, regs.iter().map(read)),
            Shown::Text(pieces) => {
                let mut text = String::new();
                for (piece, number) in pieces {
                    text += piece;
                    if let Some(reg) = number {
                        text += &(read(reg) as i32).to_string();
                    }
                }
                Value::Text(text)
            }
        }
    }
}

/// A value from what the registers of its scalars hold.
pub fn value_of(ty: &Type, scalars: impl IntoIterator<Item = u32>) -> Value {
    let mut words = vec![0; ty.size().div_ceil(4) as usize];
    lay_out(ty, 0, &mut scalars.into_iter(), &mut words);
    Value::read(ty, &words, 0)
}

fn lay_out(ty: &Type, offset: u32, values: &mut dyn Iterator<Item = u32>, words: &mut [u32]) {
    let Some(scalar) = ty.as_scalar() else {
        for (at, part) in ty.parts() {
            lay_out(&part, offset + at, values, words);
        }
        return;
    };
    let mut next = || u64::from(values.next().or_broken("a value has registers for each scalar"));
    let bits = match scalar {
        // A register holds an `f16` as an `f32`.
        Scalar::F16 => scalar.bits(Scalar::F32.number(next())),
        _ if scalar.is_wide() => next() | next() << 32,
        _ => next(),
    };
    scalar.store(words, offset, bits);
}
