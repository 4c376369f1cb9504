//! Tells from whole rows, four lanes at a time, that an audit has nothing to find. It may only err the other way.

use bytemuck::cast;
use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::Pitfall;
use wide::{f32x4, i32x4, u32x4};

use crate::code::audit::{Audit, MOST_HALF, Term, Test};
use crate::code::function::Function;
use crate::code::op::Reg;
use crate::run::audit::verdict::{LARGE_ANGLE, LARGE_HALF_TANH};
use crate::run::gang::Gang;
use crate::run::registers::splat;
use crate::run::simd::{float, pack, signed};

/// Whether some lane may fail an audit that each lane passes or fails by itself.
#[inline]
pub fn may_fail(gang: &Gang, audit: &Audit) -> bool {
    let operand = |index: usize| audit.operands.get(index).map_or(Reg::ZERO, |pair| pair[0]);
    let [result, high_result] = audit.result.unwrap_or([Reg::ZERO; 2]);
    match &audit.test {
        Test::Exact(formula) => formula.terms.iter().any(|term| may_wrap(gang, term, audit.scalar)),
        Test::Finite { result: Scalar::F64, .. } => {
            any_lane(gang, [high_result], |[high]| is_beyond_doubles(high))
        }
        Test::Finite { .. } => {
            let is_infinite = |quad| magnitude(quad).simd_eq(f32x4::splat(f32::INFINITY));
            // An infinity that is only passed on can be in every row, as a mask of minus infinity is.
            any_lane(gang, [result], |[result]| cast(is_infinite(result)))
                && (!matches!(audit.scalar, Scalar::F32 | Scalar::F16)
                    || any_lane(gang, [result, operand(0), operand(1)], |[result, a, b]| {
                        cast(is_infinite(result) & !is_infinite(a) & !is_infinite(b))
                    }))
        }
        Test::Portable(Pitfall::ComparedNan | Pitfall::InfinityTest) if audit.scalar.is_wide() => {
            let highs = [0, 1].map(|index| audit.operands[index][1]);
            any_lane(gang, highs, |[a, b]| is_beyond_doubles(a) | is_beyond_doubles(b))
        }
        _ if audit.scalar.is_wide() => true,
        Test::Fits { range, .. } => {
            let [low, high] = [*range.start(), *range.end()];
            if audit.scalar.is_float() {
                let [low, high] = [low, high].map(|bound| f32x4::splat(bound as f32));
                any_lane(gang, [operand(0)], |[x]| cast(!(float(x).simd_ge(low) & float(x).simd_le(high))))
            } else {
                // A large unsigned number is negative here, and so below its range.
                let [low, high] = [low, high].map(|bound| i32x4::splat(bound as i32));
                any_lane(gang, [operand(0)], |[x]| cast(signed(x).simd_lt(low) | signed(x).simd_gt(high)))
            }
        }
        &Test::Portable(pitfall) => may_meet(gang, pitfall, [0, 1, 2].map(operand), result),
        Test::AtomicSum | Test::SubgroupSum(_) | Test::Integer { .. } | Test::Bitcast => true,
    }
}

fn may_meet(gang: &Gang, pitfall: Pitfall, [a, b, c]: [Reg; 3], result: Reg) -> bool {
    let exceeds =
        |limit: f64| any_lane(gang, [a], |[x]| cast(magnitude(x).simd_gt(f32x4::splat(limit as f32))));
    match pitfall {
        Pitfall::LargeTanh => exceeds(LARGE_HALF_TANH),
        Pitfall::LargeAngle => exceeds(LARGE_ANGLE),
        Pitfall::LongHalfVector => exceeds(MOST_HALF),
        Pitfall::ComparedNan | Pitfall::ConvertedNan => {
            any_lane(gang, [a, b], |[x, y]| cast(float(x).is_nan() | float(y).is_nan()))
        }
        Pitfall::InfinityTest => {
            any_lane(gang, [a, b], |[x, y]| cast(!(float(x).is_finite() & float(y).is_finite())))
        }
        Pitfall::Compensation => any_lane(gang, [result, c], |[x, y]| cast(!float(x).simd_eq(float(y)))),
        Pitfall::AngleOfOrigin => {
            any_lane(gang, [a, b], |[y, x]| cast(magnitude(x | y).simd_eq(f32x4::ZERO)))
        }
        Pitfall::CrossedClamp => any_lane(gang, [b, c], |[low, high]| cast(float(low).simd_gt(float(high)))),
        Pitfall::Subnormal => any_lane(gang, [a], |[x]| {
            cast(magnitude(x).simd_lt(f32x4::splat(f32::MIN_POSITIVE)) & magnitude(x).simd_gt(f32x4::ZERO))
        }),
        Pitfall::WholeQuotient => any_lane(gang, [a, b], |[x, y]| {
            let quotient = float(x) / float(y);
            let by_reciprocal = float(x) * (f32x4::ONE / float(y));
            cast(quotient.simd_eq(quotient.round()) & by_reciprocal.abs().simd_lt(quotient.abs()))
        }),
        Pitfall::LongShift => any_lane(gang, [b], |[count]| !count.simd_lt(u32x4::splat(32))),
        Pitfall::SelfComparison | Pitfall::WeakExchange | Pitfall::WholePower => true,
    }
}

/// The top bit of a lane says so.
#[inline]
fn may_wrap(gang: &Gang, term: &Term, scalar: Scalar) -> bool {
    let [[a, high_a], [b, high_b]] = term.operands;
    let is_signed = matches!(scalar, Scalar::I32 | Scalar::I64);
    match term.function {
        _ if scalar.is_wide() => {
            let has_high_word = any_lane(gang, [high_a, high_b], |[a, b]| !(a | b).simd_eq(u32x4::splat(0)));
            has_high_word || term.function != Function::Add
        }
        Function::Add if is_signed => any_lane(gang, [a, b], |[a, b]| ((a + b) ^ a) & ((a + b) ^ b)),
        Function::Add => any_lane(gang, [a, b], |[a, b]| (a + b).simd_lt(a)),
        Function::Subtract if is_signed => any_lane(gang, [a, b], |[a, b]| (a ^ b) & ((a - b) ^ a)),
        Function::Subtract => any_lane(gang, [a, b], |[a, b]| a.simd_lt(b)),
        // A product is estimated in floats, from signed operands.
        _ => {
            let limit = f32x4::splat(if is_signed { 2.14e9 } else { 4.29e9 });
            let top_bit_counts = u32x4::splat(if is_signed { 0 } else { u32::MAX });
            any_lane(gang, [a, b], |[a, b]| {
                let product = signed(a).round_float() * signed(b).round_float();
                cast::<_, u32x4>(product.abs().simd_gt(limit)) | (a | b) & top_bit_counts
            })
        }
    }
}

/// Whether the test sets the top bit of any active lane.
#[inline(always)]
fn any_lane<const N: usize>(gang: &Gang, regs: [Reg; N], test: impl Fn([u32x4; N]) -> u32x4) -> bool {
    let registers = &gang.registers;
    let uniforms = regs.map(|reg| registers.uniform(reg));
    if uniforms.iter().all(Option::is_some) {
        return test(uniforms.map(|value| u32x4::splat(value.unwrap_or(0)))).to_bitmask() != 0;
    }
    gang.active.blocks().any(|block| {
        let blocks: [_; N] = std::array::from_fn(|index| match uniforms[index] {
            Some(value) => splat(value),
            None => registers.blocks_of(regs[index])[block],
        });
        let quad = |at: usize| test(std::array::from_fn(|index| blocks[index][at]));
        pack([quad(0), quad(1), quad(2), quad(3)]) & gang.active.block(block) != 0
    })
}

#[inline(always)]
fn magnitude(quad: u32x4) -> f32x4 {
    float(quad).abs()
}

/// Of the high words of `f64`s: whether they are infinite or NaN.
#[inline(always)]
fn is_beyond_doubles(high: u32x4) -> u32x4 {
    let exponent = u32x4::splat(0x7ff0_0000);
    (high & exponent).simd_eq(exponent)
}
