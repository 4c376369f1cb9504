//! Modules, as WESL and naga_oil have them. Each has names of its own, and only what the root uses is linked.

mod conditions;
mod imports;
mod module;
mod output;
mod scopes;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::link::Define;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Span};
use warpscope_base::words::closest;
use warpscope_wgsl_syntax::tokens::tokens;

pub(crate) use self::imports::{Import, MOST_SEGMENTS, import_statements, qualified_paths};
use self::module::{Module, Use, take_imports};
use crate::context::{Context, Result, error};
use crate::defines::how_to_give;
use crate::directives::{Macros, Preprocessed, preprocess};

/// How many modules may pass an item on, each by importing it.
pub(crate) const MOST_HANDS: usize = 32;

/// A module's index, and that of an item in it. The root is module 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ItemId {
    module: usize,
    item: usize,
}

/// What a name or a path stands for.
#[derive(Clone, Debug, PartialEq)]
enum Target {
    Item(ItemId),
    /// A define's value, for `constants::NAME`.
    Value(String),
    /// No module declares it, so it is WGSL's own or it is a mistake.
    Predeclared,
}

/// Links the modules that a preprocessed root asks for. With an error, the text is as much as could be made.
pub(crate) fn link<'a>(
    context: &mut Context<'a>,
    file: FileId,
    root: Preprocessed<'a>,
    given: Macros<'a>,
) -> MappedText {
    // In naga_oil, what the root defines holds in every module.
    let macros = if root.imports.is_empty() { given } else { root.macros };
    let mut text = root.text;
    let linked = translate(context, text.clone(), root.imports).and_then(|(translated, imports)| {
        text = translated;
        if imports.is_empty() && qualified_paths(&tokens(text.text())).is_empty() {
            return Ok(None);
        }
        let root = Module::read(context, file, text.clone(), imports);
        let mut linker = Linker::new(context, macros, root);
        linker.follow_uses()?;
        Ok(Some(output::write(&linker.modules, &linker.linked)))
    });
    match linked {
        Ok(linked) => linked.unwrap_or(text),
        Err(finding) => {
            context.report(finding);
            text
        }
    }
}

/// Applies a text's conditions, and adds its `import` statements to those of its directives.
fn translate(
    context: &mut Context,
    text: MappedText,
    mut imports: Vec<Import>,
) -> Result<(MappedText, Vec<Import>)> {
    let (text, statements) = take_imports(conditions::apply(context, text)?)?;
    imports.extend(statements);
    Ok((text, imports))
}

/// Before modules are joined, every byte of their text is the user's.
fn place(text: &MappedText, bytes: Range<usize>) -> Span {
    text.map().span(bytes).unwrap_or_default()
}

struct Linker<'c, 'a> {
    context: &'c mut Context<'a>,
    macros: Macros<'a>,
    modules: Vec<Rc<Module>>,
    indices: BTreeMap<FileId, usize>,
    /// The answers of the finder, by the asking file and the module's path.
    found: BTreeMap<(FileId, Vec<String>), Option<FileId>>,
    /// For each item in the output, what each of its uses stands for.
    linked: BTreeMap<ItemId, Vec<Target>>,
    /// The root's `override fn`s, by the function that each stands in for.
    overrides: BTreeMap<ItemId, ItemId>,
}

impl<'c, 'a> Linker<'c, 'a> {
    fn new(context: &'c mut Context<'a>, macros: Macros<'a>, root: Module) -> Self {
        Self {
            context,
            macros,
            indices: BTreeMap::from([(root.file, 0)]),
            modules: vec![Rc::new(root)],
            found: BTreeMap::new(),
            linked: BTreeMap::new(),
            overrides: BTreeMap::new(),
        }
    }

    fn follow_uses(&mut self) -> Result<()> {
        let root = self.modules[0].clone();
        let mut waiting: Vec<ItemId> =
            (0..root.items.len()).rev().map(|item| ItemId { module: 0, item }).collect();
        for &id in &waiting {
            if let Some(name) = root.items[id.item].name.as_ref().filter(|name| name.path.len() > 1)
                && let Target::Item(original) = self.resolve(0, name)?
            {
                self.overrides.insert(original, id);
            }
        }

        let mut used_modules = BTreeSet::from([0]);
        while let Some(id) = waiting.pop() {
            if self.linked.contains_key(&id) {
                continue;
            }
            let module = self.modules[id.module].clone();
            let in_module = |item: usize| ItemId { module: id.module, item };
            if used_modules.insert(id.module) {
                let assertions = (0..module.items.len()).filter(|item| module.items[*item].name.is_none());
                waiting.extend(assertions.map(in_module));
            }
            let item = &module.items[id.item];
            let namesakes = item.name.as_ref().and_then(|name| module.declared.get(&name.path[0]));
            waiting.extend(namesakes.and_then(|items| items.get(1)).copied().map(in_module));

            let mut targets = Vec::new();
            for used in &item.uses {
                let mut target = self.resolve(id.module, used)?;
                if let Target::Item(found) = &mut target {
                    *found = self
                        .overrides
                        .get(found)
                        .copied()
                        .filter(|overriding| *overriding != id)
                        .unwrap_or(*found);
                    waiting.push(*found);
                }
                targets.push(target);
            }
            self.linked.insert(id, targets);
        }
        Ok(())
    }

    /// Fails only if a module cannot be read. A name that leads nowhere is reported.
    fn resolve(&mut self, from: usize, used: &Use) -> Result<Target> {
        let module = self.modules[from].clone();
        let span = place(&module.text, used.bytes.clone());
        let first = &used.path[0];
        if let Some(items) = module.declared.get(first)
            && used.path.len() == 1
        {
            if let Some(import) = module.imports.get(first)
                && self.names_item(from, import)?
            {
                let finding = error(import.span, format!("`{first}` is imported, and declared here too"));
                let declaration = place(&module.text, module.items[items[0]].bytes.clone());
                self.context.report(
                    finding.with_other(declaration).with_help("import it under another name, with `as`"),
                );
            }
            return Ok(Target::Item(ItemId { module: from, item: items[0] }));
        }
        match module.imports.get(first) {
            Some(import) if import.path.len() + used.path.len() > 2 => {
                let path = [&import.path[..], &used.path[1..]].concat();
                let is_item = used.path.len() == 1;
                self.resolve_path(path, import.span, if is_item { import.span } else { span })
            }
            _ if used.path.len() > 1 => self.resolve_path(used.path.clone(), span, span),
            _ => self.resolve_in_bare_imports(from, first),
        }
    }

    /// Whether an import is of an item that is there, and not of a module.
    fn names_item(&mut self, from: usize, import: &Import) -> Result<bool> {
        let Some((name, path)) = import.path.split_last() else { return Ok(false) };
        let found = self.module(path, import.span.file)?;
        Ok(found.is_some_and(|found| found != from && self.modules[found].declared.contains_key(name)))
    }

    fn resolve_in_bare_imports(&mut self, from: usize, name: &str) -> Result<Target> {
        let module = self.modules[from].clone();
        for import in &module.bare_imports {
            self.context.budget.spend(1, import.span)?;
            if let Some(found) = self.module(&import.path, import.span.file)?
                && let Some(items) = self.modules[found].declared.get(name)
            {
                return Ok(Target::Item(ItemId { module: found, item: items[0] }));
            }
        }
        Ok(Target::Predeclared)
    }

    /// A missing module is reported at `module_span`, and a missing item at `item_span`.
    fn resolve_path(
        &mut self,
        mut path: Vec<String>,
        mut module_span: Span,
        item_span: Span,
    ) -> Result<Target> {
        for _ in 0..MOST_HANDS {
            let Some(name) = path.pop() else { break };
            let Some(found) = self.module(&path, module_span.file)? else {
                if path == ["constants"] {
                    return Ok(self.constant(&name, item_span));
                }
                let what = format!("the module `{}`", path.join("::").trim_matches('"'));
                return Ok(self.unresolved(self.context.not_found(&what, module_span)));
            };
            let module = self.modules[found].clone();
            if let Some(items) = module.declared.get(&name) {
                return Ok(Target::Item(ItemId { module: found, item: items[0] }));
            }
            let Some(import) = module.imports.get(&name) else {
                return Ok(self.unresolved(self.no_item(&module, &name, item_span)));
            };
            module_span = import.span;
            path = import.path.clone();
        }
        Ok(self.unresolved(error(item_span, "modules import this from each other, and none declares it")))
    }

    fn no_item(&self, module: &Module, name: &str, span: Span) -> Finding {
        let source = self.context.sources.file(module.file);
        let finding = error(span, format!("`{}` declares no `{name}`", source.name));
        if tokens(&source.text).iter().any(|token| token.text == name) {
            return finding.with_help(
                "if a condition leaves it out, give the define with `-D NAME`, with `\"defines\"` in the launch, or \
                 under Defines in the page",
            );
        }
        match closest(name, module.declared.keys().map(String::as_str)) {
            Some(known) => finding.with_help(format!("did you mean `{known}`?")),
            None => finding,
        }
    }

    /// WESL's linkers give a build's values as the module `constants`.
    fn constant(&mut self, name: &str, span: Span) -> Target {
        self.context.defines.note_use(name, span, false);
        match self.context.options.defines.get(name) {
            Some(Define::Text(text)) => Target::Value(format!("({text})")),
            Some(flag) => Target::Value((*flag == Define::On).to_string()),
            None => {
                self.unresolved(error(span, format!("`{name}` is not defined")).with_help(how_to_give(name)))
            }
        }
    }

    fn unresolved(&mut self, finding: Finding) -> Target {
        self.context.report(finding);
        Target::Predeclared
    }

    /// The index of the module that a path in a file names, which is read when it is first asked for.
    fn module(&mut self, path: &[String], asker: FileId) -> Result<Option<usize>> {
        let context = &*self.context;
        let found =
            self.found.entry((asker, path.to_vec())).or_insert_with(|| context.find_module(path, asker));
        let Some(file) = *found else { return Ok(None) };
        if let Some(index) = self.indices.get(&file) {
            return Ok(Some(*index));
        }
        let preprocessed = preprocess(self.context, file, &self.macros)?;
        let (text, imports) = translate(self.context, preprocessed.text, preprocessed.imports)?;
        self.modules.push(Rc::new(Module::read(self.context, file, text, imports)));
        self.indices.insert(file, self.modules.len() - 1);
        Ok(Some(self.modules.len() - 1))
    }
}
