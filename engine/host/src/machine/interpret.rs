//! The interpreter's loop.

use warpscope_base::driver::Yield;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::machine::Clock;
use warpscope_base::observer::{HostDeed, Interest, Lanes, Observer, Statement};
use warpscope_base::source::Span;
use warpscope_script::ir::{FunctionId, Stmt, Type};

use super::announce::Touched;
use super::{Call, Host, Interruption, fault};
use crate::array::Header;
use crate::code::{Code, Op, Register};
use crate::layout::read_wide;

const DEEPEST_CALLS: usize = 50_000;
const STACK_WORDS: usize = 16 << 20;

/// The flat index of an element. An image's indices are x then y, and x runs fastest.
#[inline]
fn flat_index(array: &Header, indices: &[u32]) -> Option<u32> {
    if array.rank == 1 {
        return (indices[0] < array.count).then_some(indices[0]);
    }
    let axes = indices.iter().zip(array.lengths).take(array.rank.into());
    let step = |flat: u32, (index, length): (&u32, u32)| (*index < length).then(|| flat * length + index);
    if array.ty == Type::Image { axes.rev().try_fold(0, step) } else { axes.into_iter().try_fold(0, step) }
}

impl Host {
    pub(super) fn enter(&mut self, function: FunctionId, frame: usize) {
        let routine = &self.compiled.code.routines[function.0 as usize];
        // One word more, since a constant or a `bool` may be read as two.
        let end = frame + routine.frame_words as usize + 1;
        if self.state.memory.len() < end {
            self.state.memory.resize(end, 0);
        }
        self.state.calls.push(Call { function, frame, at: routine.code.start as usize });
    }

    /// Runs until the outermost call returns.
    pub(super) fn interpret(
        &mut self,
        clock: &mut Clock,
        observer: &mut dyn Observer,
    ) -> Result<(), Interruption> {
        let compiled = self.compiled.clone();
        let interest = observer.interest();
        while let Some(&Call { frame, at, .. }) = self.state.calls.last() {
            let at = self.run_plain_operations(&compiled.code, frame, at, clock, observer, interest);
            let depth = self.state.calls.len();
            self.state.calls[depth - 1].at = at;
            match compiled.code.ops[at] {
                Op::Call(function, start) => {
                    if depth >= DEEPEST_CALLS || start.address(frame) > STACK_WORDS {
                        let name = &compiled.program[function].path;
                        let message =
                            format!("the recursion of `{name}` is {depth} calls deep, which is the limit");
                        let help = "check that the recursion ends, or write it as a loop";
                        return Err(fault(Kind::Limit, self.users_span(), message, help));
                    }
                    self.enter(function, start.address(frame));
                }
                Op::Return => {
                    self.state.calls.pop();
                    if let Some(caller) = self.state.calls.last_mut() {
                        caller.at += 1;
                    }
                }
                Op::Throw(exception) => self.throw(self.state.memory[exception.address(frame)])?,
                op if self.throw_for(op, frame)? => {}
                op => {
                    let span = self.users_span();
                    let result = self.run_other_operation(op, frame, clock);
                    clock.steps += std::mem::take(&mut self.extra_steps);
                    self.announce_touched(span, clock, observer);

                    // A dispatch yields when it is complete. After any other yield, the operation runs again.
                    if matches!(result, Ok(()) | Err(Yield::Dispatched)) {
                        self.state.calls[depth - 1].at += 1;
                    }
                    result?;
                }
            }
        }
        Ok(())
    }

    /// Runs on within one call, and gives the first operation that is rare or cannot complete.
    fn run_plain_operations(
        &mut self,
        code: &Code,
        frame: usize,
        mut at: usize,
        clock: &mut Clock,
        observer: &mut dyn Observer,
        interest: Interest,
    ) -> usize {
        let callers_span = (interest.host_accesses && self.is_in_system_library()).then(|| self.users_span());
        let memory = &mut self.state.memory[..];
        let heap = &mut self.heap;
        let depth = self.state.calls.len() as u32 - 1;
        macro_rules! word {
            ($register:expr) => {
                memory[$register.address(frame)]
            };
        }
        macro_rules! float {
            ($to:ident = $a:ident $op:tt $b:ident) => {
                word!($to) = (f32::from_bits(word!($a)) $op f32::from_bits(word!($b))).to_bits()
            };
        }
        loop {
            match code.ops[at] {
                Op::Step => {
                    let mut is_held = || {
                        let statement = Statement {
                            position: clock.position,
                            span: code.spans[at],
                            lanes: Lanes::HOST,
                            alive: 1,
                            depth,
                            is_barrier: false,
                        };
                        observer.statement(&statement).is_break()
                    };
                    if clock.is_up() || (interest.statements && is_held()) {
                        return at;
                    }
                    clock.tick(1);
                }
                Op::HiddenStep if !clock.is_up() => clock.tick(1),
                Op::Move(to, from) => word!(to) = word!(from),
                Op::MoveWords(to, from, words) => {
                    memory
                        .copy_within(from.address(frame)..from.plus(words).address(frame), to.address(frame));
                }
                Op::Clear(to, words) => memory[to.address(frame)..][..words as usize].fill(0),
                Op::AddInt(to, a, b) => word!(to) = word!(a).wrapping_add(word!(b)),
                Op::SubtractInt(to, a, b) => word!(to) = word!(a).wrapping_sub(word!(b)),
                Op::MultiplyInt(to, a, b) => word!(to) = word!(a).wrapping_mul(word!(b)),
                Op::LessInt(to, a, b) => word!(to) = ((word!(a) as i32) < word!(b) as i32).into(),
                Op::LessUint(to, a, b) => word!(to) = (word!(a) < word!(b)).into(),
                Op::AddFloat(to, a, b) => float!(to = a + b),
                Op::SubtractFloat(to, a, b) => float!(to = a - b),
                Op::MultiplyFloat(to, a, b) => float!(to = a * b),
                Op::Apply {
                    to,
                    function,
                    operands: [a, b, c],
                    wide_operands: [false, false, false],
                    wide_result: false,
                } => {
                    word!(to) = function([word!(a).into(), word!(b).into(), word!(c).into()]) as u32;
                }
                Op::Apply { to, function, operands, wide_operands, wide_result } => {
                    let read = |index: usize| {
                        if wide_operands[index] {
                            read_wide(&memory[operands[index].address(frame)..])
                        } else {
                            word!(operands[index]).into()
                        }
                    };
                    let result = function([read(0), read(1), read(2)]);
                    word!(to) = result as u32;
                    if wide_result {
                        word!(to.plus(1)) = (result >> 32) as u32;
                    }
                }
                Op::CheckDivisor { divisor, wide }
                    if word!(divisor) != 0 || (wide && word!(divisor.plus(1)) != 0) => {}
                // One short, since `at` moves on below.
                Op::Jump(target) => at = (target as usize).wrapping_sub(1),
                Op::JumpIf(condition, target) | Op::JumpUnless(condition, target) => {
                    if (word!(condition) != 0) == matches!(code.ops[at], Op::JumpIf(..)) {
                        at = (target as usize).wrapping_sub(1);
                    }
                }
                Op::Address(to, register) => word!(to) = register.address(frame) as u32,
                Op::Element { to, array, indices, .. } => {
                    let Some(array) = heap.array(word!(array)) else { return at };
                    let Some(index) = flat_index(&array.header, &memory[indices.address(frame)..]) else {
                        return at;
                    };
                    word!(to) = index * array.header.stride;
                }
                Op::Part { to, index, count, stride } if word!(index) < count => {
                    word!(to) = word!(index) * stride
                }
                Op::Length(to, array, dimension) => {
                    let Some(array) = heap.array(word!(array)) else { return at };
                    word!(to) = array.header.length(dimension);
                }
                Op::Load { to, array, offset, plus, words } => {
                    let start = (word!(offset) + plus) as usize;
                    let words = words as usize;
                    let to = to.address(frame);
                    let handle = word!(array);
                    match heap.array_mut(handle) {
                        // A reference to a variable has no handle.
                        None => memory.copy_within(start..start + words, to),
                        Some(array) if let Some(small) = array.header.packed => {
                            match array.read_packed(small, start) {
                                Some(value) => memory[to] = value,
                                None => return at,
                            }
                        }
                        Some(array) => match array.read(start..start + words) {
                            // One word is the usual case, and needs no call of `memcpy`.
                            Some([word]) => memory[to] = *word,
                            Some(value) => memory[to..to + words].copy_from_slice(value),
                            // The device has the fresh copy.
                            None => return at,
                        },
                    }
                    if interest.host_accesses {
                        let touched = Touched { handle, cells: start..start + words, deed: HostDeed::Read };
                        touched.announce(heap, callers_span.unwrap_or(code.spans[at]), clock, observer);
                    }
                }
                Op::Store { from, array, offset, plus, words } => {
                    let start = (word!(offset) + plus) as usize;
                    let words = words as usize;
                    let from = from.address(frame);
                    let handle = word!(array);
                    match heap.array_mut(handle) {
                        None => memory.copy_within(from..from + words, start),
                        Some(array) if array.header.packed.is_some() => {
                            if array.write_cells(start, &memory[from..=from]).is_none() {
                                return at;
                            }
                        }
                        Some(array) => match array.write(start..start + words) {
                            [word] => *word = memory[from],
                            target => target.copy_from_slice(&memory[from..from + words]),
                        },
                    }
                    if interest.host_accesses {
                        let touched = Touched { handle, cells: start..start + words, deed: HostDeed::Store };
                        touched.announce(heap, callers_span.unwrap_or(code.spans[at]), clock, observer);
                    }
                }
                Op::ClassOf(to, object) => {
                    let Some(class) = heap.array(word!(object)).and_then(|object| object.header.class())
                    else {
                        return at;
                    };
                    word!(to) = class.0;
                }
                Op::IsA(to, object, wanted) => {
                    let class = heap.array(word!(object)).and_then(|object| object.header.class());
                    word!(to) =
                        class.is_some_and(|class| self.compiled.program.is_subtype(class, wanted)).into();
                }
                Op::CheckDivisor { .. }
                | Op::HiddenStep
                | Op::Throw(_)
                | Op::Part { .. }
                | Op::Call(..)
                | Op::Return
                | Op::NewArray(..)
                | Op::Format(..)
                | Op::SameText(..)
                | Op::Builtin(..) => return at,
            }
            at = at.wrapping_add(1);
        }
    }

    /// For what [`Self::run_plain_operations`] stopped at. Of an operation that it knows, this is the way that failed.
    fn run_other_operation(&mut self, op: Op, frame: usize, clock: &Clock) -> Result<(), Interruption> {
        let compiled = self.compiled.clone();
        let span = self.users_span();
        let word = |register: Register| self.state.memory[register.address(frame)];
        let (to, result) = match op {
            Op::CheckDivisor { .. } => {
                self.state.findings.hit(Kind::DivisionByZero, (Some(span), None), 1, || {
                    Finding::new(Kind::DivisionByZero, span, "an integer is divided by zero").with_help(
                        "as on a GPU, `x / 0` gives `x` and `x % 0` gives 0; test the divisor first",
                    )
                });
                return Ok(());
            }
            Op::Element { .. } | Op::Length(..) | Op::ClassOf(..) | Op::Part { .. } => {
                return Err(Yield::Fault(self.bad_access(op, frame)));
            }
            Op::Load { array, .. } | Op::Store { array, .. } => return Err(self.download(word(array), span)),
            Op::NewArray(to, lengths, ty) => {
                let ty = &compiled.code.array_types[ty as usize];
                let (_, rank) = ty.element().or_broken("what `new` makes with lengths is an array");
                let lengths: Vec<u32> = (0..rank.into()).map(|axis| word(lengths.plus(axis))).collect();
                (to, self.new_array(ty, &lengths, span)?)
            }
            Op::Format(to, pieces) => {
                (to, self.format(&compiled.code.formats[pieces as usize], frame, span)?)
            }
            Op::SameText(to, a, b) => {
                let [a, b] = [a, b].map(|text| self.heap.text(word(text)));
                let is_same = a == b;
                self.count_moved(a.len().min(b.len()) / 4);
                (to, is_same.into())
            }
            Op::Builtin(builtin, arguments) => {
                return self.builtin(builtin, arguments.address(frame), span, clock);
            }
            Op::Step | Op::HiddenStep => return Err(Yield::Paused),
            _ => {
                invariant::broken("every other operation completes in the interpreter's loop");
                return Err(Yield::Paused);
            }
        };
        self.state.memory[to.address(frame)] = result;
        Ok(())
    }

    fn is_in_system_library(&self) -> bool {
        self.state.calls.last().is_some_and(|call| self.compiled.program[call.function].is_system)
    }

    /// Where the machine stands, in the user's own code. What the compiler has added counts as its caller's too.
    pub(super) fn users_span(&self) -> Span {
        let own =
            self.state.calls.iter().rev().filter(|call| !self.compiled.program[call.function].is_system);
        own.map(|call| self.compiled.code.spans[call.at])
            .find(|span| *span != Stmt::HIDDEN)
            .unwrap_or_default()
    }
}
