//! Damaged scripts give findings with real places, and the editor still answers.

use fastrand::Rng;
use warpscope_base::ide::Cursor;
use warpscope_base::source::{FileId, SourceFile};
use warpscope_script::ide;

/// Words and single signs, with the spaces between them.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for run in text.split_inclusive(|character: char| !character.is_alphanumeric()) {
        let (word, sign) =
            run.split_at(run.trim_end_matches(|character: char| !character.is_alphanumeric()).len());
        pieces.extend([word, sign].into_iter().filter(|piece| !piece.is_empty()));
    }
    pieces
}

fn mutant(rng: &mut Rng, text: &str) -> String {
    const STRANGERS: [&str; 14] =
        ["\"", "'", "$\"{", "/*", "\\", "#if ", "😀", "\0", "\r", "0x", "1e999", "null", "default", "new()"];
    let mut pieces = pieces(text);
    for _ in 0..rng.u32(1..4) {
        let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        let is_word = |at: &usize| pieces[*at].starts_with(char::is_alphanumeric);
        match rng.u32(..12) {
            0 => drop(pieces.drain(at..pieces.len().min(at + rng.usize(1..12)))),
            1 => pieces.truncate(at),
            2 => pieces.insert(at, STRANGERS[rng.usize(..STRANGERS.len())]),
            3 => pieces.swap(at, other),
            // One word for another keeps the syntax, and so reaches deep into the checker.
            _ => {
                if let Some((to, from)) =
                    (at..pieces.len()).find(is_word).zip((other..pieces.len()).find(is_word))
                {
                    pieces[to] = pieces[from];
                }
            }
        }
        pieces.push(" ");
    }
    pieces.concat()
}

fn corpus() -> Vec<String> {
    let folders =
        ["../../tests/cases/script", "../service/tests/language/programs", "../service/tests/language/both"];
    let mut paths: Vec<_> = folders
        .iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let read = |path: &std::path::PathBuf| match std::fs::read_to_string(path).unwrap() {
        text if text.contains(": Script") => text,
        members => format!("class Test : Script {{ {members} [Kernel] void K(int i) => Check(i); }}"),
    };
    paths.iter().filter(|path| path.extension().is_some_and(|ending| ending == "cs")).map(read).collect()
}

#[test]
fn no_mutant_panics_or_hangs() {
    let corpus = corpus();
    let library = crate::library();
    let seeds = std::env::var("WARPSCOPE_SEEDS").map_or(400, |text| text.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let text = mutant(&mut rng, &corpus[seed as usize % corpus.len()]);
        let outcome = std::panic::catch_unwind(|| {
            let (findings, sources) = crate::findings(&text);
            for span in findings.iter().map(|finding| finding.span.unwrap()) {
                assert!(sources.file(span.file).text.get(span.range()).is_some(), "{span:?}");
            }
            let files = [SourceFile::new("main.cs", &text)];
            let offset = Rng::with_seed(seed).u32(..=text.len() as u32);
            let cursor = Cursor {
                files: &files,
                library: &library,
                launch: &SourceFile::default(),
                file: FileId::MAIN,
                offset,
            };
            match seed % 16 {
                0 => drop(ide::completions(cursor)),
                1 => drop(ide::hover(cursor)),
                2 => drop(ide::signatures(cursor)),
                3 => drop(ide::rename(cursor, "renamed")),
                4 => drop(ide::outline(FileId::MAIN, &text)),
                _ => {}
            }
            findings.is_empty()
        });
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
    }
    assert!(accepted > 0 && accepted < seeds / 2, "{accepted} mutants have no finding");
}
