//! The rows of what a script draws, and of what it reads of the person who watches.

use super::Meaning::*;
use super::Side::*;
use super::{Row, row};
use crate::check::builtins::drawing;
use crate::ir::Scalar::{Bool, Float};
use crate::ir::{Intrinsic, Mouse, Shape};

pub const SECTIONS: &[(&str, &[Row])] =
    &[("", CLASSES), ("Draw", DRAW), ("Mouse", MOUSE), ("Keyboard", KEYBOARD), ("an image", IMAGE)];

#[rustfmt::skip]
const CLASSES: &[Row] = &[
    row("class Draw", Both, Class, "The shapes of a `[Draw]` method, and the meshes and volumes of CPU code."),
    row("class Mouse", Both, Class, "The mouse, over the picture."),
    row("class Keyboard", Both, Class, "The keys, while the script plays."),
];

#[rustfmt::skip]
const DRAW: &[Row] = &[
    row("void Point(float3 at, float4 color = white, float pixels = 4)", Draw, Drawing(Shape::Point),
        "A dot of a fixed size on the screen."),
    row("void Sphere(float3 center, float radius, float4 color = white)", Draw, Drawing(Shape::Sphere),
        "A shaded sphere."),
    row("void Line(float3 from, float3 to, float4 color = white, float pixels = 1.5)", Draw, Drawing(Shape::Line),
        "A line of a fixed width on the screen."),
    row("void Arrow(float3 from, float3 to, float4 color = white)", Draw, Drawing(Shape::Arrow), "An arrow."),
    row("void Quad(float3 a, float3 b, float3 c, float3 d, float4 color = white)", Draw, Drawing(Shape::Quad),
        "A four-sided face, with its corners in order."),
    row("void Triangle(float3 a, float3 b, float3 c, float4 color = white)", Draw, Drawing(Shape::Triangle),
        "A triangle. Three normals after the corners shade it smoothly, and three colours in place of one blend."),
    row("void Box(float3 center, float3 size, float4 color = white)", Draw, Values(drawing::solid_box),
        "A box along the axes. One number as its size makes a cube."),
    row("void WireBox(float3 center, float3 size, float4 color = white)", Draw, Values(drawing::wire_box),
        "The edges of a box along the axes."),
    row("void Text(float3 at, string text, float4 color = white)", Draw, Drawing(Shape::Text),
        "A label, centred on a point and in front of all shapes. It may hold numbers: `$\"{speed:F1} m/s\"`."),
    row("void Mesh(float3[] vertices, int[] triangles, float3[] normals = flat, float4 color = white)",
        Cpu, Values(drawing::mesh),
        "A triangle for each three indices. The colour may be a `float4[]`, with one for each vertex."),
    row("void Isosurface(float[,,] values, float level, float4 color = white, float3 center = auto, float3 size = auto)",
        Cpu, Values(drawing::isosurface),
        "The surface on which the values equal `level`. Without a centre and a size, `values[x, y, z]` is at (x, y, z)."),
    row("void Volume(float[,,] values, float low = 0, float high = 1, float opacity = 8, float3 center = auto, float3 size = auto)",
        Cpu, Values(drawing::volume),
        "A cloud that is clear at `low` and densest at `high`, in a heatmap's colours. A `float4[,,]` has colours of its \
         own. Without a centre and a size, `values[x, y, z]` is at (x, y, z)."),
];

#[rustfmt::skip]
const MOUSE: &[Row] = &[
    row("float2 Position", Both, Property(Intrinsic::Mouse(Mouse::Position), Float, 2),
        "Where it is, in the pixels of the image under it."),
    row("float2 Delta", Both, Property(Intrinsic::Mouse(Mouse::Delta), Float, 2),
        "How far it has moved since the last frame."),
    row("bool Down", Both, Property(Intrinsic::Mouse(Mouse::Down), Bool, 1),
        "Whether the left button is held."),
    row("bool RightDown", Both, Property(Intrinsic::Mouse(Mouse::RightDown), Bool, 1),
        "Whether the right button is held."),
    row("float Wheel", Both, Property(Intrinsic::Mouse(Mouse::Wheel), Float, 1),
        "The notches that the wheel has turned since the last frame; up is positive."),
];

#[rustfmt::skip]
const KEYBOARD: &[Row] = &[
    row("bool IsDown(Key key)", Both, Values(drawing::is_key_down),
        "Whether a key is held: `Keyboard.IsDown(Key.Left)`. A short tap lasts one frame."),
    row("bool WasPressed(Key key)", Both, Values(drawing::was_key_pressed),
        "Whether a key is down in this frame, and was not in the one before."),
];

#[rustfmt::skip]
const IMAGE: &[Row] = &[
    row("float4 Sample(float2 uv, bool repeat = false)", Both, Method(drawing::sample),
        "The colour at a point, blended from the four nearest pixels. (0, 0) is the top left corner and (1, 1) the \
         bottom right. Past them the edge goes on, or the image repeats."),
];
