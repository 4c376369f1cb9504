//! A script's kernels, for one kind of device.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::finding::{Finding, Findings};
use warpscope_base::layout;
use warpscope_base::limits::Target;
use warpscope_base::shader::SourceMap;
use warpscope_script::ir::{FunctionId, GlobalId, Program, Role};

use crate::emit::{self, Context};
use crate::interface::fields_layout;
use crate::log::Sites;
use crate::{KernelModule, Memory, Pack, Source, Usage, Variant, limits};

/// Modules kept for reuse. Only arrays that share a binding and keep changing length make so many.
const KEPT_MODULES: usize = 1024;

/// The most that alignment puts between two arrays of a pack.
const PADDING_WORDS: u64 = 4;

/// `[Draw]` methods are among them.
pub struct Kernels {
    pub(crate) program: Rc<Program>,
    pub(crate) target: Target,
    pub(crate) usages: BTreeMap<FunctionId, Usage>,
    sites: Sites,
    device_fields: Vec<GlobalId>,
    modules: RefCell<BTreeMap<(FunctionId, Variant), Rc<KernelModule>>>,
}

impl Kernels {
    /// Fails for kernels that this device could not run.
    pub fn new(program: Rc<Program>, target: &Target) -> Result<Self, Vec<Finding>> {
        let sites = Sites::new(&program);
        // Which fields kernels write is not known until every kernel's usage is.
        let context = Context {
            program: &program,
            device_fields: &[],
            sites: &sites,
            subgroups: target.regular_subgroups,
        };
        let checked_usage = |kernel| {
            let usage = emit::usage(&context, kernel)?;
            limits::check(&program, kernel, &usage, target)?;
            Ok(usage)
        };

        let mut usages = BTreeMap::new();
        let mut refusals = Findings::default();
        for kernel in
            program.function_ids().filter(|id| program[*id].role != Role::Method && program[*id].gpu)
        {
            match checked_usage(kernel) {
                Ok(usage) => {
                    usages.insert(kernel, usage);
                }
                Err(finding) => refusals.add(finding),
            }
        }
        if !refusals.list().is_empty() {
            return Err(refusals.list().to_vec());
        }

        let written: BTreeSet<GlobalId> = usages.values().flat_map(Usage::written_fields).collect();
        let device_fields = written.into_iter().collect();
        Ok(Self {
            program,
            target: target.clone(),
            usages,
            sites,
            device_fields,
            modules: RefCell::default(),
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = FunctionId> {
        self.usages.keys().copied()
    }

    pub fn usage(&self, kernel: FunctionId) -> &Usage {
        &self.usages[&kernel]
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn sites(&self) -> &Sites {
        &self.sites
    }

    /// The fields that any kernel writes, in the order of their buffer. Kernels get the others through their uniform.
    pub fn device_fields(&self) -> &[GlobalId] {
        &self.device_fields
    }

    /// Of the buffer of [`Self::device_fields`].
    pub fn fields_layout(&self) -> layout::Type {
        fields_layout(&self.program, &self.device_fields)
    }

    /// The bytes of the largest array that a kernel can reach.
    pub fn binding_limit(&self) -> u64 {
        self.target.limits.max_storage_buffer_binding_size.min(self.target.limits.max_buffer_size)
    }

    fn context(&self) -> Context<'_> {
        let Self { program, device_fields, sites, target, .. } = self;
        Context { program, device_fields, sites, subgroups: target.regular_subgroups }
    }

    /// All the kernels as one module, for reading.
    pub fn wgsl(&self) -> (String, SourceMap) {
        emit::whole_module(&self.context(), &self.usages)
    }

    /// As a launch with nothing special about it would have it.
    pub fn plain_module(&self, kernel: FunctionId) -> Rc<KernelModule> {
        let arrays = self.usage(kernel).arrays().map(|(source, _)| (source, 1)).collect();
        self.module(kernel, Variant { packs: self.packs(kernel, arrays), ..Variant::default() })
    }

    pub fn module(&self, kernel: FunctionId, variant: Variant) -> Rc<KernelModule> {
        let mut modules = self.modules.borrow_mut();
        if modules.len() >= KEPT_MODULES + self.usages.len() {
            modules.clear();
        }
        let write = |(_, variant): &(FunctionId, Variant)| {
            Rc::new(emit::kernel_module(&self.context(), kernel, self.usage(kernel), variant))
        };
        modules.entry((kernel, variant)).or_insert_with_key(write).clone()
    }

    /// The storage bindings that are left for a kernel's arrays, beside its fields, its log and its shapes.
    fn bindings_for_arrays(&self, kernel: FunctionId) -> usize {
        let usage = self.usage(kernel);
        let has_fields = self.device_fields.iter().any(|id| usage.memory.contains_key(&Memory::Field(*id)));
        let has_log = usage.prints || usage.asserts;
        let taken = usize::from(has_fields) + usize::from(has_log) + usize::from(usage.draws > 0);
        (self.target.limits.max_storage_buffers_per_shader_stage as usize).saturating_sub(taken).max(1)
    }

    /// Which of a kernel's arrays, given with their lengths, must share bindings for the device to take them all.
    /// The smallest do, since they are copied in and out on the device.
    pub fn packs(&self, kernel: FunctionId, arrays: Vec<(Source, u32)>) -> Vec<Pack> {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        struct Binding {
            words: u64,
            arrays: Pack,
        }

        let room = self.bindings_for_arrays(kernel);
        if arrays.len() <= room {
            return Vec::new();
        }
        let alone = |(source, length): (Source, u32)| {
            let element = source.stored_element(&self.program, kernel);
            let stride = self.program.gpu_layout(&element).stride() / 4;
            Binding { words: u64::from(stride) * u64::from(length), arrays: vec![(source, length)] }
        };
        let mut bindings: Vec<Binding> = arrays.into_iter().map(alone).collect();
        bindings.sort();

        // Fill one pack from the smallest before starting another, which copies the fewest arrays.
        let most_words = self.binding_limit() / 4;
        let mut filling = 0;
        while bindings.len() > room {
            let words = bindings[filling].words + PADDING_WORDS + bindings[filling + 1].words;
            // The last two merge even if they are too large, and the launch reports it.
            if words > most_words && filling + 2 < bindings.len() {
                filling += 1;
                continue;
            }
            let next = bindings.remove(filling + 1);
            bindings[filling].words = words;
            bindings[filling].arrays.extend(next.arrays);
            filling = filling.min(bindings.len().saturating_sub(2));
        }
        bindings.into_iter().map(|binding| binding.arrays).filter(|arrays| arrays.len() > 1).collect()
    }
}
