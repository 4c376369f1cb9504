//! What a run left, and where two runs disagree.

// TRANSITIONAL
pub use warpscope_base::difference::Difference;
use warpscope_base::layout::Scalar;
use warpscope_base::machine::{HOST, Machine, Region, RegionInfo, Variable};
use warpscope_base::value::Value;

use crate::element;

/// Floats this close, relative to the larger of them and 1, differ only by rounding.
pub const ROUNDING: f64 = 1e-4;

pub fn is_close(a: f64, b: f64, tolerance: f64) -> bool {
    a == b
        || (a.is_nan() && b.is_nan())
        || (a - b).abs() <= tolerance * a.abs().max(b.abs()).clamp(1.0, f64::from(f32::MAX))
}

/// How far apart two floats of a type may be, for a tolerance that is meant for `f32`.
fn allowance(scalar: Scalar, tolerance: f64) -> f64 {
    match scalar {
        Scalar::F32 => tolerance,
        Scalar::F16 => tolerance * 50.0,
        _ => 0.0,
    }
}

/// Compares two contents of a region. Padding does not count, nor do floats within `tolerance`.
pub fn difference(info: &RegionInfo, a: &[u32], b: &[u32], tolerance: f64) -> Option<Difference> {
    let mut found: Option<Difference> = None;
    let size = 1 << element::cell_shift(info);
    let words = a.iter().zip(b).enumerate().filter(|(_, (a, b))| a != b);
    let starts = words.flat_map(|(index, _)| (index as u32 * 4..index as u32 * 4 + 4).step_by(size as usize));
    let mut last = None;
    for address in starts.map(|address| address - address % size) {
        if last.replace(address) == Some(address) {
            continue;
        }
        let (scalar, pair, step) = match info.texture {
            Some(texture) => {
                let format = texture.format;
                // A channel of eight bits may round either way.
                let step = if tolerance > 0.0 && format.bytes() / format.channels() < 4 {
                    1.01 / 127.0
                } else {
                    0.0
                };
                (
                    format.scalar(),
                    [a, b].map(|words| format.load(words, address)[..format.channels() as usize].to_vec()),
                    step,
                )
            }
            None => match info.ty.locate(address, 1).2.as_scalar() {
                Some(scalar) if address % scalar.size() == 0 => {
                    (scalar, [a, b].map(|words| vec![scalar.load(words, address)]), 0.0)
                }
                _ => continue,
            },
        };
        let within = |tolerance: f64| {
            let close = |(&a, &b): (&u32, &u32)| {
                is_close(scalar.number(a), scalar.number(b), allowance(scalar, tolerance))
            };
            pair[0].iter().zip(&pair[1]).all(close)
        };
        if within(tolerance.max(step)) {
            continue;
        }
        let found = found.get_or_insert_with(|| Difference {
            variable: element::variable(info, address),
            element: element::name(info, address, 1),
            address,
            values: pair.each_ref().map(|parts| {
                let text = parts.iter().map(|&bits| scalar.text(bits)).collect::<Vec<_>>().join(", ");
                if parts.len() > 1 { format!("({text})") } else { text }
            }),
            count: 0,
            is_rounding: true,
            is_permutation: false,
        });
        found.count += 1;
        found.is_rounding &= within(ROUNDING);
    }
    let scrambled_sum = |words: &[u32]| {
        let scramble =
            |word: u32| (u64::from(word) ^ 0x5bd1_e995).wrapping_pow(3).rotate_left(29).wrapping_pow(2);
        words.iter().fold(0u64, |sum, &word| sum.wrapping_add(scramble(word)))
    };
    found.map(|found| Difference { is_permutation: scrambled_sum(a) == scrambled_sum(b), ..found })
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
            |it: &RegionInfo| matches!(it.region, Region::Buffer(_)) && written.contains(&it.region);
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

    /// The weightiest way in which another run of the same program ended differently.
    pub fn difference(&self, other: &Self, tolerance: f64) -> Option<Difference> {
        let buffers = self.buffers.iter().filter_map(|(info, words)| {
            let (_, others) = other.buffers.iter().find(|(it, _)| it.region == info.region)?;
            difference(info, words, others, tolerance)
        });
        let weightiest = buffers.min_by_key(|it| (it.is_rounding, it.is_permutation));
        let field = || {
            self.fields
                .iter()
                .zip(&other.fields)
                .find_map(|(a, b)| field_difference(&a.name, &a.value, &b.value, tolerance))
        };
        // Printed floats cannot be compared within a tolerance.
        let line = || {
            let (a, b) =
                self.log.iter().zip(&other.log).find(|(a, b)| a != b).filter(|_| tolerance == 0.0)?;
            Some(plain_difference("the log", [format!("\"{a}\""), format!("\"{b}\"")], false))
        };
        weightiest.or_else(field).or_else(line)
    }
}

fn field_difference(name: &str, a: &Value, b: &Value, tolerance: f64) -> Option<Difference> {
    let within = |tolerance| match (a, b) {
        (Value::Scalar(scalar, a), Value::Scalar(_, b)) => {
            is_close(scalar.number(*a), scalar.number(*b), allowance(*scalar, tolerance))
        }
        (Value::Number { number: a, .. }, Value::Number { number: b, .. }) => is_close(*a, *b, tolerance),
        _ => a == b,
    };
    match (a, b) {
        (Value::Composite { parts: a, .. }, Value::Composite { parts: b, .. }) => a
            .iter()
            .zip(b)
            .find_map(|((part, a), (_, b))| field_difference(&format!("{name}{part}"), a, b, tolerance)),
        _ => (!within(tolerance))
            .then(|| plain_difference(name, [a.to_string(), b.to_string()], within(ROUNDING))),
    }
}

fn plain_difference(name: &str, values: [String; 2], is_rounding: bool) -> Difference {
    let (variable, element) = (name.into(), name.into());
    Difference { variable, element, address: 0, values, count: 1, is_rounding, is_permutation: false }
}
