//! How a launch's threads are laid over cursors, and the ids that follow from it.

use warpscope_base::machine::{Order, Schedule};

use crate::code::kernel::{Code, Program};
use crate::code::op::{Builtin, Reg};
use crate::run::cursor::Cursor;
use crate::run::mask::MOST_LANES;

/// Groups share a cursor only while their registers and workgroup memory fit in this, and so in a cache.
const BATCH_BYTES: usize = 512 << 10;

/// Consecutive groups that are in progress together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch {
    pub first: u64,
    pub count: usize,
    /// Of the first.
    pub id: [u32; 3],
}

pub struct Geometry {
    pub groups: [u32; 3],
    size: [u32; 3],
    /// In a group.
    pub threads: usize,
    pub subgroup_size: usize,
    /// In a cursor, at most.
    pub lanes: usize,
    /// Whether one cursor runs whole groups, unobserved.
    pub is_wide: bool,
    pub groups_in_batch: usize,
    // For each thread of a batch:
    local_index: Vec<u32>,
    local_id: [Vec<u32>; 3],
    group_in_batch: Vec<u32>,
    x_in_batch: Vec<u32>,
}

impl Geometry {
    pub fn new(program: &Program, code: &Code, groups: [u32; 3], schedule: Schedule) -> Self {
        let size = program.group_size;
        let threads = size.iter().product::<u32>() as usize;
        let subgroup_size = schedule.subgroup_size.clamp(1, 128).next_power_of_two() as usize;
        // A thread that waits on an atomic needs the others to run meanwhile, as warps do.
        let is_wide = schedule.order == Order::Fastest && !code.waits_on_atomics && threads <= MOST_LANES;
        let shared = program.resources.iter().filter(|it| it.slot.is_none()).flat_map(|it| &it.ty);
        let bytes = code.rows * threads * 4 + shared.map(|ty| ty.size() as usize).sum::<usize>();
        let most = groups.iter().fold(1, |all: usize, &count| all.saturating_mul(count as usize));
        let fitting = (MOST_LANES / threads).min(BATCH_BYTES / bytes.max(1)).min(most).max(1);
        let (groups_in_batch, lanes) = match schedule.order {
            Order::Fastest if is_wide => (fitting, fitting * threads),
            Order::Fastest => (1, subgroup_size.max(32)),
            Order::Warps { lanes } | Order::Shuffled { lanes, .. } => (1, lanes.clamp(1, 128) as usize),
        };
        let mut it = Self {
            groups,
            size,
            threads,
            subgroup_size,
            lanes,
            is_wide,
            groups_in_batch,
            local_index: (0..threads as u32).collect::<Vec<_>>().repeat(groups_in_batch),
            local_id: [0, 1, 2].map(|axis| {
                let below: u32 = size[..axis].iter().product();
                (0..threads as u32)
                    .map(|index| index / below % size[axis])
                    .collect::<Vec<_>>()
                    .repeat(groups_in_batch)
            }),
            group_in_batch: (0..groups_in_batch as u32)
                .flat_map(|it| std::iter::repeat_n(it, threads))
                .collect(),
            x_in_batch: Vec::new(),
        };
        it.x_in_batch =
            it.group_in_batch.iter().zip(&it.local_id[0]).map(|(it, x)| it * size[0] + x).collect();
        it
    }

    pub fn holds_whole_subgroups(&self) -> bool {
        self.lanes >= self.threads || self.lanes.is_multiple_of(self.subgroup_size)
    }

    pub fn batch(&self, first: u64, count: usize) -> Batch {
        let [width, height, _] = self.groups.map(u64::from);
        Batch {
            first,
            count,
            id: [first % width, first / width % height, first / width / height].map(|it| it as u32),
        }
    }

    #[inline(never)]
    pub fn load(&self, builtin: Builtin, batch: Batch, cursor: &mut Cursor, to: Reg) {
        let (lanes, registers) = (cursor.first..cursor.first + cursor.lanes, &mut cursor.registers);
        let is_one_row = batch.id[0] as usize + batch.count <= self.groups[0] as usize;
        let local = |axis: usize| (self.size[axis] > 1).then(|| &self.local_id[axis]);
        let in_batch = (batch.count > 1).then_some(&self.group_in_batch);
        let (pattern, offset) = match builtin {
            Builtin::LocalIndex => ((self.threads > 1).then_some(&self.local_index), 0),
            Builtin::LocalId(axis) => (local(axis.into()), 0),
            Builtin::GroupCount(axis) => (None, self.groups[usize::from(axis)]),
            Builtin::SubgroupSize => (None, self.subgroup_size as u32),
            Builtin::GroupInCursor => (in_batch, 0),
            Builtin::Length(_) => return,
            Builtin::GroupId(axis) if is_one_row => {
                (in_batch.filter(|_| axis == 0), batch.id[usize::from(axis)])
            }
            Builtin::GlobalId(axis) if is_one_row => {
                let axis = usize::from(axis);
                let pattern = if axis == 0 { Some(&self.x_in_batch) } else { local(axis) };
                (pattern, batch.id[axis].wrapping_mul(self.size[axis]))
            }
            Builtin::GroupId(axis) | Builtin::GlobalId(axis) => {
                let is_global = matches!(builtin, Builtin::GlobalId(_));
                return self.load_across_rows(axis.into(), is_global, batch, registers.overwrite_lanes(to));
            }
        };
        let Some(pattern) = pattern else { return registers.set_same(to, offset) };
        for (lane, value) in registers.overwrite_lanes(to).iter_mut().zip(&pattern[lanes]) {
            *lane = value.wrapping_add(offset);
        }
        let counts_up = match builtin {
            Builtin::LocalIndex => batch.count == 1,
            Builtin::LocalId(0) => batch.count == 1 && self.size[0] as usize == self.threads,
            Builtin::GlobalId(0) => self.size[0] as usize == self.threads,
            _ => false,
        };
        if counts_up {
            registers.note_ramp(to, offset.wrapping_add(cursor.first as u32));
        }
    }

    fn load_across_rows(&self, axis: usize, is_global: bool, batch: Batch, row: &mut [u32]) {
        let mut id = batch.id;
        for lanes in row.chunks_mut(self.threads).take(batch.count) {
            for (lane, local) in lanes.iter_mut().zip(&self.local_id[axis]) {
                *lane = if is_global {
                    id[axis].wrapping_mul(self.size[axis]).wrapping_add(*local)
                } else {
                    id[axis]
                };
            }
            for (id, count) in id.iter_mut().zip(self.groups) {
                *id += 1;
                if *id < count {
                    break;
                }
                *id = 0;
            }
        }
    }
}

/// An order of `count` groups that takes no memory: the n-th is `(n * factor + offset) % count`.
#[derive(Clone, Copy, Debug)]
pub struct GroupOrder {
    pub count: u64,
    factor: u64,
    inverse: u64,
    offset: u64,
}

impl GroupOrder {
    pub fn new(count: u64, order: Order) -> Self {
        let last = count.saturating_sub(1);
        let (factor, inverse, offset) = match order {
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
        if b == 1 { a } else { (u128::from(a) * u128::from(b) % u128::from(self.count)) as u64 }
    }

    pub fn group(&self, rank: u64) -> u64 {
        (self.product(rank, self.factor) + self.offset) % self.count
    }

    /// When a group's turn comes, if ever.
    pub fn rank(&self, group: u64) -> Option<u64> {
        (group < self.count)
            .then(|| self.product((group + self.count - self.offset) % self.count, self.inverse))
    }
}

fn inverse_modulo(value: u64, modulus: u64) -> Option<u64> {
    let (mut older, mut newer) = ((i128::from(modulus), 0), (i128::from(value), 1));
    while newer.0 != 0 {
        let quotient = older.0 / newer.0;
        (older, newer) = (newer, (older.0 - quotient * newer.0, older.1 - quotient * newer.1));
    }
    (older.0 == 1).then(|| i128::rem_euclid(older.1, modulus.into()) as u64)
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
