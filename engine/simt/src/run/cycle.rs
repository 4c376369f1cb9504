//! Notices that a loop which polls storage has come round to the same state, and has read the same on the way.
//!
//! The state is only what steers the loop's exit. So a count of spins ends a bounded wait's likeness to itself, and
//! one that is merely kept does not. A loop may take several iterations to come round, as when it polls flags in turn.

/// How often a loop must come round before it counts as fruitless.
const LEAST_RETURNS: u32 = 3;
/// In iterations.
const LONGEST_PERIOD: u32 = 64;

#[derive(Clone, Default)]
pub struct Cycle {
    /// A hash of what this iteration has read, and at its end of the state too.
    hash: u64,
    /// The hash of an earlier iteration, and the position at which that ended.
    landmark: u64,
    landmark_position: u64,
    /// Iterations since it last came to the landmark, and how many it may take before it gets a new one.
    age: u32,
    most_age: u32,
    returns: u32,
    /// The last statement in which it read an atomic in storage.
    pub poll: Option<u32>,
}

impl Cycle {
    #[inline]
    pub fn add(&mut self, word: u32) {
        self.hash = (self.hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 1;
    }

    /// By Brent's method.
    pub fn end_iteration(&mut self, position: u64) {
        let hash = std::mem::take(&mut self.hash);
        if hash == self.landmark {
            self.age = 0;
            self.returns = self.returns.saturating_add(1);
        } else if self.age < self.most_age {
            self.age += 1;
        } else {
            self.landmark = hash;
            self.landmark_position = position;
            self.age = 0;
            self.most_age = (self.most_age * 2 + 1).min(LONGEST_PERIOD);
            self.returns = 0;
        }
    }

    pub fn is_fruitless(&self) -> bool {
        self.age == 0 && self.returns >= LEAST_RETURNS
    }

    pub fn recount(&mut self) {
        self.returns = 0;
    }

    /// The position from which it has gone round alike. It tells this run of the loop from any other, too.
    pub fn since(&self) -> u64 {
        self.landmark_position
    }
}
