//! What a script can draw, and what it can read of the person who watches.

/// A part of the mouse, or of the keyboard beside it.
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
    /// `uint2`, with a bit for each key that is down.
    KeysDown,
    /// `uint2`, with a bit for each key that was not down in the frame before.
    KeysPressed,
}

impl Mouse {
    pub fn is_of_keyboard(self) -> bool {
        matches!(self, Self::KeysDown | Self::KeysPressed)
    }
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
    /// Three points, then three normals or none, then three colours or one.
    Triangle,
    /// `(position, colour, message)`
    Text,
    /// `(lowest corner, highest corner, opacity, uint3 voxels a side)`. It is the only shape of its `Render`, whose
    /// other threads give its [`Self::Voxels`].
    Volume,
    /// `(uint place among the shapes, uint4, uint4, uint4, uint4)`: sixteen packed colours, and no shape.
    Voxels,
}
