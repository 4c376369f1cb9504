//! Says of a capture's findings which of its dispatches they are in.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::{Dispatches, Finding, Kind, Severity};
use warpscope_base::machine::LaunchInfo;
use warpscope_base::observer::Observer;
use warpscope_base::source::{FileId, Span};
use warpscope_launch::wgsl::{Skipped, Work};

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

    /// Says in which dispatches each finding is.
    pub fn name_dispatches(&self, launch: &WgslLaunch, findings: &mut [Finding]) {
        let index = DispatchIndex::of(launch);
        for finding in findings.iter_mut().filter(|finding| finding.kind != Kind::NotRun) {
            if finding.schedule.is_none() {
                self.place(finding);
            }
            let indices = index.dispatches_with(finding);
            let Some(first) = indices.first().map(|&first| index.steps[first as usize]) else { continue };
            let is_fault_of_run = finding.moment.is_some() && finding.kind.severity() != Severity::Note;
            if is_fault_of_run && let Some(lacks) = &first.caption.lacks {
                finding.guess =
                    Some(format!("the capture lacks {lacks}, so this may not happen in the application"));
            }
            finding.dispatches = Some(Dispatches { indices, first_label: first.label().into() });
        }
    }
}

/// A launch's listed dispatches, and ways to their indices.
#[derive(Default)]
struct DispatchIndex<'a> {
    steps: Vec<&'a Step>,
    by_step: BTreeMap<Span, u32>,
    by_module: BTreeMap<FileId, Vec<u32>>,
    /// Those that are skipped, by the place and the message of the reason.
    by_refusal: BTreeMap<(Option<Span>, &'a str), Vec<u32>>,
}

impl<'a> DispatchIndex<'a> {
    fn of(launch: &'a WgslLaunch) -> Self {
        let mut all = Self::default();
        for (index, step) in (0..).zip(launch.listed_dispatches()) {
            all.steps.push(step);
            all.by_step.insert(step.caption.span, index);
            let mut module = step.dispatch().map(|planned| planned.file);
            if let Work::Skipped(Skipped { file, refusal, .. }) = &step.work {
                all.by_refusal.entry((refusal.span, &refusal.message)).or_default().push(index);
                module = *file;
            }
            if let Some(module) = module {
                all.by_module.entry(module).or_default().push(index);
            }
        }
        all
    }

    /// A finding of a run is in those in which it was seen. One about the code is in all that run its module.
    fn dispatches_with(&self, finding: &Finding) -> Vec<u32> {
        if !finding.launched_at.is_empty() {
            return finding.launched_at.iter().filter_map(|step| self.by_step.get(step)).copied().collect();
        }
        if let Some(refused) = self.by_refusal.get(&(finding.span, finding.message.as_str())) {
            return refused.clone();
        }
        match (finding.kind, finding.span) {
            (Kind::CompileError | Kind::CompileWarning | Kind::BrowserRefuses, Some(span)) => {
                self.by_module.get(&span.file).cloned().unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}
