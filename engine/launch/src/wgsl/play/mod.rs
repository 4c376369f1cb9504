//! How a WGSL launch plays: its frames, and the parts of its buffers that are given the time and the mouse.
//!
//! A frame is one run of the launch's steps, so a launch that says nothing of playing is its own first frame.

mod guess;
mod inputs;

use serde_json::{Value as Json, json};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::memory::BufferId;
use warpscope_base::words::{self, suggest};

pub use self::inputs::Input;
use super::Planned;
use crate::{MOST_FRAMES, Node};

/// The launch's keys that are read here.
pub const KEYS: [&str; 3] = ["frames", "play", "sliders"];

/// Of a buffer that is changed while the program plays: the largest uniform.
const MOST_BYTES: u32 = 64 << 10;

pub struct Play {
    /// Those that a run starts with.
    pub frames: u32,
    pub feeds: Vec<Feed>,
    /// The launch has `play`, so the program is meant to move.
    pub is_animation: bool,
}

/// A part of a buffer that is given an input before each frame.
pub struct Feed {
    pub path: String,
    pub input: Input,
    pub place: Place,
    /// It keeps what its buffer starts with for the first frame, and a time or a count goes on from that.
    pub keeps_start: bool,
}

/// A buffer, or a member of one.
#[derive(Clone)]
pub struct Place {
    pub buffer: BufferId,
    /// In bytes.
    pub offset: u32,
    pub ty: Type,
}

impl Play {
    /// For a program that has nothing to run.
    pub(super) const STILL: Self = Self { frames: 1, feeds: Vec::new(), is_animation: false };

    pub fn feeds(&self, wanted: &[Input]) -> bool {
        self.feeds.iter().any(|feed| wanted.contains(&feed.input))
    }

    /// As a launch's `play`.
    pub fn to_json(&self) -> Json {
        self.feeds.iter().map(|feed| (feed.path.as_str(), json!(feed.input.name()))).collect()
    }
}

pub(super) fn read(root: &Node, buffers: &[Planned], assumptions: &mut Vec<String>) -> Result<Play, Finding> {
    for slider in root.members_of("sliders")? {
        check_slider(&slider, buffers)?;
    }
    let frames = root.whole_or("frames", 0..=MOST_FRAMES, 1)?;
    if let Some(given) = root.get("play") {
        let feeds = given.members()?.into_iter().map(|node| read_feed(root, &node, buffers));
        return Ok(Play { frames, feeds: feeds.collect::<Result<_, _>>()?, is_animation: true });
    }

    let feeds = guess::feeds(buffers);
    let in_words = |feed: &Feed| format!("`{}` {}", feed.path, feed.input.in_words());
    if !feeds.is_empty() {
        let list = words::list(&feeds.iter().map(in_words).collect::<Vec<_>>());
        assumptions.push(format!("The launch has no `play`: later frames give {list}."));
    }
    Ok(Play { frames, feeds, is_animation: false })
}

fn read_feed(root: &Node, node: &Node, buffers: &[Planned]) -> Result<Feed, Finding> {
    let path = node.key();
    let place = place_in_launch(node, buffers)?;
    let name = node.text()?;
    let input =
        Input::named(&name).ok_or_else(|| node.unknown("input", &name, Input::ALL.map(Input::name)))?;
    if let Err(needed) = input.fits(&place.ty) {
        return Err(node.error(format!("`{path}` is `{}`, and `{name}` needs {needed}", place.ty)));
    }
    Ok(Feed { path: path.into(), input, place, keeps_start: is_given(root, path) })
}

/// Whether the launch has a value of its own for a buffer or a member.
fn is_given(root: &Node, path: &str) -> bool {
    let (name, members) = path.split_once('.').unwrap_or((path, ""));
    let Some(entry) = root.get("buffers").and_then(|buffers| buffers.get(name)) else { return false };
    let is_under = |key: &str| {
        let mut members = members.split_terminator('.');
        entry.get(key).and_then(|value| members.try_fold(value, |value, member| value.get(member))).is_some()
    };
    let has_raw_contents = ["u32", "i32", "f32", "file"].iter().any(|key| entry.get(key).is_some());
    has_raw_contents || is_under("value") || is_under("members")
}

fn check_slider(node: &Node, buffers: &[Planned]) -> Result<(), Finding> {
    let ty = place_in_launch(node, buffers)?.ty;
    if !matches!(ty, Type::Scalar(_) | Type::Vector { .. }) {
        return Err(
            node.error(format!("`{}` is `{ty}`, and a slider needs a number or a vector", node.key()))
        );
    }
    match node.parse::<[f64; 2]>() {
        Ok([low, high]) if low < high => Ok(()),
        _ => Err(node.expected("its lowest and its highest value")),
    }
}

/// The place that a member's key names.
fn place_in_launch(node: &Node, buffers: &[Planned]) -> Result<Place, Finding> {
    Place::of(node.key(), buffers).map_err(|finding| super::moved_to(node.span(), finding))
}

impl Place {
    /// From a path such as `params` or `params.light.angle`.
    pub fn of(path: &str, buffers: &[Planned]) -> Result<Self, Finding> {
        let refusal = |message: String| Finding::new(Kind::LaunchError, None, message);
        let mut names = path.split('.');
        let name = names.next().unwrap_or_default();
        let Some((id, planned)) = (0..).zip(buffers).find(|(_, planned)| planned.info.name == name) else {
            let known = buffers.iter().map(|planned| planned.info.name.as_str());
            return Err(
                refusal(format!("no dispatch uses a buffer `{name}`")).with_help(suggest(name, known))
            );
        };
        let info = &planned.info;
        if info.texture.is_some() || info.bytes > MOST_BYTES {
            let limit = words::bytes(MOST_BYTES.into());
            return Err(refusal(format!(
                "`{name}` cannot change while it plays: only a buffer of up to {limit} can"
            )));
        }

        let mut place = Self { buffer: BufferId(id), offset: 0, ty: info.ty.sized(info.bytes) };
        for name in names {
            let Type::Struct(structure) = &place.ty else {
                return Err(refusal(format!("`{}` has no members, and so no `{name}`", place.ty)));
            };
            let Some(member) = structure.members.iter().find(|member| member.name == name) else {
                let known = structure.members.iter().map(|member| member.name.as_str());
                return Err(
                    refusal(format!("`{}` has no member `{name}`", place.ty)).with_help(suggest(name, known))
                );
            };
            place = Self { offset: place.offset + member.offset, ty: member.ty.clone(), ..place };
        }
        if place.offset.saturating_add(place.ty.size()) > info.bytes {
            return Err(refusal(format!("`{path}` lies past the end of its buffer")));
        }
        Ok(place)
    }
}
