//! What the language has built in. Each variant lists its arguments, which already have those types.
//!
//! Both back ends match these without a fallback, so a new variant does not compile until each has given it a meaning.

use super::{FunctionId, Mouse, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Math(Math),

    // Both sides.
    /// `(string)`
    Print,
    /// `(bool, string)`. The message is evaluated only on failure. On the CPU a failure ends the run.
    Assert,
    /// `(place, value)`, on an `int` or a `uint`; `Add`, `Min`, `Max` and `Exchange` also on a `float`, and on the CPU
    /// on any number. Gives the value from BEFORE: the checker adds what .NET's `Add` and `Increment` need. In GPU code
    /// the place is, or through references leads to, a global or an array's element.
    Atomic(Atomic),
    /// `float` seconds.
    Time,
    /// `float` seconds.
    DeltaTime,
    /// `uint`
    Frame,
    Mouse(Mouse),

    // Kernels only.
    /// `uint3`
    GroupId,
    /// `uint3`
    LocalId,
    /// `uint`
    LocalIndex,
    /// `uint3`: the running kernel's group size.
    GroupSize,
    /// `uint3`: the groups of this dispatch.
    GroupCount,
    GroupSync,
    Wave(Wave),

    // `[Draw]` methods only.
    Draw(Shape),

    // The CPU only.
    /// `(stream: int, size: uint3, arguments...)`. The size counts threads; a negative one has become zero.
    Dispatch(FunctionId),
    /// `(count: uint, arguments...)`
    Render(FunctionId),
    /// `(from: T[], start: int, to: T[], start: int, count: int)`, by flat index. The two may overlap.
    ArrayCopy,
    /// `(array: T[], value: T, start: int, count: int)`, by flat index.
    ArrayFill,
    /// `(array)` of scalars or strings, ascending.
    ArraySort,
    /// `(string) -> int[]`: its UTF-16 units. Every other string operation is built on these two.
    StringUnits,
    /// `(int[]) -> string`
    StringFromUnits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    /// `(place, value, comparand)`. It never fails spuriously.
    CompareExchange,
}

/// Unless noted: `(T) -> T`, for a scalar or vector of `int`, `uint` or `float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    /// `() -> uint`
    LaneIndex,
    /// `() -> uint`
    LaneCount,
    /// `() -> bool`
    IsFirstLane,
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Of the lanes before this one.
    PrefixSum,
    PrefixProduct,
    /// `(bool) -> bool`
    All,
    Any,
    /// `(bool) -> uint4`
    Ballot,
    ReadFirst,
    /// These four: `(T, uint) -> T`.
    Shuffle,
    ShuffleXor,
    ShuffleUp,
    ShuffleDown,
}

/// Declares an enum together with the list of its variants, so that the two cannot differ.
macro_rules! listed {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

listed! {
    /// WGSL's built-in of the same name and argument order, unless noted. All arguments have one type, a scalar or a
    /// vector; on the CPU a scalar may have 64 bits.
    pub enum Math {
        // On any number.
        Abs,
        Min,
        Max,
        /// `min(max(x, low), high)`
        Clamp,
        /// Not on unsigned types.
        Sign,
        /// On vectors.
        Dot,

        // On reals.
        Sqrt,
        InverseSqrt,
        Exp,
        Exp2,
        Log,
        Log2,
        /// Not in WGSL.
        Log10,
        /// As in C#, a negative base may have a whole exponent, and `Pow(x, 0)` is 1.
        Pow,
        Sin,
        Cos,
        Tan,
        Asin,
        Acos,
        Atan,
        Atan2,
        Sinh,
        Cosh,
        Tanh,
        Asinh,
        Acosh,
        Atanh,
        Floor,
        Ceil,
        /// Halves go to the even number.
        Round,
        Trunc,
        Fract,
        Saturate,
        Mix,
        Step,
        Smoothstep,
        Fma,
        /// Not in WGSL. These two give a `bool` for each component.
        IsNan,
        IsInfinite,

        // On vectors of `float`.
        Length,
        Distance,
        Normalize,
        Cross,
        Reflect,
        /// The last argument is a `float`.
        Refract,

        // On vectors of `bool`.
        All,
        Any,
        /// `(if_false: T, if_true: T, condition)`, with a `bool` for each component.
        Select,

        // On `int` and `uint`, and their vectors.
        CountOneBits,
        CountLeadingZeros,
        CountTrailingZeros,
        FirstLeadingBit,
        FirstTrailingBit,
        ReverseBits,
        /// To the expression's type, among `int`, `uint` and `float` of one size.
        Bitcast,

        // On matrices.
        /// HLSL's `mul(a, b)`, of a matrix and a matrix, a vector or a `float`, in either order: WGSL's `b * a`.
        Mul,
        Transpose,
        Determinant,
    }
}
