//! Which audits of floats, conversions and pitfalls are worth making.

use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::{Holder, Pitfall};

use crate::code::audit::integers::minds_below_zero;
use crate::code::audit::traits::Traits;
use crate::code::audit::uses::Uses;
use crate::code::audit::values::{Computation, Origin};
use crate::code::audit::{Audit, Facts, Sides, Test, is_at_limit};
use crate::code::function::{Comparison, Function};
use crate::code::op::Reg;

/// How many sums and differences are looked through, for terms that cancel.
const MOST_EXPANSIONS: usize = 6;
/// From here on, adding a constant and taking it away again rounds an `f32` to a whole number, or to a half.
const ROUNDING_CONSTANTS: f32 = 4_194_304.0;

impl Facts<'_> {
    /// An infinity that is only compared, clamped or given to `exp` as minus infinity does what was meant.
    pub(super) fn finite(&self, audit: &Audit) -> Option<Audit> {
        let Test::Finite { result, .. } = audit.test else { return None };
        let uses = self.flow.uses(audit.outcome());
        // `1 / (1 + exp(-x))` is 0 for an infinity, as it should be. A length that overflows spoils its quotient.
        let divides = uses.contains(Uses::DIVISOR) && !self.is_exponential(audit.outcome());
        let sides = Sides {
            below: divides || uses.contains(Uses::SHOWS_MINUS_INFINITY),
            above: divides || uses.contains(Uses::SHOWS_INFINITY),
        };
        let is_folded = self.values.constant(audit.outcome()).is_some();
        if !sides.any() || (is_folded && !self.is_constant_infinity(audit, result)) {
            return None;
        }
        Some(audit.with_test(Test::Finite { result, sides }))
    }

    fn is_constant_infinity(&self, audit: &Audit, result: Scalar) -> bool {
        result.is_wide() || self.values.float_constant(audit.outcome()).is_some_and(f32::is_infinite)
    }

    fn is_exponential(&self, reg: Reg) -> bool {
        let unrounded = self.values.made_by(Function::RoundToHalf, reg).map_or(reg, |[from, ..]| from);
        [Function::Exp, Function::Exp2, Function::Cosh]
            .into_iter()
            .any(|function| self.values.made_by(function, unrounded).is_some())
    }

    /// A sum that is zero by algebra is there for its rounding error. What it is by algebra becomes a third operand.
    pub(super) fn compensation(&self, audit: &Audit) -> Option<Audit> {
        if !matches!(audit.test, Test::Finite { result: Scalar::F32, .. }) || audit.operands.len() != 2 {
            return None;
        }
        let by_algebra = self.simplified(audit.outcome())?;
        let mut compensation = audit.with_test(Test::Portable(Pitfall::Compensation));
        compensation.operands.push([by_algebra, Reg::ZERO]);
        Some(compensation)
    }

    /// Zero for a sum whose terms all cancel, and `x` for `(x + 12582912.0) - 12582912.0`.
    fn simplified(&self, sum: Reg) -> Option<Reg> {
        if let Some([raised, constant, _]) = self.values.made_by(Function::SubtractF, sum)
            && let Some([a, b, _]) = self.values.made_by(Function::AddF, raised)
            && self
                .values
                .float_constant(constant)
                .is_some_and(|constant| constant.abs() >= ROUNDING_CONSTANTS)
        {
            let is_constant = |reg| self.values.first(reg) == self.values.first(constant);
            return [(a, b), (b, a)]
                .into_iter()
                .find(|&(_, added)| is_constant(added))
                .map(|(rounded, _)| rounded);
        }

        // The latest term is opened first, so that two that are equal meet before either is taken apart.
        let mut terms: Vec<(Reg, i32)> = vec![(self.values.first(sum), 1)];
        for expansion in 0..MOST_EXPANSIONS {
            let sums =
                terms.iter().enumerate().filter_map(|(at, &(reg, _))| Some((reg, at, self.as_sum(reg)?)));
            let (_, at, parts) = sums.max_by_key(|&(reg, ..)| reg)?;
            let (_, count) = terms.swap_remove(at);
            for (part, sign) in parts {
                match terms.iter_mut().find(|(reg, _)| *reg == part) {
                    Some((_, total)) => *total += sign * count,
                    None => terms.push((part, sign * count)),
                }
            }
            terms.retain(|&(_, count)| count != 0);
            if terms.is_empty() {
                // `x - x` has no rounding error.
                return if expansion > 0 { Some(Reg::ZERO) } else { None };
            }
        }
        None
    }

    /// Its two terms, each with its sign.
    fn as_sum(&self, reg: Reg) -> Option<[(Reg, i32); 2]> {
        let Origin::Computed(Computation { function, from: [a, b, _] }) = self.values.origin(reg) else {
            return None;
        };
        let sign = match function {
            Function::AddF => 1,
            Function::SubtractF => -1,
            _ => return None,
        };
        Some([(self.values.first(a), 1), (self.values.first(b), sign)])
    }

    pub(super) fn fits(&self, audit: &Audit) -> Option<Audit> {
        let Test::Fits { holder, ref range, slack, .. } = audit.test else { return None };
        let operand = audit.operand(0);
        let uses = self.flow.uses(audit.outcome());
        let is_bits = audit.scalar.is_integer() && self.flow.traits(operand).contains(Traits::BITS);
        let sides = match holder {
            _ if is_bits => return None,
            Holder::Field | Holder::Texel(_) => Sides::BOTH,
            // WGSL's conversion saturates, which a clamp or a range check after it may count on.
            Holder::Scalar(_) if audit.scalar.is_float() => {
                let is_range_checked = uses.contains(Uses::RANGE_CHECKED) && !uses.contains(Uses::STORED);
                let is_clamped = uses.contains(Uses::CLAMPED);
                // A negative that becomes 0 passes any range check.
                let below = !is_clamped && (*range.start() == 0.0 || !is_range_checked);
                Sides { below, above: !is_clamped && !is_range_checked }
            }
            Holder::Scalar(_) if uses.contains(Uses::MIXED) || self.values.constant(operand).is_some() => {
                return None;
            }
            Holder::Scalar(to) if to.size() < audit.scalar.size() => {
                let is_one_half = self.flow.uses_anywhere(operand).contains(Uses::SHIFTED_RIGHT);
                let matters = uses.contains(Uses::WHOLE) && !is_one_half;
                Sides { below: matters, above: matters }
            }
            // Between signed and unsigned the bits stay, and that is mostly what is wanted.
            Holder::Scalar(_) => Sides { below: minds_below_zero(uses), above: false },
        };
        if !sides.any() {
            return None;
        }
        Some(audit.with_test(Test::Fits { holder, range: range.clone(), slack, sides }))
    }

    pub(super) fn portable(&self, audit: &Audit, pitfall: Pitfall) -> Option<Audit> {
        let uses = self.flow.uses(audit.outcome());
        let is_constant = |index| self.values.constant(audit.operand(index)).is_some();
        let can_happen = match pitfall {
            Pitfall::ComparedNan | Pitfall::SelfComparison | Pitfall::InfinityTest => {
                return Some(audit.with_test(Test::Portable(self.pitfall_of_comparison(audit))));
            }
            Pitfall::LargeAngle => !uses.contains(Uses::AMPLIFIED),
            Pitfall::CrossedClamp => !is_constant(1) || !is_constant(2),
            Pitfall::Subnormal => self.values.float_constant(audit.operand(0)).is_none_or(f32::is_subnormal),
            Pitfall::WholePower => uses.contains(Uses::TRUNCATED),
            Pitfall::WholeQuotient => {
                uses.contains(Uses::TRUNCATED)
                    || self.values.made_by(Function::RemainderF, audit.outcome()).is_some()
            }
            Pitfall::LongShift => self.counts_on_shifting_all_out(audit),
            Pitfall::LargeTanh
            | Pitfall::ConvertedNan
            | Pitfall::AngleOfOrigin
            | Pitfall::LongHalfVector
            | Pitfall::WeakExchange
            | Pitfall::Compensation => true,
        };
        if can_happen { Some(audit.clone()) } else { None }
    }

    fn pitfall_of_comparison(&self, audit: &Audit) -> Pitfall {
        let [left, right] = [0, 1].map(|index| audit.operands[index].map(|reg| self.values.first(reg)));
        let is_equality = [Comparison::EqualF, Comparison::NotEqualF]
            .into_iter()
            .any(|comparison| self.values.made_by(Function::Compare(comparison), audit.outcome()).is_some());
        if left == right && is_equality {
            return Pitfall::SelfComparison;
        }

        let is_limit = |[low, high]: [Reg; 2]| {
            let constant = match audit.scalar {
                Scalar::F64 => self.values.constant(high).map(|high| f64::from_bits(u64::from(high) << 32)),
                _ => self.values.float_constant(low).map(f64::from),
            };
            constant.is_some_and(|constant| is_at_limit(constant, audit.scalar))
        };
        if is_limit(left) || is_limit(right) { Pitfall::InfinityTest } else { Pitfall::ComparedNan }
    }

    /// `(1u << n) - 1u`, `~0u << n` and `x >> (32u - n)` want nothing left. A rotation or a bit set does not.
    fn counts_on_shifting_all_out(&self, audit: &Audit) -> bool {
        let shifted = audit.operand(0);
        let makes_mask = match self.values.constant(shifted) {
            Some(1) => self.flow.uses(audit.outcome()).contains(Uses::CALCULATED),
            Some(word) => word == u32::MAX,
            None if self.flow.uses_anywhere(shifted).contains(Uses::SHIFTED_LEFT | Uses::SHIFTED_RIGHT) => {
                return false;
            }
            None => false,
        };
        let rest_of_word = self.values.made_by(Function::Subtract, audit.operand(1));
        makes_mask || rest_of_word.is_some_and(|[width, ..]| self.values.constant(width) == Some(32))
    }
}
