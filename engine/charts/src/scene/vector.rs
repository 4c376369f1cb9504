//! The little arithmetic of vectors that a scene needs.

pub type Vector = [f32; 3];

pub fn sum(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

pub fn difference(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn scaled(vector: Vector, factor: f32) -> Vector {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn length(vector: Vector) -> f32 {
    dot(vector, vector).sqrt()
}

/// Zero stays zero.
pub fn normalized(vector: Vector) -> Vector {
    scaled(vector, 1.0 / length(vector).max(1e-30))
}

/// The point `share` of the way from one to the other.
pub fn between<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    std::array::from_fn(|index| from[index] + (to[index] - from[index]) * share)
}
