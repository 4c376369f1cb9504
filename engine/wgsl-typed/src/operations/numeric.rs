//! Evaluates the numeric built-in functions. Each takes the steps that the simulator takes, so that a constant has the
//! value that the same expression has at run time.

use std::f64::consts::PI;

use warpscope_base::scalar::{self as single, double};

use super::arithmetic::{Arithmetic, Fault, wrapped};
use super::bits;
use super::fold::Value;
use crate::ir::{Builtin, Number, Scalar, Type};

/// The result's numbers in order. `None` if the function does not take such arguments.
pub(super) fn evaluate(
    builtin: Builtin,
    arguments: &[Value],
    result: &Type,
    arithmetic: &Arithmetic,
) -> Option<Vec<Number>> {
    let first = arguments.first()?;
    let is_true = |number: &Number| *number == Number::Bool(true);
    match builtin {
        Builtin::All => Some(vec![Number::Bool(first.numbers.iter().all(is_true))]),
        Builtin::Any => Some(vec![Number::Bool(first.numbers.iter().any(is_true))]),
        Builtin::Dot => Some(vec![arithmetic.dot(&first.numbers, &arguments.get(1)?.numbers)?]),
        Builtin::Transpose => Some(first.rows().concat()),
        Builtin::Bitcast => bits::bitcast(first, result.scalar()?, arithmetic),
        Builtin::Frexp | Builtin::Modf => Some(split(builtin, &first.floats())),
        _ => bits::packed(builtin, arguments, arithmetic)
            .or_else(|| geometric(builtin, arguments, arithmetic))
            .or_else(|| componentwise(builtin, arguments, arithmetic)),
    }
}

fn componentwise(builtin: Builtin, arguments: &[Value], arithmetic: &Arithmetic) -> Option<Vec<Number>> {
    let component = |index: usize| {
        let numbers: Vec<Number> = arguments.iter().map(|argument| argument.component(index)).collect();
        match numbers[..] {
            [if_false, if_true, Number::Bool(condition)] => Some(if condition { if_true } else { if_false }),
            [Number::Float(_), ..] => {
                let floats: Vec<f64> = numbers.iter().map(|number| number.to_f64()).collect();
                of_floats(builtin, &floats, arithmetic).map(Number::Float)
            }
            _ => {
                let integers: Vec<i128> = numbers.iter().filter_map(|number| number.integer()).collect();
                let exact = of_integers(builtin, &integers, arithmetic.scalar)?;
                Some(Number::Integer(wrapped(arithmetic.scalar, exact)))
            }
        }
    };
    (0..arguments.first()?.numbers.len()).map(component).collect()
}

fn of_integers(builtin: Builtin, arguments: &[i128], scalar: Scalar) -> Option<i128> {
    Some(match (builtin, arguments) {
        (Builtin::Abs, &[value]) => value.abs(),
        (Builtin::Sign, &[value]) => value.signum(),
        (Builtin::Min, &[left, right]) => left.min(right),
        (Builtin::Max, &[left, right]) => left.max(right),
        (Builtin::Clamp, &[value, low, high]) => value.max(low).min(high),
        _ => return bits::of_integers(builtin, arguments, scalar),
    })
}

fn of_floats(builtin: Builtin, arguments: &[f64], arithmetic: &Arithmetic) -> Option<f64> {
    let is_double = arithmetic.is_double();
    let result = match (builtin, arguments) {
        (Builtin::Min, &[left, right]) => double::min(left, right),
        (Builtin::Max, &[left, right]) => double::max(left, right),
        (Builtin::Clamp, &[value, low, high]) => double::clamp(value, low, high),
        (Builtin::Step, &[edge, value]) => double::step(edge, value),
        (Builtin::Atan2, &[y, x]) if is_double => double::atan2(y, x),
        (Builtin::Atan2, &[y, x]) => single::atan2(y as f32, x as f32).into(),
        (Builtin::Pow, &[base, exponent]) => power(base, exponent, arithmetic),
        (Builtin::Ldexp, &[value, exponent]) => libm::ldexp(value, exponent as i32),
        (Builtin::Fma, &[left, right, addend]) => arithmetic.multiply(left, right) + addend,
        (Builtin::Mix, &[from, to, share]) => {
            arithmetic.multiply(from, arithmetic.subtract(1.0, share)) + arithmetic.multiply(to, share)
        }
        (Builtin::Smoothstep, &[low, high, value]) => {
            let share = arithmetic.divide(arithmetic.subtract(value, low), arithmetic.subtract(high, low));
            let share = double::clamp(share, 0.0, 1.0);
            arithmetic.multiply(share, share) * arithmetic.subtract(3.0, 2.0 * share)
        }
        (_, &[value]) => of_one_float(builtin, value, arithmetic)?,
        _ => return None,
    };
    Some(arithmetic.rounded(result))
}

fn of_one_float(builtin: Builtin, value: f64, arithmetic: &Arithmetic) -> Option<f64> {
    let by_width = |of_single: fn(f32) -> f32, of_double: fn(f64) -> f64| {
        if arithmetic.is_double() { of_double(value) } else { of_single(value as f32).into() }
    };
    let is_pole = match builtin {
        Builtin::Log | Builtin::Log2 => value == 0.0,
        Builtin::Atanh => value.abs() == 1.0,
        _ => false,
    };
    if is_pole {
        arithmetic.note(Fault::Undefined);
    }
    Some(match builtin {
        Builtin::Abs => value.abs(),
        Builtin::Ceil => value.ceil(),
        Builtin::Floor => value.floor(),
        Builtin::Trunc => value.trunc(),
        Builtin::Round => double::round(value),
        Builtin::Fract => double::fract(value),
        Builtin::Sign => double::sign(value),
        Builtin::Saturate => double::clamp(value, 0.0, 1.0),
        Builtin::Sqrt => value.sqrt(),
        Builtin::InverseSqrt => arithmetic.divide(1.0, arithmetic.rounded(value.sqrt())),
        Builtin::Degrees => value * arithmetic.rounded(180.0 / PI),
        Builtin::Radians => value * arithmetic.rounded(PI / 180.0),
        Builtin::QuantizeToF16 => arithmetic.rounded_to(Scalar::F16, value),
        Builtin::Acos => by_width(single::acos, double::acos),
        // `libm` gives numbers for some large negative ones.
        Builtin::Acosh if value < 1.0 => f64::NAN,
        Builtin::Acosh => by_width(single::acosh, double::acosh),
        Builtin::Asin => by_width(single::asin, double::asin),
        Builtin::Asinh => by_width(single::asinh, double::asinh),
        Builtin::Atan => by_width(single::atan, double::atan),
        Builtin::Atanh => by_width(single::atanh, double::atanh),
        Builtin::Cos => by_width(single::cos, double::cos),
        Builtin::Cosh => by_width(single::cosh, double::cosh),
        Builtin::Exp => by_width(single::exp, double::exp),
        Builtin::Exp2 => by_width(single::exp2, double::exp2),
        Builtin::Log => by_width(single::log, double::log),
        Builtin::Log2 => by_width(single::log2, double::log2),
        Builtin::Sin => by_width(single::sin, double::sin),
        Builtin::Sinh => by_width(single::sinh, double::sinh),
        Builtin::Tan => by_width(single::tan, double::tan),
        Builtin::Tanh => by_width(single::tanh, double::tanh),
        _ => return None,
    })
}

/// Outside its domain, it has the value that native wgpu's constants have.
fn power(base: f64, exponent: f64, arithmetic: &Arithmetic) -> f64 {
    let is_outside = base < 0.0 || (base == 0.0 && exponent <= 0.0);
    if is_outside {
        arithmetic.note(Fault::Undefined);
    }
    if is_outside || arithmetic.is_double() {
        double::pow(base, exponent)
    } else {
        single::pow(base as f32, exponent as f32).into()
    }
}

/// All the fractions, and then all the exponents or whole parts.
fn split(builtin: Builtin, values: &[f64]) -> Vec<Number> {
    let parts = values.iter().map(|&value| {
        if builtin == Builtin::Frexp {
            let (fraction, exponent) = libm::frexp(value);
            (Number::Float(fraction), Number::Integer(exponent.into()))
        } else {
            (Number::Float(value - value.trunc()), Number::Float(value.trunc()))
        }
    });
    let (fractions, others): (Vec<Number>, Vec<Number>) = parts.unzip();
    [fractions, others].concat()
}

fn geometric(builtin: Builtin, arguments: &[Value], arithmetic: &Arithmetic) -> Option<Vec<Number>> {
    let vectors: Vec<Vec<f64>> = arguments.iter().map(Value::floats).collect();
    let geometry = Geometry(arithmetic);
    let floats = match (builtin, &vectors[..]) {
        (Builtin::Length, [vector]) => vec![geometry.length(vector)],
        (Builtin::Distance, [from, to]) => vec![geometry.length(&geometry.difference(from, to))],
        (Builtin::Normalize, [vector]) => {
            let length = geometry.length(vector);
            vector.iter().map(|component| arithmetic.divide(*component, length)).collect()
        }
        (Builtin::Cross, [left, right]) => geometry.cross(left, right),
        (Builtin::FaceForward, [normal, incident, reference]) => {
            geometry.scaled(normal, if geometry.dot(incident, reference) < 0.0 { 1.0 } else { -1.0 })
        }
        (Builtin::Reflect, [incident, normal]) => {
            let depth = arithmetic.multiply(2.0, geometry.dot(normal, incident));
            geometry.difference(incident, &geometry.scaled(normal, depth))
        }
        (Builtin::Refract, [incident, normal, ratio]) => geometry.refract(incident, normal, *ratio.first()?),
        (Builtin::Determinant, [matrix]) => {
            vec![
                geometry.determinant(&matrix.chunks(matrix.len().isqrt()).map(Vec::from).collect::<Vec<_>>()),
            ]
        }
        _ => return None,
    };
    Some(floats.into_iter().map(Number::Float).collect())
}

struct Geometry<'a>(&'a Arithmetic);

impl Geometry<'_> {
    fn dot(&self, left: &[f64], right: &[f64]) -> f64 {
        let products = left.iter().zip(right).map(|(left, right)| self.0.multiply(*left, *right));
        products.fold(-0.0, |sum, product| self.0.add(sum, product))
    }

    fn difference(&self, left: &[f64], right: &[f64]) -> Vec<f64> {
        left.iter().zip(right).map(|(left, right)| self.0.subtract(*left, *right)).collect()
    }

    fn scaled(&self, vector: &[f64], factor: f64) -> Vec<f64> {
        vector.iter().map(|component| self.0.multiply(*component, factor)).collect()
    }

    fn length(&self, vector: &[f64]) -> f64 {
        if let [only] = vector { only.abs() } else { self.0.rounded(self.dot(vector, vector).sqrt()) }
    }

    fn cross(&self, left: &[f64], right: &[f64]) -> Vec<f64> {
        let product = |first: usize, second: usize| self.0.multiply(left[first], right[second]);
        [(1, 2), (2, 0), (0, 1)]
            .map(|(first, second)| self.0.subtract(product(first, second), product(second, first)))
            .into()
    }

    fn refract(&self, incident: &[f64], normal: &[f64], ratio: f64) -> Vec<f64> {
        let arithmetic = self.0;
        let cosine = self.dot(normal, incident);
        let sine_squared = arithmetic.subtract(1.0, arithmetic.multiply(cosine, cosine));
        let bent =
            arithmetic.subtract(1.0, arithmetic.multiply(arithmetic.multiply(ratio, ratio), sine_squared));
        if bent < 0.0 {
            return vec![0.0; incident.len()];
        }
        let depth = arithmetic.add(arithmetic.multiply(ratio, cosine), arithmetic.rounded(bent.sqrt()));
        self.difference(&self.scaled(incident, ratio), &self.scaled(normal, depth))
    }

    /// Expands along the first row.
    fn determinant(&self, columns: &[Vec<f64>]) -> f64 {
        if let [only] = columns {
            return only[0];
        }
        let mut sum = -0.0;
        for (index, column) in columns.iter().enumerate() {
            let mut minor: Vec<Vec<f64>> = columns.iter().map(|column| column[1..].to_vec()).collect();
            minor.remove(index);
            let term = self.0.multiply(column[0], self.determinant(&minor));
            sum = self.0.add(sum, if index % 2 == 0 { term } else { -term });
        }
        sum
    }
}
