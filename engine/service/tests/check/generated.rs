//! Kernels made at random, held against a reference that works out every access from their plans.

use std::collections::BTreeSet;

use fastrand::Rng;
use warpscope_base::finding::Kind;
use warpscope_base::source::{Project, Sources};

use super::{faults, groups, kernel};

/// Two warps, the second not full.
const SIZE: u32 = 40;
const GROUPS: u32 = 2;
const ARRAYS: [&str; 3] = ["left", "right", "data"];
/// The one of them that is a buffer.
const STORAGE: usize = 2;

/// One line of a kernel.
#[derive(Clone, Copy, Debug)]
enum Step {
    /// Threads whose index divides by `every` touch element `(i * stride + shift) % SIZE`: of their own group's
    /// part of the buffer, unless they stray into the first group's.
    Access {
        array: usize,
        writes: bool,
        stride: u32,
        shift: u32,
        every: u32,
        strays: bool,
    },
    Barrier {
        storage: bool,
    },
    /// An atomic whose result does not matter. Reruns then let the groups overlap, and hand over there.
    Draw,
}

struct Plan {
    steps: Vec<Step>,
    /// How often they are repeated.
    rounds: u32,
}

/// One thread's access to one element.
struct Touch {
    group: u32,
    thread: u32,
    /// The barriers for this memory that the thread has passed.
    epoch: u32,
    writes: bool,
    line: u32,
}

impl Touch {
    fn races_with(&self, other: &Self) -> bool {
        let is_unordered =
            self.group != other.group || (self.thread != other.thread && self.epoch == other.epoch);
        is_unordered && (self.writes || other.writes)
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Race {
    array: String,
    /// The lower first.
    lines: [u32; 2],
}

/// That of a plan's first step.
const FIRST_LINE: u32 = 4;

impl Plan {
    fn project(&self) -> Project {
        let line = |(number, step): (usize, &Step)| match *step {
            Step::Barrier { storage } => {
                if storage { "storageBarrier();" } else { "workgroupBarrier();" }.into()
            }
            Step::Draw => "if i == 0u { sum += atomicAdd(&draws, 1u) / 1000u; }".into(),
            Step::Access { array, writes, stride, shift, every, strays } => {
                let start = if array == STORAGE && !strays { "g.x - i + " } else { "" };
                let element = format!("{}[{start}(i * {stride}u + {shift}u) % {SIZE}u]", ARRAYS[array]);
                let access = if writes {
                    format!("{element} = g.x * 100u + {number}u")
                } else {
                    format!("sum += {element}")
                };
                format!("if i % {every}u == 0u {{ {access}; }}")
            }
        };
        let lines: Vec<String> = self.steps.iter().enumerate().map(line).collect();
        let body = format!(
            "var sum = 0u; for (var round = 0u; round < {}u; round++) {{\n{}\n}} sums[g.x] = sum;",
            self.rounds,
            lines.join("\n")
        );
        let all = SIZE * GROUPS;
        let globals = format!(
            "buffer0 data: array<u32, {all}>; buffer1 sums: array<u32, {all}>; \
             @group(0) @binding(2) var<storage, read_write> draws: atomic<u32>; \
             var<workgroup> left: array<u32, {SIZE}>; var<workgroup> right: array<u32, {SIZE}>;"
        );
        groups(kernel(&globals, SIZE, &body), GROUPS)
    }

    /// Every race, from all pairs of accesses.
    fn races(&self) -> BTreeSet<Race> {
        let mut by_element = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (group, i) in (0..GROUPS).flat_map(|group| (0..SIZE).map(move |i| (group, i))) {
            let mut barriers_passed = [0; 2];
            for (line, step) in (0..self.rounds).flat_map(|_| (FIRST_LINE..).zip(&self.steps)) {
                match *step {
                    Step::Barrier { storage } => barriers_passed[usize::from(storage)] += 1,
                    Step::Access { array, writes, stride, shift, every, strays } if i % every == 0 => {
                        let owner = if array == STORAGE && strays { 0 } else { group };
                        let epoch = barriers_passed[usize::from(array == STORAGE)];
                        by_element
                            .entry((array, owner, (i * stride + shift) % SIZE))
                            .or_default()
                            .push(Touch { group, thread: i, epoch, writes, line });
                    }
                    Step::Access { .. } | Step::Draw => {}
                }
            }
        }
        let mut races = BTreeSet::new();
        for ((array, ..), accesses) in by_element {
            for (a, b) in accesses.iter().flat_map(|a| accesses.iter().map(move |b| (a, b))) {
                if a.races_with(b) && a.line <= b.line {
                    races.insert(Race { array: ARRAYS[array].into(), lines: [a.line, b.line] });
                }
            }
        }
        races
    }

    /// Checks it, compares the verdict with the reference's, and says whether it races.
    fn is_flagged(&self) -> bool {
        let project = self.project();
        let expected = self.races();
        let sources = Sources::new(&project);
        let text = &project.files[0].text;
        let mut arrays = BTreeSet::new();
        for finding in faults(&project).iter().filter(|finding| finding.kind != Kind::UnwrittenRead) {
            assert_eq!(finding.kind, Kind::DataRace, "{text}");
            let [a, b] = [finding.span, finding.other].map(|span| sources.line(span.unwrap()));
            let race = Race { array: finding.variable.clone().unwrap(), lines: [a.min(b), a.max(b)] };
            assert!(expected.contains(&race), "{race:?} is no race in\n{text}");
            arrays.insert(race.array);
        }
        assert_eq!(arrays, expected.into_iter().map(|race| race.array).collect(), "{text}");
        !arrays.is_empty()
    }
}

fn access(random: &mut Rng, array: usize, writes: bool) -> Step {
    // A stride that shares no factor with the size gives each thread an element of its own.
    let stride = [1, 3, 7, 39][random.usize(..4)];
    Step::Access { array, writes, stride, shift: random.u32(..SIZE), every: 1, strays: false }
}

/// Phases in which one array is written and then read, with a barrier after each half.
fn correct_plan(random: &mut Rng) -> Plan {
    let mut steps = Vec::new();
    for _ in 0..random.usize(1..4) {
        let array = random.usize(..3);
        let barrier = Step::Barrier { storage: array == STORAGE };
        steps.extend([access(random, array, true), barrier]);
        steps.extend((0..random.usize(1..3)).map(|_| access(random, array, false)));
        steps.push(barrier);
    }
    if random.bool() {
        steps.insert(random.usize(..steps.len()), Step::Draw);
    }
    Plan { steps, rounds: random.u32(1..3) }
}

#[test]
fn correct_kernels_pass_and_fail_without_a_barrier_that_they_need() {
    let mut random = Rng::with_seed(1);
    let mut needed = 0;
    for _ in 0..40 {
        let plan = correct_plan(&mut random);
        assert!(!plan.is_flagged());
        for index in (0..plan.steps.len()).filter(|&index| matches!(plan.steps[index], Step::Barrier { .. }))
        {
            let mut steps = plan.steps.clone();
            steps.remove(index);
            needed += usize::from(Plan { steps, ..plan }.is_flagged());
        }
    }
    assert!(needed > 80, "only {needed} barriers were needed");
}

#[test]
fn any_kernel_gets_the_references_verdict() {
    let mut random = Rng::with_seed(2);
    let mut step = || match random.u8(..5) {
        0 | 1 => Step::Barrier { storage: random.bool() },
        _ => Step::Access {
            array: random.usize(..3),
            writes: random.u8(..3) == 0,
            stride: [0, 1, 1, 2, 3][random.usize(..5)],
            shift: random.u32(..3),
            every: [1, 2, 33, SIZE][random.usize(..4)],
            strays: random.u8(..6) == 0,
        },
    };
    let flagged = (0..200)
        .filter(|round| Plan { steps: (0..8).map(|_| step()).collect(), rounds: 1 + round % 2 }.is_flagged())
        .count();
    assert!((40..160).contains(&flagged), "{flagged} of 200 race, which tests little");
}
