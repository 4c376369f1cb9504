//! An animation as a GIF, from a second run through the live one's recording.

use warpscope_base::action::{Action, Frame};
use warpscope_base::words::grouped;
use warpscope_charts::encode;
use warpscope_charts::scene::Camera;
use warpscope_launch::recording::Actions;
use warpscope_protocol::panel::Survey;
use warpscope_protocol::results::{Film, Filmed, Picture};
use warpscope_protocol::{Failure, Progress};

use super::picture::{draw, enlarged};
use crate::session::LiveRun;
use crate::{Answer, Service};

/// A smaller picture is enlarged, since viewers would blur it.
const LEAST_SIDE: u32 = 512;

impl Answer for Film {
    async fn answer(self, service: &mut Service) -> Result<Filmed, Failure> {
        check(&self).map_err(Failure::because)?;
        let open = async |service: &mut Service, live: &mut LiveRun| {
            if !live.session.program.takes_frames() {
                return Err(Failure::because("an animation is of WGSL, or of a script with `Update`"));
            }
            let recording = live.recording().clone();
            Ok((service.open_session(recording.project(), &live.session.setup()).await?, recording))
        };
        let (session, recording) = service.with_live_run(open).await?;

        // The second run stands in for the live one meanwhile, since that is the one that pictures are asked of.
        let live = service.live_run.replace(LiveRun::of(session, recording.clone()));
        let filmed = shoot(service, self, recording.actions()).await;
        service.live_run = live;
        filmed
    }
}

fn check(Film { frames, every, frames_per_second, .. }: &Film) -> Result<(), String> {
    if frames.is_empty() {
        return Err(format!("the last frame, {}, is before the first, {}", frames.end(), frames.start()));
    }
    if *every == 0 || !Film::RATES.contains(frames_per_second) {
        return Err(format!(
            "a GIF keeps one frame in 1 or more, and plays 1 to {} a second",
            Film::RATES.end()
        ));
    }
    let kept = u64::from((frames.end() - frames.start()) / every) + 1;
    if kept > Film::MOST_KEPT.into() {
        let limit = grouped(Film::MOST_KEPT.into());
        return Err(format!("that would keep {} frames, and the limit is {limit}", grouped(kept)));
    }
    Ok(())
}

async fn shoot(service: &mut Service, mut question: Film, recorded: &Actions) -> Result<Filmed, Failure> {
    let refusal = |cause: String| Failure::because(format!("the GIF cannot be made: {cause}"));
    let last = *question.frames.end();
    let mut next_kept = *question.frames.start();
    let mut film = encode::Film::new(question.frames_per_second);
    let mut fault = None;

    // The run's start takes no action.
    let unrecorded = std::iter::repeat(Action::Frame(Frame::default()));
    for action in std::iter::once(None).chain(recorded.iter().chain(unrecorded).map(Some)) {
        let frame = match play(service, action).await {
            Ok(frame) => frame,
            Err(failure) if failure == Failure::Cancelled || film.frames() == 0 => return Err(failure),
            Err(failure) => {
                fault = Some(failure.summary().to_owned());
                break;
            }
        };
        if frame < next_kept {
            continue;
        }
        if frame > last {
            return Err(refusal(format!("the launch itself plays {frame} frames, which is past the last")));
        }
        let fraction = Some(f64::from(frame) / f64::from(last.max(1)));
        service.platform.progress(Progress { text: format!("frame {frame} of {last}"), fraction });

        // The camera frames the first shapes that it sees, and then stays.
        if let Picture::Scene(view) = &mut question.picture
            && view.camera.is_none()
        {
            view.camera = Survey(true).answer(service).await?.ball.map(Camera::framing);
        }
        let raster = draw(service, &question.picture, question.units).await?.into_raster();
        film.add_frame(enlarged(raster, LEAST_SIDE)).map_err(refusal)?;
        match frame.checked_add(question.every) {
            Some(next) if next <= last => next_kept = next,
            _ => break,
        }
    }
    Ok(Filmed { frames: film.frames(), gif: film.finish().map_err(refusal)?.into(), fault })
}

/// Gives the frames that have run by its end.
async fn play(service: &mut Service, action: Option<Action>) -> Result<u32, Failure> {
    let play = async |service: &mut Service, live: &mut LiveRun| {
        if let Some(action) = &action {
            live.session.begin(action)?;
        }
        live.session.run(&service.platform).await;
        live.session.outcome()?;
        Ok(live.session.frames())
    };
    service.with_live_run(play).await
}
