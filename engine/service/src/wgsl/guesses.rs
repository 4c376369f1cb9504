//! Says of a run's findings what they rest on that the launch left to a guess.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words::list;
use warpscope_wgsl::flow::Aspect;

use crate::launch::{PlannedDispatch, WgslLaunch};

/// The guesses that one finding rests on. Buffers go by their names in the launch.
#[derive(Default)]
struct Grounds<'a> {
    contents: BTreeSet<&'a str>,
    sizes: BTreeSet<&'a str>,
    overrides: BTreeSet<&'a str>,
    workgroups: bool,
}

pub(crate) fn note_guesses(launch: &WgslLaunch, findings: &mut [Finding]) {
    let guessed: Vec<_> = launch.dispatches().filter(|planned| !planned.guessed.is_empty()).collect();
    for finding in findings.iter_mut().filter(|finding| finding.guess.is_none()) {
        let Some(aspect) = aspect(finding.kind) else { continue };
        let mut grounds = Grounds::default();
        for planned in &guessed {
            grounds.add(planned, finding, aspect);
        }
        finding.guess = grounds.in_words();
    }
}

/// What decides a finding of this kind. `None` for one that the code alone decides, or that is no fault.
fn aspect(kind: Kind) -> Option<Aspect> {
    match kind {
        Kind::OutOfBounds
        | Kind::DiscardedRead
        | Kind::DataRace
        | Kind::SameValueRace
        | Kind::UnwrittenRead => Some(Aspect::Addresses),
        Kind::DivisionByZero
        | Kind::Nan
        | Kind::Overflow
        | Kind::IntegerOverflow
        | Kind::Unportable
        | Kind::InactiveLane
        | Kind::Assertion => Some(Aspect::Values),
        Kind::BarrierDivergence | Kind::Deadlock | Kind::Limit => Some(Aspect::Control),
        _ => None,
    }
}

impl<'a> Grounds<'a> {
    /// Adds nothing for a dispatch that cannot have made the finding.
    fn add(&mut self, planned: &'a PlannedDispatch, finding: &Finding, aspect: Aspect) {
        let Some(flow) = planned.module.flow_of(&planned.dispatch.entry) else { return };
        let Some(mut steering) = finding.span.and_then(|place| flow.steering(place, aspect)) else { return };
        if let Some(other) = finding.other
            && !finding.kind.follows_a_value()
        {
            steering.extend(flow.steering(other, aspect).into_iter().flatten());
        }

        let guessed = &planned.guessed;
        for variable in &guessed.variables {
            if steering.contains(&variable.variable) {
                self.contents.insert(&variable.entry);
            } else if variable.has_free_size && is_overrun(finding, &variable.variable) {
                self.sizes.insert(&variable.entry);
            }
        }
        self.overrides.extend(guessed.overrides.iter().map(String::as_str));
        self.workgroups |= guessed.workgroups && needs_several_groups(finding, planned.dispatch.group_size);
    }

    fn in_words(&self) -> Option<String> {
        let mut guesses: Vec<String> = self.contents.iter().map(|name| format!("`{name}`")).collect();
        guesses.extend(self.sizes.iter().map(|name| format!("the size of `{name}`")));
        let mut keys = Vec::from_iter((!guesses.is_empty()).then(|| "`buffers`".to_owned()));
        if !self.overrides.is_empty() {
            guesses.extend(self.overrides.iter().map(|name| format!("`{name}`")));
            keys.push("`overrides`".into());
        }
        if self.workgroups {
            guesses.push("the number of workgroups".into());
            keys.push("a dispatch's `workgroups`".into());
        }
        let (guesses, keys) = (list(&guesses), list(&keys));
        (!keys.is_empty()).then(|| {
            format!("this rests on a guess at {guesses}; give what is real in the launch, under {keys}")
        })
    }
}

fn is_overrun(finding: &Finding, variable: &str) -> bool {
    let accessed = finding.variable.as_deref().and_then(|path| path.split(['.', '[']).next());
    matches!(finding.kind, Kind::OutOfBounds | Kind::DiscardedRead) && accessed == Some(variable)
}

/// Whether the first workgroup alone would not have made it, as far as its threads tell.
fn needs_several_groups(finding: &Finding, group_size: [u32; 3]) -> bool {
    let threads: u64 = group_size.iter().map(|&side| u64::from(side)).product();
    [finding.moment, finding.other_moment].into_iter().flatten().any(|moment| moment.thread >= threads)
}
