//! What a run left, and where two runs disagree.

use warpscope_base::difference::Difference;
use warpscope_base::layout::Scalar;
use warpscope_base::machine::{HOST, Machine, Region, RegionInfo, Variable};
use warpscope_base::value::Value;
use warpscope_base::words::joined;

use crate::element;

/// Floats this close, relative to the larger of them and 1, differ only by rounding.
pub const ROUNDING: f64 = 1e-4;

/// Relative to the larger of the two and 1. Two NaNs are close, and an infinity is close to nothing but itself.
pub fn is_close(a: f64, b: f64, tolerance: f64) -> bool {
    a == b
        || (a.is_nan() && b.is_nan())
        || (a - b).abs() <= tolerance * a.abs().max(b.abs()).clamp(1.0, f64::from(f32::MAX))
}

/// How far apart two floats of a type may be, for a tolerance that is meant for `f32`.
fn allowance(scalar: Scalar, tolerance: f64) -> f64 {
    match scalar {
        Scalar::F32 | Scalar::F64 => tolerance,
        Scalar::F16 => tolerance * 50.0,
        _ => 0.0,
    }
}

/// Integers are close only if they are equal, which their nearest floats cannot tell.
fn are_close(scalar: Scalar, a: u64, b: u64, tolerance: f64) -> bool {
    if scalar.is_integer() {
        return a == b;
    }
    is_close(scalar.number(a), scalar.number(b), allowance(scalar, tolerance))
}

/// One scalar or texel, as two runs left it.
struct CellPair {
    scalar: Scalar,
    /// Each run's bits of the scalar, or of the texel's channels.
    values: [Vec<u64>; 2],
    /// It is a texel whose channels have fewer than 32 bits.
    is_coarse: bool,
}

impl CellPair {
    /// `None` for padding.
    fn at(info: &RegionInfo, contents: [&[u32]; 2], address: u32) -> Option<Self> {
        if let Some(texture) = info.texture {
            let format = texture.format;
            let channels = |words| format.load(words, address)[..format.channels() as usize].to_vec();
            let is_coarse = format.bytes() / format.channels() < 4;
            return Some(Self { scalar: format.scalar(), values: contents.map(channels), is_coarse });
        }
        let scalar = info.ty.part_at(address, 1).ty.as_scalar()?;
        if !address.is_multiple_of(scalar.size()) {
            return None;
        }
        Some(Self {
            scalar,
            values: contents.map(|words| vec![scalar.load(words, address)]),
            is_coarse: false,
        })
    }

    fn is_within(&self, tolerance: f64) -> bool {
        let Self { scalar, values: [first, second], .. } = self;
        first.iter().zip(second).all(|(&a, &b)| are_close(*scalar, a, b, tolerance))
    }

    fn agrees(&self, tolerance: f64) -> bool {
        // A channel of eight bits may round either way.
        let step = if tolerance > 0.0 && self.is_coarse { 1.01 / 127.0 } else { 0.0 };
        self.is_within(tolerance.max(step))
    }

    fn texts(&self) -> [String; 2] {
        self.values.each_ref().map(|parts| {
            let numbers: Vec<_> = parts.iter().map(|&bits| self.scalar.text(bits)).collect();
            let text = joined(&numbers, ", ");
            if parts.len() > 1 { format!("({text})") } else { text }
        })
    }
}

/// The address of each cell of `size` bytes that shares a byte with a word that differs, once and in order.
fn changed_cells(a: &[u32], b: &[u32], size: u32) -> impl Iterator<Item = u32> {
    let changed_words =
        (0u32..).zip(a.iter().zip(b)).filter(|(_, (a, b))| a != b).map(|(index, _)| index * 4);
    let cells = changed_words
        .flat_map(move |word| (word..word + 4).step_by(size as usize))
        .map(move |address| address - address % size);
    // A texel of several words would come once for each.
    let mut last = None;
    cells.filter(move |&cell| last.replace(cell) != Some(cell))
}

/// A scalar of 64 bits takes two cells.
fn start_of_scalar(info: &RegionInfo, cell: u32) -> u32 {
    let part = info.ty.part_at(cell, 1);
    let is_wide = info.texture.is_none() && part.ty.as_scalar().is_some_and(Scalar::is_wide);
    if is_wide { part.offset } else { cell }
}

/// Equal for the same words in any order, and otherwise almost never.
fn unordered_hash(words: &[u32]) -> u64 {
    let scramble =
        |word: u32| (u64::from(word) ^ 0x5bd1_e995).wrapping_pow(3).rotate_left(29).wrapping_pow(2);
    words.iter().fold(0, |sum, &word| sum.wrapping_add(scramble(word)))
}

/// Compares two contents of a region. Padding does not count, nor do floats within `tolerance`.
pub fn difference(info: &RegionInfo, a: &[u32], b: &[u32], tolerance: f64) -> Option<Difference> {
    let mut found: Option<Difference> = None;
    let mut last_address = None;
    for cell in changed_cells(a, b, 1 << element::cell_shift(info)) {
        let address = start_of_scalar(info, cell);
        if last_address.replace(address) == Some(address) {
            continue;
        }
        let Some(pair) = CellPair::at(info, [a, b], address) else { continue };
        if pair.agrees(tolerance) {
            continue;
        }
        let found = found.get_or_insert_with(|| Difference {
            variable: element::variable(info, address),
            element: element::name(info, address, 1),
            address,
            values: pair.texts(),
            count: 0,
            is_rounding: true,
            is_permutation: unordered_hash(a) == unordered_hash(b),
        });
        found.count += 1;
        found.is_rounding &= pair.is_within(ROUNDING);
    }
    found
}

/// The buffers that kernels wrote, and a script's fields and log.
pub struct Outcome {
    buffers: Vec<(RegionInfo, Vec<u32>)>,
    fields: Vec<Variable>,
    /// Sorted, since threads print in any order.
    log: Vec<String>,
}

impl Outcome {
    pub fn of(machine: &dyn Machine, written: &[Region]) -> Self {
        let is_result =
            |info: &RegionInfo| matches!(info.region, Region::Buffer(_)) && written.contains(&info.region);
        let contents = |info: RegionInfo| machine.read(info.region, 0).map(|words| (info, words.to_vec()));
        let mut log = machine.log().to_vec();
        log.sort();
        Self {
            buffers: machine.regions().into_iter().filter(is_result).filter_map(contents).collect(),
            fields: machine.globals(HOST),
            log,
        }
    }

    /// With these buffers and fields alone.
    pub fn only(mut self, names: &[String]) -> Self {
        self.buffers.retain(|(info, _)| names.contains(&info.name));
        self.fields.retain(|field| names.contains(&field.name));
        Self { log: Vec::new(), ..self }
    }

    /// The weightiest way in which another run of the same program ended differently. Of the buffers, only those in
    /// `regions` count.
    pub fn difference(&self, other: &Self, regions: &[Region], tolerance: f64) -> Option<Difference> {
        self.buffer_difference(other, regions, tolerance)
            .or_else(|| self.field_difference(other, tolerance))
            .or_else(|| self.log_difference(other, tolerance))
    }

    fn buffer_difference(&self, other: &Self, regions: &[Region], tolerance: f64) -> Option<Difference> {
        let compared = self.buffers.iter().filter(|(info, _)| regions.contains(&info.region));
        let differences = compared.filter_map(|(info, words)| {
            let (_, other_words) = other.buffers.iter().find(|(theirs, _)| theirs.region == info.region)?;
            difference(info, words, other_words, tolerance)
        });
        differences.min_by_key(|difference| (difference.is_rounding, difference.is_permutation))
    }

    fn field_difference(&self, other: &Self, tolerance: f64) -> Option<Difference> {
        let mut pairs = self.fields.iter().zip(&other.fields);
        pairs.find_map(|(own, theirs)| value_difference(&own.name, &own.value, &theirs.value, tolerance))
    }

    fn log_difference(&self, other: &Self, tolerance: f64) -> Option<Difference> {
        // Printed floats cannot be compared within a tolerance.
        if tolerance != 0.0 {
            return None;
        }
        let (own, theirs) = self.log.iter().zip(&other.log).find(|(own, theirs)| own != theirs)?;
        Some(plain_difference("the log", [format!("\"{own}\""), format!("\"{theirs}\"")], false))
    }
}

fn value_difference(name: &str, a: &Value, b: &Value, tolerance: f64) -> Option<Difference> {
    if let (Value::Composite { parts: a, .. }, Value::Composite { parts: b, .. }) = (a, b) {
        let mut pairs = a.iter().zip(b);
        return pairs
            .find_map(|((part, a), (_, b))| value_difference(&format!("{name}{part}"), a, b, tolerance));
    }
    let are_within = |tolerance| match (a, b) {
        (Value::Scalar(scalar, a), Value::Scalar(_, b)) => are_close(*scalar, *a, *b, tolerance),
        (Value::Number { number: a, .. }, Value::Number { number: b, .. }) => is_close(*a, *b, tolerance),
        _ => a == b,
    };
    if are_within(tolerance) {
        return None;
    }
    Some(plain_difference(name, [a.to_string(), b.to_string()], are_within(ROUNDING)))
}

fn plain_difference(name: &str, values: [String; 2], is_rounding: bool) -> Difference {
    Difference {
        variable: name.into(),
        element: name.into(),
        address: 0,
        values,
        count: 1,
        is_rounding,
        is_permutation: false,
    }
}
