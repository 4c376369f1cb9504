//! The graph of one function: an edge says "this is uniform only if that is".

use std::collections::VecDeque;

use warpscope_wgsl_syntax::TextRange;

use super::source::Source;

pub type Node = usize;

/// The node of everything that is the same in all threads.
pub const UNIFORM: Node = 0;

#[derive(Clone, Debug)]
pub enum Label<'a> {
    Plain,
    /// The flow of control under a condition. The condition is its first need.
    Branch(TextRange),
    Source(Source<'a>),
    /// What a caller supplies, by its place in the list of a call's inputs.
    Input(usize),
}

struct NodeData<'a> {
    label: Label<'a>,
    /// The nodes that must be uniform for this one to be.
    needs: Vec<Node>,
}

pub struct Graph<'a> {
    nodes: Vec<NodeData<'a>>,
}

/// Why a node is not uniform.
#[derive(Clone, Copy, Debug)]
pub struct Blame<'a> {
    pub source: Source<'a>,
    /// The nearest condition on the way to the source.
    pub branch: Option<TextRange>,
}

impl<'a> Graph<'a> {
    pub fn new() -> Self {
        Self { nodes: vec![NodeData { label: Label::Plain, needs: Vec::new() }] }
    }

    pub fn add(&mut self, label: Label<'a>, needs: Vec<Node>) -> Node {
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

    /// By node. `None` for one that is uniform, given uniform inputs.
    ///
    /// Searches back from all the sources at once, breadth first, so that a finding blames the nearest.
    pub fn blames(&self) -> Vec<Option<Blame<'a>>> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        let mut blames = vec![None; self.nodes.len()];
        let mut pending = VecDeque::new();
        for (node, data) in self.nodes.iter().enumerate() {
            for &need in &data.needs {
                users[need].push(node);
            }
            if let Label::Source(source) = data.label {
                let blame = Blame { source, branch: None };
                blames[node] = Some(blame);
                pending.push_back((node, blame));
            }
        }

        while let Some((node, blame)) = pending.pop_front() {
            for &user in &users[node] {
                if blames[user].is_some() {
                    continue;
                }
                let NodeData { label, needs } = &self.nodes[user];
                let blame = match *label {
                    // A uniform condition inside another is not to blame, so the path must go through the condition.
                    Label::Branch(range) if needs.first() == Some(&node) => {
                        Blame { branch: Some(range), ..blame }
                    }
                    _ => blame,
                };
                blames[user] = Some(blame);
                pending.push_back((user, blame));
            }
        }
        blames
    }
}
