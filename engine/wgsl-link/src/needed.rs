//! Finds the files that a program may need, under any defines, so that a project can hold them all.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::limits::PROJECT_FILES;
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::Token;

use crate::directives::{Directive, Part, parts};
use crate::finder::{Finder, Store, shader_bytes};
use crate::modules::{Import, import_statements, qualified_paths};
use crate::paths;

/// How many names that are not found are looked for in every folder.
const MOST_GUESSES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needed {
    /// Normalized paths, the roots first. It stops at one more than a project may have.
    pub files: Vec<String>,
    /// The include folders that were given, and then those that were guessed.
    pub include: Vec<String>,
}

/// The files that some roots ask for, directly or not. One that is not found is left for linking to report.
pub fn needed_files(store: &dyn Store, roots: &[String], include: &[String]) -> Needed {
    gather(store, roots, include, 0)
}

/// As [`needed_files`], but a file that is not found is looked for in all the store's folders, the nearest first.
pub fn needed_files_and_folders(store: &dyn Store, roots: &[String], include: &[String]) -> Needed {
    gather(store, roots, include, MOST_GUESSES)
}

fn gather(store: &dyn Store, roots: &[String], include: &[String], mut guesses_left: usize) -> Needed {
    let mut needed = Needed { files: Vec::new(), include: include.to_vec() };
    for root in roots.iter().map(|root| paths::normalized(root)) {
        if !needed.files.contains(&root) {
            needed.files.push(root);
        }
    }
    for root in needed.files.clone() {
        let mut finder = Finder::new(store, &root, needed.include);
        let mut seen = BTreeSet::from([root.clone()]);
        let mut waiting = vec![root];
        while let Some(from) = waiting.pop()
            && needed.files.len() <= PROJECT_FILES
        {
            for request in store.read(&from).map(|text| requests(&from, &text)).unwrap_or_default() {
                let mut found = request.find(&finder, &from);
                if found.is_empty() && guesses_left > 0 {
                    guesses_left -= 1;
                    found = request.guess(&mut finder, store, &from);
                }
                for path in found.into_iter().filter(|path| seen.insert(path.clone())) {
                    if !needed.files.contains(&path) && needed.files.len() <= PROJECT_FILES {
                        needed.files.push(path.clone());
                    }
                    waiting.push(path);
                }
            }
        }
        needed.include = finder.include;
    }
    needed
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    File(String),
    /// `#import name`.
    FileOrModule(String),
    /// A path to a module, or to an item in one.
    Path(Vec<String>),
}

impl Request {
    fn find(&self, finder: &Finder, from: &str) -> Vec<String> {
        match self {
            Self::File(name) => {
                let repeated = || finder.file(name.split_once(',')?.0.trim(), from);
                finder.file(name, from).or_else(repeated).into_iter().collect()
            }
            Self::FileOrModule(name) => {
                let as_module = |name: String| finder.module(&[name], from);
                let found = finder.file(name, from).or_else(|| as_module(name.clone()));
                found.or_else(|| as_module(format!("\"{name}\""))).into_iter().collect()
            }
            Self::Path(path) => {
                let modules = [&path[..], &path[..path.len().saturating_sub(1)]];
                modules.iter().filter_map(|module| finder.module(module, from)).collect()
            }
        }
    }

    /// Gives the finder the nearest folder that answers this, if one does.
    fn guess(&self, finder: &mut Finder, store: &dyn Store, from: &str) -> Vec<String> {
        let mut folders = BTreeSet::new();
        for path in store.paths().iter().filter(|path| self.may_be(path)) {
            folders.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
            folders.insert(String::new());
        }
        let shared = |folder: &str| {
            folder.split('/').zip(from.split('/')).take_while(|(one, other)| one == other).count()
        };
        let mut folders: Vec<String> = folders.into_iter().collect();
        folders.sort_by_key(|folder| (std::cmp::Reverse(shared(folder)), folder.matches('/').count()));
        for folder in folders {
            finder.include.push(folder);
            let found = self.find(finder, from);
            if !found.is_empty() {
                return found;
            }
            finder.include.pop();
        }
        Vec::new()
    }

    /// A quick test that leaves few folders to try.
    fn may_be(&self, path: &str) -> bool {
        match self {
            Self::File(name) if name.ends_with('S') => path.contains("wgsl"),
            Self::File(name) | Self::FileOrModule(name) => {
                path.contains(paths::name(&paths::normalized(name)))
            }
            Self::Path(segments) => segments.iter().any(|segment| path.contains(segment.trim_matches('"'))),
        }
    }
}

fn requests(name: &str, text: &str) -> BTreeSet<Request> {
    let mut requests = BTreeSet::new();
    let mut imports = Vec::new();
    let mut paths = Vec::new();
    // What does not read as an import is for linking to report.
    let read = |tokens: &[Token]| Import::read_all(tokens, Span::default(), |_| None).unwrap_or_default();
    for part in parts(text, shader_bytes(name, text)) {
        match part {
            Part::Directive(directive @ Directive { keyword: "include", .. }) => {
                requests.extend(directive.included(text).map(|name| Request::File(name.into())));
            }
            Part::Directive(directive @ Directive { keyword: "import", .. }) => {
                match directive.imported_whole(text) {
                    Some(name) => requests.extend([Request::FileOrModule(name.into())]),
                    None => imports.extend(read(&directive.arguments)),
                }
            }
            Part::Directive(directive) => paths.extend(qualified_paths(&directive.arguments)),
            Part::Code { tokens, .. } => {
                let mut done = 0;
                for statement in import_statements(&tokens) {
                    paths.extend(qualified_paths(&tokens[done..statement.start]));
                    imports.extend(read(&tokens[statement.start + 1..statement.end]));
                    done = statement.end;
                }
                paths.extend(qualified_paths(&tokens[done..]));
            }
        }
    }

    // Under different conditions, one name may be imported from several places.
    let mut imported: BTreeMap<&str, BTreeSet<&[String]>> = BTreeMap::new();
    for import in &imports {
        imported.entry(&import.name).or_default().insert(&import.path);
        requests.insert(Request::Path(import.path.clone()));
    }
    for (_, path) in paths {
        match imported.get(path[0].as_str()) {
            Some(prefixes) => {
                requests.extend(prefixes.iter().map(|prefix| Request::Path([prefix, &path[1..]].concat())))
            }
            None => requests.extend([Request::Path(path)]),
        }
    }
    requests
}
