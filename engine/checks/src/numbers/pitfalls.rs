//! What real GPUs are known to get wrong or to optimise away: the one table of it.
//!
//! A row needs a public source. The table in `docs/checks.md` is written from this one, by a test.

use warpscope_base::number_fault::Pitfall;

pub struct Row {
    pub pitfall: Pitfall,
    /// When it is reported.
    pub when: &'static str,
    /// Follows the thread's name in a finding. `{operation}` and `{operands}` are filled in.
    pub deed: &'static str,
    /// The GPUs that it concerns, and what they do.
    pub effect: &'static str,
    pub cure: &'static str,
    /// Each is a name and an address.
    pub sources: &'static [(&'static str, &'static str)],
}

const FINITE_MATH: (&str, &str) =
    ("WGSL, Differences from IEEE-754", "https://www.w3.org/TR/WGSL/#differences-from-ieee754");
const ACCURACY: (&str, &str) =
    ("WGSL, Floating Point Accuracy", "https://www.w3.org/TR/WGSL/#floating-point-accuracy");
const NAN_BY_BITS: &str =
    "test the bits: `(bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u`, or `float.IsNaN(x)` in a script";

pub const TABLE: &[Row] = &[
    Row {
        pitfall: Pitfall::LargeTanh,
        when: "`tanh` above 43 or below -88; for an `f16`, beyond 11",
        deed: "takes `tanh` of {operands}",
        effect: "Metal and some Vulkan drivers, such as Mali's, work it out from `exp`, which overflows, and give 0 or NaN",
        cure: "write `tanh(clamp(x, -10, 10))`, which is as exact",
        sources: &[
            ("gpuweb 4458", "https://github.com/gpuweb/gpuweb/issues/4458"),
            ("Burn 520", "https://github.com/tracel-ai/burn/pull/520"),
            ("ExecuTorch 22323", "https://github.com/pytorch/executorch/issues/22323"),
        ],
    },
    Row {
        pitfall: Pitfall::SelfComparison,
        when: "`x != x` or `x == x`, whatever `x` holds",
        deed: "tests for a NaN by comparing {operands} with itself",
        effect: "compilers with fast maths, such as Metal's and Mesa's, assume that there are no NaNs and remove the test",
        cure: NAN_BY_BITS,
        sources: &[("gpuweb 2270", "https://github.com/gpuweb/gpuweb/issues/2270"), FINITE_MATH],
    },
    Row {
        pitfall: Pitfall::ComparedNan,
        when: "a NaN from the input is compared",
        deed: "compares a NaN: `{operation}` of {operands}",
        effect: "compilers with fast maths, such as Metal's, assume that there are no NaNs and may take either way",
        cure: NAN_BY_BITS,
        sources: &[("gpuweb 1711", "https://github.com/gpuweb/gpuweb/issues/1711"), FINITE_MATH],
    },
    Row {
        pitfall: Pitfall::ConvertedNan,
        when: "a NaN from the input is converted to an integer",
        deed: "converts {operands} to an integer",
        effect: "WGSL lets any GPU give any integer",
        cure: NAN_BY_BITS,
        sources: &[(
            "WGSL, Floating Point Conversion",
            "https://www.w3.org/TR/WGSL/#floating-point-conversion",
        )],
    },
    Row {
        pitfall: Pitfall::InfinityTest,
        when: "an infinity is compared with a constant that is the greatest float, or infinite",
        deed: "tests for an infinity: `{operation}` of {operands}",
        effect: "compilers with fast maths, such as Metal's, assume that there are no infinities and may remove the test",
        cure: "test the bits: `(bitcast<u32>(x) & 0x7fffffffu) == 0x7f800000u`, or `float.IsInfinity(x)` in a script",
        sources: &[("gpuweb 2270", "https://github.com/gpuweb/gpuweb/issues/2270"), FINITE_MATH],
    },
    Row {
        pitfall: Pitfall::WeakExchange,
        when: "`atomicCompareExchangeWeak` that no loop tries again",
        deed: "tries only once to put {operands} in with `{operation}`",
        effect: "it may fail although the values are equal, on Metal above all, which has only a weak exchange",
        cure: "repeat it in a loop, until `exchanged` is true or `old_value` is not the one expected",
        sources: &[
            ("WGSL, atomicCompareExchangeWeak", "https://www.w3.org/TR/WGSL/#atomic-compare-exchange-weak"),
            ("MoltenVK 152", "https://github.com/KhronosGroup/MoltenVK/issues/152"),
        ],
    },
    Row {
        pitfall: Pitfall::Compensation,
        when: "a sum of `f32`s that cancels by algebra leaves a rounding error, as in Kahan's sum and two-sum",
        deed: "counts on a rounding error: `{operation}` of {operands}",
        effect: "compilers that reassociate, such as Metal's and Mesa's, cancel the terms and lose the correction",
        cure: "add in a tree or in integers; or hide each step from the compiler, as by `|` of its bits with a zero \
               from a uniform",
        sources: &[
            ("gpuweb 4562", "https://github.com/gpuweb/gpuweb/issues/4562"),
            ("gpuweb 2076", "https://github.com/gpuweb/gpuweb/issues/2076"),
        ],
    },
    Row {
        pitfall: Pitfall::LargeAngle,
        when: "`sin`, `cos` or `tan` beyond 100,000, but not in a hash such as `fract(sin(x) * 43758.5)`",
        deed: "takes `{operation}` of {operands}",
        effect: "WGSL promises accuracy only from -π to π, and some Intel GPUs go wrong from about 10,000",
        cure: "keep the angle within a few turns as it grows, or count turns in integers",
        sources: &[("Taisei 189", "https://github.com/taisei-project/taisei/pull/189"), ACCURACY],
    },
    Row {
        pitfall: Pitfall::AngleOfOrigin,
        when: "`atan2(0, 0)`",
        deed: "takes `atan2` of {operands}",
        effect: "Metal leaves it undefined, and other GPUs give 0, π/2, π or another angle",
        cure: "test for the origin first, and choose its angle",
        sources: &[("gpuweb 3437", "https://github.com/gpuweb/gpuweb/issues/3437"), ACCURACY],
    },
    Row {
        pitfall: Pitfall::CrossedClamp,
        when: "`clamp` of floats, with `low` and the value both above `high`",
        deed: "gives `clamp` its bounds the wrong way round: {operands}",
        effect: "some GPUs give the upper bound and others the median of the three, and Metal leaves it undefined",
        cure: "order the bounds, or write `min(max(x, low), high)`",
        sources: &[
            ("gpuweb 2557", "https://github.com/gpuweb/gpuweb/issues/2557"),
            ("wgpu 4387", "https://github.com/gfx-rs/wgpu/issues/4387"),
        ],
    },
    Row {
        pitfall: Pitfall::LongHalfVector,
        when: "`length`, `distance` or `normalize` of `f16`s whose squares add up to more than 65504",
        deed: "takes `{operation}` of 16-bit floats whose squares add up to {operands}",
        effect: "any GPU may add the squares in 16 bits, which overflows from a length of 256",
        cure: "convert the vector to `f32` first, or scale it down",
        sources: &[ACCURACY],
    },
    Row {
        pitfall: Pitfall::Subnormal,
        when: "an `f32` below 1.2e-38 is a divisor, or goes to `log`, `log2` or `inverseSqrt`",
        deed: "needs the subnormal number {operands} not to be zero, in `{operation}`",
        effect: "any GPU may flush it to zero, which makes an infinity or a NaN here",
        cure: "use a larger epsilon, such as `max(x, 1e-30)`, or work with logarithms",
        sources: &[("gpuweb 4149", "https://github.com/gpuweb/gpuweb/issues/4149"), FINITE_MATH],
    },
    Row {
        pitfall: Pitfall::WholePower,
        when: "a whole `pow`, whose base is no power of two, is cut to an integer",
        deed: "cuts off the fraction of a power that is exactly whole: `pow` of {operands}",
        effect: "any GPU may work it out from `exp2` and `log2` and fall just short, so that 5 cubed is 124",
        cure: "`round` it first, or multiply integers",
        sources: &[("Taichi 943", "https://github.com/taichi-dev/taichi/pull/943"), ACCURACY],
    },
    Row {
        pitfall: Pitfall::WholeQuotient,
        when: "`%`, or a `/` that is cut to an integer, of whole `f32`s whose quotient the reciprocal falls short of",
        deed: "needs a quotient of floats to be exactly whole: `{operation}` of {operands}",
        effect: "GPUs that multiply by the reciprocal, such as NVIDIA's, can fall just short, so that `x % x` is `x`",
        cure: "divide integers, or add 0.5 to the dividend first",
        sources: &[("GLSL 164", "https://github.com/KhronosGroup/GLSL/issues/164"), ACCURACY],
    },
    Row {
        pitfall: Pitfall::LongShift,
        when: "a shift by 32 or more that is to leave nothing, as in `(1u << n) - 1u` or `x >> (32u - n)`",
        deed: "shifts by the whole width or more: `{operation}` of {operands}",
        effect: "WGSL takes the count modulo 32, and on Vulkan wgpu and Firefox leave the result undefined",
        cure: "treat a count of 32 apart, with `select`, or use `extractBits` and `insertBits`",
        sources: &[
            ("gpuweb 828", "https://github.com/gpuweb/gpuweb/issues/828"),
            ("WGSL, Bit Expressions", "https://www.w3.org/TR/WGSL/#bit-expr"),
        ],
    },
];
