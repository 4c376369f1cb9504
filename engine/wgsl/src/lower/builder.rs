//! Writes instructions, and works out at once those whose operands are constant.

use std::collections::BTreeMap;

use warpscope_base::invariant::OrBroken;
use warpscope_simt::code::function::{Comparison, Function};
use warpscope_simt::code::kernel::KernelIr;
use warpscope_simt::code::op::{Builtin, Label, Op, Reg};
use warpscope_simt::code::wide::Pair;

pub struct Builder {
    pub ir: KernelIr,
    constants: BTreeMap<u32, Reg>,
    /// What each register that names a scalar of 64 bits stands for.
    pub pairs: BTreeMap<Reg, Pair>,
    labels: Label,
    /// Instructions, and the scalars and expressions that they stand for: what compiling costs.
    pub size: usize,
}

impl Builder {
    pub fn new() -> Self {
        let ir = KernelIr { registers: vec![Some(0)], ..KernelIr::default() };
        Self { ir, constants: [(0, Reg::ZERO)].into(), pairs: BTreeMap::new(), labels: 0, size: 0 }
    }

    pub fn push(&mut self, op: Op) {
        self.size += 1;
        self.ir.ops.push(op);
    }

    pub fn fresh(&mut self) -> Reg {
        self.size += 1;
        self.ir.registers.push(None);
        Reg(self.ir.registers.len() as u32 - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub fn constant(&mut self, bits: u32) -> Reg {
        *self.constants.entry(bits).or_insert_with(|| {
            self.ir.registers.push(Some(bits));
            Reg(self.ir.registers.len() as u32 - 1)
        })
    }

    /// The value of a register that is a constant.
    pub fn known(&self, reg: Reg) -> Option<u32> {
        self.ir.registers[reg.0 as usize]
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Reg {
        let to = self.fresh();
        self.push(Op::Builtin { to, builtin });
        to
    }

    pub fn apply(&mut self, function: Function, operands: &[Reg]) -> Reg {
        let from = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(Reg::ZERO));
        if from.iter().any(|&reg| self.pair(reg).is_some()) {
            return self.apply_widened(function, from);
        }
        if let [Some(a), Some(b), Some(c)] = from.map(|reg| self.known(reg)) {
            return self.constant(function.apply([a, b, c]));
        }
        let to = self.fresh();
        self.push(Op::map(function, to, from));
        to
    }

    /// With a constant as the second operand.
    pub fn apply_with(&mut self, function: Function, a: Reg, bits: u32) -> Reg {
        let b = self.constant(bits);
        self.apply(function, &[a, b])
    }

    pub fn compare(&mut self, comparison: Comparison, a: Reg, b: Reg) -> Reg {
        self.apply(Function::Compare(comparison), &[a, b])
    }

    /// The function of all the registers in turn, of which there is at least one.
    pub fn fold(&mut self, function: Function, regs: &[Reg]) -> Reg {
        let result = regs.iter().copied().reduce(|all, reg| self.apply(function, &[all, reg]));
        result.or_broken_with("a value has a register", || Reg::ZERO)
    }

    fn assign(&mut self, to: Reg, from: Reg) {
        self.push(Op::map(Function::Move, to, [from, Reg::ZERO, Reg::ZERO]));
    }

    pub fn assign_all(&mut self, to: &[Reg], from: &[Reg]) {
        for (&to, &from) in to.iter().zip(from) {
            let [low, high] = self.halves(from);
            match self.pair(to) {
                Some([to_low, to_high]) => {
                    self.assign(to_low, low);
                    self.assign(to_high, high);
                }
                None => self.assign(to, from),
            }
        }
    }

    /// New registers that start with these values.
    pub fn copy(&mut self, regs: &[Reg]) -> Vec<Reg> {
        let copies: Vec<Reg> = regs.iter().map(|&reg| self.fresh_like(reg)).collect();
        self.assign_all(&copies, regs);
        copies
    }
}
