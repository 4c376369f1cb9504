//! Taking the live run's results away: a picture, an animation, or a report of it all.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpscope_data::units::System;

use crate::panel::{Figure, Pixels, SceneView};

crate::asks! {
    Paint => Pixels,
    Film => Filmed,
    WriteReport => WrittenReport,
}

/// One of the things that the Picture tab shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    Scene(SceneView),
    Figure(Figure),
}

/// A picture as it is now, with its labels and axes among its pixels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paint(pub Picture);

/// Plays the run again, beside the live one and on its device, and makes a GIF of a picture.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Film {
    pub picture: Picture,
    /// As the page counts them. Those past the recording's last a sixtieth of a second, and have no input.
    pub frames: RangeInclusive<u32>,
    /// One frame in so many is kept.
    pub every: u32,
    pub frames_per_second: u32,
    pub units: System,
}

impl Film {
    pub const MOST_KEPT: u32 = 2000;
    /// A GIF counts in hundredths of a second, and viewers slow down a frame that lasts only one.
    pub const RATES: RangeInclusive<u32> = 1..=50;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filmed {
    pub gif: ByteBuf,
    pub frames: u32,
    /// Why the run ended before the last frame that was asked for.
    pub fault: Option<String>,
}

/// The run's settings, pictures, tables and log, as one HTML file that needs no other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WriteReport {
    pub title: String,
    /// In the reader's own words. The engine has no calendar.
    pub date: Option<String>,
    pub scene: SceneView,
    pub units: System,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenReport {
    pub html: String,
    /// What it says that it left out, a sentence each.
    pub left_out: Vec<String>,
}
