//! Lines of several files, named in a sentence.

use crate::source::FileId;
use crate::words;

/// A sentence names no more stretches than this.
pub const MOST_NAMED: usize = 8;

/// Lines that are named together, as "9-11".
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub file: FileId,
    pub first: u32,
    pub last: u32,
}

impl Stretch {
    fn numbers(&self) -> String {
        if self.first == self.last { self.first.to_string() } else { format!("{}-{}", self.first, self.last) }
    }
}

/// "lines 9-11 and 14". Files are named unless all the lines are the main one's: "line 3 of util.wgsl".
/// The stretches of a file stand together.
pub fn in_words<'a>(stretches: &[Stretch], name: impl Fn(FileId) -> &'a str) -> String {
    let (named, unnamed) = stretches.split_at(stretches.len().min(MOST_NAMED));
    let has_other_files = named.iter().any(|stretch| stretch.file != FileId::MAIN);
    let describe = |of_file: &[Stretch]| {
        let noun = if matches!(of_file, [only] if only.first == only.last) { "line" } else { "lines" };
        let numbers = words::list(&of_file.iter().map(Stretch::numbers).collect::<Vec<_>>());
        if has_other_files {
            format!("{noun} {numbers} of {}", name(of_file[0].file))
        } else {
            format!("{noun} {numbers}")
        }
    };
    let mut parts: Vec<String> = named.chunk_by(|one, next| one.file == next.file).map(describe).collect();
    if !unnamed.is_empty() {
        parts.push(words::count(unnamed.len() as u64, "more place"));
    }
    words::list(&parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(stretches: &[(u16, u32, u32)]) -> String {
        let stretch = |&(file, first, last)| Stretch { file: FileId(file), first, last };
        let stretches: Vec<Stretch> = stretches.iter().map(stretch).collect();
        in_words(&stretches, |file| ["main.wgsl", "util.wgsl"][usize::from(file.0)])
    }

    #[test]
    fn files_are_named_where_there_is_a_doubt() {
        assert_eq!(described(&[(0, 4, 4)]), "line 4");
        assert_eq!(described(&[(0, 9, 11), (0, 14, 14)]), "lines 9-11 and 14");
        assert_eq!(described(&[(0, 4, 4), (1, 2, 3)]), "line 4 of main.wgsl and lines 2-3 of util.wgsl");
    }

    #[test]
    fn a_long_list_is_cut_short() {
        let many: Vec<_> = (1..=12).map(|line| (0, line, line)).collect();
        assert_eq!(described(&many), "lines 1, 2, 3, 4, 5, 6, 7 and 8 and 4 more places");
    }
}
