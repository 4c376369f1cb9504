//! Values, each with those that can affect it.

use std::collections::BTreeSet;

use warpscope_wgsl_typed::ir::VariableId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(usize);

impl Node {
    /// Nothing affects it.
    pub const CONSTANT: Self = Self(0);

    /// All that one of the module's variables ever holds.
    pub fn of(variable: VariableId) -> Self {
        Self(variable.0 + 1)
    }
}

/// A node for each component of a vector. Anything else has the same node four times.
pub(super) type Parts = [Node; 4];

pub(super) struct Graph {
    inputs: Vec<Vec<Node>>,
    variables: usize,
}

impl Graph {
    pub fn new(variables: usize) -> Self {
        Self { inputs: vec![Vec::new(); variables + 1], variables }
    }

    pub fn variable_at(&self, node: Node) -> Option<VariableId> {
        (1..=self.variables).contains(&node.0).then(|| VariableId(node.0 - 1))
    }

    pub fn add(&mut self) -> Node {
        self.inputs.push(Vec::new());
        Node(self.inputs.len() - 1)
    }

    pub fn connect(&mut self, from: Node, to: Node) {
        if from != Node::CONSTANT && to != Node::CONSTANT && self.inputs[to.0].last() != Some(&from) {
            self.inputs[to.0].push(from);
        }
    }

    /// A node that all of these affect. It may be one of them, so nothing must be connected to it.
    pub fn join(&mut self, nodes: impl IntoIterator<Item = Node>) -> Node {
        let mut inputs: Vec<Node> = nodes.into_iter().filter(|&node| node != Node::CONSTANT).collect();
        inputs.dedup();
        match inputs[..] {
            [] => Node::CONSTANT,
            [only] => only,
            _ => {
                self.inputs.push(inputs);
                Node(self.inputs.len() - 1)
            }
        }
    }

    /// A second name for these: what is stored through either is seen through both.
    pub fn alias(&mut self, cells: Parts) -> Node {
        if cells.iter().all(|&cell| cell == cells[0]) {
            return cells[0];
        }
        let alias = self.add();
        for cell in cells {
            self.connect(cell, alias);
            self.connect(alias, cell);
        }
        alias
    }

    /// These nodes, and all that can affect them.
    pub fn inputs_of(&self, nodes: impl IntoIterator<Item = Node>) -> BTreeSet<Node> {
        let mut pending: Vec<Node> = nodes.into_iter().collect();
        let mut found = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                pending.extend(&self.inputs[node.0]);
            }
        }
        found
    }
}
