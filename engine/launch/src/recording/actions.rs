//! A list of actions. An animation adds sixty frames a second for hours, so a frame takes two bytes.

use serde::{Deserialize, Serialize};
use warpscope_base::action::{Action, Frame, Keys, Mouse};
use warpscope_base::words;

use super::identity::hash;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Stretch>", into = "Vec<Stretch>")]
pub struct Actions {
    stretches: Vec<Stretch>,
    /// The actions up to the end of each stretch.
    ends: Vec<usize>,
    hash: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stretch {
    /// Never a frame.
    One(Action),
    Frames {
        mouse: Mouse,
        keys: Keys,
        ticks: Vec<u16>,
    },
}

impl Stretch {
    fn get(&self, index: usize) -> Option<Action> {
        match self {
            Self::One(action) => (index == 0).then(|| action.clone()),
            Self::Frames { mouse, keys, ticks } => {
                Some(Action::Frame(Frame { ticks: *ticks.get(index)?, mouse: *mouse, keys: *keys }))
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = Action> {
        (0..).map_while(|index| self.get(index))
    }
}

fn chained(before: u64, action: &Action) -> u64 {
    hash(&(before, action))
}

impl Actions {
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.stretches.is_empty()
    }

    pub fn push(&mut self, action: Action) {
        self.hash = chained(self.hash, &action);
        let end = self.len() + 1;
        // A frame with the same mouse and keys as the last lengthens that stretch, whose end is then pushed anew.
        match (action, self.stretches.last_mut()) {
            (Action::Frame(frame), Some(Stretch::Frames { mouse, keys, ticks }))
                if *mouse == frame.mouse && *keys == frame.keys =>
            {
                ticks.push(frame.ticks);
                self.ends.pop();
            }
            (Action::Frame(Frame { mouse, keys, ticks }), _) => {
                self.stretches.push(Stretch::Frames { mouse, keys, ticks: vec![ticks] });
            }
            (action, _) => self.stretches.push(Stretch::One(action)),
        }
        self.ends.push(end);
    }

    pub fn get(&self, index: usize) -> Option<Action> {
        let stretch = self.ends.partition_point(|&end| end <= index);
        let start = stretch.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.stretches.get(stretch)?.get(index - start)
    }

    pub fn iter(&self) -> impl Iterator<Item = Action> {
        self.stretches.iter().flat_map(Stretch::iter)
    }

    /// The changes and presses alone.
    pub fn without_frames(&self) -> impl Iterator<Item = &Action> {
        self.stretches.iter().filter_map(|stretch| match stretch {
            Stretch::One(action) => Some(action),
            Stretch::Frames { .. } => None,
        })
    }

    pub(super) fn hash(&self) -> u64 {
        self.hash
    }

    /// The hash of no action, of the first, and so on.
    pub(super) fn hashes(&self) -> impl Iterator<Item = u64> {
        let after_each = self.iter().scan(0, |hash, action| {
            *hash = chained(*hash, &action);
            Some(*hash)
        });
        std::iter::once(0).chain(after_each)
    }

    /// Those from an index on, without what only repeats: the values that a control had on its way to another,
    /// and of the frames between two actions all but the first.
    pub fn outline_from(&self, start: usize) -> Vec<Action> {
        let mut outline: Vec<Action> = Vec::new();
        for action in self.iter().skip(start) {
            if action.is_frame() && outline.last().is_some_and(Action::is_frame) {
                continue;
            }
            if let Some(last) = outline.iter().rposition(|kept| !kept.is_frame())
                && outline[last].is_superseded_by(&action)
            {
                outline.truncate(last);
            }
            outline.push(action);
        }
        outline
    }

    pub fn tally(&self) -> Tally {
        let presses = self.without_frames().filter(|action| matches!(action, Action::Call(_))).count() as u64;
        let others = self.without_frames().count() as u64;
        Tally { changes: others - presses, presses, frames: self.len() as u64 - others }
    }
}

impl FromIterator<Action> for Actions {
    fn from_iter<I: IntoIterator<Item = Action>>(actions: I) -> Self {
        let mut all = Self::default();
        for action in actions {
            all.push(action);
        }
        all
    }
}

impl From<Vec<Stretch>> for Actions {
    fn from(stretches: Vec<Stretch>) -> Self {
        stretches.iter().flat_map(Stretch::iter).collect()
    }
}

impl From<Actions> for Vec<Stretch> {
    fn from(actions: Actions) -> Self {
        actions.stretches
    }
}

/// How many actions of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub changes: u64,
    pub presses: u64,
    pub frames: u64,
}

impl Tally {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// "1 change, 2 presses and 30 frames". `None` where there are none.
    pub fn in_words(self) -> Option<String> {
        let kinds = [(self.changes, "change"), (self.presses, "press"), (self.frames, "frame")];
        let parts = words::nonzero_counts(&kinds);
        (!parts.is_empty()).then(|| words::list(&parts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(ticks: u16, x: f32) -> Action {
        Action::Frame(Frame {
            ticks,
            mouse: Mouse { position: [x, 0.0], ..Mouse::default() },
            ..Frame::default()
        })
    }

    fn set(path: &str, value: u32) -> Action {
        Action::Set { path: path.into(), value: value.into() }
    }

    #[test]
    fn actions_come_back_as_they_went_in() {
        let list = [
            frame(1, 0.0),
            frame(2, 0.0),
            frame(3, 0.5),
            set("a", 1),
            Action::Call("Go".into()),
            frame(4, 0.5),
        ];
        let actions: Actions = list.iter().cloned().collect();
        assert_eq!(actions.iter().collect::<Vec<_>>(), list);
        assert_eq!((0..9).filter_map(|index| actions.get(index)).collect::<Vec<_>>(), list);
        assert_eq!(actions.stretches.len(), 5);
        assert_eq!(actions.hashes().last(), Some(actions.hash()));
        assert_eq!(actions.tally().in_words().unwrap(), "1 change, 1 press and 4 frames");
    }

    #[test]
    fn an_outline_keeps_each_press_each_last_value_and_a_frame_after_them() {
        let press = Action::Call("Go".into());
        let drag = [
            set("a", 1),
            frame(1, 0.0),
            set("a", 2),
            frame(2, 0.0),
            set("a", 3),
            frame(3, 0.0),
            frame(4, 0.0),
        ];
        let actions: Actions =
            [frame(9, 0.0)].into_iter().chain(drag).chain([press.clone(), set("a", 4)]).collect();
        assert_eq!(actions.outline_from(1), [set("a", 3), frame(3, 0.0), press, set("a", 4)]);
    }
}
