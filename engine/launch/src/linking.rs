//! What a WGSL launch says of its program's files: which are modules, and how each is joined with its imports.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::link::{Call, Define, Dialect, LinkOptions};
use warpscope_base::source::{FileId, Project, Span};

use crate::{Document, Launch, Node, Section};

/// They decide what the code is, so they are never set aside to make a launch fit it.
pub(crate) const KEYS: [&str; 3] = ["defines", "include", "dialect"];

/// Each is a kernel with a buffer of its own.
const MOST_CALLS: usize = 1000;

/// A module that a dispatch names, or the main file with a dispatch's own defines.
pub struct ModuleUse {
    /// From the main file's folder. `None` for the main file.
    pub file: Option<String>,
    /// Of the file's name, or else of the dispatch.
    pub span: Span,
    pub options: LinkOptions,
}

/// Each once. Where the launch cannot be read, those before the mistake.
pub fn modules(project: &Project) -> Vec<ModuleUse> {
    let Ok(document) = Document::parse(&project.launch.text, FileId::LAUNCH) else { return Vec::new() };
    let root = document.root();
    let (Ok(shared), Some(steps)) = (read(&root), root.get("dispatches")) else { return Vec::new() };
    let mut seen = std::collections::HashSet::from([(None, shared.clone())]);
    let uses = steps.items().map_while(|step| module_of(&step, &shared).ok());
    uses.filter(|used| seen.insert((used.file.clone(), used.options.clone()))).collect()
}

/// `shared` is what the launch gives all its modules.
pub(crate) fn module_of(dispatch: &Node, shared: &LinkOptions) -> Result<ModuleUse, Finding> {
    let name = dispatch.get("module");
    let mut options = shared.clone();
    options.defines.extend(read_defines(dispatch)?);
    Ok(ModuleUse {
        file: name.as_ref().map(Node::text).transpose()?,
        span: name.as_ref().unwrap_or(dispatch).span(),
        options,
    })
}

pub(crate) fn read(root: &Node) -> Result<LinkOptions, Finding> {
    let include = match root.get("include") {
        Some(list) if !list.value.is_list() => return Err(list.expected("a list of folders")),
        Some(list) => list.items().map(|folder| folder.text()).collect::<Result<_, _>>()?,
        None => Vec::new(),
    };
    let dialect = root.get("dialect").map(|node| read_dialect(&node)).transpose()?;
    Ok(LinkOptions {
        defines: read_defines(root)?,
        include,
        dialect,
        is_verbatim: root.get("capture").is_some(),
        calls: read_calls(root)?,
    })
}

/// The one part of a case's `expect` that says what runs.
fn read_calls(root: &Node) -> Result<Vec<Call>, Finding> {
    let Some(returns) = root.get("expect").and_then(|expect| expect.get("returns")) else {
        return Ok(Vec::new());
    };
    let calls = returns.members()?;
    if calls.len() > MOST_CALLS {
        return Err(returns.error(format!("a case makes at most {MOST_CALLS} calls, not {}", calls.len())));
    }
    Ok(calls.iter().map(|call| Call { text: call.key().into(), span: call.key_span() }).collect())
}

fn read_defines(owner: &Node) -> Result<BTreeMap<String, Define>, Finding> {
    let mut defines = BTreeMap::new();
    for node in owner.members_of("defines")? {
        let Some(define) = Define::from_json(&node.value.tree()) else {
            return Err(node.expected("`true`, `false`, a number or a string"));
        };
        defines.insert(node.key().into(), define);
    }
    Ok(defines)
}

fn read_dialect(node: &Node) -> Result<Dialect, Finding> {
    let name = node.text()?;
    let known = Dialect::ALL.iter().map(|dialect| dialect.name());
    Dialect::named(&name).ok_or_else(|| node.unknown("dialect", &name, known))
}

impl Launch {
    /// Gives a define `true`, `false`, a number or a string, or with `None` takes it out.
    pub fn set_define(&mut self, name: &str, value: Option<Json>) {
        self.put(Section::Defines, name, value);
    }

    pub fn include(&self) -> Vec<String> {
        self.list("include").iter().filter_map(Json::as_str).map(String::from).collect()
    }

    pub fn set_include(&mut self, folders: &[String]) {
        self.put_key("include", if folders.is_empty() { None } else { Some(json!(folders)) });
    }

    pub fn dialect(&self) -> Option<Dialect> {
        Dialect::named(self.members.get("dialect")?.as_str()?)
    }

    pub fn set_dialect(&mut self, dialect: Option<Dialect>) {
        self.put_key("dialect", dialect.map(|dialect| dialect.name().into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(project: &Project) -> Result<LinkOptions, Finding> {
        read(&Document::parse(&project.launch.text, FileId::LAUNCH)?.root())
    }

    #[test]
    fn edits_read_back_and_leave_nothing_when_undone() {
        let mut project = Project::default();
        let set = |launch: &mut Launch| {
            launch.set_define("WIDTH", Some(json!(4)));
            launch.set_define("padded", Some(json!(true)));
            launch.set_include(&["shared".into()]);
            launch.set_dialect(Some(Dialect::ComputeToys));
        };
        Launch::edit(&mut project, set).unwrap();
        let defines = [("WIDTH".into(), Define::Text("4".into())), ("padded".into(), Define::On)].into();
        let expected = LinkOptions {
            defines,
            include: vec!["shared".into()],
            dialect: Some(Dialect::ComputeToys),
            ..LinkOptions::default()
        };
        assert_eq!(options(&project), Ok(expected));

        let undo = |launch: &mut Launch| {
            launch.set_define("WIDTH", None);
            launch.set_define("padded", None);
            launch.set_include(&[]);
            launch.set_dialect(None);
        };
        Launch::edit(&mut project, undo).unwrap();
        assert_eq!(project.launch.text, "");
    }

    #[test]
    fn a_mistake_is_named() {
        let message = |text| options(&Project::default().with_launch(text)).unwrap_err().message.clone();
        assert!(message(r#"{"defines": {"N": [1]}}"#).starts_with("`N` needs `true`, `false`, a number"));
        assert!(message(r#"{"include": "shared"}"#).starts_with("`include` needs a list of folders"));
        assert_eq!(message(r#"{"dialect": "toys"}"#), "there is no dialect `toys`");
    }
}
