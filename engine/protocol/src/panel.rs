//! A script's control panel, and what it asks of the live run: settings, buttons, frames, tables and pictures.

mod controls;
mod pictures;

use std::collections::BTreeMap;
use std::ops::Range;

pub use controls::{Control, ControlKind, Editor, Field, NumberStyle, Panel, Part, Shows};
pub use pictures::{Figure, FigureKind, Pixels, SceneView, Shown, ShownScene, Subject, heatmap_size};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::source::{Project, SourceFile};

use crate::run::{Ending, OutputInfo, RunReport};
use crate::wire::WordBlock;

crate::asks! {
    Describe => Panel,
    Preview => State,
    Inspect => Screen,
    Act => Acted,
    Rows => RowWindow,
    Extent => [f64; 2],
    Survey => SceneSurvey,
    Show => Shown,
    Save => ByteBuf,
    ReadPixels => Pixels,
}

/// The panel that a script's files declare.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Describe(pub Vec<SourceFile>);

/// A script's state after its field initialisers and those of these settings that it takes. `Start` does not run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preview {
    pub project: Project,
    #[serde(with = "warpscope_base::json::as_text")]
    pub settings: serde_json::Map<String, Json>,
    /// An array to give the value of too, if it is short enough to keep in a launch.
    pub table: Option<String>,
}

/// Looks at the live run, and changes nothing in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect;

/// One moment of the live run: all that views show of it but its large arrays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    pub report: RunReport,
    /// Empty unless the program is a script.
    pub state: State,
    /// For a script with `Update`, and for any WGSL program.
    pub animation: Option<Animation>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// It plays once it has started. Otherwise it waits to be asked.
    pub plays_at_once: bool,
    /// Otherwise its frames need not keep the mouse, and take far less room.
    pub reads_mouse: bool,
    /// A script that reads `Keyboard`, whose frames keep the keys.
    pub reads_keys: bool,
    /// A click on a picture is meant for it: it reads the mouse's button and not its movement, or the keys.
    pub takes_clicks: bool,
    pub takes_wheel: bool,
    /// It is to be told of [`HELD_KEYS`].
    pub takes_keys: bool,
}

/// The path that an [`Action::Set`] gives the codes of the keys that are down. No variable can have it.
pub const HELD_KEYS: &str = "held keys";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Typed JSON of the fields that have a box or a list, by path.
    #[serde(with = "warpscope_base::json::as_text")]
    pub values: BTreeMap<String, Json>,
    /// The results of `ShowIf` and `Heatmap(width)` expressions, by the numbers that the panel gives them.
    pub expressions: BTreeMap<u32, u32>,
    pub has_scene: bool,
}

impl State {
    /// What a heatmap's expression gave, if it has one and that is a width.
    pub fn heatmap_width(&self, expression: Option<u32>) -> Option<u32> {
        self.expressions.get(&expression?).copied().filter(|&width| width > 0)
    }

    pub fn is_shown(&self, show_if: Option<u32>) -> bool {
        show_if.is_none_or(|expression| self.expressions.get(&expression) != Some(&0))
    }
}

/// Goes on with the live run. An action that is refused leaves it as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Act(pub Action);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acted {
    pub ending: Ending,
    /// False for a frame that the user stopped and that was taken back, so that the run stands before it.
    pub is_taken: bool,
    pub seconds: f64,
}

/// An array of any rank, as one list.
#[derive(Clone, PartialEq)]
pub struct Elements {
    pub ty: Type,
    pub count: u32,
}

impl Elements {
    /// `None` for what has no layout.
    pub fn of(output: &OutputInfo) -> Option<Self> {
        let mut ty = output.ty.as_ref()?;
        let mut count = 1;
        while let Type::Array { element, .. } = ty {
            count = ty.part_count().saturating_mul(count);
            ty = element;
        }
        Some(Self { count, ty: ty.clone() })
    }
}

/// Some elements of an array of the live run, in an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub path: String,
    /// Bytes in an element.
    pub stride: u32,
    pub rows: Range<u32>,
    pub sort: Option<Sort>,
    /// Changes when the array may have, so that one sort serves all the scrolling between.
    pub version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    /// Within an element.
    pub word: u32,
    pub scalar: Scalar,
    pub descending: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowWindow {
    pub first: u32,
    /// Each row's index in the array.
    pub indices: Vec<u32>,
    /// For each row, those that hold its element. One of under four bytes shares its word with its neighbours.
    pub words: WordBlock,
}

/// The least and the greatest finite number of an array of scalars.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extent {
    pub path: String,
    pub scalar: Scalar,
}

/// Counts the scene's shapes, and with `true` reads them to find where they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey(pub bool);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneSurvey {
    pub drawn: u64,
    /// Those for which there was no room.
    pub dropped: u64,
    /// The centre and the radius of a ball that holds nearly all of them.
    pub ball: Option<([f32; 3], f32)>,
}

/// Draws a picture of the live run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Show {
    pub subject: Subject,
    /// The worker's global that holds an `OffscreenCanvas`. A run on the GPU draws straight onto it.
    pub canvas: Option<String>,
}

/// A buffer of the live run as a file, whose name picks the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub path: String,
    pub file_name: String,
    /// Elements in a row, where the buffer is a grid.
    pub width: Option<u32>,
}

/// What [`Save`] would put in a PNG file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadPixels {
    pub path: String,
}
