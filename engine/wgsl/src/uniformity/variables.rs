//! What each of a function's variables holds, as the walk goes through its branches and loops.
//!
//! Nothing here visits all variables. Changes go into a log, so a branch or a loop costs only what it touches.

use std::collections::BTreeMap;

use warpscope_wgsl_typed::ir::LocalId;

use super::graph::{Graph, Label, Node, UNIFORM};

pub struct Variables {
    /// By local. A pointer parameter's is for what it points to.
    slots: Vec<Slot>,
    /// Each change, with the value before it.
    log: Vec<(LocalId, Node)>,
    /// For each open loop, the outermost first.
    loops: Vec<Vec<Phi>>,
}

#[derive(Clone, Copy)]
struct Slot {
    value: Node,
    /// How many of the open loops have a phi for it, or need none since it is declared in them.
    loops: usize,
}

/// A variable's value at the top of a loop. Linking it to the value at the bottom accounts for every round.
struct Phi {
    local: LocalId,
    node: Node,
    before: Node,
}

/// A moment of the walk.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// A place where several paths meet.
pub struct Join {
    /// Before the paths part.
    start: Mark,
    last_arrival: Option<Mark>,
    /// For the variables that some path has changed.
    merged: BTreeMap<LocalId, Node>,
}

impl Join {
    pub fn is_reached(&self) -> bool {
        self.last_arrival.is_some()
    }
}

impl Variables {
    pub fn new(count: usize) -> Self {
        Self { slots: vec![Slot { value: UNIFORM, loops: 0 }; count], log: Vec::new(), loops: Vec::new() }
    }

    pub fn declare(&mut self, local: LocalId, value: Node) {
        self.slots[local.0] = Slot { value, loops: self.loops.len() };
    }

    /// The first use in a loop makes the phi. Until then the variable was as at the top, so that is no change.
    pub fn read(&mut self, graph: &mut Graph, local: LocalId) -> Node {
        let slot = &mut self.slots[local.0];
        for phis in self.loops.iter_mut().skip(slot.loops) {
            let node = graph.add(Label::Plain, vec![slot.value]);
            phis.push(Phi { local, node, before: slot.value });
            slot.value = node;
            slot.loops += 1;
        }
        slot.value
    }

    pub fn write(&mut self, graph: &mut Graph, local: LocalId, value: Node) {
        self.read(graph, local);
        self.set(local, value);
    }

    fn set(&mut self, local: LocalId, value: Node) {
        let old = std::mem::replace(&mut self.slots[local.0].value, value);
        if old != value {
            self.log.push((local, old));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    /// The variables that have changed since a moment, with their values then.
    fn changed_since(&self, mark: Mark) -> BTreeMap<LocalId, Node> {
        let mut changed = BTreeMap::new();
        for &(local, old) in &self.log[mark.0..] {
            changed.entry(local).or_insert(old);
        }
        changed
    }

    /// Goes back, to walk another path from there.
    pub fn restore(&mut self, mark: Mark) {
        for (local, old) in self.changed_since(mark) {
            self.set(local, old);
        }
    }

    /// For paths that part here.
    pub fn join(&self) -> Join {
        Join { start: self.mark(), last_arrival: None, merged: BTreeMap::new() }
    }

    /// Adds the path in hand. It differs from the one before only in what has changed since.
    pub fn arrive(&self, graph: &mut Graph, join: &mut Join) {
        for (local, old) in self.changed_since(join.last_arrival.unwrap_or(join.start)) {
            let unchanged = if join.is_reached() { old } else { UNIFORM };
            let merged = join.merged.entry(local).or_insert(unchanged);
            *merged = graph.all([*merged, self.slots[local.0].value]);
        }
        join.last_arrival = Some(self.mark());
    }

    /// Goes on from where the paths meet.
    pub fn go_on_from(&mut self, mut join: Join) {
        for (local, old) in self.changed_since(join.start) {
            self.set(local, join.merged.remove(&local).unwrap_or(old));
        }
    }

    pub fn enter_loop(&mut self) {
        self.loops.push(Vec::new());
    }

    /// The path in hand leads back to the top of the innermost loop.
    pub fn repeat_loop(&self, graph: &mut Graph) {
        for phi in self.loops.last().into_iter().flatten() {
            graph.link(phi.node, self.slots[phi.local.0].value);
        }
    }

    /// `exit` joins its `break`s. To what lies outside, the whole loop is one change of each variable.
    pub fn leave_loop(&mut self, exit: Join) {
        self.log.truncate(exit.start.0);
        for Phi { local, node, before } in self.loops.pop().into_iter().flatten() {
            self.declare(local, before);
            self.set(local, exit.merged.get(&local).copied().unwrap_or(node));
        }
    }
}
