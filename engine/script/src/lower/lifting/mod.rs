//! Makes a kernel of a parallel loop's body, and the host code that launches it.
//!
//! Captured variables become arguments. For a reduction each thread keeps its own result, each group joins those in
//! shared memory, and the CPU joins the groups' in order: so the answer is the same in every run.

mod kernel;
mod launch;
mod source;

use launch::Launch;
pub use source::{Join, Level, Loop, Range, Reduction};

use crate::ir::{Block, Function, FunctionId, Program};

/// Gives the kernel, which must become function `id`, and the host's statements.
pub fn lift(program: &mut Program, host: &mut Function, id: FunctionId, source: Loop) -> (Function, Block) {
    let loop_locals = host.locals.split_off(source.first_local.0 as usize);
    // A function's parameters must come before its other variables, so the body waits until all are known.
    let Launch { mut kernel, parameters, statements } =
        launch::launch(program, host, id, &source, &loop_locals);
    kernel.body = kernel::body(&mut kernel, parameters, source, loop_locals);
    (kernel, statements)
}
