//! How a kernel gets at what references lead to.
//!
//! The compiler follows each reference from the fields and the arguments, and a launch follows the same ways through
//! the heap. A way that leads to one array gets a binding of its own. Where threads choose, as in `rows[i]`, all the
//! arrays of that type lie in one *pool*, and a table says where each starts. In GPU code a reference is its handle.

use super::{GlobalId, Type};

/// The handle of the first row of [`StandIn::Table`].
pub const FIRST_HANDLE: u32 = 0x7f90_0000;

/// The arrays or objects that one way leads to. Others name it by its place in [`super::Function::reached`].
#[derive(Clone, Debug)]
pub struct Reached {
    /// `layer.W`, `rows[]`
    pub name: String,
    pub ty: Type,
    pub sources: Vec<Way>,
    /// It may be several, and they are in the pool.
    pub is_pooled: bool,
    /// The kernel reads or writes its elements or fields, and does not only measure it or test it.
    pub is_accessed: bool,
    pub is_written: bool,
    /// The kernel may store references in it.
    pub gets_references: bool,
    /// The kernel uses it without a test, so a launch must not find null.
    pub is_required: bool,
}

/// One step to a reference. Each list holds the positions of fields, from a struct down to the reference in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Field(GlobalId, Vec<u32>),
    /// By its place among the kernel's parameters.
    Argument(u32, Vec<u32>),
    /// In each element of what another way leads to.
    Element(usize, Vec<u32>),
    /// Those of another way that have just this type.
    Among(usize),
    /// Those of another way, which the kernel may store here.
    Also(usize),
}

/// What a global stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StandIn {
    /// The handle in a field, a `uint`.
    Reference(GlobalId),
    /// The one array or object that a way leads to.
    Array(usize),
    /// Its handle, a `uint`.
    Handle(usize),

    /// A field of that object which no kernel writes, by its position.
    Member(usize, u32),
    /// The elements of all the pooled arrays of one type, which is that of the way with this number.
    Pool(usize),
    /// An `int4` for each handle: its start in its pool, and then its lengths; or for an object its class.
    Table,
    /// Each thread's own memory: an array of this length, or else a plain value.
    Thread(u32),
}
