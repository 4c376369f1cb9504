//! Applies a function or a comparison to rows, four lanes at a time where the hardware can.
//!
//! Each vector form gives the same bits as [`Function::apply`], which the others call for each active lane.
//! Loops are generic over a closure and never inlined, so that each function gets one small loop of its own.

use bytemuck::cast;
use warpscope_base::scalar::Transcendental;
use wide::{f32x4, i32x4, u32x4};

use crate::code::function::{Comparison, Function};
use crate::code::op::Reg;
use crate::run::gang::Gang;
use crate::run::mask::{Bits, LaneBits, Mask};
use crate::run::registers::{Block, Row};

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
pub fn float(quad: u32x4) -> f32x4 {
    cast(quad)
}

#[inline(always)]
pub fn signed(quad: u32x4) -> i32x4 {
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

/// How many of the active lanes take a branch.
pub enum Taken {
    None,
    Some,
    All,
}

/// Chooses the active lanes for which the comparison is `wanted`, and says how many of them that is.
#[inline(always)]
pub fn choose(
    gang: &mut Gang,
    comparison: Comparison,
    from: [Reg; 2],
    wanted: bool,
    chosen: &mut LaneBits,
) -> Taken {
    #[inline(never)]
    fn compare_rows(
        gang: &mut Gang,
        [a, b]: [Reg; 2],
        flip: u16,
        chosen: &mut LaneBits,
        test: impl Fn(u32x4, u32x4) -> u32x4,
    ) -> Taken {
        let a = gang.registers.operand(a, 0);
        let b = gang.registers.operand(b, 1);
        let row = gang.registers.rows();
        let (a, b) = (row(a), row(b));

        let mut taken = 0;
        let mut not_taken = 0;
        for block in gang.active.blocks() {
            let (a, b) = (a.get(block), b.get(block));
            let active = gang.active.block(block);
            let bits = pack([test(a[0], b[0]), test(a[1], b[1]), test(a[2], b[2]), test(a[3], b[3])]) ^ flip;
            chosen[block] = bits;
            taken |= active & bits;
            not_taken |= active & !bits;
        }
        match (taken, not_taken) {
            (0, _) => Taken::None,
            (_, 0) => Taken::All,
            _ => Taken::Some,
        }
    }
    let flip = if wanted { 0 } else { u16::MAX };
    macro_rules! go {
        ($test:expr) => {
            compare_rows(gang, from, flip, chosen, $test)
        };
    }
    with_comparison!(comparison, go)
}

/// One `Map` on one gang.
struct Job<'a> {
    gang: &'a mut Gang,
    to: Reg,
    from: &'a [Reg; 3],
    live_until: u32,
}

/// What a `Map` works on.
struct Rows<'a> {
    to: Row<'a>,
    from: [Row<'a>; 3],
    active: &'a Mask,
    /// Whether inactive lanes must keep their value.
    keeps_others: bool,
}

impl<'a> Job<'a> {
    /// For a function of `N` operands. `None` if the result is uniform, so that `single` has done the work.
    #[inline(always)]
    fn rows<const N: usize>(self, single: impl FnOnce([u32; 3]) -> u32) -> Option<Rows<'a>> {
        let Self { gang, to, from, live_until } = self;
        let keeps_others = gang.has_waiting_by(live_until);
        let registers = &mut gang.registers;

        let uniform = |index: usize| if index < N { registers.uniform(from[index]) } else { Some(0) };
        if let (Some(a), Some(b), Some(c)) = (uniform(0), uniform(1), uniform(2)) {
            let value = single([a, b, c]);
            if !keeps_others || registers.uniform(to) == Some(value) {
                registers.set_uniform(to, value);
                return None;
            }
        }

        let a = registers.operand(from[0], 0);
        let b = if N > 1 { registers.operand(from[1], 1) } else { a };
        let c = if N > 2 { registers.operand(from[2], 2) } else { a };
        let to = registers.result(to, keeps_others);
        let row = registers.rows();
        Some(Rows { to: row(to), from: [row(a), row(b), row(c)], active: &gang.active, keeps_others })
    }

    #[inline(never)]
    fn quads<const N: usize, T: bytemuck::Pod>(self, function: impl Fn(u32x4, u32x4, u32x4) -> T) {
        let quad = |a, b, c| -> u32x4 { cast(function(a, b, c)) };
        let single = |[a, b, c]: [u32; 3]| quad(all(a), all(b), all(c)).to_array()[0];
        let Some(Rows { to, from: [a, b, c], active, keeps_others }) = self.rows::<N>(single) else { return };
        if keeps_others {
            for block in active.blocks() {
                let (a, b, c) = (a.get(block), b.get(block), c.get(block));
                let old = to.get(block);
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
    fn three<T: bytemuck::Pod>(self, function: impl Fn(u32x4, u32x4, u32x4) -> T) {
        self.quads::<3, T>(function);
    }

    #[inline(always)]
    fn two<T: bytemuck::Pod>(self, function: impl Fn(u32x4, u32x4) -> T) {
        self.quads::<2, T>(move |a, b, _| function(a, b));
    }

    #[inline(always)]
    fn one<T: bytemuck::Pod>(self, function: impl Fn(u32x4) -> T) {
        self.quads::<1, T>(move |a, _, _| function(a));
    }

    #[inline(always)]
    fn test(self, test: impl Fn(u32x4, u32x4) -> u32x4) {
        self.two(move |a, b| test(a, b) >> 31u32);
    }

    /// `whole` may do a block at once, and says for which lanes that was right.
    #[inline(never)]
    fn lanewise(
        self,
        function: impl Fn([u32; 3]) -> u32,
        whole: impl Fn(&[[u32; 16]; 3], &mut [u32; 16]) -> u16,
    ) {
        let Some(Rows { to, from, active, .. }) = self.rows::<3>(&function) else { return };
        for block in active.blocks() {
            let operands: [[u32; 16]; 3] = from.map(|row| cast(row.get(block)));
            let bits = active.block(block);
            let old = to.get(block);
            let mut results = [0; 16];
            let left_over = bits & !whole(&operands, &mut results);
            for lane in Bits(left_over.into()).map(|lane| lane % 16) {
                results[lane] = function([operands[0][lane], operands[1][lane], operands[2][lane]]);
            }
            let results: Block = cast(results);
            let blend =
                |at: usize| LANE_MASKS[usize::from(bits) >> (at * 4) & 15].bitselect(results[at], old[at]);
            to.set(block, [blend(0), blend(1), blend(2), blend(3)]);
        }
    }
}

#[inline(always)]
fn transcendental_block(
    function: Transcendental,
    [x, y, _]: &[[u32; 16]; 3],
    results: &mut [u32; 16],
) -> u16 {
    let mut are_usual = [0u32; 16];
    for lane in 0..16 {
        let (result, is_usual) = function.quick(f32::from_bits(x[lane]), f32::from_bits(y[lane]));
        results[lane] = result.to_bits();
        are_usual[lane] = u32::from(is_usual).wrapping_neg();
    }
    pack(cast(are_usual))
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
        // `(x ^ sign) - sign` negates the lanes whose `sign` is all ones.
        let sign: u32x4 = cast(signed(dividend) >> 31u32);
        (quotient((dividend ^ sign) - sign) ^ sign) - sign
    }
}

/// Does an [`Op::Map`](crate::code::op::Op::Map).
#[inline(always)]
pub fn map(gang: &mut Gang, function: Function, to: Reg, from: &[Reg; 3], live_until: u32) {
    use Function as F;
    let second = gang.registers.uniform(from[1]);
    let job = Job { gang: &mut *gang, to, from, live_until };
    macro_rules! transcendental {
        ($name:ident) => {
            job.lanewise(
                |operands| F::$name.apply(operands),
                |from, to| transcendental_block(Transcendental::$name, from, to),
            )
        };
    }
    macro_rules! test {
        ($test:expr) => {
            job.test($test)
        };
    }
    macro_rules! lanewise {
        ($function:expr) => {
            job.lanewise(|operands| $function.apply(operands), |_, _| 0)
        };
    }
    // Shifts and divisions have vector forms only when the second operand is uniform.
    match (function, second) {
        (F::Move, _) => job.one(|a| a),
        (F::Select, _) => job.three(|a, b, c| a.simd_eq(all(0)).bitselect(c, b)),
        (F::Compare(comparison), _) => with_comparison!(comparison, test),
        (F::Add, _) => {
            let registers = &job.gang.registers;
            let ramp =
                |a: usize, b: usize| Some(registers.ramp(from[a])?.wrapping_add(registers.uniform(from[b])?));
            let start = ramp(0, 1).or_else(|| ramp(1, 0));
            job.two(|a, b| a + b);
            keep_ramp(gang, to, start, live_until);
        }
        (F::Subtract, _) => job.two(|a, b| a - b),
        (F::Multiply, _) => job.two(|a, b| a * b),
        (F::MultiplyAdd, _) => {
            let registers = &job.gang.registers;
            let start = match (registers.uniform(from[0]), second, registers.ramp(from[2])) {
                (Some(a), Some(b), Some(start)) => Some(a.wrapping_mul(b).wrapping_add(start)),
                _ => None,
            };
            job.three(|a, b, c| a * b + c);
            keep_ramp(gang, to, start, live_until);
        }
        (F::And, _) => job.two(|a, b| a & b),
        (F::Or, _) => job.two(|a, b| a | b),
        (F::Xor, _) => job.two(|a, b| a ^ b),
        (F::ShiftLeft, Some(count)) => job.one(move |a| a << (count % 32)),
        (F::ShiftRightU, Some(count)) => job.one(move |a| a >> (count % 32)),
        (F::ShiftRightI, Some(count)) => job.one(move |a| signed(a) >> (count % 32)),
        (F::ShiftLeft, None) => lanewise!(F::ShiftLeft),
        (F::ShiftRightU, None) => lanewise!(F::ShiftRightU),
        (F::DivideU, Some(by)) if by.is_power_of_two() => job.one(move |a| a >> by.trailing_zeros()),
        (F::RemainderU, Some(by)) if by.is_power_of_two() => job.two(|a, b| a & (b - all(1))),
        (F::DivideU, Some(by @ 2..)) => job.one(quotient_by(by)),
        (F::RemainderU, Some(by @ 2..)) => {
            let quotient = quotient_by(by);
            job.one(move |a| a - quotient(a) * all(by));
        }
        (F::DivideI, Some(by @ 2..0x8000_0000)) => job.one(signed_quotient_by(by)),
        (F::RemainderI, Some(by @ 2..0x8000_0000)) => {
            let quotient = signed_quotient_by(by);
            job.one(move |a| a - quotient(a) * all(by));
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
        // WGSL saturates at the greatest integer that a float can hold.
        (F::SignedOfF, _) => job.one(|a| float(a).trunc_int().min(i32x4::splat(2_147_483_520))),
        // The hardware converts only to `i32`, so the upper half of the range is moved down first.
        (F::UnsignedOfF, _) => job.one(|a| {
            let value = float(a);
            let half = f32x4::splat(2_147_483_648.0);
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
        (F::Pow, _) => transcendental!(Pow),
        (F::Exp, _) => transcendental!(Exp),
        (F::Exp2, _) => transcendental!(Exp2),
        (F::Log, _) => transcendental!(Log),
        (F::Log2, _) => transcendental!(Log2),
        (F::Sin, _) => transcendental!(Sin),
        (F::Cos, _) => transcendental!(Cos),
        (F::Tanh, _) => transcendental!(Tanh),
        // A function needs no vector form to be right.
        _ => lanewise!(function),
    }
}

/// A ramp plus a uniform value is a ramp, unless some lanes kept their old value.
#[inline(always)]
fn keep_ramp(gang: &mut Gang, reg: Reg, start: Option<u32>, live_until: u32) {
    if let Some(start) = start
        && !gang.has_waiting_by(live_until)
    {
        gang.registers.note_ramp(reg, start);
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
        let code = Code {
            ops: vec![],
            rows: 4,
            constants: vec![],
            physical: vec![],
            tail: 0,
            waits_on_atomics: false,
            polls_storage: false,
            has_storage_atomics: false,
        };
        let mut random = fastrand::Rng::with_seed(1);
        let from = [Reg(0), Reg(1), Reg(2)];
        let to = Reg(3);
        for function in Function::PLAIN.iter().copied().chain(comparisons.map(Function::Compare)) {
            for round in 0..120 {
                let mut gang = Gang::new(&code, 0, 48);
                gang.restart(48);
                let registers = &mut gang.registers;
                let mut value =
                    || if random.bool() { random.u32(..) } else { *random.choice(&awkward).unwrap() };
                from.iter().for_each(|&reg| registers.overwrite_lanes(reg).fill_with(&mut value));
                if round % 2 == 0 {
                    registers.set_uniform(from[1], value());
                }
                registers.set_uniform(to, 77);

                // Some lanes wait at address 9, so they keep their 77 if it is live until there.
                gang.park(9, &[(); 64].map(|()| random.u16(..) & random.u16(..)));
                let keeps_others = round % 3 == 0;
                map(&mut gang, function, to, &from, if keeps_others { 9 } else { 8 });
                let Gang { registers, active, .. } = gang;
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
