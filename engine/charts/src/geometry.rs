//! Points, rectangles and margins.

/// `(x, y)`.
pub type Point = (f64, f64);

/// In pixels, where `y` runs down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// A rectangle in the units of some data. `top > bottom` makes `y` run up the screen.
pub type Viewport = Rect;

impl Rect {
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// With its corner at the origin.
    pub fn sized(width: f64, height: f64) -> Self {
        Self::new(0.0, 0.0, width, height)
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn center_x(self) -> f64 {
        self.left.midpoint(self.right)
    }

    pub fn center_y(self) -> f64 {
        self.top.midpoint(self.bottom)
    }

    pub fn center(self) -> Point {
        (self.center_x(), self.center_y())
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    /// The part inside another, which may have no area.
    pub fn within(self, other: Self) -> Self {
        let left = self.left.max(other.left);
        let top = self.top.max(other.top);
        let right = self.right.min(other.right).max(left);
        let bottom = self.bottom.min(other.bottom).max(top);
        Self { left, top, right, bottom }
    }

    /// With each side on the nearest boundary between pixels.
    pub fn snapped(self) -> Self {
        Self {
            left: self.left.round(),
            top: self.top.round(),
            right: self.right.round(),
            bottom: self.bottom.round(),
        }
    }

    pub fn shrunk_by(self, margins: Margins) -> Self {
        Self {
            left: self.left + margins.left,
            top: self.top + margins.top,
            right: self.right - margins.right,
            bottom: self.bottom - margins.bottom,
        }
    }

    pub fn grown_by(self, margins: Margins) -> Self {
        Self {
            left: self.left - margins.left,
            top: self.top - margins.top,
            right: self.right + margins.right,
            bottom: self.bottom + margins.bottom,
        }
    }

    /// The four strips that line its inside.
    pub(crate) fn sides(self, thickness: f64) -> [Self; 4] {
        [
            Self { right: self.left + thickness, ..self },
            Self { left: self.right - thickness, ..self },
            Self { bottom: self.top + thickness, ..self },
            Self { top: self.bottom - thickness, ..self },
        ]
    }
}

/// Room around a rectangle, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margins {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Margins {
    /// Enough for [`crate::Painter::axes`].
    pub const AXES: Self = Self { left: 58.0, right: 14.0, top: 8.0, bottom: 36.0 };
}
