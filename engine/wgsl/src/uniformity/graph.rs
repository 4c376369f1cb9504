//! The graph of one function: an edge says "this is uniform only if that is".

use naga::Span;

pub type Node = usize;

/// The node of everything that is the same in all threads.
pub const UNIFORM: Node = 0;

#[derive(Clone, Debug)]
pub enum Label {
    Plain,
    /// The flow of control under a condition.
    Branch(Span),
    /// Something that may differ between threads, in words.
    Source(String),
    /// What a caller supplies, by its place in the list of a call's inputs.
    Input(usize),
}

pub struct Graph {
    nodes: Vec<(Label, Vec<Node>)>,
}

/// Why a node is not uniform.
#[derive(Clone, Debug)]
pub struct Blame {
    pub source: String,
    /// The nearest condition on the way to the source.
    pub branch: Option<Span>,
}

/// For each node, its next step on a shortest way to a source.
pub struct Taint(Vec<Option<Node>>);

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![(Label::Plain, Vec::new())] }
    }

    pub fn add(&mut self, label: Label, needs: Vec<Node>) -> Node {
        self.nodes.push((label, needs));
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
        self.nodes[node].1.push(need);
    }

    /// Visits the inputs that a node needs, leaving out what `seen` has been through before.
    pub fn inputs(&self, from: Node, seen: &mut Vec<bool>, mut visit: impl FnMut(usize)) {
        seen.resize(self.nodes.len(), false);
        let mut waiting = vec![from];
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                if let Label::Input(input) = self.nodes[node].0 {
                    visit(input);
                }
                waiting.extend(&self.nodes[node].1);
            }
        }
    }

    pub fn taint(&self) -> Taint {
        let mut users = vec![Vec::new(); self.nodes.len()];
        let mut next = vec![None; self.nodes.len()];
        let mut waiting = std::collections::VecDeque::new();
        for (node, (label, needs)) in self.nodes.iter().enumerate() {
            needs.iter().for_each(|&need| users[need].push(node));
            if let Label::Source(_) = label {
                next[node] = Some(node);
                waiting.push_back(node);
            }
        }
        while let Some(node) = waiting.pop_front() {
            for &user in &users[node] {
                if next[user].is_none() {
                    next[user] = Some(node);
                    waiting.push_back(user);
                }
            }
        }
        Taint(next)
    }

    pub fn blame(&self, taint: &Taint, mut node: Node) -> Option<Blame> {
        let mut branch = None;
        loop {
            let next = taint.0[node]?;
            match &self.nodes[node] {
                (Label::Source(source), _) => return Some(Blame { source: source.clone(), branch }),
                // A uniform condition inside another is not to blame. The condition is a branch's first need.
                (Label::Branch(span), needs) if needs.first() == Some(&next) => {
                    branch = branch.or(Some(*span))
                }
                _ => {}
            }
            node = next;
        }
    }
}
