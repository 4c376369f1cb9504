//! Where each value of a kernel goes, and where it comes from: a graph of registers and places in memory, in which
//! [`Uses`] spread backward and [`Traits`] forward. It ignores the order of instructions.

use std::collections::BTreeMap;

use bitflags::Flags;
use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::Holder;

use crate::code::audit::formulas::Formulas;
use crate::code::audit::traits::{Traits, constant_traits, is_never_negative, made_traits, passed_on};
use crate::code::audit::uses::{Role, Uses, roles};
use crate::code::audit::values::{Computation, Origin, Values, computation, placed_values};
use crate::code::audit::{Audit, Test, speaks_of_wrapping};
use crate::code::function::{Comparison, Function};
use crate::code::kernel::KernelIr;
use crate::code::op::{Address, Builtin, Cells, Op, Reg};
use crate::code::wide::WideFunction;

/// A register's index, or a place's after them.
type Node = usize;

/// What holds values, besides registers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// A member of any element of a resource.
    Memory { resource: u32, offset: u32 },
    /// Any cell of a variable that is indexed at run time, by its first cell and their number.
    Cells(Reg, usize),
}

struct Edge {
    from: Node,
    to: Node,
    inherits: fn(Uses) -> Uses,
    passes: Traits,
}

pub struct Flow<'a> {
    ir: &'a KernelIr,
    values: &'a Values<'a>,
    places: BTreeMap<Place, Node>,
    edges: Vec<Edge>,
    uses: Vec<Uses>,
    traits: Vec<Traits>,
    /// The uses of all the registers that are equal to this first one.
    shared_uses: Vec<Uses>,
    /// For each register, whether it is a signed integer that is cast to bits.
    is_cast_signed: Vec<bool>,
}

impl<'a> Flow<'a> {
    pub fn of(ir: &'a KernelIr, values: &'a Values<'a>, formulas: &Formulas) -> Self {
        let registers = ir.registers.len();
        let mut flow = Self {
            ir,
            values,
            places: BTreeMap::new(),
            edges: Vec::new(),
            uses: vec![Uses::empty(); registers],
            traits: ir
                .registers
                .iter()
                .map(|constant| constant.map_or(Traits::empty(), constant_traits))
                .collect(),
            shared_uses: vec![Uses::empty(); registers],
            is_cast_signed: vec![false; registers],
        };
        for op in &ir.ops {
            match computation(op) {
                Some((to, made)) => flow.add_computation(to, made, formulas),
                None => flow.add_other(op),
            }
        }
        flow.spread_traits();
        flow.mark_bounds();
        flow.spread_uses();
        for reg in (0..registers as u32).map(Reg) {
            let uses = flow.uses(reg);
            flow.shared_uses[values.first(reg).index()] |= uses;
        }
        flow
    }

    pub fn uses(&self, reg: Reg) -> Uses {
        self.uses[self.node(reg)]
    }

    /// Also those of equal registers, and of the variable that it was read from.
    pub fn uses_anywhere(&self, reg: Reg) -> Uses {
        let of_variable = match self.values.origin(reg) {
            Origin::Variable(variable) => self.uses(variable),
            _ => Uses::empty(),
        };
        self.shared_uses[self.values.first(reg).index()] | of_variable
    }

    pub fn traits(&self, reg: Reg) -> Traits {
        self.traits[self.node(reg)]
    }

    /// Whether it is made of bits, or goes into something that is.
    pub fn wraps_on_purpose(&self, reg: Reg) -> bool {
        self.traits(reg).contains(Traits::BITS) || self.uses(reg).contains(Uses::MIXED)
    }

    pub fn is_cast_signed(&self, reg: Reg) -> bool {
        self.is_cast_signed[self.node(reg)]
    }

    /// Of a member of a resource that the kernel accesses.
    pub fn of_memory(&self, resource: u32, offset: u32) -> (Uses, Traits) {
        let node = self.places.get(&Place::Memory { resource, offset });
        node.map(|&node| (self.uses[node], self.traits[node])).unwrap_or_default()
    }

    fn node(&self, reg: Reg) -> Node {
        self.values.original(reg).index()
    }

    /// Also says whether it is new.
    fn place(&mut self, place: Place) -> (Node, bool) {
        let next = self.uses.len();
        let node = *self.places.entry(place).or_insert(next);
        if node == next {
            self.uses.push(Uses::empty());
            self.traits.push(Traits::empty());
        }
        (node, node == next)
    }

    fn memory(&mut self, resource: u32, offset: u32) -> Node {
        let (node, is_new) = self.place(Place::Memory { resource, offset });
        if is_new && speaks_of_wrapping(&self.ir.resources[resource as usize].name) {
            self.uses[node] |= Uses::MIXED;
        }
        node
    }

    fn mark(&mut self, reg: Reg, uses: Uses) {
        let node = self.node(reg);
        self.uses[node] |= uses;
    }

    fn link(&mut self, from: Node, to: Node, role: Role, passes: Traits) {
        // All that use a constant share its register, so nothing may flow through it.
        if self.ir.registers.get(to).is_some_and(Option::is_some) {
            return;
        }
        self.uses[from] |= role.direct;
        self.edges.push(Edge { from, to, inherits: role.inherits, passes });
    }

    fn add_computation(&mut self, to: Reg, made: Computation, formulas: &Formulas) {
        // A copy has no node of its own.
        if self.values.original(to) != to {
            return;
        }
        let roles = roles(made, self.values);
        for (index, &operand) in made.from.iter().enumerate() {
            let Some(&role) = roles.get(index) else {
                self.mark(operand, Uses::ANY);
                continue;
            };
            // A part of a formula is judged with the whole.
            let role = if formulas.is_part_of(to, operand) { Role::bitwise(Uses::CALCULATED) } else { role };
            self.link(self.node(operand), to.index(), role, passed_on(made, index, self.values));
        }

        let traits = made_traits(to, made, self.values, formulas);
        self.traits[to.index()] |= traits;
        if formulas.is_meant_to_wrap(to) {
            self.mark(to, Uses::MIXED);
            self.traits[to.index()] |= Traits::BITS;
        }
        if let Some(checked) = formulas.checked_for_wrapping(made) {
            self.mark(checked, Uses::MIXED);
            self.traits[to.index()] |= Traits::BITS;
        }
    }

    fn add_other(&mut self, op: &Op) {
        match op {
            Op::Builtin {
                builtin: Builtin::Length(_) | Builtin::GroupCount(_) | Builtin::SubgroupSize,
                ..
            } => {}
            Op::Builtin { to, .. } => self.traits[to.index()] |= Traits::POSITION,
            Op::Branch { from, .. } => from.iter().for_each(|&reg| self.mark(reg, Uses::WHOLE)),
            Op::WideMap(map) => {
                let WideFunction::Convert { from, to } = map.function else { return };
                let is_amount = from == Scalar::U64 && to.is_float() || from == Scalar::U32;
                let amount = if is_amount { Uses::AMOUNT } else { Uses::empty() };
                let role = Role::bitwise(Uses::ANY | amount);
                self.link(self.node(map.from[0][0]), map.to[0].index(), role, Traits::BITS);
            }
            Op::ReadCells(read) => {
                let any_cell = self.any_cell(read);
                read.values
                    .iter()
                    .for_each(|value| self.link(any_cell, value.index(), Role::COPIED, Traits::all()));
            }
            Op::WriteCells(write) => {
                let any_cell = self.any_cell(write);
                for &value in &write.values {
                    self.link(self.node(value), any_cell, Role::COPIED, Traits::all());
                }
            }
            Op::Load(load) => {
                self.add_address(load.resource, &load.address);
                for (offset, value) in placed_values(load) {
                    let memory = self.memory(load.resource, offset);
                    self.link(memory, value.index(), Role::bitwise(Uses::empty()), Traits::all());
                }
            }
            Op::Store(store) => {
                self.add_address(store.resource, &store.address);
                placed_values(store)
                    .for_each(|(offset, value)| self.add_store(value, store.resource, offset));
            }
            Op::Atomic(atomic) => self.add_atomic(atomic.resource, &atomic.address, atomic.value, atomic.old),
            Op::WideAtomic(atomic) => {
                self.add_atomic(
                    atomic.resource,
                    &atomic.address,
                    atomic.value[0],
                    atomic.old.map(|old| old[0]),
                );
            }
            Op::Texture(texture) => {
                texture.arguments.iter().for_each(|&reg| self.mark(reg, Uses::ANY));
                if texture.is_store() {
                    texture.values.iter().for_each(|&reg| self.mark(reg, Uses::ANY | Uses::STORED));
                }
            }
            Op::Subgroup(subgroup) => self.add_across_lanes(subgroup.value, subgroup.to),
            Op::WideSubgroup(subgroup) => self.add_across_lanes(subgroup.value[0], subgroup.to[0]),
            // It never comes back from an infinity, though later terms or a division would have brought it down.
            Op::Audit(audit) if self.is_running_half(audit) => self.mark(audit.outcome(), Uses::SHOWS_EITHER),
            Op::Audit(audit) => self.add_cast(audit),
            _ => {}
        }
    }

    fn any_cell(&mut self, access: &Cells) -> Node {
        let first = access.cells.first().copied().unwrap_or(Reg::ZERO);
        let (any_cell, is_new) = self.place(Place::Cells(first, access.cells.len()));
        if is_new {
            for &cell in &access.cells {
                self.link(self.node(cell), any_cell, Role::COPIED, Traits::all());
                if self.values.original(cell) == cell {
                    self.link(any_cell, cell.index(), Role::COPIED, Traits::all());
                }
            }
        }
        any_cell
    }

    fn is_buffer(&self, resource: u32) -> bool {
        self.ir.resources[resource as usize].slot.is_some()
    }

    /// Workgroup memory is too small for a wrapped index to land in it unnoticed.
    fn add_address(&mut self, resource: u32, address: &Address) {
        if self.is_buffer(resource) {
            address.indices.iter().for_each(|index| self.mark(index.from, Uses::WHOLE));
        }
    }

    fn add_store(&mut self, value: Reg, resource: u32, offset: u32) {
        let memory = self.memory(resource, offset);
        let stored = if self.is_buffer(resource) { Uses::STORED } else { Uses::empty() };
        self.link(
            self.node(value),
            memory,
            Role::bitwise(Uses::ANY | stored),
            Traits::all() - Traits::POSITION,
        );
    }

    fn add_atomic(&mut self, resource: u32, address: &Address, value: Reg, old: Option<Reg>) {
        self.add_address(resource, address);
        self.add_store(value, resource, address.offset);
        if let Some(old) = old {
            let memory = self.memory(resource, address.offset);
            self.link(memory, old.index(), Role::bitwise(Uses::empty()), Traits::all());
        }
    }

    fn add_across_lanes(&mut self, value: Reg, to: Reg) {
        let role = Role { direct: Uses::CALCULATED, ..Role::COPIED };
        self.link(self.node(value), to.index(), role, Traits::all());
    }

    /// Whether it is a step of a running sum or product of `f16`s.
    fn is_running_half(&self, audit: &Audit) -> bool {
        matches!(audit.test, Test::Finite { result: Scalar::F16, .. })
            && audit.operands.iter().any(|operand| self.values.is_carried(operand[0], audit.outcome()))
    }

    /// A cast within one width takes no instruction, so only its audit shows it.
    fn add_cast(&mut self, audit: &Audit) {
        let operand = audit.operand(0);
        let node = self.node(operand);
        let is_bitcast = matches!(audit.test, Test::Bitcast);
        let is_to_unsigned = matches!(audit.test, Test::Fits { holder: Holder::Scalar(Scalar::U32), .. });
        if self.values.constant(operand).is_some() {
            return;
        }
        if is_bitcast && audit.scalar.is_float() {
            self.traits[node] |= Traits::BITS;
            self.uses[node] |= Uses::SHOWS_EITHER;
        } else if is_bitcast && audit.scalar == Scalar::U32 {
            // Reading it as signed undoes a wrap below zero.
            self.uses[node] |= Uses::CALCULATED;
        } else if audit.scalar == Scalar::I32
            && (is_bitcast || is_to_unsigned)
            && !is_never_negative(operand, self.values)
        {
            self.traits[node] |= Traits::MAYBE_NEGATIVE;
            self.is_cast_signed[node] |= is_bitcast;
        }
    }

    /// Of a position and something else that are compared, the other is the bound. In a range check such as
    /// `i - 1u < n`, it is the position that may wrap.
    fn mark_bounds(&mut self) {
        for (_, made) in self.ir.ops.iter().filter_map(computation) {
            let Function::Compare(Comparison::LessU | Comparison::LessEqualU) = made.function else {
                continue;
            };
            let [a, b, _] = made.from;
            if [a, b].iter().any(|&reg| self.values.constant(reg) == Some(0)) {
                continue;
            }
            for (side, other) in [(a, b), (b, a)] {
                let is_bound = self.traits(other).contains(Traits::POSITION)
                    && !self.traits(side).contains(Traits::POSITION);
                self.mark(side, if is_bound { Uses::TAKEN_FOR_SIGNED } else { Uses::RANGE_CHECKED });
            }
        }
    }

    fn spread_uses(&mut self) {
        let steps = self.edges.iter().map(|edge| (edge.to, edge.from, edge.inherits));
        spread(&mut self.uses, steps.collect());
    }

    fn spread_traits(&mut self) {
        let steps = self.edges.iter().map(|edge| (edge.from, edge.to, |traits| traits & edge.passes));
        spread(&mut self.traits, steps.collect());
    }
}

/// Each step gives its second node what its function makes of the first's flags. A node can only gain flags, so it
/// is visited a bounded number of times.
fn spread<F: Flags + Copy>(flags: &mut [F], mut steps: Vec<(Node, Node, impl Fn(F) -> F)>) {
    steps.sort_by_key(|&(from, ..)| from);
    let mut changed: Vec<Node> = (0..flags.len()).collect();
    while let Some(node) = changed.pop() {
        let first = steps.partition_point(|&(from, ..)| from < node);
        for (_, to, pass) in steps[first..].iter().take_while(|&&(from, ..)| from == node) {
            let passed = pass(flags[node]);
            if !flags[*to].contains(passed) {
                flags[*to].insert(passed);
                changed.push(*to);
            }
        }
    }
}
