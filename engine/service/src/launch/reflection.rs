//! What all the modules of a WGSL project ask of its launch, together.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use warpscope_base::link::{DefineUse, LinkOptions};
use warpscope_base::reflection::{Entry, Reflection};
use warpscope_base::source::{FileId, Project, Sources};
use warpscope_launch::linking;
use warpscope_wgsl::UserModule;
use warpscope_wgsl_link::{find_file, link};

use super::WgslLaunch;

pub(crate) fn of_launch(launch: &WgslLaunch) -> Reflection {
    joined(launch.modules.iter().map(|module| &module.reflection))
}

/// The main file, and each module that the launch names, with its defines.
fn roots(project: &Project, sources: &Sources) -> Vec<(FileId, LinkOptions)> {
    let mut roots = vec![(FileId::MAIN, LinkOptions::of(sources))];
    for used in linking::modules(project) {
        let file = used.file.map_or(Some(FileId::MAIN), |name| find_file(sources, FileId::MAIN, &name));
        roots.extend(file.map(|file| (file, used.options)));
    }
    roots
}

/// Those that the modules test or use, whether they compile or not.
pub(crate) fn defines(project: &Project) -> Vec<DefineUse> {
    let sources = Sources::new(project);
    let mut files = BTreeSet::new();
    let mut names = BTreeSet::new();
    let roots = roots(project, &sources).into_iter().filter(|(file, _)| files.insert(*file));
    let uses = roots.flat_map(|(file, options)| link(&sources, file, &options).defines(&options));
    uses.filter(|used| names.insert(used.name.clone())).collect()
}

/// Whatever else its launch holds. `None` if a module does not compile.
pub(crate) fn of_project(project: &Project) -> Option<Reflection> {
    let sources = Sources::new(project);
    let compile = |(file, options): &(FileId, LinkOptions)| {
        UserModule::link(&sources, *file, options, BTreeMap::new()).ok()
    };
    let modules = roots(project, &sources).iter().map(compile).collect::<Option<Vec<_>>>()?;
    Some(joined(modules.iter().map(|module| &module.reflection)))
}

/// Modules share resources and overrides by name, so the first of each name stands for them all.
fn joined<'a>(modules: impl Iterator<Item = &'a Reflection>) -> Reflection {
    let mut all = Reflection::default();
    let mut resources = BTreeMap::new();
    let mut entries = BTreeSet::new();
    let mut overrides = BTreeSet::new();
    let mut structs = HashSet::new();
    for module in modules {
        let mut indices = Vec::new();
        for resource in &module.resources {
            let index = *resources.entry(&resource.name).or_insert(all.resources.len());
            if index == all.resources.len() {
                all.resources.push(resource.clone());
            }
            indices.push(index);
        }
        let renumber = |own: &[usize]| own.iter().map(|&index| indices[index]).collect();
        for entry in module.entries.iter().filter(|entry| entries.insert((entry.span, &entry.name))) {
            all.entries.push(Entry {
                uses: renumber(&entry.uses),
                writes: renumber(&entry.writes),
                ..entry.clone()
            });
        }
        all.overrides
            .extend(module.overrides.iter().filter(|constant| overrides.insert(&constant.name)).cloned());
        all.structs.extend(module.structs.iter().filter(|ty| structs.insert(*ty)).cloned());
        all.uses_f16 |= module.uses_f16;
        all.uses_subgroups |= module.uses_subgroups;
    }
    all
}
