//! Says of a capture's findings which of its dispatches they are in.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Dispatches, Finding, Kind};
use warpscope_base::machine::LaunchInfo;
use warpscope_base::observer::Observer;
use warpscope_base::source::{FileId, Span};
use warpscope_launch::wgsl::Work;

use crate::launch::{Step, WgslLaunch};

/// Hears where each launch of a run starts.
#[derive(Clone, Default)]
pub(crate) struct LaunchStarts {
    /// Each one's position, and the step that it is of. Repetitions of a step count as one.
    starts: Vec<(u64, Span)>,
}

impl Observer for LaunchStarts {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        if let Some(step) = launch.span
            && self.starts.last().is_none_or(|(_, last)| *last != step)
        {
            self.starts.push((launch.start, step));
        }
    }
}

impl LaunchStarts {
    /// For a finding whose moment counts this run's turns. It gets that moment's step, unless its check has kept all.
    pub fn place(&self, finding: &mut Finding) {
        if finding.launched_at.is_empty()
            && let Some(moment) = finding.moment
        {
            let begun = self.starts.partition_point(|(start, _)| *start <= moment.position);
            finding.launched_at.extend(self.starts[..begun].last().map(|(_, step)| *step));
        }
    }

    /// A finding of a run gets the dispatches in which it was seen. One about the code gets all that run its module.
    pub fn name_dispatches(&self, launch: &WgslLaunch, findings: &mut [Finding]) {
        let steps: Vec<&Step> = launch.listed_dispatches().collect();
        let mut by_step = BTreeMap::new();
        let mut by_file: BTreeMap<FileId, Vec<u32>> = BTreeMap::new();
        let mut by_refusal: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for (index, step) in (0..).zip(&steps) {
            by_step.insert(step.caption.span, index);
            let file = match &step.work {
                Work::Skipped(skipped) => {
                    by_refusal
                        .entry((skipped.refusal.span, &skipped.refusal.message))
                        .or_default()
                        .push(index);
                    skipped.file
                }
                _ => step.dispatch().map(|planned| planned.file),
            };
            by_file.entry(file.unwrap_or(FileId::LAUNCH)).or_default().push(index);
        }

        for finding in findings.iter_mut().filter(|finding| finding.kind != Kind::NotRun) {
            if finding.schedule.is_none() {
                self.place(finding);
            }
            let seen_in: Vec<u32> =
                finding.launched_at.iter().filter_map(|step| by_step.get(step)).copied().collect();
            let indices = if !seen_in.is_empty() {
                Some(seen_in)
            } else if let Some(refused) = by_refusal.get(&(finding.span, &finding.message)) {
                Some(refused.clone())
            } else if matches!(finding.kind, Kind::CompileError | Kind::CompileWarning | Kind::BrowserRefuses)
            {
                finding
                    .span
                    .filter(|span| span.file != FileId::LAUNCH)
                    .and_then(|span| by_file.get(&span.file))
                    .cloned()
            } else {
                None
            };
            finding.dispatches = indices.map(|indices| Dispatches {
                first_label: steps[indices[0] as usize].label().into(),
                indices,
            });
        }
    }
}
