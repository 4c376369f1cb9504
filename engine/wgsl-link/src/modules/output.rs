//! Writes linked modules as one text. A name keeps its spelling unless that would change what some use means.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::mapped::{Edit, MappedText};
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use super::module::{Item, Module};
use super::{ItemId, Target};
use crate::syntax::{follows_separator, is_separator, text_before};

/// The whole of the root, between the other modules' directives and their items that are used.
pub(super) fn write(modules: &[Rc<Module>], linked: &BTreeMap<ItemId, Vec<Target>>) -> MappedText {
    let mut names = Names::new(modules, linked);
    let mut root_edits = Vec::new();
    let mut directives = MappedText::default();
    let mut imported = MappedText::default();
    let mut last_module = 0;
    for (id, targets) in linked {
        let module = &modules[id.module];
        let item = &module.items[id.item];
        if id.module == 0 {
            root_edits.extend(names.edits(*id, module, targets, 0));
            continue;
        }
        if std::mem::replace(&mut last_module, id.module) != id.module {
            for bytes in &module.directives {
                directives.push_part(&module.text, bytes.clone());
                directives.push_hidden("\n");
            }
        }
        let mut text = MappedText::default();
        text.push_part(&module.text, item.bytes.clone());
        imported.push_hidden("\n");
        imported.append(&text.edited(names.edits(*id, module, targets, item.bytes.start)));
        imported.push_hidden("\n");
    }

    let mut output = directives;
    output.append(&modules[0].text.edited(root_edits));
    output.append(&imported);
    for (name, written) in &names.changed {
        output.note_renaming(name, written);
    }
    output
}

struct Names<'m> {
    /// Of the items, in the output.
    chosen: BTreeMap<ItemId, String>,
    /// Every word of every module, which a new name must differ from.
    words: BTreeSet<&'m str>,
    /// For each name that was changed, the last number put after it.
    numbers: BTreeMap<&'m str, u32>,
    /// What the user wrote, by the new name.
    changed: BTreeMap<String, &'m str>,
}

impl<'m> Names<'m> {
    /// The root's items come first, so they are the last to lose their names.
    fn new(modules: &'m [Rc<Module>], linked: &BTreeMap<ItemId, Vec<Target>>) -> Self {
        let words =
            modules.iter().flat_map(|module| tokens(module.text.text())).map(|token| token.text).collect();
        let mut names =
            Self { chosen: BTreeMap::new(), words, numbers: BTreeMap::new(), changed: BTreeMap::new() };
        let item = |id: &ItemId| &modules[id.module].items[id.item];

        // One module's `max` must not stand in for WGSL's in another.
        let mut taken: BTreeSet<&str> = BTreeSet::new();
        for (id, targets) in linked {
            let uses =
                item(id).uses.iter().zip(targets).filter(|(_, target)| **target == Target::Predeclared);
            taken.extend(uses.map(|(used, _)| used.path[0].as_str()));
        }
        let mut given: BTreeMap<(usize, &[String]), String> = BTreeMap::new();
        for id in linked.keys() {
            let Some(path) = item(id).name.as_ref().map(|name| &name.path[..]) else { continue };
            let written = path[path.len() - 1].as_str();
            let name = given.entry((id.module, path));
            let name = name
                .or_insert_with(|| if taken.insert(written) { written.into() } else { names.fresh(written) });
            names.chosen.insert(*id, name.clone());
        }
        names
    }

    fn fresh(&mut self, written: &'m str) -> String {
        let number = self.numbers.entry(written).or_insert(1);
        loop {
            *number += 1;
            let name = format!("{written}_{number}");
            if !self.words.contains(name.as_str()) {
                self.changed.insert(name.clone(), written);
                return name;
            }
        }
    }

    /// What changes in an item, with bytes counted from `origin`.
    fn edits(&mut self, id: ItemId, module: &'m Module, targets: &[Target], origin: usize) -> Vec<Edit> {
        let text = module.text.text();
        let item = &module.items[id.item];
        let own = item.name.as_ref().zip(self.chosen.get(&id));
        let others = item.uses.iter().zip(targets).filter_map(|(used, target)| match target {
            Target::Item(found) => Some((used, self.chosen.get(found)?)),
            Target::Value(value) => Some((used, value)),
            Target::Predeclared => None,
        });
        let mut changes: Vec<_> =
            own.into_iter().chain(others).map(|(used, name)| (used.bytes.clone(), name.clone())).collect();
        changes.retain(|(bytes, name)| text[bytes.clone()] != *name);

        // After `let view = bindings::view;` has lost its path, the local would hide what the path meant.
        let arrivals: BTreeSet<String> = changes.iter().map(|(_, name)| name.clone()).collect();
        let mut new_names = BTreeMap::new();
        for local in locals(text, item).into_iter().filter(|local| arrivals.contains(local.text)) {
            let name = new_names.entry(local.text).or_insert_with(|| self.fresh(local.text));
            changes.push((local.range(), name.clone()));
        }
        changes
            .into_iter()
            .map(|(bytes, name)| Edit::replace(bytes.start - origin..bytes.end - origin, name))
            .collect()
    }
}

/// The words of a function that may be its parameters or locals, where they are declared and where used.
fn locals<'m>(text: &'m str, item: &Item) -> Vec<Token<'m>> {
    let mut tokens = tokens(&text[item.bytes.clone()]);
    if !tokens.iter().any(|token| token.text == "fn") {
        return Vec::new();
    }
    for token in &mut tokens {
        token.start += item.bytes.start;
    }
    let global: BTreeSet<usize> = item.uses.iter().chain(&item.name).map(|used| used.bytes.start).collect();
    let is_local = |index: usize| {
        let is_enumerant = index >= 3
            && tokens[index - 3].text == "@"
            && matches!(tokens[index - 2].text, "builtin" | "interpolate" | "diagnostic");
        let is_in_path = follows_separator(&tokens, index) || is_separator(&tokens, index + 1);
        tokens[index].kind == TokenKind::Word
            && !global.contains(&tokens[index].start)
            && !matches!(text_before(&tokens, index), "." | "@")
            && !is_enumerant
            && !is_in_path
    };
    (0..tokens.len()).filter(|index| is_local(*index)).map(|index| tokens[index]).collect()
}
