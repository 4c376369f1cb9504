//! Turns the faults that a machine announces into findings, for `run` and `check` alike.
//!
//! The advice is a guess from the first thread's figures and the shape of the launch.

use std::rc::Rc;

use warpscope_base::finding::{Finding, Findings, Kind, Moment};
use warpscope_base::language::{Advice, BadIndex};
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::observer::{Cause, Fault, Observer};
use warpscope_base::words::{count, joined};

#[derive(Clone)]
pub struct FaultReport {
    pub findings: Findings,
    advice: &'static Advice,
    launch: Option<Rc<LaunchInfo>>,
    /// The index of the launch that made the first NaN.
    first_nan: Option<u64>,
}

impl FaultReport {
    pub fn new(advice: &'static Advice) -> Self {
        Self { findings: Findings::default(), advice, launch: None, first_nan: None }
    }

    /// A NaN at a new place, in a later launch than the first NaN's, is mostly that one's echo.
    fn is_echo_of_first_nan(&mut self, fault: &Fault) -> bool {
        let launch = self.launch.as_ref().map_or(0, |launch| launch.index);
        let first_launch = *self.first_nan.get_or_insert(launch);
        let is_here = |finding: &Finding| finding.kind == Kind::Nan && finding.span == Some(fault.span);
        launch != first_launch && !self.findings.list().iter().any(is_here)
    }
}

impl Observer for FaultReport {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn fault(&mut self, fault: &Fault) {
        if matches!(fault.cause, Cause::Nan { .. }) && self.is_echo_of_first_nan(fault) {
            return;
        }
        let (kind, other) = match fault.cause {
            Cause::OutOfBounds { .. } | Cause::ViewOutOfBounds { .. } | Cause::TexelOutOfBounds { .. } => {
                (Kind::OutOfBounds, None)
            }
            Cause::BarrierDivergence { other, .. } => (Kind::BarrierDivergence, other),
            Cause::DivisionByZero { .. } => (Kind::DivisionByZero, None),
            Cause::Nan { .. } | Cause::Domain { .. } => (Kind::Nan, None),
        };
        let launch = if fault.thread == HOST { None } else { self.launch.as_deref() };

        self.findings.hit(kind, (Some(fault.span), other), fault.count, || {
            let (message, help) = Describer { fault, launch, advice: self.advice }.describe();
            let mut finding = Finding::new(kind, fault.span, message)
                .with_help(help)
                .with_other(other)
                .with_moment(Moment { position: fault.position, thread: fault.thread });
            if let Cause::OutOfBounds { variable, .. }
            | Cause::ViewOutOfBounds { variable, .. }
            | Cause::TexelOutOfBounds { variable, .. } = fault.cause
            {
                finding.variable = Some(variable.into());
            }
            finding
        });
    }
}

struct Describer<'a> {
    fault: &'a Fault<'a>,
    /// `None` in CPU code.
    launch: Option<&'a LaunchInfo>,
    advice: &'a Advice,
}

impl Describer<'_> {
    fn name(&self, thread: u64) -> String {
        match self.launch {
            _ if thread == HOST => "the CPU code".into(),
            Some(launch) => format!("thread {}", launch.thread_name(thread)),
            None => format!("thread {thread}"),
        }
    }

    /// What happened, and the advice.
    fn describe(&self) -> (String, String) {
        let who = self.name(self.fault.thread);
        let verb = |is_store| if is_store { "writes" } else { "reads" };
        match self.fault.cause {
            Cause::OutOfBounds { variable, region, index, length, stride, is_store } => {
                let elements = count(length.into(), "element");
                let message =
                    format!("{who} {} index {index} of `{variable}`, which has {elements}", verb(is_store));
                let thread = self.fault.thread;
                let access =
                    BadIndex { variable, region, index, length, stride, thread, launch: self.launch };
                (message, (self.advice.bad_index)(&access).unwrap_or_else(|| bounds_advice(&access)))
            }
            Cause::ViewOutOfBounds { variable, offset, bytes, end, is_store } => (
                format!(
                    "{who} {} `{variable}` through a view of {} at byte {offset}, and its memory ends at byte {end}",
                    verb(is_store),
                    count(bytes.into(), "byte")
                ),
                "a view must lie inside its buffer, and be large enough for its type with one element: compare \
                 with `bufferLength` first"
                    .into(),
            ),
            Cause::TexelOutOfBounds { variable, at, level, size, is_store } => {
                let axes = if size[2] > 1 || at[2] != 0 { 3 } else { 2 };
                let of_level = if level == 0 { String::new() } else { format!(" of mip level {level}") };
                let message = format!(
                    "{who} {} texel ({}){of_level} of `{variable}`, which is {}",
                    verb(is_store),
                    joined(&at[..axes], ", "),
                    joined(&size[..axes], " x ")
                );
                (message, texel_advice(variable, at, size))
            }
            Cause::BarrierDivergence { absent, other } => {
                let fate = if other.is_some() { "waits at another one" } else { "never reaches it" };
                (
                    format!("{who} waits at this barrier, but {} of its group {fate}", self.name(absent)),
                    "every thread of a group must reach the same barrier: move it out of the branch or loop, \
                     and guard the work with `if` instead of returning early"
                        .into(),
                )
            }
            Cause::DivisionByZero { is_float } => {
                let effect = if is_float {
                    "a GPU may turn the infinity or NaN into any value"
                } else {
                    "on a GPU `x / 0` is `x` and `x % 0` is 0, with no error"
                };
                (format!("{who} divides by zero"), format!("{effect}: test the divisor first"))
            }
            Cause::Nan { operation, operands } => (
                format!("{who} makes a NaN: `{operation}` of {}", floats(operands, " and ")),
                "it spreads through everything computed from it, and a GPU may give any value instead: \
                 clamp or test the operands first"
                    .into(),
            ),
            Cause::Domain { function, arguments, rule } => (
                format!(
                    "{who} calls `{function}({})`, whose result is not defined: {rule}",
                    floats(arguments, ", ")
                ),
                domain_advice(function).into(),
            ),
        }
    }
}

/// One that would take a line of zeros has an exponent.
fn floats(numbers: &[f64], separator: &str) -> String {
    let text = |number: &f64| {
        let is_short = *number == 0.0 || (1e-9..1e16).contains(&number.abs());
        if is_short { number.to_string() } else { format!("{number:e}") }
    };
    numbers.iter().map(text).collect::<Vec<_>>().join(separator)
}

/// What holds in any language.
fn bounds_advice(access: &BadIndex) -> String {
    let BadIndex { variable, index, length, thread, .. } = *access;
    if index < 0 {
        return "the index is negative: test it first, and note that `%` keeps the sign of its left side"
            .into();
    }
    if let Some(below) = access.wrapped_by() {
        return format!("an unsigned subtraction went {below} below zero and wrapped: test first, with `if`");
    }

    let plain = format!("keep the index below {length}: compare with `<`, not `<=`, before the access");
    let Some((launch, info)) = access.in_launch() else { return plain };
    if let Region::Buffer(_) = info.region {
        return format!("{plain}; if the index is right, the buffer is too short");
    }

    let group_size = launch.threads_per_group();
    let [global_x, ..] = launch.global_id(thread);
    if group_size > length.into() {
        format!("a group has {group_size} threads: make `{variable}` that long, or guard the access")
    } else if index == i128::from(global_x) && thread >= group_size {
        format!("each group has its own `{variable}`: index it by the local id, not the global one")
    } else {
        format!("{plain}, or make `{variable}` longer if it needs room for a border")
    }
}

fn texel_advice(variable: &str, at: [i64; 3], size: [u32; 3]) -> String {
    if at.iter().any(|coordinate| !(0..1 << 31).contains(coordinate)) {
        "a coordinate went below zero: `clamp` it to the texture, as signed integers".into()
    } else if at.iter().zip(size).all(|(&at, size)| at < size.into()) {
        format!("the texture has no such mip level: keep it below `textureNumLevels({variable})`")
    } else {
        format!("`clamp` the coordinates, or skip the thread `if any(xy >= textureDimensions({variable}))`")
    }
}

fn domain_advice(function: &str) -> &'static str {
    match function {
        "pow" => {
            "it works on some GPUs and gives NaN on others: multiply (`x * x`), or take `abs` of the base"
        }
        "sqrt" | "inverseSqrt" | "log" | "log2" => "keep the argument in range with `max`, or test it first",
        "asin" | "acos" | "atanh" => "rounding can push a value just past 1: `clamp` the argument",
        "normalize" => "test the vector's length first",
        _ => "each GPU may give a different result: clamp or test the arguments first",
    }
}
