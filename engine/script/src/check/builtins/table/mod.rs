//! The one table of built-in names. A row holds a name's signature, where it works, what a use of it becomes and its
//! help, so the checker and the editor cannot differ. Past [`find`], nothing looks at a name's text.

mod gpu;
mod maths;
mod scene;
mod system;

use std::collections::HashMap;
use std::sync::LazyLock;

use warpscope_base::source::Span;

use super::Call;
use super::maths::{Dialect, Domain, Formula};
use crate::check::Checker;
use crate::ir::{Atomic, Expr, Intrinsic, Math, Scalar, Shape, Wave};

/// The rows under each owner, in the order in which the editor offers them. An owner is a class, nothing for a bare
/// name, or words for a kind of type or value.
const SECTIONS: &[(&str, &[Row])] = &[
    ("", system::CLASSES),
    ("", system::GLOBALS),
    ("", maths::FUNCTIONS),
    ("Math", maths::CONSTANTS),
    ("Group", gpu::GROUP),
    ("Wave", gpu::WAVE),
    ("Interlocked", gpu::INTERLOCKED),
    ("Parallel", system::PARALLEL),
    ("Array", system::ARRAY_CLASS),
    ("Console", system::CONSOLE),
    ("BitConverter", maths::BIT_CONVERTER),
    ("BitOperations", maths::BIT_OPERATIONS),
    ("string", system::STRING_TYPE),
    ("a whole number", system::INTEGER_TYPE),
    ("a real number", system::REAL_TYPE),
    ("a value", system::ANY_VALUE),
    ("a vector", system::VECTOR),
    ("a string", system::STRING),
    ("an array", system::ARRAY),
    ("an image", system::IMAGE),
    ("a stream", system::STREAM),
];

/// Where a built-in works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Cpu,
    Both,
    Kernel,
    /// In `[Draw]` methods.
    Draw,
    /// It is no code: a base class.
    Neither,
}

impl Side {
    /// For a hover.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Cpu => "Runs on the CPU only.",
            Self::Both => "Works on the CPU and the GPU.",
            Self::Kernel => "Works in kernels only.",
            Self::Draw => "Works in `[Draw]` methods only.",
            Self::Neither => "",
        }
    }
}

/// What a use of a built-in becomes. A function gives `None` for arguments that do not fit the signature.
#[derive(Clone, Copy)]
pub enum Meaning {
    Class,
    /// A property of a value. `check/members.rs` reads those, beside swizzles and fields.
    Member,
    /// An intrinsic without arguments, and the component and size of its result.
    Property(Intrinsic, Scalar, u8),
    Constant(f64),
    /// A number type's constant: for `float`, and for the others. An integer type takes the nearest value that it has.
    Limit(f32, f64),
    EmptyString,

    /// One operation of the typed tree, on so many arguments.
    Primitive(Math, usize, Domain),
    /// Maths that is made of other operations, which the back ends need not know.
    Formula(Formula),
    WaveOperation(Wave),
    Drawing(Shape),
    /// Any other function that takes its arguments by value.
    Values(fn(&mut Checker, Vec<Expr>, Span) -> Option<Expr>),

    Interlocked(Atomic),
    /// An atomic addition of this amount.
    InterlockedStep(i32),
    /// A function that takes places or methods, or that tells its arguments what type to have.
    Arguments(for<'a> fn(&mut Checker<'a>, Call<'a>) -> Option<Expr>),
    /// `receiver.Name(...)`
    Method(for<'a> fn(&mut Checker<'a>, Expr, Call<'a>) -> Option<Expr>),
}

pub struct Row {
    signature: &'static str,
    side: Side,
    meaning: Meaning,
    help: &'static str,
    aliases: &'static [&'static str],
    dotted_aliases: &'static [&'static str],
    offered_as: Option<&'static str>,
}

const fn row(signature: &'static str, side: Side, meaning: Meaning, help: &'static str) -> Row {
    Row { signature, side, meaning, help, aliases: &[], dotted_aliases: &[], offered_as: None }
}

impl Row {
    /// Other names under the same owner: HLSL's, GLSL's, C's or CUDA's.
    const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Names of .NET or Unity, which count only after `Math.` and its kin.
    const fn dotted(self, dotted_aliases: &'static [&'static str]) -> Self {
        Self { dotted_aliases, ..self }
    }

    /// The name that completion offers after `Math.`.
    const fn offered_as(self, name: &'static str) -> Self {
        Self { offered_as: Some(name), ..self }
    }

    /// The last word before the parameters.
    fn name(&self) -> &'static str {
        let head = self.signature.split_once('(').map_or(self.signature, |(head, _)| head);
        head.rsplit_once(' ').map_or(head, |(_, name)| name)
    }
}

/// A row, with its place in the table.
pub struct Entry {
    pub owner: &'static str,
    pub name: &'static str,
    pub signature: &'static str,
    pub side: Side,
    pub help: &'static str,
    pub(super) meaning: Meaning,
}

impl Entry {
    pub fn is_class(&self) -> bool {
        matches!(self.meaning, Meaning::Class)
    }

    pub fn is_method(&self) -> bool {
        self.signature.ends_with(')')
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static str> {
        parameters_in(self.signature)
    }
}

/// Each as the signature has it: `int start = 0`.
pub fn parameters_in(signature: &str) -> impl Iterator<Item = &str> {
    let list = signature.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
    list.split(", ").filter(|parameter| !parameter.is_empty())
}

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    /// By owner, and name or alias.
    positions: HashMap<(&'static str, &'static str), usize>,
    /// Of the names that count only after `Math.`, in lower case.
    dotted_positions: HashMap<String, usize>,
}

impl Table {
    fn add(&mut self, owner: &'static str, row: &'static Row) {
        let position = self.entries.len();
        let name = row.name();
        self.positions.insert((owner, name), position);
        for alias in row.aliases {
            self.positions.insert((owner, alias), position);
        }
        for alias in row.dotted_aliases.iter().chain(&row.offered_as) {
            self.dotted_positions.insert(alias.to_lowercase(), position);
        }
        let &Row { signature, side, help, meaning, .. } = row;
        self.entries.push(Entry { owner, name, signature, side, help, meaning });
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for &(owner, rows) in SECTIONS.iter().chain(scene::SECTIONS) {
        for row in rows {
            table.add(owner, row);
        }
    }
    table
});

/// What completion offers after `Math.`.
pub static DOTTED_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let rows = SECTIONS.iter().flat_map(|(_, rows)| *rows);
    let mut names: Vec<&str> = rows.filter_map(|row| row.offered_as).collect();
    names.sort_unstable();
    names
});

pub fn of(owner: &str) -> impl Iterator<Item = &'static Entry> {
    TABLE.entries.iter().filter(move |entry| entry.owner == owner)
}

/// Whether a name is that of a class of maths functions.
pub fn is_math(owner: &str) -> bool {
    Dialect::of_class(owner).is_some()
}

/// Whether built-ins can follow this name and a dot.
pub fn is_owner(name: &str) -> bool {
    let has_members = |entry: &Entry| entry.is_class() && entry.side != Side::Neither;
    is_math(name) || matches!(name, "Time" | "Debug") || find("", name).is_some_and(has_members)
}

/// The entry for a name, under any of its spellings.
pub fn find(owner: &str, name: &str) -> Option<&'static Entry> {
    if is_math(owner) {
        return find_in_math(name);
    }
    match (owner, name) {
        // Unity's spellings.
        ("Time", "time") => listed("", "Time"),
        ("Time", "deltaTime" | "DeltaTime") => listed("", "DeltaTime"),
        ("Time", "frameCount") => listed("", "Frame"),
        ("Debug", "Log" | "WriteLine" | "LogWarning" | "LogError") => listed("", "Print"),
        ("Debug", "Assert") => listed("", "Assert"),
        ("Wave", _) => find_in_wave(name),
        _ => listed(owner, name),
    }
}

fn listed(owner: &str, name: &str) -> Option<&'static Entry> {
    let position = *TABLE.positions.get(&(owner, name))?;
    Some(&TABLE.entries[position])
}

/// A constant needs its exact case, or else a variable `e` would be found here. A function takes any.
fn find_in_math(name: &str) -> Option<&'static Entry> {
    if let Some(constant) = listed("Math", if name == "TAU" { "Tau" } else { name }) {
        return Some(constant);
    }
    let name = name.to_lowercase();
    let entry = match TABLE.dotted_positions.get(&name) {
        Some(&position) => &TABLE.entries[position],
        None => listed("", &name)?,
    };
    entry.is_method().then_some(entry)
}

/// HLSL has `WaveActiveSum` and `WaveActiveBitAnd`.
fn find_in_wave(name: &str) -> Option<&'static Entry> {
    let name = name.strip_prefix("Active").unwrap_or(name);
    match name.strip_prefix("Bit") {
        Some(rest) => listed("Wave", rest).filter(|entry| entry.name == rest),
        None => listed("Wave", name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_name_and_a_signature_that_fits_its_meaning() {
        for entry in &TABLE.entries {
            let found = listed(entry.owner, entry.name).unwrap();
            assert!(std::ptr::eq(found, entry), "`{}` is listed twice", entry.name);
            if let Meaning::Primitive(_, count, _) = entry.meaning {
                assert_eq!(entry.parameters().count(), count, "{}", entry.signature);
            }
        }
        for name in DOTTED_NAMES.iter() {
            assert!(find("Math", name).is_some(), "`Math.{name}` is offered, and not found");
        }
    }
}
