//! Turns a script's `Dispatch` or `Render` into a command: finds its arrays, its grid and its uniform.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::command::{Binding, Command, Dispatch, Groups, Packed, Resource, Sharing};
use warpscope_base::driver::Yield;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;
use warpscope_codegen::{
    KernelModule, Origin, PARAMETERS_SLOT, SHAPE_WORDS, SHAPES_HEADER_WORDS, Source, Variant, group_size,
};
use warpscope_script::ir::{Function, FunctionId, KernelDevice, Role, StandIn};

use super::binding::{Scratch, word_array};
use super::reach::Found;
use super::{Host, Interruption, fault};
use crate::array::Array;
use crate::input;

/// Where a `Draw` call stands in a loop, there is room for so many times the calls, and at least so many shapes.
const LOOPED_DRAWS_FACTOR: u64 = 16;
const LOOPED_DRAWS_LEAST: u64 = 65_536;
const LARGEST_SCENE_BYTES: u64 = 1 << 30;

const MOST_GROUPS: u64 = 1 << 31;
/// As a number of groups to simulate.
const ALL_GROUPS: u32 = u32::MAX;

/// One `Dispatch` in the making.
pub struct Launch {
    pub kernel: FunctionId,
    threads: [u32; 3],
    groups: [u32; 3],
    /// The address of the arguments after the thread's id.
    arguments: usize,
    pub span: Span,
    /// The handle of each array that the kernel reaches.
    pub arrays: BTreeMap<Source, u32>,
    /// All that its references lead to.
    pub found: Vec<Found>,
    /// What must follow the dispatch.
    pub copies_back: Vec<Command>,
    pub packed: Vec<Packed>,
}

/// A grid with at least as many groups, none of whose sides is above `limit`.
fn folded(groups: u64, limit: u64) -> [u32; 3] {
    let depth = groups.div_ceil(limit * limit);
    let height = groups.div_ceil(limit * depth);
    [groups.div_ceil(height * depth), height, depth].map(|side| side as u32)
}

impl Host {
    pub(super) fn render(
        &mut self,
        method: FunctionId,
        count: u32,
        arguments: usize,
        span: Span,
    ) -> Result<(), Interruption> {
        if self.state.renders == 0 {
            self.state.scene.clear();
        }
        let key = Scratch::Shapes(self.state.renders);
        let needed_words = SHAPES_HEADER_WORDS + self.room_for_shapes(method, count) * SHAPE_WORDS;
        // A scene that grows and shrinks keeps its buffer.
        let present_words = self.state.scratch.get(&key).map_or(0, |(_, info)| info.bytes / 4);
        let buffer = self.scratch(key, "_shapes", word_array(needed_words.max(present_words)));

        let no_shapes_yet = vec![(0, [0].into())];
        self.state.commands.push(Command::Write { buffer, runs: no_shapes_yet, cause: None });
        self.state.scene.push(buffer);
        self.state.renders += 1;
        self.launch(method, [count, 1, 1], 0, arguments, span)
    }

    fn room_for_shapes(&self, method: FunctionId, items: u32) -> u32 {
        let usage = self.compiled.kernels.usage(method);
        let mut shapes = usage.draws.saturating_mul(items.into());
        if shapes > 0 && usage.draws_in_loop {
            shapes = shapes.saturating_mul(LOOPED_DRAWS_FACTOR).max(LOOPED_DRAWS_LEAST);
        }
        let most_words = self.compiled.kernels.binding_limit().min(LARGEST_SCENE_BYTES) / 4;
        // One fewer, to leave room for the header.
        shapes.clamp(1, most_words / u64::from(SHAPE_WORDS) - 1) as u32
    }

    /// Ends in [`Yield::Dispatched`], unless there is nothing to launch.
    pub(super) fn launch(
        &mut self,
        kernel: FunctionId,
        threads: [u32; 3],
        stream: u32,
        arguments: usize,
        span: Span,
    ) -> Result<(), Interruption> {
        if threads.contains(&0) {
            return Ok(());
        }
        let compiled = self.compiled.clone();
        let function = &compiled.program[kernel];
        let group_size = group_size(function);
        let groups = [0, 1, 2].map(|axis| threads[axis].div_ceil(group_size[axis]));
        let grid = self.grid(function, groups, span)?;
        let simulated_groups = self.simulated_groups(function);

        let mut launch = Launch {
            kernel,
            threads,
            groups,
            arguments,
            span,
            arrays: BTreeMap::new(),
            found: Vec::new(),
            copies_back: Vec::new(),
            packed: Vec::new(),
        };
        launch.found =
            self.follow_ways(&launch).map_err(|way| self.null_fault(&launch, &function.reached[way].name))?;
        let variant = Variant {
            folded: grid != groups,
            split: simulated_groups != 0 && simulated_groups != ALL_GROUPS,
            ..self.find_arrays(&mut launch)?
        };
        let packs = variant.packs.clone();
        let module = compiled.kernels.module(kernel, variant);

        let mut bindings = Vec::new();
        if module.parameter_words > 0 {
            let resource = Resource::Constants(self.uniform(&launch, &module));
            bindings.push(Binding { slot: PARAMETERS_SLOT, resource });
        }
        for &(slot, bound) in &module.bindings {
            let buffer = self.bind(&mut launch, bound, slot, &packs)?;
            bindings.push(Binding { slot, resource: Resource::Buffer(buffer) });
        }
        let copied = packs.iter().flatten().filter_map(|(source, _)| self.heap.array(launch.arrays[source]));
        self.count_moved(copied.map(Array::word_count).sum());
        self.count_looped(launch.found.len());
        let sharing = self.sharing(&launch);

        let skipped =
            module.parameters.iter().find(|(parameter, _)| parameter.origin == Origin::SkippedGroups);
        self.state.commands.push(Command::Dispatch(Rc::new(Dispatch {
            shader: module.shader.clone(),
            entry: module.entry.clone(),
            name: function.path.clone(),
            span: Some(span),
            bindings,
            groups: Groups::Direct(grid),
            group_size,
            threads: Some(threads),
            stream,
            simulated_groups,
            skip_groups_word: skipped.map(|(_, word)| *word),
            sharing,
            waits_for: self.state.streams.dispatch(stream),
        })));
        self.state.commands.append(&mut launch.copies_back);

        let usage = compiled.kernels.usage(kernel);
        self.state.log_may_hold_failures |= usage.asserts;
        self.state.log_holds_lines |= usage.prints;
        self.state.may_be_busy = true;
        let with_new_references =
            launch.found.iter().filter(|found| function.reached[found.way].gets_references);
        self.state.wanted.extend(with_new_references.map(|found| (found.handle, Some(span))));
        Err(Yield::Dispatched)
    }

    /// The last one again, if it is the same: a debugger keeps that of every launch.
    fn sharing(&mut self, launch: &Launch) -> Arc<Sharing> {
        let sharing = self.describe_buffers(launch);
        let last = self.last_sharing.entry(launch.kernel).or_default();
        if **last != sharing {
            *last = Arc::new(sharing);
        }
        last.clone()
    }

    /// The groups as the device gets them: folded, if it would refuse a side as too long.
    fn grid(&self, kernel: &Function, groups: [u32; 3], span: Span) -> Result<[u32; 3], Interruption> {
        let count = groups.iter().fold(1, |count: u64, side| count.saturating_mul((*side).into()));
        if count > MOST_GROUPS {
            let message = format!(
                "this launch of `{}` has {count} groups, and the limit is {MOST_GROUPS}",
                kernel.path
            );
            return Err(fault(Kind::LaunchError, span, message, "give each thread more work"));
        }
        let longest_side =
            self.compiled.kernels.target().limits.max_compute_workgroups_per_dimension.min(MOST_GROUPS);
        let fits = groups.iter().all(|side| u64::from(*side) <= longest_side);
        Ok(if fits { groups } else { folded(count, longest_side) })
    }

    /// How many of a kernel's first groups run on the simulator. The run's choice comes before the script's.
    fn simulated_groups(&self, kernel: &Function) -> u32 {
        if let Some(&groups) = self.simulated.get(&kernel.path) {
            return groups;
        }
        match kernel.role {
            Role::Kernel { on: KernelDevice::FirstGroupsOnSimulator(groups), .. } => groups,
            Role::Kernel { on: KernelDevice::Simulator, .. } => ALL_GROUPS,
            Role::Kernel { on: KernelDevice::Default, .. } | Role::Draw | Role::Method => 0,
        }
    }

    /// The arguments lie as the kernel's parameters would in a frame, from the one after the id.
    pub(super) fn argument_address(&self, launch: &Launch, index: u32) -> usize {
        let locals = &self.compiled.code.routines[launch.kernel.0 as usize].locals;
        launch.arguments + locals[index as usize].address(0) - locals[1].address(0)
    }

    /// One word of a field or an argument, or of what a global stands for.
    fn word_of(&self, launch: &Launch, source: Source, word: usize) -> u32 {
        let id = match source {
            Source::Argument(index) => return self.state.memory[self.argument_address(launch, index) + word],
            Source::Field(id) => id,
        };
        let only_handle =
            |way: usize| launch.found.iter().find(|found| found.way == way).map_or(0, |found| found.handle);
        match self.compiled.program[id].stands_for {
            Some(StandIn::Reference(field)) => self.field_word(field, 0),
            Some(StandIn::Array(way) | StandIn::Handle(way)) => only_handle(way),
            Some(StandIn::Member(way, field)) => self.heap.array(only_handle(way)).map_or(0, |object| {
                let start = object
                    .header
                    .class()
                    .map_or(0, |class| self.compiled.layouts.offsets(class)[field as usize]);
                object.local().get(start as usize + word).copied().unwrap_or(0)
            }),
            _ => self.field_word(id, word),
        }
    }

    fn null_fault(&self, launch: &Launch, name: &str) -> Interruption {
        let message = format!("`{}` uses `{name}`, which is null", self.compiled.program[launch.kernel].path);
        let finding = Finding::new(Kind::LaunchError, launch.span, message).with_variable(name);
        Yield::Fault(finding.with_help("make it with `new` before this launch"))
    }

    /// Finds the kernel's arrays, and how they must be bound.
    fn find_arrays(&mut self, launch: &mut Launch) -> Result<Variant, Interruption> {
        let compiled = self.compiled.clone();
        let usage = compiled.kernels.usage(launch.kernel);
        // One that is only measured needs no binding.
        let used: BTreeSet<Source> =
            usage.arrays().map(|(source, _)| source).chain(usage.measured.iter().copied()).collect();
        // The table says where the pools have put their arrays, so it comes last.
        let (table, others): (Vec<Source>, _) =
            used.into_iter().partition(|source| self.stand_in(*source) == Some(StandIn::Table));
        for source in others.into_iter().chain(table) {
            let handle = self.find_array(launch, source)?;
            launch.arrays.insert(source, handle);
        }

        let mut aliases = BTreeMap::new();
        let mut first_sources = BTreeMap::new();
        let mut lengths = Vec::new();
        for (source, _) in usage.arrays() {
            let handle = launch.arrays[&source];
            let first = *first_sources.entry(handle).or_insert(source);
            if first == source {
                lengths.push((source, self.stored_length(handle)));
            } else {
                aliases.insert(source, first);
            }
        }
        Ok(Variant { aliases, packs: compiled.kernels.packs(launch.kernel, lengths), ..Variant::default() })
    }

    pub(super) fn stand_in(&self, source: Source) -> Option<StandIn> {
        if let Source::Field(id) = source { self.compiled.program[id].stands_for } else { None }
    }

    /// Gives its handle.
    fn find_array(&mut self, launch: &mut Launch, source: Source) -> Result<u32, Interruption> {
        let program = self.compiled.program.clone();
        match (self.stand_in(source), self.word_of(launch, source, 0)) {
            (Some(StandIn::Pool(way)), _) => self.gather(launch, &program[launch.kernel].reached[way].ty),
            (Some(StandIn::Table), _) => Ok(self.fill_table(launch)),
            // The kernel tests for null, or this is a class that the object does not have.
            (Some(_), 0) => Ok(self.empty_array(source.ty(&program, launch.kernel))),
            (None, 0) => Err(self.null_fault(launch, source.name(&program, launch.kernel))),
            (_, handle) => Ok(handle),
        }
    }

    /// Of an array that [`Self::find_arrays`] has found.
    pub(super) fn length(&self, launch: &Launch, source: Source, dimension: Option<u8>) -> u32 {
        let array = self.heap.array(launch.arrays[&source]);
        array.map(|array| array.header.length(dimension)).or_broken("a launch's arrays are not null")
    }

    fn uniform(&self, launch: &Launch, module: &KernelModule) -> Rc<[u32]> {
        let mut uniform = vec![0; module.parameter_words as usize];
        for (parameter, at) in &module.parameters {
            let words = self.compiled.layouts.size(&parameter.ty) as usize;
            let value: &[u32] = match parameter.origin {
                Origin::Value(source) => &(parameter.word as usize..)
                    .take(words)
                    .map(|word| self.word_of(launch, source, word))
                    .collect::<Vec<_>>(),
                Origin::Input(input) => &self.state.memory[input::address(input)..],
                Origin::Length(source, dimension) => &[self.length(launch, source, dimension)],
                Origin::Size => &launch.threads,
                Origin::Groups => &launch.groups,
                // Whoever splits the launch sets it.
                Origin::SkippedGroups => &[0],
            };
            uniform[*at as usize..][..words].copy_from_slice(&value[..words]);
        }
        uniform.into()
    }
}
