//! Tells from the names in a piece of code that its integers wrap on purpose. Nothing else tells a checksum from a total.

/// A word of a name may go on after these, as in `hashed` and `random`.
const STEMS: [&str; 14] = [
    "hash", "rand", "rng", "prng", "seed", "lcg", "pcg", "noise", "checksum", "crc", "digest", "nonce",
    "salt", "wrapping",
];

/// Words begin after anything but a letter, and at a capital that follows a small letter.
pub fn speaks_of_wrapping(code: &str) -> bool {
    let code = code.as_bytes();
    let begins_word = |at: usize| match at.checked_sub(1).map(|before| code[before]) {
        Some(before) if before.is_ascii_lowercase() => code[at].is_ascii_uppercase(),
        Some(before) => !before.is_ascii_uppercase(),
        None => true,
    };
    let has_stem_at = |at: usize, stem: &str| {
        code.get(at..at + stem.len()).is_some_and(|word| word.eq_ignore_ascii_case(stem.as_bytes()))
    };
    (0..code.len())
        .filter(|&at| code[at].is_ascii_alphabetic() && begins_word(at))
        .any(|at| STEMS.iter().any(|stem| has_stem_at(at, stem)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_a_word_counts() {
        for code in ["checksum += x", "nextRandom(i)", "params.frame_seed * 3u", "CRC32"] {
            assert!(speaks_of_wrapping(code), "{code}");
        }
        for code in ["operand * 2u", "grand_total += x", "OPERAND", "é + ran"] {
            assert!(!speaks_of_wrapping(code), "{code}");
        }
    }
}
