//! Warm-up, batches past the timer's rounding, interleaved samples, and their median and spread.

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
const FEWEST_SAMPLES: usize = 5;
pub(super) const MOST_SAMPLES: usize = 21;

/// Fills in each subject's `timing`.
pub(super) async fn measure(service: &mut Service, subjects: &mut [Subject<'_>]) -> Result<(), Failure> {
    let mut batches = Vec::new();
    for subject in subjects.iter_mut() {
        batches.push(warm_up(service, subject).await?);
    }

    let start = service.platform.now();
    let allowed_ms = SAMPLING_MS * subjects.len() as f64;
    let mut samples = vec![Vec::new(); subjects.len()];
    for round in 0..MOST_SAMPLES {
        let time_used = (service.platform.now() - start) / allowed_ms;
        if round >= FEWEST_SAMPLES && time_used > 1.0 {
            break;
        }
        let text = format!("Timing {}", subjects[0].timing.name);
        service.platform.progress(Progress { text, fraction: Some(fraction_done(round, time_used)) });
        // Interleaved, so that a change of clock speed or load meets every subject alike.
        for ((subject, &batch), samples) in subjects.iter_mut().zip(&batches).zip(&mut samples) {
            samples.push(subject.sample(service, batch).await? / f64::from(batch));
        }
    }

    for ((subject, batch), samples) in subjects.iter_mut().zip(batches).zip(samples) {
        summarize(&mut subject.timing, samples, batch);
    }
    Ok(())
}

/// Doubles the repetitions in a batch until it is long enough to time, and returns their number.
async fn warm_up(service: &mut Service, subject: &mut Subject<'_>) -> Result<u32, Failure> {
    let mut batch = 1;
    loop {
        let start = service.platform.now();
        let kernel_ms = subject.sample(service, batch).await?;
        let wall_ms = service.platform.now() - start;
        if kernel_ms >= SAMPLE_MS || wall_ms > BATCH_WALL_MS || batch * 2 > subject.largest_batch() {
            return Ok(batch);
        }
        batch *= 2;
    }
}

/// Sampling ends with the most samples, or once it has both used its time and taken the fewest.
fn fraction_done(round: usize, time_used: f64) -> f64 {
    let towards_early_end = time_used.min(round as f64 / FEWEST_SAMPLES as f64);
    towards_early_end.max(round as f64 / MOST_SAMPLES as f64)
}

/// `samples` must not be empty.
pub(super) fn summarize(timing: &mut Timing, mut samples: Vec<f64>, batch: u32) {
    samples.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let place = share * (samples.len() - 1) as f64;
        let (below, above) = (samples[place.floor() as usize], samples[place.ceil() as usize]);
        below + (above - below) * place.fract()
    };
    timing.low_ms = quantile(0.25);
    timing.median_ms = quantile(0.5);
    timing.high_ms = quantile(0.75);
    timing.samples = samples.len() as u32;
    timing.batch = batch;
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
