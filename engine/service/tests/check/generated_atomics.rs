//! Kernels of atomics made at random, held against every outcome that they can have, and waits in every shape.

use std::collections::BTreeSet;

use fastrand::Rng;
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;

use super::{faults, groups, kernel};

const WORDS: usize = 2;
const MOST_STEPS: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Operation {
    Load,
    Store,
    Add,
    /// An add whose result is kept.
    Draw,
    Max,
    Exchange,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    operation: Operation,
    word: usize,
    /// No two steps have the same, and no sum of them is another's.
    value: u32,
    /// The element of the output that gets what it reads.
    output: usize,
}

/// The words, and what each step read.
type Outcome = Vec<u32>;

impl Step {
    fn text(&self) -> String {
        let Self { word, value, output, .. } = self;
        match self.operation {
            Operation::Load => format!("seen[{output}] = atomicLoad(&words[{word}]);"),
            Operation::Store => format!("atomicStore(&words[{word}], {value}u);"),
            Operation::Add => format!("atomicAdd(&words[{word}], {value}u);"),
            Operation::Draw => format!("seen[{output}] = atomicAdd(&words[{word}], {value}u);"),
            Operation::Max => format!("atomicMax(&words[{word}], {value}u);"),
            Operation::Exchange => format!("seen[{output}] = atomicExchange(&words[{word}], {value}u);"),
        }
    }

    fn apply(&self, state: &mut Outcome) {
        let old = state[self.word];
        state[self.word] = match self.operation {
            Operation::Load => old,
            Operation::Store | Operation::Exchange => self.value,
            Operation::Add | Operation::Draw => old + self.value,
            Operation::Max => old.max(self.value),
        };
        if matches!(self.operation, Operation::Load | Operation::Draw | Operation::Exchange) {
            state[WORDS + self.output] = old;
        }
    }
}

/// Those of every way to merge these sequences.
fn outcomes(sequences: &[Vec<Step>], outputs: usize) -> BTreeSet<Outcome> {
    let mut states = BTreeSet::from([(vec![0; sequences.len()], vec![0; WORDS + outputs])]);
    for _ in 0..sequences.iter().map(Vec::len).sum() {
        let mut next = BTreeSet::new();
        for (done, state) in &states {
            for (index, sequence) in sequences.iter().enumerate() {
                let Some(step) = sequence.get(done[index]) else { continue };
                let (mut done, mut state) = (done.clone(), state.clone());
                done[index] += 1;
                step.apply(&mut state);
                next.insert((done, state));
            }
        }
        states = next;
    }
    states.into_iter().map(|(_, state)| state).collect()
}

/// The steps of each group's one thread.
fn generate(random: &mut Rng) -> Vec<Vec<Step>> {
    use Operation::*;
    let palettes: [&[Operation]; 4] =
        [&[Load, Store], &[Add], &[Load, Max], &[Load, Store, Add, Draw, Max, Exchange]];
    let palette = palettes[random.usize(..palettes.len())];
    let thread = |group: usize| {
        let outputs = group * MOST_STEPS..group * MOST_STEPS + random.usize(1..=MOST_STEPS);
        let step = |output| Step {
            operation: palette[random.usize(..palette.len())],
            word: random.usize(..WORDS),
            value: 1u32 << output,
            output,
        };
        outputs.map(step).collect()
    };
    (0..3).map(thread).collect()
}

/// `ATOMIC_KERNELS=5000` makes it a longer run.
#[test]
fn a_result_is_said_to_depend_on_order_only_where_it_can() {
    let kernels: u32 = std::env::var("ATOMIC_KERNELS").map_or(100, |count| count.parse().unwrap());
    let mut random = Rng::with_seed(3);
    let [mut dependent, mut found, mut relaxed] = [0; 3];
    for _ in 0..kernels {
        let threads = generate(&mut random);
        let outputs = threads.len() * MOST_STEPS;
        let branch = |(group, steps): (usize, &Vec<Step>)| {
            format!(
                "if g.x == {group}u {{\n{}\n}}",
                steps.iter().map(Step::text).collect::<Vec<_>>().join("\n")
            )
        };
        let body = threads.iter().enumerate().map(branch).collect::<Vec<_>>().join("\n");
        let globals =
            format!("buffer0 words: array<atomic<u32>, {WORDS}>; buffer1 seen: array<u32, {outputs}>;");
        let kinds = kinds_in(&groups(kernel(&globals, 1, &body), threads.len() as u32));

        // Relaxed atomics keep a thread's order on each word, and not between words.
        let on_word =
            |steps: &Vec<Step>, word| steps.iter().filter(|step| step.word == word).copied().collect();
        let by_word: Vec<Vec<Step>> =
            threads.iter().flat_map(|steps| (0..WORDS).map(move |word| on_word(steps, word))).collect();
        let in_order = outcomes(&threads, outputs);
        let mut possible = BTreeSet::new();
        if in_order.len() > 1 {
            possible.insert(Kind::OrderDependent);
        }
        if outcomes(&by_word, outputs) != in_order {
            possible.insert(Kind::RelaxedOrder);
        }
        assert!(kinds.is_subset(&possible), "{kinds:?} in\n{body}");

        dependent += u32::from(in_order.len() > 1);
        found += u32::from(kinds.contains(&Kind::OrderDependent));
        relaxed += u32::from(kinds.contains(&Kind::RelaxedOrder));
    }
    let counts =
        format!("of {kernels} kernels, {dependent} depend on order, {found} are found, {relaxed} as relaxed");
    println!("{counts}");
    assert!(dependent > kernels / 3 && found * 100 >= dependent * 95 && relaxed > 0, "{counts}");
}

fn kinds_in(project: &Project) -> BTreeSet<Kind> {
    faults(project).iter().map(|finding| finding.kind).collect()
}

/// Every combination of one of each.
#[test]
fn a_loop_is_a_wait_exactly_if_nothing_bounds_it() {
    let tiles = ["atomicAdd(&ticket, 1u)", "g.x / 40u"];
    let polls = ["atomicLoad(&marks[tile - 1u])", "mark_of(tile - 1u)"];
    let loops = [
        "if i == 0u { while seen == 0u { seen = POLL; BOUND } }",
        "loop { seen = POLL; BOUND if seen != 0u { break; } }",
        "loop { workgroupBarrier(); if i == 33u { seen = POLL; BOUND told = seen; }
           seen = workgroupUniformLoad(&told); if seen != 0u { break; } }",
        "if i == 0u { loop { for (var k = 0u; k < 3u; k++) { seen |= POLL; } BOUND if seen != 0u { break; } } }",
    ];
    let bounds = [
        ("", false),
        ("tries++; effort[g.x] = min(tries, 1u);", false),
        ("tries++; if tries > 70u { seen = 1u; }", true),
        ("counts[i]++; if counts[i] > 70u { seen = 1u; }", true),
    ];
    let globals = "buffer0 ticket: atomic<u32>; buffer1 marks: array<atomic<u32>, 3>; \
                   @group(0) @binding(2) var<storage, read_write> effort: array<u32, 120>; \
                   var<workgroup> told: u32; var<workgroup> counts: array<u32, 40>; \
                   fn mark_of(tile: u32) -> u32 { return atomicOr(&marks[tile], 0u); }";
    for tile in tiles {
        for (poll, looped) in polls.into_iter().flat_map(|poll| loops.map(|looped| (poll, looped))) {
            for (bound, is_bounded) in bounds {
                let wait = looped.replace("POLL", poll).replace("BOUND", bound);
                let body = format!(
                    "counts[i] = 0u; if i == 0u {{ told = {tile}; }} let tile = workgroupUniformLoad(&told);
                     var seen = 0u; var tries = 0u;\nif tile > 0u {{ {wait} }}
                     if i == 0u {{ atomicStore(&marks[tile], 1u); }}"
                );
                let mut kinds = kinds_in(&groups(kernel(globals, 40, &body), 3));
                // Which threads have made an effort depends on their tickets.
                kinds.remove(&Kind::OrderDependent);
                let expected =
                    if is_bounded { BTreeSet::new() } else { BTreeSet::from([Kind::ForwardProgress]) };
                assert_eq!(kinds, expected, "{body}");
            }
        }
    }
}
