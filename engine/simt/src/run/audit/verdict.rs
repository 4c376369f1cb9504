//! Whether one thread fails an audit, and with which figures.

use std::ops::RangeInclusive;

use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::{Holder, NumberFault, Operation, Pitfall};
use warpscope_base::source::Span;

use crate::code::audit::{
    Audit, Formula, MOST_HALF, MOST_TERMS, Sides, Source, Term, Test, is_at_limit, stirs_bits,
};
use crate::code::function::Function;
use crate::code::op::Reg;
use crate::code::wide::Pair;

/// `exp(-x)` overflows below this. Above it, `exp(2 * x)` is soon too large to divide by.
const SAFE_TANH: RangeInclusive<f64> = -88.0..=43.0;
/// `exp(x)` overflows an `f16` from here on.
pub const LARGE_HALF_TANH: f64 = 11.0;
/// Neighbouring `f32`s are about 0.01 apart here, so reducing the angle in `f32` loses as much.
pub const LARGE_ANGLE: f64 = 1e5;

/// Reads one thread's registers.
#[derive(Clone, Copy)]
pub struct Thread<'a>(pub &'a dyn Fn(Reg) -> u32);

impl Thread<'_> {
    pub fn bits(self, [low, high]: Pair) -> u64 {
        u64::from(self.0(low)) | u64::from(self.0(high)) << 32
    }

    pub fn number(self, pair: Pair, scalar: Scalar) -> f64 {
        let held = if scalar == Scalar::F16 { Scalar::F32 } else { scalar };
        held.number(self.bits(pair))
    }
}

/// What bits stand for as an integer of this type.
pub fn integer(bits: u64, scalar: Scalar) -> i128 {
    scalar.integer(bits).unwrap_or(bits.into())
}

/// The nearest that a type comes to an integer, by wrapping.
pub fn wrapped(exact: i128, scalar: Scalar) -> i128 {
    integer(scalar.wrap(exact), scalar)
}

/// An unsigned integer in the top sixteenth of its range, as the negative number that it may stand for.
pub fn as_maybe_negative(number: i128, scalar: Scalar) -> i128 {
    let modulus = 1i128 << (8 * scalar.size());
    if number >= modulus - modulus / 16 { number - modulus } else { number }
}

impl Sides {
    fn include(self, is_below: bool) -> bool {
        if is_below { self.below } else { self.above }
    }
}

/// How a thread failed an audit. It holds no figures, since most are never shown.
#[derive(Clone, Copy)]
pub enum Verdict<'a> {
    Infinite { result: Scalar },
    OutOfRange { holder: Holder, range: &'a RangeInclusive<f64> },
    Wrapped(&'a Term),
    Unportable(Pitfall),
}

impl Audit {
    /// Sums across threads are judged elsewhere.
    pub(super) fn verdict(&self, thread: Thread) -> Option<Verdict<'_>> {
        let was_to_do_it = self.guards.iter().all(|&(guard, wanted)| (thread.0(guard) != 0) == wanted);
        if !was_to_do_it {
            return None;
        }

        let mut operands = self.operands.iter().map(|&pair| thread.number(pair, self.scalar));
        let result_as = |scalar| self.result.map_or(0.0, |pair| thread.number(pair, scalar));
        match self.test {
            Test::Exact(ref formula) => formula.culprit(thread, self.scalar).map(Verdict::Wrapped),
            Test::Finite { result, sides } => {
                let number = result_as(result);
                if !number.is_infinite() || !sides.include(number < 0.0) {
                    return None;
                }
                // `1 / 0` and `pow(0, -1)` are other faults.
                let is_pole = self.operands.len() <= 2 && operands.clone().any(|operand| operand == 0.0);
                if operands.all(f64::is_finite) && !is_pole {
                    Some(Verdict::Infinite { result })
                } else {
                    None
                }
            }
            Test::Fits { holder, ref range, slack, sides } => {
                let number = operands.next()?;
                if number.is_nan() && matches!(holder, Holder::Scalar(_)) {
                    return Some(Verdict::Unportable(Pitfall::ConvertedNan));
                }
                let is_below = range.start() - number >= slack;
                let is_above = number - range.end() > slack;
                let fails = number.is_finite() && (is_below || is_above) && sides.include(is_below);
                if fails { Some(Verdict::OutOfRange { holder, range }) } else { None }
            }
            Test::Portable(pitfall @ (Pitfall::SelfComparison | Pitfall::WeakExchange)) => {
                Some(Verdict::Unportable(pitfall))
            }
            Test::Portable(pitfall) => {
                let numbers = [(); 3].map(|()| operands.next().unwrap_or(0.0));
                met(pitfall, numbers, result_as(self.scalar), self.scalar).map(Verdict::Unportable)
            }
            Test::AtomicSum | Test::SubgroupSum(_) | Test::Integer { .. } | Test::Bitcast => None,
        }
    }

    pub(super) fn span_of(&self, verdict: Verdict) -> Span {
        if let Verdict::Wrapped(term) = verdict { term.span } else { self.span }
    }

    /// The verdict, with the thread's figures.
    pub(super) fn fault(&self, verdict: Verdict, thread: Thread) -> NumberFault {
        let scalar = self.scalar;
        let operands = self.operands.iter().map(|&pair| thread.number(pair, scalar)).collect();
        let operation = Operation { name: self.operation, scalar, operands };
        match verdict {
            Verdict::Infinite { result } => NumberFault::Infinite { operation, result },
            Verdict::OutOfRange { holder, range } => {
                NumberFault::OutOfRange { operation, holder, range: range.clone() }
            }
            Verdict::Unportable(pitfall) => NumberFault::Unportable { operation, pitfall },
            Verdict::Wrapped(term) => {
                let [left, right] = term.held(thread, scalar);
                let bits = term.function.apply_wide([scalar.wrap(left), scalar.wrap(right), 0]);
                let result = wrapped(bits.into(), scalar);
                NumberFault::Wrapped {
                    operation: term.operation,
                    operands: vec![left, right],
                    result,
                    scalar,
                }
            }
        }
    }
}

/// The pitfall that these operands fall into, when the audit looks out for `pitfall`.
fn met(pitfall: Pitfall, [x, y, z]: [f64; 3], result: f64, scalar: Scalar) -> Option<Pitfall> {
    let is_whole = |number: f64| number.fract() == 0.0;
    let is_met = match pitfall {
        Pitfall::InfinityTest if x.is_nan() || y.is_nan() => return Some(Pitfall::ComparedNan),
        // The constant is at the limit anyway.
        Pitfall::InfinityTest => {
            (x.is_infinite() || y.is_infinite()) && is_at_limit(x, scalar) && is_at_limit(y, scalar)
        }
        Pitfall::ComparedNan | Pitfall::ConvertedNan => x.is_nan() || y.is_nan(),
        Pitfall::SelfComparison | Pitfall::WeakExchange => true,
        Pitfall::LargeTanh if scalar == Scalar::F16 => x.abs() > LARGE_HALF_TANH,
        Pitfall::LargeTanh => !x.is_nan() && !SAFE_TANH.contains(&x),
        Pitfall::Compensation => result.is_finite() && result != z,
        Pitfall::LargeAngle => x.is_finite() && x.abs() > LARGE_ANGLE,
        Pitfall::AngleOfOrigin => x == 0.0 && y == 0.0,
        // The median of the three is otherwise the upper bound too.
        Pitfall::CrossedClamp => y > z && x > z,
        Pitfall::LongHalfVector => x.is_finite() && x > MOST_HALF,
        Pitfall::Subnormal => (x as f32).is_subnormal(),
        // The logarithm of a power of two is exact.
        Pitfall::WholePower => is_whole(result) && result > 1.0 && !is_whole(x.log2()),
        Pitfall::WholeQuotient => {
            let by_reciprocal = f64::from(x as f32 * (y as f32).recip());
            is_whole(x) && is_whole(y) && is_whole(x / y) && by_reciprocal.abs() < (x / y).abs()
        }
        // A count that wrapped below zero is beyond `i32`, where the shifted value is one.
        Pitfall::LongShift => !(0.0..32.0).contains(&y),
    };
    if is_met { Some(pitfall) } else { None }
}

fn apply(function: Function, [a, b]: [i128; 2]) -> i128 {
    match function {
        Function::Add => a.saturating_add(b),
        Function::Subtract => a.saturating_sub(b),
        _ => a.saturating_mul(b),
    }
}

impl Term {
    fn held(&self, thread: Thread, scalar: Scalar) -> [i128; 2] {
        self.operands.map(|pair| integer(thread.bits(pair), scalar))
    }

    /// A generator may be given its multiplier as a parameter.
    fn is_generator(&self, held: [i128; 2]) -> bool {
        let factor = match self.sources {
            [Source::Parameter, Source::Parameter] => return false,
            [Source::Parameter, _] => held[0],
            [_, Source::Parameter] => held[1],
            _ => return false,
        };
        self.function == Function::Multiply && stirs_bits(factor as u32)
    }
}

impl Formula {
    /// If the whole is wrong, the first of its terms to wrap is to blame.
    fn culprit(&self, thread: Thread, scalar: Scalar) -> Option<&Term> {
        if self.modulus.is_some_and(|modulus| thread.bits(modulus).is_power_of_two()) {
            return None;
        }
        let mut exact = [0; MOST_TERMS];
        let mut culprit = None;
        for (at, term) in self.terms.iter().enumerate() {
            let held = term.held(thread, scalar);
            let meant = [0, 1].map(|index| match term.sources[index] {
                Source::Term(earlier) => exact[earlier],
                Source::Plain | Source::Parameter => held[index],
                Source::MaybeNegative => as_maybe_negative(held[index], scalar),
            });
            exact[at] = apply(term.function, meant);

            let own = apply(term.function, held);
            if culprit.is_none() && wrapped(own, scalar) != own {
                if term.is_generator(held) {
                    return None;
                }
                culprit = Some(term);
            }
        }

        let whole = exact[self.terms.len() - 1];
        let is_wrong = wrapped(whole, scalar) != whole && self.sides.include(whole < 0);
        if is_wrong { culprit } else { None }
    }
}
