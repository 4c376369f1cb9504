//! Which registers hold the same value, and what made each. A scalar of 64 bits is known by its low word.

use std::collections::{BTreeMap, BTreeSet};

use crate::code::function::Function;
use crate::code::kernel::KernelIr;
use crate::code::op::{Op, Reg, Transfer};
use crate::code::wide::WideFunction;

/// What an instruction works out from other registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Computation {
    pub function: Function,
    pub from: [Reg; 3],
}

/// The register that an instruction writes, and how.
pub fn computation(op: &Op) -> Option<(Reg, Computation)> {
    match op {
        &Op::Map { function, to, from, .. } => Some((to, Computation { function, from })),
        Op::WideMap(map) => {
            let WideFunction::Widened(function) = map.function else { return None };
            Some((map.to[0], Computation { function, from: map.from.map(|pair| pair[0]) }))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub enum Origin {
    Unknown,
    Computed(Computation),
    /// A copy of what a variable held.
    Variable(Reg),
    Loaded {
        resource: u32,
        has_fixed_address: bool,
    },
}

/// Two instructions with the same key give the same value, unless memory or a variable has changed between them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LoadKey {
    resource: u32,
    offset: u32,
    indices: Vec<(Reg, u32)>,
}

pub struct Values<'a> {
    ir: &'a KernelIr,
    /// For each register, the one that it is a copy of, or else itself.
    originals: Vec<Reg>,
    /// For each original, the first that is known to be equal to it.
    firsts: Vec<Reg>,
    origins: Vec<Origin>,
    /// Each variable, with each value that is assigned to it.
    assignments: BTreeSet<(Reg, Reg)>,
}

/// What holds only until lanes that came another way join in.
#[derive(Default)]
struct Recent {
    held_by_variable: BTreeMap<Reg, Reg>,
    loaded: BTreeMap<LoadKey, Reg>,
}

impl<'a> Values<'a> {
    pub fn of(ir: &'a KernelIr) -> Self {
        let all: Vec<Reg> = (0..ir.registers.len() as u32).map(Reg).collect();
        let origins = vec![Origin::Unknown; all.len()];
        let mut values =
            Self { ir, originals: all.clone(), firsts: all, origins, assignments: BTreeSet::new() };
        let is_variable = variables(ir);
        let mut computed = BTreeMap::new();
        let mut recent = Recent::default();

        for op in &ir.ops {
            match (op, computation(op)) {
                (_, Some((to, Computation { function: Function::Move, from: [from, ..] }))) => {
                    values.note_move(to, from, &is_variable, &mut recent);
                }
                (_, Some((to, made))) if !is_variable[to.index()] => {
                    values.origins[to.index()] = Origin::Computed(made);
                    if matches!(op, Op::Map { .. }) {
                        let key = Computation { from: made.from.map(|reg| values.first(reg)), ..made };
                        values.firsts[to.index()] = *computed.entry(key).or_insert(to);
                    }
                }
                (Op::Load(load), _) => values.note_load(load, &mut recent),
                (Op::WriteCells(_), _) => recent.held_by_variable.clear(),
                (Op::Store(_) | Op::Atomic(_) | Op::WideAtomic(_) | Op::Barrier(_), _) => {
                    recent.loaded.clear()
                }
                (Op::Join { .. } | Op::Loop(_), _) => recent = Recent::default(),
                _ => {}
            }
        }
        values
    }

    fn note_move(&mut self, to: Reg, from: Reg, is_variable: &[bool], recent: &mut Recent) {
        if is_variable[to.index()] {
            self.assignments.insert((to, self.original(from)));
            if is_variable[from.index()] {
                recent.held_by_variable.remove(&to);
            } else {
                recent.held_by_variable.insert(to, self.original(from));
            }
        } else if is_variable[from.index()] {
            self.origins[to.index()] = Origin::Variable(from);
            self.originals[to.index()] = *recent.held_by_variable.entry(from).or_insert(to);
        } else {
            self.originals[to.index()] = self.original(from);
        }
    }

    fn note_load(&mut self, load: &Transfer, recent: &mut Recent) {
        let Transfer { resource, address, .. } = load;
        let indices: Vec<(Reg, u32)> =
            address.indices.iter().map(|index| (self.first(index.from), index.stride)).collect();
        for (offset, reg) in placed_values(load) {
            let has_fixed_address = indices.is_empty();
            self.origins[reg.index()] = Origin::Loaded { resource: *resource, has_fixed_address };
            if !load.is_atomic {
                let key = LoadKey { resource: *resource, offset, indices: indices.clone() };
                self.firsts[reg.index()] = *recent.loaded.entry(key).or_insert(reg);
            }
        }
    }

    /// The register that this one is a copy of. Wherever the copy has its value, so has that.
    pub fn original(&self, reg: Reg) -> Reg {
        self.originals[reg.index()]
    }

    /// Registers with the same first are equal.
    pub fn first(&self, reg: Reg) -> Reg {
        self.firsts[self.original(reg).index()]
    }

    pub fn origin(&self, reg: Reg) -> Origin {
        self.origins[self.original(reg).index()]
    }

    /// The operands, if this function made it.
    pub fn made_by(&self, function: Function, reg: Reg) -> Option<[Reg; 3]> {
        match self.origin(reg) {
            Origin::Computed(made) if made.function == function => Some(made.from),
            _ => None,
        }
    }

    /// Whether `before` is read from a variable that is then given `after`, as by the body of a loop.
    pub fn is_carried(&self, before: Reg, after: Reg) -> bool {
        matches!(self.origin(before), Origin::Variable(variable)
            if self.assignments.contains(&(variable, self.original(after))))
    }

    pub fn is_parameter(&self, reg: Reg) -> bool {
        matches!(self.origin(reg), Origin::Loaded { has_fixed_address: true, .. })
    }

    /// Whether it is a copy of something that a kernel never changes.
    pub fn is_input(&self, reg: Reg) -> bool {
        matches!(self.origin(reg), Origin::Loaded { resource, .. } if !self.ir.resources[resource as usize].is_written)
    }

    pub fn constant(&self, reg: Reg) -> Option<u32> {
        self.ir.registers[self.original(reg).index()]
    }

    pub fn float_constant(&self, reg: Reg) -> Option<f32> {
        self.constant(reg).map(f32::from_bits)
    }
}

/// The registers of a load or a store, each with its offset from the indexed address.
pub fn placed_values(transfer: &Transfer) -> impl Iterator<Item = (u32, Reg)> {
    let offsets = transfer.parts.iter().flat_map(|part| {
        let start = transfer.address.offset.wrapping_add(part.offset);
        (0..part.components).map(move |component| start.wrapping_add(component * part.component_bytes))
    });
    offsets.zip(transfer.values.iter().copied())
}

/// For each register, whether it is written more than once.
fn variables(ir: &KernelIr) -> Vec<bool> {
    let mut is_declared = vec![false; ir.registers.len()];
    let mut is_variable = is_declared.clone();
    for op in &ir.ops {
        match op {
            Op::Map { to, .. } => {
                is_variable[to.index()] |= is_declared[to.index()];
                is_declared[to.index()] = true;
            }
            Op::WriteCells(write) => write.cells.iter().for_each(|cell| is_variable[cell.index()] = true),
            _ => {}
        }
    }
    is_variable
}
