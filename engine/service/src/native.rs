//! The platform of the command, the tests and the native benchmarks.

use std::rc::Rc;
use std::time::Instant;

use crate::{Platform, Service};

/// A clock, and a user who never stops anything.
struct NativePlatform {
    start: Instant,
}

impl Platform for NativePlatform {
    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64() * 1e3
    }
}

impl Service {
    pub fn native() -> Self {
        Self::new(Rc::new(NativePlatform { start: Instant::now() }))
    }
}
