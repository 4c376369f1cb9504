//! Which wraps of integers are worth a warning, and which are those of hashes, generators and idioms.

use warpscope_base::layout::Scalar;

use crate::code::audit::formulas::{Step, is_remainder, is_signed};
use crate::code::audit::traits::Traits;
use crate::code::audit::uses::Uses;
use crate::code::audit::values::Origin;
use crate::code::audit::{Audit, Facts, Formula, Sides, Source, Term, Test};
use crate::code::function::Function;
use crate::code::op::{Op, Reg};

/// An unsigned number below zero is harmless where it is range-checked or added to again.
pub fn minds_below_zero(uses: Uses) -> bool {
    uses.contains(Uses::AMOUNT) && !uses.intersects(Uses::RANGE_CHECKED | Uses::CALCULATED)
}

impl Facts<'_> {
    pub(super) fn exact(&self, audit: &Audit) -> Option<Audit> {
        let result = audit.outcome();
        let step = self.formulas.step(result)?;
        let uses = self.flow.uses(result);
        let (whole, modulus, sides) = if is_remainder(step.function) {
            let is_by_power_of_two = self.values.constant(audit.operand(1)).is_some_and(u32::is_power_of_two);
            if !step.takes_in[0] || is_by_power_of_two || uses.is_empty() {
                return None;
            }
            (self.formulas.step(audit.operand(0))?, Some(audit.operands[1]), Sides::BOTH)
        } else {
            let above = uses.contains(Uses::WHOLE);
            let below = if is_signed(audit.scalar) { above } else { self.must_not_be_negative(step) };
            (step, None, Sides { below, above })
        };
        if !sides.any() || self.flow.wraps_on_purpose(whole.audit.outcome()) {
            return None;
        }

        let mut terms = Vec::new();
        self.add_terms(whole, &mut terms);
        let is_idiom = self.is_half_of_wide_product(&terms, result)
            || self.is_step_of_generator(&terms, result)
            || self.has_carry_tested(&terms)
            || (modulus.is_none() && (self.is_count(&terms) || self.is_ring_position(&terms, result)));
        if is_idiom {
            return None;
        }
        Some(Audit {
            operands: Vec::new(),
            ..audit.with_test(Test::Exact(Formula { terms, modulus, sides }))
        })
    }

    /// Gives the index of the step's own. A part of a formula has few terms, which bounds the depth.
    fn add_terms(&self, step: &Step, terms: &mut Vec<Term>) -> usize {
        let audit = step.audit;
        let sources = [0, 1].map(|index| {
            let operand = audit.operand(index);
            match self.formulas.step(operand) {
                Some(part) if step.takes_in[index] => Source::Term(self.add_terms(part, terms)),
                _ if self.flow.traits(operand).contains(Traits::MAYBE_NEGATIVE) => Source::MaybeNegative,
                _ if self.values.is_parameter(operand) => Source::Parameter,
                _ => Source::Plain,
            }
        });
        let operands = [audit.operands[0], audit.operands[1]];
        terms.push(Term {
            span: audit.span,
            operation: audit.operation,
            function: step.function,
            operands,
            sources,
        });
        terms.len() - 1
    }

    fn must_not_be_negative(&self, step: &Step) -> bool {
        let result = step.audit.outcome();
        let uses = self.flow.uses(result);
        let is_taken_for_signed = uses.contains(Uses::TAKEN_FOR_SIGNED)
            && !self.flow.uses_anywhere(result).contains(Uses::RANGE_CHECKED);
        minds_below_zero(uses) || is_taken_for_signed || self.is_stored_amount(step)
    }

    /// A difference that is only stored, unless it is a count or a mask that ends at all ones, the step between two
    /// elements of one array, or a word of a wider difference, whose borrow a comparison finds.
    fn is_stored_amount(&self, step: &Step) -> bool {
        let [from, taken] = [0, 1].map(|index| step.audit.operand(index));
        let is_delta = match [from, taken].map(|reg| self.values.origin(reg)) {
            [Origin::Loaded { resource, .. }, Origin::Loaded { resource: other, .. }] => resource == other,
            _ => false,
        };
        let is_compared = self.values.constant(taken).is_none()
            && self.flow.uses_anywhere(taken).intersects(Uses::RANGE_CHECKED | Uses::TAKEN_FOR_SIGNED);
        step.function == Function::Subtract
            && self.flow.uses(step.audit.outcome()) == Uses::ANY | Uses::STORED
            && self.values.constant(taken) != Some(1)
            && !self.flow.traits(from).contains(Traits::MAYBE_NEGATIVE)
            && !is_delta
            && !is_compared
    }

    /// The result is rotated, or all that it is made of is stirred elsewhere, as xoshiro's state is.
    fn is_step_of_generator(&self, terms: &[Term], result: Reg) -> bool {
        let is_rotated = self.flow.uses(result).contains(Uses::SHIFTED_LEFT | Uses::SHIFTED_RIGHT);
        let is_stirred = |reg: Reg| {
            self.values.constant(reg).is_none() && self.flow.uses_anywhere(reg).contains(Uses::MIXED)
        };
        is_rotated || matches!(terms, [sum] if sum.operands.iter().all(|operand| is_stirred(operand[0])))
    }

    /// `a > ~b` finds the carry of `a + b` beforehand.
    fn has_carry_tested(&self, terms: &[Term]) -> bool {
        let [Term { function: Function::Add, operands: [[a, _], [b, _]], .. }] = *terms else { return false };
        let is_used = |reg: Reg, uses: Uses| {
            self.values.constant(reg).is_none() && self.flow.uses_anywhere(reg).contains(uses)
        };
        [(a, b), (b, a)]
            .into_iter()
            .any(|(a, b)| is_used(a, Uses::RANGE_CHECKED) && is_used(b, Uses::COMPLEMENTED))
    }

    /// Adding one wraps only from all ones, which is a counter's last value or stands for -1. An input may mean it.
    fn is_count(&self, terms: &[Term]) -> bool {
        let [Term { function: Function::Add, operands: [[a, _], [b, _]], .. }] = *terms else { return false };
        [(a, b), (b, a)]
            .iter()
            .any(|&(count, one)| self.values.constant(one) == Some(1) && !self.values.is_input(count))
    }

    /// A sum whose low bits are taken before or after, as a ring's head or a folded checksum.
    fn is_ring_position(&self, terms: &[Term], result: Reg) -> bool {
        let is_masked = |reg: Reg| self.flow.uses_anywhere(reg).contains(Uses::MASKED);
        let is_stored_position =
            |reg: Reg| matches!(self.values.origin(reg), Origin::Loaded { .. }) && is_masked(reg);
        terms.iter().all(|term| term.function == Function::Add)
            && (is_masked(result) || terms.iter().any(|term| is_stored_position(term.operands[0][0])))
    }

    /// The low word of a product whose high word is worked out from halves of the factors.
    fn is_half_of_wide_product(&self, terms: &[Term], result: Reg) -> bool {
        let is_split = |reg: Reg| {
            self.values.constant(reg).is_none()
                && self.flow.uses_anywhere(reg).contains(Uses::HIGH_HALF | Uses::MASKED)
        };
        let mut products = terms.iter().filter(|term| term.function == Function::Multiply);
        products.any(|product| is_split(result) || product.operands.iter().any(|factor| is_split(factor[0])))
    }

    /// `atomic` is the instruction before the audit.
    pub(super) fn atomic_sum(&self, audit: &Audit, atomic: Option<&Op>) -> Option<Audit> {
        let (resource, offset, old) = match atomic? {
            Op::Atomic(atomic) => (atomic.resource, atomic.address.offset, atomic.old),
            Op::WideAtomic(atomic) => (atomic.resource, atomic.address.offset, atomic.old.map(|old| old[0])),
            _ => return None,
        };
        if audit.scalar.is_float() {
            return Some(audit.clone());
        }
        let added = audit.operand(0);
        let (uses, traits) = self.flow.of_memory(resource, offset);
        if uses.contains(Uses::MIXED)
            || traits.contains(Traits::BITS)
            || self.values.constant(added) == Some(1)
        {
            return None;
        }
        if self.flow.is_cast_signed(added) {
            return Some(Audit { scalar: Scalar::I32, ..audit.clone() });
        }
        // A program that looks at the old value is taking a ticket, or finding the carry.
        let looks_at_old = old.is_some_and(|old| !self.flow.uses(old).is_empty());
        if !is_signed(audit.scalar) && (looks_at_old || traits.contains(Traits::MAYBE_NEGATIVE)) {
            return None;
        }
        Some(audit.clone())
    }

    pub(super) fn subgroup_sum(&self, audit: &Audit) -> Option<Audit> {
        let result = audit.outcome();
        let uses = self.flow.uses(result);
        let matters = if audit.scalar.is_float() {
            uses.intersects(Uses::SHOWS_EITHER | Uses::DIVISOR)
        } else {
            let may_be_negative =
                !is_signed(audit.scalar) && self.flow.traits(result).contains(Traits::MAYBE_NEGATIVE);
            uses.contains(Uses::WHOLE) && !self.flow.wraps_on_purpose(result) && !may_be_negative
        };
        if matters { Some(audit.clone()) } else { None }
    }
}
