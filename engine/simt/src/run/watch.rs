//! Announces arithmetic that WGSL leaves undefined, or that is seldom meant.

use warpscope_base::observer::Cause;

use crate::code::op::{Reg, Rule, Watch};
use crate::run::cursor::Cursor;
use crate::run::execute::Run;

impl Run<'_> {
    #[inline(never)]
    pub fn watch(&mut self, cursor: &Cursor, it: &Watch) {
        let registers = &cursor.registers;
        // A NaN's bits, less the sign, are above infinity's.
        let (kept, most) =
            if it.rule == Rule::NoNan { (u32::MAX >> 1, f32::INFINITY.to_bits()) } else { (1, 0) };
        let may_show = |&reg: &Reg| match registers.same(reg) {
            Some(value) => value & kept > most,
            None => {
                let row: &[u32] = bytemuck::cast_slice(registers.blocks_of(reg));
                row.iter().fold(false, |any, value| any | (value & kept > most))
            }
        };
        if !it.evidence.iter().any(may_show) {
            return;
        }
        let operands = |lane| it.operands.iter().map(move |&reg| f32::from_bits(registers.get(reg, lane)));
        let lanes = cursor.active.clone().split_lanes(|lane| {
            it.evidence.iter().any(|&reg| registers.get(reg, lane) & kept > most)
                && !operands(lane).any(f32::is_nan)
        });
        let Some(lane) = lanes.lowest() else { return };
        let operands: Vec<f32> = operands(lane).collect();
        let cause = match it.rule {
            Rule::NoNan => Cause::Nan { operation: it.operation, operands: &operands },
            Rule::NoZeroDivisor { is_float } => Cause::DivisionByZero { is_float },
            Rule::Domain(rule) => Cause::Domain { function: it.operation, arguments: &operands, rule },
        };
        self.fault(cursor, Some(it.span), &lanes, cause);
    }
}
