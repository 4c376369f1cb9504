//! Applies a function or a comparison to rows, four lanes at a time where the hardware can.
//!
//! Each vector form gives the same bits as [`Function::apply`], which the others call for each active lane.

use bytemuck::cast;
use wide::{f32x4, i32x4, u32x4};

use crate::code::function::{Comparison, Function};
use crate::code::op::Reg;
use crate::run::mask::{Bits, Mask};
use crate::run::registers::{Block, Registers, Row};

/// For four bits of a mask, all ones in the lanes of those that are set.
static LANE_MASKS: [u32x4; 16] = {
    let mut masks = [u32x4::from_array([0; 4]); 16];
    let mut bits = 0u32;
    while bits < 16 {
        let lanes = [bits & 1, bits >> 1 & 1, bits >> 2 & 1, bits >> 3];
        masks[bits as usize] =
            u32x4::from_array([lanes[0] * !0, lanes[1] * !0, lanes[2] * !0, lanes[3] * !0]);
        bits += 1;
    }
    masks
};

#[inline(always)]
fn float(quad: u32x4) -> f32x4 {
    cast(quad)
}

#[inline(always)]
fn signed(quad: u32x4) -> i32x4 {
    cast(quad)
}

#[inline(always)]
fn all(value: u32) -> u32x4 {
    u32x4::splat(value)
}

/// Expands `$go!(closure)` for the comparison, with a closure that gives all ones where it holds.
macro_rules! with_comparison {
    ($comparison:expr, $go:ident) => {
        match $comparison {
            Comparison::Equal => $go!(|a, b| a.simd_eq(b)),
            Comparison::NotEqual => $go!(|a, b| !a.simd_eq(b)),
            Comparison::LessU => $go!(|a, b| a.simd_lt(b)),
            Comparison::LessEqualU => $go!(|a, b| a.simd_le(b)),
            Comparison::LessI => $go!(|a, b| cast(signed(a).simd_lt(signed(b)))),
            Comparison::LessEqualI => $go!(|a, b| cast(signed(a).simd_le(signed(b)))),
            Comparison::EqualF => $go!(|a, b| cast(float(a).simd_eq(float(b)))),
            Comparison::NotEqualF => $go!(|a, b| cast(!float(a).simd_eq(float(b)))),
            Comparison::LessF => $go!(|a, b| cast(float(a).simd_lt(float(b)))),
            Comparison::LessEqualF => $go!(|a, b| cast(float(a).simd_le(float(b)))),
        }
    };
}

/// One bit for each lane of a block whose lanes are all ones or zero.
#[inline(always)]
pub fn pack([a, b, c, d]: Block) -> u16 {
    (a.to_bitmask() | b.to_bitmask() << 4 | c.to_bitmask() << 8 | d.to_bitmask() << 12) as u16
}

/// Takes out of `active` the lanes for which the comparison is `wanted`.
pub fn split(
    registers: &mut Registers,
    active: &mut Mask,
    comparison: Comparison,
    [a, b]: [Reg; 2],
    wanted: bool,
) -> Mask {
    #[inline(never)]
    fn go(active: &mut Mask, a: Row, b: Row, flip: u16, test: impl Fn(u32x4, u32x4) -> u32x4) -> Mask {
        active.split(|block| {
            let (a, b) = (a.get(block), b.get(block));
            pack([test(a[0], b[0]), test(a[1], b[1]), test(a[2], b[2]), test(a[3], b[3])]) ^ flip
        })
    }
    let (a, b) = (registers.operand(a, 0), registers.operand(b, 1));
    let row = registers.rows();
    let (a, b, flip) = (row(a), row(b), if wanted { 0 } else { u16::MAX });
    macro_rules! go {
        ($test:expr) => {
            go(active, a, b, flip, $test)
        };
    }
    with_comparison!(comparison, go)
}

struct Job<'a> {
    to: Row<'a>,
    from: [Row<'a>; 3],
    active: &'a Mask,
    keeps_others: bool,
}

impl Job<'_> {
    #[inline(never)]
    fn three<T: bytemuck::Pod>(&self, function: impl Fn(u32x4, u32x4, u32x4) -> T) {
        let Self { to, from: [a, b, c], active, .. } = *self;
        let quad = |a, b, c| -> u32x4 { cast(function(a, b, c)) };
        if self.keeps_others {
            for block in active.blocks() {
                let (a, b, c, old) = (a.get(block), b.get(block), c.get(block), to.get(block));
                let bits = usize::from(active.block(block));
                macro_rules! blend {
                    ($($at:literal)*) => {
                        [$(LANE_MASKS[bits >> ($at * 4) & 15].bitselect(quad(a[$at], b[$at], c[$at]), old[$at])),*]
                    };
                }
                to.set(block, blend!(0 1 2 3));
            }
        } else {
            for block in active.blocks() {
                let (a, b, c) = (a.get(block), b.get(block), c.get(block));
                macro_rules! quads {
                    ($($at:literal)*) => { [$(quad(a[$at], b[$at], c[$at])),*] };
                }
                to.set(block, quads!(0 1 2 3));
            }
        }
    }

    #[inline(always)]
    fn two<T: bytemuck::Pod>(&self, function: impl Fn(u32x4, u32x4) -> T) {
        self.three(|a, b, _| function(a, b));
    }

    #[inline(always)]
    fn one<T: bytemuck::Pod>(&self, function: impl Fn(u32x4) -> T) {
        self.three(|a, _, _| function(a));
    }

    #[inline(always)]
    fn test(&self, test: impl Fn(u32x4, u32x4) -> u32x4) {
        self.two(|a, b| test(a, b) >> 31u32);
    }

    #[inline(never)]
    fn lanewise(&self, function: impl Fn([u32; 3]) -> u32) {
        for block in self.active.blocks() {
            let [a, b, c]: [[u32; 16]; 3] = self.from.map(|row| cast(row.get(block)));
            let mut results: [u32; 16] = cast(self.to.get(block));
            for lane in Bits(self.active.block(block).into()) {
                results[lane % 16] = function([a[lane % 16], b[lane % 16], c[lane % 16]]);
            }
            self.to.set(block, cast(results));
        }
    }
}

/// Divides by a number above one with a multiplication (Granlund and Montgomery, 1994).
#[inline(always)]
fn quotient_by(divisor: u32) -> impl Fn(u32x4) -> u32x4 {
    let shift = (divisor - 1).ilog2();
    let factor = all(((((2u64 << shift) - u64::from(divisor)) << 32) / u64::from(divisor) + 1) as u32);
    move |dividend| {
        let high = dividend.mul_keep_high(factor);
        (((dividend - high) >> 1u32) + high) >> shift
    }
}

#[inline(always)]
fn signed_quotient_by(divisor: u32) -> impl Fn(u32x4) -> u32x4 {
    let quotient = quotient_by(divisor);
    move |dividend| {
        let sign: u32x4 = cast(signed(dividend) >> 31u32);
        (quotient((dividend ^ sign) - sign) ^ sign) - sign
    }
}

/// Sets the active lanes of `to`. Unless `keeps_others`, the inactive ones may change too.
pub fn map(
    registers: &mut Registers,
    active: &Mask,
    function: Function,
    to: Reg,
    [a, b, c]: [Reg; 3],
    keeps_others: bool,
) {
    use Function as F;
    let second = registers.same(b);
    let (a, b, c) = (registers.operand(a, 0), registers.operand(b, 1), registers.operand(c, 2));
    let to = registers.result(to, keeps_others);
    let row = registers.rows();
    let job = Job { to: row(to), from: [row(a), row(b), row(c)], active, keeps_others };
    macro_rules! test {
        ($test:expr) => {
            job.test($test)
        };
    }
    macro_rules! lanewise {
        ($function:expr) => {
            job.lanewise(|operands| $function.apply(operands))
        };
    }
    match (function, second) {
        (F::Move, _) => job.one(|a| a),
        (F::Select, _) => job.three(|a, b, c| a.simd_eq(all(0)).bitselect(c, b)),
        (F::Compare(comparison), _) => with_comparison!(comparison, test),
        (F::Add, _) => job.two(|a, b| a + b),
        (F::Subtract, _) => job.two(|a, b| a - b),
        (F::Multiply, _) => job.two(|a, b| a * b),
        (F::MultiplyAdd, _) => job.three(|a, b, c| a * b + c),
        (F::And, _) => job.two(|a, b| a & b),
        (F::Or, _) => job.two(|a, b| a | b),
        (F::Xor, _) => job.two(|a, b| a ^ b),
        (F::ShiftLeft, Some(count)) => job.one(|a| a << (count % 32)),
        (F::ShiftRightU, Some(count)) => job.one(|a| a >> (count % 32)),
        (F::ShiftRightI, Some(count)) => job.one(|a| signed(a) >> (count % 32)),
        (F::ShiftLeft, None) => lanewise!(F::ShiftLeft),
        (F::ShiftRightU, None) => lanewise!(F::ShiftRightU),
        (F::DivideU, Some(by)) if by.is_power_of_two() => job.one(|a| a >> by.trailing_zeros()),
        (F::RemainderU, Some(by)) if by.is_power_of_two() => job.two(|a, b| a & (b - all(1))),
        (F::DivideU, Some(by @ 2..)) => job.one(quotient_by(by)),
        (F::RemainderU, Some(by @ 2..)) => {
            let quotient = quotient_by(by);
            job.one(|a| a - quotient(a) * all(by));
        }
        (F::DivideI, Some(by @ 2..0x8000_0000)) => job.one(signed_quotient_by(by)),
        (F::RemainderI, Some(by @ 2..0x8000_0000)) => {
            let quotient = signed_quotient_by(by);
            job.one(|a| a - quotient(a) * all(by));
        }
        (F::DivideU, _) => lanewise!(F::DivideU),
        (F::RemainderU, _) => lanewise!(F::RemainderU),
        (F::CountOnes, _) => lanewise!(F::CountOnes),
        (F::MinU, _) => job.two(|a, b| a.min(b)),
        (F::MaxU, _) => job.two(|a, b| a.max(b)),
        (F::MinI, _) => job.two(|a, b| signed(a).min(signed(b))),
        (F::MaxI, _) => job.two(|a, b| signed(a).max(signed(b))),
        (F::ClampI, _) => job.three(|a, b, c| signed(a).max(signed(b)).min(signed(c))),
        (F::AbsI, _) => job.one(|a| signed(a).abs()),
        (F::FloatOfI, _) => job.one(|a| signed(a).round_float()),
        // Each half converts exactly, so the sum rounds only once.
        (F::FloatOfU, _) => job.one(|a| {
            signed(a >> 16u32).round_float() * f32x4::splat(65536.0) + signed(a & all(0xffff)).round_float()
        }),
        (F::SignedOfF, _) => job.one(|a| float(a).trunc_int().min(i32x4::splat(2_147_483_520))),
        (F::UnsignedOfF, _) => job.one(|a| {
            let (value, half) = (float(a), f32x4::splat(2_147_483_648.0));
            let low: u32x4 = cast(value.trunc_int().max(i32x4::splat(0)));
            let high: u32x4 = cast((value - half).trunc_int().min(i32x4::splat(2_147_483_392)));
            cast::<_, u32x4>(half.simd_le(value)).bitselect(high | all(1 << 31), low)
        }),
        (F::AddF, _) => job.two(|a, b| float(a) + float(b)),
        (F::SubtractF, _) => job.two(|a, b| float(a) - float(b)),
        (F::MultiplyF, _) => job.two(|a, b| float(a) * float(b)),
        (F::MultiplyAddF, _) => job.three(|a, b, c| float(a) * float(b) + float(c)),
        (F::DivideF, _) => job.two(|a, b| float(a) / float(b)),
        (F::RemainderF, _) => job.two(|a, b| float(a) - float(b) * (float(a) / float(b)).trunc()),
        (F::MinF, _) => {
            job.two(|a, b| (float(b).simd_lt(float(a)) | float(a).is_nan()).bitselect(float(b), float(a)));
        }
        (F::MaxF, _) => {
            job.two(|a, b| (float(a).simd_lt(float(b)) | float(a).is_nan()).bitselect(float(b), float(a)));
        }
        (F::Floor, _) => job.one(|a| float(a).floor()),
        (F::Ceil, _) => job.one(|a| float(a).ceil()),
        (F::Round, _) => job.one(|a| float(a).round_ties_even().copysign(float(a))),
        (F::Trunc, _) => job.one(|a| float(a).trunc()),
        (F::Sqrt, _) => job.one(|a| float(a).sqrt()),
        _ => lanewise!(function),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::kernel::Code;

    #[test]
    fn rows_give_the_same_bits_as_single_values() {
        use Comparison::*;
        let floats = [0.0, -0.0, 0.5, -0.5, 2.5, -1.5, 8388607.5, 3e9, 2147483648.0, -3e9, 1e20, 1e-40f32];
        let integers = [1, 2, 3, 7, 31, 32, 1000003, 0x7f80_0000, 0x7fc0_0000, 1 << 31, !0 >> 1, !0, !6];
        let awkward: Vec<u32> = floats.map(f32::to_bits).into_iter().chain(integers).collect();
        let comparisons =
            [Equal, NotEqual, LessU, LessEqualU, LessI, LessEqualI, EqualF, NotEqualF, LessF, LessEqualF];
        let code =
            Code { ops: vec![], rows: 4, constants: vec![], homes: vec![], tail: 0, waits_on_atomics: false };
        let (mut random, from, to) = (fastrand::Rng::with_seed(1), [Reg(0), Reg(1), Reg(2)], Reg(3));
        for function in Function::PLAIN.iter().copied().chain(comparisons.map(Function::Compare)) {
            for round in 0..120 {
                let mut registers = Registers::new(&code, 48);
                let mut value =
                    || if random.bool() { random.u32(..) } else { *random.choice(&awkward).unwrap() };
                from.iter().for_each(|&reg| registers.overwrite_lanes(reg).fill_with(&mut value));
                if round % 2 == 0 {
                    registers.set_same(from[1], value());
                }
                registers.set_same(to, 77);
                let active = Mask::first(48).split_lanes(|_| random.u8(..4) > 0);
                let keeps_others = round % 3 == 0;
                map(&mut registers, &active, function, to, from, keeps_others);
                for lane in (0..48).filter(|&lane| keeps_others || active.contains(lane)) {
                    let operands = from.map(|reg| registers.get(reg, lane));
                    let expected = if active.contains(lane) { function.apply(operands) } else { 77 };
                    let found = registers.get(to, lane);
                    let are_nan = f32::from_bits(expected).is_nan() && f32::from_bits(found).is_nan();
                    assert!(found == expected || are_nan, "{function:?} of {operands:x?} gave {found:x}");
                }
            }
        }
    }
}
