//! Holds a script's kernels to the limits of its device, and of the strictest browsers.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::{DeviceLimits, Target};
use warpscope_base::words;
use warpscope_script::ir::{FunctionId, Program};

use crate::{Kernels, Memory, Usage, group_size};

/// What WGSL promises for all of a function's variables, and all that Safari gives.
pub const VARIABLE_BYTES: u64 = 8192;

/// WebGPU rounds each workgroup variable up to this.
const SHARED_UNIT: u64 = 16;

const SHARED_BYTES_OF_LARGEST_GPUS: u64 = 64 << 10;

fn shared_bytes(program: &Program, usage: &Usage) -> u64 {
    let bytes = |memory: &Memory| {
        let Memory::Shared(id) = memory else { return None };
        let stride = program.gpu_layout(&program[*id].ty.element_or_self()).stride();
        Some((u64::from(stride) * u64::from(program[*id].group_shared?)).next_multiple_of(SHARED_UNIT))
    };
    usage.memory.keys().filter_map(bytes).sum()
}

/// What a kernel's group takes of one of a device's limits.
struct Need {
    /// In words, as what the kernel has.
    what: String,
    /// WebGPU's.
    name: &'static str,
    limit: u64,
}

/// The first limit that the size of a kernel's group, or its shared memory, is over.
fn unmet_need(program: &Program, id: FunctionId, usage: &Usage, limits: &DeviceLimits) -> Option<Need> {
    let over = |amount: u64, limit: u64, unit: &str, of: &str, name: &'static str| {
        (amount > limit).then(|| Need { what: format!("{} {of}", words::count(amount, unit)), name, limit })
    };
    let side = |threads: u64, limit: u64, axis: char, name: &'static str| {
        over(threads, limit, "thread", &format!("along {axis} in a group"), name)
    };
    let [x, y, z] = group_size(&program[id]).map(u64::from);
    let threads = x.saturating_mul(y).saturating_mul(z);
    let most_threads = limits.max_compute_invocations_per_workgroup;
    let shared = shared_bytes(program, usage);
    let most_shared = limits.max_compute_workgroup_storage_size;
    let needs = [
        over(threads, most_threads, "thread", "a group", "maxComputeInvocationsPerWorkgroup"),
        side(x, limits.max_compute_workgroup_size_x, 'x', "maxComputeWorkgroupSizeX"),
        side(y, limits.max_compute_workgroup_size_y, 'y', "maxComputeWorkgroupSizeY"),
        side(z, limits.max_compute_workgroup_size_z, 'z', "maxComputeWorkgroupSizeZ"),
        over(shared, most_shared, "byte", "of `[GroupShared]` memory", "maxComputeWorkgroupStorageSize"),
    ];
    needs.into_iter().flatten().next()
}

/// Holds the size of a kernel's group, and its shared memory, to the device's limits.
pub fn check(program: &Program, id: FunctionId, usage: &Usage, target: &Target) -> Result<(), Finding> {
    // The editor and the panel compile for the simulator, whichever device will run the script. So they must take what
    // any GPU does, and the simulator refuses a kernel that is too large for itself when that is dispatched.
    let mut limits = target.limits.clone();
    if *target == Target::simulator() && shared_bytes(program, usage) <= SHARED_BYTES_OF_LARGEST_GPUS {
        limits.max_compute_workgroup_storage_size = SHARED_BYTES_OF_LARGEST_GPUS;
    }
    let Some(Need { what, name, limit }) = unmet_need(program, id, usage, &limits) else { return Ok(()) };
    let kernel = &program[id];
    let message = format!("`{}` has {what}, and this device allows {limit} (`{name}`)", kernel.path);
    Err(Finding::new(Kind::CompileError, kernel.span, message)
        .with_help("make the group or its arrays smaller"))
}

impl Kernels {
    /// What the simulator runs, and some browser would not.
    pub fn browser_refusals(&self) -> Vec<Finding> {
        let kernels = self.usages.keys().copied();
        let groups = kernels
            .filter_map(|id| self.default_limit_refusal(id).or_else(|| self.hidden_variable_refusal(id)));
        let methods: BTreeMap<_, _> = self.usages.values().flat_map(|usage| &usage.variable_bytes).collect();
        let variables = methods.into_iter().filter(|(_, bytes)| **bytes > VARIABLE_BYTES).map(|(id, bytes)| {
            let method = &self.program[*id];
            let message = format!(
                "the variables of `{}` take {bytes} bytes together, and Safari allows a function {VARIABLE_BYTES} (8 KiB)",
                method.path
            );
            Finding::new(Kind::BrowserRefuses, method.span, message)
                .with_help("make its arrays smaller, or use a field and give each thread a part of it")
        });
        groups.chain(variables).collect()
    }

    fn default_limit_refusal(&self, id: FunctionId) -> Option<Finding> {
        let Need { what, name, limit } =
            unmet_need(&self.program, id, &self.usages[&id], &DeviceLimits::default())?;
        let kernel = &self.program[id];
        let message = format!("`{}` has {what}, over WebGPU's default `{name}` of {limit}", kernel.path);
        let help = "it runs only on a GPU that has more; for every GPU, make the group or its arrays smaller";
        Some(Finding::new(Kind::BrowserRefuses, kernel.span, message).with_help(help))
    }

    /// For a kernel whose `[GroupShared]` memory fits only without our own variable.
    fn hidden_variable_refusal(&self, kernel: FunctionId) -> Option<Finding> {
        let own = shared_bytes(&self.program, &self.usages[&kernel]);
        let limit = DeviceLimits::default().max_compute_workgroup_storage_size;
        if own + SHARED_UNIT <= limit || !self.plain_module(kernel).has_agreed_word {
            return None;
        }
        let kernel = &self.program[kernel];
        let message = format!(
            "`{}` has {own} bytes of `[GroupShared]` memory, and needs {SHARED_UNIT} more for a condition around \
             `Group.Sync()`; a GPU may allow only {limit} (`maxComputeWorkgroupStorageSize`)",
            kernel.path
        );
        Some(
            Finding::new(Kind::BrowserRefuses, kernel.span, message)
                .with_help("make its arrays a little smaller"),
        )
    }
}
