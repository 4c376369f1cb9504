//! Dispatches on both devices in one run give the same result, whichever device holds the buffers.

use std::rc::Rc;

use pollster::block_on;
use warpscope_base::command::{Binding, Command, Dispatch, Groups, Resource};
use warpscope_base::driver::{Driver, Output, Yield};
use warpscope_base::machine::{Clock, Machine, Order, Pause, Schedule, Snapshot, Until};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_runtime::{GpuRun, SimulatedDevice, Simulation, open_gpu, run_on_gpu};

use crate::commands::{DATA, DOUBLE, create, describe, dispatch, write};

const SCHEDULE: Schedule = Schedule { order: Order::Warps { lanes: 1 }, subgroup_size: 32 };

const INCREMENT: &str = "
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @group(0) @binding(1) var<uniform> skipped_groups: u32;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x / 2 >= skipped_groups { data[id.x] += 1; }
    }";

/// What [`Playlist::boxed`] leaves.
const EXPECTED: [u32; 4] = [6, 10, 14, 18];

/// Issues a list of commands, one at a time.
struct Playlist {
    commands: Vec<Command>,
    next: usize,
}

impl Playlist {
    /// Doubles on the GPU, adds one with a group on each device, and doubles on the simulator.
    fn boxed() -> Box<dyn Driver> {
        let groups = Groups::Direct([2, 1, 1]);
        let mut split =
            Dispatch { simulated_groups: 1, skip_groups_word: Some(0), ..describe(INCREMENT, groups) };
        let slot = Slot { group: 0, binding: 1, kind: SlotKind::Uniform };
        split.bindings.push(Binding { slot, resource: Resource::Constants(Rc::new([0; 4])) });
        let simulated = Dispatch { simulated_groups: u32::MAX, ..describe(DOUBLE, groups) };
        let commands = vec![
            create(DATA, 4),
            write(DATA, 0, &[1, 2, 3, 4]),
            dispatch(DOUBLE, groups),
            Command::Dispatch(Rc::new(split)),
            Command::Dispatch(Rc::new(simulated)),
        ];
        Box::new(Self { commands, next: 0 })
    }
}

impl Driver for Playlist {
    fn advance(&mut self, _: &mut Clock, _: &mut dyn Observer, commands: &mut Vec<Command>) -> Yield {
        let Some(command) = self.commands.get(self.next) else { return Yield::Idle };
        commands.push(command.clone());
        self.next += 1;
        Yield::Dispatched
    }

    fn supply(&mut self, _: BufferId, _: Vec<u32>) {}

    fn log(&self) -> &[String] {
        &[]
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        Vec::new()
    }

    fn snapshot(&mut self) -> Snapshot {
        Snapshot { state: Rc::new(self.next), bytes: size_of::<usize>() }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.next = *snapshot.own_state().unwrap();
    }
}

#[test]
fn a_run_on_the_gpu_can_stop_at_every_turn_that_it_simulates() {
    let gpu = Rc::new(block_on(open_gpu()).ok().unwrap());
    let mut run = GpuRun::new(Playlist::boxed(), gpu, SCHEDULE, Rc::default(), Box::new(|| 0.0));
    let mut stops = 0;
    loop {
        let one_turn = Until { position: run.clock().position + 1, steps: u64::MAX };
        match block_on(run.run_dispatch(one_turn, &mut ())) {
            Ok(_) => {}
            Err(Pause::Stopped) => {
                assert!(run.next_span().is_some());
                stops += 1;
            }
            Err(Pause::Finished) => break,
            Err(pause) => panic!("{pause:?}"),
        }
    }
    block_on(run.finish()).unwrap();

    assert!(stops > 0);
    assert_eq!(run.ledger().dispatches, 3);
    assert_eq!(block_on(run.context.read(DATA, 0..4)).unwrap(), EXPECTED);
}

#[test]
fn a_hybrid_simulation_needs_the_gpu_only_the_first_time() {
    let gpu = Rc::new(block_on(open_gpu()).ok().unwrap());
    let mut simulation = Simulation::new(Playlist::boxed(), SimulatedDevice::new(SCHEDULE)).hybrid();
    let start = simulation.snapshot();

    // For the first dispatch, and for the rest of the second.
    for _ in 0..2 {
        assert_eq!(simulation.run(Until::END, &mut ()), Pause::NeedsGpu);
        let writes = block_on(run_on_gpu(gpu.clone(), simulation.gpu_work().unwrap())).unwrap();
        simulation.supply_gpu_result(writes).unwrap();
    }
    assert_eq!(simulation.run(Until::END, &mut ()), Pause::Finished);
    assert_eq!(simulation.device().read(DATA).unwrap(), EXPECTED);

    simulation.restore(&start);
    assert_eq!(simulation.run(Until::END, &mut ()), Pause::Finished);
    assert_eq!(simulation.device().read(DATA).unwrap(), EXPECTED);
}
