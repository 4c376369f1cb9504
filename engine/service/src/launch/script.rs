//! A script's launch: fields to set and methods to call.

use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_base::source::{FileId, Project};
use warpscope_host::{Compiled, Host};

use super::{Document, Node};

pub(crate) struct ScriptLaunch {
    pub compiled: Rc<Compiled>,
    pub subgroup_size: u32,
    sets: Vec<(String, Json)>,
    calls: Vec<String>,
}

pub(crate) fn script(project: &Project, compiled: Rc<Compiled>) -> Result<ScriptLaunch, Finding> {
    let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let root = document.root();
    root.only(&["set", "call", "subgroup_size"])?;
    // A host only queues work, so trying the launch on one finds its mistakes and runs nothing.
    let mut trial = Host::new(compiled.clone());
    let place = |node: &Node, mut finding: Finding| {
        (finding.other, finding.span) = (finding.span, Some(node.span()));
        finding
    };
    let (mut sets, mut calls) = (Vec::new(), Vec::new());
    for node in root.members_of("set")? {
        trial.set(node.key(), node.json).map_err(|finding| place(&node, finding))?;
        sets.push((node.key().to_owned(), node.json.clone()));
    }
    for node in root.get("call").map_or(Vec::new(), |calls| calls.items()) {
        trial.call(node.text()?).map_err(|finding| place(&node, finding))?;
        calls.push(node.text()?.to_owned());
    }
    Ok(ScriptLaunch { compiled, subgroup_size: super::subgroup_size(&root)?, sets, calls })
}

impl ScriptLaunch {
    pub fn host(&self, simulated: &[(String, u32)]) -> Result<Host, Finding> {
        let mut host = Host::new(self.compiled.clone());
        host.simulate(simulated);
        self.sets.iter().try_for_each(|(path, value)| host.set(path, value))?;
        host.start();
        self.calls.iter().try_for_each(|path| host.call(path))?;
        Ok(host)
    }
}
