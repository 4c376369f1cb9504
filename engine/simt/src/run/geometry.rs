//! How a launch's threads are laid over gangs, and the ids that follow from it.

use warpscope_base::invariant;
use warpscope_base::machine::{Order, Schedule};

use crate::code::kernel::{Code, KernelIr};
use crate::code::op::{Builtin, Reg};
use crate::run::gang::Gang;
use crate::run::mask::MOST_LANES;

/// Groups share a gang only while their registers and workgroup memory fit in this, and so in a cache.
const BATCH_BYTES: usize = 512 << 10;

/// The most groups that overlap in time, and the bytes of state above which there are fewer, down to two.
const RESIDENT_GROUPS: usize = 8;
const RESIDENT_BYTES: usize = 64 << 20;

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
    group_size: [u32; 3],
    /// In a group.
    pub threads: usize,
    pub subgroup_size: usize,
    /// In a gang, at most.
    pub lanes: usize,
    /// Whether one gang runs whole groups, unobserved.
    pub is_wide: bool,
    pub groups_in_batch: usize,
    // For each thread of a batch:
    local_index: Vec<u32>,
    local_id: [Vec<u32>; 3],
    group_in_batch: Vec<u32>,
    /// The global x, less that of the first thread, if the groups lie in one row.
    x_in_batch: Vec<u32>,
}

impl Geometry {
    pub fn new(ir: &KernelIr, code: &Code, groups: [u32; 3], schedule: Schedule) -> Self {
        let group_size = ir.group_size;
        let threads = group_size.iter().product::<u32>() as usize;
        let subgroup_size =
            ir.subgroup_size.unwrap_or(schedule.subgroup_size).clamp(1, 128).next_power_of_two() as usize;
        // A thread that waits on an atomic needs the others to run meanwhile, as warps do.
        let is_wide = schedule.order == Order::Fastest && !code.waits_on_atomics && threads <= MOST_LANES;
        let groups_in_batch = if is_wide { groups_in_wide_gang(ir, code, threads, groups) } else { 1 };
        let lanes = match schedule.order {
            Order::Fastest if is_wide => groups_in_batch * threads,
            Order::Fastest => subgroup_size.max(32),
            Order::Warps { lanes } | Order::Shuffled { lanes, .. } | Order::Overlapped { lanes, .. } => {
                lanes.clamp(1, 128) as usize
            }
        };

        let local_index = (0..threads as u32).collect::<Vec<_>>().repeat(groups_in_batch);
        let local_id: [Vec<u32>; 3] = [0, 1, 2].map(|axis| {
            let stride: u32 = group_size[..axis].iter().product();
            let in_one_group: Vec<u32> =
                (0..threads as u32).map(|index| index / stride % group_size[axis]).collect();
            in_one_group.repeat(groups_in_batch)
        });
        let group_in_batch: Vec<u32> =
            (0..groups_in_batch as u32).flat_map(|group| std::iter::repeat_n(group, threads)).collect();
        let x_in_batch =
            group_in_batch.iter().zip(&local_id[0]).map(|(group, x)| group * group_size[0] + x).collect();
        Self {
            groups,
            group_size,
            threads,
            subgroup_size,
            lanes,
            is_wide,
            groups_in_batch,
            local_index,
            local_id,
            group_in_batch,
            x_in_batch,
        }
    }

    /// How many batches are in progress together.
    pub fn resident_groups(&self, ir: &KernelIr, code: &Code, order: Order) -> u32 {
        if !matches!(order, Order::Overlapped { .. }) || !code.has_storage_atomics {
            return 1;
        }
        let gangs = self.threads.div_ceil(self.lanes);
        let gang_bytes = Gang::new(code, 0, self.lanes.min(self.threads)).bytes();
        let group_bytes = gangs.saturating_mul(gang_bytes).saturating_add(ir.workgroup_bytes() as usize);
        let fit = (RESIDENT_BYTES / group_bytes).clamp(2, RESIDENT_GROUPS) as u32;
        let groups = self.groups.into_iter().fold(1, u32::saturating_mul).max(1);
        // Groups of one slot never overlap, and those that share a lock are often a power of two apart.
        if groups <= fit { groups } else { fit.min(RESIDENT_GROUPS as u32 - 1) }
    }

    /// The index in the launch of the thread that started in a gang's first lane.
    #[inline]
    pub fn first_thread(&self, batch: Batch, gang: &Gang) -> u64 {
        batch.first * self.threads as u64 + gang.first as u64
    }

    pub fn holds_whole_subgroups(&self) -> bool {
        self.lanes >= self.threads || self.lanes.is_multiple_of(self.subgroup_size)
    }

    pub fn batch(&self, first: u64, count: usize) -> Batch {
        let [width, height, _] = self.groups.map(u64::from);
        let id = [first % width, first / width % height, first / width / height];
        Batch { first, count, id: id.map(|coordinate| coordinate as u32) }
    }

    /// Most built-in values are an offset plus a pattern that is the same in every batch. With no pattern they are
    /// uniform.
    #[inline(never)]
    pub fn load_builtin(&self, builtin: Builtin, batch: Batch, gang: &mut Gang, to: Reg) {
        let registers = &mut gang.registers;
        let is_one_row = batch.id[0] as usize + batch.count <= self.groups[0] as usize;
        let local_id = |axis: usize| (self.group_size[axis] > 1).then(|| &self.local_id[axis]);
        let group_in_batch = (batch.count > 1).then_some(&self.group_in_batch);
        let (pattern, offset) = match builtin {
            Builtin::LocalIndex => ((self.threads > 1).then_some(&self.local_index), 0),
            Builtin::LocalId(axis) => (local_id(axis.into()), 0),
            Builtin::GroupCount(axis) => (None, self.groups[usize::from(axis)]),
            Builtin::SubgroupSize => (None, self.subgroup_size as u32),
            Builtin::GroupInBatch => (group_in_batch, 0),
            Builtin::Length(_) => return invariant::broken("the interpreter loads lengths itself"),
            Builtin::GroupId(0) if is_one_row => (group_in_batch, batch.id[0]),
            Builtin::GroupId(axis) if is_one_row => (None, batch.id[usize::from(axis)]),
            Builtin::GlobalId(axis) if is_one_row => {
                let axis = usize::from(axis);
                let pattern = if axis == 0 { Some(&self.x_in_batch) } else { local_id(axis) };
                (pattern, batch.id[axis].wrapping_mul(self.group_size[axis]))
            }
            Builtin::GroupId(axis) | Builtin::GlobalId(axis) => {
                let is_global = matches!(builtin, Builtin::GlobalId(_));
                return self.load_across_rows(axis.into(), is_global, batch, registers.overwrite_lanes(to));
            }
        };
        let Some(pattern) = pattern else { return registers.set_uniform(to, offset) };
        let pattern = &pattern[gang.first..gang.first + gang.lanes];
        for (lane, value) in registers.overwrite_lanes(to).iter_mut().zip(pattern) {
            *lane = value.wrapping_add(offset);
        }

        // An index that is known to count up makes a strided access, which is a plain copy.
        let is_one_dimensional = self.group_size[0] as usize == self.threads;
        let counts_up = match builtin {
            Builtin::LocalIndex => batch.count == 1,
            Builtin::LocalId(0) => batch.count == 1 && is_one_dimensional,
            Builtin::GlobalId(0) => is_one_dimensional,
            _ => false,
        };
        if counts_up {
            registers.note_ramp(to, offset.wrapping_add(gang.first as u32));
        }
    }

    /// For a batch whose groups run over the end of a row of the grid.
    fn load_across_rows(&self, axis: usize, is_global: bool, batch: Batch, row: &mut [u32]) {
        let mut id = batch.id;
        for lanes in row.chunks_mut(self.threads).take(batch.count) {
            for (lane, local) in lanes.iter_mut().zip(&self.local_id[axis]) {
                *lane = if is_global {
                    id[axis].wrapping_mul(self.group_size[axis]).wrapping_add(*local)
                } else {
                    id[axis]
                };
            }

            // On to the next group, carrying from x to y to z.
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

fn groups_in_wide_gang(ir: &KernelIr, code: &Code, threads: usize, groups: [u32; 3]) -> usize {
    let group_bytes = code.rows * threads * 4 + ir.workgroup_bytes() as usize;
    let fit_lanes = MOST_LANES / threads;
    let fit_cache = BATCH_BYTES / group_bytes.max(1);
    let in_launch = groups.iter().fold(1, |product: usize, &count| product.saturating_mul(count as usize));
    fit_lanes.min(fit_cache).min(in_launch).max(1)
}
