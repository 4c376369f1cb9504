//! Warm-up, batches past the timer's rounding, samples in turns, and their median and spread.

use warpscope_protocol::bench::Timing;
use warpscope_protocol::{Failure, Progress};

use super::subject::Subject;
use crate::Service;

/// A sample is at least this long: a hundred ticks of a browser's timer.
const SAMPLE_MS: f64 = 10.0;
/// A batch stops growing at this wall time, however little of it is inside kernels.
const BATCH_WALL_MS: f64 = 60.0;
/// Sampling stops after this long for each subject, once there are enough samples.
pub(super) const SAMPLING_MS: f64 = 600.0;
pub(super) const SAMPLES: std::ops::Range<usize> = 5..21;

/// Fills in each subject's `timing`.
pub(super) async fn measure(service: &mut Service, subjects: &mut [Subject<'_>]) -> Result<(), Failure> {
    let mut batches = Vec::new();
    for subject in subjects.iter_mut() {
        // These samples are the warm-up too.
        let mut batch = 1;
        loop {
            let start = service.platform.now();
            let is_long = subject.sample(service, batch).await? >= SAMPLE_MS;
            if is_long
                || service.platform.now() - start > BATCH_WALL_MS
                || batch * 2 > subject.largest_batch()
            {
                break;
            }
            batch *= 2;
        }
        batches.push(batch);
    }
    let (start, allowed) = (service.platform.now(), SAMPLING_MS * subjects.len() as f64);
    let mut samples = vec![Vec::new(); subjects.len()];
    for round in 0..SAMPLES.end {
        let spent = (service.platform.now() - start) / allowed;
        if round >= SAMPLES.start && spent > 1.0 {
            break;
        }
        let fraction = spent.min(round as f64 / SAMPLES.start as f64).max(round as f64 / SAMPLES.end as f64);
        service.platform.progress(Progress {
            text: format!("Timing {}", subjects[0].timing.name),
            fraction: Some(fraction),
        });
        for ((subject, &batch), samples) in subjects.iter_mut().zip(&batches).zip(&mut samples) {
            samples.push(subject.sample(service, batch).await? / f64::from(batch));
        }
    }
    for ((subject, batch), samples) in subjects.iter_mut().zip(batches).zip(samples) {
        summarize(&mut subject.timing, samples, batch);
    }
    Ok(())
}

pub(super) fn summarize(timing: &mut Timing, mut samples: Vec<f64>, batch: u32) {
    samples.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let place = share * (samples.len() - 1) as f64;
        let (below, above) = (samples[place.floor() as usize], samples[place.ceil() as usize]);
        below + (above - below) * place.fract()
    };
    (timing.low_ms, timing.median_ms, timing.high_ms) = (quantile(0.25), quantile(0.5), quantile(0.75));
    (timing.samples, timing.batch) = (samples.len() as u32, batch);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_sample_moves_neither_the_median_nor_the_spread() {
        let mut timing = Timing::default();
        summarize(&mut timing, vec![4.0, 900.0, 1.0, 2.0, 3.0], 8);
        assert_eq!((timing.low_ms, timing.median_ms, timing.high_ms, timing.samples), (2.0, 3.0, 4.0, 5));
    }
}
