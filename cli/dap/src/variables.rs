//! Scopes, variables and watches, read a window at a time.

use std::ops::Range;

use serde_json::{Value as Json, json};
use warpscope_protocol::debug::tree::{Item, Listing, Path, Root, Section};
use warpscope_protocol::debug::{Browse, Watchpoint};

use crate::breakpoints::Breakpoints;
use crate::messages::{DataBreakpointInfo, Evaluate, Refusal, Reply, Scopes, Variables};
use crate::session::Session;
use crate::threads::Frame;

/// A client that asks for all of a longer list gets ranges to unfold.
const LONGEST_WHOLE_LIST: u32 = 1024;
/// So does one that asks for a longer page.
const LONGEST_PAGE: u32 = 65_536;
/// The ranges that a longer range unfolds into.
const FAN_OUT: u32 = 32;

/// What a `variablesReference` unfolds.
#[derive(Clone)]
pub struct Node {
    frame: Frame,
    path: Path,
    parts: Range<u32>,
    is_list: bool,
}

impl Session {
    fn browse(&mut self, frame: Frame, path: &Path, window: Range<u32>) -> Reply<Listing> {
        Ok(self.engine.ask(Browse {
            thread: frame.thread,
            call: frame.call,
            path: path.clone(),
            window,
        })??)
    }

    pub fn scopes(&mut self, arguments: Scopes) -> Reply {
        let frame = self.frame_with_id(Some(arguments.frame_id))?;
        let sections = [
            (Section::Locals, "Locals"),
            (Section::Globals, "Globals"),
            (Section::Memory, "Memory"),
            (Section::Ids, "Thread"),
        ];
        let mut scopes = Vec::new();
        for (section, name) in sections {
            let path = Path::of(Root::Section(section));
            let count = self.browse(frame, &path, 0..0)?.item.part_count;
            // A client unfolds the first scope, which should be the same one at every stop of a thread.
            if count == 0 && (section != Section::Locals || self.is_at_end()) {
                continue;
            }
            let reference = self.nodes.add(Node { frame, path, parts: 0..count, is_list: false });
            let mut scope = json!({ "name": name, "variablesReference": reference, "expensive": false });
            if section == Section::Locals {
                scope["presentationHint"] = "locals".into();
            }
            scopes.push(scope);
        }
        Ok(json!({ "scopes": scopes }))
    }

    pub fn variables(&mut self, arguments: Variables) -> Reply {
        let node = self.nodes.get(arguments.variables_reference, "variable")?.clone();
        let other_kind = if node.is_list { "named" } else { "indexed" };
        if arguments.filter.as_deref() == Some(other_kind) {
            return Ok(json!({ "variables": [] }));
        }

        let count = arguments.count.filter(|&count| count > 0);
        let start = node.parts.start.saturating_add(arguments.start.unwrap_or(0));
        let window = start..node.parts.end.min(start.saturating_add(count.unwrap_or(u32::MAX)));
        let longest = if count.is_some() { LONGEST_PAGE } else { LONGEST_WHOLE_LIST };
        if node.is_list && window.len() > longest as usize {
            return Ok(json!({ "variables": self.ranges(&node, window) }));
        }

        let mut variables = Vec::new();
        for item in self.browse(node.frame, &node.path, window)?.parts {
            let path = node.path.to_part(&item.name);
            let mut variable = self.describe(node.frame, &path, &item);
            variable["evaluateName"] = path.expression().into();
            variable["name"] = item.name.into();
            variable["value"] = item.value.into();
            variables.push(variable);
        }
        Ok(json!({ "variables": variables }))
    }

    fn ranges(&mut self, list: &Node, window: Range<u32>) -> Vec<Json> {
        let mut length = LONGEST_WHOLE_LIST;
        while (window.len() as u32).div_ceil(length) > FAN_OUT {
            length *= FAN_OUT;
        }
        let range = |first: u32| {
            let parts = first..window.end.min(first.saturating_add(length));
            let name = format!("[{first}..{}]", parts.end - 1);
            json!({ "name": name, "value": "", "variablesReference": self.nodes.add(Node { parts, ..list.clone() }) })
        };
        window.clone().step_by(length as usize).map(range).collect()
    }

    /// The members that a variable and the result of an expression share.
    fn describe(&mut self, frame: Frame, path: &Path, item: &Item) -> Json {
        let mut json = json!({ "variablesReference": 0 });
        if let Some(ty) = &item.ty {
            json["type"] = ty.clone().into();
        }
        if item.part_count > 0 {
            let node = Node { frame, path: path.clone(), parts: 0..item.part_count, is_list: item.is_list };
            json["variablesReference"] = self.nodes.add(node).into();
            json[if item.is_list { "indexedVariables" } else { "namedVariables" }] = item.part_count.into();
        }
        json
    }

    pub fn evaluate(&mut self, arguments: &Evaluate) -> Reply {
        let frame = self.frame_with_id(arguments.frame_id)?;
        let path = Path::of(Root::Expression(arguments.expression.trim().into()));
        let item = self.browse(frame, &path, 0..0)?.item;
        let mut body = self.describe(frame, &path, &item);
        body["result"] = item.value.into();
        Ok(body)
    }

    /// The memory that an expression names.
    pub fn watchpoint_on(&mut self, expression: &str, frame_id: Option<u32>) -> Reply<Watchpoint> {
        let frame = self.frame_with_id(frame_id)?;
        self.watchpoint_at(frame, &Path::of(Root::Expression(expression.trim().into())))
    }

    fn watchpoint_at(&mut self, frame: Frame, path: &Path) -> Reply<Watchpoint> {
        let name = path.expression();
        let Some(cell) = self.browse(frame, path, 0..0)?.item.cell else {
            return Err(format!(
                "`{name}` is not in memory: choose an element of a buffer, an array or a texture"
            )
            .into());
        };
        Ok(Watchpoint { cell, name, on_read: false })
    }

    pub fn data_breakpoint_info(
        &mut self,
        arguments: DataBreakpointInfo,
        breakpoints: &mut Breakpoints,
    ) -> Reply {
        let found = match arguments.variables_reference {
            Some(reference @ 1..) => {
                let parent = self.nodes.get(reference, "variable")?.clone();
                self.watchpoint_at(parent.frame, &parent.path.to_part(&arguments.name))
            }
            _ => self.watchpoint_on(&arguments.name, arguments.frame_id),
        };
        Ok(match found {
            Ok(watchpoint) => json!({
                "description": watchpoint.name.clone(),
                "dataId": breakpoints.offer(watchpoint),
                "accessTypes": ["write", "readWrite"],
                "canPersist": false,
            }),
            Err(Refusal(reason)) => json!({ "dataId": null, "description": reason }),
        })
    }
}
