//! Puts conflicts into words: one finding for each variable and pair of lines, with the likely cure.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{Language, Sources, Span};
use warpscope_base::words;

use super::{Class, Conflict, Party, Races, SHADOW_BYTES, Space};

impl Races {
    /// Data races and same-value races.
    pub fn findings(&self, sources: &Sources) -> Vec<Finding> {
        let line = |party: Party| (party.span.file, sources.line(party.span));
        let mut by_lines = BTreeMap::<_, Vec<&Conflict>>::new();
        for conflict in self.conflicts().iter().filter(|it| it.kind != Kind::OrderDependent) {
            let (a, b) = (line(conflict.earlier), line(conflict.later));
            by_lines.entry((a.min(b), a.max(b), &conflict.variable)).or_default().push(conflict);
        }
        let mut findings = Vec::new();
        for ((a, b, variable), conflicts) in &by_lines {
            // The cure for a race between groups is the one that cures the others too.
            let Some(worst) = conflicts.iter().min_by_key(|it| (it.kind, !it.across_groups)) else {
                continue;
            };
            // Stores that race with each other say nothing new where they race with a read of their element too.
            let is_read_too = |((first, second, name), others): (&(_, _, _), &Vec<&Conflict>)| {
                let is_read =
                    |it: &&Conflict| it.element == worst.element && it.earlier.class != it.later.class;
                name == variable
                    && first != second
                    && [first, second].contains(&a)
                    && others.iter().any(is_read)
            };
            if a == b && worst.earlier.class == worst.later.class && by_lines.iter().any(is_read_too) {
                continue;
            }
            let mut finding = worst.finding(sources).with_help(self.cure(worst, sources));
            if self.language == Language::Tgpu {
                finding.message = finding.message.replace("(group ", "(block ");
            }
            finding.count = conflicts.iter().map(|it| it.count).sum();
            findings.push(finding);
        }
        findings.extend(self.overflow.map(|span| {
            let message = format!(
                "the race check needs more than its limit of {} of shadow memory, so the rest of this dispatch \
                 went unchecked",
                words::bytes(SHADOW_BYTES as u64)
            );
            Finding::new(Kind::Limit, span, message).with_help("check a smaller input: races show at any size")
        }));
        findings
    }

    /// Whether threads read this element and write it back, all at once.
    fn loses_updates(&self, conflict: &Conflict) -> bool {
        let has = |class: Class| {
            self.conflicts().iter().any(|it| {
                let classes = [it.earlier.class, it.later.class];
                it.element == conflict.element
                    && (classes == [class, Class::Write] || classes == [Class::Write, class])
            })
        };
        has(Class::Read) && has(Class::Write)
    }

    fn cure(&self, conflict: &Conflict, sources: &Sources) -> String {
        let Conflict { earlier, later, variable, space, .. } = conflict;
        let spell = |wgsl, script, assembly| match self.language {
            Language::Wgsl => wgsl,
            Language::Script => script,
            Language::Tgpu => assembly,
        };
        let wgsl_barrier = match space {
            Space::Shared => "`workgroupBarrier()`",
            Space::Storage => "`storageBarrier()`",
            Space::Texture => "`textureBarrier()`",
        };
        let barrier =
            spell(wgsl_barrier, "`Group.Sync()`", if conflict.across_groups { "`SYNC`" } else { "`SYNCB`" });
        let is_assembly = self.language == Language::Tgpu;
        let both_write = earlier.class.writes() && later.class.writes();
        let (from, to) = (sources.line(earlier.span), sources.line(later.span));

        if earlier.spilled || later.spilled {
            "a store to one component may rewrite the whole vector: let one thread own each vector, or use an \
             array of scalars"
                .into()
        } else if earlier.class.is_atomic() || later.class.is_atomic() {
            let otherwise = match conflict.across_groups {
                true => "move it to another dispatch".into(),
                false => format!("put {barrier} between them"),
            };
            format!(
                "an atomic is safe only against other atomics: make the plain access one too, or {otherwise}"
            )
        } else if conflict.kind == Kind::SameValueRace {
            let atomic = spell(", use `atomicStore`,", ", use `Interlocked.Exchange`,", "");
            let opener = spell("//", "//", ";");
            format!(
                "it works on common GPUs, but it is still a race: let one thread store{atomic} or add \
                 `{opener} warpscope: allow(same-value-race)`"
            )
        } else if conflict.wrong_barrier {
            let memory = ["workgroup memory", "storage buffers", "textures"][*space as usize];
            format!(
                "each barrier orders only its own memory, and the one between these does not order {memory}: add {barrier}"
            )
        } else if is_assembly
            && [earlier, later].iter().all(|it| sources.text(it.span).to_uppercase().starts_with("CSWAP"))
        {
            format!("two swaps share a cell: keep the pairs apart, and put {barrier} between the phases")
        } else if self.loses_updates(conflict) {
            let cure = spell(
                "make it an `atomic` and use `atomicAdd` or its kin, or give each thread its own element and \
                 combine them afterwards",
                "use `Interlocked.Add` or its kin, or give each thread its own element and combine them afterwards",
                "give each thread its own cell, and combine them after a `SYNC`",
            );
            format!("threads read the old value and overwrite each other's updates: {cure}")
        } else if both_write && from == to {
            let hint = match conflict.across_groups && !is_assembly {
                true => " (use the global id, in every dimension that the dispatch has)",
                false => "",
            };
            format!(
                "the last store wins, and that may be either: give each thread its own element{hint}, or let only one store"
            )
        } else if conflict.across_groups && !is_assembly {
            let cure = match both_write {
                true => "give each thread its own element, or split the kernel into two dispatches".into(),
                false => format!(
                    "read from `{variable}` and write to a second buffer, or split the kernel into two dispatches"
                ),
            };
            format!("no barrier orders two workgroups: {cure}")
        } else if from == to && !is_assembly {
            format!(
                "even neighbouring threads need not run in lockstep: in a loop, put {barrier} after this line, \
                 outside any per-thread `if`; if one pass reads what it overwrites, read into a local, then \
                 {barrier}, then store"
            )
        } else if earlier.class == Class::Read && *space != Space::Shared && !is_assembly {
            format!(
                "`{variable}` is overwritten while others still read it: write to a second buffer, or put \
                 {barrier} between the read and the store"
            )
        } else if earlier.class == Class::Read && from > to && self.has_barrier_between(conflict) {
            format!(
                "the loop's next turn overwrites it while others still read: add {barrier} after line {from}"
            )
        } else {
            let (first, second) = (from.min(to), from.max(to));
            format!("put {barrier} between line {first} and line {second}, where every thread reaches it")
        }
    }

    /// In the source, not in time.
    fn has_barrier_between(&self, conflict: &Conflict) -> bool {
        let between = conflict.earlier.span.to(conflict.later.span);
        self.barriers.entries.iter().any(|(barrier, ())| between.contains(*barrier))
    }
}

impl Conflict {
    /// Says who did what, and gives no advice.
    pub fn finding(&self, sources: &Sources) -> Finding {
        let Self { earlier, later, element, launch, .. } = self;
        let who = |party: &Party| {
            let thread = party.moment.thread;
            let group = match self.across_groups {
                true => format!(" (group {})", thread / launch.threads_per_group().max(1)),
                false => String::new(),
            };
            format!("thread {}{group}", launch.thread_name(thread))
        };
        let verb = |party: &Party| match party.class {
            Class::Read => "reads",
            Class::Write if earlier.spilled || later.spilled => "stores into",
            Class::Write => "writes",
            Class::AtomicRead => "atomically loads",
            Class::AtomicWrite => "atomically stores to",
            Class::AtomicUpdate => "atomically updates",
        };
        let also = if earlier.class == later.class { "also " } else { "" };
        let same = if self.kind == Kind::SameValueRace && earlier.value == later.value {
            ", with the same value"
        } else {
            ""
        };
        let message = format!(
            "{} {} `{element}`, which {} {also}{} {}{same}",
            who(later),
            verb(later),
            who(earlier),
            verb(earlier),
            place(earlier.span, later.span, sources),
        );
        let mut finding = Finding::new(self.kind, later.span, message)
            .with_other(earlier.span)
            .with_variable(&self.variable)
            .with_moment(later.moment);
        (finding.other_moment, finding.count) = (Some(earlier.moment), self.count);
        finding
    }
}

fn place(span: Span, seen_from: Span, sources: &Sources) -> String {
    match span.file == seen_from.file {
        true => format!("on line {}", sources.line(span)),
        false => format!("on line {} of {}", sources.line(span), sources.file(span.file).name),
    }
}
