//! The examples that solve something, each against a result that was found another way, on both devices.

#[path = "../../service/tests/support/mod.rs"]
mod support;

use std::f64::consts::{PI, TAU};

use serde_json::{Value as Json, json};
use warpscope_gallery::Example;
use warpscope_protocol::run::{Device, RunReport};

use crate::support::{DEVICES, act, floats, frames, run, value};

fn start(name: &str, settings: Json, device: Device) -> RunReport {
    let launch = json!({ "set": settings }).to_string();
    run(&Example::named(name).unwrap().project().with_launch(&launch), device)
}

fn number(report: &RunReport, name: &str) -> f64 {
    value(report, name).as_f64().unwrap()
}

fn pairs(name: &str) -> Vec<(f64, f64)> {
    floats(name).chunks(2).map(|pair| (pair[0].into(), pair[1].into())).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64, place: impl std::fmt::Debug) {
    assert!((actual - expected).abs() <= tolerance, "{place:?}: {actual} is not {expected} ± {tolerance}");
}

/// Taylor and Green's vortices solve the Navier-Stokes equations exactly, and so they do when carried along.
#[test]
fn the_fluid_s_vortices_drift_and_fade_as_they_must() {
    let (side, reynolds) = (16, 60.0);
    for device in DEVICES {
        start(
            "fluid.cs",
            json!({"kind": "Vortices", "side": side, "reynolds": reynolds, "steps": 100}),
            device,
        );
        let time = number(&act(frames(1)), "elapsed");

        let middle = 0.5 + 0.5 / f64::from(side);
        let strength = 0.5 * (-2.0 * TAU * TAU * time / reynolds).exp();
        for (y, speed) in pairs("profile") {
            let expected = 0.5 + strength * (TAU * (middle - 0.5 * time)).sin() * (TAU * y).cos();
            assert_near(speed, expected, 0.015, (device, y));
        }
    }
}

/// Couette flow from rest, as a Fourier series.
#[test]
fn the_fluid_s_lid_drags_a_channel_up_to_speed() {
    let (side, reynolds) = (16, 10.0);
    for device in DEVICES {
        start(
            "fluid.cs",
            json!({"kind": "Channel", "side": side, "reynolds": reynolds, "steps": 80}),
            device,
        );
        let time = number(&act(frames(1)), "elapsed");

        let wall = 1.0 / f64::from(side);
        let gap = 1.0 - 2.0 * wall;
        for &(y, speed) in &pairs("profile")[1..side as usize - 1] {
            let depth = (y - wall) / gap;
            let wave = |turn: f64| {
                2.0 / turn * (turn * depth).sin() * (-(turn / gap).powi(2) * time / reynolds).exp()
            };
            let lag: f64 = (1..20).map(|order| wave(PI * f64::from(order))).sum();
            assert_near(speed, 1.0 - depth - lag, 0.005, (device, y));
        }
    }
}

/// Kirsch's stresses beside a round hole in an endless plate, and Inglis's at the tip of an ellipse.
#[test]
fn the_plate_has_the_stresses_of_the_theory_of_elasticity() {
    for device in DEVICES {
        let report = start("finite-elements.cs", json!({"aspect": 1, "tension": 100}), device);
        assert_near(number(&report, "peak"), 300.0, 3.0, device);

        // On this line a node has elements on one side only, so their mean is less accurate.
        let profile = pairs("profile");
        assert!(profile.len() > 10);
        for (x, stress) in profile {
            let expected = 100.0 * (1.0 + 0.5 / x.powi(2) + 1.5 / x.powi(4));
            assert_near(stress, expected, 0.06 * expected, (device, x));
        }

        let report = start("finite-elements.cs", json!({"aspect": 2, "tension": 50, "poisson": 0.1}), device);
        let expected = 50.0 * (1.0 + 2.0 * 2.0);
        assert_near(number(&report, "peak"), expected, 0.04 * expected, device);
    }
}

/// The example's network in `f64`, with its gradient from differences instead of backpropagation.
struct Network {
    /// The inputs and outputs of each layer.
    shapes: Vec<(usize, usize)>,
    points: Vec<(f64, f64)>,
}

impl Network {
    fn loss(&self, weights: &[f64]) -> f64 {
        let mut total = 0.0;
        for (sample, &(x, y)) in self.points.iter().enumerate() {
            let mut signal = vec![x, y];
            let mut rest = weights;
            for &(inputs, outputs) in &self.shapes {
                // The input of the biases.
                signal.push(1.0);
                let weighted =
                    |output: usize| (0..=inputs).map(|i| signal[i] * rest[i * outputs + output]).sum();
                signal = (0..outputs).map(weighted).map(f64::tanh).collect();
                rest = &rest[(inputs + 1) * outputs..];
            }
            let label = if sample % 2 == 0 { 1.0 } else { -1.0 };
            total += (signal[0] - label).powi(2);
        }
        total / self.points.len() as f64
    }

    fn slope(&self, weights: &[f64], index: usize) -> f64 {
        const NUDGE: f64 = 1e-7;
        let mut nudged = weights.to_vec();
        nudged[index] += NUDGE;
        (self.loss(&nudged) - self.loss(weights)) / NUDGE
    }

    /// The loss after so many steps of Adam.
    fn train(&self, mut weights: Vec<f64>, rate: f64, steps: i32) -> f64 {
        let mut moments = vec![(0.0, 0.0); weights.len()];
        for step in 1..=steps {
            let slopes: Vec<f64> = (0..weights.len()).map(|index| self.slope(&weights, index)).collect();
            for ((weight, (mean, square)), slope) in weights.iter_mut().zip(&mut moments).zip(slopes) {
                *mean = 0.9 * *mean + 0.1 * slope;
                *square = 0.99 * *square + 0.01 * slope * slope;
                let spread = f64::sqrt(*square / (1.0 - 0.99_f64.powi(step)));
                *weight -= rate * *mean / (1.0 - 0.9_f64.powi(step)) / spread;
            }
        }
        self.loss(&weights)
    }
}

/// The numbers of every field named `weights`, in order.
fn weights_in(value: &Json, is_within: bool) -> Vec<f64> {
    match value {
        Json::Array(items) => items.iter().flat_map(|item| weights_in(item, is_within)).collect(),
        Json::Object(fields) => {
            fields.iter().flat_map(|(name, field)| weights_in(field, name == "weights")).collect()
        }
        _ => value.as_f64().filter(|_| is_within).into_iter().collect(),
    }
}

#[test]
fn the_network_learns_as_one_without_backpropagation_does() {
    for device in DEVICES {
        let report =
            start("neural-network.cs", json!({"width": 3, "depth": 2, "rate": 0.1, "steps": 7}), device);
        let weights = weights_in(&value(&report, "layers"), false);
        let network = Network { shapes: vec![(2, 3), (3, 3), (3, 1)], points: pairs("points") };
        assert_near(number(&report, "loss"), network.loss(&weights), 1e-4, device);

        // The loss that a frame shows is the one that its last step set out from.
        assert_near(number(&act(frames(1)), "loss"), network.train(weights, 0.1, 6), 1e-4, device);
    }
}

#[test]
fn the_network_tells_the_spirals_apart_in_the_end() {
    start("neural-network.cs", json!({"steps": 50}), Device::Gpu);
    assert_near(number(&act(frames(4)), "loss"), 0.0, 0.05, "after 200 steps");
}
