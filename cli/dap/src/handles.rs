//! The numbers by which a client names the frames and the variables of one stop.

use crate::messages::Reply;

/// No number is given twice, so one from an earlier stop is refused, and never taken for another thing.
pub struct Handles<T> {
    expired: usize,
    current: Vec<T>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { expired: 0, current: Vec::new() }
    }
}

impl<T> Handles<T> {
    /// Never zero.
    pub fn add(&mut self, thing: T) -> u32 {
        self.current.push(thing);
        (self.expired + self.current.len()) as u32
    }

    pub fn get(&self, handle: u32, noun: &str) -> Reply<&T> {
        let index = (handle as usize).checked_sub(self.expired + 1);
        let found = index.and_then(|index| self.current.get(index));
        found.ok_or_else(|| format!("there is no {noun} {handle} at this stop").into())
    }

    pub fn expire(&mut self) {
        self.expired += self.current.len();
        self.current.clear();
    }
}
