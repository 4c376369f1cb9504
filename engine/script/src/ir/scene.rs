//! What a script can draw, and what it can read of the person who watches.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mouse {
    /// `float2`, in the pixels of the image under it.
    Position,
    /// `float2`, since the last frame.
    Delta,
    /// `bool`
    Down,
    /// `bool`
    RightDown,
    /// `float` notches since the last frame.
    Wheel,
}

/// Points are `float3`, sizes `float` and colours `float4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `(position, colour, pixels)`
    Point,
    /// `(centre, radius, colour)`
    Sphere,
    /// `(from, to, colour, pixels)`
    Line,
    /// `(from, to, colour)`
    Arrow,
    /// `(a, b, c, d, colour)`
    Quad,
}
