//! Damaged scripts give findings with real places, and the editor still answers.

use fastrand::Rng;
use warpscope_base::source::{FileId, Project};
use warpscope_script::ide::{self, Cursor};

/// Words and single signs, with the spaces between them.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for run in text.split_inclusive(|it: char| !it.is_alphanumeric()) {
        let (word, sign) = run.split_at(run.trim_end_matches(|it: char| !it.is_alphanumeric()).len());
        pieces.extend([word, sign].into_iter().filter(|it| !it.is_empty()));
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
    let mut paths: Vec<_> =
        folders.iter().flat_map(|it| std::fs::read_dir(it).unwrap()).map(|it| it.unwrap().path()).collect();
    paths.sort();
    let read = |path: &std::path::PathBuf| match std::fs::read_to_string(path).unwrap() {
        text if text.contains(": Script") => text,
        members => format!("class Test : Script {{ {members} [Kernel] void K(int i) => Check(i); }}"),
    };
    paths.iter().filter(|it| it.extension().is_some_and(|it| it == "cs")).map(read).collect()
}

#[test]
fn no_mutant_panics_or_hangs() {
    let (corpus, library) = (corpus(), crate::library());
    let seeds = std::env::var("WARPSCOPE_SEEDS").map_or(400, |it| it.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let text = mutant(&mut rng, &corpus[seed as usize % corpus.len()]);
        let outcome = std::panic::catch_unwind(|| {
            let (findings, sources) = crate::findings(&text);
            for span in findings.iter().map(|it| it.span.unwrap()) {
                assert!(sources.file(span.file).text.get(span.range()).is_some(), "{span:?}");
            }
            let (project, offset) =
                (Project::single("main.cs", &text), Rng::with_seed(seed).u32(..=text.len() as u32));
            let cursor = Cursor { project: &project, library: &library, file: FileId::MAIN, offset };
            match seed % 16 {
                0 => drop(cursor.completions()),
                1 => drop(cursor.hover()),
                2 => drop(cursor.signatures()),
                3 => drop(cursor.rename("renamed")),
                4 => drop(ide::outline(FileId::MAIN, &text)),
                _ => {}
            }
            findings.is_empty()
        });
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
    }
    assert!(accepted > 0 && accepted < seeds / 2, "{accepted} mutants have no finding");
}
