//! The findings of all of an application's devices, each once.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{Line, Sources, Span};

use crate::reported::{Reported, Scene};

/// Distinct findings. Each keeps its shader's text.
pub const MOST_OF_A_KIND: usize = 200;
/// Entries of a table of hashes. A full one starts again.
const MOST_HASHES: usize = 1 << 20;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What tells one shader's findings from another's.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub sources: &'a Arc<Sources>,
    /// Of the text. For a command with no shader, of whatever else tells it apart.
    pub hash: u64,
    /// The module's, or else its pipeline's. May be empty.
    pub label: &'a str,
}

#[derive(Default)]
pub struct Log {
    pub entries: Vec<Reported>,
    /// Those before this index have been given as news.
    pub told: usize,
    /// Occurrences of findings past [`MOST_OF_A_KIND`].
    pub left_out: u64,
    pub dispatches: u64,
    by_kind: HashMap<Kind, usize>,
    /// Indices, by [`exact_key`] and by [`family_key`].
    index: HashMap<u64, usize>,
    /// Each shader and size that has had the whole check.
    wholly_checked: HashSet<u64>,
    /// Those of them where it found something.
    faulty: HashSet<u64>,
}

impl Log {
    /// Adds those of one dispatch, and gives the new ones.
    pub fn add_dispatch(
        &mut self,
        findings: Vec<Finding>,
        subject: Subject,
        scene: impl Fn() -> Scene,
    ) -> Vec<Finding> {
        self.dispatches += 1;
        // Several on one line are one, and their dispatch counts once.
        let mut joined: Vec<Finding> = Vec::new();
        let mut indices = HashMap::new();
        for finding in findings {
            let index = *indices.entry(exact_key(&finding, subject)).or_insert(joined.len());
            match joined.get_mut(index) {
                Some(_) if is_about_the_text(finding.kind) => {}
                Some(first) => first.count += finding.count,
                None => joined.push(finding),
            }
        }
        joined.sort_by_key(|finding| finding.kind.severity());
        joined.retain(|finding| self.add(finding.clone(), subject, &scene));
        joined
    }

    /// Whether it is new, and so has been kept.
    pub fn add(&mut self, finding: Finding, subject: Subject, scene: impl FnOnce() -> Scene) -> bool {
        if let Some(index) = self.find(&finding, subject) {
            let known = &mut self.entries[index];
            known.commands += 1;
            if !is_about_the_text(finding.kind) {
                known.finding.count = known.finding.count.saturating_add(finding.count);
            }
            return false;
        }

        let of_kind = self.by_kind.entry(finding.kind).or_default();
        if *of_kind == MOST_OF_A_KIND {
            self.left_out += 1;
            return false;
        }
        *of_kind += 1;
        let keys = [Some(exact_key(&finding, subject)), family_key(&finding, subject)];
        self.index.extend(keys.into_iter().flatten().map(|key| (key, self.entries.len())));
        self.entries.push(Reported {
            finding,
            scene: scene(),
            commands: 1,
            is_fatal: false,
            sources: subject.sources.clone(),
        });
        true
    }

    pub fn mark_fatal(&mut self, fault: &Finding, subject: Subject) {
        if let Some(index) = self.find(fault, subject) {
            self.entries[index].is_fatal = true;
        }
    }

    /// Whether [`Self::add`] would keep it.
    pub fn is_new(&mut self, finding: &Finding, subject: Subject) -> bool {
        self.by_kind.get(&finding.kind) != Some(&MOST_OF_A_KIND) && self.find(finding, subject).is_none()
    }

    fn find(&mut self, finding: &Finding, subject: Subject) -> Option<usize> {
        let exact = exact_key(finding, subject);
        if let Some(&index) = self.index.get(&exact) {
            return Some(index);
        }
        let index = *self.index.get(&family_key(finding, subject)?)?;
        // The next search is then spared the reading of the text.
        if self.index.len() < MOST_HASHES {
            self.index.insert(exact, index);
        }
        Some(index)
    }

    /// True only the first time.
    pub fn begin_whole_check(&mut self, shader_and_size: u64) -> bool {
        if self.wholly_checked.len() == MOST_HASHES {
            self.wholly_checked.clear();
            self.faulty.clear();
        }
        self.wholly_checked.insert(shader_and_size)
    }

    pub fn note_faulty(&mut self, shader_and_size: u64) {
        self.faulty.insert(shader_and_size);
    }

    /// What happens again is then found again, also where that takes reruns.
    pub fn clear(&mut self) {
        let mut wholly_checked = std::mem::take(&mut self.wholly_checked);
        for key in &self.faulty {
            wholly_checked.remove(key);
        }
        *self = Self { wholly_checked, dispatches: self.dispatches, ..Self::default() };
    }
}

/// Such a finding is there once, however often its shader runs.
fn is_about_the_text(kind: Kind) -> bool {
    matches!(kind, Kind::CompileWarning | Kind::BrowserRefuses | Kind::NonUniformBarrier | Kind::NotRun)
}

/// Equal for findings that differ only in the threads and the values that their messages name.
pub fn exact_key(finding: &Finding, subject: Subject) -> u64 {
    key(finding, subject.hash, |span| subject.sources.line(span).into())
}

/// Equal also across the shaders of one label, which a generator has made from one template. Their lines are known by
/// their text, and by how many of the same text come before them.
fn family_key(finding: &Finding, subject: Subject) -> Option<u64> {
    if subject.label.is_empty() {
        return None;
    }
    let sources = subject.sources;
    Some(key(finding, hash(subject.label), |span| {
        let line = Line::of(sources, span);
        let text = line.text(sources).trim();
        let is_same = |&number: &u32| Line { number, ..line }.text(sources).trim() == text;
        hash((text, (1..line.number).filter(is_same).count()))
    }))
}

fn key(finding: &Finding, shader: u64, line: impl Fn(Span) -> u64) -> u64 {
    // Where a value ends up is no part of the fault that made it.
    let other = if finding.kind.follows_a_value() { None } else { finding.other };
    let mut lines = [finding.span, other].map(|span| span.map(&line));
    // Either access of a race may come first.
    lines.sort_unstable();
    let topic =
        if is_about_the_text(finding.kind) { Some(&finding.message) } else { finding.variable.as_ref() };
    hash((finding.kind, shader, lines, topic))
}
