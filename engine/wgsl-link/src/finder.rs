//! Which file an `#include`, an `#import` or a module's path means.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use warpscope_base::source::SourceFile;

use crate::directives::declared_module;
use crate::paths::{self, joined, parent};

const ENDINGS: [&str; 2] = [".wesl", ".wgsl"];
/// PlayCanvas keeps its chunks as strings in these.
const SCRIPT_ENDINGS: [&str; 3] = [".js", ".mjs", ".ts"];
/// Where a package keeps its modules, from its own folder.
const PACKAGE_FOLDERS: [&str; 3] = ["src", "shaders", ""];
/// How many folders above a file its package's root may be.
const LEVELS_UP: usize = 8;

/// Files, by normalized path.
pub trait Store {
    fn has(&self, path: &str) -> bool;

    fn read(&self, path: &str) -> Option<Cow<'_, str>>;

    /// The files among which to search for one whose path cannot be worked out.
    fn paths(&self) -> Vec<String>;
}

/// Files that are at hand. Of two with one path, the first counts.
pub struct Listed<'a>(BTreeMap<String, (usize, &'a str)>);

impl<'a> Listed<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        let mut by_path = BTreeMap::new();
        for (index, file) in files.into_iter().enumerate() {
            by_path.entry(paths::normalized(&file.name)).or_insert((index, file.text.as_str()));
        }
        Self(by_path)
    }

    pub fn index(&self, path: &str) -> Option<usize> {
        self.0.get(path).map(|(index, _)| *index)
    }
}

impl Store for Listed<'_> {
    fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    fn read(&self, path: &str) -> Option<Cow<'_, str>> {
        self.0.get(path).map(|(_, text)| Cow::Borrowed(*text))
    }

    fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }
}

pub(crate) struct Finder<'a> {
    store: &'a dyn Store,
    /// The file that linking starts from.
    root: String,
    pub include: Vec<String>,
    /// Files by their `#define_import_path`.
    declared: OnceCell<BTreeMap<String, String>>,
}

impl<'a> Finder<'a> {
    pub fn new(store: &'a dyn Store, root: &str, include: Vec<String>) -> Self {
        Self { store, root: paths::normalized(root), include, declared: OnceCell::new() }
    }

    /// Where a file's includes are looked for, in order.
    pub fn folders(&self, from: &str) -> Vec<String> {
        let mut folders = vec![parent(from)];
        for folder in self.include.iter().cloned().chain([parent(&self.root)]) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    /// The file that a path names, with or without its ending.
    pub fn file(&self, name: &str, from: &str) -> Option<String> {
        self.folders(from)
            .iter()
            .find_map(|folder| self.file_in(folder, name))
            .or_else(|| self.chunk(name, from))
    }

    /// The file of a module. A path's first segment may be a file's name, in quotes.
    pub fn module(&self, path: &[String], from: &str) -> Option<String> {
        let (first, rest) = path.split_first()?;
        match first.as_str() {
            "package" => self.package_module(rest, from),
            "super" => {
                let levels = path.iter().take_while(|segment| *segment == "super").count();
                let folder = joined(from, &"../".repeat(levels));
                self.module_in(&folder, &path[levels..])
            }
            _ if first.starts_with('"') => self.quoted_module(first.trim_matches('"'), from),
            _ => {
                let by_place =
                    || self.packages(first, from).iter().find_map(|root| self.module_in(root, rest));
                by_place().or_else(|| self.declared().get(&path.join("::")).cloned())
            }
        }
    }

    fn file_in(&self, folder: &str, name: &str) -> Option<String> {
        let path = joined(folder, name);
        ["", ".wgsl", ".wesl"]
            .iter()
            .map(|ending| format!("{path}{ending}"))
            .find(|path| self.store.has(path))
    }

    /// PlayCanvas calls `indirect-core.js` `indirectCoreCS`, in whichever folder it is.
    fn chunk(&self, name: &str, from: &str) -> Option<String> {
        let squashed = |text: &str| text.replace(['-', '_'], "").to_lowercase();
        let stem = ["CS", "VS", "PS"].iter().find_map(|stage| name.strip_suffix(stage))?;
        let stems = [squashed(name), squashed(stem), format!("compute{}", squashed(stem))];
        let is_chunk = |path: &&String| {
            let mut endings = ENDINGS.iter().chain(&SCRIPT_ENDINGS);
            let stem = endings.find_map(|ending| paths::name(path).strip_suffix(ending));
            stem.is_some_and(|stem| stems.contains(&squashed(stem)))
        };
        let all = self.store.paths();
        let chunks: Vec<&String> = all.iter().filter(is_chunk).collect();
        self.folders(from).iter().find_map(|folder| {
            let inside = chunks.iter().filter(|path| paths::under(folder, path).is_some());
            // The same chunk may be there in GLSL, and for another stage.
            let stage = if name.ends_with("VS") { "/vert/" } else { "/frag/" };
            inside
                .min_by_key(|path| (path.contains("glsl/"), !path.contains(stage)))
                .map(|path| (*path).clone())
        })
    }

    /// Bevy names such a file from its folder of assets, which is somewhere above.
    fn quoted_module(&self, name: &str, from: &str) -> Option<String> {
        self.file(name, from).or_else(|| ancestors(from).find_map(|folder| self.file_in(&folder, name)))
    }

    fn package_module(&self, path: &[String], from: &str) -> Option<String> {
        let found = self.package_roots(from).iter().find_map(|root| self.module_in(root, path));
        found.or_else(|| path.is_empty().then(|| self.root.clone()))
    }

    /// The folders that `package` may mean in a file, the likeliest first.
    fn package_roots(&self, from: &str) -> Vec<String> {
        let mut roots = Vec::new();
        for folder in &self.include {
            let Some(rest) = paths::under(folder, from) else { continue };
            if let Some((package, _)) = rest.split_once('/') {
                let package = joined(folder, package);
                let is_foreign = paths::under(folder, &self.root).is_none();
                let inner = PACKAGE_FOLDERS.iter().filter(|inner| is_foreign || !inner.is_empty());
                roots.extend(inner.map(|inner| joined(&package, inner)));
            }
            roots.push(folder.clone());
        }
        roots.push(parent(&self.root));
        roots.retain(|root| paths::under(root, from).is_some());
        roots.extend(ancestors(from));
        roots.extend(self.include.iter().cloned());
        roots
    }

    /// The folders that a package of this name may have its modules in.
    fn packages(&self, name: &str, from: &str) -> Vec<String> {
        let inside = self.folders(from).into_iter().map(|folder| joined(&folder, name));
        let around =
            self.include.iter().flat_map(|folder| [folder.clone(), parent(folder)]).chain(ancestors(from));
        let named = around.filter(|folder| paths::name(folder).replace('-', "_") == name);
        let roots = |package: String| PACKAGE_FOLDERS.iter().rev().map(move |inner| joined(&package, inner));
        inside.chain(named).flat_map(roots).collect()
    }

    fn module_in(&self, root: &str, path: &[String]) -> Option<String> {
        let place = joined(root, &path.join("/"));
        let stems = [place.clone(), joined(&place, "lib"), joined(&place, "package")];
        let mut candidates = stems.iter().flat_map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")));
        candidates.find(|path| self.store.has(path))
    }

    fn declared(&self) -> &BTreeMap<String, String> {
        self.declared.get_or_init(|| {
            let mut declared = BTreeMap::new();
            for path in self.store.paths() {
                if ENDINGS.iter().any(|ending| path.ends_with(ending))
                    && let Some(name) = self.store.read(&path).and_then(|text| declared_module(&text))
                {
                    declared.entry(name).or_insert(path);
                }
            }
            declared
        })
    }
}

/// A file's folder, and those above it.
fn ancestors(path: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(parent(path)), |folder| Some(parent(folder))).take(LEVELS_UP)
}

/// The bytes of an included file that are WGSL: all of them, or a script's first template literal.
pub(crate) fn shader_bytes(name: &str, text: &str) -> Range<usize> {
    let literal = || {
        let marker = text.find("/* wgsl */").unwrap_or(0);
        let start = marker + text[marker..].find('`')? + 1;
        let mut ticks = text[start..].match_indices('`').map(|(at, _)| start + at);
        Some(start..ticks.find(|&end| !text[..end].ends_with('\\'))?)
    };
    let is_script = SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending));
    is_script.then(literal).flatten().unwrap_or(0..text.len())
}
