//! The graph of one function: an edge says "this is uniform only if that is".

use std::collections::VecDeque;

use naga::Span;

use super::source::Source;

pub type Node = usize;

/// The node of everything that is the same in all threads.
pub const UNIFORM: Node = 0;

#[derive(Clone, Debug)]
pub enum Label {
    Plain,
    /// The flow of control under a condition. The condition is its first need.
    Branch(Span),
    Source(Source),
    /// What a caller supplies, by its place in the list of a call's inputs.
    Input(usize),
}

struct NodeData {
    label: Label,
    /// The nodes that must be uniform for this one to be.
    needs: Vec<Node>,
}

pub struct Graph {
    nodes: Vec<NodeData>,
}

/// Why a node is not uniform.
#[derive(Clone, Debug)]
pub struct Blame {
    pub source: Source,
    /// The nearest condition on the way to the source.
    pub branch: Option<Span>,
}

/// Which nodes are not uniform.
pub struct Taint {
    /// For each of those, the next node on a shortest path to a source.
    towards_source: Vec<Option<Node>>,
}

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![NodeData { label: Label::Plain, needs: Vec::new() }] }
    }

    pub fn add(&mut self, label: Label, needs: Vec<Node>) -> Node {
        self.nodes.push(NodeData { label, needs });
        self.nodes.len() - 1
    }

    /// A node that is uniform if all of these are.
    pub fn all(&mut self, needs: impl IntoIterator<Item = Node>) -> Node {
        let mut needs: Vec<Node> = needs.into_iter().filter(|&node| node != UNIFORM).collect();
        needs.dedup();
        match needs[..] {
            [] => UNIFORM,
            [only] => only,
            _ => self.add(Label::Plain, needs),
        }
    }

    pub fn link(&mut self, node: Node, need: Node) {
        self.nodes[node].needs.push(need);
    }

    /// Visits the inputs that a node needs, leaving out what `seen` has been through before.
    pub fn inputs(&self, from: Node, seen: &mut Vec<bool>, mut visit: impl FnMut(usize)) {
        seen.resize(self.nodes.len(), false);
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            if seen[node] {
                continue;
            }
            seen[node] = true;
            if let Label::Input(input) = self.nodes[node].label {
                visit(input);
            }
            pending.extend(&self.nodes[node].needs);
        }
    }

    /// Searches back from all the sources at once, breadth first, so that a finding blames the nearest.
    pub fn taint(&self) -> Taint {
        let mut users = vec![Vec::new(); self.nodes.len()];
        let mut towards_source = vec![None; self.nodes.len()];
        let mut pending = VecDeque::new();
        for (node, data) in self.nodes.iter().enumerate() {
            for &need in &data.needs {
                users[need].push(node);
            }
            if let Label::Source(_) = data.label {
                towards_source[node] = Some(node);
                pending.push_back(node);
            }
        }

        while let Some(node) = pending.pop_front() {
            for &user in &users[node] {
                if towards_source[user].is_none() {
                    towards_source[user] = Some(node);
                    pending.push_back(user);
                }
            }
        }
        Taint { towards_source }
    }

    /// `None` if the node is uniform, given uniform inputs.
    pub fn blame(&self, taint: &Taint, mut node: Node) -> Option<Blame> {
        let mut branch = None;
        loop {
            let next = taint.towards_source[node]?;
            let NodeData { label, needs } = &self.nodes[node];
            match label {
                Label::Source(source) => return Some(Blame { source: source.clone(), branch }),
                // A uniform condition inside another is not to blame, so the path must go through the condition.
                Label::Branch(span) if branch.is_none() && needs.first() == Some(&next) => {
                    branch = Some(*span)
                }
                _ => {}
            }
            node = next;
        }
    }
}
