//! "Who wrote this?": the last store to a cell, by a thread or by the CPU.
//!
//! A cell belongs to an array, not to a name, so it is followed through swaps. A copy between the CPU and the
//! device only carries a value, and is never the answer.

use warpscope_base::machine::RegionInfo;
use warpscope_base::value::Value;

use crate::cell::{self, Cell, Workgroup};
use crate::debugger::Debugger;
use crate::expression::find_memory;
use crate::search::{self, Goal};
use crate::stepping::{Arrival, StopReason};
use crate::stops::Watchpoint;
use crate::tape::{Outcome, Pace};

pub struct Traced {
    pub arrival: Arrival,
    pub disagreement: Option<Disagreement>,
}

impl Traced {
    /// The tape holds the store.
    pub fn is_found(&self) -> bool {
        self.arrival.reason == StopReason::Watchpoint
    }
}

/// A cell that the replay leaves with another value than the user saw.
pub struct Disagreement {
    pub picked: Value,
    pub replayed: Value,
}

impl Debugger {
    /// To the store that gave a cell the value that it has where the user stands.
    pub(crate) async fn go_to_writer(&mut self, cell: Cell, pace: &mut dyn Pace) -> Outcome<Arrival> {
        let cell = self.unpacked(cell);
        let name = self.cell_name(cell).unwrap_or_else(|| "this cell".into());
        if let Some(arrival) = self.land_on_last_store(cell, &name, self.position, pace).await? {
            return Ok(arrival);
        }

        let message = if cell.owner.is_some() {
            format!("nobody has written `{name}` yet: it is still zero")
        } else if let Some(place) = &self.starts_at {
            written_before(&name, place)
        } else {
            format!("nobody has written `{name}` yet: it holds its initial value")
        };
        Ok(Arrival { cell: Some(cell), ..Arrival::not_found(message) })
    }

    /// To the store that gave its final value to the cell at a byte of a named output. `picked` are the output's
    /// words as the user saw them, from the one that holds that byte.
    pub async fn go_to_final_writer(
        &mut self,
        output: &str,
        offset: u32,
        picked: Option<&[u32]>,
        pace: &mut dyn Pace,
    ) -> Outcome<Traced> {
        self.record(u64::MAX, pace).await?;
        let regions = self.machine().regions();
        let Some(memory) = find_memory(&regions, output).filter(|memory| offset < memory.ty.size()) else {
            let arrival = Arrival::not_found(format!(
                "the replay ends with no such element of `{output}` in an array, so its store cannot be traced"
            ));
            return Ok(Traced { arrival, disagreement: None });
        };

        let region = memory.region;
        let size = cell::unit(region);
        let cell =
            Cell::new(region.region, (memory.offset + offset) / size * size, size, Workgroup::default());
        let name = cell::name(region, cell.offset, cell.size);
        let disagreement = picked.and_then(|picked| self.disagreement(region, cell, picked));

        if let Some(arrival) = self.land_on_last_store(cell, &name, self.tape.recorded(), pace).await? {
            return Ok(Traced { arrival, disagreement });
        }
        let message = match &self.starts_at {
            Some(place) => written_before(&name, place),
            None => format!("no thread writes `{name}`: it keeps its initial value"),
        };
        Ok(Traced { arrival: Arrival { cell: Some(cell), ..Arrival::not_found(message) }, disagreement })
    }

    /// Holds a cell as the machine has it against `picked_words`, which start with the cell's first word.
    fn disagreement(&self, region: &RegionInfo, cell: Cell, picked_words: &[u32]) -> Option<Disagreement> {
        let words = self.machine().read_latest(region.region, 0)?;
        let picked = cell::value_from(region, cell.offset / 4 * 4, picked_words, cell.offset, cell.size);
        let replayed = cell::value(region, &words, cell.offset, cell.size);
        // By their text, in which all NaNs are one.
        if picked.to_string() == replayed.to_string() {
            None
        } else {
            Some(Disagreement { picked, replayed })
        }
    }

    async fn land_on_last_store(
        &mut self,
        cell: Cell,
        name: &str,
        before: u64,
        pace: &mut dyn Pace,
    ) -> Outcome<Option<Arrival>> {
        let watchpoints = &[Watchpoint { cell, name: name.into(), on_read: false }];
        let mut goal = Goal { watchpoints, ..self.empty_goal() };
        let mut earliest = 0;
        // Workgroup memory lasts only as long as its group, so the search need go no further back.
        if let (Some(owner), Some(launch)) = (cell.owner, self.machine().launch())
            && owner.launch == launch.index
        {
            goal.within_group = Some(owner.index);
            earliest = launch.start;
        }

        let Some(hit) = search::backward(&mut self.tape, &goal, earliest..before, pace).await?.hit else {
            return Ok(None);
        };
        let arrival = self.land(hit, &goal, pace).await?;
        Ok(Some(Arrival { cell: Some(cell), ..arrival }))
    }
}

fn written_before(name: &str, place: &str) -> String {
    format!("`{name}` was written before {place}, where this recording starts")
}
