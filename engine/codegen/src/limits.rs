//! Holds a script's kernels to the limits of its device, and of the strictest browsers.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::words;
use warpscope_script::ir::{FunctionId, Program};

use crate::{Kernels, Memory, Usage, group_size};

/// What WGSL promises for all of a function's variables, and all that Safari gives.
pub const VARIABLE_BYTES: u64 = 8192;

/// WebGPU rounds each workgroup variable up to this.
const SHARED_UNIT: u64 = 16;

fn shared_bytes(program: &Program, usage: &Usage) -> u64 {
    let bytes = |memory: &Memory| {
        let Memory::Shared(id) = memory else { return None };
        let stride = program.gpu_layout(&program[*id].ty.element_or_self()).stride();
        Some((u64::from(stride) * u64::from(program[*id].group_shared?)).next_multiple_of(SHARED_UNIT))
    };
    usage.memory.keys().filter_map(bytes).sum()
}

/// Holds the size of a kernel's group, and its shared memory, to the device's limits.
pub fn check(program: &Program, id: FunctionId, usage: &Usage, target: &Target) -> Result<(), Finding> {
    let kernel = &program[id];
    let at_most = |needed: u64, limit: u64, unit: &str, what: &str, name: &str| {
        if needed <= limit {
            return Ok(());
        }
        let amount = words::count(needed, unit);
        let message =
            format!("`{}` has {amount} {what}, and this device allows {limit} (`{name}`)", kernel.path);
        Err(Finding::new(Kind::CompileError, kernel.span, message)
            .with_help("make the group or its arrays smaller"))
    };

    let limits = &target.limits;
    let [x, y, z] = group_size(kernel).map(u64::from);
    let threads = x.saturating_mul(y).saturating_mul(z);
    let most_threads = limits.max_compute_invocations_per_workgroup;
    at_most(threads, most_threads, "thread", "a group", "maxComputeInvocationsPerWorkgroup")?;
    at_most(
        x,
        limits.max_compute_workgroup_size_x,
        "thread",
        "along x in a group",
        "maxComputeWorkgroupSizeX",
    )?;
    at_most(
        y,
        limits.max_compute_workgroup_size_y,
        "thread",
        "along y in a group",
        "maxComputeWorkgroupSizeY",
    )?;
    at_most(
        z,
        limits.max_compute_workgroup_size_z,
        "thread",
        "along z in a group",
        "maxComputeWorkgroupSizeZ",
    )?;

    let shared = shared_bytes(program, usage);
    let most_shared = limits.max_compute_workgroup_storage_size;
    at_most(shared, most_shared, "byte", "of `[GroupShared]` memory", "maxComputeWorkgroupStorageSize")
}

impl Kernels {
    /// What the simulator runs, and some browser would not.
    pub fn browser_refusals(&self) -> Vec<Finding> {
        let shared = self.usages.keys().filter_map(|kernel| self.hidden_variable_refusal(*kernel));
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
        shared.chain(variables).collect()
    }

    /// For a kernel whose `[GroupShared]` memory fits only without our own variable.
    fn hidden_variable_refusal(&self, kernel: FunctionId) -> Option<Finding> {
        let own = shared_bytes(&self.program, &self.usages[&kernel]);
        let limit = self.target.limits.max_compute_workgroup_storage_size;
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
