//! The run on the screen: a session, the recording of all that it has been given, and checkpoints along that.

use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_launch::Recording;
use warpscope_launch::recording::Actions;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::Acted;
use warpscope_protocol::run::Ending;

use super::checkpoints::{Checkpoint, Checkpoints};
use super::running::Session;
use crate::platform::PlatformHandle;

pub(crate) struct LiveRun {
    pub session: Session,
    recording: Recording,
    checkpoints: Checkpoints,
}

impl LiveRun {
    /// Takes a new session through a recording.
    /// It ends early where the program faults or the user stops it, with as much of the recording as it has taken.
    pub async fn start(
        platform: &PlatformHandle,
        session: Session,
        recording: &Recording,
    ) -> Result<Self, Failure> {
        let mut live = Self::of(session, recording.with_actions(Actions::default()));
        live.session.run(platform).await;
        for action in recording.actions().iter() {
            if live.session.ending() != Ending::Finished {
                break;
            }
            let acted = live.act(platform, action).await?;
            if !acted.is_taken {
                break;
            }
        }
        Ok(live)
    }

    /// A session that has been through a recording.
    pub fn of(session: Session, recording: Recording) -> Self {
        Self { session, recording, checkpoints: Checkpoints::default() }
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Newest first.
    pub fn checkpoints_along(&self, recording: &Recording) -> Vec<Rc<Checkpoint>> {
        self.checkpoints.along(recording)
    }

    /// A frame that the user stops is taken back, where there is a checkpoint to go back to, so that the run is
    /// never left halfway through it. Anything else stays as far as it got, which may be what the user wants to see.
    pub async fn act(&mut self, platform: &PlatformHandle, action: Action) -> Result<Acted, Failure> {
        let index = self.recording.actions().len();
        if self.session.ending() == Ending::Finished {
            self.checkpoints.add(&self.recording, self.session.bytes(), || self.session.save());
        }

        let seconds_before = self.session.seconds();
        self.session.begin(&action)?;
        let ending = self.session.run(platform).await;
        let seconds = self.session.seconds() - seconds_before;

        if ending == Ending::Stopped
            && action.is_frame()
            && let Some(checkpoint) = self.checkpoints.before(index)
        {
            self.session.restore(&checkpoint).await?;
            return Ok(Acted { ending: Ending::Finished, is_taken: false, seconds });
        }
        self.recording.push(action);
        Ok(Acted { ending, is_taken: true, seconds })
    }
}
