//! The coverage of any number of runs as one tracefile, in the format of geninfo(1).

use std::collections::BTreeMap;

use crate::coverage::{CodeCoverage, Share};
use crate::line_list::{self, Stretch};
use crate::source::{FileId, Sources};

/// Files in the order first seen, each with its lines by their numbers.
#[derive(Default)]
pub struct Tracefile(Vec<(String, BTreeMap<u32, Counts>)>);

#[derive(Default)]
struct Counts {
    executions: u64,
    /// For each decision on the line, how often each of its branches was taken.
    decisions: BTreeMap<usize, BTreeMap<usize, u64>>,
}

/// How much of one file ran.
pub struct FileShare<'a> {
    pub name: &'a str,
    pub lines: Share,
    pub branches: Share,
    counts: &'a BTreeMap<u32, Counts>,
}

impl FileShare<'_> {
    /// "lines 9-11 and 14".
    pub fn unrun_in_words(&self) -> Option<String> {
        let lines: Vec<(u32, bool)> =
            self.counts.iter().map(|(line, counts)| (*line, counts.executions > 0)).collect();
        let unrun = lines.chunk_by(|one, next| one.1 == next.1).filter(|run| !run[0].1);
        let stretches: Vec<Stretch> = unrun
            .map(|run| Stretch { file: FileId::MAIN, first: run[0].0, last: run[run.len() - 1].0 })
            .collect();
        (!stretches.is_empty()).then(|| line_list::in_words(&stretches, |_| self.name))
    }
}

impl Tracefile {
    pub fn of(sources: &Sources, coverage: &CodeCoverage) -> Self {
        let mut tracefile = Self::default();
        tracefile.add(sources, coverage);
        tracefile
    }

    pub fn add(&mut self, sources: &Sources, coverage: &CodeCoverage) {
        for lines in coverage.lines.chunk_by(|one, next| one.file == next.file) {
            let file = self.file_named(&sources.file(lines[0].file).name);
            for line in lines {
                let counts = file.entry(line.line).or_default();
                counts.executions += line.executions;
                for (decision, branches) in line.decisions.iter().enumerate() {
                    for (number, branch) in branches.iter().enumerate() {
                        *counts.decisions.entry(decision).or_default().entry(number).or_default() +=
                            branch.taken;
                    }
                }
            }
        }
    }

    fn file_named(&mut self, name: &str) -> &mut BTreeMap<u32, Counts> {
        let index = self.0.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.0.push((name.into(), BTreeMap::new()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub fn files(&self) -> impl Iterator<Item = FileShare<'_>> {
        self.0.iter().map(|(name, counts)| {
            let lines = Share::of(counts.values().map(|line| line.executions));
            let branches =
                counts.values().flat_map(|line| line.decisions.values().flat_map(BTreeMap::values));
            FileShare { name, lines, branches: Share::of(branches.copied()), counts }
        })
    }

    pub fn text(&self) -> String {
        let mut records = Vec::new();
        for FileShare { name, lines: line_share, branches: branch_share, counts: lines } in self.files() {
            records.extend(["TN:".into(), format!("SF:{}", name.replace(['\n', '\r'], " "))]);
            for (&line, counts) in lines {
                records.extend(branch_records(line, counts));
            }
            records.extend([format!("BRF:{}", branch_share.total), format!("BRH:{}", branch_share.ran)]);
            records.extend(lines.iter().map(|(line, counts)| format!("DA:{line},{}", counts.executions)));
            records.extend([format!("LF:{}", line_share.total), format!("LH:{}", line_share.ran)]);
            records.push("end_of_record".into());
        }
        records.into_iter().map(|record| record + "\n").collect()
    }
}

/// A decision is a block, and a branch whose test never ran has the count `-`.
fn branch_records(line: u32, counts: &Counts) -> Vec<String> {
    let mut records = Vec::new();
    for (block, branches) in &counts.decisions {
        let was_tested = branches.values().any(|&taken| taken > 0);
        for (number, taken) in branches {
            let taken = if was_tested { taken.to_string() } else { "-".into() };
            records.push(format!("BRDA:{line},{block},{number},{taken}"));
        }
    }
    records
}
