//! Exceptions: those that a script throws, and the machine's own faults where a script may catch them.

use warpscope_base::driver::Yield;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::BufferId;
use warpscope_base::words::count;
use warpscope_script::ir::{StructId, Type};

use super::{Host, Interruption};
use crate::array::Header;
use crate::code::{Op, Register};

/// The last exception, and what ends the run if nothing keeps it. A `finally` throws it again from another place.
#[derive(Clone)]
pub struct Thrown {
    exception: BufferId,
    finding: Finding,
}

impl Host {
    /// The innermost `try` around the operation at hand: how many calls lead to it, its variable, and its handler's start.
    fn handler(&self) -> Option<(usize, Register, usize)> {
        self.state.calls.iter().enumerate().rev().find_map(|(index, call)| {
            let handlers = &self.compiled.code.routines[call.function.0 as usize].handlers;
            let handler = handlers.iter().find(|handler| handler.covers.contains(&call.at))?;
            Some((index + 1, handler.exception, handler.start))
        })
    }

    pub(super) fn throw(&mut self, exception: u32) -> Result<(), Interruption> {
        // What kernels have logged came first.
        self.drain_log()?;
        let span = self.users_span();
        let Some(object) = self.heap.array(exception) else {
            return Err(Yield::Fault(Finding::new(Kind::OutOfBounds, span, "the exception is null")));
        };
        let finding = match &self.state.thrown {
            Some(thrown) if thrown.exception == object.header.id => thrown.finding.clone(),
            _ => {
                let class = self.compiled.program.type_name(&object.header.ty);
                let message = self.heap.text(object.local_words(0, 1)[0]);
                Finding::new(Kind::Assertion, span, format!("`{class}` was thrown and not caught: {message}"))
            }
        };
        let Some((calls, variable, start)) = self.handler() else { return Err(Yield::Fault(finding)) };
        self.state.thrown = Some(Thrown { exception: object.header.id, finding });
        self.state.calls.truncate(calls);
        let call = &mut self.state.calls[calls - 1];
        call.at = start;
        self.state.memory[variable.address(call.frame)] = exception;
        Ok(())
    }

    /// Throws what .NET would for an operation that has failed, if a `try` is waiting. Says whether it did.
    pub(super) fn throw_for(&mut self, op: Op, frame: usize) -> Result<bool, Interruption> {
        let Some(classes) = self.compiled.program.exceptions else { return Ok(false) };
        let is_array = |array: Register| self.heap.array(self.state.memory[array.address(frame)]).is_some();
        let outside = (classes.index_out_of_range, "Index was outside the bounds of the array.");
        let (class, message) = match op {
            Op::CheckDivisor { .. } => (classes.divide_by_zero, "Attempted to divide by zero."),
            Op::Part { .. } => outside,
            Op::Element { array, .. } if is_array(array) => outside,
            Op::Element { .. } | Op::Length(..) | Op::ClassOf(..) => {
                (classes.null_reference, "Object reference not set to an instance of an object.")
            }
            _ => return Ok(false),
        };
        if self.handler().is_none() {
            return Ok(false);
        }
        let finding = match op {
            Op::CheckDivisor { .. } => Finding::new(
                Kind::Assertion,
                self.users_span(),
                "`DivideByZeroException` was thrown and not caught",
            ),
            _ => self.bad_access(op, frame),
        };
        self.throw_new(class, message, finding)?;
        Ok(true)
    }

    fn throw_new(&mut self, class: StructId, message: &str, finding: Finding) -> Result<(), Interruption> {
        self.make_room(message.len() as u64, self.users_span())?;
        let mut object = self.blank_array(&Type::object(class), &[1]);
        object.write(0..1)[0] = self.heap.add_text(message.into());
        let exception = self.heap.add_array(object);
        self.state.thrown =
            self.heap.array(exception).map(|object| Thrown { exception: object.header.id, finding });
        self.throw(exception)
    }

    /// For an operation that found null, or an index out of range.
    pub(super) fn bad_access(&self, op: Op, frame: usize) -> Finding {
        let span = self.users_span();
        let words = |register: Register| &self.state.memory[register.address(frame)..];
        let at = self.state.calls.last().map_or(0, |call| call.at as u32);
        let variable = self.compiled.code.array_names.get(&at);
        let name = |otherwise: &str| variable.map_or(otherwise.into(), |name| format!("`{name}`"));
        let mut finding = match op {
            Op::Part { index, count, .. } => {
                let message =
                    format!("index {} is outside a vector or matrix of {count}", words(index)[0] as i32);
                Finding::new(Kind::OutOfBounds, span, message).with_help("indices start at 0")
            }
            Op::Element { array, indices, signed, .. }
                if let Some(array) = self.heap.array(words(array)[0]) =>
            {
                let message = outside_array(&array.header, words(indices), signed, &name("the array"));
                Finding::new(Kind::OutOfBounds, span, message)
            }
            _ => Finding::new(Kind::OutOfBounds, span, format!("{} is null", name("the array or object")))
                .with_help("make it with `new` first"),
        };
        finding.variable = variable.cloned();
        finding
    }
}

fn outside_array(array: &Header, indices: &[u32], signed: bool, name: &str) -> String {
    let rank = usize::from(array.rank);
    let text = |index: &u32| if signed { (*index as i32).to_string() } else { index.to_string() };
    let indices: Vec<String> = indices[..rank].iter().map(text).collect();
    let lengths: Vec<String> = array.lengths[..rank].iter().map(u32::to_string).collect();
    let size =
        if rank == 1 { count(array.count.into(), "element") } else { lengths.join(" by ") + " elements" };
    format!("index {} is outside {name}, which has {size}", indices.join(", "))
}
