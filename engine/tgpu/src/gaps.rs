//! The places in a program where an instruction can be put.

use std::collections::BTreeMap;

use warpscope_base::insertion::Gap;
use warpscope_base::source::Span;

use crate::instructions::{Definition, Shape};
use crate::scanner::lines;

/// `None` for a program that jumps to a number or a register, since a new instruction would move what those mean.
pub fn gaps(text: &str) -> Option<Vec<Gap>> {
    let gap = |after: Span| Gap { after, depth: 0, in_loop: None, is_last: false, needs_braces: false };
    let labels: BTreeMap<&str, Span> =
        lines(text).flat_map(|line| line.labels).map(|label| (label.text, label.span)).collect();
    let mut found: Vec<Gap> = Vec::new();
    for line in lines(text) {
        if let Some(label) = line.labels.last() {
            let colon = text[label.span.end as usize..].find(':').map_or(0, |at| at as u32 + 1);
            found.push(gap(Span { end: label.span.end + colon, ..label.span }));
        }
        let (Some(name), Some(last)) = (line.words.first(), line.words.last()) else { continue };
        let instruction = name.span.to(last.span);
        if Definition::named(name.text).is_some_and(|definition| definition.shape == Shape::Branches) {
            let target = labels.get(last.text)?;
            // A branch back ends a loop.
            if target.start < instruction.start
                && let Some(before) = found.last_mut()
            {
                before.in_loop = Some(target.to(instruction));
                before.is_last = true;
            }
        }
        found.push(gap(instruction));
    }
    Some(found)
}
