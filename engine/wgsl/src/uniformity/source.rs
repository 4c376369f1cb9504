//! The sources of non-uniformity: values that may differ from thread to thread.

use std::fmt;

/// Each that has a name holds it.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Parameter(&'a str),
    /// A struct of built-in values, of which this member is not uniform.
    StructParameter {
        name: &'a str,
        member: &'a str,
    },
    PrivateVariable(&'a str),
    WorkgroupMemory(&'a str),
    WritableBuffer(&'a str),
    WritableTexture,
    Derivative,
    Atomic,
    SubgroupOperation,
}

impl Source<'_> {
    /// How to have a barrier no longer depend on it.
    pub fn barrier_advice(&self) -> &'static str {
        match self {
            Self::WorkgroupMemory(_) => {
                "if all threads see the same value, say so by reading it with `workgroupUniformLoad`"
            }
            Self::WritableBuffer(_) | Self::WritableTexture => {
                "make it read-only, or let one thread copy the value to workgroup memory and read it with \
                 `workgroupUniformLoad`"
            }
            Self::StructParameter { .. } => {
                "take the uniform built-in values as parameters of their own, outside the struct"
            }
            Self::PrivateVariable(_) => "pass the value as a parameter instead",
            Self::Parameter(_) | Self::Derivative | Self::Atomic | Self::SubgroupOperation => {
                "move the barrier out of the branch or loop, and guard the work with `if` instead of returning early"
            }
        }
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const CHANGING: &str = "which another thread could be changing";
        match self {
            Self::Parameter(name) => write!(out, "`{name}`, which differs from thread to thread"),
            Self::StructParameter { name, member } => {
                write!(out, "`{name}`, all of which counts as different in each thread since `{member}` is")
            }
            Self::PrivateVariable(name) => {
                write!(out, "`{name}`, a `private` variable, which each thread has its own of")
            }
            Self::WorkgroupMemory(name) => write!(out, "`{name}`, workgroup memory, {CHANGING}"),
            Self::WritableBuffer(name) => write!(out, "`{name}`, a `read_write` buffer, {CHANGING}"),
            Self::WritableTexture => write!(out, "a `read_write` texture, {CHANGING}"),
            Self::Derivative => write!(out, "the result of a derivative"),
            Self::Atomic => write!(out, "the result of an atomic"),
            Self::SubgroupOperation => write!(out, "the result of a subgroup operation"),
        }
    }
}
