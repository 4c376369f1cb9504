//! The modules that a launch runs: one for each file, set of defines and set of overrides.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::link::LinkOptions;
use warpscope_base::reflection::{Entry, Reflection, Slot};
use warpscope_base::shader::Shader;
use warpscope_base::source::{FileId, Sources, Span};

use super::limits::Limits;
use super::{MOST_SUGGESTED, overrides, steps};
use crate::Node;
use crate::linking::{self, ModuleUse};

/// A WGSL file, compiled. A launch's overrides decide its sizes, so reading one may compile it several times.
pub trait Module {
    /// The file that a dispatch's `module` names.
    fn find(sources: &Sources, name: &str) -> Option<FileId>
    where
        Self: Sized;

    fn compile(
        sources: &Sources,
        root: FileId,
        options: &LinkOptions,
        overrides: BTreeMap<String, f64>,
    ) -> Result<Self, Vec<Finding>>
    where
        Self: Sized;

    /// What a device runs.
    fn shader(&self) -> &Rc<Shader>;

    /// What the user wrote.
    fn reflection(&self) -> &Reflection;

    /// Where a module that prints or asserts takes its log.
    fn log_slot(&self) -> Option<Slot>;

    fn usage(&self, entry: &Entry) -> Usage;

    /// Adds to a launch what the module's dialect implies, and says what it took for granted. The dispatches that
    /// it adds are its entry points, in order.
    fn complete(&self, launch: &mut serde_json::Value) -> Vec<String>;
}

/// What an entry point's code does with its inputs, as far as a guess must know.
#[derive(Default)]
pub struct Usage {
    /// Along x, y and z: whether it tells one workgroup from another.
    pub axes: [bool; 3],
    /// It writes a buffer or a texture other than by atomics.
    pub stores_plainly: bool,
    pub overrides: Vec<String>,
    /// The overrides' values leave no array without elements, no division by zero and the like.
    pub has_pipeline: bool,
    /// Each texture that it samples, with the sampler.
    pub sampled: Vec<(String, String)>,
    /// The variables whose length or size it asks for.
    pub measured: Vec<String>,
}

/// A module with a value for each override.
pub(super) struct Variant<M> {
    pub module: Rc<M>,
    pub file: FileId,
    /// The overrides whose values are guesses.
    pub guessed: Vec<String>,
}

pub(super) struct Modules<M> {
    pub main: Rc<Variant<M>>,
    /// For each listed step. `None` for one that is no dispatch, or that does not compile.
    pub by_step: Vec<Option<Rc<Variant<M>>>>,
    /// The main one first.
    pub distinct: Vec<Rc<Variant<M>>>,
    /// By file and entry point: what reports and the debugger call it, and its place.
    kernels: BTreeMap<(FileId, String), (String, Span)>,
}

/// Why a step has no module.
pub(super) struct Uncompiled {
    /// `None` where the project lacks it.
    pub file: Option<FileId>,
    pub findings: Vec<Finding>,
}

/// A file with its defines, before any override has a value.
pub(super) struct Declared<M> {
    pub module: Rc<M>,
    pub file: FileId,
    pub options: LinkOptions,
}

/// Compiles each thing once, however many steps run it.
struct Cache<'a, M> {
    sources: &'a Sources,
    limits: &'a Limits,
    files: HashMap<String, FileId>,
    declared: HashMap<(FileId, LinkOptions), Compiled<Declared<M>>>,
    variants: HashMap<VariantKey, Compiled<Variant<M>>>,
}

type Compiled<T> = Result<Rc<T>, Vec<Finding>>;

/// The declared shader's id, and the bits of the given values.
type VariantKey = (u64, Vec<(String, u64)>);

impl<M: Module> Modules<M> {
    pub fn compile(
        sources: &Sources,
        root: &Node,
        listed: Option<&[Node]>,
        limits: &Limits,
    ) -> Result<Self, Vec<Finding>> {
        let options = linking::read(root)?;
        let mut cache = Cache::<M>::new(sources, limits);
        let mut dispatches = Vec::new();
        for (index, step) in listed.unwrap_or_default().iter().enumerate() {
            if steps::is_dispatch(step) {
                let used = linking::module_of(step, &options)?;
                let file = cache.find(step, &used)?;
                dispatches.push((index, step, cache.declare(file, used.options)?));
            }
        }
        // The main file may need a define that only its dispatches give.
        let main = match dispatches.iter().find(|(.., declared)| declared.file == FileId::MAIN) {
            Some((_, step, declared)) => (declared.clone(), Some(*step)),
            None => (cache.declare(FileId::MAIN, options)?, None),
        };

        let shared = root.members_of("overrides")?;
        let declared = dispatches.iter().map(|(.., declared)| declared).chain([&main.0]);
        overrides::check_names(
            &shared,
            declared.flat_map(|declared| &declared.module.reflection().overrides),
        )?;
        let main = cache.specialize(&main.0, &shared, main.1)?;
        let mut by_step = vec![None; listed.map_or(0, <[Node]>::len)];
        for (index, step, declared) in &dispatches {
            by_step[*index] = Some(cache.specialize(declared, &shared, Some(step))?);
        }

        Ok(Self::new(sources, main, by_step))
    }

    /// For a capture, in which a module that does not compile stops only its own steps. Also gives those, by index.
    pub fn compile_each(
        sources: &Sources,
        root: &Node,
        listed: &[Node],
        limits: &Limits,
    ) -> Result<(Self, BTreeMap<usize, Uncompiled>), Vec<Finding>> {
        let options = linking::read(root)?;
        let mut cache = Cache::<M>::new(sources, limits);
        // Its names are the files' own, with no folders to search.
        cache.files.extend(sources.files().map(|(id, file)| (file.name.clone(), id)));
        let mut by_step = vec![None; listed.len()];
        let mut uncompiled = BTreeMap::new();
        for (index, step) in listed.iter().enumerate().filter(|(_, step)| steps::is_dispatch(step)) {
            match cache.variant_of(step, &options) {
                Ok(variant) => by_step[index] = Some(variant),
                Err(failure) => _ = uncompiled.insert(index, failure),
            }
        }

        let main = match (by_step.iter().flatten().next(), uncompiled.values().next()) {
            (Some(first), _) => first.clone(),
            (None, Some(failure)) => return Err(failure.findings.clone()),
            (None, None) => {
                let declared = cache.declare(FileId::MAIN, options)?;
                cache.specialize(&declared, &[], None)?
            }
        };
        Ok((Self::new(sources, main, by_step), uncompiled))
    }

    fn new(sources: &Sources, main: Rc<Variant<M>>, by_step: Vec<Option<Rc<Variant<M>>>>) -> Self {
        let mut seen = BTreeSet::new();
        let all = [&main].into_iter().chain(by_step.iter().flatten());
        let distinct: Vec<_> =
            all.filter(|variant| seen.insert(variant.module.shader().id)).cloned().collect();
        Self { kernels: name_kernels(sources, &distinct), main, by_step, distinct }
    }

    /// The program is a library, or has only vertex and fragment functions.
    pub fn has_nothing_to_run(&self) -> bool {
        self.kernels.is_empty() && self.distinct.iter().all(|variant| variant.file == FileId::MAIN)
    }

    pub fn reflections(&self) -> Vec<&Reflection> {
        self.distinct.iter().map(|variant| variant.module.reflection()).collect()
    }

    pub fn kernel_name(&self, file: FileId, entry: &str) -> Result<String, Finding> {
        let found = self.kernels.get(&(file, entry.to_owned())).map(|(name, _)| name.clone());
        found.ok_or_else(|| Finding::internal("every entry point of a launch's modules has a name"))
    }

    /// In the order of the sources.
    pub fn kernels(&self) -> Vec<(String, Span)> {
        let mut kernels: Vec<_> = self.kernels.values().cloned().collect();
        kernels.sort_by_key(|(_, span)| *span);
        kernels
    }
}

fn short_name(sources: &Sources, file: FileId) -> &str {
    let name = &sources.file(file).name;
    Path::new(name).file_name().and_then(|name| name.to_str()).unwrap_or(name)
}

/// An entry point goes by its own name, unless one of an earlier file has that.
fn name_kernels<M: Module>(
    sources: &Sources,
    variants: &[Rc<Variant<M>>],
) -> BTreeMap<(FileId, String), (String, Span)> {
    let mut owners = BTreeMap::new();
    let mut kernels = BTreeMap::new();
    for variant in variants {
        for Entry { name, span, .. } in &variant.module.reflection().entries {
            let is_first = *owners.entry(name).or_insert(variant.file) == variant.file;
            let shown = if is_first {
                name.clone()
            } else {
                format!("{name} ({})", short_name(sources, variant.file))
            };
            kernels.entry((variant.file, name.clone())).or_insert((shown, *span));
        }
    }
    kernels
}

impl<'a, M: Module> Cache<'a, M> {
    fn new(sources: &'a Sources, limits: &'a Limits) -> Self {
        Self { sources, limits, files: HashMap::new(), declared: HashMap::new(), variants: HashMap::new() }
    }

    /// For a dispatch that has all its overrides itself.
    fn variant_of(&mut self, step: &Node, options: &LinkOptions) -> Result<Rc<Variant<M>>, Uncompiled> {
        let unfound = |finding: Finding| Uncompiled { file: None, findings: vec![finding] };
        let used = linking::module_of(step, options).map_err(unfound)?;
        let file = self.find(step, &used).map_err(unfound)?;
        let variant =
            self.declare(file, used.options).and_then(|declared| self.specialize(&declared, &[], Some(step)));
        variant.map_err(|findings| Uncompiled { file: Some(file), findings })
    }

    fn find(&mut self, step: &Node, used: &ModuleUse) -> Result<FileId, Finding> {
        let (Some(name), Some(key)) = (&used.file, step.get("module")) else { return Ok(FileId::MAIN) };
        if let Some(&file) = self.files.get(name) {
            return Ok(file);
        }
        let known = self.sources.files().map(|(file, _)| short_name(self.sources, file)).take(MOST_SUGGESTED);
        let found = if used.options.is_verbatim { None } else { M::find(self.sources, name) };
        let file = found.ok_or_else(|| key.unknown("module", name, known))?;
        self.files.insert(name.clone(), file);
        Ok(file)
    }

    fn declare(&mut self, file: FileId, options: LinkOptions) -> Compiled<Declared<M>> {
        let declared = self.declared.entry((file, options.clone())).or_insert_with(|| {
            let module = Rc::new(M::compile(self.sources, file, &options, BTreeMap::new())?);
            Ok(Rc::new(Declared { module, file, options }))
        });
        declared.clone()
    }

    /// `shared` are the launch's overrides, and the dispatch's own go before them.
    fn specialize(
        &mut self,
        declared: &Declared<M>,
        shared: &[Node],
        dispatch: Option<&Node>,
    ) -> Compiled<Variant<M>> {
        let known = &declared.module.reflection().overrides;
        let own = dispatch.map_or(Ok(Vec::new()), |dispatch| dispatch.members_of("overrides"))?;
        overrides::check_names(&own, known.iter())?;
        let mut given = overrides::read_values(shared, known)?;
        given.extend(overrides::read_values(&own, known)?);

        let bits = given.iter().map(|(name, value)| (name.clone(), value.to_bits())).collect();
        let key = (declared.module.shader().id, bits);
        let compile = || overrides::apply(self.sources, declared, given, self.limits).map(Rc::new);
        self.variants.entry(key).or_insert_with(compile).clone()
    }
}
