//! Where two runs of a program disagree. Plain data, for the page to show.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub variable: String,
    /// The first element that differs, as the source would name it.
    pub element: String,
    /// Of that element, in bytes.
    pub address: u32,
    pub values: [String; 2],
    /// The scalars or texels that differ.
    pub count: u64,
    /// All that differs is floats, by no more than rounding explains.
    pub is_rounding: bool,
    /// Both hold the same words, in another order.
    pub is_permutation: bool,
}
