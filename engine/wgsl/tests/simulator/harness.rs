//! Runs a shader's `main` with the least that a launch needs.

use std::rc::Rc;

use warpscope_base::command::{Binding, Dispatch, Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_base::machine::{Clock, Order, Pause, Schedule};
use warpscope_base::memory::{BufferId, BufferInfo, Memory};
use warpscope_base::observer::Observer;
use warpscope_base::shader::Shader;
use warpscope_simt::Launch;

pub const ORDERS: [Order; 8] = [
    Order::Fastest,
    Order::Warps { lanes: 32 },
    Order::Warps { lanes: 1 },
    Order::Warps { lanes: 128 },
    Order::Shuffled { lanes: 3, seed: 0 },
    Order::Shuffled { lanes: 8, seed: 5 },
    Order::Overlapped { lanes: 32, seed: 0 },
    Order::Overlapped { lanes: 4, seed: 2 },
];

/// The buffer that [`Simulation::out`] reads.
pub const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n";

pub struct Simulation {
    pub launch: Launch,
    pub memory: Memory,
    pub clock: Clock,
}

impl Simulation {
    pub fn new(text: &str, groups: u32, order: Order) -> Self {
        Self::of(Shader::from_source(text), [groups, 1, 1], order)
            .unwrap_or_else(|findings| panic!("{findings:?}\n{text}"))
    }

    /// Each resource gets a buffer of 1,024 zeros. Subgroups are 8 wide.
    pub fn of(shader: Shader, groups: [u32; 3], order: Order) -> Result<Self, Vec<Finding>> {
        let reflection = warpscope_wgsl::reflect(&shader)?;
        let entry = reflection.entries.first().map_or("main", |entry| &entry.name);
        let kernel = warpscope_wgsl::compile(&shader, entry)?;

        let mut memory = Memory::default();
        let mut bindings = Vec::new();
        for resource in &reflection.resources {
            let id = BufferId((resource.slot.group << 16 | resource.slot.binding).into());
            let name = resource.name.clone();
            let ty = resource.ty.clone().unwrap_or(Type::U32);
            memory.create(id, Rc::new(BufferInfo { name, ty, bytes: 4096, texture: None }));
            bindings.push(Binding { slot: resource.slot, resource: Resource::Buffer(id) });
        }

        let dispatch = Dispatch {
            shader: Rc::new(shader),
            entry: entry.into(),
            name: entry.into(),
            span: None,
            bindings,
            groups: Groups::Direct(groups),
            group_size: reflection.entries[0].group_size,
            threads: None,
            stream: 0,
            simulated_groups: u32::MAX,
            skip_groups_word: None,
            sharing: Default::default(),
            waits_for: Vec::new(),
        };
        let launch =
            Launch::new(kernel, &dispatch, groups, 0, 0, Schedule { order, subgroup_size: 8 }, &memory)?;
        Ok(Self { launch, memory, clock: Clock { stop_steps: 20_000_000, ..Clock::unlimited() } })
    }

    pub fn run(&mut self, observer: &mut dyn Observer) -> Pause {
        self.launch.run(&mut self.memory, &mut self.clock, observer)
    }

    pub fn out(&self) -> &[u32] {
        &self.memory.buffers[&BufferId(0)].words
    }
}

/// The first words of `out`, which must be the same in every order.
pub fn results(text: &str, groups: u32, count: usize) -> Vec<u32> {
    let all = ORDERS.map(|order| {
        let mut simulation = Simulation::new(text, groups, order);
        assert_eq!(simulation.run(&mut ()), Pause::Finished, "{order:?}");
        simulation.out()[..count].to_vec()
    });
    for (result, order) in all.iter().zip(ORDERS) {
        assert_eq!(*result, all[0], "{order:?}");
    }
    all[0].clone()
}
