//! An array in the order of one of its columns. It is kept so that scrolling a sorted table sorts nothing.

use warpscope_protocol::panel::Sort;

/// What a [`SortedArray`] was made from.
#[derive(PartialEq)]
pub(crate) struct SortKey {
    pub path: String,
    pub sort: Sort,
    /// The page's count of changes to the array.
    pub version: u32,
}

/// An array as it was when it was sorted.
pub(crate) struct SortedArray {
    pub key: SortKey,
    pub words: Vec<u32>,
    /// The indices of its rows. Equal rows keep their order, and NaN comes last either way.
    pub order: Vec<u32>,
}

impl SortedArray {
    /// A row is `stride` bytes.
    pub fn new(key: SortKey, words: Vec<u32>, rows: u32, stride: u32) -> Self {
        let sort = key.sort;
        let mut order: Vec<u32> = (0..rows).collect();
        order.sort_by_cached_key(|row| {
            let number = sort.scalar.number(sort.scalar.load(&words, row * stride + sort.word * 4));
            rank(if sort.descending { -number } else { number })
        });
        Self { key, words, order }
    }
}

/// An integer that is ordered as the number is, with both zeros equal and NaN after all else.
fn rank(number: f64) -> i64 {
    if number.is_nan() {
        return i64::MAX;
    }
    // Adding zero turns -0 into +0.
    let bits = (number + 0.0).to_bits() as i64;
    // A float is a sign and a magnitude, so the negative ones lie in reverse.
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
