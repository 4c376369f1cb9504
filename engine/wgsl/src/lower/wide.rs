//! Scalars of 64 bits. One register *names* each, so that values, cells and formulas need not know their width.
//!
//! Such a name is in no instruction: it stands for a [`Pair`], and what is here puts the pair in its place.

use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Atomic, Cells, Op, Reg, Subgroup};
use warpscope_simt::code::wide::{Pair, WideFunction, WideMap};

use crate::lower::builder::Builder;

impl Builder {
    pub fn name_pair(&mut self, pair: Pair) -> Reg {
        let name = self.fresh();
        self.pairs.insert(name, pair);
        name
    }

    pub fn pair(&self, reg: Reg) -> Option<Pair> {
        self.pairs.get(&reg).copied()
    }

    /// A narrow register has zeros above it, so [`Reg::ZERO`] serves at either width.
    pub fn halves(&self, reg: Reg) -> Pair {
        self.pair(reg).unwrap_or([reg, Reg::ZERO])
    }

    /// The registers that hold these scalars.
    pub fn words(&self, regs: &[Reg]) -> Vec<Reg> {
        let mut words = Vec::with_capacity(regs.len());
        for &reg in regs {
            match self.pair(reg) {
                Some(pair) => words.extend(pair),
                None => words.push(reg),
            }
        }
        words
    }

    pub fn wide_constant(&mut self, bits: u64) -> Reg {
        let pair = [bits as u32, (bits >> 32) as u32].map(|word| self.constant(word));
        self.name_pair(pair)
    }

    fn fresh_pair(&mut self) -> Reg {
        let pair = [self.fresh(), self.fresh()];
        self.name_pair(pair)
    }

    /// As wide as `like`.
    pub fn fresh_like(&mut self, like: Reg) -> Reg {
        if self.pair(like).is_some() { self.fresh_pair() } else { self.fresh() }
    }

    /// A zero of the right width for each scalar of a type.
    pub fn zeros(&mut self, ty: &Type) -> Vec<Reg> {
        match (ty, ty.as_scalar()) {
            (_, Some(scalar)) if scalar.is_wide() => vec![self.wide_constant(0)],
            (_, Some(_)) => vec![Reg::ZERO],
            (Type::Array { element, count, .. }, _) => {
                self.zeros(element).repeat(count.unwrap_or(0) as usize)
            }
            _ => ty.parts().flat_map(|(_, part)| self.zeros(&part)).collect(),
        }
    }

    /// For [`Self::apply`], where an operand is wide.
    pub fn apply_widened(&mut self, function: Function, from: [Reg; 3]) -> Reg {
        let [mut a, b, c] = from.map(|reg| self.halves(reg));
        match function {
            Function::Select => a[1] = a[0],
            Function::Move | Function::And | Function::Or | Function::Xor => {}
            _ => return self.apply_wide(WideFunction::Widened(function), from),
        }
        // These work on each word by itself, which is quicker.
        let pair = [0, 1].map(|word| self.apply(function, &[a[word], b[word], c[word]]));
        self.name_pair(pair)
    }

    pub fn convert_wide(&mut self, reg: Reg, from: Scalar, to: Scalar) -> Reg {
        self.apply_wide(WideFunction::Convert { from, to }, [reg, Reg::ZERO, Reg::ZERO])
    }

    pub fn apply_wide(&mut self, function: WideFunction, from: [Reg; 3]) -> Reg {
        let from = from.map(|reg| self.halves(reg));
        let known =
            |[low, high]: Pair| Some(u64::from(self.known(low)?) | u64::from(self.known(high)?) << 32);
        let result = match from.map(known) {
            [Some(a), Some(b), Some(c)] => self.wide_constant(function.apply([a, b, c])),
            _ => {
                let result = self.fresh_pair();
                self.push(Op::WideMap(Box::new(WideMap { function, to: self.halves(result), from })));
                result
            }
        };
        if function.has_wide_result() { result } else { self.halves(result)[0] }
    }

    /// A word that is out of any array's bounds if the index is.
    pub fn narrow_index(&mut self, index: Reg) -> Reg {
        let Some([low, high]) = self.pair(index) else { return index };
        let beyond = self.constant(u32::MAX);
        self.apply(Function::Select, &[high, beyond, low])
    }

    /// Its operand says how wide it is.
    pub fn push_atomic(&mut self, atomic: Atomic) {
        let Some(value) = self.pair(atomic.value) else { return self.push(Op::Atomic(Box::new(atomic))) };
        let Atomic { resource, address, function, expected, old, .. } = atomic;
        let [expected, old] = [expected, old].map(|reg| Some(self.halves(reg?)));
        self.push(Op::WideAtomic(Box::new(Atomic { resource, address, function, value, expected, old })));
    }

    pub fn push_subgroup(&mut self, subgroup: Subgroup) {
        let Some(value) = self.pair(subgroup.value) else {
            return self.push(Op::Subgroup(Box::new(subgroup)));
        };
        let Subgroup { operation, to, lane, .. } = subgroup;
        self.push(Op::WideSubgroup(Box::new(Subgroup { operation, to: self.halves(to), value, lane })));
    }

    /// An access goes to the low words of a variable's cells, and then to the high words if its values have any.
    pub fn push_cells(&mut self, access: &Cells, is_read: bool) {
        let op = if is_read { Op::ReadCells } else { Op::WriteCells };
        let word = |code: &Self, index: usize, regs: &[Reg]| -> Vec<Reg> {
            regs.iter().map(|&reg| code.pair(reg).map_or(reg, |pair| pair[index])).collect()
        };
        let words = |code: &Self, index: usize| Cells {
            cells: word(code, index, &access.cells),
            values: word(code, index, &access.values),
            address: access.address.clone(),
            live_until: 0,
        };
        self.push(op(Box::new(words(self, 0))));
        if access.values.iter().all(|&value| self.pair(value).is_none()) {
            return;
        }

        // It announces no second fault. A narrow scalar is written again, or read into a register that nothing uses.
        let mut high = words(self, 1);
        high.address.span = None;
        for (value, scalar) in high.values.iter_mut().zip(&access.values) {
            if is_read && value == scalar {
                *value = self.fresh();
            }
        }
        self.push(op(Box::new(high)));
    }
}
