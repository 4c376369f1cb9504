//! Puts conflicts into words: one finding for each variable and pair of lines, with the likely cure.
//!
//! Advice names a place for a barrier only where somebody has put one there and run the program again.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::insertion::Insertion;
use warpscope_base::language::Language;
use warpscope_base::source::{Line, Sources, Span};
use warpscope_base::words;

use super::conflict::{Class, Conflict, Space};
use super::detector::{Races, SHADOW_BYTES};

/// What a reader takes for one race.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RaceKey {
    /// The earlier in the source first.
    lines: [Line; 2],
    variable: String,
}

impl RaceKey {
    pub fn new(variable: &str, accesses: [Span; 2], sources: &Sources) -> Self {
        let mut lines = accesses.map(|span| Line::of(sources, span));
        lines.sort();
        Self { lines, variable: variable.into() }
    }
}

pub struct Race<'a> {
    pub key: RaceKey,
    /// The one whose cure is also that of the others.
    pub worst: &'a Conflict,
    count: u64,
    launched_at: BTreeSet<Span>,
}

/// What came of putting barriers in.
#[derive(Clone, Debug, PartialEq)]
pub enum Tried {
    /// `place` completes "put a barrier ...".
    Cures {
        place: String,
        fix: Vec<Insertion>,
    },
    NoPlace,
}

type ConflictsByRace<'a> = BTreeMap<RaceKey, Vec<&'a Conflict>>;

impl Races {
    /// Data races and same-value races.
    pub fn distinct(&self, sources: &Sources) -> Vec<Race<'_>> {
        let mut by_race = ConflictsByRace::new();
        for conflict in self.conflicts().iter().filter(|conflict| conflict.kind != Kind::OrderDependent) {
            let key = RaceKey::new(&conflict.variable, [conflict.earlier.span, conflict.later.span], sources);
            by_race.entry(key).or_default().push(conflict);
        }

        let mut races = Vec::new();
        for (key, conflicts) in &by_race {
            // The cure for a race between groups is the one that cures the others too.
            let worst = conflicts.iter().min_by_key(|conflict| (conflict.kind, !conflict.across_groups));
            if let Some(&worst) = worst
                && !says_nothing_new(key, worst, &by_race)
            {
                let count = conflicts.iter().map(|conflict| conflict.count).sum();
                let launched_at =
                    conflicts.iter().flat_map(|conflict| &conflict.launched_at).copied().collect();
                races.push(Race { key: key.clone(), worst, count, launched_at });
            }
        }
        races
    }

    /// A finding for each distinct race. `tried` lacks those for which no barrier was tried.
    pub fn findings(
        &self,
        language: &dyn Language,
        sources: &Sources,
        tried: &BTreeMap<RaceKey, Tried>,
    ) -> Vec<Finding> {
        let adviser = Adviser { conflicts: self.conflicts(), language, sources };
        let mut findings = Vec::new();
        for Race { key, worst, count, launched_at } in self.distinct(sources) {
            let tried = tried.get(&key);
            let mut finding = worst.finding(language, sources).with_help(adviser.cure(worst, tried));
            if let Some(Tried::Cures { fix, .. }) = tried {
                finding.fix.clone_from(fix);
            }
            finding.count = count;
            finding.launched_at = launched_at;
            findings.push(finding);
        }

        if let Some(span) = self.overflow {
            let message = format!(
                "the race check needs more than its limit of {} of shadow memory, so the rest of this dispatch \
                 went unchecked",
                words::bytes(SHADOW_BYTES as u64)
            );
            let help = "check a smaller input: races show at any size";
            findings.push(Finding::new(Kind::Limit, span, message).with_help(help));
        }
        findings
    }
}

/// A line's stores that race with each other say nothing new where they race with a read of their element too.
fn says_nothing_new(key: &RaceKey, worst: &Conflict, all: &ConflictsByRace) -> bool {
    let [line, other_line] = key.lines;
    if line != other_line || worst.earlier.class != worst.later.class {
        return false;
    }
    let is_with_read = |conflict: &&Conflict| {
        conflict.element == worst.element && conflict.earlier.class != conflict.later.class
    };
    all.iter().any(|(other, conflicts)| {
        other.variable == key.variable
            && other.lines[0] != other.lines[1]
            && other.lines.contains(&line)
            && conflicts.iter().any(is_with_read)
    })
}

impl Conflict {
    /// The statement that could order its two accesses, if it is of a kind that any can.
    pub fn barrier_statement(&self, language: &dyn Language) -> Option<String> {
        if self.kind != Kind::DataRace || self.is_beyond_barriers(language) || self.is_spill() {
            return None;
        }
        let end = if language.id().facts().is_line_oriented { "" } else { ";" };
        Some(format!("{}{end}", self.barrier_name(language)))
    }

    /// Its threads are of different groups, and the language has no barrier for those.
    fn is_beyond_barriers(&self, language: &dyn Language) -> bool {
        self.across_groups && language.advice().barriers.all_groups.is_none()
    }

    fn barrier_name(&self, language: &dyn Language) -> &'static str {
        let barriers = &language.advice().barriers;
        if self.across_groups
            && let Some(name) = barriers.all_groups
        {
            return name;
        }
        match self.space {
            Space::Shared => barriers.shared,
            Space::Storage => barriers.storage,
            Space::Texture => barriers.texture,
        }
    }
}

const ONLY_ATOMICS: &str = "an atomic is safe only against other atomics: make the plain access one too";

struct Adviser<'a> {
    /// All those of the run.
    conflicts: &'a [Conflict],
    language: &'a dyn Language,
    sources: &'a Sources,
}

impl Adviser<'_> {
    fn cure(&self, conflict: &Conflict, tried: Option<&Tried>) -> String {
        match tried {
            Some(Tried::Cures { place, .. }) => self.cure_by_barrier(conflict, place),
            None if conflict.barrier_statement(self.language).is_some() => format!(
                "a missing `{}` may be the cause, but no place for one was tried; otherwise, {}",
                conflict.barrier_name(self.language),
                self.cure_without_barrier(conflict)
            ),
            Some(Tried::NoPlace) | None => self.cure_without_barrier(conflict),
        }
    }

    fn cure_by_barrier(&self, conflict: &Conflict, place: &str) -> String {
        let advice =
            format!("put `{}` {place} (tried: the race is gone)", conflict.barrier_name(self.language));
        if conflict.has_atomic() {
            return format!("{ONLY_ATOMICS}, or {advice}");
        }
        if conflict.wrong_barrier {
            let memory = match conflict.space {
                Space::Shared => "workgroup memory",
                Space::Storage => "storage buffers",
                Space::Texture => "textures",
            };
            return format!(
                "each barrier orders only its own memory, and the one between these does not order {memory}: {advice}"
            );
        }
        advice
    }

    fn cure_without_barrier(&self, conflict: &Conflict) -> String {
        let advice = self.language.advice();
        let accesses = [conflict.earlier, conflict.later].map(|party| self.sources.text(party.span));
        if conflict.has_atomic() && conflict.across_groups {
            format!("{ONLY_ATOMICS}, or move it to another dispatch")
        } else if conflict.has_atomic() {
            ONLY_ATOMICS.into()
        } else if conflict.is_spill() {
            "a store to one component may rewrite the whole vector: let one thread own each vector, or use an \
             array of scalars"
                .into()
        } else if conflict.kind == Kind::SameValueRace {
            let atomic = advice.atomic_store.map_or(String::new(), |store| format!(", use `{store}`,"));
            let opener = self.language.id().comment_opener();
            format!(
                "it works on common GPUs, but it is still a race: let one thread store{atomic} or add \
                 `{opener} warpscope: allow(same-value-race)`"
            )
        } else if let Some(cure) = (advice.race)(accesses) {
            cure.into()
        } else if self.loses_updates(conflict) {
            format!("threads read the old value and overwrite each other's updates: {}", advice.lost_update)
        } else if conflict.earlier.class.writes() && conflict.later.class.writes() {
            self.cure_for_two_stores(conflict)
        } else {
            self.cure_for_read_and_store(conflict)
        }
    }

    /// Whether threads read this element and write it back, all at once.
    fn loses_updates(&self, conflict: &Conflict) -> bool {
        let store_races_with = |class: Class| {
            self.conflicts.iter().filter(|other| other.element == conflict.element).any(|other| {
                let classes = [other.earlier.class, other.later.class];
                classes == [class, Class::Write] || classes == [Class::Write, class]
            })
        };
        store_races_with(Class::Read) && store_races_with(Class::Write)
    }

    fn cure_for_two_stores(&self, conflict: &Conflict) -> String {
        let is_one_line = self.sources.line(conflict.earlier.span) == self.sources.line(conflict.later.span);
        let is_beyond_barriers = conflict.is_beyond_barriers(self.language);
        if is_one_line {
            let hint = if is_beyond_barriers {
                " (use the global id, in every dimension that the dispatch has)"
            } else {
                ""
            };
            format!(
                "the last store wins, and that may be either: give each thread its own element{hint}, or let only \
                 one store"
            )
        } else if is_beyond_barriers {
            "no barrier orders two workgroups: give each thread its own element, or split the kernel into two \
             dispatches"
                .into()
        } else {
            "give each thread its own element, or let only one store".into()
        }
    }

    fn cure_for_read_and_store(&self, conflict: &Conflict) -> String {
        let variable = &conflict.variable;
        if conflict.is_beyond_barriers(self.language) {
            return format!(
                "no barrier orders two workgroups: read from `{variable}` and write to a second buffer, or split \
                 the kernel into two dispatches"
            );
        }
        let barrier = conflict.barrier_name(self.language);
        format!(
            "even neighbouring threads need not run in lockstep, and one overwrites `{variable}` while another \
             reads it: write to a second array, or rearrange the code into a step that only reads and one that \
             only stores, with room for a `{barrier}` between them that every thread reaches"
        )
    }
}
