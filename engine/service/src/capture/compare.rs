//! Holds the simulator to the results that a capture has of the user's GPU, and says why each may differ.

use std::collections::BTreeSet;
use std::ops::Range;

use warpscope_base::difference::Difference;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Region, RegionInfo};
use warpscope_base::memory::BufferId;
use warpscope_checks::outcome::difference;
use warpscope_checks::trace::LastStore;
use warpscope_launch::recording::Actions;
use warpscope_launch::wgsl::{Patch, Work};
use warpscope_protocol::capture::{CaptureComparison, CompareCapture, Reason, RecordedMismatch};
use warpscope_protocol::{Failure, Progress};

use super::replay::Replay;
use super::writers::{Doubt, Ran, Writer, Writers};
use crate::check::{advise, check_tolerance, last_store};
use crate::launch::{Step, WgslLaunch};
use crate::plan::Plan;
use crate::platform::PlatformHandle;
use crate::{Answer, Service};

const MOST_MISMATCHES: usize = 100;
/// Up to so many threads in all, the other order is tried a thread at a time, and not a warp at a time.
const FEW_THREADS: u64 = 100_000;
const SKIPPED: &str = "the results of a step that is skipped";

impl Answer for CompareCapture {
    async fn answer(self, service: &mut Service) -> Result<CaptureComparison, Failure> {
        check_tolerance(self.tolerance)?;
        let plan = service.plan(&self.recording.with_actions(Actions::default()), &Target::simulator())?;
        let launch = plan.program.wgsl_launch()?;
        if launch.steps.iter().all(|step| step.results.is_empty()) {
            return Err(Failure::because("the launch holds no results of a GPU to compare with"));
        }

        let mut comparer = Comparer::new(service.platform.clone(), &plan, launch, &self).await?;
        match comparer.run().await {
            // What was found before a fault still stands, and Check reports the fault.
            Err(Failure::Refused(_)) if !comparer.found.is_empty() => {}
            outcome => outcome?,
        }
        let Comparer { mut found, differing, compared, dispatches, replay, reversed, .. } = comparer;
        // Each holds all the buffers, and so will the search for the store.
        drop((replay, reversed));

        let first = found.iter().position(|found| found.mismatch.reason != Reason::Order).unwrap_or(0);
        if let Some(Found { mismatch, search }) = found.get_mut(first)
            && let Some(search) = search.take()
        {
            mismatch.store = last_store(service, &plan.recording, self.max_steps, search).await?;
        }
        Ok(CaptureComparison {
            recording: plan.recording.clone(),
            dispatches,
            compared: compared.len() as u32,
            differing,
            mismatches: found.into_iter().map(|found| found.mismatch).collect(),
        })
    }
}

struct Found {
    mismatch: RecordedMismatch,
    /// For the store that wrote it.
    search: Option<LastStore>,
}

/// A stretch of a recorded result that one dispatch wrote, or none.
struct Piece<'a> {
    buffer: BufferId,
    bytes: Range<u32>,
    writer: Option<Writer<'a>>,
}

struct Comparer<'a> {
    platform: PlatformHandle,
    plan: &'a Plan,
    launch: &'a WgslLaunch,
    question: &'a CompareCapture,
    replay: Replay,
    /// The same in the reverse order of threads. It starts at the first difference.
    reversed: Option<Replay>,
    reversed_has_failed: bool,
    writers: Writers<'a>,
    /// A step was skipped, and nothing was written in its place.
    has_gap: bool,
    listed: u32,
    dispatches: u32,
    compared: BTreeSet<u32>,
    differing: u32,
    found: Vec<Found>,
}

impl<'a> Comparer<'a> {
    async fn new(
        platform: PlatformHandle,
        plan: &'a Plan,
        launch: &'a WgslLaunch,
        question: &'a CompareCapture,
    ) -> Result<Self, Failure> {
        Ok(Self {
            replay: Replay::start(&platform, &plan.program, plan.schedule().order, question.max_steps)
                .await?,
            platform,
            plan,
            launch,
            question,
            reversed: None,
            reversed_has_failed: false,
            writers: Writers::new(launch),
            has_gap: false,
            listed: 0,
            dispatches: 0,
            compared: BTreeSet::new(),
            differing: 0,
            found: Vec::new(),
        })
    }

    async fn run(&mut self) -> Result<(), Failure> {
        let steps = &self.launch.steps;
        for (index, step) in steps.iter().enumerate() {
            let fraction = Some(index as f64 / steps.len() as f64);
            self.platform.progress(Progress { text: format!("dispatch {}", self.listed + 1), fraction });
            self.run_step(index, step).await?;
            if !matches!(step.work, Work::Skipped(_)) {
                for patch in &step.results {
                    self.compare(index, patch).await?;
                }
            }
        }
        Ok(())
    }

    async fn run_step(&mut self, index: usize, step: &'a Step) -> Result<(), Failure> {
        let program = &*self.plan.program;
        let mut faults = program.fault_report();
        self.replay.run_through(index, &mut faults).await?;
        if let Some(planned) = step.dispatch()
            && step.repeat > 0
        {
            let is_edited = self
                .launch
                .capture
                .as_ref()
                .is_some_and(|capture| capture.edited.contains_key(&planned.file));
            let doubt = if is_edited {
                Some(Doubt::Edited(&program.sources.file(planned.file).name))
            } else if let Some(lacks) = &step.caption.lacks {
                Some(Doubt::Lacks(lacks))
            } else if faults.findings().iter().any(|finding| finding.kind == Kind::OutOfBounds) {
                Some(Doubt::OutOfBounds)
            } else {
                None
            };
            let ran = Ran { index: self.listed, step, launch: self.replay.launches() - 1 };
            self.writers.note_dispatch(ran, planned, doubt);
            self.dispatches += 1;
        }
        self.writers.note_transfers(step);
        self.has_gap |= matches!(step.work, Work::Skipped(_)) && step.results.is_empty();
        self.listed += u32::from(step.is_listed_dispatch());
        Ok(())
    }

    /// Notes the first difference in a result of that step.
    async fn compare(&mut self, step: usize, patch: &Patch) -> Result<(), Failure> {
        let buffer = patch.buffer;
        let ranges = self.launch.ranges_of(patch);
        let Some(whole) = ranges.first().zip(ranges.last()).map(|(first, last)| first.start..last.end) else {
            return Ok(());
        };
        // Between the rows of a box of texels, it has the simulator's own bytes.
        let mut recorded = self.replay.bytes(buffer)?[slice(&whole, 0)].to_vec();
        let mut rest = &patch.bytes[..];
        for range in &ranges {
            let (row, later) = rest.split_at(range.len());
            recorded[slice(range, whole.start)].copy_from_slice(row);
            rest = later;
        }

        let mut first = None;
        for (bytes, writer) in self.writers.pieces(buffer, whole.clone()) {
            self.compared.extend(writer.as_ref().map(|writer| writer.dispatch.index));
            let piece = Piece { buffer, bytes, writer };
            if first.is_none() {
                let difference = self.difference(&piece, &recorded[slice(&piece.bytes, whole.start)])?;
                first = difference.map(|difference| (piece, difference));
            }
        }
        self.writers.note_result(buffer, whole);
        match first {
            Some((piece, difference)) => self.note(step, &piece, difference).await,
            None => Ok(()),
        }
    }

    /// Between the simulator's bytes of a piece and others, by the type and the name that its writer gave them.
    fn difference(&self, piece: &Piece, others: &[u8]) -> Result<Option<Difference>, Finding> {
        let own = &self.replay.bytes(piece.buffer)?[slice(&piece.bytes, 0)];
        if own == others {
            return Ok(None);
        }
        let info = &self.launch.buffers[piece.buffer.0 as usize].info;
        let (name, ty, bytes, start) = match &piece.writer {
            Some(Writer { bound, shift, .. }) => {
                // A texel's address counts from the start of its texture, whichever level is bound.
                let first = if info.texture.is_some() { 0 } else { bound.bytes.start };
                let start = i64::from(piece.bytes.start) - shift - i64::from(first);
                let ty = bound.variable.ty.as_ref().unwrap_or(&info.ty);
                (&bound.variable.name, ty, bound.bytes.end - first, start as usize)
            }
            None => (&info.name, &info.ty, info.bytes, piece.bytes.start as usize),
        };

        let [own, others] = [own, others].map(|contents| {
            let mut words = vec![0; (start + contents.len()).div_ceil(4)];
            bytemuck::cast_slice_mut::<u32, u8>(&mut words)[start..][..contents.len()]
                .copy_from_slice(contents);
            words
        });
        let region = Region::Buffer(piece.buffer);
        let info = RegionInfo {
            region,
            name: name.clone(),
            ty: ty.sized(bytes),
            bytes,
            writable: true,
            texture: info.texture,
        };
        let found = difference(&info, &own, &others, self.question.tolerance);
        // Its address becomes one in the piece's buffer.
        Ok(found.map(|found| Difference {
            address: (piece.bytes.start + found.address).saturating_sub(start as u32),
            ..found
        }))
    }

    async fn note(&mut self, step: usize, piece: &Piece<'a>, difference: Difference) -> Result<(), Failure> {
        self.differing += 1;
        let has_one_to_show = self.found.iter().any(|found| found.mismatch.reason != Reason::Order);
        let is_full = self.found.len() >= MOST_MISMATCHES;
        if is_full && has_one_to_show {
            return Ok(());
        }
        let (reason, advice) = self.explain(step, piece, &difference).await?;
        if is_full && reason == Reason::Order {
            return Ok(());
        }

        let writer = piece.writer.as_ref();
        let search = writer.map(|Writer { dispatch, bound, shift, .. }| {
            let address = (i64::from(difference.address) - shift) as u32;
            LastStore::new(dispatch.launch, Region::Buffer(bound.buffer), address)
        });
        let mismatch = RecordedMismatch {
            dispatch: writer.map(|writer| writer.dispatch.index),
            label: writer.map(|writer| writer.dispatch.step.label().into()),
            buffer: self.launch.buffers[piece.buffer.0 as usize].info.name.clone(),
            difference,
            store: None,
            reason,
            advice,
        };
        self.found.push(Found { mismatch, search });
        Ok(())
    }

    async fn explain(
        &mut self,
        step: usize,
        piece: &Piece<'a>,
        difference: &Difference,
    ) -> Result<(Reason, String), Failure> {
        let lacks =
            |what: &str| (Reason::Incomplete, format!("the capture lacks {what}, which may be the cause"));
        let doubt = piece.writer.as_ref().and_then(|writer| writer.doubt);
        match doubt {
            Some(Doubt::Edited(module)) => {
                let advice =
                    format!("`{module}` has been edited since the capture, so the GPU ran other code");
                return Ok((Reason::Edited, advice));
            }
            Some(Doubt::Lacks(what)) => return Ok(lacks(what)),
            Some(Doubt::OutOfBounds) | None => {}
        }
        if self.depends_on_order(step, piece).await? {
            let advice = "the simulator too gets another result when the threads run in another order: that is \
                          normal where an atomic hands out slots, and otherwise Check shows the race";
            return Ok((Reason::Order, advice.into()));
        }

        let is_out_of_bounds = doubt == Some(Doubt::OutOfBounds);
        let reason = if is_out_of_bounds {
            Reason::OutOfBounds
        } else if difference.is_permutation {
            Reason::Order
        } else if difference.is_rounding {
            Reason::Rounding
        } else if self.has_gap {
            return Ok(lacks(SKIPPED));
        } else {
            Reason::Unexplained
        };
        Ok((reason, advise(is_out_of_bounds, difference).into()))
    }

    /// False also where the other order does not get that far.
    async fn depends_on_order(&mut self, step: usize, piece: &Piece<'a>) -> Result<bool, Failure> {
        if self.reversed_has_failed {
            return Ok(false);
        }
        let mut reversed = match self.reversed.take() {
            Some(reversed) => reversed,
            None => {
                let threads = self.launch.dispatches().map(|planned| planned.dispatch.thread_count());
                let is_small = threads.fold(0, u64::saturating_add) <= FEW_THREADS;
                let order = Order::Shuffled { lanes: if is_small { 1 } else { 32 }, seed: 0 };
                Replay::start(&self.platform, &self.plan.program, order, self.question.max_steps).await?
            }
        };
        match reversed.run_through(step, &mut ()).await {
            Err(Failure::Refused(_)) => {
                self.reversed_has_failed = true;
                return Ok(false);
            }
            outcome => outcome?,
        }
        let differs =
            self.difference(piece, &reversed.bytes(piece.buffer)?[slice(&piece.bytes, 0)])?.is_some();
        self.reversed = Some(reversed);
        Ok(differs)
    }
}

/// Of bytes that start at `first`.
fn slice(bytes: &Range<u32>, first: u32) -> Range<usize> {
    (bytes.start - first) as usize..(bytes.end - first) as usize
}
