//! Maps a number to a position on its slider. Positions go in even steps, whatever the numbers do.

use warpscope_protocol::panel::NumberStyle;

use warpscope_data::number::significant;

/// The positions of a logarithmic slider.
const LOG_STEPS: f64 = 200.0;
/// A slider over fractions has at least this many steps.
const FEWEST_STEPS: f64 = 80.0;
/// A range wider than this is the type's own, and says nothing about a useful step.
const UNBOUNDED: f64 = 1e30;

pub struct SliderScale<'a>(pub &'a NumberStyle);

impl SliderScale<'_> {
    pub fn position(&self, number: f64) -> f64 {
        let Self(style) = self;
        let [low, high] = style.limits;
        if style.pow2 {
            let least = if style.is_whole { 1.0 } else { 1e-9 };
            number.max(least).log2()
        } else if style.log {
            (number / low).ln() / (high / low).ln() * LOG_STEPS
        } else {
            number
        }
    }

    /// The first and the last position.
    pub fn ends(&self) -> [f64; 2] {
        let Self(style) = self;
        let [first, last] = style.limits.map(|limit| self.position(limit));
        if style.pow2 { [first.ceil(), last.floor()] } else { [first, last] }
    }

    /// From one position to the next.
    pub fn step(&self) -> f64 {
        let Self(style) = self;
        let [low, high] = style.limits;
        if style.pow2 || style.log {
            1.0
        } else if let Some(step) = style.step {
            step
        } else if !style.is_whole && high - low < UNBOUNDED {
            let exponent = ((high - low) / FEWEST_STEPS).log10().floor();
            significant(10f64.powf(exponent), 1)
        } else {
            1.0
        }
    }

    pub fn number(&self, position: f64) -> f64 {
        let Self(style) = self;
        if style.pow2 {
            let [first, last] = self.ends();
            return position.clamp(first, last).exp2();
        }

        let [low, high] = style.limits;
        let number = if style.log {
            significant(low * (high / low).powf(position / LOG_STEPS), 3)
        } else {
            // Adding steps of 0.1 leaves noise in the last digits.
            significant(position, 12)
        };
        let number = if style.is_whole { number.round() } else { number };
        number.max(low).min(high)
    }

    /// The next number up (1) or down (-1). Several positions of a logarithmic scale may round to one number.
    pub fn next_number(&self, number: f64, direction: f64) -> f64 {
        let after =
            |steps: u32| self.number(self.position(number) + direction * self.step() * f64::from(steps));
        (1..=LOG_STEPS as u32).map(after).find(|next| *next != number).unwrap_or(number)
    }
}
