//! Which other orders of threads, and which other widths of subgroups, a run is worth.

use warpscope_base::finding::Kind;
use warpscope_base::machine::Order;

use crate::races::Conflict;

/// Above so many steps, orders are tried a warp at a time and not a thread at a time.
const SMALL_RUN: u64 = 2_000_000;
/// Above so many steps, only one other order and two other widths are tried.
const LARGE_RUN: u64 = 100_000_000;

pub const MOST_ORDERS: usize = 5;
/// The first so many orders are enough to find waits and handoffs.
pub const ORDERS_FOR_SIGNALS: usize = 3;
pub const ALL_WIDTHS: [u32; 6] = [64, 16, 8, 4, 128, 32];

/// The one in which a group that can wait for another does.
pub const OVERTAKING: Order = Order::Overlapped { lanes: 32, seed: 0 };

/// Whether threads may signal to each other: unordered atomics of two places meet.
pub fn may_signal(conflicts: &[Conflict]) -> bool {
    unordered_atomics(conflicts).any(|conflict| conflict.earlier.span != conflict.later.span)
}

pub fn unordered_atomics(conflicts: &[Conflict]) -> impl Iterator<Item = &Conflict> {
    conflicts.iter().filter(|conflict| conflict.kind == Kind::OrderDependent)
}

/// Groups overlap only where their atomics meet. Those orders then take the place of the shuffles.
pub fn orders(steps: u64, conflicts: &[Conflict]) -> Vec<Order> {
    let shuffled = |lanes, seed| Order::Shuffled { lanes, seed };
    let overlapped = |lanes, seed| Order::Overlapped { lanes, seed };
    let one_at_a_time = Order::Warps { lanes: 1 };
    let groups_meet = unordered_atomics(conflicts).any(|conflict| conflict.across_groups);
    if steps > LARGE_RUN {
        vec![if groups_meet { OVERTAKING } else { shuffled(32, 0) }]
    } else if steps > SMALL_RUN {
        vec![shuffled(32, 0), if groups_meet { overlapped(8, 0) } else { shuffled(8, 1) }]
    } else if groups_meet {
        vec![shuffled(1, 0), OVERTAKING, one_at_a_time, overlapped(128, 1), overlapped(1, 2)]
    } else {
        vec![shuffled(1, 0), one_at_a_time, shuffled(1, 1), shuffled(4, 2), shuffled(128, 3)]
    }
}

/// For a rerun that only listens for waits and handoffs. Those show in warps too, which run much faster.
pub fn in_whole_warps(order: Order) -> Order {
    match order {
        Order::Fastest => Order::Fastest,
        Order::Warps { lanes } => Order::Warps { lanes: lanes.max(32) },
        Order::Shuffled { lanes, seed } => Order::Shuffled { lanes: lanes.max(32), seed },
        Order::Overlapped { lanes, seed } => Order::Overlapped { lanes: lanes.max(32), seed },
    }
}

pub fn widths(steps: u64) -> &'static [u32] {
    if steps > LARGE_RUN { &[64, 8] } else { &ALL_WIDTHS }
}
