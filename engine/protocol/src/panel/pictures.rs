//! Pictures: what is drawn, and how it is looked at.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpscope_base::layout::{Scalar, Type};
use warpscope_charts::curves::Chart;
use warpscope_charts::scene::{Camera, Label};
use warpscope_data::units::{self, System};

use super::Elements;

/// How a script wants one of its arrays shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub path: String,
    pub label: String,
    pub unit: String,
    pub show_if: Option<u32>,
    pub kind: FigureKind,
}

impl Figure {
    /// A texture as it is, or an array's numbers as shades of grey.
    pub fn plain(path: &str) -> Self {
        Self {
            path: path.into(),
            label: path.into(),
            unit: String::new(),
            show_if: None,
            kind: FigureKind::Image,
        }
    }

    /// Its array as curves. `x_title` is empty where the script gives none.
    pub fn chart(&self, x_title: &str, elements: &Elements, words: &[u32], system: System) -> Chart {
        let mut chart = Chart::of_array(&self.label, x_title, &elements.ty, words);
        // The last word of an array of bytes need not be full.
        chart.series.iter_mut().for_each(|series| series.points.truncate(elements.count as usize));
        // Every conversion of units is a straight line, so two values give it for all the points.
        let [zero, one] = [0.0, 1.0].map(|number| units::shown_value(number, &self.unit, system));
        for (_, y) in chart.series.iter_mut().flat_map(|series| &mut series.points) {
            *y = zero + *y * (one - zero);
        }
        Chart { y_title: units::with_unit(&self.label, &self.unit, system), ..chart }
    }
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
    /// `size` is in pixels, of which `pixel_ratio` make a CSS pixel.
    Scene {
        view: SceneView,
        size: [u32; 2],
        pixel_ratio: f32,
    },
}

/// How the viewer wants to see a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneView {
    /// `None` frames the shapes as they are.
    pub camera: Option<Camera>,
    /// The viewer has moved that camera, so it comes before the script's own.
    pub is_steered: bool,
    pub has_axes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    /// `None` where the GPU drew them on the canvas.
    pub pixels: Option<Pixels>,
    pub scene: Option<ShownScene>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub width: u32,
    pub rgba: ByteBuf,
}

/// What a scene's picture has beside its pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShownScene {
    /// The one that it was seen with.
    pub camera: Camera,
    pub has_script_camera: bool,
    pub labels: Vec<Label>,
    /// Those past the limit.
    pub labels_left_out: u32,
}
