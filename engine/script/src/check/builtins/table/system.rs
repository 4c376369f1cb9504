//! The rows of the classes and other bare names, and of the members of types and values.

use super::Meaning::*;
use super::Side::*;
use super::{Row, row};
use crate::check::builtins::{arrays, launch, maths, system};
use crate::ir::Intrinsic;
use crate::ir::Scalar::{Float, Uint};

#[rustfmt::skip]
pub const CLASSES: &[Row] = &[
    row("class Script", Neither, Class,
        "The base of the one class that is the program. `Start()` runs once and `Update()` each frame; public fields are controls, and public methods without parameters are buttons."),
    row("class Library", Neither, Class,
        "The base of a reusable part with its own fields, kernels and controls. Each field of such a type is one instance, fixed when the script compiles."),
    row("class Group", Kernel, Class, "The threads that run together and share memory."),
    row("class Wave", Kernel, Class, "The threads of a group that run in step: a warp, or a subgroup."),
    row("class Interlocked", Both, Class, "Atomic changes to a field or an array's element."),
    row("class Math", Both, Class,
        "Maths in .NET's spelling. In code that the GPU runs it works on `float`, unless that code uses a 64-bit type."),
    row("class MathF", Both, Class, "Maths on `float`, in .NET's spelling."),
    row("class Parallel", Cpu, Class, "Loops that move to the GPU."),
    row("class Array", Cpu, Class, "Operations on whole arrays."),
    row("class Console", Both, Class, "`Console.WriteLine` is `Print`."),
    row("class BitConverter", Both, Class, "A number's bits as another type."),
    row("class BitOperations", Both, Class, "Counting and rotating bits."),
];

#[rustfmt::skip]
pub const GLOBALS: &[Row] = &[
    row("float Time", Both, Property(Intrinsic::Time, Float, 1), "Seconds since the animation began."),
    row("float DeltaTime", Both, Property(Intrinsic::DeltaTime, Float, 1), "Seconds since the last frame."),
    row("uint Frame", Both, Property(Intrinsic::Frame, Uint, 1), "The number of the present frame, from 0."),
    row("void Dispatch(kernel, size, arguments...)", Cpu, Arguments(launch::dispatch),
        "Launches a kernel. The size counts threads, as a number or a vector; zero does nothing."),
    row("Stream Stream(int index)", Cpu, Values(launch::stream),
        "A stream to launch on: `Stream(k).Dispatch(...)`. Streams tell the queue model what may overlap."),
    row("void Render(method, uint count, arguments...)", Cpu, Arguments(launch::render),
        "Shows what a `[Draw]` method draws for each of `count` items."),
    row("bool ReferenceEquals(T first, T second)", Both, Values(system::reference_equals),
        "Whether the two are one object or array."),
    row("void Print(string text)", Both, Values(system::print), "Adds a line to the log."),
    row("void Assert(bool condition, string message = \"\")", Both, Values(system::assert),
        "Reports an error if the condition is false. On the CPU it stops the run."),
];

#[rustfmt::skip]
pub const PARALLEL: &[Row] = &[
    row("void For(int from, int to, i => body)", Cpu, Arguments(launch::misplaced_parallel_for),
        "Runs the body on the GPU, once for each index from `from` up to but not including `to`."),
];

#[rustfmt::skip]
pub const ARRAY_CLASS: &[Row] = &[
    row("void Copy(T[] from, int fromIndex, T[] to, int toIndex, int count)", Cpu, Arguments(arrays::copy),
        "Copies elements. `Copy(from, to, count)` starts both at 0."),
    row("void Fill(T[] array, T value, int start = 0, int count = all)", Cpu, Arguments(arrays::fill),
        "Sets elements to one value."),
    row("void Clear(T[] array, int start = 0, int count = all)", Cpu, Arguments(arrays::clear),
        "Sets elements to zero."),
    row("void Sort(T[] array)", Cpu, Arguments(arrays::sort),
        "Sorts numbers or strings, ascending. `Sort(keys, items)` moves the items with their keys."),
    row("void Resize(ref T[] array, int length)", Cpu, Arguments(arrays::resize),
        "Replaces the array with a longer or shorter copy."),
    ];

#[rustfmt::skip]
pub const CONSOLE: &[Row] = &[
    row("void WriteLine(string text)", Both, Values(system::print), "Adds a line to the log."),
    row("void Write(string text)", Cpu, Values(system::write), "Adds text to the log, and does not end its line."),
];

#[rustfmt::skip]
pub const STRING_TYPE: &[Row] = &[
    row("string Empty", Cpu, EmptyString, "`\"\"`"),
    row("string Format(string pattern, values...)", Cpu, Values(system::format),
        "Puts the values in place of `{0}`, `{1:F2}` and so on."),
    row("string Concat(values...)", Cpu, Values(system::concat), "The values' texts, one after another."),
    row("bool IsNullOrEmpty(string text)", Cpu, Values(system::is_null_or_empty),
        "Whether it has no characters."),
];

#[rustfmt::skip]
pub const INTEGER_TYPE: &[Row] = &[
    row("T MaxValue", Both, Limit(f32::MAX, f64::MAX), "The greatest value."),
    row("T MinValue", Both, Limit(f32::MIN, f64::MIN), "The least value."),
];

#[rustfmt::skip]
pub const REAL_TYPE: &[Row] = &[
    row("T MaxValue", Both, Limit(f32::MAX, f64::MAX), "The greatest finite value."),
    row("T MinValue", Both, Limit(f32::MIN, f64::MIN), "The most negative finite value."),
    row("T Epsilon", Both, Limit(f32::from_bits(1), f64::from_bits(1)), "The least value above zero."),
    row("T PositiveInfinity", Both, Limit(f32::INFINITY, f64::INFINITY), "Infinity."),
    row("T NegativeInfinity", Both, Limit(f32::NEG_INFINITY, f64::NEG_INFINITY), "Minus infinity."),
    row("T NaN", Both, Limit(f32::NAN, f64::NAN), "Not a number."),
    row("bool IsNaN(T x)", Both, Formula(maths::isnan), "Whether it is not a number."),
    row("bool IsInfinity(T x)", Both, Formula(maths::isinf), "Whether it is infinite."),
    row("bool IsFinite(T x)", Both, Formula(maths::isfinite), "Whether it is a number, and not infinite."),
];

#[rustfmt::skip]
pub const ANY_VALUE: &[Row] = &[
    row("string ToString(string format = \"\")", Cpu, Method(system::to_string),
        "Its text, in a .NET number format."),
    row("bool Equals(T other)", Both, Method(system::equals), "Whether the two are equal."),
    row("int CompareTo(T other)", Both, Method(system::compare_to),
        "Below zero if this one comes first, and above zero if the other does."),
    row("int GetHashCode()", Both, Method(system::hash_code), "A number that equal values share."),
    row("Type GetType()", Cpu, Method(system::get_type), "Its type, which has a `Name`."),
];

#[rustfmt::skip]
pub const VECTOR: &[Row] = &[
    row("string ToString(string format = \"\")", Cpu, Method(system::to_string),
        "Its text, in a .NET number format."),
];

#[rustfmt::skip]
pub const STRING: &[Row] = &[
    row("int Length", Cpu, Member, "The number of UTF-16 units."),
];

#[rustfmt::skip]
pub const ARRAY: &[Row] = &[
    row("int Length", Both, Member, "The number of elements."),
    row("int GetLength(int dimension)", Both, Method(arrays::get_length), "The length of one dimension."),
    row("T[] Clone()", Cpu, Method(arrays::clone), "A copy."),
    row("void CopyTo(T[] other, int index)", Cpu, Method(arrays::copy_to),
        "Copies every element into another array."),
];

#[rustfmt::skip]
pub const IMAGE: &[Row] = &[
    row("uint Width", Both, Member, "Its width in pixels."),
    row("uint Height", Both, Member, "Its height in pixels. Row 0 is at the top."),
    row("uint2 Size", Both, Member, "Its width and height: `Dispatch(Kernel, image.Size)`."),
];

#[rustfmt::skip]
pub const STREAM: &[Row] = &[
    row("void Dispatch(kernel, size, arguments...)", Cpu, Method(launch::dispatch_on_stream),
        "Launches a kernel on this stream."),
    row("Event Record()", Cpu, Method(launch::record_event), "An event that follows all that this stream has been given."),
    row("void Wait(Event event)", Cpu, Method(launch::wait_for_event),
        "Holds back what this stream is given from now on, until the event."),
];
