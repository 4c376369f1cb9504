//! The rows of what a script draws, and of what it reads of the person who watches.

use super::Meaning::*;
use super::Side::*;
use super::{Row, row};
use crate::ir::Scalar::{Bool, Float};
use crate::ir::{Intrinsic, Mouse, Shape};

pub const SECTIONS: &[(&str, &[Row])] = &[("", CLASSES), ("Draw", DRAW), ("Mouse", MOUSE)];

#[rustfmt::skip]
const CLASSES: &[Row] = &[
    row("class Draw", Draw, Class, "The shapes that a `[Draw]` method can show."),
    row("class Mouse", Both, Class, "The mouse, over the picture."),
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
