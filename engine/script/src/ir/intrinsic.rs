//! What the language has built in. Each variant lists its arguments, which already have those types.
//!
//! Both back ends match these without a fallback, so a new variant does not compile until each has given it a meaning.

use super::{FunctionId, Mouse, Scalar, Shape, StructId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Math(Math),

    // Both sides.
    /// `(string)`
    Print,
    /// `(bool, string)`. The message is evaluated only on failure. On the CPU a failure ends the run.
    Assert,
    /// `(place, value)`, on an integer; all but `And`, `Or` and `Xor` also on a real.
    /// Gives the value from BEFORE: the checker adds what .NET's `Add` and `Increment` need. In GPU code
    /// the place is, or through references leads to, a global or an array's element.
    Atomic(Atomic),
    /// `float` seconds.
    Time,
    /// `float` seconds.
    DeltaTime,
    /// `uint`
    Frame,
    Mouse(Mouse),

    // The CPU, and GPU code until its references are resolved.
    /// `(object) -> int`: the number of the struct that it was made with. Null has none, and stops the program.
    ClassOf,
    /// `(object) -> bool`: whether it is not null, and its class has this supertype.
    IsA(StructId),
    /// `(exception, message: string)`. The CPU evaluates only the first. On the GPU it is a failed `Assert` of the second.
    Throw,

    /// `bool`. As a condition, it keeps one side out of GPU code altogether.
    IsOnGpu,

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
    /// `(string)`: a failed `Assert`, for an index outside an array that shares its memory with others.
    OutOfBounds,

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
    Host(HostCall),
}

/// What the parts of .NET that are written in the script language cannot do for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostCall {
    /// `(string)`: text for the log that does not end its line.
    Write,
    /// `(string) -> double`, of digits with an optional sign, point and exponent.
    ParseDouble,
    /// `(string) -> float`, likewise.
    ParseFloat,
    /// `(number, format: string) -> string`
    FormatNumber(Scalar),
    /// `(string) -> int`
    HashText,
    /// `(reference) -> int`
    HashReference,
    /// `(string, string) -> int`: -1, 0 or 1, by UTF-16 units.
    CompareText,
    /// `(string[], separator: string) -> string`
    JoinText,
    /// `() -> double`: milliseconds from any start, once the device has finished its work.
    Milliseconds,
    /// `(path: string) -> byte[]`: null if there is no such file.
    ReadFile,
    /// `(path: string, byte[])`
    WriteFile,
    /// `(byte[]) -> string`
    DecodeText,
    /// `(string) -> byte[]`
    EncodeText,
    /// `(Image) -> byte[]`
    EncodePng,
    /// `(stream: int) -> int`: an event that follows the stream's dispatches so far.
    RecordEvent,
    /// `(stream: int, event: int)`
    WaitForEvent,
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
    /// vector.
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
        /// .NET's `Min` and `Max` of scalars: NaN wins, and -0 is below 0.
        StrictMin,
        StrictMax,
                /// Not in WGSL.
        CopySign,
        /// Rounds once. On the CPU only.
        FusedMultiplyAdd,
        /// WGSL's `%`.
        Fmod,
        /// The nearest `half`, as a `float`.
        RoundToHalf,

        /// Not in WGSL. These two give a `bool` for each component.
        IsNan,
        IsInfinite,

        // On vectors of reals.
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
        /// To the expression's type, among numbers of one width and size.
        Bitcast,

        // On matrices.
        /// HLSL's `mul(a, b)`, of a matrix and a matrix, a vector or a `float`, in either order: WGSL's `b * a`.
        Mul,
        Transpose,
        Determinant,
    }
}
