//! Tries a barrier before advising it: puts it into the source, runs that, and sees whether the race has gone.

mod places;
mod trial;

use std::collections::BTreeMap;

use warpscope_base::finding::Moment;
use warpscope_base::insertion::{Gap, Insertion};
use warpscope_base::machine::{Pause, Until};
use warpscope_base::source::Span;
use warpscope_checks::races::{Race, RaceKey, Tried};
use warpscope_protocol::{Failure, Progress};

use self::places::Places;
pub(super) use self::trial::RacyRun;
use self::trial::{SLICE_STEPS, Trial, Verdict};
use crate::Service;

/// No further trial starts after so many, or once they have taken twice the steps of the check and `LEAST_STEPS`.
const MOST_TRIALS: usize = 48;
const LEAST_STEPS: u64 = 100_000_000;

struct Search<'a> {
    racy: RacyRun<'a>,
    trial: Trial<'a>,
    gaps: Vec<Gap>,
    /// Races often share a cure.
    verdicts: BTreeMap<(Places, String), Verdict>,
    steps_left: u64,
}

/// Adds to `tried` each race for which it has an answer, so what it has found stands if the user stops it.
pub(super) async fn try_barriers(
    service: &mut Service,
    racy: RacyRun<'_>,
    tried: &mut BTreeMap<RaceKey, Tried>,
) -> Result<(), Failure> {
    let program = &racy.plan.program;
    let all = racy.races.distinct(&program.sources);
    let curable: Vec<(&Race, String)> = all
        .iter()
        .filter_map(|race| Some((race, race.worst.barrier_statement(program.front_end)?)))
        .collect();
    if curable.is_empty() {
        return Ok(());
    }
    let Some(gaps) = program.gaps() else { return Ok(()) };

    let accesses = |race: &Race| [race.worst.earlier, race.worst.later];
    let moments = curable.iter().flat_map(|(race, _)| accesses(race)).map(|access| access.moment).collect();
    let callers = callers_at(service, racy, moments).await?;

    let mut search = Search {
        racy,
        trial: Trial::new(racy, &all),
        gaps,
        verdicts: BTreeMap::new(),
        steps_left: racy.steps.saturating_mul(2).max(LEAST_STEPS),
    };
    for (race, barrier) in curable {
        let stacks = accesses(race).map(|access| {
            let calls = callers.get(&(access.moment.position, access.moment.thread)).into_iter().flatten();
            calls.copied().chain([access.span]).collect()
        });
        if let Some(answer) = search.cure(service, race, &barrier, &stacks).await? {
            tried.insert(race.key.clone(), answer);
        }
    }
    Ok(())
}

/// The calls that each thread is in at its moment, outermost first, by position and thread.
async fn callers_at(
    service: &mut Service,
    racy: RacyRun<'_>,
    mut moments: Vec<Moment>,
) -> Result<BTreeMap<(u64, u64), Vec<Span>>, Failure> {
    moments.sort_by_key(|moment| moment.position);
    let mut machine = racy.plan.machine(racy.schedule).await?;
    let mut callers = BTreeMap::new();
    for Moment { position, thread } in moments {
        loop {
            service.platform.yield_now().await?;
            let pause = machine.run(Until { position, steps: machine.clock().steps + SLICE_STEPS }, &mut ());
            if pause != Pause::Stopped || machine.clock().position >= position {
                break;
            }
        }
        callers.insert(
            (position, thread),
            machine.stack(thread).iter().skip(1).rev().map(|call| call.span).collect(),
        );
    }
    Ok(callers)
}

impl Search<'_> {
    /// `None` where the allowance ended before an answer.
    async fn cure(
        &mut self,
        service: &mut Service,
        race: &Race<'_>,
        barrier: &str,
        stacks: &[Vec<Span>; 2],
    ) -> Result<Option<Tried>, Failure> {
        let candidates = places::candidates(&self.gaps, stacks);
        let mut has_tried_all = true;
        for candidates in [candidates.singles, candidates.pairs] {
            // Of the places that cure this race, those that leave the fewest others.
            let mut best = None;
            let mut fewest_left = usize::MAX;
            for places in candidates {
                match self.verdict(service, &places, barrier).await? {
                    None => has_tried_all = false,
                    Some(Verdict::Harmless(left))
                        if !left.contains(&race.key) && left.len() < fewest_left =>
                    {
                        best = Some(places);
                        fewest_left = left.len();
                    }
                    Some(_) => {}
                }
                if fewest_left == 0 {
                    break;
                }
            }
            if let Some(places) = best {
                let place = places::in_words(&places, race.worst.later.span, &self.racy.plan.program.sources);
                return Ok(Some(Tried::Cures { place, fix: self.insertions(&places, barrier) }));
            }
        }
        Ok(if has_tried_all { Some(Tried::NoPlace) } else { None })
    }

    fn insertions(&self, places: &[Gap], barrier: &str) -> Vec<Insertion> {
        let program = &self.racy.plan.program;
        places.iter().flat_map(|gap| gap.fill(barrier, program.language(), &program.sources)).collect()
    }

    /// `None` once the allowance is spent.
    async fn verdict(
        &mut self,
        service: &mut Service,
        places: &Places,
        barrier: &str,
    ) -> Result<Option<Verdict>, Failure> {
        let key = (places.clone(), barrier.to_owned());
        let has_allowance = self.verdicts.len() < MOST_TRIALS && self.steps_left > 0;
        if has_allowance && !self.verdicts.contains_key(&key) {
            let text = format!("trying a barrier, {}", self.verdicts.len() + 1);
            service.platform.progress(Progress { text, fraction: None });
            let (verdict, steps) = self.trial.run(service, &self.insertions(places, barrier)).await?;
            self.steps_left = self.steps_left.saturating_sub(steps);
            self.verdicts.insert(key.clone(), verdict);
        }
        Ok(self.verdicts.get(&key).cloned())
    }
}
