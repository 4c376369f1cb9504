//! "Who wrote this?": the last store to a cell, by a thread or by the CPU.
//!
//! A cell belongs to an array, not to a name, so it is followed through swaps. A copy between the CPU and the
//! device only carries a value, and is never the answer. A launch's own copy is followed back to its source,
//! and its own upload is an answer.

use std::ops::Range;

use warpscope_base::machine::RegionInfo;
use warpscope_base::observer::Copied;
use warpscope_base::source::{Sources, Span};
use warpscope_base::value::Value;

use crate::cell::{self, Cell, Workgroup};
use crate::debugger::Debugger;
use crate::expression::find_memory;
use crate::search::{self, Goal};
use crate::stepping::{Arrival, StopReason, line_of};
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

    /// `None` if the cell has held its value from the start.
    async fn land_on_last_store(
        &mut self,
        asked: Cell,
        name: &str,
        mut before: u64,
        pace: &mut dyn Pace,
    ) -> Outcome<Option<Arrival>> {
        let mut trail = Trail { cell: asked, name: name.into(), copies: Vec::new() };
        let mut copies_left = self.tape.summary.copies.partition_point(|copy| copy.position <= before);
        loop {
            let covers = |copy: &Copied| trail.cell.lies_in(copy.to, &copy.bytes);
            let last_copy = self.tape.summary.copies[..copies_left].iter().rposition(covers);
            let copy = last_copy.map(|index| self.tape.summary.copies[index].clone());
            // A copy that was not kept may have come after any store before it.
            let unknown_from = self.tape.summary.copies_end.filter(|&end| end <= before);
            let since = copy.as_ref().map_or(0, |copy| copy.position);

            if let Some(mut arrival) =
                self.land_on_store(trail.cell, &trail.name, since..before, pace).await?
            {
                if let Some(message) = &mut arrival.message {
                    *message += &trail.in_words(name, &self.sources);
                    *message += if unknown_from.is_some() { TOO_MANY_COPIES } else { "" };
                }
                return Ok(Some(arrival));
            }
            let (Some(index), Some(copy)) = (last_copy, copy) else {
                let message =
                    format!("`{}` has its initial value{}", trail.name, trail.in_words(name, &self.sources));
                let arrival = Arrival { cell: Some(trail.cell), ..Arrival::not_found(message) };
                return Ok(if trail.copies.is_empty() { None } else { Some(arrival) });
            };

            let Some((region, start)) = copy.from else {
                self.seek_and_follow(copy.position, pace).await?;
                let place = line_of(&self.sources, copy.cause);
                let is_upload = self.tape.summary.upload_steps.contains(&copy.cause);
                let verb = if is_upload { "uploads" } else { "clears" };
                let mut message =
                    format!("the launch {verb} `{}` on {place}, just before this step", trail.name);
                message += &trail.in_words(name, &self.sources);
                message += if unknown_from.is_some() { TOO_MANY_COPIES } else { "" };
                return Ok(Some(Arrival {
                    cell: Some(trail.cell),
                    ..Arrival::new(StopReason::Watchpoint, message)
                }));
            };
            let offset = start + trail.cell.offset.saturating_sub(copy.bytes.start);
            trail.cell = Cell { region, offset, ..trail.cell };
            trail.name = self.cell_name(trail.cell).unwrap_or_else(|| "the copy's source".into());
            trail.copies.push(copy.cause);
            before = copy.position;
            copies_left = index;
        }
    }

    /// On the last store to a cell by any of these turns.
    async fn land_on_store(
        &mut self,
        cell: Cell,
        name: &str,
        mut turns: Range<u64>,
        pace: &mut dyn Pace,
    ) -> Outcome<Option<Arrival>> {
        let watchpoints = &[Watchpoint { cell, name: name.into(), on_read: false }];
        let mut goal = Goal { watchpoints, skips_copies: true, ..self.empty_goal() };
        // Workgroup memory lasts only as long as its group, so the search need go no further back.
        if let (Some(owner), Some(launch)) = (cell.owner, self.machine().launch())
            && owner.launch == launch.index
        {
            goal.within_group = Some(owner.index);
            turns.start = launch.start;
        }

        let Some(hit) = search::backward(&mut self.tape, &goal, turns, pace).await?.hit else {
            return Ok(None);
        };
        let mut arrival = self.land(hit, &goal, pace).await?;
        let launched_at = self.machine().launch().and_then(|launch| launch.span);
        if let Some(launch) = launched_at.and_then(|place| self.launch_names.get(&place)) {
            arrival.message = arrival.message.map(|message| format!("in {launch}, {message}"));
        }
        Ok(Some(Arrival { cell: Some(cell), ..arrival }))
    }
}

const TOO_MANY_COPIES: &str =
    "; the run has too many copies and clears to tell whether a later one replaced that";

/// Where a value has been traced to so far.
struct Trail {
    cell: Cell,
    name: String,
    /// The steps that carried it from there, the last first.
    copies: Vec<Span>,
}

impl Trail {
    /// The end of a sentence. `asked` is the cell that it began at.
    fn in_words(&self, asked: &str, sources: &Sources) -> String {
        match self.copies[..] {
            [] => String::new(),
            [only] => format!("; the copy on {} carries that to `{asked}`", line_of(sources, only)),
            [last, ..] => {
                format!(
                    "; {} copies carry that to `{asked}`, the last on {}",
                    self.copies.len(),
                    line_of(sources, last)
                )
            }
        }
    }
}

fn written_before(name: &str, place: &str) -> String {
    format!("`{name}` was written before {place}, where this recording starts")
}
