//! The order in which a launch runs its groups.

use warpscope_base::machine::Order;

/// An order of `count` groups that takes no memory: the n-th is `(n * factor + offset) % count`.
#[derive(Clone, Copy, Debug)]
pub struct GroupOrder {
    pub count: u64,
    factor: u64,
    /// Of the factor, modulo the count. That there is one makes the order a permutation.
    inverse: u64,
    offset: u64,
}

impl GroupOrder {
    pub fn new(count: u64, order: Order) -> Self {
        let last = count.saturating_sub(1);
        let (factor, inverse, offset) = match order {
            // The reverse order, since `last` is -1 modulo the count.
            Order::Shuffled { seed: 0, .. } => (last, last, last),
            Order::Shuffled { seed, .. } if count > 1 => {
                let mut random = fastrand::Rng::with_seed(seed);
                loop {
                    let factor = random.u64(1..count);
                    if let Some(inverse) = inverse_modulo(factor, count) {
                        break (factor, inverse, random.u64(..count));
                    }
                }
            }
            _ => (1, 1, 0),
        };
        Self { count, factor, inverse, offset }
    }

    fn product(&self, a: u64, b: u64) -> u64 {
        // The plain order is spared a 128-bit division.
        if b == 1 { a } else { (u128::from(a) * u128::from(b) % u128::from(self.count)) as u64 }
    }

    pub fn group(&self, rank: u64) -> u64 {
        (self.product(rank, self.factor) + self.offset) % self.count
    }

    /// When a group's turn comes, if ever.
    pub fn rank(&self, group: u64) -> Option<u64> {
        if group >= self.count {
            return None;
        }
        Some(self.product((group + self.count - self.offset) % self.count, self.inverse))
    }
}

/// By the extended Euclidean algorithm. Each remainder is its coefficient times the value, modulo the modulus.
fn inverse_modulo(value: u64, modulus: u64) -> Option<u64> {
    let (mut remainder, mut next_remainder) = (i128::from(modulus), i128::from(value));
    let (mut coefficient, mut next_coefficient) = (0, 1);
    while next_remainder != 0 {
        let quotient = remainder / next_remainder;
        (remainder, next_remainder) = (next_remainder, remainder - quotient * next_remainder);
        (coefficient, next_coefficient) = (next_coefficient, coefficient - quotient * next_coefficient);
    }
    (remainder == 1).then(|| i128::rem_euclid(coefficient, modulus.into()) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_runs_each_group_once_and_knows_when() {
        for (count, seed) in (1..40).flat_map(|count| (0..5).map(move |seed| (count, seed))) {
            let order = GroupOrder::new(count, Order::Shuffled { lanes: 1, seed });
            assert!((0..count).all(|rank| order.rank(order.group(rank)) == Some(rank)), "{order:?}");
        }
    }
}
