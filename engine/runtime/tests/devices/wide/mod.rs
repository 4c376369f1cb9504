//! Emulated `f64`, `i64` and `u64`, held against the simulator's own.

mod arithmetic;
mod memory;
mod numbers;

use std::rc::Rc;

use pollster::block_on;
use warpscope_base::command::{Binding, Command, Groups, Resource};
use warpscope_base::machine::{Order, Pause, Schedule, Until};
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_base::shader::{Origin, Shader, SourceMap};
use warpscope_gpu::Context;
use warpscope_runtime::SimulatedDevice;
use warpscope_wgsl::{Platform, device_code};

use crate::agreement::gpu;
use crate::commands::{DATA, OTHER, create, describe, write};

/// A shader's `main`, with `data` at binding 0. A uniform at binding 1 starts with the same.
struct Trial {
    wgsl: String,
    groups: u32,
    data: Vec<u64>,
}

fn as_of_script(wgsl: &str) -> Shader {
    Shader::new(wgsl.into(), Origin::Generated(SourceMap::default()), Default::default())
}

impl Trial {
    fn commands(&self, shader: Shader) -> Vec<Command> {
        let words: &[u32] = bytemuck::cast_slice(&self.data);
        let mut commands = vec![create(DATA, words.len() as u32), write(DATA, 0, words)];
        let mut dispatch = describe("", Groups::Direct([self.groups, 1, 1]));
        if self.wgsl.contains("var<uniform>") {
            commands.extend([create(OTHER, words.len() as u32), write(OTHER, 0, words)]);
            let slot = Slot { group: 0, binding: 1, kind: SlotKind::Uniform };
            dispatch.bindings.push(Binding { slot, resource: Resource::Buffer(OTHER) });
        }
        dispatch.group_size = warpscope_wgsl::reflect(&shader).unwrap().entries[0].group_size;
        dispatch.shader = Rc::new(shader);
        commands.push(Command::Dispatch(Rc::new(dispatch)));
        commands
    }

    fn simulated(&self, wgsl: &str, order: Order) -> Vec<u64> {
        let mut device = SimulatedDevice::new(Schedule { order, subgroup_size: 32 });
        for command in self.commands(Shader::from_source(wgsl)) {
            device.push(command);
        }
        assert_eq!(device.run(Until::END, &mut ()), Pause::Finished, "{wgsl}");
        joined(device.read(DATA).unwrap())
    }

    fn expected(&self) -> Vec<u64> {
        self.simulated(&self.wgsl, Order::Fastest)
    }

    /// The text that a browser is given, run on the simulator.
    fn emulated_on_simulator(&self, order: Order) -> Vec<u64> {
        let code = device_code(&Shader::from_source(&self.wgsl), "main", Platform::Browser).unwrap();
        assert!(code.needs.iter().all(|need| !need.feature.starts_with("wgpu-")), "{:?}", code.needs);
        assert_eq!(warpscope_wgsl::warnings(&Shader::from_source(&code.text)), []);
        self.simulated(&code.text, order)
    }

    fn emulated_on_gpu(&self) -> Vec<u64> {
        let mut context = Context::new(gpu());
        block_on(context.submit(&self.commands(as_of_script(&self.wgsl)))).unwrap();
        joined(&block_on(context.read(DATA, 0..2 * self.data.len() as u32)).unwrap())
    }
}

fn joined(words: &[u32]) -> Vec<u64> {
    words.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32).collect()
}

#[test]
fn only_the_users_own_wgsl_is_warned_of() {
    let wgsl = "enable wgpu_f64; var<workgroup> sum: atomic<u64>;
        @compute @workgroup_size(1) fn main() { atomicAdd(&sum, u64(f64(1li))); }";
    assert_eq!(warpscope_wgsl::warnings(&Shader::from_source(wgsl)).len(), 4);
    assert_eq!(warpscope_wgsl::warnings(&as_of_script(wgsl)), []);
    assert!(device_code(&as_of_script(wgsl), "main", Platform::Native).unwrap().needs.is_empty());
    assert!(!device_code(&Shader::from_source(wgsl), "main", Platform::Native).unwrap().needs.is_empty());
}

#[test]
fn what_is_not_emulated_is_named() {
    let wgsl = "enable subgroups; var<private> count: u64;
        @compute @workgroup_size(1) fn main() { count += 1; count = subgroupAdd(count); }";
    let need = &device_code(&Shader::from_source(wgsl), "main", Platform::Browser).unwrap().needs[0];
    assert_eq!((need.feature, need.user.as_str()), ("wgpu-shader-int64", "subgroupAdd"));
    assert_eq!(&wgsl[need.span.unwrap().range()], "count = subgroupAdd(count)");
}
