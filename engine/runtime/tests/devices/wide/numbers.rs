//! Operands that find mistakes, as bits.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;

/// Of all `f64`s, the closest to a multiple of pi / 2.
const HARDEST_ANGLE: u64 = 0x7506_ac5b_262c_a1ff;

const EDGES: [f64; 18] = [
    0.0,
    5e-324,
    f64::MIN_POSITIVE,
    f32::MIN_POSITIVE as f64,
    0.5,
    1.0,
    2.0,
    2.5,
    3.0,
    709.782712893384,
    1075.0,
    i32::MAX as f64,
    u64::MAX as f64,
    f32::MAX as f64,
    f64::from_bits(HARDEST_ANGLE),
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// Long runs of equal bits make the carries and the ties.
fn runs(random: &mut Rng) -> u64 {
    (0..random.u32(..5)).fold(0, |bits, _| bits ^ u64::MAX >> random.u32(..64))
}

fn bits(random: &mut Rng) -> u64 {
    if random.bool() { runs(random) } else { random.u64(..) }
}

fn nudged(random: &mut Rng, number: f64) -> f64 {
    let distance = random.i64(-2..=2) << (random.u32(..45) * random.u32(..2));
    f64::from_bits(number.to_bits().saturating_add_signed(distance))
}

fn double(random: &mut Rng) -> f64 {
    let fraction = bits(random) >> 12;
    let with_exponent = |biased: u64| f64::from_bits(biased << 52 | fraction);
    let magnitude = match random.u32(..8) {
        0 => with_exponent(random.u64(..2047)),
        1 => with_exponent(random.u64(..3)),
        2 => with_exponent(random.u64(860..1160)),
        3 => {
            let edge = EDGES[random.usize(..EDGES.len())];
            nudged(random, edge)
        }
        4 => {
            let quarter_turns = f64::from(random.u32(1..400));
            nudged(random, quarter_turns * FRAC_PI_2)
        }
        5 => f64::from(random.u32(..200)) / 2.0,
        _ => with_exponent(random.u64(1015..1033)),
    };
    if random.u32(..3) == 0 { -magnitude } else { magnitude }
}

/// Every pair of edges, and then so many more.
pub fn doubles(random: &mut Rng, count: usize) -> Vec<[u64; 3]> {
    let edges = || EDGES.into_iter().flat_map(|edge| [edge, -edge]);
    let mut all: Vec<[f64; 3]> = edges().flat_map(|x| edges().map(move |y| [x, y, 0.25])).collect();
    for _ in 0..count {
        let x = double(random);
        let y = match random.u32(..6) {
            0 => nudged(random, -x),
            // A power near either end of the range.
            1 => (random.f64() * 1460.0 - 748.0) / x.abs().ln(),
            _ => double(random),
        };
        all.push([x, y, double(random)]);
    }
    all.into_iter().map(|operands| operands.map(f64::to_bits)).collect()
}

pub fn integers(random: &mut Rng, count: usize) -> Vec<[u64; 3]> {
    let mut integer = |_| {
        let magnitude = bits(random) >> (random.u32(..64) * random.u32(..2));
        if random.u32(..4) == 0 { magnitude.wrapping_neg() } else { magnitude }
    };
    let mut all = vec![[1 << 63, u64::MAX, 0]];
    all.extend((0..count).map(|_| std::array::from_fn(&mut integer)));
    all
}
