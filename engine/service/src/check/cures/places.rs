//! The places where a barrier might order two accesses, likeliest first.

use warpscope_base::insertion::Gap;
use warpscope_base::source::{Sources, Span};
use warpscope_base::words;

/// Places of one kind that are tried for one race.
const MOST_OF_A_KIND: usize = 4;

/// One barrier, or two.
pub(super) type Places = Vec<Gap>;

pub(super) struct Candidates {
    pub singles: Vec<Places>,
    /// A step that reads what the next overwrites needs a barrier on both sides of its store.
    pub pairs: Vec<Places>,
}

/// Each stack is an access and the calls that lead to it, outermost first.
pub(super) fn candidates(gaps: &[Gap], stacks: &[Vec<Span>; 2]) -> Candidates {
    let [one, other] = stacks;
    let shared_calls = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let parting = shared_calls.min(one.len().min(other.len()).saturating_sub(1));

    // A barrier can stand in the function in which the two stacks part, or in any that calls it: innermost first.
    let mut between = Vec::new();
    let mut round_the_loop = Vec::new();
    for (&a, &b) in one.iter().zip(other).take(parting + 1).rev() {
        let (first, last) = (a.min(b), a.max(b));
        between.extend(gaps_between(gaps, first, last));
        round_the_loop.extend(gaps_ending_loops(gaps, first.to(last)));
    }
    between.truncate(MOST_OF_A_KIND);
    round_the_loop.truncate(MOST_OF_A_KIND);

    let pairs = round_the_loop.iter().flat_map(|&end| between.iter().map(move |&middle| vec![middle, end]));
    Candidates {
        pairs: pairs.take(MOST_OF_A_KIND).collect(),
        singles: between.iter().chain(&round_the_loop).map(|&gap| vec![gap]).collect(),
    }
}

/// The least deeply nested first: every thread is likeliest to reach those.
fn gaps_between(gaps: &[Gap], first: Span, last: Span) -> Vec<Gap> {
    let is_between =
        |gap: &&Gap| gap.after.file == first.file && (first.end..=last.start).contains(&gap.after.end);
    let mut found: Vec<Gap> = gaps.iter().filter(is_between).copied().collect();
    found.sort_by_key(|gap| (gap.depth, gap.after.end));
    found
}

/// After both accesses in a loop that holds them: the innermost loop first, and the end of its body before the rest.
fn gaps_ending_loops(gaps: &[Gap], both: Span) -> Vec<Gap> {
    let follows =
        |gap: &&Gap| gap.in_loop.is_some_and(|whole| whole.contains(both)) && gap.after.end >= both.end;
    let mut found: Vec<Gap> = gaps.iter().filter(follows).copied().collect();
    found.sort_by_key(|gap| (!gap.is_last, gap.in_loop.map(|whole| whole.end - whole.start), gap.after.end));
    found
}

/// Completes "put a barrier ...", for a reader who is looking at `seen_from`.
pub(super) fn in_words(places: &[Gap], seen_from: Span, sources: &Sources) -> String {
    let one = |gap: &Gap| {
        let mut text = format!("after line {}", gap.line(sources));
        if gap.after.file != seen_from.file {
            text += &format!(" of {}", sources.file(gap.after.file).name);
        }
        if gap.is_last && gap.in_loop.is_some() {
            format!("at the end of the loop's body, {text}")
        } else {
            text
        }
    };
    let mut parts: Vec<String> = places.iter().map(one).collect();
    for part in parts.iter_mut().skip(1) {
        part.insert_str(0, "another ");
    }
    words::list(&parts)
}
