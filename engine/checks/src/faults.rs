//! Turns the faults that a machine announces into findings, for `run` and `check` alike.
//!
//! A fault that only gives a suspect value counts once the machine says that the value was used. Until then a read is
//! a note, and the rest are nothing.
//!
//! The advice is a guess from the first thread's figures and the shape of the launch.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::command::{POOL_PREFIX, REFERENCE_TABLE};
use warpscope_base::finding::{Finding, Findings, Kind, Moment};
use warpscope_base::language::{Advice, BadIndex};
use warpscope_base::layout::Type;
use warpscope_base::machine::{HOST, LaunchInfo, Region};
use warpscope_base::number_fault::{NumberFault, Pitfall};
use warpscope_base::observer::{Cause, Fault, MissingLane, Observer, Sink, Use};
use warpscope_base::source::Span;
use warpscope_base::words::{count, joined};

use crate::numbers;

#[derive(Clone)]
pub struct FaultReport {
    /// The faults that matter in themselves, and those whose value was used.
    harmful: Findings,
    followed: BTreeMap<(Kind, Span), Followed>,
    advice: &'static Advice,
    launch: Option<Rc<LaunchInfo>>,
    /// The index of the launch that made the first NaN that was used.
    first_nan: Option<u64>,
    /// Whether the program has made a NaN itself. One that it then meets is mostly that, and no input.
    has_made_nan: bool,
}

/// The faults of one kind and place that only gave a suspect value.
#[derive(Clone)]
struct Followed {
    count: u64,
    launched_at: BTreeSet<Span>,
    /// The first, if they are reads. Other faults are not worth a note.
    read: Option<Finding>,
    /// Whether the launch that made the last has yet to end, so that its value may still be used.
    is_open: bool,
}

impl FaultReport {
    pub fn new(advice: &'static Advice) -> Self {
        Self {
            harmful: Findings::default(),
            followed: BTreeMap::new(),
            advice,
            launch: None,
            first_nan: None,
            has_made_nan: false,
        }
    }

    /// Of all that it has heard so far. A count takes in every fault at its place, whether its value was used or not.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.harmful.list().to_vec();
        for (&(kind, span), followed) in &self.followed {
            match findings.iter_mut().find(|finding| finding.kind == kind && finding.span == Some(span)) {
                Some(harmful) => harmful.count += followed.count,
                None => findings.extend(followed.discarded_read()),
            }
        }
        findings
    }

    /// A NaN at a new place, in a later launch than the first NaN's, is mostly that one's echo.
    fn is_echo_of_first_nan(&mut self, fault: &Fault) -> bool {
        let launch = self.launch.as_ref().map_or(0, |launch| launch.index);
        let first_launch = *self.first_nan.get_or_insert(launch);
        let is_here = |finding: &Finding| finding.kind == Kind::Nan && finding.span == Some(fault.span);
        launch != first_launch && !self.harmful.list().iter().any(is_here)
    }

    fn add_harmful(&mut self, fault: &Fault, usage: Option<&Use>) {
        if matches!(fault.cause, Cause::Nan { .. }) && self.is_echo_of_first_nan(fault) {
            return;
        }
        if self.has_made_nan
            && let Cause::Number(NumberFault::Unportable { pitfall, .. }) = fault.cause
            && matches!(pitfall, Pitfall::ComparedNan | Pitfall::ConvertedNan)
        {
            return;
        }
        let other = if let Cause::BarrierDivergence { other, .. } = fault.cause { other } else { None };
        // One that was followed was counted then.
        let count = if fault.is_followed { 0 } else { fault.count };
        let describer = Describer::new(fault, self.launch.as_deref(), self.advice);
        let finding =
            self.harmful.hit(fault.cause.kind(), (Some(fault.span), other), count, || match usage {
                Some(usage) => describer.finding_with_use(usage),
                None => describer.finding().with_other(other),
            });
        finding.launched_at.extend(describer.launch.and_then(|launch| launch.span));
    }
}

impl Followed {
    fn discarded_read(&self) -> Option<Finding> {
        let mut note = self.read.clone()?;
        note.kind = Kind::DiscardedRead;
        note.count = self.count;
        note.launched_at.clone_from(&self.launched_at);
        note.message += if self.is_open {
            ", and had not used the value when the run stopped"
        } else {
            ", and discards the value"
        };
        Some(note.with_help(
            "bounds checks make that harmless, though WGSL allows a GPU to end the thread instead: to avoid the \
             read, test the index with `if` first, or clamp it with `min`",
        ))
    }
}

impl Observer for FaultReport {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn launch_ended(&mut self, _: u64) {
        self.followed.values_mut().for_each(|followed| followed.is_open = false);
    }

    fn fault(&mut self, fault: &Fault) {
        self.has_made_nan |= fault.cause.kind() == Kind::Nan;
        if !fault.is_followed {
            return self.add_harmful(fault, None);
        }
        let kind = fault.cause.kind();
        let followed = self.followed.entry((kind, fault.span)).or_insert_with(|| {
            let describer = Describer::new(fault, self.launch.as_deref(), self.advice);
            let read = if kind == Kind::OutOfBounds { Some(describer.finding()) } else { None };
            Followed { count: 0, launched_at: BTreeSet::new(), read, is_open: true }
        });
        followed.count += fault.count;
        followed.launched_at.extend(self.launch.as_ref().and_then(|launch| launch.span));
        followed.is_open = true;
    }

    fn used(&mut self, usage: &Use) {
        self.add_harmful(&usage.fault, Some(usage));
    }
}

struct Describer<'a> {
    fault: &'a Fault<'a>,
    /// `None` in CPU code.
    launch: Option<&'a LaunchInfo>,
    advice: &'a Advice,
}

impl<'a> Describer<'a> {
    fn new(fault: &'a Fault<'a>, launch: Option<&'a LaunchInfo>, advice: &'a Advice) -> Self {
        Self { fault, launch: if fault.thread == HOST { None } else { launch }, advice }
    }

    fn finding(&self) -> Finding {
        let &Fault { position, span, thread, cause, .. } = self.fault;
        let (message, help) = self.describe();
        let mut finding = Finding::new(cause.kind(), span, message)
            .with_help(help)
            .with_moment(Moment { position, thread });
        if let Cause::OutOfBounds { variable, .. }
        | Cause::ViewOutOfBounds { variable, .. }
        | Cause::TexelOutOfBounds { variable, .. } = cause
        {
            finding.variable = Some(variable).filter(|name| !is_stand_in(name)).map(String::from);
        }
        finding
    }

    /// Also says where the value ends up.
    fn finding_with_use(&self, usage: &Use) -> Finding {
        let mut finding = self.finding().with_other(usage.span);
        let fate = match usage.sink {
            Sink::Store(Some(variable)) if is_stand_in(variable) => "is stored".into(),
            Sink::Address(Some(REFERENCE_TABLE)) => "is used as an array or an object".into(),
            Sink::Address(Some(variable)) if is_stand_in(variable) => "is used as an index".into(),
            Sink::Store(Some(variable)) => format!("is stored to `{variable}`"),
            Sink::Store(None) => "reaches an output".into(),
            Sink::Address(Some(variable)) => format!("indexes `{variable}`"),
            Sink::Address(None) => "reaches an address".into(),
            Sink::Branch => "decides a branch".into(),
        };
        // What is read there is the compiler's own business.
        if matches!(self.fault.cause, Cause::OutOfBounds { variable: REFERENCE_TABLE, .. }) {
            return finding;
        }
        finding.message += &format!("; the value {fate}");
        if usage.moment.thread != self.fault.thread {
            finding.message += &format!(", in {}", self.name(usage.moment.thread));
        }
        if finding.moment != Some(usage.moment) {
            finding.other_moment = Some(usage.moment);
        }
        finding
    }

    fn name(&self, thread: u64) -> String {
        match self.launch {
            _ if thread == HOST => "the CPU code".into(),
            Some(launch) => format!("thread {}", launch.thread_name(thread)),
            None => format!("thread {thread}"),
        }
    }

    /// Of a script's array of bytes or their kin, which its kernel takes for a shorter one of words.
    fn packed_length(&self, region: Option<Region>, variable: &str) -> Option<u32> {
        let Region::Buffer(buffer) = region? else { return None };
        let array = match &self.launch?.sharing.view_of(buffer)?.ty {
            Type::Struct(pack) => &pack.members.iter().find(|member| member.name == variable)?.ty,
            array => array,
        };
        if let Type::Array { count, stride: ..4, .. } = array { *count } else { None }
    }

    /// What happened, and the advice.
    fn describe(&self) -> (String, String) {
        let who = self.name(self.fault.thread);
        let verb = |is_store| if is_store { "writes" } else { "reads" };
        match self.fault.cause {
            Cause::OutOfBounds { variable, .. } if is_stand_in(variable) => (
                format!("{who} uses an array or an object that is null"),
                "make it with `new` before this launch, or test it first; a read out of bounds gives null too".into(),
            ),
            Cause::OutOfBounds { variable, region, index, length, stride, is_store } => {
                let length = self.packed_length(region, variable).unwrap_or(length);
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
            Cause::InactiveLane { lane, size, why } => {
                let (lack, cure) = missing_lane(size, why);
                (
                    format!("{who} reads lane {lane} of its subgroup, {lack}"),
                    format!("each GPU may give another value there, and the simulator gives 0: {cure}"),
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
                    "{who} calls `{function}({})`, whose result is not defined: it needs {rule}",
                    floats(arguments, ", ")
                ),
                domain_advice(function).into(),
            ),
            Cause::Number(fault) => {
                let (deed, advice) = numbers::describe(fault);
                (format!("{who} {deed}"), advice)
            }
        }
    }
}

/// Whether the compiler made a variable, to hold the arrays and objects among which threads choose.
fn is_stand_in(variable: &str) -> bool {
    variable == REFERENCE_TABLE || variable.starts_with(POOL_PREFIX)
}

/// Why a lane gave no value, and the cure.
fn missing_lane(size: u32, why: MissingLane) -> (String, &'static str) {
    match why {
        MissingLane::OutsideSubgroup => (
            format!("which has lanes 0 to {}", size - 1),
            "let every thread make the call, then use the result only where that lane exists, by \
             `subgroup_invocation_id` and `subgroup_size`",
        ),
        MissingLane::OutsideWorkgroup => (
            format!("which has no thread, since the workgroup does not fill a subgroup of {size}"),
            "make the workgroup's size a multiple of the subgroup's, or use the result only where that lane has \
             a thread",
        ),
        MissingLane::Idle => (
            "whose thread does not make this call".into(),
            "make the call outside the branch and before any `return`, where every thread takes part",
        ),
    }
}

/// One that would take a line of zeros has an exponent.
pub(crate) fn float(number: f64) -> String {
    let is_short = number == 0.0 || (1e-9..1e16).contains(&number.abs());
    if is_short { number.to_string() } else { format!("{number:e}") }
}

fn floats(numbers: &[f64], separator: &str) -> String {
    numbers.iter().copied().map(float).collect::<Vec<_>>().join(separator)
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
