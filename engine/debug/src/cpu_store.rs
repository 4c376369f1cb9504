//! Finds the statement of a script's CPU side that stored what was later copied into a cell.
//!
//! Such stores are not announced, which keeps the host machine fast. They are found by looking at its arrays.

use warpscope_base::machine::Unsent;

use crate::cell::Cell;
use crate::tape::{Outcome, Pace, Tape};

/// The position of the last store that changed the cell before the turn at `copy` sent it.
pub(crate) async fn before_copy(
    tape: &mut Tape,
    cell: Cell,
    copy: u64,
    pace: &mut dyn Pace,
) -> Outcome<Option<u64>> {
    tape.seek(copy + 1, pace).await?;
    let Some(array) = tape.machine().host_array(cell.region) else { return Ok(None) };
    let words = cell.offset as usize / 4..(cell.offset + cell.size).div_ceil(4) as usize;
    let unsent = |tape: &Tape| tape.machine().unsent(array, words.clone());
    tape.seek(copy, pace).await?;
    let Some(Unsent { copies, .. }) = unsent(tape) else { return Ok(None) };

    // From its first store until the copy, the cell is unsent all the time.
    let (mut first, mut after) = (0, copy);
    while first + 1 < after {
        let middle = first.midpoint(after);
        tape.seek(middle, pace).await?;
        *(if unsent(tape).is_some_and(|it| it.copies == copies) { &mut after } else { &mut first }) = middle;
    }
    tape.seek(after, pace).await?;
    let (mut store, mut held) = (first, unsent(tape));
    while tape.position() < copy && !tape.is_at_end() {
        let turn = tape.position();
        let launch = tape.machine().launch().and_then(|it| tape.summary.launches.get(it.index as usize));
        let next = launch.filter(|it| it.positions.contains(&turn)).map_or(turn + 1, |it| it.positions.end);
        tape.play(next.min(copy), &mut (), pace).await?;
        if unsent(tape) != held {
            (store, held) = (turn, unsent(tape));
        }
    }
    Ok(Some(store))
}
