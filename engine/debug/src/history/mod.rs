//! Every access to one memory cell, past and future.

mod collector;
mod races;

use serde::{Deserialize, Serialize};
use warpscope_base::observer::{AccessKind, Observer};
use warpscope_base::source::Line;

use self::collector::Collector;
use crate::cell::{self, Cell};
use crate::debugger::Debugger;
use crate::tape::{Outcome, Pace};

/// Entries in one answer. More are reached by asking around another position.
pub const PAGE: usize = 200;

/// What happens to the cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Access(AccessKind),
    /// `new` made its array.
    Created,
    /// The launch or a control gave it a value.
    Input,
    CopiedIn,
    CopiedOut,
    /// A step of the launch made it zero.
    Cleared,
    ChangedOnGpu,
}

impl Operation {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Access(AccessKind::Read) => "reads",
            Self::Access(AccessKind::Write) => "writes",
            Self::Access(_) => "atomic",
            Self::Created => "makes",
            Self::Input => "sets",
            Self::CopiedIn => "copies in",
            Self::CopiedOut => "copies out",
            Self::Cleared => "clears",
            Self::ChangedOnGpu => "changes",
        }
    }

    pub fn kind(self) -> AccessKind {
        match self {
            Self::Access(kind) => kind,
            Self::CopiedOut => AccessKind::Read,
            Self::Created | Self::Input | Self::CopiedIn | Self::Cleared | Self::ChangedOnGpu => {
                AccessKind::Write
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub position: u64,
    pub thread: u64,
    pub who: String,
    pub line: Option<Line>,
    pub operation: Operation,
    /// What was read or left. A copy has none.
    pub value: String,
    /// The dispatch and its kernel, or the CPU's stretch between two, with the frame: "Dispatch 3: `Step`, frame 1".
    pub part: String,
    /// A barrier lies between this entry and the one before, in one dispatch.
    pub follows_barrier: bool,
    /// Who else touches the cell, and how, with nothing to order the two.
    pub races_with: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub cell: Cell,
    pub name: String,
    pub entries: Vec<Entry>,
    /// Accesses before and after those listed.
    pub earlier: u64,
    pub later: u64,
}

impl Debugger {
    /// The accesses to a cell in the run so far recorded: all of them, or a page around a position.
    pub async fn history(&mut self, asked: Cell, around: u64, pace: &mut dyn Pace) -> Outcome<History> {
        self.checkpoint_here(pace).await?;
        let cell = self.unpacked(asked);
        let mut region = self.region_of(cell);
        if region.is_none() {
            // Its array is yet to be made, or has no name here.
            self.tape.seek(self.tape.recorded(), pace).await?;
            region = self.region_of(cell);
        }
        // The cell may be of an earlier session, or its array may have a name only in between.
        let Some(region) = region else {
            return Ok(History {
                cell: asked,
                name: "memory".into(),
                entries: Vec::new(),
                earlier: 0,
                later: 0,
            });
        };

        self.tape.seek(self.position_before_use(cell), pace).await?;
        let mut collector = Collector::new(cell, &region, &self.sources, around, self.tape.machine());
        // No replay reaches back before the first turn.
        for copy in self.tape.summary.copies.iter().take_while(|copy| copy.position == 0) {
            if self.tape.summary.upload_steps.contains(&copy.cause) {
                collector.uploaded(0, copy.to, copy.bytes.clone(), Some(copy.cause));
            } else {
                collector.copied(copy);
            }
        }
        self.tape.play(self.tape.recorded(), &mut collector, pace).await?;

        Ok(History {
            cell: asked,
            name: cell::name(&region, cell.offset, cell.size),
            entries: races::with_races(collector.entries.make_contiguous()),
            earlier: collector.earlier,
            later: collector.later,
        })
    }

    /// The latest position that is known to lie before every access to a cell.
    fn position_before_use(&self, cell: Cell) -> u64 {
        let Some(owner) = cell.owner else { return 0 };
        if let Some(position) = self.tape.checkpoint_before_group(owner) {
            return position;
        }
        // The summary holds only the first launches of a long run.
        let launch = self.tape.summary.launches.iter().find(|launch| launch.info.index == owner.launch);
        launch.map_or(0, |launch| launch.positions.start)
    }
}
