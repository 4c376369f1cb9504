//! Joins a project's shader files into one WGSL text, with a map back to what the user wrote.
//!
//! A file goes through `directives` (all that starts with `#`) and then `modules` (WESL's conditions, and the
//! imports of WESL and naga_oil). Both know their dialects from the text. compute.toys's has a pass of its own.

pub mod calls;
mod context;
mod defines;
mod directives;
mod finder;
mod modules;
mod needed;
pub mod paths;
mod survey;
mod syntax;
pub mod toys;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::link::{Define, DefineUse, Dialect, LinkOptions};
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Sources};

use crate::context::{Context, warning};
use crate::defines::{DefineLog, how_to_give, undeclared};
use crate::directives::{given_macros, preprocess};
pub use crate::finder::{Listed, Store};
pub use crate::needed::{Needed, needed_files, needed_files_and_folders};
pub use crate::survey::{DirectiveLine, ImportedItem, Imports, directive_lines, imports};

pub struct Linked {
    /// With an error in `findings`, as much as could be made. That still serves the editor.
    pub text: MappedText,
    pub findings: Vec<Finding>,
    /// What a compute.toys shader says of its launch.
    pub toy: Option<toys::Passes>,
    defines: DefineLog,
}

/// Joins a root file and what it asks for, from among a project's files.
pub fn link(sources: &Sources, root: FileId, options: &LinkOptions) -> Linked {
    let source = &sources.file(root).text;
    let as_written = |findings| Linked {
        text: MappedText::of_file(root, source),
        findings,
        toy: None,
        defines: DefineLog::default(),
    };
    if options.is_verbatim {
        return as_written(Vec::new());
    }
    if options.dialect.is_none() {
        if let Some(offer) = toys::offer(source, root) {
            return as_written(vec![offer]);
        }
        if options.defines.is_empty() && options.calls.is_empty() && syntax::is_plain(source) {
            return as_written(Vec::new());
        }
    }

    let files = listed(sources);
    let mut context = Context::new(sources, &files, root, options);
    let joined = match options.dialect {
        Some(Dialect::ComputeToys) => {
            toys::link(sources, root, options, |name, from| context.find_file(name, from)).map(|mut toy| {
                calls::append(&mut toy.text, &options.calls);
                (toy.text, Some(toy.passes))
            })
        }
        None => join(&mut context, root).map(|text| (text, None)),
    };
    match joined {
        Ok((text, toy)) => Linked { text, findings: context.findings, toy, defines: context.defines },
        Err(finding) => Linked { defines: context.defines, ..as_written(vec![finding]) },
    }
}

/// The project's file that a path means when it is written in the file `from`.
pub fn find_file(sources: &Sources, from: FileId, path: &str) -> Option<FileId> {
    Context::new(sources, &listed(sources), from, &LinkOptions::of(sources)).find_file(path, from)
}

/// A launch's `include`, which starts from the launch file's folder, in the terms of the project's file names.
pub fn include_folders(launch_name: &str, options: &LinkOptions) -> Vec<String> {
    let launch_folder = if launch_name.is_empty() { String::new() } else { paths::parent(launch_name) };
    options.include.iter().map(|folder| paths::joined(&launch_folder, folder)).collect()
}

fn listed(sources: &Sources) -> Listed<'_> {
    Listed::new(sources.files().map(|(_, file)| file))
}

fn join(context: &mut Context, root: FileId) -> Result<MappedText, Finding> {
    let given = given_macros(context.options);
    let mut preprocessed = preprocess(context, root, &given)?;
    calls::append(&mut preprocessed.text, &context.options.calls);
    let declared = preprocessed.macros.declared.clone();
    let text = modules::link(context, root, preprocessed, given);

    for name in declared {
        let has_value = matches!(context.options.defines.get(name), Some(Define::Text(_)));
        if has_value && !context.defines.is_used(name) {
            let finding = warning(
                None,
                format!("the define `{name}` changes nothing, since the code declares `{name}`"),
            );
            context.report(finding.with_help("an `override` takes its value from the launch's `overrides`"));
        }
    }
    if let Some(finding) = context.defines.unset_features() {
        context.report(finding);
    }
    Ok(text)
}

impl Linked {
    pub fn has_error(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// The defines that the files test or use, in the order first met.
    pub fn defines(&self, options: &LinkOptions) -> Vec<DefineUse> {
        let mut log = self.defines.clone();
        for (name, span) in undeclared(&self.text) {
            log.note_missing(name, span);
        }
        log.into_list(|name| options.defines.contains_key(name))
    }

    /// Adds to each error that is at a missing define how to give it.
    pub fn explain(&self, findings: &mut [Finding]) {
        let missing = undeclared(&self.text);
        for finding in findings.iter_mut().filter(|finding| finding.kind == Kind::CompileError) {
            let Some((name, _)) = missing.iter().find(|(_, span)| finding.span == Some(*span)) else {
                continue;
            };
            let advice = format!("if `{name}` is a define, {}", how_to_give(name));
            finding.help = Some(match finding.help.take() {
                Some(help) if help.ends_with('?') => format!("{help} or {advice}"),
                Some(help) => format!("{help}; {advice}"),
                None => advice,
            });
        }
    }
}
