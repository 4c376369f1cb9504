//! The frames of a WGSL run, and what they and the user's changes write to its parameters.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::action::{Action, Frame, Mouse};
use warpscope_base::command::Command;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json;
use warpscope_base::memory::BufferId;
use warpscope_launch::wgsl::{Feed, Input, Place};
use warpscope_protocol::panel::HELD_KEYS;

use crate::launch::WgslLaunch;

/// What one notch of the wheel multiplies the zoom by.
const ZOOM_STEP: f64 = 1.05;

/// Small and cheap to copy, since every snapshot holds one.
#[derive(Clone, Default)]
pub(super) struct Frames {
    /// What the user has done, and the run has yet to.
    waiting: VecDeque<Waiting>,
    /// The frames that it has been given, those of its launch among them.
    pub queued: u32,
    pub begun: u32,
    /// The one in progress, or else the last.
    current: Frame,
    ticks_before: u64,
    pointer: Pointer,
    /// `None` until the user has pressed one.
    held_keys: Option<Rc<[u8]>>,
    /// What the CPU side last gave each buffer that it has changed. Two `f16`s share a word, and a write is of words.
    given: BTreeMap<BufferId, Rc<Vec<u32>>>,
}

#[derive(Clone)]
enum Waiting {
    Frame(Frame),
    Set(Place, Rc<Json>),
    Keys(Rc<[u8]>),
}

/// What the mouse has done so far. Each part is `None` until it has done that.
#[derive(Clone, Copy, Default)]
struct Pointer {
    position: Option<[f32; 2]>,
    button: Option<u8>,
    drag: Option<Drag>,
    notches: f32,
}

#[derive(Clone, Copy, Default)]
struct Drag {
    position: [f32; 2],
    start: [f32; 2],
    delta: [f32; 2],
}

impl Pointer {
    fn follow(&mut self, mouse: Mouse) {
        // A mouse that has never been over the picture is at rest.
        if self.position.is_none() && mouse == Mouse::default() {
            return;
        }
        let was_down = self.button.is_some_and(|button| button != 0);
        if mouse.down || mouse.right_down {
            let start = match self.drag {
                Some(drag) if was_down => drag.start,
                _ => mouse.position,
            };
            self.drag = Some(Drag { position: mouse.position, start, delta: mouse.delta });
        } else if let Some(drag) = &mut self.drag {
            drag.delta = [0.0; 2];
        }
        self.position = Some(mouse.position);
        self.button = Some(match mouse {
            Mouse { down: true, .. } => 1,
            Mouse { right_down: true, .. } => 3,
            _ => 0,
        });
        self.notches += mouse.wheel;
    }
}

impl Frames {
    pub fn new(launch: &WgslLaunch) -> Self {
        Self { queued: launch.play.frames, ..Self::default() }
    }

    pub fn queue(&mut self, launch: &WgslLaunch, action: &Action) -> Result<(), Finding> {
        let refusal = |message: String| Finding::new(Kind::LaunchError, None, message);
        let waiting = match action {
            Action::Frame(frame) => {
                self.queued += 1;
                Waiting::Frame(*frame)
            }
            Action::Set { path, value } if path == HELD_KEYS => {
                let codes = serde_json::from_value::<Vec<u8>>(value.clone());
                Waiting::Keys(codes.map_err(|_| refusal("keys are a list of codes up to 255".into()))?.into())
            }
            Action::Set { path, value } => {
                let place = Place::of(path, &launch.buffers)?;
                json::encode(&place.ty, value).map_err(|mismatch| refusal(mismatch.message(path)))?;
                Waiting::Set(place, Rc::new(value.clone()))
            }
            Action::SetWord { .. } | Action::Load { .. } | Action::Call(_) => {
                return Err(refusal(
                    "only a script has buttons, tables and files to load while it runs".into(),
                ));
            }
        };
        self.waiting.push_back(waiting);
        Ok(())
    }

    /// Makes the changes that wait before the next frame, and begins that, if there is one.
    pub fn begin_next(&mut self, launch: &WgslLaunch, commands: &mut Vec<Command>) -> bool {
        let Some(frame) = self.take_frame(launch, commands) else { return false };
        if self.begun > 0 {
            self.ticks_before += u64::from(self.current.ticks);
        }
        self.current = frame;
        self.begun += 1;
        self.pointer.follow(frame.mouse);
        for feed in launch.play.feeds.iter().filter(|feed| feed.input != Input::Repetition) {
            let keeps_start = feed.keeps_start && self.begun == 1;
            if !keeps_start && let Some(numbers) = self.numbers(feed, starting_number(launch, feed)) {
                self.give_numbers(launch, &feed.place, &numbers, commands);
            }
        }
        true
    }

    /// Call before each dispatch, with how often it has run already.
    pub fn begin_repetition(&mut self, launch: &WgslLaunch, done: u32, commands: &mut Vec<Command>) {
        for feed in launch.play.feeds.iter().filter(|feed| feed.input == Input::Repetition) {
            self.give_numbers(launch, &feed.place, &[done.into()], commands);
        }
    }

    fn take_frame(&mut self, launch: &WgslLaunch, commands: &mut Vec<Command>) -> Option<Frame> {
        if self.begun < launch.play.frames {
            return Some(Frame::default());
        }
        loop {
            match self.waiting.pop_front()? {
                Waiting::Frame(frame) => return Some(frame),
                Waiting::Keys(codes) => self.held_keys = Some(codes),
                Waiting::Set(place, value) => self.give(launch, &place, commands, |words| {
                    if json::encode_at(&place.ty, &value, words, place.offset).is_err() {
                        warpscope_base::invariant::broken("a value that was queued fits its place");
                    }
                }),
            }
        }
    }

    /// What a feed's scalars hold in this frame; those left out are zero. `None` where they stay as they are.
    fn numbers(&self, feed: &Feed, start: Option<f64>) -> Option<Vec<f64>> {
        let seconds = |ticks: u64| ticks as f64 / f64::from(Frame::TICKS_PER_SECOND);
        let Pointer { position, button, drag, notches } = self.pointer;
        let with_button = |[x, y]: [f32; 2]| vec![x.into(), y.into(), button.unwrap_or(0).into()];
        let known = match feed.input {
            Input::Time => Some(vec![start.unwrap_or(0.0) + seconds(self.ticks_before)]),
            Input::Delta => Some(vec![seconds(self.current.ticks.into())]),
            Input::Frame => Some(vec![start.unwrap_or(0.0) + f64::from(self.begun - 1)]),
            Input::Zoom => Some(vec![start.unwrap_or(1.0) * libm::pow(ZOOM_STEP, notches.into())]),
            Input::Mouse => position.map(with_button),
            Input::Button => button.map(|button| vec![button.into()]),
            Input::Drag => drag.map(|drag| with_button(drag.position)),
            Input::DragStart => drag.map(|drag| with_button(drag.start)),
            Input::DragDelta => drag.map(|drag| with_button(drag.delta)),
            Input::Keys => self.held_keys.as_deref().map(key_words),
            Input::Repetition => None,
        };
        known.or((!feed.keeps_start).then(Vec::new))
    }

    fn give_numbers(
        &mut self,
        launch: &WgslLaunch,
        place: &Place,
        numbers: &[f64],
        commands: &mut Vec<Command>,
    ) {
        self.give(launch, place, commands, |words| {
            for (index, leaf) in place.ty.leaves(usize::MAX).iter().enumerate() {
                let number = numbers.get(index).copied().unwrap_or(0.0);
                leaf.scalar.store(words, place.offset + leaf.offset, leaf.scalar.bits(number));
            }
        });
    }

    /// Changes a place on the CPU side, and writes it to the device.
    fn give(
        &mut self,
        launch: &WgslLaunch,
        place: &Place,
        commands: &mut Vec<Command>,
        change: impl FnOnce(&mut [u32]),
    ) {
        let buffer = place.buffer;
        let planned = &launch.buffers[buffer.0 as usize];
        let given = self.given.entry(buffer).or_insert_with(|| planned.contents.words(&planned.info).into());
        let words = Rc::make_mut(given);
        change(words);
        let first = place.offset / 4;
        let end = (place.offset + place.ty.size()).div_ceil(4);
        let runs = vec![(first, words[first as usize..end as usize].into())];
        commands.push(Command::Write { buffer, runs, cause: Some(planned.span) });
    }
}

/// What a feed of one number goes on from, if it keeps its start.
fn starting_number(launch: &WgslLaunch, feed: &Feed) -> Option<f64> {
    if !feed.keeps_start {
        return None;
    }
    let scalar = feed.place.ty.as_scalar()?;
    let planned = &launch.buffers[feed.place.buffer.0 as usize];
    Some(scalar.number(scalar.load(&planned.contents.words(&planned.info), feed.place.offset)))
}

fn key_words(codes: &[u8]) -> Vec<f64> {
    let mut words = [0u32; (Input::KEY_CODES / u32::BITS) as usize];
    for code in codes {
        words[usize::from(code / 32)] |= 1 << (code % 32);
    }
    words.map(f64::from).into()
}
