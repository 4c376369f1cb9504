//! Pictures: what is drawn, the shapes of a scene, and the camera that looks at them.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpscope_base::layout::{Scalar, Type};

use crate::wire::WordBlock;

/// How a script wants one of its arrays shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub path: String,
    pub label: String,
    pub unit: String,
    pub show_if: Option<u32>,
    pub kind: FigureKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FigureKind {
    Image,
    Plot {
        axis: String,
    },
    /// `width` is one of the state's expressions. `range` fixes the ends of the colours.
    Heatmap {
        width: Option<u32>,
        range: Option<[f64; 2]>,
    },
}

/// For an array of `count` numbers. The width is the given one, or else that of a nested array's rows, or else that
/// of a square.
pub fn heatmap_size(ty: Option<&Type>, count: u32, given_width: Option<u32>) -> [u32; 2] {
    let count = count.max(1);
    let declared = match ty {
        Some(Type::Array { element, .. }) if matches!(**element, Type::Array { .. }) => {
            Some(element.part_count())
        }
        _ => None,
    };
    let square = (count - 1).isqrt() + 1;
    let width = given_width.or(declared).unwrap_or(square).clamp(1, count);
    [width, count.div_ceil(width)]
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Subject {
    Texture {
        path: String,
        level: u32,
        layer: u32,
    },
    /// `colors` run from the low end of `range` to the high, and a last one is for what is not finite.
    Heatmap {
        path: String,
        scalar: Scalar,
        size: [u32; 2],
        range: [f64; 2],
        colors: Vec<[u8; 4]>,
    },
    /// `size` is in pixels, of which `pixel_ratio` make a CSS pixel. `guides` are the axes.
    Scene {
        camera: Camera,
        size: [u32; 2],
        pixel_ratio: f32,
        guides: Vec<Shape>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shown {
    /// The GPU drew it on the canvas.
    Presented,
    Pixels {
        width: u32,
        rgba: ByteBuf,
    },
    /// A scene on the simulator, for the page to draw.
    Shapes(WordBlock),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ShapeKind {
    Point,
    Sphere,
    Line,
    Arrow,
    Quad,
}

/// What one call of `Draw` leaves in a scene's buffer: four corners of three floats, each followed by one more word.
/// Those are the kind, the size, the colour and nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub kind: ShapeKind,
    pub corners: [[f32; 3]; 4],
    /// A sphere's radius, or else a width in CSS pixels.
    pub size: f32,
    pub color: [u8; 4],
}

impl Shape {
    pub const WORDS: usize = 16;
    /// Words before the first shape of a buffer. The first of them counts the shapes.
    pub const HEADER_WORDS: u32 = 4;

    pub fn read_all(words: &[u32]) -> impl Iterator<Item = Self> {
        use ShapeKind::{Arrow, Line, Point, Quad, Sphere};
        words.chunks_exact(Self::WORDS).map(|words| Self {
            kind: [Point, Sphere, Line, Arrow, Quad][words[3].min(4) as usize],
            corners: [0, 4, 8, 12].map(|at| [0, 1, 2].map(|axis| f32::from_bits(words[at + axis]))),
            size: f32::from_bits(words[7]),
            color: words[11].to_le_bytes(),
        })
    }

    pub fn words(&self) -> impl Iterator<Item = u32> {
        let extras = [self.kind as u32, self.size.to_bits(), u32::from_le_bytes(self.color), 0];
        self.corners
            .into_iter()
            .zip(extras)
            .flat_map(|(corner, extra)| corner.map(f32::to_bits).into_iter().chain([extra]))
    }

    pub fn used_corners(&self) -> &[[f32; 3]] {
        let count = match self.kind {
            ShapeKind::Point | ShapeKind::Sphere => 1,
            ShapeKind::Line | ShapeKind::Arrow => 2,
            ShapeKind::Quad => 4,
        };
        &self.corners[..count]
    }
}

/// Orbits a target, with y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub target: [f32; 3],
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
}

impl Camera {
    /// The distance at which one unit fills half the picture's shorter side.
    pub const FOCAL_LENGTH: f32 = 2.6;

    /// Shows all of a ball, from a little above and to the right.
    pub fn framing((target, radius): ([f32; 3], f32)) -> Self {
        Self { target, yaw: 0.6, pitch: 0.45, distance: radius * Self::FOCAL_LENGTH * 0.95 }
    }

    /// Nothing nearer than this is drawn.
    pub fn near(&self) -> f32 {
        self.distance * 0.01
    }

    /// The rows of the matrix from the world to the camera: rightward, upward, and the depth before it.
    pub fn rows(&self) -> [[f32; 4]; 3] {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        let row = |axis @ [x, y, z]: [f32; 3], shift: f32| {
            [x, y, z, shift - axis.iter().zip(self.target).map(|(a, b)| a * b).sum::<f32>()]
        };
        [
            row([cos_yaw, 0.0, -sin_yaw], 0.0),
            row([-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch], 0.0),
            row([-sin_yaw * cos_pitch, -sin_pitch, -cos_yaw * cos_pitch], self.distance),
        ]
    }

    /// For a picture of this size, what gives a point's pixel, and the pixels to a unit at its depth.
    pub fn projection(
        &self,
        [width, height]: [f32; 2],
    ) -> impl Fn([f32; 3]) -> Option<([f32; 2], f32)> + use<> {
        let rows = self.rows();
        let near = self.near();
        move |[x, y, z]| {
            let [right, up, depth] = rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]);
            let scale = Self::FOCAL_LENGTH * width.min(height) / 2.0 / depth;
            (depth >= near).then_some(([width / 2.0 + right * scale, height / 2.0 - up * scale], scale))
        }
    }
}
