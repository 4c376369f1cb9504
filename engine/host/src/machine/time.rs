//! The time that a script reads where it has no clock.
//!
//! It counts the host's steps and the threads that it launches. A kernel's own steps would differ between devices and
//! orders of threads, and Check would take a field that holds a time for the result of a race.

use warpscope_base::command::Command;
use warpscope_base::machine::Clock;

/// A step or a thread counts as a nanosecond.
const MILLISECONDS_A_TICK: f64 = 1e-6;

#[derive(Clone, Default)]
pub struct Time {
    /// What a clock last said. A replay that starts from a checkpoint of a timed run goes on from there.
    measured: f64,
    /// Since then.
    ticks: u64,
    /// The run's steps when the ticks were last brought up to date.
    counted_to: u64,
}

impl Time {
    /// The host goes on, after whatever the device has done.
    pub fn resume(&mut self, clock: &Clock) {
        self.counted_to = clock.steps;
    }

    /// The host yields, with these commands.
    pub fn suspend(&mut self, clock: &Clock, commands: &[Command]) {
        self.count_steps(clock);
        for command in commands {
            if let Command::Dispatch(dispatch) = command {
                self.ticks = self.ticks.saturating_add(dispatch.thread_count());
            }
        }
    }

    pub fn milliseconds(&mut self, clock: &Clock, measured: Option<f64>) -> f64 {
        self.count_steps(clock);
        if let Some(measured) = measured {
            self.measured = measured;
            self.ticks = 0;
        }
        self.measured + self.ticks as f64 * MILLISECONDS_A_TICK
    }

    fn count_steps(&mut self, clock: &Clock) {
        self.ticks = self.ticks.saturating_add(clock.steps - self.counted_to);
        self.counted_to = clock.steps;
    }
}
