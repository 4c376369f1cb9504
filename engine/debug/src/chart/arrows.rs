//! One turn as a diagram: the warp's threads, joined to the cells that they touch.

use std::collections::BTreeMap;

use warpscope_base::machine::HOST;
use warpscope_charts::arrows::{Arrow, CellBox, Diagram, Picked, ThreadBox};
use warpscope_charts::heatmap::Accessed;
use warpscope_charts::{Point, Rect};

use super::Target;
use crate::cell::Cell;
use crate::threads::thread_name;
use crate::touches::{Lane, Touch, Touches};

/// A diagram, and the way from each of its boxes back to the run.
pub struct Arrows<'a> {
    pub diagram: Diagram<'a>,
    /// For each box of a thread.
    lanes: &'a [Lane],
    /// For each box of a cell: its last touch, whose value is the one that stays.
    shown: Vec<&'a Touch>,
}

/// A cell has one box if it is read, and another if it is written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BoxKey {
    is_written: bool,
    cell: Cell,
}

impl BoxKey {
    fn of(touch: &Touch) -> Self {
        Self { is_written: touch.kind.writes(), cell: touch.cell }
    }
}

impl<'a> Arrows<'a> {
    pub fn new(turn: &'a Touches) -> Self {
        let mut last_touches = BTreeMap::new();
        for touch in &turn.touches {
            last_touches.insert(BoxKey::of(touch), touch);
        }
        let shown: Vec<&Touch> = last_touches.into_values().collect();

        let thread_box = |lane: &'a Lane| ThreadBox {
            name: &lane.name,
            is_active: lane.is_active,
            is_selected: lane.thread == turn.followed,
        };
        let cell_box = |touch: &&'a Touch| CellBox {
            array: &touch.region,
            name: &touch.name,
            value: &touch.value,
            kind: touch.kind,
        };
        // The CPU has no box in a warp's turn, though it may touch a cell as the launch ends.
        let arrow = |touch: &Touch| {
            let thread = turn.lanes.iter().position(|lane| lane.thread == touch.thread)?;
            let cell = shown.partition_point(|shown| BoxKey::of(shown) < BoxKey::of(touch));
            Some(Arrow { thread, cell, kind: touch.kind })
        };

        let diagram = Diagram {
            heading: turn.line.as_ref().map(|(line, text)| format!("line {}: {text}", line.number)),
            placeholder: if turn.line.is_some() {
                "The CPU runs this statement."
            } else {
                "The run has ended."
            },
            threads: turn.lanes.iter().map(thread_box).collect(),
            cells: shown.iter().map(cell_box).collect(),
            arrows: turn.touches.iter().filter_map(arrow).collect(),
        };
        Self { diagram, lanes: &turn.lanes, shown }
    }

    /// For a point of the diagram, when that fills `bounds`.
    pub fn target(&self, bounds: Rect, point: Point) -> Option<Target> {
        Some(match self.diagram.pick(bounds, point)? {
            Picked::Thread(index) => Target { thread: Some(self.lanes[index].thread), ..Target::default() },
            Picked::Cell(index) => Target { cell: Some(self.shown[index].cell), ..Target::default() },
        })
    }

    /// A tooltip for the same.
    pub fn describe(&self, bounds: Rect, point: Point) -> Option<String> {
        Some(match self.diagram.pick(bounds, point)? {
            Picked::Thread(index) => match &self.lanes[index] {
                Lane { thread: HOST, .. } => thread_name(None, HOST),
                Lane { name, .. } => format!("thread {name}"),
            },
            Picked::Cell(index) => describe_touch(self.shown[index]),
        })
    }
}

fn describe_touch(Touch { thread, name, kind, value, before, .. }: &Touch) -> String {
    let change = if kind.writes() { format!("{before} becomes {value}") } else { value.clone() };
    format!("{name}: {change}\n{} by {}", Accessed::from(*kind).name(), thread_name(None, *thread))
}
