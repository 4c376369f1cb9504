//! Numbers of 8 and 16 bits: packed in an array, and a word each anywhere else.

use half::f16;
use warpscope_script::ir::Small;

pub fn per_word(small: Small) -> usize {
    (u32::BITS / small.bits()) as usize
}

fn shift(small: Small, index: usize) -> u32 {
    (index % per_word(small)) as u32 * small.bits()
}

/// The element with this index, from the word that holds it.
pub fn unpack(small: Small, word: u32, index: usize) -> u32 {
    let bits = word >> shift(small, index);
    match small {
        Small::Byte => (bits as u8).into(),
        Small::Sbyte => bits as i8 as u32,
        Small::Ushort => (bits as u16).into(),
        Small::Short => bits as i16 as u32,
        Small::Half => f16::from_bits(bits as u16).to_f32().to_bits(),
    }
}

/// Stores the element with this index in the word that holds it.
pub fn pack(small: Small, word: &mut u32, index: usize, value: u32) {
    let bits =
        if small == Small::Half { f16::from_f32(f32::from_bits(value)).to_bits().into() } else { value };
    let mask = ((1 << small.bits()) - 1) << shift(small, index);
    *word = *word & !mask | bits << shift(small, index) & mask;
}

pub fn pack_all(small: Small, values: &[u32]) -> Vec<u32> {
    let mut words = vec![0; values.len().div_ceil(per_word(small))];
    for (index, value) in values.iter().enumerate() {
        pack(small, &mut words[index / per_word(small)], index, *value);
    }
    words
}
